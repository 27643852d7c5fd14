//! From a module's text to a file: the entry point for LLVM IR, and the workers that compile its functions.

use crate::emit::compiled::Compiled;
use crate::emit::pads;
use crate::environment::{Environment, Resolver};
use crate::error::{Error, Fault, Result};
use crate::ir::module::GlobalId;
use crate::llvm::{Body, BodyReader, Outline, Unit};
use crate::options::{FileType, Options, Output, Pass};
use crate::pipeline::Pipeline;
use crate::program::{self, Program};
use crate::tables::{Tables, Target};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A module of textual LLVM IR, scanned but not yet read.
///
/// ```no_run
/// # fn example(target: &tablesmith_backend::Target) -> Result<(), tablesmith_backend::Error> {
/// use tablesmith_backend::{Input, Options};
///
/// let input = Input::new("answer.ll", "define i32 @answer() { ret i32 42 }")?;
/// let object: Vec<u8> = input.compile(target, &Options::default())?.bytes;
/// # Ok(()) }
/// ```
pub struct Input<'s> {
    name: &'s str,
    pub(crate) text: &'s [u8],
    pub(crate) outline: Outline<'s>,
}

impl<'s> Input<'s> {
    /// Scans a module. `name` is what messages call it.
    pub fn new(name: &'s str, text: &'s (impl AsRef<[u8]> + ?Sized)) -> std::result::Result<Self, Error> {
        let text = text.as_ref();
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        // Such a file has no line that is worth showing.
        check_is_text(text).map_err(|fault| fault.locate(name, b""))?;
        let outline = Outline::scan(text).map_err(|fault| fault.locate(name, text))?;
        Ok(Self { name, text, outline })
    }

    /// The module's `target triple`, if it has one.
    pub fn triple(&self) -> Option<&'s str> {
        self.outline.triple.and_then(|(triple, _)| std::str::from_utf8(triple).ok()).filter(|triple| !triple.is_empty())
    }

    /// An error about the module's triple, at its place.
    pub fn refuse_triple(&self, message: &str) -> Error {
        Fault::new(self.outline.triple.map_or(0, |(_, at)| at), message).locate(self.name, self.text)
    }

    /// Compiles the module. It must be made for the target's architecture, or for none.
    pub fn compile(self, target: &Target, options: &Options) -> std::result::Result<Output, Error> {
        let show = self.warning_writer();
        self.read(target, |unit| {
            let mut program = compile_unit(unit, &target.tables, options, None)?;
            let output = program.write(&target.tables, options)?;
            Ok(Output { warnings: show(&program), ..output })
        })
    }

    /// What shows the warnings of this module's program in its text.
    pub(crate) fn warning_writer(&self) -> impl Fn(&Program<'_>) -> Vec<String> + use<'s> {
        let Self { name, text, .. } = *self;
        move |program| program.warnings.iter().map(|fault| fault.clone().warning(name, text)).collect()
    }

    /// Reads all but the bodies of functions, and goes on with `then`. A fault of either is shown in the text.
    pub(crate) fn read<T>(
        self,
        target: &Target,
        then: impl FnOnce(Unit<'_>) -> Result<T>,
    ) -> std::result::Result<T, Error> {
        if let Some(triple) = self.triple().filter(|triple| !target.takes(triple)) {
            let unserved =
                || format!("this module is for `{triple}`, which the target `{}` does not serve", target.name);
            return Err(self.refuse_triple(&target.objection(triple).unwrap_or_else(unserved)));
        }
        Unit::read(self.text, self.outline, &target.tables)
            .and_then(then)
            .map_err(|fault| fault.locate(self.name, self.text))
    }
}

/// Refuses the two kinds of file that are often given in place of textual IR, each by its first bytes.
fn check_is_text(text: &[u8]) -> Result<()> {
    match text {
        // Bare bitcode, and bitcode in its wrapper.
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            Err(Fault::new(0, "this is LLVM bitcode, not textual IR").help("turn it into text with `llvm-dis`"))
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Fault::new(0, "this file is in UTF-16").help("save it as UTF-8")),
        _ => Ok(()),
    }
}

