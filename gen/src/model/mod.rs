//! From records to a typed model of one target.
//!
//! Each record is read by itself, so one run finds all independent faults. A record that names a
//! faulty one is dropped in silence.

pub(crate) mod calls;
pub(crate) mod encoding;
pub(crate) mod fields;
mod flatten;
pub(crate) mod frame;
pub(crate) mod immediates;
pub(crate) mod instructions;
mod library;
pub(crate) mod lowering;
mod operands;
pub(crate) mod operations;
pub(crate) mod parts;
pub(crate) mod patterns;
pub(crate) mod registers;
pub(crate) mod snippet;
pub(crate) mod table;
pub(crate) mod template;
pub(crate) mod terms;
pub(crate) mod tree;
pub(crate) mod types;

use crate::diagnostic::{Diagnostic, Result};
use crate::eval::store::RecordId;
use crate::records::{Record, Records, Value, ValueKind};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use table::*;
use tablesmith_isa::immediate::Transform;
use tablesmith_isa::register::{ClassId, Reg, RegSet, Register, Units};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(crate) struct Model<'a> {
    pub records: &'a Records,
    /// Holds the data that `isa` evaluates, as statics will at run time.
    arena: &'a Bump,
    pub target: Record<'a>,
    pub frame_record: Record<'a>,
    pub pointer: Type,
    pub legal: Types,
    pub reserved: Units,
    pub registers: Table<'a, Reg, Register<'a>>,
    pub lists: Table<'a, ListId, Vec<Reg>>,
    /// The members of each list.
    pub sets: Vec<&'a RegSet>,
    pub classes: Table<'a, ClassId, registers::Class<'a>>,
    /// The record of each class's moves.
    pub moves: Vec<(ClassId, Record<'a>)>,
    pub imms: Table<'a, ImmId, immediates::Imm<'a>>,
    pub transforms: Table<'a, TransformId, &'a Transform<'a>>,
    pub relocations: Table<'a, RelocationId, &'a Relocation<'a>>,
    pub encodings: Table<'a, EncodingId, parts::Encoding<'a>>,
    /// The flattenings of each named `OneOf`.
    pub shared: RefCell<FxHashMap<EncodingId, Vec<parts::SharedChoices<'a>>>>,
    pub library: library::Library<'a>,
    pub operations: Table<'a, OpId, operations::Operation<'a>>,
    pub modes: Table<'a, ModeId, patterns::Mode<'a>>,
    pub instructions: Table<'a, Opcode, parts::Instruction<'a>>,
    pub patterns: Table<'a, PatternId, patterns::Pattern<'a>>,
    pub lowerings: Table<'a, LoweringId, lowering::Lowering<'a>>,
    pub frame: frame::Frame<'a>,
    /// In the order of their numbers.
    pub conventions: Vec<calls::Convention<'a>>,
}

