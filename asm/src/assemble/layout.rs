//! Hands each section to `mc` as a stream, and learns where its places end up.

use super::evaluate::{Address, Evaluator, Sum};
use super::fault::{Fault, Origin, Result};
use super::pass::{Filling, Hole, Pass};
use super::sections::{PartId, Place, SectionId, Stretch};
use super::symbols::ExpressionId;
use tablesmith_isa::instruction::OperandKind;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::template::Opcode;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::layout::{Error, Layout};
use tablesmith_mc::object::SymbolKind;
use tablesmith_mc::stream::{Instruction, Stream};

/// The sections, laid out.
#[derive(Default)]
pub(super) struct Laid {
    /// The bytes of each, unless they are zeros, and its size.
    pub contents: IdVec<SectionId, (Vec<u8>, u64)>,
    /// For each subsection, its section, and what to add to the offset of a place after so many spans.
    shifts: IdVec<PartId, (SectionId, Vec<u64>)>,
}

impl Laid {
    #[inline]
    pub fn section(&self, place: Place) -> SectionId {
        self.shifts[place.part].0
    }

    #[inline]
    pub fn offset(&self, place: Place) -> u64 {
        place.offset.wrapping_add(self.shifts[place.part].1[place.spans as usize])
    }

    pub fn distance(&self, to: Place, from: Place) -> Option<i64> {
        (self.section(to) == self.section(from)).then(|| self.offset(to).wrapping_sub(self.offset(from)) as i64)
    }
}

/// The stream of one section.
struct Builder {
    stream: Stream,
    /// For each subsection, the label of its start. Those of the places after its spans follow.
    first_labels: Vec<(PartId, u32)>,
    /// The place before each span and the origin of it, by the stream's number for that.
    spans: Vec<(Place, Origin)>,
    /// Each branch to a label: the number of its span, that label, and what its distance must be a multiple of.
    branches: Vec<(usize, Label, i64)>,
}

