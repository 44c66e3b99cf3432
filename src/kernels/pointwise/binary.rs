//! The operations on two images that take one or two instructions.

use super::line::*;
use crate::kernels::prelude::*;
use crate::types::Format;

const PLAIN: &[Param] = &[
    Param::input("in1", VX_TYPE_IMAGE),
    Param::input("in2", VX_TYPE_IMAGE),
    Param::output("out", VX_TYPE_IMAGE),
];

const WITH_POLICY: &[Param] = &[PLAIN[0], PLAIN[1], Param::input("policy", VX_TYPE_ENUM), PLAIN[2]];

pub static AND: Kernel = Kernel {
    name: "org.khronos.openvx.and",
    id: VX_KERNEL_AND as vx_enum,
    params: PLAIN,
    expand: |node| expand_uniform(node, Operator::And, &[U8, U1]),
};

pub static OR: Kernel = Kernel {
    name: "org.khronos.openvx.or",
    id: VX_KERNEL_OR as vx_enum,
    params: PLAIN,
    expand: |node| expand_uniform(node, Operator::Or, &[U8, U1]),
};

pub static XOR: Kernel = Kernel {
    name: "org.khronos.openvx.xor",
    id: VX_KERNEL_XOR as vx_enum,
    params: PLAIN,
    expand: |node| expand_uniform(node, Operator::Xor, &[U8, U1]),
};

pub static MIN: Kernel = Kernel {
    name: "org.khronos.openvx.min",
    id: VX_KERNEL_MIN as vx_enum,
    params: PLAIN,
    expand: |node| expand_uniform(node, Operator::Min, &[U8, S16]),
};

pub static MAX: Kernel = Kernel {
    name: "org.khronos.openvx.max",
    id: VX_KERNEL_MAX as vx_enum,
    params: PLAIN,
    expand: |node| expand_uniform(node, Operator::Max, &[U8, S16]),
};

pub static ADD: Kernel = Kernel {
    name: "org.khronos.openvx.add",
    id: VX_KERNEL_ADD as vx_enum,
    params: WITH_POLICY,
    expand: |node| expand_with_policy(node, Operator::Add),
};

pub static SUBTRACT: Kernel = Kernel {
    name: "org.khronos.openvx.subtract",
    id: VX_KERNEL_SUBTRACT as vx_enum,
    params: WITH_POLICY,
    expand: |node| expand_with_policy(node, Operator::Subtract),
};

pub static ABSDIFF: Kernel = Kernel {
    name: "org.khronos.openvx.absdiff",
    id: VX_KERNEL_ABSDIFF as vx_enum,
    params: PLAIN,
    expand: |node| {
        let formats = [node.image(0, &[U8, S16])?.format, node.image(1, &[U8, S16])?.format];
        if formats == [U8, U8] {
            // The difference of bytes is a byte, so that is what a formatless output becomes.
            node.output_like(2, &node.get::<ImageDesc>(0)?.desc, &[U8, S16])?;
        }
        let images = mixed_images(node, 2)?;
        apply(node, Operator::AbsDiff, images, true);
        Ok(())
    },
};

/// For three images of one format.
fn expand_uniform(node: &mut Node, operator: Operator, formats: &[Format]) -> Result<()> {
    let a = node.image(0, formats)?;
    let images = [a, node.image_like(1, &a, &[a.format])?, node.output_like(2, &a, &[a.format])?];
    apply(node, operator, images, false);
    Ok(())
}

fn expand_with_policy(node: &mut Node, operator: Operator) -> Result<()> {
    let (images, saturate) = (mixed_images(node, 3)?, saturates(node, 2)?);
    apply(node, operator, images, saturate);
    Ok(())
}

/// Computes the last image from the first two.
pub fn apply(node: &mut Node, operator: Operator, images @ [a, b, output]: [Image; 3], saturate: bool) {
    let binary = Binary { operator, depths: Depths::of(images, saturate) };
    node.rows(Pixelwise(binary), &[a.point(), b.point()], &[output.value]);
}

