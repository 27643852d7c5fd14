//! TableGen's statements.

use super::Evaluator;
use super::expr::Mode;
use super::instantiate::{Entry, Expansion, Loop, Multiclass};
use super::operation::Operator;
use super::scope::Scope;
use super::store::{Origin, RecordId, RecordKind, ValueId};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{BodyItem, ClassRef, Expr, ExprKind, Header, LoopValues, Name, Statement, Type};
use std::rc::Rc;

impl Evaluator {
    pub(super) fn statement_or_report(&mut self, statement: &Statement<'_>) {
        if !self.goes_on() {
            return;
        }
        let Err(error) = self.statement(statement) else { return };
        self.errors.push(error);
        let failed = match statement {
            Statement::Def(Some(Expr { kind: ExprKind::Name(name), .. }), ..) => *name,
            Statement::Class(name, ..) | Statement::Multiclass(name, ..) => name.text,
            Statement::Defvar(name, _) | Statement::Deftype(name, _) | Statement::Defset(_, name, _) => name.text,
            _ => return,
        };
        let failed = self.store.symbol(failed);
        self.failed_names.insert(failed);
        if let Statement::Class(..) = statement {
            self.store.classes.remove(&failed);
        }
    }

    fn block(&mut self, scope: Scope, statements: &[Statement<'_>]) -> Result<()> {
        self.within(scope, |this| {
            statements.iter().for_each(|statement| this.statement_or_report(statement));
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
            Statement::If(condition, then, otherwise) => self.if_then(condition, then, otherwise.as_deref()),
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

    fn class(&mut self, name: Name<'_>, header: &Header<'_>, body: &[BodyItem<'_>]) -> Result<()> {
        self.only_at_top_level(name)?;
        let symbol = self.store.symbol(name.text);
        let class = match self.store.classes.get(&symbol) {
            Some(&declared) => {
                let old = &self.store[declared];
                if !(old.fields.is_empty() && old.parents.is_empty() && old.parameters.is_empty()) {
                    let error = Diagnostic::new(name.span, format!("the class `{}` is defined twice", name.text));
                    return Err(error.note(old.span, "the first one is here"));
                }
                declared
            }
            None if self.type_aliases.contains_key(&symbol) => fail!(name.span, "`{}` already is a type", name.text),
            None => {
                let value = self.store.string(name.text);
                self.new_record(value, RecordKind::Class, name.span, header.end)
            }
        };
        (self.store[class].span, self.store[class].end) = (name.span, header.end);
        self.store.classes.insert(symbol, class);
        let prefix = format!("{}:", name.text);
        // A field hides a parameter of its name, so the parameters get a scope around the record's.
        self.within(Scope::default(), |this| {
            this.declare_qualified(&prefix, "NAME", TypeId::STRING);
            for declaration in &header.parameters {
                this.current = Some(class);
                let parameter = this.parameter(&prefix, declaration, &this.store[class].parameters.clone());
                this.current = None;
                this.store[class].parameters.push(parameter?);
            }
            this.within_record(class, |this| this.fill(class, &header.parents, body))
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
            Some((variable, _)) if !self.mentions(name, &|each| each == Some(variable)) => {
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
        self.within_record(record, |this| this.fill(record, &header.parents, body))?;
        self.add_entry(Entry::Record(record))
    }

    fn multiclass(&mut self, name: Name<'_>, header: &Header<'_>, body: &[Statement<'_>]) -> Result<()> {
        self.only_at_top_level(name)?;
        let symbol = self.store.symbol(name.text);
        if self.multiclasses.contains_key(&symbol) {
            fail!(name.span, "the multiclass `{}` is defined twice", name.text);
        }
        let prefix = format!("{}::", name.text);
        let multiclass = self.within(Scope::default(), |this| {
            let name_variable = this.declare_qualified(&prefix, "NAME", TypeId::STRING);
            let mut parameters = Vec::new();
            for declaration in &header.parameters {
                parameters.push(this.parameter(&prefix, declaration, &parameters)?);
            }
            let (own_name, mut entries) = (this.store.variable(name_variable, TypeId::STRING), Vec::new());
            for parent in &header.parents {
                entries.extend(this.expand_multiclass(parent, own_name, false)?);
            }
            this.multiclass = Some((name_variable, entries));
            let result = this.block(Scope::default(), body);
            let entries = this.multiclass.take().map(|(_, entries)| entries).unwrap_or_default();
            result.map(|()| Multiclass { parameters, name_variable, entries })
        })?;
        self.multiclasses.insert(symbol, Rc::new(multiclass));
        Ok(())
    }

    fn expand_multiclass(&mut self, reference: &ClassRef<'_>, name: ValueId, is_final: bool) -> Result<Vec<Entry>> {
        let symbol = self.store.symbol(reference.name.text);
        let Some(multiclass) = self.multiclasses.get(&symbol).cloned() else {
            return Err(self
                .unknown_name("multiclass", symbol, self.multiclasses.keys().copied())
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
        let (mut entries, mut past_multiclasses) = (Vec::new(), false);
        for (at, parent) in header.parents.iter().enumerate() {
            let symbol = self.store.symbol(parent.name.text);
            past_multiclasses |= at > 0 && self.store.classes.contains_key(&symbol);
            if past_multiclasses {
                let class = self.find_class(parent.name)?;
                let arguments = self.arguments(parent, &self.store[class].parameters.clone())?;
                self.each_record(&entries, &mut |this, record| this.inherit(record, class, &arguments, parent.span))?;
            } else {
                entries.extend(self.expand_multiclass(parent, name, is_final)?);
            }
        }
        for entry in entries {
            self.each_record(std::slice::from_ref(&entry), &mut Self::apply_enclosing_lets)?;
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
        self.defsets.push((element, Vec::new()));
        body.iter().for_each(|statement| self.statement_or_report(statement));
        let members = self.defsets.pop().map(|(_, members)| members).unwrap_or_default();
        let list = self.store.list(element, &members);
        self.define_global(name, list)
    }

    fn deftype(&mut self, name: Name<'_>, ty: &Type<'_>) -> Result<()> {
        let (symbol, ty) = (self.store.symbol(name.text), self.ty(ty)?);
        self.spend(0).map_err(|error| error.or_at(name.span))?;
        if self.store.classes(ty).is_some() {
            fail!(name.span, "`deftype` cannot rename a class");
        }
        if self.store.classes.contains_key(&symbol) || self.type_aliases.insert(symbol, ty).is_some() {
            fail!(name.span, "`{}` already is a type", name.text);
        }
        Ok(())
    }

    fn foreach(&mut self, name: Name<'_>, values: &LoopValues<'_>, body: &[Statement<'_>]) -> Result<()> {
        let mut list = match values {
            LoopValues::Ranges(ranges) => self.constant_ranges(ranges).map(|ints| self.int_list(ints))?,
            LoopValues::Value(value) => self.expr(value, TypeId::NONE, Mode::Value)?,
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
        let (once, never) = (self.store.list(TypeId::BIT, &[ValueId::bit(true)]), self.store.list(TypeId::BIT, &[]));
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
