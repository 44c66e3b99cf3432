//! The kernels that a context offers.

use std::ffi::CStr;
use std::sync::atomic::Ordering::Relaxed;

use super::module::Modules;
use super::*;
use crate::kernels;
use crate::object::{Attachment, Context, register};
use crate::types::error;

#[derive(Default)]
pub struct Catalog {
    /// Those that were added. Each takes precedence over a built-in kernel of its name or number.
    added: Mutex<Vec<Arc<Kernel>>>,
    /// The built-in kernels that have been asked for.
    builtin: Mutex<Vec<Arc<Kernel>>>,
    pub(super) modules: Modules,
}

impl Attachment for Catalog {
    fn detach(&self, context: &Arc<Context>) {
        self.unload_all(context);
    }
}

impl Catalog {
    pub fn of(context: &Context) -> Arc<Self> {
        context.attachment(Self::default)
    }

    pub fn by_id(&self, context: &Arc<Context>, id: vx_enum) -> Result<Arc<Kernel>> {
        let found = self.find(context, |_, known| known == id);
        found.ok_or_else(|| error!(VX_ERROR_INVALID_PARAMETERS, "no kernel has the number {id:#x}"))
    }

    /// As in MIVisionX, the name of a standard kernel may lack its prefix.
    pub fn by_name(&self, context: &Arc<Context>, name: &CStr) -> Result<Arc<Kernel>> {
        let wanted = name.to_bytes();
        let short =
            || self.find(context, |known, _| known.strip_prefix(b"org.khronos.openvx.") == Some(wanted));
        self.find(context, |known, _| known == wanted).or_else(short).ok_or_else(|| {
            match wanted.starts_with(b"com.amd.openvx.") {
                true => error!(
                    VX_ERROR_NOT_SUPPORTED,
                    "{name:?} is one of MIVisionX's private kernels, which FerroVX does not have; use a standard kernel"
                ),
                false => error!(VX_ERROR_INVALID_PARAMETERS, "no kernel has the name {name:?}"),
            }
        })
    }

    fn find(&self, context: &Arc<Context>, matches: impl Fn(&[u8], vx_enum) -> bool) -> Option<Arc<Kernel>> {
        let among = |kernels: &[Arc<Kernel>]| {
            kernels
                .iter()
                .find(|kernel| matches(kernel.name.to_bytes(), kernel.id) && kernel.is_finalized())
                .cloned()
        };
        among(&self.added.lock()).or_else(|| {
            let mut builtin = self.builtin.lock();
            among(&builtin).or_else(|| {
                let kernel = kernels::ALL.iter().find(|kernel| matches(kernel.name.as_bytes(), kernel.id))?;
                builtin.push(Header::uncounted(context, VX_TYPE_KERNEL, |header| Kernel {
                    header,
                    name: CString::new(kernel.name).unwrap_or_default(),
                    id: kernel.id,
                    body: Body::Builtin(kernel),
                    params: OnceLock::from(Cow::Borrowed(kernel.params)),
                    draft: Mutex::default(),
                    nodes: AtomicUsize::new(0),
                }));
                builtin.last().cloned()
            })
        })
    }

    /// The number and the name of every kernel that can be asked for.
    pub fn list(&self) -> Vec<(vx_enum, Vec<u8>)> {
        let added = self.added.lock();
        let added = || added.iter().filter(|kernel| kernel.is_finalized());
        let builtin = kernels::ALL.iter().filter(|kernel| added().all(|other| other.id != kernel.id));
        let builtin = builtin.map(|kernel| (kernel.id, kernel.name.into()));
        builtin.chain(added().map(|kernel| (kernel.id, kernel.name.to_bytes().into()))).collect()
    }

    pub fn add(
        &self,
        context: &Arc<Context>,
        name: &CStr,
        id: vx_enum,
        params: usize,
        code: UserKernel,
    ) -> Result<Arc<Kernel>> {
        let (length, longest) = (name.count_bytes(), VX_MAX_KERNEL_NAME - 1);
        ensure!(
            (1..=longest).contains(&length),
            VX_ERROR_INVALID_PARAMETERS,
            "the name has {length} bytes; it must have 1 to {longest}"
        );
        ensure!(
            params <= MAX_KERNEL_PARAMETERS,
            VX_ERROR_INVALID_PARAMETERS,
            "{name:?} has {params} parameters; the limit is {MAX_KERNEL_PARAMETERS}"
        );
        ensure!(code.run.is_some(), VX_ERROR_INVALID_PARAMETERS, "the function of {name:?} is NULL");
        let mut added = self.added.lock();
        if let Some(other) = added.iter().find(|other| other.id == id || *other.name == *name) {
            bail!(
                VX_ERROR_INVALID_PARAMETERS,
                "{name:?} ({id:#x}) has the name or number of {other} ({:#x})",
                other.id
            );
        }
        let kernel = register(context, VX_TYPE_KERNEL, |header| Kernel {
            header,
            name: name.into(),
            id,
            body: Body::User { code, turn: ReentrantMutex::default(), module: self.modules.publishing() },
            params: OnceLock::new(),
            draft: Mutex::new(Draft { params: vec![None; params], ..Draft::default() }),
            nodes: AtomicUsize::new(0),
        });
        added.push(kernel.clone());
        Ok(kernel)
    }

    pub fn remove(&self, kernel: &Arc<Kernel>) -> Result<()> {
        let (is_builtin, nodes) = (matches!(kernel.body, Body::Builtin(_)), kernel.nodes.load(Relaxed));
        ensure!(!is_builtin, VX_ERROR_INVALID_PARAMETERS, "{kernel} is built in and cannot be removed");
        ensure!(
            nodes == 0,
            VX_FAILURE,
            "{kernel} is still used by {nodes} nodes; release them and their graphs first"
        );
        self.remove_where(|other| std::ptr::eq(other, &**kernel));
        Ok(())
    }

    pub(super) fn remove_where(&self, condemned: impl Fn(&Kernel) -> bool) {
        // Dropping a kernel may close its library, which runs the module's code: not under the lock.
        let _removed: Vec<_> = self.added.lock().extract_if(.., |kernel| condemned(kernel)).collect();
    }
}
