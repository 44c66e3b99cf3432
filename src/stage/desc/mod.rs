//! What a data object is, apart from its contents.
//!
//! A zero size, [`Format::Virt`] and [`ItemType::UNKNOWN`] are open fields: a virtual object may leave them
//! for the node that writes it to settle.

mod check;
mod display;
mod settle;
mod user_data;

pub use user_data::{TypeName, UserDataDesc};

use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, ItemType, Rect};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImageDesc {
    pub width: u32,
    pub height: u32,
    pub format: Format,
    pub space: vx_color_space_e,
    pub range: vx_channel_range_e,
}

impl ImageDesc {
    pub fn new(width: u32, height: u32, format: Format) -> Self {
        use Format::*;
        let space = match format {
            U1 | U8 | U16 | S16 | U32 | S32 | F16 | F32 | F64 | F32x3 => VX_COLOR_SPACE_NONE,
            _ => VX_COLOR_SPACE_BT709,
        };
        Self { width, height, format, space, range: VX_CHANNEL_RANGE_FULL }
    }

    /// The same size in another format.
    pub fn with_format(&self, format: Format) -> Self {
        Self::new(self.width, self.height, format)
    }

    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub fn bounds(&self) -> Rect {
        Rect::of_size(self.width, self.height)
    }

    /// One plane, as an image of its own.
    pub fn plane(&self, index: usize) -> Self {
        let (format, shrink) = self.format.plane(index);
        Self { width: self.width / shrink, height: self.height / shrink, format, ..*self }
    }

