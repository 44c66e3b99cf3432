//! Replaces each number by its entry in a table. A number beyond the table gets the nearest entry.

use super::line::Depth;
use crate::kernels::prelude::*;
use crate::types::ItemType;

pub static TABLE_LOOKUP: Kernel = Kernel {
    name: "org.khronos.openvx.table_lookup",
    id: VX_KERNEL_TABLE_LOOKUP as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("lut", VX_TYPE_LUT),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, S16])?;
    let (lookup, table) = Lookup::new(node, Depth::of(input.format))?;
    let output = node.output_like(2, &input, &[input.format])?;
    node.rows(lookup, &[input.point(), table.whole()], &[output.value]);
    Ok(())
}

/// The table is input 1 of the stage.
#[derive(Clone)]
pub struct Lookup {
    depth: Depth,
    /// A table of bytes, filled up to 256 entries.
    bytes: [u8; 256],
}

impl Lookup {
    /// For a table of bytes that the kernel makes itself.
    pub const BYTES: Self = Self { depth: Depth::Unsigned8, bytes: [0; 256] };

    /// Checks the table, which is the node's parameter 1.
    pub fn new(node: &Node, depth: Depth) -> Result<(Self, Operand<LutDesc>)> {
        let table = node.get::<LutDesc>(1)?;
        let item = if depth == Depth::Signed16 { VX_TYPE_INT16 } else { VX_TYPE_UINT8 };
        node.require(1, VX_ERROR_INVALID_TYPE, ("type", table.item), &[ItemType::of(item)])?;
        Ok((Self { depth, bytes: [0; 256] }, table))
    }

    /// Looks up at least 64 numbers. Not inlined, so that images and tensors share its code.
    pub fn line<S: Simd>(&self, simd: S, inputs: Inputs, line: &[u8], mut out: Outlet<u8>) {
        if self.depth == Depth::Signed16 {
            return look_up_words(
                simd,
                inputs.items(1),
                bytemuck::cast_slice(line),
                bytemuck::cast_slice_mut(out.as_mut_slice()),
            );
        }
        simd.vectorize(
            #[inline(always)]
            || {
                // As a local, the table is known not to change, and stays in registers.
                let table = self.bytes;
                for x in blocks(out.len(), S::u8s::LEN) {
                    out.store(x, [look_up(simd, &table, load(simd, line, x))]);
                }
            },
        );
    }

    /// A shader's expression for the entry of `number` in `table`.
    pub fn expression(&self) -> &'static str {
        match self.depth {
            Depth::Signed16 => "table[clamp(number + table_len / 2, 0, table_len - 1)]",
            _ => "table[min(number, table_len - 1)]",
        }
    }
}

fn look_up_words<S: Simd>(simd: S, table: &[i16], line: &[i16], out: &mut [i16]) {
    if let Some(table) = table.first_chunk::<{ 1 << 16 }>() {
        // No number is beyond this table, so nothing is left to do but load and store.
        let entry = |number: i16| table[(i32::from(number) + 0x8000) as usize];
        for x in blocks(out.len(), 16) {
            let (line, out) = (&line[x..][..16], &mut out[x..][..16]);
            (0..16).for_each(|i| out[i] = entry(line[i]));
        }
        return;
    }
    let (zero, last) = (table.len() / 2, table.len().checked_sub(1).expect("a table has entries"));
    let (lowest, highest) = (-(zero as i32) as i16, (last - zero) as i16);
    simd.vectorize(
        #[inline(always)]
        || {
            for x in blocks(out.len(), S::i16s::LEN) {
                let index =
                    (load::<S, S::i16s>(simd, line, x).max(lowest).min(highest) - lowest).cast_unsigned();
                for (out, &index) in out[x..][..S::i16s::LEN].iter_mut().zip(index.as_slice()) {
                    *out = table[usize::from(index)];
                }
            }
        },
    );
}

impl RowStage for Lookup {
    fn cost(&self) -> u32 {
        if self.depth == Depth::Signed16 { 64 } else { 5 }
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        if self.depth == Depth::Unsigned8 {
            let table = inputs.items::<u8>(1);
            let count = table.len().min(256);
            self.bytes[..count].copy_from_slice(&table[..count]);
            self.bytes[count..].fill(table[count - 1]);
        }
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let tile = tile.joined();
        let (source, mut sink) = (tile.source(0), tile.sink(0));
        for y in tile.rows() {
            self.line(simd, tile.inputs, source.row(y), sink.outlet(y));
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["number", "table"], &["dst"], format!("dst = {};", self.expression()));
    }
}
