//! Turns what a stack map, a patch point or a statepoint asks for into operands of its call.
//!
//! The locations come in the order that LLVM gives them, since runtimes read them by position.

use super::build::log2;
use super::legalizer::{Legalizer, Values};
use crate::ir::site::{Callee, Locations, Recorded, Recording, Site, SiteKind, SiteOperand};
use crate::ir::{Call, Op, Transfer, Type, Value};
use crate::tables::{Constraint, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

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
    /// It has been listed as its own base.
    is_listed: bool,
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
        self.known.insert(value, Tracked { location, after: value, is_listed: false });
        location
    }

    /// Each legal part of a pointer, or of a vector of them, that a collector may change.
    fn pointer(&mut self, value: Value) -> SmallVec<[Tracked; 2]> {
        let mut parts = Values::new();
        self.legalizer.flatten(value, &mut parts);
        parts.into_iter().map(|part| self.pointer_part(part)).collect()
    }

    fn pointer_part(&mut self, part: Value) -> Tracked {
        if let Some(&known) = self.known.get(&part) {
            return known;
        } else if let Some(location) = self.direct(part) {
            return Tracked { location, after: part, is_listed: false };
        }
        let tracked = self.track(part);
        self.known.insert(part, tracked);
        tracked
    }

    /// Gives a legal pointer its operands.
    #[inline]
    fn track(&mut self, pointer: Value) -> Tracked {
        let ty = self.ty(pointer);
        let after = self.legalizer.new_value(Op::Result, ty);
        let registers = self.registers > 0 && !ty.is_vector();
        if registers {
            self.registers -= 1;
        }
        let constraint = Constraint::InPlace { registers };
        let location = self.operand(pointer, Role::Use, constraint);
        self.operands.push(SiteOperand { value: after, role: Role::Def, constraint });
        Tracked { location, after, is_listed: false }
    }

    /// The value of a pointer, if that is just one, and is in a register or a slot. Nearly all are.
    #[inline]
    fn plain(&self, pointer: Value) -> Option<Value> {
        let value = self.legalizer.function.resolve(pointer);
        let inst = &self.legalizer.function.insts[value];
        (!inst.floating && inst.ty == self.legalizer.target.pointer).then_some(value)
    }

    /// Appends the location of each base and then of the pointer derived from it, for each pair once.
    fn pairs(&mut self, site: &Site, locations: &mut Locations) {
        let mut seen = FxHashSet::default();
        for &(base, derived) in &site.pairs {
            if let Some(own) = self.plain(base).filter(|&own| own == self.legalizer.function.resolve(derived)) {
                let tracked = self.known.get(&own).copied().unwrap_or_else(|| self.track(own));
                if !tracked.is_listed {
                    self.known.insert(own, Tracked { is_listed: true, ..tracked });
                    locations.extend_from_slice(&[tracked.location; 2]);
                }
                continue;
            }
            let bases = self.pointer(base);
            for (index, derived) in self.pointer(derived).into_iter().enumerate() {
                // A vector of pointers may have one base for all.
                let pair = [bases[index.min(bases.len() - 1)].location, derived.location];
                if self.lists_anew(pair, &mut seen) {
                    locations.extend(pair);
                }
            }
        }
    }

    /// Notes that a pair is listed, and says whether it was not.
    fn lists_anew(&mut self, pair: [Recorded; 2], seen: &mut FxHashSet<[Recorded; 2]>) -> bool {
        if let Recorded::Operand { index, .. } = pair[0]
            && pair[0] == pair[1]
            && let Some(tracked) = self.known.get_mut(&self.operands[index].value)
        {
            return !std::mem::replace(&mut tracked.is_listed, true);
        }
        seen.insert(pair)
    }

    /// What a pointer is after the call.
    fn relocated(&mut self, pointer: Value) -> Value {
        if let Some(own) = self.plain(pointer) {
            return self.pointer_part(own).after;
        }
        let parts: Values = self.pointer(pointer).into_iter().map(|part| part.after).collect();
        self.legalizer.whole(self.ty(pointer), &parts)
    }

    /// The locations of a statepoint: three constants, the deopt state, the pairs of pointers, and the allocas.
    fn statepoint(&mut self, site: &Site, convention: u32) -> Locations {
        let head = [convention.into(), site.flags.into(), site.live.len() as i64].map(Recorded::Constant);
        let mut locations = Locations::from_buf(head);
        if site.values().next().is_none() && site.allocas.is_empty() && site.relocations.is_empty() {
            return locations;
        }
        let first_pair = head.len() + site.live.len();
        self.known.reserve(site.live.len() + site.pairs.len());
        self.operands.reserve(site.live.len() + 2 * site.pairs.len());
        locations.reserve_exact(site.live.len() + 2 * site.pairs.len());
        // Pointers get their operands first, so that one that is deopt state too is read where the collector left it.
        locations.resize(first_pair, Recorded::Constant(0));
        self.pairs(site, &mut locations);
        for &(old, new) in &site.relocations {
            let after = self.relocated(old);
            self.legalizer.replace(new, after);
        }
        for (location, &value) in locations[head.len()..].iter_mut().zip(&site.live) {
            *location = self.live(value, Constraint::Slot);
        }
        let pairs = first_pair..locations.len();
        for alloca in site.allocas.iter().filter_map(|&alloca| self.direct(alloca)) {
            if !locations[pairs.clone()].contains(&alloca) {
                locations.push(alloca);
            }
        }
        locations
    }

    /// The locations of a stack map or a patch point: those in any registers, and then the live values.
    fn stack_map(&mut self, site: &Site, in_registers: &[(Value, Role)]) -> Locations {
        let mut locations = Locations::new();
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
        // Nothing reads its lists again.
        let stated = &mut self.function.sites[call.site? as usize];
        let site = std::mem::replace(stated, Site::new(stated.kind, stated.id, stated.bytes));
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
