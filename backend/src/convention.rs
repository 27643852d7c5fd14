//! Runs the rules of a convention over a signature, and says where each piece of each parameter goes.
//!
//! It emits nothing, so that both sides of a call, and `explain`, can ask it the same question.

use crate::ir::{Extension, Param, Type};
use crate::tables::trace::{self, Use};
use crate::tables::{Bank, Convention, Reg, Rule, RuleKind, SaveArea, Tables, Test, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The index of C's convention among a target's, which the library and the unwinder follow.
pub(crate) const C: usize = 0;

/// The width of the widest values that registers hold, which are vectors.
const VECTOR_BITS: u32 = 128;
/// Where the size of the stack arguments stops growing, so that huge `byval`s cannot overflow it.
const MAX_STACK_SIZE: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Location {
    Reg(Reg),
    /// Bytes above the stack pointer at the call.
    Stack(u32),
}

/// What some pieces carry together: a value, or one of the lanes or shorter vectors that it is split into.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Share {
    /// Which of the value's shares it is, from the lowest.
    pub index: u32,
    /// As the value has it.
    pub ty: Type,
    /// As it travels. Its lanes may be wider than those of `ty`, or it may be a wider float.
    pub form: Type,
    /// If its one piece is the address of a copy, the type whose room and alignment that has.
    pub copy: Option<Type>,
}

impl Share {
    /// Whether it is all of a value of this type, with its bits as they are.
    pub fn is_whole(self, ty: Type) -> bool {
        self.ty == ty && self.form == ty && self.copy.is_none()
    }
}

/// One register's or one slot's worth of a value.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub ty: Type,
    pub share: Share,
    pub location: Location,
    /// A second register that gets the same bits.
    pub mirror: Option<Reg>,
    /// The `.td` line of the rule that placed it.
    #[cfg_attr(not(feature = "inspect"), expect(dead_code, reason = "only `explain` reads it"))]
    pub source: &'static str,
}

/// What the pieces of a parameter are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    /// The value itself, share by share.
    Direct,
    /// The one piece is the address of a copy.
    Indirect,
    /// The pieces are where the bytes of a `byval` go: a word in each register, and the rest on the stack.
    Copied,
}

/// How one parameter is passed.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub passing: Passing,
    /// Its run in [`Assignment::pieces`].
    pieces: List,
}

/// Where all arguments of a signature go, or all of its results.
#[derive(Clone, Default)]
pub(crate) struct Assignment {
    /// For each parameter.
    pub places: SmallVec<[Place; 8]>,
    pub pieces: SmallVec<[Piece; 8]>,
    /// The bytes of stack, with those that the convention reserves.
    pub stack_size: u32,
    pub stack_align: u32,
    /// The registers that are taken, or skipped for good.
    pub used: Units,
    /// A rule has said that some value has no place.
    is_refused: bool,
}

impl Assignment {
    /// How the parameter at an index is passed, and its pieces.
    pub fn of(&self, param: usize) -> (Passing, &[Piece]) {
        (self.places[param].passing, self.pieces_of(param))
    }

    pub fn pieces_of(&self, param: usize) -> &[Piece] {
        &self.pieces[self.places[param].pieces.range()]
    }

    /// Whether any piece is the address of a copy of a share.
    pub fn copies_shares(&self) -> bool {
        self.pieces.iter().any(|piece| piece.share.copy.is_some())
    }

    /// How many of these registers, from the first, are taken or skipped.
    pub fn taken(&self, target: &Tables, regs: &[Reg]) -> usize {
        regs.iter().rposition(|&reg| target.units(reg) & self.used != 0).map_or(0, |last| last + 1)
    }
}

/// A parameter, or an array of them, on its way through the rules.
struct Group {
    param: Param,
    /// How many parameters it stands for.
    members: u32,
    /// The width of each, without the padding that a conversion adds.
    bits: u32,
    /// The type of its parts.
    ty: Type,
    /// How many parts are still to place.
    parts: u32,
    /// No part has been placed yet.
    is_whole: bool,
    passing: Passing,
    /// A part in a register is copied to that register's shadow.
    mirrors: bool,
    share: Share,
    /// It is a share of a vector that has been split.
    is_split: bool,
}

