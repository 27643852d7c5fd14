//! From the syntax of a value to the value.

use super::data::{Field, Kind};
use super::evaluator::{Evaluator, Mode};
use super::fold_sequence::{checked_length, through};
use super::ids::{ValueId, Values};
use super::operator::Operator;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, ClassRef, DagArgument, Expr, ExprKind, Name, Range};

impl Evaluator {
    pub(super) fn ty(&mut self, ty: &ast::Type<'_>) -> Result<TypeId> {
        Ok(match ty {
            ast::Type::Bit => TypeId::BIT,
            ast::Type::Int => TypeId::INT,
            ast::Type::String => TypeId::STRING,
            ast::Type::Dag => TypeId::DAG,
            &ast::Type::Bits(width, span) => {
                self.store.bits_type(checked_length(width.into()).map_err(|error| error.or_at(span))?)
            }
            ast::Type::List(element) => self.ty(element).map(|element| self.store.list_type(element))?,
            ast::Type::Named(name) => self.find_type(*name)?,
        })
    }

    /// Evaluates as far as is possible now. `expected` gives `[]` its type, and may be `NONE`.
    pub(super) fn expr(&mut self, expr: &Expr<'_>, expected: TypeId, mode: Mode) -> Result<ValueId> {
        self.nested(|this| this.unplaced_expr(expr, expected, mode)).map_err(|error| error.or_at(expr.span))
    }

    fn unplaced_expr(&mut self, expr: &Expr<'_>, expected: TypeId, mode: Mode) -> Result<ValueId> {
        Ok(match &expr.kind {
            ExprKind::Unset => ValueId::UNSET,
            ExprKind::Int(int) => self.store.int(*int),
            ExprKind::Binary(digits) => {
                self.store.bits(&digits.bytes().rev().map(|digit| ValueId::bit(digit == b'1')).collect::<Values>())
            }
            ExprKind::String(text) => self.store.string(text),
            ExprKind::Code(text) => self.store.formatted_string(text, true),
            ExprKind::Name(name) => self.look_up_name(name, expr.span, mode)?,
            ExprKind::Instance(reference) => self.instance(reference)?,
            ExprKind::Bits(parts) => self.bits_literal(parts)?,
            ExprKind::List(elements, ty) => self.list_literal(elements, *ty, expected, expr.span)?,
            ExprKind::Dag(arguments) => self.dag_literal(arguments, expr.span)?,
            ExprKind::Operation(name, ty, operands) => self.operation(**name, *ty, operands, expected)?,
            ExprKind::BitSlice(value, ranges) => {
                let value = self.expr(value, expected, mode)?;
                self.bit_slice(value, ranges, expr.span)?
            }
            ExprKind::ListSlice { list, ranges, trailing_comma } => {
                let list = self.expr(list, expected, mode)?;
                self.list_slice(list, ranges, *trailing_comma, expr.span)?
            }
            ExprKind::Field(record, name) => {
                let record = self.expr(record, expected, mode)?;
                self.field_of(record, *name)?
            }
            ExprKind::Paste(first, others) => {
                let first = self.expr(first, expected, mode)?;
                self.paste(first, others, expected)?
            }
        })
    }

    /// `Class<arguments>`, which is one record however often it is written.
    fn instance(&mut self, reference: &ClassRef<'_>) -> Result<ValueId> {
        let class = self.find_class(reference.name)?;
        let arguments = self.arguments(reference, &self.store[class].parameters.clone())?;
        let ty = self.store.record_type(&[class]);
        let instance = self.store.make(Kind::Instance(class), ty, &arguments);
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        let value = self.instantiate_if_closed(instance, class, reference.span, None)?;
        if let Some(record) = self.store.as_def(value) {
            self.place_fields(record, class, reference, &arguments);
        }
        Ok(value)
    }

