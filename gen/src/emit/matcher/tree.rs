//! Writes the decision tree for some rows.

use super::block::Block;
use super::question::{Goal, Path, Question, Row, place_of};
use crate::check::rows::overlap;
use crate::emit::emitter::{Emitter, ty};
use crate::emit::names::{Names, Speller};
use crate::emit::writer::Writer;
use crate::model::patterns::{Bound, Form};
use crate::model::table::{ModeId, PatternId};
use crate::model::tree::{Node, Shape};
use std::collections::{BTreeMap, VecDeque};
use tablesmith_isa::term::Term;

/// How many rows one that shares a question may move ahead of. It keeps the time linear.
const MAX_PASSED: usize = 64;
/// Statements of more lines than this become functions of their own. It is a few screenfuls, and it also keeps rustc
/// from the time that it takes over huge functions.
const MAX_LINES: usize = 160;
/// A part of a tree that has so few lines is clearer in its place than as a call.
const MIN_LINES_APART: usize = 24;
/// The bindings of a match stay on one line up to this length.
const MAX_BINDINGS_LINE: usize = 124;
/// Operations have at most so many operands that a pattern can look at.
const MAX_OPERANDS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Patterns,
    Address { parts: usize },
}

/// Statements, with the answers that lead to them.
struct Branch {
    block: Block,
    answers: Vec<String>,
}

/// The arm of a `match` for some answers, and the rows that they leave.
struct Arm {
    patterns: Vec<String>,
    rows: Vec<usize>,
}

pub(super) struct Tree<'t, 'm, 'a> {
    emitter: &'t Emitter<'m, 'a>,
    purpose: Purpose,
    name: &'t str,
    functions: &'t mut Speller,
    modes: &'t Names<ModeId>,
    /// The operations and types that are known where the code now being written stands. They name the parts.
    answers: Vec<String>,
    /// The functions that have been split off, each with its name.
    parts: Vec<(String, Block)>,
}

fn value(block: &mut Block, path: &str) -> String {
    block.read(format!("v{path}"), "Value")
}

fn constant(block: &mut Block, path: &str) -> String {
    block.read(format!("c{path}"), "i64")
}

/// The number that all rows want a constant to be, if they want the same. They then no longer ask for it.
fn take_one_number(rows: &mut [Row<'_, '_>], path: &Path) -> Option<i64> {
    let (_, Question::Equals(number)) = *rows.first()?.open.first().filter(|(at, _)| at == path)? else { return None };
    let asked = (path.clone(), Question::Equals(number));
    if !rows.iter().all(|row| row.open.contains(&asked)) {
        return None;
    }
    for row in rows {
        row.open.retain(|question| *question != asked);
    }
    Some(number)
}

impl<'t, 'm, 'a> Tree<'t, 'm, 'a> {
    pub fn new(
        emitter: &'t Emitter<'m, 'a>,
        purpose: Purpose,
        name: &'t str,
        functions: &'t mut Speller,
        modes: &'t Names<ModeId>,
    ) -> Self {
        Self { emitter, purpose, name, functions, modes, answers: Vec::new(), parts: Vec::new() }
    }

    pub fn write(mut self, doc: &str, rows: Vec<Row<'_, 'a>>, out: &mut Writer) {
        let mut body = self.with_operands("", rows);
        value(&mut body, "");
        out.gap();
        out.doc(doc);
        self.function(&format!("pub fn {}", self.name), &body, out);
        for (name, part) in &self.parts {
            out.gap();
            out.doc(&format!("A part of `{}`.", self.name));
            self.function(&format!("fn {name}"), part, out);
        }
    }

    fn function(&self, head: &str, body: &Block, out: &mut Writer) {
        let variables: String = body.free.iter().map(|(name, ty)| format!(", {name}: {ty}")).collect();
        let rest = match self.purpose {
            Purpose::Patterns => ", b: &mut Bindings) -> Option<&'static Pattern>".to_owned(),
            Purpose::Address { parts } => format!(") -> Option<[Bound; {parts}]>"),
        };
        out.open(&format!("{head}(m: &Matcher<'_>{variables}{rest}"));
        for line in &body.lines {
            out.line(line);
        }
        if !body.returns {
            out.line("None");
        }
        out.close();
    }

