//! Calls of the driver's `probe`, and the sites that tell it what to do.

use super::body::{ANSWER_CELL, Body, Type, Value, listed, table};
use super::style::Profile;
use crate::random::conventions::Convention;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Call,
    MustTailCall,
    StackMap,
    PatchPoint,
    AnyRegister,
    Statepoint,
}

pub(super) struct Site {
    pub kind: Kind,
    pub convention: Convention,
    pub arguments: Vec<Value>,
    /// The type of the result, and the cell that the driver takes it from.
    pub result: Option<(Type, usize)>,
    /// The room that the driver patches, or 0 for a call.
    pub patch_bytes: u64,
    pub throwing_paths: u64,
    /// The values that it records.
    pub values: Vec<Value>,
    /// Bases and derived pointers.
    pub pairs: Vec<[Value; 2]>,
    /// The frame is gone by the time the callee runs.
    pub is_tail: bool,
}

impl Site {
    pub fn new(kind: Kind, convention: Convention) -> Site {
        let arguments = Vec::new();
        let values = Vec::new();
        let pairs = Vec::new();
        Site {
            kind,
            convention,
            arguments,
            result: None,
            patch_bytes: 0,
            throwing_paths: 0,
            values,
            pairs,
            is_tail: false,
        }
    }

    pub fn result_type(&self) -> String {
        self.result.map_or("void".into(), |(ty, _)| ty.to_string())
    }
}

impl Body<'_> {
    pub fn argument_count(&mut self) -> usize {
        let most = self.pick(&[2, 6, 12, 24]);
        self.rng.usize(..=most)
    }

    /// Words to pass: live values, new ones and constants.
    fn arguments(&mut self, count: usize) -> Vec<Value> {
        let word = self.word();
        let mut argument = |_| match self.pick_live(|value| value.ty == word) {
            Some(index) if self.chance(60) => self.live[index].clone(),
            _ if self.chance(50) => self.constant(word),
            _ => self.random_value(word),
        };
        (0..count).map(&mut argument).collect()
    }

    /// A site that passes words by some convention, and may have a word for its result.
    pub fn call_site(&mut self, kind: Kind) -> Site {
        let is_plain = self.profile != Profile::Conventions && self.chance(85);
        let convention = if is_plain { self.conventions[0] } else { self.pick(self.conventions) };
        // A patch has no callee that could free anything.
        let convention = if convention.callee_pops && kind != Kind::Call { self.conventions[0] } else { convention };
        let count = self.argument_count();
        let result = self.chance(50).then(|| (self.word(), self.random_cell()));
        Site { arguments: self.arguments(count), result, ..Site::new(kind, convention) }
    }

    /// Adds a site to the tables, points the driver at it, and gives its id.
    pub fn announce(&mut self, site: &Site) -> u64 {
        let seed = self.seed;
        let number = self.tables.sites.len() as u64;
        // It must fit in a word, and differ from the others of its batch.
        let id = seed % if self.platform.is_tiny() { 32 } else { 1_000_000 } * 1000 + number;
        let first_argument = self.tables.cells.len();
        if site.kind != Kind::AnyRegister {
            for argument in &site.arguments {
                self.expect(argument);
            }
        }
        self.clock += 2;
        let time = if site.is_tail { 0 } else { self.clock - 1 };
        let mut fields = self.words(&[site.kind as u64, id, self.paths, time]);
        fields.push(format!("ptr @{}", site.convention.keyword));
        let (result_size, result_cell) = site.result.map_or((0, 0), |(ty, cell)| (self.size_of(ty), cell as u64));
        fields.extend(self.words(&[site.arguments.len() as u64, first_argument as u64, result_cell, result_size]));
        let counts = [site.values.len() as u64, site.pairs.len() as u64];
        fields.extend(self.words(&[[site.patch_bytes, site.throwing_paths], counts].concat()));
        for operand in site.values.iter().chain(site.pairs.as_flattened()) {
            fields.extend(self.words(&[operand.cell as u64, self.size_of(operand.ty)]));
        }
        self.tables.sites.push(table(&format!("site{seed}.{number}"), fields));
        self.emit(format!("store volatile ptr @site{seed}.{number}, ptr @site"));
        id
    }

    /// Emits the instruction of a site. Its result stays alive to the end of the scope.
    pub fn emit_site(&mut self, site: &Site, instruction: String) {
        let Some((ty, cell)) = site.result else { return self.emit(instruction) };
        let result = Value::new(self.define(instruction), ty, cell);
        self.live.push(result);
    }

    fn call_instruction(&mut self, site: &Site) -> String {
        self.announce(site);
        format!("call {} {} @probe({})", site.convention.keyword, site.result_type(), listed(&site.arguments))
    }

    pub fn call(&mut self) {
        let site = self.call_site(Kind::Call);
        let instruction = self.call_instruction(&site);
        self.emit_site(&site, instruction);
    }

    /// A call in tail position, guaranteed or not. Gives the name of its result.
    pub fn tail_call(&mut self) -> String {
        // A jump cannot both pass a value in a register and give the register back unchanged.
        let can_jump = self.convention.arguments.iter().all(|register| self.convention.general >> register & 1 == 0);
        let (marker, site) = if can_jump && !self.is_variadic && self.chance(40) {
            let count = if self.convention.callee_pops { self.argument_count() } else { self.parameters.len() };
            let arguments = self.arguments(count);
            ("musttail", Site { arguments, ..Site::new(Kind::MustTailCall, self.convention) })
        } else {
            ("tail", self.call_site(Kind::Call))
        };
        let site = Site { result: self.has_result.then(|| (self.word(), ANSWER_CELL)), is_tail: true, ..site };
        self.moves_return_address |= self.convention.callee_pops && site.convention.callee_pops;
        let instruction = format!("{marker} {}", self.call_instruction(&site));
        if self.has_result {
            return self.define(instruction);
        }
        self.emit(instruction);
        String::new()
    }
}
