//! The `glsl-compile` command as a WebAssembly module. Its host, `npm/src/compiler/machine.ts`, calls [`run`] once.
//!
//! The module has no system calls. It asks its host for everything by `request`: the name of what it wants, and two
//! strings of bytes. The host answers with a length, and `take_reply` copies that many bytes.

#![cfg(target_family = "wasm")]

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use glsl_compile::cli::{self, FileKind, Streams, System};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The length of the reply. If it failed, the complement of the length of a message that starts with its code.
    fn request(
        name: *const u8,
        name_length: usize,
        first: *const u8,
        first_length: usize,
        second: *const u8,
        second_length: usize,
    ) -> i32;

    fn take_reply(to: *mut u8);
}

fn ask(name: &str, first: &[u8], second: &[u8]) -> io::Result<Vec<u8>> {
    // SAFETY: the host only reads the three slices.
    let length =
        unsafe { request(name.as_ptr(), name.len(), first.as_ptr(), first.len(), second.as_ptr(), second.len()) };
    let mut reply = vec![0; if length < 0 { !length } else { length } as usize];
    // SAFETY: the host writes as many bytes as it has just said.
    unsafe { take_reply(reply.as_mut_ptr()) };
    if length >= 0 {
        return Ok(reply);
    }
    let message = text(&reply);
    let kind = match message.split(':').next() {
        Some("ENOENT") => ErrorKind::NotFound,
        Some("EEXIST") => ErrorKind::AlreadyExists,
        Some("EPIPE") => ErrorKind::BrokenPipe,
        _ => ErrorKind::Other,
    };
    Err(io::Error::new(kind, message))
}

fn is_so(name: &str, subject: &[u8]) -> bool {
    ask(name, subject, &[]).is_ok_and(|answer| answer == b"true")
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Each item ends in a NUL.
fn list(bytes: &[u8]) -> Vec<OsString> {
    text(bytes).split_terminator('\0').map(OsString::from).collect()
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

struct Host;

impl System for Host {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        ask("read", bytes(path), most.to_string().as_bytes())
    }

    fn read_stdin(&self, most: u64) -> io::Result<Vec<u8>> {
        ask("readStdin", &[], most.to_string().as_bytes())
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        ask("write", bytes(path), contents).map(drop)
    }

    fn create(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        ask("create", bytes(path), contents).map(drop)
    }

    fn settle_like(&self, path: &Path, model: &Path) -> io::Result<()> {
        ask("settleLike", bytes(path), bytes(model)).map(drop)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        ask("rename", bytes(from), bytes(to)).map(drop)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        ask("remove", bytes(path), &[]).map(drop)
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        ask("createFolders", bytes(path), &[]).map(drop)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        ask("list", bytes(folder), &[]).map(|names| list(&names))
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        ask("canonical", bytes(path), &[]).map(|path| text(&path).into())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        match &ask("kind", bytes(path), &[]).ok()?[..] {
            b"file" => Some(FileKind::File),
            b"read-only" => Some(FileKind::ReadOnlyFile),
            b"folder" => Some(FileKind::Folder),
            _ => Some(FileKind::Other),
        }
    }

    fn is_link(&self, path: &Path) -> bool {
        is_so("isLink", bytes(path))
    }

    fn process_id(&self) -> u32 {
        ask("processId", &[], &[]).ok().and_then(|id| text(&id).parse().ok()).unwrap_or(0)
    }

    fn show_progress(&self, percent: Option<u64>) {
        _ = ask("showProgress", percent.map(|it| it.to_string()).unwrap_or_default().as_bytes(), &[]);
    }
}

/// Standard output or standard error, by the name of its request.
struct Stream(&'static str);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ask(self.0, &[], bytes).map(|_| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs the command, and gives its exit status.
#[unsafe(no_mangle)]
pub extern "C" fn run() -> u32 {
    std::panic::set_hook(Box::new(|panic| _ = ask("panic", panic.to_string().as_bytes(), &[])));
    cli::use_system(&Host);
    let arguments = list(&ask("arguments", &[], &[]).unwrap_or_default());
    let err_is_terminal = is_so("isTerminal", &[]);
    let streams = Streams { out: &mut Stream("stdout"), err: &mut Stream("stderr"), err_is_terminal };
    cli::run_with(arguments.into_iter(), streams).into()
}
