//! Runs a function that computes lines of numbers over whole tensors, on all threads.

use crate::kernels::prelude::*;
use crate::types::limits::MAX_TENSOR_RANK;

/// Numbers in the shortest line, which is the widest block.
const SHORTEST: usize = 64;
/// Numbers in the longest line, whose gathered inputs fit in the first cache.
const LONGEST: usize = 4096;
/// Numbers that a thread takes at a time.
const PIECE: usize = 16 * LONGEST;

/// An input, repeated along the axes where it has one element and the output has more.
#[derive(Clone, Copy)]
pub struct Spread {
    /// Bytes in a number.
    size: usize,
    /// The output's axes, joined where they can be: each one's length, and the input's step along it.
    axes: [(usize, usize); MAX_TENSOR_RANK],
}

impl Spread {
    pub fn new(input: &TensorDesc, output: &TensorDesc) -> Self {
        let (mut axes, mut last, mut stride) = ([(1, 1); MAX_TENSOR_RANK], 0, 1);
        for (&own, &len) in input.dims.iter().zip(&output.dims).filter(|&(_, &len)| len > 1) {
            let step = if own == 1 { 0 } else { stride };
            match axes[last] {
                (1, _) => axes[last] = (len, step),
                (_, before) if (before == 0) == (step == 0) => axes[last].0 *= len,
                _ => {
                    last += 1;
                    axes[last] = (len, step);
                }
            }
            stride *= own;
        }
        Self { size: input.item.size, axes }
    }

    /// Whether the input repeats along no axis.
    pub fn is_whole(&self) -> bool {
        self.axes[0].1 == 1 && self.axes[1].0 == 1
    }

    /// Where in the input the output's number at `index` comes from.
    fn offset(&self, mut index: usize) -> usize {
        let mut offset = 0;
        for &(len, step) in self.axes.iter().take_while(|&&(len, _)| len > 1) {
            offset += index % len * step;
            index /= len;
        }
        offset * self.size
    }

    /// The input's numbers for `count` of the output from `start`, padded to the shortest line.
    fn line<'a>(&self, data: &'a [u8], start: usize, count: usize, room: &'a mut Option<Room>) -> &'a [u8] {
        let (size, (len, step)) = (self.size, self.axes[0]);
        if step == 1 && count >= SHORTEST && start % len + count <= len {
            return &data[self.offset(start)..][..count * size];
        }
        let room: &mut [u8] = bytemuck::cast_slice_mut(room.get_or_insert_with(|| [0; LONGEST]));
        let mut done = 0;
        while done < count {
            let run = (len - (start + done) % len).min(count - done);
            let (from, to) = (&data[self.offset(start + done)..], &mut room[done * size..][..run * size]);
            match (step, size) {
                (0, 1) => to.fill(from[0]),
                (0, _) => bytemuck::cast_slice_mut(to).fill([from[0], from[1]]),
                _ => to.copy_from_slice(&from[..to.len()]),
            }
            done += run;
        }
        &room[..count.max(SHORTEST) * size]
    }

    /// [`Spread::offset`] as a shader's expression of `index`, in numbers. [`Spread::equip`] adds the array `name`.
    pub fn index(&self, name: &str) -> String {
        let (mut rest, mut offset) = ("index".to_owned(), "0".to_owned());
        let count = self.axes.iter().take_while(|&&(len, _)| len > 1).count();
        for axis in 0..count {
            let (len, step) = (format!("{name}[{}]", 2 * axis), format!("{name}[{}]", 2 * axis + 1));
            offset += &if axis + 1 < count {
                format!(" + {rest} % {len} * {step}")
            } else {
                format!(" + {rest} * {step}")
            };
            rest += &format!(" / {len}");
        }
        offset
    }

    pub fn equip(&self, shader: &mut Shader, name: &str) {
        let words = self.axes.iter().flat_map(|&(len, step)| [len as u32, step as u32]);
        shader.constants(format!("int {name}[{}]", 2 * MAX_TENSOR_RANK), words);
    }
}

/// Room for a line of any type. Only integers are ever repeated.
type Room = [u32; LONGEST];

/// Computes `output`, of numbers of `size` bytes, by lines. `cost` is as [`RowStage::cost`].
pub fn for_each_line<const N: usize>(
    machine: &Machine,
    cost: u32,
    inputs: [(&Spread, &[u8]); N],
    (size, output): (usize, &mut [u8]),
    compute: impl Fn([&[u8]; N], Outlet<u8>) + Sync,
) {
    let cycles = (output.len() / size / 64) as u64 * u64::from(cost);
    let is_far =
        machine.overflows_cache(output.len() + inputs.iter().map(|(_, data)| data.len()).sum::<usize>());
    let longest = if inputs.iter().all(|(spread, _)| spread.is_whole()) { PIECE } else { LONGEST };
    machine.for_each(cycles, output.chunks_mut(PIECE * size).enumerate(), |(piece, output)| {
        let mut rooms = [None; N];
        for (line, output) in output.chunks_mut(longest * size).enumerate() {
            let (start, count) = (piece * PIECE + line * longest, output.len() / size);
            let mut inputs = inputs.iter();
            let lines = rooms.each_mut().map(|room| {
                inputs.next().map_or(&[][..], |(spread, data)| spread.line(data, start, count, room))
            });
            if count >= SHORTEST {
                compute(lines, Outlet::new(output, is_far && count.is_multiple_of(SHORTEST)));
            } else {
                let mut padded = [0_u32; SHORTEST];
                let padded = &mut bytemuck::cast_slice_mut(&mut padded)[..SHORTEST * size];
                compute(lines, Outlet::cached(padded));
                output.copy_from_slice(&padded[..output.len()]);
            }
        }
    });
}
