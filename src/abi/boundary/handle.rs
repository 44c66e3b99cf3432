//! From C handles to objects, and back.

use std::sync::Arc;

use crate::graph::{Graph, Import, Kernel, Node, Parameter};
use crate::object::{Context, Data, Delay, Failure, Handle, MetaFormat, Reference, downcast};
use crate::types::c::*;
use crate::types::{Result, bail, ensure, error};

/// The struct that a C handle pretends to point to.
pub trait Opaque {
    type Object: Reference + ?Sized;
    const NAME: &str;
    fn narrow(object: Arc<dyn Reference>) -> Option<Arc<Self::Object>>;
}

impl Opaque for _vx_reference {
    type Object = dyn Reference;
    const NAME: &str = "vx_reference";
    fn narrow(object: Arc<dyn Reference>) -> Option<Arc<dyn Reference>> {
        (object.header().kind != VX_TYPE_ERROR).then_some(object)
    }
}

macro_rules! opaque {
    ($($opaque:ident: $object:ident = $kind:ident,)+) => {$(
        impl Opaque for $opaque {
            type Object = $object;
            const NAME: &str = stringify!($opaque).split_at(1).1;
            fn narrow(object: Arc<dyn Reference>) -> Option<Arc<$object>> {
                if object.header().kind == $kind { downcast(object) } else { None }
            }
        }
    )+};
}

opaque! {
    _vx_context: Context = VX_TYPE_CONTEXT,
    _vx_graph: Graph = VX_TYPE_GRAPH,
    _vx_node: Node = VX_TYPE_NODE,
    _vx_kernel: Kernel = VX_TYPE_KERNEL,
    _vx_parameter: Parameter = VX_TYPE_PARAMETER,
    _vx_import: Import = VX_TYPE_IMPORT,
    _vx_delay: Delay = VX_TYPE_DELAY,
    _vx_meta_format: MetaFormat = VX_TYPE_META_FORMAT,
    _vx_array: Data = VX_TYPE_ARRAY,
    _vx_convolution: Data = VX_TYPE_CONVOLUTION,
    _vx_distribution: Data = VX_TYPE_DISTRIBUTION,
    _vx_image: Data = VX_TYPE_IMAGE,
    _vx_lut: Data = VX_TYPE_LUT,
    _vx_matrix: Data = VX_TYPE_MATRIX,
    _vx_object_array: Data = VX_TYPE_OBJECT_ARRAY,
    _vx_pyramid: Data = VX_TYPE_PYRAMID,
    _vx_remap: Data = VX_TYPE_REMAP,
    _vx_scalar: Data = VX_TYPE_SCALAR,
    _vx_tensor: Data = VX_TYPE_TENSOR,
    _vx_threshold: Data = VX_TYPE_THRESHOLD,
    _vx_user_data_object: Data = VX_TYPE_USER_DATA_OBJECT,
}

pub fn lookup<H>(handle: *mut H) -> Option<Arc<dyn Reference>> {
    Handle::from_ptr(handle)?.object()
}

/// The live object behind a handle of the right kind.
pub fn resolve<H: Opaque>(handle: *mut H) -> Result<Arc<H::Object>> {
    if let Some(object) = lookup(handle).and_then(H::narrow) {
        return Ok(object);
    }
    let found = match lookup(handle) {
        None if handle.is_null() => "NULL".into(),
        None => format!("{handle:p}, which is released or was never a handle"),
        Some(object) => match downcast::<Failure>(object.clone()) {
            Some(failure) => {
                format!("the result of a create call that failed with status {}", failure.status)
            }
            None => format!("a handle of type {}", object.header()),
        },
    };
    bail!(VX_ERROR_INVALID_REFERENCE, "expected a {}, but got {found}", H::NAME)
}

/// Resolves a further argument, which must belong to the same context as the first.
pub fn resolve_in<H: Opaque>(context: &Context, handle: *mut H) -> Result<Arc<H::Object>> {
    let object = resolve(handle)?;
    let header = object.header();
    ensure!(
        header.belongs_to(context),
        VX_ERROR_INVALID_REFERENCE,
        "{header} does not belong to this context"
    );
    Ok(object)
}

/// Resolves a further argument that may be any data object of this context.
pub fn resolve_data(context: &Context, handle: vx_reference) -> Result<Arc<Data>> {
    let object = resolve_in(context, handle)?;
    downcast(object.clone())
        .ok_or_else(|| error!(VX_ERROR_INVALID_TYPE, "expected a data object, but got {}", object.header()))
}

/// Gives the application one count of an object.
pub fn hand_out<H>(object: &(impl Reference + ?Sized)) -> *mut H {
    object.header().handle.retain();
    object.header().handle.as_ptr()
}
