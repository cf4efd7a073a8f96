//! Finds the tests under the given paths, and picks those to run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base::Order;
use walkdir::WalkDir;

use crate::cli::Arguments;
use crate::formats;

/// Enough for a worker to find a case again.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub file: PathBuf,
    /// Its place among the file's cases.
    pub index: usize,
}

/// A file that another imports is not also run alone, and a file that several paths reach runs once.
pub fn find(arguments: &Arguments) -> Result<Vec<Test>, String> {
    let (mut tests, mut seen, mut imported) = (Vec::new(), HashSet::new(), HashSet::new());
    for root in &arguments.paths {
        let unreadable = |error: &dyn std::fmt::Display| format!("cannot read {}: {error}", root.display());
        let root = root.canonicalize().map_err(|error| unreadable(&error))?;
        // A name starts with the folder that was given, or with the one that holds the file that was.
        let prefix = root.ancestors().nth(if root.is_dir() { 1 } else { 2 }).unwrap_or(Path::new(""));
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let file = entry.map_err(|error| unreadable(&error))?.into_path();
            if !file.is_file() || !seen.insert(file.clone()) {
                continue;
            }
            let contents =
                formats::read(&file, &file.strip_prefix(prefix).unwrap_or(&file).to_string_lossy(), arguments);
            if !contents.cases.is_empty() && file.to_str().is_none() {
                return Err(format!("the path {} is not UTF-8", file.display()));
            }
            imported.extend(contents.imports);
            let cases = contents.cases.into_iter().enumerate();
            tests.extend(cases.map(|(index, case)| Test { name: case.name, file: file.clone(), index }));
        }
    }
    tests.retain(|test| !imported.contains(&test.file));
    Ok(tests)
}

pub fn select(mut tests: Vec<Test>, arguments: &Arguments) -> Result<Vec<Test>, String> {
    let found = tests.len();
    tests.retain(|test| arguments.filter.is_empty() || arguments.filter.iter().any(|text| test.name.contains(text)));
    if let Some(count) = arguments.sample {
        let mut chosen =
            fastrand::Rng::with_seed(arguments.seed).choose_multiple(0..tests.len(), count.min(tests.len()));
        chosen.order();
        tests = chosen.into_iter().map(|index| tests[index].clone()).collect();
    }
    match (found, tests.len()) {
        (0, _) => Err("no test was found; a shader is a test only with a [config] or `// flags:` comment".into()),
        (_, 0) => Err(format!("no test was found: --filter and --sample leave none of {found}")),
        _ => Ok(tests),
    }
}
