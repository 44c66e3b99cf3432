//! Every call from a node into the application: validators, the life cycle of a user kernel, and callbacks.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::argument::{Argument, handles};
use super::kernel::Body;
use super::{Node, UserKernel, Validator};
use crate::gpu::Gpu;
use crate::object::{Access, Data, MetaFormat, Reference, ValidRegion};
use crate::stage::{Buffer, Desc, Direction};
use crate::types::c::*;
use crate::types::{Error, Rect, Result, bail, ensure};

pub(super) struct UserState {
    initialized: bool,
    /// While `initialize` or `deinitialize` runs.
    setting_up: bool,
    local_size: usize,
    /// An address, kept as a number so that nodes can be shared between threads.
    local_pointer: usize,
    /// The local data, if the library provides it.
    local_buffer: Option<Buffer>,
    /// By parameter.
    valid_regions: Vec<Option<ValidRegion>>,
    /// The parameters whose device buffers the node provides.
    user_buffers: Vec<usize>,
}

impl UserState {
    pub fn new(local_size: usize) -> Self {
        let (initialized, setting_up) = (false, false);
        Self {
            initialized,
            setting_up,
            local_size,
            local_pointer: 0,
            local_buffer: None,
            valid_regions: Vec::new(),
            user_buffers: Vec::new(),
        }
    }

    fn provide_local_data(&mut self) -> Result<()> {
        if self.local_size > 0 && self.local_pointer == 0 {
            self.local_pointer =
                self.local_buffer.insert(Buffer::new(self.local_size)?).base().expose_provenance();
        }
        Ok(())
    }
}

pub(super) fn check(what: &str, status: vx_status) -> Result<()> {
    match vx_status_e::from_raw(status) {
        Some(VX_SUCCESS) => Ok(()),
        Some(name) => Err(Error::new(status, format_args!("{what} returned {name:?}"))),
        None => Err(Error::new(status, format_args!("{what} returned {status}"))),
    }
}

/// The images of an argument: itself, or the items of a container.
fn images(argument: &Option<Argument>) -> impl Iterator<Item = &Arc<Data>> {
    let data = argument.as_ref().and_then(Argument::binding).map(|binding| binding.current());
    let all = data.into_iter().flat_map(|data| std::iter::once(data).chain(data.items()));
    all.filter(|data| data.header().kind == VX_TYPE_IMAGE)
}

impl Node {
    pub(super) fn handle(&self) -> vx_node {
        self.header().handle.as_ptr()
    }

    /// Gives `call` a user kernel's functions, on one thread at a time and with the graph's virtual data open.
    pub(super) fn enter(&self, mut call: impl FnMut(&UserKernel) -> Result<()>) -> Result<()> {
        let Body::User { code, turn, .. } = &self.kernel.body else { return Ok(()) };
        let _turn = turn.lock();
        self.scope.enter(|| match Gpu::present().filter(|_| self.kernel.hooks().may_use_device()) {
            Some(gpu) => gpu.interop().enter(&mut || call(code)),
            None => call(code),
        })
    }

    pub(super) fn call(
        &self,
        what: &str,
        function: vx_kernel_f,
        arguments: &[Option<Argument>],
    ) -> Result<()> {
        let handles = handles(arguments);
        // SAFETY: the application provided the function for these arguments.
        check(
            what,
            function.map_or(0, |function| unsafe {
                function(self.handle(), handles.as_ptr(), handles.len() as u32)
            }),
        )
    }

