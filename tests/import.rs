//! Records that are wrong under a right checksum are imported or refused, and never make the library fail inside.
#![allow(clippy::undocumented_unsafe_blocks, reason = "every block is a call into the C interface")]

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use openvx::abi::api::*;
use openvx::abi::inspect::{Target, aim};
use openvx::abi::khr::import::*;
use openvx::types::Format;
use openvx::types::c::*;
use sha2::{Digest, Sha256};

const SAMPLE: &[u8] = include_bytes!("../ctest/samples/export-1.bin");
const RECORDS: usize = 52;

static PANICS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" fn count_panics(_: vx_context, _: vx_reference, _: vx_status, text: *const c_char) {
    PANICS.fetch_add(
        unsafe { CStr::from_ptr(text) }.to_string_lossy().contains("internal error").into(),
        Relaxed,
    );
}

unsafe extern "C" fn run(_: vx_node, _: *const vx_reference, _: u32) -> vx_status {
    0
}

unsafe extern "C" fn validate(
    _: vx_node,
    data: *const vx_reference,
    _: u32,
    metas: *mut vx_meta_format,
) -> vx_status {
    unsafe { vxSetMetaFormatFromReference(*metas.add(1), *data) }
}

/// Imports into a context like that of `ctest/export.cpp`, and runs the first graph.
fn is_imported(bytes: &[u8]) -> bool {
    let mut context = vxCreateContext();
    aim(context, Target::Cpu).unwrap();
    unsafe { vxRegisterLogCallback(context, Some(count_panics), 0) };
    let kernel = unsafe {
        vxAddUserKernel(context, c"test.add_one".as_ptr(), 1 << 30, Some(run), 2, Some(validate), None, None)
    };
    for (index, direction) in (0..).zip([VX_INPUT, VX_OUTPUT]) {
        vxAddParameterToKernel(
            kernel,
            index,
            direction.raw(),
            VX_TYPE_IMAGE.raw(),
            VX_PARAMETER_STATE_REQUIRED.raw(),
        );
    }
    vxFinalizeKernel(kernel);
    let (mut refs, mut uses) = ([null_mut(); 19], [VX_IX_USE_EXPORT_VALUES; 19]);
    refs[1] = vxCreateImage(context, 8, 8, Format::U8.code()).cast();
    (uses[1], uses[2]) = (VX_IX_USE_APPLICATION_CREATE, VX_IX_USE_NO_EXPORT_VALUES);
    let import = unsafe {
        vxImportObjectsFromMemory(context, 19, refs.as_mut_ptr(), uses.as_ptr(), bytes.as_ptr(), bytes.len())
    };
    let is_imported = vxGetStatus(import.cast()) == 0;
    vxProcessGraph(refs[0].cast());
    assert_eq!(unsafe { vxReleaseContext(&mut context) }, 0);
    is_imported
}

#[test]
fn no_wrong_record_gets_past_the_checks() {
    assert!(is_imported(SAMPLE));
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(8), 0);
    for at in RECORDS..SAMPLE.len() {
        for byte in [SAMPLE[at].wrapping_add(1), SAMPLE[at].wrapping_sub(1), rng.u8(..)] {
            let mut bytes = SAMPLE.to_vec();
            bytes[at] = byte;
            let digest = Sha256::digest(&bytes[RECORDS..]);
            bytes[RECORDS - digest.len()..RECORDS].copy_from_slice(&digest);
            refused += usize::from(!is_imported(&bytes));
            assert_eq!(PANICS.load(Relaxed), 0, "with {byte} at {at}");
        }
    }
    assert!(refused > SAMPLE.len() / 4);
}
