//! Variables, and the marks of references.

use super::function::{Function, require};
use super::joins::Name;
use super::module::Result;
use super::references::Mark;
use super::ssa::Holds;
use super::words::{Type, Value, Variable};

impl Function<'_> {
    fn declare_variable(&mut self, ty: Type, holds: Holds) -> Variable {
        let Name(number) = self.work.variables.declare(self.ty(ty), holds, self.at);
        Variable(number, self.owner)
    }

    /// A variable that may be written any number of times, in any block. It starts as zero.
    ///
    /// [`Self::finish`] turns variables into values and parameters of blocks, so they cost no more than those.
    pub fn variable(&mut self, ty: Type) -> Variable {
        self.declare_variable(ty, Holds::Plain)
    }

    /// A variable of pointers, all of which are marked as by [`Self::mark_reference`]. It starts as null.
    pub fn reference_variable(&mut self) -> Variable {
        self.declare_variable(Type::Pointer, Holds::References)
    }

    /// A variable of pointers, all of which are marked as by [`Self::mark_derived`]: a cursor within one object.
    pub fn derived_variable(&mut self, base: Value) -> Result<Variable> {
        self.start("derived_variable");
        let base = self.typed(base, self.pointer)?;
        Ok(self.declare_variable(Type::Pointer, Holds::Derived(base)))
    }

    #[inline]
    fn own_variable(&self, variable: Variable) -> Result<Name> {
        let Variable(number, owner) = variable;
        require!(self, owner == self.owner, "a variable belongs to another function");
        Ok(Name(number))
    }

    /// What a variable holds here.
    pub fn read(&mut self, variable: Variable) -> Result<Value> {
        self.start_in_block("read")?;
        let name = self.own_variable(variable)?;
        let value = self.work.variables.read(&mut self.body, name, self.current, self.at);
        Ok(self.handle(value))
    }

    /// Makes a variable hold a value from here on.
    pub fn write(&mut self, variable: Variable, value: Value) -> Result<()> {
        self.start_in_block("write")?;
        let name = self.own_variable(variable)?;
        let declared = self.work.variables.declared[name];
        let value = self.typed(value, declared.ty)?;
        self.work.variables.write(name, self.current, value);
        self.work.references.marks.extend(declared.mark(value, self.at));
        Ok(())
    }

    /// Says that a value points to an object that a collector may move, or is null.
    ///
    /// Parameters of blocks that are given references must be marked too.
    pub fn mark_reference(&mut self, value: Value) -> Result<()> {
        self.mark_derived(value, value)
    }

    /// Says that a value points into the object of the reference `base`, and moves with it.
    ///
    /// If `base` is itself derived, by an earlier mark or a later one, its own base is the object.
    pub fn mark_derived(&mut self, value: Value, base: Value) -> Result<()> {
        self.start("mark");
        let value = self.typed(value, self.pointer)?;
        let base = self.typed(base, self.pointer)?;
        self.work.references.marks.push(Mark { value, base, at: self.at, must_be_whole: false });
        Ok(())
    }
}
