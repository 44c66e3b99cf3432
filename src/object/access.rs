//! The application's access to the contents of data objects: copies, maps and swapped handles.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::coordination::{SharedMap, SharedPatch};
use super::{Access, Data, Storage, Visit};
use crate::stage::{ARRAY_HEADER, ArrayDesc, Buffer, Desc, Layout, Memory, TensorDesc, USER_DATA_HEADER};
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, MAX_PLANES, Rect, Result, bail, ensure, error};

/// Which elements of an object an access covers.
pub enum Region<'a> {
    /// All of an object that has one part.
    Whole,
    /// A rectangle, in pixels of the first plane, of one plane of an image or of a remap table.
    Plane(usize, Rect),
    /// Items of an array.
    Items(Range<usize>),
    /// Bytes of a user data object or a threshold. A size of 0 reaches to its end.
    Bytes { offset: usize, size: usize },
    /// A box in the lower dimensions of a tensor.
    Block(&'a [Range<usize>]),
}

/// What the application does with a region, and on which side.
#[derive(Clone, Copy)]
pub struct Usage {
    pub accessor: vx_accessor_e,
    /// Its own memory is an OpenCL buffer.
    pub is_shared: bool,
}

impl From<vx_accessor_e> for Usage {
    fn from(accessor: vx_accessor_e) -> Self {
        Self { accessor, is_shared: false }
    }
}

/// A region that was checked, and found in memory.
pub struct Patch<'a> {
    pub memory: Memory,
    pub layout: Layout,
    /// The bits of each row's first byte that belong to the patch. A patch of a 1-bit image may start anywhere.
    first_byte: u8,
    usage: vx_accessor_e,
    /// Absent once a map keeps the memory in place.
    _visit: Option<Visit<'a>>,
    /// Present if the patch is on the device.
    shared: Option<(&'a Data, SharedPatch)>,
}

impl Patch<'_> {
    /// Copies the patch to or from `other`, as its usage says.
    ///
    /// # Safety
    /// The object is alive, and `other` holds a grid of the patch's layout.
    pub unsafe fn copy(&self, other: &Memory) -> Result<()> {
        self.check_copy()?;
        if let Some((data, patch)) = &self.shared {
            // SAFETY: the caller's promise.
            return unsafe { data.copy_shared(patch, other) };
        }
        let (to, from) =
            if self.usage == VX_READ_ONLY { (other, &self.memory) } else { (&self.memory, other) };
        // SAFETY: the caller's promise.
        unsafe { self.transfer(to, from) };
        Ok(())
    }

    pub fn check_copy(&self) -> Result<()> {
        ensure!(
            self.usage != VX_READ_AND_WRITE,
            VX_ERROR_INVALID_PARAMETERS,
            "usage is VX_READ_AND_WRITE; a copy needs VX_READ_ONLY or VX_WRITE_ONLY"
        );
        Ok(())
    }

    unsafe fn transfer(&self, to: &Memory, from: &Memory) {
        if self.first_byte == u8::MAX {
            // SAFETY: both sides hold the layout.
            return unsafe { to.copy_from(from, &self.layout) };
        }
        let (mut first, mut rest) = (self.layout, self.layout);
        (first.dims[0], rest.dims[0]) = (1, rest.dims[0] - 1);
        first.last_byte = self.first_byte & if rest.is_empty() { rest.last_byte } else { u8::MAX };
        // SAFETY: the first column and the rest make up the layout.
        unsafe {
            to.copy_from(from, &first);
            to.at(&[1]).copy_from(&from.at(&[1]), &rest);
        }
    }
}

/// Where a map shows its patch.
#[derive(Clone, Copy)]
pub enum Placement {
    /// In the object's own memory.
    InPlace,
    /// In place, unless there are gaps between the elements of a row.
    WithoutGaps,
    /// In this memory of the caller's.
    Caller(Memory),
}

/// The copy that a map shows when it cannot show the object's own memory.
struct Staging {
    patch: Patch<'static>,
    memory: Memory,
    _buffer: Option<Buffer>,
}

struct Map {
    address: usize,
    staging: Option<Box<Staging>>,
}

/// The open maps of one object.
#[derive(Default)]
pub(super) struct Maps {
    open: Mutex<BTreeMap<vx_map_id, Map>>,
    on_device: Mutex<BTreeMap<vx_map_id, SharedMap>>,
    /// In a root, the number of open maps of it and of all its views.
    shared: AtomicUsize,
}

impl Maps {
    /// For a root.
    pub fn are_open(&self) -> bool {
        self.shared.load(Relaxed) > 0
    }
}

/// Identifiers are never reused, so that a stale one, or another object's, is refused.
static NEXT_MAP: AtomicUsize = AtomicUsize::new(1);