    /// Bytes in a row of the first plane.
    pub fn row_bytes(&self) -> usize {
        self.format.bytes(self.width as usize)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScalarDesc {
    pub item: ItemType,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ArrayDesc {
    pub item: ItemType,
    pub capacity: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatrixDesc {
    pub item: ItemType,
    pub columns: usize,
    pub rows: usize,
    pub origin: vx_coordinates2d_t,
    pub pattern: vx_pattern_e,
}

impl MatrixDesc {
    /// A matrix without a pattern, with its origin in the middle.
    pub fn new(item: ItemType, columns: usize, rows: usize) -> Self {
        let origin = vx_coordinates2d_t { x: (columns / 2) as u32, y: (rows / 2) as u32 };
        Self { item, columns, rows, origin, pattern: VX_PATTERN_OTHER }
    }

    pub fn pattern_covers(&self, column: usize, row: usize) -> bool {
        let offset = |index: usize, side: usize| (2.0 * index as f64 + 1.0) / side as f64 - 1.0;
        match self.pattern {
            VX_PATTERN_BOX => true,
            VX_PATTERN_CROSS => column == self.columns / 2 || row == self.rows / 2,
            VX_PATTERN_DISK => offset(column, self.columns).hypot(offset(row, self.rows)) <= 1.0,
            VX_PATTERN_OTHER => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ConvolutionDesc {
    pub columns: usize,
    pub rows: usize,
    /// The divisor of the weighted sum: a power of two.
    pub scale: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DistributionDesc {
    pub bins: usize,
    pub offset: i32,
    pub range: u32,
}

impl DistributionDesc {
    /// The number of values in a bin, or 0 if it is not the same for all.
    pub fn window(&self) -> u32 {
        let range = self.range as usize;
        if self.bins > 0 && range.is_multiple_of(self.bins) { (range / self.bins) as u32 } else { 0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LutDesc {
    pub item: ItemType,
    pub count: usize,
}

impl LutDesc {
    /// The index of the entry for the value zero.
    pub fn offset(&self) -> usize {
        if self.item == VX_TYPE_INT16 { self.count / 2 } else { 0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RemapDesc {
    pub source_width: u32,
    pub source_height: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ThresholdDesc {
    /// Open only in a meta format.
    pub kind: Option<vx_threshold_type_e>,
    pub input: Format,
    pub output: Format,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TensorDesc {
    pub item: ItemType,
    pub fixed_point: i8,
    pub rank: usize,
    /// The first dimension varies fastest. Entries past the rank are 1.
    pub dims: [usize; MAX_TENSOR_RANK],
}

impl TensorDesc {
    /// `dims` has at most [`MAX_TENSOR_RANK`] entries. Floats have no fixed point.
    pub fn new(item: ItemType, fixed_point: i8, dims: &[usize]) -> Self {
        let fixed_point = if item.is_float() { 0 } else { fixed_point };
        let padded = std::array::from_fn(|axis| dims.get(axis).copied().unwrap_or(1));
        Self { item, fixed_point, rank: dims.len(), dims: padded }
    }

    pub fn shape(&self) -> &[usize] {
        &self.dims[..self.rank]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PyramidDesc {
    pub levels: usize,
    pub scale: f32,
    pub base: ImageDesc,
}

impl PyramidDesc {
    /// The image at each level, largest first.
    pub fn images(&self) -> impl Iterator<Item = ImageDesc> {
        let Self { levels, scale, base } = *self;
        let (step_x, step_y) = base.format.granularity();
        let side = move |level: usize, first: u32, previous: u32, step: u32| {
            let side = match scale {
                // Rounding up at each of these small steps would add up, and no fourth level would be a half.
                VX_SCALE_PYRAMID_ORB => (f64::from(first) * (level as f64 / -4.0).exp2()).ceil() as u32,
                _ => (previous as f32 * scale).ceil() as u32,
            };
            side.checked_next_multiple_of(step).unwrap_or(u32::MAX)
        };
        let next = move |&(level, image): &(usize, ImageDesc)| {
            let width = side(level + 1, base.width, image.width, step_x);
            let height = side(level + 1, base.height, image.height, step_y);
            Some((level + 1, ImageDesc { width, height, ..base }))
        };
        std::iter::successors(Some((0, base)), next).take(levels).map(|(_, image)| image)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ObjectArrayDesc {
    pub kind: vx_type_e,
    pub count: usize,
}

/// The description of one kind of data object.
pub trait Describes: Copy + Into<Desc> {
    const KIND: vx_type_e;
    fn within(desc: &Desc) -> Option<&Self>;
}

macro_rules! descriptions {
    ($($variant:ident($desc:ident) = $kind:ident,)+) => {
        /// The description of any data object.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Desc { $($variant($desc),)+ }

        impl Desc {
            pub fn kind(&self) -> vx_type_e {
                match self { $(Self::$variant(_) => $kind,)+ }
            }
        }

        $(impl From<$desc> for Desc {
            fn from(desc: $desc) -> Self { Self::$variant(desc) }
        }

        impl Describes for $desc {
            const KIND: vx_type_e = $kind;
            fn within(desc: &Desc) -> Option<&Self> {
                if let Desc::$variant(desc) = desc { Some(desc) } else { None }
            }
        })+
    };
}

descriptions! {
    Image(ImageDesc) = VX_TYPE_IMAGE,
    Scalar(ScalarDesc) = VX_TYPE_SCALAR,
    Array(ArrayDesc) = VX_TYPE_ARRAY,
    Matrix(MatrixDesc) = VX_TYPE_MATRIX,
    Convolution(ConvolutionDesc) = VX_TYPE_CONVOLUTION,
    Distribution(DistributionDesc) = VX_TYPE_DISTRIBUTION,
    Lut(LutDesc) = VX_TYPE_LUT,
    Remap(RemapDesc) = VX_TYPE_REMAP,
    Threshold(ThresholdDesc) = VX_TYPE_THRESHOLD,
    Tensor(TensorDesc) = VX_TYPE_TENSOR,
    Pyramid(PyramidDesc) = VX_TYPE_PYRAMID,
    ObjectArray(ObjectArrayDesc) = VX_TYPE_OBJECT_ARRAY,
    UserData(UserDataDesc) = VX_TYPE_USER_DATA_OBJECT,
}

impl Desc {
    /// The number of separately stored pieces: an image's planes, none for a container, otherwise one.
    pub fn parts(&self) -> usize {
        match self {
            Self::Image(image) => image.format.planes(),
            Self::Pyramid(_) | Self::ObjectArray(_) => 0,
            _ => 1,
        }
    }

    /// A part that consists of rows of pixels. A remap table is one too, with two `f32` in each pixel.
    pub fn plane(&self, part: usize) -> Option<ImageDesc> {
        match self {
            Self::Image(image) => Some(image.plane(part)),
            Self::Remap(remap) => Some(ImageDesc::new(remap.width, remap.height, Format::F64)),
            _ => None,
        }
    }

    /// The description as kernels see it, with one code for four-byte colour.
    pub fn canonical(mut self) -> Self {
        if let Self::Image(image) | Self::Pyramid(PyramidDesc { base: image, .. }) = &mut self {
            image.format = image.format.canonical();
        }
        self
    }
}
