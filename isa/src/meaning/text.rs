//! A meaning as text, which is how generated tables hold it.
//!
//! As statics, a target's formulas would be more for rustc than all its other tables together, and no easier to read.
//!
//! ```text
//! (let v0 (load:32 (add:64 $1:64 $2:64)))
//! (set $0 (sext:64 v0))
//! (when (icmp_eq:1 v0 0x0:32) (set state1.Zero 0x1:1))
//! ```
//!
//! After a colon stand the bits of a value. `$1` is an operand, and `slice.8` starts at bit 8. The name after a
//! register's or a state's number is only for people. Parentheses count, and line ends do not.

use super::float::FloatOp::{self, *};
use super::{Action, Effect, Kind, Location, Meaning, Node, NodeId, Source, StateId};
use crate::evaluate::Int;
use crate::op::Op;
use crate::register::Reg;
use std::iter::Peekable;
use std::str::SplitWhitespace;

/// A value with a longer text gets a line of its own. Three such fit beside their operation.
const MAX_NESTED_LENGTH: usize = 40;

const FLOAT_OPS: [FloatOp; 11] =
    [Add, Mul, Div, Sqrt, Fma, Convert, Round, FromSigned, FromUnsigned, ToSigned, ToUnsigned];

/// Gives the name of a register or a state.
pub type Namer<'n> = &'n dyn Fn(Location) -> &'n str;

fn location_text(location: Location, namer: Namer<'_>) -> String {
    let name = || namer(location).replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    match location {
        Location::Operand(index) => format!("${index}"),
        Location::Beyond(index) => format!("beyond${index}"),
        Location::InRun(index, step) => format!("run${index}.{step}"),
        Location::Register(Reg(number)) => format!("reg{number}.{}", name()),
        Location::State(StateId(number)) => format!("state{number}.{}", name()),
        Location::Counter => "PC".to_owned(),
    }
}

fn location_from(word: &str) -> Option<Location> {
    let (word, detail) = word.split_once('.').unwrap_or((word, ""));
    let (kind, number) = word.split_at(word.find(|letter: char| letter.is_ascii_digit()).unwrap_or(word.len()));
    Some(match kind {
        "$" => Location::Operand(number.parse().ok()?),
        "beyond$" => Location::Beyond(number.parse().ok()?),
        "run$" => Location::InRun(number.parse().ok()?, detail.parse().ok()?),
        "reg" => Location::Register(Reg(number.parse().ok()?)),
        "state" => Location::State(StateId(number.parse().ok()?)),
        "PC" => Location::Counter,
        _ => return None,
    })
}

impl Meaning {
    /// Its lines. They depend on what it does, and not on the order in which its nodes were made.
    pub fn lines<'n>(&'n self, namer: Namer<'n>) -> Vec<String> {
        let count = self.formula.nodes().len();
        let mut printer =
            Printer { meaning: self, namer, users: vec![0; count], texts: vec![None; count], lines: Vec::new() };
        let is_load = |&id: &NodeId| matches!(self.source_of(id), Some(Source::Memory { .. }));
        let loads: Vec<_> = (0..count as u32).map(NodeId).filter(is_load).collect();
        for effect in &self.effects {
            printer.count_use(effect.guard);
            match effect.action {
                Action::Set(_, value) => printer.count_use(value),
                Action::Store { value, address } => [value, address].into_iter().for_each(|id| printer.count_use(id)),
                Action::Trap => {}
            }
        }
        // A load happens even if nothing wants its value.
        loads.iter().for_each(|&load| printer.count_use(load));
        loads.iter().for_each(|&load| _ = printer.value(load));
        self.effects.iter().for_each(|effect| printer.effect(effect));
        printer.lines
    }

    /// The reverse of [`Self::lines`].
    pub fn parse(text: &str) -> Option<Self> {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut meaning = Self::default();
        let always = meaning.formula.truth(true);
        let mut parser = Parser { words: spaced.split_whitespace().peekable(), meaning, always, names: Vec::new() };
        while parser.words.peek().is_some() {
            parser.statement(always)?;
        }
        Some(parser.meaning)
    }

    /// What a node stands for, if it is an input.
    pub fn source_of(&self, id: NodeId) -> Option<Source> {
        if let Kind::Input(index) = self.formula[id].kind { Some(self.sources[index as usize]) } else { None }
    }
}

struct Printer<'p> {
    meaning: &'p Meaning,
    namer: Namer<'p>,
    /// By node.
    users: Vec<u32>,
    texts: Vec<Option<String>>,
    lines: Vec<String>,
}

