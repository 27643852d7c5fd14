//! Rust inside `.td` files: a pure subset that can be evaluated here, and written out again.

use super::fields::Place;
use crate::diagnostic::Result;
use syn::spanned::Spanned;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Signed,
    Unsigned,
    Bool,
}

/// Every number is the bits of an `i64`. Operations that care say whether they are unsigned.
pub(crate) enum Expr {
    Int(i64),
    Bool(bool),
    /// `value`, and then each `let` in scope.
    Variable(usize),
    Not(Kind, Box<Expr>),
    /// An operator or a method, as Rust spells it.
    Apply {
        name: String,
        unsigned: bool,
        operands: Vec<Expr>,
    },
    Truncate {
        bits: u32,
        signed: bool,
        operand: Box<Expr>,
    },
    If(Box<[Expr; 3]>),
    Let(String, Kind, Box<[Expr; 2]>),
}

const COUNTS: [&str; 6] =
    ["count_ones", "count_zeros", "leading_zeros", "leading_ones", "trailing_zeros", "trailing_ones"];
const MAX_LENGTH: usize = 4096;
const MAX_NESTING: usize = 32;

impl Expr {
    pub fn parse(place: Place<'_>, is_test: bool) -> Result<Self> {
        let text = place.text()?;
        let depths = text.bytes().scan(0usize, |depth, byte| {
            *depth = (*depth + usize::from(b"([{".contains(&byte))).saturating_sub(b")]}".contains(&byte).into());
            Some(*depth)
        });
        if text.len() > MAX_LENGTH || depths.max() > Some(MAX_NESTING) {
            return Err(
                place.fault(format!("a snippet has at most {MAX_LENGTH} bytes, and brackets {MAX_NESTING} deep"))
            );
        }
        let parsed = syn::parse::Parser::parse_str(syn::Block::parse_within, text).and_then(|statements| {
            let (expr, kind) = Reader { scope: vec![("value".to_owned(), Kind::Signed)] }
                .block(&statements, proc_macro2::Span::call_site())?;
            let wanted = if is_test { "a predicate gives a `bool`" } else { "a transform gives an integer" };
            if (kind == Kind::Bool) == is_test { Ok(expr) } else { refuse(&statements.last(), wanted) }
        });
        parsed.map_err(|error| place.fault_within(text, error.span().byte_range(), error.to_string()))
    }

    pub fn evaluate(&self, value: i64) -> i64 {
        self.run(&mut smallvec::smallvec![value])
    }

    fn run(&self, scope: &mut smallvec::SmallVec<[i64; 8]>) -> i64 {
        match self {
            Self::Int(value) => *value,
            Self::Bool(value) => (*value).into(),
            Self::Variable(index) => scope[*index],
            Self::Not(kind, operand) => operand.run(scope) ^ if *kind == Kind::Bool { 1 } else { -1 },
            Self::Apply { name, unsigned, operands } => {
                apply(name, *unsigned, operands[0].run(scope), operands.get(1).map_or(0, |b| b.run(scope)))
            }
            Self::Truncate { bits, signed, operand } => {
                apply(">>", !signed, operand.run(scope) << (64 - bits), (64 - bits).into())
            }
            Self::If(parts) => parts[if parts[0].run(scope) != 0 { 1 } else { 2 }].run(scope),
            Self::Let(.., parts) => {
                let value = parts[0].run(scope);
                scope.push(value);
                let result = parts[1].run(scope);
                scope.pop();
                result
            }
        }
    }

    pub fn reads(&self, variable: usize) -> bool {
        let any = |parts: &[Self]| parts.iter().any(|part| part.reads(variable));
        match self {
            Self::Int(_) | Self::Bool(_) => false,
            Self::Variable(index) => *index == variable,
            Self::Not(_, operand) | Self::Truncate { operand, .. } => operand.reads(variable),
            Self::Apply { operands, .. } => any(operands),
            Self::If(parts) => any(&**parts),
            Self::Let(.., parts) => any(&**parts),
        }
    }
}

