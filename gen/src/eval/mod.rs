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
mod resolve;
mod scope;
mod statement;
pub(crate) mod store;
pub(crate) mod types;

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::parse::Parser;
use instantiate::{Entry, Loop, Multiclass};
use record::PendingLet;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use store::{RecordId, Store, Symbol, ValueId};
use types::TypeId;

/// The most elements in a list or bits in a value.
const MAX_LENGTH: usize = 1 << 20;
/// The longest string, in bytes.
const MAX_STRING: usize = 1 << 26;
/// The deepest recursion of substitutions and class instances.
const MAX_DEPTH: u32 = 4000;
/// The most fields, values and loop turns that one run may make, together.
const MAX_WORK: usize = 50_000_000;
/// Evaluation stops after this many errors.
const MAX_ERRORS: usize = 50;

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
    /// The class instance being evaluated, which an anonymous record takes as its place.
    place: Span,
    depth: u32,
    work: usize,
}

impl Evaluator {
    /// Evaluates a spliced text. A statement that fails is recorded, and the next one is tried.
    pub fn run(text: &str) -> Self {
        let mut evaluator = Self::default();
        let mut parser = Parser::new(text);
        while evaluator.errors.len() < MAX_ERRORS && evaluator.spend(0).is_ok() {
            match parser.next_statement() {
                Ok(Some(statement)) => evaluator.statement_or_report(&statement),
                Ok(None) => break,
                Err(error) => {
                    evaluator.errors.push(error);
                    break;
                }
            }
        }
        evaluator
    }

    fn spend(&mut self, work: usize) -> crate::diagnostic::Result<()> {
        self.work += work;
        if self.work + self.store.size() > MAX_WORK {
            return Err(Diagnostic::unplaced(format!("evaluation takes more than {MAX_WORK} steps")));
        }
        Ok(())
    }
}
