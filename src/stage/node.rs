//! A node as its kernel sees it at verification: arguments to check, outputs to settle and stages to add.

use std::fmt::{Debug, Display};

use bytemuck::Pod;

use super::*;
use crate::types::c::*;
use crate::types::{Error, Format, ItemType, Result, either, error};

pub struct Node<'a> {
    pub border: Border,
    pub program: &'a mut Program,
    pub origin: usize,
    pub params: &'a [Param],
    pub arguments: &'a [Option<OperandId>],
    /// What a bidirectional argument holds before the node runs.
    pub previous: &'a [Option<OperandId>],
    /// Reads an operand's bytes, and makes the plan depend on their staying the same.
    pub contents: &'a mut dyn FnMut(OperandId) -> Result<Vec<u8>>,
}

/// Checking the arguments. Every failure names the parameter.
impl Node<'_> {
    /// An error about one parameter, whose message goes on like `is 7; it must be 3 or 5`.
    pub fn reject(&self, index: usize, status: vx_status_e, complaint: impl Display) -> Error {
        Error::new(status.raw(), format_args!("{} {complaint}", self.params[index].label(index)))
    }

    /// Passes if `value`, which is some property of a parameter, is one of those allowed.
    pub fn require<T: PartialEq + Debug>(
        &self,
        index: usize,
        status: vx_status_e,
        (property, value): (&str, T),
        allowed: &[T],
    ) -> Result<()> {
        if allowed.contains(&value) {
            return Ok(());
        }
        Err(self.reject(
            index,
            status,
            format_args!("has {property} {value:?}; it must be {}", either(allowed)),
        ))
    }

    /// Whether an optional argument is present.
    pub fn has(&self, index: usize) -> bool {
        self.arguments[index].is_some()
    }

    fn operand<D: Describes>(&self, id: OperandId) -> Option<Operand<D>> {
        let desc = *D::within(&self.program.operands[id].desc)?;
        Some(Operand { value: Value::new(id, 0), desc })
    }

    /// An argument of any kind. An output may still have open fields.
    pub fn any(&self, index: usize) -> Result<Operand<Desc>> {
        let id =
            self.arguments[index].ok_or_else(|| self.reject(index, VX_ERROR_NOT_SUFFICIENT, "is not set"))?;
        Ok(Operand { value: Value::new(id, 0), desc: self.program.operands[id].desc })
    }

    /// An argument of a known kind. An output may still have open fields.
    pub fn get<D: Describes>(&self, index: usize) -> Result<Operand<D>> {
        let any = self.any(index)?;
        self.operand(any.value.operand()).ok_or_else(|| {
            self.reject(
                index,
                VX_ERROR_INVALID_TYPE,
                format_args!("is {}; it must be {:?}", any.desc, D::KIND),
            )
        })
    }

    /// An input image in one of these formats.
    pub fn image(&self, index: usize, formats: &[Format]) -> Result<Image> {
        let image: Image = self.get(index)?;
        self.require(index, VX_ERROR_INVALID_FORMAT, ("format", image.format), formats)?;
        Ok(image)
    }

    /// An input image that must also have the size of another.
    pub fn image_like(&self, index: usize, like: &ImageDesc, formats: &[Format]) -> Result<Image> {
        let image = self.image(index, formats)?;
        self.require(index, VX_ERROR_INVALID_DIMENSION, ("size", image.size()), &[like.size()])?;
        Ok(image)
    }

    /// What a bidirectional image holds before the node runs.
    pub fn previous(&self, index: usize) -> Image {
        self.previous[index].and_then(|id| self.operand(id)).expect("the parameter is a bidirectional image")
    }

    /// The levels of a pyramid.
    pub fn levels(&self, pyramid: &Operand<PyramidDesc>) -> Vec<Image> {
        self.program.operands[pyramid.value.operand()]
            .items
            .iter()
            .filter_map(|&id| self.operand(id))
            .collect()
    }

    /// A scalar that the stage reads at each run.
    pub fn scalar(&self, index: usize, item: vx_type_e) -> Result<Operand<ScalarDesc>> {
        let scalar = self.get::<ScalarDesc>(index)?;
        self.require(index, VX_ERROR_INVALID_TYPE, ("type", scalar.item), &[ItemType::of(item)])?;
        Ok(scalar)
    }

    /// The bytes of an argument that decides which stages there are. When they change, the next run compiles the
    /// graph again; so they cannot be a result of the same graph.
    pub fn constant_bytes(&mut self, index: usize) -> Result<Vec<u8>> {
        let id = self.any(index)?.value.operand();
        (self.contents)(id).map_err(|error| error.within(self.params[index].label(index)))
    }

    /// The value of a scalar, on the terms of [`Node::constant_bytes`].
    pub fn constant<T: Pod>(&mut self, index: usize, item: vx_type_e) -> Result<T> {
        self.scalar(index, item)?;
        Ok(bytemuck::pod_read_unaligned(&self.constant_bytes(index)?))
    }

    /// The value of a scalar that selects one of these enumerators, on the terms of [`Node::constant_bytes`].
    pub fn choice<E: CEnum>(&mut self, index: usize, allowed: &[E]) -> Result<E> {
        let raw: vx_enum = self.constant(index, VX_TYPE_ENUM)?;
        E::from_raw(raw).filter(|choice| allowed.contains(choice)).ok_or_else(|| {
            self.reject(
                index,
                VX_ERROR_INVALID_VALUE,
                format_args!("is {raw:#x}; it must be {}", either(allowed)),
            )
        })
    }
}

