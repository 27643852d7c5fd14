//! What only `conform` and `explain` need. A build without them leaves it out.

use super::code::{Code, Struct, atom, call, rows, slice, text, tuple};
use super::emitter::Emitter;
use super::names::Names;
use super::writer::Writer;
use crate::model::operands::Kind;
use crate::model::tree::{Node, Shape};
use crate::records::Record;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The operands of trees. Patterns have most of theirs in common, so each is written once, under a name.
#[derive(Default)]
struct Subtrees {
    names: Names<usize>,
    numbers: FxHashMap<String, usize>,
    all: Vec<Code>,
}

impl Subtrees {
    fn name(&mut self, subtree: Code, wish: String) -> String {
        let number = *self.numbers.entry(subtree.to_string()).or_insert(self.all.len());
        if number == self.all.len() {
            self.all.push(subtree);
        }
        self.names.get(number, || wish)
    }
}

impl Emitter<'_, '_> {
    /// Each function of the description's own `LibraryCall`s, with the one that the prelude would have called.
    fn renamed_helpers(&self) -> Code {
        let (usual, own): (Vec<_>, Vec<_>) =
            self.model.records.derived_from("LibraryCall").partition(|call| call.is_in_prelude());
        let mut pairs = Vec::new();
        for call in own {
            let is_alike = |other: &&Record<'_>| {
                ["Op", "Result", "Operand"]
                    .iter()
                    .all(|field| call.at(field).record().ok() == other.at(field).record().ok())
            };
            if let Some(other) = usual.iter().find(is_alike)
                && let (Ok(name), Ok(usual_name)) = (call.at("Function").text(), other.at("Function").text())
            {
                pairs.push(tuple(vec![text(name), text(usual_name)]));
            }
        }
        for record in self.model.helpers.iter().filter(|record| record.is_a("HelperName")) {
            pairs.push(tuple(["Name", "Usual"].map(|field| text(record.at(field).text().unwrap_or_default())).into()));
        }
        rows(pairs)
    }

    fn assembly_helpers(&self) -> Code {
        let helper = |record: &Record<'_>| {
            let lines = record.at("Lines").texts().unwrap_or_default();
            tuple(vec![text(record.at("Name").text().unwrap_or_default()), super::code::texts(&lines)])
        };
        rows(self.model.helpers.iter().filter(|record| record.is_a("AssemblyHelper")).map(helper).collect())
    }

    pub(super) fn examples(&self, out: &mut Writer) {
        let model = self.model;
        let mut subtrees = Subtrees::default();
        let mut patterns = Vec::new();
        for (id, pattern) in model.patterns.iter() {
            patterns.push(tuple(vec![self.pattern(id).reference(), self.tree(&pattern.tree, &mut subtrees)]));
        }
        let mut forms = Vec::new();
        for mode in model.modes.as_slice() {
            let own = mode.forms.iter();
            let own = own.map(|form| tuple(vec![text(&form.record.source()), self.tree(&form.tree, &mut subtrees)]));
            forms.push(rows(own.collect()));
        }
        let lowerings = self.names.lowerings.used().into_iter().filter(|((id, ..), _)| id.is_some());
        let lowerings = lowerings.map(|(_, name)| atom(name).after("&lowering::"));
        let examples = Struct::tall("Examples")
            .field("patterns", atom("PATTERN_TREES"))
            .field("lowerings", slice(lowerings.collect()))
            .field("forms", rows(forms))
            .field("renamed_helpers", self.renamed_helpers())
            .field("assembly_helpers", self.assembly_helpers())
            .field("matched", atom(model.instructions.ids().filter(|&opcode| model.is_matched(opcode)).count()))
            .field("telling", self.telling())
            .field("origins", self.origins());
        out.gap();
        out.comment("What `conform` makes its tests from, and `explain` its reasons.");
        out.open("inspect!");
        out.open("mod inspected");
        out.line("use super::{examples::Examples, examples::Origins, tree::Node, tree::Shape, *};");
        out.item("pub static EXAMPLES: Examples", &examples.end());
        out.doc("What each pattern matches, as `Node(shape, types, type variable, name, operands)`.");
        out.item("static PATTERN_TREES: &[(&Pattern, Node)]", &rows(patterns));
        for ((_, name), subtree) in subtrees.names.used().into_iter().zip(&subtrees.all) {
            out.item(&format!("const {name}: Node"), subtree);
        }
        out.close();
        out.close();
    }

    fn tree(&self, tree: &Node<'_>, subtrees: &mut Subtrees) -> Code {
        let open = tree.walk().into_iter().filter(|node| node.types.only().is_none());
        let variables: BTreeSet<_> = open.map(|node| node.variable).collect();
        self.node(tree, &variables.into_iter().collect::<Vec<_>>(), subtrees)
    }

    /// `variables` are those that have several types. They are numbered anew from 0, so that more subtrees are alike.
    fn node(&self, node: &Node<'_>, variables: &[usize], subtrees: &mut Subtrees) -> Code {
        let shape = match node.shape {
            Shape::Op(op) => match self.intrinsic_index(op) {
                Some(index) => atom(format!("Intrinsic(&INTRINSICS[{index}])")),
                None => call("Op", vec![self.op(op)]),
            },
            Shape::Int(value) => call("Int", vec![atom(value)]),
            Shape::Imm(imm) => call("Imm", vec![self.imm(self.model.imms[imm].range).reference()]),
            Shape::Symbol(ways) => call("Symbol", vec![atom(ways)]),
            Shape::Pooled => atom("Pooled"),
            Shape::Address(mode) => call("Address", vec![atom(mode.0)]),
            Shape::Value => atom("Value"),
        };
        let mut operands = Vec::new();
        for operand in &node.operands {
            let subtree = self.node(operand, variables, subtrees);
            operands.push(atom(subtrees.name(subtree, self.subtree_name(operand))));
        }
        let variable = atom(variables.binary_search(&node.variable).unwrap_or(0));
        let name = text(node.name.unwrap_or(""));
        call("Node", vec![shape.after("Shape::"), self.types(node.types), variable, name, slice(operands)])
    }

    /// It starts with a type, so it is unlike the other names of the target's module.
    fn subtree_name(&self, node: &Node<'_>) -> String {
        let what = match node.shape {
            Shape::Op(op) => self.model.operations.name(op).to_owned(),
            Shape::Int(value) => value.to_string().replace('-', "minus "),
            _ => node.name.unwrap_or("leaf").to_owned(),
        };
        format!("{} {what}", node.types.only().map_or("any", |ty| ty.name()))
    }

    /// The numbers to try for each range that an operand has.
    fn telling(&self) -> Code {
        let matched = self.model.instructions.iter().filter(|&(opcode, _)| self.model.is_matched(opcode));
        let operands = matched.flat_map(|(_, instruction)| &instruction.operands);
        let ranges = operands.filter_map(|operand| match operand.kind {
            Kind::Imm(imm) | Kind::Label(imm) => Some(imm),
            _ => None,
        });
        let entry = |imm| {
            let members = slice(self.derived.samples.telling(imm).iter().map(atom).collect());
            tuple(vec![self.imm(self.model.imms[imm].range).reference(), members])
        };
        rows(ranges.collect::<BTreeSet<_>>().into_iter().map(entry).collect())
    }
}
