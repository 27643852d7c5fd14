//! Variadic functions: the saved argument registers, and `va_list`.

use crate::convention::Assignment;
use crate::ir::{Inst, Op, SlotId, Value};
use crate::legalize::legalizer::Legalizer;
use crate::tables::{Bank, ListBase, Reg, SaveArea, Variadic};

impl Legalizer<'_> {
    /// A `Result` for each argument register that the named parameters leave free.
    pub(super) fn unnamed_registers(&mut self, rules: &Variadic, named: &Assignment) -> Vec<(Value, Reg)> {
        let free = rules
            .banks
            .iter()
            .flat_map(|Bank(regs, ty)| regs[named.taken(self.target, regs)..].iter().map(|&reg| (*ty, reg)));
        free.map(|(ty, reg)| (self.function.insts.add(Inst::new(Op::Result, ty, &[], self.at)), reg)).collect()
    }

    pub(super) fn save_unnamed(
        &mut self,
        rules: &Variadic,
        named: &Assignment,
        registers: &[(Value, Reg)],
    ) -> Option<SlotId> {
        let size: u32 = rules.banks.iter().map(|Bank(regs, ty)| regs.len() as u32 * ty.bytes()).sum();
        let (slot, mut offset) = match rules.area {
            SaveArea::Local => (self.function.add_slot(size.into(), self.target.frame.alignment, self.at), 0),
            SaveArea::Reserved => (SlotId::INCOMING, 0),
            SaveArea::BelowArguments => {
                let saved: u32 = registers.iter().map(|&(value, _)| self.function.ty(value).bytes()).sum();
                self.function.traits.gap = saved.next_multiple_of(self.target.frame.alignment);
                (SlotId::INCOMING, -i64::from(size))
            }
        };
        let mut registers = registers.iter();
        for Bank(regs, ty) in rules.banks {
            for index in 0..regs.len() {
                if index >= named.taken(self.target, regs)
                    && let Some(&(value, _)) = registers.next()
                {
                    let address = self.slot_address(slot, offset);
                    self.store(value, address, ty.bytes().ilog2() as u8);
                }
                offset += i64::from(ty.bytes());
            }
        }
        Some(slot)
    }

    /// The function's own rules, or those of C for a function that only copies a list.
    fn variadic_rules(&mut self) -> Option<&'static Variadic> {
        let conventions = self.target.conventions;
        let rules = conventions[self.function.signature.convention].variadic.or(conventions[0].variadic);
        if rules.is_none() {
            self.refuse("this target has no variadic functions".to_owned());
        }
        rules
    }

    pub(crate) fn start_list(&mut self, list: Value) {
        let (Some(rules), Some(area)) = (self.variadic_rules(), self.incoming.save_area) else { return };
        for field in rules.fields {
            let named = &self.incoming.arguments;
            let taken = rules.banks.get(usize::from(field.bank)).map_or(0, |bank| named.taken(self.target, bank.0));
            let number = field.constant + field.scale * taken as i64;
            let value = match field.base {
                ListBase::Zero => self.constant(field.ty, number),
                ListBase::SaveArea => self.slot_address(area, number),
                ListBase::StackArguments => self.slot_address(SlotId::INCOMING, i64::from(named.stack_size) + number),
            };
            let address = self.offset(list, field.offset.into());
            self.store(value, address, field.ty.bytes().ilog2() as u8);
        }
    }

    pub(crate) fn copy_list(&mut self, to: Value, from: Value) {
        if let Some(rules) = self.variadic_rules() {
            self.copy_bytes(to, from, rules.list_size, self.target.pointer.bytes());
        }
    }
}
