//! What the node constructors and the `vxu` functions share: turning C arguments into those of a kernel.

use std::sync::Arc;

use bytemuck::Pod;

use super::boundary::{Opaque, resolve_in};
use crate::graph::{Argument, Catalog, Graph, Node, run_immediate};
use crate::object::{Context, Data, Reference};
use crate::types::c::*;
use crate::types::{ItemType, Result};

/// A C argument that can be passed to a kernel.
pub trait Passed {
    fn argument(&self, context: &Arc<Context>) -> Result<Option<Argument>>;
}

/// A handle of any kind. NULL leaves the parameter unset.
impl<H: Opaque> Passed for *mut H {
    fn argument(&self, context: &Arc<Context>) -> Result<Option<Argument>> {
        (!self.is_null())
            .then(|| Argument::new(resolve_in(context, self.cast::<_vx_reference>())?))
            .transpose()
    }
}

/// An object that the function made itself, for example to read a result from.
impl Passed for Arc<Data> {
    fn argument(&self, _: &Arc<Context>) -> Result<Option<Argument>> {
        Ok(Some(self.clone().into()))
    }
}

/// A plain value, which becomes a scalar of this type.
pub struct Plain<T>(pub vx_type_e, pub T);

impl<T: Pod> Plain<T> {
    pub fn scalar(&self, context: &Arc<Context>) -> Result<Arc<Data>> {
        Data::scalar(context, ItemType::of(self.0), bytemuck::bytes_of(&self.1))
    }
}

impl<T: Pod> Passed for Plain<T> {
    fn argument(&self, context: &Arc<Context>) -> Result<Option<Argument>> {
        self.scalar(context)?.argument(context)
    }
}

/// An enumerator, which becomes a scalar of `VX_TYPE_ENUM`.
pub fn choice(value: vx_enum) -> Plain<vx_enum> {
    Plain(VX_TYPE_ENUM, value)
}

/// The number of a kernel: a member of `vx_kernel_e`, or a plain constant for one of an extension.
pub trait KernelId {
    fn id(self) -> vx_enum;
}

impl KernelId for vx_kernel_e {
    fn id(self) -> vx_enum {
        self.raw()
    }
}

impl KernelId for vx_enum {
    fn id(self) -> vx_enum {
        self
    }
}

fn arguments(context: &Arc<Context>, passed: &[&dyn Passed]) -> Result<Vec<Option<Argument>>> {
    let convert = |(index, passed): (usize, &&dyn Passed)| {
        passed.argument(context).map_err(|error| error.within(format_args!("parameter {index}")))
    };
    passed.iter().enumerate().map(convert).collect()
}

/// Adds a node with all its arguments, in the kernel's order.
pub fn node(graph: &Arc<Graph>, kernel: impl KernelId, passed: &[&dyn Passed]) -> Result<Arc<Node>> {
    let context = graph.header().context();
    graph.add_node(Catalog::of(context).by_id(context, kernel.id())?, arguments(context, passed)?)
}

/// Runs a kernel at once, with the context's border mode.
pub fn immediate(context: &Arc<Context>, kernel: impl KernelId, passed: &[&dyn Passed]) -> Result<()> {
    run_immediate(context, kernel.id(), arguments(context, passed)?)
}
