use crate::harness::*;

pub const RECIPES: &[Recipe] = &[copy, select];

const FORMATS: &[Format] = &[U8, U1, S16, U32, Rgb, Nv12, Iyuv, Yuyv];

fn copy(scene: &mut Scene) {
    let input = scene.input(FORMATS);
    let output = scene.output((*input).clone());
    scene.node(Border::Undefined, |graph| vxCopyNode(graph, input.handle.cast(), output.cast()));
}

/// The condition is a result of the same graph.
fn select(scene: &mut Scene) {
    let on_true = scene.input(FORMATS);
    let on_false = scene.fresh((on_true.width, on_true.height), on_true.format);
    let numbers = [(); 2].map(|()| scene.vary().i32(..));
    let [a, b] = numbers.map(|number| scene.scalar(VX_TYPE_INT32, number));
    let condition = scene.scalar(VX_TYPE_BOOL, 0);
    scene.node(Border::Undefined, |graph| {
        vxScalarOperationNode(graph, VX_SCALAR_OP_LESS.raw(), a, b, condition)
    });
    let output =
        scene.output((*if numbers[0] < numbers[1] { on_true.clone() } else { on_false.clone() }).clone());
    scene.node(Border::Undefined, |graph| {
        vxSelectNode(graph, condition, on_true.handle.cast(), on_false.handle.cast(), output.cast())
    });
}

#[test]
fn containers_pass_through_select_and_copy_with_all_that_they_hold() {
    let session = Session::new();
    let (context, graph) = (session.context, made(vxCreateGraph(session.context)));
    let exemplar = made(vxCreateArray(context, VX_TYPE_INT32.raw(), 5));
    let [on_true, on_false, output] =
        [(); 3].map(|()| made(vxCreateObjectArray(context, exemplar.cast(), 3)));
    let between = made(vxCreateVirtualObjectArray(graph, exemplar.cast(), 3));
    let item = |list, index| -> vx_array { made(vxGetObjectArrayItem(list, index)).cast() };
    let contents = |sign: i32, index: u32| (0..index as i32 + 2 + sign).map(|i| sign * i).collect::<Vec<_>>();
    for (list, sign, index) in (0..3).flat_map(|index| [(on_true, 1, index), (on_false, -1, index)]) {
        let items = contents(sign, index);
        ok(unsafe { vxAddArrayItems(item(list, index), items.len(), items.as_ptr().cast(), 4) });
    }
    let condition = new_scalar(context, VX_TYPE_BOOL, 0);
    made(vxSelectNode(graph, condition, on_true.cast(), on_false.cast(), between.cast()));
    made(vxCopyNode(graph, between.cast(), output.cast()));
    for (truth, sign) in [(1, 1), (0, -1), (1, 1)] {
        write_scalar(condition, truth);
        ok(vxProcessGraph(graph));
        (0..3).for_each(|index| assert_eq!(read_array::<i32>(item(output, index)), contents(sign, index)));
    }
}

/// A scalar's type, and its bytes as the low bits of a number.
type Scalar = (vx_type_e, i64);

fn float(value: f32) -> Scalar {
    (VX_TYPE_FLOAT32, value.to_bits().into())
}

#[test]
fn scalar_operations_are_exact_and_then_converted() {
    let (yes, no) = ((VX_TYPE_BOOL, 1), (VX_TYPE_BOOL, 0));
    let (int, byte, size) = (|n| (VX_TYPE_INT32, n), |n| (VX_TYPE_UINT8, n), |n| (VX_TYPE_SIZE, n));
    let cases: &[(_, Scalar, Scalar, Scalar)] = &[
        (VX_SCALAR_OP_AND, (VX_TYPE_BOOL, 2), yes, yes),
        (VX_SCALAR_OP_OR, no, no, no),
        (VX_SCALAR_OP_XOR, (VX_TYPE_BOOL, 2), yes, no),
        (VX_SCALAR_OP_NAND, yes, no, yes),
        (VX_SCALAR_OP_LESS, int(-1), (VX_TYPE_UINT32, 1), yes),
        (VX_SCALAR_OP_EQUAL, int(-1), size(-1), no),
        (VX_SCALAR_OP_GREATER, size((1 << 60) + 1), float(2f32.powi(60)), yes),
        (VX_SCALAR_OP_LESSEQ, float(2.5), int(2), no),
        (VX_SCALAR_OP_GREATEREQ, float(f32::NAN), int(0), no),
        (VX_SCALAR_OP_NOTEQUAL, float(f32::NAN), float(f32::NAN), yes),
        (VX_SCALAR_OP_ADD, byte(200), byte(100), byte(44)),
        (VX_SCALAR_OP_ADD, byte(200), float(100.0), byte(255)),
        (VX_SCALAR_OP_SUBTRACT, byte(1), size(3), (VX_TYPE_INT16, -2)),
        (VX_SCALAR_OP_MULTIPLY, size(-1), size(-1), size(1)),
        (VX_SCALAR_OP_MULTIPLY, size(i64::MIN), size(1 << 62), float(2f32.powi(125))),
        (VX_SCALAR_OP_DIVIDE, int(-7), int(2), float(-3.0)),
        (VX_SCALAR_OP_DIVIDE, float(-7.0), int(2), (VX_TYPE_INT8, -3)),
        (VX_SCALAR_OP_DIVIDE, int(i32::MIN.into()), int(-1), (VX_TYPE_UINT32, 1 << 31)),
        (VX_SCALAR_OP_DIVIDE, int(7), int(0), int(0)),
        (VX_SCALAR_OP_DIVIDE, float(7.0), int(0), (VX_TYPE_UINT16, 65535)),
        (VX_SCALAR_OP_MODULUS, int(-7), byte(4), int(-3)),
        (VX_SCALAR_OP_MODULUS, int(7), byte(0), int(0)),
        (VX_SCALAR_OP_MIN, (VX_TYPE_INT8, -3), size(2), int(-3)),
        (VX_SCALAR_OP_MAX, float(-0.5), int(-1), float(-0.5)),
    ];
    let session = Session::new();
    for &(operation, a, b, (item, expected)) in cases {
        let graph = made(vxCreateGraph(session.context));
        let [first, second, output] =
            [a, b, (item, 99)].map(|(item, bits)| new_scalar(session.context, item, bits));
        made(vxScalarOperationNode(graph, operation.raw(), first, second, output));
        ok(vxProcessGraph(graph));
        let expected = new_scalar(session.context, item, expected);
        assert_eq!(
            read_scalar::<u64>(output),
            read_scalar::<u64>(expected),
            "{operation:?} of {a:?} and {b:?}"
        );
    }
}
