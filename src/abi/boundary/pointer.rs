//! Every conversion of the caller's pointers. `what` names the argument in messages.

use std::ffi::{CStr, c_char, c_void};

use crate::stage::{Layout, Memory};
use crate::types::{Result, bail, ensure};

pub fn not_null<T>(what: &str, pointer: *const T) -> Result<()> {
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

/// Where a result goes. It is checked before the call changes anything, so that giving the result cannot fail.
pub struct Place<T>(*mut T);

impl<T: Copy> Place<T> {
    /// # Safety
    /// `pointer` is null, or writable for as long as the result lives.
    pub unsafe fn new(what: &str, pointer: *mut T) -> Result<Self> {
        not_null(what, pointer).map(|()| Self(pointer))
    }

    pub fn set(self, value: T) {
        // SAFETY: the promise of `new`.
        unsafe { self.0.write_unaligned(value) }
    }
}

/// The caller's memory for `layout`, whose strides must keep its elements apart and in order. Rows may run
/// backwards, and dimensions past the given strides are packed. The base is not checked.
pub fn caller_memory(base: *const c_void, strides: &[isize], layout: &Layout) -> Result<Memory> {
    let mut memory = Memory::new(base.cast_mut().cast(), &[]);
    // The bytes from the first element to past the last, in the dimensions so far.
    let mut extent = layout.element as isize;
    for (axis, &dim) in layout.dims.iter().enumerate() {
        let given = strides.get(axis).copied().unwrap_or(extent);
        let distance = if axis == 0 { given } else { given.saturating_abs() };
        // A dimension of one element never uses its stride.
        ensure!(
            distance >= extent || dim == 1,
            VX_ERROR_INVALID_PARAMETERS,
            "the stride of dimension {axis} is {given}; it must be at least {extent}"
        );
        memory.strides[axis] = if distance >= extent { given } else { extent };
        let Some(next) = distance.checked_mul(dim as isize - 1).and_then(|reach| reach.checked_add(extent))
        else {
            bail!(
                VX_ERROR_INVALID_PARAMETERS,
                "the stride of dimension {axis} is {given}; no memory is that large"
            )
        };
        extent = next;
    }
    Ok(memory)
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

    /// As [`Outgoing::put`], where the size may also be `misstated`.
    ///
    /// # Safety
    /// With that size, the buffer still holds the value.
    pub unsafe fn put_despite<T: Copy>(self, misstated: usize, value: T) -> Result<()> {
        Self { size: if self.size == misstated { size_of::<T>() } else { self.size }, ..self }.put(value)
    }

    /// Answers with as much of a text as the buffer holds, and always its terminator.
    pub fn put_text(self, text: &str) -> Result<()> {
        let kept = &text.as_bytes()[..text.len().min(self.size.saturating_sub(1))];
        self.put_all(&[kept, &[0]].concat())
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
