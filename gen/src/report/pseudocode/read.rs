//! From the dags of a meaning to expressions, less what a class leaves behind that changes nothing.

use super::graph::{Form, Graph, Id, Level, Statement};
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operands::Operand;
use crate::records::{Dag, Record, Value};
use crate::report::syntax::spelt_out;
use rustc_hash::FxHashMap;

type Argument<'a> = (Value<'a>, Option<&'a str>);

/// The operations that `rounded` bears on.
const ROUNDING: &str = "fadd fsub fmul fdiv fma fmuladd sqrt rint nearbyint fptrunc fptosi fptoui sitofp uitofp \
                        fptrunc_low fptosi_low sitofp_low";
/// The operations whose result has the type of their operands, besides those with an operator.
const UNIFORM: &str = "smin smax umin umax abs rotl rotr ctpop ctlz cttz bswap bitreverse smulh umulh fadd fsub fmul \
                       fdiv fma sqrt fneg fabs copysign saturated sadd_sat uadd_sat ssub_sat usub_sat lanes_eq \
                       lanes_sgt lanes_ugt lanes_oeq lanes_olt lanes_ole zip_low zip_high unzip_even unzip_odd";
const TESTS: &str = "saddo uaddo ssubo usubo smulo umulo signals";
const RESIZINGS: &str = "zext sext trunc";

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|each| each == name)
}

fn operator(name: &str) -> Option<(&'static str, Level)> {
    let comparison = |sign| (sign, Level::Comparison);
    Some(match name {
        "add" => ("+", Level::Sum),
        "sub" => ("-", Level::Sum),
        "mul" => ("*", Level::Product),
        "sdiv" => ("/s", Level::Product),
        "udiv" => ("/u", Level::Product),
        "srem" => ("%s", Level::Product),
        "urem" => ("%u", Level::Product),
        "and" => ("&", Level::Bits),
        "or" => ("|", Level::Bits),
        "xor" => ("^", Level::Bits),
        "shl" => ("<<", Level::Bits),
        "ashr" => (">>s", Level::Bits),
        "lshr" => (">>u", Level::Bits),
        "icmp_eq" => comparison("=="),
        "icmp_ne" => comparison("!="),
        "icmp_slt" => comparison("<s"),
        "icmp_sle" => comparison("<=s"),
        "icmp_sgt" => comparison(">s"),
        "icmp_sge" => comparison(">=s"),
        "icmp_ult" => comparison("<u"),
        "icmp_ule" => comparison("<=u"),
        "icmp_ugt" => comparison(">u"),
        "icmp_uge" => comparison(">=u"),
        "fcmp_oeq" => comparison("==f"),
        "fcmp_une" => comparison("!=f"),
        "fcmp_olt" => comparison("<f"),
        "fcmp_ole" => comparison("<=f"),
        "fcmp_ogt" => comparison(">f"),
        "fcmp_oge" => comparison(">=f"),
        _ => return None,
    })
}

fn integer(bits: impl std::fmt::Display) -> Option<String> {
    Some(format!("i{bits}"))
}

/// The operands that a meaning names.
#[derive(Clone, Copy)]
pub(in crate::report) struct Scope<'s, 'a> {
    pub model: &'s Model<'a>,
    pub meanings: &'s Meanings<'a>,
    pub operands: &'s [Operand],
    /// What each is called.
    pub names: &'s [&'s str],
}

