//! Compiled programs on disk. An entry is a digest of its key and its binary, and then the binary, so a damaged
//! or foreign one is never handed to a driver. The cache only saves time: none of its failures is an error.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

use super::{Device, Program};
use crate::types::Result;
use crate::types::diagnostics::{Verbosity, report};

/// The oldest entries beyond this are removed, once in each process that adds any.
const MAX_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "kernel";

fn folder() -> Option<PathBuf> {
    match env::var_os("FERROVX_CACHE") {
        Some(folder) => (!folder.is_empty()).then(|| folder.into()),
        None => Some(dirs::cache_dir()?.join("ferrovx")),
    }
}

fn digest(first: &[u8], second: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(first).chain_update([0]).chain_update(second).finalize().into()
}

struct Entry {
    key: [u8; 32],
    file: PathBuf,
}

impl Entry {
    fn new(folder: &Path, identity: &str, source: &str) -> Self {
        let key = digest(identity.as_bytes(), source.as_bytes());
        let [name, _]: [u128; 2] = bytemuck::cast(key);
        Self { key, file: folder.join(format!("{name:032x}.{EXTENSION}")) }
    }

    fn read(&self) -> Option<Vec<u8>> {
        let contents = fs::read(&self.file).ok()?;
        let (check, binary) = contents.split_first_chunk()?;
        (*check == digest(&self.key, binary)).then(|| binary.to_vec())
    }

    fn write(&self, folder: &Path, binary: &[u8]) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[&digest(&self.key, binary), binary].concat())?;
        file.persist(&self.file)?;
        Ok(())
    }
}

fn trim(folder: &Path, most: u64) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = entries
        .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
        .filter_map(|path| path.metadata().and_then(|data| Ok((data.modified()?, data.len(), path))).ok())
        .collect();
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        total += bytes;
        if total > most {
            drop(fs::remove_file(path));
        }
    }
}

pub fn load_or_build(device: &dyn Device, source: &str) -> Result<Arc<dyn Program>> {
    static TRIMMED: Once = Once::new();

    let entry = folder().map(|folder| (Entry::new(&folder, &device.info().identity, source), folder));
    if let Some(program) = entry.as_ref().and_then(|(entry, _)| device.load(&entry.read()?).ok()) {
        return Ok(program);
    }
    report(Verbosity::Info, format_args!("compiling a GPU kernel of {} lines", source.lines().count()));
    let (program, binary) = device.build(source)?;
    if let Some((entry, folder)) = entry.filter(|_| !binary.is_empty()) {
        TRIMMED.call_once(|| trim(&folder, MAX_BYTES));
        if let Err(cause) = entry.write(&folder, &binary) {
            report(Verbosity::Warn, format_args!("a compiled kernel cannot be kept in {folder:?}: {cause}"));
        }
    }
    Ok(program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_intact_entry_of_the_same_device_and_source_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let [own, foreign] = ["one", "other"].map(|device| Entry::new(folder.path(), device, "source"));
        own.write(folder.path(), b"binary").unwrap();
        assert_eq!(own.read().as_deref(), Some(&b"binary"[..]));

        let intact = fs::read(&own.file).unwrap();
        fs::write(&foreign.file, &intact).unwrap();
        assert_eq!(foreign.read(), None);
        for index in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped, &intact[..index]] {
                fs::write(&own.file, damaged).unwrap();
                assert_eq!(own.read(), None);
            }
        }
    }

    #[test]
    fn trimming_leaves_other_files_alone() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.kernel", "b.kernel", "c.kernel", "notes.txt"] {
            fs::write(folder.path().join(name), [0; 10]).unwrap();
        }
        trim(folder.path(), 25);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        assert!(folder.path().join("notes.txt").exists());
    }
}
