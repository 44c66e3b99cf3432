//! The error that every layer returns: a status for the caller and a sentence for the log.

use std::fmt::{Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::c::{CEnum, vx_enum, vx_status};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// A plain integer, because user kernels may return any value.
    pub status: vx_status,
    pub message: Box<str>,
}

impl Error {
    #[cold]
    pub fn new(status: vx_status, message: impl Display) -> Self {
        Self { status, message: message.to_string().into() }
    }

    /// Names the place where the error arose: `"node 3: {message}"`.
    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.status, format_args!("{place}: {}", self.message))
    }

    /// The same cause under the status that the specification names for another caller.
    pub fn with_status(self, status: impl CEnum) -> Self {
        Self { status: status.raw(), ..self }
    }
}

/// Builds an [`Error`] from a status name and a format string.
macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::types::Error::new($crate::types::c::vx_status_e::$status as i32, format_args!($($message)+))
    };
}

/// Returns an [`Error`].
macro_rules! bail {
    ($($error:tt)+) => { return Err($crate::types::error!($($error)+)) };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        match $condition {
            true => {}
            false => $crate::types::bail!($($error)+),
        }
    };
}

pub(crate) use {bail, ensure, error};

/// Turns a panic into a failure.
pub fn contain_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(error!(VX_FAILURE, "internal error: {}", cause.unwrap_or("unknown")))
    })
}

/// Lists alternatives for a message: `A, B or C`.
pub fn either<T: Debug>(choices: &[T]) -> String {
    let names: Vec<_> = choices.iter().map(|choice| format!("{choice:?}")).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// Reads the argument called `what` as a member of a C enumeration.
pub fn parse_enum<E: CEnum>(what: &str, raw: vx_enum) -> Result<E> {
    E::from_raw(raw).ok_or_else(|| match E::ALL.len() {
        ..=8 => error!(VX_ERROR_INVALID_PARAMETERS, "{what} is {raw:#x}; it must be {}", either(E::ALL)),
        _ => error!(VX_ERROR_INVALID_PARAMETERS, "{what} is {raw:#x}; it must be a member of {}", E::NAME),
    })
}
