//! From a module's text or bitcode to a file: the entry point for LLVM IR, and the workers that compile its functions.

use crate::debug::{self, Described, Survey};
use crate::dwarf;
use crate::emit::compiled::Compiled;
use crate::emit::pads;
use crate::environment::{Environment, Resolver};
use crate::error::{Error, Fault, Result};
use crate::ir::Function;
use crate::ir::module::GlobalId;
use crate::llvm::{Bitcode, Body, BodyReader, Outline, Skeleton, Unit, is_bitcode};
use crate::options::{FileType, Options, Output, Pass};
use crate::pipeline::Pipeline;
use crate::program::{self, Program};
use crate::tables::{FeatureSet, Tables, Target};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Functions of so many bytes of text need megabytes of arrays. They go first, so that the code of all the others can
/// have that memory afterwards.
const LARGE_BODY: usize = 1 << 17;

/// Smaller functions go through the first passes together, up to so many bytes of text. The code of each pass then
/// stays in the processor's first cache, and the functions in its second.
const BATCH_BYTES: usize = 1 << 16;
/// No batch has more functions, since each has arrays of its own.
const BATCH_BODIES: usize = 16;

/// A module of LLVM IR, as text or as bitcode, scanned but not yet read.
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
    pub(crate) contents: Contents<'s>,
    /// That of bitcode is empty until it is read.
    outline: Outline<'s>,
}