impl<'a> Model<'a> {
    /// As much of a target as can be read. It is whole if no errors were added.
    pub fn read(
        arena: &'a Bump,
        records: &'a Records,
        target: Record<'a>,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let features = target.at("Features").records()?;
        let is_enabled = |record: &Record<'a>| {
            !record.is_a("Requires")
                || record.at("Features").records().is_ok_and(|needed| needed.iter().all(|one| features.contains(one)))
        };
        let all = |class: &str| records.derived_from(class).filter(is_enabled);
        let frame_record = match all("Frame").collect::<Vec<_>>()[..] {
            [] => return Err(target.fault("this target has no `Frame`")),
            [only] => only,
            [first, second, ..] => {
                return Err(second.fault("a target has one `Frame`").note(first.span(), "this is another"));
            }
        };
        let mut model = Self::empty(arena, records, target, frame_record);
        model.pointer = model.value_type(target.at("Pointer"))?;
        if !matches!(model.pointer, Type::I32 | Type::I64) {
            return Err(target.at("Pointer").fault("pointers are `i32` or `i64`"));
        }
        macro_rules! read {
            ($table:ident, $class:literal, $record:ident => $item:expr) => {
                for $record in named_first(all($class), $class) {
                    let item = $item;
                    model.$table.add($record, item, errors);
                }
            };
        }
        read!(registers, "Register", record => model.read_register(record));
        read!(lists, "RegisterList", record => record.at("Members").dag().and_then(|dag| model.members(&dag, record.at("Members"))));
        model.sets = model.lists.as_slice().iter().map(|list| &*arena.alloc(RegSet::of(list))).collect();
        read!(classes, "RegisterClass", record => model.read_class(record));
        model.find_homes();
        model.read_frame(frame_record)?;
        if !errors.is_empty() {
            return Err(Diagnostic::already_reported());
        }
        read!(imms, "Imm", record => immediates::Imm::read(arena, record));
        read!(transforms, "Transform", record => immediates::read_transform(arena, record));
        read!(relocations, "Relocation", record => encoding::read_relocation(arena, record));
        read!(encodings, "Encoding", record => model.read_encoding(record));
        read!(operations, "Operation", record => model.read_operation(record));
        read!(modes, "AddressMode", record => model.read_mode(record));
        read!(instructions, "Instruction", record => model.read_instruction(record));
        errors.extend(model.instructions.ids().filter_map(|id| model.link_instruction(id).err()));
        errors.extend(all("Fold").filter_map(|record| model.read_fold(record).err()));
        read!(patterns, "Pat", record => model.read_pattern(record));
        read!(lowerings, "Lowering", record => model.read_lowering(record));
        errors.extend(all("Moves").filter_map(|record| model.read_moves(record).err()));
        errors.extend((0..frame::STEPS.len()).filter_map(|index| model.read_step(frame_record, index).err()));
        errors.extend(all("FixedSpillSlot").filter_map(|record| model.read_fixed_slot(record).err()));
        errors.extend(all("Routine").filter_map(|record| model.read_routine(record).err()));
        errors.extend(all("RoutineSave").filter_map(|record| model.read_routine_save(record).err()));
        errors.extend(all("HandlerReturn").filter_map(|record| model.read_handler_return(record).err()));
        model.conventions = all("CallingConv")
            .filter_map(|record| model.read_convention(record).map_err(|error| errors.push(error)).ok())
            .collect();
        model.conventions.sort_by_key(|convention| convention.number);
        Ok(model)
    }

    fn empty(arena: &'a Bump, records: &'a Records, target: Record<'a>, frame_record: Record<'a>) -> Self {
        Self {
            records,
            arena,
            target,
            frame_record,
            pointer: Type::VOID,
            legal: Default::default(),
            reserved: Default::default(),
            registers: Default::default(),
            lists: Default::default(),
            sets: Default::default(),
            classes: Default::default(),
            moves: Default::default(),
            imms: Default::default(),
            transforms: Default::default(),
            relocations: Default::default(),
            encodings: Default::default(),
            shared: Default::default(),
            library: Default::default(),
            operations: Default::default(),
            modes: Default::default(),
            instructions: Default::default(),
            patterns: Default::default(),
            lowerings: Default::default(),
            frame: Default::default(),
            conventions: Default::default(),
        }
    }

    /// The widest legal integer, which wider ones are split into.
    pub fn word(&self) -> Type {
        if self.legal.contains(Type::I64) { Type::I64 } else { self.pointer }
    }
}

/// Records of a class in their order, but each after the others of that class that it names.
fn named_first<'a>(records: impl Iterator<Item = Record<'a>>, class: &str) -> Vec<Record<'a>> {
    fn visit<'a>(value: Value<'a>, waiting: &mut FxHashSet<RecordId>, order: &mut Vec<Record<'a>>) {
        match value.kind() {
            ValueKind::Record(record) => add(record, waiting, order),
            ValueKind::List(values) => values.into_iter().for_each(|value| visit(value, waiting, order)),
            ValueKind::Dag(dag) => dag.arguments.into_iter().for_each(|(value, _)| visit(value, waiting, order)),
            _ => {}
        }
    }
    fn add<'a>(record: Record<'a>, waiting: &mut FxHashSet<RecordId>, order: &mut Vec<Record<'a>>) {
        if waiting.remove(&record.id) {
            ["Parts", "Members", "Pieces", "Choices"]
                .into_iter()
                .filter_map(|field| record.get(field))
                .for_each(|value| visit(value, waiting, order));
            order.push(record);
        }
    }
    let records: Vec<_> = records.collect();
    if !matches!(class, "Register" | "RegisterList" | "Encoding") {
        return records;
    }
    let (mut waiting, mut order) = (records.iter().map(|record| record.id).collect(), Vec::new());
    records.into_iter().for_each(|record| add(record, &mut waiting, &mut order));
    order
}
