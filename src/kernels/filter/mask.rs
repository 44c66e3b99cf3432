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
}
