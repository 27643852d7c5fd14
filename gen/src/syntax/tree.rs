//! Builds the syntax tree from the grammar's pairs.

use super::ast::*;
use super::grammar::{Children, Pair, Rule};
use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::limits::MAX_STATEMENT_NESTING;
use crate::source::Span;
use bumpalo::Bump;
use std::cell::Cell;

/// The tree of a top-level statement of a spliced text.
pub(super) fn build<'s>(text: &'s str, outline: &'s Outline, pair: Pair<'_>, arena: &'s Bump) -> Result<Statement<'s>> {
    Builder { text, outline, arena, depth: Cell::new(0) }.statement(pair)
}

struct Builder<'s> {
    text: &'s str,
    outline: &'s Outline,
    arena: &'s Bump,
    /// How many statements are open.
    depth: Cell<usize>,
}

impl<'s> Builder<'s> {
    fn span(&self, pair: Pair<'_>) -> Span {
        let range = pair.range();
        Span { start: self.outline.spans[range.start].start, end: self.outline.spans[range.end - 1].end }
    }

    fn text(&self, pair: Pair<'_>) -> &'s str {
        self.name(pair).text
    }

    fn name(&self, pair: Pair<'_>) -> Name<'s> {
        let span = self.span(pair);
        Name { text: &self.text[span.start as usize..span.end as usize], span }
    }

    /// Builds each child of a pair that may be missing.
    fn each<T>(&self, pair: Option<Pair<'_>>, build: impl Fn(&Self, Pair<'_>) -> Result<T>) -> Result<&'s [T]> {
        let mut children = pair.map_or(Children(&[]), Children::of);
        self.take(children.clone().count(), &mut children, build)
    }

    /// Builds the next children, as long as they are of this rule.
    fn run_of<T>(
        &self,
        rule: Rule,
        children: &mut Children<'_>,
        build: impl Fn(&Self, Pair<'_>) -> Result<T>,
    ) -> Result<&'s [T]> {
        self.take(children.clone().take_while(|child| child.rule() == rule).count(), children, build)
    }

    fn take<T>(
        &self,
        count: usize,
        children: &mut Children<'_>,
        build: impl Fn(&Self, Pair<'_>) -> Result<T>,
    ) -> Result<&'s [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        Ok(self.arena.alloc_slice_try_fill_with(count, |_| build(self, children.one()))?)
    }

