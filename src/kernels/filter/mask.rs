//! The pixels of a window that a rank filter looks at.

use crate::kernels::prelude::*;
use crate::types::ensure;

#[derive(Clone)]
pub struct Mask {
    /// Input 1 of the stage. Without it, the taps are fixed.
    matrix: Option<MatrixDesc>,
    pub radius: Radius,
    /// Column by column: the pixel's column in the window, and how many rows down from the centre it is.
    pub taps: Vec<(usize, i32)>,
}

impl Mask {
    pub fn new(matrix: MatrixDesc) -> Self {
        let reach = |origin: u32, side: usize| origin.max((side as u32 - 1).saturating_sub(origin));
        let radius =
            Radius { x: reach(matrix.origin.x, matrix.columns), y: reach(matrix.origin.y, matrix.rows) };
        Self { matrix: Some(matrix), radius, taps: Vec::new() }
    }

    pub fn box3x3() -> Self {
        let taps = (0..3).flat_map(|column| (-1..=1).map(move |dy| (column, dy))).collect();
        Self { matrix: None, radius: Radius { x: 1, y: 1 }, taps }
    }

    pub fn read(&mut self, inputs: Inputs) -> Result<()> {
        let Some(MatrixDesc { columns, rows, origin, .. }) = self.matrix else { return Ok(()) };
        let (entries, left) = (inputs.items::<u8>(1), (self.radius.x - origin.x) as usize);
        let places = (0..columns).flat_map(|x| (0..rows).map(move |y| (x, y)));
        self.taps.clear();
        self.taps.extend(
            places
                .filter(|&(x, y)| entries[y * columns + x] != 0)
                .map(|(x, y)| (left + x, y as i32 - origin.y as i32)),
        );
        ensure!(
            !self.taps.is_empty(),
            VX_ERROR_INVALID_VALUE,
            "the mask is all zero; it must select a pixel"
        );
        Ok(())
    }

    /// Columns and rows.
    pub fn sides(&self) -> [u32; 2] {
        self.matrix.map_or([3, 3], |matrix| [matrix.columns as u32, matrix.rows as u32])
    }

    pub fn area(&self) -> u32 {
        self.sides().iter().product()
    }

    pub fn is_box(&self, side: usize) -> bool {
        let radius = side as u32 / 2;
        self.radius == Radius { x: radius, y: radius } && self.taps.len() == side * side
    }

    /// Adds the shader of a rank filter under the mask that `mask` finds in a stage, once that has begun.
    pub fn shader<T: RowStage>(
        gpu: &mut Lowering,
        function: vx_non_linear_filter_e,
        border: Border,
        stage: &T,
        mask: fn(&T) -> &Self,
    ) {
        let (Radius { x, y }, input) = (mask(stage).radius, gpu.input(0));
        let (columns, rows) = (2 * x as usize + 1, 2 * y as usize + 1);
        // Pixels that the mask leaves out become greater than any other.
        let (each, pixel) = (
            format!(
                "UNROLL for (int dy = -{y}; dy <= {y}; dy++) UNROLL for (int dx = -{x}; dx <= {x}; dx++)"
            ),
            |flip: u8| format!("((src(dx, dy) ^ {flip}) | excluded[(dy + {y}) * {columns} + dx + {x}])"),
        );
        let ones = if input.format == U1 { 1 } else { 255 };
        let code = match function {
            VX_NONLINEAR_FILTER_MIN => format!("dst = 255;\n{each} dst = min(dst, {});", pixel(0)),
            VX_NONLINEAR_FILTER_MAX => {
                format!("dst = 255;\n{each} dst = min(dst, {});\ndst ^= {ones};", pixel(ones))
            }
            // Bit by bit, the greatest value that at most half of the pixels are below.
            VX_NONLINEAR_FILTER_MEDIAN => format!(
                "dst = 0;
                for (int bit = {ones} / 2 + 1; bit; bit >>= 1) {{
                    int below = 0;
                    {each} below += {} < (dst | bit);
                    if (below <= rank) dst |= bit;
                }}",
                pixel(0)
            ),
        };
        let declarations = format!("int rank, excluded[{}]", columns * rows);
        gpu.map(&[], &["dst"], code).read("src", input.window(x, y, border)).begun(
            declarations,
            stage,
            move |stage, words| {
                let (taps, start) = (&mask(stage).taps, words.len() + 1);
                words.push(taps.len() as u32 / 2);
                words.resize(start + columns * rows, 256);
                taps.iter()
                    .for_each(|&(column, dy)| words[start + (dy + y as i32) as usize * columns + column] = 0);
            },
        );
    }
}