/// Settling the outputs.
impl Node<'_> {
    /// An output of any kind that must be `wanted`. Fields left open in `wanted` are taken from the argument.
    pub fn output_any(&mut self, index: usize, wanted: Desc) -> Result<Operand<Desc>> {
        let id = self.any(index)?.value.operand();
        self.settle(id, wanted).map_err(|error| error.within(self.params[index].label(index)))?;
        self.any(index)
    }

    fn settle(&mut self, id: OperandId, wanted: Desc) -> Result<()> {
        let operand = &mut self.program.operands[id];
        operand.desc = operand.desc.settle(wanted)?;
        if let Desc::Pyramid(pyramid) = operand.desc {
            operand
                .items
                .clone()
                .into_iter()
                .zip(pyramid.images())
                .try_for_each(|(level, image)| self.settle(level, image.into()))?;
        }
        Ok(())
    }

    /// As [`Node::output_any`], for a known kind.
    pub fn output<D: Describes>(&mut self, index: usize, wanted: D) -> Result<Operand<D>> {
        self.output_any(index, wanted.into())?;
        self.get(index)
    }

    /// An output image of the size of `like`, in one of these formats. A formatless virtual image takes the first.
    pub fn output_like(&mut self, index: usize, like: &ImageDesc, formats: &[Format]) -> Result<Image> {
        let format = match self.get::<ImageDesc>(index)?.format {
            Format::Virt => formats[0],
            _ => self.image(index, formats)?.format,
        };
        self.output(index, like.with_format(format))
    }

    pub fn output_scalar(&mut self, index: usize, item: vx_type_e) -> Result<Operand<ScalarDesc>> {
        self.output(index, ScalarDesc { item: ItemType::of(item) })
    }

    /// A scalar for [`Outputs::set_count`]: a `vx_size`, or a `vx_uint32` as before OpenVX 1.1.
    pub fn output_count(&mut self, index: usize) -> Result<Operand<ScalarDesc>> {
        let is_narrow = self.get::<ScalarDesc>(index)?.item == VX_TYPE_UINT32;
        self.output_scalar(index, if is_narrow { VX_TYPE_UINT32 } else { VX_TYPE_SIZE })
    }

    /// Data that passes between the node's own stages. An image between fused stages is only ever a few rows.
    pub fn temporary<D: Describes>(&mut self, desc: D) -> Operand<D> {
        self.program.temporary(desc)
    }
}

/// Adding the stages, each after those that it reads from. A stage finds its data by position in `reads` and
/// `writes`, and must write all of each output.
impl Node<'_> {
    fn push(&mut self, body: Body, reads: &[Read], writes: &[Value]) {
        let ports = Ports { reads: reads.into(), writes: writes.into() };
        self.program.ops.push(Op { origin: self.origin, ports, body });
    }

    /// Adds a stage over rows. The planes among its outputs have one size. A reduction, which has none, runs over
    /// the rows of its first input.
    pub fn rows(&mut self, stage: impl RowStage, reads: &[Read], writes: &[Value]) {
        self.push(Body::Rows(Box::new(stage)), reads, writes);
    }

    /// Adds a stage that sees its data whole.
    pub fn task(&mut self, task: impl Task, reads: &[Value], writes: &[Value]) {
        let reads: Vec<_> = reads.iter().copied().map(Read::whole).collect();
        self.push(Body::Task(Box::new(task)), &reads, writes);
    }

    /// Copies one value, such as a plane, to another of the same layout.
    pub fn copy(&mut self, from: Value, to: Value) -> Result<()> {
        let layout = |value| Layout::of(&self.program.desc(value), 0);
        if layout(from) != layout(to) {
            let (from, to) = (self.program.desc(from), self.program.desc(to));
            return Err(error!(VX_ERROR_INVALID_DIMENSION, "{from} cannot be copied to {to}"));
        }
        let footprint = if self.program.plane(from).is_some() { Footprint::POINT } else { Footprint::Whole };
        self.push(Body::Copy, &[Read { footprint, ..Read::whole(from) }], &[to]);
        Ok(())
    }
}