fn apply(name: &str, unsigned: bool, a: i64, b: i64) -> i64 {
    let widen = |value: i64| if unsigned { i128::from(value as u64) } else { value.into() };
    let (x, y) = (widen(a), widen(b));
    match name {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => x.checked_div(y).unwrap_or(0) as i64,
        "%" => x.checked_rem(y).unwrap_or(0) as i64,
        "&" | "&&" => a & b,
        "|" | "||" => a | b,
        "^" => a ^ b,
        "<<" => a.wrapping_shl(b as u32),
        ">>" => (x >> (b & 63)) as i64,
        "==" => (x == y).into(),
        "!=" => (x != y).into(),
        "<" => (x < y).into(),
        "<=" => (x <= y).into(),
        ">" => (x > y).into(),
        ">=" => (x >= y).into(),
        "min" => x.min(y) as i64,
        "max" => x.max(y) as i64,
        "neg" => a.wrapping_neg(),
        "abs" => a.wrapping_abs(),
        "rotate_left" => a.rotate_left(b as u32),
        "rotate_right" => a.rotate_right(b as u32),
        "count_ones" => a.count_ones().into(),
        "count_zeros" => a.count_zeros().into(),
        "leading_zeros" => a.leading_zeros().into(),
        "leading_ones" => a.leading_ones().into(),
        "trailing_zeros" => a.trailing_zeros().into(),
        _ => a.trailing_ones().into(),
    }
}

fn refuse<T>(node: &impl Spanned, message: &str) -> syn::Result<T> {
    Err(syn::Error::new(node.span(), message))
}

struct Reader {
    scope: Vec<(String, Kind)>,
}

type Typed = syn::Result<(Expr, Kind)>;

impl Reader {
    fn block(&mut self, statements: &[syn::Stmt], span: proc_macro2::Span) -> Typed {
        match statements {
            [syn::Stmt::Expr(value, None)] => self.expr(value),
            [syn::Stmt::Local(syn::Local { pat: syn::Pat::Ident(name), init: Some(init), .. }), rest @ ..]
                if name.mutability.is_none() =>
            {
                let (value, kind) = self.expr(&init.expr)?;
                self.scope.push((name.ident.to_string(), kind));
                let (body, result) = self.block(rest, name.span())?;
                self.scope.pop();
                Ok((Expr::Let(name.ident.to_string(), kind, Box::new([value, body])), result))
            }
            _ => refuse(
                &statements.first().map_or(span, Spanned::span),
                "a snippet has only plain `let`s, and then its value",
            ),
        }
    }

    fn number(&mut self, expr: &syn::Expr) -> Typed {
        self.expr(expr).and_then(|typed| {
            if typed.1 == Kind::Bool { refuse(expr, "an integer must stand here") } else { Ok(typed) }
        })
    }

    fn test(&mut self, expr: &syn::Expr) -> syn::Result<Expr> {
        self.expr(expr).and_then(
            |(test, kind)| if kind == Kind::Bool { Ok(test) } else { refuse(expr, "a `bool` must stand here") },
        )
    }

