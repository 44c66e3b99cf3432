//! Text as editors save it.

use super::{Result, bail};

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let unit = match bytes {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return Ok(String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').into()),
    };
    match bytes[2..].as_chunks() {
        (units @ [_, ..], []) => {
            Ok(String::from_utf16_lossy(&units.iter().copied().map(unit).collect::<Vec<_>>()))
        }
        _ => bail!(VX_FAILURE, "the text is UTF-16, which ends early in a C string; save it as UTF-8"),
    }
}
