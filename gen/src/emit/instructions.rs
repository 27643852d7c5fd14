//! The tables of registers and instructions, and the templates that make instructions.

use super::terms::Frame;
use super::{Emitter, hex, module, number, option};
use crate::model::instructions::{Kind, Operand, Role, Syntax};
use crate::model::patterns::Bound;
use crate::model::registers::MOVES;
use crate::model::table::{ClassId, ImmId, InstId, ListId, ModeId, RegId};
use crate::model::template::{Action, Case, Effect, Statement};
use crate::model::terms::Term;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Emitter<'_, '_> {
    pub(super) fn reg(&self, id: RegId) -> TokenStream {
        let name = self.regs.get(id, || self.model.registers.name(id).to_owned());
        quote!(reg::#name)
    }

    pub(super) fn regs(&self, regs: &[RegId]) -> TokenStream {
        let regs = regs.iter().map(|&reg| self.reg(reg));
        quote!(&[#(#regs),*])
    }

    pub(super) fn list(&self, id: ListId) -> TokenStream {
        let name = self.lists.get(id, || self.model.lists.name(id).to_owned());
        quote!(list::#name)
    }

    pub(super) fn set(&self, id: ListId) -> TokenStream {
        let name = self.sets.get(id, || self.model.lists.name(id).to_owned());
        quote!(set::#name)
    }

    pub(super) fn class(&self, id: ClassId) -> TokenStream {
        let name = self.classes.get(id, || self.model.classes.name(id).to_owned());
        quote!(class::#name)
    }

    pub(super) fn opcode(&self, id: InstId) -> TokenStream {
        let name = self.opcodes.get(id, || self.model.instructions.name(id).to_owned());
        quote!(op::#name)
    }

    fn range(&self, id: ImmId) -> TokenStream {
        let name = self.ranges.get(id, || self.imm_name(id));
        quote!(&range::#name)
    }

    pub(super) fn argument(&self, term: &Term, is_label: bool) -> TokenStream {
        let index = |index: usize| number(index as i64);
        let (variant, fields) = match *term {
            Term::Input(input) => ("Input", index(input)),
            Term::Temp(temp) => ("Temp", index(temp)),
            Term::Int(value) => ("Imm", number(value)),
            Term::Reg(reg) => ("Reg", self.reg(reg)),
            Term::Label(label) => (if is_label { "Label" } else { "LabelSymbol" }, number(label)),
            Term::Function(ref name) => ("Library", self.function(name)),
            Term::None => return quote!(Arg::None),
            Term::Part(input, part) => ("Part", [index(input), quote!(,), number(part)].into_iter().collect()),
            Term::Apply(transform, ref inner) => {
                let (input, body) = (index(term.input().unwrap_or(0)), self.integer(term, &|_| quote!(value)));
                let function =
                    if matches!(**inner, Term::Input(_)) { self.transform(transform) } else { quote!(|value| #body) };
                ("Apply", quote!(#function, #input))
            }
        };
        let name = format_ident!("{variant}");
        if matches!(variant, "Input" | "Temp") { quote!(#name(#fields)) } else { quote!(Arg::#name(#fields)) }
    }

    pub(super) fn template(&self, body: &[Statement]) -> TokenStream {
        let statements = body.iter().map(|Statement(action, terms)| {
            let op = match *action {
                Action::Inst(id) => {
                    let opcode = self.opcode(id);
                    quote!(Inst(#opcode))
                }
                Action::Label => quote!(MachineOp::Label),
                Action::Effect(Effect::Allocated) => quote!(MachineOp::Allocated),
                Action::Effect(Effect::Freed) => quote!(MachineOp::Freed),
                Action::Effect(Effect::Saved) => quote!(MachineOp::Saved),
                Action::Effect(Effect::Restored) => quote!(MachineOp::Restored),
                Action::Effect(Effect::FrameSet) => quote!(MachineOp::FrameSet),
                Action::Effect(Effect::FrameLeft) => quote!(MachineOp::FrameLeft),
            };
            let is_label = |index: usize| !matches!(*action, Action::Inst(id) if !matches!(self.model.instructions[id].operands[index].kind, Kind::Label(_)));
            let arguments = terms.iter().enumerate().map(|(index, term)| self.argument(term, is_label(index)));
            quote!(Template(#op, &[#(#arguments),*]))
        });
        quote!(&[#(#statements),*])
    }

    pub(super) fn cases(&self, cases: &[Case], frame: &Frame, keeps_flags: bool) -> TokenStream {
        let cases = cases.iter().map(|case| {
            let (when, needs_dead_flags, body) = (
                self.closure(&case.when, frame),
                keeps_flags && self.model.sets_flags(&case.body),
                self.template(&case.body),
            );
            let source = &case.source;
            quote!(Alternative { source: #source, when: #when, needs_dead_flags: #needs_dead_flags, body: #body })
        });
        quote!(&[#(#cases),*])
    }

    fn syntax(&self, syntax: &[Syntax<'_>], frame: &Frame) -> TokenStream {
        let (when, text) =
            (syntax.iter().map(|syntax| self.closure(&syntax.when, frame)), syntax.iter().map(|syntax| syntax.text));
        quote!(&[#(Syntax { when: #when, text: #text }),*])
    }

    fn operand_info(&self, operand: &Operand) -> TokenStream {
        let (name, function, argument) = match (operand.kind, operand.tied) {
            (_, Some(result)) => (&operand.name, "tied", number(result as i64)),
            (Kind::Class(class), _) => (&operand.name, "class", self.class(class)),
            (Kind::Fixed(reg), _) => (&operand.name, "fixed", self.reg(reg)),
            (Kind::Imm(imm), _) => (&operand.name, "imm", self.range(imm)),
            (Kind::Label(imm), _) => (&operand.name, "label", self.range(imm)),
            (Kind::Symbol, _) => (&operand.name, "symbol", quote!()),
        };
        let function = format_ident!("{function}");
        let role = [(Role::Def, quote!(.result())), (Role::EarlyDef, quote!(.early_result()))]
            .into_iter()
            .find(|role| role.0 == operand.role)
            .map(|role| role.1);
        let width = (operand.width != 0).then(|| number(operand.width)).map(|width| quote!(.width(#width)));
        let offset = operand
            .offset_after
            .map(|distance| number(distance as i64))
            .map(|distance| quote!(.offset_after(#distance)));
        let address = operand.group.as_ref().and_then(|group| {
            let (name, mode) = (
                &group.name,
                self.modes.get(group.mode?, || self.model.modes.name(group.mode.unwrap_or_default()).to_owned()),
            );
            Some(quote!(.starts(#name, &mode::#mode)))
        });
        quote!(OperandInfo::#function(#name, #argument) #role #width #offset #address)
    }

    /// The operands of an instruction, under a name that all with the same ones share.
    fn operand_list(&self, id: InstId) -> TokenStream {
        let infos = self.model.instructions[id].operands.iter().map(|operand| self.operand_info(operand));
        let list = quote!(&[#(#infos),*]);
        let first = self.operand_lists.borrow_mut().entry(list.to_string()).or_insert((id, list)).0;
        let name = self.operand_names.get(first, || format!("like {}", self.model.instructions.name(first)));
        quote!(operands::#name)
    }

    fn instruction(&self, id: InstId) -> TokenStream {
        let (instruction, record) = (&self.model.instructions[id], self.model.instructions.record(id));
        let frame = self.frame(instruction.operands.iter().map(|operand| &*operand.name));
        let (is_real, clobbers) = (!instruction.encodings.is_empty(), instruction.clobbers & !self.model.reserved);
        let upper = instruction
            .upper
            .map(|(kind, width)| (format_ident!("{kind}"), width.map(number).map(|width| quote!((#width)))));
        let folds = instruction.folds.iter().map(|(input, cases)| {
            let (input, cases) = (number(*input as i64), self.cases(cases, &frame, false));
            quote!((#input, #cases))
        });
        let fields = [
            ("operands", Some(self.operand_list(id))),
            ("syntax", is_real.then(|| self.syntax(&instruction.syntax, &frame))),
            ("encode", is_real.then(|| self.encoder(id))),
            (
                "expansions",
                (!instruction.cases.is_empty())
                    .then(|| self.cases(&instruction.cases, &frame, !instruction.sets_flags)),
            ),
            ("folds", (!instruction.folds.is_empty()).then(|| quote!(&[#(#folds),*]))),
            ("clobbers", (clobbers != 0).then(|| hex(clobbers))),
            ("sets_flags", instruction.sets_flags.then(|| quote!(true))),
            ("reads_flags", instruction.reads_flags.then(|| quote!(true))),
            ("commutable", instruction.commutable.then(|| quote!(true))),
            ("inverse", instruction.inverse.map(|inverse| option(Some(self.opcode(inverse))))),
            (
                "pair",
                instruction
                    .pair
                    .map(|(pair, size)| (self.opcode(pair), number(size)))
                    .map(|(pair, size)| quote!(Some((#pair, #size)))),
            ),
            ("upper", upper.map(|(kind, width)| quote!(Upper::#kind #width))),
        ];
        let fields = fields
            .into_iter()
            .filter_map(|(field, value)| value.map(|value| (format_ident!("{field}"), value)))
            .map(|(field, value)| quote!(#field: #value));
        let (name, source) = (record.kind_name(), record.source());
        quote!(Instruction { name: #name, source: #source, #(#fields,)* ..Instruction::PLAIN })
    }

    fn mode(&self, id: ModeId) -> TokenStream {
        let mode = &self.model.modes[id];
        let syntax = self.syntax(&mode.syntax, &self.frame(mode.parts.iter().map(|part| &*part.name)));
        let forms = mode.forms.iter().map(|form| {
            let parts = form.parts.iter().map(|part| match part.input() {
                Some(binding) if form.bindings[binding].1 == Bound::Symbol => quote!(Arg::Library(0)),
                Some(_) => quote!(Input(0)),
                None => self.argument(part, false),
            });
            quote!(&[#(#parts),*])
        });
        quote!(AddressMode { syntax: #syntax, forms: &[#(#forms),*] })
    }

    pub(super) fn instructions(&self) -> TokenStream {
        let instructions: Vec<_> = self.model.instructions.ids().map(|id| self.instruction(id)).collect();
        let lists: std::collections::BTreeMap<_, _> = self.operand_lists.take().into_values().collect();
        let operands = self
            .operand_names
            .used()
            .into_iter()
            .zip(lists.into_values())
            .map(|((id, name), list)| (self.doc(self.model.instructions.record(id)), name, list));
        let operands = module(
            "operands",
            "The operands of instructions.",
            operands.map(|(doc, name, list)| quote!(#doc pub static #name: &[OperandInfo] = #list;)),
        );
        let modes = self
            .modes
            .used()
            .into_iter()
            .map(|(id, name)| (self.doc(self.model.modes.record(id)), name, self.mode(id)));
        let modes = module(
            "mode",
            "How addresses are printed.",
            modes.map(|(doc, name, mode)| quote!(#doc pub static #name: AddressMode = #mode;)),
        );
        let ranges = self.ranges.used().into_iter().map(|(id, name)| {
            let (doc, examples, accepts) = (
                self.doc(self.model.imms.record(id)),
                self.derived.samples.telling(id).iter().map(|&value| number(value)),
                self.imm(id),
            );
            quote!(#doc pub static #name: Immediate = Immediate { examples: &[#(#examples),*], accepts: #accepts };)
        });
        let ranges = module("range", "The immediates that operands take.", ranges);
        quote! {
            /// Every instruction, by its number in `op`.
            static INSTRUCTIONS: &[Instruction] = &[#(#instructions),*];
            #operands #modes #ranges
        }
    }

    pub(super) fn registers(&self) -> TokenStream {
        let model = self.model;
        let registers = model.registers.iter().map(|(id, register)| {
            let (name, units, parts, dwarf) = (register.name, hex(register.units), self.regs(&register.parts), option(register.dwarf.map(number)));
            let (widths, names) = (register.names.iter().map(|name| number(name.0)), register.names.iter().map(|name| name.1));
            let class = option(model.class_of(id).map(|class| self.class(class)));
            quote!(Register { name: #name, names: &[#((#widths, #names)),*], dwarf: #dwarf, units: #units, parts: #parts, class: #class })
        });
        let moves_name = |id: ClassId| self.moves.get(id, || model.classes.name(id).to_owned());
        let classes = model.classes.iter().map(|(id, class)| {
            let (name, members, order, size) = (model.classes.name(id), self.regs(&class.members), model.order(id), number(class.size));
            let (units, order, zero) = (hex(model.units(&order)), self.regs(&order), option(class.zero.map(|zero| self.reg(zero))));
            let moves = [id, class.home].into_iter().find(|&id| model.classes[id].moves.is_some()).map(moves_name).map_or(quote!(Moves::NONE), |name| quote!(moves::#name));
            quote!(RegisterClass { name: #name, members: RegSet::of(#members), order: #order, units: #units, zero: #zero, size: #size, moves: &#moves })
        });
        let tables = quote! {
            /// Every register, by its number in `reg`.
            static REGISTERS: &[Register] = &[#(#registers),*];
            /// Every class, by its number in `class`.
            static CLASSES: &[RegisterClass] = &[#(#classes),*];
        };
        let moves = model.moves.iter().map(|&(id, record)| {
            let fields = MOVES.map(|(field, _)| format_ident!("{}", field.replace("Pair", "_pair").to_lowercase()));
            let (doc, name, templates) = (
                self.doc(record),
                moves_name(id),
                model.classes[id].moves.iter().flat_map(|moves| moves.iter()).map(|body| self.template(body)),
            );
            let source = record.source();
            quote!(#doc pub static #name: Moves = Moves { source: #source, #(#fields: #templates),* };)
        });
        let moves = module("moves", "How the values of each class are copied, spilled and reloaded.", moves);
        quote!(#tables #moves)
    }

    /// The modules that name registers, classes and instructions, once all their users are written.
    pub(super) fn constants(&self) -> TokenStream {
        let model = self.model;
        let constant = |record, name, ty: TokenStream, value: TokenStream| {
            Some(self.doc(record)).map(|doc| quote!(#doc pub const #name: #ty = #value;))
        };
        let numbered = |record, name, ty: TokenStream, index: usize| {
            constant(
                record,
                name,
                ty.clone(),
                Some(number(index as i64)).map(|index| quote!(#ty(#index))).unwrap_or_default(),
            )
        };
        let lists = self.lists.used().into_iter().filter_map(|(id, name)| {
            constant(model.lists.record(id), name, quote!(&[Reg]), self.regs(&model.lists[id]))
        });
        let members =
            |id: ListId| Some(self.regs(&model.lists[id])).map(|regs| quote!(RegSet::of(#regs))).unwrap_or_default();
        let sets = self
            .sets
            .used()
            .into_iter()
            .filter_map(|(id, name)| constant(model.lists.record(id), name, quote!(RegSet), members(id)));
        let (lists, sets) =
            (module("list", "Registers in an order.", lists), module("set", "Sets of registers.", sets));
        let regs = module(
            "reg",
            "The registers.",
            self.regs
                .used()
                .into_iter()
                .filter_map(|(id, name)| numbered(model.registers.record(id), name, quote!(Reg), id.0)),
        );
        let classes = module(
            "class",
            "The classes.",
            self.classes
                .used()
                .into_iter()
                .filter_map(|(id, name)| numbered(model.classes.record(id), name, quote!(ClassId), id.0)),
        );
        let opcodes = module(
            "op",
            "The instructions.",
            self.opcodes
                .used()
                .into_iter()
                .filter_map(|(id, name)| numbered(model.instructions.record(id), name, quote!(Opcode), id.0)),
        );
        quote!(#regs #lists #sets #classes #opcodes)
    }
}
