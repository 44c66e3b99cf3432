//! `vx_ext_amd.h`: the functions, attributes and directives of AMD's MIVisionX, as adapters on the engine.
//!
//! The standard entry points pass on each attribute for which [`owns`] is true.

pub(super) mod context;
pub(super) mod data;
pub(super) mod graph;
pub(super) mod kernel;
mod module;
pub(super) mod string;
mod text;

use crate::abi::boundary::*;
use crate::graph::{Kernel, Node};
use crate::object::downcast;
use crate::types::c::*;

pub(super) fn owns(attribute: vx_enum) -> bool {
    attribute >> VX_VENDOR_MASK.trailing_zeros() == VX_ID_AMD.raw()
}

/// Copies the name of an object, cut to `size` bytes and terminated. A kernel or a node gives the kernel's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetReferenceName(
    reference: vx_reference,
    name: *mut vx_char,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(name.cast(), size) };
    status(reference, |object| {
        let of_node = downcast::<Node>(object.clone()).map(|node| node.kernel.clone());
        match of_node.or_else(|| downcast::<Kernel>(object.clone())) {
            Some(kernel) => out.put_text(&kernel.name.to_string_lossy()),
            None => out.put_text(&object.header().name().unwrap_or_default()),
        }
    })
}
