//! What is known while a meaning is being read.

use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::meanings::{Application, Expression, Meanings};
use crate::model::operands::Operand;
use crate::read::terms::Argument;
use crate::records::Record;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::{Meaning, NodeId};

/// Reads one field.
pub(super) struct Reader<'r, 'a> {
    pub model: &'r Model<'a>,
    pub meanings: &'r Meanings<'a>,
    pub place: Place<'a>,
    pub operands: &'r [Operand],
    pub meaning: Meaning,
    pub names: Vec<(&'a str, Value)>,
    pub applications: Vec<Application>,
    /// Whether the effect that is being read happens.
    pub guard: NodeId,
    /// How the operation that is being read rounds, if not as in the IR.
    pub rounding: Option<NodeId>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(super) fn new(
        model: &'r Model<'a>,
        meanings: &'r Meanings<'a>,
        place: Place<'a>,
        operands: &'r [Operand],
    ) -> Self {
        let mut meaning = Meaning::default();
        let guard = meaning.formula.truth(true);
        Self {
            model,
            meanings,
            place,
            operands,
            meaning,
            names: Vec::new(),
            applications: Vec::new(),
            guard,
            rounding: None,
        }
    }

    /// The field as a value of the pointers' type.
    pub(super) fn address(mut self) -> Result<Expression> {
        let value = self.bits_of((self.place.value()?, None), self.model.pointer)?;
        Ok(Expression { meaning: self.meaning, value })
    }

    /// A fault whose caret is at an argument, as far as the source shows that.
    pub(super) fn fault(&self, (value, name): Argument<'a>, message: impl Into<String>) -> Diagnostic {
        let record = value.as_dag().map_or(value, |dag| dag.operator).as_record();
        let named = name.map(|name| format!("${name}"));
        self.place.fault_at_first(named.as_deref().into_iter().chain(record.map(Record::name)), message)
    }
}
