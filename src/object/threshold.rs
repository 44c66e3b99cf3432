//! The contents of thresholds.

use super::{Data, Region};
use crate::stage::Thresholds;
use crate::types::c::*;
use crate::types::{Format, Result};

impl Thresholds {
    /// Limits of 0, and for pixels that pass every bit of every channel.
    pub fn initial(output: Format) -> Self {
        let mut on_true = vx_pixel_value_t::default();
        match output {
            Format::U1 => on_true.U1 = vx_true_e.raw(),
            Format::Nv12 | Format::Nv21 | Format::Iyuv | Format::Yuv4 | Format::Uyvy | Format::Yuyv => {
                on_true.YUV = [u8::MAX; 3]
            }
            _ => bytemuck::bytes_of_mut(&mut on_true)[..output.bytes(1)].fill(u8::MAX),
        }
        Self { on_true, ..bytemuck::Zeroable::zeroed() }
    }
}

impl Data {
    /// Shows `visitor` a copy of a threshold's contents, and stores it again if the application is writing.
    pub fn update_thresholds(
        &self,
        usage: vx_accessor_e,
        visitor: impl FnOnce(&mut Thresholds) -> Result<()>,
    ) -> Result<()> {
        self.patch(Region::Whole, usage)?.check_copy()?;
        let mut values = self.read(bytemuck::pod_read_unaligned)?;
        visitor(&mut values)?;
        if usage == VX_WRITE_ONLY {
            self.write(|bytes| bytes.copy_from_slice(bytemuck::bytes_of(&values)))?;
        }
        Ok(())
    }
}
