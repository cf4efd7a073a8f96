//! Reading inputs and writing outputs.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::system::{FileKind, system};
use crate::IncludeRequest;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    pub fn named(path: &Path) -> Self {
        if is_dash(path) { Self::Stdout } else { Self::File(path.strip_prefix(".").unwrap_or(path).into()) }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdout => f.write_str("standard output"),
            Self::File(path) => write!(f, "{}", path.display()),
        }
    }
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn is_device(path: &Path) -> bool {
    system().kind(path) == Some(FileKind::Other)
}

/// Reads a file or standard input, but only far enough to know that an endless one is over the limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    // UTF-16 takes two bytes for a character.
    const MOST: u64 = 2 * base::limits::SOURCE_BYTES as u64 + 4;
    if is_dash(path) { system().read_stdin(MOST) } else { system().read(path, MOST) }
}

/// Looks beside the including file, unless the name is in angle brackets, and then in `folders`.
pub fn find_include(request: &IncludeRequest<'_>, folders: &[PathBuf]) -> Result<(PathBuf, Vec<u8>), String> {
    let beside = Path::new(request.from).parent().filter(|_| !request.angle_brackets);
    let searched: Vec<&Path> = beside.into_iter().chain(folders.iter().map(PathBuf::as_path)).collect();
    let absolute = Path::new(request.path).is_absolute().then_some(Path::new(""));
    let mut candidates = absolute.iter().chain(&searched).map(|folder| folder.join(request.path));
    // A pipe or device could block for ever.
    if let Some(path) = candidates.find(|path| system().is_file(path)) {
        let path = simplify(path);
        return match read(&Path::new(".").join(&path)) {
            Ok(bytes) => Ok((path, bytes)),
            Err(error) => Err(format!("{}: {error}", path.display())),
        };
    }
    let name = |folder: &&Path| if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() };
    Err(match searched.iter().map(name).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "no folder is searched; add one with -I".into(),
        list => format!("no such file in {list}; add a folder with -I"),
    })
}

/// Removes `.` and `folder/..` where that names the same file, so that one file has one name.
fn simplify(path: PathBuf) -> PathBuf {
    use std::path::Component::{CurDir, Normal, ParentDir};
    let mut simple = PathBuf::new();
    for component in path.components() {
        match (component, simple.components().next_back()) {
            (CurDir, _) => {}
            (ParentDir, Some(Normal(_))) if !system().is_link(&simple) => _ = simple.pop(),
            _ => simple.push(component),
        }
    }
    simple
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn write_stdout(out: &mut dyn Write, bytes: &[u8]) -> Result<(), String> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write standard output: {error}")),
        _ => Ok(()),
    }
}

/// Writes a file that a flag names. It may be a link or a device such as /dev/null, which replacing would destroy.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let is_special = system().is_link(path) || matches!(system().kind(path), Some(FileKind::Folder | FileKind::Other));
    if is_special { system().write(path, bytes) } else { replace(path, bytes) }
}

/// Replaces a file in one step, so that no reader and no interruption ever finds half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = create_beside(path, bytes)?;
    system().rename(&temporary, path).inspect_err(|_| _ = system().remove(&temporary))
}

/// Writes a new, hidden file in the folder of `path`.
pub fn create_beside(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    static COUNTER: AtomicU32 = AtomicU32::new(0);
    static PROCESS: LazyLock<u32> = LazyLock::new(|| system().process_id());
    loop {
        let name = format!(".glsl-compile-{}-{}", *PROCESS, COUNTER.fetch_add(1, Ordering::Relaxed));
        let temporary = path.with_file_name(name);
        match system().create(&temporary, bytes) {
            Ok(()) => return Ok(temporary),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => {
                _ = system().remove(&temporary);
                return Err(error);
            }
        }
    }
}
