//! TableGen's statements.

use super::data::{Origin, RecordKind};
use super::evaluator::{Evaluator, Mode, Scope};
use super::ids::{RecordId, Symbol, ValueId};
use super::operator::Operator;
use super::pending::{Entry, Expansion, Loop, Multiclass, OpenDefset, OpenMulticlass};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::layers::Layer;
use crate::prelude;
use crate::source::Span;
use crate::syntax::Parser;
use crate::syntax::ast::{BodyItem, ClassRef, Expr, ExprKind, Header, LoopValues, Name, Statement, Type};
use std::rc::Rc;

impl Evaluator {
    /// Evaluates all the statements of a spliced text.
    pub(super) fn run(mut self, text: &str) -> Self {
        let mut is_well_formed = true;
        let mut parser = Parser::new(text);
        while let Some(parsed) = parser.next_statement() {
            match parsed {
                Ok(statement) if is_well_formed => self.statement_or_report(&statement),
                // What the broken statement defines is not known, so the rest is only parsed.
                Ok(_) => {}
                Err(error) => {
                    self.errors.push(error);
                    is_well_formed = false;
                }
            }
            if !self.goes_on() {
                break;
            }
        }
        self
    }

    fn statement_or_report(&mut self, statement: &Statement<'_>) {
        if !self.goes_on() {
            return;
        }
        // A block may include a file of another layer.
        let outer = std::mem::replace(&mut self.layer, self.layers.at(statement.place()));
        if let Err(error) = self.statement(statement) {
            self.errors.push(error);
            self.give_up_name(statement);
        }
        self.layer = outer;
    }

    /// Notes the name that a failed statement was to define, so that its uses are not reported too.
    fn give_up_name(&mut self, statement: &Statement<'_>) {
        let failed = match statement {
            Statement::Def(Some(Expr { kind: ExprKind::Name(name), .. }), ..) => *name,
            Statement::Class(name, ..) | Statement::Multiclass(name, ..) => name.text,
            Statement::Defvar(name, _) | Statement::Deftype(name, _) | Statement::Defset(_, name, _) => name.text,
            _ => return,
        };
        let failed = self.store.symbol(failed);
        self.failed_names.insert(self.layer, failed, ());
        if let Statement::Class(..) = statement {
            self.store.classes.remove(self.layer, failed);
        }
    }