    fn bits_literal(&mut self, parts: &[Expr<'_>]) -> Result<ValueId> {
        let mut bits = Values::new();
        for part in parts {
            let value = self.expr(part, TypeId::NONE, Mode::Value)?;
            let node = self.store[value];
            match (node.kind, self.store.width(node.ty)) {
                (Kind::Bits | Kind::Variable(_), Some(width)) => {
                    bits.extend((0..width).rev().map(|index| self.store.bit_of(value, index)));
                }
                _ => match self.store.cast(value, TypeId::BIT) {
                    Some(bit) => bits.push(bit),
                    None => fail!(part.span, "expected a bit, found a `{}`", self.store.show_type(node.ty)),
                },
            }
            checked_length(bits.len() as i128)?;
        }
        bits.reverse();
        Ok(self.store.bits(&bits))
    }

    fn list_literal(
        &mut self,
        elements: &[Expr<'_>],
        given: Option<&ast::Type<'_>>,
        expected: TypeId,
        span: Span,
    ) -> Result<ValueId> {
        let expected = self.store.element_type(expected).unwrap_or(TypeId::NONE);
        let values = elements.iter().map(|element| self.expr(element, expected, Mode::Value));
        let values = values.collect::<Result<Values>>()?;
        let found = self.unify(values.iter().copied().zip(elements.iter().map(|element| element.span)))?;
        let given = given.map(|ty| self.ty(ty)).transpose()?;
        if let Some(given) = given.filter(|&given| found != TypeId::NONE && !self.store.is_convertible(found, given)) {
            fail!(span, "these elements are `{}`, not `{}`", self.store.show_type(found), self.store.show_type(given));
        }
        match given.into_iter().chain([found, expected]).find(|&ty| ty != TypeId::NONE) {
            Some(element) => Ok(self.store.list(element, &values)),
            None => Err(Diagnostic::new(span, "the type of this list is not known").help("write `[]<Type>`")),
        }
    }

    fn dag_literal(&mut self, arguments: &[DagArgument<'_>], span: Span) -> Result<ValueId> {
        let mut parts = Values::new();
        for argument in arguments {
            let value = argument.value.as_ref().map(|value| self.expr(value, TypeId::NONE, Mode::Value));
            parts.push(value.transpose()?.unwrap_or(ValueId::UNSET));
            parts.push(argument.name.map_or(ValueId::UNSET, |name| self.store.string(name)));
        }
        let is_literal = |operator: &Expr<'_>| {
            matches!(operator.kind, ExprKind::Int(_) | ExprKind::Binary(_) | ExprKind::String(_) | ExprKind::Code(_))
        };
        if arguments[0].value.as_ref().is_none_or(is_literal) {
            fail!(span, "a dag starts with its operator");
        }
        Ok(self.store.make(Kind::Dag, TypeId::DAG, &parts))
    }

    /// The integers that constant ranges list, in the order written.
    pub(super) fn constant_ranges(&mut self, ranges: &[Range<'_>]) -> Result<Vec<i64>> {
        let mut all = Vec::new();
        for range in ranges {
            let mut bound = |expr: &Expr<'_>| {
                let value = self.expr(expr, TypeId::NONE, Mode::Value)?;
                match self.store[value].kind {
                    Kind::Int(int) if int >= 0 || range.last.is_none() => Ok(int),
                    _ => fail!(expr.span, "expected a known integer that is not negative"),
                }
            };
            let first = bound(&range.first)?;
            let last = range.last.as_ref().map_or(Ok(first), bound)?;
            let placed = |error: Diagnostic| error.or_at(range.first.span);
            all.extend(through(first, last).map_err(placed)?);
            checked_length(all.len() as i128).map_err(placed)?;
            self.spend(first.abs_diff(last) as usize).map_err(placed)?;
        }
        Ok(all)
    }

    fn bit_slice(&mut self, value: ValueId, ranges: &[Range<'_>], span: Span) -> Result<ValueId> {
        let node = self.store[value];
        let Some(width) = self.store.width(node.ty).or(matches!(node.kind, Kind::Int(_)).then_some(64)) else {
            fail!(span, "a `{}` has no bits to select", self.store.show_type(node.ty))
        };
        let mut bits = Values::new();
        for index in self.constant_ranges(ranges)?.into_iter().rev() {
            if !(0..width as i64).contains(&index) {
                fail!(span, "a value of {width} bits has no bit {index}");
            }
            bits.push(self.store.bit_of(value, index as usize));
        }
        Ok(self.store.bits(&bits))
    }

    fn list_slice(&mut self, list: ValueId, ranges: &[Range<'_>], trailing_comma: bool, span: Span) -> Result<ValueId> {
        let ty = self.store[list].ty;
        let int_list = self.store.list_type(TypeId::INT);
        let Some(element) = self.store.element_type(ty) else {
            fail!(span, "a `{}` has no elements to select", self.store.show_type(ty))
        };
        // The lists of indices so far, and the single indices since the last of them.
        let mut groups = Values::new();
        let mut singles = Values::new();
        for range in ranges {
            let mut first = self.expr(&range.first, TypeId::NONE, Mode::Value)?;
            if let Some(last) = &range.last {
                let last = self.expr(last, TypeId::NONE, Mode::Value)?;
                first = self.build(Operator::Through, int_list, &[first, last])?;
            }
            if self.store[first].ty == int_list {
                if !singles.is_empty() {
                    groups.push(self.store.list(TypeId::INT, &std::mem::take(&mut singles)));
                }
                groups.push(first);
            } else if self.store.is_convertible(self.store[first].ty, TypeId::INT) {
                singles.push(first);
            } else {
                fail!(range.first.span, "an index is a number or a list of numbers");
            }
        }
        if let [index] = &*singles
            && groups.is_empty()
            && !trailing_comma
        {
            return self.build(Operator::Element, element, &[list, *index]);
        }
        if !singles.is_empty() {
            groups.push(self.store.list(TypeId::INT, &singles));
        }
        let mut indices = groups[0];
        for &group in &groups[1..] {
            indices = self.build(Operator::ListConcat, int_list, &[indices, group])?;
        }
        self.build(Operator::Slice, ty, &[list, indices])
    }

    fn field_of(&mut self, record: ValueId, name: Name<'_>) -> Result<ValueId> {
        let symbol = self.store.symbol(name.text);
        let def = self.store.as_def(record);
        let classes = def.as_ref().map(std::slice::from_ref).or(self.store.classes(self.store[record].ty));
        let fields = classes.into_iter().flatten().flat_map(|&class| &self.store[class].fields);
        let Some(&field) = Field::meant(fields.clone(), symbol, self.layer) else {
            let error =
                Diagnostic::new(name.span, format!("`{}` has no field `{}`", self.store.show(record), name.text));
            return Err(error.suggest(name.text, fields.map(|field| self.store.text(field.name))));
        };
        self.access_field(record, field.name, field.ty, self.current)
    }

    /// `#` joins lists, or else strings. It groups from the right.
    fn paste(&mut self, left: ValueId, others: &[Option<Expr<'_>>], expected: TypeId) -> Result<ValueId> {
        let Some((next, others)) = others.split_first() else { return Ok(left) };
        let ty = self.store[left].ty;
        if self.store.element_type(ty).is_some() {
            let Some(next) = next else { return Ok(left) };
            let right = self.expr(next, if expected == TypeId::NONE { ty } else { expected }, Mode::Value)?;
            let right = self.paste(right, others, expected)?;
            let ty = self.unify([(left, next.span), (right, next.span)])?;
            return self.build(Operator::ListConcat, ty, &[left, right]);
        }
        let left = self.stringify(left)?;
        let right = match next {
            Some(next) => self.expr(next, TypeId::NONE, Mode::Name)?,
            None => self.store.string(""),
        };
        let right = self.paste(right, others, TypeId::NONE)?;
        let right = self.stringify(right)?;
        self.build(Operator::StrConcat, TypeId::STRING, &[left, right])
    }

    fn stringify(&mut self, value: ValueId) -> Result<ValueId> {
        match self.store[value].ty {
            TypeId::STRING => Ok(value),
            TypeId::NONE => Err(Diagnostic::unplaced("`?` cannot be pasted")),
            _ => self.build(Operator::Cast, TypeId::STRING, &[value]),
        }
    }
}
