//! All that the command asks of the operating system. In WebAssembly there is none, and the host stands in for it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A plain file that may be written.
    File,
    /// A plain file that may not.
    ReadOnlyFile,
    /// A folder.
    Folder,
    /// A pipe or a device.
    Other,
}

/// Files, and the id of the process.
pub trait System: Sync {
    /// The first `most` bytes.
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;

    /// The first `most` bytes.
    fn read_stdin(&self, most: u64) -> io::Result<Vec<u8>>;

    /// Writes in place, through any link.
    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()>;

    /// Writes a file that must not exist yet.
    fn create(&self, path: &Path, contents: &[u8]) -> io::Result<()>;

    /// Gives a file the permissions of `model`, and waits until it is on the disk.
    fn settle_like(&self, path: &Path, model: &Path) -> io::Result<()>;

    /// Replaces `to` in one step.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Creates a folder, and those above it.
    fn create_folders(&self, path: &Path) -> io::Result<()>;

    /// The names in a folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// The one name of something that exists.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// It follows links.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// Whether the path itself is a symbolic link.
    fn is_link(&self, path: &Path) -> bool;

    /// A number that no other running process has.
    fn process_id(&self) -> u32;

    /// Shows how much of a long job is done, or with `None` takes that away. Only a WebAssembly build calls it.
    fn show_progress(&self, _percent: Option<u64>) {}

    /// Whether it leads to a plain file.
    fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Some(FileKind::File | FileKind::ReadOnlyFile))
    }
}

static SYSTEM: OnceLock<&'static dyn System> = OnceLock::new();

/// Puts `stand_in` in the place of the operating system. It must come before the first run.
pub fn use_system(stand_in: &'static dyn System) {
    _ = SYSTEM.set(stand_in);
}

pub(super) fn system() -> &'static dyn System {
    *SYSTEM.get_or_init(|| &Native)
}

struct Native;

fn read_up_to(reader: impl Read, most: u64) -> io::Result<Vec<u8>> {
    // Nearly every shader fits, so the file's size is not asked for.
    let mut bytes = Vec::with_capacity(32 << 10);
    reader.take(most).read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}

impl System for Native {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        read_up_to(File::open(path)?, most)
    }

    fn read_stdin(&self, most: u64) -> io::Result<Vec<u8>> {
        read_up_to(io::stdin(), most)
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        fs::write(path, contents)
    }

    fn create(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        File::create_new(path)?.write_all(contents)
    }

    fn settle_like(&self, path: &Path, model: &Path) -> io::Result<()> {
        let file = File::options().write(true).open(path)?;
        file.set_permissions(fs::metadata(model)?.permissions())?;
        file.sync_all()
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match fs::metadata(path).ok()? {
            metadata if metadata.is_dir() => FileKind::Folder,
            metadata if !metadata.is_file() => FileKind::Other,
            metadata if metadata.permissions().readonly() => FileKind::ReadOnlyFile,
            _ => FileKind::File,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn process_id(&self) -> u32 {
        std::process::id()
    }
}
