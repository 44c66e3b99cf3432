//! What kernels expand into: operations over numbered values.

use std::fmt;

use smallvec::SmallVec;

use super::{AnyRowStage, AnyTask, Border, Desc, Describes, Footprint, ImageDesc, Operand, Shader, View};
use crate::types::{MAX_PLANES, Rect};

/// A data object of the application, or a temporary of a kernel.
pub type OperandId = usize;

pub struct OperandInfo {
    pub desc: Desc,
    /// The operands that a container holds.
    pub items: Vec<OperandId>,
}

/// One part of an operand. Each plane of an image is a value of its own, so that unread planes are never computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    pub fn new(operand: OperandId, part: usize) -> Self {
        Self((operand * MAX_PLANES + part) as u32)
    }

    pub fn operand(self) -> OperandId {
        self.index() / MAX_PLANES
    }

    pub fn part(self) -> usize {
        self.index() % MAX_PLANES
    }

    /// A place in tables of [`Program::value_count`] entries.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.operand())?;
        if self.part() > 0 { write!(f, ".{}", self.part()) } else { Ok(()) }
    }
}

/// An input of an operation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Read {
    pub value: Value,
    pub footprint: Footprint,
    pub border: Border,
}

impl Read {
    pub fn whole(value: Value) -> Self {
        Self { value, footprint: Footprint::Whole, border: Border::Undefined }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Ports {
    pub reads: SmallVec<[Read; 3]>,
    pub writes: SmallVec<[Value; 3]>,
}

impl Ports {
    /// Gives the output planes their valid region: the stage's own, or else what the footprints imply.
    pub fn mark_valid(&self, views: &mut [View], own: Option<Rect>) {
        for value in &self.writes {
            let Some(&output) = views[value.index()].plane() else { continue };
            let implied = self.reads.iter().filter(|_| own.is_none()).filter_map(|read| {
                let input = &views[read.value.index()];
                Some(read.footprint.valid(input.valid, input.plane()?, read.border, &output))
            });
            views[value.index()].valid =
                implied.chain(own).fold(output.bounds(), |valid, rect| valid.intersect(&rect));
        }
    }
}

pub enum Body {
    Rows(Box<dyn AnyRowStage>),
    Task(Box<dyn AnyTask>),
    Shader(Box<Shader>),
    /// The output becomes the input. The compiler removes this where it can.
    Copy,
    /// Code of the application, which only the graph knows how to call. The number is the graph's own.
    Foreign(usize),
}

pub struct Op {
    /// Which node of the graph this came from.
    pub origin: usize,
    pub ports: Ports,
    pub body: Body,
}

impl Op {
    pub fn name(&self) -> &'static str {
        match &self.body {
            Body::Rows(stage) => stage.name(),
            Body::Task(task) => task.name(),
            Body::Shader(shader) => shader.stage.name(),
            Body::Copy => "Copy",
            Body::Foreign(_) => "Foreign",
        }
    }

    pub fn shader(&self) -> Option<&Shader> {
        if let Body::Shader(shader) = &self.body { Some(shader) } else { None }
    }

    /// Every value that the operation reads, and whether it does so on the GPU.
    pub fn inputs(&self) -> impl Iterator<Item = (Value, bool)> {
        let on_gpu = self.shader().map_or(0, |shader| shader.inputs.len());
        self.ports.reads.iter().enumerate().map(move |(index, read)| (read.value, index < on_gpu))
    }
}

#[derive(Default)]
pub struct Program {
    pub operands: Vec<OperandInfo>,
    /// Every operation comes after those that write its inputs.
    pub ops: Vec<Op>,
}

impl Program {
    pub fn value_count(&self) -> usize {
        self.operands.len() * MAX_PLANES
    }

    pub fn plane(&self, value: Value) -> Option<ImageDesc> {
        self.operands[value.operand()].desc.plane(value.part())
    }

    /// The description of a value on its own: a plane counts as an image.
    pub fn desc(&self, value: Value) -> Desc {
        self.plane(value).map_or(self.operands[value.operand()].desc, Desc::Image)
    }

    /// A new operand that only the plan knows.
    pub fn temporary<D: Describes>(&mut self, desc: D) -> Operand<D> {
        self.operands.push(OperandInfo { desc: desc.into(), items: Vec::new() });
        Operand { value: Value::new(self.operands.len() - 1, 0), desc }
    }

    /// The values that make up an operand, or the items of a container.
    pub fn values(&self, operand: OperandId) -> Vec<Value> {
        let OperandInfo { desc, items } = &self.operands[operand];
        let own = (0..desc.parts()).map(|part| Value::new(operand, part));
        own.chain(items.iter().flat_map(|&item| self.values(item))).collect()
    }
}
