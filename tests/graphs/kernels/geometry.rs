use std::ops::Range;

use crate::harness::*;

pub const RECIPES: &[Recipe] = &[scale, warp, remap];

const SAMPLINGS: [vx_interpolation_type_e; 2] =
    [VX_INTERPOLATION_NEAREST_NEIGHBOR, VX_INTERPOLATION_BILINEAR];
const ODD_NUMBERS: [f32; 8] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -3e9, 65_540.0, -1e-20, -0.0];

/// The input pixel under the centre of an output pixel.
pub fn nearest(index: i32, from: u32, to: u32) -> i32 {
    ((f64::from(index) + 0.5) * f64::from(from) / f64::from(to)) as i32
}

/// The pixels of an output whose taps, given an axis and an index along it, are all valid.
pub fn valid_region(
    input: &Picture,
    size: (u32, u32),
    taps: impl Fn(usize, i32) -> Range<i32>,
) -> Option<vx_rectangle_t> {
    let valid = input.valid?;
    let span = |axis: usize, len: u32, start: u32, end: u32| {
        let is_valid = |&index: &u32| {
            let taps = taps(axis, index as i32);
            start as i32 <= taps.start && taps.end <= end as i32
        };
        ((0..len).find(is_valid).unwrap_or(0), (0..len).rfind(is_valid).map_or(0, |last| last + 1))
    };
    let (start_x, end_x) = span(0, size.0, valid.start_x, valid.end_x);
    let (start_y, end_y) = span(1, size.1, valid.start_y, valid.end_y);
    Some(vx_rectangle_t { start_x, start_y, end_x, end_y })
}

/// The pixels around a position, with their shares.
fn linear_taps(place: f64) -> Vec<(i32, f64)> {
    let (lower, fraction) = (place.floor() as i32, place - place.floor());
    vec![(lower, 1.0 - fraction), (lower + 1, fraction)]
}

fn blend(across: &[(i32, f64)], down: &[(i32, f64)], at: impl Fn(i32, i32) -> i64) -> i64 {
    let row = |y: i32| across.iter().map(|&(x, share)| at(x, y) as f64 * share).sum::<f64>();
    (down.iter().map(|&(y, share)| row(y) * share).sum::<f64>() + 0.5) as i64
}

fn scale(scene: &mut Scene) {
    let (input, border, method) =
        (scene.input(&[U8, U8, U1]), scene.border(), scene.choose(vx_interpolation_type_e::ALL));
    let from = [input.width, input.height];
    // A tolerance would hide every fault in one bit, so blends of bits get ratios whose weights are exact.
    let to = from.map(|from| match input.format == U1 && method != VX_INTERPOLATION_NEAREST_NEIGHBOR {
        true => scene.choose(&[
            from,
            if from < 300 { 2 * from } else { from },
            if from % 2 == 0 { from / 2 } else { from },
        ]),
        false => {
            (from * scene.choose(&[1, 1, 2, 3, 7])).div_ceil(scene.choose(&[1, 2, 3, 4, 5, 8, 11])).min(600)
        }
    });
    let to = if from.iter().all(|side| side % 2 == 0) && scene.choose(&[true, false]) {
        from.map(|side| side / 2)
    } else {
        to
    };
    scale_to(scene, &input, to, method, border);
}

