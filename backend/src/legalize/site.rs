//! Turns what a stack map, a patch point or a statepoint asks for into operands of its call.
//!
//! The locations come in the order that LLVM gives them, since runtimes read them by position.

use super::build::log2;
use super::legalizer::{Legalizer, Values};
use crate::ir::site::{Callee, Recorded, Recording, Site, SiteKind, SiteOperand};
use crate::ir::{Call, Op, Transfer, Type, Value};
use crate::tables::{Constraint, Role};
use rustc_hash::{FxHashMap, FxHashSet};

/// What LLVM records for an undefined value: unlikely to be a pointer.
const UNDEFINED: i64 = 0xfefe_fefe_u32 as i32 as i64;
/// LLVM's number for `anyregcc`.
const ANY_REGISTER: u32 = 13;

/// A value as a site has it.
#[derive(Clone, Copy)]
struct Tracked {
    location: Recorded,
    /// What it is after the call: a new value, if a collector may have changed it.
    after: Value,
}

/// Gathers the operands of one site. Each value gets one, however often it is recorded.
struct Recorder<'l, 'a> {
    legalizer: &'l mut Legalizer<'a>,
    operands: Vec<SiteOperand>,
    known: FxHashMap<Value, Tracked>,
    /// How many more pointers may stay in registers.
    registers: usize,
}

impl Recorder<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.legalizer.function.ty(value)
    }

    fn operand(&mut self, value: Value, role: Role, constraint: Constraint) -> Recorded {
        let index = self.operands.len();
        self.operands.push(SiteOperand { value, role, constraint });
        let ty = self.ty(value);
        let target = self.legalizer.target;
        let spilt = target.home(ty).map_or(ty.bytes(), |class| target.class(class).size);
        let within = target.machine.data_order.position(0, ty.bytes(), spilt) as u16;
        Recorded::Operand { index, size: ty.bytes() as u16, within }
    }

    /// An argument or a result of `anyregcc`.
    fn in_register(&mut self, value: Value, role: Role) -> Recorded {
        let ty = self.ty(value);
        let target = self.legalizer.target;
        match target.home(ty) {
            Some(class) if ty != Type::I1 && !target.class(class).lives_in_memory() => {
                self.operand(value, role, Constraint::Class(class))
            }
            _ => {
                self.legalizer.refuse(format!("`anyregcc` has no register for a `{ty}` on this target"));
                Recorded::Constant(0)
            }
        }
    }

    /// What needs no new operand: a small constant, the address of a local, or a value that has one.
    fn direct(&self, value: Value) -> Option<Recorded> {
        let inst = self.legalizer.function.insts[value];
        let is_small_scalar = || inst.ty.bits() <= i64::BITS && !inst.ty.is_vector();
        match inst.op {
            Op::Const if is_small_scalar() || inst.imm == 0 => Some(Recorded::Constant(inst.imm)),
            Op::Undef => Some(Recorded::Constant(UNDEFINED)),
            Op::Slot => Some(Recorded::Address(inst.slot(), inst.imm)),
            _ => self.known.get(&value).map(|known| known.location),
        }
    }

    /// A value that the runtime only reads. One that no register can hold is stored in a slot, to have one location.
    fn live(&mut self, value: Value, constraint: Constraint) -> Recorded {
        let value = self.legalizer.function.resolve(value);
        if let Some(location) = self.direct(value) {
            return location;
        }
        let ty = self.ty(value);
        let legalizer = &mut *self.legalizer;
        // A location is whole bytes.
        let held = if ty == Type::I1 { legalizer.resize(value, Type::I8, Op::Zext) } else { legalizer.operand(value) };
        let location = if legalizer.is_legal(ty) {
            self.operand(held, Role::Use, constraint)
        } else {
            let align = ty.bytes().next_power_of_two().min(legalizer.target.frame.alignment);
            let address = legalizer.temporary(ty.bytes(), align);
            legalizer.store(held, address, log2(align));
            Recorded::InSlot(legalizer.function.insts[address].slot(), ty.bytes() as u16)
        };
        self.known.insert(value, Tracked { location, after: value });
        location
    }

    /// Each legal part of a pointer, or of a vector of them, that a collector may change.
    fn pointer(&mut self, value: Value) -> Vec<Tracked> {
        let mut parts = Values::new();
        self.legalizer.flatten(value, &mut parts);
        parts.into_iter().map(|part| self.pointer_part(part)).collect()
    }

    fn pointer_part(&mut self, part: Value) -> Tracked {
        if let Some(location) = self.direct(part) {
            return Tracked { location, after: self.known.get(&part).map_or(part, |known| known.after) };
        }
        let ty = self.ty(part);
        let after = self.legalizer.new_value(Op::Result, ty);
        let registers = self.registers > 0 && !ty.is_vector();
        if registers {
            self.registers -= 1;
        }
        let location = self.operand(part, Role::Use, Constraint::InPlace { registers });
        self.operand(after, Role::Def, Constraint::InPlace { registers });
        let tracked = Tracked { location, after };
        self.known.insert(part, tracked);
        tracked
    }

    /// The location of each base and then of the pointer derived from it, for each pair once.
    fn pairs(&mut self, site: &Site) -> Vec<Recorded> {
        let mut locations = Vec::new();
        let mut seen = FxHashSet::default();
        for &(base, derived) in &site.pairs {
            let bases = self.pointer(base);
            for (index, derived) in self.pointer(derived).into_iter().enumerate() {
                // A vector of pointers may have one base for all.
                let pair = [bases[index.min(bases.len() - 1)].location, derived.location];
                if seen.insert(pair) {
                    locations.extend(pair);
                }
            }
        }
        locations
    }

    /// The locations of a statepoint: three constants, the deopt state, the pairs of pointers, and the allocas.
    fn statepoint(&mut self, site: &Site, convention: u32) -> Vec<Recorded> {
        // Pointers get their operands first, so that one that is deopt state too is read where the collector left it.
        let pairs = self.pairs(site);
        for &(old, new) in &site.relocations {
            let parts: Values = self.pointer(old).into_iter().map(|part| part.after).collect();
            let whole = self.legalizer.whole(self.ty(new), &parts);
            self.legalizer.replace(new, whole);
        }
        let mut locations = vec![
            Recorded::Constant(convention.into()),
            Recorded::Constant(site.flags.into()),
            Recorded::Constant(site.live.len() as i64),
        ];
        for &value in &site.live {
            locations.push(self.live(value, Constraint::Slot));
        }
        locations.extend(&pairs);
        let allocas = site.allocas.iter().filter_map(|&alloca| self.direct(alloca));
        locations.extend(allocas.filter(|alloca| !pairs.contains(alloca)));
        locations
    }

    /// The locations of a stack map or a patch point: those in any registers, and then the live values.
    fn stack_map(&mut self, site: &Site, in_registers: &[(Value, Role)]) -> Vec<Recorded> {
        let mut locations = Vec::new();
        for &(value, role) in in_registers {
            locations.push(self.in_register(value, role));
        }
        for &value in &site.live {
            locations.push(self.live(value, Constraint::Anywhere));
        }
        locations
    }
}

