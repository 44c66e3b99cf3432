//! What every object with a handle has in common.

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::fmt;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Context, Handle};
use crate::types::c::{VX_MAX_REFERENCE_NAME, vx_status, vx_type_e};

pub trait Reference: Any + Send + Sync {
    fn header(&self) -> &Header;

    /// Called when the application's count reaches zero. The library may still hold the object.
    fn released(self: Arc<Self>) {}
}

type Name = [u8; VX_MAX_REFERENCE_NAME];

pub struct Header {
    pub handle: Handle,
    pub kind: vx_type_e,
    /// Absent in a context's own header.
    owner: Option<Arc<Context>>,
    /// Whether the object is part of `VX_CONTEXT_REFERENCES`.
    counted: bool,
    /// Boxed and overwritten in place, because the application keeps pointers to it.
    name: Mutex<Option<Box<Name>>>,
}

/// Creates an object of `context` that the application does not hold yet.
pub fn register<T: Reference>(
    context: &Arc<Context>,
    kind: vx_type_e,
    build: impl FnOnce(Header) -> T,
) -> Arc<T> {
    context.count_object(1);
    Header::register(Some(context), kind, true, build)
}

pub fn downcast<T: Reference>(object: Arc<dyn Reference>) -> Option<Arc<T>> {
    Arc::downcast(object).ok()
}

impl Header {
    /// Like [`register`], for an object that the library makes on its own account.
    pub fn uncounted<T: Reference>(
        context: &Arc<Context>,
        kind: vx_type_e,
        build: impl FnOnce(Self) -> T,
    ) -> Arc<T> {
        Self::register(Some(context), kind, false, build)
    }

    pub(super) fn register<T: Reference>(
        owner: Option<&Arc<Context>>,
        kind: vx_type_e,
        counted: bool,
        build: impl FnOnce(Self) -> T,
    ) -> Arc<T> {
        Arc::new_cyclic(|object: &Weak<T>| {
            let handle = Handle::insert(object.clone());
            build(Self { handle, kind, owner: owner.cloned(), counted, name: Mutex::default() })
        })
    }

    /// The context that the object belongs to. A context itself has none: see [`Context::of`].
    pub fn context(&self) -> &Arc<Context> {
        self.owner.as_ref().expect("only a context has no owner")
    }

    pub fn belongs_to(&self, context: &Context) -> bool {
        self.owner.as_deref().is_some_and(|owner| std::ptr::eq(owner, context))
    }

    /// Longer names are cut.
    pub fn set_name(&self, text: &CStr) {
        let mut name = self.name.lock();
        let name = name.get_or_insert_with(|| Box::new([0; _]));
        let len = text.count_bytes().min(name.len() - 1);
        name[..len].copy_from_slice(&text.to_bytes()[..len]);
        name[len] = 0;
    }

    /// The name as a C string that lives as long as the object.
    pub fn name_ptr(&self) -> *const c_char {
        self.name.lock().get_or_insert_with(|| Box::new([0; _])).as_ptr().cast()
    }

    /// Empty if the object has none.
    pub fn name_bytes(&self) -> Vec<u8> {
        self.name.lock().iter().flat_map(|name| **name).take_while(|&byte| byte != 0).collect()
    }

    pub fn name(&self) -> Option<String> {
        Some(String::from_utf8_lossy(&self.name_bytes()).into_owned()).filter(|name| !name.is_empty())
    }
}

impl Drop for Header {
    fn drop(&mut self) {
        self.handle.remove();
        if self.counted {
            self.context().count_object(-1);
        }
    }
}

/// `image`, or `image "left eye"` once it has a name. The name is escaped, so it stays text in a log.
impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = format!("{:?}", self.kind);
        f.write_str(&kind.trim_start_matches("VX_TYPE_").to_lowercase().replace('_', " "))?;
        self.name().map_or(Ok(()), |name| write!(f, " {name:?}"))
    }
}

/// What a failed create call returns in place of an object.
pub struct Failure {
    pub(super) header: Header,
    pub status: vx_status,
}

impl Reference for Failure {
    fn header(&self) -> &Header {
        &self.header
    }
}
