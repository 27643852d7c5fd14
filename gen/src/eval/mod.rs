//! The TableGen language: from syntax trees to records.
//!
//! Classes, multiclasses and loop bodies are evaluated once, to values that still mention their
//! variables. Instantiation copies the fields and substitutes. The order of the substitutions is
//! observable (it numbers the anonymous records), so it follows llvm-tblgen's.

mod convert;
mod expr;
pub(crate) mod fold;
mod fold_sequence;
mod instantiate;
mod operation;
mod print;
mod record;
mod regex;
mod resolve;
mod scope;
mod statement;
pub(crate) mod store;
pub(crate) mod types;

use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MAX_ERRORS, MAX_MEMBERS, MAX_MEMORY, MAX_STEPS};
use crate::source::Span;
use instantiate::{Entry, Loop, Multiclass};
use record::PendingLet;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use store::{RecordId, Store, Symbol, ValueId};
use types::TypeId;

#[derive(Default)]
pub(crate) struct Evaluator {
    pub store: Store,
    pub errors: Vec<Diagnostic>,
    /// What `dump` statements said.
    pub dumps: Vec<Diagnostic>,
    globals: FxHashMap<Symbol, ValueId>,
    type_aliases: FxHashMap<Symbol, TypeId>,
    multiclasses: FxHashMap<Symbol, std::rc::Rc<Multiclass>>,
    /// The record made for each distinct `Class<arguments>`.
    instances: FxHashMap<ValueId, ValueId>,
    anonymous_count: u32,
    /// The `NAME` of each class.
    name_variables: FxHashMap<RecordId, Symbol>,
    /// Names whose definitions failed. Their uses are not reported again.
    failed_names: FxHashSet<Symbol>,
    scopes: Vec<Scope>,
    lets: Vec<PendingLet>,
    loops: Vec<Loop>,
    defsets: Vec<(TypeId, Vec<ValueId>)>,
    /// The name and the entries so far of the multiclass being defined.
    multiclass: Option<(Symbol, Vec<Entry>)>,
    /// The record whose parents or body are being evaluated.
    current: Option<RecordId>,
    /// Where the source spells each `Class<arguments>` that still waits for its arguments.
    instance_places: FxHashMap<ValueId, Span>,
    depth: u32,
    /// A limit of the whole run is reached and reported, so nothing more is evaluated.
    is_exhausted: bool,
}

impl Evaluator {
    /// Evaluates a spliced text. A statement that fails is recorded, and the next one is tried.
    pub fn run(text: &str) -> Self {
        let (mut evaluator, mut is_well_formed) = (Self::default(), true);
        crate::syntax::each_statement(text, |parsed| {
            match parsed {
                Ok(statement) if is_well_formed => evaluator.statement_or_report(statement),
                // What the broken statement defines is not known, so the rest is only parsed.
                Ok(_) => {}
                Err(error) => {
                    evaluator.errors.push(error.clone());
                    is_well_formed = false;
                }
            }
            evaluator.goes_on()
        });
        evaluator
    }

    fn goes_on(&self) -> bool {
        self.errors.len() <= MAX_ERRORS && !self.is_exhausted
    }

    /// Counts time, and fails if that or the store has passed a limit.
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.store.steps += steps.min(MAX_STEPS + 1);
        match self.store.is_over_limit() {
            true => Err(self.exhaustion()),
            false => Ok(()),
        }
    }

    #[cold]
    fn exhaustion(&mut self) -> Diagnostic {
        match &self.store.excess {
            _ if std::mem::replace(&mut self.is_exhausted, true) => Diagnostic::already_reported(),
            Some(excess) => Diagnostic::unplaced(excess),
            None if self.store.steps > MAX_STEPS => {
                Diagnostic::unplaced(format!("evaluation takes more than {MAX_STEPS} steps"))
            }
            None => Diagnostic::unplaced(format!("the records take more than {} MiB", MAX_MEMORY >> 16)),
        }
    }
}

/// Fails if there are as many fields, parameters or variables as there may be.
fn room_for_one(count: usize, what: &str, span: Span) -> Result<()> {
    match count < MAX_MEMBERS {
        true => Ok(()),
        false => Err(Diagnostic::new(span, format!("there are more than {MAX_MEMBERS} {what} here"))),
    }
}
