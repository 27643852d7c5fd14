//! Scopes, branches, loops and exits.

use super::body::{ANSWER_CELL, Body, Value, ZERO_CELL};
use super::style::{Profile, Statement};

/// How deep branches, loops and scopes nest. A function grows as a power of it.
const MAX_DEPTH: u32 = 2;

impl Body<'_> {
    pub fn outermost_scope(&mut self) {
        if self.style.starts_bare {
            let statement = self.pick(&[Statement::Exit, Statement::Branch]);
            self.statement(statement, 0);
            if statement == Statement::Branch && self.chance(50) {
                return self.leave();
            }
        }
        self.scope(0);
        for value in self.live.clone() {
            self.observe(&value);
        }
        self.leave();
    }

    /// Some statements, and then the checks of all that they began.
    fn scope(&mut self, depth: u32) {
        let values = self.live.len();
        let locals = self.locals.len();
        let grows = depth > 0 && self.style.statements.contains(&Statement::DynamicLocal);
        let level = (grows && self.chance(70)).then(|| self.define("call ptr @llvm.stacksave.p0()"));
        self.is_rigid &= level.is_none();
        if self.profile != Profile::Frames && depth == 0 {
            self.hold();
        }
        for _ in 0..self.rng.u32(2..=9 - 3 * depth) {
            let statement = self.style.statements[self.rng.usize(..self.style.statements.len())];
            self.statement(statement, depth);
        }
        // The locals come first, so that they are reached while every register is taken.
        self.end_locals(locals);
        let mut ending = self.live.split_off(values);
        self.rng.shuffle(&mut ending);
        for value in ending.iter() {
            self.observe(value);
        }
        if let Some(level) = level {
            self.emit(format!("call void @llvm.stackrestore.p0(ptr {level})"));
        }
    }

    fn statement(&mut self, statement: Statement, depth: u32) {
        match statement {
            Statement::Branch | Statement::Loop | Statement::Scope if depth == MAX_DEPTH => self.hold(),
            // With one path left, what they begin would never run.
            Statement::Branch | Statement::Exit if self.paths.count_ones() < 2 => self.hold(),
            Statement::Branch => self.branch(depth),
            Statement::Loop => self.repeat(depth),
            Statement::Scope => self.scope(depth + 1),
            Statement::Exit => self.exit(),
            Statement::Hold => self.hold(),
            Statement::Derive => self.derive(),
            Statement::Reload => self.reload(),
            Statement::Local => self.static_local(),
            Statement::DynamicLocal => self.dynamic_local(),
            Statement::FrameQuery => self.query_frame(),
            Statement::Call => self.call(),
            Statement::StackMap => self.stack_map(),
            Statement::PatchPoint => self.patch_point(),
            Statement::Statepoint => self.statepoint(),
        }
    }

    /// Some of the paths that come here, but never all.
    pub fn some_paths(&mut self) -> u64 {
        let paths = self.paths;
        let chosen = self.rng.u64(..);
        let lowest = paths & paths.wrapping_neg();
        if paths & chosen == paths {
            paths ^ lowest
        } else if paths & chosen == 0 && paths != lowest {
            lowest
        } else {
            paths & chosen
        }
    }

    /// Starts a block that only some paths take. Gives the label that the others go to, and those paths.
    fn fork(&mut self) -> (String, u64) {
        let word = self.word();
        let taking = self.some_paths();
        let masked = self.define(format!("and {word} %path, {taking}"));
        let condition = self.define(format!("icmp ne {word} {masked}, 0"));
        let taken = self.fresh();
        let other = self.fresh();
        self.emit(format!("br i1 {condition}, label {taken}, label {other}"));
        self.start_block(&taken);
        (other, std::mem::replace(&mut self.paths, taking) & !taking)
    }

    /// Goes on in the block `label`, which `other_block` has already branched to with its own live values.
    pub fn join(&mut self, label: &str, other_block: &str, other_values: &[Value]) {
        let block = self.block.clone();
        self.emit(format!("br label {label}"));
        self.start_block(label);
        for (index, other) in other_values.iter().enumerate() {
            let Value { name, ty, .. } = self.live[index].clone();
            if name != other.name {
                self.live[index].name =
                    self.define(format!("phi {ty} [{name}, {block}], [{}, {other_block}]", other.name));
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        let block = self.block.clone();
        let values = self.live.clone();
        let (after, others) = self.fork();
        self.scope(depth + 1);
        self.join(&after, &block, &values);
        self.paths |= others;
    }

    /// A loop that runs twice.
    fn repeat(&mut self, depth: u32) {
        let word = self.word();
        let zero = self.load(self.word(), ZERO_CELL);
        let before = self.block.clone();
        let header = self.fresh();
        let count = self.fresh();
        let next = self.fresh();
        self.emit(format!("br label {header}"));
        self.start_block(&header);
        let phis_at = self.text.len();
        let incoming = self.live.clone();
        // Only relocations and reloads give a live value a new name.
        let carried = if self.profile == Profile::StackMaps { incoming.len() } else { 0 };
        let names: Vec<_> = (0..carried).map(|_| self.fresh()).collect();
        for (value, name) in self.live.iter_mut().zip(&names) {
            value.name = name.clone();
        }
        self.scope(depth + 1);

        let latch = self.block.clone();
        let after = self.fresh();
        let mut phis = format!("  {count} = phi {word} [{}, {before}], [{next}, {latch}]\n", zero.name);
        for ((name, first), again) in names.iter().zip(&incoming).zip(&self.live) {
            phis += &format!("  {name} = phi {} [{}, {before}], [{}, {latch}]\n", first.ty, first.name, again.name);
        }
        self.text.insert_str(phis_at, &phis);
        self.emit(format!("{next} = add {word} {count}, 1"));
        let is_done = self.define(format!("icmp eq {word} {next}, 2"));
        self.emit(format!("br i1 {is_done}, label {after}, label {header}"));
        self.start_block(&after);
    }

    /// An early exit, which uses a few of the live values.
    fn exit(&mut self) {
        let (after, others) = self.fork();
        for _ in 0..self.rng.usize(..3) {
            if let Some(index) = self.pick_live(|_| true) {
                self.observe(&self.live[index].clone());
            }
        }
        self.leave();
        self.start_block(&after);
        self.paths = others;
    }

    fn leave(&mut self) {
        let answer = if self.chance(30) { self.tail_call() } else { self.parameters[1].name.clone() };
        debug_assert_eq!(self.parameters[1].cell, ANSWER_CELL);
        self.emit(if self.has_result { format!("ret {} {answer}", self.word()) } else { "ret void".into() });
    }
}
