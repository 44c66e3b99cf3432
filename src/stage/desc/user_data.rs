//! The description of a user data object.

use std::fmt;

use crate::types::c::VX_MAX_REFERENCE_NAME;
use crate::types::{Result, ensure};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct UserDataDesc {
    pub name: TypeName,
    pub size: usize,
}

/// A C string, padded with zeros. An empty one is an open field.
#[derive(Clone, Copy, PartialEq)]
pub struct TypeName([u8; VX_MAX_REFERENCE_NAME]);

impl TypeName {
    /// The name ends at the first zero, if there is one.
    pub fn new(text: &[u8]) -> Result<Self> {
        let (name, mut padded) = (unterminated(text), Self::default());
        ensure!(
            name.len() < VX_MAX_REFERENCE_NAME,
            VX_ERROR_INVALID_PARAMETERS,
            "the name of the type has {} bytes; it must have fewer than {VX_MAX_REFERENCE_NAME}",
            name.len()
        );
        padded.0[..name.len()].copy_from_slice(name);
        Ok(padded)
    }

    pub fn bytes(&self) -> &[u8] {
        unterminated(&self.0)
    }

    pub fn bytes_with_nul(&self) -> &[u8] {
        &self.0[..=self.bytes().len()]
    }
}

fn unterminated(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl Default for TypeName {
    fn default() -> Self {
        Self([0; _])
    }
}

impl fmt::Debug for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(self.bytes()).fmt(f)
    }
}
