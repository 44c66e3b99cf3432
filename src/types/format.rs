//! Image formats and the planes that they consist of.

use std::fmt;

use super::ItemType;
use super::c::*;

/// An image format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Format {
    /// Not decided yet: a virtual image takes its format from the node that writes it.
    #[default]
    Virt,
    U1,
    U8,
    U16,
    S16,
    U32,
    S32,
    F16,
    F32,
    F64,
    F32x3,
    Rgb,
    Rgbx,
    /// The code that `VX_DF_IMAGE_RGBX` had before OpenVX 1.3.2. Kernels see it as [`Format::Rgbx`].
    Rgba,
    Nv12,
    Nv21,
    Uyvy,
    Yuyv,
    Iyuv,
    Yuv4,
    /// One that the application has described.
    Custom(CustomFormat),
}

/// One plane of pixels that only the application's kernels understand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CustomFormat {
    pub code: [u8; 4],
    pub bytes: u8,
}

impl fmt::Debug for CustomFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.code.escape_ascii())
    }
}

const CODES: &[(Format, &[u8; 4])] = {
    use Format::*;
    &[
        (U8, b"U008"),
        (S16, b"S016"),
        (Virt, b"VIRT"),
        (U1, b"U001"),
        (U16, b"U016"),
        (U32, b"U032"),
        (S32, b"S032"),
        (F16, b"F016"),
        (F32, b"F032"),
        (F64, b"F064"),
        (F32x3, b"F332"),
        (Rgb, b"RGB2"),
        (Rgbx, b"RGBX"),
        (Rgba, b"RGBA"),
        (Nv12, b"NV12"),
        (Nv21, b"NV21"),
        (Uyvy, b"UYVY"),
        (Yuyv, b"YUYV"),
        (Iyuv, b"IYUV"),
        (Yuv4, b"YUV4"),
    ]
};

/// No format has more planes than this.
pub const MAX_PLANES: usize = 3;

impl Format {
    pub fn from_code(code: vx_df_image) -> Option<Self> {
        CODES.iter().find(|(_, known)| **known == code.to_le_bytes()).map(|&(format, _)| format)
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
        u32::from_le_bytes(match self {
            Self::Custom(custom) => custom.code,
            _ => *CODES.iter().find(|(format, _)| *format == self).expect("each format has a code").1,
        })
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

    /// The values in a pixel.
    pub fn channels(self) -> usize {
        match self {
            Self::Rgbx | Self::Rgba => 4,
            Self::Rgb | Self::F32x3 | Self::Uyvy | Self::Yuyv => 3,
            _ if self.planes() > 1 => 3,
            _ => 1,
        }
    }

    /// The bytes of each of them in a `vx_pixel_value_t`.
    pub fn channel_bytes(self) -> usize {
        if self.planes() > 1 || self.granularity().0 > 1 { 1 } else { self.bytes(1) / self.channels() }
    }

    /// A pixel of one integer. Only the format's own bytes of the union mean anything.
    pub fn integer(self, pixel: vx_pixel_value_t) -> i32 {
        let [bits, ..]: [i32; 4] = bytemuck::cast(pixel);
        match self {
            Self::U1 => (bits != 0).into(),
            Self::U8 => (bits as u8).into(),
            Self::U16 => (bits as u16).into(),
            Self::S16 => (bits as i16).into(),
            _ => bits,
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
            Self::U16 | Self::S16 | Self::F16 | Self::Uyvy | Self::Yuyv => 16,
            Self::Rgb => 24,
            Self::U32 | Self::S32 | Self::F32 | Self::Rgbx | Self::Rgba => 32,
            Self::F64 => 64,
            Self::F32x3 => 96,
            Self::Custom(custom) => 8 * custom.bytes as usize,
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
