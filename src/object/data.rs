//! The one type behind images, scalars, tensors and every other data object.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::access::Maps;
use super::residence::Residence;
use super::{Access, Context, Header, Reference, Storage, Window, register};
use crate::stage::{Desc, Describes, ImageDesc, Layout, ScalarDesc};
use crate::types::c::{VX_PATTERN_OTHER, vx_channel_range_e, vx_color_space_e, vx_pixel_value_t};
use crate::types::{Format, ItemType, Rect, Result, ensure};

/// A graph, as its virtual objects know it.
#[derive(Default)]
pub struct Scope {
    visitors: AtomicU32,
}

impl Scope {
    /// Runs code of the application that belongs to the graph, and so may access its virtual objects.
    pub fn enter<R>(&self, visitor: impl FnOnce() -> R) -> R {
        self.visitors.fetch_add(1, Relaxed);
        let result = visitor();
        self.visitors.fetch_sub(1, Relaxed);
        result
    }

    pub fn is_open(&self) -> bool {
        self.visitors.load(Relaxed) > 0
    }
}

/// The pyramid, object array or delay that an object is an item of.
pub struct Owner {
    pub container: Weak<dyn Reference>,
    pub index: usize,
}

/// The memory that one part of an object covers, in terms that two objects can compare.
pub struct Extent<'a> {
    pub root: &'a Data,
    /// Absent when the part is not a view.
    pub window: Option<&'a Window>,
}

struct State {
    /// As the application gave it.
    declared: Desc,
    /// With the open fields as the last verification settled them.
    settled: Desc,
    /// Absent while the whole image is valid.
    valid: Option<Rect>,
}

pub struct Data {
    header: Header,
    state: Mutex<State>,
    /// Counts the application's changes to the description, so that a plan notices them.
    revision: AtomicU64,
    pub storage: Storage,
    /// Present when the object is virtual.
    pub scope: Option<Arc<Scope>>,
    /// The value of a uniform image, which is read-only.
    pub uniform: OnceLock<vx_pixel_value_t>,
    pub owner: OnceLock<Owner>,
    pub(super) enqueued: AtomicI32,
    pub(super) maps: Maps,
    pub(super) residence: Residence,
}

impl Reference for Data {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Data {
    pub fn new(
        context: &Arc<Context>,
        desc: Desc,
        storage: Storage,
        scope: Option<Arc<Scope>>,
    ) -> Result<Arc<Self>> {
        desc.check_limits()?;
        let data = register(context, desc.kind(), |header| Self {
            header,
            state: Mutex::new(State { declared: desc, settled: desc, valid: None }),
            revision: AtomicU64::new(0),
            storage,
            scope,
            uniform: OnceLock::new(),
            owner: OnceLock::new(),
            enqueued: AtomicI32::new(0),
            maps: Maps::default(),
            residence: Residence::default(),
        });
        adopt(&data, data.items());
        Ok(data)
    }

    /// A scalar that holds `bytes`, which are one `item`.
    pub fn scalar(context: &Arc<Context>, item: ItemType, bytes: &[u8]) -> Result<Arc<Self>> {
        assert_eq!(bytes.len(), item.size);
        let scalar = Self::new(context, ScalarDesc { item }.into(), Storage::owned(), None)?;
        scalar.write(|contents| contents.copy_from_slice(bytes))?;
        Ok(scalar)
    }

    pub fn desc(&self) -> Desc {
        self.state.lock().settled
    }

    /// The description of an object whose kind the caller has checked.
    pub fn described<D: Describes>(&self) -> D {
        *D::within(&self.desc()).expect("the kind of the object was checked")
    }

    pub fn declared(&self) -> Desc {
        self.state.lock().declared
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Relaxed)
    }

    /// Changes an attribute that does not affect the layout.
    pub fn edit(&self, change: impl Fn(&mut Desc)) {
        let mut state = self.state.lock();
        change(&mut state.declared);
        change(&mut state.settled);
        self.revision.fetch_add(1, Relaxed);
    }

    /// Does nothing unless this is an image.
    pub fn set_colours(&self, space: vx_color_space_e, range: vx_channel_range_e) {
        self.edit(|desc| {
            if let Desc::Image(image) = desc {
                (image.space, image.range) = (space, range);
            }
        });
    }

    /// Gives a virtual object, and the levels of a virtual pyramid, the description that verification found.
    pub fn settle(&self, desc: Desc) {
        let mut state = self.state.lock();
        (state.settled, state.valid) = (desc, None);
        if let Desc::Pyramid(pyramid) = desc {
            self.items().iter().zip(pyramid.images()).for_each(|(level, image)| level.settle(image.into()));
        }
    }

    pub fn items(&self) -> &[Arc<Data>] {
        if let Storage::Items(items) = &self.storage { items } else { &[] }
    }

