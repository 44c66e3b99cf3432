//! RGB to RGB: another number of channels, another range or other primaries.

use super::matrix::Levels;
use super::packing::{add_fourth, drop_fourth, load_rgb, store_rgb};
use crate::kernels::prelude::*;

type Matrix = [[f32; 3]; 3];

/// The conversion of linear light between two spaces, if they differ.
pub fn primaries(from: &ImageDesc, to: &ImageDesc) -> Option<Matrix> {
    Some(match (from.space, to.space) {
        (VX_COLOR_SPACE_BT601_625, VX_COLOR_SPACE_BT601_525) => [
            [1.112302, -0.102441, -0.009860],
            [-0.020497, 1.03703, -0.016533],
            [0.001704, 0.016063, 0.982233],
        ],
        (VX_COLOR_SPACE_BT709, VX_COLOR_SPACE_BT601_525) => [
            [1.065379, -0.055401, -0.009978],
            [-0.019633, 1.036363, -0.016731],
            [0.001632, 0.004412, 0.993956],
        ],
        (VX_COLOR_SPACE_BT601_525, VX_COLOR_SPACE_BT601_625) => {
            [[0.900657, 0.088807, 0.010536], [0.017772, 0.965793, 0.016435], [-0.001853, -0.015948, 1.017801]]
        }
        (VX_COLOR_SPACE_BT709, VX_COLOR_SPACE_BT601_625) => {
            [[0.957815, 0.042185, 0.0], [0.0, 1.0, 0.0], [0.0, -0.011934, 1.011934]]
        }
        (VX_COLOR_SPACE_BT601_525, VX_COLOR_SPACE_BT709) => {
            [[0.939542, 0.050181, 0.010277], [0.017772, 0.965793, 0.016435], [-0.001622, -0.004370, 1.005991]]
        }
        (VX_COLOR_SPACE_BT601_625, VX_COLOR_SPACE_BT709) => {
            [[1.044043, -0.044043, 0.0], [0.0, 1.0, 0.0], [0.0, 0.011793, 0.988207]]
        }
        (VX_COLOR_SPACE_BT709, VX_COLOR_SPACE_BT2020) => {
            [[0.627404, 0.329283, 0.043313], [0.069097, 0.91954, 0.011362], [0.016391, 0.088013, 0.895595]]
        }
        (VX_COLOR_SPACE_BT2020, VX_COLOR_SPACE_BT709) => {
            [[1.660491, -0.587641, -0.07285], [-0.12455, 1.1329, -0.008349], [-0.018151, -0.100579, 1.11873]]
        }
        (VX_COLOR_SPACE_BT2020, VX_COLOR_SPACE_BT601_525 | VX_COLOR_SPACE_BT601_625)
        | (VX_COLOR_SPACE_BT601_525 | VX_COLOR_SPACE_BT601_625, VX_COLOR_SPACE_BT2020) => {
            let via = ImageDesc { space: VX_COLOR_SPACE_BT709, ..*from };
            let (first, second) = (primaries(from, &via)?, primaries(&via, to)?);
            second.map(|row| [0, 1, 2].map(|column| (0..3).map(|k| row[k] * first[k][column]).sum()))
        }
        _ => return None,
    })
}

pub fn regrade(node: &mut Node, input: Image, output: Image) {
    let primaries = primaries(&input, &output);
    let grade = Grade { from: Levels::of(&input), primaries, to: Levels::of(&output) };
    let grade = (primaries.is_some() || input.range != output.range).then_some(grade);
    let stage = Regrade { from: input.format.bytes(1), to: output.format.bytes(1), grade };
    node.rows(stage, &[input.point()], &[output.value]);
}

const TO_LINEAR: [f32; 5] = [-0.039636, 0.2071444, 0.7307494, 0.0964404, 0.0052793];
const FROM_LINEAR: [f32; 5] = [-0.0809481, 0.2636972, -0.3834052, 1.2852813, -0.0846837];

/// A polynomial, highest power first.
#[inline(always)]
fn polynomial<S: Simd>(x: S::f32s, [a, b, c, d, e]: [f32; 5]) -> S::f32s {
    (((x * a + b) * x + c) * x + d) * x + e
}

/// Undoes the transfer curve of BT.601 and BT.709, to within 5e-5.
#[inline(always)]
fn to_linear<S: Simd>(value: S::f32s) -> S::f32s {
    let curve = polynomial::<S>(value, TO_LINEAR);
    value.simd_gt(0.081).select(curve, value * (1.0 / 4.5))
}

