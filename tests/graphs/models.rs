//! NNEF models, which the tests write themselves. Shapes and places are in NNEF's order, with the fastest axis last.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use openvx::abi::khr::import_kernel::*;

use crate::harness::*;

/// A tensor of the model, as a function of the place.
type Numbers<'a> = &'a dyn Fn(&[usize]) -> f64;

fn import(context: vx_context, folder: &Path) -> vx_kernel {
    let url = CString::new(folder.as_os_str().as_bytes()).unwrap();
    unsafe { vxImportKernelFromURL(context, c"nnef".as_ptr(), url.as_ptr()) }
}

fn reversed(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().rev().copied().collect()
}

fn weight(index: usize) -> f64 {
    (index * 7 % 23) as f64 / 8.0 - 1.25
}

/// The file of a variable whose numbers are [`weight`]s.
fn tensor_file(shape: &[usize], bits: u32) -> Vec<u8> {
    let (count, mut header) = (shape.iter().product::<usize>(), [0; 32]);
    header[..3].copy_from_slice(&[
        u32::from_le_bytes([b'N', 0xEF, 1, 0]),
        count as u32 * bits / 8,
        shape.len() as u32,
    ]);
    header[3..].iter_mut().zip(shape).for_each(|(extent, &size)| *extent = size as u32);
    header[11] = bits;
    let numbers = (0..count).map(weight).flat_map(|number| match bits {
        16 => half::f16::from_f64(number).to_le_bytes().to_vec(),
        32 => (number as f32).to_le_bytes().to_vec(),
        _ => number.to_le_bytes().to_vec(),
    });
    header.into_iter().flat_map(u32::to_le_bytes).chain(numbers).collect()
}

fn add_node(graph: vx_graph, kernel: vx_kernel, arguments: &[vx_tensor]) -> vx_node {
    let node = made(vxCreateGenericNode(graph, kernel));
    (0..).zip(arguments).for_each(|(index, tensor)| ok(vxSetParameterByIndex(node, index, tensor.cast())));
    node
}

/// Runs `body`, which makes `y` from the input `x` and the variable `w`, on every target.
fn check_model([x, w, y]: [&[usize]; 3], body: &str, expected: impl Fn(Numbers, Numbers, &[usize]) -> f64) {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "\u{feff}version 1.0; # As Windows saves it.\r\ngraph G(x) -> (y)\r\n{{\r\n\tx = external<scalar>(shape = {x:?});\r\n\
         \tw = variable(shape = {w:?}, label = 'layer/w');\r\n\t{body}\r\n}}\r\n"
    );
    std::fs::create_dir(folder.path().join("layer")).unwrap();
    std::fs::write(folder.path().join("graph.nnef"), text).unwrap();
    std::fs::write(folder.path().join("layer/w.dat"), tensor_file(w, [16, 32, 64][body.len() % 3])).unwrap();
    check_graph(0, &|scene| {
        let input = Tensor::of_reals(scene, FLOAT, &reversed(x), 2.0);
        let variable =
            |place: &[usize]| weight(place.iter().zip(w).fold(0, |index, (at, size)| index * size + at));
        let number =
            |place: &[usize]| expected(&|place| input.real(&reversed(place)), &variable, &reversed(place));
        let output = match body.contains("argmax") {
            true => Tensor::output(scene, (VX_TYPE_INT32, 0), &reversed(y), |place| number(place) as i64),
            false => Tensor::output_near(scene, FLOAT, &reversed(y), number),
        };
        let kernel = scene.object(|context| import(context, folder.path()));
        scene.node(Border::Undefined, |graph| add_node(graph, kernel, &[input.handle, output]));
    });
}

fn places([channels, rows, columns]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..channels * rows * columns)
        .map(move |index| [index / columns / rows, index / columns % rows, index % columns])
}

/// A place in a padded axis as one in the axis itself, if it is inside.
fn inside(place: usize, before: usize, size: usize) -> Option<usize> {
    place.checked_sub(before).filter(|&place| place < size)
}

