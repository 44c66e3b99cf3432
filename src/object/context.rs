//! The context: the owner of all other objects, and of the settings that they share.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use bytemuck::Zeroable;
use parking_lot::{Mutex, ReentrantMutex};

use super::{Coordination, Failure, Handle, Header, Reference, downcast};
use crate::types::c::*;
use crate::types::diagnostics::{Verbosity, report};
use crate::types::limits::MAX_OBJECT_BYTES;
use crate::types::{CustomFormat, Format, ItemType, Result, bail, ensure, error};

/// What new contexts start with for [`Context::log_callback`].
pub static FIRST_LOG_CALLBACK: Mutex<(vx_log_callback_f, bool)> = Mutex::new((None, false));

/// State that a higher layer keeps for each context.
pub trait Attachment: Any + Send + Sync {
    /// Called when the context is released, after the application's objects and while its handle still works.
    fn detach(&self, context: &Arc<Context>);
}

#[derive(Clone)]
pub struct UserStruct {
    pub item: ItemType,
    pub name: Option<CString>,
}

/// How `vxu` calls treat borders.
#[derive(Clone, Copy)]
pub struct ImmediateMode {
    pub border: vx_border_t,
    pub policy: vx_border_policy_e,
}

pub struct Context {
    header: Header,
    objects: AtomicU32,
    pub immediate: Mutex<ImmediateMode>,
    pub user_structs: Mutex<Vec<UserStruct>>,
    kernel_ids: AtomicU32,
    library_ids: AtomicU32,
    pub logging: AtomicBool,
    pub timing: AtomicBool,
    /// Whether the application has asked for timing, which is then worth a GPU's events.
    pub profiling: AtomicBool,
    /// Whether kernels of the application may work on the device.
    pub has_device_kernels: AtomicBool,
    /// The image formats that the application has described.
    pub formats: Mutex<Vec<(CustomFormat, AgoImageFormatDescription)>>,
    /// The callback, and whether several threads may be in it at once.
    pub log_callback: Mutex<(vx_log_callback_f, bool)>,
    log_turn: ReentrantMutex<()>,
    failures: Mutex<Vec<Arc<Failure>>>,
    pub(super) coordination: OnceLock<Coordination>,
    attachments: Mutex<Vec<Arc<dyn Attachment>>>,
}

impl Context {
    pub fn new() -> Arc<Self> {
        let border = vx_border_t { mode: VX_BORDER_UNDEFINED.raw(), ..vx_border_t::zeroed() };
        let policy = VX_BORDER_POLICY_DEFAULT_TO_UNDEFINED;
        Header::register(None, VX_TYPE_CONTEXT, false, |header| Self {
            header,
            objects: AtomicU32::new(0),
            immediate: Mutex::new(ImmediateMode { border, policy }),
            user_structs: Mutex::default(),
            kernel_ids: AtomicU32::new(0),
            library_ids: AtomicU32::new(0),
            logging: AtomicBool::new(true),
            timing: AtomicBool::new(true),
            profiling: AtomicBool::new(false),
            has_device_kernels: AtomicBool::new(false),
            formats: Mutex::default(),
            log_callback: Mutex::new(*FIRST_LOG_CALLBACK.lock()),
            log_turn: ReentrantMutex::default(),
            failures: Mutex::default(),
            coordination: OnceLock::new(),
            attachments: Mutex::default(),
        })
    }

    /// The context that an object belongs to, or is.
    pub fn of(object: &Arc<dyn Reference>) -> Arc<Self> {
        downcast(object.clone()).unwrap_or_else(|| object.header().context().clone())
    }

    /// How many objects are alive in the context.
    pub fn objects(&self) -> u32 {
        self.objects.load(Relaxed)
    }

    pub(super) fn count_object(&self, change: i32) {
        self.objects.fetch_add(change as u32, Relaxed);
    }

    /// A type of the specification, or a user struct of this context.
    pub fn item_type(&self, id: vx_enum) -> Result<ItemType> {
        let registered =
            || self.user_structs.lock().iter().map(|known| known.item).find(|item| item.id == id);
        ItemType::standard(id).or_else(registered).ok_or_else(|| {
            error!(
                VX_ERROR_INVALID_TYPE,
                "the type is {id:#x}; it must be a number, a struct or a user struct"
            )
        })
    }

    /// Like [`item_type`](Self::item_type), where `VX_TYPE_INVALID` leaves the type open.
    pub fn open_item_type(&self, id: vx_enum) -> Result<ItemType> {
        if id == ItemType::UNKNOWN.id { Ok(ItemType::UNKNOWN) } else { self.item_type(id) }
    }

    /// A format of the specification, which may be `VX_DF_IMAGE_VIRT`, of AMD's extension, or of this context.
    pub fn format(&self, code: vx_df_image) -> Result<Format> {
        let characters = code.to_le_bytes();
        let custom =
            || self.formats.lock().iter().map(|known| known.0).find(|known| known.code == characters);
        Format::from_code(code).or_else(|| custom().map(Format::Custom)).ok_or_else(|| {
            error!(
                VX_ERROR_INVALID_FORMAT,
                "the format is \"{}\"; it must be a member of vx_df_image_e",
                characters.escape_ascii()
            )
        })
    }

