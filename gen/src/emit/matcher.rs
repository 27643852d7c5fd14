//! The matcher: a decision tree for each operation and each address mode.
//!
//! A tree asks each question once for a run of rows that share it, and falls through to the rest,
//! so its size is linear in theirs. A row moves ahead of another only if nothing matches both.

use super::{Emitter, module, number};
use crate::check::rows::{commuted, overlap, root};
use crate::model::patterns::Bound;
use crate::model::table::{ImmId, ModeId, OpId, PatternId};
use crate::model::terms::Term;
use crate::model::tree::{Node, Shape};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::discriminant;
use tablesmith_isa::type_set::Types;

/// The operands that lead from the root to a value, a digit each.
type Path = String;

#[derive(Clone, PartialEq)]
enum Question {
    Type(Types),
    Op(OpId),
    Constant,
    Equals(i64),
    Fits(ImmId),
    Symbol(u8),
    Pooled,
    Same(Path),
    Address(ModeId),
}

impl Question {
    /// Whether one `match` asks it along with all others of its kind.
    fn is_switch(&self) -> bool {
        matches!(self, Self::Type(_) | Self::Op(_) | Self::Equals(_))
    }
}

/// How many rows one that shares a question may move ahead of. It keeps the time linear.
const MAX_PASSED: usize = 64;

#[derive(Clone, Copy)]
enum Goal<'r, 'a> {
    Pattern(PatternId),
    Form(&'r crate::model::patterns::Form<'a>),
}

#[derive(Clone)]
struct Row<'r, 'a> {
    tree: &'r Node<'a>,
    goal: Goal<'r, 'a>,
    open: Vec<(Path, Question)>,
}

fn paths<'n, 'a>(node: &'n Node<'a>, path: Path) -> Vec<(Path, &'n Node<'a>)> {
    let below = node.operands.iter().enumerate().flat_map(|(index, operand)| paths(operand, format!("{path}{index}")));
    [(path.clone(), node)].into_iter().chain(below).collect()
}

/// Where a name is bound: at the first of its nodes that says most about it.
fn place_of(tree: &Node<'_>, name: &str) -> Path {
    let named = paths(tree, Path::new()).into_iter().filter(|(_, node)| node.name == Some(name));
    named.min_by_key(|(_, node)| node.shape == Shape::Value).map(|(path, _)| path).unwrap_or_default()
}

struct Tree<'e, 'm, 'a> {
    emitter: &'e Emitter<'m, 'a>,
    /// The method that says whether a pattern may look into an operand.
    fold: Ident,
    /// The variables that the code so far has used and not yet defined.
    used: BTreeSet<String>,
}

