//! gdb's remote protocol. While a debugger is there, all is evaluated.

use crate::error::{Cause, Fault};
use crate::simulator::Simulator;
use gdbstub::arch::{Arch, Registers};
use gdbstub::common::Signal;
use gdbstub::conn::{Connection, ConnectionExt};
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep, SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{Breakpoints, BreakpointsOps, SwBreakpoint, SwBreakpointOps};
use gdbstub::target::{Target, TargetError, TargetResult};
use rustc_hash::FxHashSet;
use std::convert::Infallible;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::marker::PhantomData;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use tablesmith_backend::tables::meanings::{Location, Shown};
use tablesmith_backend::tables::{ByteOrder, Tables};

/// So many steps run between two looks for an interruption, which is well under a millisecond.
const STEPS_BETWEEN_LOOKS: u32 = 4096;
/// So many bytes from the debugger may wait to be read.
const BACKLOG: usize = 1 << 12;

/// How a session with a debugger has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parting {
    /// The program has ended, or the debugger has let go of it. [`Simulator::run`] gives its end.
    Released,
    /// The debugger has asked for the program to be killed.
    Killed,
}

impl Simulator<'_> {
    /// Lets a debugger control the program, over a connection of which these are the two ways.
    ///
    /// A thread reads `input` until that ends, or has a byte after this has returned.
    pub fn debug(&mut self, input: impl Read + Send + 'static, output: impl Write) -> io::Result<Parting> {
        let (sender, incoming) = mpsc::sync_channel(BACKLOG);
        std::thread::spawn(move || {
            BufReader::new(input).bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte))
        });
        let line = Line { incoming, peeked: None, output: BufWriter::new(output) };
        let shown = shown(&self.target().tables);
        let mut session = Session { simulator: self, shown, breakpoints: FxHashSet::default(), is_stepping: false };
        match GdbStub::new(line).run_blocking::<Runner<'_, '_, _>>(&mut session) {
            Ok(DisconnectReason::Kill) => Ok(Parting::Killed),
            Ok(_) => Ok(Parting::Released),
            Err(error) => Err(io::Error::other(error.to_string())),
        }
    }
}

/// The registers in the debugger's order, each after its bits.
fn shown(target: &Tables) -> Vec<(u32, Shown)> {
    if !target.meanings.shown.is_empty() {
        return target.meanings.shown.to_vec();
    }
    let mut members: Vec<_> = target.class(target.pointer_class()).members.iter().collect();
    members.sort_by_key(|&reg| target.register(reg).encoding);
    members.into_iter().map(Shown::Register).chain([Shown::Counter]).map(|each| (target.pointer.bits(), each)).collect()
}

struct Line<W: Write> {
    incoming: Receiver<u8>,
    peeked: Option<u8>,
    output: BufWriter<W>,
}

fn hung_up() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "the debugger has gone")
}

impl<W: Write> Connection for Line<W> {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.output.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl<W: Write> ConnectionExt for Line<W> {
    fn read(&mut self) -> io::Result<u8> {
        // An acknowledgement is no whole packet, so nothing else flushes it.
        self.output.flush()?;
        self.peeked.take().map_or_else(|| self.incoming.recv().map_err(|_| hung_up()), Ok)
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.output.flush()?;
        if self.peeked.is_none() {
            self.peeked = match self.incoming.try_recv() {
                Err(TryRecvError::Disconnected) => return Err(hung_up()),
                other => other.ok(),
            };
        }
        Ok(self.peeked)
    }
}

/// Any processor. Its registers are bytes, which the session arranges.
enum Described {}

impl Arch for Described {
    type Usize = u64;
    type Registers = Snapshot;
    type BreakpointKind = usize;
    type RegId = ();
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Snapshot {
    bytes: Vec<u8>,
    counter: u64,
}

impl Registers for Snapshot {
    type ProgramCounter = u64;

    fn pc(&self) -> u64 {
        self.counter
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.bytes.iter().copied().map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.bytes = bytes.to_vec();
        Ok(())
    }
}

struct Session<'s, 'a> {
    simulator: &'s mut Simulator<'a>,
    shown: Vec<(u32, Shown)>,
    breakpoints: FxHashSet<u64>,
    is_stepping: bool,
}

impl Session<'_, '_> {
    /// Turns bytes from the lowest first into the order of the target's data, or back.
    fn reordered(&self, bytes: &[u8]) -> Vec<u8> {
        match self.simulator.target().tables.machine.data_order {
            ByteOrder::Little => bytes.to_vec(),
            ByteOrder::Big => bytes.iter().rev().copied().collect(),
        }
    }