impl Data {
    /// Checks that the application may use `region` in this way, and finds it.
    pub fn patch(&self, region: Region, usage: impl Into<Usage>) -> Result<Patch<'_>> {
        let Usage { accessor: usage, is_shared } = usage.into();
        self.check_accessible()?;
        let desc = self.desc();
        ensure!(
            usage == VX_READ_ONLY || !self.is_read_only(),
            VX_ERROR_INVALID_PARAMETERS,
            "usage is {usage:?}; uniform images and matrices made from a pattern allow only VX_READ_ONLY"
        );
        let part = if let Region::Plane(part, _) = region { part } else { 0 };
        let parts = desc.parts();
        ensure!(part < parts, VX_ERROR_INVALID_PARAMETERS, "the plane is {part}; it must be below {parts}");
        let access = if usage == VX_READ_ONLY { Access::Read } else { Access::Change };
        let (visit, entered, whole) = match is_shared {
            true => self.enter_queue(part, access).map(|(entered, whole)| (None, Some(entered), whole))?,
            false => self
                .visit(part, access)
                .map(|visit| (visit.memory, visit))
                .map(|(whole, visit)| (Some(visit), None, whole))?,
        };
        // The bits past the end of an image's row belong to nobody.
        let ends_row = matches!((&region, desc), (Region::Plane(_, rect), Desc::Image(image)) if rect.end_x == image.width && !self.is_view());
        let (layout, memory, first_byte) = match region {
            Region::Whole => (Layout::of(&desc, 0), whole, u8::MAX),
            Region::Plane(part, rect) => {
                let (start, layout, first_byte) = plane_patch(&desc, part, rect)?;
                (layout, whole.at(&start), first_byte)
            }
            Region::Items(range) => {
                let length = self.length()?;
                ensure!(
                    !range.is_empty() && range.end <= length,
                    VX_ERROR_INVALID_PARAMETERS,
                    "the range is {range:?}; it must be within the {length} items and not empty"
                );
                let (layout, memory) = self.item_range(&whole, range);
                (layout, memory, u8::MAX)
            }
            Region::Bytes { offset, size } => {
                let header = if matches!(desc, Desc::UserData(_)) { USER_DATA_HEADER } else { 0 };
                let total = Layout::of(&desc, 0).allocation() - header;
                ensure!(
                    offset < total && size <= total - offset,
                    VX_ERROR_INVALID_PARAMETERS,
                    "the offset is {offset} and the size {size}; they must be within the {total} bytes"
                );
                let layout = Layout::grid(1, &[if size == 0 { total - offset } else { size }]);
                (layout, Memory::new(whole.base.wrapping_add(header + offset), &[1]), u8::MAX)
            }
            Region::Block(ranges) => {
                let tensor: TensorDesc = self.described();
                let layout = Layout::of(&tensor.block(ranges)?.into(), 0);
                let start: [_; MAX_TENSOR_RANK] =
                    std::array::from_fn(|axis| ranges.get(axis).map_or(0, |range| range.start));
                (layout, whole.at(&start), u8::MAX)
            }
        };
        ensure!(
            !is_shared
                || usage == VX_READ_ONLY
                || first_byte == u8::MAX && (layout.last_byte == u8::MAX || ends_row),
            VX_ERROR_NOT_SUPPORTED,
            "the patch has a part of a byte; through an OpenCL buffer, only whole ones can be written"
        );
        let shared = entered.map(|entered| (self, SharedPatch { entered, memory, layout, usage }));
        Ok(Patch { memory, layout, first_byte, usage, _visit: visit, shared })
    }

    /// Where some items of an array lie, within its capacity.
    pub(super) fn item_range(&self, whole: &Memory, range: Range<usize>) -> (Layout, Memory) {
        let size = self.described::<ArrayDesc>().item.size;
        let items = Memory::new(whole.at(&[ARRAY_HEADER]).base, &[size as isize]);
        (Layout::grid(size, &[range.len()]), items.at(&[range.start]))
    }

    /// Opens a map, and tells where it shows the patch.
    ///
    /// # Safety
    /// `patch` is of this object. Memory of the caller's holds its layout until the map is closed.
    pub unsafe fn map(&self, patch: Patch, placement: Placement) -> Result<(vx_map_id, Memory)> {
        let id = NEXT_MAP.fetch_add(1, Relaxed);
        if let Some((_, shared)) = patch.shared {
            let (map, memory) = self.map_shared(shared)?;
            self.maps.on_device.lock().insert(id, map);
            return Ok((id, memory));
        }
        let Patch { layout, first_byte, usage, .. } = patch;
        let stage = |memory, _buffer| {
            let patch = Patch { memory: patch.memory, layout, first_byte, usage, _visit: None, shared: None };
            Some(Box::new(Staging { patch, memory, _buffer }))
        };
        let staging = match placement {
            Placement::Caller(memory) => stage(memory, None),
            Placement::WithoutGaps if patch.memory.strides[0] != layout.element as isize => {
                let buffer = Buffer::new(layout.allocation())?;
                stage(buffer.memory(&layout), Some(buffer))
            }
            _ => None,
        };
        let memory = staging.as_ref().map_or(patch.memory, |staging| staging.memory);
        if staging.is_some() && usage != VX_WRITE_ONLY {
            // SAFETY: the copy is a buffer made for the layout, or memory that the caller vouches for.
            unsafe { patch.transfer(&memory, &patch.memory) };
        }
        self.root().maps.shared.fetch_add(1, Relaxed);
        self.maps.open.lock().insert(id, Map { address: memory.base.addr(), staging });
        Ok((id, memory))
    }

    /// The latest open map that shows its patch at this address.
    pub fn map_at(&self, address: usize) -> Result<vx_map_id> {
        let open = self.maps.open.lock();
        open.iter().rev().find(|(_, map)| map.address == address).map(|(&id, _)| id).ok_or_else(|| {
            error!(VX_ERROR_INVALID_PARAMETERS, "ptr is {address:#x}; it must be that of an open access")
        })
    }

    /// Closes a map, and keeps what was written through it.
    pub fn unmap(&self, id: vx_map_id) -> Result<()> {
        let on_device = self.maps.on_device.lock().remove(&id);
        on_device.map_or_else(|| self.close(id, true), |map| self.unmap_shared(map))
    }

    /// Closes a map without writing its copy back, if it has one.
    pub fn abandon(&self, id: vx_map_id) -> Result<()> {
        self.close(id, false)
    }

    fn close(&self, id: vx_map_id, keep: bool) -> Result<()> {
        let Some(map) = self.maps.open.lock().remove(&id) else {
            bail!(
                VX_ERROR_INVALID_PARAMETERS,
                "map_id is {id}; it must be that of an open map of this object"
            )
        };
        if let Some(staging) = map.staging.filter(|staging| keep && staging.patch.usage != VX_READ_ONLY) {
            // SAFETY: the promise of `map`. No handle could be swapped while the map was open.
            unsafe { staging.patch.transfer(&staging.patch.memory, &staging.memory) };
        }
        self.root().maps.shared.fetch_sub(1, Relaxed);
        self.root().return_loans();
        Ok(())
    }

    /// Moves the parts to other memory of the caller's, or with nulls to none, and tells where they were.
    ///
    /// # Safety
    /// Each base is null, or holds its part with the present strides until it is swapped out.
    pub unsafe fn swap(&self, bases: &[*mut u8]) -> Result<[*mut u8; MAX_PLANES]> {
        ensure!(
            self.scope.is_none(),
            VX_ERROR_INVALID_PARAMETERS,
            "it is virtual; it must be created from a handle"
        );
        let open = self.maps.shared.load(Relaxed);
        ensure!(open == 0, VX_FAILURE, "it or its views have {open} open maps; unmap them first");
        if self.is_lent() && std::ptr::eq(self.root(), self) {
            return self.swap_loans(bases);
        }
        // The library's own memory goes to the caller, so it must be current.
        let is_own = matches!(self.storage, Storage::Owned(_)) && !self.storage.is_borrowed();
        let _visit = is_own.then(|| self.visit(0, Access::Change)).transpose()?;
        self.storage.swap(&self.desc(), bases)
    }
}

