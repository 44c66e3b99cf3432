//! Bad arguments of kernels get their status, and a message that names them.

use openvx::abi::compatibility::accumulate::*;
use openvx::abi::inspect;
use openvx::abi::vxu::*;

use crate::harness::*;

const WRAP: vx_enum = VX_CONVERT_POLICY_WRAP as vx_enum;
const TO_ZERO: vx_enum = VX_ROUND_POLICY_TO_ZERO as vx_enum;

#[track_caller]
pub fn refused(status: vx_status, expected: vx_status_e, message: &str) {
    let log = take_log();
    assert!(
        status == expected.raw() && log.contains(message),
        "the status is {status}, and the log says: {log}"
    );
}

#[test]
fn images_must_fit_their_kernel() {
    let session = Session::new();
    let (context, image) = (session.context, |format| session.image(16, 8, format));
    let (bytes, words, small, none) = (image(U8), image(S16), session.image(8, 4, U8), std::ptr::null_mut());
    let format = |status, message| refused(status, VX_ERROR_INVALID_FORMAT, message);
    format(vxuAdd(context, bytes, words, WRAP, image(U8)), "(out) has format U8; it must be S16");
    format(vxuAnd(context, bytes, image(U1), image(U8)), "(in2) has format U1");
    format(vxuMin(context, bytes, bytes, words), "(out) has format S16");
    format(vxuConvertDepth(context, bytes, image(U8), WRAP, 0), "it must be S16 or U1");
    format(vxuColorConvert(context, image(Yuyv), image(Yuv4)), "(output) has format Yuv4");
    format(vxuAccumulateImage(context, bytes, image(U8)), "(accum) has format U8");
    let threshold =
        made(vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_RANGE.raw(), U8.code(), U8.code()));
    format(vxuThreshold(context, words, threshold, bytes), "(thresh) has input format U8");

    let size = |status, message| refused(status, VX_ERROR_INVALID_DIMENSION, message);
    size(vxuAbsDiff(context, bytes, small, image(U8)), "(in2) has size (8, 4)");
    size(vxuChannelCombine(context, bytes, small, bytes, none, image(Nv12)), "(plane2) has size (16, 8)");
    size(vxuChannelExtract(context, image(Iyuv), VX_CHANNEL_U.raw(), bytes), "it must be image 8x4 U8");

    let count = |status, message| refused(status, VX_ERROR_INVALID_PARAMETERS, message);
    count(vxuChannelCombine(context, bytes, bytes, bytes, bytes, image(Rgb)), "(plane3) is set");
    count(vxuChannelCombine(context, bytes, bytes, bytes, none, image(Rgbx)), "(plane3) is not set");

    let table = made(vxCreateLUT(context, VX_TYPE_UINT8.raw(), 256));
    refused(vxuTableLookup(context, words, table, image(S16)), VX_ERROR_INVALID_TYPE, "(lut) has type");
    refused(vxuCopy(context, table.cast(), bytes.cast()), VX_ERROR_INVALID_TYPE, "it must be table of 256");
}

#[test]
fn values_out_of_range_leave_the_output_alone() {
    let session = Session::new();
    let (context, [input, output]) = (session.context, [(); 2].map(|()| session.image(70, 3, U8)));
    let picture = Picture::of_pixels(70, 3, U8, |x, y| (x + y).into());
    picture.upload(output);
    let value = |status, message| refused(status, VX_ERROR_INVALID_VALUE, message);
    for bad in [-0.5, f32::NAN, f32::INFINITY] {
        value(vxuMultiply(context, input, input, bad, WRAP, TO_ZERO, output), "(scale) is");
        let alpha = new_scalar(context, VX_TYPE_FLOAT32, bad);
        value(vxuWeightedAverage(context, input, alpha, input, output), "it must be from 0 to 1");
    }
    value(vxuSubtract(context, input, input, TO_ZERO, output), "(policy) is 0x12001");
    value(vxuChannelExtract(context, session.image(70, 3, Rgb), VX_CHANNEL_A.raw(), output), "(channel) is");
    let shift = new_scalar(context, VX_TYPE_UINT32, 16);
    value(vxuAccumulateSquareImage(context, input, shift, session.image(70, 3, S16)), "(shift) is 16");
    assert!(picture.download_like(output) == picture);
}

