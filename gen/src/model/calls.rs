//! Calling conventions.

use super::Model;
use super::fields::Place;
use super::table::ListId;
use crate::diagnostic::Result;
use crate::records::Record;
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(crate) struct Convention<'a> {
    pub record: Record<'a>,
    pub keyword: &'a str,
    pub number: u32,
    pub arguments: Vec<Rule<'a>>,
    pub results: Vec<Rule<'a>>,
    pub callee_saved: ListId,
    pub preserved: Units,
    pub reserved_stack: u32,
    pub variadic: Option<Variadic>,
}

pub(crate) struct Rule<'a> {
    pub record: Record<'a>,
    pub kind: RuleKind<'a>,
}

pub(crate) enum RuleKind<'a> {
    If { test: Test, negated: bool, rules: Vec<Rule<'a>> },
    Promote(Type),
    Convert(Type),
    Indirect,
    Registers(ListId, Option<ListId>),
    SomeRegisters(ListId),
    AlignRegisters(ListId, u8),
    Exhaust(ListId),
    MirrorInShadow,
    Stack { size: u32, min_size: u32, align: u32, max_align: u32 },
}

#[derive(Clone, Copy)]
pub(crate) enum Test {
    Type(Types),
    /// A variant of `Test` in the tables, with its number.
    Other(&'static str, Option<u32>),
}

pub(crate) struct Variadic {
    pub banks: Vec<(ListId, Type)>,
    pub area: &'static str,
    pub size: u32,
    pub fields: Vec<ListField>,
    pub count: Option<(Reg, u8)>,
}

pub(crate) struct ListField {
    pub offset: u32,
    pub ty: Type,
    pub base: &'static str,
    pub constant: i64,
    pub scale: i64,
    pub bank: u8,
}

const MOST_BYTES: i64 = 1 << 16;

impl<'a> Model<'a> {
    pub(super) fn read_convention(&self, record: Record<'a>) -> Result<Convention<'a>> {
        let (callee_saved, frame) = (self.list(record.at("CalleeSaved"))?, &self.frame);
        let volatile = self.units(&frame.scratch) | self.units(frame.link.as_slice());
        Ok(Convention {
            record,
            keyword: record.at("Keyword").text()?,
            number: record.at("Number").within(0..=1023)?,
            arguments: self.rules(record.at("Arguments"), &mut 0)?,
            results: self.rules(record.at("Results"), &mut 0)?,
            callee_saved,
            preserved: self.units(&self.lists[callee_saved]) & !self.units(frame.link.as_slice())
                | self.reserved & !volatile,
            reserved_stack: record.at("ReservedStack").within(0..=MOST_BYTES)?,
            variadic: record.at("VarArgs").optional().map(|place| self.variadic(place.record()?)).transpose()?,
        })
    }

    fn rules(&self, place: Place<'a>, count: &mut usize) -> Result<Vec<Rule<'a>>> {
        const MAX_RULES: usize = 1024;
        let records = place.records()?;
        *count += records.len();
        if *count > MAX_RULES {
            return Err(place.fault(format!("a convention has at most {MAX_RULES} rules")));
        }
        records.into_iter().map(|record| Ok(Rule { record, kind: self.rule(record, count)? })).collect()
    }

    fn rule(&self, record: Record<'a>, count: &mut usize) -> Result<RuleKind<'a>> {
        let registers = || self.list(record.at("Registers"));
        let is = |class: &str| record.is_a(class) || record.keyword() == class;
        Ok(if is("CCIf") {
            const NUMBERED: [&str; 4] = ["VectorUpTo", "FloatLanes", "WiderThan", "Aligned"];
            const PLAIN: [&str; 8] =
                ["Type", "Group", "Unnamed", "VariadicFunction", "ByVal", "StructReturn", "Nest", "Extended"];
            let test = match record.at("Test").choice(&[&NUMBERED[..], &PLAIN].concat())? {
                "Type" => Test::Type(self.type_list(record.at("Matches"))?.filter(|ty| ty.is_simple())),
                name => Test::Other(
                    name,
                    Some(record.at("Number").within(0..=1 << 24)?).filter(|_| NUMBERED.contains(&name)),
                ),
            };
            RuleKind::If { test, negated: record.at("Negated").flag(), rules: self.rules(record.at("Actions"), count)? }
        } else if is("CCPromoteToType") {
            RuleKind::Promote(self.value_type(record.at("To"))?)
        } else if is("CCBitConvertToType") {
            RuleKind::Convert(self.value_type(record.at("To"))?)
        } else if is("CCPassIndirect") {
            RuleKind::Indirect
        } else if is("CCMirrorInShadow") {
            RuleKind::MirrorInShadow
        } else if is("CCAssignToReg") {
            RuleKind::Registers(
                registers()?,
                record.at("Shadows").optional().map(|place| self.list(place)).transpose()?,
            )
        } else if is("CCAssignPartsToReg") {
            RuleKind::SomeRegisters(registers()?)
        } else if is("CCAlignReg") {
            RuleKind::AlignRegisters(registers()?, record.at("Multiple").within(1..=16)?)
        } else if is("CCExhaustReg") {
            RuleKind::Exhaust(registers()?)
        } else if is("CCAssignToStack") {
            RuleKind::Stack {
                size: record.at("Size").within(1..=MOST_BYTES)?,
                min_size: record.at("MinSize").within(0..=MOST_BYTES)?,
                align: record.at("Align").alignment()?,
                max_align: record.at("MaxAlign").alignment()?,
            }
        } else {
            return Err(record.fault(format!("{} is none of the prelude's rules", record.title())));
        })
    }

    fn variadic(&self, record: Record<'a>) -> Result<Variadic> {
        let bank = |bank: Record<'a>| Ok((self.list(bank.at("Registers"))?, self.value_type(bank.at("Type"))?));
        let banks = record.at("Banks").records()?.into_iter().map(bank).collect::<Result<Vec<_>>>()?;
        let field = |field: Record<'a>| {
            Ok(ListField {
                offset: field.at("Offset").within(0..=MOST_BYTES)?,
                ty: self.value_type(field.at("Type"))?,
                base: field.at("Base").choice(&["Zero", "SaveArea", "StackArguments"])?,
                constant: field.at("Constant").within(-MOST_BYTES..=MOST_BYTES)?,
                scale: field.at("Scale").within(-MOST_BYTES..=MOST_BYTES)?,
                bank: field.at("Bank").within(0..=banks.len().max(1) as i64 - 1)?,
            })
        };
        let count = |place| Ok((self.register(place)?, record.at("CountedBank").within(0..=banks.len() as i64 - 1)?));
        Ok(Variadic {
            area: record.at("Area").choice(&["Local", "BelowArguments", "Reserved"])?,
            size: record.at("Size").within(1..=MOST_BYTES)?,
            fields: record.at("Fields").records()?.into_iter().map(field).collect::<Result<_>>()?,
            count: record.at("Count").optional().map(count).transpose()?,
            banks,
        })
    }
}