fn scale_to(scene: &mut Scene, input: &Image, to: [u32; 2], method: vx_interpolation_type_e, border: Border) {
    let from = [input.width, input.height];
    let is_exact = input.format == U1 || method == VX_INTERPOLATION_NEAREST_NEIGHBOR;
    let is_coarse = (0..2).any(|axis| from[axis] > 8 * to[axis]);
    let taps = |axis: usize, index: i32| {
        let edge = |index: f64| index * f64::from(from[axis]) / f64::from(to[axis]);
        let (start, end) = (edge(index.into()), edge(f64::from(index) + 1.0));
        let touched = start as i32..end.ceil() as i32;
        let cover = |tap: i32| (end.min(f64::from(tap) + 1.0) - start.max(tap.into())) / (end - start);
        let mut taps = match method {
            VX_INTERPOLATION_NEAREST_NEIGHBOR => vec![(nearest(index, from[axis], to[axis]), 1.0)],
            VX_INTERPOLATION_BILINEAR => linear_taps(edge(f64::from(index) + 0.5) - 0.5),
            _ if is_coarse => touched.clone().map(|tap| (tap, 1.0 / touched.len() as f64)).collect(),
            _ => touched.map(|tap| (tap, cover(tap))).collect(),
        };
        taps.retain(|&(_, share)| share > 0.0);
        taps
    };
    let valid = valid_region(input, to.into(), |axis, index| {
        let (taps, centre) = (taps(axis, index), nearest(index, from[axis], to[axis]));
        if border == Border::Undefined { taps[0].0..taps[taps.len() - 1].0 + 1 } else { centre..centre + 1 }
    });
    let [across, down] =
        [0, 1].map(|axis| (0..to[axis] as i32).map(|index| taps(axis, index)).collect::<Vec<_>>());
    let pixel =
        |x: i32, y: i32| blend(&across[x as usize], &down[y as usize], |x, y| input.at_or(x, y, border));
    let expected = Picture { valid, ..Picture::of_pixels(to[0], to[1], input.format, pixel) };
    // Each boundary between two columns may be off by 1/256.
    let tolerance =
        if is_exact { 0 } else { across.iter().map(Vec::len).fold(2, usize::max).min(9) as i64 - 1 };
    let output =
        scene.output_within(expected, move |expected, actual| (expected - actual).abs() <= tolerance);
    scene.node(border, |graph| vxScaleImageNode(graph, input.handle, output, method.raw()));
}

/// Random sizes seldom give these ratios, each of which has a stage or a shape of its own.
#[test]
fn halving_and_the_greatest_ratios_scale_too() {
    check_graph(0, &|scene| {
        scene.keeps_outputs = true;
        let input = scene.fresh((602, 86), U8);
        for to in [[301, 43], [76, 11], [67, 9], [1, 1], [9, 200]] {
            scale_to(scene, &input, to, VX_INTERPOLATION_AREA, Border::Undefined);
        }
    });
}

/// Up to a ratio of two, a GPU loads the taps of several pixels at once.
#[test]
fn bilinear_scaling_is_right_on_both_sides_of_a_ratio_of_two() {
    check_graph(0, &|scene| {
        scene.keeps_outputs = true;
        let input = scene.fresh((203, 31), U8);
        for border in [Border::Undefined, Border::Constant(200)] {
            for to in [[101, 20], [102, 7], [135, 21], [305, 47], [1000, 33]] {
                scale_to(scene, &input, to, VX_INTERPOLATION_BILINEAR, border);
            }
        }
    });
}

/// What a warp gives at a position. NaN lies far to the left and above.
fn sample(input: &Picture, position: [f32; 2], method: vx_interpolation_type_e, border: Border) -> i64 {
    let [across, down] = position
        .map(|place| if place.is_nan() { -1e6 } else { place.clamp(-1e6, 1e6) })
        .map(|place| match method {
            VX_INTERPOLATION_BILINEAR => linear_taps(place.into()),
            _ => vec![((place + 0.5).floor() as i32, 1.0)],
        });
    blend(&across, &down, |x, y| input.at_or(x, y, border))
}

fn sampled(
    scene: &mut Scene,
    input: &Picture,
    (width, height): (u32, u32),
    (method, border): (vx_interpolation_type_e, Border),
    position: impl Fn(i32, i32) -> [f32; 2],
) -> vx_image {
    let expected =
        Picture::of_pixels(width, height, input.format, |x, y| sample(input, position(x, y), method, border));
    let tolerance = i64::from(input.format == U8 && method == VX_INTERPOLATION_BILINEAR);
    scene.output_within(expected, move |expected, actual| (expected - actual).abs() <= tolerance)
}

/// Rows for x, for y and for the offsets. Its first two columns are in quarters, which keeps blends of bits exact.
fn some_matrix(scene: &mut Scene, input: &Picture) -> [[f32; 3]; 3] {
    let rng = scene.vary();
    let mut quarters = |most: u32| rng.i32(-(most as i32)..=most as i32) as f32 / 4.0;
    let (turn, offsets) = (quarters(1), [quarters(input.width), quarters(input.height), 1.0]);
    let gentle = [[1.0 + quarters(2), turn, quarters(4) / 999.0], [-turn, 1.0, quarters(4) / 99.0], offsets];
    let wild =
        [[quarters(12), quarters(12), quarters(1)], [quarters(12), quarters(12), quarters(1)], offsets];
    let mut matrix = match rng.u8(..8) {
        0 => [[2.0, 0.1, 0.0], [2.0, 1.9, 0.0], [-1200.0, -360.0, 1.0]].map(|row| {
            row.map(|entry: f32| match input.format {
                U1 => entry.round(),
                _ => entry,
            })
        }),
        1 => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]],
        2 => [[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [input.width as f32 - 1.0, 0.0, 1.0]],
        3 | 4 => wild,
        _ => gentle,
    };
    if rng.u8(..6) == 0 {
        matrix[rng.usize(..3)][rng.usize(..3)] = ODD_NUMBERS[rng.usize(..ODD_NUMBERS.len())];
    }
    matrix
}

