//! Object arrays: a fixed number of like data objects.

use std::ffi::c_void;
use std::sync::Arc;

use super::data::item;
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Context, Data, Reference, Scope};
use crate::types::c::*;
use crate::types::{Result, ensure};

/// Creates `count` objects that are described as `exemplar` is. Its contents are not copied.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateObjectArray(
    context: vx_context,
    exemplar: vx_reference,
    count: vx_size,
) -> vx_object_array {
    create(context, |context| like(&context, exemplar, count, None))
}

/// Like `vxCreateObjectArray`, with objects that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualObjectArray(
    graph: vx_graph,
    exemplar: vx_reference,
    count: vx_size,
) -> vx_object_array {
    create(graph, |graph| like(graph.header().context(), exemplar, count, Some(&graph.scope)))
}

/// Gives up one count of an object array, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseObjectArray(arr: *mut vx_object_array) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(arr) }
}

/// Reads an attribute from `vx_object_array_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryObjectArray(
    arr: vx_object_array,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(arr, |arr| query(&arr, attribute, out))
}

/// Gives one count of the object at `index`.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetObjectArrayItem(arr: vx_object_array, index: vx_uint32) -> vx_reference {
    create(arr, |array| item(&array, index))
}

fn like(
    context: &Arc<Context>,
    exemplar: vx_reference,
    count: usize,
    scope: Option<&Arc<Scope>>,
) -> Result<Arc<Data>> {
    let exemplar = resolve_data(context, exemplar)?;
    ensure!(
        exemplar.header().kind != VX_TYPE_OBJECT_ARRAY,
        VX_ERROR_INVALID_TYPE,
        "the exemplar is an object array; it must be another kind of data object"
    );
    Data::object_array(context, exemplar.lookalikes(context, count, scope)?, scope)
}
