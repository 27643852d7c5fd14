//! A solver's process, which answers one query after another.

use super::query::Query;
use super::settings::Settings;
use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// A solver may take this long to start, whatever the limit for a query is.
const GREETING_LIMIT: Duration = Duration::from_secs(60);

pub(super) enum Answer {
    Impossible,
    /// A value for each variable of the claim.
    Example(Vec<u128>),
}

#[derive(Debug)]
pub(super) enum Failure {
    TooSlow(Duration),
    Other(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooSlow(limit) => write!(f, "the solver took more than {limit:?}"),
            Self::Other(reason) => f.write_str(reason),
        }
    }
}

/// After a failure it may be in any state, and must be dropped.
pub(super) struct Solver {
    process: Child,
    /// Threads do the writing and the reading, since either could block beyond the time limit.
    input: Sender<String>,
    output: Receiver<String>,
    time_limit: Duration,
}

impl Solver {
    pub fn start(settings: &Settings) -> Result<Self, String> {
        let (program, arguments) = settings.solver.split_first().ok_or("the solver's command is empty")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().map_err(|error| {
            format!(
                "cannot run the solver `{program}`: {error}\n\
                 help: install z3 with `apt-get install z3` or `pip install z3-solver`, or name another with `--solver`"
            )
        })?;
        let mut to_solver = process.stdin.take().expect("it is piped");
        let from_solver = BufReader::new(process.stdout.take().expect("it is piped"));
        let (input, texts) = mpsc::channel::<String>();
        let (lines, output) = mpsc::channel();
        std::thread::spawn(move || texts.iter().try_for_each(|text| to_solver.write_all(text.as_bytes())));
        std::thread::spawn(move || from_solver.lines().map_while(Result::ok).try_for_each(|line| lines.send(line)));
        Ok(Self { process, input, output, time_limit: settings.time_limit })
    }

    /// Makes sure that it is a solver, by a question with a known answer.
    pub fn greet(&mut self) -> Result<(), String> {
        self.send("(set-logic QF_BV)\n(assert true)\n(check-sat)\n");
        match self.line(Instant::now() + GREETING_LIMIT) {
            Ok(line) if line == "sat" => Ok(()),
            _ => Err("the solver does not answer SMT-LIB on its standard input".to_owned()),
        }
    }

    /// If the solver has ended, its output says so.
    fn send(&self, text: &str) {
        _ = self.input.send(text.to_owned());
    }

    fn line(&self, deadline: Instant) -> Result<String, Failure> {
        match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Ok(line.trim().to_owned()),
            Err(RecvTimeoutError::Timeout) => Err(Failure::TooSlow(self.time_limit)),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::Other("the solver ended".to_owned())),
        }
    }

    pub fn ask(&mut self, query: &Query) -> Result<Answer, Failure> {
        let deadline = Instant::now() + self.time_limit;
        self.send(&format!("(reset)\n(set-option :produce-models true)\n{}", query.text));
        match &*self.line(deadline)? {
            "unsat" => Ok(Answer::Impossible),
            "sat" => {
                let value = |name: &Option<String>| name.as_ref().map_or(Ok(0), |name| self.value(name, deadline));
                query.variables.iter().map(value).collect::<Result<_, _>>().map(Answer::Example)
            }
            other => Err(Failure::Other(format!("the solver said `{other}`"))),
        }
    }

    fn value(&self, name: &str, deadline: Instant) -> Result<u128, Failure> {
        self.send(&format!("(get-value ({name}))\n"));
        let mut answer = self.line(deadline)?;
        while answer.matches('(').count() > answer.matches(')').count() {
            answer += &self.line(deadline)?;
        }
        let digits = answer.split_once('#').and_then(|(_, rest)| rest.trim_end_matches([')', ' ']).split_at_checked(1));
        let number =
            digits.and_then(|(base, digits)| u128::from_str_radix(digits, if base == "x" { 16 } else { 2 }).ok());
        number.ok_or_else(|| Failure::Other(format!("the solver said `{answer}`")))
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
