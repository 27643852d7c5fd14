//! Lays expressions out in lines, with a name for each that is long or has several uses.

use super::graph::{Form, Graph, Id, Level, Statement};
use crate::report::diagram::span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The columns of a line.
const WIDTH: usize = 80;
const INDENT: usize = 4;
/// A value that is used twice is written twice, if it has no name in the description and no more columns than this.
const REPEATED_WIDTH: usize = 24;
/// One that has a name there and one use keeps the name if it has more than this.
const INLINED_WIDTH: usize = 32;
/// A longer gist would not fit beside an instruction's syntax.
const GIST_WIDTH: usize = 64;
/// Smaller numbers are counts and offsets, and greater ones mostly masks.
const LEAST_IN_HEX: u64 = 256;

pub(super) struct Writer<'w> {
    graph: &'w Graph<'w>,
    names: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
    /// Those of the names that have had their `let`.
    defined: FxHashSet<Id>,
    out: String,
}

fn roots(statement: &Statement, found: &mut Vec<Id>) {
    match statement {
        Statement::Set(place, value) => found.extend([*place, *value]),
        Statement::If(test, inner) => {
            found.push(*test);
            inner.iter().for_each(|each| roots(each, found));
        }
        Statement::Trap => {}
    }
}

fn number(value: i64) -> String {
    match value.unsigned_abs() {
        ..LEAST_IN_HEX => value.to_string(),
        _ if value == i64::MIN => format!("{value:#x}"),
        size => format!("{}{size:#x}", if value < 0 { "-" } else { "" }),
    }
}

impl<'w> Writer<'w> {
    /// No value gets one of the names that are `taken`.
    pub fn new(graph: &'w Graph<'w>, statements: &[Statement], taken: &[&str]) -> Self {
        let taken = taken.iter().map(|&name| name.to_owned()).collect();
        let mut writer =
            Self { graph, names: FxHashMap::default(), taken, defined: FxHashSet::default(), out: String::new() };
        let mut uses = vec![0; graph.nodes.len()];
        let mut used = Vec::new();
        statements.iter().for_each(|each| roots(each, &mut used));
        let needed = writer.needed(used.clone());
        used.iter().chain(needed.iter().flat_map(|&id| &graph[id].operands)).for_each(|id| uses[id.0] += 1);

        let is_constant = |id: Id| graph[id].form == Form::Cast && graph.number(graph[id].operands[0]).is_some();
        for id in needed.into_iter().filter(|&id| !graph[id].operands.is_empty() && !is_constant(id)) {
            let label = graph.labels.get(&id).copied();
            let is_named = match (label, uses[id.0] > 1) {
                (Some(_), true) => true,
                (Some(_), false) => writer.flat(id).len() > INLINED_WIDTH,
                // A place in memory is no value, even if the same is read.
                (None, true) => graph[id].form != Form::Memory && writer.flat(id).len() > REPEATED_WIDTH,
                (None, false) => false,
            };
            if is_named {
                writer.name(id, label);
            }
        }
        writer
    }

    fn name(&mut self, id: Id, label: Option<&str>) {
        let mut numbered = (1..).map(|count| match label {
            Some(label) if count == 1 => label.to_owned(),
            _ => format!("{}{count}", label.unwrap_or("t")),
        });
        self.names.extend(numbered.find(|name| self.taken.insert(name.clone())).map(|name| (id, name)));
    }

