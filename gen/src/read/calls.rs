//! Reads calling conventions.

use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::calls::{Convention, Interrupt, ListField, Rule, RuleKind, Test, Variadic};
use crate::model::table::ListId;
use crate::records::Record;
use tablesmith_isa::types::Type;

/// Bounds each size and offset, so that the engines' sums of them stay far within 32 bits.
const MOST_BYTES: i64 = 1 << 16;
/// Rules share their parts, and the model does not, so a few lines could otherwise make any number of them.
const MAX_RULES: usize = 1024;
/// LLVM has ten bits for the number of a convention.
const MAX_NUMBER: i64 = 1023;
/// More bits than LLVM's widest integer has.
const MAX_TESTED: i64 = 1 << 24;
/// No register holds a wider vector.
const MAX_VECTOR_BITS: i64 = 256;

const TESTS: &[&str] = &[
    "VectorUpTo",
    "FloatLanes",
    "WiderThan",
    "Aligned",
    "Type",
    "Group",
    "Unnamed",
    "VariadicFunction",
    "NoneOverflowed",
    "ByVal",
    "StructReturn",
    "Nest",
    "Extended",
    "VectorOf",
    "Lanes",
    "UnevenLanes",
    "Array",
    "Features",
];

/// Takes from the built-in conventions each number and keyword that one of the description's own has. What it has from
/// the library gives way likewise.
pub(super) fn prefer_own(conventions: &mut Vec<Convention<'_>>) {
    let rank = |convention: &Convention<'_>| (convention.record.layer(), !convention.record.is_in_prelude());
    let all: Vec<_> = conventions.iter().map(|each| (rank(each), each.number, each.keyword)).collect();
    let above = |own| all.iter().filter(move |other| other.0 > own);
    conventions.retain(|each| above(rank(each)).all(|other| other.1 != each.number));
    for convention in conventions {
        if above(rank(convention)).any(|other| other.2 == convention.keyword) {
            convention.keyword = "";
        }
    }
}

