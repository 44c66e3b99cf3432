//! The sum of squares in each window, at a cost that does not grow with the window.

use crate::kernels::prelude::*;

#[derive(Clone, Default)]
pub struct Energy {
    /// The row of windows that `columns` is for.
    row: Option<i32>,
    columns: Scratch<u32>,
    /// The running sums of `columns`. They wrap, but their differences are right.
    running: Scratch<u32>,
    windows: Scratch<u32>,
}

#[inline(always)]
fn squares<S: Simd>(simd: S, row: &[u8], x: usize) -> [S::u32s; 4] {
    let (low, high) = u8::load(simd, row, x).widen();
    let ((a, b), (c, d)) = ((low * low).widen(), (high * high).widen());
    [a, b, c, d]
}

impl Energy {
    pub fn forget(&mut self) {
        self.row = None;
    }

    /// The first `len` energies of a row of windows. The source's rows start one pixel left of the image.
    #[inline(always)]
    pub fn row<S: Simd>(
        &mut self,
        simd: S,
        source: Source<u8>,
        (width, height): (u32, u32),
        y: i32,
        len: usize,
    ) -> &[u32] {
        let (width, bottom) = (width as usize, y + height as i32);
        let columns = self.columns.room((len + width).next_multiple_of(64));
        let slides = self.row.replace(y) == Some(y - 1);
        if !slides {
            columns.fill(0);
        }
        for entering in if slides { bottom - 1 } else { y }..bottom {
            let (entering, leaving) = (source.row(entering), slides.then(|| source.row(y - 1)));
            for x in (0..columns.len()).step_by(S::u8s::LEN) {
                let (old, more) = (u32::load(simd, columns, x), squares(simd, entering, x));
                let less = if let Some(row) = leaving {
                    squares(simd, row, x)
                } else {
                    [S::u32s::splat(simd, 0); 4]
                };
                u32::store::<S>(
                    columns,
                    x,
                    unrolled(
                        #[inline(always)]
                        |i| old[i] + more[i] - less[i],
                    ),
                );
            }
        }

        let (running, mut total) = (self.running.room(columns.len()), S::u32s::splat(simd, 0));
        for x in (0..columns.len()).step_by(S::u32s::LEN) {
            let mut sums: S::u32s = load(simd, columns, x);
            sums += sums.shift_elements_right::<1>(0);
            sums += sums.shift_elements_right::<2>(0);
            sums += sums.shift_elements_right::<4>(0);
            sums += sums.shift_elements_right::<8>(0);
            store(running, x, sums + total);
            total += sums[S::u32s::LEN - 1];
        }
        let windows = self.windows.room(len);
        for x in blocks(len, S::u32s::LEN) {
            store(
                windows,
                x,
                load::<S, S::u32s>(simd, running, x + width) - load::<S, S::u32s>(simd, running, x),
            );
        }
        windows
    }
}
