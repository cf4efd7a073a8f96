//! The results of a run: for people, as JSON, and as JUnit XML.

use std::fmt::Write;
use std::time::Duration;

use base::{Order, named_enum};
use serde::{Deserialize, Serialize};

use crate::backend::BackendKind;

pub const JSON_VERSION: u64 = 1;

named_enum! {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Status {
        Pass = "pass",
        /// Counts as a pass.
        LinkOnly = "link-only",
        Fail = "fail",
        Skip = "skip",
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub status: Status,
    /// Why it failed or was skipped.
    pub message: String,
    pub time: Duration,
}

fn count(records: &[Record], status: Status) -> usize {
    records.iter().filter(|record| record.status == status).count()
}

/// Passed, failed and skipped.
fn totals(records: &[Record]) -> [usize; 3] {
    let count = |status| count(records, status);
    [count(Status::Pass) + count(Status::LinkOnly), count(Status::Fail), count(Status::Skip)]
}

/// Each failure and skip, with its reason. Failures come last, where a terminal shows them.
pub fn details(records: &[Record], verbose: bool) -> String {
    let mut shown: Vec<_> = records.iter().filter(|record| verbose || record.status >= Status::Fail).collect();
    shown.order_by_key(|record| record.status == Status::Fail);
    let line = |Record { name, status, message, .. }: &Record| {
        let separator = if message.is_empty() { "" } else { ": " };
        format!("{} {name}{separator}{}\n", status.name().to_uppercase(), message.replace('\n', "\n    "))
    };
    shown.into_iter().map(line).collect()
}

pub fn summary(records: &[Record]) -> String {
    let [passed, failed, skipped] = totals(records);
    let note = match count(records, Status::LinkOnly) {
        0 => String::new(),
        link_only => format!("link-only (compiled and linked, but not run): {link_only} of the passes\n"),
    };
    format!("{note}{passed} passed, {failed} failed, {skipped} skipped\n")
}

/// The file that `--json` writes.
#[derive(Serialize)]
struct Results<'r> {
    version: u64,
    backend: BackendKind,
    passed: usize,
    failed: usize,
    skipped: usize,
    tests: Vec<TestResult<'r>>,
}

#[derive(Serialize)]
struct TestResult<'r> {
    name: &'r str,
    status: Status,
    link_only: bool,
    message: &'r str,
    seconds: f64,
}

impl<'r> From<&'r Record> for TestResult<'r> {
    fn from(record: &'r Record) -> Self {
        let link_only = record.status == Status::LinkOnly;
        Self {
            name: &record.name,
            status: if link_only { Status::Pass } else { record.status },
            link_only,
            message: &record.message,
            seconds: record.time.as_secs_f64(),
        }
    }
}

pub fn json(records: &[Record], backend: BackendKind) -> String {
    let [passed, failed, skipped] = totals(records);
    let tests = records.iter().map(TestResult::from).collect();
    let results = Results { version: JSON_VERSION, backend, passed, failed, skipped, tests };
    serde_json::to_string_pretty(&results).expect("every key is a string") + "\n"
}

/// XML 1.0 has no way to write most control characters, even escaped.
fn xml(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{fffd}")).into_owned()
}

pub fn junit(records: &[Record]) -> String {
    let [_, failed, skipped] = totals(records);
    let seconds = records.iter().map(|record| record.time).sum::<Duration>().as_secs_f64();
    let counts = format!(r#"tests="{}" failures="{failed}" skipped="{skipped}" time="{seconds:.3}""#, records.len());
    let mut cases = String::new();
    for record in records {
        let (name, message, seconds) = (xml(&record.name), xml(&record.message), record.time.as_secs_f64());
        let headline = message.lines().next().unwrap_or("");
        let inside = match record.status {
            Status::Pass => String::new(),
            Status::LinkOnly => "<system-out>link-only</system-out>".into(),
            Status::Fail => format!(r#"<failure message="{headline}">{message}</failure>"#),
            Status::Skip => format!(r#"<skipped message="{headline}"/>"#),
        };
        let _ = writeln!(
            cases,
            r#"    <testcase classname="piglit-lite" name="{name}" time="{seconds:.3}">{inside}</testcase>"#
        );
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"piglit-lite\" {counts}>\n\
         {cases}  </testsuite>\n</testsuites>\n"
    )
}
