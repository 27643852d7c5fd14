//! The bang operators: their names, and the types of their operands and results.

use super::Evaluator;
use super::expr::Mode;
use super::scope::Scope;
use super::store::{ValueId, Values};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Name};

/// What an operand must be.
#[derive(Clone, Copy)]
enum Wants {
    Any,
    Int,
    Str,
    List,
    Dag,
    Record,
    /// An index or a name.
    Key,
    /// A list, a string or a dag.
    Sized,
    /// A number or a string.
    Ordered,
    /// A number, a string or a record.
    Comparable,
}

const MANY: usize = usize::MAX;

macro_rules! operators {
    ($($variant:ident $name:literal $least:literal..=$most:tt [$($wants:ident),*],)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Operator { $($variant,)* Element, Slice, Through }

        impl Operator {
            const NAMES: &[&str] = &[$($name),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The operator, how many operands it takes, and what they are. The last repeats.
            fn named(name: &str) -> Option<(Self, std::ops::RangeInclusive<usize>, &'static [Wants])> {
                match name {
                    $($name => Some((Self::$variant, $least..=$most, &[$(Wants::$wants),*])),)*
                    "getop" => Self::named("getdagop"),
                    "setop" => Self::named("setdagop"),
                    _ => None,
                }
            }
        }
    };
}

operators! {
    Add "add" 2..=MANY [Int], Sub "sub" 2..=2 [Int], Mul "mul" 2..=MANY [Int], Div "div" 2..=2 [Int],
    And "and" 2..=MANY [Int], Or "or" 2..=MANY [Int], Xor "xor" 2..=MANY [Int], Not "not" 1..=1 [Int],
    Shl "shl" 2..=2 [Int], Sra "sra" 2..=2 [Int], Srl "srl" 2..=2 [Int], LogTwo "logtwo" 1..=1 [Int],
    Eq "eq" 2..=2 [Comparable], Ne "ne" 2..=2 [Comparable],
    Lt "lt" 2..=2 [Ordered], Le "le" 2..=2 [Ordered], Gt "gt" 2..=2 [Ordered], Ge "ge" 2..=2 [Ordered],
    If "if" 3..=3 [Int, Any], Cond "cond" 2..=MANY [Any],
    StrConcat "strconcat" 2..=MANY [Str], Substr "substr" 2..=3 [Str, Int], Find "find" 2..=3 [Str, Str, Int],
    ToLower "tolower" 1..=1 [Str], ToUpper "toupper" 1..=1 [Str], Match "match" 2..=2 [Str],
    Interleave "interleave" 2..=2 [List, Str], Subst "subst" 3..=3 [Any], Repr "repr" 1..=1 [Any],
    Cast "cast" 1..=1 [Any], IsA "isa" 1..=1 [Any], Exists "exists" 1..=1 [Str],
    Instances "instances" 0..=1 [Str], Initialized "initialized" 1..=1 [Any],
    Size "size" 1..=1 [Sized], Empty "empty" 1..=1 [Sized], Head "head" 1..=1 [List], Tail "tail" 1..=1 [List],
    ListConcat "listconcat" 2..=MANY [List], ListRemove "listremove" 2..=2 [List],
    ListSplat "listsplat" 2..=2 [Any, Int], ListFlatten "listflatten" 1..=1 [List], Range "range" 1..=3 [Any, Int],
    Foreach "foreach" 3..=3 [Any], Filter "filter" 3..=3 [Any], Foldl "foldl" 5..=5 [Any],
    Con "con" 2..=MANY [Dag], Dag "dag" 3..=3 [Any, List],
    GetDagOp "getdagop" 1..=1 [Dag], SetDagOp "setdagop" 2..=2 [Dag, Record],
    GetDagOpName "getdagopname" 1..=1 [Dag], SetDagOpName "setdagopname" 2..=2 [Dag, Str],
    GetDagArg "getdagarg" 2..=2 [Dag, Key], SetDagArg "setdagarg" 3..=3 [Dag, Key, Any],
    GetDagName "getdagname" 2..=2 [Dag, Int], SetDagName "setdagname" 3..=3 [Dag, Key, Str],
}

impl Operator {
    /// Which operands name the variables of the last one.
    pub fn binders(self) -> &'static [usize] {
        match self {
            Self::Foreach | Self::Filter => &[0],
            Self::Foldl => &[2, 3],
            _ => &[],
        }
    }
}

impl Evaluator {
    /// Applies an operator where the source spells it.
    pub(super) fn build(&mut self, operator: Operator, ty: TypeId, operands: &[ValueId]) -> Result<ValueId> {
        self.apply(operator, TypeId::NONE, ty, operands, self.current, false)
    }

    pub(super) fn check_number(&self, value: ValueId, span: Span) -> Result<()> {
        self.check_operand(value, Wants::Int, span)
    }

    fn check_operand(&self, value: ValueId, wants: Wants, span: Span) -> Result<()> {
        let (store, ty) = (&self.store, self.store[value].ty);
        let (is_int, is_string) = (store.is_convertible(ty, TypeId::INT), ty == TypeId::STRING);
        let (is_list, is_record) = (store.element_type(ty).is_some(), store.classes(ty).is_some());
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
                let (ty, so_far) = (self.store.show_type(ty), self.store.show_type(so_far));
                Diagnostic::new(span, format!("this is a `{ty}`, but what comes before is a `{so_far}`"))
            })
        })
    }

    pub(super) fn operation(
        &mut self,
        name: Name<'_>,
        given: Option<&ast::Type<'_>>,
        arguments: &[Expr<'_>],
        expected: TypeId,
    ) -> Result<ValueId> {
        use Operator::*;
        let Some((operator, count, wants)) = Operator::named(&name.text[1..]) else {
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
        let spanned: Vec<_> = operands.iter().copied().zip(arguments.iter().map(|argument| argument.span)).collect();
        let first = operands.first().map_or(TypeId::NONE, |&first| self.store[first].ty);
        let ty = match operator {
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
        };
        if ty == TypeId::NONE {
            fail!(name.span, "the type of this `{}` cannot be told from `?`", name.text);
        }
        self.add_defaults(operator, &mut operands, arguments)?;
        // An operator that takes any number of operands is a chain of pairs, from the right.
        while operands.len() > 2 && *count.end() == MANY && operator != Cond {
            let pair: Values = operands.drain(operands.len() - 2..).collect();
            operands.push(self.build(operator, ty, &pair)?);
        }
        let given = if matches!(operator, IsA | Exists | Instances) { given } else { TypeId::NONE };
        self.apply(operator, given, ty, &operands, self.current, false)
    }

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
            if self.current.is_some_and(|record| self.store[record].field(name).is_some()) {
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
                let (found, start) = (self.store.show_type(body_type), self.store.show_type(start_type));
                fail!(body.span, "this is a `{found}`, but the fold starts with a `{start}`")
            }
        };
        self.build(operator, ty, &operands)
    }
}