fn transform(matrix: [[f32; 3]; 3], columns: usize, x: i32, y: i32) -> [f32; 2] {
    let [u, v, w] = [0, 1, 2].map(|i| x as f32 * matrix[0][i] + (y as f32 * matrix[1][i] + matrix[2][i]));
    if columns == 2 { [u, v] } else { [u * w.recip(), v * w.recip()] }
}

fn some_size_for(scene: &mut Scene, input: &Picture) -> (u32, u32) {
    let other = scene.some_size();
    scene.choose(&[(input.width, input.height), other])
}

fn warp(scene: &mut Scene) {
    let columns = scene.choose(&[2, 3]);
    let input = scene.input(if columns == 2 { &[U8, U8, U1] } else { &[U8] });
    let (size, method, border) = (some_size_for(scene, &input), scene.choose(&SAMPLINGS), scene.border());
    let handle = scene.object(|context| vxCreateMatrix(context, VX_TYPE_FLOAT32.raw(), columns, 3));
    let matrix = some_matrix(scene, &input);
    let mut entries: Vec<f32> = matrix.iter().flat_map(|row| row[..columns].to_vec()).collect();
    ok(unsafe { vxCopyMatrix(handle, entries.as_mut_ptr().cast(), WRITE, HOST) });
    let output = sampled(scene, &input, size, (method, border), |x, y| transform(matrix, columns, x, y));
    let node = if columns == 2 { vxWarpAffineNode } else { vxWarpPerspectiveNode };
    scene.node(border, |graph| node(graph, input.handle, handle, method.raw(), output));
}

/// Writes through a map, and never through a copy.
fn write_table(table: vx_remap, (width, height): (u32, u32), position: impl Fn(i32, i32) -> [f32; 2]) {
    let (rect, kind) = (vx_rectangle_t::of_size(width, height), VX_TYPE_COORDINATES2DF.raw());
    let (mut id, mut stride, mut base) = (0, 0, std::ptr::null_mut());
    ok(unsafe { vxMapRemapPatch(table, &rect, &mut id, &mut stride, &mut base, kind, WRITE, HOST) });
    for (x, y) in (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| (x, y))) {
        unsafe { base.byte_add(y * stride).cast::<[f32; 2]>().add(x).write(position(x as i32, y as i32)) };
    }
    ok(vxUnmapRemapPatch(table, id));
}

fn remap(scene: &mut Scene) {
    let input = scene.input(&[U8]);
    let (size, method, border) = (some_size_for(scene, &input), scene.choose(&SAMPLINGS), scene.border());
    let table = scene.object(|context| vxCreateRemap(context, input.width, input.height, size.0, size.1));
    let (matrix, rng) = (some_matrix(scene, &input), scene.vary());
    let (jitter, oddness) = ([0.0, 0.0, 1.5, 90.0][rng.usize(..4)], [0.0, 0.01][rng.usize(..2)]);
    let mut disturb = |place: f32| match rng.f32() < oddness {
        true => ODD_NUMBERS[rng.usize(..ODD_NUMBERS.len())],
        false => place + (rng.f32() - 0.5) * jitter,
    };
    let width = size.0 as i32;
    let positions: Vec<_> = (0..width * size.1 as i32)
        .map(|i| transform(matrix, 3, i % width, i / width).map(&mut disturb))
        .collect();
    let position = |x: i32, y: i32| positions[(y * width + x) as usize];
    write_table(table, size, position);
    let output = sampled(scene, &input, size, (method, border), position);
    scene.node(border, |graph| vxRemapNode(graph, input.handle, table, method.raw(), output));
}

/// Memory between two stretches that may not even be read.
struct Fenced(*mut u8);

