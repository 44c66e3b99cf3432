//! Logic, comparison and arithmetic on two scalars.
//!
//! Two integers give an integer, and their quotient is rounded to zero. Dividing an integer by an integer zero, or
//! taking that remainder, gives zero; with a float, division follows IEEE 754.

use std::cmp::Ordering;

use crate::kernels::prelude::*;
use crate::types::ItemType;

pub static SCALAR_OPERATION: Kernel = Kernel {
    name: "org.khronos.openvx.scalar_operation",
    id: VX_KERNEL_SCALAR_OPERATION as vx_enum,
    params: &[
        Param::input("scalar_operation", VX_TYPE_ENUM),
        Param::input("a", VX_TYPE_SCALAR),
        Param::input("b", VX_TYPE_SCALAR),
        Param::output("output", VX_TYPE_SCALAR),
    ],
    expand,
};

const TRUTH: &[vx_type_e] = &[VX_TYPE_BOOL];
const NUMBERS: &[vx_type_e] = &[
    VX_TYPE_FLOAT32,
    VX_TYPE_INT32,
    VX_TYPE_UINT32,
    VX_TYPE_INT16,
    VX_TYPE_UINT16,
    VX_TYPE_INT8,
    VX_TYPE_UINT8,
    VX_TYPE_SIZE,
];

fn expand(node: &mut Node) -> Result<()> {
    let operation = node.choice(0, vx_scalar_operation_e::ALL)?;
    let (operands, results) = match operation {
        VX_SCALAR_OP_AND | VX_SCALAR_OP_OR | VX_SCALAR_OP_XOR | VX_SCALAR_OP_NAND => (TRUTH, TRUTH),
        VX_SCALAR_OP_EQUAL | VX_SCALAR_OP_LESS | VX_SCALAR_OP_GREATER => (NUMBERS, TRUTH),
        VX_SCALAR_OP_NOTEQUAL | VX_SCALAR_OP_LESSEQ | VX_SCALAR_OP_GREATEREQ => (NUMBERS, TRUTH),
        VX_SCALAR_OP_MODULUS => (&NUMBERS[1..], NUMBERS),
        _ => (NUMBERS, NUMBERS),
    };
    let (a, b) = (scalar(node, 1, operands)?, scalar(node, 2, operands)?);
    let result = match node.get::<ScalarDesc>(3)?.item {
        ItemType::UNKNOWN if results == TRUTH => VX_TYPE_BOOL,
        ItemType::UNKNOWN if b.item == VX_TYPE_FLOAT32 => VX_TYPE_FLOAT32,
        ItemType::UNKNOWN => a.item.name(),
        _ => scalar(node, 3, results)?.item.name(),
    };
    let output = node.output_scalar(3, result)?;
    let task = ScalarOperation { operation, operands: [a.item.name(), b.item.name()], result };
    node.task(task, &[a.value, b.value], &[output.value]);
    Ok(())
}

fn scalar(node: &Node, index: usize, types: &[vx_type_e]) -> Result<Operand<ScalarDesc>> {
    let scalar = node.get::<ScalarDesc>(index)?;
    node.require(index, VX_ERROR_INVALID_TYPE, ("type", scalar.item.name()), types)?;
    Ok(scalar)
}

/// Wide enough to hold every operand exactly. Truth is 0 or 1.
#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Real(f64),
}

use Number::{Real, Whole};

impl Number {
    fn read(inputs: Inputs, index: usize, item: vx_type_e) -> Self {
        Whole(match item {
            VX_TYPE_FLOAT32 => return Real(inputs.value::<f32>(index).into()),
            VX_TYPE_BOOL => (inputs.value::<vx_bool>(index) != 0).into(),
            VX_TYPE_INT8 => inputs.value::<i8>(index).into(),
            VX_TYPE_UINT8 => inputs.value::<u8>(index).into(),
            VX_TYPE_INT16 => inputs.value::<i16>(index).into(),
            VX_TYPE_UINT16 => inputs.value::<u16>(index).into(),
            VX_TYPE_INT32 => inputs.value::<i32>(index).into(),
            VX_TYPE_UINT32 => inputs.value::<u32>(index).into(),
            _ => inputs.value::<u64>(index).into(),
        })
    }

