//! What a user kernel's validator says about one output.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

use super::{Context, Header, Reference, register};
use crate::stage::*;
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, ItemType};

/// How the valid region of an output follows from those of the inputs.
#[derive(Clone, Copy)]
pub enum ValidRegion {
    Callback(vx_kernel_image_valid_rectangle_f),
    /// As in OpenVX 1.0: what is valid in all inputs, with its sides moved.
    Delta(vx_delta_rectangle_t),
}

pub struct MetaFormat {
    header: Header,
    /// Of the kind of the output. Fields that the validator leaves open are not checked.
    pub desc: Mutex<Desc>,
    /// Absent when the whole output is valid.
    pub valid_region: Mutex<Option<ValidRegion>>,
    /// A tensor's sizes as they were last set, since its rank may be set after them.
    pub tensor_dims: Mutex<[usize; MAX_TENSOR_RANK]>,
    /// Whether the node provides the device buffer of an image.
    pub has_user_buffer: AtomicBool,
}

impl Reference for MetaFormat {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl MetaFormat {
    pub fn new(context: &Arc<Context>, desc: Desc) -> Arc<Self> {
        register(context, VX_TYPE_META_FORMAT, |header| Self::holding(header, desc))
    }

    /// One that answers a query. The conformance suite never releases it, yet demands that no reference is left.
    pub fn uncounted(context: &Arc<Context>, desc: Desc) -> Arc<Self> {
        Header::uncounted(context, VX_TYPE_META_FORMAT, |header| Self::holding(header, desc))
    }

    fn holding(header: Header, desc: Desc) -> Self {
        let shape = TensorDesc::within(&desc).map_or(&[][..], TensorDesc::shape);
        let tensor_dims = std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(0));
        Self {
            header,
            desc: Mutex::new(desc),
            valid_region: Mutex::default(),
            tensor_dims: Mutex::new(tensor_dims),
            has_user_buffer: AtomicBool::new(false),
        }
    }

    /// A description of this kind of data object with every field open.
    pub fn blank(kind: vx_type_e) -> Option<Desc> {
        let (item, image) = (ItemType::UNKNOWN, ImageDesc::new(0, 0, Format::Virt));
        let (origin, pattern) = (vx_coordinates2d_t::default(), VX_PATTERN_OTHER);
        Some(match kind {
            VX_TYPE_IMAGE => image.into(),
            VX_TYPE_SCALAR => ScalarDesc { item }.into(),
            VX_TYPE_ARRAY => ArrayDesc { item, capacity: 0 }.into(),
            VX_TYPE_MATRIX => MatrixDesc { item, columns: 0, rows: 0, origin, pattern }.into(),
            VX_TYPE_CONVOLUTION => ConvolutionDesc { columns: 0, rows: 0, scale: 1 }.into(),
            VX_TYPE_DISTRIBUTION => DistributionDesc { bins: 0, offset: 0, range: 0 }.into(),
            VX_TYPE_LUT => LutDesc { item, count: 0 }.into(),
            VX_TYPE_REMAP => RemapDesc { source_width: 0, source_height: 0, width: 0, height: 0 }.into(),
            VX_TYPE_THRESHOLD => {
                ThresholdDesc { kind: None, input: Format::Virt, output: Format::Virt }.into()
            }
            VX_TYPE_TENSOR => TensorDesc::new(item, 0, &[]).into(),
            VX_TYPE_PYRAMID => PyramidDesc { levels: 0, scale: 0.0, base: image }.into(),
            VX_TYPE_OBJECT_ARRAY => ObjectArrayDesc { kind: VX_TYPE_INVALID, count: 0 }.into(),
            VX_TYPE_USER_DATA_OBJECT => UserDataDesc::default().into(),
            _ => return None,
        })
    }
}