#[test]
fn convolutions_have_groups_strides_dilations_and_uneven_padding() {
    let body = "b = constant(shape = [1, 6], value = [0.0, 1.0, 2.0, 3.0, 4.0, 5e0]);
        y = conv(x, w, b, stride = [2, 1], dilation = [1, 2], padding = [(0, 1), (3, 0)], groups = 2);";
    check_model([&[2, 4, 8, 30], &[6, 2, 3, 2], &[2, 6, 4, 31]], body, |x, w, at| {
        let term = |[c, v, u]: [usize; 3]| {
            let seen =
                [at[0], at[1] / 3 * 2 + c, inside(2 * at[2] + v, 0, 8)?, inside(at[3] + 2 * u, 3, 30)?];
            Some(x(&seen) * w(&[at[1], c, v, u]))
        };
        places([2, 3, 2]).filter_map(term).sum::<f64>() + at[1] as f64
    });
    check_model(
        [&[1, 3, 6, 5], &[3, 1, 2, 3], &[1, 3, 6, 5]],
        "y = conv(x, w, -0.5, groups = 0);",
        |x, w, at| {
            let term = |[_, v, u]: [usize; 3]| {
                Some(
                    x(&[0, at[1], inside(at[2] + v, 0, 6)?, inside(at[3] + u, 1, 5)?]) * w(&[at[1], 0, v, u]),
                )
            };
            places([1, 2, 3]).filter_map(term).sum::<f64>() - 0.5
        },
    );
}

#[test]
fn deconvolution_is_the_transpose_of_convolution() {
    let body = "y = deconv(x, w, stride = [2, 3], padding = [(1, 0), (0, 1)], output_shape = [2, 6, 7, 12], groups = 2);";
    check_model([&[2, 4, 3, 4], &[4, 3, 3, 2], &[2, 6, 7, 12]], body, |x, w, at| {
        let term = |[c, row, column]: [usize; 3]| {
            let c = at[1] / 3 * 2 + c;
            Some(
                x(&[at[0], c, row, column])
                    * w(&[c, at[1] % 3, inside(at[2] + 1, 2 * row, 3)?, inside(at[3], 3 * column, 2)?]),
            )
        };
        places([2, 3, 4]).filter_map(term).sum()
    });
    for (method, centre) in [("symmetric", 0.5), ("asymmetric", 0.0)] {
        let body = format!(
            "y = multilinear_upsample(x, factor = [2, 2], method = '{method}', border = \"constant\");"
        );
        check_model([&[2, 2, 3, 4], &[1], &[2, 2, 6, 8]], &body, |x, _, at| {
            let share =
                |to: usize, from: usize| (1.0 - ((to as f64 - centre) / 2.0 - from as f64).abs()).max(0.0);
            places([1, 3, 4])
                .map(|[_, v, u]| x(&[at[0], at[1], v, u]) * share(at[2], v) * share(at[3], u))
                .sum()
        });
    }
}

#[test]
fn pooling_counts_or_ignores_its_border() {
    for (pool, border) in [("max", "constant"), ("max", "ignore"), ("avg", "constant"), ("avg", "ignore")] {
        let body = format!(
            "y = {pool}_pool(x, [1, 1, 3, 2], '{border}', stride = [1, 1, 2, 1], dilation = [1, 1, 1, 2]);"
        );
        check_model([&[2, 3, 6, 5], &[1], &[2, 3, 3, 5]], &body, |x, _, at| {
            let tap = |[_, v, u]: [usize; 3]| {
                Some(x(&[at[0], at[1], inside(2 * at[2] + v, 0, 6)?, inside(at[3] + 2 * u, 1, 5)?]))
            };
            let taps: Vec<_> = places([1, 3, 2])
                .filter_map(|place| tap(place).or((border == "constant").then_some(0.0)))
                .collect();
            match pool {
                "max" => taps.into_iter().fold(f64::MIN, f64::max),
                _ => taps.iter().sum::<f64>() / taps.len() as f64,
            }
        });
    }
}

#[test]
fn operands_repeat_along_any_axis() {
    let body = "a = add(x, w); b = mul(0.5, a); c = sub(w, b); d = clamp(c, -1.0, 0.75); e = div(d, 4.0); f = max(e, x); y = min(f, 1);";
    check_model([&[2, 1, 50, 17], &[1, 3, 50], &[2, 3, 50, 17]], body, |x, w, at| {
        let (x, w) = (x(at), w(&[0, at[1], at[2]]));
        ((w - 0.5 * (x + w)).clamp(-1.0, 0.75) / 4.0).max(x).min(1.0)
    });
    let body = "v = constant([1, 3], [3.0]); a = batch_normalization(x, w, v, 0.25, w, epsilon = 1.0); b = relu(a); c = tanh(b); y = sigmoid(c);";
    check_model([&[2, 3, 4, 5], &[1, 3], &[2, 3, 4, 5]], body, |x, w, at| {
        let w = w(&[0, at[1]]);
        1.0 / (1.0 + (-(0.25 + w * (x(at) - w) / 2.0).max(0.0).tanh()).exp())
    });
}