/// What the places of faults refer to.
#[derive(Clone)]
pub(crate) enum Contents<'s> {
    Text(&'s [u8]),
    Skeleton(&'s Skeleton),
    Bitcode(Arc<Bitcode<'s>>),
}

impl Contents<'_> {
    fn error(&self, name: &str, fault: Fault) -> Error {
        match self {
            Self::Text(text) => fault.locate(name, text),
            Self::Skeleton(skeleton) => match skeleton.restore(fault) {
                (Some(text), fault) => fault.locate(name, &text),
                (None, fault) => fault.locate_in_binary(name),
            },
            Self::Bitcode(bitcode) => {
                let place = bitcode.describe(name, fault.at());
                fault.locate_in_binary(&place)
            }
        }
    }

    fn warning(&self, name: &str, fault: &Fault) -> String {
        match self {
            Self::Text(text) => fault.clone().warning(name, text),
            Self::Skeleton(skeleton) => match skeleton.restore(fault.clone()) {
                (Some(text), fault) => fault.warning(name, &text),
                (None, fault) => fault.warning_in_binary(name),
            },
            Self::Bitcode(bitcode) => fault.clone().warning_in_binary(&bitcode.describe(name, fault.at())),
        }
    }
}

impl<'s> Input<'s> {
    /// Scans a module, whose first bytes say whether it is bitcode. `name` is what messages call it.
    pub fn new(name: &'s str, text: &'s (impl AsRef<[u8]> + ?Sized)) -> std::result::Result<Self, Error> {
        let text = text.as_ref();
        if is_bitcode(text) {
            let bitcode = Bitcode::scan(text).map_err(|fault| fault.locate_in_binary(name))?;
            return Ok(Self { name, contents: Contents::Bitcode(Arc::new(bitcode)), outline: Outline::default() });
        }
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text {
            // Such a file has no line that is worth showing.
            return Err(Fault::new(0, "this file is in UTF-16").help("save it as UTF-8").locate(name, b""));
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let outline = Outline::scan(text).map_err(|fault| fault.locate(name, text))?;
        Ok(Self { name, contents: Contents::Text(text), outline })
    }

    /// Scans a module whose bodies stay in their file until they are compiled. `None` if it must be read whole.
    #[doc(hidden)]
    pub fn of_skeleton(name: &'s str, skeleton: &'s Skeleton) -> Option<Self> {
        Some(Self { name, contents: Contents::Skeleton(skeleton), outline: Outline::of_skeleton(skeleton)? })
    }

    /// The module's `target triple`, if it has one.
    pub fn triple(&self) -> Option<&'s str> {
        let triple = match &self.contents {
            Contents::Text(_) | Contents::Skeleton(_) => self.outline.triple?.0,
            Contents::Bitcode(bitcode) => lasting(bitcode.triple().0),
        };
        std::str::from_utf8(triple).ok().filter(|triple| !triple.is_empty())
    }

    /// An error about the module's triple, at its place.
    pub fn refuse_triple(&self, message: &str) -> Error {
        let at = match &self.contents {
            Contents::Text(_) | Contents::Skeleton(_) => self.outline.triple.map_or(0, |(_, at)| at),
            Contents::Bitcode(bitcode) => bitcode.triple().1,
        };
        self.contents.error(self.name, Fault::new(at, message))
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

    /// All the features that the module's functions have.
    #[doc(hidden)]
    pub fn features(self, target: &Target) -> std::result::Result<FeatureSet, Error> {
        self.read(target, |mut unit| unit.choose_features(&Options::default()).map(|()| unit.module.features))
    }

    /// What shows the warnings of this module's program in its text.
    pub(crate) fn warning_writer(&self) -> impl Fn(&Program<'_>) -> Vec<String> + use<'s> {
        let name = self.name;
        let contents = self.contents.clone();
        move |program| program.warnings.iter().map(|fault| contents.warning(name, fault)).collect()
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
        let unit = match &self.contents {
            Contents::Text(text) => Unit::read(text, self.outline, None, &target.tables),
            Contents::Skeleton(skeleton) => Unit::read(&skeleton.text, self.outline, None, &target.tables),
            Contents::Bitcode(bitcode) => {
                bitcode.outline().and_then(|outline| Unit::read(bitcode.text(), outline, Some(bitcode), &target.tables))
            }
        };
        unit.and_then(then).map_err(|fault| self.contents.error(self.name, fault))
    }
}

/// A copy of a triple that outlives its `Input`, as a text's does. Bitcode packs its triple, so it has none to lend.
///
/// Each different triple is kept once, until the process ends.
fn lasting(triple: &[u8]) -> &'static [u8] {
    static KEPT: Mutex<BTreeSet<&'static [u8]>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let copy = kept.get(triple).copied().unwrap_or_else(|| triple.to_vec().leak());
    kept.insert(copy);
    copy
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
    // No debugger hears of code in memory.
    let debug_format = (unit.has_debug_data() && resolver.is_none()).then(|| dwarf::Format {
        version: dwarf::version(unit.flags.dwarf_version, target),
        is_text: unit.module.needs_assembler || options.file_type == FileType::Assembly,
    });
    // Text may name any symbol, so the JIT links a module that has some.
    let resolver = resolver.filter(|_| !unit.module.needs_assembler);
    let environment = Environment { resolver, ..Environment::new(target, &unit.module, options)? };
    let Work { mut outcomes, times } = run_workers(&unit, unit.bodies.iter().collect(), &environment, debug_format);
    outcomes.sort_unstable_by_key(|outcome| outcome.id);
    if unit.module.has_pads {
        add_missing_pads(&mut unit, &mut outcomes, target, options, debug_format)?;
    }

    let mut listing = String::new();
    let mut functions = Vec::with_capacity(outcomes.len());
    let mut descriptions = Vec::new();
    let mut warnings = unit.warnings.clone();
    for outcome in outcomes {
        let (compiled, described) = outcome.compiled?;
        descriptions.extend(described.map(|described| (outcome.id, *described)));
        listing += &outcome.listing;
        warnings.extend(outcome.warnings);
        functions.push((outcome.id, compiled));
    }
    let debug =
        debug_format.map_or(Ok(None), |format| dwarf::write(&unit.module, descriptions, &unit, target, format))?;
    Program { module: unit.module, functions, debug, listing, warnings, times }.complete(target, options)
}

/// Compiles those functions again whose address has turned out to be taken. `outcomes` are in the order of their ids.
fn add_missing_pads(
    unit: &mut Unit<'_>,
    outcomes: &mut [Outcome],
    target: &Tables,
    options: &Options,
    debug: Option<dwarf::Format>,
) -> Result<()> {
    let all = outcomes.iter().filter_map(|outcome| outcome.compiled.as_ref().ok());
    let taken: BTreeSet<_> = all.flat_map(|(compiled, _)| compiled.taken.iter().copied()).collect();
    pads::withdraw(&mut unit.module, taken.iter().copied());
    let bodies = unit.bodies.iter().filter(|body| taken.contains(&body.id)).collect();
    for outcome in run_workers(unit, bodies, &Environment::new(target, &unit.module, options)?, debug).outcomes {
        let index = outcomes.partition_point(|earlier| earlier.id < outcome.id);
        outcomes[index] = outcome;
    }
    Ok(())
}

/// What came of one function.
struct Outcome {
    id: GlobalId,
    compiled: Result<(Compiled, Option<Box<Described>>)>,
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
    batches: Vec<&'u [&'u Body]>,
    next: AtomicUsize,
}

impl<'u> Queue<'u> {
    /// `bodies` are in the order of falling sizes.
    fn new(mut bodies: &'u [&'u Body], threads: usize) -> Self {
        // Each thread is to have work.
        let most = BATCH_BODIES.min(bodies.len().div_ceil(threads));
        let mut batches = Vec::new();
        while let Some(largest) = bodies.first() {
            let count = (BATCH_BYTES / largest.size.max(1)).clamp(1, most);
            batches.extend(bodies.split_off(..count.min(bodies.len())));
        }
        Self { batches, next: AtomicUsize::new(0) }
    }

    fn take(&self) -> Option<&[&Body]> {
        self.batches.get(self.next.fetch_add(1, Ordering::Relaxed)).copied()
    }
}