impl<'a> Model<'a> {
    pub(super) fn read_convention(&self, record: Record<'a>) -> Result<Convention<'a>> {
        let callee_saved = self.list(record.at("CalleeSaved"))?;
        let link = self.units(self.frame.link.as_slice());
        let volatile = self.units(&self.frame.scratch) | link;
        Ok(Convention {
            record,
            keyword: record.at("Keyword").text()?,
            number: record.at("Number").within(0..=MAX_NUMBER)?,
            arguments: self.rules(record.at("Arguments"), &mut 0)?,
            results: self.rules(record.at("Results"), &mut 0)?,
            callee_saved,
            preserved: self.units(&self.lists[callee_saved]) & !link | self.reserved & !volatile,
            reserved_stack: record.at("ReservedStack").within(0..=MOST_BYTES)?,
            variadic: record.at("VarArgs").optional().map(|place| self.variadic(place.record()?)).transpose()?,
            interrupt: record.is_a("InterruptConv").then(|| self.interrupt(record)).transpose()?,
        })
    }

    fn interrupt(&self, record: Record<'a>) -> Result<Interrupt<'a>> {
        let place = record.at("Return");
        let ret = self.template(place, &Inputs::named(&[]))?;
        if ret.is_empty() {
            return Err(place.fault("this is empty, so the function would not return"));
        }
        let pushed = record.at("Pushed").within(0..=MOST_BYTES)?;
        Ok(Interrupt { ret, pushed, vector_section: record.at("VectorSection").text()? })
    }

    fn rules(&self, place: Place<'a>, count: &mut usize) -> Result<Vec<Rule<'a>>> {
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
            let test = self.rule_test(record)?;
            RuleKind::If { test, negated: record.at("Negated").flag(), rules: self.rules(record.at("Actions"), count)? }
        } else if is("CCPromoteToType") {
            RuleKind::Promote(self.value_type(record.at("To"))?)
        } else if is("CCBitConvertToType") {
            RuleKind::Convert(self.value_type(record.at("To"))?)
        } else if is("CCExtendFloatToType") {
            let to = self.value_type(record.at("To"))?;
            if !to.is_float() || to.is_vector() {
                return Err(record.at("To").fault(format!("`{}` is not a float", to.name())));
            }
            RuleKind::ExtendFloat(to)
        } else if is("CCWidenLanes") {
            RuleKind::WidenLanes {
                bits: record.at("Width").within(1..=MAX_VECTOR_BITS)?,
                narrowest: record.at("Narrowest").within(1..=MAX_VECTOR_BITS)?,
            }
        } else if is("CCSplitVector") {
            RuleKind::SplitVector(record.at("Width").within(0..=MAX_VECTOR_BITS)?)
        } else if is("CCPassIndirect") {
            RuleKind::Indirect
        } else if is("CCRefuse") {
            RuleKind::Refuse
        } else if is("CCMirrorInShadow") {
            RuleKind::MirrorInShadow
        } else if is("CCAssignToReg") {
            RuleKind::Registers(
                registers()?,
                record.at("Shadows").optional().map(|place| self.list(place)).transpose()?,
            )
        } else if is("CCAssignPartsToReg") {
            RuleKind::SomeRegisters(registers()?)
        } else if is("CCAssignBytesToReg") {
            RuleKind::BytesInRegisters(registers()?)
        } else if is("CCAlignReg") {
            RuleKind::AlignRegisters(registers()?, record.at("Multiple").within(1..=16)?)
        } else if is("CCAlignStack") {
            RuleKind::AlignStack(record.at("Bytes").alignment()?)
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

    fn rule_test(&self, record: Record<'a>) -> Result<Test> {
        let name = record.at("Test").choice(TESTS)?;
        if name == "Type" {
            return Ok(Test::Type(self.type_list(record.at("Matches"))?.filter(|ty| ty.is_simple())));
        }
        let number = record.at("Number").within(0..=MAX_TESTED)?;
        Ok(match name {
            "VectorUpTo" => Test::VectorUpTo(number),
            "FloatLanes" => Test::FloatLanes(number),
            "VectorOf" => Test::VectorOf(self.type_list(record.at("Matches"))?.filter(|ty| ty != Type::ANY_INT)),
            "Lanes" => Test::Lanes(number),
            "UnevenLanes" => Test::UnevenLanes,
            "Features" => Test::Features(self.feature_list(record.at("Features"))?),
            "Array" => Test::Array,
            "WiderThan" => Test::WiderThan(number),
            "Aligned" => Test::Aligned(number),
            "Group" => Test::Group,
            "Unnamed" => Test::Unnamed,
            "VariadicFunction" => Test::VariadicFunction,
            "NoneOverflowed" => Test::NoneOverflowed,
            "ByVal" => Test::ByVal,
            "StructReturn" => Test::StructReturn,
            "Nest" => Test::Nest,
            _ => Test::Extended,
        })
    }

    fn variadic(&self, record: Record<'a>) -> Result<Variadic> {
        let bank = |bank: Record<'a>| Ok((self.list(bank.at("Registers"))?, self.value_type(bank.at("Type"))?));
        let banks = record.at("Banks").records()?.into_iter().map(bank).collect::<Result<Vec<_>>>()?;
        let field = |field: Record<'a>| {
            let stated = ListField {
                offset: field.at("Offset").within(0..=MOST_BYTES)?,
                ty: self.value_type(field.at("Type"))?,
                base: field.at("Base").choice(&["Zero", "SaveArea", "StackArguments", "FirstUnnamed"])?,
                constant: field.at("Constant").within(-MOST_BYTES..=MOST_BYTES)?,
                scale: field.at("Scale").within(-MOST_BYTES..=MOST_BYTES)?,
                bank: field.at("Bank").within(0..=banks.len().max(1) as i64 - 1)?,
            };
            if stated.base != "FirstUnnamed" {
                return Ok(stated);
            }
            let size = |&(list, ty): &(ListId, Type)| (self.lists[list].len() as i64, i64::from(ty.bytes()));
            let (count, scale) = banks.get(usize::from(stated.bank)).map_or((0, 0), size);
            Ok(ListField { base: "StackArguments", constant: -count * scale, scale, ..stated })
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
