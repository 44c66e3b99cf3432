//! A kernel's typed handles to the operands of a program.

use std::ops::Deref;

use super::{Border, Footprint, ImageDesc, Radius, Read, Value};

/// An argument or a temporary. It dereferences to its description.
#[derive(Debug, Clone, Copy)]
pub struct Operand<D> {
    /// The first part.
    pub value: Value,
    pub desc: D,
}

pub type Image = Operand<ImageDesc>;

impl<D> Deref for Operand<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.desc
    }
}

impl<D> Operand<D> {
    /// As an input that the stage sees whole, through [`Inputs`](super::Inputs).
    pub fn whole(&self) -> Read {
        Read::whole(self.value)
    }

    /// As an input of which each output pixel needs the same pixel.
    pub fn point(&self) -> Read {
        Read { footprint: Footprint::POINT, ..self.whole() }
    }
}

impl Image {
    /// One plane, as an image of its own.
    pub fn plane(&self, index: usize) -> Self {
        Self { value: Value::new(self.value.operand(), index), desc: self.desc.plane(index) }
    }

    /// As an input of which each output pixel needs the pixels up to `x` columns and `y` rows away.
    pub fn window(&self, x: u32, y: u32, border: Border) -> Read {
        Read { value: self.value, footprint: Footprint::Window(Radius { x, y }), border }
    }

    /// As an input that a shader reads at any place, with this border.
    pub fn anywhere(&self, border: Border) -> Read {
        Read { border, ..self.whole() }
    }

    /// As an input of which `from` rows make `to` rows of the output: see [`Footprint::Scale`].
    pub fn scaled(&self, from: u32, to: u32, radius: Radius, border: Border) -> Read {
        Read { value: self.value, footprint: Footprint::Scale { from, to, radius }, border }
    }
}
