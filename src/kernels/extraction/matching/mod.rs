//! Template matching. Every sum over the template is exact, since 65535 products of bytes fit in 32 bits.
//!
//! Four of the methods follow from the correlation and the energies, the sums of squares, of the window and of the
//! template. Means are rounded down, normalised results are scaled by 2^15, and all saturate.

mod energy;
mod shader;
mod spectral;
mod template;

use self::energy::Energy;
use self::spectral::SpectralCorrelation;
use self::template::{Template, Term};
use crate::kernels::prelude::*;
use crate::types::Rect;

pub static MATCH_TEMPLATE: Kernel = Kernel {
    name: "org.khronos.openvx.match_template",
    id: VX_KERNEL_MATCH_TEMPLATE as vx_enum,
    params: &[
        Param::input("src", VX_TYPE_IMAGE),
        Param::input("templateImage", VX_TYPE_IMAGE),
        Param::input("matchingMethod", VX_TYPE_ENUM),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

const MAX_TEMPLATE_PIXELS: u64 = 65535;

fn expand(node: &mut Node) -> Result<()> {
    let (image, template) = (node.image(0, &[U8])?, node.image(1, &[U8])?);
    let (width, height) = template.size();
    if width > image.width
        || height > image.height
        || u64::from(width) * u64::from(height) > MAX_TEMPLATE_PIXELS
    {
        let complaint = format_args!(
            "is {width}x{height}; it must fit in the image and have at most {MAX_TEMPLATE_PIXELS} pixels"
        );
        return Err(node.reject(1, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    let method = node.choice(2, vx_comp_metric_e::ALL)?;
    let output = node.output_like(
        3,
        &ImageDesc::new(image.width - width + 1, image.height - height + 1, S16),
        &[S16],
    )?;
    // A window lies right of its pixel and below it. The radius in x is for the slack that it brings.
    let windows = image.scaled(1, 1, Radius { x: 1, y: height }, Border::Undefined);
    let mut reads = vec![windows, template.whole()];
    let is_summed = matches!(term(method), Term::Product) && SpectralCorrelation::pays_for(template.size());
    if is_summed {
        let sums = node.temporary(output.with_format(U32));
        node.task(SpectralCorrelation::default(), &[image.value, template.value], &[sums.value]);
        reads.push(sums.point());
    }
    let stage = Matching {
        method,
        is_summed,
        size: (width, height),
        template: Template::default(),
        energy: Energy::default(),
        sums: Scratch::default(),
    };
    node.rows(stage, &reads, &[output.value]);
    Ok(())
}

fn term(method: vx_comp_metric_e) -> Term {
    match method {
        VX_COMPARE_HAMMING => Term::Xor,
        VX_COMPARE_L1 => Term::Distance,
        _ => Term::Product,
    }
}

/// Reads the image and the template.
#[derive(Clone)]
struct Matching {
    method: vx_comp_metric_e,
    /// Whether a third input holds the sums over the template.
    is_summed: bool,
    /// Of the template.
    size: (u32, u32),
    template: Template,
    energy: Energy,
    /// The sums over the template for a few rows.
    sums: Scratch<u32>,
}

/// Divides exactly, given quotients below 2^16.
#[inline(always)]
fn mean<S: Simd>(sums: S::u32s, count: u32) -> S::i32s {
    let at_most_one_less: S::i32s = (sums.to_float::<S::f32s>() * (1.0 / count as f32) - 0.5).to_int();
    let remainder = sums.cast_signed() - at_most_one_less * count as i32;
    at_most_one_less - remainder.simd_ge(count as i32).to_vector()
}

/// If an energy is 0, so that the result has no value, a sum of 0 stays 0 and any other saturates.
#[inline(always)]
fn normalised<S: Simd>(sums: S::u32s, energies: S::u32s, template_energy: u32) -> S::i32s {
    let norm = (energies.to_float::<S::f32s>() * template_energy as f32).sqrt().max(1.0);
    (sums.to_float::<S::f32s>() * 32768.0 / norm).min(32767.0).to_int()
}

impl Matching {
    fn area(&self) -> u32 {
        self.size.0 * self.size.1
    }

    /// Makes `ROWS` rows at a time, as many as the registers have room for.
    #[inline(always)]
    fn compare<S: Simd, const ROWS: usize>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<i16>(0));
        let (method, area, own_energy) = (self.method, self.area(), self.template.energy());
        let needs_energy = matches!(method, VX_COMPARE_L2 | VX_COMPARE_L2_NORM | VX_COMPARE_CCORR_NORM);
        for top in tile.rows().step_by(ROWS) {
            let (len, count) = (sink.row(top).len(), ROWS.min((tile.rows().end - top) as usize));
            let pitch = len.next_multiple_of(64);
            let sums = self.sums.room(ROWS * pitch);
            if !self.is_summed {
                self.template.sum::<S, ROWS>(simd, term(method), source, top, count, sums);
            }
            for (y, sums) in (top..).zip(sums.chunks(pitch).take(count)) {
                let sums = if self.is_summed { tile.source(2).row(y) } else { sums };
                let energies =
                    if needs_energy { self.energy.row(simd, source, self.size, y, len) } else { sums };
                let out = sink.row(y);
                for x in blocks(len, S::i16s::LEN) {
                    let [low, high] = unrolled(
                        #[inline(always)]
                        |half| {
                            let x = x + half * S::u32s::LEN;
                            let (sums, energies): (S::u32s, S::u32s) =
                                (load(simd, sums, x), load(simd, energies, x));
                            let squares = energies + own_energy - sums - sums;
                            match method {
                                VX_COMPARE_L2 => mean::<S>(squares, area),
                                VX_COMPARE_L2_NORM => normalised::<S>(squares, energies, own_energy),
                                VX_COMPARE_CCORR_NORM => normalised::<S>(sums, energies, own_energy),
                                _ => mean::<S>(sums, area),
                            }
                        },
                    );
                    store(out, x, low.saturating_narrow(high));
                }
            }
        }
    }
}

impl RowStage for Matching {
    fn cost(&self) -> u32 {
        if self.is_summed { 60 } else { 60 + self.area() }
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.template.read(inputs.image(1));
        self.energy.forget();
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match S::u8s::LEN {
            64 => self.compare::<S, 4>(simd, tile),
            _ => self.compare::<S, 2>(simd, tile),
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        let (valid, (width, height)) = (inputs.valid(0), self.size);
        Some(Rect {
            end_x: valid.end_x.saturating_sub(width - 1),
            end_y: valid.end_y.saturating_sub(height - 1),
            ..valid
        })
    }

    fn gpu(&self, gpu: &mut Lowering) {
        shader::add(gpu, self.method);
    }
}
