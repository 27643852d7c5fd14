//! What the constraints and the modifiers of inline assembly mean to a target.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, texts, tuple};
use super::emitter::Emitter;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::operands::Kind;
use crate::records::Record;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::syntax::{Segment, segments};

/// Each format of a modifier: its field in the prelude and in the table, and what it may name besides `$suffix`.
const FORMATS: [(&str, &str, &[&str]); 6] = [
    ("OnRegister", "register", &["prefix", "name", "sized", "number", "low", "high", "listed", "address"]),
    ("OnImmediate", "immediate", &["prefix", "value", "negated"]),
    ("OnZero", "zero", &["prefix", "value", "negated"]),
    ("OnSymbol", "symbol", &["prefix", "value", "address"]),
    ("OnMemory", "memory", &["address"]),
    ("OnNamedMemory", "named_memory", &["address", "value"]),
];

/// The texts of a dialect that are no formats: their fields in the prelude and in the table.
const DIALECT_TEXTS: [(&str, &str); 7] = [
    ("Keyword", "keyword"),
    ("Enter", "enter"),
    ("Leave", "leave"),
    ("Dollar", "dollar"),
    ("RegisterPrefix", "register_prefix"),
    ("ImmediatePrefix", "immediate_prefix"),
    ("SymbolPrefix", "symbol_prefix"),
];

/// A format that names nothing but these.
fn format(place: Place<'_>, known: &[&str]) -> Result<Code> {
    let format = place.text()?;
    for segment in segments(format) {
        if let Segment::Operand { name, .. } = segment
            && !known.contains(&name)
        {
            return Err(place.fault(format!("this format has no `${name}`")).help(format!("it may have {known:?}")));
        }
    }
    Ok(text(format))
}

/// The `Names` of a record, which the engines compare with names in small letters.
fn names(record: Record<'_>) -> Result<Code> {
    let names = record.at("Names").texts()?;
    match names.iter().find(|name| name.contains(|letter: char| letter.is_ascii_uppercase())) {
        Some(name) => Err(record.at("Names").fault(format!("`{name}` must be in small letters"))),
        None => Ok(texts(&names)),
    }
}

