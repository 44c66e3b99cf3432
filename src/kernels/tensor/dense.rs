//! Shaders over tensors of one shape, whose threads move several numbers at a time.

use crate::kernels::prelude::*;

/// The bytes of the widest load.
const WIDEST: usize = 16;

/// Sets each number of the stage's output to an expression, in which `names` are the numbers at the same place of its
/// first inputs.
pub fn map_numbers<'a>(gpu: &'a mut Lowering, names: &[&str], expression: &str) -> &'a mut Shader {
    let inputs = &["first", "second"][..names.len()];
    let values = (0..names.len()).map(|index| gpu.read(index).value).chain([gpu.write(0)]);
    let descs: Vec<_> = values.map(|value| gpu.desc(value)).collect();
    let layouts = || descs.iter().map(|desc| Layout::of(desc, 0));
    let run = WIDEST / layouts().fold(1, |size, layout| size.max(layout.element));
    let count: usize = Layout::of(&descs[0], 0).dims.iter().product();

    let (mut load, mut from_run, mut from_memory) = (String::new(), String::new(), String::new());
    let mut store = String::new();
    for (index, (&tensor, (desc, layout))) in
        inputs.iter().chain(&["dst"]).zip(descs.iter().zip(layouts())).enumerate()
    {
        let (kind, vector) = (item_type(desc), bits_type(run * layout.element));
        load += &format!("union {{ {vector} all; {kind} numbers[{run}]; }} {tensor}_run;\n");
        if let Some(name) = names.get(index) {
            let wide = if kind == "float" { kind } else { "int" };
            load += &format!("{tensor}_run.all = ((GLOBAL const {vector} *){tensor})[x];\n");
            from_run += &format!("const {wide} {name} = {tensor}_run.numbers[i];\n");
            from_memory += &format!("const {wide} {name} = {tensor}[i];\n");
        } else {
            store = format!("((GLOBAL {vector} *)dst)[x] = dst_run.all;");
        }
    }
    let code = format!(
        "if (x < dst_len / {run}) {{
            {load}UNROLL for (int i = 0; i < {run}; i++) {{
                {from_run}dst_run.numbers[i] = {expression};
            }}
            {store}
        }} else if (x == dst_len / {run}) for (int i = {run} * x; i < dst_len; i++) {{
            {from_memory}dst[i] = {expression};
        }}"
    );
    gpu.grid([count.div_ceil(run) as u32, 1], [256, 1], code).bind(inputs, &["dst"])
}
