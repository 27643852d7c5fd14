//! Multiplies vectors whose lanes are only extended by the operations that take them at half the width.

use super::legalizer::Legalizer;
use super::parts::VECTOR_BITS;
use crate::ir::{Inst, Op, Type, Value};

/// Where the narrow lanes of a factor are.
#[derive(Clone, Copy)]
enum Lanes {
    /// In the low or the high half of a vector.
    Low(Value),
    High(Value),
    /// Each is the low bits of a scalar.
    All(Value),
    Constant(i64),
    /// They are the low bits of the wide ones.
    Within(Value),
}

#[derive(Clone, Copy)]
struct Factor {
    lanes: Lanes,
    /// Whether extending those by their sign gives the factor, and whether extending them by zeros does.
    is_extended: [bool; 2],
}

/// By the kind of extension, and then by the half.
const PRODUCTS: [[Op; 2]; 2] = [[Op::SmulLow, Op::SmulHigh], [Op::UmulLow, Op::UmulHigh]];

impl Legalizer<'_> {
    /// A `mul` of vectors as a long product, if the target has one that serves.
    pub fn long_product(&mut self, product: &Inst) -> Option<Value> {
        let ty = Some(product.ty).filter(|ty| ty.bits() == VECTOR_BITS && ty.element_bits() > u8::BITS)?;
        let short = Type::int(ty.element_bits() / 2).with_lanes(ty.lanes().map(|lanes| 2 * lanes));
        let factors = [self.factor(product.args[0], short)?, self.factor(product.args[1], short)?];
        let serves = |&kind: &usize| {
            factors.iter().all(|factor| factor.is_extended[kind])
                && PRODUCTS[kind].iter().all(|&op| self.target.legality.allows(op, ty, short))
        };
        let kind = (0..2).find(serves)?;
        let has = |is_it: fn(&Lanes) -> bool| factors.iter().any(|factor| is_it(&factor.lanes));
        let has_low = has(|lanes| matches!(lanes, Lanes::Low(_)));
        let has_high = has(|lanes| matches!(lanes, Lanes::High(_)));
        // Beside a plain product, it must save an extension and cost no narrowing.
        if self.has(Op::Mul, ty) && (!has_low && !has_high || has(|lanes| matches!(lanes, Lanes::Within(_)))) {
            return None;
        }
        let is_high = has_high && !has_low;
        let [a, b] = factors.map(|factor| self.narrow_factor(factor.lanes, short, is_high));
        Some(self.emit(PRODUCTS[kind][usize::from(is_high)], ty, &[a?, b?]))
    }

    /// A vector that has some lanes in one of its halves.
    fn narrow_factor(&mut self, lanes: Lanes, short: Type, is_high: bool) -> Option<Value> {
        Some(match lanes {
            Lanes::High(vector) if !is_high => {
                let slid = self.slide(vector, vector, short.bytes() / 2)?;
                self.bitcast(slid, short)
            }
            Lanes::Low(vector) | Lanes::High(vector) => self.bitcast(vector, short),
            Lanes::All(scalar) => {
                let lane = self.resize(scalar, short.element(), Op::Zext);
                self.vector(short, &vec![lane; short.lanes()? as usize])
            }
            Lanes::Constant(number) => self.constant(short, number),
            Lanes::Within(_) if !self.has(Op::UnzipEven, short) => return None,
            Lanes::Within(vector) => {
                let halves = self.bitcast(vector, short);
                self.binary(Op::UnzipEven, halves, halves)
            }
        })
    }

    /// The value behind any cast.
    fn uncast(&self, value: Value) -> Inst {
        let inst = self.function.insts[value];
        if inst.op == Op::Bitcast { self.function.insts[inst.args[0]] } else { inst }
    }

    fn factor(&self, value: Value, short: Type) -> Option<Factor> {
        let inst = self.function.insts[value];
        let source = inst.args[0];
        let half = short.element_bits();
        let (lanes, is_extended) = match inst.op {
            Op::SextLow | Op::ZextLow if self.function.ty(source) == short => {
                let slid = self.uncast(source);
                let is_high =
                    slid.op == Op::Slide && self.function.as_const(slid.args[2]) == Some((short.bytes() / 2).into());
                let lanes = if is_high { Lanes::High(slid.args[0]) } else { Lanes::Low(source) };
                let has_clear_sign = self.function.insts[source].op == Op::ZextLow
                    || is_high && self.uncast(slid.args[0]).op == Op::ZextLow && self.uncast(slid.args[0]).ty == short;
                (lanes, [inst.op == Op::SextLow || has_clear_sign, inst.op == Op::ZextLow])
            }
            Op::Bitcast => return self.interleaved_factor(&self.function.insts[source], short),
            Op::Const => {
                let fits = [short.element().normalize(inst.imm) == inst.imm, inst.imm >> half == 0];
                (Lanes::Constant(inst.imm), fits)
            }
            Op::Splat => (Lanes::All(source), self.fits_half(&self.function.insts[source], half)),
            _ => (Lanes::Within(value), self.fits_half(&inst, half)),
        };
        Some(Factor { lanes, is_extended })
    }

    /// The extension that a target without one makes by interleaving lanes with their upper halves.
    fn interleaved_factor(&self, zip: &Inst, short: Type) -> Option<Factor> {
        if !matches!(zip.op, Op::ZipLow | Op::ZipHigh) || zip.ty != short {
            return None;
        }
        let [source, upper, _] = zip.args;
        let signs = &self.function.insts[upper];
        let is_signed =
            signs.op == Op::LanesSgt && self.function.as_const(signs.args[0]) == Some(0) && signs.args[1] == source;
        let lanes = if zip.op == Op::ZipLow { Lanes::Low(source) } else { Lanes::High(source) };
        Some(Factor { lanes, is_extended: [is_signed, signs.as_const() == Some(0)] })
    }

    /// Whether a scalar or each lane is known to fit in so many bits, as a signed and as an unsigned number.
    pub fn fits_half(&self, inst: &Inst, half: u32) -> [bool; 2] {
        let width = inst.ty.element_bits();
        let constant = || self.function.as_const(inst.args[1]);
        let bits = match inst.op {
            Op::Sext | Op::Zext => self.function.ty(inst.args[0]).element_bits(),
            Op::Ashr | Op::Lshr | Op::LanesAshr | Op::LanesLshr => {
                constant().filter(|count| (0..width.into()).contains(count)).map_or(width, |count| width - count as u32)
            }
            Op::And => constant().map_or(width, |mask| i64::BITS - mask.leading_zeros()),
            _ => width,
        };
        let is_signed = matches!(inst.op, Op::Sext | Op::Ashr | Op::LanesAshr);
        [bits + u32::from(!is_signed) <= half, !is_signed && bits <= half]
    }
}
