//! From a module's text or bitcode to a file: the entry point for LLVM IR.

use crate::dwarf;
use crate::emit::pads;
use crate::environment::{Environment, Resolver};
use crate::error::{Error, Fault, Result};
use crate::llvm::{Bitcode, Outline, Skeleton, Unit, is_bitcode};
use crate::options::{FileType, Options, Output};
use crate::program::{self, Program};
use crate::tables::{FeatureSet, Tables, Target};
use crate::workers::{Outcome, Work, run_workers};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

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
    if let Some(fault) = &unit.flags.large_model
        && resolver.is_none()
    {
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
