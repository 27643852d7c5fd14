//! Runs the script, which gives each section its address and some symbols their values.
//!
//! A statement may read what a later one decides. So a pass takes that from the pass before, until two agree, and only
//! the faults of the last one count.

use crate::elf::{Class, SHF_ALLOC, SHF_EXECINSTR, SHF_TLS, STT_NOTYPE, align_up};
use crate::error::{Error, Faults, Result};
use crate::evaluate::{Kind, Value};
use crate::limits::MAX_PASSES;
use crate::outputs::{Extent, Filling, Output, Part};
use crate::plan::{Plan, Step};
use crate::program::{Definition, Program, SymbolId};
use crate::provide::{Edge, Provided};
use crate::regions::{self, Region};
use crate::resolve::Named;
use crate::script::syntax::{Assignment, At, Expression, Filler, Name, Question, Script, Statement};
use crate::segments::{self, Segment};
use rustc_hash::FxHashMap;

pub struct Layout<'d> {
    pub outputs: Vec<Output<'d>>,
    pub segments: Vec<Segment>,
    pub regions: Vec<Region>,
    /// The bytes at the start of the file that are kept for its headers.
    pub headers_size: u64,
}

/// What layout reads, besides the program and the plan.
#[derive(Clone, Copy)]
pub struct Demands<'l, 'd> {
    pub script: &'d Script,
    pub named: &'l Named,
    pub provided: &'l [(SymbolId, Provided<'d>)],
    pub section_starts: &'l [(String, u64)],
}

pub fn lay_out<'d>(program: &mut Program<'d>, plan: Plan<'d>, demands: Demands<'_, 'd>) -> Result<Layout<'d>> {
    let script = demands.script;
    let Plan { outputs, steps } = plan;
    let thread_local = outputs.iter().filter(|output| output.has(SHF_TLS));
    let mut pass = Pass {
        thread_alignment: thread_local.map(|output| output.input_alignment).max().unwrap_or(1),
        output_indices: outputs.iter().enumerate().rev().map(|(index, output)| (output.name, index)).collect(),
        region_indices: regions::by_name(script)?,
        layout: Layout {
            outputs,
            segments: Vec::new(),
            regions: vec![Region::default(); script.regions.len()],
            headers_size: Class::of(program.machine).file_header_size(),
        },
        program,
        demands,
        assigned: FxHashMap::default(),
        earlier: FxHashMap::default(),
        position: Position::default(),
        faults: Faults::default(),
    };
    for _ in 0..MAX_PASSES {
        if pass.run(&steps) {
            return pass.finish();
        }
    }
    Err(pass.unsettled())
}

/// How far a pass has come.
#[derive(Default)]
struct Position {
    dot: u64,
    /// The output section that it is in, if any.
    within: Option<usize>,
    /// The latest one that is loaded, and the region of that.
    latest: Option<usize>,
    region: Option<usize>,
    /// From the address of the latest section without a region to its load address, and the region of that.
    loading: (u64, Option<usize>),
    /// The end of the thread-local sections so far, if there are any.
    thread_end: Option<u64>,
    filling: Option<Filling>,
}

struct Pass<'l, 'd> {
    program: &'l mut Program<'d>,
    demands: Demands<'l, 'd>,
    layout: Layout<'d>,
    output_indices: FxHashMap<&'d [u8], usize>,
    region_indices: FxHashMap<&'d str, usize>,
    /// A thread's block starts at a multiple of this.
    thread_alignment: u64,
    /// The values of symbols, from this pass and from the one before.
    assigned: FxHashMap<SymbolId, Value>,
    earlier: FxHashMap<SymbolId, Value>,
    position: Position,
    faults: Faults,
}

