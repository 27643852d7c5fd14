//! The steps of scheduling, in order.

use super::check::check;
use super::gather::gather;
use super::issued::{self, Issued};
use super::node::{Line, Setting};
use super::order::{Ranked, order};
use super::pack::{Packing, Tools};
use super::slots::Filling;
use crate::error::Result;
use crate::mir::{Function, Label};
use crate::tables::{Tables, Units};
use std::sync::Arc;
use tablesmith_isa::packing::Packer;

/// The pass, with the memory that it reuses.
#[derive(Default)]
pub(crate) struct Scheduler {
    line: Line,
    ranked: Vec<Ranked>,
    issued: Vec<Issued>,
    packing: Packing,
    filling: Filling,
    /// Those of the latest target, if that forms bundles.
    tools: Option<Tools>,
}

impl Scheduler {
    /// `named` are the labels that the function's tables refer to, and `reserved` is what the allocator has left alone.
    pub fn run(
        &mut self,
        function: &mut Function,
        target: &Tables,
        named: impl Iterator<Item = Label>,
        reserved: Units,
        verify: bool,
    ) -> Result<()> {
        let Some(table) = target.scheduling else { return Ok(()) };
        let machine = (target.own_machine)();
        let known = self.tools.take().filter(|tools| std::ptr::eq(tools.packer.machine(), machine));
        self.tools = known.or_else(|| table.forms_bundles.then(|| Tools::new(machine)));

        let setting = Setting::of(function, target, table, reserved);
        gather(function, &setting, named, &mut self.line);
        self.line.find_liveness(&setting);
        let originals = self.line.nodes.len();
        order(&self.line, &setting, &mut self.ranked);
        self.issued.clear();
        match &self.tools {
            Some(tools) => self.packing.run(function, (&self.line, &self.ranked), &setting, tools, &mut self.issued),
            None => self.filling.run(function, (&mut self.line, &self.ranked), &setting, &mut self.issued),
        }
        if verify {
            let variants = self.tools.as_ref().map(|tools| &tools.variants);
            check(function, &self.line, originals, &setting, variants, &self.issued)?;
        }
        issued::write(&self.issued, &self.line, function);
        Ok(())
    }

    /// What packs the bundles of the latest function, if they are packets.
    pub fn packer(&self) -> Option<Arc<Packer<'static>>> {
        self.tools.as_ref().map(|tools| Arc::clone(&tools.packer))
    }
}
