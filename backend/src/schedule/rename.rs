//! Gives a short-lived value another register, where its own keeps it from rising.

use super::node::{Kind, Line, Node, Setting};
use super::order::Ranked;
use crate::mir::{self, Function};
use crate::tables::{ClassId, Constraint, OperandKind, Places, Reg, Role, Units};
use smallvec::SmallVec;
use tablesmith_isa::operand::Operand;

/// The last use of such a value is at most so many instructions on.
const LONGEST_LIFE: usize = 24;

/// The value that was to be in one register is in another, up to a place in the order.
#[derive(Clone, Copy)]
pub(super) struct Renaming {
    pub from: Reg,
    pub to: Reg,
    last: usize,
}

#[derive(Default)]
pub(super) struct Renamings {
    /// What is live after each place in the order, as the registers were.
    live: Vec<Units>,
    active: Vec<Renaming>,
}

/// The code whose values are renamed.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub function: &'a Function,
    pub line: &'a Line,
    pub ranked: &'a [Ranked],
    pub setting: &'a Setting<'a>,
}

impl Renamings {
    pub fn start(&mut self, line: &Line, ranked: &[Ranked]) {
        self.active.clear();
        self.live.clear();
        let mut live = Places::ALL;
        for rank in ranked.iter().rev() {
            let node = &line.nodes[rank.node];
            self.live.push(live.units);
            live = if node.kind == Kind::Plain {
                (live - node.touch.writes) | node.touch.reads
            } else {
                line.live_before(node)
            };
        }
        self.live.reverse();
    }

    /// Gives the inputs of the instruction at a place their registers, and says whether any has changed.
    pub fn apply(&mut self, place: usize, node: &Node, operands: &mut [Operand], setting: &Setting<'_>) -> bool {
        self.active.retain(|renaming| renaming.last >= place);
        if self.active.is_empty() {
            return false;
        }
        let mut has_changed = false;
        for (info, operand) in setting.target.instruction(node.opcode()).operands.iter().zip(operands) {
            if let OperandKind::Reg(Role::Use, _) = info.kind
                && let Some(renaming) = self.active.iter().find(|renaming| *operand == Operand::Reg(renaming.from))
            {
                *operand = Operand::Reg(renaming.to);
                has_changed = true;
            }
        }
        has_changed
    }

    pub fn adopt(&mut self, renaming: Renaming) {
        self.active.push(renaming);
    }

    /// A way to rename the result at a place, to a register that is none of `avoided`.
    pub fn propose(&self, subject: Subject<'_>, place: usize, avoided: Units) -> Option<Renaming> {
        let Subject { function, line, ranked, setting } = subject;
        let node = &line.nodes[ranked[place].node];
        let infos = setting.target.instruction(node.opcode()).operands;
        let OperandKind::Reg(Role::Def, Constraint::Class(class)) = infos.first()?.kind else { return None };
        let from = function.operands_of(&node.inst)[0].reg()?;
        let own = setting.places(from);
        let is_tied = infos.iter().any(|info| matches!(info.kind, OperandKind::Reg(_, Constraint::Tied(_))));
        if is_tied || node.touch.is_frame_step || own.meets(setting.always_live) {
            return None;
        }
        // The classes that its users read.
        let mut classes = SmallVec::<[ClassId; 8]>::new();
        let mut busy = avoided | !setting.free | self.live[place] | node.touch.writes.units;
        busy = self.active.iter().fold(busy, |all, renaming| all | setting.target.units(renaming.to));
        let mut last = place;
        while self.live[last] & own.units != 0 {
            last += 1;
            let user = &line.nodes[ranked.get(last).filter(|_| last - place <= LONGEST_LIFE)?.node];
            let is_in_block = user.kind == Kind::Plain || user.kind.is_control() && !line.live_beyond(user).meets(own);
            if !is_in_block || user.implied.meets(own) {
                return None;
            }
            add_readable(user, function.operands_of(&user.inst), from, setting, &mut classes)?;
            busy |= user.touch.writes.units | self.live[last];
            if user.kind != Kind::Plain {
                busy |= line.live_beyond(user).units;
            }
            if user.touch.writes.meets(own) || user.kind != Kind::Plain {
                let outlives = own - user.touch.writes;
                if outlives.meets(Places::of_units(self.live[last])) {
                    return None;
                }
                break;
            }
        }
        let is_readable = |reg| classes.iter().all(|&class| setting.target.class(class).members.contains(reg));
        let mut candidates = setting.target.class(class).order.iter().copied();
        let to = candidates.find(|&reg| setting.target.units(reg) & busy == 0 && is_readable(reg))?;
        Some(Renaming { from, to, last })
    }
}

/// Adds the classes of which an instruction could read any register in the place of one. `None` if it is bound to that.
fn add_readable(
    user: &Node,
    operands: &[mir::Operand],
    from: Reg,
    setting: &Setting<'_>,
    classes: &mut SmallVec<[ClassId; 8]>,
) -> Option<()> {
    for (info, operand) in setting.target.instruction(user.opcode()).operands.iter().zip(operands) {
        let OperandKind::Reg(Role::Use, constraint) = info.kind else { continue };
        let Some(reg) = operand.reg() else { continue };
        match constraint {
            _ if !setting.places(reg).meets(setting.places(from)) => {}
            Constraint::Class(class) if reg == from && !user.touch.is_frame_step => classes.push(class),
            _ => return None,
        }
    }
    Some(())
}
