//! The data of a module.

use super::module::{Module, Result, refuse_definition};
use super::words::Symbol;
use crate::ir::module::{self as ir, Address, Definition, ThreadModel};

/// What a symbol of data starts as. It is a constant unless it is made [`Self::writable`].
#[derive(Clone, Debug)]
pub struct Data {
    /// The start. The rest of `size` is zeros.
    bytes: Vec<u8>,
    size: u64,
    align: u32,
    is_writable: bool,
    /// The offset of each, its symbol and its addend.
    addresses: Vec<(u64, Symbol, i64)>,
}

impl Data {
    /// These bytes, at a multiple of `align`.
    pub fn new(bytes: &[u8], align: u32) -> Self {
        Self { bytes: bytes.to_vec(), ..Self::zeros(bytes.len() as u64, align) }
    }

    /// So many zeros, which take no room in an object if they are writable.
    pub fn zeros(size: u64, align: u32) -> Self {
        Self { bytes: Vec::new(), size, align, is_writable: false, addresses: Vec::new() }
    }

    /// Lets code write it.
    #[must_use]
    pub fn writable(self) -> Self {
        Self { is_writable: true, ..self }
    }

    /// Puts the address of a symbol, plus `addend`, in place of a pointer's bytes at `offset`.
    #[must_use]
    pub fn address(mut self, offset: u64, symbol: Symbol, addend: i64) -> Self {
        self.addresses.push((offset, symbol, addend));
        self
    }
}

impl Module {
    /// The symbol of a variable of which each thread has a copy.
    pub fn declare_thread_local(&mut self, name: &str) -> Result<Symbol> {
        let is_new = !self.has_symbol(name);
        let symbol = self.declare(name);
        let model = &mut self.global_mut(symbol.0).thread_local;
        if !is_new && model.is_none() {
            return Err(refuse_definition(&format!("`{name}` is declared already, and not as thread-local")));
        }
        // The passes choose a faster one where the options allow it.
        *model = Some(ThreadModel::Dynamic);
        Ok(symbol)
    }

    /// Defines a variable, or if it is not `writable` a constant.
    pub fn define_data(&mut self, symbol: Symbol, bytes: &[u8], align: u32, writable: bool) -> Result<()> {
        self.define_global(symbol, Data { is_writable: writable, ..Data::new(bytes, align) })
    }

    /// Defines data that may hold addresses, or be all zeros.
    pub fn define_global(&mut self, symbol: Symbol, data: Data) -> Result<()> {
        let id = self.undefined(symbol)?;
        let Data { mut bytes, size, align, is_writable, addresses: mut given } = data;
        if !align.is_power_of_two() {
            return Err(refuse_definition("an alignment is a power of two"));
        }
        let pointer = self.target.tables.pointer;
        if size > pointer.range().1 as u64 {
            return Err(refuse_definition(&format!("{size} bytes are too many for this target")));
        }
        given.sort_by_key(|&(offset, ..)| offset);
        let mut addresses = Vec::with_capacity(given.len());
        let mut end = 0;
        for (offset, Symbol(symbol, owner), addend) in given {
            let refuse = |cause| Err(refuse_definition(&format!("the address at offset {offset} {cause}")));
            if offset < end {
                return refuse("overlaps another");
            }
            end = offset.saturating_add(pointer.bytes().into());
            if end > size {
                return refuse("does not lie within the data");
            } else if owner != self.owner {
                return refuse("is of a symbol of another module");
            } else if self.global(symbol).thread_local.is_some() {
                return refuse("is of a thread-local variable, which has many");
            }
            bytes.resize(bytes.len().max(end as usize), 0);
            bytes[offset as usize..end as usize].fill(0);
            addresses.push(Address { offset, size: pointer.bytes() as u8, symbol, addend, relative: false });
        }
        let data = ir::Data { size, bytes, addresses, constant: !is_writable, ..ir::Data::default() };
        let global = self.global_mut(id);
        global.definition = Definition::Data(Box::new(data));
        global.align = align;
        Ok(())
    }
}
