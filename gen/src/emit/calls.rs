//! The tables of conventions and of the frame.

use super::{Emitter, hex, number, option, ty};
use crate::check::frame::Stack;
use crate::model::calls::{Convention, Rule, RuleKind, Test, Variadic};
use crate::model::frame::STEPS;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Emitter<'_, '_> {
    fn rules(&self, rules: &[Rule<'_>]) -> TokenStream {
        let (sources, kinds) =
            (rules.iter().map(|rule| rule.record.source()), rules.iter().map(|rule| self.rule(&rule.kind)));
        quote!(&[#(Rule { source: #sources, kind: RuleKind::#kinds }),*])
    }

    fn rule(&self, kind: &RuleKind<'_>) -> TokenStream {
        let (variant, fields) = match *kind {
            RuleKind::If { test, negated, ref rules } => {
                let test = match test {
                    Test::Type(types) => Some(types.iter().map(ty)).map(|types| quote!(Type(&[#(#types),*]))),
                    Test::Other(name, value) => Some((format_ident!("{name}"), value.map(number).into_iter()))
                        .map(|(name, value)| quote!(#name #((#value))*)),
                };
                (if negated { "Unless" } else { "If" }, vec![quote!(Test::#test), self.rules(rules)])
            }
            RuleKind::Promote(to) => ("Promote", vec![ty(to)]),
            RuleKind::Convert(to) => ("Convert", vec![ty(to)]),
            RuleKind::SomeRegisters(list) => ("SomeRegisters", vec![self.list(list)]),
            RuleKind::AlignRegisters(list, multiple) => ("AlignRegisters", vec![self.list(list), number(multiple)]),
            RuleKind::Exhaust(list) => ("Exhaust", vec![self.list(list)]),
            RuleKind::Indirect => return quote!(Indirect),
            RuleKind::MirrorInShadow => return quote!(MirrorInShadow),
            RuleKind::Registers(regs, shadows) => {
                let (regs, shadows) = (self.list(regs), shadows.map_or(quote!(&[]), |shadows| self.list(shadows)));
                return quote!(Registers { regs: #regs, shadows: #shadows });
            }
            RuleKind::Stack { size, min_size, align, max_align } => {
                let [size, min_size, align, max_align] = [size, min_size, align, max_align].map(number);
                return quote!(Stack { size: #size, min_size: #min_size, align: #align, max_align: #max_align });
            }
        };
        let variant = format_ident!("{variant}");
        quote!(#variant(#(#fields),*))
    }

    fn variadic(&self, variadic: &Variadic) -> TokenStream {
        let (regs, types) =
            (variadic.banks.iter().map(|bank| self.list(bank.0)), variadic.banks.iter().map(|bank| ty(bank.1)));
        let fields = variadic.fields.iter().map(|field| {
            let [offset, constant, bank, scale] = [field.offset.into(), field.constant, field.bank.into(), field.scale].map(number::<i64>);
            let (ty, base) = (ty(field.ty), format_ident!("{}", field.base));
            quote!(ListField { offset: #offset, ty: #ty, base: ListBase::#base, constant: #constant, bank: #bank, scale: #scale })
        });
        let count = option(
            variadic.count.map(|(reg, bank)| (self.reg(reg), number(bank))).map(|(reg, bank)| quote!((#reg, #bank))),
        );
        let (area, size) = (format_ident!("{}", variadic.area), number(variadic.size));
        quote!(&Variadic { banks: &[#(Bank(#regs, #types)),*], area: SaveArea::#area, list_size: #size, fields: &[#(#fields),*], count: #count })
    }

    fn convention(&self, convention: &Convention<'_>) -> TokenStream {
        let (keyword, number, reserved) =
            (convention.keyword, number(convention.number), number(convention.reserved_stack));
        let (arguments, results, saved) =
            (self.rules(&convention.arguments), self.rules(&convention.results), self.list(convention.callee_saved));
        let (preserved, variadic) =
            (hex(convention.preserved), option(convention.variadic.as_ref().map(|variadic| self.variadic(variadic))));
        let [pops, groups, returns] =
            ["CalleePops", "GroupsArrays", "ReturnsResultAddress"].map(|field| convention.record.at(field).flag());
        quote! {
            Convention {
                keyword: #keyword, number: #number, arguments: #arguments, results: #results, callee_saved: #saved, preserved: #preserved,
                reserved_stack: #reserved, callee_pops: #pops, groups_arrays: #groups, returns_result_address: #returns, variadic: #variadic,
            }
        }
    }

    pub(super) fn conventions(&self) -> TokenStream {
        let (all, names) = (&self.model.conventions, super::Names::upper());
        let names: Vec<_> = all
            .iter()
            .map(|convention| names.get(convention.number, || convention.record.kind_name().to_owned()))
            .collect();
        let items = all
            .iter()
            .zip(&names)
            .map(|(convention, name)| (self.doc(convention.record), name, self.convention(convention)));
        let items = super::module(
            "convention",
            "The calling conventions.",
            items.map(|(doc, name, value)| quote!(#doc pub const #name: Convention = #value;)),
        );
        quote! {
            /// C's first.
            static CONVENTIONS: &[Convention] = &[#(convention::#names),*];
            #items
        }
    }

    pub(super) fn frame_tables(&self) -> TokenStream {
        let (frame, record, made) = (&self.model.frame, self.model.frame_record, &self.derived.record);
        let steps = STEPS.iter().zip(&frame.steps).map(|((_, field, inputs), cases)| {
            let (field, cases) =
                (format_ident!("{field}"), self.cases(cases, &self.frame(inputs.iter().copied()), false));
            quote!(#field: #cases)
        });
        let mut saves: Vec<_> = frame.routine_saves.iter().collect();
        saves.sort_by_key(|save| self.model.units(&save.regs).count_ones());
        let saves = saves.into_iter().map(|save| {
            let [body, and_return, and_leave] = [&save.save, &save.restore_and_return, &save.restore_and_leave].map(|body| self.template(body));
            let (regs, entered) = (self.regs(&save.regs), save.record.at("AfterEnter").flag());
            let size = number(Stack::default().after(self.model, &save.save, &[]).depth.clamp(0, 1 << 16));
            let (threshold, clobbers) = (number(save.threshold), self.regs(&save.clobbers));
            let source = save.record.source(); quote!(RoutineSave { source: #source, regs: #regs, threshold: #threshold, clobbers: #clobbers, size: #size, entered: #entered, save: #body, restore_and_return: #and_return, restore_and_leave: #and_leave })
        });
        let routine_sources = frame.routines.iter().map(|routine| routine.0.source());
        let (routines, bodies) = (
            frame.routines.iter().map(|routine| self.function(routine.1)),
            frame.routines.iter().map(|routine| self.template(&routine.2)),
        );
        let (slot_regs, slot_offsets) = (
            frame.fixed_slots.iter().map(|slot| self.reg(slot.1)),
            frame.fixed_slots.iter().map(|slot| number(slot.2)),
        );
        let handler_return = option(frame.handler_return.as_ref().map(|step| {
            let (data, offset, handler, body) =
                (self.regs(&step.data), self.reg(step.offset), self.reg(step.handler), self.template(&step.body));
            quote!(HandlerReturn { data: #data, offset: #offset, handler: #handler, body: #body })
        }));
        let [stack_pointer, frame_pointer, base_pointer] =
            [frame.stack_pointer, frame.frame_pointer, frame.base_pointer].map(|reg| self.reg(reg));
        let (doc, link, scratch, exception) = (
            self.doc(record),
            option(frame.link.map(|link| self.reg(link))),
            self.regs(&frame.scratch),
            self.regs(&frame.exception),
        );
        let [always_enters, leave_frees_all] = ["AlwaysEnters", "LeaveFreesAll"].map(|field| record.at(field).flag());
        let [dwarf, alignment, record_size] =
            [frame.return_address_dwarf.into(), frame.alignment, made.size].map(number::<u32>);
        let [scratch_from, limit] = [frame.scratch_from, frame.single_step_limit].map(|size| number(size as i64));
        let [saved_frame_pointer, saved_return_address, offset] =
            [made.saved_frame_pointer, made.saved_return_address, made.frame_pointer_offset].map(number);
        quote! {
            #doc
            const FRAME: Frame = Frame {
                stack_pointer: #stack_pointer, frame_pointer: #frame_pointer, base_pointer: #base_pointer, link: #link,
                return_address_dwarf: #dwarf, alignment: #alignment, scratch: #scratch, scratch_from: #scratch_from, exception: #exception,
                always_enters: #always_enters, single_step_limit: #limit, leave_frees_all: #leave_frees_all,
                saved_frame_pointer: #saved_frame_pointer, saved_return_address: #saved_return_address, record_size: #record_size,
                frame_pointer_offset: #offset, #(#steps,)*
                fixed_slots: &[#((#slot_regs, #slot_offsets)),*],
                routine_saves: &[#(#saves),*],
                routines: &[#(Routine { source: #routine_sources, library: #routines, body: #bodies }),*],
                handler_return: #handler_return,
            };
        }
    }
}
