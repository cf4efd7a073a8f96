//! Edited files that are held in memory, and compiled from there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{BadEdit, Edit, apply};
use crate::{Include, IncludeRequest, Source};

/// A file before and after its edits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// The name of the [`Source`] or [`Include`].
    pub file: String,
    /// The bytes that were read.
    pub before: Vec<u8>,
    /// The bytes to save, in the same encoding.
    pub after: Vec<u8>,
}

/// Some edits of the files of any number of shaders. A name stands for one file, which is taken as it was first read.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    originals: Rc<RefCell<BTreeMap<String, Rc<[u8]>>>>,
    edited: BTreeMap<String, Rc<[u8]>>,
}

impl Draft {
    fn read(&self, name: &str, given: &[u8]) -> Rc<[u8]> {
        let original = self.originals.borrow_mut().entry(name.into()).or_insert_with(|| given.into()).clone();
        self.edited.get(name).cloned().unwrap_or(original)
    }

    /// Runs `job` on `sources` as they are with the edits so far, in their includes too.
    pub fn with_sources<R>(&self, sources: &[Source<'_>], job: impl FnOnce(&[Source<'_>]) -> R) -> R {
        let edited_files = sources.iter().map(|source| {
            let find = source.includer.map(|find| {
                move |request: &IncludeRequest<'_>| {
                    find(request).map(|found| Include::new(&found.0.name, self.read(&found.0.name, found.bytes())))
                }
            });
            (self.read(source.name, source.bytes), find)
        });
        let edited_files: Vec<_> = edited_files.collect();
        let edited = sources.iter().zip(&edited_files).map(|(source, (bytes, find))| Source {
            bytes,
            includer: find.as_ref().map(|find| find as _),
            ..*source
        });
        job(&edited.collect::<Vec<_>>())
    }

    /// This draft with more edits, which came from the sources that [`Self::with_sources`] gave.
    pub fn with_edits(&self, edits: &[Edit]) -> Result<Self, BadEdit> {
        let mut by_file = BTreeMap::<&str, Vec<&Edit>>::new();
        edits.iter().for_each(|edit| by_file.entry(&edit.range.file).or_default().push(edit));
        let mut draft = self.clone();
        for (file, edits) in by_file {
            let bytes = self.edited.get(file).cloned().or_else(|| self.originals.borrow().get(file).cloned());
            let bytes = bytes.ok_or_else(|| BadEdit { range: edits[0].range.clone() })?;
            draft.edited.insert(file.into(), apply(&bytes, edits)?.into());
        }
        Ok(draft)
    }

    /// The files that differ from what was read, by name.
    pub fn rewrites(&self) -> Vec<Rewrite> {
        let originals = self.originals.borrow();
        let changed = self.edited.iter().filter(|&(file, after)| originals[file] != *after);
        let rewrite = |(file, after): (&String, &Rc<[u8]>)| Rewrite {
            file: file.clone(),
            before: originals[file].to_vec(),
            after: after.to_vec(),
        };
        changed.map(rewrite).collect()
    }
}
