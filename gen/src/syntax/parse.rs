//! Builds the syntax tree from the grammar's pairs.

use super::ast::*;
use super::grammar::{Children, Grammar, Pair, Rule, describe};
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::limits::MAX_STATEMENT_NESTING;
use crate::source::Span;
use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

/// Yields the top-level statements of a spliced text, one at a time.
pub(crate) struct Parser<'s> {
    text: &'s str,
    /// Where the current statement starts.
    base: usize,
    /// How many statements are open.
    depth: std::cell::Cell<usize>,
    /// It may have gone on within a block, whose `}` is then no new fault.
    is_recovering: bool,
}

impl<'s> Parser<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { text, base: 0, depth: 0.into(), is_recovering: false }
    }

    /// The statements that start within so many more bytes. None are left only at the end of the text.
    pub fn next_statements(&mut self, bytes: usize) -> Vec<Result<Statement<'s>>> {
        let end = self.base + bytes;
        let mut statements = Vec::new();
        while self.base < end
            && let Some(statement) = self.next_statement().transpose()
        {
            statements.push(statement);
        }
        statements
    }

    /// After a syntax error, it goes on at the next line that starts with a statement's keyword.
    fn next_statement(&mut self) -> Result<Option<Statement<'s>>> {
        let rest = self.text[self.base..].trim_start_matches(|letter| ('\t'..=' ').contains(&letter));
        self.base = self.text.len() - rest.len();
        if rest.is_empty() {
            return Ok(None);
        }
        let pair = match Grammar::parse(Rule::top_level, rest) {
            Ok(pairs) => Children(pairs).one(),
            Err(error) => {
                let (at, error) = self.syntax_error(error);
                let is_left_over = self.is_recovering && rest.starts_with('}');
                self.base = self.next_start(at.max(self.base + 1));
                self.is_recovering = true;
                return Err(if is_left_over { Diagnostic::already_reported() } else { error });
            }
        };
        let length = pair.as_span().end();
        let statement = self.statement(pair);
        self.base += length;
        statement.map(Some)
    }

    fn next_start(&self, from: usize) -> usize {
        const STARTS: [&str; 7] = ["def ", "defm ", "defvar ", "class ", "multiclass ", "foreach ", "let "];
        let from = self.text.floor_char_boundary(from - 1);
        let mut lines = self.text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
        lines.find(|&at| STARTS.iter().any(|start| self.text[at..].starts_with(start))).unwrap_or(self.text.len())
    }

    /// The offset at which parsing failed, and the message.
    fn syntax_error(&self, error: pest::error::Error<Rule>) -> (usize, Diagnostic) {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let at = (self.base + at).min(self.text.len() - 1);
        let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
            return (
                self.text.len(),
                Diagnostic::new(Span::new(self.base, self.base + 1), "this statement nests too deeply"),
            );
        };
        let mut expected: Vec<_> = positives.iter().map(|&rule| describe(rule)).collect();
        expected.retain(|text| !text.is_empty());
        expected.sort_unstable();
        expected.dedup();
        let message = match expected.split_last() {
            None => "this cannot stand here".to_owned(),
            Some((last, [])) => format!("expected {last}"),
            Some((last, others)) => format!("expected {} or {last}", others.join(", ")),
        };
        // What is missing at the end of a line is shown there, rather than at the next token.
        let before = self.text[..self.text.floor_char_boundary(at)].trim_end().len();
        let is_cut_short = before > self.base
            && (at + 1 == self.text.len()
                || self.text[before..].trim_start_matches(' ').starts_with('\n') && expected.contains(&"`;`"));
        let place = if is_cut_short { Span::new(before, before) } else { Span::new(at, at + 1) };
        (at, Diagnostic::new(place, message))
    }

    fn span(&self, pair: &Pair<'s>) -> Span {
        let start = self.base + pair.as_span().start();
        Span::new(start, start + pair.as_str().trim_end().len())
    }

    fn name(&self, pair: Pair<'s>) -> Name<'s> {
        Name { text: pair.as_str(), span: self.span(&pair) }
    }

    /// Builds each child of a pair that may be missing.
    fn each<T>(&self, pair: Option<Pair<'s>>, build: fn(&Self, Pair<'s>) -> Result<T>) -> Result<Vec<T>> {
        let mut built = Vec::new();
        if let Some(pair) = pair {
            for child in Children::of(pair) {
                built.push(build(self, child)?);
            }
        }
        Ok(built)
    }

    fn statement(&self, pair: Pair<'s>) -> Result<Statement<'s>> {
        if self.depth.get() == MAX_STATEMENT_NESTING {
            fail!(self.span(&pair), "statements nest more than {MAX_STATEMENT_NESTING} deep");
        }
        self.depth.update(|depth| depth + 1);
        let statement = self.open_statement(pair);
        self.depth.update(|depth| depth - 1);
        statement
    }

    fn open_statement(&self, pair: Pair<'s>) -> Result<Statement<'s>> {
        let rule = pair.as_rule();
        let end = self.span(&pair).end;
        let mut children = Children::of(pair);
        let keyword = self.span(&children.0.peek().expect("a statement starts with its keyword"));
        Ok(match rule {
            Rule::class | Rule::multiclass => {
                let name = self.name(children.one());
                let header = self.header(&mut children, name.span, end)?;
                match rule {
                    Rule::class => Statement::Class(name, header, self.each(children.next(), Self::item)?),
                    _ => match children.next().map(|body| self.block(Some(body))).transpose()? {
                        Some(body) if body.is_empty() => fail!(name.span, "the body of a multiclass cannot be empty"),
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
                let values = match values.as_rule() {
                    Rule::ranges => LoopValues::Ranges(self.each(Some(values), Self::range)?),
                    _ => match self.range(values)? {
                        Range { first, last: None } => LoopValues::Value(first),
                        range => LoopValues::Ranges(vec![range]),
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
                let items = std::iter::from_fn(|| children.optional(Rule::let_item));
                let items = items.map(|item| self.let_item(item)).collect::<Result<_>>()?;
                Statement::Let(items, self.block(children.next())?)
            }
            _ => Statement::Report(self.report(rule, children)?),
        })
    }

    fn block(&self, pair: Option<Pair<'s>>) -> Result<Vec<Statement<'s>>> {
        self.each(pair, Self::statement)
    }

    fn header(&self, children: &mut Children<'s>, span: Span, end: u32) -> Result<Header<'s>> {
        let parameters = self.each(children.optional(Rule::parameters), Self::declaration)?;
        let parents = self.each(children.optional(Rule::parents), |this, parent| {
            let mut children = Children::of(parent);
            this.class_ref(children.one(), children.next())
        })?;
        Ok(Header { parameters, parents, span, end })
    }

    fn class_ref(&self, name: Pair<'s>, arguments: Option<Pair<'s>>) -> Result<ClassRef<'s>> {
        let name = self.name(name);
        let end = arguments.as_ref().map_or(name.span, |arguments| self.span(arguments)).end;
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

    fn item(&self, pair: Pair<'s>) -> Result<BodyItem<'s>> {
        Ok(match pair.as_rule() {
            Rule::declaration => BodyItem::Declaration(self.declaration(pair)?),
            Rule::field_let => BodyItem::Let(self.let_item(pair)?),
            Rule::defvar => {
                let mut children = Children::of(pair);
                BodyItem::Defvar(self.name(children.one()), self.value(children.one())?)
            }
            rule => BodyItem::Report(self.report(rule, Children::of(pair))?),
        })
    }

    fn report(&self, rule: Rule, mut children: Children<'s>) -> Result<Report<'s>> {
        let condition = (rule == Rule::assert).then(|| self.value(children.one())).transpose()?;
        Ok(Report { condition, message: self.value(children.one())? })
    }

    fn declaration(&self, pair: Pair<'s>) -> Result<Declaration<'s>> {
        let mut children = Children::of(pair);
        Ok(Declaration {
            is_field: children.optional(Rule::kw_field).is_some(),
            ty: self.ty(children.one())?,
            name: self.name(children.one()),
            value: children.next().map(|value| self.value(value)).transpose()?,
        })
    }

    fn let_item(&self, pair: Pair<'s>) -> Result<Let<'s>> {
        let mut children = Children::of(pair);
        let name = self.name(children.one());
        let braced = children.optional(Rule::bit_slice).map(|slice| Children::of(slice).one());
        let bits = self.each(braced.or_else(|| children.optional(Rule::ranges)), Self::range)?;
        Ok(Let { name, bits, value: self.value(children.one())? })
    }

    fn range(&self, pair: Pair<'s>) -> Result<Range<'s>> {
        let mut children = Children::of(pair);
        let first = self.value(children.one())?;
        Ok(Range { first, last: children.next().map(|last| self.value(last)).transpose()? })
    }

    fn ty(&self, pair: Pair<'s>) -> Result<Type<'s>> {
        let pair = Children::of(pair).one();
        let span = self.span(&pair);
        Ok(match (pair.as_rule(), pair.as_str()) {
            (Rule::name, _) => Type::Named(self.name(pair)),
            (Rule::bits_type, _) => Type::Bits(integer(Children::of(pair).one().as_str(), span)?, span),
            (Rule::list_type, _) => Type::List(Box::new(self.ty(Children::of(pair).one())?)),
            (_, "bit") => Type::Bit,
            (_, "int") => Type::Int,
            (_, "dag") => Type::Dag,
            _ => Type::String,
        })
    }

    /// A `value`, a `name_value` or a `record_name`.
    fn value(&self, pair: Pair<'s>) -> Result<Expr<'s>> {
        /// Each nests the tree one deeper, without a bracket that the preprocessor would count.
        const MAX_SUFFIXES: usize = 256;
        let whole = self.span(&pair);
        let mut children = Children::of(pair);
        let first = children.one();
        let mut expr = match children.optional(Rule::arguments) {
            Some(arguments) => {
                let class = self.class_ref(first, Some(arguments))?;
                Expr { span: class.span, kind: ExprKind::Instance(class) }
            }
            None if first.as_rule() == Rule::name_value => self.value(first)?,
            None => self.simple_value(first)?,
        };
        let mut pasted = Vec::new();
        for (count, suffix) in children.enumerate() {
            if count == MAX_SUFFIXES {
                fail!(whole, "a value has more than {MAX_SUFFIXES} suffixes and pastes");
            }
            let span = Span { start: whole.start, end: self.span(&suffix).end };
            let rule = suffix.as_rule();
            let mut parts = Children::of(suffix);
            let kind = match rule {
                Rule::paste => {
                    pasted.push(parts.next().map(|part| self.value(part)).transpose()?);
                    continue;
                }
                Rule::field_access => ExprKind::Field(Box::new(expr), self.name(parts.one())),
                Rule::bit_slice => ExprKind::BitSlice(Box::new(expr), self.each(parts.next(), Self::range)?),
                _ => ExprKind::ListSlice {
                    list: Box::new(expr),
                    ranges: self.each(parts.next(), Self::range)?,
                    trailing_comma: parts.next().is_some(),
                },
            };
            expr = Expr { kind, span };
        }
        if !pasted.is_empty() {
            expr = Expr { kind: ExprKind::Paste(Box::new(expr), pasted), span: whole };
        }
        Ok(expr)
    }

    fn simple_value(&self, pair: Pair<'s>) -> Result<Expr<'s>> {
        let span = self.span(&pair);
        let text = pair.as_str();
        let kind = match pair.as_rule() {
            Rule::name => ExprKind::Name(text),
            Rule::integer if text.starts_with("0b") => ExprKind::Binary(&text[2..]),
            Rule::integer => ExprKind::Int(integer(text, span)?),
            Rule::boolean => ExprKind::Int(i64::from(text == "true")),
            Rule::unset => ExprKind::Unset,
            Rule::code => ExprKind::Code(&text[2..text.len() - 2]),
            Rule::strings => {
                let parts = Children::of(pair).map(|part| unescape(part.as_str(), span));
                ExprKind::String(parts.collect::<Result<_>>()?)
            }
            Rule::bits => ExprKind::Bits(self.each(Some(pair), Self::value)?),
            Rule::list => {
                let mut children = Children::of(pair);
                let values = std::iter::from_fn(|| children.optional(Rule::value));
                let values = values.map(|value| self.value(value)).collect::<Result<_>>()?;
                ExprKind::List(values, children.next().map(|ty| self.ty(ty)).transpose()?)
            }
            Rule::dag => ExprKind::Dag(self.each(Some(pair), |this, argument| {
                let mut children = Children::of(argument);
                let value = children.optional(Rule::value).map(|value| this.value(value)).transpose()?;
                Ok(DagArgument { value, name: children.next().map(|name| &name.as_str()[1..]) })
            })?),
            _ => {
                self.check_separators(&pair)?;
                let mut children = Children::of(pair);
                let name = self.name(children.one());
                let ty = children.optional(Rule::type_name).map(|ty| self.ty(ty)).transpose()?;
                ExprKind::Operation(name, ty, children.map(|value| self.value(value)).collect::<Result<_>>()?)
            }
        };
        Ok(Expr { kind, span })
    }

    /// The grammar takes `,` or `:` between operands. Only `!cond` has the latter, after each test.
    fn check_separators(&self, operation: &Pair<'s>) -> Result<()> {
        let mut parts = operation.clone().into_inner();
        let is_cond = parts.next().is_some_and(|name| name.as_str() == "!cond");
        for (index, found) in parts.filter(|part| matches!(part.as_rule(), Rule::comma | Rule::colon)).enumerate() {
            let wanted = if is_cond && index % 2 == 0 { Rule::colon } else { Rule::comma };
            if found.as_rule() != wanted {
                fail!(self.span(&found), "expected {}", describe(wanted));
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