/// Compiles some bodies, on this thread and on as many others as the options allow.
fn run_workers(
    unit: &Unit<'_>,
    mut bodies: Vec<&Body>,
    environment: &Environment<'_>,
    debug: Option<dwarf::Format>,
) -> Work {
    let threads = match environment.options.threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    // The largest functions go first, so that no thread is left with one at the end.
    bodies.sort_by_key(|body| std::cmp::Reverse(body.size));
    let queue = Queue::new(&bodies, threads);
    let worker = || run_worker(unit, environment, debug, &queue);
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(queue.batches.len())).map(|_| scope.spawn(worker)).collect();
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
fn run_worker(unit: &Unit<'_>, environment: &Environment<'_>, debug: Option<dwarf::Format>, queue: &Queue<'_>) -> Work {
    let mut reader = BodyReader::new(unit);
    let mut pipeline = Pipeline::default();
    let mut functions = Vec::new();
    let mut outcomes = Vec::with_capacity(unit.bodies.len());
    let mut was_large = false;
    while let Some(batch) = queue.take() {
        let is_large = batch[0].size >= LARGE_BODY;
        if std::mem::replace(&mut was_large, is_large) && !is_large {
            reader = BodyReader::new(unit);
            functions.clear();
            pipeline.shrink();
        }
        let Some(format) = debug else {
            functions.resize_with(batch.len().max(functions.len()), Function::default);
            compile_batch(batch, &mut reader, &mut functions, &mut pipeline, environment, &mut outcomes);
            continue;
        };
        for body in batch {
            pipeline.clock = environment.options.time_passes.then(Instant::now);
            let compiled = reader
                .read(body)
                .and_then(|()| compile_described(body.id, &mut reader, &mut pipeline, unit, environment, format));
            let listing = std::mem::take(&mut pipeline.listing);
            outcomes.push(Outcome { id: body.id, compiled, listing, warnings: std::mem::take(&mut reader.warnings) });
        }
    }
    Work { outcomes, times: pipeline.times }
}

/// Reads some bodies into `functions`, then legalizes them all, and then finishes each.
fn compile_batch(
    batch: &[&Body],
    reader: &mut BodyReader<'_, '_>,
    functions: &mut [Function],
    pipeline: &mut Pipeline,
    environment: &Environment<'_>,
    outcomes: &mut Vec<Outcome>,
) {
    pipeline.clock = environment.options.time_passes.then(Instant::now);
    let first = outcomes.len();
    for (body, function) in batch.iter().zip(&mut *functions) {
        std::mem::swap(&mut reader.function, function);
        // Until its last pass has run, a function's code is empty.
        let compiled = reader.read(body).map(|()| Default::default());
        std::mem::swap(&mut reader.function, function);
        let warnings = std::mem::take(&mut reader.warnings);
        outcomes.push(Outcome { id: body.id, compiled, listing: String::new(), warnings });
    }
    for (outcome, function) in outcomes[first..].iter_mut().zip(&mut *functions) {
        if outcome.compiled.is_ok()
            && let Err(fault) = pipeline.legalize(outcome.id, function, environment)
        {
            outcome.compiled = Err(fault);
        }
        outcome.listing = std::mem::take(&mut pipeline.listing);
    }
    for (outcome, function) in outcomes[first..].iter_mut().zip(functions) {
        if outcome.compiled.is_ok() {
            outcome.compiled = pipeline.compile_legal(outcome.id, function, environment).map(|code| (code, None));
        }
        outcome.listing += &std::mem::take(&mut pipeline.listing);
    }
}

/// Compiles the function that has been read, and describes it for a debugger if its source asks for that.
fn compile_described(
    id: GlobalId,
    reader: &mut BodyReader<'_, '_>,
    pipeline: &mut Pipeline,
    unit: &Unit<'_>,
    environment: &Environment<'_>,
    format: dwarf::Format,
) -> Result<(Compiled, Option<Box<Described>>)> {
    let survey = Survey::of(id, &reader.function, &reader.records, unit);
    pipeline.machine.trace = survey.as_ref().map(Survey::trace).unwrap_or_default();
    let mut compiled = pipeline.compile(id, &mut reader.function, environment)?;
    let described = survey.and_then(|survey| {
        let Pipeline { selection, machine, framing, encoder, .. } = &*pipeline;
        let offsets = encoder.offsets_of_steps(&mut compiled, &machine.trace, format.is_text);
        let code = debug::Code { function: &reader.function, selection, machine, layout: &framing.layout };
        debug::describe(&survey, &reader.records, code, offsets, format.version, unit, environment)
    });
    if let Some(start) = pipeline.clock {
        pipeline.times[Pass::Emit as usize] += start.elapsed();
    }
    Ok((compiled, described.map(Box::new)))
}