unsafe extern "C" {
    fn mprotect(start: *mut u8, len: usize, protection: i32) -> i32;
}

impl Fenced {
    /// The largest page of any system.
    const PAGE: usize = 1 << 16;
    const LAYOUT: std::alloc::Layout = match std::alloc::Layout::from_size_align(3 * Self::PAGE, Self::PAGE) {
        Ok(layout) => layout,
        Err(_) => panic!(),
    };

    fn new() -> Self {
        let fenced = Self(unsafe { std::alloc::alloc_zeroed(Self::LAYOUT) });
        fenced.allow(0);
        fenced
    }

    fn allow(&self, protection: i32) {
        for page in [0, 2] {
            assert_eq!(unsafe { mprotect(self.0.add(page * Self::PAGE), Self::PAGE, protection) }, 0);
        }
    }

    /// An unpadded image that touches the fence before it or the one after it.
    fn image(&self, context: vx_context, (width, height): (u32, u32), is_at_end: bool) -> vx_image {
        let start = if is_at_end { 2 * Self::PAGE - (width * height) as usize } else { Self::PAGE };
        let (dim_x, dim_y, stride_y) = (width, height, width as i32);
        let addressing =
            vx_imagepatch_addressing_t { dim_x, dim_y, stride_x: 1, stride_y, ..Default::default() };
        made(unsafe {
            vxCreateImageFromHandle(context, U8.code(), &addressing, &self.0.add(start).cast(), HOST)
        })
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        const READ_AND_WRITE: i32 = 3;
        self.allow(READ_AND_WRITE);
        unsafe { std::alloc::dealloc(self.0, Self::LAYOUT) };
    }
}

#[test]
fn sampling_the_first_and_the_last_pixel_reads_nothing_beyond() {
    use openvx::abi::inspect::{Tuning, tune};
    use openvx::abi::vxu::{vxuRemap, vxuWarpAffine};
    let (fenced, mut rng) = (Fenced::new(), fastrand::Rng::with_seed(1));
    for (_, level) in Tuning::levels() {
        let (session, mut tuning) = (Session::new(), Tuning::default());
        let context = session.context;
        tuning.machine.level = level;
        tune(context, tuning).unwrap();
        let identity = made(vxCreateMatrix(context, VX_TYPE_FLOAT32.raw(), 2, 3));
        ok(unsafe {
            vxCopyMatrix(identity, [1f32, 0.0, 0.0, 1.0, 0.0, 0.0].as_mut_ptr().cast(), WRITE, HOST)
        });
        for (width, height) in (1..=67).flat_map(|width| [1, 2, 5].map(|height| (width, height))) {
            let picture = Picture::of_pixels(width, height, U8, |_, _| rng.i64(..));
            let (output, table) = (
                session.image(width, height, U8),
                made(vxCreateRemap(context, width, height, width, height)),
            );
            write_table(table, (width, height), |_, _| [width as f32 - 1.0, height as f32 - 1.0]);
            for (method, is_at_end) in
                SAMPLINGS.into_iter().flat_map(|method| [(method, false), (method, true)])
            {
                let input = fenced.image(context, (width, height), is_at_end);
                picture.upload(input);
                ok(vxuWarpAffine(context, input, identity, method.raw(), output));
                assert!(picture.download_like(output) == picture);
                ok(vxuRemap(context, input, table, method.raw(), output));
                assert!(
                    picture.download_like(output).planes[0]
                        .iter()
                        .all(|pixel| Some(pixel) == picture.planes[0].last())
                );
            }
        }
    }
}

#[test]
fn images_too_wide_for_16_bit_places_are_sampled_too() {
    check_graph(1, &|scene| {
        scene.keeps_outputs = true;
        let input = scene.fresh((66_000, 3), U8);
        let table = scene.object(|context| vxCreateRemap(context, 66_000, 3, 128, 1));
        let position = |x: i32, _| [(x + x % 3 / 2 * 65_536) as f32 + 0.25, 0.5];
        write_table(table, (128, 1), position);
        let output =
            sampled(scene, &input, (128, 1), (VX_INTERPOLATION_BILINEAR, Border::Replicate), position);
        scene.node(Border::Replicate, |graph| {
            vxRemapNode(graph, input.handle, table, VX_INTERPOLATION_BILINEAR.raw(), output)
        });
    });
}