pub(super) struct Reader<'s, 'a> {
    scope: Scope<'s, 'a>,
    pub graph: Graph<'a>,
    named: Vec<(&'a str, Id)>,
    /// The bits of each register and other place.
    widths: FxHashMap<Id, u32>,
    rounding: Option<Id>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(scope: Scope<'s, 'a>) -> Self {
        Self { scope, graph: Graph::default(), named: Vec::new(), widths: FxHashMap::default(), rounding: None }
    }

    pub fn definition(&mut self, name: &str, value: Value<'a>) -> Statement {
        Statement::Set(self.name(name, None), self.value((value, None)))
    }

    pub fn effects(&mut self, effects: &[Dag<'a>]) -> Vec<Statement> {
        let mut statements = Vec::new();
        for dag in effects {
            match (dag.operator.as_record().map_or("", Record::keyword), &dag.arguments[..]) {
                ("set", &[place, value]) => {
                    let place = self.place(place);
                    let value = self.value(value);
                    statements.push(Statement::Set(place, self.in_place(value, self.widths.get(&place).copied())));
                }
                ("store", &[value, address]) => {
                    let value = self.value(value);
                    let address = self.value(address);
                    let bits = self.bits(value);
                    let place = self.graph.add(Form::Memory, &[address], bits.and_then(integer));
                    statements.push(Statement::Set(place, self.in_place(value, bits)));
                }
                ("when", &[test, ref inner @ ..]) => {
                    let test = self.value(test);
                    let inner = self.effects(&inner.iter().filter_map(|each| each.0.as_dag()).collect::<Vec<_>>());
                    match self.constant(test) {
                        Some(number) => statements.extend(inner.into_iter().filter(|_| number & 1 != 0)),
                        None if inner.is_empty() => {}
                        None => statements.push(Statement::If(self.in_place(test, Some(1)), inner)),
                    }
                }
                ("trap", _) => statements.push(Statement::Trap),
                (_, values) => values.iter().for_each(|&value| _ = self.value(value)),
            }
        }
        statements
    }

    fn is_name(&self, id: Id) -> bool {
        matches!(self.graph[id].form, Form::Name(_))
    }

    /// A number as it is written, if its type leaves it so.
    fn constant(&self, id: Id) -> Option<i64> {
        let node = &self.graph[id];
        let is_kept = |number: &i64| *number >= 0 && node.bits().is_none_or(|bits| number.unbounded_shr(bits) == 0);
        match &node.form {
            Form::Number(number) => Some(*number),
            Form::Cast if node.bits().is_some() => self.constant(node.operands[0]).filter(is_kept),
            Form::Call(name) if name == "zext" => self.constant(node.operands[0]).filter(is_kept),
            _ => None,
        }
    }

    /// A value, or if it is a constant that number alone.
    fn bare(&mut self, id: Id) -> Id {
        self.constant(id).map_or(id, |number| self.graph.add(Form::Number(number), &[], None))
    }

    fn bits(&self, id: Id) -> Option<u32> {
        self.graph[id].bits().or_else(|| self.widths.get(&id).copied())
    }

    /// A value without the marks of width that its place makes needless.
    fn in_place(&mut self, id: Id, bits: Option<u32>) -> Id {
        let node = self.graph[id].clone();
        if bits.is_none() || self.graph.labels.contains_key(&id) || node.ty.is_some() && node.bits() != bits {
            return id;
        }
        match (&node.form, &node.operands[..]) {
            (Form::Cast, &[inner]) => self.in_place(inner, bits),
            (Form::Memory, _) => self.graph.add(Form::Memory, &node.operands, bits.and_then(integer)),
            (Form::Call(name), &[inner]) if is_among(name, RESIZINGS) => match self.bits(inner) == bits {
                true => self.in_place(inner, bits),
                false => self.graph.add(node.form.clone(), &[inner], None),
            },
            _ => id,
        }
    }

    fn name(&mut self, name: &str, bits: Option<u32>) -> Id {
        let id = self.graph.add(Form::Name(name.to_owned()), &[], None);
        self.widths.extend(bits.map(|bits| (id, bits)));
        id
    }

    fn operand(&mut self, index: usize) -> Id {
        let operand = &self.scope.operands[index];
        let model = self.scope.model;
        // A number alone is as wide as a pointer.
        let bits = if operand.is_register() { model.operand_bits(operand.kind) } else { model.pointer.bits() };
        // A view of a register gives only its own bits unless a type says otherwise, so such a type is kept.
        let is_whole = operand.width == 0 || u32::from(operand.width) == bits;
        self.name(self.scope.names[index], is_whole.then_some(bits))
    }

    fn place(&mut self, argument: Argument<'a>) -> Id {
        let operands = self.scope.operands;
        let is_result = argument.0.as_record().is_some_and(|record| record.keyword() == "result");
        let index = operands.iter().position(|operand| is_result || Some(&*operand.name) == argument.1);
        match index {
            Some(index) if argument.0.as_dag().is_none() => {
                // A place is all of its register, so it is another node than the operand as a value.
                let bits = self.scope.model.operand_bits(operands[index].kind);
                let id = self.graph.add(Form::Name(self.scope.names[index].to_owned()), &[], integer(bits));
                self.widths.insert(id, bits);
                id
            }
            _ => self.value(argument),
        }
    }

    fn value(&mut self, (value, name): Argument<'a>) -> Id {
        if let Some(dag) = value.as_dag() {
            let id = self.dag(&dag);
            if let Some(name) = name.or(dag.name) {
                self.named.push((name, id));
                self.graph.labels.entry(id).or_insert(name);
            }
            return id;
        }
        if let Some(&(_, id)) = self.named.iter().rev().find(|known| Some(known.0) == name) {
            return id;
        } else if let Some(number) = value.as_int() {
            return self.graph.add(Form::Number(number), &[], None);
        }
        let Scope { model, operands, .. } = self.scope;
        let mut groups = operands.iter().filter_map(|operand| operand.group.as_ref());
        if let Some((group, mode)) = groups.find(|group| Some(&*group.name) == name).and_then(|it| Some((it, it.mode?)))
        {
            let is_spelt_out = spelt_out(&model.modes[mode].syntax, model.modes[mode].parts.len()).is_some();
            return match model.modes.record(mode).get("Means").filter(|_| is_spelt_out) {
                Some(means) => self.value((means, None)),
                None => self.name(&group.name, None),
            };
        }
        match (operands.iter().position(|operand| Some(&*operand.name) == name), value.as_record()) {
            (Some(index), _) => self.operand(index),
            (None, Some(record)) => self.record(record),
            (None, None) => self.name(name.unwrap_or("?"), None),
        }
    }

    fn record(&mut self, record: Record<'a>) -> Id {
        let Scope { model, meanings, .. } = self.scope;
        if let Ok(reg) = model.registers.find(record, "", record.at("")) {
            return self.name(model.registers[reg].name, Some(model.register_bits(reg)));
        } else if let Ok(state) = meanings.states.find(record, "", record.at("")) {
            let bits = meanings.states[state].bits;
            let id = self.graph.add(Form::Name(record.name().to_owned()), &[], integer(bits));
            self.widths.insert(id, bits);
            return id;
        }
        self.name(record.name(), matches!(record.keyword(), "PC" | "NEXT").then(|| model.pointer.bits()))
    }

    fn type_name(&self, record: Record<'a>) -> String {
        if record.keyword() == "iptr" { self.scope.model.pointer.name() } else { record.name() }.to_owned()
    }

    fn dag(&mut self, dag: &Dag<'a>) -> Id {
        let Some(head) = dag.operator.as_record() else { return self.name("?", None) };
        let number = |argument: Argument<'a>| argument.0.as_int().unwrap_or_default();
        match (head.keyword(), &dag.arguments[..]) {
            (_, &[inner]) if head.is_a("Types") => self.cast(self.type_name(head), inner),
            ("sized", &[width, inner]) => self.cast(format!("i{}", number(width)), inner),
            ("lanes", &[count, (element, _), inner]) => {
                let element = element.as_record().map_or(String::new(), |element| self.type_name(element));
                self.cast(if number(count) == 1 { element } else { format!("v{}{element}", number(count)) }, inner)
            }
            ("seq", &[ref earlier @ .., last]) => {
                earlier.iter().for_each(|&each| _ = self.value(each));
                self.value(last)
            }
            ("rounded", &[mode, inner]) => {
                let mode = self.value(mode);
                let mode = self.bare(mode);
                let outer = self.rounding.replace(mode);
                let id = self.value(inner);
                self.rounding = outer;
                id
            }
            ("slice", &[inner, low, width]) => {
                let inner = self.value(inner);
                self.slice(inner, number(low) as u32, number(width) as u32)
            }
            (_, arguments) => {
                let operands: Vec<_> = arguments.iter().map(|&each| self.value(each)).collect();
                self.operation(head.name(), operands)
            }
        }
    }

    fn slice(&mut self, whole: Id, low: u32, width: u32) -> Id {
        let node = &self.graph[whole];
        match node.form {
            _ if low == 0 && node.bits() == Some(width) => whole,
            Form::Slice(outer, _) if !self.graph.labels.contains_key(&whole) => {
                self.slice(node.operands[0], outer + low, width)
            }
            // The bits of a register are the same at any type.
            Form::Cast if self.is_name(node.operands[0]) && !self.graph.labels.contains_key(&whole) => {
                self.slice(node.operands[0], low, width)
            }
            _ => self.graph.add(Form::Slice(low, width), &[whole], integer(width)),
        }
    }

    fn cast(&mut self, ty: String, inner: Argument<'a>) -> Id {
        let id = self.value(inner);
        let node = self.graph[id].clone();
        let is_integer = ty.starts_with('i');
        let is_own = node.ty.is_none() && !self.graph.labels.contains_key(&id);
        let ty = Some(ty);
        if node.ty == ty || self.widths.get(&id).and_then(integer) == ty {
            return id;
        }
        match &node.form {
            Form::Memory if is_own && is_integer => self.graph.add(Form::Memory, &node.operands, ty),
            Form::Call(name) if is_own && is_integer && is_among(name, RESIZINGS) => {
                let operand = node.operands[0];
                if self.bits(operand).and_then(integer) == ty {
                    operand
                } else {
                    self.graph.add(node.form, &[operand], ty)
                }
            }
            _ => self.graph.add(Form::Cast, &[id], ty),
        }
    }

    fn first_type(&self, operands: &[Id]) -> Option<String> {
        operands.iter().find_map(|&operand| self.graph[operand].ty.clone())
    }

    fn operation(&mut self, name: &str, mut operands: Vec<Id>) -> Id {
        match (name, &operands[..]) {
            (_, &[left, right]) if let Some((sign, level)) = operator(name) => self.infix(sign, level, left, right),
            ("load", _) => self.graph.add(Form::Memory, &operands, None),
            ("select", &[test, yes, no]) => {
                let ty = self.first_type(&[yes, no]);
                match self.constant(test).map(|number| if number & 1 != 0 { yes } else { no }) {
                    Some(chosen) if self.graph[chosen].ty == ty => chosen,
                    Some(chosen) => self.graph.add(Form::Cast, &[chosen], ty),
                    None => self.graph.add(Form::Choice, &operands, ty),
                }
            }
            ("join", &[only]) => only,
            ("join", _) => {
                let bits = operands.iter().map(|&part| self.bits(part)).sum::<Option<u32>>();
                self.graph.add(Form::Call("concat".to_owned()), &operands, bits.and_then(integer))
            }
            _ => {
                let ty = match () {
                    _ if is_among(name, TESTS) || name.starts_with("fcmp_") => integer(1),
                    _ if is_among(name, UNIFORM) => self.first_type(&operands),
                    _ => None,
                };
                operands.extend(self.rounding.filter(|_| is_among(name, ROUNDING)));
                self.graph.add(Form::Call(name.to_owned()), &operands, ty)
            }
        }
    }

    /// The outcome of a comparison of two constants, where no width or sign could change it.
    fn compare(&self, sign: &str, left: Id, right: Id) -> Option<bool> {
        let bits = [left, right].into_iter().find_map(|id| self.graph[id].bits())?;
        let fitting = |id| self.constant(id).filter(|number| *number >= 0 && number.unbounded_shr(bits) == 0);
        let order = fitting(left)?.cmp(&fitting(right)?);
        match sign {
            "==" => Some(order.is_eq()),
            "!=" => Some(order.is_ne()),
            "<u" => Some(order.is_lt()),
            ">u" => Some(order.is_gt()),
            _ => None,
        }
    }

    fn infix(&mut self, sign: &'static str, level: Level, left: Id, right: Id) -> Id {
        let ty = if level == Level::Comparison { integer(1) } else { self.first_type(&[left, right]) };
        if let Some(holds) = self.compare(sign, left, right) {
            let truth = self.graph.add(Form::Number(holds.into()), &[], None);
            return self.graph.add(Form::Cast, &[truth], ty);
        }
        // One type is enough for both.
        let is_typed = |id: Id| self.graph[id].ty.is_some() && self.constant(id).is_none();
        let (left, right) = match () {
            _ if is_typed(left) || self.graph[right].ty.is_none() => (left, self.bare(right)),
            _ if is_typed(right) => (self.bare(left), right),
            _ => (left, right),
        };
        let is_truth = level == Level::Bits && ty == integer(1);
        let (form, operands) = match (sign, self.graph.number(left), self.graph.number(right)) {
            ("+" | "-" | "|" | "^" | "<<" | ">>s" | ">>u", _, Some(0)) | ("*", _, Some(1)) => return left,
            ("+" | "|" | "^", Some(0), _) => return right,
            ("&", _, Some(1)) | ("&", Some(0), _) if is_truth => return left,
            ("&", Some(1), _) | ("&", _, Some(0)) if is_truth => return right,
            ("^", _, Some(1 | -1)) if is_truth => (Form::Prefix("!"), vec![left]),
            ("^", _, Some(-1)) => (Form::Prefix("~"), vec![left]),
            ("-", Some(0), _) => (Form::Prefix("-"), vec![right]),
            ("+", _, Some(number @ ..=-1)) if number != i64::MIN => {
                (Form::Infix("-", level), vec![left, self.graph.add(Form::Number(-number), &[], None)])
            }
            ("&", _, Some(number @ ..=-2)) => {
                let cleared = self.graph.add(Form::Number(!number), &[], None);
                (Form::Infix(sign, level), vec![left, self.graph.add(Form::Prefix("~"), &[cleared], None)])
            }
            ("&", ..) if is_truth => (Form::Infix("&&", Level::Logic), vec![left, right]),
            ("|", ..) if is_truth => (Form::Infix("||", Level::Logic), vec![left, right]),
            _ => (Form::Infix(sign, level), vec![left, right]),
        };
        self.graph.add(form, &operands, ty)
    }
}
