//! The functions that change stacks: `setjmp`, the end of `longjmp`, and a board's `_reset`.
//!
//! Each is a `naked` function round inline assembly, which is printed from the description's moves and frame steps.
//! The compiler adds what depends on the convention: where the arguments are, the result, and the return.

use super::host::{constraint, quoted};
use crate::cli::failure::{Failure, Result};
use tablesmith_backend::Target;
use tablesmith_backend::tables::{Case, Reg, RegisterClass, Statement, Tables};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template;

pub(super) struct Jumps {
    pub functions: String,
    /// `<machine/setjmp.h>`, which defines `jmp_buf`.
    pub header: String,
}

/// The bytes that a call pushes.
pub(super) fn return_address_bytes(tables: &Tables) -> u32 {
    if tables.frame.link.is_some() { 0 } else { tables.pointer.bytes() }
}

/// Lines of assembly. Its methods give `None` for what cannot be said so.
struct Text<'a> {
    tables: &'a Tables,
    lines: String,
}

impl Text<'_> {
    fn template(&mut self, body: &[Statement<'_>], inputs: &[Operand]) -> Option<()> {
        let machine = &self.tables.machine;
        for statement in body {
            let (opcode, terms) = match *statement {
                Statement::Inst(opcode, terms) => (opcode, terms),
                Statement::Declare(..) => continue,
                Statement::Mark(_) => return None,
            };
            let operands: Vec<_> = terms.iter().map(|term| term.evaluate(inputs, machine.registers)).collect();
            if machine.encode(opcode, &operands, &mut Code::default()) {
                machine.print(opcode, &operands, &|_, _| {}, &mut self.lines);
                self.lines.push('\n');
            } else {
                self.step(machine.instruction(opcode).expansions, &operands)?;
            }
        }
        Some(())
    }

    fn step(&mut self, cases: &[Case<'_>], inputs: &[Operand]) -> Option<()> {
        self.template(template::choose(cases, inputs, self.tables.machine.registers, || true)?.body, inputs)
    }

    fn store(&mut self, reg: Reg, base: Reg, offset: u32) -> Option<()> {
        let spill = class_of(self.tables, reg).moves.spill;
        self.template(spill, &[Operand::Reg(reg), Operand::Reg(base), Operand::Imm(offset.into())])
    }

    fn load(&mut self, reg: Reg, base: Reg, offset: u32) -> Option<()> {
        let reload = class_of(self.tables, reg).moves.reload;
        self.template(reload, &[Operand::Reg(reg), Operand::Reg(base), Operand::Imm(offset.into())])
    }

    /// It serves the stack pointer too, which a spill or a reload may not.
    fn copy(&mut self, to: Reg, from: Reg) -> Option<()> {
        self.template(class_of(self.tables, to).moves.copy, &[Operand::Reg(to), Operand::Reg(from)])
    }

    /// Puts an address where the function's return will find it.
    fn set_return(&mut self, address: Reg) -> Option<()> {
        match self.tables.frame.link {
            Some(link) => self.copy(link, address),
            None => self.store(address, self.tables.frame.stack_pointer, 0),
        }
    }

    fn end(&mut self) -> String {
        quoted(&std::mem::take(&mut self.lines).replace('$', "$$"))
    }
}

fn class_of(tables: &Tables, reg: Reg) -> &'static RegisterClass {
    tables.class(tables.register(reg).class.unwrap_or(tables.pointer_class()))
}

/// The offsets in a `jmp_buf`, whose first word is what `setjmp` is to return.
struct Buffer {
    stack_pointer: u32,
    return_address: u32,
    registers: Vec<(Reg, u32)>,
    size: u32,
    align: u32,
}