impl Group {
    fn new(param: Param, members: u32) -> Self {
        Self {
            param,
            members,
            bits: param.ty.bits(),
            ty: param.ty,
            parts: members,
            is_whole: true,
            passing: Passing::Direct,
            mirrors: false,
            share: Share { index: 0, ty: param.ty, form: param.ty, copy: None },
            is_split: false,
        }
    }

    /// Whether no rule has yet placed a part, or taken it for another type.
    fn is_intact(&self) -> bool {
        self.is_whole && self.ty == self.share.form
    }

    /// Makes each member travel as a wider type with the same value.
    fn reform(&mut self, form: Type) {
        self.share.form = form;
        self.ty = form;
        self.bits = form.bits();
    }

    fn extend_float(&mut self, ty: Type) {
        if self.is_intact() && self.ty.is_float() && !self.ty.is_vector() && self.ty.bits() < ty.bits() {
            self.reform(ty);
        }
    }

    fn widen_lanes(&mut self, bits: u32, narrowest: u32) {
        let Some(lanes) = self.ty.lanes().filter(|_| self.is_intact() && !self.ty.is_float()) else { return };
        let lane_bits = bits / lanes.next_power_of_two();
        if lane_bits >= narrowest && lane_bits > self.ty.element_bits() {
            self.reform(Type::int(lane_bits).with_lanes(Some(lanes)));
        }
    }

    /// The type of its shares, if it can be cut into vectors of so many bits, or for 0 into scalars.
    fn share_type(&self, bits: u32) -> Option<Type> {
        let ty = self.param.ty;
        if !ty.is_vector() || self.ty != ty || !self.is_whole || self.is_split || self.members > 1 {
            return None;
        }
        if bits == 0 {
            return Some(ty.element());
        }
        let divides = bits < ty.bits() && ty.bits().is_multiple_of(bits) && bits.is_multiple_of(ty.element_bits());
        divides.then(|| ty.with_lanes(Some(bits / ty.element_bits())))
    }

    /// Widens each part, if it is a narrower integer.
    fn promote(&mut self, ty: Type) {
        if self.ty.is_int() && self.ty.bits() < ty.bits() {
            self.ty = ty;
            self.bits = ty.bits() * (self.parts / self.members).max(1);
        }
    }

    /// Views each member as parts of another type, unless some have been placed as they were.
    fn convert(&mut self, ty: Type) {
        if self.is_whole {
            self.ty = ty;
            self.parts = self.bits.div_ceil(ty.bits()) * self.members;
        }
    }

    /// Makes it the address of a copy. Later rules see a plain pointer, without the attributes of the value.
    fn pass_indirectly(&mut self, pointer: Type) {
        // The callee may load all of the vector that a shorter one has been converted to.
        let is_padded = self.ty.is_vector() && self.ty.bits() > self.share.form.bits();
        if is_padded || self.is_split || self.share.form != self.share.ty {
            self.share.copy = Some(if is_padded { self.ty } else { self.share.form });
        } else {
            self.passing = Passing::Indirect;
        }
        self.param = Param { unnamed: self.param.unnamed, ..Param::new(pointer) };
        self.bits = pointer.bits();
        self.ty = pointer;
        self.parts = 1;
    }
}

/// All that a rule can change. A rule that changes none of it does not count as used.
#[derive(PartialEq)]
struct Progress {
    ty: Type,
    parts: u32,
    passing: Passing,
    mirrors: bool,
    used: Units,
}

/// Places the parameters of one signature, from the first to the last.
struct Assigner<'a> {
    target: &'a Tables,
    /// The whole list, which each share of a vector goes down.
    rules: &'static [Rule],
    variadic: bool,
    done: Assignment,
}

