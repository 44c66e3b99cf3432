use crate::harness::*;

pub const RECIPES: &[Recipe] = &[convert, extract, combine];

const FORMATS: &[Format] = &[Rgb, Rgbx, Nv12, Nv21, Uyvy, Yuyv, Iyuv, Yuv4];

fn is_rgb(format: Format) -> bool {
    matches!(format, Rgb | Rgbx)
}

fn targets(format: Format) -> &'static [Format] {
    match format {
        Rgb => &[Rgbx, Nv12, Iyuv, Yuv4],
        Rgbx => &[Rgb, Nv12, Iyuv, Yuv4],
        Nv12 | Nv21 => &[Rgb, Rgbx, Iyuv, Yuv4],
        Iyuv => &[Rgb, Rgbx, Nv12, Yuv4],
        _ => &[Rgb, Rgbx, Nv12, Iyuv],
    }
}

/// How many pixels across and down share a sample of a channel.
fn sharing(format: Format, channel: usize) -> (i32, i32) {
    match format {
        Nv12 | Nv21 | Iyuv if channel > 0 => (2, 2),
        Uyvy | Yuyv if channel > 0 => (2, 1),
        _ => (1, 1),
    }
}

/// A channel's plane, its first column there and the columns between its samples.
fn place(format: Format, channel: usize) -> (usize, i32, i32) {
    let index = channel as i32;
    match (format, channel) {
        (Rgb, _) => (0, index, 3),
        (Rgbx, _) => (0, index, 4),
        (Nv12, 1..) => (1, index - 1, 2),
        (Nv21, 1..) => (1, 2 - index, 2),
        (Yuyv, _) => (0, [0, 1, 3][channel], [2, 4, 4][channel]),
        (Uyvy, _) => (0, [1, 0, 2][channel], [2, 4, 4][channel]),
        _ => (channel, 0, 1),
    }
}

fn channels(format: Format) -> usize {
    if format == Rgbx { 4 } else { 3 }
}

/// A sample, by its place within its channel.
fn sample(picture: &Picture, channel: usize, x: i32, y: i32) -> i64 {
    let (plane, first, step) = place(picture.format, channel);
    picture.sample(plane, first + x * step, y)
}

/// The inverse of [`sample`]. The values are kept as they are, even beyond a byte.
fn of_channels(like: &Picture, format: Format, value: impl Fn(usize, i32, i32) -> i64) -> Picture {
    let mut picture = Picture::of_samples(like.width, like.height, format, |_, _, _| 0);
    for channel in 0..channels(format) {
        let ((plane, first, step), (across, down)) = (place(format, channel), sharing(format, channel));
        let (columns, rows) = (like.width as i32 / across, like.height as i32 / down);
        for (y, x) in (0..rows).flat_map(|y| (0..columns).map(move |x| (y, x))) {
            picture.planes[plane][((y * columns + x) * step + first) as usize] = value(channel, x, y);
        }
    }
    // A region that splits the pixels of a chroma sample has no one right answer.
    let valid = like.valid.filter(|valid| valid.map(|edge| edge & !1) == *valid);
    Picture { valid, ..picture }
}

type Colour = [f64; 3];

#[derive(Clone, Copy, PartialEq)]
struct Grade(vx_color_space_e, vx_channel_range_e);

const DEFAULT: Grade = Grade(VX_COLOR_SPACE_BT709, VX_CHANNEL_RANGE_FULL);

impl Grade {
    /// A channel's byte for zero, and the bytes in a unit.
    fn levels(self, format: Format, channel: usize) -> (f64, f64) {
        match (self.1, channel > 0 && !is_rgb(format)) {
            (VX_CHANNEL_RANGE_FULL, false) => (0.0, 256.0),
            (VX_CHANNEL_RANGE_FULL, true) => (128.0, 256.0),
            (VX_CHANNEL_RANGE_RESTRICTED, false) => (16.0, 219.0),
            (VX_CHANNEL_RANGE_RESTRICTED, true) => (128.0, 224.0),
        }
    }

    fn constants(self) -> (f64, f64) {
        match self.0 {
            VX_COLOR_SPACE_BT709 => (0.2126, 0.0722),
            VX_COLOR_SPACE_BT2020 => (0.2627, 0.0593),
            _ => (0.299, 0.114),
        }
    }

