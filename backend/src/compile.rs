//! From a module's text to a file.

use crate::emit::Compiled;
use crate::environment::{Environment, Resolver};
use crate::error::{Error, Fault, Result};
use crate::llvm::{BodyReader, Outline, Unit};
use crate::options::{Options, Output};
use crate::pipeline::Pipeline;
use crate::program::Program;
use crate::tables::{Tables, Target};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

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
        let outline = match u32::try_from(text.len()) {
            _ if matches!(text, [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..]) => {
                return Err(Fault::new(0, "this is LLVM bitcode, not textual IR")
                    .help("turn it into text with `llvm-dis`")
                    .locate(name, b""));
            }
            _ if matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                return Err(Fault::new(0, "this file is in UTF-16").help("save it as UTF-8").locate(name, b""));
            }
            Ok(_) => Outline::scan(text),
            Err(_) => Err(Fault::new(0, "a module of 4 GiB or more is not supported")),
        };
        Ok(Self { name, text, outline: outline.map_err(|fault| fault.locate(name, text))? })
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
        self.read(target, |unit| Ok(compile_unit(unit, &target.tables, options, None)?.write(&target.tables, options)))
    }

    /// Reads all but the bodies of functions, and goes on with `then`.
    pub(crate) fn read<T>(
        self,
        target: &Target,
        then: impl FnOnce(Unit<'_>) -> Result<T>,
    ) -> std::result::Result<T, Error> {
        if let Some(triple) = self.triple().filter(|triple| !target.serves(triple)) {
            return Err(self.refuse_triple(&format!(
                "this module is for `{triple}`, which the target `{}` does not serve",
                target.name
            )));
        }
        Unit::read(self.text, self.outline, &target.tables)
            .and_then(then)
            .map_err(|fault| fault.locate(self.name, self.text))
    }
}

/// Compiles every function of a module.
pub(crate) fn compile_unit<'s>(
    unit: Unit<'s>,
    target: &Tables,
    options: &Options,
    resolver: Option<&Resolver<'_>>,
) -> Result<Program<'s>> {
    let environment = Environment { resolver, ..Environment::new(target, &unit.module, options)? };
    let threads = match options.threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    // The largest functions go first, so that no thread is left with one at the end.
    let mut queue: Vec<_> = unit.bodies.iter().collect();
    queue.sort_by_key(|(_, range)| std::cmp::Reverse(if threads > 1 { range.len() } else { 0 }));
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut reader, mut pipeline, mut done) = (BodyReader::new(&unit), Pipeline::default(), Vec::new());
        pipeline.encoder.places = unit.has_lines().then(Vec::new);
        while let Some((id, range)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            pipeline.clock = options.time_passes.then(Instant::now);
            let compiled = reader
                .read(*id, range.clone())
                .and_then(|()| pipeline.compile(*id, &mut reader.function, &environment));
            let compiled =
                compiled.map(|compiled| Compiled { lines: pipeline.encoder.lines(|at| unit.position(at)), ..compiled });
            done.push((*id, compiled, std::mem::take(&mut pipeline.listing)));
        }
        (done, pipeline.times)
    };
    let (mut done, times) = std::thread::scope(|scope| {
        let workers: Vec<_> = (1..threads.min(queue.len())).map(|_| scope.spawn(work)).collect();
        let (mut done, mut times) = work();
        for worker in workers {
            let (more, their_times) = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            done.extend(more);
            times.iter_mut().zip(their_times).for_each(|(time, theirs)| *time += theirs);
        }
        (done, times)
    });
    done.sort_unstable_by_key(|(id, ..)| *id);
    let listing = done.iter().map(|(.., listing)| listing.as_str()).collect();
    let functions = done.into_iter().map(|(id, compiled, _)| Ok((id, compiled?))).collect::<Result<Vec<_>>>()?;
    let mut files = BTreeMap::new();
    for (_, position) in functions.iter().flat_map(|(_, compiled)| &compiled.lines) {
        files.entry(position.file).or_insert_with(|| unit.file(position.file));
    }
    Program { module: unit.module, functions, files, listing, times }.complete(target, options)
}
