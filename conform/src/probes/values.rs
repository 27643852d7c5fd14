//! What to put in the registers and the memory that an instruction reads.
//!
//! A register has no type, so the meaning is asked for hints: the widths that it cuts its inputs to, and whether it
//! rounds.

use super::map::Map;
use super::probe::Probe;
use crate::bits::mask;
use crate::values::integer;
use fastrand::Rng;
use tablesmith_backend::tables::Type;
use tablesmith_isa::meaning::extended::spelt_out;
use tablesmith_isa::meaning::float::{EXTENDED_BITS, Format};
use tablesmith_isa::meaning::{Kind, Location, NodeId, Source};

const LANE_WIDTHS: [u32; 4] = [8, 16, 32, 64];
/// Powers of two at which conversions change their ways: the ends of integers, and of the digits and the ranges of
/// floats.
#[rustfmt::skip]
const POWERS: [i32; 30] = [
    7, 8, 10, 11, 15, 16, 22, 23, 24, 30, 31, 32, 51, 52, 53, 62, 63, 64, 127, 128, 1023, 1024,
    -14, -15, -25, -126, -127, -150, -1023, -1075,
];

/// What all the rows of a probe go by.
pub struct Hints {
    /// A width is listed as often as it is to be drawn.
    widths: Vec<u32>,
    /// Of four rows, how many have floats.
    float_share: u8,
    /// The numbers of the instruction and of its meaning.
    numbers: Vec<u128>,
}

/// What stands above the lowest lane.
#[derive(Clone, Copy)]
enum Above {
    Lanes,
    Ones,
    Zeros,
    Sign,
}

/// Draws the values of one row. They have one width and kind, as an instruction's inputs tend to.
pub struct Values<'a> {
    hints: &'a Hints,
    width: u32,
    format: Option<Format>,
    above: Above,
    /// The lanes so far. Later ones are often equal or near, as comparisons and differences need.
    drawn: Vec<u128>,
}

impl Hints {
    pub fn of(map: &Map, probe: &Probe<'_>) -> Self {
        let mut hints = Self { widths: Vec::new(), float_share: 0, numbers: Vec::new() };
        let Some(step) = probe.steps.last() else {
            return Self { widths: LANE_WIDTHS.into(), ..hints };
        };
        let meaning = &step.subject.meaning;
        let formula = &meaning.formula;
        let is_data = |id: NodeId| match meaning.source_of(id) {
            Some(Source::Read(Location::State(_))) => false,
            Some(Source::Read(location)) => step.register(location).is_some(),
            source => matches!(source, Some(Source::Memory { .. })),
        };
        for node in formula.nodes() {
            match node.kind {
                Kind::Slice(_) if is_data(node.operands()[0]) => hints.widths.push(node.bits()),
                Kind::Float(_) | Kind::Exceptions(..) => hints.widths.extend([formula.bits(node.operands()[1]); 4]),
                _ => hints.widths.extend(node.operands().iter().filter(|&&id| is_data(id)).map(|&id| formula.bits(id))),
            }
            // Floats are compared by their sizes, which are all bits but one.
            if matches!(node.kind, Kind::Slice(_)) && node.bits() > u16::BITS {
                hints.widths.extend(Format::of(node.bits() + 1).map(|_| node.bits() + 1));
            }
        }
        hints.widths.retain(|width| LANE_WIDTHS.contains(width) || *width == u128::BITS);
        if hints.widths.is_empty() {
            hints.widths.extend(LANE_WIDTHS);
        }
        let target = map.target;
        let float_classes = Type::all_named().filter(|ty| ty.is_float()).filter_map(|ty| target.home(ty));
        let float_classes: Vec<_> = float_classes.map(|class| target.class(class).members).collect();
        let may_have_floats = probe.inputs().iter().any(|&reg| float_classes.iter().any(|all| all.contains(reg)));
        hints.float_share = if step.subject.rounds() { 3 } else { 2 * u8::from(may_have_floats) };
        let immediates = step.operands.iter().filter_map(|operand| operand.imm());
        hints.numbers = immediates.flat_map(|number| [number as u128; 2]).chain(step.subject.constants()).collect();
        hints
    }