/// The transfer curve, to within 3e-4. In the square root of the light, it is nearly straight.
#[inline(always)]
fn from_linear<S: Simd>(light: S::f32s) -> S::f32s {
    let curve = polynomial::<S>(light.sqrt(), FROM_LINEAR);
    light.simd_ge(0.018).select(curve, light * 4.5)
}

#[derive(Clone, Copy)]
struct Grade {
    from: Levels,
    primaries: Option<Matrix>,
    to: Levels,
}

impl Grade {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, rgb: [S::u8s; 3]) -> [S::u8s; 3] {
        let mut graded = [S::u32s::splat(simd, 0); 3];
        for shift in [0, 8, 16, 24] {
            let mut real: [S::f32s; 3] = unrolled(
                #[inline(always)]
                |i| {
                    let bytes = (rgb[i].bitcast::<S::i32s>() >> shift & 0xff).to_float::<S::f32s>();
                    (bytes - self.from.zero) * self.from.span.recip()
                },
            );
            if let Some(matrix) = &self.primaries {
                let [r, g, b] = [to_linear::<S>(real[0]), to_linear::<S>(real[1]), to_linear::<S>(real[2])];
                real = unrolled(
                    #[inline(always)]
                    |i| from_linear::<S>(r * matrix[i][0] + g * matrix[i][1] + b * matrix[i][2]),
                );
            }
            for (graded, real) in graded.iter_mut().zip(real) {
                let bytes = (real * self.to.span + (self.to.zero + 0.5)).to_int::<S::i32s>();
                *graded |= bytes.max(0).min(255).cast_unsigned() << shift;
            }
        }
        [graded[0].bitcast(), graded[1].bitcast(), graded[2].bitcast()]
    }

    /// [`Grade::apply`] as statements of a shader, from `src` to `rgb`.
    fn code(&self) -> String {
        let polynomial = |x: &str, [a, b, c, d, e]: [f32; 5]| {
            format!("((({x} * {a:?}f + {b:?}f) * {x} + {c:?}f) * {x} + {d:?}f) * {x} + {e:?}f")
        };
        let (each, Self { from, to, .. }) = ("UNROLL for (int i = 0; i < 3; i++)", self);
        let mut code = format!(
            "float real[3];\n{each} real[i] = (byte_of(src, i) - {:?}f) * {:?}f;\n",
            from.zero,
            from.span.recip()
        );
        if let Some(matrix) = self.primaries {
            let lights =
                matrix.map(|[r, g, b]| format!("real[0] * {r:?}f + real[1] * {g:?}f + real[2] * {b:?}f"));
            code += &format!(
                "{each} real[i] = real[i] > 0.081f ? {} : real[i] * {:?}f;
                const float light[3] = {{{}}};
                {each} real[i] = light[i] >= 0.018f ? {} : light[i] * 4.5f;\n",
                polynomial("real[i]", TO_LINEAR),
                1.0f32 / 4.5,
                lights.join(", "),
                polynomial("sqrt(light[i])", FROM_LINEAR)
            );
        }
        code + &format!(
            "int rgb = 0;\n{each} rgb |= saturate_u8((int)(real[i] * {:?}f + {:?}f)) << 8 * i;",
            to.span,
            to.zero + 0.5
        )
    }
}

#[derive(Clone)]
struct Regrade {
    /// Channels in a pixel.
    from: usize,
    to: usize,
    grade: Option<Grade>,
}

impl RowStage for Regrade {
    fn cost(&self) -> u32 {
        if self.grade.is_some() { 150 } else { 12 }
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { from, to, grade } = *self;
        let tile = tile.joined();
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        for y in tile.rows() {
            let (row, out) = (source.row(y), &mut sink.outlet(y));
            let blocks = blocks(out.len() / to, S::u8s::LEN);
            match (&grade, from, to) {
                (None, 3, 4) => {
                    for x in blocks {
                        add_fourth(simd, row, out, x);
                    }
                }
                (None, 4, 3) => {
                    for x in blocks {
                        drop_fourth(simd, row, out, x);
                    }
                }
                _ => {
                    for x in blocks {
                        let mut rgb = load_rgb(simd, row, x, from);
                        if let Some(grade) = &grade {
                            rgb = grade.apply(simd, rgb);
                        }
                        store_rgb(simd, out, x, to, rgb);
                    }
                }
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let graded = self.grade.as_ref().map_or("const int rgb = src & 0xffffff;".into(), Grade::code);
        let alpha = if self.to == 4 { " | (int)0xff000000" } else { "" };
        gpu.map(&["src"], &["dst"], format!("{graded}\ndst = rgb{alpha};"));
    }
}
