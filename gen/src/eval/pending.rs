//! What statements leave for later: the bodies of loops and multiclasses, and `let`s.

use super::data::{Field, Origin, Report};
use super::ids::{RecordId, Symbol, ValueId};
use super::resolver::Bindings;
use super::types::TypeId;
use crate::layers::Layer;
use crate::source::Span;

/// What a statement leaves in the loop or multiclass around it.
pub(super) enum Entry {
    Record(RecordId),
    Loop(Loop),
    Report(Report),
}

/// A `foreach`, or one branch of an `if`, which loops once or not at all.
pub(super) struct Loop {
    pub variable: Option<Symbol>,
    pub list: ValueId,
    pub entries: Vec<Entry>,
    pub span: Span,
}

pub(super) struct Multiclass {
    pub parameters: Vec<Field>,
    /// Its `NAME`.
    pub name_variable: Symbol,
    pub entries: Vec<Entry>,
}

/// One pass over some entries.
#[derive(Default)]
pub(super) struct Expansion {
    pub bindings: Bindings,
    pub origins: Vec<Origin>,
    /// Every loop must unroll now.
    pub is_final: bool,
    /// Collects the results. Without it, records are finished as they come.
    pub output: Option<Vec<Entry>>,
}

/// A `let` with its value evaluated.
#[derive(Clone)]
pub(super) struct PendingLet {
    pub name: Symbol,
    /// The bits that it sets, least significant first. Empty for the whole field.
    pub bits: Vec<i64>,
    pub value: ValueId,
    pub name_span: Span,
    pub value_span: Span,
    /// The layer that wrote it.
    pub layer: Layer,
}

/// A multiclass whose body is being evaluated.
pub(super) struct OpenMulticlass {
    /// Its `NAME`.
    pub name_variable: Symbol,
    pub entries: Vec<Entry>,
}

/// A `defset` whose body is being evaluated.
pub(super) struct OpenDefset {
    pub element: TypeId,
    pub members: Vec<ValueId>,
}
