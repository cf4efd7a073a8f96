//! The JSON of `--stats`, and `stats-diff`, which compares two such files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use analysis::words::{counted, printable};
use base::Order;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::system::system;
use super::{Status, Streams, files};
use crate::{Module, Stats};

const VERSION: u64 = 1;
/// The count that is compared besides those in the file, since moving work to 16 bits raises one and lowers another.
const COST: &str = "cost";

/// Compares two files that --stats wrote: the totals, and the shaders helped and hurt
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u64,
    shaders: Vec<Entry>,
}

/// One shader of a [`Document`].
#[derive(Serialize, Deserialize)]
pub struct Entry {
    file: String,
    stage: String,
    /// By name, since a later release may add some.
    #[serde(flatten)]
    counts: Map<String, Value>,
}

impl Entry {
    pub fn of(module: &Module) -> Self {
        let counts = module.stats().named().map(|(name, count)| (name.into(), count.into())).collect();
        Self { file: module.name().into(), stage: module.stage().name().into(), counts }
    }

    /// The counts in the order of [`names`]; `None` if the cost is missing. A count that the file's release lacked is NaN.
    fn compared_counts(&self) -> Option<Vec<f64>> {
        let count = |name: &str| self.counts.get(name)?.as_u64().map(|count| count as f64);
        let narrow = count("float16")? + count("int16")?;
        let cost = count("float32")? + count("int32")? + narrow / 2.0 + count("conversions")?;
        names().map(|name| if name == COST { cost } else { count(name).unwrap_or(f64::NAN) }).collect::<Vec<_>>().into()
    }
}

pub fn document(shaders: Vec<Entry>) -> String {
    serde_json::to_string_pretty(&Document { version: VERSION, shaders }).expect("every key is a string") + "\n"
}

/// The counts of each shader, by its file and stage.
type Run = BTreeMap<(String, String), Vec<f64>>;

fn names() -> impl Iterator<Item = &'static str> {
    Stats::default().named().map(|(name, _)| name).chain([COST])
}

fn read(path: &Path) -> Result<Run, String> {
    let name = path.display();
    let bytes = system().read(path, u64::MAX).map_err(|error| format!("cannot read {name}: {error}"))?;
    let json: Value =
        serde_json::from_str(&base::decode(&bytes)).map_err(|error| format!("{name} is not JSON: {error}"))?;
    // Another version may have another shape, so this comes first.
    if let Some(version) = json["version"].as_u64().filter(|&version| version != VERSION) {
        return Err(format!("{name} has version {version}, and this program reads version {VERSION}"));
    }
    let row = |entry: Entry| entry.compared_counts().map(|counts| ((entry.file, entry.stage), counts));
    let run = Document::deserialize(json).ok().and_then(|document| document.shaders.into_iter().map(row).collect());
    run.ok_or(format!("{name} was not written by --stats"))
}

pub fn diff(args: &Args, streams: &mut Streams<'_>) -> Result<Status, String> {
    let (old, new) = (read(&args.old)?, read(&args.new)?);
    let text = fmt::from_fn(|f| write_diff(f, &old, &new)).to_string();
    files::write_stdout(streams.out, text.as_bytes()).map(|()| Status::Success)
}

fn percentage(old: f64, new: f64) -> String {
    if old == 0.0 { "-".into() } else { format!("{:+.2}%", 100.0 * (new - old) / old) }
}

fn write_diff(f: &mut fmt::Formatter<'_>, old: &Run, new: &Run) -> fmt::Result {
    let pairs: Vec<_> = old.iter().filter_map(|(key, old)| Some((&key.0, old, new.get(key)?))).collect();
    let cost = names().count() - 1;
    let mut changes: Vec<_> = pairs.iter().map(|(file, old, new)| (file, old[cost], new[cost])).collect();
    changes.retain(|(_, old, new)| old != new);
    changes.order_by(|a, b| (a.2 / a.1).total_cmp(&(b.2 / b.1)));
    for &(file, old, new) in &changes {
        let verdict = if new < old { "helped" } else { "hurt" };
        writeln!(f, "{verdict:<7} {}: {COST} {old} -> {new} ({})", printable(file), percentage(old, new))?;
    }
    for (verdict, run, other) in [("lost", old, new), ("gained", new, old)] {
        let mut only_here = run.keys().filter(|key| !other.contains_key(key));
        only_here.try_for_each(|(file, _)| writeln!(f, "{verdict:<7} {}", printable(file)))?;
    }
    let gap = if changes.is_empty() && old.keys().eq(new.keys()) { "" } else { "\n" };
    writeln!(f, "{gap}{:<16}{:>12}{:>12}{:>10}{:>7}{:>7}", "total", "old", "new", "change", "fell", "rose")?;
    for (at, name) in names().enumerate() {
        let counts = || pairs.iter().map(|(_, old, new)| (old[at], new[at]));
        let (before, after) = counts().fold((0.0, 0.0), |sum, (old, new)| (sum.0 + old, sum.1 + new));
        if (before + after).is_nan() {
            continue;
        }
        let (fell, rose) =
            (counts().filter(|(old, new)| new < old).count(), counts().filter(|(old, new)| new > old).count());
        writeln!(f, "{name:<16}{before:>12}{after:>12}{:>10}{fell:>7}{rose:>7}", percentage(before, after))?;
    }
    let helped = changes.iter().filter(|(_, old, new)| new < old).count();
    writeln!(
        f,
        "\n{} in both runs: {helped} helped, {} hurt",
        counted(pairs.len() as u64, "shader"),
        changes.len() - helped
    )
}
