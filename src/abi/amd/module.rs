//! What modules keep in a context and in a graph.

use std::ffi::c_void;
use std::ptr::with_exposed_provenance_mut;

use crate::abi::boundary::*;
use crate::graph::Catalog;
use crate::types::c::*;

/// Keeps an address and a size for a loaded module, or one that is being loaded, until it is unloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetModuleInternalData(
    context: vx_context,
    module: *const vx_char,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let module = Catalog::of(&context).module(unsafe { text("module", module) }?)?;
        *module.data.lock() = (ptr.expose_provenance(), size);
        Ok(())
    })
}

/// Gives what `vxSetModuleInternalData` kept, or else NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetModuleInternalData(
    context: vx_context,
    module: *const vx_char,
    ptr: *mut *mut c_void,
    size: *mut vx_size,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let (name, ptr, size) =
            unsafe { (text("module", module)?, Place::new("ptr", ptr)?, Place::new("size", size)?) };
        let kept = *Catalog::of(&context).module(name)?.data.lock();
        ptr.set(with_exposed_provenance_mut(kept.0));
        size.set(kept.1);
        Ok(())
    })
}

/// Keeps an address under any name, for all nodes of the graph of `node`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetModuleHandle(
    node: vx_node,
    module: *const vx_char,
    ptr: *mut c_void,
) -> vx_status {
    status(node, |node| {
        // SAFETY: the contract of the entry point.
        let name = unsafe { text("module", module) }?;
        node.vendor.options.lock().module_handles.insert(name.into(), ptr.expose_provenance());
        Ok(())
    })
}

/// Gives what `vxSetModuleHandle` kept in the graph of `node`, or else NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetModuleHandle(
    node: vx_node,
    module: *const vx_char,
    ptr: *mut *mut c_void,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(node, |node| unsafe {
        let kept = node.vendor.options.lock().module_handles.get(text("module", module)?).copied();
        write("ptr", ptr, with_exposed_provenance_mut(kept.unwrap_or(0)))
    })
}