/// Where the arguments go, or the type of one that no rule places.
pub(crate) fn arguments(
    target: &Tables,
    convention: &Convention,
    params: &[Param],
    variadic: bool,
) -> Result<Assignment, Type> {
    let done = Assignment { stack_size: convention.reserved_stack, ..Assignment::default() };
    Assigner { target, rules: convention.arguments, variadic, done }.run(convention, params)
}

/// Where the results go, or `None` if they must be returned through memory.
pub(crate) fn results(target: &Tables, convention: &Convention, params: &[Param]) -> Option<Assignment> {
    let assigner = Assigner { target, rules: convention.results, variadic: false, done: Assignment::default() };
    let done = assigner.run(convention, params).ok()?;
    let is_direct = done.places.iter().all(|place| place.passing == Passing::Direct) && !done.copies_shares();
    (done.stack_size == 0 && is_direct).then_some(done)
}

/// Whether a rule refuses a result, rather than leaving it to go through memory.
pub(crate) fn refuses_result(target: &Tables, convention: &Convention, param: Param) -> bool {
    let mut assigner = Assigner { target, rules: convention.results, variadic: false, done: Assignment::default() };
    assigner.place(&mut Group::new(param, 1));
    assigner.done.is_refused
}

/// How an unnamed argument lies in the one array that the saved registers and the stack arguments make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ListEntry {
    pub align: u32,
    /// How far it is from its start to where the next may start.
    pub size: u32,
    /// How far from its start its bytes are.
    pub offset: u32,
    /// What it holds: the value, an integer that it has been widened to, or for `is_indirect` its address.
    pub ty: Type,
    pub is_indirect: bool,
}

/// That, if a `va_list` is one pointer which finds the argument by the same steps wherever it comes in a call.
pub(crate) fn list_entry(target: &Tables, convention: &Convention, param: Param) -> Option<ListEntry> {
    let rules = convention.variadic?;
    let word = target.pointer.bytes();
    let registers = match rules.banks {
        [] => &[],
        [Bank(registers, ty)] if *ty == target.pointer && rules.area != SaveArea::Local => *registers,
        _ => return None,
    };
    if rules.list_size != word {
        return None;
    }
    let saved = if rules.area == SaveArea::Reserved { 0 } else { registers.len() as i64 * i64::from(word) };
    let offset_of = |piece: &Piece| match piece.location {
        Location::Stack(offset) => Some(i64::from(offset)),
        Location::Reg(reg) => Some(registers.iter().position(|&each| each == reg)? as i64 * i64::from(word) - saved),
    };
    // It is placed after each number of words in turn, until it has been on the stack at every alignment.
    let filler = Param { unnamed: true, ..Param::new(target.pointer) };
    let mut trials = Vec::new();
    for before in 0..=registers.len() + (target.frame.alignment / word) as usize {
        let mut params = vec![filler; before + 2];
        let end_of_others = offset_of(&arguments(target, convention, &params, true).ok()?.pieces_of(before)[0])?;
        params[before] = param;
        let placed = arguments(target, convention, &params, true).ok()?;
        let (passing, pieces) = placed.of(before);
        let Piece { ty, share, .. } = pieces[0];
        let first = offset_of(&pieces[0])?;
        let start = first & -i64::from(word);
        let is_in_order = |(index, piece)| offset_of(piece) == Some(first + index as i64 * i64::from(ty.bytes()));
        if share.form != param.ty || share.copy.is_some() || !pieces.iter().enumerate().all(is_in_order) {
            return None;
        }
        let is_indirect = passing == Passing::Indirect;
        let is_widened = ty.is_int() && ty.bits() > param.ty.bits() && param.ty.is_int();
        let size = u32::try_from(offset_of(&placed.pieces_of(before + 1)[0])? - start).ok()?;
        let carried = pieces.len() as u32 * ty.bytes();
        let ty = if is_indirect || is_widened { ty } else { param.ty };
        let offset = (first - start) as u32 + target.machine.data_order.position(0, ty.bytes(), carried);
        trials.push((end_of_others, start, ListEntry { align: word, size, offset, ty, is_indirect }));
    }
    let entry = trials[0].2;
    let explains_all = |&align: &u32| {
        let aligned = |offset: i64| (offset + i64::from(align) - 1) & -i64::from(align);
        trials.iter().all(|&(end_of_others, start, each)| each == entry && start == aligned(end_of_others))
    };
    let align = (word.ilog2()..=target.frame.alignment.ilog2()).map(|log| 1 << log).find(explains_all)?;
    Some(ListEntry { align, ..entry })
}

