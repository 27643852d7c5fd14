//! Built functions as text, for people. Its form may change.
//!
//! The comment of an instruction has the number by which errors name it, and then its position and its trap code.

use super::function::Function;
use super::module::{Module, Result};
use super::ssa::Visit;
use crate::environment::Resolver;
use crate::ir::atomic::{Ordering, Update};
use crate::ir::module::GlobalId;
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, BlockId, Inst, Op, Symbol, Tail, Type, Value};
use crate::options::{Options, Pass};
use std::fmt::{self, Display, Formatter, Write};
use tablesmith_mc::id::{Groups, Id, List};

/// The column in which comments start, unless an instruction is longer.
const COMMENT_COLUMN: usize = 44;

struct Printer<'a> {
    module: &'a Module,
    body: &'a ir::Function,
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    fn name(&self, id: GlobalId) -> String {
        format!("@{}", String::from_utf8_lossy(&self.module.global(id).name))
    }

    /// What floats as what it says, and any other value by its number.
    fn value(&self, value: Value) -> String {
        let value = self.body.resolve(value);
        let inst = &self.body.insts[value];
        match inst.op {
            Op::Const if inst.ty.element() == Type::F32 => format!("{:?}", f32::from_bits(inst.imm as u32)),
            Op::Const if inst.ty.element() == Type::F64 => format!("{:?}", f64::from_bits(inst.imm as u64)),
            Op::Const => inst.imm.to_string(),
            Op::WideConst => {
                let words = self.body.words[inst.list().range()].iter().rev();
                format!("{:#x}", words.fold(0, |high, &word| high << u64::BITS | u128::from(word)))
            }
            Op::Undef => "undef".to_owned(),
            Op::Slot if inst.slot() != ir::SlotId::OUTGOING => {
                format!("local{}", inst.slot().index() - ir::Function::ARGUMENT_SLOTS)
            }
            Op::Symbol if let Symbol::Global(global) = inst.symbol() => self.name(global),
            Op::Symbol if let Symbol::Library(number) = inst.symbol() => {
                format!("@{}", self.module.target.tables.library_name(number))
            }
            _ if inst.floating => "stack_pointer".to_owned(),
            _ => format!("v{}", value.0),
        }
    }

    fn values(&self, values: &[Value]) -> String {
        joined(values.iter().map(|&value| self.value(value)))
    }

    fn list(&self, list: List) -> String {
        self.values(&self.body.values[list.range()])
    }

    fn edge(&self, edge: &ir::Edge) -> String {
        let mut text = format!("block{}", edge.to.0);
        if !edge.args.is_empty() {
            _ = write!(text, "({})", self.list(edge.args));
        }
        if edge.weight != ir::Edge::UNKNOWN_WEIGHT {
            _ = write!(text, " weight {}", edge.weight);
        }
        text
    }

    fn site(&self, site: &Site) -> String {
        let kind = match site.kind {
            SiteKind::StackMap => "stack map",
            SiteKind::PatchPoint => "patch point",
            SiteKind::Statepoint if site.is_patchable => "patchable statepoint",
            SiteKind::Statepoint => "statepoint",
        };
        let mut text = format!(" {kind} {}", site.id);
        if !site.live.is_empty() {
            _ = write!(text, " state({})", self.values(&site.live));
        }
        if !site.pairs.is_empty() {
            let moves = site.pairs.iter().zip(&site.relocations).map(|(&(base, old), &(_, new))| {
                let within = if base == old { String::new() } else { format!(" in {}", self.value(base)) };
                format!("{}{within} -> {}", self.value(old), self.value(new))
            });
            _ = write!(text, " moves({})", joined(moves));
        }
        text
    }

    fn call(&self, inst: &Inst) -> String {
        let call = &self.body.calls[inst.imm as usize];
        let name = if call.tail == Tail::Must { "tail_call" } else { "call" };
        let site = self.body.site_of(inst).map(|site| self.site(site)).unwrap_or_default();
        format!("{name} {}({}){site}", self.value(inst.args[0]), self.list(call.args))
    }

    /// The name of an operation, with what else its instruction says of it.
    fn operation(inst: &Inst) -> String {
        let ordering = || match Ordering::of(inst.imm) {
            Ordering::Relaxed => "relaxed",
            Ordering::OneWay if inst.op == Op::LoadSeqCst => "acquire",
            Ordering::OneWay => "release",
            Ordering::Total => "seq_cst",
        };
        match inst.op {
            Op::LoadSeqCst => format!("load {}", ordering()),
            Op::StoreSeqCst => format!("store {}", ordering()),
            Op::AtomicUpdate => format!("atomic {}", Update::ALL[inst.imm as usize].0),
            Op::Load | Op::Store | Op::Memcpy | Op::Memmove | Op::Memset => {
                let volatile = if inst.volatile { " volatile" } else { "" };
                format!("{}{volatile} align {}", inst.op.name(), 1_u64 << inst.align)
            }
            op => op.name().to_owned(),
        }
    }

    fn instruction(&self, block: BlockId, value: Value) -> String {
        let inst = &self.body.insts[value];
        if inst.op == Op::Call {
            return self.call(inst);
        }
        if let (Op::Brcond, Some(site)) = (inst.op, (inst.imm as usize).checked_sub(1)) {
            let ways = joined(self.body.edges_from(block).iter().map(|edge| self.edge(edge)));
            return format!("invalidation_point {}, {ways}", self.body.sites[site].id);
        }
        let mut operands = Vec::new();
        self.body.for_each_operand(inst, |operand| operands.push(self.value(operand)));
        if inst.op == Op::Switch {
            let case =
                |&(number, edge): &(Value, _)| format!("{}: {}", self.value(number), self.edge(&self.body.edges[edge]));
            operands.extend(self.body.cases[inst.list().range()].iter().map(case));
            operands.push(format!("else {}", self.edge(&self.body.edges_from(block)[0])));
        } else if inst.op.is_terminator() {
            operands.extend(self.body.edges_from(block).iter().map(|edge| self.edge(edge)));
        }
        let result = if inst.ty == Type::VOID { String::new() } else { format!("v{}: {} = ", value.0, inst.ty) };
        format!("{result}{} {}", Self::operation(inst), joined(operands))
    }

    fn comment(&self, at: u32) -> String {
        let number = self.module.places[at as usize].map(|place| place.number.to_string());
        let position = self.body.remarks.position(at).map(|position| format!("position {position}"));
        let trap = self.body.remarks.trap(at).map(|code| format!("trap {code}"));
        joined([number, position, trap].into_iter().flatten())
    }

    fn head(&self, f: &mut Formatter<'_>, id: GlobalId) -> fmt::Result {
        let types = |list: List| joined(self.body.params[list.range()].iter().map(|param| param.ty.to_string()));
        let ir::Signature { params, results, .. } = self.body.signature;
        writeln!(f, "function {}({}) -> ({})", self.name(id), types(params), types(results))?;
        for (number, slot) in self.body.slots.iter().skip(ir::Function::ARGUMENT_SLOTS).enumerate() {
            writeln!(f, "    local{number}: {} bytes, align {}", slot.size, slot.align)?;
        }
        Ok(())
    }

    /// A block with the instructions of some runs, between what it reads of variables and what it leaves in them.
    fn block(&self, f: &mut Formatter<'_>, block: BlockId, runs: &[List], visits: &[Visit]) -> fmt::Result {
        let params = &self.body.values[self.body.blocks[block].params.range()];
        let params = joined(params.iter().map(|&param| format!("v{}: {}", param.0, self.body.ty(param))));
        writeln!(f, "block{}{}:", block.0, if params.is_empty() { params } else { format!("({params})") })?;
        for (visit, value) in visits.iter().filter_map(|visit| Some((visit, visit.first?))) {
            writeln!(f, "    v{}: {} = variable{}", value.0, self.body.ty(value), visit.name.0)?;
        }
        let mut writes = visits.iter().filter(|visit| visit.writes());
        let mut show_writes = |f: &mut Formatter<'_>| {
            writes.try_for_each(|visit| writeln!(f, "    variable{} = {}", visit.name.0, self.value(visit.last)))
        };
        for &value in runs.iter().flat_map(|run| &self.body.order[run.range()]) {
            let inst = &self.body.insts[value];
            if inst.op.is_terminator() {
                show_writes(f)?;
            }
            writeln!(f, "    {:COMMENT_COLUMN$} ; {}", self.instruction(block, value), self.comment(inst.at))?;
        }
        show_writes(f)
    }
}

