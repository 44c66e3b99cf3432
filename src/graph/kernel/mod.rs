//! Kernels as objects of a context: the built-in ones, and those that the application and its modules add.

mod catalog;
mod import;
mod module;

use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, ReentrantMutex};

pub use catalog::Catalog;

use super::vendor::Hooks;
use super::{Argument, Pipeup};
use crate::object::{Header, Reference};
use crate::stage::{self, Param};
use crate::types::c::*;
use crate::types::limits::MAX_KERNEL_PARAMETERS;
use crate::types::{Result, bail, ensure};

pub struct Kernel {
    header: Header,
    pub name: CString,
    pub id: vx_enum,
    pub body: Body,
    /// Set once the kernel is finalized, and ready for nodes.
    params: OnceLock<Cow<'static, [Param]>>,
    draft: Mutex<Draft>,
    /// How many nodes use the kernel.
    pub(super) nodes: AtomicUsize,
}

pub enum Body {
    Builtin(&'static stage::Kernel),
    Imported {
        network: Arc<stage::Network>,
        /// The arguments that follow those of a node.
        constants: Vec<Argument>,
    },
    User {
        code: UserKernel,
        /// Keeps the kernel from running on two threads at once.
        turn: ReentrantMutex<()>,
        /// Keeps the kernel's code loaded.
        module: Option<Arc<module::Module>>,
    },
}

pub struct UserKernel {
    pub run: vx_kernel_f,
    pub validator: Validator,
    pub initialize: vx_kernel_initialize_f,
    pub deinitialize: vx_kernel_deinitialize_f,
}

pub enum Validator {
    Whole(vx_kernel_validate_f),
    /// The form of OpenVX 1.0: one call for each parameter.
    Split(vx_kernel_input_validate_f, vx_kernel_output_validate_f),
}

/// What can be changed until the kernel is finalized.
#[derive(Default)]
struct Draft {
    params: Vec<Option<Param>>,
    local_data_size: usize,
    hooks: Hooks,
    pipeup: Pipeup,
    uses_opencl: bool,
}

impl Reference for Kernel {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Kernel {
    pub fn is_finalized(&self) -> bool {
        self.params.get().is_some()
    }

    /// Empty until the kernel is finalized.
    pub fn params(&self) -> &[Param] {
        self.params.get().map_or(&[], |params| params)
    }

    pub fn param_count(&self) -> usize {
        self.params.get().map_or_else(|| self.draft.lock().params.len(), |params| params.len())
    }

    pub fn param(&self, index: usize) -> Result<Param> {
        let drafted = || *self.draft.lock().params.get(index)?;
        match self.params().get(index).copied().or_else(drafted) {
            Some(param) => Ok(param),
            None => bail!(
                VX_ERROR_INVALID_PARAMETERS,
                "the index is {index}; {self} has {} parameters",
                self.param_count()
            ),
        }
    }

    pub fn local_data_size(&self) -> usize {
        self.draft.lock().local_data_size
    }

    fn edit(&self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        ensure!(!self.is_finalized(), VX_ERROR_NOT_SUPPORTED, "{self} is finalized and cannot be changed");
        change(&mut self.draft.lock())
    }

    /// An index past the declared count raises the count, which AMD's modules rely on.
    pub fn set_param(&self, index: usize, param: Param) -> Result<()> {
        let limit = MAX_KERNEL_PARAMETERS;
        ensure!(
            index < limit,
            VX_ERROR_INVALID_PARAMETERS,
            "the index is {index}; the limit is {limit} parameters"
        );
        self.edit(|draft| {
            draft.params.resize(draft.params.len().max(index + 1), None);
            draft.params[index] = Some(param);
            Ok(())
        })
    }

    pub fn set_local_data_size(&self, size: usize) -> Result<()> {
        self.edit(|draft| {
            draft.local_data_size = size;
            Ok(())
        })
    }

    pub fn hooks(&self) -> Hooks {
        self.draft.lock().hooks
    }

    pub fn edit_hooks(&self, change: impl FnOnce(&mut Hooks) -> Result<()>) -> Result<()> {
        self.edit(|draft| change(&mut draft.hooks))
    }

    /// The name of the module that added the kernel.
    pub fn module(&self) -> Option<&CStr> {
        if let Body::User { module, .. } = &self.body { Some(&module.as_ref()?.name) } else { None }
    }

    pub fn pipeup(&self) -> Pipeup {
        self.draft.lock().pipeup
    }

    pub fn set_pipeup(&self, pipeup: Pipeup) -> Result<()> {
        self.edit(|draft| {
            draft.pipeup = pipeup;
            Ok(())
        })
    }

    pub fn uses_opencl(&self) -> bool {
        self.draft.lock().uses_opencl
    }

    pub fn set_uses_opencl(&self, uses_opencl: bool) -> Result<()> {
        self.edit(|draft| {
            draft.uses_opencl = uses_opencl;
            Ok(())
        })
    }

    pub fn finalize(&self) -> Result<()> {
        let draft = self.draft.lock();
        if let Some(missing) = draft.params.iter().position(Option::is_none) {
            bail!(VX_ERROR_INVALID_PARAMETERS, "parameter {missing} of {self} was never added");
        }
        if let (Some(_), index) = draft.hooks.update_buffer {
            let fits = |it: &Param| it.required && !it.is_written() && it.kind == VX_TYPE_IMAGE.raw();
            ensure!(
                draft.params.get(index as usize).copied().flatten().as_ref().is_some_and(fits),
                VX_ERROR_INVALID_PARAMETERS,
                "the buffer update callback of {self} is for parameter {index}; that must be a required input image"
            );
        }
        self.params.get_or_init(|| draft.params.iter().flatten().copied().collect());
        Ok(())
    }
}

/// The name, escaped so that it stays text in a log.
impl std::fmt::Display for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name.to_string_lossy().escape_debug().fmt(f)
    }
}
