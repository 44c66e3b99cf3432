//! Importing objects.

use crate::abi::boundary::*;
use crate::graph::{Import, Use};
use crate::types::c::*;
use crate::types::{Result, bail};

pub(super) fn parse_use(position: usize, raw: vx_enum) -> Result<Use> {
    // The second of each pair is from the headers before 1.3.2.
    Ok(match raw {
        VX_IX_USE_APPLICATION_CREATE | 0x18000 => Use::ApplicationCreate,
        VX_IX_USE_EXPORT_VALUES | 0x18001 => Use::ExportValues,
        VX_IX_USE_NO_EXPORT_VALUES | 0x18002 => Use::NoExportValues,
        _ => bail!(
            VX_ERROR_INVALID_PARAMETERS,
            "uses[{position}] is {raw:#x}; it must be one of the VX_IX_USE values"
        ),
    })
}

/// Makes the objects of an export, and verifies its graphs. `uses` must be as they were for the export. `refs` brings
/// the objects that the application creates, and on success receives a count of each of the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxImportObjectsFromMemory(
    context: vx_context,
    numrefs: vx_size,
    refs: *mut vx_reference,
    uses: *const vx_enum,
    ptr: *const vx_uint8,
    length: vx_size,
) -> vx_import {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let (given, uses, bytes) = unsafe {
            (slice("refs", refs, numrefs)?, slice("uses", uses, numrefs)?, slice("ptr", ptr, length)?)
        };
        let uses: Vec<_> = uses.iter().enumerate().map(|(position, &raw)| parse_use(position, raw)).collect();
        let supply = |position: usize| {
            resolve_in(&context, given[position])
                .map_err(|error| error.within(format_args!("refs[{position}]")))
        };
        let import = Import::new(&context, bytes, &uses, supply)?;
        for (position, (object, usage)) in import.objects.iter().zip(uses).enumerate() {
            if object.header().kind == VX_TYPE_GRAPH || !matches!(usage, Ok(Use::ApplicationCreate)) {
                // SAFETY: the contract of the entry point.
                unsafe { refs.add(position).write(hand_out(&**object)) };
            }
        }
        Ok(import)
    })
}

/// Gives up one count of an import, and clears the handle. The objects that the application holds stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseImport(import: *mut vx_import) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(import) }
}

/// Gives a count of the one listed object that has this name now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetImportReferenceByName(import: vx_import, name: *const vx_char) -> vx_reference {
    // SAFETY: the contract of the entry point.
    create(import, |import| import.find(unsafe { text("name", name) }?))
}
