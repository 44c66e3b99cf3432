//! Every conversion of the caller's pointers. `what` names the argument in messages.

use std::ffi::{CStr, c_char, c_void};

use crate::types::{Result, ensure};

fn not_null<T>(what: &str, pointer: *const T) -> Result<()> {
    ensure!(!pointer.is_null(), VX_ERROR_INVALID_PARAMETERS, "{what} is NULL");
    Ok(())
}

pub unsafe fn read<T: Copy>(what: &str, pointer: *const T) -> Result<T> {
    not_null(what, pointer)?;
    // SAFETY: the contract of the entry point.
    Ok(unsafe { pointer.read_unaligned() })
}

pub unsafe fn write<T: Copy>(what: &str, pointer: *mut T, value: T) -> Result<()> {
    not_null(what, pointer)?;
    // SAFETY: the contract of the entry point.
    unsafe { pointer.write_unaligned(value) };
    Ok(())
}

pub unsafe fn slice<'a, T>(what: &str, pointer: *const T, len: usize) -> Result<&'a [T]> {
    not_null(what, pointer)?;
    ensure!(pointer.is_aligned(), VX_ERROR_INVALID_PARAMETERS, "{what} is not aligned for its type");
    // SAFETY: the contract of the entry point.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

pub unsafe fn text<'a>(what: &str, pointer: *const c_char) -> Result<&'a CStr> {
    not_null(what, pointer)?;
    // SAFETY: the contract of the entry point.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

fn check_size(given: usize, needed: usize, fits: bool) -> Result<()> {
    ensure!(fits, VX_ERROR_INVALID_PARAMETERS, "the size is {given}; the attribute has {needed} bytes");
    Ok(())
}

/// The buffer of a query.
pub struct Outgoing {
    pointer: *mut c_void,
    pub size: usize,
}

impl Outgoing {
    /// # Safety
    /// `pointer` is null, or `size` bytes are writable there for as long as the result lives.
    pub unsafe fn new(pointer: *mut c_void, size: usize) -> Self {
        Self { pointer, size }
    }

    /// Answers with a value of exactly the buffer's size.
    pub fn put<T: Copy>(self, value: T) -> Result<()> {
        check_size(self.size, size_of::<T>(), self.size == size_of::<T>())?;
        self.put_all(&[value])
    }

    /// Answers with a list, in a buffer that may be longer.
    pub fn put_all<T: Copy>(self, values: &[T]) -> Result<()> {
        not_null("the buffer", self.pointer)?;
        check_size(self.size, size_of_val(values), self.size >= size_of_val(values))?;
        // SAFETY: the promise of `new`, and the check above.
        unsafe { self.pointer.copy_from(values.as_ptr().cast(), size_of_val(values)) };
        Ok(())
    }
}

/// The buffer of a call that sets an attribute.
pub struct Incoming {
    pointer: *const c_void,
    pub size: usize,
}

impl Incoming {
    /// # Safety
    /// `pointer` is null, or `size` bytes are readable there for as long as the result lives, and they hold the
    /// type that the attribute has.
    pub unsafe fn new(pointer: *const c_void, size: usize) -> Self {
        Self { pointer, size }
    }

    /// The value, which has exactly the buffer's size.
    pub fn get<T: Copy>(&self) -> Result<T> {
        check_size(self.size, size_of::<T>(), self.size == size_of::<T>())?;
        // SAFETY: the promise of `new`, and the check above.
        unsafe { read("the buffer", self.pointer.cast()) }
    }

    /// As many whole values as the buffer holds.
    pub fn get_all<T>(&self) -> Result<&[T]> {
        // SAFETY: the promise of `new`.
        unsafe { slice("the buffer", self.pointer.cast(), self.size / size_of::<T>()) }
    }
}
