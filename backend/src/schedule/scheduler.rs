//! The steps of scheduling, in order.

use super::check::check;
use super::gather::gather;
use super::issued::{self, Issued};
use super::node::Line;
use super::order::{Ranked, order};
use super::pack::{Packing, Tools};
use super::profile::Profiles;
use super::realize::Realizer;
use super::setting::Setting;
use super::slots::Filling;
use crate::error::Result;
use crate::mir::{Function, Label};
use crate::tables::{Tables, Units};
use tablesmith_mc::memo::Members;

/// The pass, with the memory that it reuses.
#[derive(Default)]
pub(crate) struct Scheduler {
    line: Line,
    ranked: Vec<Ranked>,
    issued: Vec<Issued>,
    /// It costs other targets nothing.
    packing: Option<Packing>,
    filling: Filling,
    /// Those of the latest function.
    profiles: Option<Profiles>,
    /// That of the latest target, if that forms bundles.
    realizer: Option<Realizer>,
}

impl Scheduler {
    /// `named` are the labels that the function's tables refer to, and `reserved` is what the allocator has left alone.
    /// `members` is the same each time, and is left with what packs the function's bundles if they are packets.
    pub fn run(
        &mut self,
        function: &mut Function,
        target: &Tables,
        named: impl Iterator<Item = Label>,
        reserved: Units,
        verify: bool,
        members: &mut Option<Members>,
    ) -> Result<()> {
        let Some(table) = target.scheduling else { return Ok(()) };
        let machine = (target.own_machine)();
        if !members.as_ref().is_some_and(|members| std::ptr::eq(members.packer.machine(), machine)) {
            *members = table.forms_bundles.then(|| Members::new(machine));
            self.realizer = table.forms_bundles.then(|| Realizer::new(machine));
        }
        let variants = self.realizer.as_ref().map(|realizer| &realizer.variants);
        self.profiles.take_if(|profiles| !profiles.are_of(target));
        let profiles = self.profiles.get_or_insert_with(|| Profiles::new(target, table, variants));

        let setting = Setting::of(function, target, table, profiles, reserved);
        gather(function, &setting, named, &mut self.line);
        self.line.find_liveness(&setting);
        let originals = self.line.nodes.len();
        order(&self.line, &setting, &mut self.ranked);
        self.issued.clear();
        match self.realizer.as_mut().zip(members.as_mut()) {
            Some((realizer, members)) => {
                realizer.restart(members);
                members.verifies = verify;
                let tools = Tools { realizer, members };
                self.packing.get_or_insert_default().run(
                    function,
                    (&self.line, &self.ranked),
                    &setting,
                    tools,
                    &mut self.issued,
                )
            }
            None => self.filling.run(function, (&mut self.line, &self.ranked), &setting, &mut self.issued),
        }
        if verify {
            let variants = self.realizer.as_ref().map(|realizer| &realizer.variants);
            check(function, &self.line, originals, &setting, variants, &self.issued)?;
        }
        issued::write(&self.issued, &self.line, function);
        Ok(())
    }
}
