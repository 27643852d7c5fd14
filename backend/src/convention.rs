//! Runs the rules of a convention over a signature.

use crate::ir::{Extension, Param, Type};
use crate::tables::trace::{self, Use};
use crate::tables::{Convention, Reg, Rule, RuleKind, Tables, Test, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Location {
    Reg(Reg),
    /// Bytes above the stack pointer at the call.
    Stack(u32),
}

/// One register's or one slot's worth of a value.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub ty: Type,
    pub location: Location,
    /// A second register that gets the same bits.
    pub mirror: Option<Reg>,
    /// The `.td` line of the rule that placed it.
    pub source: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Direct,
    /// The one piece is the address of a copy.
    Indirect,
    /// The one piece is where the bytes of a `byval` go.
    Copied,
}

#[derive(Default)]
pub(crate) struct Assignment {
    /// For each parameter.
    pub places: SmallVec<[(Passing, List); 8]>,
    pub pieces: SmallVec<[Piece; 8]>,
    pub stack_size: u32,
    pub stack_align: u32,
    pub used: Units,
}

impl Assignment {
    pub fn of(&self, param: usize) -> (Passing, &[Piece]) {
        (self.places[param].0, &self.pieces[self.places[param].1.range()])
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
    /// The type of its parts, and how many are still to place.
    ty: Type,
    parts: u32,
    is_whole: bool,
    passing: Passing,
    mirrors: bool,
}

struct Assigner<'a> {
    target: &'a Tables,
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
    Assigner { target, variadic, done }.run(convention.arguments, convention.groups_arrays, params)
}

/// Where the results go, or `None` if they must be returned through memory.
pub(crate) fn results(target: &Tables, convention: &Convention, params: &[Param]) -> Option<Assignment> {
    let assigner = Assigner { target, variadic: false, done: Assignment::default() };
    let done = assigner.run(convention.results, convention.groups_arrays, params).ok()?;
    (done.stack_size == 0 && done.places.iter().all(|place| place.0 == Passing::Direct)).then_some(done)
}