#[derive(Clone, Copy)]
pub enum Operator {
    And,
    Or,
    Xor,
    Min,
    Max,
    Add,
    Subtract,
    AbsDiff,
}

#[derive(Clone, Copy)]
pub struct Binary {
    pub operator: Operator,
    pub depths: Depths,
}

impl Operator {
    #[inline(always)]
    fn apply<S: Simd, V: SimdInt<S>>(self, saturate: bool, a: V, b: V) -> V {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Add if saturate => a.saturating_add(b),
            Self::Add => a + b,
            Self::Subtract if saturate => a.saturating_sub(b),
            Self::Subtract => a - b,
            Self::AbsDiff => a.max(b).saturating_sub(a.min(b)),
        }
    }
}

impl Arithmetic for Binary {
    fn cost(&self) -> u32 {
        6 * self.depths.output.size() as u32
    }

    fn compute<S: Simd>(&self, simd: S, lines: Lines) {
        let Self { operator, depths: depths @ Depths { saturate, .. }, .. } = *self;
        // A loop for each operation, since the work of one vector is too little to hide the choice between them.
        macro_rules! loops {
            ($zipper:expr, $vector:ty, $($operator:ident)|+) => {
                match operator {
                    $(Operator::$operator => specialized!(saturate, [false, true], $zipper.zip(
                        simd,
                        #[inline(always)]
                        |a: $vector, b| Operator::$operator.apply(saturate, a, b),
                    )),)+
                    #[allow(unreachable_patterns, reason = "bytes have every operation")]
                    _ => unreachable!("validation allows the other operations only on other types"),
                }
            };
        }
        simd.vectorize(
            #[inline(always)]
            || {
                if depths.are_all(Depth::Unsigned8) {
                    loops!(lines, S::u8s, Add | Subtract | AbsDiff | Min | Max | And | Or | Xor)
                } else if depths.are_all(Depth::Signed16) {
                    loops!(lines, S::i16s, Add | Subtract | AbsDiff | Min | Max)
                } else if depths.inputs == [Depth::Unsigned8; 2] {
                    let depths =
                        Depths { inputs: [Depth::Unsigned8; 2], output: Depth::Signed16, saturate: false };
                    loops!(lines.widened(depths), S::i16s, Add | Subtract | AbsDiff)
                } else {
                    loops!(lines.widened(depths), S::i16s, Add | Subtract | AbsDiff)
                }
            },
        );
    }

    fn pair_expression(&self) -> Option<&'static str> {
        Some(match (self.operator, self.depths.saturate) {
            _ if !self.depths.are_all(Depth::Unsigned8) => return None,
            (Operator::And, _) => "a & b",
            (Operator::Or, _) => "a | b",
            (Operator::Xor, _) => "a ^ b",
            (Operator::Min, _) => "pair_min(a, b)",
            (Operator::Max, _) => "pair_max(a, b)",
            (Operator::Add, true) => "pair_min(a + b, BOTH(255))",
            (Operator::Add, false) => "(a + b) & BOTH(255)",
            (Operator::Subtract, true) => "pair_max(a, b) - b",
            (Operator::Subtract, false) => "(BOTH(256) + a - b) & BOTH(255)",
            (Operator::AbsDiff, _) => "pair_max(a, b) - pair_min(a, b)",
        })
    }

    fn expression(&self) -> String {
        let narrowed = |number| self.depths.output.narrowed(self.depths.saturate, number);
        match self.operator {
            Operator::And => "a & b".into(),
            Operator::Or => "a | b".into(),
            Operator::Xor => "a ^ b".into(),
            Operator::Min => "min(a, b)".into(),
            Operator::Max => "max(a, b)".into(),
            Operator::Add => narrowed("a + b"),
            Operator::Subtract => narrowed("a - b"),
            Operator::AbsDiff => "min(iabs(a - b), 32767)".into(),
        }
    }
}
