//! Rust inside `.td` files: a pure subset, read into the data that `isa` evaluates.

use crate::diagnostic::Result;
use crate::fields::Place;
use bumpalo::Bump;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, Stmt, UnOp};
use tablesmith_isa::snippet::{Binary, Snippet, Unary};

/// Parsing, evaluation and rustc all recurse on a snippet. Within these limits none of them runs out of stack.
const MAX_LENGTH: usize = 4096;
const MAX_NESTING: usize = 32;

/// What a snippet must give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Predicate,
    Transform,
}

/// The type of an expression. It chooses between the signed and the unsigned form of an operator.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Bool,
}

impl Kind {
    /// The type of two operands together. A plain literal is signed, and takes on the type of the other.
    fn with(self, other: Self) -> Self {
        if self == Self::Signed { other } else { self }
    }
}

type Typed<'a> = syn::Result<(Snippet<'a>, Kind)>;

pub(super) fn read<'a>(arena: &'a Bump, place: Place<'_>, purpose: Purpose) -> Result<Snippet<'a>> {
    let text = place.text()?;
    if text.len() > MAX_LENGTH || nesting(text) > MAX_NESTING {
        return Err(place.fault(format!("a snippet has at most {MAX_LENGTH} bytes, and brackets {MAX_NESTING} deep")));
    }
    parse(arena, text, purpose).map_err(|error| place.fault_within(text, error.span().byte_range(), error.to_string()))
}

fn nesting(text: &str) -> usize {
    let mut depth = 0usize;
    let mut deepest = 0;
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn parse<'a>(arena: &'a Bump, text: &str, purpose: Purpose) -> syn::Result<Snippet<'a>> {
    let statements = syn::parse::Parser::parse_str(syn::Block::parse_within, text)?;
    let (snippet, kind) = Reader { arena, locals: Vec::new() }.block(&statements, proc_macro2::Span::call_site())?;
    match (purpose, kind) {
        (Purpose::Predicate, Kind::Bool) | (Purpose::Transform, Kind::Signed | Kind::Unsigned) => Ok(snippet),
        (Purpose::Predicate, _) => refuse(&statements.last(), "a predicate gives a `bool`"),
        (Purpose::Transform, _) => refuse(&statements.last(), "a transform gives an integer"),
    }
}

fn refuse<T>(node: &dyn Spanned, message: &str) -> syn::Result<T> {
    Err(syn::Error::new(node.span(), message))
}

/// A path as its source spells it, without any spaces.
fn spelling(node: &dyn Spanned) -> String {
    node.span().source_text().unwrap_or_default().split_whitespace().collect()
}

struct Reader<'a> {
    arena: &'a Bump,
    /// The `let`s in scope, the nearest last.
    locals: Vec<(String, Kind)>,
}

impl<'a> Reader<'a> {
    fn keep(&self, snippet: Snippet<'a>) -> &'a Snippet<'a> {
        self.arena.alloc(snippet)
    }

    fn unary(&self, operator: Unary, operand: Snippet<'a>) -> Snippet<'a> {
        Snippet::Unary(operator, self.keep(operand))
    }

    fn binary(&self, operator: Binary, a: Snippet<'a>, b: Snippet<'a>) -> Snippet<'a> {
        Snippet::Binary(operator, self.keep(a), self.keep(b))
    }