    fn needed(&self, mut pending: Vec<Id>) -> BTreeSet<Id> {
        let mut found = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(&self.graph[id].operands);
            }
        }
        found
    }

    fn level(&self, id: Id) -> Level {
        match self.graph[id].form {
            _ if self.names.contains_key(&id) => Level::Atom,
            Form::Choice => Level::Choice,
            Form::Infix(_, level) => level,
            Form::Prefix(_) | Form::Number(..0) => Level::Prefix,
            _ => Level::Atom,
        }
    }

    /// Whether an operand gets parentheses. It does wherever languages differ in the order of two operators.
    fn is_enclosed(&self, outer: Id, place: usize) -> bool {
        let id = self.graph[outer].operands[place];
        let own = self.level(id);
        match self.graph[outer].form {
            Form::Prefix(_) | Form::Slice(..) => own < Level::Atom,
            Form::Choice => own == Level::Choice && place < 2,
            Form::Infix(..) if own >= Level::Prefix => false,
            Form::Infix("&" | "|" | "^" | "&&" | "||", _) if self.graph[id].form == self.graph[outer].form => false,
            Form::Infix(_, Level::Sum) if own == Level::Sum => place > 0,
            Form::Infix(_, level) => own <= level || level == Level::Bits || own == Level::Bits,
            _ => false,
        }
    }

    /// A node's own text, given that of each operand.
    fn spell(&self, id: Id, operands: &[String], gap: &str) -> String {
        let node = &self.graph[id];
        let bits = || node.bits().map_or(String::new(), |bits| bits.to_string());
        let list = || operands.join(&format!(",{gap}"));
        match &node.form {
            Form::Name(name) => name.clone(),
            Form::Number(value) => number(*value),
            Form::Prefix(sign) => format!("{sign}{}", operands[0]),
            Form::Infix(sign, _) => operands.join(&format!("{gap}{sign} ")),
            Form::Choice => format!("{}{gap}? {}{gap}: {}", operands[0], operands[1], operands[2]),
            Form::Call(name) if matches!(&**name, "zext" | "sext" | "trunc") => format!("{name}{}({})", bits(), list()),
            Form::Call(name) => format!("{name}({})", list()),
            Form::Cast => format!("{}({})", node.ty.as_deref().unwrap_or_default(), list()),
            Form::Slice(low, width) => format!("{}[{}]", operands[0], span(*low, *width)),
            Form::Memory => format!("mem{}[{}]", bits(), list()),
        }
    }

    fn operands(&self, id: Id, show: &dyn Fn(Id) -> String) -> Vec<String> {
        let operand = |(place, &operand): (usize, &Id)| match self.names.get(&operand) {
            Some(name) => name.clone(),
            None if self.is_enclosed(id, place) => format!("({})", show(operand)),
            None => show(operand),
        };
        self.graph[id].operands.iter().enumerate().map(operand).collect()
    }

    /// A node in one line, even if it has a name.
    fn flat(&self, id: Id) -> String {
        self.spell(id, &self.operands(id, &|operand| self.flat(operand)), " ")
    }

    /// The same in as many lines as it needs. It starts at a column, and further lines are indented past `margin`.
    fn broken(&self, id: Id, column: usize, margin: usize) -> String {
        let flat = self.flat(id);
        let node = &self.graph[id];
        if column + flat.len() <= WIDTH || node.operands.is_empty() {
            return flat;
        } else if node.operands.len() == 1 {
            let before = self.spell(id, &["\0".to_owned()], "").find('\0').unwrap_or(0);
            return self.spell(id, &self.operands(id, &|operand| self.broken(operand, column + before, margin)), " ");
        }
        let inner = margin + INDENT;
        let gap = format!("\n{:inner$}", "");
        let is_chain = |operand: Id| match (&node.form, &self.graph[operand].form) {
            (Form::Choice, Form::Choice) => operand == node.operands[2],
            (Form::Infix(..), Form::Infix(..)) => operand == node.operands[0] && !self.is_enclosed(id, 0),
            _ => false,
        };
        let show = |operand| match is_chain(operand) {
            true => self.broken(operand, column.max(inner + 2), margin),
            false => self.broken(operand, inner + 2, inner),
        };
        let mut operands = self.operands(id, &show);
        if let Form::Call(_) = node.form {
            operands = filled(operands, WIDTH.saturating_sub(inner));
            operands[0].insert_str(0, &gap);
        }
        self.spell(id, &operands, &gap)
    }

    fn line(&mut self, margin: usize, start: &str, value: Option<Id>, end: &str) {
        let value = value.map_or(String::new(), |id| match self.names.get(&id) {
            Some(name) if self.defined.contains(&id) => name.clone(),
            _ => self.broken(id, margin + start.len(), margin),
        });
        self.out += &format!("{:margin$}{start}{value}{end}\n", "");
    }

    /// The values that a block names at its start: all that it needs, but those of just one `if` in it.
    fn named_at_start(&self, statements: &[Statement]) -> BTreeSet<Id> {
        let mut seen = BTreeSet::new();
        let mut wanted = BTreeSet::new();
        for statement in statements {
            let mut own = Vec::new();
            roots(statement, &mut own);
            let always = self.needed(if let Statement::If(test, _) = statement { vec![*test] } else { own.clone() });
            let own = self.needed(own);
            wanted.extend(own.intersection(&seen).chain(&always));
            seen.extend(own);
        }
        wanted.retain(|id| self.names.contains_key(id));
        wanted
    }

    /// Finds the places that are read after an earlier statement has written them, other than by `early` values.
    fn overwritten(
        &self,
        statements: &[Statement],
        early: &BTreeSet<Id>,
        written: &mut Vec<Id>,
        found: &mut BTreeSet<Id>,
    ) {
        let graph = self.graph;
        for statement in statements {
            let mut pending = match statement {
                Statement::Set(place, value) => [&graph[*place].operands[..], &[*value]].concat(),
                Statement::If(test, _) => vec![*test],
                Statement::Trap => Vec::new(),
            };
            let mut seen = FxHashSet::default();
            while let Some(id) = pending.pop() {
                if early.contains(&id) || !seen.insert(id) {
                    continue;
                } else if written.iter().any(|&place| graph[place].form == graph[id].form) {
                    found.insert(id);
                } else {
                    pending.extend(&graph[id].operands);
                }
            }
            match statement {
                Statement::Set(place, _) => written.push(*place),
                Statement::If(_, inner) => self.overwritten(inner, early, written, found),
                Statement::Trap => {}
            }
        }
    }

    fn define(&mut self, ids: BTreeSet<Id>, margin: usize) {
        for id in ids {
            if let Some(name) = self.names.get(&id).filter(|_| !self.defined.contains(&id)) {
                self.line(margin, &format!("let {name} = "), Some(id), "");
                self.defined.insert(id);
            }
        }
    }

    fn block(&mut self, statements: &[Statement], margin: usize) {
        self.define(self.named_at_start(statements), margin);
        let mut denied = None;
        for statement in statements {
            let earlier = denied.take();
            match statement {
                Statement::Set(place, value) => self.line(margin, &(self.flat(*place) + " = "), Some(*value), ""),
                Statement::If(test, inner) => {
                    let node = &self.graph[*test];
                    if node.form == Form::Prefix("!") && earlier == Some(node.operands[0]) {
                        self.line(margin, "else", None, "");
                    } else {
                        self.line(margin, "if ", Some(*test), " then");
                        denied = Some(*test);
                    }
                    self.block(inner, margin + INDENT);
                }
                Statement::Trap => self.line(margin, "trap", None, ""),
            }
        }
    }

    /// A meaning reads all before it writes anything. The text can be read from the top down as well, since it first
    /// names the old value of whatever it reads after writing it.
    pub fn text(&mut self, statements: &[Statement]) -> String {
        let mut early = self.named_at_start(statements);
        let mut overwritten = BTreeSet::new();
        self.overwritten(statements, &early, &mut Vec::new(), &mut overwritten);
        for &id in &overwritten {
            match &self.graph[id].form {
                _ if self.names.contains_key(&id) => {}
                Form::Name(name) => self.name(id, Some(&format!("old_{name}"))),
                _ => self.name(id, Some("old")),
            }
        }
        early.extend(self.needed(Vec::from_iter(overwritten)));
        self.define(early, 0);
        self.block(statements, 0);
        if self.out.is_empty() { "nothing".to_owned() } else { self.out.trim_end().to_owned() }
    }

    /// The widest write that always happens, or else the first effect, with no names for its values.
    pub fn gist(&mut self, statements: &[Statement]) -> String {
        let weight = |statement: &&Statement| match statement {
            Statement::Set(place, _) => self.graph[*place].bits().unwrap_or(u32::MAX),
            // It outweighs only a flag.
            _ => 2,
        };
        let Some(chief) = statements.iter().rev().max_by_key(weight) else { return "nothing".to_owned() };
        let names = std::mem::take(&mut self.names);
        let gist = self.short(chief).map(|gist| if statements.len() > 1 { gist + "; …" } else { gist });
        self.names = names;
        gist.filter(|gist| gist.len() <= GIST_WIDTH).unwrap_or_default()
    }

    fn short(&self, statement: &Statement) -> Option<String> {
        // Without names, a value with shared parts may be vast.
        let small = |id: Id| {
            let mut pending = vec![id];
            let mut nodes = std::iter::from_fn(|| pending.pop().map(|id| pending.extend(&self.graph[id].operands)));
            nodes.nth(GIST_WIDTH).is_none().then(|| self.flat(id))
        };
        match statement {
            Statement::Set(place, value) => Some(format!("{} = {}", small(*place)?, small(*value)?)),
            Statement::If(test, inner) if let [only] = &inner[..] => {
                Some(format!("if {} then {}", small(*test)?, self.short(only)?))
            }
            Statement::If(..) => None,
            Statement::Trap => Some("trap".to_owned()),
        }
    }
}

/// Puts the short ones of some operands on shared lines.
fn filled(operands: Vec<String>, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for operand in operands {
        match lines.last_mut() {
            Some(line) if line.len() + operand.len() + 2 < room && !line.contains('\n') => {
                line.extend([", ", &operand])
            }
            _ => lines.push(operand),
        }
    }
    lines
}
