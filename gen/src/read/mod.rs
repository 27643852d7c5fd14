//! From records to the model of one target.
//!
//! In go the records of a description and one of its `Target`s. Out comes a [`Model`], and an error for each record
//! that cannot be read.
//!
//! - Each record is read by itself, so one run finds all independent faults. A record that names a faulty one is
//!   dropped in silence.
//! - The kinds are read in an order in which each names only earlier ones. Instructions name each other, so they take
//!   two passes.
//! - A reader refuses what has no meaning. Whether what has one is right is for `check` to say.

mod bundles;
mod calls;
mod conduct;
mod direct;
mod encoding;
mod features;
mod flatten;
mod frame;
mod hardening;
mod host;
mod immediates;
mod instructions;
mod language;
mod linking;
mod lowering;
mod machine;
mod meaning;
mod object;
mod operands;
mod operations;
mod order;
mod patterns;
mod reading;
mod registers;
mod scheduling;
pub(crate) mod sketch;
mod snippet;
mod tasks;
mod template;
mod terms;
mod tree;
mod types;

use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::described::Described;
use crate::model::frame::Step;
use crate::model::host::Hosting;
use crate::model::meanings::Meanings;
use crate::model::probes::Probing;
use crate::records::{Record, Records};
use bumpalo::Bump;
use order::named_first;
pub(crate) use patterns::MAX_BINDINGS;
use rustc_hash::FxHashSet;
use tablesmith_isa::register::RegSet;
use tablesmith_isa::types::Type;
pub(crate) use tasks::{cases_have_tasks, has_tasks};
pub(crate) use template::Inputs;

/// The records that belong to one target: all but those that need a plain feature which it lacks.
struct Enabled<'a> {
    records: &'a Records,
    features: Vec<Record<'a>>,
}

impl<'a> Enabled<'a> {
    fn by(records: &'a Records, target: Record<'a>) -> Result<Self> {
        Ok(Self { records, features: target.at("Features").records()? })
    }

    fn of(&self, class: &str) -> Vec<Record<'a>> {
        let has = |feature: &Record<'a>| feature.is_a("NamedFeature") || self.features.contains(feature);
        let has_all = |needed: Vec<Record<'a>>| needed.iter().all(has);
        let is_enabled =
            |record: &Record<'a>| !record.is_a("Requires") || record.at("Features").records().is_ok_and(has_all);
        self.records.derived_from(class).filter(is_enabled).collect()
    }
}

/// As much of a target as can be read. It is whole if no errors were added.
pub(crate) fn read<'a>(
    arena: &'a Bump,
    records: &'a Records,
    target: Record<'a>,
    errors: &mut Vec<Diagnostic>,
) -> Result<(Model<'a>, Meanings<'a>)> {
    let all = Enabled::by(records, target)?;
    let frame = match all.of("Frame")[..] {
        [] => {
            let help = "add `def : UsualFrame<word, stack, frame, link, [scratch], alignment>;`";
            return Err(target.fault("this target has no `Frame`").help(help));
        }
        [only] => only,
        [first, second, ..] => {
            return Err(second.fault("a target has one `Frame`").note(first.span(), "this is another"));
        }
    };
    let mut model = Model::empty(arena, records, target, frame);
    model.pointer = model.value_type(target.at("Pointer"))?;
    if !matches!(model.pointer, Type::I16 | Type::I32 | Type::I64) {
        return Err(target.at("Pointer").fault("pointers are `i16`, `i32` or `i64`"));
    }
    model.read_byte_orders()?;
    model.read_features(&|class| all.of(class), errors);
    read_registers(&mut model, &all, errors);
    model.read_frame(frame)?;
    // Nearly all else names registers, and would be dropped.
    if !errors.is_empty() {
        return Err(Diagnostic::already_reported());
    }
    read_encodings(&mut model, &all, errors);
    let meanings = read_selection(&mut model, &all, errors);
    read_steps(&mut model, &all, errors);
    for record in all.of("CallingConv") {
        match model.read_convention(record) {
            Ok(convention) => model.conventions.push(convention),
            Err(error) => errors.push(error),
        }
    }
    model.inline = all.of("InlineRule");
    calls::prefer_own(&mut model.conventions);
    model.conventions.sort_by_key(|convention| convention.number);
    errors.extend(model.choose_base_pointer().err());
    model.helpers =
        ["HelperName", "HelperConvention", "AssemblyHelper"].iter().flat_map(|class| all.of(class)).collect();
    Ok((model, meanings))
}

