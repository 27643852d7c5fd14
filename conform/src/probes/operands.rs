//! Chooses the registers and the numbers of an instruction.

use super::map::Map;
use super::subject::Subject;
use fastrand::Rng;
use tablesmith_backend::tables::{Constraint, Immediate, OperandInfo, OperandKind, Reg, Term, Units};
use tablesmith_isa::meaning::Location;
use tablesmith_isa::operand::{Label, Operand, Symbol};

/// An immediate with no more members than this gets a probe for each.
const FEW: usize = 32;
/// A class starts with the registers that short encodings favour. Half of all choices are among so many.
const FAVOURED: usize = 6;
/// Numbers up to this size pick lanes, modes and the like, and so are drawn more often.
const SMALL: u64 = 4;

/// What an operand may be.
enum Domain {
    Registers(Vec<Reg>),
    /// All the members of an immediate, shuffled, to be taken in turn.
    Few(Vec<i64>),
    Many {
        range: &'static Immediate<'static>,
        edges: Vec<i64>,
        likely: Vec<i64>,
    },
    /// For a label or a symbol, the probe settles where it is.
    One(Operand),
    Tied(usize),
}

pub struct Chooser<'a> {
    map: &'a Map,
    subject: &'a Subject,
    domains: Vec<Domain>,
}

fn numbers(range: &'static Immediate<'static>, subject: &Subject, rng: &mut Rng) -> Domain {
    let mut edges = range.edge_members();
    if edges.len() <= FEW {
        rng.shuffle(&mut edges);
        return Domain::Few(edges);
    }
    let small = edges.iter().copied().filter(|edge| edge.unsigned_abs() <= SMALL * range.step.unsigned_abs());
    let named = subject.constants().map(|constant| constant as i64).filter(|&number| range.accepts(number));
    let likely = small.chain(named).chain([edges[0], edges[edges.len() - 1]]).collect();
    Domain::Many { range, edges, likely }
}