    /// Makes a function of some statements, and gives its call.
    fn split_off(&mut self, Branch { block, answers }: Branch) -> Block {
        let wish = if answers.is_empty() { "part".to_owned() } else { answers.join(" ") };
        let name = self.functions.fresh(&format!("{} {wish}", self.name));
        let variables: String = block.free.keys().map(|name| format!(", {name}")).collect();
        let bindings = if matches!(self.purpose, Purpose::Patterns) { ", b" } else { "" };
        let call = format!("{name}(m{variables}{bindings})");
        let line = match block.returns {
            true => format!("return {call};"),
            false => format!("if let found @ Some(_) = {call} {{ return found; }}"),
        };
        let caller = Block { lines: vec![line], free: block.free.clone(), returns: block.returns };
        self.parts.push((name, block));
        caller
    }

    /// Joins statements into runs that each fit in a function.
    fn runs(blocks: Vec<Block>) -> Vec<Block> {
        let mut runs: Vec<Block> = Vec::new();
        for block in blocks {
            match runs.last_mut() {
                Some(last) if last.lines.len() + block.lines.len() <= MAX_LINES => last.append(block),
                _ => runs.push(block),
            }
        }
        runs
    }

    /// Statements in a row, of which as many are split off as it takes to fit in a function.
    fn sequence(&mut self, blocks: Vec<Block>) -> Block {
        let mut runs = Self::runs(blocks);
        while runs.len() > 1 || runs.first().is_some_and(|only| only.lines.len() > MAX_LINES) {
            let mut calls = Vec::new();
            for block in runs {
                let is_short = block.lines.len() < MIN_LINES_APART;
                calls.push(if is_short {
                    block
                } else {
                    self.split_off(Branch { block, answers: self.answers.clone() })
                });
            }
            runs = Self::runs(calls);
        }
        runs.pop().unwrap_or_default()
    }

    /// Code for rows that agree on the operation at `path`, after the operands of that which it needs.
    fn with_operands(&mut self, path: &str, rows: Vec<Row<'_, 'a>>) -> Block {
        let mut block = self.decide(rows);
        for index in (0..MAX_OPERANDS).rev() {
            if block.free.remove(&format!("v{path}{index}")).is_some() {
                let line = format!("let v{path}{index} = m.arg({}, {index});", value(&mut block, path));
                block.lines.insert(0, line);
            }
        }
        block
    }

    /// Code that returns the first row that matches.
    fn decide(&mut self, rows: Vec<Row<'_, 'a>>) -> Block {
        let mut rows = VecDeque::from(rows);
        let mut blocks = Vec::new();
        while let Some(first) = rows.front() {
            let Some((path, question)) = first.open.first().cloned() else {
                blocks.push(self.accept(first));
                break;
            };
            let taken = self.take_sharing(&mut rows, &path, &question);
            if question.is_switch() {
                blocks.extend(self.switch(&path, &question, &taken));
            } else {
                blocks.push(self.ask(&path, &question, taken.into_iter().map(|(_, row)| row).collect()));
            }
        }
        self.sequence(blocks)
    }

