//! All that one pass over the text has found so far.

use super::evaluate::{Evaluator, fixed_distance};
use super::expression::Expressions;
use super::fault::{Fault, Origin};
use super::memo::Memo;
use super::sections::{PartId, Place, Sections};
use super::source::{Clean, Excerpt, Sources};
use super::symbols::{ExpressionId, SymbolId, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use tablesmith_isa::encoding::Fixup;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::packing::{Member, Packer};
use tablesmith_isa::reading::Settings;
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::reverse::RegisterNames;
use tablesmith_mc::unwind::Rule;

/// What a command line says to an assembler.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where `.include` and `.incbin` look, after the current folder.
    pub include_dirs: Vec<PathBuf>,
    /// Symbols that are numbers from the start.
    pub definitions: Vec<(String, i64)>,
}

/// Where an expression stands: the number of its statement among all that are read, and its offset in that.
pub(super) type Site = (u32, u32);

/// What the latest layout has made of the expressions that were no numbers yet where they stood.
#[derive(Default)]
pub(super) struct Guesses {
    pub numbers: FxHashMap<Site, i64>,
    /// The most bytes that a number of any length has taken. It never takes fewer again, so that sizes settle.
    pub lengths: FxHashMap<Site, usize>,
    /// The branches of bundles that have been found to need an extending word. They keep it, so that sizes settle.
    pub far: FxHashMap<Site, Far>,
}

/// Why a branch of a bundle is extended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Far {
    OutOfReach,
    /// Only the linker knows the distance, so it is extended if the bundle has room.
    Unknown,
}

/// The members of a bundle that has not been closed yet.
pub(super) struct OpenBundle {
    pub start: Place,
    pub origin: Origin,
    pub members: Vec<Member>,
    /// Where the text has each.
    pub sources: Vec<(Site, Origin)>,
}