fn read_registers<'a>(model: &mut Model<'a>, all: &Enabled<'a>, errors: &mut Vec<Diagnostic>) {
    for record in named_first(all.of("Register")) {
        model.registers.add(record, model.read_register(record), errors);
    }
    for record in named_first(all.of("RegisterList")) {
        let place = record.at("Members");
        model.lists.add(record, place.dag().and_then(|dag| model.members(&dag, place)), errors);
    }
    model.sets = model.lists.as_slice().iter().map(|list| &*model.arena.alloc(RegSet::of(list))).collect();
    for record in all.of("RegisterClass") {
        model.classes.add(record, model.read_class(record), errors);
    }
    model.find_homes();
}

fn read_encodings<'a>(model: &mut Model<'a>, all: &Enabled<'a>, errors: &mut Vec<Diagnostic>) {
    for record in all.of("Imm") {
        let registers =
            if record.is_a("RegisterSet") { model.register_set(record.at("Registers")) } else { Ok(Vec::new()) };
        model.imms.add(
            record,
            registers.and_then(|registers| immediates::read_imm(model.arena, record, &registers)),
            errors,
        );
    }
    for record in all.of("Transform") {
        model.transforms.add(record, immediates::read_transform(model.arena, record), errors);
    }
    for record in all.of("Modifier") {
        let is_countable = model.modifiers.len() <= u8::MAX.into();
        let counted = is_countable.then_some(()).ok_or_else(|| record.fault("a target has at most 256 modifiers"));
        model.modifiers.add(record, counted, errors);
    }
    for record in named_first(all.of("Relocation")) {
        model.relocations.add(record, model.read_relocation(record), errors);
    }
    for record in named_first(all.of("Encoding")) {
        model.encodings.add(record, model.read_encoding(record), errors);
    }
}

/// The instructions that are for assembly only, or the others. The prelude's own join them as they are needed.
fn instructions<'a>(all: &Enabled<'a>, are_for_assembly: bool) -> Vec<Record<'a>> {
    let is_meant = |record: &Record<'a>| record.at("AssemblyOnly").flag() == are_for_assembly;
    all.of("Instruction").into_iter().filter(|record| record.layer() != Layer::Prelude).filter(is_meant).collect()
}

fn read_instructions<'a>(
    model: &mut Model<'a>,
    meanings: &mut Meanings<'a>,
    records: &[Record<'a>],
    errors: &mut Vec<Diagnostic>,
) {
    let known = model.instructions.len();
    for &record in records {
        model.instructions.add(record, model.read_instruction(record), errors);
    }
    // Macros are read by what their instructions do to the flags.
    for opcode in model.instructions.ids().skip(known) {
        errors.extend(meaning::read_instruction(model, meanings, opcode).err());
    }
    for opcode in model.instructions.ids().skip(known) {
        errors.extend(model.link_instruction(opcode).err());
    }
    model.spread_needs();
}

