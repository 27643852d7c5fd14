//! What the store holds: values and records.

use super::ids::{Classes, RecordId, Symbol, ValueId};
use super::needs::Needs;
use super::operator::Operation;
use super::types::TypeId;
use crate::layers::Layer;
use crate::source::Span;
use std::sync::Arc;

/// What stands before the number in the name of an anonymous record.
pub(super) const ANONYMOUS: &str = "anonymous_";

/// What a value is. The comments name its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Unset,
    Bit(bool),
    Int(i64),
    String {
        text: Symbol,
        is_code: bool,
    },
    Def(RecordId),
    /// The bits, least significant first.
    Bits,
    /// The elements.
    List,
    /// Pairs of a value and its name or `?`. The first pair is the operator.
    Dag,
    Variable(Symbol),
    /// The value whose bit this is.
    BitOf(u32),
    /// The record whose field this is.
    Field(Symbol),
    /// The name of an anonymous record, which may change until the record is final.
    AnonymousName(u32),
    /// `Class<...>`: the arguments.
    Instance(RecordId),
    /// The value for the parameter at this index. An argument without a name is its value alone.
    NamedArgument(u32),
    /// The operands.
    Operation(Operation),
}

/// A value, with what the store knows of all that is in it.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub kind: Kind,
    pub ty: TypeId,
    /// Where its children are among those of the store.
    pub(super) start: u32,
    pub(super) len: u32,
    /// Nothing in it is left to resolve.
    pub concrete: bool,
    /// All that is open in it is variables, fields and plain operators.
    pub(super) is_plain: bool,
    /// Only a substitution that offers some of this can change it.
    pub(super) needs: Needs,
    /// The first value that was made with this as its newest child, or else `?`.
    pub(super) first_parent: ValueId,
    /// About how many bytes it has when printed.
    pub weight: u32,
    pub depth: u16,
}

impl Node {
    /// Whether it mentions a variable, bound or free, or an anonymous name.
    pub(super) fn has_variable(&self) -> bool {
        self.needs.meets(Needs::VARIABLES | Needs::FINAL_NAME)
    }
}

/// A field of a record, or a parameter of a class or a multiclass.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// The variable that stands for it. That of a field which the prelude gained later is private, so a
    /// description's field of the same name is another.
    pub name: Symbol,
    pub ty: TypeId,
    pub value: ValueId,
    /// Where it got its value.
    pub span: Span,
    /// Declared with `field`, so it may stay unresolved.
    pub has_field_keyword: bool,
    /// The layer that declared it.
    pub home: Layer,
    /// The layer that wrote its value, whose names the strings in that are.
    pub writer: Layer,
}

impl Field {
    /// Which of some fields the files of a layer mean by a name.
    pub fn meant<'a>(fields: impl IntoIterator<Item = &'a Self>, name: Symbol, reader: Layer) -> Option<&'a Self> {
        let rank = |field: &Self| (reader.distance(field.home), field.name.is_private());
        let mut best: Option<&Self> = None;
        for field in fields {
            if field.name == name && field.home == reader {
                return Some(field);
            }
            if field.name.plain() == name && best.is_none_or(|best| rank(field) < rank(best)) {
                best = Some(field);
            }
        }
        best
    }

    /// Whether files of this layer may be older than the field, and so mean something else by its name.
    pub fn may_be_new_to(&self, reader: Layer) -> bool {
        self.name.is_private() && self.home != reader
    }
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub(crate) struct Report {
    pub condition: Option<ValueId>,
    pub message: ValueId,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RecordKind {
    Class,
    Def,
    Anonymous,
}

/// What made a record out of its prototype.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Defm(Span),
    Loop(Span, ValueId),
    /// The record that gave a `Class<arguments>` its arguments.
    Within(RecordId),
}

/// A class, a finished record, or the prototype that a loop or a multiclass copies.
#[derive(Clone)]
pub(crate) struct Record {
    pub name: ValueId,
    pub kind: RecordKind,
    /// The layer of its statement, or of the outermost `defm` that made it.
    pub layer: Layer,
    /// Its name, or without one its class with the arguments.
    pub span: Span,
    /// Where its statement ends.
    pub end: u32,
    pub origins: Vec<Origin>,
    pub parameters: Arc<[Field]>,
    pub fields: Vec<Field>,
    pub parents: Classes,
    /// All base classes, each after its own bases. A shared base is listed once for each path.
    pub ancestors: Classes,
    pub reports: Vec<Report>,
    /// The value that stands for it, from its last pass on.
    pub(super) value: Option<ValueId>,
}

impl Record {
    pub fn statement(&self) -> Span {
        Span { start: self.span.start, end: self.end }
    }

    /// The field that a variable stands for.
    pub fn field(&self, name: Symbol) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The field that the files of a layer mean by a name.
    pub fn field_named(&self, name: Symbol, reader: Layer) -> Option<&Field> {
        Field::meant(&self.fields, name, reader)
    }
}