impl Display for Function<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let count = self.body.blocks.len();
        let mut runs = Groups::default();
        runs.fill(
            count,
            self.work.runs.iter().copied().chain(self.open_run()).map(|(block, run)| (block.index(), run)),
        );
        let mut visits = Groups::default();
        visits.fill(count, self.work.variables.visits.iter().map(|&visit| (visit.block.index(), visit)));
        let printer = Printer { module: self.module, body: &self.body };
        printer.head(f, self.id)?;
        self.body.blocks.ids().try_for_each(|block| printer.block(f, block, runs.of(block), visits.of(block)))
    }
}

/// The IR of its finished functions, in which variables have become values, and calls say what they move.
impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, body) in &self.bodies {
            let printer = Printer { module: self, body };
            printer.head(f, *id)?;
            for block in body.blocks.ids() {
                printer.block(f, block, &[body.blocks[block].insts], &[])?;
            }
        }
        Ok(())
    }
}

impl Module {
    /// The machine code of its finished functions, as assembly. It compiles a copy, so the module can still be used.
    ///
    /// With a resolver it is the code that [`Self::load`] makes, and without one that of [`Self::compile`].
    pub fn machine_code(&self, options: &Options, resolver: Option<&Resolver<'_>>) -> Result<String> {
        let options = Options { print_after: Some(Pass::Emit), ..options.clone() };
        let listing = match resolver {
            Some(resolver) => self.copy().list_for_memory(&options, resolver),
            None => self.copy().compile_bodies(&options, None).map(|program| program.listing),
        };
        listing.map_err(|fault| self.locate(fault))
    }
}
