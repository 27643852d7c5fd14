//! A program that is being run: the loop over both speeds, and what users may see of it.

use crate::arena::{Arena, Slot, Word};
use crate::code::Code;
use crate::elf::{Executable, Functions};
use crate::error::{Cause, Error, Fault};
use crate::evaluate::Evaluator;
use crate::host::{Answer, Services};
use crate::jit::Engine;
use crate::layout::Layout;
use crate::memory::{Memory, Rights};
use crate::options::{Options, Streams};
use crate::start;
use crate::statistics::{Statistics, Tally};
use crate::step::{Flow, Step};
use std::fmt::Write as _;
use std::io::Write;
use tablesmith_backend::Target;
use tablesmith_backend::tables::Reg;
use tablesmith_backend::tables::meanings::{Host, HostCall, Location, StateId};

/// Why the program does not go on.
enum Stop {
    Exit(u8),
    Fault(Cause),
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self::Fault(cause)
    }
}

/// A program, with its processor and its memory.
pub struct Simulator<'a> {
    target: &'static Target,
    code: Code,
    memory: Memory,
    counter: u64,
    /// Its exit status, once it has ended.
    status: Option<u8>,
    functions: Functions,
    services: Services<'a>,
    evaluator: Evaluator,
    engine: Option<Engine>,
    limit: u64,
    trace: Option<Box<dyn Write + 'a>>,
    tally: Option<Tally>,
}