    fn block(&mut self, statements: &[Stmt], span: proc_macro2::Span) -> Typed<'a> {
        match statements {
            [Stmt::Expr(value, None)] => self.expr(value),
            [Stmt::Local(syn::Local { pat: syn::Pat::Ident(name), init: Some(init), .. }), rest @ ..]
                if name.mutability.is_none() =>
            {
                let (value, kind) = self.expr(&init.expr)?;
                self.locals.push((name.ident.to_string(), kind));
                let (body, result) = self.block(rest, name.span())?;
                self.locals.pop();
                Ok((Snippet::Let(self.keep(value), self.keep(body)), result))
            }
            _ => {
                let span = statements.first().map_or(span, Spanned::span);
                refuse(&span, "a snippet has only plain `let`s, and then its value")
            }
        }
    }

    fn number(&mut self, expr: &Expr) -> Typed<'a> {
        match self.expr(expr)? {
            (_, Kind::Bool) => refuse(expr, "an integer must stand here"),
            typed => Ok(typed),
        }
    }

    fn expr(&mut self, expr: &Expr) -> Typed<'a> {
        match expr {
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Block(inner) => self.block(&inner.block.stmts, inner.span()),
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(value), .. }) => Ok((Snippet::Int(value.value.into()), Kind::Bool)),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }) if matches!(value.suffix(), "" | "i64" | "u64") => {
                let kind = if value.suffix() == "u64" { Kind::Unsigned } else { Kind::Signed };
                Ok((Snippet::Int(value.base10_parse::<u64>()? as i64), kind))
            }
            Expr::Path(path) => self.name(path),
            Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => Ok(match self.expr(expr)? {
                (operand, Kind::Bool) => (self.binary(Binary::Xor, operand, Snippet::Int(1)), Kind::Bool),
                (operand, kind) => (self.unary(Unary::Not, operand), kind),
            }),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => Ok(match self.number(expr)? {
                (Snippet::Int(value), kind) => (Snippet::Int(value.wrapping_neg()), kind),
                (operand, kind) => (self.unary(Unary::Neg, operand), kind),
            }),
            Expr::Binary(binary) => self.operator(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                self.choice(cond, then_branch, otherwise)
            }
            Expr::MethodCall(method) => self.method(method),
            _ => refuse(expr, "this is outside the pure subset of Rust that a snippet may use"),
        }
    }

    fn name(&self, path: &syn::ExprPath) -> Typed<'a> {
        let mut nearest_first = (0..).zip(self.locals.iter().rev());
        if let Some((depth, local)) = nearest_first.find(|(_, local)| path.path.is_ident(&local.0)) {
            return Ok((Snippet::Local(depth), local.1));
        }
        match &*spelling(path) {
            "value" => Ok((Snippet::Value, Kind::Signed)),
            "i64::MIN" => Ok((Snippet::Int(i64::MIN), Kind::Signed)),
            "i64::MAX" => Ok((Snippet::Int(i64::MAX), Kind::Signed)),
            "u64::MAX" => Ok((Snippet::Int(-1), Kind::Unsigned)),
            name => refuse(path, &format!("a snippet can name only `value` and its own `let`s, not `{name}`")),
        }
    }

    fn choice(&mut self, test: &Expr, then: &syn::Block, otherwise: &Expr) -> Typed<'a> {
        let (condition, Kind::Bool) = self.expr(test)? else { return refuse(test, "a `bool` must stand here") };
        let (first, first_kind) = self.block(&then.stmts, then.span())?;
        let (second, second_kind) = self.expr(otherwise)?;
        if (first_kind == Kind::Bool) != (second_kind == Kind::Bool) {
            return refuse(otherwise, "one branch gives a `bool`, and the other an integer");
        }
        Ok((Snippet::If(self.keep(condition), self.keep(first), self.keep(second)), first_kind.with(second_kind)))
    }

    fn method(&mut self, method: &syn::ExprMethodCall) -> Typed<'a> {
        let (receiver, kind) = self.number(&method.receiver)?;
        let outside = || refuse(&method.method, "this method is outside the pure subset");
        let name = method.method.to_string();
        if method.args.is_empty() {
            let operator = match &*name {
                "abs" => Unary::Abs,
                "count_ones" => Unary::CountOnes,
                "count_zeros" => Unary::CountZeros,
                "leading_zeros" => Unary::LeadingZeros,
                "leading_ones" => Unary::LeadingOnes,
                "trailing_zeros" => Unary::TrailingZeros,
                "trailing_ones" => Unary::TrailingOnes,
                _ => return outside(),
            };
            return Ok((self.unary(operator, receiver), Kind::Signed));
        }
        let operator = match (&*name, kind) {
            _ if method.args.len() != 1 => return outside(),
            ("min", Kind::Unsigned) => Binary::MinUnsigned,
            ("min", _) => Binary::Min,
            ("max", Kind::Unsigned) => Binary::MaxUnsigned,
            ("max", _) => Binary::Max,
            ("rotate_left", _) => Binary::RotateLeft,
            ("rotate_right", _) => Binary::RotateRight,
            _ => return outside(),
        };
        let (argument, _) = self.number(&method.args[0])?;
        Ok((self.binary(operator, receiver, argument), kind))
    }

    fn operator(&mut self, binary: &syn::ExprBinary) -> Typed<'a> {
        let (left, left_kind) = self.expr(&binary.left)?;
        let (right, right_kind) = self.expr(&binary.right)?;
        let misuse = || refuse(&binary.op, "this operator cannot take these operands");
        if (left_kind == Kind::Bool) != (right_kind == Kind::Bool) {
            return misuse();
        }
        // The count of a shift has no say in its type.
        let is_shift = matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_));
        let kind = if is_shift { left_kind } else { left_kind.with(right_kind) };
        let by_sign = |signed, unsigned| if kind == Kind::Unsigned { unsigned } else { signed };
        let (operator, result) = match (binary.op, kind) {
            (BinOp::And(_), Kind::Bool) => {
                return Ok((Snippet::If(self.keep(left), self.keep(right), &Snippet::Int(0)), kind));
            }
            (BinOp::Or(_), Kind::Bool) => {
                return Ok((Snippet::If(self.keep(left), &Snippet::Int(1), self.keep(right)), kind));
            }
            (BinOp::BitAnd(_), _) => (Binary::And, kind),
            (BinOp::BitOr(_), _) => (Binary::Or, kind),
            (BinOp::BitXor(_), _) => (Binary::Xor, kind),
            (BinOp::Eq(_), _) => (Binary::Equal, Kind::Bool),
            (BinOp::Ne(_), _) => (Binary::Unequal, Kind::Bool),
            (_, Kind::Bool) => return misuse(),
            (BinOp::Lt(_) | BinOp::Gt(_), _) => (by_sign(Binary::Less, Binary::LessUnsigned), Kind::Bool),
            (BinOp::Le(_) | BinOp::Ge(_), _) => (by_sign(Binary::AtMost, Binary::AtMostUnsigned), Kind::Bool),
            (BinOp::Add(_), _) => (Binary::Add, kind),
            (BinOp::Sub(_), _) => (Binary::Sub, kind),
            (BinOp::Mul(_), _) => (Binary::Mul, kind),
            (BinOp::Div(_), _) => (by_sign(Binary::Div, Binary::DivUnsigned), kind),
            (BinOp::Rem(_), _) => (by_sign(Binary::Rem, Binary::RemUnsigned), kind),
            (BinOp::Shl(_), _) => (Binary::Shl, kind),
            (BinOp::Shr(_), _) => (by_sign(Binary::Shr, Binary::ShrUnsigned), kind),
            _ => return misuse(),
        };
        let is_mirrored = matches!(binary.op, BinOp::Gt(_) | BinOp::Ge(_));
        let snippet = if is_mirrored { self.binary(operator, right, left) } else { self.binary(operator, left, right) };
        Ok((snippet, result))
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Typed<'a> {
        let (operand, _) = self.expr(&cast.expr)?;
        let extension = match &*spelling(&cast.ty) {
            "i64" => return Ok((operand, Kind::Signed)),
            "u64" => return Ok((operand, Kind::Unsigned)),
            "i32" => Unary::SignExtend(32),
            "i16" => Unary::SignExtend(16),
            "i8" => Unary::SignExtend(8),
            "u32" => Unary::ZeroExtend(32),
            "u16" => Unary::ZeroExtend(16),
            "u8" => Unary::ZeroExtend(8),
            _ => return refuse(&cast.ty, "a cast gives an integer of 8 to 64 bits"),
        };
        Ok((self.unary(extension, operand), Kind::Signed))
    }
}