/// A branch of a bundle, whose label is filled in once the file is laid out.
pub(super) struct Reach {
    /// That of the bundle.
    pub start: Place,
    pub member: Member,
    /// Their offsets count from the start.
    pub fixups: Vec<Fixup<'static>>,
    pub site: Site,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Bundles {
    pub packer: Option<Rc<RefCell<Packer<'static>>>>,
    pub open: Option<OpenBundle>,
    pub reaches: Vec<Reach>,
    /// A branch that the layout has shown to need another form.
    pub outgrown: Option<Origin>,
}

/// Bytes that an expression fills in.
pub(super) struct Hole {
    pub place: Place,
    pub expression: ExpressionId,
    pub filling: Filling,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) enum Filling {
    /// So many bytes of data.
    Data(u8),
    /// A field of an instruction, with what to add to the expression.
    Field(&'static Relocation<'static>, i64),
    /// Whatever the linker makes of a relocation that the text names.
    Stated(&'static Relocation<'static>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Condition {
    Taken,
    /// No branch has been taken yet.
    Waiting,
    /// One was, or the whole lies in one that is not.
    Over,
}

/// An `.if` whose `.endif` has not come yet.
pub(super) struct OpenCondition {
    pub state: Condition,
    pub origin: Origin,
    pub has_else: bool,
}

pub(super) struct Parameter {
    pub name: Vec<u8>,
    pub default: Vec<u8>,
    pub is_required: bool,
    pub takes_the_rest: bool,
}

pub(super) struct Macro {
    pub parameters: Vec<Parameter>,
    pub body: Excerpt,
}

/// A value that instructions load from a place nearby.
pub(super) struct PoolEntry {
    pub label: SymbolId,
    pub value: ExpressionId,
    pub size: u8,
    pub origin: Origin,
}

/// What lies between `.cfi_startproc` and `.cfi_endproc`.
pub(super) struct Procedure {
    pub start: Place,
    pub end: Option<Place>,
    pub origin: Origin,
    pub rules: Vec<(Place, Rule)>,
    /// Each with its encoding.
    pub personality: Option<(u8, ExpressionId)>,
    pub table: Option<(u8, ExpressionId)>,
    pub return_address: u16,
    pub is_signal: bool,
    pub is_simple: bool,
    /// What the target's own directive adds to the augmentation.
    pub letter: Option<u8>,
    /// The offset of the CFA from its register, after those of the states that are remembered.
    pub cfa_offsets: Vec<i64>,
}

#[derive(Clone, Default)]
pub(super) struct SourceFile {
    pub folder: Vec<u8>,
    pub name: Vec<u8>,
    pub md5: Option<u128>,
}

/// What `.loc` says of the next instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    pub isa: u32,
    pub is_not_statement: bool,
    pub starts_block: bool,
    pub ends_prologue: bool,
    pub starts_epilogue: bool,
}

#[derive(Default)]
pub(super) struct Lines {
    pub files: BTreeMap<u32, SourceFile>,
    pub rows: Vec<(Place, Row)>,
    /// The latest, and whether it still waits for its instruction.
    pub latest: Row,
    pub is_waiting: bool,
}

pub(super) struct Pass<'p> {
    pub machine: &'static Machine<'static>,
    pub options: &'p Options,
    pub registers: &'p RegisterNames<'p>,
    pub guesses: &'p mut Guesses,
    pub sources: Sources<'p>,
    pub symbols: Symbols,
    pub expressions: Expressions,
    pub sections: Sections,
    pub holes: Vec<Hole>,
    /// The bytes of the instructions whose text alone decides them, tagged with the settings.
    pub memo: Memo,
    /// How often an expression has named a symbol or `.`.
    pub names_read: u64,
    /// The names of the directives that the target has a meaning for.
    pub own_directives: FxHashSet<&'static [u8]>,
    pub bundles: Bundles,
    /// The number of the statement at hand.
    pub statement: u32,
    /// The expressions that were no numbers where they stood.
    pub sites: Vec<(Site, ExpressionId, Origin)>,
    /// The first fault that a better guess may cure.
    pub doubt: Option<Fault>,
    pub warnings: Vec<Fault>,
    pub conditions: Vec<OpenCondition>,
    pub macros: FxHashMap<Vec<u8>, Rc<Macro>>,
    /// How many macros have been called.
    pub calls: u32,
    /// Other names of registers.
    pub register_aliases: FxHashMap<Vec<u8>, Vec<u8>>,
    pub settings: Settings,
    pub saved_settings: Vec<Settings>,
    /// The next label is a function.
    pub awaits_function: bool,
    pub pools: BTreeMap<PartId, Vec<PoolEntry>>,
    pub procedures: Vec<Procedure>,
    /// Whether unwind data goes to `.eh_frame`, and whether to `.debug_frame`.
    pub frame_sections: [bool; 2],
    pub lines: Lines,
    pub source_name: Option<Vec<u8>>,
    /// Symbols, each with a versioned name for it, and whether that replaces its own.
    pub versions: Vec<(SymbolId, Vec<u8>, bool)>,
}

impl<'p> Pass<'p> {
    pub fn new(
        machine: &'static Machine<'static>,
        options: &'p Options,
        registers: &'p RegisterNames<'p>,
        guesses: &'p mut Guesses,
        text: Clean,
    ) -> Self {
        let patterns = machine
            .language
            .directives
            .iter()
            .map(|directive| directive.0)
            .chain(machine.object.preamble.iter().copied());
        Self {
            machine,
            options,
            registers,
            guesses,
            sources: Sources::new(machine.language, text),
            symbols: Symbols::default(),
            expressions: Expressions::default(),
            sections: Sections::new(),
            holes: Vec::new(),
            memo: Memo::new(),
            names_read: 0,
            own_directives: patterns
                .filter_map(|pattern| Some(pattern.split_whitespace().next()?.as_bytes()))
                .collect(),
            bundles: Bundles::default(),
            statement: 0,
            sites: Vec::new(),
            doubt: None,
            warnings: Vec::new(),
            conditions: Vec::new(),
            macros: FxHashMap::default(),
            calls: 0,
            register_aliases: FxHashMap::default(),
            settings: super::settings::at_start(machine),
            saved_settings: Vec::new(),
            awaits_function: false,
            pools: BTreeMap::new(),
            procedures: Vec::new(),
            frame_sections: [true, false],
            lines: Lines::default(),
            source_name: None,
            versions: Vec::new(),
        }
    }

    /// What evaluates with the distances that are known before layout.
    #[inline]
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator {
            expressions: &self.expressions,
            symbols: &self.symbols,
            modifiers: self.machine.language.modifiers,
            distance: &fixed_distance,
        }
    }

    /// Notes a fault that counts only if this pass is the last.
    pub fn doubt(&mut self, fault: Fault) {
        self.doubt.get_or_insert(fault);
    }
}