    fn block(&mut self, scope: Scope, statements: &[Statement<'_>]) -> Result<()> {
        self.within(scope, |this| {
            for statement in statements {
                this.statement_or_report(statement);
            }
            Ok(())
        })
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Result<()> {
        match statement {
            Statement::Class(name, header, body) => self.class(*name, header, body),
            Statement::Def(name, header, body) => self.def(name.as_ref(), header, body),
            Statement::Multiclass(name, header, body) => self.multiclass(*name, header, body),
            Statement::Defm(name, header) => self.defm(name.as_ref(), header),
            Statement::Defset(ty, name, body) => self.defset(ty, *name, body),
            Statement::Deftype(name, ty) => self.deftype(*name, ty),
            Statement::Defvar(name, value) => self.defvar(*name, value),
            Statement::Foreach(name, values, body) => self.foreach(*name, values, body),
            Statement::If(condition, then, otherwise) => self.if_then(condition, then, *otherwise),
            Statement::Let(items, body) => {
                let items = items.iter().map(|item| self.pending_let(item, None)).collect::<Result<Vec<_>>>()?;
                let outer = self.lets.len();
                self.lets.extend(items);
                let result = self.block(Scope::default(), body);
                self.lets.truncate(outer);
                result
            }
            Statement::Report(report) => self.report(report).and_then(|report| self.add_entry(Entry::Report(report))),
        }
    }

    fn only_at_top_level(&self, name: Name<'_>) -> Result<()> {
        if self.multiclass.is_some() || !self.loops.is_empty() {
            fail!(name.span, "`{}` cannot be defined in a loop, an `if` or a multiclass", name.text);
        }
        Ok(())
    }

    fn within_record(&mut self, record: RecordId, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.current = Some(record);
        let result = self.within(Scope { record: Some(record), ..Scope::default() }, run);
        self.current = None;
        result.map_err(|error| self.store.trace(error, record))
    }

    /// Whether a class has been declared, and not yet defined.
    fn is_declared_only(&self, class: RecordId) -> bool {
        let class = &self.store[class];
        class.fields.is_empty() && class.parents.is_empty() && class.parameters.is_empty()
    }

    /// The class of another layer that a `class` statement completes, rather than shadows.
    ///
    /// A description could always declare a class of the first prelude ahead of it, or give an empty one a body.
    fn shared_declaration(&self, name: Symbol) -> Option<RecordId> {
        let class = *self.store.classes.find(self.layer, name)?;
        let is_with_prelude =
            self.layer == Layer::Prelude || self.store.classes.get(Layer::Prelude, name) == Some(&class);
        let is_first = prelude::first_fields(self.store.text(name)).is_some();
        (is_with_prelude && is_first && self.is_declared_only(class)).then_some(class)
    }

    /// The record for a `class` statement to fill.
    fn declare_class(&mut self, name: Name<'_>, end: u32) -> Result<RecordId> {
        let symbol = self.store.symbol(name.text);
        let earlier = self.store.classes.get(self.layer, symbol).copied();
        let class = match earlier.or_else(|| self.shared_declaration(symbol)) {
            Some(declared) if self.is_declared_only(declared) => {
                // Its records may gain base classes, which `!isa` would see.
                self.store.steps += self.turns.forget();
                declared
            }
            Some(defined) => {
                let error = Diagnostic::new(name.span, format!("the class `{}` is defined twice", name.text));
                return Err(error.note(self.store[defined].span, "the first one is here"));
            }
            None if self.type_aliases.has(self.layer, symbol) => fail!(name.span, "`{}` already is a type", name.text),
            None => {
                let value = self.store.string(name.text);
                self.new_record(value, RecordKind::Class, name.span, end)
            }
        };
        self.store[class].span = name.span;
        self.store[class].end = end;
        self.store.classes.insert(self.layer, symbol, class);
        Ok(class)
    }

    fn class(&mut self, name: Name<'_>, header: &Header<'_>, body: &[BodyItem<'_>]) -> Result<()> {
        self.only_at_top_level(name)?;
        let class = self.declare_class(name, header.end)?;
        let prefix = format!("{}:", name.text);
        // A field hides a parameter of its name, so the parameters get a scope around the record's.
        self.within(Scope::default(), |this| {
            let name_variable = this.declare_qualified(&prefix, "NAME", TypeId::STRING);
            this.name_variables.insert(class, name_variable);
            for declaration in header.parameters {
                this.current = Some(class);
                let earlier = this.store[class].parameters.clone();
                let parameter = this.parameter(&prefix, declaration, &earlier);
                this.current = None;
                this.store[class].parameters = earlier.iter().copied().chain([parameter?]).collect();
            }
            this.within_record(class, |this| this.fill(class, header.parents, body))
        })
    }

    /// The name of a `def` or `defm`. In a multiclass it starts with `NAME`, unless it has it.
    fn object_name(&mut self, name: &Expr<'_>) -> Result<ValueId> {
        let value = self.expr(name, TypeId::STRING, Mode::Name)?;
        if self.store[value].ty != TypeId::STRING {
            fail!(
                name.span,
                "the name of a record is a string, not a `{}`",
                self.store.show_type(self.store[value].ty)
            );
        }
        self.prefix_name(value)
    }

    fn prefix_name(&mut self, name: ValueId) -> Result<ValueId> {
        match self.multiclass {
            Some(OpenMulticlass { name_variable: variable, .. })
                if !self.mentions(name, &|each| each == Some(variable)) =>
            {
                let prefix = self.store.variable(variable, TypeId::STRING);
                self.build(Operator::StrConcat, TypeId::STRING, &[prefix, name])
            }
            _ => Ok(name),
        }
    }

    fn def(&mut self, name: Option<&Expr<'_>>, header: &Header<'_>, body: &[BodyItem<'_>]) -> Result<()> {
        let (name, kind) = match name.filter(|name| !matches!(name.kind, ExprKind::Unset)) {
            Some(name) => (self.object_name(name)?, RecordKind::Def),
            None => (self.anonymous_name(), RecordKind::Anonymous),
        };
        let record = self.new_record(name, kind, header.span, header.end);
        self.within_record(record, |this| this.fill(record, header.parents, body))?;
        self.add_entry(Entry::Record(record))
    }

    fn multiclass(&mut self, name: Name<'_>, header: &Header<'_>, body: &[Statement<'_>]) -> Result<()> {
        self.only_at_top_level(name)?;
        let symbol = self.store.symbol(name.text);
        if self.multiclasses.has(self.layer, symbol) {
            fail!(name.span, "the multiclass `{}` is defined twice", name.text);
        }
        let prefix = format!("{}::", name.text);
        let multiclass = self.within(Scope::default(), |this| {
            let name_variable = this.declare_qualified(&prefix, "NAME", TypeId::STRING);
            let mut parameters = Vec::new();
            for declaration in header.parameters {
                parameters.push(this.parameter(&prefix, declaration, &parameters)?);
            }
            let own_name = this.store.variable(name_variable, TypeId::STRING);
            let mut entries = Vec::new();
            for parent in header.parents {
                entries.extend(this.expand_multiclass(parent, own_name, false)?);
            }
            this.multiclass = Some(OpenMulticlass { name_variable, entries });
            let result = this.block(Scope::default(), body);
            let entries = this.multiclass.take().map(|open| open.entries).unwrap_or_default();
            result.map(|()| Multiclass { parameters, name_variable, entries })
        })?;
        self.multiclasses.insert(self.layer, symbol, Rc::new(multiclass));
        Ok(())
    }

    fn expand_multiclass(&mut self, reference: &ClassRef<'_>, name: ValueId, is_final: bool) -> Result<Vec<Entry>> {
        let symbol = self.store.symbol(reference.name.text);
        let Some(multiclass) = self.multiclasses.find(self.layer, symbol).cloned() else {
            return Err(self
                .unknown_name("multiclass", symbol, &mut self.multiclasses.names())
                .or_at(reference.name.span));
        };
        let arguments = self.arguments(reference, &multiclass.parameters)?;
        let mut bindings = self.bind(&multiclass.parameters, &arguments);
        bindings.push((multiclass.name_variable, name));
        let mut expansion =
            Expansion { bindings, origins: vec![Origin::Defm(reference.span)], is_final, output: Some(Vec::new()) };
        self.expand(&multiclass.entries, &mut expansion)
            .map_err(|error| error.note(reference.span, "made by this `defm`"))?;
        Ok(expansion.output.unwrap_or_default())
    }

    fn defm(&mut self, name: Option<&Expr<'_>>, header: &Header<'_>) -> Result<()> {
        let name = match name.filter(|name| !matches!(name.kind, ExprKind::Unset)) {
            Some(name) => self.object_name(name)?,
            None => {
                let name = self.anonymous_name();
                self.prefix_name(name)?
            }
        };
        let is_final = self.multiclass.is_none() && self.loops.is_empty();
        let mut entries = Vec::new();
        // The parents are multiclasses, and then classes for all the records that those make.
        let mut past_multiclasses = false;
        for (at, parent) in header.parents.iter().enumerate() {
            let symbol = self.store.symbol(parent.name.text);
            past_multiclasses |= at > 0 && self.means_class(symbol);
            if past_multiclasses {
                let class = self.find_class(parent.name)?;
                let arguments = self.arguments(parent, &self.store[class].parameters.clone())?;
                self.each_record(&entries, &mut |this, record| this.inherit(record, class, &arguments, parent.span))?;
            } else {
                entries.extend(self.expand_multiclass(parent, name, is_final)?);
            }
        }
        for entry in entries {
            self.each_record(std::slice::from_ref(&entry), &mut |this, record| {
                this.store[record].layer = this.layer;
                this.apply_enclosing_lets(record)
            })?;
            self.add_entry(entry)?;
        }
        Ok(())
    }

    fn each_record(
        &mut self,
        entries: &[Entry],
        change: &mut dyn FnMut(&mut Self, RecordId) -> Result<()>,
    ) -> Result<()> {
        entries.iter().try_for_each(|entry| match entry {
            &Entry::Record(record) => change(self, record).map_err(|error| self.store.trace(error, record)),
            Entry::Loop(each) => self.each_record(&each.entries, change),
            Entry::Report(_) => Ok(()),
        })
    }

    fn defset(&mut self, ty: &Type<'_>, name: Name<'_>, body: &[Statement<'_>]) -> Result<()> {
        if self.multiclass.is_some() {
            fail!(name.span, "a `defset` cannot stand in a multiclass");
        }
        let ty = self.ty(ty)?;
        let Some(element) = self.store.element_type(ty) else { fail!(name.span, "a `defset` is a list") };
        self.defsets.push(OpenDefset { element, members: Vec::new() });
        for statement in body {
            self.statement_or_report(statement);
        }
        let members = self.defsets.pop().map(|open| open.members).unwrap_or_default();
        let list = self.store.list(element, &members);
        self.define_global(name, list)
    }

    fn deftype(&mut self, name: Name<'_>, ty: &Type<'_>) -> Result<()> {
        let symbol = self.store.symbol(name.text);
        let ty = self.ty(ty)?;
        self.spend(0).map_err(|error| error.or_at(name.span))?;
        if self.store.classes(ty).is_some() {
            fail!(name.span, "`deftype` cannot rename a class");
        }
        if self.store.classes.has(self.layer, symbol) || self.type_aliases.insert(self.layer, symbol, ty).is_some() {
            fail!(name.span, "`{}` already is a type", name.text);
        }
        Ok(())
    }

    fn foreach(&mut self, name: Name<'_>, values: &LoopValues<'_>, body: &[Statement<'_>]) -> Result<()> {
        let mut list = match values {
            LoopValues::Ranges(ranges) => self.constant_ranges(ranges).map(|ints| self.int_list(ints))?,
            LoopValues::Value(value) => {
                let list = self.expr(value, TypeId::NONE, Mode::Value)?;
                // A record knows its loops by their variables.
                self.store.defvars.share(value.span, name.span);
                list
            }
        };
        if let Some(only) = self.store.as_int(list) {
            list = self.int_list([only]);
        }
        let Some(element) = self.store.element_type(self.store[list].ty) else {
            fail!(
                name.span,
                "`foreach` runs over a list or a range, not a `{}`",
                self.store.show_type(self.store[list].ty)
            )
        };
        let variable = self.store.symbol(name.text);
        let scope = Scope { variables: vec![(variable, self.store.variable(variable, element))], record: None };
        self.run_loop(scope, list, name.span, body)
    }

    fn if_then(
        &mut self,
        condition: &Expr<'_>,
        then: &[Statement<'_>],
        otherwise: Option<&[Statement<'_>]>,
    ) -> Result<()> {
        let test = self.expr(condition, TypeId::NONE, Mode::Value)?;
        self.check_number(test, condition.span)?;
        // The test may not be known yet, so each branch is a loop that turns once or never.
        let once = self.store.list(TypeId::BIT, &[ValueId::bit(true)]);
        let never = self.store.list(TypeId::BIT, &[]);
        for (body, operands) in [(Some(then), [test, once, never]), (otherwise, [test, never, once])] {
            if let Some(body) = body {
                let list = self.build(Operator::If, self.store[once].ty, &operands)?;
                self.run_loop(Scope::default(), list, condition.span, body)?;
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, scope: Scope, list: ValueId, span: Span, body: &[Statement<'_>]) -> Result<()> {
        let variable = scope.variables.first().map(|variable| variable.0);
        self.loops.push(Loop { variable, list, entries: Vec::new(), span });
        let result = self.block(scope, body);
        let finished = self.loops.pop().expect("pushed above");
        result.and_then(|()| self.add_entry(Entry::Loop(finished)))
    }
}