impl<'a> Simulator<'a> {
    /// Loads a static ELF executable, for the first of `targets` that it suits.
    pub fn new(
        targets: &[&'static Target],
        program: &[u8],
        options: &Options,
        streams: Streams<'a>,
    ) -> Result<Self, Error> {
        let executable = Executable::read(targets, program)?;
        let target = executable.target;
        let tables = &target.tables;
        if tables.meanings.instructions.is_empty() {
            return Err(Error(format!("no instruction of `{}` has a `Does`", target.name())));
        }
        let arena = Arena::new().map_err(|error| Error(format!("this machine has no addresses for it: {error}")))?;
        let mut memory = Memory::new(arena, tables.pointer.bits(), options.max_memory);
        let start = start::load(&executable, options, &mut memory)?;
        let code = Code::new(tables);
        let layout = &code.layout;
        layout.usual.iter().for_each(|&(slot, value)| memory.arena.set(Word::of_slot(slot), value));
        layout.write(layout.register(tables.frame.stack_pointer), start.stack_pointer.into(), &mut memory.arena);
        let limit = options.max_instructions.unwrap_or(u64::MAX);
        memory.arena.set(Word::FUEL, limit);
        let Streams { input, output, errors, trace } = streams;
        Ok(Self {
            target,
            engine: if options.trace || options.statistics { None } else { Engine::new(&code, options) },
            code,
            memory,
            counter: executable.entry,
            status: None,
            functions: executable.functions,
            services: Services::new(tables, start.heap, input, [output, errors], options.dir.as_deref())?,
            evaluator: Evaluator::new(tables.machine.data_order),
            limit,
            trace: options.trace.then_some(trace),
            tally: options.statistics.then(Tally::default),
        })
    }

    /// Runs the program to its end, and gives its exit status.
    pub fn run(&mut self) -> Result<u8, Fault> {
        let mut came_from = None;
        loop {
            let outcome = self.advance(&mut came_from);
            if let Some(status) = self.conclude(outcome)? {
                return Ok(status);
            }
        }
    }

    /// Evaluates one instruction or bundle. Gives the exit status if the program has ended.
    pub fn step(&mut self) -> Result<Option<u8>, Fault> {
        let outcome = self.prepare().and_then(|()| {
            let step = self.code.step(self.counter, &mut self.memory)?;
            self.evaluate(&step)?;
            self.prepare()
        });
        self.conclude(outcome)
    }

    /// Forgets the code if that has changed, and stops a program that has ended.
    fn prepare(&mut self) -> Result<(), Stop> {
        if self.memory.is_code_stale {
            if let Some(tally) = &mut self.tally {
                tally.add(&self.code, &self.functions);
            }
            if let Some(engine) = &mut self.engine {
                engine.forget(&mut self.memory.arena);
            }
            self.code.forget(&mut self.memory);
        }
        self.status.map_or(Ok(()), |status| Err(Stop::Exit(status)))
    }

    /// Runs compiled code as far as there is any, and then evaluates a block.
    ///
    /// `came_from` is the block that was evaluated just before, if its jump names this one.
    fn advance(&mut self, came_from: &mut Option<u64>) -> Result<(), Stop> {
        self.prepare()?;
        if let Some(engine) = &mut self.engine {
            self.counter = engine.run(self.counter, *came_from, &mut self.code, &mut self.memory);
        }
        let block = self.code.block(self.counter, &mut self.memory)?;
        *came_from = None;
        for step in &block.steps {
            self.evaluate(step)?;
            if self.memory.is_code_stale {
                return Ok(());
            }
        }
        let is_named = !block.last().calls_host && !matches!(block.last().flow(), Flow::Computed);
        *came_from = is_named.then(|| block.address());
        Ok(())
    }

    #[inline]
    fn evaluate(&mut self, step: &Step) -> Result<(), Stop> {
        let fuel = self.memory.arena.get(Word::FUEL).checked_sub(step.instructions());
        let fuel = fuel.ok_or(Cause::Limit(self.limit))?;
        // The step may overwrite itself.
        let line = self.trace.is_some().then(|| self.describe(step.address));
        let next = self.evaluator.run(step, &mut self.memory)?;
        if let Some(line) = line {
            self.write_trace(step, line);
        }
        if step.calls_host {
            self.call_host()?;
        }
        self.memory.arena.set(Word::FUEL, fuel);
        step.runs.set(step.runs.get() + 1);
        self.counter = next;
        Ok(())
    }

    fn conclude(&mut self, outcome: Result<(), Stop>) -> Result<Option<u8>, Fault> {
        let Err(stop) = outcome else { return Ok(None) };
        self.flush_trace();
        match stop {
            Stop::Exit(status) => Ok(Some(status)),
            Stop::Fault(cause) => Err(Fault {
                cause,
                address: self.counter,
                instruction: self.code.text(self.counter, &self.memory),
                function: self.functions.find(self.counter).map(|(name, offset)| (name.to_owned(), offset)),
            }),
        }
    }

    fn describe(&mut self, address: u64) -> String {
        let place = self.functions.find(address).map(|(name, offset)| format!(" <{name}+{offset:#x}>"));
        format!("{address:#x}{}: {}", place.unwrap_or_default(), self.code.text(address, &self.memory))
    }

    /// Adds to the line of a step what it has just changed.
    #[cold]
    fn write_trace(&mut self, step: &Step, mut line: String) {
        let value = |id| self.evaluator.value(id);
        for &(Slot(slot), id) in &step.sets {
            _ = write!(line, "  {}={:#x}", self.code.layout.names[slot as usize], value(id));
        }
        for store in step.stores.iter().filter(|store| value(store.guard) != 0) {
            let digits = 2 + step[store.value].bits() as usize / 4;
            _ = write!(line, "  [{:#x}]={:#0digits$x}", value(store.address), value(store.value));
        }
        self.add_to_trace(format_args!("{line}"));
    }

    /// The trace ends where nobody listens.
    fn add_to_trace(&mut self, line: std::fmt::Arguments<'_>) {
        self.trace.take_if(|trace| writeln!(trace, "{line}").is_err());
    }

    fn flush_trace(&mut self) {
        self.trace.take_if(|trace| trace.flush().is_err());
    }

    /// The call that the registers ask for, with its own arguments.
    fn requested(&self, host: &Host) -> (Option<&'static HostCall>, [u64; 6]) {
        let mask = u64::MAX >> (u64::BITS - self.target.tables.pointer.bits());
        let read = |reg: Reg| self.read(Location::Register(reg)) as u64 & mask;
        let given: Vec<_> = host.arguments.iter().map(|&reg| read(reg)).collect();
        let is_it = |call: &&HostCall| {
            let leading = call.leading.iter().map(|&number| number as u64 & mask);
            call.number as u64 & mask == read(host.number) && leading.eq(given.iter().copied().take(call.leading.len()))
        };
        let call = host.calls.iter().find(is_it);
        let skipped = call.map_or(0, |call| call.leading.len());
        (call, std::array::from_fn(|index| given.get(skipped + index).copied().unwrap_or(0)))
    }

    #[cold]
    fn call_host(&mut self) -> Result<(), Cause> {
        let host = self.target.tables.meanings.host.expect("only a `Host` makes a step call it");
        let (call, arguments) = self.requested(host);
        let number = self.read(Location::Register(host.number));
        let name = call.map_or_else(|| format!("number {number}"), |call| call.name.to_owned());
        self.flush_trace();
        let result = match self.services.answer(&name, arguments, &mut self.memory) {
            Answer::Value(value) => value,
            Answer::Signal(signal) => return Err(Cause::Signal(signal)),
            Answer::Exit(status) => self.status.insert(status).to_owned().into(),
            Answer::ThreadPointer(pointer) => {
                let lack = || Cause::Meaningless(format!("the `Host` of {} has no thread pointer", host.source));
                self.write(host.thread_pointer.ok_or_else(lack)?, pointer.into());
                0
            }
        };
        self.write(Location::Register(host.result), result.into());
        self.add_to_trace(format_args!("  {name} gives {}", result as i64));
        if let Some(tally) = &mut self.tally {
            *tally.by_call.entry(name).or_default() += 1;
        }
        Ok(())
    }

    /// The value of a register or a state.
    pub(crate) fn read(&self, location: Location) -> u128 {
        self.code.layout.read(self.code.layout.place(location), &self.memory.arena)
    }

    pub(crate) fn write(&mut self, location: Location, value: u128) {
        self.code.layout.write(self.code.layout.place(location), value, &mut self.memory.arena);
    }

    fn location(&self, name: &str) -> Option<Location> {
        let tables = &self.target.tables;
        let mut registers = tables.machine.registers.iter();
        let register = registers.position(|register| register.name == name || register.spellings.contains(&name));
        let state = tables.meanings.states.iter().position(|state| state.name == name);
        let state = state.map(|index| Location::State(StateId(index as u16)));
        register.map(|index| Location::Register(Reg(index as u8))).or(state)
    }

    /// The target that the program is for.
    pub fn target(&self) -> &'static Target {
        self.target
    }

