//! Tensors pass nothing to the images of a random graph, so these kernels are tested on their own.

use super::pointwise::{scaled, some_scale, some_table};
use crate::harness::*;

const INTEGERS: &[Kind] = &[(VX_TYPE_INT16, 8), (VX_TYPE_INT16, 3), (VX_TYPE_UINT8, 0), (VX_TYPE_INT8, 0)];

pub fn limit(value: i64, kind: Kind, policy: vx_convert_policy_e) -> i64 {
    let (least, most) = range(kind);
    match policy {
        VX_CONVERT_POLICY_SATURATE => value.clamp(least, most),
        VX_CONVERT_POLICY_WRAP => (value - least).rem_euclid(most - least + 1) + least,
    }
}

/// From one number to enough for several threads, with long axes anywhere.
fn some_dims(scene: &mut Scene) -> Vec<usize> {
    let (rank, mut room) = (scene.choose_in(1..=6), scene.choose(&[60, 5000, 5000, 100_000]));
    let dim = |_| {
        let longest = scene.choose(&[3u32, 20, 150, 150, 9000]).min(room);
        let dim = scene.choose_in(longest.div_ceil(3)..=longest);
        room /= dim;
        dim as usize
    };
    (0..rank).map(dim).collect()
}

#[test]
fn sums_and_products_repeat_either_input() {
    check(120, |scene| {
        let (kind, mut dims, scale) = (scene.choose(INTEGERS), some_dims(scene), some_scale(scene));
        let (policy, rounding) =
            (scene.choose(vx_convert_policy_e::ALL), scene.choose(vx_round_policy_e::ALL));
        let [a, b] = [(); 2].map(|()| {
            let own: Vec<_> = dims.iter().map(|&dim| scene.choose(&[dim, dim, dim, 1])).collect();
            Tensor::given(scene, kind, &own, 1)
        });
        dims.iter_mut().enumerate().for_each(|(axis, dim)| *dim = a.dims[axis].max(b.dims[axis]));
        let operation = scene.choose(&['+', '-', '*', '*']);
        let output = Tensor::output(scene, kind, &dims, |place| {
            let result = match (operation, a.at(place), b.at(place)) {
                ('+', a, b) => a + b,
                ('-', a, b) => a - b,
                (_, a, b) => scaled(a * b, f64::from(scale) / f64::from(1 << kind.1), rounding),
            };
            limit(result, kind, policy)
        });
        let (a, b, policy, scale) = (a.handle, b.handle, policy.raw(), scene.scalar(VX_TYPE_FLOAT32, scale));
        scene.node(Border::Undefined, |graph| match operation {
            '+' => vxTensorAddNode(graph, a, b, policy, output),
            '-' => vxTensorSubtractNode(graph, a, b, policy, output),
            _ => vxTensorMultiplyNode(graph, a, b, scale, policy, rounding.raw(), output),
        });
    });
}

#[test]
fn tables_apply_as_to_images() {
    check(16, |scene| {
        let (kind, dims) = (scene.choose(&INTEGERS[1..3]), some_dims(scene));
        let (input, (table, entry)) = (Tensor::given(scene, kind, &dims, 1), some_table(scene, kind.0));
        let output = Tensor::output(scene, kind, &dims, |place| entry(input.at(place)));
        scene.node(Border::Undefined, |graph| vxTensorTableLookupNode(graph, input.handle, table, output));
    });
}

#[test]
fn any_two_axes_are_exchanged() {
    check(100, |scene| {
        let kind = scene.choose(&[INTEGERS[0], INTEGERS[2], FLOAT]);
        let dims = match scene.choose(&[true, false]) {
            true => some_dims(scene),
            false => vec![
                scene.choose_in(1..=200) as usize,
                scene.choose(&[1, 1, 2]),
                scene.choose_in(1..=150) as usize,
            ],
        };
        let last = dims.len() - 1;
        let [a, b] = [0, last].map(|end| {
            let any = scene.choose_in(0..=last as u32) as usize;
            scene.choose(&[end, end, any])
        });
        let swapped = |list: &[usize]| {
            let mut list = list.to_vec();
            list.swap(a, b);
            list
        };
        let input = Tensor::given(scene, kind, &dims, 1);
        let output = Tensor::output(scene, kind, &swapped(&dims), |place| input.at(&swapped(place)));
        scene.node(Border::Undefined, |graph| vxTensorTransposeNode(graph, input.handle, output, a, b));
    });
}

