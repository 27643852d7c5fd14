//! The state of one evaluation, and its limits.

use super::ids::{RecordId, Symbol, ValueId};
use super::namespace::Namespace;
use super::pending::{Loop, Multiclass, OpenDefset, OpenMulticlass, PendingLet};
use super::regex::Regexes;
use super::store::Store;
use super::turns::Turns;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::{Layer, Layers};
use crate::limits::{MAX_DEPTH, MAX_ERRORS, MAX_MEMBERS, MAX_MEMORY, MAX_STEPS};
use crate::source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// The local names of one pair of braces.
#[derive(Default)]
pub(super) struct Scope {
    /// `defvar`s, loop variables and template parameters.
    pub variables: Vec<(Symbol, ValueId)>,
    /// The record whose fields are in scope.
    pub record: Option<RecordId>,
}

/// How a bare name is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Value,
    /// In a record's name and after `#`, a name that is no local variable is a string.
    Name,
}

/// The pass in which an operator is applied.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// The record whose fields are being evaluated.
    pub record: Option<RecordId>,
    /// No later pass will come, so what is missing is an error.
    pub is_final: bool,
}

/// What the statements so far have defined, and what is open round the current one.
#[derive(Default)]
pub(crate) struct Evaluator {
    pub store: Store,
    pub errors: Vec<Diagnostic>,
    /// What `dump` statements said.
    pub dumps: Vec<Diagnostic>,
    pub(super) layers: Layers,
    /// That of the current statement.
    pub(super) layer: Layer,
    /// The names that a layer lacked when a string was looked up there, and that a further layer had.
    pub(super) missed: FxHashSet<(Layer, Symbol)>,
    /// The names that a layer is known to define sooner or later, so that a string does not look further.
    pub(super) awaited: FxHashSet<(Layer, Symbol)>,
    /// `defvar`s and `defset`s.
    pub(super) globals: Namespace<ValueId>,
    pub(super) type_aliases: Namespace<TypeId>,
    pub(super) multiclasses: Namespace<std::rc::Rc<Multiclass>>,
    /// The record made for each distinct `Class<arguments>`.
    pub(super) instances: FxHashMap<ValueId, ValueId>,
    pub(super) turns: Turns,
    pub(super) regexes: Regexes,
    /// For each anonymous name so far, its string, once that is made.
    pub(super) settled_names: Vec<Option<ValueId>>,
    /// The `NAME` of each class.
    pub(super) name_variables: FxHashMap<RecordId, Symbol>,
    /// Names whose definitions failed. Their uses are not reported again.
    pub(super) failed_names: Namespace<()>,
    pub(super) scopes: Vec<Scope>,
    pub(super) lets: Vec<PendingLet>,
    pub(super) loops: Vec<Loop>,
    pub(super) defsets: Vec<OpenDefset>,
    pub(super) multiclass: Option<OpenMulticlass>,
    /// The record whose parents or body are being evaluated.
    pub(super) current: Option<RecordId>,
    /// Where the source spells each `Class<arguments>` that still waits for its arguments.
    pub(super) instance_places: FxHashMap<ValueId, Span>,
    depth: u32,
    /// A limit of the whole run is reached and reported, so nothing more is evaluated.
    is_exhausted: bool,
}

impl Evaluator {
    pub(super) fn new(layers: &Layers) -> Self {
        Self { layers: layers.clone(), ..Self::default() }
    }

    pub(super) fn goes_on(&self) -> bool {
        self.errors.len() <= MAX_ERRORS && !self.is_exhausted
    }

    /// Counts time, and fails if that or the store has passed a limit.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.store.steps += steps.min(MAX_STEPS + 1);
        match self.store.is_over_limit() {
            true => Err(self.exhaustion()),
            false => Ok(()),
        }
    }

    /// Runs one level deeper in the recursion whose depth is limited.
    #[inline]
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        let value = result?;
        self.spend(1).map(|()| value)
    }

    #[cold]
    fn exhaustion(&mut self) -> Diagnostic {
        match &self.store.excess {
            _ if std::mem::replace(&mut self.is_exhausted, true) => Diagnostic::already_reported(),
            Some(excess) => Diagnostic::unplaced(excess),
            None if self.store.steps > MAX_STEPS => {
                Diagnostic::unplaced(format!("evaluation takes more than {MAX_STEPS} steps"))
            }
            None => Diagnostic::unplaced(format!("the records take more than {} MiB", (MAX_MEMORY * 16) >> 20)),
        }
    }
}

/// Fails if there are as many fields, parameters or variables as there may be.
pub(super) fn room_for_one(count: usize, what: &str, span: Span) -> Result<()> {
    match count < MAX_MEMBERS {
        true => Ok(()),
        false => Err(Diagnostic::new(span, format!("there are more than {MAX_MEMBERS} {what} here"))),
    }
}

#[cold]
fn too_deep() -> Diagnostic {
    Diagnostic::unplaced(format!("evaluation recurses more than {MAX_DEPTH} deep"))
        .help("a class that instantiates itself needs an `!if` that ends the recursion")
}