    /// Runs a user kernel's validator, and returns what it asks of each output.
    pub(super) fn validate(&self, arguments: &[Option<Argument>]) -> Result<Vec<Option<Desc>>> {
        let params = self.kernel.params();
        let meta = |(argument, param): (&Option<Argument>, &crate::stage::Param)| {
            let kind = argument
                .as_ref()
                .map_or(vx_type_e::from_raw(param.kind), |it| Some(it.object().header().kind));
            // Validators often describe an optional output without looking whether it is there.
            let blank = kind.and_then(MetaFormat::blank).or(MetaFormat::blank(VX_TYPE_SCALAR))?;
            param.is_written().then(|| MetaFormat::new(self.header().context(), blank))
        };
        let metas: Vec<_> = arguments.iter().zip(params).map(meta).collect();
        let handle = |meta: &Option<Arc<MetaFormat>>| {
            meta.as_ref().map_or(null_mut(), |meta| meta.header().handle.as_ptr())
        };
        let (mut meta_handles, handles): (Vec<vx_meta_format>, _) =
            (metas.iter().map(handle).collect(), handles(arguments));
        self.user.lock().provide_local_data()?;

        // SAFETY: the application provided the functions for these arguments.
        self.enter(|code| unsafe {
            match code.validator {
                Validator::Whole(validate) => {
                    let (count, metas) = (handles.len() as u32, meta_handles.as_mut_ptr());
                    check(
                        "the validator",
                        validate
                            .map_or(0, |validate| validate(self.handle(), handles.as_ptr(), count, metas)),
                    )
                }
                Validator::Split(input, output) => {
                    let present = |written| {
                        (0..params.len()).filter(move |&i| {
                            arguments[i].is_some() && (params[i].direction == Direction::Output) == written
                        })
                    };
                    for index in present(false) {
                        let status = input.map_or(0, |validate| validate(self.handle(), index as u32));
                        check(&format!("the validator of parameter {index}"), status)?;
                    }
                    present(true).try_for_each(|index| {
                        let status = output
                            .map_or(0, |validate| validate(self.handle(), index as u32, meta_handles[index]));
                        check(&format!("the validator of parameter {index}"), status)
                    })
                }
            }
        })?;

        self.user.lock().valid_regions =
            metas.iter().map(|meta| *meta.as_ref()?.valid_region.lock()).collect();
        let provides =
            |&index: &usize| metas[index].as_ref().is_some_and(|meta| meta.has_user_buffer.load(Relaxed));
        self.user.lock().user_buffers = (0..metas.len()).filter(provides).collect();
        Ok(metas.iter().map(|meta| Some(*meta.as_ref()?.desc.lock())).collect())
    }

    fn set_up(&self, what: &str, function: impl Fn(&UserKernel) -> vx_kernel_f) -> Result<()> {
        let arguments = self.setup.lock().arguments.clone();
        self.user.lock().setting_up = true;
        let result = self.enter(|code| self.call(what, function(code), &arguments));
        self.user.lock().setting_up = false;
        result
    }

    pub(super) fn initialize(&self) -> Result<()> {
        if self.is_user_node() {
            self.set_up("the initializer", |code| code.initialize)?;
            let mut user = self.user.lock();
            user.initialized = true;
            user.provide_local_data()?;
        }
        Ok(())
    }

    /// Does nothing unless the node is initialized. A failure cannot stop the caller, so it is only logged.
    pub(super) fn deinitialize(&self) {
        if std::mem::take(&mut self.user.lock().initialized) {
            if let Err(error) = self.set_up("the deinitializer", |code| code.deinitialize) {
                self.header().context().log(self.header().handle, error.status, &format!("{self}: {error}"));
            }
            *self.user.lock() = UserState::new(self.kernel.local_data_size());
            *self.priming.lock() = Default::default();
        }
    }

    pub(super) fn run(&self, arguments: &[Option<Argument>]) -> Result<()> {
        self.run_as(arguments, |code| {
            self.pipe_up(arguments, |arguments| self.call("the kernel", code.run, arguments))
        })
    }

    /// Runs the node, with `work` in the place of its kernel's function.
    pub(super) fn run_as(
        &self,
        arguments: &[Option<Argument>],
        mut work: impl FnMut(&UserKernel) -> Result<()>,
    ) -> Result<()> {
        self.enter(|code| self.mark_valid_regions(arguments).and_then(|()| work(code)))
    }

    /// Runs the node on the processor, where its kernel may use addresses that it has kept.
    pub(super) fn run_on_host(&self, arguments: &[Option<Argument>]) -> Result<()> {
        for (argument, param) in arguments.iter().zip(self.kernel.params()) {
            let access = if param.is_written() { Access::Change } else { Access::Read };
            argument
                .iter()
                .filter_map(Argument::binding)
                .try_for_each(|it| it.current().await_host_copy(access))?;
        }
        self.run(arguments)
    }

    pub(super) fn user_buffers(&self) -> Vec<usize> {
        self.user.lock().user_buffers.clone()
    }

