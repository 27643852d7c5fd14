//! Tries a claim on values at the edges.

use super::claim::{Claim, Range, Variable};
use tablesmith_isa::meaning::Kind;
use tablesmith_isa::meaning::extended::spelt_out;
use tablesmith_isa::meaning::float::{EXTENDED_BITS, Format};
use tablesmith_isa::types::Type;

/// Enough to meet each pair of the commonest edges, and few enough to keep a build quick.
const ROUNDS: usize = 128;

/// The library takes the first of many guesses that passes, so a near miss must not.
const LONG_ROUNDS: usize = 1024;

/// So many bits can be gone through in less time than a solver may take over them.
const MAX_COUNTED_BITS: u32 = 16;

/// The same numbers on every run, so that a description always gets the same messages.
struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        // Knuth's MMIX generator, whose low bits are poor by themselves.
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 ^ self.0 >> 32
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() >> 16) as usize % limit
    }

    fn any(&mut self) -> u128 {
        u128::from(self.next()) << 64 | u128::from(self.next())
    }

    fn one_of(&mut self, values: &[u128]) -> u128 {
        values[self.below(values.len())]
    }

    fn integer(&mut self, bits: u32) -> u128 {
        let sign = 1 << (bits - 1);
        match self.below(8) {
            0 | 1 => self.one_of(&[0, 0, 1, 2, u128::MAX, sign, sign - 1]),
            // A count for a shift.
            2 | 3 => self.below(bits as usize) as u128,
            4 => {
                let power = self.one_of(&[1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 63, 1 << 64]);
                self.one_of(&[power, power - 1, power.wrapping_neg()])
            }
            5 => self.any() >> self.below(u128::BITS as usize),
            _ => self.any(),
        }
    }

    fn float(&mut self, format: Format) -> u128 {
        let one = format.power_of_two(0);
        let unit = 1 << format.fraction;
        let magnitude = match self.below(4) {
            0 => self.one_of(&[
                0,
                0,
                1,
                unit,
                format.infinity() - 1,
                format.infinity(),
                format.infinity() + 1,
                format.nan(),
            ]),
            // Halves and quarters show how it rounds.
            1 => one - unit + self.below(16) as u128 * (unit / 4),
            2 => format.power_of_two(self.below(66) as u32) + self.any() % unit * self.below(2) as u128,
            _ => self.any() % format.sign(),
        };
        magnitude | self.one_of(&[0, format.sign()])
    }

    fn of_type(&mut self, ty: Type) -> u128 {
        if ty == Type::F80 {
            return Format::of(EXTENDED_BITS - 1).map_or(0, |format| spelt_out(self.float(format)));
        }
        let bits = ty.element_bits();
        let format = Format::of(bits).filter(|_| ty.is_float());
        (0..ty.lanes().unwrap_or(1)).fold(0, |lower, lane| {
            let own = if let Some(format) = format { self.float(format) } else { self.integer(bits) };
            lower | (own & u128::MAX >> (u128::BITS - bits)) << (lane * bits)
        })
    }

    fn value(&mut self, variable: &Variable, earlier: &[u128]) -> u128 {
        match &variable.range {
            Range::Listed(members) if !members.is_empty() => {
                let any = self.below(members.len());
                let index = self.one_of(&[0, members.len() - 1, any, any, any, any].map(|index| index as u128));
                members[index as usize] as u128
            }
            // Comparisons tell apart values that are equal, or nearly so.
            Range::Edges(_) if !earlier.is_empty() && self.below(4) == 0 => {
                self.one_of(earlier).wrapping_add(self.one_of(&[0, 0, 1, u128::MAX]))
            }
            Range::Edges(ty) => self.of_type(*ty),
            _ => self.any(),
        }
    }
}

/// A value for each variable, for which the claim is false.
pub(crate) fn counterexample(claim: &Claim) -> Option<Vec<u128>> {
    search(claim, ROUNDS, |_, _| {})
}

pub(super) fn passes_long_trial(claim: &Claim) -> bool {
    let having = |is_kind: fn(&Range) -> bool| {
        Vec::from_iter((0..claim.variables.len()).filter(|&index| is_kind(&claim.variables[index].range)))
    };
    let values = having(|range| matches!(range, Range::Edges(_)));
    let immediates = having(|range| matches!(range, Range::Listed(_)));
    // Only a value that is an immediate tells "less" from "less or equal" there, and chance seldom draws one.
    let meet_immediate = |dice: &mut Dice, inputs: &mut [u128]| {
        if !values.is_empty() && !immediates.is_empty() && dice.below(2) == 0 {
            let near =
                inputs[immediates[dice.below(immediates.len())]].wrapping_add(dice.one_of(&[0, 0, 1, u128::MAX]));
            inputs[values[dice.below(values.len())]] = near;
        }
    };
    !claim.formula.is(claim.given, 0) && search(claim, LONG_ROUNDS, meet_immediate).is_none()
}

/// `adjust` may change the values of each round.
fn search(claim: &Claim, rounds: usize, adjust: impl Fn(&mut Dice, &mut [u128])) -> Option<Vec<u128>> {
    if claim.is_evident() {
        return None;
    }
    let needed = claim.needed();
    let mut dice = Dice(0);
    let mut inputs = Vec::new();
    let mut telling = Vec::new();
    let mut values = Vec::new();
    for _ in 0..rounds {
        inputs.clear();
        telling.clear();
        for variable in &claim.variables {
            let value = dice.value(variable, &telling);
            inputs.push(value);
            if !matches!(variable.range, Range::Noise) {
                telling.push(value);
            }
        }
        adjust(&mut dice, &mut inputs);
        claim.formula.evaluate(&needed, &inputs, &mut values);
        if claim.failing(&values).is_some() {
            return Some(inputs);
        }
    }
    None
}

/// Tries all values of a claim whose variables have few bits in all. The error has some for which it is false.
pub(crate) fn on_all_values(claim: &Claim) -> Option<Result<(), Vec<u128>>> {
    let needed = claim.needed();
    let variable = |&id| {
        if let Kind::Input(index) = claim.formula[id].kind { Some((index, claim.formula.bits(id))) } else { None }
    };
    let variables: Vec<_> = needed.iter().filter_map(variable).collect();
    let all_bits =
        Some(variables.iter().map(|variable| variable.1).sum::<u32>()).filter(|&bits| bits <= MAX_COUNTED_BITS)?;
    let mut inputs = vec![0; claim.variables.len()];
    let mut values = Vec::new();
    for mut digits in 0..1 << all_bits {
        for &(index, bits) in &variables {
            inputs[index as usize] = digits % (1 << bits);
            digits >>= bits;
        }
        claim.formula.evaluate(&needed, &inputs, &mut values);
        if claim.failing(&values).is_some() {
            return Some(Err(inputs));
        }
    }
    Some(Ok(()))
}
