//! The layers of `vx_khr_nn.h`, against their formulas in double precision.

use std::ptr::null_mut;

use openvx::abi::compatibility::normalization::*;
use openvx::abi::khr::nn::*;

use super::tensor::limit;
use crate::harness::*;

const KINDS: &[Kind] = &[FLOAT, HALF, (VX_TYPE_INT16, 8), (VX_TYPE_UINT8, 0), (VX_TYPE_INT8, 0)];

/// Checks a script with every kind of number. Most cases share their shaders, so all of them go to the GPU.
fn check_kinds(cases: u64, script: fn(&mut Scene, Kind)) {
    for (seed, &kind) in (0..cases).zip(KINDS.iter().cycle()) {
        check_graph_with_gpu_cases(seed, cases, &|scene| script(scene, kind));
    }
}

fn size_in(scene: &mut Scene, sizes: std::ops::RangeInclusive<u32>) -> usize {
    scene.choose_in(sizes) as usize
}

fn some_batches(scene: &mut Scene) -> &'static [usize] {
    scene.choose::<&[usize]>(&[&[], &[1], &[3], &[2, 2]])
}

fn pairs([across, down]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (0..down).flat_map(move |v| (0..across).map(move |u| [u, v]))
}

/// The number at a place that may be outside the first two dimensions.
fn near(tensor: &Tensor, xy: [isize; 2], rest: &[&[usize]]) -> Option<f64> {
    let [x, y] = [0, 1].map(|axis| usize::try_from(xy[axis]).ok().filter(|&at| at < tensor.dims[axis]));
    Some(tensor.real(&[&[x?, y?], &rest.concat()[..]].concat()))
}

/// An input side and an output side for a window of this extent, with the least stride that joins them.
fn some_sides(
    scene: &mut Scene,
    extent: usize,
    padding: usize,
    rounding: vx_nn_rounding_type_e,
) -> [usize; 3] {
    let input = extent.saturating_sub(2 * padding).max(1) + size_in(scene, 0..=17);
    let output = |stride: usize| match (input + 2 * padding - extent, rounding) {
        (travel, VX_NN_DS_SIZE_ROUNDING_FLOOR) => travel / stride + 1,
        (travel, VX_NN_DS_SIZE_ROUNDING_CEILING) => travel.div_ceil(stride) + 1,
    };
    let wanted = output(scene.choose(&[1, 1, 2, 3]));
    [input, wanted, (1..).find(|&stride| output(stride) == wanted).unwrap()]
}

/// What the layers with weights share.
struct Sums {
    kind: Kind,
    overflow: vx_convert_policy_e,
    rounding: vx_round_policy_e,
    bias: Option<Tensor>,
}

impl Sums {
    fn new(scene: &mut Scene, kind: Kind, bias_shapes: &[&[usize]]) -> Self {
        let (overflow, rounding) =
            (scene.choose(vx_convert_policy_e::ALL), scene.choose(vx_round_policy_e::ALL));
        let shape = scene.choose(bias_shapes);
        let bias = scene.choose(&[true, true, false]).then(|| Tensor::of_reals(scene, kind, shape, 2.0));
        Self { kind, overflow, rounding, bias }
    }

    fn bias(&self) -> vx_tensor {
        self.bias.as_ref().map_or(null_mut(), |bias| bias.handle)
    }

    /// An output whose channels are along `axis`, given the sums of its products.
    fn output(
        &self,
        scene: &mut Scene,
        dims: &[usize],
        axis: usize,
        products: impl Fn(&[usize]) -> f64,
    ) -> vx_tensor {
        let bias = |place: &[usize], bias: &Tensor| {
            bias.real(if bias.dims.len() == 1 { &place[axis..] } else { place })
        };
        let sum = |place: &[usize]| products(place) + self.bias.as_ref().map_or(0.0, |it| bias(place, it));
        if [FLOAT, HALF].contains(&self.kind) {
            return Tensor::output_near(scene, self.kind, dims, sum);
        }
        Tensor::output(scene, self.kind, dims, |place| {
            let scaled = sum(place) * f64::from(1 << self.kind.1);
            let whole =
                if self.rounding == VX_ROUND_POLICY_TO_ZERO { scaled } else { scaled.round_ties_even() };
            limit(whole as i64, self.kind, self.overflow)
        })
    }
}