/// Compiles every function of a module.
///
/// Neither the program nor the fault depends on the threads: results are put back in the order of
/// their ids, and the first fault in that order is the one that is reported.
pub(crate) fn compile_unit<'s>(
    mut unit: Unit<'s>,
    target: &Tables,
    options: &Options,
    resolver: Option<&Resolver<'_>>,
) -> Result<Program<'s>> {
    // Code in memory has the address of each foreign symbol as a constant, so it reaches any.
    if let (Some(fault), None) = (&unit.flags.large_model, resolver) {
        return Err(fault.clone());
    }
    unit.choose_features(options)?;
    program::arrange(&mut unit.module, target, options, resolver.is_some())?;
    if !cfg!(feature = "assembly")
        && (resolver.is_some() || options.file_type == FileType::Object)
        && let Some(at) = unit.first_assembly
    {
        return Err(Fault::new(at, "this needs the assembler, which this build of Tablesmith lacks")
            .help("turn on the cargo feature `assembly`, or make assembly text"));
    }
    // Text may name any symbol, so the JIT links a module that has some.
    let resolver = resolver.filter(|_| !unit.module.needs_assembler);
    let environment = Environment { resolver, ..Environment::new(target, &unit.module, options)? };
    let Work { mut outcomes, times } = run_workers(&unit, unit.bodies.iter().collect(), &environment);
    outcomes.sort_unstable_by_key(|outcome| outcome.id);
    if unit.module.has_pads {
        add_missing_pads(&mut unit, &mut outcomes, target, options)?;
    }

    let mut listing = String::new();
    let mut functions = Vec::with_capacity(outcomes.len());
    let mut files = BTreeMap::new();
    let mut warnings = unit.warnings.clone();
    for outcome in outcomes {
        let compiled = outcome.compiled?;
        for (_, position) in &compiled.lines {
            files.entry(position.file).or_insert_with(|| unit.file(position.file));
        }
        listing += &outcome.listing;
        warnings.extend(outcome.warnings);
        functions.push((outcome.id, compiled));
    }
    Program { module: unit.module, functions, files, listing, warnings, times }.complete(target, options)
}

/// Compiles those functions again whose address has turned out to be taken. `outcomes` are in the order of their ids.
fn add_missing_pads(unit: &mut Unit<'_>, outcomes: &mut [Outcome], target: &Tables, options: &Options) -> Result<()> {
    let all = outcomes.iter().filter_map(|outcome| outcome.compiled.as_ref().ok());
    let taken: BTreeSet<_> = all.flat_map(|compiled| compiled.taken.iter().copied()).collect();
    pads::withdraw(&mut unit.module, taken.iter().copied());
    let bodies = unit.bodies.iter().filter(|body| taken.contains(&body.id)).collect();
    for outcome in run_workers(unit, bodies, &Environment::new(target, &unit.module, options)?).outcomes {
        let index = outcomes.partition_point(|earlier| earlier.id < outcome.id);
        outcomes[index] = outcome;
    }
    Ok(())
}

/// What came of one function.
struct Outcome {
    id: GlobalId,
    compiled: Result<Compiled>,
    listing: String,
    warnings: Vec<Fault>,
}

/// What one worker has done, or several together.
struct Work {
    outcomes: Vec<Outcome>,
    times: [Duration; Pass::ALL.len()],
}

/// The bodies that workers share out among themselves.
struct Queue<'u> {
    bodies: Vec<&'u Body>,
    next: AtomicUsize,
}

impl Queue<'_> {
    fn take(&self) -> Option<&Body> {
        self.bodies.get(self.next.fetch_add(1, Ordering::Relaxed)).copied()
    }
}

/// Compiles some bodies, on this thread and on as many others as the options allow.
fn run_workers(unit: &Unit<'_>, mut bodies: Vec<&Body>, environment: &Environment<'_>) -> Work {
    let threads = match environment.options.threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    if threads > 1 {
        // The largest functions go first, so that no thread is left with one at the end.
        bodies.sort_by_key(|body| std::cmp::Reverse(body.range.len()));
    }
    let queue = Queue { bodies, next: AtomicUsize::new(0) };
    let worker = || run_worker(unit, environment, &queue);
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(queue.bodies.len())).map(|_| scope.spawn(worker)).collect();
        let mut all = worker();
        for other in others {
            let theirs = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            all.outcomes.extend(theirs.outcomes);
            for (total, time) in all.times.iter_mut().zip(theirs.times) {
                *total += time;
            }
        }
        all
    })
}

/// Reads and compiles bodies until none is left, all in one set of arrays.
fn run_worker(unit: &Unit<'_>, environment: &Environment<'_>, queue: &Queue<'_>) -> Work {
    let mut reader = BodyReader::new(unit);
    let mut pipeline = Pipeline::default();
    if unit.has_lines() {
        pipeline.encoder.keep_lines();
    }
    let mut outcomes = Vec::new();
    while let Some(body) = queue.take() {
        pipeline.clock = environment.options.time_passes.then(Instant::now);
        let compiled = reader.read(body).and_then(|()| {
            let compiled = pipeline.compile(body.id, &mut reader.function, environment)?;
            let lines = pipeline.encoder.lines(&compiled, unit.module.needs_assembler, |at| unit.position(at));
            Ok(Compiled { lines, ..compiled })
        });
        let listing = std::mem::take(&mut pipeline.listing);
        outcomes.push(Outcome { id: body.id, compiled, listing, warnings: std::mem::take(&mut reader.warnings) });
    }
    Work { outcomes, times: pipeline.times }
}