    /// Whether the initializer may have kept the object's address, or verification have chosen its device buffer.
    pub(super) fn is_tied_to(&self, data: &Data) -> bool {
        let Body::User { code, .. } = &self.kernel.body else { return false };
        let is_arranged =
            data.scope.is_some() && self.kernel.hooks().may_use_device() || data.takes_user_buffer();
        is_arranged || code.initialize.is_some() && data.is_exposed()
    }

    /// Resets the valid region of each output, or sets it as the validator said.
    fn mark_valid_regions(&self, arguments: &[Option<Argument>]) -> Result<()> {
        let params = self.kernel.params();
        for (index, output) in arguments.iter().enumerate().filter(|(index, _)| params[*index].is_written()) {
            let bounds = |image: &Data| image.desc().plane(0).map_or(Rect::default(), |plane| plane.bounds());
            let Some(rule) = self.user.lock().valid_regions.get(index).copied().flatten() else {
                images(output).for_each(|image| image.written(bounds(image)));
                continue;
            };
            let inputs =
                arguments.iter().zip(params).filter(|(_, param)| param.direction != Direction::Output);
            let inputs: Vec<_> =
                inputs.flat_map(|(argument, _)| images(argument)).map(|image| image.valid()).collect();
            let mut outputs: Vec<_> = images(output).map(|image| bounds(image)).collect();
            match rule {
                ValidRegion::Callback(callback) => {
                    let input_pointers: Vec<_> = inputs.iter().map(std::ptr::from_ref).collect();
                    let output_pointers: Vec<_> = outputs.iter_mut().map(std::ptr::from_mut).collect();
                    // SAFETY: the application provided the function for these arguments.
                    let status = callback.map_or(0, |callback| unsafe {
                        callback(
                            self.handle(),
                            index as u32,
                            input_pointers.as_ptr(),
                            output_pointers.as_ptr(),
                        )
                    });
                    check("the valid-region callback", status)?;
                }
                ValidRegion::Delta(delta) => {
                    for valid in &mut outputs {
                        *valid =
                            inputs.iter().fold(*valid, |common, input| common.intersect(input)).moved(&delta);
                    }
                }
            }
            images(output)
                .zip(outputs)
                .for_each(|(image, valid)| image.written(bounds(image).intersect(&valid)));
        }
        Ok(())
    }

    pub(super) fn call_back(&self) -> Result<()> {
        let Some(callback) = self.callback() else { return Ok(()) };
        // SAFETY: the application provided the function for this argument.
        let action = self.scope.enter(|| unsafe { callback(self.handle()) });
        ensure!(
            action != VX_ACTION_ABANDON.raw(),
            VX_ERROR_GRAPH_ABANDONED,
            "its callback abandoned the graph"
        );
        Ok(())
    }

    pub fn is_user_node(&self) -> bool {
        matches!(self.kernel.body, Body::User { .. })
    }

    /// Whether the node makes the whole of its output images valid, whatever the valid regions of its inputs.
    pub fn resets_valid_region(&self) -> bool {
        match self.is_user_node() {
            true => self.user.lock().valid_regions.iter().all(Option::is_none),
            false => matches!(
                vx_kernel_e::from_raw(self.kernel.id),
                Some(VX_KERNEL_WARP_AFFINE | VX_KERNEL_WARP_PERSPECTIVE | VX_KERNEL_REMAP)
            ),
        }
    }

    pub fn local_data(&self) -> (*mut c_void, usize) {
        let user = self.user.lock();
        (std::ptr::with_exposed_provenance_mut(user.local_pointer), user.local_size)
    }

    pub fn set_local_data(&self, pointer: Option<*mut c_void>, size: Option<usize>) -> Result<()> {
        let mut user = self.user.lock();
        if !user.setting_up {
            bail!(
                VX_ERROR_NOT_SUPPORTED,
                "local data can be set only by the kernel's initializer and deinitializer"
            );
        }
        ensure!(
            user.local_buffer.is_none(),
            VX_ERROR_NOT_SUPPORTED,
            "the library provides this node's local data"
        );
        user.local_pointer = pointer.map_or(user.local_pointer, <*mut c_void>::expose_provenance);
        user.local_size = size.unwrap_or(user.local_size);
        Ok(())
    }
}