    fn read(self, picture: &Picture, x: i32, y: i32) -> Colour {
        let real @ [luma, pb, pr] = [0, 1, 2].map(|channel| {
            let ((across, down), (zero, unit)) =
                (sharing(picture.format, channel), self.levels(picture.format, channel));
            (sample(picture, channel, x / across, y / down) as f64 - zero) / unit
        });
        let (kr, kb) = self.constants();
        let green = luma - 2.0 * (kr * (1.0 - kr) * pr + kb * (1.0 - kb) * pb) / (1.0 - kr - kb);
        if is_rgb(picture.format) {
            real
        } else {
            [luma + 2.0 * (1.0 - kr) * pr, green, luma + 2.0 * (1.0 - kb) * pb]
        }
    }

    fn level(self, format: Format, channel: usize, rgb @ [r, g, b]: Colour) -> f64 {
        let ((kr, kb), (zero, unit)) = (self.constants(), self.levels(format, channel));
        let luma = kr * r + kb * b + (1.0 - kr - kb) * g;
        let yuv = [luma, (b - luma) / (2.0 * (1.0 - kb)), (r - luma) / (2.0 * (1.0 - kr))];
        zero + unit * if is_rgb(format) { rgb[channel] } else { yuv[channel] }
    }

    /// Linear light in these primaries from linear light in those of BT.709, and the other way.
    fn primaries(self) -> [[Colour; 3]; 2] {
        match self.0 {
            VX_COLOR_SPACE_BT601_525 => [
                [
                    [1.065379, -0.055401, -0.009978],
                    [-0.019633, 1.036363, -0.016731],
                    [0.001632, 0.004412, 0.993956],
                ],
                [
                    [0.939542, 0.050181, 0.010277],
                    [0.017772, 0.965793, 0.016435],
                    [-0.001622, -0.00437, 1.005991],
                ],
            ],
            VX_COLOR_SPACE_BT601_625 => [
                [[0.957815, 0.042185, 0.0], [0.0, 1.0, 0.0], [0.0, -0.011934, 1.011934]],
                [[1.044043, -0.044043, 0.0], [0.0, 1.0, 0.0], [0.0, 0.011793, 0.988207]],
            ],
            VX_COLOR_SPACE_BT2020 => [
                [
                    [0.627404, 0.329283, 0.043313],
                    [0.069097, 0.91954, 0.011362],
                    [0.016391, 0.088013, 0.895595],
                ],
                [
                    [1.660491, -0.587641, -0.07285],
                    [-0.12455, 1.1329, -0.008349],
                    [-0.018151, -0.100579, 1.11873],
                ],
            ],
            _ => [[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]; 2],
        }
    }

    fn regraded(self, to: Self, rgb: Colour) -> Colour {
        let times =
            |matrix: [Colour; 3], v: Colour| matrix.map(|row| (0..3).map(|i| row[i] * v[i]).sum::<f64>());
        let linear = rgb.map(|v| if v > 0.081 { ((v + 0.099) / 1.099).powf(1.0 / 0.45) } else { v / 4.5 });
        let linear = times(to.primaries()[0], times(self.primaries()[1], linear));
        linear.map(|v| if v >= 0.018 { 1.099 * v.powf(0.45) - 0.099 } else { 4.5 * v })
    }
}

/// The conversion in hundredths of a level, and how far from that a result may be.
fn converted(input: &Picture, from: Grade, format: Format, to: Grade) -> (Picture, i64) {
    let resamples = !is_rgb(input.format) && !is_rgb(format);
    // Then the colours pass through RGB bytes on their way.
    let has_stops = from.0 != to.0 || resamples && from != to;
    let stop = |format, rgb: Colour| match has_stops && !is_rgb(format) {
        true => rgb.map(|v| v.clamp(0.0, 255.0 / 256.0)),
        false => rgb,
    };
    let picture = of_channels(input, format, |channel, x, y| {
        let (across, down) = sharing(format, channel);
        let level = |index: i32| {
            let rgb =
                stop(input.format, from.read(input, x * across + index % across, y * down + index / across));
            to.level(format, channel, stop(format, if from.0 == to.0 { rgb } else { from.regraded(to, rgb) }))
        };
        let mean = || (0..across * down).map(level).sum::<f64>() / f64::from(across * down);
        match channel {
            3 => 25500,
            _ if resamples && !has_stops => (mean() + 0.25) as i64 * 100,
            _ => (mean().clamp(0.0, 255.0) * 100.0).round() as i64,
        }
    });
    // Narrowing the gamut subtracts bright channels from dark ones, which magnifies the rounding to those bytes.
    let is_narrowed = from.0 == VX_COLOR_SPACE_BT2020 && to.0 != from.0 && !is_rgb(input.format);
    (
        picture,
        if is_narrowed {
            1100
        } else if has_stops {
            200
        } else {
            55
        },
    )
}

