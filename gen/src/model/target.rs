//! The model of one target, and the questions that the stages after it share.

use super::calls::{Convention, Rule, RuleKind};
use super::direct::Direct;
use super::encoding::{Encoding, SharedChoices, Use};
use super::features::Features;
use super::frame::Frame;
use super::immediates::Imm;
use super::instructions::Instruction;
use super::library::Library;
use super::lowering::Lowering;
use super::operations::Operation;
use super::patterns::{Bound, Mode, Pattern};
use super::registers::Class;
use super::table::{
    EncodingId, ImmId, ListId, LoweringId, ModeId, ModifierIndex, OpId, PatternId, RelocationId, Table, TransformId,
};
use super::template::instructions_of;
use super::tree::{Node, Shape};
use crate::records::{Record, Records};
use crate::source::Span;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::immediate::Transform;
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{ClassId, Reg, RegSet, Register, Units};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(crate) struct Model<'a> {
    pub records: &'a Records,
    /// Holds the data that `isa` evaluates, as statics will at run time.
    pub arena: &'a Bump,
    pub target: Record<'a>,
    pub frame_record: Record<'a>,
    pub pointer: Type,
    pub data_order: ByteOrder,
    pub instruction_order: ByteOrder,
    pub features: Features<'a>,
    /// The types that some class holds, whatever features it needs.
    pub legal: Types,
    pub reserved: Units,
    pub registers: Table<'a, Reg, Register<'a>>,
    pub lists: Table<'a, ListId, Vec<Reg>>,
    /// The members of each list.
    pub sets: Vec<&'a RegSet>,
    pub classes: Table<'a, ClassId, Class<'a>>,
    /// The record of each class's moves.
    pub moves: Vec<(ClassId, Record<'a>)>,
    /// The same of the moves that have operations in the places of instructions, until those are found.
    pub drafted_moves: Vec<(ClassId, Record<'a>)>,
    /// The patterns of which that is so.
    pub makeshifts: Vec<Record<'a>>,
    pub imms: Table<'a, ImmId, Imm<'a>>,
    pub transforms: Table<'a, TransformId, &'a Transform<'a>>,
    pub modifiers: Table<'a, ModifierIndex, ()>,
    pub relocations: Table<'a, RelocationId, &'a Relocation<'a>>,
    pub encodings: Table<'a, EncodingId, Encoding<'a>>,
    /// The flattenings of each named `OneOf`.
    pub shared: RefCell<FxHashMap<EncodingId, Vec<SharedChoices<'a>>>>,
    pub library: Library<'a>,
    pub operations: Table<'a, OpId, Operation<'a>>,
    pub modes: Table<'a, ModeId, Mode<'a>>,
    /// Those that are for assembly only join them once the others have passed their checks.
    pub instructions: Table<'a, Opcode, Instruction<'a>>,
    /// By name, and then best first. They are read with the instructions for assembly only.
    pub directs: Vec<Direct<'a>>,
    pub patterns: Table<'a, PatternId, Pattern<'a>>,
    pub lowerings: Table<'a, LoweringId, Lowering<'a>>,
    pub frame: Frame<'a>,
    /// The records about inline assembly, which only the emitter reads.
    pub inline: Vec<Record<'a>>,
    /// The same, about the functions of the library.
    pub helpers: Vec<Record<'a>>,
    /// In the order of their numbers.
    pub conventions: Vec<Convention<'a>>,
}

impl<'a> Model<'a> {
    /// A model of which nothing has been read.
    pub fn empty(arena: &'a Bump, records: &'a Records, target: Record<'a>, frame_record: Record<'a>) -> Self {
        Self {
            records,
            arena,
            target,
            frame_record,
            pointer: Type::VOID,
            data_order: ByteOrder::Little,
            instruction_order: ByteOrder::Little,
            features: Default::default(),
            legal: Default::default(),
            reserved: Default::default(),
            registers: Default::default(),
            lists: Default::default(),
            sets: Default::default(),
            classes: Default::default(),
            moves: Default::default(),
            drafted_moves: Default::default(),
            makeshifts: Default::default(),
            imms: Default::default(),
            transforms: Default::default(),
            modifiers: Default::default(),
            relocations: Default::default(),
            encodings: Default::default(),
            shared: Default::default(),
            library: Default::default(),
            operations: Default::default(),
            modes: Default::default(),
            instructions: Default::default(),
            directs: Default::default(),
            patterns: Default::default(),
            lowerings: Default::default(),
            frame: Default::default(),
            inline: Default::default(),
            helpers: Default::default(),
            conventions: Default::default(),
        }
    }

    /// Whether patterns and templates may use an instruction. Those come before all others.
    pub fn is_matched(&self, opcode: Opcode) -> bool {
        !self.instructions.record(opcode).at("AssemblyOnly").flag()
    }

    /// The widest legal integer, which wider ones are split into.
    pub fn word(&self) -> Type {
        [Type::I64, Type::I32].into_iter().find(|&ty| self.legal.contains(ty)).unwrap_or(self.pointer)
    }

    /// Whether some pattern has a `stepping` address.
    pub fn steps_addresses(&self) -> bool {
        let mut seconds = self.patterns.iter().filter_map(|(_, pattern)| pattern.also.as_ref());
        seconds.any(|also| self.operations[also.op].op == Op::Stepping)
    }

    /// Whether patterns take any byte of a vector to all lanes of another, and to one lane.
    pub fn moves_lanes(&self) -> bool {
        let is = |node: &Node<'_>, op: Op| matches!(node.shape, Shape::Op(id) if self.operations[id].op == op);
        [Op::Splat, Op::Insertelement].into_iter().all(|outer| {
            self.patterns.iter().map(|(_, pattern)| &pattern.tree).any(|tree| {
                is(tree, outer)
                    && tree.types.contains(Type::V16I8)
                    && tree.operands.iter().any(|operand| is(operand, Op::Extractelement))
            })
        })
    }

    /// The registers in which some rules may place a value.
    pub fn passing(&self, rules: &[Rule<'_>]) -> Units {
        rules.iter().fold(0, |all, rule| match &rule.kind {
            RuleKind::If { rules, .. } => all | self.passing(rules),
            RuleKind::Registers(list, _) | RuleKind::SomeRegisters(list) | RuleKind::BytesInRegisters(list) => {
                all | self.units(&self.lists[*list])
            }
            _ => all,
        })
    }

    /// A register in which frame code may make an address: the first scratch, or else one that it might borrow.
    pub fn frame_temporary(&self) -> Reg {
        let borrowed = || self.order(self.home(self.pointer)?).first().copied();
        self.frame.scratch.first().copied().or_else(borrowed).unwrap_or(self.frame.base_pointer)
    }

    /// The class that holds a type.
    pub fn home(&self, ty: Type) -> Option<ClassId> {
        self.classes.iter().find(|(_, class)| class.holds.contains(ty)).map(|(id, _)| id)
    }

    /// What a function needs for a type to be legal.
    pub fn needs_of_type(&self, ty: Type) -> FeatureSet {
        self.home(ty).map_or(FeatureSet::NONE, |class| self.classes[class].needs)
    }

    /// What any function has in which a tree matches, since the types of its values are legal there.
    pub fn implied_by_types(&self, tree: &Node<'_>) -> FeatureSet {
        let of_node = |node: &Node<'_>| node.types.iter().map(|ty| self.needs_of_type(ty)).reduce(FeatureSet::and);
        tree.walk().into_iter().filter_map(of_node).collect()
    }

    /// The types that are legal in a function with some features.
    pub fn legal_with(&self, features: FeatureSet) -> Types {
        self.legal.filter(|ty| features.has_all(self.needs_of_type(ty)))
    }

    pub fn needs_of_template(&self, template: &[Statement<'_>]) -> FeatureSet {
        instructions_of(template).map(|(opcode, _)| self.instructions[opcode].needs).collect()
    }

    /// The class whose moves carry all of a register.
    pub fn class_of(&self, reg: Reg) -> Option<ClassId> {
        let holding = self.classes.iter().filter(|(_, class)| class.moves.is_some() && class.members.contains(&reg));
        holding.max_by_key(|(_, class)| class.size).map(|(id, _)| id)
    }

    /// The widest class that a value which is made in a fixed register can belong to.
    pub fn home_of(&self, reg: Reg) -> Option<ClassId> {
        let homes = self.classes.iter().filter(|(_, class)| class.members.contains(&reg)).map(|(_, class)| class.home);
        homes.max_by_key(|&home| self.classes[home].size)
    }

    /// The members of a class that the allocator hands out.
    pub fn order(&self, class: ClassId) -> Vec<Reg> {
        let class = &self.classes[class];
        let home = &self.classes[class.home];
        let is_free = |reg: &Reg| {
            !home.in_memory && home.members.contains(reg) && self.registers[*reg].units & self.reserved == 0
        };
        class.members.iter().copied().filter(is_free).collect()
    }

    /// The registers that may hold a value anywhere: all that the allocator hands out.
    pub fn allocatable(&self) -> Units {
        self.classes.ids().fold(0, |all, class| all | self.units(&self.order(class)))
    }

    /// Whether no code relies on what is written to a register: it is a zero, or a scratch that is never allocated.
    pub fn is_spare(&self, reg: Reg) -> bool {
        let is_zero = self.classes.iter().any(|(_, class)| class.zero == Some(reg));
        is_zero || self.frame.scratch_from == 0 && self.frame.first_scratch().contains(&reg)
    }

    /// A pattern that no `Pat` says.
    pub fn derived_pattern(
        &self,
        tree: Node<'a>,
        bindings: Vec<(&'a str, Bound)>,
        temps: Vec<ClassId>,
        body: Vec<Statement<'a>>,
        result: Term<'a>,
    ) -> Pattern<'a> {
        let cost = instructions_of(&body).map(|(opcode, _)| self.instructions[opcode].cost).sum();
        let needs = self.needs_of_template(&body);
        Pattern { tree, bindings, temps, body, result, also: None, priority: 0, cost, needs, is_derived: true }
    }

    pub fn units(&self, regs: &[Reg]) -> Units {
        regs.iter().fold(0, |all, &reg| all | self.registers[reg].units)
    }

    /// The record of an operation of the core IR.
    pub fn core_operation(&self, op: Op) -> Option<OpId> {
        self.operations.ids().find(|&id| self.operations[id].op == op)
    }

    pub fn sets_flags(&self, template: &[Statement<'_>]) -> bool {
        instructions_of(template).any(|(opcode, _)| self.instructions[opcode].sets_flags)
    }

    pub fn place_of(&self, transform: &Transform<'_>) -> Option<Span> {
        let id = self.transforms.ids().find(|&id| std::ptr::eq(self.transforms[id], transform))?;
        Some(self.transforms.record(id).span())
    }

    /// A transform of a term, worked out if that is a number.
    pub fn apply(&self, transform: &'a Transform<'a>, argument: Term<'a>) -> Term<'a> {
        match argument {
            Term::Int(value) => Term::Int(transform.apply(value)),
            _ => Term::Apply(transform, self.arena.alloc(argument)),
        }
    }

    /// A plain term with `inputs` in the places of its own.
    pub fn substitute(&self, term: &Term<'a>, inputs: &[Term<'a>]) -> Term<'a> {
        match *term {
            Term::Input(index) => inputs[usize::from(index)],
            Term::Apply(transform, argument) => self.apply(transform, self.substitute(argument, inputs)),
            Term::Sum(a, b) => match (inputs[usize::from(a)], inputs[usize::from(b)]) {
                (Term::Input(a), Term::Input(b)) => Term::Sum(a, b),
                // The checks then find that the operands reach no bit.
                _ => Term::Absent,
            },
            _ => *term,
        }
    }

    /// What a term without inputs puts in a field.
    pub fn constant_bits(&self, term: &Term<'_>) -> i64 {
        let registers = self.registers.as_slice();
        term.evaluate(&[] as &[Operand], registers).bits(registers)
    }

    /// How many pieces some encodings have, with all that they use written out.
    pub fn weight(&self, uses: &[Use<'a>]) -> usize {
        uses.iter().map(|used| self.encodings[used.0].weight).sum()
    }
}