    /// Rust's casts follow the specification: an integer wraps, and a float is rounded to zero and saturates.
    fn write(self, outputs: &Outputs, item: vx_type_e) {
        macro_rules! set {
            ($type:ty) => {
                match self {
                    Whole(whole) => outputs.set(0, whole as $type),
                    Real(real) => outputs.set(0, real as $type),
                }
            };
        }
        match item {
            VX_TYPE_FLOAT32 => set!(f32),
            VX_TYPE_INT8 => set!(i8),
            VX_TYPE_UINT8 => set!(u8),
            VX_TYPE_INT16 => set!(i16),
            VX_TYPE_UINT16 => set!(u16),
            VX_TYPE_INT32 | VX_TYPE_BOOL => set!(i32),
            VX_TYPE_UINT32 => set!(u32),
            _ => set!(u64),
        }
    }

    fn real(self) -> f64 {
        match self {
            Whole(whole) => whole as f64,
            Real(real) => real,
        }
    }

    /// Large sizes round to the same double, so a tie is settled in integers.
    fn compare(self, other: Self) -> Option<Ordering> {
        let whole = |number| if let Whole(whole) = number { whole } else { number.real() as i128 };
        Some(self.real().partial_cmp(&other.real())?.then(whole(self).cmp(&whole(other))))
    }
}

#[derive(Clone)]
struct ScalarOperation {
    operation: vx_scalar_operation_e,
    operands: [vx_type_e; 2],
    result: vx_type_e,
}

impl ScalarOperation {
    fn apply(&self, a: Number, b: Number) -> Number {
        let (x, y) = (a.real(), b.real());
        let truth = |truth: bool| Whole(truth.into());
        let ordered = |test: fn(Ordering) -> bool| a.compare(b).is_some_and(test);
        let either = |whole: fn(i128, i128) -> i128, real: f64| match (a, b) {
            (Whole(a), Whole(b)) => Whole(whole(a, b)),
            _ => Real(real),
        };
        match self.operation {
            VX_SCALAR_OP_AND => truth(x != 0.0 && y != 0.0),
            VX_SCALAR_OP_OR => truth(x != 0.0 || y != 0.0),
            VX_SCALAR_OP_XOR => truth(x != y),
            VX_SCALAR_OP_NAND => truth(x == 0.0 || y == 0.0),
            VX_SCALAR_OP_EQUAL => truth(ordered(Ordering::is_eq)),
            VX_SCALAR_OP_NOTEQUAL => truth(!ordered(Ordering::is_eq)),
            VX_SCALAR_OP_LESS => truth(ordered(Ordering::is_lt)),
            VX_SCALAR_OP_LESSEQ => truth(ordered(Ordering::is_le)),
            VX_SCALAR_OP_GREATER => truth(ordered(Ordering::is_gt)),
            VX_SCALAR_OP_GREATEREQ => truth(ordered(Ordering::is_ge)),
            VX_SCALAR_OP_ADD => either(|a, b| a + b, x + y),
            VX_SCALAR_OP_SUBTRACT => either(|a, b| a - b, x - y),
            // The product of two sizes can pass 127 bits, which matters only to a float.
            VX_SCALAR_OP_MULTIPLY if self.result == VX_TYPE_FLOAT32 => Real(x * y),
            VX_SCALAR_OP_MULTIPLY => either(i128::wrapping_mul, x * y),
            VX_SCALAR_OP_DIVIDE => either(|a, b| a.checked_div(b).unwrap_or(0), x / y),
            VX_SCALAR_OP_MODULUS => either(|a, b| a.checked_rem(b).unwrap_or(0), x % y),
            VX_SCALAR_OP_MIN => either(i128::min, x.min(y)),
            VX_SCALAR_OP_MAX => either(i128::max, x.max(y)),
        }
    }
}

impl Task for ScalarOperation {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, _: &Machine) -> Result<()> {
        let [a, b] = [0, 1].map(|index| Number::read(inputs, index, self.operands[index]));
        self.apply(a, b).write(outputs, self.result);
        Ok(())
    }
}
