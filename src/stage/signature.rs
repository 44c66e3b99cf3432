//! How a kernel presents itself to the rest of the library.

use super::Node;
use crate::types::Result;
use crate::types::c::{CEnum, VX_KERNEL_MOVE, VX_KERNEL_SWAP, vx_enum, vx_type_e};

/// A built-in kernel.
pub struct Kernel {
    pub name: &'static str,
    pub id: vx_enum,
    pub params: &'static [Param],
    /// Validates a node's arguments, settles its outputs, and adds the stages that compute them.
    pub expand: fn(&mut Node) -> Result<()>,
}

impl Kernel {
    /// Whether its two arguments exchange their contents, which is beyond a stage.
    pub fn exchanges(&self) -> bool {
        [VX_KERNEL_SWAP.raw(), VX_KERNEL_MOVE.raw()].contains(&self.id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Input,
    Output,
    /// Read and then written: see [`Node::previous`].
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Param {
    /// For messages. Parameters of user kernels have none.
    pub name: &'static str,
    pub direction: Direction,
    /// A kind of data object, `VX_TYPE_REFERENCE` for any, or the item type of a scalar.
    pub kind: vx_enum,
    pub required: bool,
}

impl Param {
    /// The commonest signature.
    pub const IMAGE_TO_IMAGE: &[Self] =
        &[Self::input("input", vx_type_e::VX_TYPE_IMAGE), Self::output("output", vx_type_e::VX_TYPE_IMAGE)];

    const fn new(name: &'static str, direction: Direction, kind: vx_type_e) -> Self {
        Self { name, direction, kind: kind as vx_enum, required: true }
    }

    pub const fn input(name: &'static str, kind: vx_type_e) -> Self {
        Self::new(name, Direction::Input, kind)
    }

    pub const fn output(name: &'static str, kind: vx_type_e) -> Self {
        Self::new(name, Direction::Output, kind)
    }

    pub const fn both(name: &'static str, kind: vx_type_e) -> Self {
        Self::new(name, Direction::Both, kind)
    }

    pub const fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    pub fn is_written(&self) -> bool {
        self.direction != Direction::Input
    }

    /// `parameter 2 (policy)`.
    pub fn label(&self, index: usize) -> String {
        match self.name {
            "" => format!("parameter {index}"),
            name => format!("parameter {index} ({name})"),
        }
    }
}
