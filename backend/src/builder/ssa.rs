//! Turns variables into SSA form.
//!
//! Within a block, a read gives what was last written. A read that comes first gets a stand-in, since the ways into the
//! block may not all be built yet. Once they are, each stand-in becomes an alias of the value that reaches it.

use super::joins::{Joins, Mention, Name};
use super::references::Mark;
use crate::error::{Result, fail};
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Function, Inst, Op, Type, Value};
use tablesmith_mc::id::{Groups, Id, IdVec};

/// What a collector must know of the values of a variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Plain,
    References,
    /// Pointers into the object of this reference.
    Derived(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub ty: Type,
    pub holds: Holds,
    /// Where it was declared.
    at: u32,
    /// The index of its latest visit.
    latest: usize,
}

impl Declared {
    /// What it says of one of its values.
    pub fn mark(&self, value: Value, at: u32) -> Option<Mark> {
        match self.holds {
            Holds::Plain => None,
            Holds::References => Some(Mark { value, base: value, at, must_be_whole: true }),
            Holds::Derived(base) => Some(Mark { value, base, at, must_be_whole: false }),
        }
    }
}

/// All that some consecutive instructions of a block do to a variable.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub name: Name,
    pub block: BlockId,
    /// The stand-in, if they start with a read.
    pub first: Option<Value>,
    pub last: Value,
}

impl Visit {
    pub fn writes(&self) -> bool {
        self.first != Some(self.last)
    }
}

#[derive(Default)]
pub(super) struct Variables {
    pub declared: IdVec<Name, Declared>,
    pub visits: Vec<Visit>,
    by_block: Groups<Visit>,
}

impl Variables {
    pub fn clear(&mut self) {
        self.declared.clear();
        self.visits.clear();
    }

    pub fn declare(&mut self, ty: Type, holds: Holds, at: u32) -> Name {
        self.declared.add(Declared { ty, holds, at, latest: usize::MAX })
    }

    #[inline]
    fn open_visit(&mut self, name: Name, block: BlockId) -> Option<&mut Visit> {
        self.visits.get_mut(self.declared[name].latest).filter(|visit| visit.block == block)
    }

    #[inline]
    fn start_visit(&mut self, visit: Visit) {
        self.declared[visit.name].latest = self.visits.len();
        self.visits.push(visit);
    }

    #[inline]
    pub fn read(&mut self, function: &mut Function, name: Name, block: BlockId, at: u32) -> Value {
        if let Some(visit) = self.open_visit(name, block) {
            return visit.last;
        }
        let stand_in = function.insts.add(Inst::new(Op::Param, self.declared[name].ty, &[], at));
        self.start_visit(Visit { name, block, first: Some(stand_in), last: stand_in });
        stand_in
    }

    #[inline]
    pub fn write(&mut self, name: Name, block: BlockId, value: Value) {
        match self.open_visit(name, block) {
            Some(visit) => visit.last = value,
            None => self.start_visit(Visit { name, block, first: None, last: value }),
        }
    }

    /// Gives blocks their parameters, and stand-ins their values. The parameters that hold references join `marks`.
    pub fn resolve(
        &mut self,
        function: &mut Function,
        cfg: &Cfg,
        joins: &mut Joins,
        marks: &mut Vec<Mark>,
    ) -> Result<()> {
        joins.mentions.clear();
        for visit in &self.visits {
            let mention = |is_write| Mention { name: visit.name, block: visit.block, is_write };
            joins.mentions.extend(visit.first.map(|_| mention(false)));
            joins.mentions.extend(visit.writes().then(|| mention(true)));
        }
        joins.find(function, cfg, self.declared.len(), |_| false);
        joins.values.clear();
        joins.values.extend(self.declared.iter().map(|declared| function.constant(declared.ty, 0)));
        self.by_block.fill(function.blocks.len(), self.visits.iter().map(|&visit| (visit.block.index(), visit)));

        for index in 0..joins.preorder.len() {
            let block = joins.preorder[index];
            joins.enter(function, block, |name, param| {
                let declared = &self.declared[name];
                marks.extend(declared.mark(param, declared.at));
                declared.ty
            });
            for visit in self.by_block.of(block) {
                if let Some(stand_in) = visit.first {
                    let Inst { ty, at, .. } = function.insts[stand_in];
                    let value = function.resolve(joins.values[visit.name]);
                    if value == stand_in {
                        fail!(at, "what it reads was written before this read gave it");
                    }
                    function.insts[stand_in] = Inst::new(Op::Alias, ty, &[value], at);
                }
                if visit.writes() {
                    joins.write(visit.name, visit.last);
                }
            }
            joins.leave(function, block);
        }
        Ok(())
    }
}
