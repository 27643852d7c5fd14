//! A function for each instruction that writes its bytes, and one for each encoding that several share.

use super::terms::{Frame, Truth};
use super::{Emitter, group, hex, module, number};
use crate::model::encoding::{Body, Slice, Use, Word};
use crate::model::instructions::Kind;
use crate::model::table::{EncodingId, InstId, RelocationId};
use crate::model::terms::Term;
use proc_macro2::TokenStream;
use quote::quote;

/// The bits of a word, given the integer that each source is, or its value if that is known.
fn bits<T>(word: &Word<T>, source: impl Fn(&T) -> Result<i64, TokenStream>) -> TokenStream {
    let (mut fixed, mut fields) = (word.fixed, Vec::new());
    for slice @ Slice { from, length, to, .. } in &word.slices {
        match source(&slice.source) {
            Ok(known) => fixed |= slice.place(known),
            Err(value) => {
                let [from, end, to] = [*from, from + length, *to].map(number);
                fields.push(quote!(field(#value, #from..#end, #to)));
            }
        }
    }
    let all = (fixed != 0 || fields.is_empty()).then(|| hex(fixed)).into_iter().chain(fields);
    quote!(#(#all)|*)
}

impl Emitter<'_, '_> {
    /// Whether an encoding becomes a function, rather than being written where it is used.
    fn is_shared(&self, id: EncodingId) -> bool {
        let encoding = &self.model.encodings[id];
        !encoding.parameters.is_empty()
            && (!self.model.encodings.record(id).is_anonymous() || encoding.weight > 3 && self.encoding_uses[id.0] > 1)
    }

    fn inputs_of(&self, Use(_, terms): &Use, inputs: &[Term]) -> Vec<Term> {
        terms.iter().map(|term| self.model.substitute(term, inputs)).collect()
    }

    fn call(
        &self,
        names: &super::Names<EncodingId>,
        id: EncodingId,
        inputs: &[Term],
        frame: &Frame,
    ) -> (proc_macro2::Ident, Vec<TokenStream>) {
        (
            names.get(id, || self.model.encodings.name(id).to_owned()),
            inputs.iter().map(|term| self.operand(term, frame)).collect(),
        )
    }

    /// Whether an encoding is sure to apply, whatever its operands.
    fn is_total(&self, id: EncodingId) -> bool {
        let encoding = &self.model.encodings[id];
        encoding.when.is_trivial()
            && match &encoding.body {
                Body::Word(..) => true,
                Body::Concat(pieces) => pieces.iter().all(|piece| self.is_total(piece.0)),
                Body::OneOf(choices) => choices.iter().any(|choice| self.is_total(choice.0)),
            }
    }

    fn applies(&self, used: &Use, inputs: &[Term], frame: &Frame) -> Truth {
        let inputs = self.inputs_of(used, inputs);
        if self.is_total(used.0) {
            Truth::Known(true)
        } else if self.is_shared(used.0) {
            let (name, arguments) = self.call(&self.encoding_tests, used.0, &inputs, frame);
            Truth::Code(quote!(applies::#name(#(#arguments),*)))
        } else {
            self.body_applies(used.0, &inputs, frame)
        }
    }

    fn body_applies(&self, id: EncodingId, inputs: &[Term], frame: &Frame) -> Truth {
        let encoding = &self.model.encodings[id];
        let inner = || match &encoding.body {
            Body::Word(..) => Truth::Known(true),
            Body::OneOf(choices) if choices.iter().any(|choice| self.is_total(choice.0)) => Truth::Known(true),
            Body::Concat(uses) | Body::OneOf(uses) => Truth::join(
                matches!(encoding.body, Body::Concat(_)),
                uses.iter().map(|used| self.applies(used, inputs, frame)),
            ),
        };
        Truth::join(
            true,
            [self.condition(&encoding.when, inputs, frame)].into_iter().chain(std::iter::once_with(inner)),
        )
    }

    /// Statements that write an encoding which is known to apply.
    fn write(&self, used: &Use, inputs: &[Term], frame: &Frame) -> TokenStream {
        let inputs = self.inputs_of(used, inputs);
        if !self.is_shared(used.0) {
            return self.write_body(used.0, &inputs, frame);
        }
        let (name, arguments) = self.call(&self.encodings, used.0, &inputs, frame);
        quote!(encoding::#name(code, #(#arguments),*);)
    }

    fn write_body(&self, id: EncodingId, inputs: &[Term], frame: &Frame) -> TokenStream {
        let (word, fixups) = match &self.model.encodings[id].body {
            Body::Concat(pieces) => return pieces.iter().map(|piece| self.write(piece, inputs, frame)).collect(),
            Body::OneOf(choices) => return self.first_of(choices, inputs, frame, None),
            Body::Word(word, fixups) => (word, fixups),
        };
        let fixups = fixups.iter().filter_map(|(relocation, term)| {
            let term = Some(self.model.substitute(term, inputs)).filter(|term| matches!(term, Term::Input(_)))?;
            let (relocation, operand) = (self.relocation(*relocation), self.operand(&term, frame));
            Some(quote!(code.relocate(&#relocation, #operand);))
        });
        let source = |term: &Term| match self.model.substitute(term, inputs) {
            Term::Input(index) => Err(frame.0[index].clone()).map_err(|name| quote!(#name.bits(ENCODINGS))),
            term if term.is_constant() => Ok(self.model.number(self.model.evaluate(&term, &[]))),
            term => Err(self.number_of(&term, frame)),
        };
        let (size, value) = (number(word.size as i64), bits(word, source));
        quote!(#(#fixups)* code.put(#size, #value);)
    }

    /// An `if` chain over choices. Without `otherwise`, the last is known to apply if no other does.
    fn first_of(&self, choices: &[Use], inputs: &[Term], frame: &Frame, otherwise: Option<TokenStream>) -> TokenStream {
        let (mut arms, mut last) = (Vec::new(), otherwise.clone().unwrap_or_default());
        for (index, choice) in choices.iter().enumerate() {
            match if index + 1 == choices.len() && otherwise.is_none() {
                Truth::Known(true)
            } else {
                self.applies(choice, inputs, frame)
            } {
                Truth::Known(false) => {}
                Truth::Code(test) => arms.push((group(test), self.write(choice, inputs, frame))),
                Truth::Known(true) => {
                    last = self.write(choice, inputs, frame);
                    break;
                }
            }
        }
        let (tests, bodies): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
        let tail = (!last.is_empty()).then(|| quote!(else { #last }));
        if tests.is_empty() { last } else { quote!(#(if #tests { #bodies })else* #tail) }
    }

    pub(super) fn encoder(&self, id: InstId) -> TokenStream {
        let name = self.encoders.get(id, || self.model.instructions.name(id).to_owned());
        quote!(encoder::#name)
    }

    fn encoder_function(&self, id: InstId, name: &proc_macro2::Ident) -> TokenStream {
        let instruction = &self.model.instructions[id];
        let frame = self.frame(instruction.operands.iter().map(|operand| &*operand.name));
        let ranges = instruction.operands.iter().zip(&frame.0).filter_map(|(operand, name)| match operand.kind {
            Kind::Imm(imm) | Kind::Label(imm) if !self.model.imms[imm].covers(tablesmith_isa::types::Type::I64) => {
                Some(self.imm(imm)).map(|test| quote!(#name.exceeds(#test)))
            }
            _ => None,
        });
        let ranges: Vec<_> = ranges.collect();
        let guard = (!ranges.is_empty()).then(|| quote!(if #(#ranges)||* { return false; }));
        let choices = self.first_of(&instruction.encodings, &frame.terms(), &frame, Some(quote!(return false;)));
        let body = quote!(#guard #choices);
        let (doc, names, code) = (
            self.doc(self.model.instructions.record(id)),
            frame.patterns(&body),
            &self.frame_of_code().patterns(&body)[0],
        );
        let (operands, unpack) = if names.is_empty() {
            (quote!(_), None)
        } else {
            (quote!(operands), Some(quote!(let [#(#names,)* ..] = *operands else { return false };)))
        };
        quote! {
            #doc
            pub fn #name(#operands: &[Operand], #code: &mut Code) -> bool {
                #unpack
                #body
                true
            }
        }
    }

    fn frame_of_code(&self) -> Frame {
        Frame(vec![quote::format_ident!("code")])
    }

    fn relocation(&self, id: RelocationId) -> TokenStream {
        let name = self.relocations.get(id, || self.model.relocations.name(id).to_owned());
        quote!(relocation::#name)
    }

    /// Writes functions for the names that were asked for, and for those that these ask for.
    fn shared(&self) -> [Vec<TokenStream>; 2] {
        let mut done = [std::collections::BTreeMap::new(), std::collections::BTreeMap::new()];
        loop {
            let wanted = [&self.encodings, &self.encoding_tests]
                .into_iter()
                .enumerate()
                .flat_map(|(kind, names)| names.used().into_iter().map(move |entry| (kind, entry)));
            let missing: Vec<_> = wanted.filter(|(kind, (id, _))| !done[*kind].contains_key(id)).collect();
            if missing.is_empty() {
                return done.map(|functions| functions.into_values().collect());
            }
            for (kind, (id, name)) in missing {
                let (doc, frame) = (
                    self.doc(self.model.encodings.record(id)),
                    self.frame(self.model.encodings[id].parameters.iter().copied()),
                );
                let body = if kind == 0 {
                    self.write_body(id, &frame.terms(), &frame)
                } else {
                    self.body_applies(id, &frame.terms(), &frame).code()
                };
                let (names, code) = (frame.patterns(&body), &self.frame_of_code().patterns(&body)[0]);
                let head = if kind == 0 {
                    quote!((#code: &mut Code, #(#names: Operand),*))
                } else {
                    quote!((#(#names: Operand),*) -> bool)
                };
                done[kind].insert(id, quote!(#doc pub fn #name #head { #body }));
            }
        }
    }

    pub(super) fn encoders(&self) -> TokenStream {
        let encoders = module(
            "encoder",
            "The bytes of each instruction, if an encoding fits its operands.",
            self.encoders.used().iter().map(|(id, name)| self.encoder_function(*id, name)),
        );
        let [writers, tests] = self.shared();
        let (writers, tests) = (
            module("encoding", "The encodings that instructions share.", writers),
            module("applies", "Whether a shared encoding fits some operands.", tests),
        );
        let relocations = self.relocations.used().into_iter().map(|(id, name)| {
            let (relocation, record) = (&self.model.relocations[id], self.model.relocations.record(id));
            let (doc, title, elf_type, from_end, bias) = (self.doc(record), record.kind_name(), number(relocation.elf_type), relocation.from_end, number(relocation.bias));
            let size = number(relocation.bits.as_ref().map_or(0, |word| word.size as i64));
            let value = relocation.bits.as_ref().map_or(quote!(0), |word| bits(word, |()| Err(quote!(value))));
            let parameter = &Frame(vec![quote::format_ident!("value")]).patterns(&value)[0];
            quote! {
                #doc
                pub static #name: Relocation = Relocation { name: #title, elf_type: #elf_type, from_end: #from_end, bias: #bias, size: #size, bits: |#parameter| #value };
            }
        });
        let relocations = module("relocation", "The fields that labels and symbols fill in.", relocations);
        let numbers = self.model.registers.iter().map(|(_, register)| number(register.encoding));
        quote! {
            /// The `Encoding` of each register.
            static ENCODINGS: &[u16] = &[#(#numbers),*];
            #encoders #writers #tests #relocations
        }
    }
}
