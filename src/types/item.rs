//! The types of the elements of scalars, arrays, tables, matrices and tensors.

use std::fmt;

use super::c::*;

/// A plain number, a struct of the specification or a struct that the application registered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct ItemType {
    pub id: vx_enum,
    pub size: usize,
}

impl ItemType {
    /// Not decided yet: a virtual object takes its type from the node that writes it.
    pub const UNKNOWN: Self = Self { id: VX_TYPE_INVALID as vx_enum, size: 0 };

    /// AMD's string: characters and their terminator, in a buffer of fixed size.
    pub const STRING: Self = Self { id: VX_TYPE_STRING_AMD as vx_enum, size: VX_MAX_STRING_BUFFER_SIZE_AMD };

    /// The item type of this name. Object types, which are not items, have size 0.
    pub const fn of(id: vx_type_e) -> Self {
        let size = match id {
            VX_TYPE_CHAR | VX_TYPE_INT8 | VX_TYPE_UINT8 => 1,
            VX_TYPE_INT16 | VX_TYPE_UINT16 | VX_TYPE_FLOAT16 => 2,
            VX_TYPE_INT32 | VX_TYPE_UINT32 | VX_TYPE_FLOAT32 => 4,
            VX_TYPE_ENUM | VX_TYPE_DF_IMAGE | VX_TYPE_BOOL => 4,
            VX_TYPE_INT64 | VX_TYPE_UINT64 | VX_TYPE_FLOAT64 | VX_TYPE_SIZE => 8,
            VX_TYPE_RECTANGLE => size_of::<vx_rectangle_t>(),
            VX_TYPE_KEYPOINT => size_of::<vx_keypoint_t>(),
            VX_TYPE_COORDINATES2D => size_of::<vx_coordinates2d_t>(),
            VX_TYPE_COORDINATES3D => size_of::<vx_coordinates3d_t>(),
            VX_TYPE_COORDINATES2DF => size_of::<vx_coordinates2df_t>(),
            VX_TYPE_HOG_PARAMS => size_of::<vx_hog_t>(),
            VX_TYPE_HOUGH_LINES_PARAMS => size_of::<vx_hough_lines_p_t>(),
            VX_TYPE_LINE_2D => size_of::<vx_line2d_t>(),
            VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS => size_of::<vx_tensor_matrix_multiply_params_t>(),
            _ => 0,
        };
        Self { id: id as vx_enum, size }
    }

    /// The item type that the specification or an extension defines under this value, if any.
    pub fn standard(id: vx_enum) -> Option<Self> {
        let size = match vx_nn_type_e::from_raw(id) {
            Some(VX_TYPE_NN_CONVOLUTION_PARAMS) => size_of::<vx_nn_convolution_params_t>(),
            Some(VX_TYPE_NN_DECONVOLUTION_PARAMS) => size_of::<vx_nn_deconvolution_params_t>(),
            Some(VX_TYPE_NN_ROI_POOL_PARAMS) => size_of::<vx_nn_roi_pool_params_t>(),
            None if id == Self::STRING.id => Self::STRING.size,
            None => Self::of(vx_type_e::from_raw(id)?).size,
        };
        (size > 0).then_some(Self { id, size })
    }

    pub fn is_float(self) -> bool {
        matches!(self.name(), VX_TYPE_FLOAT16 | VX_TYPE_FLOAT32 | VX_TYPE_FLOAT64)
    }

    /// The specification's name for this type; `VX_TYPE_INVALID` for a user struct.
    pub fn name(self) -> vx_type_e {
        vx_type_e::from_raw(self.id).filter(|&name| Self::of(name) == self).unwrap_or(VX_TYPE_INVALID)
    }
}

impl PartialEq<vx_type_e> for ItemType {
    fn eq(&self, name: &vx_type_e) -> bool {
        self.id == name.raw()
    }
}

impl fmt::Debug for ItemType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.name(), vx_nn_type_e::from_raw(self.id)) {
            _ if *self == Self::STRING => VX_TYPE_STRING_AMD.fmt(f),
            (_, Some(name)) => name.fmt(f),
            (VX_TYPE_INVALID, _) if self.size > 0 => write!(f, "user struct {:#x}", self.id),
            (name, _) => name.fmt(f),
        }
    }
}
