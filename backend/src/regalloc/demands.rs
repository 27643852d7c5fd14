//! Where calls and other instructions need or destroy particular registers.

use super::lives::Lives;
use super::position::Segment;
use crate::mir::{Operand, VReg, Virtual};
use crate::tables::{Constraint, Role, Tables, Units};

/// The most demands in one segment that are looked at. More are taken to want all that any does, and often.
const MAX_DEMANDS: usize = 64;

/// Sums over a position and all that follow it.
#[derive(Clone, Copy, Default)]
struct Totals {
    /// How often the calls run.
    calls: f64,
    demands: u32,
}

/// Registers that an instruction other than a call needs.
#[derive(Clone, Copy)]
struct Demand {
    units: Units,
    position: u32,
    frequency: f32,
    /// The input that is fixed to them, and whether they still hold it afterwards.
    input: Option<VReg>,
    is_kept: bool,
}

#[derive(Default)]
pub(super) struct Demands {
    /// What any call of the function destroys.
    pub call_clobbers: Units,
    /// What any of the demands wants.
    demanded: Units,
    totals: Vec<Totals>,
    /// From the last to the first.
    list: Vec<Demand>,
    calls: f64,
    /// The totals from this position on are known.
    known: u32,
}

impl Demands {
    /// Starts on a function. Its calls and demands must then be added from the last to the first.
    pub fn reset(&mut self, end: u32) {
        self.call_clobbers = 0;
        self.demanded = 0;
        self.calls = 0.0;
        self.list.clear();
        self.known = end + 2;
        // Each is written before it is read.
        self.totals.resize(self.totals.len().max(self.known as usize), Totals::default());
    }

    /// Says that all from a position on has been added.
    #[inline]
    pub fn complete(&mut self, from: u32) {
        let totals = Totals { calls: self.calls, demands: self.list.len() as u32 };
        self.totals[from as usize..self.known as usize].fill(totals);
        self.known = from;
    }

    #[inline]
    pub fn add_call(&mut self, clobbers: Units, position: u32, frequency: f32) {
        self.complete(position + 1);
        self.calls += f64::from(frequency);
        self.call_clobbers |= clobbers;
    }

    pub fn add(&mut self, operands: &[Operand], clobbers: Units, position: u32, frequency: f32, target: &Tables) {
        self.complete(position + 1);
        let fixed = operands.iter().filter_map(|operand| match *operand {
            Operand::Virtual(Virtual { vreg, role, constraint: Constraint::Fixed(reg), .. }) => {
                Some((target.units(reg), (role == Role::Use).then_some(vreg)))
            }
            _ => None,
        });
        let results = fixed.clone().filter(|(_, input)| input.is_none());
        let destroyed = results.fold(clobbers, |all, (units, _)| all | units);
        let mut others = destroyed;
        for (units, input) in fixed.filter(|(_, input)| input.is_some()) {
            self.list.push(Demand { units, position, frequency, input, is_kept: units & destroyed == 0 });
            self.demanded |= units;
            others &= !units;
        }
        if others != 0 {
            self.list.push(Demand { units: others, position, frequency, input: None, is_kept: false });
            self.demanded |= others;
        }
    }

    /// How often a call runs while the segments are live, leaving aside one that only ends or starts a segment.
    #[inline(always)]
    pub fn calls_within(&self, segments: &[Segment]) -> f32 {
        let calls_from = |position: u32| self.totals[position as usize].calls;
        let within = |segment: &Segment| calls_from(segment.start + 1) - calls_from(segment.end);
        segments.iter().map(within).sum::<f64>() as f32
    }

    /// Whether a call comes before a position, in the order of the blocks.
    pub fn has_call_before(&self, position: u32) -> bool {
        self.totals[0].calls > self.totals[position as usize].calls
    }

    /// The registers out of which a web would have to move, somewhere in these segments of it.
    #[inline(always)]
    pub fn units_against(&self, root: VReg, segments: &[Segment], lives: &Lives) -> Units {
        let mut all = 0;
        self.each_against(root, segments, lives, |units, _| all |= units);
        all
    }

    /// How often it would have to move out of one register.
    #[inline]
    pub fn frequency_against(&self, root: VReg, segments: &[Segment], lives: &Lives, own: Units) -> f32 {
        let mut sum = 0.0;
        self.each_against(root, segments, lives, |units, frequency| {
            sum += if units & own != 0 { frequency } else { 0.0 };
        });
        sum
    }

    #[inline(always)]
    fn each_against(&self, root: VReg, segments: &[Segment], lives: &Lives, mut each: impl FnMut(Units, f32)) {
        let from = |position: u32| self.totals[position as usize].demands as usize;
        for segment in segments {
            // The instruction at which it dies counts too. If that position starts a block, it demands nothing.
            let within = from(segment.end + 1)..from(segment.start + 1);
            if within.is_empty() {
                continue;
            }
            if within.len() > MAX_DEMANDS {
                each(self.demanded, f32::MAX);
                continue;
            }
            for demand in &self.list[within] {
                let is_own = demand.input.is_some_and(|input| lives.root(input) == root);
                if !(is_own && (demand.is_kept || demand.position == segment.end)) {
                    each(demand.units, demand.frequency);
                }
            }
        }
    }
}

/// The registers to which any of these operands are fixed.
#[inline]
pub(crate) fn fixed_units(operands: &[Operand], target: &Tables) -> Units {
    operands.iter().fold(0, |all, operand| match *operand {
        Operand::Virtual(Virtual { constraint: Constraint::Fixed(reg), .. }) => all | target.units(reg),
        _ => all,
    })
}