fn convert(scene: &mut Scene) {
    let input = scene.input(&FORMATS[..7]);
    let fits =
        |format: &Format| input.width % format.granularity().0 + input.height % format.granularity().1 == 0;
    let format = scene.choose(&targets(input.format).iter().copied().filter(fits).collect::<Vec<_>>());
    let (expected, slack) = converted(&input, DEFAULT, format, DEFAULT);
    let output =
        scene.output_within(expected, move |expected, actual| (100 * actual - expected).abs() <= slack);
    scene.node(Border::Undefined, |graph| vxColorConvertNode(graph, input.handle, output));
}

fn convert_between(scene: &mut Scene, formats: [Format; 2], grades: [Grade; 2]) {
    let (width, height) = (2 * scene.choose_in(1..=80), 2 * scene.choose_in(1..=4));
    let [input, output] = [0, 1].map(|side| {
        scene.object(|context| {
            let image = vxCreateImage(context, width, height, formats[side].code());
            for (attribute, value) in
                [(VX_IMAGE_SPACE, grades[side].0.raw()), (VX_IMAGE_RANGE, grades[side].1.raw())]
            {
                ok(unsafe { vxSetImageAttribute(image, attribute.raw(), (&raw const value).cast(), 4) });
            }
            image
        })
    });
    let picture = Picture::of_samples(width, height, formats[0], |_, _, _| scene.vary().i64(..));
    picture.upload(input);
    let (expected, slack) = converted(&picture, grades[0], formats[1], grades[1]);
    scene.output_in(output, expected, move |expected, actual| (100 * actual - expected).abs() <= slack);
    scene.node(Border::Undefined, |graph| vxColorConvertNode(graph, input, output));
}

#[test]
fn every_conversion_follows_the_spaces_and_ranges_of_its_images() {
    let pairs = FORMATS[..7].iter().flat_map(|&from| targets(from).iter().map(move |&to| [from, to]));
    for (seed, formats) in pairs.enumerate() {
        check_graph(seed as u64, &|scene| {
            convert_between(scene, formats, [DEFAULT; 2]);
            for _ in 0..8 {
                let grades = [(); 2].map(|()| {
                    Grade(scene.choose(&vx_color_space_e::ALL[1..]), scene.choose(vx_channel_range_e::ALL))
                });
                convert_between(scene, formats, grades);
            }
        });
    }
}

fn extract(scene: &mut Scene) {
    let input = scene.input(FORMATS);
    let channel = scene.choose_in(0..=channels(input.format) as u32 - 1) as usize;
    let first = scene.choose(&[VX_CHANNEL_0, if is_rgb(input.format) { VX_CHANNEL_R } else { VX_CHANNEL_Y }]);
    let (across, down) = sharing(input.format, channel);
    let (width, height) = (input.width / across as u32, input.height / down as u32);
    let expected = Picture::of_pixels(width, height, U8, |x, y| sample(&input, channel, x, y));
    let output = scene.output(Picture { valid: input.valid.filter(|_| across == 1), ..expected });
    let channel = first.raw() + channel as vx_enum;
    scene.node(Border::Undefined, |graph| vxChannelExtractNode(graph, input.handle, channel, output));
}

fn combine(scene: &mut Scene) {
    let (first, format) = (scene.input(&[U8]), scene.choose(FORMATS));
    let (step_x, step_y) = format.granularity();
    let (width, height) = (first.width.next_multiple_of(step_x), first.height.next_multiple_of(step_y));
    let mut planes = vec![scene.input_sized((width, height), &[U8])];
    planes.extend((1..channels(format)).map(|_| scene.fresh((width / step_x, height / step_y), U8)));
    let output = scene.output(of_channels(&planes[0], format, |channel, x, y| planes[channel].at(x, y)));
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|index| planes.get(index).map(|plane| plane.handle).unwrap_or_default());
    scene.node(Border::Undefined, |graph| vxChannelCombineNode(graph, a, b, c, d, output));
}