/// A view that goes with its maps open must not keep its root from being swapped.
impl Drop for Data {
    fn drop(&mut self) {
        let open = self.maps.open.get_mut().len();
        self.root().maps.shared.fetch_sub(open, Relaxed);
    }
}

/// The first element of a rectangle of a plane, its layout, and the bits of its first byte.
pub fn plane_patch(desc: &Desc, part: usize, rect: Rect) -> Result<([usize; 2], Layout, u8)> {
    let parts = desc.parts();
    ensure!(part < parts, VX_ERROR_INVALID_PARAMETERS, "the plane is {part}; it must be below {parts}");
    let [full, plane] = [0, part].map(|part| desc.plane(part).expect("the object has planes"));
    full.check_rect(rect)?;
    if plane.format == Format::U1 {
        let Range { start, end } = rect.columns();
        let mut layout = Layout::grid(1, &[end.div_ceil(8) - start / 8, rect.height() as usize]);
        layout.last_byte = u8::MAX >> (end.wrapping_neg() % 8);
        return Ok(([start / 8, rect.start_y as usize], layout, u8::MAX << (start % 8)));
    }
    let step = full.width / plane.width;
    let start = [rect.start_x, rect.start_y].map(|start| (start / step) as usize);
    let dims = [rect.width(), rect.height()].map(|side| side.div_ceil(step) as usize);
    Ok((start, Layout::grid(plane.format.bytes(1), &dims), u8::MAX))
}
