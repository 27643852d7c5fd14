//! The table of instructions, with their operands and address modes.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, tuple};
use super::emitter::{Emitter, heading};
use super::names::Names;
use super::writer::Writer;
use crate::model::operands::{Group, Kind, Operand};
use crate::model::table::ModeId;
use rustc_hash::FxHashMap;
use tablesmith_isa::instruction::{Role, Upper};
use tablesmith_isa::template::{Case, Opcode};
use tablesmith_isa::term::Term;

/// The lists of operands. Instructions that have the same one share it, under the name of the first.
#[derive(Default)]
struct OperandLists {
    names: Names<Opcode>,
    first_with: FxHashMap<String, Opcode>,
    lists: Vec<Code>,
}

impl Emitter<'_, '_> {
    pub(super) fn instructions(&self, out: &mut Writer) {
        let model = self.model;
        let mut operands = OperandLists::default();
        let mut entries = Vec::new();
        for opcode in model.instructions.ids() {
            let list = self.operand_list(opcode, &mut operands);
            entries.push((heading(model.instructions.record(opcode)), self.instruction(opcode, list)));
        }
        let for_assembly = entries.split_off(self.described.machine.instructions.len());
        out.gap();
        out.doc(
            "The compiler's instructions. `Input(n)` is its operand n, counted from 0. `Word(bytes, fixed, fields)` is a word of \
             its encoding, and `Bits(from, length, to)` moves bits of an operand into that.",
        );
        out.table("static INSTRUCTIONS: &[Instruction]", &entries);
        self.language(&for_assembly, out);

        out.open_module("operands", "The operands of instructions.");
        for ((opcode, name), list) in operands.names.used().into_iter().zip(&operands.lists) {
            out.doc(&heading(model.instructions.record(opcode)));
            out.item(&format!("pub static {name}: &[OperandInfo]"), list);
        }
        out.close();
        out.open_module("mode", "How addresses are printed.");
        for (id, name) in self.names.modes.used() {
            out.doc(&heading(model.modes.record(id)));
            out.item(&format!("pub static {name}: AddressMode"), &self.mode(id));
        }
        out.close();
    }

    fn instruction(&self, opcode: Opcode, operands: Code) -> Code {
        let instruction = &self.model.instructions[opcode];
        let record = self.model.instructions.record(opcode);
        // A function that destroys the link must save it.
        let link = self.model.units(self.model.frame.link.as_slice());
        let clobbers = instruction.clobbers & (!self.model.reserved | link);
        let load = instruction.loaded_by.map(|load| self.opcode(load));
        let fold = |(input, cases): &(u8, Vec<Case<'_>>)| tuple(vec![atom(input), self.cases(cases)]);
        let inverse = instruction.inverse.map(|inverse| self.opcode(inverse));
        let pair = instruction.pair.map(|(pair, size)| tuple(vec![self.opcode(pair), atom(size)]));
        let reading = self.reading(self.described.machine.instruction(opcode).reading);
        Struct::new("Instruction")
            .field("name", text(record.kind_name()))
            .field("source", text(&record.source()))
            .field("operands", operands)
            .field_if(!instruction.is_macro(), "syntax", || self.syntax(&instruction.syntax))
            .field_if(!instruction.is_macro(), "encoding", || self.pieces(instruction.encoding))
            .field_if(!instruction.cases.is_empty(), "expansions", || self.cases(&instruction.cases))
            .field_if(!instruction.folds.is_empty(), "folds", || rows(instruction.folds.iter().map(fold).collect()))
            .field_if(clobbers != 0, "clobbers", || hex(clobbers))
            .field_if(instruction.sets_flags, "sets_flags", || atom(true))
            .field_if(instruction.reads_flags, "reads_flags", || atom(true))
            .field_if(instruction.commutable, "commutable", || atom(true))
            .field_if(inverse.is_some(), "inverse", || option(inverse))
            .field_if(pair.is_some(), "pair", || option(pair))
            .field_if(load.is_some(), "loaded_by", || option(load))
            .field_if(instruction.upper != Upper::Unknown, "upper", || atom(format!("Upper::{:?}", instruction.upper)))
            .field_if(instruction.delay_slots != 0, "delay_slots", || atom(instruction.delay_slots))
            .field_if(instruction.operands.iter().any(|operand| operand.run > 1), "has_runs", || atom(true))
            .field_if(reading.is_some(), "reading", || reading.expect("it is given"))
            .based_on("PLAIN")
    }

    fn operand_list(&self, opcode: Opcode, known: &mut OperandLists) -> Code {
        let list = rows(self.model.instructions[opcode].operands.iter().map(|operand| self.operand(operand)).collect());
        let first = *known.first_with.entry(list.to_string()).or_insert(opcode);
        if first == opcode {
            known.lists.push(list);
        }
        atom(known.names.get(first, || format!("like {}", self.model.instructions.name(first)))).after("operands::")
    }

    fn operand(&self, operand: &Operand) -> Code {
        let (constructor, argument) = match (operand.tied, operand.kind) {
            (Some(result), _) => ("tied", Some(atom(result))),
            (_, Kind::Class(class)) => ("class", Some(self.class(class))),
            (_, Kind::Fixed(reg)) => ("fixed", Some(self.reg(reg))),
            (_, Kind::Imm(imm)) => ("imm", Some(self.imm(self.model.imms[imm].range).reference())),
            (_, Kind::Label(imm)) => ("label", Some(self.imm(self.model.imms[imm].range).reference())),
            (_, Kind::Symbol) => ("symbol", None),
        };
        let arguments = [text(&operand.name)].into_iter().chain(argument).collect();
        let mut code = call(constructor, arguments).after("OperandInfo::").to_string();
        code += match operand.role {
            Role::Use => "",
            Role::Def => ".result()",
            Role::EarlyDef => ".early_result()",
        };
        if operand.width != 0 {
            code += &format!(".width({})", operand.width);
        }
        if operand.run > 1 {
            code += &format!(".run({})", operand.run);
        }
        if let Some(distance) = operand.offset_after {
            code += &format!(".offset_after({distance})");
        }
        if let Some(Group { name, mode: Some(mode), .. }) = &operand.group {
            let mode = self.names.modes.get(*mode, || self.model.modes.name(*mode).to_owned());
            code += &format!(".starts({}, &mode::{mode})", text(name));
        }
        atom(code)
    }

    fn mode(&self, id: ModeId) -> Code {
        let mode = self.described.mode(id);
        let part = |part: &Term<'_>| if let Term::Library(_) = part { atom("Library(0)") } else { self.term(part) };
        Struct::tall("AddressMode")
            .field("syntax", self.syntax(mode.syntax))
            .field("forms", rows(mode.forms.iter().map(|form| slice(form.iter().map(part).collect())).collect()))
            .field("spellings", self.syntax(mode.spellings))
            .field("in_dialect", self.syntax(mode.in_dialect))
            .field("prefixes", atom(format!("{:?}", mode.prefixes)))
            .end()
    }
}
