//! Saves edited sources over the user's files, and loses nothing in doing so.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::files;
use super::system::{FileKind, system};
use crate::edit::Rewrite;
use crate::log::printable;

/// However it is reached, a file must have one name, or its edits would not add up.
#[derive(Default)]
pub struct Names(RefCell<HashMap<PathBuf, String>>);

impl Names {
    /// A link to a file keeps its own name, which says its program and where its includes are.
    pub fn of(&self, path: &Path) -> String {
        self.first_name(real_folder(path).join(path.file_name().unwrap_or_default()), path)
    }

    /// A link has the name of its target, unless the two might find different includes beside them.
    pub fn of_include(&self, path: &Path, bytes: &[u8]) -> String {
        let is_interchangeable =
            |target: &PathBuf| target.parent() == Some(&real_folder(path)) || !base::decode(bytes).contains("include");
        match system().canonical(path).ok().filter(is_interchangeable) {
            Some(target) => self.first_name(target, path),
            None => self.of(path),
        }
    }

    fn first_name(&self, file: PathBuf, path: &Path) -> String {
        self.0.borrow_mut().entry(file).or_insert_with(|| path.to_string_lossy().into()).clone()
    }
}

fn real_folder(path: &Path) -> PathBuf {
    Path::new(".").join(path).parent().and_then(|folder| system().canonical(folder).ok()).unwrap_or_default()
}

/// New contents that wait beside their file. Dropping it removes them.
struct Prepared {
    temporary: PathBuf,
    /// With links followed, so that a link stays a link.
    target: PathBuf,
}

impl Drop for Prepared {
    fn drop(&mut self) {
        _ = system().remove(&self.temporary);
    }
}

/// Replaces each file in one step. The edits belong together, so no file is touched until all the new ones are written,
/// and none at all if any has changed since it was read.
pub fn save(rewrites: &[Rewrite]) -> Result<(), String> {
    let failure = |rewrite: &Rewrite, error: io::Error| format!("cannot edit {}: {error}", printable(&rewrite.file));
    let untouched = |rewrite, error| failure(rewrite, error) + "; no file was changed";
    let prepared = rewrites.iter().map(|rewrite| prepare(rewrite).map_err(|error| untouched(rewrite, error)));
    let prepared: Vec<Prepared> = prepared.collect::<Result<_, _>>()?;
    let mut targets = HashMap::new();
    for (rewrite, Prepared { target, .. }) in rewrites.iter().zip(&prepared) {
        if targets.insert(target, &rewrite.after).is_some_and(|other| *other != rewrite.after) {
            return Err(untouched(rewrite, io::Error::other("it is edited differently under another name")));
        }
        if files::read(target).map_err(|error| untouched(rewrite, error))? != rewrite.before {
            return Err(untouched(rewrite, io::Error::other("it has changed since it was read")));
        }
    }
    let mut files = rewrites.iter().zip(&prepared);
    files.try_for_each(|(rewrite, it)| {
        system().rename(&it.temporary, &it.target).map_err(|error| failure(rewrite, error))
    })
}

fn prepare(rewrite: &Rewrite) -> io::Result<Prepared> {
    let target = system().canonical(Path::new(&rewrite.file))?;
    // Renaming would get past either.
    if system().kind(&target) != Some(FileKind::File) {
        return Err(io::Error::other("it is read-only, or not a plain file"));
    }
    let prepared = Prepared { temporary: files::create_beside(&target, &rewrite.after)?, target };
    system().settle_like(&prepared.temporary, &prepared.target)?;
    Ok(prepared)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn one_file_that_changed_meanwhile_keeps_all_as_they_are() {
        let folder = tempfile::tempdir().unwrap();
        let rewrites = [("a", "old"), ("b", "newer")].map(|(name, on_disk)| {
            let path = folder.path().join(name);
            fs::write(&path, on_disk).unwrap();
            Rewrite { file: path.to_str().unwrap().into(), before: b"old".into(), after: b"edited".into() }
        });
        assert!(save(&rewrites).unwrap_err().contains("has changed since"));
        assert_eq!(rewrites.map(|it| fs::read_to_string(it.file).unwrap()), ["old", "newer"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
