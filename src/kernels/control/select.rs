//! Copies one of two data objects, by a condition that the same graph may compute.

use super::copy::matched;
use crate::kernels::prelude::*;
use crate::types::Rect;

pub static SELECT: Kernel = Kernel {
    name: "org.khronos.openvx.select",
    id: VX_KERNEL_SELECT as vx_enum,
    params: &[
        Param::input("condition", VX_TYPE_SCALAR),
        Param::input("true_value", VX_TYPE_REFERENCE),
        Param::input("false_value", VX_TYPE_REFERENCE),
        Param::output("output", VX_TYPE_REFERENCE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let condition = node.scalar(0, VX_TYPE_BOOL)?;
    // The output is complete after the first match, so the second only checks.
    for ((on_true, output), (on_false, _)) in matched(node, 1, 3)?.into_iter().zip(matched(node, 2, 3)?) {
        if node.program.plane(output).is_some() {
            let point = |value| Read { footprint: Footprint::POINT, ..Read::whole(value) };
            node.rows(Select, &[condition.whole(), point(on_true), point(on_false)], &[output]);
        } else {
            node.task(Select, &[condition.value, on_true, on_false], &[output]);
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Select;

/// The index of the input that the condition picks.
fn chosen(inputs: Inputs) -> usize {
    if inputs.value::<vx_bool>(0) != 0 { 1 } else { 2 }
}

impl RowStage for Select {
    #[inline(always)]
    fn rows<S: Simd>(&mut self, _: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(chosen(tile.inputs)), tile.sink::<u8>(0));
        for y in tile.rows() {
            let out = sink.row(y);
            out.copy_from_slice(&source.row(y)[..out.len()]);
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Some(inputs.valid(chosen(inputs)))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let output = gpu.output(0);
        let shader = if output.format.bits() <= 32 {
            gpu.pixels("dst = choice == 1 ? on_true : on_false;")
        } else {
            let code = "if (x < 2 * dst_width && y < dst_height)
                dst_row(y)[x] = (choice == 1 ? on_true_row(y) : on_false_row(y))[x];";
            gpu.grid([2 * output.width, output.height], [32, 8], code)
        };
        // The host needs the condition anyway, for the valid region.
        shader
            .bind(&["", "on_true", "on_false"], &["dst"])
            .uniforms("int choice", |inputs| Ok([chosen(inputs) as u32]));
    }
}

impl Task for Select {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, _: &Machine) -> Result<()> {
        outputs.items::<u8>(0).copy_from_slice(inputs.items(chosen(inputs)));
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [condition, on_true, on_false] = [0, 1, 2].map(|index| gpu.read(index));
        gpu.copy_bytes("(*condition ? on_true : on_false)", gpu.write(0))
            .read("condition", condition)
            .read("on_true", on_true)
            .read("on_false", on_false);
    }
}
