//! The files of a model: all of them plain files inside its folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use half::f16;

use crate::types::limits::MAX_TEXT_BYTES;
use crate::types::{Error, Result, bail, decode_text, ensure, error};

pub struct Folder(PathBuf);

fn unreadable(cause: io::Error) -> Error {
    error!(VX_FAILURE, "it cannot be read: {cause}")
}

impl Folder {
    pub fn new(path: &Path) -> Result<Self> {
        let folder = path.canonicalize().map_err(unreadable)?;
        ensure!(folder.is_dir(), VX_ERROR_INVALID_PARAMETERS, "it is not a folder; unpack an archive first");
        Ok(Self(folder))
    }

    /// A file and its length.
    fn open(&self, name: &str) -> Result<(File, u64)> {
        let descends =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let path = descends.then(|| self.0.join(name).canonicalize()).transpose().map_err(unreadable)?;
        let Some(path) = path.filter(|path| path.starts_with(&self.0)) else {
            bail!(VX_ERROR_INVALID_PARAMETERS, "it leads outside the model's folder");
        };
        // Opening a pipe would wait for a writer.
        let metadata = path.metadata().map_err(unreadable)?;
        ensure!(metadata.is_file(), VX_ERROR_INVALID_PARAMETERS, "it is not a plain file");
        Ok((File::open(path).map_err(unreadable)?, metadata.len()))
    }

    pub fn text(&self, name: &str) -> Result<String> {
        let ((file, length), mut bytes) = (self.open(name)?, Vec::new());
        ensure!(
            length <= MAX_TEXT_BYTES as u64,
            VX_ERROR_NO_RESOURCES,
            "it has {length} bytes; the limit is {MAX_TEXT_BYTES}"
        );
        file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
        decode_text(&bytes)
    }

    /// Opens a file that holds all of a tensor of floats of this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<TensorFile> {
        let ((mut file, length), mut header) = (self.open(name)?, [0_u32; 32]);
        let start = size_of_val(&header) as u64;
        ensure!(length >= start, VX_ERROR_INVALID_FORMAT, "it has {length} bytes, too few for a header");
        file.read_exact(bytemuck::cast_slice_mut(&mut header)).map_err(unreadable)?;
        let ([signature, _, rank, ..], extents, bits, item) =
            (header, &header[3..11], header[11], header[12]);
        ensure!(
            signature.to_le_bytes() == [b'N', 0xEF, 1, 0],
            VX_ERROR_INVALID_FORMAT,
            "it is not a tensor file of NNEF 1.0"
        );
        ensure!(
            item == 0 && [16, 32, 64].contains(&bits),
            VX_ERROR_NOT_SUPPORTED,
            "it has items of type {item} and {bits} bits; they must be floats of 16, 32 or 64 bits"
        );
        let own: Vec<_> = extents.iter().take(rank as usize).map(|&extent| extent as usize).collect();
        ensure!(
            own == shape,
            VX_ERROR_INVALID_DIMENSION,
            "it has the shape {own:?}; the graph says {shape:?}"
        );
        let wanted = start + shape.iter().product::<usize>() as u64 * u64::from(bits / 8);
        ensure!(
            length == wanted,
            VX_ERROR_INVALID_FORMAT,
            "it has {length} bytes; its header calls for {wanted}"
        );
        Ok(TensorFile { file, bits })
    }
}

pub struct TensorFile {
    file: File,
    bits: u32,
}

impl TensorFile {
    pub fn read(&mut self, numbers: &mut [f32]) -> Result<()> {
        match self.bits {
            16 => self.convert(numbers, f16::to_f32),
            32 => self.file.read_exact(bytemuck::cast_slice_mut(numbers)),
            _ => self.convert(numbers, |number: f64| number as f32),
        }
        .map_err(unreadable)
    }

    fn convert<T: bytemuck::Pod>(&mut self, numbers: &mut [f32], convert: fn(T) -> f32) -> io::Result<()> {
        let mut stored = [T::zeroed(); 1024];
        for numbers in numbers.chunks_mut(stored.len()) {
            self.file.read_exact(bytemuck::cast_slice_mut(&mut stored[..numbers.len()]))?;
            numbers.iter_mut().zip(stored).for_each(|(number, stored)| *number = convert(stored));
        }
        Ok(())
    }
}