#[test]
fn depths_convert_by_the_formula() {
    check(60, |scene| {
        let [from, to] = [(); 2].map(|()| scene.choose(&[INTEGERS, &[FLOAT]].concat()));
        let (dims, policy, rng) = (some_dims(scene), scene.choose(vx_convert_policy_e::ALL), scene.vary());
        let norm = [1.0, 0.125, -3.0, 0.01 + rng.f32(), 1e-12][rng.usize(..5)];
        let offset = [0.0, 128.0, rng.f32() * -50.0][rng.usize(..3)];
        let input = Tensor::given(scene, from, &dims, 1);
        let output = Tensor::output(scene, to, &dims, |place| {
            let stored = input.at(place);
            let real = if from == FLOAT {
                f32::from_bits(stored as u32)
            } else {
                stored as f32 / (1 << from.1) as f32
            };
            let result = (real - offset) / norm * (1 << to.1) as f32;
            if to == FLOAT { result.to_bits().into() } else { limit((result as i32).into(), to, policy) }
        });
        let [norm, offset] = [norm, offset].map(|value| scene.scalar(VX_TYPE_FLOAT32, value));
        scene.node(Border::Undefined, |graph| {
            vxTensorConvertDepthNode(graph, input.handle, policy.raw(), norm, offset, output)
        });
    });
}

#[test]
fn matrix_products_are_exact_however_large_their_terms() {
    check(80, |scene| {
        let kind = scene.choose(&[INTEGERS, &[(VX_TYPE_INT16, 15); 3]].concat());
        let [rows, columns, inner] =
            [20, 100, scene.choose(&[4, 40, 700])].map(|most| scene.choose_in(1..=most) as usize);
        let flags = [(); 3].map(|()| scene.choose(&[0, 1]));
        let order = |index: usize, [x, y]: [usize; 2]| if flags[index] == 0 { [x, y] } else { [y, x] };
        let shapes = [[inner, rows], [columns, inner], [columns, rows]];
        let [a, b, c] = [0, 1, 2].map(|index| {
            let shrink = [1, 1, 6, 40, 120][scene.vary().usize(..5)];
            Tensor::given(scene, kind, &order(index, shapes[index]), shrink)
        });
        let c = scene.choose(&[true, false]).then_some(c);
        let output = Tensor::output(scene, kind, &shapes[2], |place| {
            let (x, y) = (place[0], place[1]);
            let sum: i64 = (0..inner).map(|k| a.at(&order(0, [k, y])) * b.at(&order(1, [x, k]))).sum();
            let addend = c.as_ref().map_or(0, |c| c.at(&order(2, [x, y])));
            limit(((sum + (1 << kind.1) / 2) >> kind.1) + addend, kind, VX_CONVERT_POLICY_SATURATE)
        });
        let (c, params) = (c.map(|c| c.handle).unwrap_or_default(), bytemuck::cast::<[vx_bool; 3], _>(flags));
        scene.node(Border::Undefined, |graph| unsafe {
            vxTensorMatrixMultiplyNode(graph, a.handle, b.handle, c, &params, output)
        });
    });
}

#[test]
fn the_bilateral_filter_weighs_by_distance_and_by_difference() {
    check(60, |scene| {
        let (kind, border, radius) =
            (scene.choose(&INTEGERS[1..3]), scene.border(), scene.choose_in(1..=4) as i64);
        let (channels, (width, height)) = (scene.choose(&[1, 1, 2, 3, 4]), scene.some_size());
        let dims = [channels, width as usize, height.min(20) as usize];
        let skip = usize::from(channels == 1 && (kind.0 == VX_TYPE_UINT8 || scene.choose(&[true, false])));
        let input = Tensor::given(scene, kind, &dims[skip..], range(kind).1 / 40);
        let [space, values] = [(); 2].map(|()| scene.choose(&[0.4, 3.0, 20.0f32]));
        let at = |channel: usize, x: i64, y: i64| {
            let inside = [x.clamp(0, dims[1] as i64 - 1), y.clamp(0, dims[2] as i64 - 1)];
            match border {
                Border::Constant(value) if inside != [x, y] => f64::from(value),
                _ => input.at(&[channel, inside[0] as usize, inside[1] as usize][skip..]) as f64,
            }
        };
        let output = Tensor::output_within(scene, kind, &dims[skip..], 1, |place| {
            let channel = if skip == 1 { 0 } else { place[0] };
            let (x, y, mut sum, mut total) = (place[1 - skip] as i64, place[2 - skip] as i64, 0.0, 0.0);
            let offsets = (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| (dx, dy)));
            for (dx, dy) in offsets.filter(|(dx, dy)| dx * dx + dy * dy <= radius * radius) {
                let difference: f64 =
                    (0..channels).map(|c| (at(c, x + dx, y + dy) - at(c, x, y)).abs()).sum();
                let bell = |length: f64, sigma: f32| (-0.5 * (length / f64::from(sigma)).powi(2)).exp();
                let weight = bell((dx as f64).hypot(dy as f64), space) * bell(difference, values);
                (sum, total) = (sum + weight * at(channel, x + dx, y + dy), total + weight);
            }
            (sum / total).round() as i64
        });
        let diameter = 2 * radius as i32 + 1;
        scene.node(border, |graph| {
            vxBilateralFilterNode(graph, input.handle, diameter, space, values, output)
        });
    });
}