fn modifier(record: Record<'_>) -> Result<Code> {
    let letter = record.at("Letter").text()?;
    if letter.len() > 1 {
        return Err(record.at("Letter").fault("a modifier is one letter, or none"));
    }
    let mut modifier = Struct::new("inline::Modifier").field("letter", text(letter));
    for (field, name, known) in FORMATS {
        if let Some(place) = record.at(field).optional() {
            modifier = modifier.field(name, option(Some(format(place, &[known, &["suffix"]].concat())?)));
        }
    }
    let displacement: i32 = record.at("Displacement").within(i32::MIN.into()..=i32::MAX.into())?;
    let listed = record.at("Listed").texts()?;
    let mut suffixes = Vec::new();
    for suffix in record.at("Suffixes").records()? {
        let width: u16 = suffix.at("Width").within(1..=u16::MAX.into())?;
        suffixes.push(tuple(vec![atom(width), text(suffix.at("Name").text()?)]));
    }
    Ok(modifier
        .field_if(displacement != 0, "displacement", || atom(displacement))
        .field_if(!listed.is_empty(), "listed", || texts(&listed))
        .field_if(!suffixes.is_empty(), "suffixes", || slice(suffixes))
        .based_on("PLAIN"))
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn inline(&self) -> Result<Code> {
        // The engines take the first that fits, so a description's own come before those that it includes.
        let each = |class: &str, emit: &dyn Fn(Record<'a>) -> Result<Code>| -> Result<Vec<Code>> {
            self.model.inline.iter().rev().filter(|record| record.is_a(class)).map(|&record| emit(record)).collect()
        };
        let named =
            |record: Record<'a>| Ok(tuple(vec![names(record)?, self.reg(self.named_register(record, "Named")?)]));
        let numbered = |record: Record<'a>| {
            let place = record.at("Class");
            Ok(tuple(vec![names(record)?, self.class(self.named_class(place.record()?, place)?)]))
        };
        let clobber = |record| Ok(tuple(vec![names(record)?, hex(self.model.units(&self.named_registers(record)?))]));
        Ok(Struct::tall("inline::Inline")
            .field("comment", text(self.described.machine.language.comments[0]))
            .field("dialects", rows(each("InlineDialect", &|record| self.dialect(record))?))
            .field("constraints", slice(each("InlineConstraint", &|record| self.inline_constraint(record))?))
            .field("modifiers", rows(each("InlineModifier", &modifier)?))
            .field("names", slice(each("InlineNames", &named)?))
            .field("numbers", slice(each("InlineNumbers", &numbered)?))
            .field("clobbers", slice(each("InlineClobber", &clobber)?))
            .end())
    }

    fn named_register(&self, record: Record<'a>, field: &'static str) -> Result<Reg> {
        let place = record.at(field);
        self.model.registers.find(place.record()?, "a register", place)
    }

    fn named_registers(&self, record: Record<'a>) -> Result<Vec<Reg>> {
        let place = record.at("Registers");
        place.records()?.into_iter().map(|each| self.model.registers.find(each, "a register", place)).collect()
    }

    fn named_class(&self, class: Record<'a>, place: Place<'a>) -> Result<ClassId> {
        self.model.classes.find(class, "a class", place)
    }

    fn named_range(&self, place: Place<'a>) -> Result<Code> {
        let id = self.model.imms.find(place.record()?, "an immediate", place)?;
        Ok(self.imm(self.model.imms[id].range).reference())
    }

    fn dialect(&self, record: Record<'a>) -> Result<Code> {
        let mut dialect = Struct::new("inline::Dialect");
        for (field, name) in DIALECT_TEXTS {
            dialect = dialect.field(name, text(record.at(field).text()?));
        }
        let offsets = record.at("Offsets").optional().map(|place| self.named_range(place)).transpose()?;
        let memory = format(record.at("Memory"), &["base", "offset"])?;
        if offsets.is_some() && !record.at("Memory").text()?.contains("offset") {
            return Err(record.at("Memory").fault("with `Offsets`, this format needs `$offset`"));
        }
        let named = record.at("NamedMemory").optional().map(|place| format(place, &["symbol"])).transpose()?;
        Ok(dialect
            .field("variant", atom(record.at("Variant").within::<u8>(0..=u8::MAX.into())?))
            .field("memory", memory)
            .field("offsets", option(offsets))
            .field("named_memory", option(named))
            .end())
    }

    fn inline_constraint(&self, record: Record<'a>) -> Result<Code> {
        let meaning = if record.is_a("RegisterConstraint") {
            let place = record.at("Classes");
            let classes = place.records()?.into_iter().map(|class| Ok(self.class(self.named_class(class, place)?)));
            call("Classes", vec![slice(classes.collect::<Result<_>>()?)])
        } else if record.is_a("FixedConstraint") {
            let registers = self.named_registers(record)?;
            if registers.is_empty() {
                return Err(record.at("Registers").fault("there must be at least one register"));
            }
            call("Fixed", vec![self.regs(&registers)])
        } else if record.is_a("ImmediateConstraint") {
            call("Immediate", vec![self.named_range(record.at("Range"))?])
        } else if record.is_a("ZeroConstraint") {
            call("Zero", vec![self.reg(self.named_register(record, "Zero")?)])
        } else if record.is_a("SymbolConstraint") {
            atom("Symbol")
        } else if record.is_a("BaseConstraint") {
            atom("Base")
        } else if record.is_a("FlagConstraint") {
            call("Flag", vec![self.flag_reader(record.at("Read"))?])
        } else {
            return Err(record.fault("an `InlineConstraint` must be of one of the classes that say what it means"));
        };
        Ok(tuple(vec![texts(&record.at("Codes").texts()?), meaning.after("inline::Meaning::")]))
    }

    /// Several of these may follow a template, so each must leave the flags and all other registers alone.
    fn flag_reader(&self, place: Place<'a>) -> Result<Code> {
        let opcode = self.model.instructions.find(place.record()?, "an instruction", place)?;
        let instruction = &self.model.instructions[opcode];
        let has_one_result = matches!(&instruction.operands[..], [only]
            if only.role != Role::Use && matches!(only.kind, Kind::Class(_)));
        if !has_one_result || !instruction.reads_flags || instruction.sets_flags || instruction.clobbers != 0 {
            return Err(place.fault("it must read the flags, and write nothing but its one operand"));
        }
        Ok(self.opcode(opcode))
    }
}