impl Legalizer<'_> {
    fn site_kind(&self, call: &Call) -> Option<SiteKind> {
        call.site.map(|site| self.function.sites[site as usize].kind)
    }

    /// Whether a site's call ignores the rules of its convention.
    pub fn takes_any_registers(&self, call: &Call) -> bool {
        self.site_kind(call) == Some(SiteKind::StackMap)
            || self.target.conventions[call.signature.convention].number == ANY_REGISTER
    }

    /// Makes the recording of a call that has a site, and gives its index.
    ///
    /// `in_registers` are the results and the arguments of `anyregcc`.
    pub fn record(&mut self, callee: Value, call: &Call, in_registers: &[(Value, Role)]) -> Option<u32> {
        let site = self.function.sites[call.site? as usize].clone();
        let callee = self.site_callee(&site, callee);
        // A register that the call redefines may be stored right after it, which unwinding would skip.
        let registers = if call.unwind.is_some() { 0 } else { self.environment.options.gc_registers };
        let convention = self.target.conventions[call.signature.convention].number;
        let mut recorder = Recorder { legalizer: self, operands: Vec::new(), known: FxHashMap::default(), registers };
        let locations = match site.kind {
            SiteKind::Statepoint => recorder.statepoint(&site, convention),
            SiteKind::StackMap | SiteKind::PatchPoint => recorder.stack_map(&site, in_registers),
        };
        let operands = recorder.operands;
        // The section counts them in 16 bits.
        if locations.len() > u16::MAX.into() {
            self.refuse(format!("a stack map has at most {} locations", u16::MAX));
        }
        let Site { kind, id, bytes, .. } = site;
        let index = self.function.recordings.len() as u32;
        self.function.recordings.push(Recording {
            kind,
            id,
            bytes,
            callee,
            operands,
            locations,
            live_outs: Vec::new(),
        });
        Some(index)
    }

    /// What a site calls. A statepoint that reserves bytes leaves the call to the runtime, as a null patch point does.
    fn site_callee(&mut self, site: &Site, callee: Value) -> Callee {
        let inst = self.function.insts[callee];
        match (site.kind, inst.op) {
            (SiteKind::Statepoint, _) if site.bytes == 0 => Callee::Selected,
            (SiteKind::Statepoint | SiteKind::StackMap, _) => Callee::None,
            (SiteKind::PatchPoint, Op::Symbol) => Callee::Selected,
            (SiteKind::PatchPoint, Op::Const) if inst.imm == 0 => Callee::None,
            (SiteKind::PatchPoint, Op::Const) => {
                if self.target.frame.call_absolute.is_empty() {
                    self.refuse("this target has no `CallAbsolute` for patch points".to_owned());
                }
                Callee::Absolute(inst.imm)
            }
            (SiteKind::PatchPoint, _) => {
                self.refuse("a patch point calls a constant address, a symbol or null".to_owned());
                Callee::None
            }
        }
    }

    /// Lowers a stack map, or a patch point of `anyregcc`.
    pub fn lower_in_any_registers(&mut self, callee: Value, call: Call) -> Values {
        let kind = self.site_kind(&call);
        if matches!(kind, None | Some(SiteKind::Statepoint)) {
            self.refuse("only a patch point can be `anyregcc`".to_owned());
        }
        let results: Values = call
            .signature
            .results
            .range()
            .map(|index| self.new_value(Op::Result, self.function.params[index].ty))
            .collect();
        let mut in_registers: Vec<_> = results.iter().map(|&result| (result, Role::Def)).collect();
        for index in call.args.range() {
            in_registers.push((self.operand(self.function.values[index]), Role::Use));
        }
        let callee = self.callee(callee);
        let site = self.record(callee, &call, &in_registers);
        let preserved = self.target.conventions[call.signature.convention].preserved;
        let clobbers = if kind == Some(SiteKind::StackMap) { 0 } else { !preserved };
        self.make_call(callee, &call, &[], &[], Transfer { clobbers, site, ..Transfer::default() });
        results
    }
}