/// How a result lies in memory, if the results go through the hidden pointer.
pub(crate) fn stored_result(target: &Tables, convention: &Convention, param: Param) -> Share {
    let mut group = Group::new(param, 1);
    let plain = group.share;
    Assigner { target, rules: convention.results, variadic: false, done: Assignment::default() }.place(&mut group);
    let is_widened_in_place = group.share.copy.is_some() && group.share.form.bytes() == param.ty.bytes();
    if is_widened_in_place { Share { copy: None, ..group.share } } else { plain }
}

impl Assigner<'_> {
    fn run(mut self, convention: &Convention, mut params: &[Param]) -> Result<Assignment, Type> {
        while let Some(&param) = params.first() {
            // An integer that must be split is never a member, and nor is what is too wide for any register.
            let may_be_member =
                self.target.home(param.ty).is_some() || !param.ty.is_int() && param.ty.bits() <= VECTOR_BITS;
            let is_group = convention.groups_aggregates || convention.groups_arrays && param.in_array && may_be_member;
            let members = if is_group { param.elements } else { 1 };
            let mut group = Group::new(param, members);
            // The `va_arg` of such a front end fetches a structure's address.
            if param.unnamed && param.by_value.is_some() && self.target.front_end.is_some() {
                group.pass_indirectly(self.target.pointer);
            }
            let first = self.done.pieces.len();
            if !self.place(&mut group) {
                return Err(param.ty);
            }
            let members = members as usize;
            let each = (self.done.pieces.len() - first) / members;
            for member in 0..members {
                let pieces = List::new(first + member * each, first + (member + 1) * each);
                self.done.places.push(Place { passing: group.passing, pieces });
            }
            params = &params[members..];
        }
        Ok(self.done)
    }

    /// Places a group as the source has its type, and failing that as registers can hold it. Says whether it could.
    fn place(&mut self, group: &mut Group) -> bool {
        let rules = self.rules;
        // Where no class holds `f80`, `long double` has another format, so the library would give wrong results.
        if group.ty.element() == Type::F80 && self.target.home(Type::F80).is_none() {
            return false;
        }
        if self.apply(rules, group) {
            return group.parts == 0;
        }
        // No platform passes these as plain integers, so a guess would be wrong.
        if matches!(group.ty.element(), Type::F16 | Type::F80) {
            return false;
        }
        group.convert(self.legal_part(group.ty));
        self.apply(rules, group) && group.parts == 0
    }

    /// Places each share of a vector as a parameter of its own. Says whether it could place all.
    fn place_shares(&mut self, whole: &Group, ty: Type) -> bool {
        let param = Param { unnamed: whole.param.unnamed, ..Param::new(ty) };
        (0..whole.bits / ty.bits()).all(|index| {
            let mut group = Group::new(param, 1);
            group.share.index = index;
            group.is_split = true;
            self.place(&mut group)
        })
    }

    /// What a type that no rule names is cut into: legal vectors of its lanes, or else integers of a byte to a word.
    fn legal_part(&self, ty: Type) -> Type {
        let chunk = ty.with_lanes(Some(VECTOR_BITS / ty.element_bits().min(VECTOR_BITS)));
        if ty.is_vector() && self.target.home(chunk).is_some() {
            chunk
        } else {
            Type::int(ty.bits().next_power_of_two().clamp(Type::I8.bits(), self.target.word().bits()))
        }
    }

    /// Says whether the rules settle the group: they place all that is left of it, or split it to no avail.
    fn apply(&mut self, rules: &'static [Rule], group: &mut Group) -> bool {
        rules.iter().any(|rule| self.apply_one(rule, group))
    }

    /// Applies a rule if it suits the group. Says whether that is settled now.
    fn apply_one(&mut self, rule: &'static Rule, group: &mut Group) -> bool {
        let target = self.target;
        let home = target.home(group.ty);
        let is_legal = home.is_some();
        let can_hold = |regs: &[Reg]| {
            home.zip(regs.first()).is_some_and(|(class, &reg)| target.class(class).members.contains(reg))
        };
        let before = self.progress(group);
        match rule.kind {
            RuleKind::If(test, rules) => return self.holds(test, group) && self.apply(rules, group),
            RuleKind::Unless(test, rules) => return !self.holds(test, group) && self.apply(rules, group),
            RuleKind::Promote(ty) => group.promote(ty),
            RuleKind::Convert(ty) => group.convert(ty),
            RuleKind::ExtendFloat(ty) => group.extend_float(ty),
            RuleKind::WidenLanes { bits, narrowest } => group.widen_lanes(bits, narrowest),
            RuleKind::SplitVector(bits) => {
                let Some(ty) = group.share_type(bits) else { return false };
                trace::note(Use::Rule(rule));
                if self.place_shares(group, ty) {
                    group.parts = 0;
                }
                return true;
            }
            RuleKind::Indirect if group.members == 1 => group.pass_indirectly(target.pointer),
            RuleKind::Registers { regs, shadows }
                if can_hold(regs) && regs.len() - self.done.taken(target, regs) >= group.parts as usize =>
            {
                self.take_registers(regs, shadows, rule, group);
            }
            RuleKind::SomeRegisters(regs) if can_hold(regs) => self.take_registers(regs, &[], rule, group),
            RuleKind::BytesInRegisters(regs) if can_hold(regs) => self.take_registers_for_bytes(regs, rule, group),
            RuleKind::AlignRegisters(regs, multiple) => {
                let skipped = self.done.taken(target, regs).next_multiple_of(multiple.into()).min(regs.len());
                self.done.used |= target.units_of(&regs[..skipped]);
            }
            RuleKind::AlignStack(bytes) => self.done.stack_size = self.done.stack_size.next_multiple_of(bytes),
            RuleKind::Exhaust(regs) if is_legal => self.done.used |= target.units_of(regs),
            RuleKind::Refuse => {
                self.done.is_refused = true;
                return true;
            }
            RuleKind::MirrorInShadow => group.mirrors = true,
            RuleKind::Stack { size, min_size, align, max_align } if is_legal => {
                // The rest of a value that began in registers is aligned as its parts are.
                let wanted = if group.is_whole { group.param.align } else { group.ty.bytes().next_power_of_two() };
                self.take_stack(size, min_size, wanted.min(max_align).max(align), rule, group);
            }
            _ => {}
        }
        if before != self.progress(group) {
            trace::note(Use::Rule(rule));
        }
        group.parts == 0
    }

    fn progress(&self, group: &Group) -> Progress {
        let Group { ty, parts, passing, mirrors, .. } = *group;
        Progress { ty, parts, passing, mirrors, used: self.done.used }
    }

    /// Places as many parts as there are free registers for. Each takes the shadow at its index too.
    fn take_registers(&mut self, regs: &[Reg], shadows: &[Reg], rule: &Rule, group: &mut Group) {
        for (index, &reg) in regs.iter().enumerate().skip(self.done.taken(self.target, regs)) {
            if group.parts == 0 {
                break;
            }
            let shadow = shadows.get(index).copied();
            self.done.used |= self.target.units(reg) | shadow.map_or(0, |shadow| self.target.units(shadow));
            let mirror = shadow.filter(|_| group.mirrors);
            let location = Location::Reg(reg);
            self.done.pieces.push(Piece { ty: group.ty, share: group.share, location, mirror, source: rule.source });
            group.parts -= 1;
            group.is_whole = false;
            // A register can hold only the address of a `byval`.
            if group.param.by_value.is_some() {
                group.passing = Passing::Indirect;
            }
        }
    }

    /// Places the first words of a `byval`, and leaves it with the other bytes.
    fn take_registers_for_bytes(&mut self, regs: &[Reg], rule: &Rule, group: &mut Group) {
        for &reg in &regs[self.done.taken(self.target, regs)..] {
            let Some(left @ 1..) = group.param.by_value else { return };
            self.done.used |= self.target.units(reg);
            let location = Location::Reg(reg);
            self.done.pieces.push(Piece {
                ty: group.ty,
                share: group.share,
                location,
                mirror: None,
                source: rule.source,
            });
            group.param.by_value = Some(left.saturating_sub(group.ty.bytes()));
            group.parts = u32::from(left > group.ty.bytes());
            group.is_whole = false;
            group.passing = Passing::Copied;
        }
    }

    /// Places all remaining parts side by side, in at least `min_size` bytes and a multiple of `slot`.
    fn take_stack(&mut self, slot: u32, min_size: u32, align: u32, rule: &Rule, group: &mut Group) {
        let start = self.done.stack_size.next_multiple_of(align);
        let stride = group.ty.bytes().next_power_of_two();
        let size = group.param.by_value.unwrap_or(stride * group.parts).max(min_size).next_multiple_of(slot);
        // A lone value lies where the low part of a number that filled its space would.
        let is_lone = group.param.by_value.is_none() && group.parts == 1;
        let padding = if is_lone { self.target.machine.data_order.position(0, stride, size) } else { 0 };
        let piece = |part| Piece {
            ty: group.ty,
            share: group.share,
            location: Location::Stack(start + padding + part * stride),
            mirror: None,
            source: rule.source,
        };
        self.done.pieces.extend((0..group.parts).map(piece));
        if group.param.by_value.is_some() {
            group.passing = Passing::Copied;
        }
        self.done.stack_size = start.saturating_add(size).min(MAX_STACK_SIZE);
        self.done.stack_align = self.done.stack_align.max(align);
        group.parts = 0;
    }

    fn holds(&self, test: Test, group: &Group) -> bool {
        match test {
            Test::Type(types) => types.contains(&group.ty),
            Test::VectorUpTo(bits) => group.ty.is_vector() && group.ty.bits() <= bits,
            Test::FloatLanes(bits) => {
                group.ty.is_vector() && group.ty.element().is_float() && group.ty.element_bits() == bits
            }
            Test::VectorOf(types) => group.ty.is_vector() && types.contains(&group.ty.element()),
            Test::Lanes(count) => group.ty.lanes() == Some(count),
            Test::UnevenLanes => group.ty.lanes().is_some_and(|lanes| !lanes.is_power_of_two()),
            Test::WiderThan(bits) => group.ty.bits() * group.parts > bits,
            Test::Aligned(bytes) => group.param.align >= bytes,
            Test::Group => group.parts > 1,
            Test::Array => group.param.in_array,
            Test::Unnamed => group.param.unnamed,
            Test::VariadicFunction => self.variadic,
            Test::NoneOverflowed => (0..self.done.places.len()).all(|earlier| {
                let (passing, pieces) = self.done.of(earlier);
                passing == Passing::Copied || pieces.iter().all(|piece| matches!(piece.location, Location::Reg(_)))
            }),
            Test::ByVal => group.param.by_value.is_some(),
            Test::StructReturn => group.param.struct_return,
            Test::Features(needs) => self.target.features.has_all(needs),
            Test::Nest => group.param.nest,
            Test::Extended => group.param.extension != Extension::Any,
        }
    }
}