/// An input of these sides with its weights, whose channels sometimes exceed a GPU's block.
fn some_operands(scene: &mut Scene, kind: Kind, sides: [usize; 2], taps: [usize; 2]) -> [Tensor; 2] {
    let ([inputs, outputs], batches) =
        (scene.choose(&[[1, 1], [3, 2], [7, 1], [1, 18]]), some_batches(scene));
    let reach = scene.choose(&[2.0, 2.0, 30.0]);
    [[&sides[..], &[inputs], batches].concat(), vec![taps[0], taps[1], inputs, outputs]]
        .map(|dims| Tensor::of_reals(scene, kind, &dims, reach))
}

/// The output of a layer in which `source` gives, along an axis, the input under a tap of an output.
fn weigh(
    scene: &mut Scene,
    [input, weights]: &[Tensor; 2],
    sides: [usize; 2],
    source: impl Fn(usize, usize, usize) -> isize,
) -> (Sums, vx_tensor) {
    let dims = [&sides[..], &weights.dims[3..], &input.dims[3..]].concat();
    let sums = Sums::new(scene, input.kind, &[&dims[2..3], &dims[..3]]);
    let output = sums.output(scene, &dims, 2, |place| {
        let term = |[u, v]: [usize; 2], channel| {
            let seen =
                near(input, [source(0, place[0], u), source(1, place[1], v)], &[&[channel], &place[3..]]);
            seen.unwrap_or(0.0) * weights.real(&[u, v, channel, place[2]])
        };
        let taps = || pairs([weights.dims[0], weights.dims[1]]);
        (0..input.dims[2]).map(|channel| taps().map(|tap| term(tap, channel)).sum::<f64>()).sum()
    });
    (sums, output)
}

#[test]
fn convolution_pads_dilates_and_finds_its_stride() {
    check_kinds(25, |scene, kind| {
        let rounding = scene.choose(vx_nn_rounding_type_e::ALL);
        let [taps, padding, dilation] =
            [1..=4, 0..=2, 0..=1].map(|sizes| [(); 2].map(|()| size_in(scene, sizes.clone())));
        let sides = [0, 1].map(|axis| {
            some_sides(scene, (taps[axis] - 1) * (dilation[axis] + 1) + 1, padding[axis], rounding)
        });
        let operands = some_operands(scene, kind, sides.map(|side| side[0]), taps);
        let (sums, output) = weigh(scene, &operands, sides.map(|side| side[1]), |axis, at, tap| {
            let lead = if kind.0 == VX_TYPE_UINT8 { dilation[axis] } else { 0 };
            (at * sides[axis][2] + tap * (dilation[axis] + 1) + lead) as isize - padding[axis] as isize
        });
        let params = vx_nn_convolution_params_t {
            padding_x: padding[0],
            padding_y: padding[1],
            overflow_policy: sums.overflow.raw(),
            rounding_policy: sums.rounding.raw(),
            down_scale_size_rounding: rounding.raw(),
            dilation_x: dilation[0],
            dilation_y: dilation[1],
        };
        let [input, weights] = operands.map(|tensor| tensor.handle);
        scene.node(Border::Undefined, |graph| unsafe {
            vxConvolutionLayer(graph, input, weights, sums.bias(), &params, size_of_val(&params), output)
        });
    });
}

#[test]
fn deconvolution_convolves_an_input_with_zeros_between() {
    check_kinds(15, |scene, kind| {
        let [from, taps, upscale] =
            [2..=6, 1..=4, 1..=3].map(|sizes| [(); 2].map(|()| size_in(scene, sizes.clone())));
        let [padding, extra] = [taps.map(|taps| taps.div_ceil(2)), upscale]
            .map(|ends| ends.map(|end| size_in(scene, 0..=end as u32 - 1)));
        let to = [0, 1]
            .map(|axis| (from[axis] - 1) * upscale[axis] + taps[axis] + extra[axis] - 2 * padding[axis]);
        let operands = some_operands(scene, kind, from, taps);
        let (sums, output) = weigh(scene, &operands, to, |axis, at, tap| {
            let place = (at + tap + padding[axis] + 1).checked_sub(taps[axis]);
            let is_seen = |place: &usize| {
                place.is_multiple_of(upscale[axis]) && (kind.0 != VX_TYPE_UINT8 || *place < from[axis])
            };
            place.filter(is_seen).map_or(-1, |place| (place / upscale[axis]) as isize)
        });
        let params = vx_nn_deconvolution_params_t {
            padding_x: padding[0],
            padding_y: padding[1],
            overflow_policy: sums.overflow.raw(),
            rounding_policy: sums.rounding.raw(),
            a_x: extra[0],
            a_y: extra[1],
        };
        let [input, weights] = operands.map(|tensor| tensor.handle);
        scene.node(Border::Undefined, |graph| unsafe {
            vxDeconvolutionLayer(graph, input, weights, sums.bias(), &params, size_of_val(&params), output)
        });
    });
}

