//! The stored format of exports, as `docs/export.md` states it.
//!
//! The records are encoded by position. So nothing here may change, except that a variant may be added at the end of
//! an enum; anything else is a new version, beside this one. Enumerators and codes are those of OpenVX.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use sha2::{Digest, Sha256};

use crate::types::{Result, bail, ensure, error};

const MAGIC: &[u8; 8] = b"FerroVX\0";
const VERSION: u32 = 1;
/// The magic, the version, the length of the records and their digest.
const HEADER: usize = 8 + 4 + 8 + 32;

/// A position in [`Archive::objects`], [`Archive::graphs`] or [`Graph::nodes`].
pub type Index = u32;

#[derive(Serialize, Deserialize, Default)]
pub struct Archive {
    /// The items of a container follow it, each with its own. A view comes after its root.
    pub objects: Vec<Object>,
    pub graphs: Vec<Graph>,
    /// In the order of the application's list.
    pub listed: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
pub enum Listed {
    Graph(Index),
    Object(Index, Use),
}

#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
pub enum Use {
    ApplicationCreate,
    ExportValues,
    NoExportValues,
}

#[derive(Serialize, Deserialize)]
pub struct Object {
    pub name: ByteBuf,
    pub form: Form,
    /// The graph of a virtual object.
    pub scope: Option<Index>,
    pub view: Option<View>,
    /// The `vx_pixel_value_t` of a uniform image.
    pub uniform: Option<[u8; 16]>,
    pub values: Option<Values>,
}

/// What an object is. Zero and `VX_DF_IMAGE_VIRT` leave a field of a virtual one open.
#[derive(Serialize, Deserialize)]
pub enum Form {
    Image(Image),
    Scalar {
        item: Item,
    },
    Array {
        item: Item,
        capacity: u64,
    },
    Matrix {
        item: Item,
        columns: u64,
        rows: u64,
        origin: [u32; 2],
        pattern: i32,
    },
    Convolution {
        columns: u64,
        rows: u64,
        scale: u32,
    },
    Distribution {
        bins: u64,
        offset: i32,
        range: u32,
    },
    Lut {
        item: Item,
        count: u64,
    },
    Remap {
        source: [u32; 2],
        size: [u32; 2],
    },
    Threshold {
        kind: i32,
        input: u32,
        output: u32,
    },
    Tensor {
        item: Item,
        fixed_point: i8,
        dims: Vec<u64>,
    },
    UserData {
        type_name: ByteBuf,
        size: u64,
    },
    Pyramid {
        levels: u64,
        scale: f32,
        base: Image,
    },
    ObjectArray {
        kind: i32,
        count: u64,
    },
    /// Its items are the slots, from the present into the past.
    Delay {
        slots: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Image {
    pub size: [u32; 2],
    pub format: u32,
    pub space: i32,
    pub range: i32,
}

#[derive(Serialize, Deserialize)]
pub enum Item {
    Standard(i32),
    /// One that the application registered.
    Struct {
        id: i32,
        size: u64,
        name: Option<ByteBuf>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct View {
    pub root: Index,
    /// One for each plane.
    pub windows: Vec<Window>,
}

#[derive(Serialize, Deserialize)]
pub struct Window {
    /// Of the root.
    pub plane: u8,
    /// The start and the end in each of six dimensions, in elements of that plane. Eight 1-bit pixels are one.
    pub ranges: [[u64; 2]; 6],
}

#[derive(Serialize, Deserialize)]
pub struct Values {
    /// The packed elements of each plane, little-endian. An array has only the items that it holds.
    pub planes: Vec<ByteBuf>,
    /// Of an image: left, top, right and bottom.
    pub valid_region: Option<[u32; 4]>,
    /// Of a user data object.
    pub valid_size: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Graph {
    pub name: ByteBuf,
    pub nodes: Vec<Node>,
    /// Each is a node and one of its parameters.
    pub parameters: Vec<(Index, u32)>,
    pub auto_aged: Vec<Index>,
    pub schedule_mode: i32,
    /// Each is a graph parameter and its objects.
    pub queues: Vec<(u32, Vec<Index>)>,
    pub pipeline_depth: u32,
    pub can_stream: bool,
    pub trigger: Option<Index>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub name: ByteBuf,
    pub kernel: ByteBuf,
    pub arguments: Vec<Option<Index>>,
    /// The mode and the constant.
    pub border: (i32, [u8; 16]),
    pub target: Target,
    /// By parameter.
    pub replicated: Option<Vec<bool>>,
}

#[derive(Serialize, Deserialize)]
pub enum Target {
    Any,
    Cpu,
    /// Where there is one.
    Gpu,
}

impl Archive {
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_extend(self, vec![0; HEADER])
            .map_err(|cause| error!(VX_FAILURE, "the export cannot be encoded: {cause}"))?;
        let (header, records) = bytes.split_at_mut(HEADER);
        let (length, digest) = ((records.len() as u64).to_le_bytes(), Sha256::digest(records));
        header.copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes(), &length, &digest].concat());
        Ok(bytes)
    }

    /// Looks at no record before it has checked them all against the digest.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let given = bytes.len();
        ensure!(
            bytes.iter().zip(MAGIC).all(|(byte, expected)| byte == expected),
            VX_ERROR_INVALID_FORMAT,
            "it is not an export of FerroVX"
        );
        let Some((header, records)) = bytes.split_at_checked(HEADER) else {
            bail!(VX_ERROR_INVALID_FORMAT, "the export is truncated: it has only {given} bytes")
        };
        let version = u32::from_le(bytemuck::pod_read_unaligned(&header[8..12]));
        ensure!(
            version == VERSION,
            VX_ERROR_NOT_SUPPORTED,
            "the export is of version {version}; this library reads version {VERSION}"
        );
        let length =
            u64::from_le(bytemuck::pod_read_unaligned(&header[12..20])).saturating_add(HEADER as u64);
        let fault = if (given as u64) < length { "is truncated" } else { "has bytes after its end" };
        ensure!(
            given as u64 == length,
            VX_ERROR_INVALID_FORMAT,
            "the export {fault}: it has {given} bytes, not {length}"
        );
        ensure!(
            Sha256::digest(records)[..] == header[20..],
            VX_ERROR_INVALID_FORMAT,
            "the export is damaged: its checksum is wrong"
        );
        match postcard::take_from_bytes(records) {
            Ok((archive, [])) => Ok(archive),
            Ok(_) => bail!(VX_ERROR_INVALID_FORMAT, "the export is malformed: bytes follow its records"),
            Err(cause) => {
                bail!(VX_ERROR_INVALID_FORMAT, "the export is malformed, or from a later release: {cause}")
            }
        }
    }
}
