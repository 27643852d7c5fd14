//! Turns what a site asks for into operands of its call.

use super::legalizer::{Legalizer, Values};
use crate::ir::site::{Callee, Recorded, Recording, Site, SiteKind};
use crate::ir::{Call, Inst, Op, Transfer, Type, Value};
use crate::tables::{Constraint, Role};
use rustc_hash::{FxHashMap, FxHashSet};

/// What LLVM records for an undefined value: unlikely to be a pointer.
const UNDEFINED: i64 = 0xfefe_fefe_u32 as i32 as i64;
const ANY_REGISTER: u32 = 13;

struct Recorder<'l, 'a> {
    legalizer: &'l mut Legalizer<'a>,
    recording: Recording,
    /// Where each value that has an operand is, and what it is after the call.
    known: FxHashMap<Value, (Recorded, Value)>,
    /// How many more pointers may stay in registers.
    registers: usize,
}

impl Recorder<'_, '_> {
    fn operand(&mut self, value: Value, role: Role, constraint: Constraint) -> Recorded {
        self.recording.operands.push((value, role, constraint));
        Recorded::Operand(self.recording.operands.len() - 1, self.legalizer.function.ty(value).bytes() as u16)
    }

    fn in_register(&mut self, value: Value, role: Role) -> Recorded {
        let ty = self.legalizer.function.ty(value);
        match self
            .legalizer
            .target
            .home(ty)
            .filter(|&class| self.legalizer.target.class(class).units != 0 && ty != Type::I1)
        {
            Some(class) => self.operand(value, role, Constraint::Class(class)),
            None => {
                self.legalizer.refuse(format!("`anyregcc` has no register for a `{ty}` on this target"));
                Recorded::Constant(0)
            }
        }
    }

    /// What needs no operand: a small constant, or the address of a local.
    fn direct(&self, value: Value) -> Option<Recorded> {
        let inst = self.legalizer.function.insts[value];
        match inst.op {
            Op::Const if inst.ty.bits() <= 64 && !inst.ty.is_vector() || inst.imm == 0 => {
                Some(Recorded::Constant(inst.imm))
            }
            Op::Undef => Some(Recorded::Constant(UNDEFINED)),
            Op::Slot => Some(Recorded::Address(inst.slot(), inst.imm)),
            _ => self.known.get(&value).map(|known| known.0),
        }
    }

    fn live(&mut self, value: Value, constraint: Constraint) -> Recorded {
        let value = self.legalizer.function.resolve(value);
        if let Some(recorded) = self.direct(value) {
            return recorded;
        }
        let (ty, legalizer) = (self.legalizer.function.ty(value), &mut *self.legalizer);
        let held = if ty == Type::I1 { legalizer.resize(value, Type::I8, Op::Zext) } else { legalizer.operand(value) };
        let recorded = if legalizer.target.home(ty).is_some() {
            self.operand(held, Role::Use, constraint)
        } else {
            let align = ty.bytes().next_power_of_two().min(legalizer.target.frame.alignment);
            let address = legalizer.temporary(ty.bytes(), align);
            legalizer.store(held, address, align.ilog2() as u8);
            Recorded::InSlot(legalizer.function.insts[address].slot(), ty.bytes() as u16)
        };
        self.known.insert(value, (recorded, value));
        recorded
    }

    /// Where each legal part of a pointer is, and what it is after the call.
    fn pointer(&mut self, value: Value) -> Vec<(Recorded, Value)> {
        let value = self.legalizer.function.resolve(value);
        let mut parts = Values::new();
        self.legalizer.flatten(value, &mut parts);
        let part = |part: Value| match self.direct(part) {
            Some(recorded) => (recorded, self.known.get(&part).map_or(part, |known| known.1)),
            None => {
                let (ty, legalizer) = (self.legalizer.function.ty(part), &mut *self.legalizer);
                let (new, registers) = (
                    legalizer.function.insts.add(Inst::new(Op::Result, ty, &[], legalizer.at)),
                    self.registers > 0 && !ty.is_vector(),
                );
                self.registers -= usize::from(registers);
                let recorded = self.operand(part, Role::Use, Constraint::InPlace { registers });
                self.operand(new, Role::Def, Constraint::InPlace { registers });
                *self.known.entry(part).or_insert((recorded, new))
            }
        };
        parts.into_iter().map(part).collect()
    }

