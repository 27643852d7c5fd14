//! Variadic functions: the saved argument registers, and `va_list`.

use crate::convention::{self, Assignment};
use crate::ir::{Op, SlotId, Tail, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::Legalizer;
use crate::tables::{Bank, ListBase, Reg, SaveArea, Variadic};
use std::ops::Range;

impl Legalizer<'_> {
    /// A `Result` for each argument register that the named parameters leave free.
    pub(super) fn unnamed_registers(&mut self, rules: &Variadic, named: &Assignment) -> Vec<(Value, Reg)> {
        let mut registers = Vec::new();
        for &Bank(regs, ty) in rules.banks {
            let target = self.target;
            let class = target.home(ty).map(|class| target.class(class));
            let unnamed = self.unnamed_in(regs, named);
            if !self.lacks(regs) && !regs.iter().all(|&reg| class.is_some_and(|class| class.members.contains(reg))) {
                self.refuse(format!("this target cannot save the unnamed arguments as `{ty}`"));
                return Vec::new();
            }
            for &reg in &regs[unnamed] {
                registers.push((self.new_value(Op::Result, ty), reg));
            }
        }
        registers
    }

    /// Whether the function, which is variadic, hands its `...` on. Every `musttail` call in it does.
    pub(super) fn forwards_unnamed(&self) -> bool {
        self.function.calls.iter().any(|call| call.tail == Tail::Must)
    }

    /// The registers of a bank that may hold unnamed arguments. None does if the function's features take them away.
    fn unnamed_in(&self, regs: &[Reg], named: &Assignment) -> Range<usize> {
        if self.lacks(regs) { 0..0 } else { named.taken(self.target, regs)..regs.len() }
    }

    fn lacks(&self, regs: &[Reg]) -> bool {
        self.target.units_of(regs) & self.function.traits.removed != 0 || regs.iter().any(|&reg| self.target.lacks(reg))
    }

    /// Stores the values of [`Self::unnamed_registers`] in the save area, and gives its slot.
    ///
    /// The area is laid out for all registers of all banks, but the places of the named ones are never touched.
    pub(super) fn save_unnamed(&mut self, rules: &Variadic, named: &Assignment, registers: &[(Value, Reg)]) -> SlotId {
        let size: u32 = rules.banks.iter().map(|Bank(regs, ty)| regs.len() as u32 * ty.bytes()).sum();
        let (slot, mut bank_start) = match rules.area {
            SaveArea::Local => (self.function.add_slot(size.into(), self.target.frame.alignment, self.at), 0),
            SaveArea::Reserved => (SlotId::INCOMING, 0),
            SaveArea::BelowArguments => {
                let saved: u32 = registers.iter().map(|&(value, _)| self.function.ty(value).bytes()).sum();
                if saved != 0 && self.target.frame.link.is_none() {
                    self.refuse("this target saves unnamed arguments where a call has pushed its address".to_owned());
                }
                self.function.traits.gap = saved.next_multiple_of(self.target.frame.alignment);
                (SlotId::INCOMING, -i64::from(size))
            }
        };
        let mut registers = registers.iter();
        for &Bank(regs, ty) in rules.banks {
            let size = i64::from(ty.bytes());
            let unnamed = self.unnamed_in(regs, named);
            for (index, &(value, _)) in unnamed.zip(&mut registers) {
                let address = self.slot_address(slot, bank_start + index as i64 * size);
                self.store(value, address, log2(ty.bytes()));
            }
            bank_start += regs.len() as i64 * size;
        }
        slot
    }

    /// The function's own rules, or those of C for a function that only copies a list.
    fn variadic_rules(&mut self) -> Option<&'static Variadic> {
        let conventions = self.target.conventions;
        let rules = conventions[self.function.signature.convention].variadic.or(conventions[convention::C].variadic);
        if rules.is_none() {
            self.refuse("this target has no variadic functions".to_owned());
        }
        rules
    }

    /// `va_start`: fills in each field of the `va_list` at an address.
    pub fn start_list(&mut self, list: Value) {
        let Some(rules) = self.variadic_rules() else { return };
        let Some(area) = self.incoming.save_area else { return };
        for field in rules.fields {
            if !field.ty.is_int() || !self.is_legal(field.ty) {
                return self.refuse(format!("this target cannot set a field of `va_list` that is `{}`", field.ty));
            }
            let named = &self.incoming.arguments;
            let taken = rules.banks.get(usize::from(field.bank)).map_or(0, |bank| named.taken(self.target, bank.0));
            let number = field.constant + field.scale * taken as i64;
            let value = match field.base {
                ListBase::Zero => self.constant(field.ty, number),
                ListBase::SaveArea => self.slot_address(area, number),
                ListBase::StackArguments => self.slot_address(SlotId::INCOMING, i64::from(named.stack_size) + number),
            };
            let address = self.offset(list, field.offset.into());
            self.store(value, address, log2(field.ty.bytes()));
        }
    }

    /// `va_copy`.
    pub fn copy_list(&mut self, to: Value, from: Value) {
        if let Some(rules) = self.variadic_rules() {
            self.copy_bytes(to, from, rules.list_size, self.target.pointer.bytes());
        }
    }
}
