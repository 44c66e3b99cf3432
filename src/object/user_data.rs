//! User data objects, and how much of them is valid.

use super::Data;
use crate::stage::UserDataDesc;
use crate::types::{Result, ensure};

const COUNT: usize = size_of::<usize>();

impl Data {
    pub fn valid_size(&self) -> Result<usize> {
        self.check_accessible()?;
        let size = self.described::<UserDataDesc>().size;
        self.read(|bytes| size.saturating_sub(bytemuck::pod_read_unaligned(&bytes[..COUNT])))
    }

    pub fn set_valid_size(&self, valid: usize) -> Result<()> {
        self.check_accessible()?;
        let size = self.described::<UserDataDesc>().size;
        ensure!(
            valid <= size,
            VX_ERROR_INVALID_VALUE,
            "the valid size is {valid}; it must be at most {size}"
        );
        self.write(|bytes| bytes[..COUNT].copy_from_slice(&(size - valid).to_ne_bytes()))
    }
}
