//! Comparing a run with the `--json` file of an earlier one.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use crate::formats::read_text;
use crate::report::{JSON_VERSION, Record, Status};

/// The status of each test in an earlier run.
pub struct Baseline(HashMap<String, Status>);

/// It is read first, since a later version may lay out the rest in another way.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// The part of a `--json` file that a comparison needs.
#[derive(Deserialize)]
struct Results {
    tests: Vec<TestResult>,
}

#[derive(Deserialize)]
struct TestResult {
    name: String,
    status: Status,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = read_text(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::parse(&text))
            .map_err(|why| format!("cannot read the baseline {}: {why}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        const FOREIGN: &str = "it is not a list of test results as --json writes them";
        let describe = |error: serde_json::Error| if error.is_data() { FOREIGN.into() } else { error.to_string() };
        match serde_json::from_str::<Versioned>(text).map_err(describe)?.version {
            JSON_VERSION => {}
            0 => return Err(FOREIGN.into()),
            later => return Err(format!("its version is {later}, and this piglit-lite reads up to {JSON_VERSION}")),
        }
        let results: Results = serde_json::from_str(text).map_err(describe)?;
        Ok(Self(results.tests.into_iter().map(|test| (test.name, test.status)).collect()))
    }

    /// A test that passed and is now skipped is a regression too.
    pub fn compare(&self, records: &[Record]) -> String {
        let mut regressions = Vec::new();
        let mut fixes = Vec::new();
        let mut new_tests = Vec::new();
        for record in records {
            let group = match (self.0.get(&record.name), record.status) {
                (Some(Status::Pass | Status::Skip), Status::Fail) | (Some(Status::Pass), Status::Skip) => {
                    &mut regressions
                }
                (Some(Status::Fail | Status::Skip), Status::Pass | Status::LinkOnly) => &mut fixes,
                (None, _) => &mut new_tests,
                _ => continue,
            };
            group.push(format!("  {} ({})\n", record.name, record.status));
        }
        let groups = [("regressions", regressions), ("fixes", fixes), ("new tests", new_tests)];
        groups.map(|(title, lines)| format!("{title}: {}\n{}", lines.len(), lines.concat())).concat()
    }
}