impl Printer<'_> {
    fn operands(&self, id: NodeId) -> Vec<NodeId> {
        match self.meaning.source_of(id) {
            Some(Source::Memory { address, guard }) if self.meaning.formula.is(guard, 1) => vec![address],
            Some(Source::Memory { address, guard }) => vec![address, guard],
            Some(Source::Entry(held)) => vec![held],
            _ => self.meaning.formula[id].operands().to_vec(),
        }
    }

    fn count_use(&mut self, id: NodeId) {
        self.users[id.0 as usize] += 1;
        if self.users[id.0 as usize] == 1 {
            self.operands(id).into_iter().for_each(|operand| self.count_use(operand));
        }
    }

    fn head(&self, id: NodeId) -> String {
        match self.meaning.formula[id].kind {
            Kind::Constant(value) => format!("{value:#x}"),
            Kind::Input(index) => match self.meaning.sources[index as usize] {
                Source::Read(location) => location_text(location, self.namer),
                Source::Next => "NEXT".to_owned(),
                Source::Memory { .. } => "load".to_owned(),
                Source::Entry(_) => "got".to_owned(),
                Source::Undefined => "undefined".to_owned(),
            },
            Kind::Int(op) => op.name().to_owned(),
            Kind::Slice(low) => format!("slice.{low}"),
            Kind::Join => "join".to_owned(),
            Kind::Float(op) => format!("float.{op:?}"),
            Kind::Exceptions(op, bits) => format!("exceptions.{op:?}.{bits}"),
        }
    }

    /// The text of a node, or the name that a line has given it.
    fn value(&mut self, id: NodeId) -> String {
        if let Some(text) = &self.texts[id.0 as usize] {
            return text.clone();
        }
        let operands: Vec<_> = self.operands(id).into_iter().map(|operand| self.value(operand)).collect();
        let mut text = format!("{}:{}", self.head(id), self.meaning.formula.bits(id));
        if !operands.is_empty() {
            text = format!("({text} {})", operands.join(" "));
        }
        // Each `undefined` in the text is another.
        let may_repeat = operands.is_empty() && self.meaning.source_of(id) != Some(Source::Undefined);
        if text.len() > MAX_NESTED_LENGTH || self.users[id.0 as usize] > 1 && !may_repeat {
            let name = format!("v{}", self.lines.len());
            self.lines.push(format!("(let {name} {text})"));
            text = name;
        }
        self.texts[id.0 as usize].insert(text).clone()
    }

    fn effect(&mut self, effect: &Effect) {
        let mut line = match effect.action {
            Action::Set(place, value) => format!("(set {} {})", location_text(place, self.namer), self.value(value)),
            Action::Store { value, address } => format!("(store {} {})", self.value(value), self.value(address)),
            Action::Trap => "(trap)".to_owned(),
        };
        if !self.meaning.formula.is(effect.guard, 1) {
            line = format!("(when {} {line})", self.value(effect.guard));
        }
        self.lines.push(line);
    }
}

struct Parser<'t> {
    words: Peekable<SplitWhitespace<'t>>,
    meaning: Meaning,
    always: NodeId,
    names: Vec<(&'t str, NodeId)>,
}

impl Parser<'_> {
    fn takes(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn statement(&mut self, guard: NodeId) -> Option<()> {
        self.takes("(").then_some(())?;
        match self.words.next()? {
            "let" => {
                let named = (self.words.next()?, self.value()?);
                self.names.push(named);
            }
            "when" => {
                let test = self.value()?;
                self.statement(test)?;
            }
            verb => {
                let action = match verb {
                    "set" => Action::Set(location_from(self.words.next()?)?, self.value()?),
                    "store" => Action::Store { value: self.value()?, address: self.value()? },
                    "trap" => Action::Trap,
                    _ => return None,
                };
                self.meaning.effects.push(Effect { guard, action });
            }
        }
        self.takes(")").then_some(())
    }

    fn value(&mut self) -> Option<NodeId> {
        let has_operands = self.takes("(");
        let word = self.words.next()?;
        let Some((head, bits)) = word.split_once(':') else {
            return self.names.iter().rfind(|named| named.0 == word).map(|named| named.1);
        };
        let bits = bits.parse().ok().filter(|bits| (1..=Int::MAX_BITS).contains(bits))?;
        let mut operands = Vec::new();
        while has_operands && !self.takes(")") {
            operands.push(self.value()?);
        }
        let source = match (head, &operands[..]) {
            ("NEXT", []) => Source::Next,
            ("undefined", []) => Source::Undefined,
            ("load", &[address]) => Source::Memory { address, guard: self.always },
            ("load", &[address, guard]) => Source::Memory { address, guard },
            ("got", &[held]) => Source::Entry(held),
            (_, []) if !head.starts_with("0x") => Source::Read(location_from(head)?),
            _ => return Some(self.meaning.formula.intern(Node::new(kind_from(head)?, bits, &operands))),
        };
        Some(self.meaning.input(source, bits))
    }
}

fn kind_from(head: &str) -> Option<Kind> {
    let float = |name: &str| FLOAT_OPS.into_iter().find(|op| format!("{op:?}") == name);
    Some(match head.split('.').collect::<Vec<_>>()[..] {
        ["join"] => Kind::Join,
        ["slice", low] => Kind::Slice(low.parse().ok()?),
        ["float", op] => Kind::Float(float(op)?),
        ["exceptions", op, bits] => Kind::Exceptions(float(op)?, bits.parse().ok()?),
        _ => match head.strip_prefix("0x") {
            Some(digits) => Kind::Constant(u128::from_str_radix(digits, 16).ok()?),
            None => Kind::Int(Op::named(head)?),
        },
    })
}
