//! The back end for HIP, on AMD's platform and on NVIDIA's.

pub mod api;
pub mod compile;
mod interop;
mod queue;

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::NonNull;
use std::sync::Arc;

use api::{Api, Compiler, Named, PORTABLE, Platform, call, fetch};
use hip_runtime_sys::{hipCtx_t, hipDevice_t, hipFunction_t, hipModule_t};

use super::{Allocation, Candidate, Device, Handle, Info, Language, Program, Queue};
use crate::types::{Result, error};

pub fn amd_candidates() -> Result<Vec<Candidate>> {
    candidates(Platform::Amd)
}

pub fn nvidia_candidates() -> Result<Vec<Candidate>> {
    candidates(Platform::Nvidia)
}

fn candidates(platform: Platform) -> Result<Vec<Candidate>> {
    let api: &'static Api = Box::leak(Box::new(Api::open(platform)?));
    // SAFETY: these only ask.
    let count: c_int = unsafe { call!(api, init(0)).and_then(|()| fetch!(api, device_count())) }?;
    let compiler: &'static Compiler = Box::leak(Box::new(Compiler::open(platform)?));
    let candidate = |index| {
        let mut name = [0u8; 256];
        // SAFETY: the name gets less room than there is, so it ends with zero.
        let device = unsafe {
            let device: hipDevice_t = fetch!(api, device(index))?;
            call!(api, device_name(name.as_mut_ptr().cast(), 255, device)).map(|()| device)?
        };
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        let name = format!("HIP, {platform:?}, {name}");
        Ok(Candidate {
            name: name.clone(),
            is_gpu: true,
            is_amd: platform == Platform::Amd,
            origin: (Language::Hip, index as usize),
            open: Box::new(move || Ok(Box::new(Hip::open(api, compiler, device, name)?))),
        })
    };
    (0..count).map(candidate).collect()
}

/// The device's primary context, which the application shares. So it is never reset.
#[derive(Clone, Copy)]
struct Context {
    api: &'static Api,
    raw: hipCtx_t,
}

// SAFETY: a context can be current on any number of threads.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Makes the context current for a moment, and then gives the thread back what it had.
    fn enter<R>(&self, action: impl FnOnce(&Api) -> Result<R>) -> Result<R> {
        // SAFETY: the contexts are live.
        unsafe {
            let before: hipCtx_t = fetch!(self.api, get_context())?;
            if before == self.raw {
                return action(self.api);
            }
            call!(self.api, set_context(self.raw))?;
            let result = action(self.api);
            call!(self.api, set_context(before)).and(result)
        }
    }

    /// # Safety
    /// `create` makes an object that `destroy` destroys.
    unsafe fn own<T>(
        &self,
        destroy: Named<unsafe extern "C" fn(*mut T) -> c_int>,
        create: impl FnOnce(&Api) -> Result<*mut T>,
    ) -> Result<Owned<T>> {
        Ok(Owned { raw: self.enter(create)?, context: *self, destroy: destroy.function })
    }
}

/// An object of the runtime, which is destroyed with this.
struct Owned<T> {
    raw: *mut T,
    context: Context,
    destroy: unsafe extern "C" fn(*mut T) -> c_int,
}

// SAFETY: the runtime's functions are thread-safe.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the promise of `Context::own`.
        drop(self.context.enter(|_| Ok(unsafe { (self.destroy)(self.raw) })));
    }
}

impl Allocation for Owned<c_void> {
    fn handle(&self) -> Handle {
        Handle(self.raw.expose_provenance())
    }
}

struct Kernel {
    function: usize,
    _module: Box<dyn Send + Sync>,
}

impl Program for Kernel {}

struct Hip {
    ordinal: usize,
    context: Context,
    compiler: &'static Compiler,
    options: Vec<String>,
    memory_types: [c_uint; 2],
    info: Info,
}

impl Hip {
    fn open(
        api: &'static Api,
        compiler: &'static Compiler,
        device: hipDevice_t,
        name: String,
    ) -> Result<Self> {
        let ([mut major, mut minor], mut release) = ([0; 2], [0; 2]);
        // SAFETY: each answer has its place.
        let (raw, version, units): (hipCtx_t, c_int, c_int) = unsafe {
            call!(api, capability(&mut major, &mut minor, device))?;
            call!(compiler, version(&mut release[0], &mut release[1]))?;
            (
                fetch!(api, retain_context(device))?,
                fetch!(api, version())?,
                fetch!(api, attribute(api.multiprocessor_count(), device))?,
            )
        };
        let architecture = (api.platform == Platform::Nvidia).then(|| format!("sm_{major}{minor}"));
        let options = compiler.options(architecture.as_deref());
        let identity = format!("{name}\n{major}.{minor}\n{version}\n{release:?}\n{options:?}");
        let info = Info {
            name,
            identity,
            units: units.max(1) as u32,
            is_gpu: true,
            language: Language::Hip,
            prelude: compile::PRELUDE,
        };
        Ok(Self {
            // On both platforms, the handle of a device is its number.
            ordinal: device as usize,
            context: Context { api, raw },
            compiler,
            options,
            memory_types: api.memory_types(version),
            info,
        })
    }
}

impl Device for Hip {
    fn info(&self) -> &Info {
        &self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        // SAFETY: the functions are a pair.
        let memory = unsafe { self.context.own(self.context.api.free, |api| fetch!(api, allocate(bytes))) };
        Ok(Box::new(memory.map_err(|error| error.within(format_args!("{bytes} bytes of device memory")))?))
    }

    fn pinned(&self, bytes: usize) -> Result<(NonNull<u8>, Box<dyn Send + Sync>)> {
        // SAFETY: the functions are a pair.
        let memory = unsafe {
            self.context.own(self.context.api.free_host, |api| fetch!(api, allocate_host(bytes, PORTABLE)))
        }?;
        let start = NonNull::new(memory.raw.cast())
            .ok_or_else(|| error!(VX_ERROR_NO_MEMORY, "pinned memory is NULL"))?;
        Ok((start, Box::new(memory)))
    }

    fn build(&self, source: &str) -> Result<(Arc<dyn Program>, Vec<u8>)> {
        let binary = self.context.enter(|_| self.compiler.build(source, &self.options))?;
        Ok((self.load(&binary)?, binary))
    }

    fn load(&self, binary: &[u8]) -> Result<Arc<dyn Program>> {
        let load = |api: &Api| -> Result<hipModule_t> {
            // SAFETY: the bytes are a whole code object, since the cache checks them.
            unsafe { fetch!(api, load_module(binary.as_ptr().cast())) }
        };
        // SAFETY: the functions are a pair, and the module is live.
        unsafe {
            let module = self.context.own(self.context.api.unload_module, load)?;
            let function: hipFunction_t =
                self.context.enter(|api| fetch!(api, function(module.raw, c"run".as_ptr())))?;
            Ok(Arc::new(Kernel { function: function.expose_provenance(), _module: Box::new(module) }))
        }
    }

    fn queue(&self, is_timed: bool) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::HipQueue::new(self.context, self.memory_types, is_timed)?))
    }
}
