//! The types of the Khronos extension for export and import.

use super::vx_enum;

/// The objects of one import, which can be found by their names.
pub type vx_import = *mut _vx_import;
pub struct _vx_import(());

/// The family of the three uses. Headers before 1.3.2 have 0x18, and their values work too.
pub const VX_ENUM_IX_USE: vx_enum = 0x1F;
/// The importing application supplies an object of the same description.
pub const VX_IX_USE_APPLICATION_CREATE: vx_enum = 0x1F000;
/// The import makes the object, with its contents.
pub const VX_IX_USE_EXPORT_VALUES: vx_enum = 0x1F001;
/// The import makes the object, without them.
pub const VX_IX_USE_NO_EXPORT_VALUES: vx_enum = 0x1F002;