#[test]
fn reductions_and_classifiers_follow_their_axes() {
    let body =
        "a = mean_reduce(x, axes = [2, 3]); b = squeeze(a, axes = [2, 3]); c = linear(b, w); y = softmax(c);";
    check_model([&[2, 3, 2, 4], &[5, 3], &[2, 5]], body, |x, w, at| {
        let term = |class| {
            places([3, 2, 4]).map(|[c, v, u]| x(&[at[0], c, v, u]) * w(&[class, c]) / 8.0).sum::<f64>().exp()
        };
        term(at[1]) / (0..5).map(term).sum::<f64>()
    });
    check_model(
        [&[2, 3, 2, 4], &[1], &[2, 3]],
        "a = max_reduce(x, axes = [3, 2]); y = reshape(a, [0, -1]);",
        |x, _, at| places([1, 2, 4]).map(|[_, v, u]| x(&[at[0], at[1], v, u])).fold(f64::MIN, f64::max),
    );
    check_model([&[2, 20, 9, 9], &[1], &[2, 1, 9, 9]], "y = argmax_reduce(x, axes = [1]);", |x, _, at| {
        let number = |channel: &usize| x(&[at[0], *channel, at[2], at[3]]);
        (0..20).rev().max_by(|a, b| number(a).total_cmp(&number(b))).unwrap() as f64
    });
}

#[test]
fn numbers_are_moved_and_an_input_can_be_an_output() {
    let body = "[a, b] = split(x, axis = 1, ratios = [1, 2]); y = concat([b, w, a], axis = 1);";
    check_model([&[2, 6, 500], &[2, 1, 500], &[2, 7, 500]], body, |x, w, at| match at[1] {
        4 => w(&[at[0], 0, at[2]]),
        channel => x(&[at[0], (channel + 2) % 7, at[2]]),
    });
    let body = "y = reshape(x, shape = [2, -1], axis_start = 1, axis_count = 1);";
    check_model([&[2, 6, 5], &[1], &[2, 2, 3, 5]], body, |x, _, at| x(&[at[0], 3 * at[1] + at[2], at[3]]));
}

#[test]
fn parameters_describe_themselves_and_take_sizes_in_either_order() {
    let (session, folder) = (Session::new(), tempfile::tempdir().unwrap());
    let text = "version 1.0; graph G(picture) -> (scores) { picture = external([2, 3, 4]); scores = relu(picture); }";
    std::fs::write(folder.path().join("graph.nnef"), text).unwrap();
    let kernel = made(import(session.context, Path::new(&format!("file://{}", folder.path().display()))));
    let parameter = made(vxGetKernelParameterByIndex(kernel, 1));
    let (mut meta, mut name, mut dims): (vx_meta_format, *const vx_char, _) =
        (std::ptr::null_mut(), std::ptr::null(), [0_usize; 3]);
    unsafe {
        ok(vxQueryParameter(
            parameter,
            VX_PARAMETER_META_FORMAT.raw(),
            (&raw mut meta).cast(),
            size_of_val(&meta),
        ));
        ok(vxQueryMetaFormatAttribute(
            meta,
            VX_TENSOR_DIMS.raw(),
            (&raw mut dims).cast(),
            size_of_val(&dims),
        ));
        ok(vxQueryReference(
            parameter.cast(),
            VX_REFERENCE_NAME.raw(),
            (&raw mut name).cast(),
            size_of_val(&name),
        ));
        assert_eq!((CStr::from_ptr(name), dims), (c"scores", [4, 3, 2]));
    }
    for (shapes, fits) in [
        ([[2, 3, 4], dims], true),
        ([dims, [2, 3, 4]], true),
        ([[3, 2, 4], dims], false),
        ([dims, [4, 3, 1]], false),
    ] {
        let tensors = shapes
            .map(|dims| made(unsafe { vxCreateTensor(session.context, 3, dims.as_ptr(), FLOAT.0.raw(), 0) }));
        let graph = made(vxCreateGraph(session.context));
        add_node(graph, kernel, &tensors);
        assert_eq!(vxProcessGraph(graph) == 0, fits, "{shapes:?}");
    }
}

