//! The code that all probes share, which is made of the description's own moves.

use super::map::{Cell, Landing, Map, WINDOW};
use crate::tools::Result;
use tablesmith_backend::tables::trace::{self, Use};
use tablesmith_backend::tables::{Reg, RuleKind, Statement, Tables, Template};
use tablesmith_backend::{Input, Options, Target};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand::{Label, Operand};
use tablesmith_isa::template;
use tablesmith_mc::fragment::Fragment;
use tablesmith_mc::layout::pad;
use tablesmith_mc::layout::{Error, Layout};
use tablesmith_mc::stream::{Instruction, Stream};

pub struct Harness {
    /// A C function of the context's address. It keeps its caller's state, takes on the context's, and goes to the
    /// probe by a return.
    pub enter: Vec<u8>,
    /// A probe starts with this, which loads what that return has used.
    pub arrive: Vec<u8>,
    /// For each landing, the code that sets its mark. A jump to `leave` follows.
    pub marks: Vec<Vec<u8>>,
    /// For the last delay slot of a branch, an instruction that shows that it has run. `None` if no single one does.
    pub slot_mark: Option<Vec<u8>>,
    /// The bytes that a mark and a jump may take.
    pub landing_size: u32,
    /// The reverse of `enter`.
    pub leave: Vec<u8>,
    /// Each piece must start at a multiple of this, which is more than 1 if some have islands.
    pub align: u32,
}

/// The register of a C function's first argument, if that is a pointer. The engines say which rule places it.
fn argument_register(target: &'static Target) -> Option<Reg> {
    let mut options = Options::default();
    options.threads = 1;
    let module = "define void @first(ptr %argument) {\n  unreachable\n}\n";
    let (_, uses) = trace::record(|| Input::new("first.ll", module)?.compile(target, &options));
    let placing = uses.iter().find_map(|used| match used {
        Use::Rule(rule) => match rule.kind {
            RuleKind::Registers { regs, .. } | RuleKind::SomeRegisters(regs) => Some(regs.first().copied()),
            RuleKind::Stack { .. } => Some(None),
            _ => None,
        },
        _ => None,
    });
    placing?.filter(|&reg| target.tables.class(target.tables.pointer_class()).members.contains(reg))
}

/// Fills in the labels of one instruction, each at its distance, and leaves the symbols.
pub fn resolve_labels(code: &mut Code<'_>) {
    for fixup in std::mem::take(&mut code.fixups) {
        match fixup.operand {
            Operand::Label(_, distance) => fixup.resolve(distance, &mut code.bytes),
            _ => code.fixups.push(fixup),
        }
    }
}

/// Appends no-ops for so many delay slots.
pub fn append_fillers(target: &'static Tables, count: u8, code: &mut Code<'static>) {
    for _ in 0..count {
        target.machine.encode(target.machine.slot_filler(), &[], code);
    }
}

/// The jump over a distance, in its longest form and with its delay slots. `None` if that does not reach.
pub fn jump(target: &'static Tables, distance: i64) -> Option<Vec<u8>> {
    let mut code = Code { wants_long_forms: true, ..Code::default() };
    target.machine.encode(target.machine.jump, &[Operand::Label(Label(0), distance)], &mut code).then_some(())?;
    resolve_labels(&mut code);
    append_fillers(target, target.instruction(target.machine.jump).delay_slots, &mut code);
    Some(code.bytes)
}

/// Appends templates to a stream.
struct Writer<'m> {
    map: &'m Map,
    target: &'static Tables,
    stream: Stream,
    /// A register of the pointers' class that is free while the stack pointer and the states are moved.
    spare: Reg,
}

/// The first scratch register, unless the moves of pointers do not serve that.
fn spare(map: &Map) -> Reg {
    let class = map.target.class(map.target.pointer_class());
    let scratch = map.target.frame.scratch.first().copied();
    let usable = scratch.filter(|&reg| !map.target.frame.borrows || class.members.contains(reg));
    usable.or_else(|| class.order.iter().copied().find(|&reg| reg != map.base)).unwrap_or(map.base)
}