impl<'a> Emitter<'_, 'a> {
    fn row<'r>(&self, tree: &'r Node<'a>, goal: Goal<'r, 'a>) -> Row<'r, 'a> {
        let (mut open, mut late, mut typed) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (path, node) in paths(tree, Path::new()) {
            if node.is_narrowed && typed.insert(node.variable) {
                open.push((path.clone(), Question::Type(node.types)));
            }
            let first = node.name.map(|name| place_of(tree, name)).filter(|first| *first != path);
            let questions = match node.shape {
                Shape::Op(_) if path.is_empty() && matches!(goal, Goal::Pattern(_)) => vec![],
                Shape::Op(op) => vec![Question::Op(op)],
                Shape::Int(value) => vec![Question::Constant, Question::Equals(value)],
                Shape::Imm(imm) if node.types.iter().all(|ty| self.model.imms[imm].covers(ty)) => {
                    vec![Question::Constant]
                }
                Shape::Imm(imm) => vec![Question::Constant, Question::Fits(imm)],
                Shape::Symbol(ways) => vec![Question::Symbol(ways)],
                Shape::Pooled => vec![Question::Pooled],
                Shape::Address(mode) if first.is_none() => vec![Question::Address(mode)],
                Shape::Address(_) | Shape::Value => vec![],
            };
            for question in questions.into_iter().chain(first.map(Question::Same)) {
                if matches!(question, Question::Same(_) | Question::Address(_)) { &mut late } else { &mut open }
                    .push((path.clone(), question));
            }
        }
        late.sort_by_key(|(_, question)| matches!(question, Question::Address(_)));
        Row { tree, goal, open: [open, late].concat() }
    }

    pub(super) fn pattern(&self, id: PatternId) -> TokenStream {
        let name = self.patterns.get(id, || {
            let (pattern, record) = (&self.model.patterns[id], self.model.patterns.record(id));
            let ops = pattern.tree.walk().into_iter().filter_map(|node| {
                if let Shape::Op(op) = node.shape { Some(self.model.operations.name(op)) } else { None }
            });
            let last = pattern.body.iter().rev().find_map(|statement| {
                if let crate::model::template::Action::Inst(id) = statement.0 {
                    Some(self.model.instructions.name(id))
                } else {
                    None
                }
            });
            if record.is_anonymous() {
                ops.take(3).chain(["as", last.unwrap_or("nothing")]).collect::<Vec<_>>().join(" ")
            } else {
                record.name().to_owned()
            }
        });
        quote!(pattern::#name)
    }

    /// A function of `m` and `v`, with the rest of its signature.
    fn matching(
        &self,
        name: &Ident,
        rows: Vec<Row<'_, 'a>>,
        fold: &str,
        more: TokenStream,
        result: TokenStream,
    ) -> TokenStream {
        let mut tree = Tree { emitter: self, fold: format_ident!("{fold}"), used: BTreeSet::new() };
        let (body, returns) = tree.within(&Path::new(), rows);
        let (body, names) = (
            if returns { body } else { quote!(#body None) },
            super::terms::Frame(vec![format_ident!("m"), format_ident!("v")]),
        );
        let [m, v] = &names.patterns(&body)[..] else { return body };
        quote!(pub fn #name(#m: &Matcher<'_>, #v: Value, #more) -> Option<#result> { #body })
    }

    pub(super) fn matcher(&self) -> TokenStream {
        let (model, names) = (self.model, super::Names::lower(super::TAKEN));
        let (mut arms, mut functions) = (Vec::new(), Vec::new());
        for family in self.derived.rows.chunk_by(|a, b| root(&a.tree) == root(&b.tree)) {
            let (title, test) = match root(&family[0].tree) {
                Shape::Op(op) => match model
                    .operations
                    .iter()
                    .filter(|(_, other)| other.intrinsic.is_some())
                    .position(|(other, _)| other == op)
                {
                    Some(index) => (
                        model.operations.name(op),
                        Some(number(index as i64))
                            .map(|index| quote!(Op::Intrinsic if m.intrinsic(v) == #index))
                            .unwrap_or_default(),
                    ),
                    None => (model.operations.name(op), self.op(op)),
                },
                Shape::Int(_) => ("constant", quote!(Op::Const)),
                Shape::Symbol(_) => ("symbol", quote!(Op::Symbol)),
                _ => ("pooled", quote!(Op::Pooled)),
            };
            let (name, doc) = (
                names.get(root(&family[0].tree), || title.to_owned()),
                format!(" The patterns for `{}`, the best first.", title.escape_debug()),
            );
            let rows = family.iter().map(|row| self.row(&row.tree, Goal::Pattern(row.pattern))).collect();
            let function = self.matching(&name, rows, "fold", quote!(b: &mut Bindings), quote!(&'static Pattern));
            functions.push(quote!(#[doc = #doc] #function));
            arms.push(quote!(#test => matcher::#name(m, v, b),));
        }
        let addresses = self.addresses.used().into_iter().map(|(id, name)| {
            let mode = &model.modes[id];
            let trees: Vec<_> = mode
                .forms
                .iter()
                .flat_map(|form| commuted(model, &form.tree).into_iter().map(move |tree| (form, tree)))
                .collect();
            let (rows, parts) = (
                trees.iter().map(|(form, tree)| self.row(tree, Goal::Form(form))).collect(),
                number(mode.parts.len() as i64),
            );
            [
                self.doc(model.modes.record(id)),
                self.matching(&name, rows, "fold_address", quote!(), quote!([Bound; #parts])),
            ]
            .into_iter()
            .collect()
        });
        let (functions, addresses) = (
            module("matcher", "A decision tree for each operation. `v01` is operand 1 of operand 0 of `v`.", functions),
            module("address", "The parts of an address, by the first form that matches.", addresses),
        );
        let bindings = if arms.is_empty() { quote!(_) } else { quote!(b) };
        quote! {
            /// Finds the best pattern for a value, and binds its operands.
            fn select(m: &Matcher<'_>, v: Value, #bindings: &mut Bindings) -> Option<&'static Pattern> {
                match m.op(v) { #(#arms)* _ => None }
            }
            #functions #addresses
        }
    }
}

impl<'a> Tree<'_, '_, 'a> {
    fn variable(&mut self, kind: char, path: &str) -> Ident {
        self.used.insert(format!("{kind}{path}"));
        format_ident!("{kind}{path}")
    }

    /// The variable, if the code just written has used it.
    fn define(&mut self, kind: char, path: &str) -> Option<Ident> {
        self.used.remove(&format!("{kind}{path}")).then(|| format_ident!("{kind}{path}"))
    }

    /// Code for rows that agree on the operation at `path`, after the operands that it needs.
    fn within(&mut self, path: &Path, rows: Vec<Row<'_, 'a>>) -> (TokenStream, bool) {
        let (body, returns) = self.decide(rows);
        let operands = (0..3).filter_map(|index| {
            let (name, parent, index) =
                (self.define('v', &format!("{path}{index}"))?, self.variable('v', path), number(index));
            Some(quote!(let #name = m.arg(#parent, #index);))
        });
        (quote!(#(#operands)* #body), returns)
    }

    /// Code that returns the first row that matches, and whether it surely returns.
    fn decide(&mut self, rows: Vec<Row<'_, 'a>>) -> (TokenStream, bool) {
        let mut rows = VecDeque::from(rows);
        let (model, samples, mut code) = (self.emitter.model, &self.emitter.derived.samples, TokenStream::new());
        while let Some(first) = rows.front() {
            let Some((path, question)) = first.open.first().cloned() else {
                code.extend(self.accept(first));
                return (code, true);
            };
            let is_asked = |(at, other): &(Path, Question)| {
                *at == path
                    && (*other == question || question.is_switch() && discriminant(other) == discriminant(&question))
            };
            let (mut taken, mut passed) = (Vec::new(), Vec::<Row<'_, 'a>>::new());
            while passed.len() < MAX_PASSED
                && let Some(mut row) = rows.pop_front()
            {
                match row
                    .open
                    .iter()
                    .position(is_asked)
                    .filter(|_| passed.iter().all(|earlier| !overlap(model, samples, earlier.tree, row.tree)))
                {
                    Some(index) => taken.push((row.open.remove(index).1, row)),
                    None => passed.push(row),
                }
            }
            code.extend(self.ask(&path, &question, taken));
            passed.into_iter().rev().for_each(|row| rows.push_front(row));
        }
        (code, false)
    }

    fn ask(&mut self, path: &Path, question: &Question, taken: Vec<(Question, Row<'_, 'a>)>) -> TokenStream {
        let emitter = self.emitter;
        if question.is_switch() {
            return self.switch(path, question, &taken);
        }
        let (body, _) = self.decide(taken.into_iter().map(|(_, row)| row).collect());
        let (kind, test) = match *question {
            Question::Fits(imm) => {
                let (constant, test) = (self.variable('c', path), emitter.imm(imm));
                return quote!(if #test(#constant) { #body });
            }
            Question::Same(ref other) => {
                let (a, b) = (self.variable('v', path), self.variable('v', other));
                return quote!(if m.same(#a, #b) { #body });
            }
            Question::Address(mode) => (
                'a',
                Some(emitter.addresses.get(mode, || emitter.model.modes.name(mode).to_owned()))
                    .map(|mode| (quote!(address::#mode), quote!(m,), quote!())),
            ),
            Question::Symbol(ways) => {
                ('s', Some(number(ways)).map(|ways| (quote!(m.symbol), quote!(), quote!(, #ways))))
            }
            Question::Pooled => ('s', Some((quote!(m.pooled), quote!(), quote!()))),
            _ => ('c', None),
        };
        let ((function, before, after), value) =
            (test.unwrap_or((quote!(m.constant), quote!(), quote!())), self.variable('v', path));
        match self.define(kind, path) {
            Some(name) => quote!(if let Some(#name) = #function(#before #value #after) { #body }),
            None => quote!(if #function(#before #value #after).is_some() { #body }),
        }
    }

    /// A `match` on a type, an operation or a constant. Answers that lead to the same rows share an arm.
    fn switch(&mut self, path: &Path, question: &Question, taken: &[(Question, Row<'_, 'a>)]) -> TokenStream {
        let mut answers = BTreeMap::<i64, (TokenStream, Vec<usize>)>::new();
        for (index, (own, _)) in taken.iter().enumerate() {
            let own: Vec<_> = match *own {
                Question::Type(types) => types.iter().map(|ty| (ty.index() as i64, super::ty(ty))).collect(),
                Question::Op(op) => vec![(op.0 as i64, self.emitter.op(op))],
                Question::Equals(value) => vec![(value, number(value))],
                _ => Vec::new(),
            };
            own.into_iter().for_each(|(key, name)| answers.entry(key).or_insert((name, Vec::new())).1.push(index));
        }
        let (mut groups, mut places) = (Vec::<(Vec<TokenStream>, &[usize])>::new(), BTreeMap::new());
        for (name, members) in answers.values() {
            let place = *places.entry(members).or_insert(groups.len());
            groups.extend((place == groups.len()).then(|| (Vec::new(), &members[..])));
            groups[place].0.push(name.clone());
        }
        let arms = groups.into_iter().map(|(names, members)| {
            let rows = members.iter().map(|&index| taken[index].1.clone()).collect();
            let (body, _) =
                if matches!(question, Question::Op(_)) { self.within(path, rows) } else { self.decide(rows) };
            (quote!(#(#names)|*), body)
        });
        let (names, bodies): (Vec<_>, Vec<_>) = arms.unzip();
        let is_constant = matches!(question, Question::Equals(_));
        let (value, fold) = (self.variable(if is_constant { 'c' } else { 'v' }, path), &self.fold);
        let subject = match question {
            Question::Type(_) => quote!(m.ty(#value)),
            Question::Op(_) => quote!(m.#fold(#value)),
            _ => quote!(#value),
        };
        match names.len() {
            1 if is_constant => quote!(#(if #subject == #names { #bodies })*),
            1 => quote!(#(if let #names = #subject { #bodies })*),
            _ => quote!(match #subject { #(#names => { #bodies })* _ => {} }),
        }
    }

    fn bound(&mut self, tree: &Node<'_>, (name, bound): (&str, Bound)) -> TokenStream {
        let path = place_of(tree, name);
        match bound {
            Bound::Value => Some(self.variable('v', &path)).map(|value| quote!(Bound::Value(#value))),
            Bound::Constant => Some(self.variable('c', &path)).map(|constant| quote!(Bound::Imm(#constant))),
            Bound::Symbol => Some(self.variable('s', &path)).map(|symbol| quote!(#symbol)),
            Bound::Part(part) => {
                Some((self.variable('a', &path), number(part as i64))).map(|(address, part)| quote!(#address[#part]))
            }
            Bound::Target => None,
        }
        .unwrap_or(quote!(Bound::Target))
    }

    fn accept(&mut self, row: &Row<'_, 'a>) -> TokenStream {
        let emitter = self.emitter;
        let form = match row.goal {
            Goal::Form(form) => form,
            Goal::Pattern(id) => {
                let (pattern, bindings) = (emitter.pattern(id), &emitter.model.patterns[id].bindings);
                if bindings.iter().all(|binding| binding.1 == Bound::Value) {
                    let values = bindings.iter().map(|binding| self.variable('v', &place_of(row.tree, binding.0)));
                    return quote!(return bind_values(b, [#(#values),*], &#pattern););
                }
                let bindings = bindings.iter().map(|&binding| self.bound(row.tree, binding));
                return quote!(return bind(b, [#(#bindings),*], &#pattern););
            }
        };
        let parts = form.parts.iter().map(|part| match (part, part.input()) {
            (Term::Input(binding), _) => self.bound(row.tree, form.bindings[*binding]),
            (Term::Reg(reg), _) => Some(emitter.reg(*reg)).map(|reg| quote!(Bound::Reg(#reg))).unwrap_or_default(),
            (Term::Int(_) | Term::Apply(..), binding) => {
                let constant = binding.map(|binding| self.variable('c', &place_of(row.tree, form.bindings[binding].0)));
                let value = emitter.integer(part, &|_| quote!(#constant));
                quote!(Bound::Imm(#value))
            }
            _ => quote!(Bound::None),
        });
        quote!(return Some([#(#parts),*]);)
    }
}