impl Pass<'_> {
    pub(super) fn lay_out(&mut self) -> Result<Laid> {
        let mut laid = Laid::default();
        laid.shifts.extend(self.sections.parts.iter().map(|part| (part.section, Vec::new())));
        let mut layout = Layout::default();
        for section in self.sections.all.ids() {
            let parts: Vec<_> = self.sections.all[section].parts.values().copied().collect();
            let contents = match parts.iter().all(|&part| self.sections.parts[part].spans.is_empty()) {
                true => self.join(section, &parts, &mut laid),
                false => self.relax(&parts, &mut layout, &mut laid)?,
            };
            laid.contents.add(contents);
        }
        self.settle_reaches(&mut laid);
        Ok(laid)
    }

    /// Lays out subsections whose sizes are all fixed.
    fn join(&mut self, section: SectionId, parts: &[PartId], laid: &mut Laid) -> (Vec<u8>, u64) {
        let section = &self.sections.all[section];
        let align = if section.kind.is_zeros() { section.align.into() } else { 1 };
        let mut bytes = Vec::new();
        let mut size = 0_u64;
        for &id in parts {
            let part = &mut self.sections.parts[id];
            size = size.checked_next_multiple_of(align).unwrap_or(size);
            laid.shifts[id].1.push(size);
            size = size.saturating_add(part.size);
            bytes.append(&mut part.bytes);
        }
        (bytes, size)
    }

    fn relax(&mut self, parts: &[PartId], layout: &mut Layout, laid: &mut Laid) -> Result<(Vec<u8>, u64)> {
        let mut builder = self.stream(parts);
        let fragment = layout.run(self.machine, &mut builder.stream, 1).map_err(|error| builder.fault(error))?;
        for &(id, first) in &builder.first_labels {
            let starts = [0].into_iter().chain(self.sections.parts[id].spans.iter().map(|span| span.offset));
            laid.shifts[id]
                .1
                .extend((first..).zip(starts).map(|(label, start)| u64::from(layout.offset_of(Label(label))) - start));
        }
        for &(span, label, step) in &builder.branches {
            let (place, origin) = builder.spans[span];
            if (i64::from(layout.offset_of(label) as i32) - laid.offset(place) as i64) % step != 0 {
                self.doubt(origin.fault(format!("the distance to this label is no multiple of {step}")));
            }
        }
        let start = Place { part: parts[0], spans: 0, offset: 0 };
        for patch in fragment.patches {
            let Symbol::Written(expression) = patch.symbol else { continue };
            let before = builder.spans.partition_point(|span| laid.offset(span.0) <= patch.offset.into());
            let origin = builder.spans[before.saturating_sub(1)].1;
            let place = Place { offset: patch.offset.into(), ..start };
            self.holes.push(Hole {
                place,
                expression: ExpressionId(expression),
                filling: Filling::Field(patch.relocation, patch.addend),
                origin,
            });
        }
        let size = fragment.bytes.len() as u64;
        Ok((fragment.bytes, size))
    }

    fn stream(&self, parts: &[PartId]) -> Builder {
        let mut builder =
            Builder { stream: Stream::default(), first_labels: Vec::new(), spans: Vec::new(), branches: Vec::new() };
        let mut labels = 0;
        for &id in parts {
            builder.first_labels.push((id, labels));
            labels += self.sections.parts[id].spans.len() as u32 + 1;
        }
        builder.first_labels.sort_unstable();
        builder.stream.reset(labels);
        builder.stream.forbids_expansion = true;
        builder.stream.pads_as_assembler = true;
        builder.stream.has_own_slots = true;
        let evaluator = self.evaluator();
        for &id in parts {
            let part = &self.sections.parts[id];
            let first = builder.first_label(id).expect("each subsection has one");
            let mut copied = 0;
            builder.stream.label(Label(first), 0);
            for (index, span) in (0..).zip(&part.spans) {
                builder.stream.bytes(&part.bytes[copied..span.offset as usize], 0);
                copied = span.offset as usize;
                let number = builder.spans.len() as u32;
                builder.spans.push((Place { part: id, spans: index, offset: span.offset }, span.origin));
                match span.stretch {
                    Stretch::Padding(alignment) => builder.stream.pad(alignment, number),
                    Stretch::Branch { opcode, operands, is_long } => {
                        self.add_branch(
                            &mut builder,
                            &evaluator,
                            opcode,
                            &self.sections.operands[operands.range()],
                            is_long,
                        );
                    }
                }
                builder.stream.label(Label(first + index + 1), number);
            }
            builder.stream.bytes(&part.bytes[copied..], 0);
        }
        builder
    }

    /// Adds the branch of the latest span. It is left to the linker unless its label is a local one of this section.
    fn add_branch(
        &self,
        builder: &mut Builder,
        evaluator: &Evaluator<'_>,
        opcode: Opcode,
        operands: &[Operand],
        is_long: bool,
    ) {
        let number = builder.spans.len() - 1;
        let mut settled: Vec<_> = operands.to_vec();
        for (operand, info) in settled.iter_mut().zip(self.machine.instruction(opcode).operands) {
            let (Operand::Label(Label(expression), _), OperandKind::Label(range)) = (*operand, info.kind) else {
                continue;
            };
            let label = evaluator.evaluate(ExpressionId(expression)).ok().and_then(|sum| self.label_for(builder, sum));
            // Layout itself checks a distance that does not count from the instruction.
            let counts_from_here = self.machine.instruction(opcode).label_page_bits().is_none();
            builder.branches.extend(label.filter(|_| counts_from_here).map(|label| (number, label, range.step)));
            // A branch never shrinks, so one that starts as far as it can go has its longest form.
            let distance = if is_long { range.max } else { 0 };
            *operand =
                label.map_or(Operand::Symbol(Symbol::Written(expression), 0), |label| Operand::Label(label, distance));
        }
        builder.stream.instruction(Instruction { opcode, operands: settled, is_call: false, origin: number as u32 });
    }

    fn label_for(&self, builder: &mut Builder, sum: Sum) -> Option<Label> {
        let Sum { number, plus: Some(address), minus: None, modifier: None } = sum else { return None };
        let (place, distance) = address.place.filter(|_| self.is_final(address))?;
        let run =
            place.spans.checked_sub(1).map_or(0, |last| self.sections.parts[place.part].spans[last as usize].offset);
        let base = Label(builder.first_label(place.part)? + place.spans);
        let distance = ((place.offset - run) as i64).checked_add(distance)?.checked_add(number)?;
        // Half of what an `i32` holds leaves room for the size of the section.
        let distance = i32::try_from(distance).ok().filter(|distance| distance.checked_mul(2).is_some())?;
        Some(if distance == 0 { base } else { builder.stream.label_near(base, distance) })
    }

    /// Whether the linker would take the place that this file has for an address.
    pub(super) fn is_final(&self, address: Address) -> bool {
        address
            .symbol
            .map(|id| &self.symbols.all[id])
            .is_none_or(|symbol| symbol.is_local() && symbol.kind != SymbolKind::Resolver)
    }
}

impl Builder {
    fn first_label(&self, part: PartId) -> Option<u32> {
        self.first_labels.binary_search_by_key(&part, |entry| entry.0).ok().map(|index| self.first_labels[index].1)
    }

    fn fault(&self, error: Error) -> Fault {
        let (number, message) = match error {
            Error::OutOfReach(number) => (number, "the label of this is too far away, or is not aligned"),
            Error::NoEncoding(number, _) | Error::ExpandsInBundle(number, _) => {
                (number, "this needs a local label of the same section")
            }
            Error::Overfull { .. } | Error::Unfillable { .. } => unreachable!("assembly reserves no bytes"),
            Error::NoPacket(_) => unreachable!("the assembler packs its own bundles"),
        };
        self.spans[number as usize].1.fault(message)
    }
}