/// The bytes of what `write` appends, or why there are none.
fn assemble(map: &Map, write: &dyn Fn(&mut Writer<'_>)) -> Result<Fragment> {
    let target = map.target;
    let mut writer = Writer { map, target, stream: Stream::default(), spare: spare(map) };
    write(&mut writer);
    Err(match Layout::default().run(&target.machine, &mut writer.stream, 1) {
        Ok(fragment) if fragment.patches.is_empty() => return Ok(fragment),
        Ok(_) => "it names a symbol".to_owned(),
        Err(Error::NoEncoding(_, instruction)) => format!("`{instruction}` has no encoding"),
        Err(_) => "a branch does not reach".to_owned(),
    })
}

/// Tries the templates of the state words, whose operands the generator does not check.
pub fn check_words(map: &Map) -> Result<()> {
    for (word, _) in &map.words {
        for (name, body) in [("Read", word.read), ("Write", word.write)] {
            assemble(map, &|writer| writer.word_template(body, 0))
                .map_err(|fault| format!("{}: the `{name}` of this state word cannot be run: {fault}", word.source))?;
        }
    }
    Ok(())
}

impl Harness {
    /// An error is why a sound description can have none.
    pub fn new(target: &'static Target, map: &Map) -> Result<Self> {
        let argument = argument_register(target).ok_or("the C convention passes no pointer in a register")?;
        let align = std::cell::Cell::new(1);
        let code = |write: &dyn Fn(&mut Writer<'_>)| {
            let fragment = assemble(map, write).map_err(|fault| format!("the `Moves` cannot serve probes: {fault}"))?;
            align.set(fragment.align.max(align.get()));
            Ok(fragment.bytes)
        };
        let enter = code(&|writer| writer.enter(argument))?;
        let arrive = code(&|writer| writer.arrive())?;
        let leave = code(&|writer| writer.leave())?;
        let mark = |landing| code(&|writer| writer.spill(map.base, map.mark(landing).offset()));
        let marks = Landing::ALL.into_iter().map(mark).collect::<Result<Vec<_>>>()?;
        // Further than a short form reaches, where the choice of that is not optional.
        let jump_sizes = (0..16).filter_map(|bit| jump(map.target, -1 << bit)).map(|bytes| bytes.len());
        let landing_size = marks.iter().map(Vec::len).max().unwrap_or(0) + jump_sizes.max().unwrap_or(0);
        let slot_mark = code(&|writer| writer.spill(map.base, map.slot_mark().offset()))?;
        let is_single = slot_mark.len() == map.target.machine.object.instruction_alignment as usize;
        Ok(Self {
            slot_mark: is_single.then_some(slot_mark),
            enter,
            arrive,
            marks,
            landing_size: (landing_size as u32 + align.get() - 1).next_multiple_of(align.get()),
            leave,
            align: align.get(),
        })
    }

    /// The no-ops that lead from an offset to where a piece may start.
    pub fn padding(&self, map: &Map, offset: usize) -> Vec<u8> {
        let mut code = Code::default();
        pad(&map.target.machine, offset.next_multiple_of(self.align as usize) - offset, &mut code);
        code.bytes
    }

    /// The code of a landing at an offset, which sets its mark and jumps to `leave`. `None` if that is too far.
    pub fn landing(&self, map: &Map, landing: Landing, at: i64, leave: i64) -> Option<Vec<u8>> {
        let mut code = self.padding(map, at.rem_euclid(self.align.into()) as usize);
        code.extend(&self.marks[landing as usize]);
        code.extend(jump(map.target, leave - at - code.len() as i64)?);
        let room = (self.landing_size as usize).checked_sub(code.len())?;
        Some([code, vec![0; room]].concat())
    }

    /// The bytes that a context takes, with the copy of the caller's state after it.
    pub fn context_size(map: &Map) -> u32 {
        map.size + Owner::Caller.shift(map)
    }
}

/// Whose registers and states are meant.
#[derive(Clone, Copy)]
enum Owner {
    Probe,
    Caller,
}

impl Owner {
    /// How much further on than the map says they lie.
    fn shift(self, map: &Map) -> u32 {
        match self {
            Self::Probe => 0,
            Self::Caller => map.size - WINDOW,
        }
    }
}

impl Writer<'_> {
    fn template(&mut self, body: Template, inputs: &[Operand]) {
        let labels: Vec<_> = (0..template::label_count(body)).map(|_| self.stream.new_label()).collect();
        let first_label = labels.first().map_or(0, |label| label.0);
        for statement in body {
            match *statement {
                Statement::Inst(opcode, terms) => {
                    let registers = self.target.machine.registers;
                    let operands = terms.iter().map(|term| template::fill(term, inputs, first_label, registers));
                    self.stream.instruction(Instruction { opcode, operands, is_call: false, origin: 0 });
                }
                Statement::Mark(label) => self.stream.label(labels[usize::from(label)], 0),
                Statement::Declare(..) => {}
            }
        }
    }

    fn transfer(&mut self, is_spill: bool, reg: Reg, base: Reg, offset: u32) {
        let class = self.target.register(reg).class.unwrap_or_else(|| self.target.pointer_class());
        let moves = self.target.class(class).moves;
        let body = if is_spill { moves.spill } else { moves.reload };
        self.template(body, &[Operand::Reg(reg), Operand::Reg(base), Operand::Imm(offset.into())]);
    }

    fn spill(&mut self, reg: Reg, offset: u32) {
        self.transfer(true, reg, self.map.base, offset);
    }

    fn reload(&mut self, reg: Reg, offset: u32) {
        self.transfer(false, reg, self.map.base, offset);
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let body = self.target.class(self.target.pointer_class()).moves.copy;
        self.template(body, &[Operand::Reg(to), Operand::Reg(from)]);
    }

    fn ret(&mut self) {
        let inputs = [Operand::Imm(0)];
        let case = template::choose(self.target.frame.ret, &inputs, self.target.machine.registers, || false);
        self.template(case.expect("the generator checks that a function can return").body, &inputs);
    }

    /// The cells of the pointers' class, or the others. Moving those may take a scratch register, and so comes while
    /// these are in memory. Neither has the stack pointer.
    fn cells(&self, of_pointers: bool) -> Vec<Cell> {
        let pointers = self.target.class(self.target.pointer_class()).members;
        let cells = self.map.cells.iter().filter(|cell| cell.reg != self.target.frame.stack_pointer);
        cells.filter(|cell| pointers.contains(cell.reg) == of_pointers).copied().collect()
    }

    fn spill_cells(&mut self, of_pointers: bool, owner: Owner) {
        for cell in self.cells(of_pointers) {
            self.spill(cell.reg, cell.field.offset() + owner.shift(self.map));
        }
    }

    fn reload_cells(&mut self, of_pointers: bool, owner: Owner) {
        for cell in self.cells(of_pointers) {
            self.reload(cell.reg, cell.field.offset() + owner.shift(self.map));
        }
    }

    fn spill_stack_pointer(&mut self, owner: Owner) {
        self.copy(self.spare, self.target.frame.stack_pointer);
        self.spill(self.spare, self.map.stack_pointer().offset() + owner.shift(self.map));
    }

    fn reload_stack_pointer(&mut self, owner: Owner) {
        self.reload(self.spare, self.map.stack_pointer().offset() + owner.shift(self.map));
        self.copy(self.target.frame.stack_pointer, self.spare);
    }

    fn word_template(&mut self, body: Template, offset: u32) {
        self.template(body, &[Operand::Reg(self.spare), Operand::Reg(self.map.base), Operand::Imm(offset.into())]);
    }

    fn spill_states(&mut self, owner: Owner) {
        for &(word, offset) in &self.map.words {
            let offset = offset + owner.shift(self.map);
            self.word_template(word.read, offset);
            if word.bytes.is_none() {
                self.spill(self.spare, offset);
            }
        }
    }

    /// A word's templates may change the states of earlier ones.
    fn reload_states(&mut self, owner: Owner) {
        for &(word, offset) in self.map.words.iter().rev() {
            let offset = offset + owner.shift(self.map);
            if word.bytes.is_none() {
                self.reload(self.spare, offset);
            }
            self.word_template(word.write, offset);
        }
    }

    /// The caller's copy has no use for the marks, and keeps the base in one's place.
    fn callers_base(&self) -> u32 {
        self.map.mark(Landing::Behind).offset() + Owner::Caller.shift(self.map)
    }

    /// Puts an entry where a call has pushed its return address, if it does.
    fn push_entry(&mut self, owner: Owner) {
        if self.target.frame.link.is_none() {
            self.reload(self.spare, self.map.entry().offset() + owner.shift(self.map));
            self.transfer(true, self.spare, self.target.frame.stack_pointer, 0);
        }
    }

    fn enter(&mut self, argument: Reg) {
        let frame = &self.target.frame;
        let entry = self.map.entry().offset();
        self.transfer(true, self.map.base, argument, self.callers_base());
        self.copy(self.map.base, argument);
        self.spill_cells(true, Owner::Caller);
        self.spill_stack_pointer(Owner::Caller);
        self.spill_cells(false, Owner::Caller);
        self.spill_states(Owner::Caller);
        match frame.link {
            Some(link) => self.copy(self.spare, link),
            None => self.transfer(false, self.spare, frame.stack_pointer, 0),
        }
        self.spill(self.spare, entry + Owner::Caller.shift(self.map));
        self.reload_all(Owner::Probe);
        self.ret();
    }

    /// All but the stack pointer, and with the owner's entry as the address to return to.
    fn reload_all(&mut self, owner: Owner) {
        self.push_entry(owner);
        self.reload_states(owner);
        self.reload_cells(false, owner);
        self.reload_cells(true, owner);
        if let Some(link) = self.target.frame.link {
            self.reload(link, self.map.entry().offset() + owner.shift(self.map));
        }
    }

    fn arrive(&mut self) {
        self.reload_stack_pointer(Owner::Probe);
        for reg in [Some(self.spare), self.target.frame.link].into_iter().flatten() {
            if let Some(&[field]) = self.map.register(reg) {
                self.reload(reg, field.offset());
            }
        }
    }

    fn leave(&mut self) {
        self.spill_cells(true, Owner::Probe);
        self.spill_stack_pointer(Owner::Probe);
        self.reload_stack_pointer(Owner::Caller);
        self.spill_cells(false, Owner::Probe);
        self.spill_states(Owner::Probe);
        self.reload_all(Owner::Caller);
        self.reload(self.map.base, self.callers_base());
        self.ret();
    }
}