    fn statepoint(&mut self, site: &Site, convention: u32) {
        let (mut pairs, mut seen) = (Vec::new(), FxHashSet::default());
        for &(base, derived) in &site.pairs {
            let (bases, derived) = (self.pointer(base), self.pointer(derived));
            let each =
                derived.iter().enumerate().map(|(part, derived)| [bases[part.min(bases.len() - 1)].0, derived.0]);
            pairs.extend(each.filter(|&pair| seen.insert(pair)).flatten());
        }
        for &(old, new) in &site.relocations {
            let parts: Values = self.pointer(old).into_iter().map(|(_, part)| part).collect();
            let whole = self.legalizer.whole(self.legalizer.function.ty(new), &parts);
            self.legalizer.replace(new, whole);
        }
        let header = [convention.into(), site.flags.into(), site.live.len() as i64].map(Recorded::Constant);
        let state: Vec<_> = site.live.iter().map(|&value| self.live(value, Constraint::Slot)).collect();
        let allocas =
            site.allocas.iter().filter_map(|&alloca| self.direct(alloca)).filter(|&alloca| !pairs.contains(&alloca));
        self.recording.locations =
            header.into_iter().chain(state).chain(pairs.iter().copied()).chain(allocas).collect();
    }
}

impl Legalizer<'_> {
    /// Whether a site's call ignores the rules of its convention.
    pub(crate) fn takes_any_registers(&self, call: &Call) -> bool {
        let kind = call.site.map(|site| self.function.sites[site as usize].kind);
        kind == Some(SiteKind::StackMap) || self.target.conventions[call.signature.convention].number == ANY_REGISTER
    }

    /// Makes the recording of a call, and gives its index. `first` are operands in any registers.
    pub(crate) fn record(&mut self, callee: Value, call: &Call, first: &[(Value, Role)]) -> Option<u32> {
        let site = self.function.sites[call.site? as usize].clone();
        let callee = match (site.kind, self.function.insts[callee]) {
            (SiteKind::Statepoint, _) if site.bytes == 0 => Callee::Selected,
            (SiteKind::PatchPoint, Inst { op: Op::Symbol, .. }) => Callee::Selected,
            (SiteKind::PatchPoint, Inst { op: Op::Const, imm, .. }) if imm != 0 => Callee::Absolute(imm),
            (SiteKind::PatchPoint, inst) if inst.op != Op::Const => {
                self.refuse("a patch point calls a constant address, a symbol or null".to_owned());
                Callee::None
            }
            _ => Callee::None,
        };
        if matches!(callee, Callee::Absolute(_)) && self.target.frame.call_absolute.is_empty() {
            self.refuse("this target has no `CallAbsolute` for patch points".to_owned());
        }
        let recording = Recording {
            kind: site.kind,
            id: site.id,
            bytes: site.bytes,
            callee,
            operands: Vec::new(),
            locations: Vec::new(),
            live_outs: Vec::new(),
        };
        // A register that the call redefines may be stored right after it, which unwinding would skip.
        let registers = if call.unwind.is_some() { 0 } else { self.environment.options.gc_registers };
        let convention = self.target.conventions[call.signature.convention].number;
        let mut recorder = Recorder { legalizer: self, recording, known: FxHashMap::default(), registers };
        if site.kind == SiteKind::Statepoint {
            recorder.statepoint(&site, convention);
        } else {
            let mut locations: Vec<_> = first.iter().map(|&(value, role)| recorder.in_register(value, role)).collect();
            locations.extend(site.live.iter().map(|&value| recorder.live(value, Constraint::Anywhere)));
            recorder.recording.locations = locations;
        }
        let recording = recorder.recording;
        if recording.locations.len() > u16::MAX.into() {
            self.refuse(format!("a stack map has at most {} locations", u16::MAX));
        }
        self.function.recordings.push(recording);
        Some(self.function.recordings.len() as u32 - 1)
    }

    /// Lowers a stack map, or a patch point of `anyregcc`.
    pub(crate) fn lower_in_any_registers(&mut self, callee: Value, call: Call) -> Values {
        let kind = call.site.map(|site| self.function.sites[site as usize].kind);
        if matches!(kind, None | Some(SiteKind::Statepoint)) {
            self.refuse("only a patch point can be `anyregcc`".to_owned());
        }
        let result =
            |index: usize| self.function.insts.add(Inst::new(Op::Result, self.function.params[index].ty, &[], self.at));
        let results: Values = call.signature.results.range().map(result).collect();
        let arguments: Values = call.args.range().map(|index| self.operand(self.function.values[index])).collect();
        let first: Vec<_> = results
            .iter()
            .map(|&value| (value, Role::Def))
            .chain(arguments.iter().map(|&value| (value, Role::Use)))
            .collect();
        let (callee, preserved) = (self.callee(callee), self.target.conventions[call.signature.convention].preserved);
        let (site, clobbers) =
            (self.record(callee, &call, &first), if kind == Some(SiteKind::StackMap) { 0 } else { !preserved });
        self.make_call(callee, &call, &[], &[], Transfer { clobbers, site, ..Transfer::default() });
        results
    }
}
