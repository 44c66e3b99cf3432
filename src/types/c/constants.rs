//! Limits, versions, scales and the bit fields of enumerated values.

/// Bytes in the implementation's name, with its terminator.
pub const VX_MAX_IMPLEMENTATION_NAME: usize = 64;
/// Bytes in a kernel's name, with its terminator.
pub const VX_MAX_KERNEL_NAME: usize = 256;
/// Bytes in a log message, with its terminator.
pub const VX_MAX_LOG_MESSAGE_LEN: usize = 1024;
/// Bytes in an object's name, with its terminator.
pub const VX_MAX_REFERENCE_NAME: usize = 64;

pub const VX_VERSION_1_0: u16 = 0x0100;
pub const VX_VERSION_1_1: u16 = 0x0101;
pub const VX_VERSION_1_2: u16 = 0x0102;
pub const VX_VERSION_1_3: u16 = 0x0103;
/// The version of OpenVX implemented: the major number in the high byte, the minor in the low.
pub const VX_VERSION: u16 = VX_VERSION_1_3;
/// The third number of that version.
pub const VX_VERSION_PATCH: u16 = 2;

/// The `scale_x` and `scale_y` of a plane that is not subsampled.
pub const VX_SCALE_UNITY: u32 = 1024;
/// The scale of a pyramid that halves at each level.
pub const VX_SCALE_PYRAMID_HALF: f32 = 0.5;
/// The scale of a pyramid that halves every four levels.
pub const VX_SCALE_PYRAMID_ORB: f32 = 0.8408964;

/// The vendor, in any enumerated value.
pub const VX_VENDOR_MASK: u32 = 0xFFF0_0000;
/// The type of object, in an attribute.
pub const VX_TYPE_MASK: u32 = 0x000F_FF00;
/// The number within that type, in an attribute.
pub const VX_ATTRIBUTE_ID_MASK: u32 = 0x0000_00FF;
/// The library, in a kernel's number.
pub const VX_LIBRARY_MASK: u32 = 0x000F_F000;
/// The number within that library, in a kernel's number.
pub const VX_KERNEL_MASK: u32 = 0x0000_0FFF;
/// The family, in an option.
pub const VX_ENUM_TYPE_MASK: u32 = 0x000F_F000;
/// The number within that family, in an option.
pub const VX_ENUM_MASK: u32 = 0x0000_0FFF;
