//! Numbers under their OpenVX names.

use std::ffi::c_char;

pub type vx_char = c_char;
pub type vx_int8 = i8;
pub type vx_uint8 = u8;
pub type vx_int16 = i16;
pub type vx_uint16 = u16;
pub type vx_int32 = i32;
pub type vx_uint32 = u32;
pub type vx_int64 = i64;
pub type vx_uint64 = u64;
pub type vx_float32 = f32;
pub type vx_float64 = f64;
pub type vx_size = usize;
pub type vx_bitfield = u32;
/// Holds a value of any enum.
pub type vx_enum = i32;
/// Holds a `vx_bool_e`.
pub type vx_bool = vx_enum;
/// Holds a `vx_status_e`.
pub type vx_status = vx_enum;
/// Holds a `vx_action_e`.
pub type vx_action = vx_enum;
/// Holds a `vx_df_image_e`.
pub type vx_df_image = u32;
/// Names an open mapping until it is unmapped.
pub type vx_map_id = usize;