    fn expr(&mut self, expr: &syn::Expr) -> Typed {
        use syn::Expr as E;
        let call = |name: &str, unsigned, operands| Expr::Apply { name: name.to_owned(), unsigned, operands };
        Ok(match expr {
            E::Paren(inner) => self.expr(&inner.expr)?,
            E::Block(inner) => self.block(&inner.block.stmts, inner.span())?,
            E::Lit(syn::ExprLit { lit: syn::Lit::Bool(value), .. }) => (Expr::Bool(value.value), Kind::Bool),
            E::Lit(syn::ExprLit { lit: syn::Lit::Int(value), .. }) if matches!(value.suffix(), "" | "i64" | "u64") => (
                Expr::Int(value.base10_parse::<u64>()? as i64),
                if value.suffix() == "u64" { Kind::Unsigned } else { Kind::Signed },
            ),
            E::Path(path) => match self.scope.iter().rposition(|(name, _)| path.path.is_ident(name)) {
                Some(index) => (Expr::Variable(index), self.scope[index].1),
                None => match &*quote::ToTokens::to_token_stream(path).to_string().replace(' ', "") {
                    "i64::MIN" => (Expr::Int(i64::MIN), Kind::Signed),
                    "i64::MAX" => (Expr::Int(i64::MAX), Kind::Signed),
                    "u64::MAX" => (Expr::Int(-1), Kind::Unsigned),
                    name => {
                        return refuse(
                            path,
                            &format!("a snippet can name only `value` and its own `let`s, not `{name}`"),
                        );
                    }
                },
            },
            E::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr, .. }) => {
                self.expr(expr).map(|(operand, kind)| (Expr::Not(kind, Box::new(operand)), kind))?
            }
            E::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => match self.number(expr)? {
                (Expr::Int(value), kind) => (Expr::Int(value.wrapping_neg()), kind),
                (operand, kind) => (call("neg", false, vec![operand]), kind),
            },
            E::Binary(binary) => self.binary(binary)?,
            E::Cast(cast) => self.cast(cast)?,
            E::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let (test, (first, a), (second, b)) =
                    (self.test(cond)?, self.block(&then_branch.stmts, then_branch.span())?, self.expr(otherwise)?);
                if (a == Kind::Bool) != (b == Kind::Bool) {
                    return refuse(otherwise, "one branch gives a `bool`, and the other an integer");
                }
                (Expr::If(Box::new([test, first, second])), if a == Kind::Signed { b } else { a })
            }
            E::MethodCall(method) => {
                let (name, (receiver, kind)) = (method.method.to_string(), self.number(&method.receiver)?);
                match (name.as_str(), &method.args.iter().collect::<Vec<_>>()[..]) {
                    (name, []) if name == "abs" || COUNTS.contains(&name) => {
                        (call(name, false, vec![receiver]), Kind::Signed)
                    }
                    (name @ ("min" | "max" | "rotate_left" | "rotate_right"), [other]) => {
                        (call(name, kind == Kind::Unsigned, vec![receiver, self.number(other)?.0]), kind)
                    }
                    _ => return refuse(&method.method, "this method is outside the pure subset"),
                }
            }
            _ => return refuse(expr, "this is outside the pure subset of Rust that a snippet may use"),
        })
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Typed {
        let name = quote::ToTokens::to_token_stream(&binary.op).to_string();
        let ((left, a), (right, b)) = (self.expr(&binary.left)?, self.expr(&binary.right)?);
        let wider = if a == Kind::Signed { b } else { a };
        let (operands, result) = match (name.as_str(), a == Kind::Bool, b == Kind::Bool) {
            ("&&" | "||" | "&" | "|" | "^" | "==" | "!=", true, true) => (a, a),
            ("==" | "!=" | "<" | "<=" | ">" | ">=", false, false) => (wider, Kind::Bool),
            ("<<" | ">>", false, false) => (a, a),
            ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", false, false) => (wider, wider),
            _ => return refuse(&binary.op, "this operator cannot take these operands"),
        };
        Ok((Expr::Apply { name, unsigned: operands == Kind::Unsigned, operands: vec![left, right] }, result))
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Typed {
        let (name, (operand, kind)) = (quote::ToTokens::to_token_stream(&cast.ty).to_string(), self.expr(&cast.expr)?);
        let operand =
            if kind == Kind::Bool { Expr::If(Box::new([operand, Expr::Int(1), Expr::Int(0)])) } else { operand };
        let narrow = |bits, operand| {
            (Expr::Truncate { bits, signed: name.starts_with('i'), operand: Box::new(operand) }, Kind::Signed)
        };
        Ok(match name.as_str() {
            "i64" => (operand, Kind::Signed),
            "u64" => (operand, Kind::Unsigned),
            "i32" | "u32" => narrow(32, operand),
            "i16" | "u16" => narrow(16, operand),
            "i8" | "u8" => narrow(8, operand),
            _ => return refuse(&cast.ty, "a cast gives an integer of 8 to 64 bits"),
        })
    }
}
