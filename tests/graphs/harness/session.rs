//! A context that is released with all its objects, and short forms of common calls.

use std::cell::RefCell;
use std::ffi::CStr;

use bytemuck::Pod;

use super::*;

pub const HOST: vx_enum = VX_MEMORY_TYPE_HOST as vx_enum;
pub const READ: vx_enum = VX_READ_ONLY as vx_enum;
pub const WRITE: vx_enum = VX_WRITE_ONLY as vx_enum;

thread_local! {
    static LOG: RefCell<String> = RefCell::default();
}

/// What the library has logged on this thread since the last call.
pub fn take_log() -> String {
    LOG.take()
}

#[track_caller]
pub fn ok(status: vx_status) {
    assert_eq!(status, 0, "{}", take_log());
}

#[track_caller]
pub fn made<T>(handle: *mut T) -> *mut T {
    ok(vxGetStatus(handle.cast()));
    handle
}

pub struct Session {
    pub context: vx_context,
}

impl Session {
    pub fn new() -> Self {
        unsafe extern "C" fn keep(_: vx_context, _: vx_reference, _: vx_status, text: *const vx_char) {
            LOG.with_borrow_mut(|log| {
                *log += &format!("{}\n", unsafe { CStr::from_ptr(text) }.to_string_lossy())
            });
        }
        let context = made(vxCreateContext());
        unsafe { vxRegisterLogCallback(context, Some(keep), 0) };
        Self { context }
    }

    pub fn image(&self, width: u32, height: u32, format: Format) -> vx_image {
        made(vxCreateImage(self.context, width, height, format.code()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        unsafe { vxReleaseContext(&mut self.context) };
    }
}

pub fn new_scalar<T: Pod>(context: vx_context, item: vx_type_e, value: T) -> vx_scalar {
    made(unsafe { vxCreateScalar(context, item.raw(), (&raw const value).cast()) })
}

pub fn write_scalar<T: Pod>(scalar: vx_scalar, mut value: T) {
    ok(unsafe { vxCopyScalar(scalar, (&raw mut value).cast(), WRITE, HOST) });
}

pub fn read_scalar<T: Pod>(scalar: vx_scalar) -> T {
    let mut value = T::zeroed();
    ok(unsafe { vxCopyScalar(scalar, (&raw mut value).cast(), READ, HOST) });
    value
}

pub fn read_array<T: Pod>(array: vx_array) -> Vec<T> {
    let mut count = 0usize;
    ok(unsafe { vxQueryArray(array, VX_ARRAY_NUMITEMS.raw(), (&raw mut count).cast(), size_of::<usize>()) });
    let mut items = vec![T::zeroed(); count];
    if count > 0 {
        ok(unsafe {
            vxCopyArrayRange(array, 0, count, size_of::<T>(), items.as_mut_ptr().cast(), READ, HOST)
        });
    }
    items
}

pub fn set_border(node: vx_node, border: Border) {
    let (mode, constant) = match border {
        Border::Undefined => (VX_BORDER_UNDEFINED, 0),
        Border::Replicate => (VX_BORDER_REPLICATE, 0),
        Border::Constant(value) => (VX_BORDER_CONSTANT, value),
    };
    let border = vx_border_t { mode: mode.raw(), constant_value: bytemuck::cast([constant, 0, 0, 0]) };
    ok(unsafe {
        vxSetNodeAttribute(node, VX_NODE_BORDER.raw(), (&raw const border).cast(), size_of_val(&border))
    });
}
