//! The code of a function: its lines, its scopes and inlined copies, and their variables.

use super::addresses::{Code, expression};
use super::builder::{Builder, Entry};
use super::call_sites::Callees;
use crate::debug::described::{Position, Scope, ScopeId, Spot, Variable, Whereabouts};
use crate::ir::metadata::{Key, flags};
use gimli::write::AttributeValue;
use std::ops::Range;
use tablesmith_mc::id::IdVec;

impl Builder<'_> {
    pub fn add_function(&mut self, code: Code<'_>, callees: &Callees<'_>) {
        self.add_rows(code);
        self.locals.clear();
        // For each scope, its own entry or else that of the nearest one round it.
        let mut entries = IdVec::<ScopeId, Option<Entry>>::default();
        for (id, scope) in code.described.scopes.ids().zip(code.described.scopes.iter()) {
            let has_code = scope.ranges.iter().any(|range| !code.is_empty(range));
            let entry = match id {
                ScopeId::ROOT => self.add_root(code, scope),
                _ => entries[scope.parent].filter(|_| has_code).map(|parent| self.add_scope(code, scope, parent)),
            };
            entries.add(entry);
            if let Some(entry) = entry {
                self.add_contents(code, scope, entry);
            }
        }
        if let Some(function) = entries[ScopeId::ROOT] {
            self.add_call_sites(code, function, callees);
        }
    }

    fn add_rows(&mut self, code: Code<'_>) {
        let described = code.described;
        let end = code.offset(described.end());
        self.unit.line_program.begin_sequence(Some(code.address(Position::START)));
        for row in &described.rows {
            let offset = code.offset(Position::before(row.step));
            let Some(file) = row.spot.file.map(|file| self.file(file)).filter(|_| offset < end) else { continue };
            let state = self.unit.line_program.row();
            state.address_offset = offset.into();
            state.file = file;
            state.line = row.spot.line.into();
            state.column = row.spot.column.into();
            state.is_statement = row.is_statement;
            state.prologue_end = row.ends_prologue;
            self.unit.line_program.generate_row();
        }
        self.unit.line_program.end_sequence(end.into());
    }

    fn add_root(&mut self, code: Code<'_>, scope: &Scope) -> Option<Entry> {
        let mut entry = self.entry(scope.node)?;
        if self.inlined.contains(&scope.node) || self.unit.get(entry.id).get(gimli::DW_AT_low_pc).is_some() {
            let origin = std::mem::replace(&mut entry, self.add(self.root(), gimli::DW_TAG_subprogram));
            self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin.id));
        }
        self.set_ranges(entry, code, &scope.ranges);
        if let Some(base) = &code.described.frame_base {
            self.set(entry, gimli::DW_AT_frame_base, AttributeValue::Exprloc(expression(base)));
        }
        Some(entry)
    }

    /// A block that declares nothing gets no entry, and gives its parent's.
    fn add_scope(&mut self, code: Code<'_>, scope: &Scope, parent: Entry) -> Entry {
        let has_statics = scope.function == ScopeId::ROOT && self.blocks_with_statics.contains(&scope.node);
        if scope.call.is_none() && scope.variables.is_empty() && scope.labels.is_empty() && !has_statics {
            return parent;
        }
        let tag = if scope.call.is_some() { gimli::DW_TAG_inlined_subroutine } else { gimli::DW_TAG_lexical_block };
        let entry = self.add(parent, tag);
        self.set_ranges(entry, code, &scope.ranges);
        if let Some(Spot { file, line, column }) = scope.call {
            self.refer(entry, gimli::DW_AT_abstract_origin, Some(scope.node));
            if let Some(file) = file.map(|file| self.file(file)) {
                self.set(entry, gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
            }
            self.set(entry, gimli::DW_AT_call_line, AttributeValue::Udata(line.into()));
            self.set_number(entry, gimli::DW_AT_call_column, column.into());
        } else if has_statics && !self.inlined.contains(&code.described.scopes[ScopeId::ROOT].node) {
            self.entries.insert(scope.node, entry);
        }
        entry
    }

    fn set_ranges(&mut self, entry: Entry, code: Code<'_>, ranges: &[Range<Position>]) {
        let [only] = ranges else {
            let list = self.unit.ranges.add(code.ranges(ranges));
            return self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
        };
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(code.address(only.start)));
        let end = match code.is_text {
            true => AttributeValue::Address(code.address(only.end)),
            false => AttributeValue::Udata((code.offset(only.end) - code.offset(only.start)).into()),
        };
        self.set(entry, gimli::DW_AT_high_pc, end);
    }

    fn add_contents(&mut self, code: Code<'_>, scope: &Scope, entry: Entry) {
        // That makes the parameters of an abstract function.
        self.complete();
        self.copy = scope.function;
        for variable in &scope.variables {
            self.add_variable(code, variable, entry);
        }
        let is_root = scope.call.is_none() && scope.node == code.described.scopes[ScopeId::ROOT].node;
        if is_root && let Some(subprogram) = self.metadata.node(scope.node) {
            let signature = self.signature(self.metadata.follow(&subprogram, Key::Type).as_ref());
            if let [_, .., None] = signature[..] {
                self.add(entry, gimli::DW_TAG_unspecified_parameters);
            }
        }
        for &(label, position) in &scope.labels {
            if let Some(node) = self.metadata.node(label) {
                let label = self.add(entry, gimli::DW_TAG_label);
                self.declare(label, &node);
                self.set(label, gimli::DW_AT_low_pc, AttributeValue::Address(code.address(position)));
            }
        }
        self.complete();
    }

    fn add_variable(&mut self, code: Code<'_>, variable: &Variable, parent: Entry) {
        let is_parameter = variable.parameter.is_some();
        let entry =
            self.add(parent, if is_parameter { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable });
        self.locals.insert((variable.node, self.copy), entry.id);
        if let Some(&origin) = self.abstract_parameters.get(&variable.node) {
            self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        } else if let Some(node) = self.metadata.node(variable.node) {
            self.describe_variable(&node, entry);
            if is_parameter && node.has(flags::OBJECT_POINTER) && self.copy == ScopeId::ROOT {
                self.set(parent, gimli::DW_AT_object_pointer, AttributeValue::UnitRef(entry.id));
            }
        }
        let location = match &variable.whereabouts {
            Whereabouts::Always(location) => AttributeValue::Exprloc(expression(location)),
            Whereabouts::Ranges(ranges) => {
                let Some(list) = code.locations(ranges) else { return };
                AttributeValue::LocationListRef(self.unit.locations.add(list))
            }
        };
        self.set(entry, gimli::DW_AT_location, location);
    }
}
