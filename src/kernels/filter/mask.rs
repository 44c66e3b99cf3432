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
        let area = columns * rows;
        let each = format!("UNROLL for (int i = 0; i < {area}; i++)");
        let pixels = format!("src(i % {columns} - {x}, i / {columns} - {y})");
        let code = match function {
            VX_NONLINEAR_FILTER_MIN => {
                format!("dst = ~0u;\n{each} dst = pair_min(dst, {pixels} + biases[i]);\ndst &= BOTH(255);")
            }
            VX_NONLINEAR_FILTER_MAX => {
                format!("dst = 0;\n{each} dst = pair_max(dst, {pixels} + biases[i]);\ndst &= BOTH(255);")
            }
            VX_NONLINEAR_FILTER_MEDIAN if area <= 25 && input.format != U1 => {
                let exchange = |(a, b)| {
                    format!("least = pair_min(v[{a}], v[{b}]), v[{b}] += v[{a}] - least, v[{a}] = least;\n")
                };
                let network: String = merge_exchange(area).map(exchange).collect();
                format!(
                    "uint v[{area}], least;\n{each} v[i] = {pixels} + biases[i];\n{network}dst = v[{area} / 2] & BOTH(255);"
                )
            }
            // Bit by bit, the greatest value that more than half of the pixels reach.
            VX_NONLINEAR_FILTER_MEDIAN => format!(
                "dst = 0;
                for (int bit = {}; bit >= 0; bit--) {{
                    const uint lift = BOTH(0x100) - dst - BOTH(1 << bit);
                    uint reach = BOTH(0x80 - ({area} / 2 + 1));
                    {each} reach += ({pixels} + biases[i] + lift) >> 9 & BOTH(1);
                    dst |= (reach >> 7 & BOTH(1)) << bit;
                }}",
                input.format.bits() - 1
            ),
        };
        let append = move |stage: &T, words: &mut Vec<u32>| {
            let (taps, start) = (&mask(stage).taps, words.len());
            words.resize(start + area, 0);
            let biases = &mut words[start..];
            taps.iter().for_each(|&(column, dy)| biases[(dy + y as i32) as usize * columns + column] = AMONG);
            // The pixels that the mask leaves out go below and above the others, so that the right rank is left.
            let below = match function {
                VX_NONLINEAR_FILTER_MIN => 0,
                VX_NONLINEAR_FILTER_MAX => area,
                VX_NONLINEAR_FILTER_MEDIAN => area / 2 - taps.len() / 2,
            };
            biases.iter_mut().filter(|bias| **bias != AMONG).skip(below).for_each(|bias| *bias = 2 * AMONG);
        };
        gpu.map(&[], &["dst"], code).read("src", input.window(x, y, border)).in_pairs().begun(
            format!("uint biases[{area}]"),
            stage,
            append,
        );
    }
}

/// What a shader adds to both pixels of a pair that the mask selects.
const AMONG: u32 = 0x0100_0100;

/// The comparisons of Batcher's sorting network. The compiler drops those that the median does not need.
fn merge_exchange(len: usize) -> impl Iterator<Item = (usize, usize)> {
    let powers = move || (0..len.next_power_of_two().ilog2()).rev().map(|exponent| 1 << exponent);
    powers().flat_map(move |bit| {
        let later = powers().take_while(move |&power| power > bit).map(move |power| (power - bit, bit));
        let rounds = [(bit, 0)].into_iter().chain(later);
        rounds.flat_map(move |(gap, side)| {
            (0..len - gap).filter(move |i| i & bit == side).map(move |i| (i, i + gap))
        })
    })
}
