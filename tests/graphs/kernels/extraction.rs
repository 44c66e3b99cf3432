use crate::harness::*;

pub const RECIPES: &[Recipe] = &[lbp, match_template];

fn lbp(scene: &mut Scene) {
    const RING: [(i32, i32); 8] = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)];
    let (input, border, format) = (scene.input(&[U8]), scene.border(), scene.choose(vx_lbp_format_e::ALL));
    let radius = if format == VX_MLBP { 2 } else { scene.choose(&[1, 2]) };
    let output = scene.output(input.windowed((radius as u32, radius as u32), border, U8, |at| {
        let around =
            RING.map(
                |(x, y)| if format == VX_MLBP || x * y == 0 { at(radius * x, radius * y) } else { at(x, y) },
            );
        let average = (around.iter().sum::<i64>() + 1) / 8;
        let bits = around.map(|pixel| if format == VX_MLBP { pixel > average } else { pixel >= at(0, 0) });
        let changes = (0..8).filter(|&i| bits[i] != bits[(i + 1) % 8]).count();
        if format == VX_ULBP && changes > 2 { 9 } else { (0..8).map(|i| i64::from(bits[i]) << i).sum() }
    }));
    scene.node(border, |graph| vxLBPNode(graph, input.handle, format.raw(), 2 * radius as i8 + 1, output));
}

fn compare(scene: &mut Scene, input: Image, template: Image, method: vx_comp_metric_e) {
    let (width, height) = (template.width, template.height);
    let scores = Picture::of_pixels(input.width - width + 1, input.height - height + 1, S16, |x, y| {
        let sum = |term: fn(i64, i64) -> i64| -> i64 {
            let row = |dy| {
                (0..width as i32).map(|dx| term(input.at(x + dx, y + dy), template.at(dx, dy))).sum::<i64>()
            };
            (0..height as i32).map(row).sum()
        };
        let mean = |term| sum(term) / i64::from(width * height);
        let normalised = |term| {
            (sum(term) as f64 * 32768.0 / (sum(|a, _| a * a) as f64 * sum(|_, b| b * b) as f64).sqrt()) as i64
        };
        let score = match method {
            VX_COMPARE_HAMMING => mean(|a, b| a ^ b),
            VX_COMPARE_L1 => mean(|a, b| (a - b).abs()),
            VX_COMPARE_L2 => mean(|a, b| (a - b).pow(2)),
            VX_COMPARE_CCORR => mean(|a, b| a * b),
            VX_COMPARE_L2_NORM => normalised(|a, b| (a - b).pow(2)),
            VX_COMPARE_CCORR_NORM => normalised(|a, b| a * b),
        };
        score.min(32767)
    });
    let valid = input.valid.map(|valid| {
        let (end_x, end_y) = (valid.end_x.saturating_sub(width - 1), valid.end_y.saturating_sub(height - 1));
        scores.bounds().intersect(&vx_rectangle_t { end_x, end_y, ..valid })
    });
    let tolerance = i64::from(matches!(method, VX_COMPARE_L2_NORM | VX_COMPARE_CCORR_NORM));
    let output = scene.output_within(Picture { valid, ..scores }, move |a, b| (a - b).abs() <= tolerance);
    scene.node(Border::Undefined, |graph| {
        vxMatchTemplateNode(graph, input.handle, template.handle, method.raw(), output)
    });
}

fn match_template(scene: &mut Scene) {
    let (input, method) = (scene.input(&[U8]), scene.choose(vx_comp_metric_e::ALL));
    let [width, height] = [input.width, input.height].map(|side| scene.choose_in(1..=side.min(11)));
    let template = scene.fresh((width, height), U8);
    compare(scene, input, template, method);
}

#[test]
fn large_templates_give_the_same_exact_sums() {
    for seed in 0..8 {
        check_graph(seed, &|scene| {
            let (width, height) = scene.choose(&[(48, 48), (16, 147), (141, 17), (37, 64)]);
            let (columns, rows) = scene.choose(&[(0, 0), (1, 230), (420, 2), (37, 41)]);
            let [input, template] =
                [(width + columns, height + rows), (width, height)].map(|size| scene.fresh(size, U8));
            let method = scene.choose(&[VX_COMPARE_L2, VX_COMPARE_CCORR, VX_COMPARE_CCORR_NORM]);
            compare(scene, input, template, method);
        });
    }
}

#[test]
fn the_largest_template_overflows_nothing() {
    let cases = vx_comp_metric_e::ALL.iter().flat_map(|&method| [(method, 255, 257), (method, 4369, 15)]);
    for (seed, (method, width, height)) in (0..).zip(cases) {
        check_graph(seed, &|scene| {
            let dark = scene.vary().bool();
            let mut bright = |width, height, floor: i64| {
                let rng = scene.vary();
                let picture = Picture::of_pixels(width, height, U8, |_, _| floor + rng.i64(0..3));
                scene.given(picture)
            };
            let (input, template) =
                (bright(width + 2, height + 1, 253), bright(width, height, if dark { 0 } else { 253 }));
            compare(scene, input, template, method);
        });
    }
}
