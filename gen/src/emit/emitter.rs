//! What the parts of the emitter share: the model, and the names that its items have been given.

use super::code::{Code, atom, call, slice};
use super::names::Names;
use super::writer::Writer;
use crate::check::Derived;
use crate::model::Model;
use crate::model::described::Described;
use crate::model::table::{EncodingId, ImmId, ListId, LoweringId, ModeId, OpId, PatternId, RelocationId, TransformId};
use crate::records::Record;
use rustc_hash::FxHashMap;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A named `OneOf`, and which of its flattenings.
pub(super) type SharedId = (EncodingId, usize);

pub(super) struct Emitter<'m, 'a> {
    pub model: &'m Model<'a>,
    pub derived: &'m Derived<'a>,
    pub described: &'m Described<'a>,
    pub ids: Ids,
    pub names: Modules,
}

/// `isa`'s data refers to other data by address. These lead back from an address to the item of the model.
pub(super) struct Ids {
    pub imms: FxHashMap<usize, ImmId>,
    pub transforms: FxHashMap<usize, TransformId>,
    pub sets: FxHashMap<usize, ListId>,
    pub relocations: FxHashMap<usize, RelocationId>,
    pub shared: FxHashMap<usize, SharedId>,
}

/// The names in each generated module.
#[derive(Default)]
pub(super) struct Modules {
    pub library: Names<u16>,
    pub regs: Names<Reg>,
    pub lists: Names<ListId>,
    pub sets: Names<ListId>,
    pub classes: Names<ClassId>,
    pub moves: Names<ClassId>,
    pub types: Names<Types>,
    pub imms: Names<ImmId>,
    pub transforms: Names<TransformId>,
    pub relocations: Names<RelocationId>,
    pub encodings: Names<SharedId>,
    pub modes: Names<ModeId>,
    pub opcodes: Names<Opcode>,
    pub patterns: Names<PatternId>,
    pub lowerings: Names<(Option<LoweringId>, OpId, FeatureSet)>,
    pub features: Names<FeatureSet>,
}

pub(super) fn address<T: ?Sized>(item: &T) -> usize {
    std::ptr::from_ref(item).addr()
}

/// The words that head the item of a record.
pub(super) fn heading(record: Record<'_>) -> String {
    format!("{}: `{}`", record.source(), record.kind_name())
}

pub(super) fn ty(ty: Type) -> Code {
    match ty {
        Type::ANY_INT => atom("Type::ANY_INT"),
        _ => atom(format!("Type::{}", ty.name().to_uppercase())),
    }
}

impl<'m, 'a> Emitter<'m, 'a> {
    pub fn new(model: &'m Model<'a>, derived: &'m Derived<'a>, described: &'m Described<'a>) -> Self {
        let mut shared = FxHashMap::default();
        for (&encoding, flattenings) in model.shared.borrow().iter() {
            for (index, flattening) in flattenings.iter().enumerate().filter(|(_, each)| !each.choices.is_empty()) {
                shared.insert(address(flattening.choices), (encoding, index));
            }
        }
        let ids = Ids {
            imms: model.imms.iter().map(|(id, imm)| (address(imm.range), id)).collect(),
            transforms: model.transforms.iter().map(|(id, &transform)| (address(transform), id)).collect(),
            sets: model.lists.ids().zip(&model.sets).map(|(id, &set)| (address(set), id)).collect(),
            relocations: model.relocations.iter().map(|(id, &relocation)| (address(relocation), id)).collect(),
            shared,
        };
        Self { model, derived, described, ids, names: Modules::default() }
    }

    pub fn reg(&self, reg: Reg) -> Code {
        atom(self.names.regs.get(reg, || self.model.registers.name(reg).to_owned())).after("reg::")
    }

    pub fn regs(&self, regs: &[Reg]) -> Code {
        slice(regs.iter().map(|&reg| self.reg(reg)).collect())
    }

    pub fn list(&self, id: ListId) -> Code {
        atom(self.names.lists.get(id, || self.model.lists.name(id).to_owned())).after("list::")
    }

    pub fn class(&self, id: ClassId) -> Code {
        atom(self.names.classes.get(id, || self.model.classes.name(id).to_owned())).after("class::")
    }

    pub fn opcode(&self, opcode: Opcode) -> Code {
        atom(self.names.opcodes.get(opcode, || self.model.instructions.name(opcode).to_owned())).after("op::")
    }

    pub fn function(&self, number: u16) -> Code {
        atom(self.names.library.get(number, || self.model.library.name(number).to_owned())).after("library::")
    }

    pub fn op(&self, id: OpId) -> Code {
        atom(format!("Op::{:?}", self.model.operations[id].op))
    }

    /// The place of an operation among the target's own, if it is one of those.
    pub fn intrinsic_index(&self, id: OpId) -> Option<usize> {
        let mut intrinsics = self.model.operations.iter().filter(|(_, operation)| operation.intrinsic.is_some());
        intrinsics.position(|(intrinsic, _)| intrinsic == id)
    }

    pub fn types(&self, types: Types) -> Code {
        if types == Types::ALL {
            return atom("Types::ALL");
        }
        let wish = || types.iter().map(|ty| ty.name().to_lowercase()).collect::<Vec<_>>().join(" ");
        atom(self.names.types.get(types, wish)).after("types::")
    }

    /// The modules that only name things, once all their users are written.
    pub fn constants(&self, out: &mut Writer) {
        let model = self.model;
        out.open_module("list", "Registers in an order.");
        for (id, name) in self.names.lists.used() {
            out.doc(&heading(model.lists.record(id)));
            out.item(&format!("pub const {name}: &[Reg]"), &self.regs(&model.lists[id]));
        }
        out.close();
        out.open_module("set", "Sets of registers.");
        for (id, name) in self.names.sets.used() {
            out.doc(&heading(model.lists.record(id)));
            out.item(&format!("pub static {name}: RegSet"), &call("RegSet::of", vec![self.regs(&model.lists[id])]));
        }
        out.close();
        out.open_module("types", "Sets of types.");
        for (types, name) in self.names.types.used() {
            let members = slice(types.iter().map(ty).collect());
            out.item(&format!("pub const {name}: Types"), &call("Types::new", vec![members]));
        }
        out.close();
        out.open_module("reg", "The place of each register in `REGISTERS`.");
        for (Reg(number), name) in self.names.regs.used() {
            out.line(&format!("pub const {name}: Reg = Reg({number});"));
        }
        out.close();
        out.open_module("class", "The place of each class in `CLASSES`.");
        for (ClassId(number), name) in self.names.classes.used() {
            out.line(&format!("pub const {name}: ClassId = ClassId({number});"));
        }
        out.close();
        out.open_module("op", "The place of each instruction in `INSTRUCTIONS`.");
        for (Opcode(number), name) in self.names.opcodes.used() {
            out.line(&format!("pub const {name}: Opcode = Opcode({number});"));
        }
        out.close();
        out.open_module("library", "The place of each function in `LIBRARY`.");
        for (number, name) in self.names.library.used() {
            out.line(&format!("pub const {name}: u16 = {number};"));
        }
        out.close();
        out.gap();
        out.doc("The symbols of the functions that code may call.");
        out.item("static LIBRARY: &[&str]", &super::code::texts(&model.library.names()));
    }
}
