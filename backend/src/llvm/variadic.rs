//! `va_arg`, which front ends leave in the IR if they know no convention.

use super::arguments::{Argument, Arguments};
use super::attributes::{ByValue, ParamAttributes};
use super::reader::{BodyReader, Outcome, one};
use super::types::Ty;
use crate::convention;
use crate::error::{Fault, Result, fail};
use crate::ir::{Inst, Op, Param, Type, Value};

impl BodyReader<'_, '_> {
    /// A front end may pass a wide number `byval`, and yet its `va_arg` asks for the number itself. So that is passed.
    pub(super) fn load_unnamed_scalars(&mut self, named: usize, arguments: &mut Arguments) -> Result<()> {
        let mut first_leaf = 0;
        for (position, argument) in arguments.declared.iter_mut().enumerate() {
            if let Some(ByValue { scalar: Some(ty), align, .. }) = argument.attributes.by_value
                && position >= named
                && argument.ty == self.parser.pointer_type()
            {
                let align = argument.attributes.align.unwrap_or(align);
                arguments.values[first_leaf] = self.emit_load(ty, arguments.values[first_leaf], align);
                *argument = Argument { ty: Ty::Value(ty), attributes: ParamAttributes::default() };
            }
            first_leaf += self.parser.types.leaves(argument.ty, self.at)?.len();
        }
        Ok(())
    }

    pub(super) fn next_argument(&mut self) -> Outcome {
        let list = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let ty = self.parser.sized_type()?;
        self.fetch_argument(list, ty)
    }

    /// Fetches an unnamed argument from where C's convention puts it, and steps the list past it.
    pub(super) fn fetch_argument(&mut self, list: Value, ty: Ty) -> Outcome {
        let Some(single) = ty.single() else { fail!(self.at, "`va_arg` of an aggregate is not supported") };
        let target = self.unit.source.target;
        let align = self.parser.types.align_of(Ty::Value(single));
        let param = Param { unnamed: true, align, ..Param::new(single) };
        let entry = convention::list_entry(target, &target.conventions[convention::C], param).ok_or_else(|| {
            Fault::new(self.at, format!("`va_arg` of `{single}` is not supported for this target"))
                .help("`va_list` must be one pointer, into saved registers that adjoin the stack arguments")
        })?;
        let pointer = self.pointer_int();
        let mut address = self.emit_load(pointer, list, pointer.bytes());
        if entry.align > pointer.bytes() {
            let slack = self.function.constant(pointer, i64::from(entry.align) - 1);
            let mask = self.function.constant(pointer, -i64::from(entry.align));
            let beyond = self.emit(Op::Add, pointer, &[address, slack]);
            address = self.emit(Op::And, pointer, &[beyond, mask]);
        }
        let size = self.function.constant(pointer, entry.size.into());
        let next = self.emit(Op::Add, pointer, &[address, size]);
        let store = Inst::new(Op::Store, Type::VOID, &[next, list], self.at);
        self.append(Inst { align: pointer.bytes().ilog2() as u8, ..store });
        if entry.offset != 0 {
            let offset = self.function.constant(pointer, entry.offset.into());
            address = self.emit(Op::Add, pointer, &[address, offset]);
        }
        let held = self.emit_load(entry.ty, address, 1 << (entry.align | entry.offset).trailing_zeros());
        let value = match entry.is_indirect {
            true => self.emit_load(single, held, align),
            false if entry.ty == single => held,
            false => self.emit(Op::Trunc, single, &[held]),
        };
        one(ty, value)
    }
}
