//! Data that the compiler makes for a runtime. It joins the module as variables, which objects and
//! assembly then treat like any other.

use super::module::{Address, Data, Definition, Distance, Global, GlobalId, Linkage, Module};
use tablesmith_isa::bytes::ByteOrder;

/// A label, with its offset from the start of its function.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub label: tablesmith_isa::operand::Label,
    pub offset: u32,
}

#[derive(Default)]
pub(crate) struct DataWriter {
    pub data: Data,
}

impl DataWriter {
    pub fn len(&self) -> usize {
        self.data.bytes.len()
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.data.bytes.extend_from_slice(bytes);
    }

    pub fn align(&mut self, to: usize) {
        self.data.bytes.resize(self.len().next_multiple_of(to), 0);
    }

    pub fn address(&mut self, symbol: GlobalId, size: u32, relative: bool) {
        self.data.addresses.push(Address { offset: self.len() as u64, size: size as u8, symbol, addend: 0, relative });
        self.data.bytes.resize(self.len() + size as usize, 0);
    }

    /// Four bytes for the distance between two places in a function. `None` is its start.
    pub fn distance(&mut self, function: GlobalId, from: Option<Spot>, to: Spot, order: ByteOrder) {
        self.data.distances.push(Distance {
            offset: self.len() as u64,
            function,
            from: from.map(|from| from.label),
            to: to.label,
        });
        order.append(&mut self.data.bytes, (to.offset - from.map_or(0, |from| from.offset)).into(), 4);
    }

    /// Makes it a private constant.
    pub fn define(self, module: &mut Module<'_>, name: Vec<u8>, section: Option<&str>, align: u32) -> GlobalId {
        let definition = Definition::Data(Box::new(Data { size: self.len() as u64, constant: true, ..self.data }));
        module.globals.add(Global {
            name: name.into(),
            linkage: Linkage::Private,
            dso_local: true,
            align,
            section: section.map(|name| name.as_bytes().to_vec().into()),
            definition,
            ..Global::default()
        })
    }
}