    fn statement(&self, pair: Pair<'_>) -> Result<Statement<'s>> {
        if self.depth.get() == MAX_STATEMENT_NESTING {
            fail!(self.span(pair), "statements nest more than {MAX_STATEMENT_NESTING} deep");
        }
        self.depth.update(|depth| depth + 1);
        let statement = self.open_statement(pair);
        self.depth.update(|depth| depth - 1);
        statement
    }

    fn open_statement(&self, pair: Pair<'_>) -> Result<Statement<'s>> {
        let rule = pair.rule();
        let end = self.span(pair).end;
        let keyword = self.outline.spans[pair.range().start];
        let mut children = Children::of(pair);
        Ok(match rule {
            Rule::class | Rule::multiclass => {
                let name = self.name(children.one());
                let header = self.header(&mut children, name.span, end)?;
                match rule {
                    Rule::class => Statement::Class(name, header, self.each(children.next(), Self::item)?),
                    _ => match children.next().map(|body| self.block(Some(body))).transpose()? {
                        Some([]) => fail!(name.span, "the body of a multiclass cannot be empty"),
                        body => Statement::Multiclass(name, header, body.unwrap_or_default()),
                    },
                }
            }
            Rule::def | Rule::defm => {
                let name = children.optional(Rule::record_name).map(|name| self.value(name)).transpose()?;
                let mut header = self.header(&mut children, keyword, end)?;
                let parent = header.parents.first().map(|parent| parent.span);
                header.span = name.as_ref().map(|name| name.span).or(parent).unwrap_or(keyword);
                match rule {
                    Rule::def => Statement::Def(name, header, self.each(children.next(), Self::item)?),
                    _ => Statement::Defm(name, header),
                }
            }
            Rule::defset => {
                let ty = self.ty(children.one())?;
                Statement::Defset(ty, self.name(children.one()), self.block(children.next())?)
            }
            Rule::deftype => Statement::Deftype(self.name(children.one()), self.ty(children.one())?),
            Rule::defvar => Statement::Defvar(self.name(children.one()), self.value(children.one())?),
            Rule::foreach => {
                let name = self.name(children.one());
                let values = children.one();
                let values = match values.rule() {
                    Rule::ranges => LoopValues::Ranges(self.each(Some(values), Self::range)?),
                    _ => match self.range(values)? {
                        Range { first, last: None } => LoopValues::Value(first),
                        range => LoopValues::Ranges(self.arena.alloc([range])),
                    },
                };
                Statement::Foreach(name, values, self.block(children.next())?)
            }
            Rule::if_then => {
                let condition = self.value(children.one())?;
                let then = self.block(children.next())?;
                let otherwise = children.next().map(|block| self.block(Some(block))).transpose()?;
                Statement::If(condition, then, otherwise)
            }
            Rule::let_in => {
                let items = self.run_of(Rule::let_item, &mut children, Self::let_item)?;
                Statement::Let(items, self.block(children.next())?)
            }
            _ => Statement::Report(self.report(rule, children)?),
        })
    }

    fn block(&self, pair: Option<Pair<'_>>) -> Result<&'s [Statement<'s>]> {
        self.each(pair, Self::statement)
    }

    fn header(&self, children: &mut Children<'_>, span: Span, end: u32) -> Result<Header<'s>> {
        let parameters = self.each(children.optional(Rule::parameters), Self::declaration)?;
        let parents = self.each(children.optional(Rule::parents), |this, parent| {
            let mut children = Children::of(parent);
            this.class_ref(children.one(), children.next())
        })?;
        Ok(Header { parameters, parents, span, end })
    }

    fn class_ref(&self, name: Pair<'_>, arguments: Option<Pair<'_>>) -> Result<ClassRef<'s>> {
        let name = self.name(name);
        let end = arguments.map_or(name.span, |arguments| self.span(arguments)).end;
        let arguments = self.each(arguments, |this, argument| {
            let mut children = Children::of(argument);
            let first = this.value(children.one())?;
            Ok(match children.next() {
                Some(value) => Argument { name: Some(first), value: this.value(value)? },
                None => Argument { name: None, value: first },
            })
        })?;
        Ok(ClassRef { name, arguments, span: Span { start: name.span.start, end } })
    }

    fn item(&self, pair: Pair<'_>) -> Result<BodyItem<'s>> {
        Ok(match pair.rule() {
            Rule::declaration => BodyItem::Declaration(self.declaration(pair)?),
            Rule::field_let => BodyItem::Let(self.let_item(pair)?),
            Rule::defvar => {
                let mut children = Children::of(pair);
                BodyItem::Defvar(self.name(children.one()), self.value(children.one())?)
            }
            rule => BodyItem::Report(self.report(rule, Children::of(pair))?),
        })
    }

    fn report(&self, rule: Rule, mut children: Children<'_>) -> Result<Report<'s>> {
        let condition = (rule == Rule::assert).then(|| self.value(children.one())).transpose()?;
        Ok(Report { condition, message: self.value(children.one())? })
    }

    fn declaration(&self, pair: Pair<'_>) -> Result<Declaration<'s>> {
        let mut children = Children::of(pair);
        Ok(Declaration {
            has_field_keyword: children.optional(Rule::kw_field).is_some(),
            ty: self.ty(children.one())?,
            name: self.name(children.one()),
            value: children.next().map(|value| self.value(value)).transpose()?,
        })
    }

    fn let_item(&self, pair: Pair<'_>) -> Result<Let<'s>> {
        let mut children = Children::of(pair);
        let name = self.name(children.one());
        let braced = children.optional(Rule::bit_slice).map(|slice| Children::of(slice).one());
        let bits = self.each(braced.or_else(|| children.optional(Rule::ranges)), Self::range)?;
        Ok(Let { name, bits, value: self.value(children.one())? })
    }

    fn range(&self, pair: Pair<'_>) -> Result<Range<'s>> {
        let mut children = Children::of(pair);
        let first = self.value(children.one())?;
        Ok(Range { first, last: children.next().map(|last| self.value(last)).transpose()? })
    }

    fn ty(&self, pair: Pair<'_>) -> Result<Type<'s>> {
        let pair = Children::of(pair).one();
        let span = self.span(pair);
        Ok(match (pair.rule(), self.text(pair)) {
            (Rule::name, _) => Type::Named(self.name(pair)),
            (Rule::bits_type, _) => Type::Bits(integer(self.text(Children::of(pair).one()), span)?, span),
            (Rule::list_type, _) => Type::List(self.arena.alloc(self.ty(Children::of(pair).one())?)),
            (_, "bit") => Type::Bit,
            (_, "int") => Type::Int,
            (_, "dag") => Type::Dag,
            _ => Type::String,
        })
    }

    /// The type in angle brackets, if that is the next child.
    fn given_type(&self, children: &mut Children<'_>) -> Result<Option<&'s Type<'s>>> {
        children.optional(Rule::type_name).map(|ty| Ok(&*self.arena.alloc(self.ty(ty)?))).transpose()
    }

    /// A `value`, a `name_value` or a `record_name`.
    fn value(&self, pair: Pair<'_>) -> Result<Expr<'s>> {
        let mut children = Children::of(pair);
        let first = children.one();
        let expr = match children.optional(Rule::arguments) {
            Some(arguments) => {
                let class = self.arena.alloc(self.class_ref(first, Some(arguments))?);
                Expr { span: class.span, kind: ExprKind::Instance(class) }
            }
            None if first.rule() == Rule::name => {
                let Name { text, span } = self.name(first);
                Expr { kind: ExprKind::Name(text), span }
            }
            None if first.rule() == Rule::name_value => self.value(first)?,
            None => self.simple_value(first)?,
        };
        if children.0.is_empty() { Ok(expr) } else { self.with_suffixes(expr, children, self.span(pair)) }
    }

    /// A value with the slices, fields and pastes that follow it.
    fn with_suffixes(&self, mut expr: Expr<'s>, mut suffixes: Children<'_>, whole: Span) -> Result<Expr<'s>> {
        /// Each nests the tree one deeper, without a bracket that the preprocessor would count.
        const MAX_SUFFIXES: usize = 256;
        if suffixes.clone().count() > MAX_SUFFIXES {
            fail!(whole, "a value has more than {MAX_SUFFIXES} suffixes and pastes");
        }
        loop {
            let pasted = self.run_of(Rule::paste, &mut suffixes, |this, paste| {
                Children::of(paste).next().map(|part| this.value(part)).transpose()
            })?;
            if !pasted.is_empty() {
                return Ok(Expr { kind: ExprKind::Paste(self.arena.alloc(expr), pasted), span: whole });
            }
            let Some(suffix) = suffixes.next() else { return Ok(expr) };
            let inner = self.arena.alloc(expr);
            let mut parts = Children::of(suffix);
            let kind = match suffix.rule() {
                Rule::field_access => ExprKind::Field(inner, self.name(parts.one())),
                Rule::bit_slice => ExprKind::BitSlice(inner, self.each(parts.next(), Self::range)?),
                _ => ExprKind::ListSlice {
                    list: inner,
                    ranges: self.each(parts.next(), Self::range)?,
                    trailing_comma: parts.next().is_some(),
                },
            };
            expr = Expr { kind, span: Span { start: whole.start, end: self.span(suffix).end } };
        }
    }

    /// A simple value other than a name.
    fn simple_value(&self, pair: Pair<'_>) -> Result<Expr<'s>> {
        let Name { text, span } = self.name(pair);
        let kind = match pair.rule() {
            Rule::integer if text.starts_with("0b") => ExprKind::Binary(&text[2..]),
            Rule::integer => ExprKind::Int(integer(text, span)?),
            Rule::boolean => ExprKind::Int(i64::from(text == "true")),
            Rule::unset => ExprKind::Unset,
            Rule::code => ExprKind::Code(&text[2..text.len() - 2]),
            Rule::strings if pair.range().len() == 1 && !text.contains('\\') => {
                ExprKind::String(&text[1..text.len() - 1])
            }
            Rule::strings => {
                let parts = Children::of(pair).map(|part| unescape(self.text(part), span));
                ExprKind::String(self.arena.alloc_str(&parts.collect::<Result<String>>()?))
            }
            Rule::bits => ExprKind::Bits(self.each(Some(pair), Self::value)?),
            Rule::list => {
                let mut children = Children::of(pair);
                let values = self.run_of(Rule::value, &mut children, Self::value)?;
                ExprKind::List(values, self.given_type(&mut children)?)
            }
            Rule::dag => ExprKind::Dag(self.each(Some(pair), |this, argument| {
                let mut children = Children::of(argument);
                let value = children.optional(Rule::value).map(|value| this.value(value)).transpose()?;
                Ok(DagArgument { value, name: children.next().map(|name| &this.text(name)[1..]) })
            })?),
            _ => {
                let mut children = Children::of(pair);
                let name = self.arena.alloc(self.name(children.one()));
                let ty = self.given_type(&mut children)?;
                self.check_separators(name.text, children.clone())?;
                ExprKind::Operation(name, ty, self.run_of(Rule::value, &mut children, Self::value)?)
            }
        };
        Ok(Expr { kind, span })
    }

    /// The grammar takes `,` or `:` between operands. Only `!cond` has the latter, after each test.
    fn check_separators(&self, operator: &str, operands: Children<'_>) -> Result<()> {
        for (index, operand) in operands.enumerate() {
            let wanted = if operator == "!cond" && index % 2 == 0 { ':' } else { ',' };
            let after = operand.range().end;
            if !self.outline.text[after..].starts_with([wanted, ')']) {
                fail!(self.outline.spans[after], "expected `{wanted}`");
            }
        }
        Ok(())
    }
}

fn integer(text: &str, span: Span) -> Result<i64> {
    let value = match text.split_at_checked(2) {
        Some(("0x", digits)) => u64::from_str_radix(digits, 16).map(u64::cast_signed),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).map(u64::cast_signed),
        _ if text.starts_with('-') => text.parse(),
        _ => text.parse().map(u64::cast_signed),
    };
    value.map_err(|_| Diagnostic::new(span, "this number does not fit in 64 bits"))
}

fn unescape(literal: &str, span: Span) -> Result<String> {
    let mut text = String::with_capacity(literal.len());
    let mut characters = literal[1..literal.len() - 1].chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        text.push(match escaped {
            None => character,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(escaped @ ('\\' | '\'' | '"')) => escaped,
            Some(other) => fail!(span, "`\\{}` is not an escape of TableGen", other.escape_default()),
        });
    }
    Ok(text)
}