    /// The objects that the application holds and has named.
    pub fn named_objects(&self) -> HashMap<String, Arc<dyn Reference>> {
        let held = Handle::held(|object| object.header().belongs_to(self));
        held.into_iter().filter_map(|object| Some((object.header().name()?, object))).collect()
    }

    pub fn register_struct(&self, size: usize, name: Option<&CStr>) -> Result<ItemType> {
        ensure!(
            (1..=MAX_OBJECT_BYTES).contains(&size),
            VX_ERROR_INVALID_PARAMETERS,
            "the size is {size}; it must be 1 to {MAX_OBJECT_BYTES}"
        );
        let length = name.map_or(0, CStr::count_bytes);
        ensure!(
            length < VX_MAX_REFERENCE_NAME,
            VX_ERROR_INVALID_PARAMETERS,
            "the name has {length} bytes; it must have fewer than {VX_MAX_REFERENCE_NAME}"
        );
        let mut known = self.user_structs.lock();
        let item = ItemType { id: VX_TYPE_USER_STRUCT_START + known.len() as vx_enum, size };
        ensure!(
            item.id <= VX_TYPE_USER_STRUCT_END,
            VX_ERROR_NO_RESOURCES,
            "all {} user structs are taken",
            known.len()
        );
        known.push(UserStruct { item, name: name.map(CString::from) });
        Ok(item)
    }

    /// A kernel enumerator that this context has not given out before, in the user's library 0.
    pub fn allocate_kernel_id(&self) -> Result<vx_enum> {
        let base = VX_ID_USER.raw() << VX_VENDOR_MASK.trailing_zeros();
        Ok(base + allocate(&self.kernel_ids, VX_KERNEL_MASK + 1, "kernel")?)
    }

    /// A library of the user's, from 1, that this context has not given out before.
    pub fn allocate_library_id(&self) -> Result<vx_enum> {
        Ok(1 + allocate(&self.library_ids, VX_LIBRARY_MASK >> VX_LIBRARY_MASK.trailing_zeros(), "library")?)
    }

    /// The uncounted handle that stands for every create call that failed with this status.
    pub fn failure(self: &Arc<Self>, status: vx_status) -> Handle {
        let mut failures = self.failures.lock();
        let index = failures.iter().position(|failure| failure.status == status).unwrap_or_else(|| {
            failures.push(Header::uncounted(self, VX_TYPE_ERROR, |header| Failure { header, status }));
            failures.len() - 1
        });
        failures[index].header.handle
    }

    /// The context's attachment of this type, made on first use.
    pub fn attachment<T: Attachment>(&self, create: impl FnOnce() -> T) -> Arc<T> {
        let mut attachments = self.attachments.lock();
        let found = attachments.iter().find(|known| (&***known as &dyn Any).is::<T>());
        found.and_then(|known| Arc::downcast(known.clone()).ok()).unwrap_or_else(|| {
            let attachment = Arc::new(create());
            attachments.push(attachment.clone());
            attachment
        })
    }

    /// Passes a message to the application's callback, and to stderr if `FERROVX_LOG` asks for it.
    pub fn log(&self, subject: Handle, status: vx_status, message: &str) {
        report(if status == VX_SUCCESS.raw() { Verbosity::Info } else { Verbosity::Error }, message);
        let (Some(callback), reentrant) = *self.log_callback.lock() else { return };
        if self.logging.load(Relaxed) {
            let message = &message[..message.floor_char_boundary(VX_MAX_LOG_MESSAGE_LEN - 1)];
            let text = CString::new(message.replace('\0', " ")).unwrap_or_default();
            let _turn = (!reentrant).then(|| self.log_turn.lock());
            // SAFETY: the application registered this function for exactly these arguments.
            unsafe { callback(self.header.handle.as_ptr(), subject.as_ptr(), status, text.as_ptr()) }
        }
    }

    /// Drops the application's remaining handles in this context.
    fn release_objects(&self, filter: impl Fn(vx_type_e) -> bool) {
        for object in Handle::held(|object| object.header().belongs_to(self) && filter(object.header().kind))
        {
            object.header().handle.release_by(u32::MAX);
        }
    }
}

fn allocate(taken: &AtomicU32, limit: u32, what: &str) -> Result<vx_enum> {
    match taken.fetch_update(Relaxed, Relaxed, |taken| (taken < limit).then_some(taken + 1)) {
        Ok(index) => Ok(index as vx_enum),
        Err(_) => bail!(VX_ERROR_NO_RESOURCES, "all {limit} {what} identifiers are taken"),
    }
}

impl Reference for Context {
    fn header(&self) -> &Header {
        &self.header
    }

    fn released(self: Arc<Self>) {
        // Graphs go first: their user nodes release handles of their own, with code from the loaded modules.
        self.release_objects(|kind| matches!(kind, VX_TYPE_GRAPH | VX_TYPE_IMPORT));
        let attachments = self.attachments.lock().clone();
        attachments.iter().rev().for_each(|attachment| attachment.detach(&self));
        self.release_objects(|_| true);
        // These hold the context in turn.
        drop(std::mem::take(&mut *self.attachments.lock()));
        drop(std::mem::take(&mut *self.failures.lock()));
    }
}
