//! The specification's histograms of oriented gradients. The Khronos suite checks its own variant.

use std::f64::consts::TAU;

use crate::harness::*;

#[test]
fn cells_add_up_the_magnitudes_by_direction() {
    check(40, |scene| {
        let (input, border, bins) = (scene.input(&[U8]), scene.border(), scene.choose(&[1, 4, 8, 9, 18]));
        let [width, height] =
            [input.width, input.height].map(|side| scene.choose_in(1..=side.min(9)) as usize);
        let at =
            |x: usize, y: usize, dx: i32, dy: i32| input.at_or(x as i32 + dx, y as i32 + dy, border) as f64;
        let sum = |place: &[usize], bin: Option<usize>| -> f64 {
            let vote = |index: usize| {
                let (x, y) = (place[0] * width + index % width, place[1] * height + index / width);
                let (gx, gy) = (at(x, y, 1, 0) - at(x, y, -1, 0), at(x, y, 0, 1) - at(x, y, 0, -1));
                let own = ((gy.atan2(gx) / TAU + 1e-9).rem_euclid(1.0) * bins as f64) as usize;
                if bin.is_none_or(|bin| bin == own) { gx.hypot(gy) } else { 0.0 }
            };
            (0..width * height).map(vote).sum()
        };
        let dims = [input.width as usize / width, input.height as usize / height, bins];
        let mean = |place: &[usize]| (sum(place, None) * 16.0 / (width * height) as f64).round() as i64;
        let magnitudes = match scene.choose(&[true, true, false]) {
            true => Tensor::output_within(scene, (VX_TYPE_INT16, 4), &dims[..2], 1, mean),
            false => std::ptr::null_mut(),
        };
        let votes = |place: &[usize]| sum(place, Some(place[2])).round() as i64;
        let histograms = Tensor::output_within(scene, (VX_TYPE_INT16, 0), &dims, 1, votes);
        scene.node(border, |graph| {
            vxHOGCellsNode(
                graph,
                input.handle,
                width as i32,
                height as i32,
                bins as i32,
                magnitudes,
                histograms,
            )
        });
    });
}

#[test]
fn windows_list_their_normalised_blocks() {
    check(40, |scene| {
        let mut some = |most| scene.choose_in(1..=most) as usize;
        let (bins, block_stride, window_stride) = (some(10), some(2), some(3));
        let [block, blocks, windows] = [3, 3, 9].map(|most| [some(most), some(most)]);
        let window = [0, 1].map(|axis| block[axis] + (blocks[axis] - 1) * block_stride);
        let cells = [0, 1].map(|axis| window[axis] + (windows[axis] - 1) * window_stride);
        let (threshold, kind) = (scene.choose(&[0.0, 0.2, 0.5]), (VX_TYPE_INT16, 0));
        let input = scene.fresh((4 * cells[0] as u32 + 1, 4 * cells[1] as u32), U8);
        let histograms =
            Tensor::holding(scene, kind, &[cells[0], cells[1], bins], |scene, _| scene.vary().i64(0..900));
        let magnitudes = Tensor::holding(scene, kind, &cells, |scene, _| scene.vary().i64(1..90));
        let magnitudes = scene.choose(&[true, false]).then_some(magnitudes);

        let len = block[0] * block[1] * bins;
        let dims = [windows[0], windows[1], blocks[0] * blocks[1] * len];
        let features = Tensor::output_within(scene, (VX_TYPE_INT16, 12), &dims, 1, |place| {
            let (own, wanted) = (place[2] / len, place[2] % len);
            let left = place[0] * window_stride + own % blocks[0] * block_stride;
            let top = place[1] * window_stride + own / blocks[0] * block_stride;
            let value = |index: usize| {
                let (x, y) = (left + index / bins % block[0], top + index / bins / block[0]);
                let magnitude = magnitudes.as_ref().map_or(1, |magnitudes| magnitudes.at(&[x, y]));
                histograms.at(&[x, y, index % bins]) as f64 / magnitude as f64
            };
            let unit = |values: Vec<f64>| -> Vec<f64> {
                let length = values.iter().map(|value| value * value).sum::<f64>().sqrt().max(1e-7);
                values.iter().map(|value| value / length).collect()
            };
            let mut values = unit((0..len).map(value).collect());
            if threshold > 0.0 {
                values = unit(values.iter().map(|value| value.min(threshold)).collect());
            }
            (values[wanted] * 4096.0).round() as i64
        });
        let params = vx_hog_t {
            cell_width: 4,
            cell_height: 4,
            block_width: 4 * block[0] as i32,
            block_height: 4 * block[1] as i32,
            block_stride: 4 * block_stride as i32,
            num_bins: bins as i32,
            window_width: 4 * window[0] as i32,
            window_height: 4 * window[1] as i32,
            window_stride: 4 * window_stride as i32,
            threshold: threshold as f32,
        };
        let magnitudes = magnitudes.map(|tensor| tensor.handle).unwrap_or_default();
        scene.node(Border::Undefined, |graph| unsafe {
            vxHOGFeaturesNode(
                graph,
                input.handle,
                magnitudes,
                histograms.handle,
                &params,
                size_of_val(&params),
                features,
            )
        });
    });
}