impl<'a> Chooser<'a> {
    pub fn new(map: &'a Map, subject: &'a Subject, rng: &mut Rng) -> Self {
        let domain = |info: &OperandInfo<'static>| match info.kind {
            OperandKind::Reg(_, Constraint::Class(class)) => {
                let class = map.target.class(class);
                let reserved = class.members.iter().filter(|reg| !class.order.contains(reg));
                let members = class.order.iter().copied().chain(reserved);
                Domain::Registers(members.filter(|&reg| map.register(reg).is_some()).collect())
            }
            OperandKind::Reg(_, Constraint::Fixed(reg)) => Domain::One(Operand::Reg(reg)),
            OperandKind::Reg(_, Constraint::Tied(result)) => Domain::Tied(result.into()),
            OperandKind::Reg(..) => Domain::One(Operand::None),
            OperandKind::Imm(range) => numbers(range, subject, rng),
            OperandKind::Label(_) => Domain::One(Operand::Label(Label(0), 0)),
            OperandKind::Symbol => Domain::One(Operand::Symbol(Symbol::Label(0), 0)),
        };
        Self { map, subject, domains: subject.instruction.operands.iter().map(domain).collect() }
    }

    /// How many draws it takes to meet each member of the small immediates.
    pub fn turns(&self) -> usize {
        self.domains.iter().map(|each| if let Domain::Few(all) = each { all.len() } else { 0 }).max().unwrap_or(0)
    }

    /// Operands that have none of the units `taken`. `None` if this draw is of no use.
    pub fn draw(&self, turn: usize, taken: Units, rng: &mut Rng) -> Option<Vec<Operand>> {
        let target = self.map.target;
        // A third of the probes have one register in several places.
        let shares = rng.u8(0..3) == 0;
        let mut operands = Vec::new();
        let mut used = 0;
        for domain in &self.domains {
            let operand = match domain {
                Domain::Registers(all) => {
                    let free = all.iter().copied().filter(|&reg| target.units(reg) & taken == 0);
                    let (old, new): (Vec<_>, Vec<_>) = free.partition(|&reg| target.units(reg) & used != 0);
                    let repeats = new.is_empty() || shares && !old.is_empty() && rng.u8(0..3) != 0;
                    let among = if repeats { &old } else { &new };
                    let count = if rng.bool() { among.len().min(FAVOURED) } else { among.len() };
                    Operand::Reg(*rng.choice(&among[..count])?)
                }
                Domain::Few(all) => Operand::Imm(*all.get(turn % all.len().max(1))?),
                Domain::Many { range, edges, likely } => {
                    let any = rng.i64(range.min..=range.max) / range.step * range.step;
                    Operand::Imm(match rng.u8(0..3) {
                        0 if range.accepts(any) => any,
                        1 => *rng.choice(likely)?,
                        _ => *rng.choice(edges)?,
                    })
                }
                Domain::One(operand) => *operand,
                Domain::Tied(result) => operands[*result],
            };
            used |= operand.reg().map_or(0, |reg| target.units(reg));
            operands.push(operand);
        }
        self.shape_addresses(&mut operands, rng)?;
        self.suit(&operands).then_some(operands)
    }

    /// Gives each address the fixed parts of one of its mode's forms.
    fn shape_addresses(&self, operands: &mut [Operand], rng: &mut Rng) -> Option<()> {
        for (first, info) in self.subject.instruction.operands.iter().enumerate() {
            let Some(form) = info.address.and_then(|(_, mode)| rng.choice(mode.forms)) else { continue };
            for (operand, part) in operands[first..].iter_mut().zip(*form) {
                match part {
                    Term::Library(_) => return None,
                    _ if part.is_constant() => {
                        *operand = part.evaluate::<Operand>(&[], self.map.target.machine.registers);
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }

    fn suit(&self, operands: &[Operand]) -> bool {
        let subject = self.subject;
        let is_new = subject.instruction.reading.membership.guard.and_then(|guard| guard.is_new);
        let needs_company = is_new.is_some_and(|index| operands[usize::from(index)] != Operand::Imm(0));
        let can_be_set = operands.iter().filter_map(|each| each.reg()).all(|reg| self.map.register(reg).is_some());
        // With an address for its value, whether it traps might depend on where the program is loaded.
        let may_read_twice = !(subject.may_trap && subject.accesses_memory());
        !needs_company
            && can_be_set
            // Manuals tend to promise nothing where one register gets two results.
            && !self.overlap(&subject.writes, operands)
            && (may_read_twice || !self.overlap(&subject.reads, operands))
    }

    /// Whether a set that could have a register lacks it.
    fn is_left_out(&self, reg: Reg, operands: &[Operand]) -> bool {
        self.subject.instruction.operands.iter().zip(operands).any(|(info, operand)| match (info.kind, *operand) {
            (OperandKind::Imm(set), Operand::Imm(bits)) => {
                set.registers.iter().position(|&each| each == reg).is_some_and(|bit| bits >> bit & 1 == 0)
            }
            _ => false,
        })
    }

    /// Whether a register that has been chosen is in two of some locations.
    fn overlap(&self, locations: &[Location], operands: &[Operand]) -> bool {
        // With the operand whose choice it is.
        let register = |location: &Location| match *location {
            Location::Register(reg) if !self.is_left_out(reg, operands) => Some((reg, None)),
            Location::Operand(index) => {
                let index = usize::from(index);
                let root = if let Domain::Tied(result) = self.domains[index] { result } else { index };
                Some((operands[index].reg()?, matches!(self.domains[root], Domain::Registers(_)).then_some(root)))
            }
            _ => None,
        };
        let all: Vec<_> = locations.iter().filter_map(register).collect();
        let units = |reg| self.map.target.units(reg);
        all.iter().any(|a| all.iter().any(|b| a.1 != b.1 && units(a.0) & units(b.0) != 0))
    }
}
