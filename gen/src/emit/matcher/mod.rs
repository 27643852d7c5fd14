//! The matcher: a decision tree for each operation and each address mode, as a function.
//!
//! In go the rows of the checks, the best first. Each becomes a list of [questions](question), and a [tree](tree) asks
//! each question once for a run of rows that share it. It then falls through to the rest, so its size is linear in
//! theirs. A row moves ahead of another only if nothing matches both, so the first row that matches still wins.

mod block;
mod question;
mod tree;

use super::emitter::{Emitter, heading};
use super::names::{Names, Speller};
use super::writer::Writer;
use crate::check::rows::{self, commuted, root};
use crate::model::table::ModeId;
use crate::model::tree::Shape;
use question::{Goal, Row};
use tree::{Purpose, Tree};

/// The functions that a tree calls, and whose names therefore no operation may take.
const TAKEN: &[&str] = &["bind", "bind_values"];

impl<'a> Emitter<'_, 'a> {
    pub(super) fn matcher(&self, out: &mut Writer) {
        let families: Vec<_> = self.derived.rows.chunk_by(|a, b| root(&a.tree) == root(&b.tree)).collect();
        let mut functions = Speller::lower(TAKEN);
        let names: Vec<_> = families.iter().map(|family| functions.fresh(self.title(family))).collect();
        out.gap();
        out.doc("Finds the best pattern for a value, and binds its operands.");
        out.open("fn select(m: &Matcher<'_>, v: Value, b: &mut Bindings) -> Option<&'static Pattern>");
        out.open("match m.op(v)");
        for (family, name) in families.iter().zip(&names) {
            out.line(&format!("{} => matcher::{name}(m, v, b),", self.arm(family)));
        }
        out.line("_ => None,");
        out.close();
        out.close();

        let modes = Names::lower(&[]);
        out.open_module(
            "matcher",
            "A decision tree for each operation. `v01` is operand 1 of operand 0 of `v`, and `c01`, `s01` and `a01` are \
             that as a constant, a symbol and an address.",
        );
        for (family, name) in families.iter().zip(&names) {
            let rows = family.iter().map(|row| Row::new(self.model, &row.tree, Goal::Pattern(row.pattern))).collect();
            let doc = format!("The patterns for `{}`, the best first.", self.title(family));
            Tree::new(self, Purpose::Patterns, name, &mut functions, &modes).write(&doc, rows, out);
        }
        out.close();
        self.address_matchers(&modes, out);
    }

    fn title(&self, family: &[rows::Row<'a>]) -> &'a str {
        match root(&family[0].tree) {
            Shape::Op(op) => self.model.operations.name(op),
            Shape::Int(_) => "constant",
            Shape::Symbol(_) => "symbol",
            _ => "pooled",
        }
    }

    /// What the operation of a value must be for a family to be asked.
    fn arm(&self, family: &[rows::Row<'a>]) -> String {
        match root(&family[0].tree) {
            Shape::Op(op) => match self.intrinsic_index(op) {
                Some(index) => format!("Op::Intrinsic if m.intrinsic(v) == {index}"),
                None => self.op(op).to_string(),
            },
            Shape::Int(_) => "Op::Const".to_owned(),
            Shape::Symbol(_) => "Op::Symbol".to_owned(),
            _ => "Op::Pooled".to_owned(),
        }
    }

    fn address_matchers(&self, modes: &Names<ModeId>, out: &mut Writer) {
        let used = modes.used();
        let mut functions = Speller::lower(&used.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>());
        out.open_module("address", "The parts of an address, by the first form that matches.");
        for (id, name) in &used {
            let mode = &self.model.modes[*id];
            let mut trees = Vec::new();
            for form in &mode.forms {
                trees.extend(commuted(self.model, &form.tree).into_iter().map(|tree| (form, tree)));
            }
            let rows = trees.iter().map(|(form, tree)| Row::new(self.model, tree, Goal::Form(form))).collect();
            let purpose = Purpose::Address { parts: mode.parts.len() };
            let doc = heading(self.model.modes.record(*id));
            Tree::new(self, purpose, name, &mut functions, modes).write(&doc, rows, out);
        }
        out.close();
    }
}