impl<'d> Pass<'_, 'd> {
    /// It says whether all is as it was after the pass before.
    fn run(&mut self, steps: &[Step<'d>]) -> bool {
        let state = |pass: &Self| {
            let extents: Vec<_> = pass.layout.outputs.iter().map(|output| output.extent).collect();
            let regions: Vec<_> = pass.layout.regions.iter().map(|region| (region.origin, region.length)).collect();
            let inputs: Vec<_> = pass.program.sections.iter().map(|section| section.address).collect();
            (extents, regions, inputs, pass.layout.headers_size)
        };
        let before = state(self);
        self.earlier = std::mem::take(&mut self.assigned);
        self.position = Position::default();
        self.faults = Faults::default();
        for (index, region) in self.demands.script.regions.iter().enumerate() {
            self.layout.regions[index] = Region::new(self.number(&region.origin), self.number(&region.length));
        }
        for step in steps {
            match *step {
                Step::Statement(statement) => self.statement(statement),
                Step::Output(index) => self.output(index),
            }
        }
        self.make_segments();
        self.provide();
        before == state(self) && self.assigned == self.earlier
    }

    /// Why the passes have not come to agree.
    fn unsettled(&self) -> Error {
        let script = self.demands.script;
        let differs = |id| self.assigned.get(&id) != self.earlier.get(&id);
        let changing = script.all_statements().find_map(|statement| match statement {
            Statement::Assign(own) if self.program.find(&own.target.text).is_some_and(differs) => Some(&own.target),
            _ => None,
        });
        match changing {
            Some(name) => script.fault(name.at, format!("`{}` never settles: a value depends on itself", name.text)),
            None => Error::new("the addresses never settle: the script makes a section depend on itself"),
        }
    }

    fn finish(mut self) -> Result<Layout<'d>> {
        let script = self.demands.script;
        for (region, stated) in self.layout.regions.iter().zip(&script.regions) {
            if let Some(fault) = region.fault(&stated.name, script, self.program, &self.layout.outputs) {
                self.faults.add(|| fault);
            }
        }
        self.faults.finish()?;
        segments::check(self.program, &self.layout.outputs)?;
        for (id, value) in self.assigned {
            let symbol = &mut self.program.symbols[id];
            symbol.kind = STT_NOTYPE;
            symbol.size = 0;
            symbol.definition = match value.kind {
                Kind::Within(output) => Definition::Placed(output, value.number),
                _ => Definition::Absolute(value.number),
            };
        }
        Ok(self.layout)
    }

    fn fault(&mut self, at: At, cause: impl FnOnce() -> String) -> Value {
        self.faults.add(|| self.demands.script.fault(at, cause()));
        Value::default()
    }

    fn make_segments(&mut self) {
        let layout = &mut self.layout;
        let loads_headers =
            self.demands.script.counts_headers && self.demands.section_starts.iter().all(|each| each.0 != ".text");
        layout.segments =
            segments::segments(self.program, &layout.outputs, loads_headers.then_some(layout.headers_size));
        let class = Class::of(self.program.machine);
        // It never shrinks, so that the passes cannot go round.
        let needed = class.file_header_size() + layout.segments.len() as u64 * class.segment_header_size();
        layout.headers_size = layout.headers_size.max(needed);
    }

    fn provide(&mut self) {
        let outputs = &self.layout.outputs;
        let image = outputs.iter().find(|output| output.takes_memory()).map_or(0, |output| output.extent.address);
        for &(id, provided) in self.demands.provided {
            let value = match provided {
                Provided::Headers => Value::address(segments::headers_address(&self.layout.segments).unwrap_or(0)),
                Provided::Edge(name, edge) => match (self.output_indices.get(name), edge) {
                    (None, _) => Value::address(image),
                    (Some(&index), Edge::End) => Value { number: outputs[index].end(), kind: Kind::Within(index) },
                    (Some(&index), Edge::Start(offset)) => {
                        let number = outputs[index].extent.address.wrapping_add_signed(offset);
                        Value { number, kind: Kind::Within(index) }
                    }
                },
            };
            self.assigned.insert(id, value);
        }
    }

    fn statement(&mut self, statement: &'d Statement) {
        match statement {
            Statement::Assign(assignment) if self.demands.named.holds(assignment) => self.assign(assignment),
            Statement::Assert(at, test, message) if self.number(test) == 0 => _ = self.fault(*at, || message.clone()),
            Statement::Data(size, value) => {
                let filling = Filling::Data(self.number(value));
                self.advance(self.position.dot.saturating_add(*size as u64), Some(filling));
            }
            Statement::Fill(filler) => self.position.filling = Some(self.filling(filler)),
            _ => {}
        }
    }

    fn filling(&mut self, filler: &Filler) -> Filling {
        Filling::Pattern(filler.size, self.number(&filler.value))
    }

    fn assign(&mut self, assignment: &Assignment) {
        let value = self.value(&assignment.value);
        if !assignment.moves_dot() {
            self.assigned.extend(self.program.find(&assignment.target.text).map(|id| (id, value)));
            return;
        }
        let Some(index) = self.position.within else { return self.position.dot = value.number };
        let start = if value.kind == Kind::Number { self.layout.outputs[index].extent.address } else { 0 };
        let new = start.saturating_add(value.number);
        let old = self.position.dot;
        if new < old {
            self.fault(assignment.target.at, || format!("the dot cannot move back, from {old:#x} to {new:#x}"));
        }
        self.advance(new, self.position.filling);
    }

    /// Moves the dot on within an output section.
    fn advance(&mut self, to: u64, filling: Option<Filling>) {
        let from = self.position.dot;
        if let Some((index, filling)) = self.position.within.zip(filling).filter(|_| to > from) {
            let output = &mut self.layout.outputs[index];
            output.fillings.push((from - output.extent.address..to - output.extent.address, filling));
        }
        self.position.dot = to.max(from);
    }

    fn region(&mut self, name: &Name) -> Option<usize> {
        let found = self.region_indices.get(&name.text[..]).copied();
        if found.is_none() {
            self.faults.add(|| regions::missing(self.demands.script, name));
        }
        found
    }

    /// The region of a loaded section that has this address stated, or none.
    fn region_for(&mut self, index: usize, address: Option<u64>) -> Option<usize> {
        let output = &self.layout.outputs[index];
        match (output.regions.and_then(|rule| rule.region.as_ref()), address) {
            (Some(name), _) => self.region(name),
            (None, Some(address)) => self.layout.regions.iter().position(|region| region.contains(address)),
            (None, None) => {
                let mut all = self.demands.script.regions.iter();
                let inviting = all.position(|region| regions::invites(&region.attributes, output));
                inviting.or(self.position.region)
            }
        }
    }

    fn output(&mut self, index: usize) {
        let output = &self.layout.outputs[index];
        let is_loaded = output.has(SHF_ALLOC);
        let is_thread_local = is_loaded && output.has(SHF_TLS);
        let takes_no_room = is_thread_local && output.is_zeros();
        let is_void = output.flags == 0 && output.inputs().next().is_none();
        let name = output.name;
        let rule = output.rule;
        let own_alignment = output.input_alignment;
        let forced = self.demands.section_starts.iter().rfind(|each| each.0.as_bytes() == name).map(|each| each.1);
        let stated = forced.or_else(|| Some(self.number(rule?.address.as_ref()?)));
        let input_alignment = rule.and_then(|rule| Some(self.alignment(rule.name.at, rule.input_alignment.as_ref()?)));
        let wanted = rule.and_then(|rule| Some(self.alignment(rule.name.at, rule.alignment.as_ref()?)));
        let mut alignment = input_alignment.unwrap_or(own_alignment).max(wanted.unwrap_or(1));
        if is_thread_local && self.position.thread_end.is_none() {
            alignment = alignment.max(self.thread_alignment);
        }

        let region = if is_loaded || is_void { self.region_for(index, stated) } else { None };
        let dot_before = self.position.dot;
        let next = region.map_or(dot_before, |region| self.layout.regions[region].next);
        let next = self.position.thread_end.filter(|_| takes_no_room).unwrap_or(next);
        let address = match stated {
            Some(address) => align_up(address, wanted.unwrap_or(1)),
            None if is_loaded || is_void => align_up(next, alignment),
            None => 0,
        };
        let (load_address, load_region) = self.load_address(index, address, alignment, region, stated.is_some());
        let output = &mut self.layout.outputs[index];
        output.extent = Extent { address, load_address, alignment, ..output.extent };
        let size = self.contents(index, input_alignment);
        self.layout.outputs[index].extent.size = size;

        if is_thread_local {
            self.position.thread_end = Some(self.position.dot);
        }
        if !is_loaded || takes_no_room {
            self.position.dot = dot_before;
            return;
        }
        self.position.latest = Some(index);
        self.position.region = region;
        let loading = (load_address.wrapping_sub(address), load_region);
        match region {
            Some(region) => {
                self.layout.regions[region].take(index, address, size);
                self.layout.regions[region].loading = loading;
            }
            None => self.position.loading = loading,
        }
        if let Some(load_region) = load_region.filter(|_| !self.layout.outputs[index].is_zeros()) {
            self.layout.regions[load_region].take(index, load_address, size);
        }
    }

    fn alignment(&mut self, at: At, expression: &Expression) -> u64 {
        let alignment = self.number(expression).max(1);
        if alignment.is_power_of_two() {
            return alignment;
        }
        self.fault(at, || format!("an alignment is a power of two, and {alignment} is none"));
        1
    }

    /// Where a section is loaded, and in which region. By default, it keeps the distance of the one before.
    fn load_address(
        &mut self,
        index: usize,
        address: u64,
        alignment: u64,
        region: Option<usize>,
        is_stated: bool,
    ) -> (u64, Option<usize>) {
        let output = &self.layout.outputs[index];
        let named = output.regions.and_then(|rule| rule.load_region.as_ref());
        let is_unloaded = !output.has(SHF_ALLOC) && output.inputs().next().is_some();
        if let Some(stated) = output.rule.and_then(|rule| rule.load_address.as_ref()) {
            let stated = self.number(stated);
            let holding = self.layout.regions.iter().position(|region| region.contains(stated));
            return (stated, holding.filter(|_| holding != region));
        }
        match named.and_then(|name| self.region(name)) {
            Some(own) if Some(own) != region => (align_up(self.layout.regions[own].next, alignment), Some(own)),
            None if !is_stated && !is_unloaded => {
                let (distance, load_region) =
                    region.map_or(self.position.loading, |own| self.layout.regions[own].loading);
                (address.wrapping_add(distance), load_region)
            }
            _ => (address, None),
        }
    }

    /// Places what an output section holds, and gives its size.
    fn contents(&mut self, index: usize, input_alignment: Option<u64>) -> u64 {
        let output = &mut self.layout.outputs[index];
        let start = output.extent.address;
        // The pieces of one function may come from several objects, as those of `.init` do.
        let between_inputs = output.has(SHF_EXECINSTR).then_some(Filling::NoOps);
        let filler = output.rule.and_then(|rule| rule.filler.as_ref());
        let parts = std::mem::take(&mut output.parts);
        output.fillings.clear();
        self.position.dot = start;
        self.position.within = Some(index);
        self.position.filling = filler.map(|filler| self.filling(filler));
        for part in &parts {
            let inputs = match part {
                Part::Inputs(inputs) => inputs,
                Part::Statement(statement) => {
                    self.statement(statement);
                    continue;
                }
            };
            for &id in inputs {
                let address =
                    align_up(self.position.dot, input_alignment.unwrap_or(self.program.sections[id].alignment));
                self.advance(address, self.position.filling.or(between_inputs));
                self.program.sections[id].address = address;
                self.position.dot = address.saturating_add(self.program.sections[id].size);
            }
        }
        self.position.within = None;
        self.layout.outputs[index].parts = parts;
        self.position.dot - start
    }

    fn number(&mut self, expression: &Expression) -> u64 {
        self.value(expression).number
    }

    fn value(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Number(number) => Value::number(*number),
            Expression::Dot => {
                let section = self.position.within.or(self.position.latest);
                Value { number: self.position.dot, kind: section.map_or(Kind::Address, Kind::Within) }
            }
            Expression::Symbol(name) => {
                self.symbol(name).unwrap_or_else(|| self.fault(name.at, || format!("undefined symbol `{}`", name.text)))
            }
            Expression::Ask(question, name) => self.answer(*question, name),
            Expression::HeadersSize => Value::number(self.layout.headers_size),
            Expression::PageSize => Value::number(self.program.machine.language.linking.page_size),
            Expression::Unary(operator, operand) => self.value(operand).unary(*operator),
            Expression::Binary(at, operator, operands) => {
                let result = self.value(&operands[0]).binary(*operator, self.value(&operands[1]));
                result.unwrap_or_else(|| self.fault(*at, || "this divides by zero".to_owned()))
            }
            Expression::Choose(operands) => {
                let chosen = if self.number(&operands[0]) != 0 { &operands[1] } else { &operands[2] };
                self.value(chosen)
            }
        }
    }

    /// The value that an object or an earlier statement has given a symbol.
    fn defined(&self, id: SymbolId) -> Option<Value> {
        let kind =
            self.program.section_of(id).map_or(Kind::Number, |own| Kind::Within(self.program.sections[own].output));
        self.assigned.get(&id).copied().or_else(|| Some(Value { number: self.program.address(id)?, kind }))
    }

    fn symbol(&self, name: &Name) -> Option<Value> {
        let id = self.program.find(&name.text)?;
        let later = || self.program.symbols[id].is_assigned.then(|| self.earlier.get(&id).copied().unwrap_or_default());
        self.defined(id).or_else(later)
    }

    fn answer(&mut self, question: Question, name: &Name) -> Value {
        let output =
            self.output_indices.get(name.text.as_bytes()).map(|&index| (index, self.layout.outputs[index].extent));
        match (question, output) {
            (Question::Defined, _) => {
                let is_defined = |id| {
                    self.assigned.contains_key(&id) || self.program.symbols[id].definition != Definition::Undefined
                };
                Value::number(self.program.find(&name.text).is_some_and(is_defined))
            }
            (Question::Origin, _) => Value::address(self.region(name).map_or(0, |own| self.layout.regions[own].origin)),
            (Question::Length, _) => Value::number(self.region(name).map_or(0, |own| self.layout.regions[own].length)),
            (Question::Address, Some((index, extent))) => Value { number: extent.address, kind: Kind::Within(index) },
            (Question::LoadAddress, Some((_, extent))) => Value::address(extent.load_address),
            (Question::Size, Some((_, extent))) => Value::number(extent.size),
            (Question::Alignment, Some((_, extent))) => Value::number(extent.alignment),
            (_, None) => self.fault(name.at, || format!("there is no output section `{}`", name.text)),
        }
    }
}
