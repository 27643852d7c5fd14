//! An instruction as the scheduler sees it, and what holds for the whole function.

use crate::mir::{Function, Inst, Label, MachineOp};
use crate::tables::{Conduct, Opcode, OperandKind, Places, Reg, Role, Scheduling, Tables, Units};
use tablesmith_isa::operand::Operand;
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub(super) NodeId;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The only kind that moves.
    Plain,
    Branch(Label),
    Jump(Label),
    /// It goes elsewhere, and may come back.
    Call,
    /// It leaves the function.
    Exit,
    /// One that something names.
    Label(Label),
    /// No instruction, but its place counts.
    Mark,
    /// It may do anything.
    Pinned,
}

impl Kind {
    pub fn is_control(self) -> bool {
        matches!(self, Self::Branch(_) | Self::Jump(_) | Self::Call | Self::Exit)
    }

    pub fn destination(self) -> Option<Label> {
        if let Self::Branch(label) | Self::Jump(label) = self { Some(label) } else { None }
    }
}

/// The memory that an access may be to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    /// Spill slots and saved registers.
    Private,
    /// All else.
    Shared,
    Either,
}

/// Some bytes at offsets from a register.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub base: Reg,
    pub start: i32,
    pub end: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub loads: bool,
    pub stores: bool,
    pub area: Area,
    pub span: Option<Span>,
}

/// What an instruction itself reads and writes.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub reads: Places,
    pub writes: Places,
    pub access: Option<Access>,
    /// It has unwind rules, or writes the stack pointer or the frame pointer.
    pub is_frame_step: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub inst: Inst,
    pub kind: Kind,
    pub conduct: &'static Conduct,
    pub touch: Touch,
    /// What it reads without an operand.
    pub implied: Places,
    /// The unwind rules after it, in `Line::rules`.
    pub rules: List,
    /// What is read where it leads, unless that is a label, and what is destroyed there.
    pub needs: Places,
    pub destroys: Places,
    /// What is live at the next node, if it can go on there.
    pub live: Places,
}

impl Node {
    #[inline]
    pub fn new(inst: Inst, kind: Kind) -> Self {
        Self {
            inst,
            kind,
            conduct: &Conduct::PLAIN,
            touch: Touch::default(),
            implied: Places::NONE,
            rules: List::default(),
            needs: Places::NONE,
            destroys: Places::NONE,
            live: Places::NONE,
        }
    }

    /// Of one that moves or is of control.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        let MachineOp::Inst(opcode) = self.inst.op else { unreachable!("only instructions are scheduled") };
        opcode
    }
}

/// The nodes after a label, a branch or a jump, with the operands of the next, as they bear on what is live.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub before: Kind,
    /// What they read before they write it.
    pub reads: Places,
    pub writes: Places,
}

/// A function's nodes, in the order in which they came.
#[derive(Default)]
pub(super) struct Line {
    pub nodes: IdVec<NodeId, Node>,
    pub rules: Vec<Inst>,
    /// How many things name each label, and what is live there.
    pub uses: IdVec<Label, u32>,
    pub live_at: IdVec<Label, Places>,
    pub stretches: Vec<Stretch>,
}

/// What holds throughout a function.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub target: &'a Tables,
    pub table: &'static Scheduling<'static>,
    pub always_live: Places,
    pub stack_pointer: Places,
    /// That, and the frame pointer if there is one.
    pub pointers: Places,
    /// The registers that hold nothing when it returns, unless they hold its results.
    pub free: Units,
    /// Shared accesses keep their order.
    pub is_ordered: bool,
    /// No pointer leads to the private area.
    pub has_privacy: bool,
}

impl<'a> Setting<'a> {
    pub fn of(function: &Function, target: &'a Tables, table: &'static Scheduling<'static>, reserved: Units) -> Self {
        let frame = &target.frame;
        let traits = &function.traits;
        let stack_pointer = target.units(frame.stack_pointer);
        // Liveness knows when these are in use.
        let followed = target.units_of(frame.scratch) | target.units_of(frame.link.as_slice());
        let allocatable = target.classes.iter().fold(0, |all, class| all | class.units);
        let preserved = target.conventions[function.convention].preserved;
        // Probes must come in their order, and before what they make room for.
        let has_probes = traits.probe_interval.is_some();
        Self {
            target,
            table,
            always_live: Places { units: reserved & !followed | stack_pointer, states: u64::MAX } - table.transient,
            stack_pointer: Places::of_units(stack_pointer),
            pointers: Places::of_units(stack_pointer | target.units(frame.frame_pointer) & reserved),
            free: allocatable & !(preserved | reserved | followed),
            is_ordered: traits.has_volatile || traits.has_atomics || traits.is_unoptimized || has_probes,
            has_privacy: !(has_probes || frame.borrows || traits.saves_everything || traits.returns_to_handler),
        }
    }

    #[inline]
    pub fn places(&self, reg: Reg) -> Places {
        Places::of_units(self.target.units(reg))
    }

    #[inline]
    pub fn conduct(&self, opcode: Opcode) -> &'static Conduct {
        &self.table.conducts[usize::from(opcode.0)]
    }

    /// What a node touches with other registers. The rules of a frame step must not name those.
    pub fn retouch(&self, node: &Node, operands: &[Operand]) -> Touch {
        let area = node.touch.access.map_or(Area::Shared, |access| access.area);
        Touch { is_frame_step: node.touch.is_frame_step, ..self.touch(node.opcode(), operands, area) }
    }

    #[inline]
    pub fn touch<T: Copy + Into<Operand>>(&self, opcode: Opcode, operands: &[T], area: Area) -> Touch {
        let conduct = self.conduct(opcode);
        let mut touch = Touch { reads: conduct.reads, writes: conduct.writes, ..Touch::default() };
        for (info, &operand) in self.target.instruction(opcode).operands.iter().zip(operands) {
            match (info.kind, operand.into()) {
                (OperandKind::Reg(Role::Use, _), Operand::Reg(reg)) => touch.reads |= self.places(reg),
                (_, Operand::Reg(reg)) => touch.writes |= self.places(reg),
                _ => {}
            }
        }
        touch.is_frame_step = touch.writes.meets(self.pointers);
        if conduct.loads || conduct.stores {
            let span = span(conduct, operands);
            touch.access = Some(Access { loads: conduct.loads, stores: conduct.stores, area, span });
        }
        touch
    }
}

fn span<T: Copy + Into<Operand>>(conduct: &Conduct, operands: &[T]) -> Option<Span> {
    let extent = conduct.extent?;
    let operand = |index: u8| operands[usize::from(index)].into();
    let Operand::Imm(start) = operand(extent.offset) else { return None };
    let count = operands.len().min((u32::BITS - extent.others.leading_zeros()) as usize);
    let mut others = (0..count as u8).filter(|index| extent.others >> index & 1 != 0);
    let is_plain = others.all(|index| matches!(operand(index), Operand::None | Operand::Imm(0)));
    // Addresses wrap, so offsets that look far apart need not be.
    let start = i32::from(i16::try_from(start).ok()?);
    let base = operand(extent.base).reg().filter(|_| is_plain)?;
    Some(Span { base, start, end: start + i32::from(extent.bytes) })
}
