//! From the syntax of a bang operator to its value: the types of its operands and of its result.

use super::evaluator::{Evaluator, Mode, Pass, Scope};
use super::ids::{ValueId, Values};
use super::operator::{MANY, Operation, Operator, Signature, Wants};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Name};

impl Evaluator {
    /// Applies an operator where the source spells it.
    pub(super) fn build(&mut self, operator: Operator, ty: TypeId, operands: &[ValueId]) -> Result<ValueId> {
        self.build_with_type(operator, TypeId::NONE, ty, operands)
    }

    fn build_with_type(
        &mut self,
        operator: Operator,
        given: TypeId,
        ty: TypeId,
        operands: &[ValueId],
    ) -> Result<ValueId> {
        let mut operation = Operation::of(operator);
        match operator {
            Operator::IsA => operation.given = given,
            Operator::Exists | Operator::Instances => operation = Operation { operator, given, layer: self.layer },
            Operator::Cast if self.store.classes(ty).is_some() => operation.layer = self.layer,
            _ => {}
        }
        self.apply(operation, ty, operands, Pass { record: self.current, is_final: false })
    }

    pub(super) fn check_number(&self, value: ValueId, span: Span) -> Result<()> {
        self.check_operand(value, Wants::Int, span)
    }

    fn check_operand(&self, value: ValueId, wants: Wants, span: Span) -> Result<()> {
        let store = &self.store;
        let ty = store[value].ty;
        let is_int = store.is_convertible(ty, TypeId::INT);
        let is_string = ty == TypeId::STRING;
        let is_list = store.element_type(ty).is_some();
        let is_record = store.classes(ty).is_some();
        let (fits, wanted) = match wants {
            Wants::Any => (true, ""),
            Wants::Int => (is_int, "a number"),
            Wants::Str => (is_string, "a string"),
            Wants::List => (is_list, "a list"),
            Wants::Dag => (ty == TypeId::DAG, "a dag"),
            Wants::Record => (is_record, "a record"),
            Wants::Key | Wants::Ordered => (is_int || is_string, "a number or a string"),
            Wants::Sized => (is_list || is_string || ty == TypeId::DAG, "a list, a string or a dag"),
            Wants::Comparable => (is_int || is_string || is_record, "a number, a string or a record"),
        };
        if !fits && ty != TypeId::NONE {
            fail!(span, "expected {wanted}, found a `{}`", store.show_type(ty));
        }
        Ok(())
    }

    /// The one type of several values.
    pub(super) fn unify(&mut self, values: impl IntoIterator<Item = (ValueId, Span)>) -> Result<TypeId> {
        values.into_iter().try_fold(TypeId::NONE, |so_far, (value, span)| {
            let ty = self.store[value].ty;
            self.store.common_type(so_far, ty).ok_or_else(|| {
                let ty = self.store.show_type(ty);
                let so_far = self.store.show_type(so_far);
                Diagnostic::new(span, format!("this is a `{ty}`, but what comes before is a `{so_far}`"))
            })
        })
    }

