//! Runs tests in copies of this program, so that a crash or a hang, even in a driver, fails only its own test.
//!
//! The parent writes one JSON line for each test, and the worker answers with one marked line. Whatever else the worker
//! prints, such as a panic, is kept for the failure message.

use std::io::{BufRead, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use base::Order;
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};

use crate::case::{Case, Context, Outcome, Pass, Stop, fail};
use crate::cli::Arguments;
use crate::compile::Compiler;
use crate::discover::Test;
use crate::formats;
use crate::report::{Record, Status};

const ANSWER_MARK: &str = "\u{1e}piglit-lite:";
const START_UP_LIMIT: Duration = Duration::from_secs(120);
const MOST_OUTPUT_BYTES: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
struct Request {
    file: PathBuf,
    /// Among the cases of the file.
    index: usize,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    status: Status,
    message: String,
}

/// The records, in the order of `tests`. It is an error if the back end cannot start.
pub fn run(tests: &[Test], arguments: &Arguments) -> Result<Vec<Record>, String> {
    let jobs = arguments.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} {eta}").map_err(|error| error.to_string())?;
    let progress = ProgressBar::new(tests.len() as u64).with_style(style);
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let supervise = || {
        let (mut records, mut worker) = (Vec::new(), None);
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(test) = tests.get(index) else { return Ok(records) };
            let mut running = worker.take().map_or_else(Worker::start, Ok)?;
            let start = Instant::now();
            let answer = running.ask(test, arguments.timeout);
            worker = answer.is_ok().then_some(running);
            let Answer { status, message } = answer.unwrap_or_else(|message| Answer { status: Status::Fail, message });
            if status == Status::Fail {
                progress.set_message(format!("{} failed", failures.fetch_add(1, Ordering::Relaxed) + 1));
            }
            progress.inc(1);
            records.push((index, Record { name: test.name.clone(), status, message, time: start.elapsed() }));
        }
    };
    let batches: Result<Vec<Vec<_>>, String> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(tests.len())).map(|_| scope.spawn(supervise)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    progress.finish_and_clear();
    let mut records: Vec<_> = batches?.into_iter().flatten().collect();
    records.order_by_key(|&(index, _)| index);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

struct Worker {
    process: Child,
    lines: Receiver<String>,
}

impl Worker {
    fn start() -> Result<Self, String> {
        let mut worker = Self::spawn().map_err(|error| format!("cannot start a worker process: {error}"))?;
        let answer = worker.answer(START_UP_LIMIT)?;
        if answer.status == Status::Pass { Ok(worker) } else { Err(answer.message) }
    }

    fn spawn() -> std::io::Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        let process = Command::new(std::env::current_exe()?)
            .arg("--worker")
            .args(std::env::args_os().skip(1))
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Self { process, lines })
    }

    /// After an error the worker is of no more use.
    fn ask(&mut self, test: &Test, limit: Duration) -> Result<Answer, String> {
        let request = Request { file: test.file.clone(), index: test.index };
        let line = serde_json::to_string(&request).map_err(|error| error.to_string())? + "\n";
        // If the write fails the worker has died, which waiting for its answer reports better.
        let _ = self.process.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
        self.answer(limit)
    }

    fn answer(&mut self, limit: Duration) -> Result<Answer, String> {
        let (start, mut output) = (Instant::now(), String::new());
        loop {
            let left = limit.checked_sub(start.elapsed()).ok_or(RecvTimeoutError::Timeout);
            let line = match left.and_then(|left| self.lines.recv_timeout(left)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => return Err(format!("timed out after {limit:?}{output}")),
                Err(RecvTimeoutError::Disconnected) => {
                    let ending =
                        self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
                    return Err(format!("crashed ({ending}){output}"));
                }
            };
            match line.split_once(ANSWER_MARK).and_then(|(_, text)| serde_json::from_str::<Answer>(text).ok()) {
                Some(Answer { status: status @ Status::Fail, message }) => {
                    return Ok(Answer { status, message: message + &output });
                }
                Some(answer) => return Ok(answer),
                None if output.len() < MOST_OUTPUT_BYTES && !line.is_empty() => output.extend(["\n", &line]),
                None => {}
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The worker's side. Its first answer says whether the back end started.
pub fn serve(arguments: &Arguments) -> Result<(), String> {
    let backend = match arguments.backend.open(arguments.validate) {
        Ok(backend) => backend,
        Err(reason) => return answer(fail(reason)),
    };
    let has_16_bit_io = backend.has_16_bit_io();
    let new_compiler = || Compiler::new(arguments, has_16_bit_io);
    let mut context = Context { arguments, compiler: new_compiler(), backend };
    answer(Ok(Pass::Complete))?;
    let mut current = PathBuf::new();
    let mut cases: Vec<Case> = Vec::new();
    for request in std::io::stdin().lines().map_while(Result::ok) {
        let Request { file, index } = serde_json::from_str(&request).map_err(|error| error.to_string())?;
        if current != file {
            current = file;
            cases = formats::read(&current, "", arguments).cases;
        }
        let run = || cases.get(index).map_or(fail("the file changed during the run"), |case| (case.run)(&mut context));
        let outcome = catch_unwind(AssertUnwindSafe(run));
        let sources = context.compiler.take_listing();
        if outcome.is_err() {
            context.compiler = new_compiler();
        }
        answer(match outcome.unwrap_or(fail("panicked")) {
            Err(Stop::Fail(message)) if arguments.verbose => fail(format!("{}{sources}", message.trim_end())),
            outcome => outcome,
        })?;
    }
    Ok(())
}

fn answer(outcome: Outcome) -> Result<(), String> {
    let (status, message) = match outcome {
        Ok(Pass::Complete) => (Status::Pass, String::new()),
        Ok(Pass::LinkOnly) => (Status::LinkOnly, String::new()),
        Err(Stop::Fail(message)) => (Status::Fail, message),
        Err(Stop::Skip(reason)) => (Status::Skip, reason),
    };
    let answer = Answer { status, message: message.trim_end().into() };
    let line = format!("{ANSWER_MARK}{}\n", serde_json::to_string(&answer).map_err(|error| error.to_string())?);
    std::io::stdout().write_all(line.as_bytes()).map_err(|error| error.to_string())
}