    pub fn row(&self, rng: &mut Rng) -> Values<'_> {
        // One row in eight goes against the hints, which a wrong meaning gets wrong too.
        let widths = if rng.u8(0..8) == 0 { &LANE_WIDTHS[..] } else { &self.widths };
        let width = widths[rng.usize(..widths.len())];
        let format = Format::of(width).filter(|_| rng.u8(0..4) < self.float_share);
        Values { hints: self, width, format, above: Above::draw(format.is_some(), rng), drawn: Vec::new() }
    }
}

impl Above {
    fn draw(is_float: bool, rng: &mut Rng) -> Self {
        match rng.u8(0..8) {
            0..4 => Self::Lanes,
            4 => Self::Ones,
            // A narrow float may count only with ones above it.
            _ if is_float => Self::Ones,
            5 => Self::Zeros,
            _ => Self::Sign,
        }
    }
}

impl Values<'_> {
    pub fn draw(&mut self, bits: u32, rng: &mut Rng) -> u128 {
        let width = self.width;
        if bits == EXTENDED_BITS {
            return self.extended(rng);
        } else if bits < width {
            return integer(bits, rng);
        }
        let lowest = self.lane(rng);
        let upper = mask(bits) & !mask(width);
        let above = if rng.u8(0..16) == 0 { Above::draw(false, rng) } else { self.above };
        match above {
            Above::Lanes => (1..bits / width).fold(lowest, |all, lane| all | self.lane(rng) << (lane * width)),
            Above::Ones => lowest | upper,
            Above::Sign if lowest >> (width - 1) != 0 => lowest | upper,
            Above::Zeros | Above::Sign => lowest,
        }
    }

    /// An `f80` whose digit before the point is as its exponent says.
    fn extended(&mut self, rng: &mut Rng) -> u128 {
        let format = Format::of(EXTENDED_BITS - 1).expect("it is that of the other bits");
        spelt_out(self.number(EXTENDED_BITS - 1, Some(format), rng))
    }

    fn lane(&mut self, rng: &mut Rng) -> u128 {
        self.number(self.width, self.format, rng)
    }

    fn number(&mut self, width: u32, format: Option<Format>, rng: &mut Rng) -> u128 {
        let model = match rng.u8(0..8) {
            0 | 1 => rng.choice(&self.drawn).copied(),
            2 if format.is_none() => rng.choice(&self.hints.numbers).copied(),
            _ => None,
        };
        let lane = match (model, format) {
            (Some(model), format) => {
                let opposite = format.map_or(model.wrapping_neg(), |format| model ^ format.sign());
                let near = [model, model, opposite, !model, model.wrapping_add(1), model.wrapping_sub(1)];
                near[rng.usize(..near.len())]
            }
            (None, Some(format)) => float(format, rng),
            (None, None) => integer(width, rng),
        };
        self.drawn.push(lane & mask(width));
        lane & mask(width)
    }
}

/// The bits of a float of any kind, signalling NaNs and those with payloads included.
fn float(format: Format, rng: &mut Rng) -> u128 {
    let least_normal = 1 << format.fraction;
    let one = format.power_of_two(0);
    let infinity = format.infinity();
    let bias = (one >> format.fraction) as i32;
    let fraction = |rng: &mut Rng| match rng.u8(0..6) {
        0 => 0,
        1 => least_normal - 1,
        // Few digits make ties, and exact results.
        2 | 3 => rng.u128(..least_normal) & !mask(rng.u32(..format.fraction)),
        _ => rng.u128(..least_normal),
    };
    let at_power =
        |power: i32, rng: &mut Rng| ((power + bias).clamp(0, 2 * bias) as u128) << format.fraction | fraction(rng);
    #[rustfmt::skip]
    let edges = [
        0, 0, 1, least_normal - 1, least_normal, least_normal + 1, one - least_normal, one - 1, one, one + 1,
        infinity - 1, infinity, infinity, format.nan(),
    ];
    let size = match rng.u8(0..16) {
        0..6 => edges[rng.usize(..edges.len())],
        6 | 7 => infinity | fraction(rng),
        8 => fraction(rng),
        9..12 => at_power(rng.i32(-2..4), rng),
        12 | 13 => at_power(POWERS[rng.usize(..POWERS.len())], rng),
        // The product of two such is at an end of the range.
        14 => at_power(if rng.bool() { bias / 2 } else { -bias / 2 } + rng.i32(-1..=1), rng),
        _ => at_power(rng.i32(-bias..=bias), rng),
    };
    if rng.bool() { size | format.sign() } else { size }
}
