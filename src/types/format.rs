//! Image formats and the planes that they consist of.

use strum::VariantArray;

use super::ItemType;
use super::c::*;

/// An image format. Its value is its four-character code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, VariantArray)]
#[repr(u32)]
pub enum Format {
    /// Not decided yet: a virtual image takes its format from the node that writes it.
    #[default]
    Virt = code(b"VIRT"),
    U1 = code(b"U001"),
    U8 = code(b"U008"),
    U16 = code(b"U016"),
    S16 = code(b"S016"),
    U32 = code(b"U032"),
    S32 = code(b"S032"),
    F32 = code(b"F032"),
    F64 = code(b"F064"),
    Rgb = code(b"RGB2"),
    Rgbx = code(b"RGBX"),
    /// The code that `VX_DF_IMAGE_RGBX` had before OpenVX 1.3.2. Kernels see it as [`Format::Rgbx`].
    Rgba = code(b"RGBA"),
    Nv12 = code(b"NV12"),
    Nv21 = code(b"NV21"),
    Uyvy = code(b"UYVY"),
    Yuyv = code(b"YUYV"),
    Iyuv = code(b"IYUV"),
    Yuv4 = code(b"YUV4"),
}

const fn code(characters: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*characters)
}

/// No format has more planes than this.
pub const MAX_PLANES: usize = 3;

impl Format {
    pub fn from_code(code: vx_df_image) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|format| format.code() == code)
    }

    /// The format of one channel of this integer type.
    pub fn of_item(item: ItemType) -> Option<Self> {
        Some(match item.name() {
            VX_TYPE_UINT8 => Self::U8,
            VX_TYPE_UINT16 => Self::U16,
            VX_TYPE_INT16 => Self::S16,
            VX_TYPE_UINT32 => Self::U32,
            VX_TYPE_INT32 => Self::S32,
            _ => return None,
        })
    }

    pub fn code(self) -> vx_df_image {
        self as u32
    }

    /// Folds the two codes of four-byte colour into one.
    pub fn canonical(self) -> Self {
        if self == Self::Rgba { Self::Rgbx } else { self }
    }

    pub fn planes(self) -> usize {
        match self {
            Self::Virt => 0,
            Self::Nv12 | Self::Nv21 => 2,
            Self::Iyuv | Self::Yuv4 => 3,
            _ => 1,
        }
    }

    /// One plane's own format, and the factor by which it is smaller than the image in x and in y.
    /// A pair of interleaved chroma samples counts as one 16-bit pixel.
    pub fn plane(self, index: usize) -> (Self, u32) {
        match (self, index) {
            (Self::Nv12 | Self::Nv21 | Self::Iyuv, 0) | (Self::Yuv4, _) => (Self::U8, 1),
            (Self::Nv12 | Self::Nv21, _) => (Self::U16, 2),
            (Self::Iyuv, _) => (Self::U8, 2),
            _ => (self, 1),
        }
    }

    /// Bits in a pixel of the first plane.
    pub fn bits(self) -> usize {
        match self {
            Self::Virt => 0,
            Self::U1 => 1,
            Self::U8 | Self::Nv12 | Self::Nv21 | Self::Iyuv | Self::Yuv4 => 8,
            Self::U16 | Self::S16 | Self::Uyvy | Self::Yuyv => 16,
            Self::Rgb => 24,
            Self::U32 | Self::S32 | Self::F32 | Self::Rgbx | Self::Rgba => 32,
            Self::F64 => 64,
        }
    }

    /// Bytes that hold this many pixels of the first plane.
    pub fn bytes(self, pixels: usize) -> usize {
        (pixels * self.bits()).div_ceil(8)
    }

    /// The numbers that width and height must be multiples of, since chroma is shared.
    pub fn granularity(self) -> (u32, u32) {
        match self {
            Self::Nv12 | Self::Nv21 | Self::Iyuv => (2, 2),
            Self::Uyvy | Self::Yuyv => (2, 1),
            _ => (1, 1),
        }
    }
}