    /// Checks and evaluates `name<given>(arguments)`.
    pub(super) fn operation(
        &mut self,
        name: Name<'_>,
        given: Option<&ast::Type<'_>>,
        arguments: &[Expr<'_>],
        expected: TypeId,
    ) -> Result<ValueId> {
        use Operator::*;
        let Some(Signature { operator, count, wants }) = Operator::named(&name.text[1..]) else {
            let error = Diagnostic::new(name.span, format!("there is no operator `{}`", name.text));
            return Err(error.suggest_after("!", &name.text[1..], Operator::NAMES.iter().copied()));
        };
        if !count.contains(&arguments.len()) || operator == Cond && arguments.len() % 2 == 1 {
            fail!(name.span, "`{}` cannot take {} operand(s)", name.text, arguments.len());
        }
        let needs_type = matches!(operator, Cast | IsA | Exists | Instances | GetDagArg);
        let given = match given {
            Some(ty) if needs_type || operator == GetDagOp => self.ty(ty)?,
            None if !needs_type => TypeId::NONE,
            Some(_) => fail!(name.span, "`{}` takes no type", name.text),
            None => fail!(name.span, "`{0}` needs a type: `{0}<Type>(...)`", name.text),
        };
        if !operator.binders().is_empty() {
            return self.binding_operation(operator, arguments, expected);
        }
        let mut operands = Values::new();
        for (at, argument) in arguments.iter().enumerate() {
            let hint = match operator {
                If if at > 0 => expected,
                Cond if at % 2 == 1 => expected,
                Subst if at > 0 => expected,
                ListConcat | ListRemove if at > 0 => self.store[operands[0]].ty,
                ListConcat | ListRemove => expected,
                ListSplat if at == 0 => self.store.element_type(expected).unwrap_or(TypeId::NONE),
                _ => TypeId::NONE,
            };
            operands.push(self.expr(argument, hint, Mode::Value)?);
            self.check_operand(operands[at], wants[at.min(wants.len() - 1)], argument.span)?;
        }
        let ty = self.result_type(operator, given, &operands, arguments)?;
        if ty == TypeId::NONE {
            fail!(name.span, "the type of this `{}` cannot be told from `?`", name.text);
        }
        self.add_defaults(operator, &mut operands, arguments)?;
        // An operator that takes any number of operands is a chain of pairs, from the right.
        while operands.len() > 2 && *count.end() == MANY && operator != Cond {
            let pair: Values = operands.drain(operands.len() - 2..).collect();
            operands.push(self.build(operator, ty, &pair)?);
        }
        self.build_with_type(operator, given, ty, &operands)
    }

    /// It is `NONE` where only `?` could tell it.
    fn result_type(
        &mut self,
        operator: Operator,
        given: TypeId,
        operands: &[ValueId],
        arguments: &[Expr<'_>],
    ) -> Result<TypeId> {
        use Operator::*;
        let spanned: Vec<_> = operands.iter().copied().zip(arguments.iter().map(|argument| argument.span)).collect();
        let first = operands.first().map_or(TypeId::NONE, |&first| self.store[first].ty);
        Ok(match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Not | Shl | Sra | Srl | LogTwo => TypeId::INT,
            Size | Empty | Find | IsA | Exists | Initialized => TypeId::INT,
            Eq | Ne | Lt | Le | Gt | Ge => self.unify(spanned).map(|_| TypeId::BIT)?,
            Match => TypeId::BIT,
            StrConcat | Substr | ToLower | ToUpper | Interleave | Repr | GetDagName | GetDagOpName => TypeId::STRING,
            If => self.unify(spanned.into_iter().skip(1))?,
            Cond => self.unify(spanned.into_iter().skip(1).step_by(2))?,
            ListConcat | ListRemove => self.unify(spanned)?,
            Subst => self.store[operands[2]].ty,
            GetDagOp if given == TypeId::NONE => TypeId::RECORD,
            Cast | GetDagArg | GetDagOp => given,
            Instances => self.store.list_type(given),
            Head => self.store.element_type(first).unwrap_or(TypeId::NONE),
            Tail => first,
            ListFlatten => self
                .store
                .element_type(first)
                .filter(|&inner| self.store.element_type(inner).is_some())
                .unwrap_or(first),
            ListSplat => self.store.list_type(first),
            Range => self.store.list_type(TypeId::INT),
            _ => TypeId::DAG,
        })
    }

    /// Fills in the operands that the source may leave out.
    fn add_defaults(&mut self, operator: Operator, operands: &mut Values, arguments: &[Expr<'_>]) -> Result<()> {
        match (operator, operands.len()) {
            (Operator::Substr, 2) => operands.push(self.store.int(i64::MAX)),
            (Operator::Find, 2) => operands.push(self.store.int(0)),
            (Operator::Instances, 0) => operands.push(self.store.string(".*")),
            (Operator::Range, count) => {
                if count == 1 && self.store.element_type(self.store[operands[0]].ty).is_some() {
                    operands[0] = self.build(Operator::Size, TypeId::INT, &[operands[0]])?;
                }
                self.check_operand(operands[0], Wants::Int, arguments[0].span)?;
                if count == 1 {
                    operands.insert(0, self.store.int(0));
                }
                operands.resize(3, self.store.int(1));
            }
            _ => {}
        }
        Ok(())
    }

    /// `!foreach`, `!filter` and `!foldl`, whose last operand sees variables of its own.
    fn binding_operation(&mut self, operator: Operator, arguments: &[Expr<'_>], expected: TypeId) -> Result<ValueId> {
        let mut operands = Values::new();
        if operator == Operator::Foldl {
            operands.push(self.expr(&arguments[0], TypeId::NONE, Mode::Value)?);
        }
        let sequence = self.expr(&arguments[1], TypeId::NONE, Mode::Value)?;
        operands.push(sequence);
        let sequence_type = self.store[sequence].ty;
        let over_dag = operator == Operator::Foreach && sequence_type == TypeId::DAG;
        let Some(element) = self.store.element_type(sequence_type).or(over_dag.then_some(TypeId::DAG)) else {
            fail!(arguments[1].span, "expected a list, found a `{}`", self.store.show_type(sequence_type))
        };
        let start_type = self.store[operands[0]].ty;
        let mut scope = Scope::default();
        for &at in operator.binders() {
            let ExprKind::Name(text) = arguments[at].kind else { fail!(arguments[at].span, "expected a name") };
            let name = self.store.symbol(text);
            if self.current.is_some_and(|record| self.field_takes_name(record, name)) {
                fail!(arguments[at].span, "the variable `{text}` has the name of a field");
            }
            scope.variables.push((name, self.store.variable(name, if at == 2 { start_type } else { element })));
            operands.insert(at, self.store.string(text));
        }
        let body = &arguments[arguments.len() - 1];
        let hint = match operator {
            Operator::Foreach => self.store.element_type(expected).unwrap_or(TypeId::NONE),
            Operator::Foldl => start_type,
            _ => TypeId::NONE,
        };
        let value = self.within(scope, |this| this.expr(body, hint, Mode::Value))?;
        operands.push(value);
        let body_type = self.store[value].ty;
        let ty = match operator {
            Operator::Foreach if over_dag => TypeId::DAG,
            Operator::Foreach => self.store.list_type(body_type),
            Operator::Filter => self.check_operand(value, Wants::Int, body.span).map(|()| sequence_type)?,
            _ if self.store.is_convertible(body_type, start_type) => start_type,
            _ => {
                let found = self.store.show_type(body_type);
                let start = self.store.show_type(start_type);
                fail!(body.span, "this is a `{found}`, but the fold starts with a `{start}`")
            }
        };
        self.build(operator, ty, &operands)
    }
}