    /// Passes if a plan cannot tell the two apart.
    pub fn check_like(&self, other: &Self) -> Result<()> {
        self.desc().check_equals(other.desc())?;
        self.items().iter().zip(other.items()).try_for_each(|(own, wanted)| own.check_like(wanted))
    }

    /// Visits the object and all that it contains.
    pub fn walk(self: &Arc<Self>, visit: &mut impl FnMut(&Arc<Self>)) {
        visit(self);
        self.items().iter().for_each(|item| item.walk(visit));
    }

    /// The object that holds the contents: the root of a view, and otherwise this one.
    pub fn root(&self) -> &Data {
        if let Storage::View { root, .. } = &self.storage { root } else { self }
    }

    pub fn is_view(&self) -> bool {
        matches!(self.storage, Storage::View { .. })
    }

    pub fn extent(&self, part: usize) -> Extent<'_> {
        match &self.storage {
            Storage::View { root, windows } if root.is_formatless() => {
                Extent { root, window: Some(&windows[0]) }
            }
            Storage::View { root, windows } => Extent { root, window: Some(&windows[part]) },
            _ => Extent { root: self, window: None },
        }
    }

    /// Whether this is a virtual image that leaves its format to verification.
    pub(super) fn is_formatless(&self) -> bool {
        self.scope.is_some() && matches!(self.declared(), Desc::Image(image) if image.format == Format::Virt)
    }

    /// Whether this is a uniform image, a view of one, or a matrix made from a pattern.
    pub fn is_read_only(&self) -> bool {
        self.uniform.get().is_some()
            || matches!(self.desc(), Desc::Matrix(matrix) if matrix.pattern != VX_PATTERN_OTHER)
    }

    /// Refuses the application a virtual object, except from inside its graph.
    pub fn check_accessible(&self) -> Result<()> {
        ensure!(
            self.scope.as_ref().is_none_or(|scope| scope.is_open()) && self.desc().is_complete(),
            VX_ERROR_OPTIMIZED_AWAY,
            "it is virtual; only user kernels and callbacks of its graph can access it"
        );
        Ok(())
    }

    /// Shows `reader` the bytes of an object that is neither an image, a remap, a tensor nor a container.
    pub fn read<R>(&self, reader: impl FnOnce(&[u8]) -> R) -> Result<R> {
        // SAFETY: the specification forbids writing to an object while it is being read.
        self.with_bytes(Access::Read, |bytes| reader(unsafe { &*bytes }))
    }

    /// Like [`read`](Self::read), to change them.
    pub fn write<R>(&self, writer: impl FnOnce(&mut [u8]) -> R) -> Result<R> {
        // SAFETY: the specification forbids any other access to an object while it is being written.
        self.with_bytes(Access::Change, |bytes| writer(unsafe { &mut *bytes }))
    }

    fn with_bytes<R>(&self, access: Access, action: impl FnOnce(*mut [u8]) -> R) -> Result<R> {
        assert!(matches!(self.storage, Storage::Owned(_)));
        let visit = self.visit(0, access)?;
        Ok(action(std::ptr::slice_from_raw_parts_mut(
            visit.memory.base,
            Layout::of(&self.desc(), 0).allocation(),
        )))
    }

    /// The part of an image whose pixels are valid.
    pub fn valid(&self) -> Rect {
        let state = self.state.lock();
        state.valid.unwrap_or_else(|| state.settled.plane(0).map_or(Rect::default(), |plane| plane.bounds()))
    }

    pub fn set_valid(&self, valid: Rect) {
        self.state.lock().valid = Some(valid);
    }

    /// Records the valid region that a node produced. Writing to a view resets that of its root, unless the two
    /// are the same size.
    pub fn written(&self, valid: Rect) {
        self.set_valid(valid);
        if let Storage::View { root, .. } = &self.storage {
            let size = |data: &Data| {
                ImageDesc::within(&data.desc()).map(|image| (image.size(), image.format.planes()))
            };
            let same = size(self) == size(root);
            root.state.lock().valid = same.then_some(valid);
        }
    }

    /// Gives a view of a virtual image what it left open, as its root has it now: a region the format, and a
    /// channel the size.
    pub fn inherit_format(&self) {
        let Storage::View { root, windows } = &self.storage else { return };
        let (Desc::Image(own), Desc::Image(root)) = (self.declared(), root.desc()) else { return };
        if own.format == Format::Virt {
            self.settle(ImageDesc { width: own.width, height: own.height, ..root }.into());
        } else if !self.declared().is_complete() {
            self.settle(root.plane(windows[0].part).with_format(own.format).into());
        }
    }
}

/// Makes `container` the owner of `items`.
pub(super) fn adopt<T: Reference>(container: &Arc<T>, items: &[Arc<Data>]) {
    for (index, item) in items.iter().enumerate() {
        item.owner.get_or_init(|| Owner { container: Arc::<T>::downgrade(container), index });
    }
}
