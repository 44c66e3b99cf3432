//! The contents of string scalars.

use super::Data;
use crate::types::Result;

impl Data {
    /// The characters, without their terminator.
    pub fn string(&self) -> Result<Vec<u8>> {
        self.read(|bytes| bytes[..bytes.len() - 1].iter().copied().take_while(|&byte| byte != 0).collect())
    }

    /// A string that does not fit is cut.
    pub fn set_string(&self, characters: &[u8]) -> Result<()> {
        self.write(|bytes| {
            let length = characters.len().min(bytes.len() - 1);
            bytes[..length].copy_from_slice(&characters[..length]);
            bytes[length..].fill(0);
        })
    }
}
