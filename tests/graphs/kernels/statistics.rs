use crate::harness::*;

pub const RECIPES: &[Recipe] = &[mean_std_dev, histogram, equalize, integral, min_max_loc];

fn mean_std_dev(scene: &mut Scene) {
    let input = scene.input(&[U8, U1]);
    let [mean, deviation] = [(); 2].map(|()| scene.scalar(VX_TYPE_FLOAT32, -1f32));
    let pixels: Vec<_> = input.valid_pixels().map(|(_, _, pixel)| pixel as f64).collect();
    scene.observe(move || {
        let average = |f: &dyn Fn(f64) -> f64| {
            pixels.iter().map(|&pixel| f(pixel)).sum::<f64>() / pixels.len().max(1) as f64
        };
        let expected = average(&|pixel| pixel);
        let expected = [expected, average(&|pixel| (pixel - expected).powi(2)).sqrt()];
        let actual = [mean, deviation].map(read_scalar::<f32>);
        assert!(
            expected.iter().zip(actual).all(|(a, b)| (a - f64::from(b)).abs() < 1e-4),
            "{actual:?}, not {expected:?}"
        );
        actual.to_vec()
    });
    scene.node(Border::Undefined, |graph| vxMeanStdDevNode(graph, input.handle, mean, deviation));
}

fn histogram(scene: &mut Scene) {
    let input = scene.input(&[U8]);
    let (offset, range) = (i64::from(scene.choose_in(0..=120)) - 20, scene.choose_in(1..=300));
    let bins = scene.choose_in(1..=range) as usize;
    let distribution = scene.object(|context| vxCreateDistribution(context, bins, offset as i32, range));
    let mut expected = vec![0u32; bins];
    for (_, _, pixel) in
        input.valid_pixels().filter(|(_, _, pixel)| (offset..offset + i64::from(range)).contains(pixel))
    {
        expected[(pixel - offset) as usize * bins / range as usize] += 1;
    }
    scene.observe(move || {
        let mut actual = vec![0u32; bins];
        ok(unsafe { vxCopyDistribution(distribution, actual.as_mut_ptr().cast(), READ, HOST) });
        assert_eq!(actual, expected);
        actual
    });
    scene.node(Border::Undefined, |graph| vxHistogramNode(graph, input.handle, distribution));
}

fn equalize(scene: &mut Scene) {
    let input = scene.input(&[U8]);
    let at_most: Vec<_> =
        (0..256).map(|value| input.valid_pixels().filter(|pixel| pixel.2 <= value).count() as i64).collect();
    let least = at_most.iter().copied().find(|&count| count > 0).unwrap_or(0);
    let spread = at_most[255] - least;
    let output = scene.output(Picture::pointwise([&input], U8, |[pixel]| match spread {
        0 => pixel,
        _ => ((at_most[pixel as usize] - least).max(0) * 255 + spread / 2) / spread,
    }));
    scene.node(Border::Undefined, |graph| vxEqualizeHistNode(graph, input.handle, output));
}

fn integral(scene: &mut Scene) {
    let input = scene.input(&[U8]);
    let (width, mut sums) = (input.width as usize, vec![0; input.planes[0].len()]);
    input.valid_pixels().for_each(|(x, y, pixel)| sums[y as usize * width + x as usize] = pixel);
    (0..sums.len()).filter(|index| index % width > 0).for_each(|index| sums[index] += sums[index - 1]);
    (width..sums.len()).for_each(|index| sums[index] += sums[index - width]);
    let output = scene.output(Picture { format: U32, planes: vec![sums], ..(*input).clone() });
    scene.node(Border::Undefined, |graph| vxIntegralImageNode(graph, input.handle, output));
}

fn min_max_loc(scene: &mut Scene) {
    let input = scene.input(&[U8, S16]);
    find_extremes(scene, input);
}

#[test]
fn extremes_of_very_long_rows_and_columns_are_listed_in_order() {
    for (size, format) in [((9000, 3), U8), ((5000, 3), S16), ((21, 2500), U8)] {
        for seed in 0..2 {
            check_graph(seed, &|scene| {
                let rng = scene.vary();
                let picture = Picture::of_pixels(size.0, size.1, format, |_, _| rng.i64(0..200));
                let input = scene.given(picture);
                find_extremes(scene, input);
            });
        }
    }
}

fn find_extremes(scene: &mut Scene, input: Image) {
    let (item, capacity) =
        (if input.format == U8 { VX_TYPE_UINT8 } else { VX_TYPE_INT16 }, scene.choose(&[1, 7, 5000]));
    let pixels = || input.valid_pixels().map(|(_, _, pixel)| pixel);
    let [least, most] = [pixels().min(), pixels().max()].map(|extreme| {
        let value = scene.scalar(item, 77i16);
        let list = scene
            .choose(&[true, false])
            .then(|| scene.object(|context| vxCreateArray(context, VX_TYPE_COORDINATES2D.raw(), capacity)));
        let count = scene.choose(&[true, false]).then(|| scene.scalar(VX_TYPE_SIZE, 77usize));
        let places: Vec<_> = input
            .valid_pixels()
            .filter(|pixel| Some(pixel.2) == extreme)
            .map(|(x, y, _)| vx_coordinates2d_t { x, y })
            .collect();
        scene.observe(move || {
            let actual = if item == VX_TYPE_UINT8 {
                read_scalar::<u8>(value).into()
            } else {
                read_scalar::<i16>(value)
            };
            assert_eq!(i64::from(actual), extreme.unwrap_or(0));
            list.inspect(|&list| {
                assert_eq!(read_array::<vx_coordinates2d_t>(list), places[..places.len().min(capacity)])
            });
            count.inspect(|&count| assert_eq!(read_scalar::<usize>(count), places.len()));
            vec![actual]
        });
        (value, list.unwrap_or_default(), count.unwrap_or_default())
    });
    scene.node(Border::Undefined, |graph| {
        vxMinMaxLocNode(graph, input.handle, least.0, most.0, least.1, most.1, least.2, most.2)
    });
}