    /// Runs one step, and says why to stop after it, if at all.
    fn advance(&mut self) -> Option<SingleThreadStopReason<u64>> {
        match self.simulator.step() {
            Ok(Some(status)) => Some(SingleThreadStopReason::Exited(status)),
            Err(fault) => Some(SingleThreadStopReason::Signal(signal_of(&fault))),
            Ok(None) if self.is_stepping => Some(SingleThreadStopReason::DoneStep),
            Ok(None) => {
                self.breakpoints.contains(&self.simulator.counter()).then_some(SingleThreadStopReason::SwBreak(()))
            }
        }
    }
}

fn signal_of(fault: &Fault) -> Signal {
    match fault.cause {
        Cause::Read(_) | Cause::Write(_) | Cause::NoCode => Signal::SIGSEGV,
        Cause::Misaligned => Signal::SIGBUS,
        Cause::Unknown | Cause::Meaningless(_) => Signal::SIGILL,
        Cause::Trap => Signal::SIGTRAP,
        Cause::Signal(_) => Signal::SIGABRT,
        Cause::Limit(_) => Signal::SIGXCPU,
    }
}

impl Target for Session<'_, '_> {
    type Arch = Described;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Described, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Session<'_, '_> {
    fn read_registers(&mut self, snapshot: &mut Snapshot) -> TargetResult<(), Self> {
        let simulator = &*self.simulator;
        *snapshot = Snapshot { bytes: Vec::new(), counter: simulator.counter() };
        for &(bits, shown) in &self.shown {
            let value = match shown {
                Shown::Register(reg) => simulator.read(Location::Register(reg)),
                Shown::Counter => simulator.counter().into(),
                Shown::States(states) => {
                    states.iter().fold(0, |word, &(state, low)| word | simulator.read(Location::State(state)) << low)
                }
            };
            snapshot.bytes.extend(self.reordered(&value.to_le_bytes()[..bits as usize / 8]));
        }
        Ok(())
    }

    fn write_registers(&mut self, snapshot: &Snapshot) -> TargetResult<(), Self> {
        let mut rest = &snapshot.bytes[..];
        for &(bits, shown) in &self.shown {
            let Some(own) = rest.split_off(..bits as usize / 8) else { break };
            let value = self.reordered(own).iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
            match shown {
                Shown::Register(reg) => self.simulator.write(Location::Register(reg), value),
                Shown::Counter => self.simulator.set_counter(value as u64),
                Shown::States(states) => {
                    states.iter().for_each(|&(state, low)| self.simulator.write(Location::State(state), value >> low));
                }
            }
        }
        Ok(())
    }

    fn read_addrs(&mut self, start: u64, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        let byte_at = |offset: u64| Some(self.simulator.memory(start.checked_add(offset)?, 1)?[0]);
        let found: Vec<u8> = (0..bytes.len() as u64).map_while(byte_at).collect();
        bytes[..found.len()].copy_from_slice(&found);
        match found.len() {
            0 if !bytes.is_empty() => Err(TargetError::NonFatal),
            count => Ok(count),
        }
    }

    fn write_addrs(&mut self, start: u64, bytes: &[u8]) -> TargetResult<(), Self> {
        self.simulator.memory_mut(start, bytes.len() as u64).ok_or(TargetError::NonFatal)?.copy_from_slice(bytes);
        Ok(())
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

// A program has no handlers, so one that goes on with a signal meets its fault again.
impl SingleThreadResume for Session<'_, '_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.is_stepping = false;
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Session<'_, '_> {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Infallible> {
        self.is_stepping = true;
        Ok(())
    }
}

impl Breakpoints for Session<'_, '_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Session<'_, '_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.breakpoints.insert(address);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        Ok(self.breakpoints.remove(&address))
    }
}

struct Runner<'s, 'a, W: Write>(PhantomData<(Session<'s, 'a>, Line<W>)>);

impl<'s, 'a, W: Write> BlockingEventLoop for Runner<'s, 'a, W> {
    type Target = Session<'s, 'a>;
    type Connection = Line<W>;
    type StopReason = SingleThreadStopReason<u64>;

    fn wait_for_stop_reason(
        session: &mut Self::Target,
        line: &mut Line<W>,
    ) -> Result<Event<Self::StopReason>, WaitForStopReasonError<Infallible, io::Error>> {
        loop {
            if let Some(reason) = (0..STEPS_BETWEEN_LOOKS).find_map(|_| session.advance()) {
                return Ok(Event::TargetStopped(reason));
            } else if line.peek().map_err(WaitForStopReasonError::Connection)?.is_some() {
                return line.read().map(Event::IncomingData).map_err(WaitForStopReasonError::Connection);
            }
        }
    }

    fn on_interrupt(_: &mut Self::Target) -> Result<Option<Self::StopReason>, Infallible> {
        Ok(Some(SingleThreadStopReason::Signal(Signal::SIGINT)))
    }
}