#[test]
fn tensors_and_scalars_must_fit_their_kernel() {
    let session = Session::new();
    let context = session.context;
    let typed = |dims: &[usize], item: vx_type_e, fixed_point| {
        made(unsafe { vxCreateTensor(context, dims.len(), dims.as_ptr(), item.raw(), fixed_point) })
    };
    let tensor = |dims: &[usize]| typed(dims, VX_TYPE_INT16, 8);
    let (a, output) = (tensor(&[4, 3]), tensor(&[4, 3]));
    let size = |status, message| refused(status, VX_ERROR_INVALID_DIMENSION, message);
    size(vxuTensorAdd(context, a, tensor(&[2, 3]), WRAP, output), "(input2) has shape [2, 3]");
    size(vxuTensorTranspose(context, a, output, 0, 1), "it must be tensor [3, 4]");
    let product =
        |b, c| unsafe { vxuTensorMatrixMultiply(context, a, b, c, &bytemuck::cast([0; 3]), output) };
    size(product(a, std::ptr::null_mut()), "(input2) has");
    size(product(tensor(&[4, 4]), tensor(&[3, 4])), "(input3) has");
    size(product(tensor(&[4, 4, 1]), a), "(input2) has rank 3");

    refused(
        vxuTensorAdd(context, a, typed(&[4, 3], VX_TYPE_INT8, 0), WRAP, output),
        VX_ERROR_INVALID_TYPE,
        "(input2)",
    );
    refused(vxuTensorTranspose(context, a, output, 2, 0), VX_ERROR_INVALID_VALUE, "(dimension1) is 2");
    let zero = new_scalar(context, VX_TYPE_FLOAT32, 0f32);
    refused(
        vxuTensorConvertDepth(context, a, WRAP, zero, zero, output),
        VX_ERROR_INVALID_VALUE,
        "(norm) is 0",
    );

    let [scalars, choices] = [(); 2].map(|()| made(vxCreateGraph(context)));
    let result = new_scalar(context, VX_TYPE_INT32, 0);
    made(vxScalarOperationNode(scalars, VX_SCALAR_OP_MODULUS.raw(), zero, zero, result));
    refused(vxVerifyGraph(scalars), VX_ERROR_INVALID_TYPE, "(a) has type VX_TYPE_FLOAT32");
    let condition = new_scalar(context, VX_TYPE_BOOL, 1);
    made(vxSelectNode(choices, condition, a.cast(), tensor(&[3, 4]).cast(), output.cast()));
    size(vxVerifyGraph(choices), "it must be tensor [3, 4]");
}

#[test]
fn warps_and_pyramids_check_their_shapes() {
    let session = Session::new();
    let (context, image) = (session.context, |width, height| session.image(width, height, U8));
    let (input, bilinear) = (image(15, 8), VX_INTERPOLATION_BILINEAR.raw());
    let matrix = |columns, rows| made(vxCreateMatrix(context, VX_TYPE_FLOAT32.raw(), columns, rows));
    let pyramid = |levels, format: Format| made(vxCreatePyramid(context, levels, 0.5, 15, 8, format.code()));
    let size = |status, message| refused(status, VX_ERROR_INVALID_DIMENSION, message);
    size(vxuWarpAffine(context, input, matrix(3, 2), bilinear, image(4, 4)), "(matrix) has size (3, 2)");
    let table = made(vxCreateRemap(context, 16, 8, 4, 4));
    size(vxuRemap(context, input, table, bilinear, image(4, 4)), "(table) has source size (16, 8)");
    size(vxuHalfScaleGaussian(context, input, image(7, 4), 3), "it must be image 8x4 U8");
    size(vxuLaplacianPyramid(context, input, pyramid(2, S16), image(8, 4)), "it must be image 4x2 U8");
    size(vxuLaplacianReconstruct(context, pyramid(2, S16), image(8, 4), input), "(input) has size (8, 4)");

    let value = |status, message| refused(status, VX_ERROR_INVALID_VALUE, message);
    value(vxuHalfScaleGaussian(context, input, image(8, 4), 7), "(kernel_size) has value 7");
    value(
        vxuWarpPerspective(context, input, matrix(3, 3), VX_INTERPOLATION_AREA.raw(), image(4, 4)),
        "(type) is",
    );
    let format = |status, message| refused(status, VX_ERROR_INVALID_FORMAT, message);
    format(vxuScaleImage(context, input, session.image(4, 4, U1), bilinear), "(dst)");
    format(vxuGaussianPyramid(context, input, pyramid(2, S16)), "(gaussian)");

    let array = || made(vxCreateArray(context, VX_TYPE_KEYPOINT.raw(), 1));
    let (points, point) = (array(), vx_keypoint_t::default());
    ok(unsafe { vxAddArrayItems(points, 1, (&raw const point).cast(), size_of_val(&point)) });
    let flow = |levels, side| {
        let (old, new, both) = (pyramid(2, U8), pyramid(levels, U8), VX_TERM_CRITERIA_BOTH.raw());
        let [epsilon, count, yes] =
            [VX_TYPE_FLOAT32, VX_TYPE_UINT32, VX_TYPE_BOOL].map(|item| new_scalar(context, item, 1));
        vxuOpticalFlowPyrLK(context, old, new, points, array(), array(), both, epsilon, count, yes, side)
    };
    size(flow(3, 5), "(new_images) has levels 3");
    value(flow(2, 64), "(window_dimension) is 64");
    refused(flow(2, 5), VX_ERROR_INVALID_PARAMETERS, "new_points_estimates has 0 items");
    if cfg!(feature = "gpu") {
        inspect::aim(context, inspect::Target::Gpu).unwrap();
        refused(flow(2, 5), VX_ERROR_INVALID_PARAMETERS, "new_points_estimates has 0 items");
    }
}