#[test]
fn fully_connected_layers_span_several_tiles() {
    let shapes: [(&[usize], usize, &[usize]); 4] =
        [(&[9], 4, &[]), (&[11, 7, 7], 3, &[2]), (&[3], 270, &[2, 2]), (&[2, 1, 2], 5, &[200])];
    for (seed, (&kind, (core, outputs, batches))) in
        (0..20).zip(KINDS.iter().cycle().zip(shapes.iter().cycle()))
    {
        check_graph_with_gpu_cases(seed, 20, &|scene| {
            let count = core.iter().product();
            let input = Tensor::of_reals(scene, kind, &[core, *batches].concat(), 2.0);
            let shape = scene.choose(&[*core, &[count]]).iter().chain([outputs]).copied().collect::<Vec<_>>();
            let (weights, sums) =
                (Tensor::of_reals(scene, kind, &shape, 2.0), Sums::new(scene, kind, &[&[*outputs]]));
            let [rows, factors] = [&input, &weights].map(|tensor| tensor.reals());
            let output = sums.output(scene, &[&[*outputs], *batches].concat(), 0, |place| {
                let batch =
                    place[1..].iter().zip(*batches).rev().fold(0, |index, (at, dim)| index * dim + at);
                (0..count).map(|term| rows[batch * count + term] * factors[place[0] * count + term]).sum()
            });
            let (overflow, rounding) = (sums.overflow.raw(), sums.rounding.raw());
            scene.node(Border::Undefined, |graph| {
                vxFullyConnectedLayer(
                    graph,
                    input.handle,
                    weights.handle,
                    sums.bias(),
                    overflow,
                    rounding,
                    output,
                )
            });
        });
    }
}

#[test]
fn pooling_counts_its_padding_as_zeros() {
    check_kinds(30, |scene, kind| {
        let (pool, rounding) =
            (scene.choose(vx_nn_pooling_type_e::ALL), scene.choose(vx_nn_rounding_type_e::ALL));
        let [taps, padding] = [1..=4, 0..=2].map(|sizes| [(); 2].map(|()| size_in(scene, sizes.clone())));
        let [across, down] = [0, 1].map(|axis| some_sides(scene, taps[axis], padding[axis], rounding));
        let rest = [&[scene.choose(&[1, 3, 14])], some_batches(scene)].concat();
        let input = Tensor::of_reals(scene, kind, &[&[across[0], down[0]], &rest[..]].concat(), 100.0);
        let output =
            Tensor::output_near(scene, kind, &[&[across[1], down[1]], &rest[..]].concat(), |place| {
                let padded = pairs(taps).map(|[u, v]| [place[0] * across[2] + u, place[1] * down[2] + v]);
                let numbers = padded
                    .filter(|xy| [0, 1].iter().all(|&axis| xy[axis] < input.dims[axis] + 2 * padding[axis]))
                    .map(|xy| {
                        near(
                            &input,
                            [0, 1].map(|axis| xy[axis] as isize - padding[axis] as isize),
                            &[&place[2..]],
                        )
                        .unwrap_or(0.0)
                    });
                match pool {
                    VX_NN_POOLING_MAX => numbers.reduce(f64::max).unwrap_or(0.0),
                    VX_NN_POOLING_AVG => numbers.sum::<f64>() / (taps[0] * taps[1]) as f64,
                }
            });
        scene.node(Border::Undefined, |graph| {
            vxPoolingLayer(
                graph,
                input.handle,
                pool.raw(),
                taps[0],
                taps[1],
                padding[0],
                padding[1],
                rounding.raw(),
                output,
            )
        });
    });
}

