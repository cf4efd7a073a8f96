//! Runs the jobs on all cores, and writes their reports in the order of the inputs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::files::{self, Destination};
use super::job::Report;
use super::plan::{Action, Plan};
use super::progress::Bar;
use super::schedule::{self, Queue};
use super::system::system;
use super::{Status, Streams};
use crate::{Compiler, Phase, Stopwatch, reflect};

/// Fewer jobs are over before a progress bar could be read.
const JOBS_FOR_PROGRESS: usize = 200;

struct Collector<'c, 's> {
    streams: &'c mut Streams<'s>,
    progress: Bar,
    jobs: usize,
    next: usize,
    /// Reports that have something to say and wait for an earlier job; `None` for one that has nothing.
    early: BTreeMap<usize, Option<Box<Report>>>,
    /// The sum of the reports so far, without their text for the streams.
    total: Report,
    stdout_failure: Option<String>,
}

impl Collector<'_, '_> {
    fn accept(&mut self, index: usize, report: Report) {
        let Report { status, stdout, stderr, rules, reflection, stats, opengl } = &report;
        let is_silent = stdout.is_empty()
            && stderr.is_empty()
            && rules.is_empty()
            && reflection.is_empty()
            && stats.is_empty()
            && opengl.is_none();
        self.total.status = self.total.status.max(*status);
        self.early.insert(index, (!is_silent).then(|| Box::new(report)));
        while let Some(ready) = self.early.remove(&self.next) {
            self.next += 1;
            if let Some(report) = ready {
                self.write(*report);
            }
        }
        self.progress.show((self.next + self.early.len()) as u64, self.jobs as u64);
    }

    fn write(&mut self, report: Report) {
        let written = self.progress.suspend(|| {
            _ = self.streams.err.write_all(report.stderr.as_bytes());
            files::write_stdout(self.streams.out, &report.stdout)
        });
        self.stdout_failure = self.stdout_failure.take().or(written.err());
        self.total.rules += &report.rules;
        self.total.reflection.extend(report.reflection);
        self.total.stats.extend(report.stats);
        self.total.opengl = self.total.opengl.take().or(report.opengl);
    }
}

pub fn run(plan: &Plan, streams: &mut Streams<'_>) -> Result<Status, String> {
    let args = &plan.args;
    if let Some(folder) = args.out_dir.as_ref().filter(|_| plan.action != Action::Check) {
        system().create_folders(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    let job_size = if plan.links { plan.inputs.len() } else { 1 };
    let jobs = plan.inputs.len() / job_size;
    let shows_progress = streams.err_is_terminal && !args.quiet && jobs >= JOBS_FOR_PROGRESS;
    let collector = Mutex::new(Collector {
        streams,
        progress: Bar::new(shows_progress, "{wide_bar} {pos}/{len} shaders, {eta} left"),
        jobs,
        next: 0,
        early: BTreeMap::new(),
        total: Report::default(),
        stdout_failure: None,
    });

    // Counting the cores reads several files, which one job need not wait for.
    let cores = || if jobs == 1 { None } else { thread::available_parallelism().ok() };
    let threads = args.threads.or_else(cores).map_or(1, NonZeroUsize::get).min(jobs);
    let queue = Queue::new(jobs, threads);
    let work = || {
        let mut compiler = Compiler::new();
        while let Some(mut claimed) = queue.claim() {
            let mut inputs = plan.inputs[claimed.start * job_size..claimed.end * job_size].chunks(job_size);
            while !claimed.is_empty() {
                let reports = schedule::run_some(plan, &mut inputs, &mut compiler);
                let mut collector = collector.lock().unwrap_or_else(PoisonError::into_inner);
                reports.into_iter().zip(&mut claimed).for_each(|(report, index)| collector.accept(index, report));
            }
        }
        compiler.stopwatch().clone()
    };
    let watches: Vec<Stopwatch> = thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads).map_while(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        std::iter::once(work()).chain(others.into_iter().filter_map(|other| other.join().ok())).collect()
    });

    let Collector { streams, progress, total, stdout_failure, .. } =
        collector.into_inner().unwrap_or_else(PoisonError::into_inner);
    progress.clear();
    stdout_failure.map_or(Ok(()), Err)?;
    if let Some(path) = plan.shared_depfile().filter(|_| !total.rules.is_empty()) {
        write_summary(path, &total.rules, streams)?;
    }
    if let Some(path) = args.reflect.as_ref().filter(|_| !total.reflection.is_empty()) {
        let files = total.reflection.iter().map(|(name, reflection)| (name.as_str(), reflection));
        write_summary(path, &reflect::files_to_json(files), streams)?;
    }
    if let Some((path, document)) = args.reflect_opengl.as_ref().zip(total.opengl) {
        write_summary(path, &document, streams)?;
    }
    if let Some(path) = args.stats.as_ref().filter(|_| !total.stats.is_empty()) {
        write_summary(path, &super::stats::document(total.stats), streams)?;
    }
    if args.time_passes {
        _ = streams.err.write_all(time_table(&watches, plan.inputs.len()).as_bytes());
    }
    Ok(total.status)
}

fn write_summary(path: &Path, text: &str, streams: &mut Streams<'_>) -> Result<(), String> {
    match Destination::named(path) {
        Destination::Stdout => files::write_stdout(streams.out, text.as_bytes()),
        Destination::File(path) => {
            files::write(&path, text.as_bytes()).map_err(|error| format!("cannot write {}: {error}", path.display()))
        }
    }
}

/// Times are summed over the threads.
fn time_table(watches: &[Stopwatch], files: usize) -> String {
    let phase_time = |phase| watches.iter().map(|watch| watch.total(phase)).sum::<Duration>().as_secs_f64();
    let rows: Vec<(&str, f64)> = Phase::ALL.iter().map(|&phase| (phase.name(), phase_time(phase))).collect();
    let total: f64 = rows.iter().map(|(_, seconds)| seconds).sum();
    let row = |(name, seconds): (&str, f64)| {
        let (each, share) = (1e6 * seconds / files as f64, 100.0 * seconds / total);
        format!("{name:<14}{:>10.3}{each:>12.1}{share:>7.1}%\n", 1e3 * seconds)
    };
    let header = format!("{:<14}{:>10}{:>12}{:>8}\n", "phase", "ms", "us a file", "share");
    std::iter::once(header).chain(rows.into_iter().chain([("total", total)]).map(row)).collect()
}