    /// Takes out the rows for which one question can be asked now, each with its own form of the question.
    fn take_sharing<'r>(
        &self,
        rows: &mut VecDeque<Row<'r, 'a>>,
        path: &Path,
        question: &Question,
    ) -> Vec<(Question, Row<'r, 'a>)> {
        let Emitter { model, derived, .. } = *self.emitter;
        let mut taken = Vec::new();
        let mut passed = Vec::<Row<'r, 'a>>::new();
        while passed.len() < MAX_PASSED
            && let Some(mut row) = rows.pop_front()
        {
            let shared = row.open.iter().position(|(at, own)| at == path && question.answers(own));
            let may_pass = || passed.iter().all(|earlier| !overlap(model, &derived.samples, earlier.tree, row.tree));
            match shared.filter(|_| may_pass()) {
                Some(index) => taken.push((row.open.remove(index).1, row)),
                None => passed.push(row),
            }
        }
        for row in passed.into_iter().rev() {
            rows.push_front(row);
        }
        taken
    }

    /// An `if` round the rows that need a yes.
    fn ask(&mut self, path: &Path, question: &Question, mut rows: Vec<Row<'_, 'a>>) -> Block {
        let model = self.emitter.model;
        let wanted = if *question == Question::Constant { take_one_number(&mut rows, path) } else { None };
        let mut block = self.decide(rows);
        // A test that gives something binds it only if the rows read it.
        let giving = |block: &mut Block, letter: char, test: String| match block.free.remove(&format!("{letter}{path}"))
        {
            Some(_) => format!("let Some({letter}{path}) = {test}"),
            None => format!("{test}.is_some()"),
        };
        let test = match *question {
            Question::Fits(imm) => {
                format!("{}.accepts({})", self.emitter.imm(model.imms[imm].range), constant(&mut block, path))
            }
            Question::Has(needs) => format!("m.has({})", self.emitter.features(needs)),
            Question::Same(ref other) => format!("m.same({}, {})", value(&mut block, path), value(&mut block, other)),
            Question::Address(mode) => {
                let mode = self.modes.get(mode, || model.modes.name(mode).to_owned());
                let test = format!("address::{mode}(m, {})", value(&mut block, path));
                giving(&mut block, 'a', test)
            }
            Question::Symbol(ways) => {
                let test = format!("m.symbol({}, {ways})", value(&mut block, path));
                giving(&mut block, 's', test)
            }
            Question::Pooled => {
                let test = format!("m.pooled({})", value(&mut block, path));
                giving(&mut block, 's', test)
            }
            _ => {
                let test = format!("m.constant({})", value(&mut block, path));
                match (wanted, block.free.remove(&format!("c{path}"))) {
                    (Some(number), Some(_)) => format!("let Some(c{path} @ {number}) = {test}"),
                    (Some(number), None) => format!("{test} == Some({number})"),
                    (None, Some(_)) => format!("let Some(c{path}) = {test}"),
                    (None, None) => format!("{test}.is_some()"),
                }
            }
        };
        block.enclose(&format!("if {test}"));
        block
    }

    /// The arms for the answers that some rows need. Answers that lead to the same rows share one.
    fn arms(&self, taken: &[(Question, Row<'_, 'a>)]) -> Vec<Arm> {
        let mut by_answer = BTreeMap::<i64, (String, Vec<usize>)>::new();
        for (index, (question, _)) in taken.iter().enumerate() {
            let answers = match *question {
                Question::Type(types) => types.iter().map(|each| (each.index() as i64, ty(each).to_string())).collect(),
                Question::Op(op) => vec![(op.0 as i64, self.emitter.op(op).to_string())],
                Question::Equals(number) => vec![(number, number.to_string())],
                _ => Vec::new(),
            };
            for (key, pattern) in answers {
                by_answer.entry(key).or_insert((pattern, Vec::new())).1.push(index);
            }
        }
        let mut arms = Vec::<Arm>::new();
        let mut places = BTreeMap::new();
        for (pattern, rows) in by_answer.into_values() {
            let place = *places.entry(rows.clone()).or_insert(arms.len());
            if place == arms.len() {
                arms.push(Arm { patterns: Vec::new(), rows });
            }
            arms[place].patterns.push(pattern);
        }
        arms
    }

    /// A `match` on a type, an operation or a constant. One with very many arms is several in a row.
    fn switch(&mut self, path: &Path, question: &Question, taken: &[(Question, Row<'_, 'a>)]) -> Vec<Block> {
        let arms = self.arms(taken);
        let mut branches: Vec<_> = arms.iter().map(|arm| self.branch(path, question, arm, taken)).collect();
        let mut subject = Block::default();
        let tested = match (question, self.purpose) {
            (Question::Type(_), _) => format!("m.ty({})", value(&mut subject, path)),
            (Question::Op(_), Purpose::Patterns) => format!("m.fold({})", value(&mut subject, path)),
            (Question::Op(_), Purpose::Address { .. }) => format!("m.fold_address({})", value(&mut subject, path)),
            _ => constant(&mut subject, path),
        };
        if let [arm] = &arms[..]
            && let Some(Branch { mut block, .. }) = branches.pop()
        {
            block.free.extend(subject.free);
            block.enclose(&match &arm.patterns[..] {
                [only] => format!("if {tested} == {only}"),
                several => format!("if let {} = {tested}", several.join(" | ")),
            });
            return vec![block];
        }
        let is_long = branches.iter().map(|branch| branch.block.lines.len()).sum::<usize>() > MAX_LINES;
        let mut blocks = Vec::new();
        for (arm, branch) in arms.iter().zip(branches) {
            let is_apart = is_long && branch.block.lines.len() >= MIN_LINES_APART;
            let mut block = if is_apart { self.split_off(branch) } else { branch.block };
            block.enclose(&format!("{} =>", arm.patterns.join(" | ")));
            blocks.push(block);
        }
        let mut matches = Self::runs(blocks);
        for block in &mut matches {
            block.lines.push("_ => {}".to_owned());
            block.free.extend(subject.free.clone());
            block.enclose(&format!("match {tested}"));
        }
        matches
    }

    fn branch(&mut self, path: &Path, question: &Question, arm: &Arm, taken: &[(Question, Row<'_, 'a>)]) -> Branch {
        let rows = arm.rows.iter().map(|&index| taken[index].1.clone()).collect();
        self.answers.push(arm.patterns[0].rsplit("::").next().unwrap_or_default().to_owned());
        let block =
            if matches!(question, Question::Op(_)) { self.with_operands(path, rows) } else { self.decide(rows) };
        let answers = self.answers.clone();
        self.answers.pop();
        Branch { block, answers }
    }

    /// The statement that returns a row's match.
    fn accept(&self, row: &Row<'_, 'a>) -> Block {
        let mut block = Block { returns: true, ..Block::default() };
        let (open, items, close) = match row.goal {
            Goal::Pattern(id) => {
                let (function, items) = self.bindings(id, row.tree, &mut block);
                (format!("return {function}(b, ["), items, format!("], &{});", self.emitter.pattern(id)))
            }
            Goal::Form(form) => {
                let parts = form.parts.iter().map(|part| self.address_part(part, form, row.tree, &mut block));
                ("return Some([".to_owned(), parts.collect(), "]);".to_owned())
            }
        };
        let joined = items.join(", ");
        if open.len() + joined.len() + close.len() <= MAX_BINDINGS_LINE || items.len() < 2 {
            block.lines.push(format!("{open}{joined}{close}"));
        } else if joined.len() <= MAX_BINDINGS_LINE {
            block.lines.extend([open, format!("    {joined},"), close]);
        } else {
            block.lines.push(open);
            block.lines.extend(items.iter().map(|item| format!("    {item},")));
            block.lines.push(close);
        }
        block
    }

    /// The function that hands on the bindings of a pattern, and what it takes.
    fn bindings(&self, id: PatternId, tree: &Node<'a>, block: &mut Block) -> (&'static str, Vec<String>) {
        let bindings = &self.emitter.model.patterns[id].bindings;
        if bindings.iter().all(|binding| binding.1 == Bound::Value) {
            return ("bind_values", bindings.iter().map(|binding| value(block, &place_of(tree, binding.0))).collect());
        }
        ("bind", bindings.iter().map(|&binding| self.bound(tree, binding, block)).collect())
    }

    fn bound(&self, tree: &Node<'a>, (name, bound): (&str, Bound), block: &mut Block) -> String {
        let path = place_of(tree, name);
        match (bound, tree.find(name).map(|node| node.shape)) {
            (Bound::Value, _) => format!("Bound::Value({})", value(block, &path)),
            (Bound::Constant, _) => format!("Bound::Imm({})", constant(block, &path)),
            (Bound::Symbol, _) => block.read(format!("s{path}"), "Bound"),
            (Bound::Part(part), Some(Shape::Address(mode))) => {
                let parts = self.emitter.model.modes[mode].parts.len();
                format!("{}[{part}]", block.read(format!("a{path}"), &format!("[Bound; {parts}]")))
            }
            (Bound::Part(_) | Bound::Target, _) => "Bound::Target".to_owned(),
        }
    }

    fn address_part(&self, part: &Term<'a>, form: &Form<'a>, tree: &Node<'a>, block: &mut Block) -> String {
        match *part {
            Term::Input(binding) => self.bound(tree, form.bindings[usize::from(binding)], block),
            Term::Reg(reg) => format!("Bound::Reg({})", self.emitter.reg(reg)),
            Term::Int(_) | Term::Apply(..) => format!("Bound::Imm({})", self.integer(part, form, tree, block)),
            _ => "Bound::None".to_owned(),
        }
    }

    /// A number, a constant of the tree or a transform of one.
    fn integer(&self, term: &Term<'a>, form: &Form<'a>, tree: &Node<'a>, block: &mut Block) -> String {
        match *term {
            Term::Input(binding) => constant(block, &place_of(tree, form.bindings[usize::from(binding)].0)),
            Term::Apply(transform, argument) => {
                format!("{}.apply({})", self.emitter.transform(transform), self.integer(argument, form, tree, block))
            }
            _ => self.emitter.model.constant_bits(term).to_string(),
        }
    }
}