impl Buffer {
    fn of(tables: &Tables) -> Self {
        let word = tables.class(tables.pointer_class()).size;
        let mut buffer =
            Self { stack_pointer: word, return_address: 2 * word, registers: Vec::new(), size: 3 * word, align: word };
        let saved = tables.conventions[0].callee_saved;
        let frame_pointer = tables.frame.frame_pointer;
        let is_unlisted = |reg: &Reg| tables.units_of(saved) & tables.units(*reg) == 0;
        for reg in saved.iter().copied().chain(Some(frame_pointer).filter(is_unlisted)) {
            let size = class_of(tables, reg).size;
            let align = size.next_power_of_two().min(tables.frame.alignment);
            let offset = buffer.size.next_multiple_of(align);
            buffer.registers.push((reg, offset));
            buffer.size = offset + size;
            buffer.align = buffer.align.max(align);
        }
        buffer
    }

    fn header(&self, word: u32) -> String {
        format!(
            "#pragma once\n\ntypedef struct __attribute__((__aligned__({}))) {{\n  __INTPTR_TYPE__ __result;\n  \
             char __registers[{}];\n}} jmp_buf[1];\n",
            self.align,
            self.size - word
        )
    }
}

/// Two registers for addresses, which a function need not preserve.
fn temporaries(tables: &Tables) -> Option<[Reg; 2]> {
    let frame = &tables.frame;
    let taken = tables.units_of(tables.conventions[0].callee_saved)
        | tables.units_of(frame.link.as_slice())
        | tables.units_of(frame.scratch)
        | tables.units(frame.frame_pointer);
    let mut free = tables.class(tables.pointer_class()).order.iter().filter(|&&reg| tables.units(reg) & taken == 0);
    Some([*free.next()?, *free.next()?])
}

fn functions(target: &Target, buffer: &Buffer) -> Option<String> {
    let tables = &target.tables;
    let stack_pointer = tables.frame.stack_pointer;
    let [base, value] = temporaries(tables)?;
    let mut text = Text { tables, lines: String::new() };

    for &(reg, offset) in &buffer.registers {
        text.store(reg, base, offset)?;
    }
    text.copy(value, stack_pointer)?;
    text.store(value, base, buffer.stack_pointer)?;
    match tables.frame.link {
        Some(link) => text.copy(value, link)?,
        None => text.load(value, stack_pointer, 0)?,
    }
    text.store(value, base, buffer.return_address)?;
    let save = text.end();

    for &(reg, offset) in &buffer.registers {
        text.load(reg, base, offset)?;
    }
    text.load(value, base, buffer.stack_pointer)?;
    text.copy(stack_pointer, value)?;
    text.load(value, base, buffer.return_address)?;
    text.set_return(value)?;
    text.load(value, base, 0)?;
    let restore = text.end();

    text.copy(stack_pointer, base)?;
    text.set_return(value)?;
    let reset = text.end();

    // The return takes one pushed address off the stack, and `__start_board` takes the next for its own.
    let below_top = 2 * return_address_bytes(tables);
    let word = tables.pointer;
    let base = constraint(target, base);
    let value = constraint(target, value);
    Some(format!(
        r#"define dso_local {word} @setjmp(ptr %buffer) naked nounwind {{
  call void asm sideeffect {save}, "{base},~{value},~{{memory}}"(ptr %buffer)
  ret {word} 0
}}
define dso_local {word} @__resume(ptr %buffer) naked nounwind {{
  %result = call {word} asm sideeffect {restore}, "=&{value},{base},~{{memory}}"(ptr %buffer)
  ret {word} %result
}}
@__stack_top = external dso_local global i8
define dso_local void @_reset() naked nounwind {{
  %top = getelementptr i8, ptr @__stack_top, {word} -{below_top}
  call void asm sideeffect {reset}, "{base},{value},~{{memory}}"(ptr %top, ptr @__start_board)
  ret void
}}
"#
    ))
}

impl Jumps {
    pub fn of(target: &Target) -> Result<Self> {
        let buffer = Buffer::of(&target.tables);
        let functions = functions(target, &buffer).ok_or_else(|| {
            Failure::input(format!(
                "cannot make `setjmp` for `{}`\nnote: it needs two registers that calls destroy, and `Moves` \
                 without labels that reach {} bytes from a register",
                target.name(),
                buffer.size
            ))
        })?;
        Ok(Self { functions, header: buffer.header(target.tables.pointer.bytes()) })
    }
}
