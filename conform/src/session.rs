//! Links and runs tests, and says what became of each.

use crate::catalog::{Catalog, ItemId};
use crate::interpret::Expr;
use crate::program::{self, Difference, GREETING, Transcript};
use crate::room::Room;
use crate::settings::Settings;
use crate::test::{FILLER, Test};
use crate::tools::{self, Result, Run};
use crate::writer::Writer;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tablesmith_backend::tables::{ByteOrder, Type};

/// A crash costs a new program, so after so many the rest is not run. A hang counts as several.
const MAX_CRASHES: usize = 40;
const HANG: usize = 8;
const TOO_LARGE: &str = "its program does not fit in memory";
pub const TOO_MANY_CRASHES: &str = "too many programs crashed before";
/// A program's last line is looked for in so many bytes, since that is done again for each piece of its output.
const TAIL: usize = 256;
/// The start of the driver's last line.
const END: &str = "#e";
/// The rows on which the driver is tried: enough to spoil most of their bytes, and each bit of a byte.
const TRIAL_ROWS: usize = 40;

#[derive(Clone)]
pub enum Verdict {
    Passed,
    /// With what went wrong.
    Failed(String),
    /// With the reason.
    NotRun(String),
}

impl Verdict {
    pub fn failure(&self) -> Option<&str> {
        if let Self::Failed(what) = self { Some(what) } else { None }
    }
}

pub type Outcome<'t> = (&'t Test, Verdict);

/// What the threads of one run share.
pub struct Session<'a> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    /// Numbers the files.
    programs: AtomicUsize,
    crashes: AtomicUsize,
    /// The library functions that the linker does not find.
    missing: Mutex<BTreeSet<String>>,
}

/// What is linked with a module.
enum Company<'a> {
    Nothing,
    /// IR for the other compiler.
    Foreign(String),
    Object(&'a [u8]),
}

/// What a program that every test depends on uses, and what went wrong with it, if anything.
pub type Trial = (BTreeSet<ItemId>, Option<String>);

fn has_line(output: &[u8], start: &str) -> bool {
    let tail = String::from_utf8_lossy(&output[output.len().saturating_sub(TAIL)..]);
    tail.split_inclusive('\n').any(|line| line.starts_with(start) && line.ends_with('\n'))
}

impl<'a> Session<'a> {
    pub fn new(catalog: &'a Catalog, settings: &'a Settings) -> Self {
        Self { catalog, settings, programs: 0.into(), crashes: 0.into(), missing: Mutex::default() }
    }

    fn byte_order(&self) -> ByteOrder {
        self.catalog.target.tables.machine.data_order
    }

    /// Compiles, links and runs a module. The inner error is the linker's complaint.
    fn execute(&self, module: &str, company: Company<'_>, last_line: &str) -> Result<(BTreeSet<ItemId>, Result<Run>)> {
        let settings = self.settings;
        let path = settings.folder.join(format!("program{}", self.programs.fetch_add(1, Relaxed)));
        let module = &module.replace("@write(i32", &format!("@write({}", self.catalog.tables().int()));
        tools::write(path.with_extension("ll"), module)?;
        let compiled = program::compile(self.catalog, module, false)
            .map_err(|message| format!("the target cannot yet compile the code that runs the tests: {message}"))?;
        let mut objects = vec![tools::write(path.with_extension("o"), compiled.object)?];
        let other = path.with_extension("other.o");
        match (company, &settings.compiler) {
            (Company::Foreign(foreign), Some(compiler)) => {
                compiler.make(&[&tools::write(path.with_extension("other.ll"), foreign)?], &other)??;
                objects.push(other);
            }
            (Company::Object(bytes), _) => objects.push(tools::write(other, bytes)?),
            _ => {}
        }
        let run = match settings.link.make(&objects.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &path)? {
            Ok(()) if self.is_too_large(&path) => Err(TOO_LARGE.to_owned()),
            Ok(()) => Ok(settings.run.run(&path, settings.timeout, |output| has_line(output, last_line))?),
            Err(complaint) => Err(self.with_sections(complaint)),
        };
        Ok((compiled.uses, run))
    }

