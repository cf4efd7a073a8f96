//! The ZIP archive around a scene.

use std::io::Read;

use rawzip::{CompressionMethod, ZipArchive};

use super::{DESCRIPTION_FILE, Files};

/// The limit on an archive, and on all its files together once they are unpacked.
pub const MOST_BYTES: u64 = 1 << 30;
const MOST_DESCRIPTION_BYTES: u64 = 1 << 27;
const MOST_FILES: usize = 1 << 16;

pub fn read(bytes: &[u8]) -> Result<Files, String> {
    let damaged = |error: rawzip::Error| format!("its archive is damaged: {error}");
    let archive = ZipArchive::from_slice(bytes).map_err(|_| "it is not a ZIP archive, or it was cut short")?;
    let entries: Vec<_> = archive.entries().take(MOST_FILES + 1).collect::<Result<_, _>>().map_err(damaged)?;
    if entries.len() > MOST_FILES {
        return Err(format!("it has more than {MOST_FILES} files"));
    }
    let sizes = entries.iter().map(|entry| entry.uncompressed_size_hint().max(entry.compressed_size_hint()));
    if sizes.fold(0, u64::saturating_add) > MOST_BYTES {
        return Err(format!("its files take more than {} MiB", MOST_BYTES >> 20));
    }
    let mut files = Files::default();
    for entry in entries.iter().filter(|entry| !entry.is_dir()) {
        let name = String::from(entry.file_path().try_normalize().map_err(damaged)?);
        let size = entry.uncompressed_size_hint();
        if name == DESCRIPTION_FILE && size > MOST_DESCRIPTION_BYTES {
            return Err(format!("{name} takes more than {} MiB", MOST_DESCRIPTION_BYTES >> 20));
        }
        let packed = archive.get_entry(entry.wayfinder()).map_err(damaged)?;
        let unpacked: Box<dyn Read> = match entry.compression_method() {
            CompressionMethod::STORE => Box::new(packed.data()),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(packed.data())),
            other => return Err(format!("{name} is packed with {other}; a scene's files are stored or deflated")),
        };
        // One byte more than was promised is enough to fail the check.
        let mut contents = Vec::new();
        let read = packed.verifying_reader(unpacked.take(size + 1)).read_to_end(&mut contents);
        read.map_err(|error| format!("{name} is damaged: {error}"))?;
        if files.insert(name.clone(), contents).is_some() {
            return Err(format!("it has two files called {name}"));
        }
    }
    Ok(files)
}