    /// The address of the next instruction to run.
    pub fn counter(&self) -> u64 {
        self.counter
    }

    /// Makes the program go on at an address.
    pub fn set_counter(&mut self, address: u64) {
        self.counter = address;
    }

    /// The value of a register, by its name in assembly, or of a `State`, by that of its record.
    pub fn register(&self, name: &str) -> Option<u128> {
        self.location(name).map(|location| self.read(location))
    }

    /// Gives a register or a state the low bits of a value, unless there is none of that name.
    pub fn set_register(&mut self, name: &str, value: u128) -> Option<()> {
        self.location(name).map(|location| self.write(location, value))
    }

    /// So many bytes of memory, if the program has them all.
    pub fn memory(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.memory.allowed(address, size, Rights::MAPPED).map(|range| self.memory.arena.bytes(range))
    }

    /// The same, to be changed. They may be code, or data that the program can only read.
    pub fn memory_mut(&mut self, address: u64, size: u64) -> Option<&mut [u8]> {
        self.memory.allowed(address, size, Rights::MAPPED).map(|range| self.memory.change(range))
    }

    /// Lets the program run so many instructions from now on, in place of [`Options::max_instructions`].
    ///
    /// One that has stopped at its limit can then be run further.
    pub fn allow(&mut self, instructions: u64) {
        self.limit = instructions;
        self.memory.arena.set(Word::FUEL, instructions);
        if let Some(engine) = &mut self.engine {
            engine.count_fuel(&mut self.memory.arena);
        }
    }

    /// What has run so far, if [`Options::statistics`] asked for it.
    pub fn statistics(&self) -> Option<Statistics> {
        let mut tally = self.tally.clone()?;
        tally.add(&self.code, &self.functions);
        Some(tally.finish())
    }
}

/// For the tests that hold one speed against the other. These are no promise.
#[doc(hidden)]
impl Simulator<'_> {
    /// How many instructions the evaluator has run since the code last changed.
    pub fn evaluated(&self) -> u64 {
        self.code.steps().map(|step| step.runs.get() * step.instructions()).sum()
    }

    /// The name, the bits and the value of each piece of the processor's state.
    pub fn slots(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        let Layout { names, bits, .. } = &self.code.layout;
        let values = (0..).map(|slot| self.memory.arena.get(Word::of_slot(Slot(slot))));
        names.iter().zip(bits).zip(values).map(|((name, &bits), value)| (&**name, bits, value))
    }

    /// Gives each piece its usual value, or else the low bits of the next of these.
    pub fn set_slots(&mut self, values: &[u64]) {
        let layout = &self.code.layout;
        for (slot, &value) in (0..layout.bits.len() as u32).map(Slot).zip(values) {
            layout.write(&[slot], layout.usual_value(slot).unwrap_or(value).into(), &mut self.memory.arena);
        }
    }
}