/// Adds to a whole model what only assembly has, and gives all of it as `isa`'s data.
pub(crate) fn read_machine<'a>(
    model: &mut Model<'a>,
    meanings: &mut Meanings<'a>,
    errors: &mut Vec<Diagnostic>,
) -> Result<Described<'a>> {
    let all = Enabled::by(model.records, model.target)?;
    // Nothing that the compiler's side names may be for assembly only, so that is read first.
    let jump = model.jump()?;
    let nops = model.nops(model.target.at("Nops"))?;
    let rows = direct::rows(&all.of("Instruction"), &all.of("DirectIntrinsic"))?;
    // Those that do an intrinsic join the compiler's table.
    let used: FxHashSet<_> = rows.iter().map(|row| row.instruction.id).collect();
    let mut later = instructions(&all, true);
    later.sort_by_key(|record| !used.contains(&record.id));
    let compiled = model.instructions.len() + later.partition_point(|record| used.contains(&record.id));
    read_instructions(model, meanings, &later, errors);
    model.read_directs(&rows, errors);
    if !errors.is_empty() {
        return Err(Diagnostic::already_reported());
    }
    model.describe(&|class| all.of(class), meanings, jump, nops, compiled)
}

/// Reads what `conform` needs to run the instructions that have meanings.
pub(crate) fn read_probing<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    errors: &mut Vec<Diagnostic>,
) -> Result<Probing<'a>> {
    let all = Enabled::by(model.records, model.target)?;
    Ok(meaning::probes::read_all(model, meanings, &|class| all.of(class), errors))
}

/// Reads what the runtime and the simulator need to know of the host.
pub(crate) fn read_hosting<'a>(model: &Model<'a>, meanings: &Meanings<'a>) -> Result<Hosting<'a>> {
    let all = Enabled::by(model.records, model.target)?;
    host::read(model, meanings, &|class| all.of(class))
}

/// Reads the operations, the instructions, and the ways from the one to the other.
fn read_selection<'a>(model: &mut Model<'a>, all: &Enabled<'a>, errors: &mut Vec<Diagnostic>) -> Meanings<'a> {
    let target = model.target;
    let mut operations = all.of("Operation");
    // A call in LLVM IR means the first intrinsic that fits it, so the description's own come before built-in ones.
    operations.sort_by_key(|record| record.layer() == Layer::BuiltIn);
    for record in operations {
        model.operations.add(record, model.read_operation(record), errors);
    }
    for record in all.of("AddressMode") {
        model.modes.add(record, model.read_mode(record), errors);
    }
    let mut meanings = meaning::read_groundwork(model, errors);
    read_instructions(model, &mut meanings, &instructions(all, false), errors);
    for record in all.of("Fold") {
        errors.extend(model.read_fold(record).err());
    }
    for record in all.of("Pat") {
        if !record.is_a("Makeshift") {
            model.patterns.add(record, model.read_pattern(record), errors);
        } else if types::serves_pointer(target, record) {
            model.makeshifts.push(record);
        }
    }
    let mut lowerings = all.of("Lowering");
    // Of equals the first is taken, and what a description spells out comes before what it has from the library.
    lowerings.sort_by_key(|record| record.is_in_prelude() && record.layer() != Layer::Prelude);
    for record in lowerings.into_iter().filter(|&record| types::serves_pointer(target, record)) {
        model.lowerings.add(record, model.read_lowering(record), errors);
    }
    meanings
}

/// Reads the templates that the engines insert by themselves.
fn read_steps<'a>(model: &mut Model<'a>, all: &Enabled<'a>, errors: &mut Vec<Diagnostic>) {
    for record in all.of("Moves") {
        errors.extend(model.read_moves(record).err());
    }
    for record in all.of("Cleanup") {
        errors.extend(model.read_cleanup(record).err());
    }
    for record in all.of("Unsaved") {
        errors.extend(model.read_unsaved(record).err());
    }
    for step in Step::ALL {
        errors.extend(model.read_step(step).err());
    }
    for record in all.of("FixedSpillSlot") {
        errors.extend(model.read_fixed_slot(record).err());
    }
    for record in all.of("Routine") {
        errors.extend(model.read_routine(record).err());
    }
    for record in all.of("RoutineSave") {
        errors.extend(model.read_routine_save(record).err());
    }
    for record in all.of("ListSave") {
        errors.extend(model.read_list_save(record).err());
    }
    for record in all.of("HandlerReturn") {
        errors.extend(model.read_handler_return(record).err());
    }
    model.read_hardening(&|class| all.of(class), errors);
}
