//! Immediates and transforms as functions, and conditions as expressions.

use super::{Emitter, group, hex, number};
use crate::check::sample::Sample;
use crate::model::snippet::{Expr, Kind};
use crate::model::table::{ImmId, TransformId};
use crate::model::terms::{Condition, Term, Test};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

/// An expression, unless its value is known.
#[derive(Clone)]
pub(super) enum Truth {
    Known(bool),
    Code(TokenStream),
}

impl Truth {
    /// Joins parts with `&&`, or with `||`. It takes no part after one that settles the answer.
    pub fn join(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut open = Vec::new();
        for part in parts {
            match part {
                Self::Known(value) if value == is_all => {}
                Self::Known(_) => return part,
                Self::Code(code) => open.push(group(code)),
            }
        }
        match is_all {
            _ if open.is_empty() => Self::Known(is_all),
            true => Self::Code(quote!(#(#open)&&*)),
            false => Self::Code(quote!(#(#open)||*)),
        }
    }

    pub fn not(self) -> Self {
        match self {
            Self::Known(value) => Self::Known(!value),
            Self::Code(code) => Self::Code(group(code)).map(|code| quote!(!#code)),
        }
    }

    fn map(self, change: impl FnOnce(TokenStream) -> TokenStream) -> Self {
        if let Self::Code(code) = self { Self::Code(change(code)) } else { self }
    }

    pub fn code(self) -> TokenStream {
        match self {
            Self::Known(value) => quote!(#value),
            Self::Code(code) => code,
        }
    }
}

/// The names of the identifiers in some code.
pub(super) fn mentioned(code: &TokenStream) -> BTreeSet<String> {
    fn gather(code: TokenStream, found: &mut BTreeSet<String>) {
        let mut tokens = code.into_iter().peekable();
        let mut is_member = false;
        while let Some(token) = tokens.next() {
            let starts_path =
                matches!(tokens.peek(), Some(proc_macro2::TokenTree::Punct(next)) if next.as_char() == ':');
            match &token {
                proc_macro2::TokenTree::Ident(name) if !is_member && !starts_path => _ = found.insert(name.to_string()),
                proc_macro2::TokenTree::Group(inner) => gather(inner.stream(), found),
                _ => {}
            }
            is_member = matches!(token, proc_macro2::TokenTree::Punct(last) if matches!(last.as_char(), '.' | ':'));
        }
    }
    let mut found = BTreeSet::new();
    gather(code.clone(), &mut found);
    found
}

/// The function being written: a variable for each of its operands.
pub(super) struct Frame(pub Vec<proc_macro2::Ident>);

impl Frame {
    /// Each operand as itself.
    pub fn terms(&self) -> Vec<Term> {
        (0..self.0.len()).map(Term::Input).collect()
    }

    /// Its variables, with `_` for those that the body does not use.
    pub fn patterns(&self, body: &TokenStream) -> Vec<TokenStream> {
        let used = mentioned(body);
        self.0.iter().map(|name| if used.contains(&name.to_string()) { quote!(#name) } else { quote!(_) }).collect()
    }
}

impl Emitter<'_, '_> {
    pub(super) fn frame<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Frame {
        Frame(names.into_iter().map(|name| self.locals.get(name.to_owned(), || name.to_owned())).collect())
    }

    pub(super) fn imm_name(&self, id: ImmId) -> String {
        let (record, imm) = (self.model.imms.record(id), &self.model.imms[id]);
        let spell = |value: i64| value.to_string().replace('-', "minus_");
        if record.is_anonymous() {
            format!("{}_{}_to_{}", record.kind_name().to_lowercase(), spell(imm.min), spell(imm.max))
        } else {
            record.name().to_owned()
        }
    }

    pub(super) fn imm(&self, id: ImmId) -> TokenStream {
        let name = self.imms.get(id, || self.imm_name(id));
        quote!(imm::#name)
    }

    pub(super) fn transform(&self, id: TransformId) -> TokenStream {
        let name = self.transforms.get(id, || self.model.transforms.name(id).to_owned());
        quote!(transform::#name)
    }

    /// A term as an `i64`.
    pub(super) fn integer(&self, term: &Term, input: &dyn Fn(usize) -> TokenStream) -> TokenStream {
        match *term {
            Term::Input(index) => input(index),
            Term::Apply(transform, ref inner) => {
                let (transform, inner) = (self.transform(transform), self.integer(inner, input));
                quote!(#transform(#inner))
            }
            Term::Int(value) => number(value),
            Term::Reg(reg) => number(self.model.registers[reg].encoding),
            _ => quote!(0),
        }
    }

    pub(super) fn number_of(&self, term: &Term, frame: &Frame) -> TokenStream {
        self.integer(term, &|index| {
            let name = &frame.0[index];
            quote!(#name.number(ENCODINGS))
        })
    }

    /// A term as an `Operand`.
    pub(super) fn operand(&self, term: &Term, frame: &Frame) -> TokenStream {
        match *term {
            Term::Input(index) => quote::ToTokens::to_token_stream(&frame.0[index]),
            Term::Reg(reg) => {
                let reg = self.reg(reg);
                quote!(Operand::Reg(#reg))
            }
            Term::Int(_) | Term::Apply(..) => {
                let value = self.number_of(term, frame);
                quote!(Operand::Imm(#value))
            }
            _ => quote!(Operand::None),
        }
    }

    /// A condition, with `inputs` in the places of its own.
    pub(super) fn condition(&self, condition: &Condition, inputs: &[Term], frame: &Frame) -> Truth {
        let (term, test) = match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                return Truth::join(
                    matches!(condition, Condition::All(_)),
                    parts.iter().map(|part| self.condition(part, inputs, frame)),
                );
            }
            Condition::Not(part) => return self.condition(part, inputs, frame).not(),
            Condition::Is(term, Test::Equals(other)) => {
                (self.model.substitute(term, inputs), Test::Equals(self.model.substitute(other, inputs)))
            }
            Condition::Is(term, test) => (self.model.substitute(term, inputs), test.clone()),
        };
        if term.is_constant() && !matches!(&test, Test::Equals(other) if !other.is_constant()) {
            return Truth::Known(self.model.holds(&Condition::Is(term, test), &[] as &[Sample]));
        }
        let operand = self.operand(&term, frame);
        Truth::Code(match test {
            Test::Equals(other) if other == term => return Truth::Known(true),
            Test::Equals(other) => {
                let other = self.operand(&other, frame);
                quote!(#operand == #other)
            }
            Test::In(list) => {
                let set = self.set(list);
                quote!(#operand.is_in(&#set))
            }
            Test::Fits(imm) => {
                let (test, or_symbol) =
                    (self.imm(imm), self.model.imms[imm].or_symbol.then(|| quote!(|| #operand.is_symbol())));
                quote!(#operand.fits(#test) #or_symbol)
            }
            Test::Symbol => quote!(#operand.is_symbol()),
        })
    }

    /// An `Option<Condition>` of the tables.
    pub(super) fn closure(&self, condition: &Condition, frame: &Frame) -> TokenStream {
        let test = match self.condition(condition, &frame.terms(), frame) {
            Truth::Known(true) => return quote!(None),
            Truth::Known(false) => return quote!(Some(|_| false)),
            Truth::Code(test) => test,
        };
        let names = frame.patterns(&test);
        quote!(Some(|operands| {
            let [#(#names,)* ..] = *operands else { return false };
            #test
        }))
    }

    fn snippet(&self, expr: &Expr, scope: &mut Vec<proc_macro2::Ident>) -> TokenStream {
        group(match expr {
            Expr::Int(value) if value.unsigned_abs() > 0xffff && *value >= 0 => hex(*value as u64),
            Expr::Int(value) => number(*value),
            Expr::Bool(value) => quote!(#value),
            Expr::Variable(index) => quote::ToTokens::to_token_stream(&scope[*index]),
            Expr::Not(kind, operand) => {
                let operand = self.snippet(operand, scope);
                if *kind == Kind::Bool { quote!(!#operand) } else { quote!(int::not(#operand)) }
            }
            Expr::Apply { name, unsigned, operands } => {
                operation(name, *unsigned, operands.iter().map(|operand| self.snippet(operand, scope)).collect())
            }
            Expr::Truncate { bits, signed, operand } => {
                let (operand, bits, function) = (
                    self.snippet(operand, scope),
                    number(*bits),
                    format_ident!("{}_extend", if *signed { "sign" } else { "zero" }),
                );
                quote!(int::#function(#operand, #bits))
            }
            Expr::If(parts) => {
                let [test, first, second] = [0, 1, 2].map(|index| self.block(&parts[index], scope, index > 0));
                quote!(if #test { #first } else { #second })
            }
            Expr::Let(..) => {
                let statements = self.block(expr, scope, true);
                quote!({ #statements })
            }
        })
    }

    /// An expression, which if `is_block` may have statements before it.
    fn block(&self, expr: &Expr, scope: &mut Vec<proc_macro2::Ident>, is_block: bool) -> TokenStream {
        let (Expr::Let(name, kind, parts), true) = (expr, is_block) else { return self.snippet(expr, scope) };
        let is_read = parts[1].reads(scope.len());
        let (name, value) =
            (self.locals.get(name.clone(), || name.clone()), is_read.then(|| self.snippet(&parts[0], scope)));
        let definition =
            value.map(
                |value| {
                    if *kind == Kind::Bool { quote!(let #name = #value;) } else { quote!(let #name: i64 = #value;) }
                },
            );
        scope.push(name);
        let rest = self.block(&parts[1], scope, true);
        scope.pop();
        quote!(#definition #rest)
    }

    /// The modules `imm` and `transform`, once all their users are written.
    pub(super) fn arithmetic(&self) -> TokenStream {
        let frame = self.frame(["value"]);
        let function = |doc: TokenStream, name, body: TokenStream, result: TokenStream| {
            let parameter = &frame.patterns(&body)[0];
            quote!(#doc #[inline] pub fn #name(#parameter: i64) -> #result { #body })
        };
        let tests = self.imms.used().into_iter().map(|(id, name)| {
            let (imm, value) = (&self.model.imms[id], &frame.0[0]);
            let (min, max, step) = (number(imm.min), number(imm.max), number(imm.step));
            let parts = [
                ((imm.min, imm.max) != (i64::MIN, i64::MAX)).then(|| quote!((#min..=#max).contains(&#value))),
                (imm.step != 1).then(|| quote!(#value % #step == 0)),
                imm.predicate.as_ref().map(|predicate| self.snippet(predicate, &mut frame.0.clone())),
            ];
            function(
                self.doc(self.model.imms.record(id)),
                name,
                Truth::join(true, parts.into_iter().flatten().map(Truth::Code)).code(),
                quote!(bool),
            )
        });
        let transforms = self.transforms.used().into_iter().map(|(id, name)| {
            function(
                self.doc(self.model.transforms.record(id)),
                name,
                self.block(&self.model.transforms[id], &mut frame.0.clone(), true),
                quote!(i64),
            )
        });
        let tests = super::module("imm", "What each `Imm` accepts.", tests);
        let transforms = super::module("transform", "The functions on immediates.", transforms);
        quote!(#tests #transforms)
    }
}

/// Arithmetic goes through the functions of `int`, which wrap and never trap.
fn operation(name: &str, unsigned: bool, operands: Vec<TokenStream>) -> TokenStream {
    let function = match name {
        "<" | "<=" | ">" | ">=" | "==" | "!=" | "&" | "|" | "^" | "&&" | "||" => {
            let operator: TokenStream = name.parse().unwrap_or_default();
            let [a, b] = [&operands[0], &operands[1]].map(|operand| {
                if unsigned && name.starts_with(['<', '>']) { quote!(int::unsigned(#operand)) } else { operand.clone() }
            });
            return quote!(#a #operator #b);
        }
        "+" => "add",
        "-" => "sub",
        "*" => "mul",
        "/" => "div",
        "%" => "rem",
        "<<" => "shl",
        ">>" => "shr",
        _ => name,
    };
    let function = format_ident!(
        "{function}{}",
        if unsigned && matches!(function, "div" | "rem" | "shr" | "min" | "max") { "_unsigned" } else { "" }
    );
    quote!(int::#function(#(#operands),*))
}