    /// Adds to a linker's complaint the line of each section that it names.
    fn with_sections(&self, complaint: String) -> String {
        let named = self.catalog.tables().examples.origins.sections.iter().filter(|(name, _)| complaint.contains(name));
        let lines: String = named.map(|(name, line)| format!("\n{line}: section `{name}`")).collect();
        complaint.trim_end().to_owned() + &lines
    }

    fn is_too_large(&self, program: &Path) -> bool {
        let room = Room::of(self.catalog.tables());
        room.is_tight() && std::fs::read(program).is_ok_and(|bytes| !room.leaves_stack(&bytes, self.settings.stack))
    }

    /// Runs a module that ends as the driver does, with an object. The inner error is the linker's complaint.
    pub fn run_with_object(&self, module: &str, object: &[u8]) -> Result<Result<Run>> {
        Ok(self.execute(module, Company::Object(object), END)?.1)
    }

    /// Whether the linker has said that it does not find a function.
    pub fn lacks(&self, function: &str) -> bool {
        self.missing.lock().expect("no holder panics").contains(function)
    }

    pub fn note_crash(&self, run: &Run) {
        self.crashes.fetch_add(if run.timed_out { HANG } else { 1 }, Relaxed);
    }

    pub fn has_given_up(&self) -> bool {
        self.crashes.load(Relaxed) >= MAX_CRASHES
    }

    /// Tries the least program. If that fails, so would all others.
    pub fn greet(&self) -> Result<Trial> {
        let (uses, run) = self.execute(&program::greeting(), Company::Nothing, GREETING)?;
        let run = run?;
        let fault = format!("a program that only writes a line did not: {}", run.ending);
        Ok((uses, (!has_line(&run.output, GREETING)).then_some(fault)))
    }

    /// The driver must find and report the rows that are spoilt on purpose, and no others.
    pub fn try_driver(&self) -> Result<Trial> {
        let mut test = Test::default();
        let mut writer = Writer::new(&mut test, Type::I32);
        for value in [Type::I32; 3].map(|ty| writer.read(ty)) {
            writer.store(&value);
        }
        // One output that nothing writes shows whether the driver fills the area as it should.
        writer.test.output(Expr::Const(Type::I32, u32::from_le_bytes([FILLER; 4]).into()));
        writer.end_test();
        test.draw_rows(TRIAL_ROWS, self.byte_order(), &mut fastrand::Rng::with_seed(1));
        let mut spoilt = test.clone();
        let mut expected = Vec::new();
        for (number, row) in spoilt.rows.iter_mut().enumerate().filter(|(number, _)| number % 3 != 0) {
            expected.push(Difference { test: 1, row: number, found: row.after.clone() });
            row.after[number % 12] ^= 1 << (number % 8);
        }
        let tests = [&test, &spoilt, &test];
        let (uses, run) = self.execute(&program::checking(&tests), Company::Nothing, END)?;
        let run = run?;
        let transcript = Transcript::read(&run.output, &tests, self.byte_order());
        let fault = match transcript.has_ended {
            true => (transcript.differences != expected).then(|| "it misjudged known results".to_owned()),
            false => Some(run.ending),
        };
        Ok((uses, fault.map(|fault| format!("the code that runs the tests does not work: {fault}"))))
    }

    /// Runs a test without the driver.
    pub fn run_bare(&self, test: &Test) -> Result<Verdict> {
        if self.has_given_up() {
            return Ok(Verdict::NotRun(TOO_MANY_CRASHES.to_owned()));
        }
        let run = match self.execute(&program::bare(test), Company::Nothing, GREETING)?.1 {
            Ok(run) => run,
            Err(complaint) => return Ok(Verdict::NotRun(complaint)),
        };
        self.crashes.fetch_add(if run.timed_out { HANG } else { 0 }, Relaxed);
        let length = (test.below + test.checked) as usize;
        if run.output.len() != length * test.rows.len() {
            return Ok(Verdict::Failed(format!("  actual: {}", run.ending)));
        }
        let fault = run.output.chunks(length.max(1)).enumerate().find_map(|(row, found)| test.explain(row, found));
        Ok(fault.map_or(Verdict::Passed, Verdict::Failed))
    }

