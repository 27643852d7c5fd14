//! The threads that read and compile the bodies of a module, and how they share those out.

use crate::debug::{self, Described, Survey};
use crate::dwarf;
use crate::emit::compiled::Compiled;
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::ir::Function;
use crate::ir::module::GlobalId;
use crate::llvm::{Body, BodyReader, Unit};
use crate::options::Pass;
use crate::pipeline::Pipeline;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Functions of so many bytes of text need megabytes of arrays. They go first, so that the code of all the others can
/// have that memory afterwards.
const LARGE_BODY: usize = 1 << 17;

/// Smaller functions go through the first passes together, up to so many bytes of text. The code of each pass then
/// stays in the processor's first cache, and the functions in its second.
const BATCH_BYTES: usize = 1 << 16;
/// No batch has more functions, since each has arrays of its own.
const BATCH_BODIES: usize = 16;

/// What came of one function.
pub(crate) struct Outcome {
    pub id: GlobalId,
    pub compiled: Result<(Compiled, Option<Box<Described>>)>,
    pub listing: String,
    pub warnings: Vec<Fault>,
}

/// What one worker has done, or several together.
pub(crate) struct Work {
    pub outcomes: Vec<Outcome>,
    pub times: [Duration; Pass::ALL.len()],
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
pub(crate) fn run_workers(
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
