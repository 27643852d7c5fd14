//! The tables of registers and classes, and how each class moves.

use super::code::{Code, Struct, atom, call, hex, option, slice, text, texts, tuple};
use super::emitter::{Emitter, heading};
use super::writer::Writer;
use crate::model::registers::Move;
use tablesmith_isa::register::{ClassId, Reg};

impl Emitter<'_, '_> {
    pub(super) fn registers(&self, out: &mut Writer) {
        let model = self.model;
        out.gap();
        out.doc("Every register.");
        let registers = model.registers.ids().map(|reg| (heading(model.registers.record(reg)), self.register(reg)));
        out.table("static REGISTERS: &[Register]", &registers.collect::<Vec<_>>());
        out.gap();
        out.doc("Every class.");
        let classes = model.classes.ids().map(|id| (heading(model.classes.record(id)), self.register_class(id)));
        out.table("static CLASSES: &[RegisterClass]", &classes.collect::<Vec<_>>());

        out.open_module("moves", "How the values of each class are copied, spilled and reloaded.");
        for &(class, record) in &model.moves {
            let mut moves = Struct::tall("Moves").field("source", text(&record.source()));
            let Some(templates) = &model.classes[class].moves else { continue };
            for kind in Move::ALL {
                moves = moves
                    .field(&kind.field().replace("Pair", "_pair").to_lowercase(), self.template(templates.of(kind)));
            }
            out.doc(&heading(record));
            out.item(&format!("pub static {}: Moves", self.moves_name(class)), &moves.end());
        }
        out.close();
    }

    fn moves_name(&self, class: ClassId) -> String {
        self.names.moves.get(class, || self.model.classes.name(class).to_owned())
    }

    fn register(&self, reg: Reg) -> Code {
        let register = &self.model.registers[reg];
        let names = register.names.iter().map(|&(width, name)| tuple(vec![atom(width), text(name)]));
        let class = self.model.class_of(reg).map(|class| self.class(class));
        Struct::new("Register")
            .field("name", text(register.name))
            .field_if(!register.names.is_empty(), "names", || slice(names.collect()))
            .field_if(!register.spellings.is_empty(), "spellings", || texts(register.spellings))
            .field("encoding", atom(register.encoding))
            .field_if(register.dwarf.is_some(), "dwarf", || option(register.dwarf.map(atom)))
            .field("units", hex(register.units))
            .field_if(!register.parts.is_empty(), "parts", || self.regs(register.parts))
            .field_if(class.is_some(), "class", || option(class))
            .based_on("PLAIN")
    }

    fn register_class(&self, id: ClassId) -> Code {
        let model = self.model;
        let class = &model.classes[id];
        let order = model.order(id);
        let mover = [id, class.home].into_iter().find(|&id| model.classes[id].moves.is_some());
        let moves = mover.map_or("&Moves::NONE".to_owned(), |mover| format!("&moves::{}", self.moves_name(mover)));
        Struct::new("RegisterClass")
            .field("name", text(model.classes.name(id)))
            .field("members", call("RegSet::of", vec![self.regs(&class.members)]))
            .field("order", self.regs(&order))
            .field("units", hex(model.units(&order)))
            .field("zero", option(class.zero.map(|zero| self.reg(zero))))
            .field("size", atom(class.size))
            .field("moves", atom(moves))
            .end()
    }
}
