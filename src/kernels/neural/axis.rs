//! How a window slides along one axis.

use std::ops::Range;

use crate::kernels::prelude::*;
use crate::types::ensure;
use crate::types::limits::{MAX_LAYER_SIDE, MAX_LAYER_WINDOW};

/// Tap `tap` of output `at` lies at `start + at * stride + tap * step`, in an input whose numbers are `upscale` apart.
#[derive(Debug, Clone, Copy)]
pub struct Axis {
    pub input: usize,
    /// How many of the input's numbers the taps can see.
    pub visible: usize,
    pub output: usize,
    pub taps: usize,
    pub start: isize,
    pub stride: usize,
    /// Negative for a window that is turned round.
    pub step: isize,
    pub upscale: usize,
}

/// A window before its stride is known.
#[derive(Clone, Copy)]
pub struct Window {
    taps: usize,
    step: usize,
    padding: [usize; 2],
}

impl Window {
    /// `step` is at least 1, and `padding` is before and after.
    pub fn new(taps: usize, step: usize, padding: [usize; 2]) -> Result<Self> {
        let extent = taps.saturating_sub(1).saturating_mul(step).saturating_add(1);
        ensure!(
            taps > 0 && extent.max(step).max(padding[0]).max(padding[1]) <= MAX_LAYER_WINDOW,
            VX_ERROR_INVALID_VALUE,
            "the window has {taps} taps {step} apart and a padding of {padding:?}; it must have a tap, and the limit \
             for its extent and its padding is {MAX_LAYER_WINDOW}"
        );
        Ok(Self { taps, step, padding })
    }

    /// From the first tap to past the last.
    pub fn extent(&self) -> usize {
        (self.taps - 1) * self.step + 1
    }

    /// How far the window can move in a padded input.
    pub fn travel(&self, input: usize) -> Result<usize> {
        let (padded, extent) = (input + self.padding[0] + self.padding[1], self.extent());
        ensure!(
            padded >= extent,
            VX_ERROR_INVALID_DIMENSION,
            "the window spans {extent}; it must fit the padded input, which spans {padded}"
        );
        Ok(padded - extent)
    }

    pub fn sliding(&self, input: usize, stride: usize, output: usize) -> Result<Axis> {
        let span = input.max(output.saturating_mul(stride));
        ensure!(
            span <= MAX_LAYER_SIDE,
            VX_ERROR_INVALID_DIMENSION,
            "the layer spans {span} along an axis; the limit is {MAX_LAYER_SIDE}"
        );
        let (start, step) = (-(self.padding[0] as isize), self.step as isize);
        Ok(Axis { input, visible: input, output, taps: self.taps, start, stride, step, upscale: 1 })
    }

    /// The transpose of a window that slides over `output`, and stops `input` times.
    pub fn spreading(&self, input: usize, stride: usize, output: usize) -> Result<Axis> {
        let Axis { start, step, .. } = self.sliding(output, stride, input)?;
        let (start, step) = (-start, -step);
        Ok(Axis { input, visible: input, output, taps: self.taps, start, stride: 1, step, upscale: stride })
    }
}

/// Those of `0..count` for which `first + index * step` lies in `0..end`.
#[inline(always)]
fn within(first: isize, step: usize, count: usize, end: usize) -> Range<usize> {
    let steps_to = |place: isize| ((place - first).max(0) as usize).div_ceil(step).min(count);
    steps_to(0)..steps_to(end as isize)
}

impl Axis {
    /// An axis that the window does not reach along.
    pub fn unchanged(size: usize) -> Result<Self> {
        Window::new(1, 1, [0; 2])?.sliding(size, 1, size)
    }

    /// The same places, with the taps in the other order.
    pub fn turned(self) -> Self {
        Self { start: self.place(0, self.taps - 1), step: -self.step, ..self }
    }

    #[inline(always)]
    fn place(&self, at: usize, tap: usize) -> isize {
        self.start + (at * self.stride) as isize + tap as isize * self.step
    }

    /// The number of the input under a tap, if there is one.
    #[inline(always)]
    pub fn source(&self, at: usize, tap: usize) -> Option<usize> {
        let place = usize::try_from(self.place(at, tap)).ok()?;
        let source = if self.upscale == 1 { place } else { place / self.upscale };
        (source * self.upscale == place && source < self.visible).then_some(source)
    }

    /// For a sliding window: the taps that are at most `margin` outside the input.
    #[inline(always)]
    pub fn taps_within(&self, at: usize, margin: usize) -> Range<usize> {
        within(self.place(at, 0) + margin as isize, self.step as usize, self.taps, self.visible + 2 * margin)
    }

    /// Gives each of the outputs from `first` the number of `line` under one of its taps, if there is one.
    #[inline(always)]
    pub fn visit<T>(
        &self,
        tap: usize,
        first: usize,
        line: &[f32],
        out: &mut [T],
        take: impl Fn(&mut T, f32),
    ) {
        if self.upscale > 1 {
            for (at, out) in (first..).zip(out) {
                if let Some(source) = self.source(at, tap) {
                    take(out, line[source]);
                }
            }
            return;
        }
        let inside = within(self.place(first, tap), self.stride, out.len(), self.visible);
        if inside.is_empty() {
            return;
        }
        let line = &line[self.place(first + inside.start, tap) as usize..];
        if self.stride == 1 {
            for (out, &number) in out[inside].iter_mut().zip(line) {
                take(out, number);
            }
        } else {
            for (index, out) in out[inside].iter_mut().enumerate() {
                take(out, line[index * self.stride]);
            }
        }
    }
}

/// Gives a shader the axes `across` and `down`, and macros for their fields and for [`Axis::source`], which is
/// negative where there is none.
pub fn declare<'a>(shader: &'a mut Shader, axes: &[Axis; 2]) -> &'a mut Shader {
    let words = axes.iter().flat_map(|axis| {
        let Axis { input, visible, output, taps, start, stride, step, upscale } = *axis;
        super::words([input, visible, output, taps, start as usize, stride, step as usize, upscale])
    });
    shader.constants("int across[8], down[8]", words).function(
        "FUNCTION int tap_source(int place, int upscale, int visible) {
            const int source = upscale == 1 ? place : place / upscale;
            return source * upscale == place && source < visible ? source : -1;
        }
        #define AXIS_INPUT(axis) axis[0]
        #define AXIS_OUTPUT(axis) axis[2]
        #define AXIS_TAPS(axis) axis[3]
        #define AXIS_PLACE(axis, at, tap) (axis[4] + (at) * axis[5] + (tap) * axis[6])
        #define AXIS_SOURCE(axis, at, tap) tap_source(AXIS_PLACE(axis, at, tap), axis[7], axis[1])
        // How many taps of a sliding window lie before a place.
        #define AXIS_TAPS_BEFORE(axis, at, place) min((max((place) - AXIS_PLACE(axis, at, 0), 0) + axis[6] - 1) / axis[6], axis[3])",
    )
}