impl Assigner<'_> {
    fn run(mut self, rules: &'static [Rule], groups_arrays: bool, mut params: &[Param]) -> Result<Assignment, Type> {
        while let Some(&param) = params.first() {
            let is_array =
                groups_arrays && (self.target.home(param.ty).is_some() || !param.ty.is_int() && param.ty.bits() <= 128);
            let members = if is_array { param.elements } else { 1 };
            let mut group = Group {
                param,
                members,
                bits: param.ty.bits(),
                ty: param.ty,
                parts: members,
                is_whole: true,
                passing: Passing::Direct,
                mirrors: false,
            };
            let first = self.done.pieces.len();
            // Elsewhere `long double` has another format, so the library would give wrong results.
            if group.ty.element() == Type::F80 && self.target.home(Type::F80).is_none() {
                return Err(param.ty);
            }
            // The rules see a type as the source has it, and failing that as registers can hold it.
            if !self.apply(rules, &mut group) {
                // No platform passes these as plain integers, so a guess would be wrong.
                if matches!(group.ty.element(), Type::F16 | Type::F80) {
                    return Err(param.ty);
                }
                let legal = self.legal_part(group.ty);
                group.convert(legal);
                if !self.apply(rules, &mut group) {
                    return Err(param.ty);
                }
            }
            let each = (self.done.pieces.len() - first) / members as usize;
            let places =
                (0..members as usize).map(|member| List::new(first + member * each, first + (member + 1) * each));
            self.done.places.extend(places.map(|pieces| (group.passing, pieces)));
            params = &params[members as usize..];
        }
        Ok(self.done)
    }

    fn legal_part(&self, ty: Type) -> Type {
        let chunk = ty.with_lanes(Some(128 / ty.element_bits().min(128)));
        match ty.is_vector() && self.target.home(chunk).is_some() {
            true => chunk,
            false => Type::int(ty.bits().next_power_of_two().clamp(8, self.target.word().bits())),
        }
    }

    /// Says whether the rules place all that is left of the group.
    fn apply(&mut self, rules: &'static [Rule], group: &mut Group) -> bool {
        rules.iter().any(|rule| self.apply_one(rule, group))
    }

    fn apply_one(&mut self, rule: &'static Rule, group: &mut Group) -> bool {
        let target = self.target;
        let (home, is_legal) = (target.home(group.ty), target.home(group.ty).is_some());
        let fits = |regs: &[Reg]| {
            home.zip(regs.first()).is_some_and(|(class, &reg)| target.class(class).members.contains(reg))
        };
        let before = (group.ty, group.parts, group.passing, group.mirrors, self.done.used);
        match rule.kind {
            RuleKind::If(test, rules) => return self.holds(test, group) && self.apply(rules, group),
            RuleKind::Unless(test, rules) => return !self.holds(test, group) && self.apply(rules, group),
            RuleKind::Promote(ty) if group.ty.is_int() && group.ty.bits() < ty.bits() => {
                (group.ty, group.bits) = (ty, ty.bits() * (group.parts / group.members).max(1))
            }
            RuleKind::Convert(ty) => group.convert(ty),
            RuleKind::Indirect if group.members == 1 => {
                (group.ty, group.parts, group.passing) = (target.pointer, 1, Passing::Indirect);
                group.bits = target.pointer.bits();
                group.param = Param { unnamed: group.param.unnamed, ..Param::new(target.pointer) };
            }
            RuleKind::Registers { regs, shadows }
                if fits(regs) && regs.len() - self.done.taken(target, regs) >= group.parts as usize =>
            {
                self.take_registers(regs, shadows, rule, group);
            }
            RuleKind::SomeRegisters(regs) if fits(regs) => self.take_registers(regs, &[], rule, group),
            RuleKind::AlignRegisters(regs, multiple) => {
                let skipped = self.done.taken(target, regs).next_multiple_of(multiple.into()).min(regs.len());
                self.done.used |= target.units_of(&regs[..skipped]);
            }
            RuleKind::Exhaust(regs) if is_legal => self.done.used |= target.units_of(regs),
            RuleKind::MirrorInShadow => group.mirrors = true,
            RuleKind::Stack { size, min_size, align, max_align } if is_legal => {
                let wanted = if group.is_whole { group.param.align } else { group.ty.bytes().next_power_of_two() };
                self.take_stack(size, min_size, wanted.min(max_align).max(align), rule, group);
            }
            _ => {}
        }
        if before != (group.ty, group.parts, group.passing, group.mirrors, self.done.used) {
            trace::note(Use::Rule(rule));
        }
        group.parts == 0
    }

    fn take_registers(&mut self, regs: &[Reg], shadows: &[Reg], rule: &Rule, group: &mut Group) {
        for (index, &reg) in regs.iter().enumerate().skip(self.done.taken(self.target, regs)) {
            if group.parts == 0 {
                break;
            }
            let shadow = shadows.get(index).copied();
            self.done.used |= self.target.units(reg) | shadow.map_or(0, |shadow| self.target.units(shadow));
            let (location, mirror) = (Location::Reg(reg), shadow.filter(|_| group.mirrors));
            self.done.pieces.push(Piece { ty: group.ty, location, mirror, source: rule.source });
            (group.parts, group.is_whole) = (group.parts - 1, false);
            if group.param.by_value.is_some() {
                group.passing = Passing::Indirect;
            }
        }
    }

    fn take_stack(&mut self, slot: u32, min_size: u32, align: u32, rule: &Rule, group: &mut Group) {
        let (start, stride) = (self.done.stack_size.next_multiple_of(align), group.ty.bytes().next_power_of_two());
        let piece = |part| Piece {
            ty: group.ty,
            location: Location::Stack(start + part * stride),
            mirror: None,
            source: rule.source,
        };
        self.done.pieces.extend((0..group.parts).map(piece));
        if group.param.by_value.is_some() {
            group.passing = Passing::Copied;
        }
        let size = group.param.by_value.unwrap_or(stride * group.parts).max(min_size);
        self.done.stack_size = start.saturating_add(size.next_multiple_of(slot)).min(1 << 31);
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
            Test::WiderThan(bits) => group.ty.bits() * group.parts > bits,
            Test::Aligned(bytes) => group.param.align >= bytes,
            Test::Group => group.parts > 1,
            Test::Unnamed => group.param.unnamed,
            Test::VariadicFunction => self.variadic,
            Test::ByVal => group.param.by_value.is_some(),
            Test::StructReturn => group.param.struct_return,
            Test::Nest => group.param.nest,
            Test::Extended => group.param.extension != Extension::Any,
        }
    }
}

impl Group {
    fn convert(&mut self, ty: Type) {
        if self.is_whole {
            (self.ty, self.parts) = (ty, self.bits.div_ceil(ty.bits()) * self.members);
        }
    }
}
