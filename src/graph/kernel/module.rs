//! Libraries of user kernels.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::*;
use crate::object::Context;
use crate::types::{Error, error};

type Entry = unsafe extern "C" fn(vx_context) -> vx_status;

pub struct Module {
    pub name: CString,
    /// An address and a size, which the module keeps here.
    pub data: Mutex<(usize, usize)>,
    publish: Entry,
    unpublish: Option<Entry>,
    /// Absent for a module that is part of the application.
    _library: Option<Library>,
}

#[derive(Default)]
pub struct Modules {
    registered: Mutex<Vec<Arc<Module>>>,
    loaded: Mutex<Vec<Arc<Module>>>,
    /// The modules whose `vxPublishKernels` is running, innermost last, each with its thread.
    publishing: Mutex<Vec<(std::thread::ThreadId, Arc<Module>)>>,
}

fn named(modules: &Mutex<Vec<Arc<Module>>>, name: &CStr) -> Option<Arc<Module>> {
    modules.lock().iter().find(|module| *module.name == *name).cloned()
}

impl Modules {
    /// The module that a kernel added now belongs to.
    pub(super) fn publishing(&self) -> Option<Arc<Module>> {
        let thread = std::thread::current().id();
        self.publishing.lock().iter().rfind(|(owner, _)| *owner == thread).map(|(_, module)| module.clone())
    }
}

impl Module {
    fn open(name: &CStr) -> Result<Self> {
        let file = libloading::library_filename(OsStr::from_bytes(name.to_bytes()));
        let unusable = |cause| error!(VX_ERROR_INVALID_MODULE, "{file:?} cannot be loaded: {cause}");
        // SAFETY: loading runs the module's code, as the application asked. The specification gives the type of
        // the entry points, and they are kept together with the library.
        unsafe {
            let library = Library::open(Some(&file), RTLD_NOW | RTLD_LOCAL).map_err(unusable)?;
            let publish = *library.get::<Entry>(b"vxPublishKernels").map_err(unusable)?;
            let unpublish = library.get::<Entry>(b"vxUnpublishKernels").ok().map(|entry| *entry);
            Ok(Self {
                name: name.into(),
                data: Mutex::default(),
                publish,
                unpublish,
                _library: Some(library),
            })
        }
    }

    fn call(&self, what: &str, entry: Option<Entry>, context: &Context) -> Result<()> {
        // SAFETY: the module provides the function for this argument.
        match entry.map_or(0, |entry| unsafe { entry(context.header().handle.as_ptr()) }) {
            0 => Ok(()),
            status => Err(Error::new(status, format_args!("{what} of {:?} returned {status}", self.name))),
        }
    }
}

impl Catalog {
    pub fn module_count(&self) -> usize {
        self.modules.loaded.lock().len()
    }

    pub fn register(
        &self,
        name: &CStr,
        publish: vx_publish_kernels_f,
        unpublish: vx_unpublish_kernels_f,
    ) -> Result<()> {
        let Some(publish) = publish else {
            bail!(VX_ERROR_INVALID_PARAMETERS, "the publish function of {name:?} is NULL")
        };
        let mut registered = self.modules.registered.lock();
        registered.retain(|module| *module.name != *name);
        registered.push(Arc::new(Module {
            name: name.into(),
            data: Mutex::default(),
            publish,
            unpublish,
            _library: None,
        }));
        Ok(())
    }

    /// Loading a module that is loaded does nothing.
    pub fn load(&self, context: &Context, name: &CStr) -> Result<()> {
        let Modules { registered, loaded, publishing } = &self.modules;
        if named(loaded, name).is_some() {
            return Ok(());
        }
        let module = match named(registered, name) {
            Some(module) => module,
            None => Arc::new(Module::open(name)?),
        };
        loaded.lock().push(module.clone());
        publishing.lock().push((std::thread::current().id(), module.clone()));
        let published = module.call("vxPublishKernels", Some(module.publish), context);
        publishing.lock().retain(|(_, other)| !Arc::ptr_eq(other, &module));
        published.inspect_err(|_| self.forget(&module))
    }

    pub fn module(&self, name: &CStr) -> Result<Arc<Module>> {
        named(&self.modules.loaded, name)
            .ok_or_else(|| error!(VX_ERROR_INVALID_PARAMETERS, "no module {name:?} is loaded"))
    }

    pub fn unload(&self, context: &Context, name: &CStr) -> Result<()> {
        let module = self.module(name)?;
        module.call("vxUnpublishKernels", module.unpublish, context)?;
        self.forget(&module);
        Ok(())
    }

    pub(super) fn unload_all(&self, context: &Context) {
        let loaded = self.modules.loaded.lock().clone();
        for module in loaded.iter().rev() {
            if let Err(error) = self.unload(context, &module.name) {
                context.log(context.header().handle, error.status, &format!("vxReleaseContext: {error}"));
            }
        }
    }

    /// Drops a module and the kernels that it left behind. Its library closes with the last node that uses one.
    fn forget(&self, module: &Arc<Module>) {
        self.modules.loaded.lock().retain(|other| !Arc::ptr_eq(other, module));
        *module.data.lock() = (0, 0);
        self.remove_where(
            |kernel| matches!(&kernel.body, Body::User { module: Some(own), .. } if Arc::ptr_eq(own, module)),
        );
    }
}