#[test]
fn regions_are_pooled_wherever_their_corners_lie() {
    check_kinds(10, |scene, kind| {
        let [width, height, across, down] = [12, 12, 5, 5].map(|most| size_in(scene, 1..=most));
        let batches = scene.choose::<&[usize]>(&[&[], &[2]]);
        let input = Tensor::of_reals(scene, kind, &[&[width, height, 3], batches].concat(), 100.0);
        let corners =
            Tensor::holding(scene, (VX_TYPE_INT16, 0), &[&[4, 6], batches].concat(), |scene, place| {
                scene.vary().i64(if place[0] < 2 { -2..6 } else { 2..15 })
            });
        let output = Tensor::output_near(scene, kind, &[&[across, down, 3, 6], batches].concat(), |place| {
            let [columns, rows] = [(0, across), (1, down)].map(|(axis, cells)| {
                let [first, last] =
                    [axis, axis + 2].map(|index| corners.real(&[&[index], &place[3..]].concat()));
                let edge = |cell: usize| first + cell as f64 * ((last - first).max(0.0) + 1.0) / cells as f64;
                edge(place[axis]).floor() as isize..edge(place[axis] + 1).ceil() as isize
            });
            let cell = rows.clone().flat_map(|y| columns.clone().map(move |x| [x, y]));
            let most = cell.filter_map(|xy| near(&input, xy, &[&place[2..3], &place[4..]])).reduce(f64::max);
            most.filter(|_| columns.start >= 0 && rows.start >= 0).unwrap_or(0.0)
        });
        let params = vx_nn_roi_pool_params_t { pool_type: VX_NN_POOLING_MAX.raw() };
        scene.node(Border::Undefined, |graph| unsafe {
            vxROIPoolingLayer(graph, input.handle, corners.handle, &params, size_of_val(&params), output)
        });
    });
}

#[test]
fn softmax_takes_numbers_whose_exponentials_overflow() {
    check_kinds(20, |scene, kind| {
        let dims = scene.choose::<&[usize]>(&[
            &[1],
            &[70],
            &[11, 400],
            &[9, 8, 5],
            &[1, 1, 10, 3],
            &[3, 2, 4, 2, 2],
        ]);
        let (reach, axis) = (scene.choose(&[3.0, 120.0]), if dims.len() > 2 { 2 } else { 0 });
        let input = Tensor::of_reals(scene, kind, dims, reach);
        let output = Tensor::output_near(scene, kind, dims, |place| {
            let term = |at| input.real(&[&place[..axis], &[at], &place[axis + 1..]].concat()).exp();
            term(place[axis]) / (0..dims[axis]).map(term).sum::<f64>()
        });
        scene.node(Border::Undefined, |graph| vxSoftmaxLayer(graph, input.handle, output));
    });
}

#[test]
fn every_activation_follows_its_formula() {
    check_kinds(5, |scene, kind| {
        for &function in vx_nn_activation_function_e::ALL {
            let (dims, reach) = scene.choose(&[([37, 5], 1.0), ([37, 5], 120.0), ([67, 70], 8.0)]);
            let (input, a, b) = (Tensor::of_reals(scene, kind, &dims, reach), 2.5, 0.75);
            let output =
                Tensor::output_near(scene, kind, &dims, |place| match (function, input.real(place)) {
                    (VX_NN_ACTIVATION_LOGISTIC, x) => 1.0 / (1.0 + (-x).exp()),
                    (VX_NN_ACTIVATION_HYPERBOLIC_TAN, x) => a * (b * x).tanh(),
                    (VX_NN_ACTIVATION_RELU, x) => x.max(0.0),
                    (VX_NN_ACTIVATION_BRELU, x) => x.clamp(0.0, a),
                    (VX_NN_ACTIVATION_SOFTRELU, x) => x.exp().ln_1p(),
                    (VX_NN_ACTIVATION_ABS, x) => x.abs(),
                    (VX_NN_ACTIVATION_SQUARE, x) => x * x,
                    (VX_NN_ACTIVATION_SQRT, x) => x.sqrt(),
                    (VX_NN_ACTIVATION_LINEAR, x) => a * x + b,
                });
            scene.node(Border::Undefined, |graph| {
                vxActivationLayer(graph, input.handle, function.raw(), a as f32, b as f32, output)
            });
        }
    });
}

#[test]
fn every_half_survives_the_way_through_a_float() {
    check(1, |scene| {
        let is_nan = |bits: i64| bits & 0x7fff > 0x7c00;
        let input = Tensor::holding(scene, HALF, &[1 << 16], |_, place| {
            if is_nan(place[0] as i64) { 0 } else { place[0] as i64 }
        });
        // Three quarters of a half often lies midway between two others.
        let output = Tensor::output(scene, HALF, &input.dims, |place| {
            half::f16::from_f64(0.75 * input.real(place) + 0.0).to_bits().into()
        });
        let linear = VX_NN_ACTIVATION_LINEAR.raw();
        scene.node(Border::Undefined, |graph| {
            vxActivationLayer(graph, input.handle, linear, 0.75, 0.0, output)
        });
    });
}