#[test]
fn malformed_models_are_refused_with_file_line_and_cause() {
    let (session, outer) = (Session::new(), tempfile::tempdir().unwrap());
    let (folder, whole) = (outer.path().join("model"), tensor_file(&[2, 3], 32));
    std::fs::create_dir_all(folder.join("folder.dat")).unwrap();
    for (name, bytes) in
        [("../outside", &whole[..]), ("w", &whole), ("cut", &whole[..140]), ("text", &[b' '; 152])]
    {
        std::fs::write(folder.join(format!("{name}.dat")), bytes).unwrap();
    }
    std::os::unix::fs::symlink("../outside.dat", folder.join("link.dat")).unwrap();
    let absolute = format!("y = variable([2, 3], '{}/outside');", outer.path().display());
    let nested = format!("y = relu({});", "[".repeat(100_000));
    for (statement, cause) in [
        ("y = variable([2, 3], '../outside');", "outside the model's folder"),
        ("y = variable([2, 3], 'link');", "outside the model's folder"),
        (&absolute, "outside the model's folder"),
        ("y = variable([2, 3], 'absent');", "absent.dat: it cannot be read"),
        ("y = variable([2, 3], 'folder');", "not a plain file"),
        ("y = variable([2, 3], 'cut');", "its header calls for 152"),
        ("y = variable([2, 3], 'text');", "not a tensor file"),
        ("y = variable([40000, 40000], 'w');", "it has the shape [2, 3]"),
        ("y = constant([2000000000, 2000000000, 2000000000], [0.0]);", "must have 1 to"),
        ("y = constant([2], [0.0, 1.0, 2.0]);", "value has 3 numbers"),
        ("y = relu(z);", "z is not defined"),
        ("x = relu(x);", "x is defined twice"),
        ("y = relu(x, x = x);", "x is given twice"),
        ("y = relu(x, alpha = 1.0);", "no parameter alpha"),
        ("y = gelu(x);", "gelu: the operation is not supported"),
        ("y = relu(x) z", "there is \"z\" where \";\" should be"),
        ("y = relu('é);", "where a value should be"),
        (&nested, "nested"),
        ("y = conv(x, x, stride = [0, 1]);", "at least 1"),
        ("y = conv(x, x, groups = 3);", "does not fit 2 channels in 3 groups"),
        ("y = conv(x, x, border = 'reflect');", "border is \"reflect\""),
        ("y = max_pool(x, [1, 1, 2000000000, 1]);", "the limit"),
        ("y = reshape(x, [5, -1]);", "cannot become"),
        ("y = softmax(x, axes = [4]);", "below the rank"),
        ("[y, z] = split(x, 1, [0, 0]);", "must divide"),
        ("y = concat([x, 1.0], 1);", "may differ only"),
        ("z = argmax_reduce(x, [1]); y = relu(z);", "holds integers"),
    ] {
        let text =
            format!("version 1.0;\ngraph G(x) -> (y) {{\n  x = external([1, 2, 3, 4]);\n\n  {statement}\n}}");
        std::fs::write(folder.join("graph.nnef"), text).unwrap();
        assert_ne!(vxGetStatus(import(session.context, &folder).cast()), 0, "{cause}");
        let log = take_log();
        assert!(log.contains("graph.nnef:5: ") && log.contains(cause), "{cause}: {log}");
    }
    for (url, cause) in
        [(Path::new("scheme://model"), "local folder"), (&folder.join("w.dat"), "not a folder")]
    {
        assert!(
            vxGetStatus(import(session.context, url).cast()) != 0 && take_log().contains(cause),
            "{cause}"
        );
    }
}

#[test]
fn no_damage_to_a_graph_is_an_internal_error() {
    let (session, folder, mut rng) =
        (Session::new(), tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let text = "version 1.0 ; graph G ( x ) -> ( y ) { x = external ( [ 1 , 2 , 4 , 4 ] ) ; \
        w = constant ( [ 2 , 2 , 3 , 3 ] , [ 1.0 ] ) ; a = deconv ( x , w , stride = [ 2 , 2 ] , groups = 1 ) ; \
        b = conv ( a , w , padding = [ ( 1 , 1 ) , ( 0 , 2 ) ] , dilation = [ 1 , 2 ] ) ; \
        c = avg_pool ( b , [ 1 , 1 , 2 , 2 ] ) ; [ d , e ] = split ( c , 1 , [ 1 , 1 ] ) ; f = concat ( [ e , d ] , 2 ) ; \
        g = max_reduce ( f , [ 2 , 3 ] ) ; h = add ( g , f ) ; y = reshape ( h , [ 0 , -1 ] , 1 , 3 ) ; }";
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut tokens: Vec<_> = text.split_whitespace().collect();
        for _ in 0..rng.usize(1..=2) {
            let index = rng.usize(..tokens.len());
            let numbers = ["0", "1", "2", "3", "7", "-1", "-2", "65536", "2147483647"];
            let others = ["", "x", "w", "1.0", "[ ]", "'", "#", "é"];
            tokens[index] = rng
                .choice(if tokens[index].parse::<i32>().is_ok() { &numbers[..] } else { &others })
                .unwrap();
        }
        std::fs::write(folder.path().join("graph.nnef"), tokens.join(" ")).unwrap();
        let (status, log) = (vxGetStatus(import(session.context, folder.path()).cast()), take_log());
        assert!(status == 0 || log.contains("graph.nnef:1: "), "{log}{}", tokens.join(" "));
        accepted += usize::from(status == 0);
    }
    assert!(accepted > 0);
}
