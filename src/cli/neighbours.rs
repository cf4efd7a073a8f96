//! Finds the other stages of an input: the files with its folder and stem.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::plan::{Input, stage_by_name};
use super::system::system;
use crate::Stage;

/// The other endings that name a stage, after [`Stage::extension`].
const OTHER_ENDINGS: [&str; 9] =
    ["vs", "vsh", "fs", "fsh", "vertex", "tesscontrol", "tesseval", "geometry", "fragment"];

/// With this many inputs in a folder, listing it once is quicker than asking for each name.
const INPUTS_FOR_LISTING: usize = 16;

pub struct Neighbours {
    /// The names in each folder that has many inputs, in order; `None` if it cannot be listed.
    listings: HashMap<PathBuf, OnceLock<Option<Vec<OsString>>>>,
}

impl Neighbours {
    pub fn new(inputs: &[Input]) -> Self {
        let mut counts: HashMap<&Path, usize> = HashMap::new();
        inputs.iter().filter_map(|input| input.path.parent()).for_each(|it| *counts.entry(it).or_default() += 1);
        let crowded = counts.into_iter().filter(|&(_, count)| count >= INPUTS_FOR_LISTING);
        Self { listings: crowded.map(|(folder, _)| (folder.into(), OnceLock::new())).collect() }
    }

    /// `a.frag` has `a.vert`, `a.vs` and so on; `a.frag.glsl` has `a.vert.glsl`.
    pub fn of(&self, path: &Path, stage: Stage) -> Vec<(PathBuf, Stage)> {
        let (Some(folder), true) = (path.parent(), stage_by_name(path) == Some(stage)) else { return Vec::new() };
        let suffix = path.extension().filter(|it| it.eq_ignore_ascii_case("glsl"));
        let staged = Path::new(if suffix.is_some() { path.file_stem() } else { path.file_name() }.unwrap_or_default());
        let (Some(stem), Some(own_ending)) = (staged.file_stem(), staged.extension()) else { return Vec::new() };
        let is_upper_case = own_ending.as_encoded_bytes().iter().all(u8::is_ascii_uppercase);
        let listing = self.listings.get(folder).and_then(|listing| listing.get_or_init(|| list(folder)).as_ref());
        let listing = listing.map(|names| with_stem(names, stem));
        if matches!(listing, Some([_])) {
            return Vec::new();
        }

        let mut found = Vec::new();
        let mut name = OsString::new();
        for ending in Stage::ALL.iter().map(|stage| stage.extension()).chain(OTHER_ENDINGS) {
            name.clear();
            name.extend([stem, ".".as_ref()]);
            if is_upper_case {
                name.push(ending.to_ascii_uppercase())
            } else {
                name.push(ending)
            }
            suffix.into_iter().for_each(|suffix| name.extend([".".as_ref(), suffix]));
            if listing.is_some_and(|names| names.binary_search(&name).is_err()) {
                continue;
            }
            let other = stage_by_name(name.as_ref()).filter(|&other| other != stage && other != Stage::Compute);
            found.extend(other.map(|other| (folder.join(&name), other)).filter(|(path, _)| system().is_file(path)));
        }
        found
    }
}

fn list(folder: &Path) -> Option<Vec<OsString>> {
    let mut names = system().list(&Path::new(".").join(folder)).ok()?;
    names.sort_unstable();
    Some(names)
}

/// Those of the sorted `names` that start with `stem` and a dot.
fn with_stem<'n>(names: &'n [OsString], stem: &OsStr) -> &'n [OsString] {
    let start = [stem.as_encoded_bytes(), b"."].concat();
    let rest = &names[names.partition_point(|name| name.as_encoded_bytes() < &start[..])..];
    &rest[..rest.partition_point(|name| name.as_encoded_bytes().starts_with(&start))]
}
