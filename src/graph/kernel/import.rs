//! Kernels that come from a model on disk.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::*;
use crate::kernels::neural::nnef;
use crate::object::{Context, Data, register};

impl Kernel {
    /// The kernel is in no catalog: only its handle leads to it.
    pub fn import(context: &Arc<Context>, kind: &CStr, url: &CStr) -> Result<Arc<Self>> {
        ensure!(kind == c"nnef", VX_ERROR_NOT_SUPPORTED, "the type is {kind:?}; it must be \"nnef\"");
        let path = url.to_bytes().strip_prefix(b"file://").filter(|path| path.starts_with(b"/"));
        let path = path.unwrap_or(url.to_bytes());
        ensure!(
            !path.windows(3).any(|bytes| bytes == b"://"),
            VX_ERROR_NOT_SUPPORTED,
            "the URL is {url:?}; it must be the path of a local folder"
        );
        let mut constants = Vec::new();
        let network = nnef::load(Path::new(OsStr::from_bytes(path)), &mut |desc, fill| {
            let tensor = Data::create(context, desc.into(), None)?;
            tensor.write(|bytes| fill(bytemuck::cast_slice_mut(bytes)))??;
            constants.push(tensor.into());
            Ok(())
        })?;
        let params = network.params[..network.terminals.len()].to_vec();
        Ok(register(context, VX_TYPE_KERNEL, |header| Self {
            header,
            name: c"ferrovx.nnef_model".into(),
            id: VX_KERNEL_INVALID,
            body: Body::Imported { network: Arc::new(network), constants },
            params: OnceLock::from(Cow::Owned(params)),
            draft: Mutex::default(),
            nodes: AtomicUsize::new(0),
        }))
    }

    /// The name by which an exported graph finds the kernel again.
    pub fn lasting_name(&self) -> Result<&CStr> {
        let is_imported = matches!(self.body, Body::Imported { .. });
        ensure!(
            !is_imported,
            VX_ERROR_NOT_SUPPORTED,
            "a node is of an imported model, which no export can hold"
        );
        Ok(&self.name)
    }

    /// What an imported kernel says about one of its parameters.
    pub fn terminal(&self, index: usize) -> Option<&stage::Terminal> {
        if let Body::Imported { network, .. } = &self.body { network.terminals.get(index) } else { None }
    }
}
