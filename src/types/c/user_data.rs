//! The types of the Khronos extension for user data objects.

use strum::VariantArray;

/// Bytes that only the application's kernels understand, with the name of their type.
pub type vx_user_data_object = *mut _vx_user_data_object;
pub struct _vx_user_data_object(());

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_user_data_object_attribute_e {
    /// `vx_char[VX_MAX_REFERENCE_NAME]`, read-only: the name of the type.
    VX_USER_DATA_OBJECT_NAME = 0x81600,
    /// `vx_size`, read-only: the number of bytes.
    VX_USER_DATA_OBJECT_SIZE = 0x81601,
    /// `vx_size`, read-write: how many of them are in use. At first all are.
    VX_USER_DATA_OBJECT_VALID_SIZE = 0x81602,
}
