use crate::harness::*;

pub const RECIPES: &[Recipe] = &[box3x3, gaussian3x3, rank3x3, sobel3x3, non_linear, convolve];

type Constructor = extern "C" fn(vx_graph, vx_image, vx_image) -> vx_node;

fn nine(at: &dyn Fn(i32, i32) -> i64) -> [i64; 9] {
    std::array::from_fn(|index| at(index as i32 % 3 - 1, index as i32 / 3 - 1))
}

fn dot(weights: [i64; 9], at: &dyn Fn(i32, i32) -> i64) -> i64 {
    weights.iter().zip(nine(at)).map(|(weight, pixel)| weight * pixel).sum()
}

fn filter3x3(
    scene: &mut Scene,
    formats: &[Format],
    node: Constructor,
    f: impl Fn(&dyn Fn(i32, i32) -> i64) -> i64,
) {
    let (input, border) = (scene.input(formats), scene.border());
    let output = scene.output(input.windowed((1, 1), border, input.format, f));
    scene.node(border, |graph| node(graph, input.handle, output));
}

fn box3x3(scene: &mut Scene) {
    filter3x3(scene, &[U8], vxBox3x3Node, |at| dot([1; 9], at) / 9);
}

fn gaussian3x3(scene: &mut Scene) {
    filter3x3(scene, &[U8], vxGaussian3x3Node, |at| dot([1, 2, 1, 2, 4, 2, 1, 2, 1], at) / 16);
}

fn rank3x3(scene: &mut Scene) {
    let (node, rank) =
        scene.choose(&[(vxErode3x3Node as Constructor, 0), (vxMedian3x3Node, 4), (vxDilate3x3Node, 8)]);
    filter3x3(scene, &[U8, U1], node, |at| *nine(at).select_nth_unstable(rank).1);
}

fn sobel3x3(scene: &mut Scene) {
    let (input, border) = (scene.input(&[U8]), scene.border());
    let wanted = scene.choose(&[[true, true], [true, false], [false, true]]);
    let weights = [[-1, 0, 1, -2, 0, 2, -1, 0, 1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]];
    let [x, y] = [0, 1].map(|axis| match wanted[axis] {
        true => scene.output(input.windowed((1, 1), border, S16, |at| dot(weights[axis], at))),
        false => std::ptr::null_mut(),
    });
    scene.node(border, |graph| vxSobel3x3Node(graph, input.handle, x, y));
}

fn non_linear(scene: &mut Scene) {
    let (input, border) = (scene.input(&[U8, U1]), scene.border());
    let function = scene.choose(vx_non_linear_filter_e::ALL);
    let side = scene.choose(&[3, 5, 5, 7, 0, 0]);
    let [columns, rows] = [(); 2].map(|()| if side > 0 { side } else { scene.choose_in(1..=9) });
    let [x, y] =
        [columns, rows].map(|extent| if side > 0 { extent / 2 } else { scene.choose_in(0..=extent - 1) });
    let matrix = scene.object(|context| {
        vxCreateMatrixFromPatternAndOrigin(
            context,
            VX_PATTERN_OTHER.raw(),
            columns as usize,
            rows as usize,
            x as usize,
            y as usize,
        )
    });
    let (density, rng) = (scene.vary().u8(..4), scene.vary());
    let mut mask: Vec<u8> = (0..columns * rows)
        .map(|index| match density {
            0 => 255,
            1 => u8::from(index % columns == x || index / columns == y),
            _ => u8::from(rng.bool() || index == 0) * rng.u8(1..),
        })
        .collect();
    ok(unsafe { vxCopyMatrix(matrix, mask.as_mut_ptr().cast(), WRITE, HOST) });

    let radius = (x.max(columns - 1 - x), y.max(rows - 1 - y));
    let output = scene.output(input.windowed(radius, border, input.format, |at| {
        let taps = (0..columns * rows).filter(|&index| mask[index as usize] != 0);
        let mut pixels: Vec<_> = taps
            .map(|index| at((index % columns) as i32 - x as i32, (index / columns) as i32 - y as i32))
            .collect();
        let rank = match function {
            VX_NONLINEAR_FILTER_MIN => 0,
            VX_NONLINEAR_FILTER_MEDIAN => pixels.len() / 2,
            VX_NONLINEAR_FILTER_MAX => pixels.len() - 1,
        };
        *pixels.select_nth_unstable(rank).1
    }));
    scene.node(border, |graph| vxNonLinearFilterNode(graph, function.raw(), input.handle, matrix, output));
}

fn convolve(scene: &mut Scene) {
    let (input, border, format) = (scene.input(&[U8]), scene.border(), scene.choose(&[U8, S16]));
    let [columns, rows] = [(); 2].map(|()| scene.choose(&[3, 3, 5, 5, 7, 9, 15]));
    let convolution = scene.object(|context| vxCreateConvolution(context, columns, rows));
    let rng = scene.vary();
    let (largest, scale) =
        ([2, 11, 127, 181, i16::MAX][rng.usize(..5)], 1u32 << [0, 4, 8, rng.u8(..32)][rng.usize(..4)]);
    let least = if rng.bool() { 0 } else { -largest };
    let mut draw = |count: usize| (0..count).map(|_| rng.i16(least..=largest)).collect::<Vec<_>>();
    let (across, down, mut weights) = (draw(columns), draw(rows), draw(columns * rows));
    if largest <= 181 && rng.bool() {
        weights = down.iter().flat_map(|a| across.iter().map(move |b| a * b)).collect();
    }
    ok(unsafe { vxCopyConvolutionCoefficients(convolution, weights.as_mut_ptr().cast(), WRITE, HOST) });
    ok(unsafe {
        vxSetConvolutionAttribute(convolution, VX_CONVOLUTION_SCALE.raw(), (&raw const scale).cast(), 4)
    });

    let (rx, ry) = (columns as i32 / 2, rows as i32 / 2);
    let output = scene.output(input.windowed((rx as u32, ry as u32), border, format, |at| {
        let term = |(index, &weight): (usize, &i16)| {
            i64::from(weight) * at(rx - (index % columns) as i32, ry - (index / columns) as i32)
        };
        let quotient = weights.iter().enumerate().map(term).sum::<i64>() / i64::from(scale);
        if format == U8 { quotient.clamp(0, 255) } else { quotient.clamp(-32768, 32767) }
    }));
    scene.node(border, |graph| vxConvolveNode(graph, input.handle, convolution, output));
}
