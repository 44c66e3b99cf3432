//! A handle to one parameter of a kernel or of a node.

use std::ffi::CString;
use std::sync::Arc;

use super::{Kernel, Node};
use crate::object::{Header, Reference, register};
use crate::stage::{Desc, Param};
use crate::types::Result;
use crate::types::c::VX_TYPE_PARAMETER;

pub struct Parameter {
    header: Header,
    pub index: usize,
    pub param: Param,
    /// What an imported kernel needs its argument to be.
    pub wanted: Option<Desc>,
    /// Absent for a parameter of a kernel.
    pub node: Option<Arc<Node>>,
}

impl Reference for Parameter {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Parameter {
    pub fn of_kernel(kernel: &Kernel, index: usize) -> Result<Arc<Self>> {
        Self::new(kernel, None, index)
    }

    pub fn of_node(node: &Arc<Node>, index: usize) -> Result<Arc<Self>> {
        Self::new(&node.kernel, Some(node.clone()), index)
    }

    fn new(kernel: &Kernel, node: Option<Arc<Node>>, index: usize) -> Result<Arc<Self>> {
        let (param, terminal) = (kernel.param(index)?, kernel.terminal(index));
        let wanted = terminal.map(|terminal| terminal.desc.into());
        let parameter = register(kernel.header().context(), VX_TYPE_PARAMETER, |header| Self {
            header,
            index,
            param,
            wanted,
            node,
        });
        if let Some(terminal) = terminal {
            parameter.header.set_name(&CString::new(&*terminal.name).unwrap_or_default());
        }
        Ok(parameter)
    }
}