#[test]
fn normalization_divides_by_the_mean_square_around() {
    check_kinds(15, |scene, kind| {
        let (along, size, bias) =
            (scene.choose(vx_nn_norm_type_e::ALL), scene.choose(&[3, 5, 7]), scene.choose(&[1.0, 2.0]));
        let dims = [&[9, 7, 6].map(|most| size_in(scene, 1..=most)), some_batches(scene)].concat();
        let input = Tensor::of_reals(scene, kind, &dims, 50.0);
        let output = Tensor::output_near(scene, kind, &dims, |place| {
            let around = |axis: usize, tap: usize| (place[axis] + tap) as isize - size as isize / 2;
            let numbers: Vec<_> = match along {
                VX_NN_NORMALIZATION_SAME_MAP => pairs([size; 2])
                    .map(|[u, v]| near(&input, [around(0, u), around(1, v)], &[&place[2..]]))
                    .collect(),
                VX_NN_NORMALIZATION_ACROSS_MAPS => (0..size)
                    .map(|tap| usize::try_from(around(2, tap)).ok().filter(|&channel| channel < dims[2]))
                    .map(|channel| Some(input.real(&[&place[..2], &[channel?], &place[3..]].concat())))
                    .collect(),
            };
            let mean =
                numbers.iter().flatten().map(|number| number * number).sum::<f64>() / numbers.len() as f64;
            input.real(place) / (f64::from(bias) + mean / 64.0).powf(0.75)
        });
        let (input, along, alpha) = (input.handle, along.raw(), 1.0 / 64.0);
        scene.node(Border::Undefined, |graph| match bias {
            1.0 => vxNormalizationLayer(graph, input, along, size, alpha, 0.75, output),
            _ => vxLocalResponseNormalizationLayer(graph, input, along, size, alpha, 0.75, bias, output),
        });
    });
}

#[test]
fn layers_that_do_not_fit_are_refused_with_the_cause() {
    let session = Session::new();
    let tensor = |dims: &[usize]| {
        made(unsafe { vxCreateTensor(session.context, dims.len(), dims.as_ptr(), VX_TYPE_FLOAT32.raw(), 0) })
    };
    let refused = |cause: &str, add: &dyn Fn(vx_graph) -> vx_node| {
        let graph = made(vxCreateGraph(session.context));
        assert!(vxGetStatus(add(graph).cast()) != 0 || vxVerifyGraph(graph) != 0, "{cause}");
        let log = take_log();
        assert!(log.contains(cause), "{log}");
    };
    let (input, max, floor) =
        (tensor(&[8, 8, 2]), VX_NN_POOLING_MAX.raw(), VX_NN_DS_SIZE_ROUNDING_FLOOR.raw());
    for (cause, size, padding, side) in [
        ("no stride turns", 2, 0, 6),
        ("must fit the padded input", 9, 0, 1),
        ("must have a tap", 0, 0, 1),
        ("the limit", usize::MAX, 0, 1),
        ("the limit", 2, usize::MAX, 1),
    ] {
        refused(cause, &|graph| {
            vxPoolingLayer(graph, input, max, size, size, padding, padding, floor, tensor(&[side, side, 2]))
        });
    }
    let plain: vx_nn_deconvolution_params_t = bytemuck::Zeroable::zeroed();
    for (cause, weights, side, a_x, size) in [
        ("input channels", [3, 3, 5, 1], 10, 0, size_of_val(&plain)),
        ("upscale", [3, 3, 2, 1], 11, 0, size_of_val(&plain)),
        ("upscale", [3, 3, 2, 1], 10, usize::MAX, size_of_val(&plain)),
        ("size of the parameters", [3, 3, 2, 1], 10, 0, 4),
    ] {
        let (params, output) = (vx_nn_deconvolution_params_t { a_x, ..plain }, tensor(&[side, side, 1]));
        refused(cause, &|graph| unsafe {
            vxDeconvolutionLayer(graph, input, tensor(&weights), null_mut(), &params, size, output)
        });
    }
    refused("(weights) has shape", &|graph| {
        vxFullyConnectedLayer(graph, input, tensor(&[127, 3]), null_mut(), 0, 0, tensor(&[3]))
    });
    let across = VX_NN_NORMALIZATION_ACROSS_MAPS.raw();
    refused("must be odd", &|graph| {
        vxNormalizationLayer(graph, input, across, 4, 1.0, 1.0, tensor(&[8, 8, 2]))
    });
}
