//! The type of the Khronos extension for installable client drivers.

/// One implementation of OpenVX among several in a process.
pub type vx_platform = *mut _vx_platform;
pub struct _vx_platform(());