    /// Runs tests in one program, and those after a crash in another.
    pub fn run(&self, tests: &[&Test]) -> Result<Vec<Verdict>> {
        let mut verdicts = vec![Verdict::NotRun(TOO_MANY_CRASHES.to_owned()); tests.len()];
        let mut waiting: Vec<_> = (0..tests.len()).collect();
        while !self.has_given_up() {
            let missing = self.missing.lock().expect("no holder panics").clone();
            waiting.retain(|&index| {
                let can_link = tests[index].needs.is_disjoint(&missing);
                if !can_link {
                    verdicts[index] = Verdict::NotRun("the linker lacks its library function".to_owned());
                }
                can_link
            });
            if waiting.is_empty() {
                break;
            }
            let batch: Vec<_> = waiting.iter().map(|&index| tests[index]).collect();
            let company = program::foreign_module(&batch).map_or(Company::Nothing, Company::Foreign);
            let run = match self.execute(&program::checking(&batch), company, END)?.1 {
                Ok(run) => run,
                Err(complaint) => match self.note_missing(&batch, complaint) {
                    Ok(()) => continue,
                    Err(complaint) if !Room::of(self.catalog.tables()).is_tight() => return Err(complaint),
                    Err(complaint) => {
                        waiting.iter().zip(self.run_apart(&batch, complaint)?).for_each(|(&at, it)| verdicts[at] = it);
                        break;
                    }
                },
            };
            let Transcript { started, has_ended, differences } =
                Transcript::read(&run.output, &batch, self.byte_order());
            if started == 0 {
                return Err(format!("a program did not start its tests: {}", run.ending));
            }
            for &index in &waiting[..started] {
                verdicts[index] = Verdict::Passed;
            }
            if !has_ended {
                verdicts[waiting[started - 1]] = Verdict::Failed(format!("  actual: {}", run.ending));
                self.note_crash(&run);
            }
            // Backwards, so that a test's first differing row is the one that stays.
            for Difference { test, row, found } in differences.into_iter().rev() {
                if let Some(fault) = batch[test].explain(row, &found) {
                    verdicts[waiting[test]] = Verdict::Failed(fault);
                }
            }
            waiting.drain(..started);
        }
        Ok(verdicts)
    }

    /// Runs in two programs the tests that may have been too large for one.
    fn run_apart(&self, tests: &[&Test], complaint: String) -> Result<Vec<Verdict>> {
        if tests.len() == 1 {
            let reason = complaint.lines().last().unwrap_or_default();
            return Ok(vec![Verdict::NotRun(reason.to_owned())]);
        }
        let (first, second) = tests.split_at(tests.len() / 2);
        Ok([self.run(first)?, self.run(second)?].concat())
    }

    /// Learns from a linker's complaint which library functions it lacks. Any other complaint is an error.
    fn note_missing(&self, tests: &[&Test], complaint: String) -> Result<()> {
        let said = complaint.split_once('\n').map_or("", |(_, said)| said);
        // Some linkers suggest a name that they do have, and say where.
        let lines = said.lines().filter(|line| !line.contains("did you mean") && !line.contains(">>> defined in"));
        let words: BTreeSet<_> =
            lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
        let needs = tests.iter().flat_map(|test| &test.needs);
        let named: Vec<_> = needs.filter(|name| words.contains(name.as_str())).cloned().collect();
        if named.is_empty() {
            return Err(complaint);
        }
        self.missing.lock().expect("no holder panics").extend(named);
        Ok(())
    }
}
