//! The legal values in which an operand travels, and the conversions to and from them.

use crate::ir::{Op, Type, Value};
use crate::legalize::legalizer::{Legalizer, Values};
use crate::tables::{ClassId, Constraint, Reg, Tables};

/// The most registers of a class that one integer may take. The template can name only the first.
const MAX_PIECES: u32 = 2;

#[derive(Clone)]
pub(super) struct Carrier {
    /// The type of each piece, and the class that holds that type.
    pub ty: Type,
    pub home: ClassId,
    /// A class or a register for each piece, the lowest bits first.
    pub places: Vec<Constraint>,
}

/// Each type that a class or a register can hold, but for `i1`, of which a template knows nothing.
fn held_in(target: &Tables, place: Constraint) -> impl Iterator<Item = Carrier> {
    let member = match place {
        Constraint::Class(class) => target.class(class).members.iter().next(),
        // The moves of the class of pointers serve it, though it need be no member.
        Constraint::Fixed(reg) if reg == target.frame.stack_pointer => {
            target.class(target.pointer_class()).members.iter().next()
        }
        Constraint::Fixed(reg) => Some(reg),
        _ => None,
    };
    Type::all_named().filter(|&ty| ty != Type::I1).filter_map(move |ty| {
        let home = target.home(ty)?;
        target.class(home).members.contains(member?).then(|| Carrier { ty, home, places: vec![place] })
    })
}

impl Carrier {
    /// A class in memory holds floats by their values, so it cannot carry the bits of anything else.
    pub fn check(&self, target: &Tables, ty: Type) -> Result<(), String> {
        let is_float = |ty: Type| ty.is_float() && !ty.is_vector();
        if !target.class(self.home).lives_in_memory() || ty == self.ty || is_float(ty) && is_float(self.ty) {
            return Ok(());
        }
        Err(format!("a `{ty}` cannot be tied to a `{}`", self.ty))
    }

    /// The best one of some places for the whole of a type.
    fn whole(target: &Tables, ty: Type, places: &[Constraint]) -> Option<Self> {
        let fits = |carrier: &Self| ty.bits() <= carrier.ty.bits() && carrier.check(target, ty).is_ok();
        let all = places.iter().flat_map(|&place| held_in(target, place)).filter(fits);
        all.min_by_key(|carrier| (carrier.ty != ty, carrier.ty.bits(), carrier.ty.is_vector() != ty.is_vector()))
    }

    /// The widest integers of some places, as many as a type needs, if that is at most `most`.
    fn split(target: &Tables, ty: Type, places: &[Constraint], most: u32) -> Option<(Self, usize)> {
        let integers = places.iter().flat_map(|&place| held_in(target, place)).filter(|carrier| carrier.ty.is_int());
        let widest = integers.max_by_key(|carrier| carrier.ty.bits())?;
        let count = ty.bits().div_ceil(widest.ty.bits());
        (count <= most).then_some((widest, count as usize))
    }

    pub fn in_classes(target: &Tables, ty: Type, classes: &[ClassId]) -> Option<Self> {
        let places: Vec<_> = classes.iter().map(|&class| Constraint::Class(class)).collect();
        Self::whole(target, ty, &places).or_else(|| {
            let (piece, count) = Self::split(target, ty, &places, MAX_PIECES)?;
            Some(Self { places: piece.places.repeat(count), ..piece })
        })
    }

    /// In the first register, or one that starts where it does. What does not fit goes on in the others.
    pub fn in_registers(target: &Tables, ty: Type, regs: &[Reg]) -> Option<Self> {
        let starts = |whole: Reg, part: Reg| whole == part || target.register(whole).parts.first() == Some(&part);
        let family = target.all_registers().filter(|&other| starts(other, regs[0]) || starts(regs[0], other));
        let places: Vec<_> = family.map(Constraint::Fixed).collect();
        Self::whole(target, ty, &places).or_else(|| {
            let (piece, count) = Self::split(target, ty, &[Constraint::Fixed(regs[0])], regs.len() as u32)?;
            Some(Self { places: regs[..count].iter().map(|&reg| Constraint::Fixed(reg)).collect(), ..piece })
        })
    }
}

impl Legalizer<'_> {
    /// A float of another width by its value. A class in memory holds one kind of number, whatever the operand is.
    fn convert_float(&mut self, value: Value, to: Type) -> Value {
        match self.function.ty(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.emit(Op::Fpext, to, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Op::Fptrunc, to, &[value]),
        }
    }

    /// An input as its pieces, in the order that they have in memory.
    pub(super) fn in_carrier(&mut self, value: Value, carrier: &Carrier) -> Values {
        let ty = self.function.ty(value);
        let word = self.target.word();
        let count = carrier.places.len() as u32;
        let widens = self.target.prefers_sign_extension && self.target.home(word) == Some(carrier.home);
        let pieces = if self.target.class(carrier.home).lives_in_memory() {
            smallvec::smallvec![self.convert_float(value, carrier.ty)]
        } else if widens && ty == Type::I32 {
            // Templates for such a target count on the form that its instructions leave.
            smallvec::smallvec![self.resize(value, word, Op::Sext); count as usize]
        } else if count == 1 && ty.bits() == carrier.ty.bits() {
            smallvec::smallvec![self.bitcast(value, carrier.ty)]
        } else {
            let bits = self.bitcast(value, ty.as_int());
            let whole = self.resize(bits, Type::int(carrier.ty.bits() * count), Op::Zext);
            let piece = |index| self.bit_field(whole, index * carrier.ty.bits(), carrier.ty);
            let mut pieces: Values = (0..count).map(piece).collect();
            self.byte_order().reorder(&mut pieces);
            pieces
        };
        pieces.into_iter().map(|piece| self.operand(piece)).collect()
    }

    /// The output of a type that some pieces carry.
    pub(super) fn out_of_carrier(&mut self, pieces: &[Value], ty: Type) -> Value {
        let carried = self.function.ty(pieces[0]);
        match (pieces, self.target.home(carried)) {
            (&[only], Some(home)) if self.target.class(home).lives_in_memory() => self.convert_float(only, ty),
            (&[only], _) if carried.bits() == ty.bits() => self.bitcast(only, ty),
            _ => {
                let mut pieces = Values::from_slice(pieces);
                self.byte_order().reorder(&mut pieces);
                let whole = self.join_bits(&pieces);
                self.bit_field(whole, 0, ty)
            }
        }
    }
}
