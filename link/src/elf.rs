//! ELF's numbers as plain integers, and the sizes of its records.

use object::elf;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::Machine;

macro_rules! numbers {
    ($type:ty: $($name:ident)*) => { $(pub const $name: $type = elf::$name.0;)* };
}

numbers!(u32: SHT_NULL SHT_PROGBITS SHT_SYMTAB SHT_STRTAB SHT_RELA SHT_NOTE SHT_NOBITS SHT_REL SHT_GROUP SHT_CREL);
numbers!(u32: SHT_INIT_ARRAY SHT_FINI_ARRAY SHT_PREINIT_ARRAY SHT_SYMTAB_SHNDX SHT_DYNSYM SHT_DYNAMIC SHT_HASH);
numbers!(u64: SHF_WRITE SHF_ALLOC SHF_EXECINSTR SHF_LINK_ORDER SHF_TLS SHF_COMPRESSED SHF_GNU_RETAIN SHF_EXCLUDE);
numbers!(u8: STB_LOCAL STB_GLOBAL STB_WEAK STT_NOTYPE STT_OBJECT STT_FUNC STT_SECTION STT_FILE STT_TLS STT_GNU_IFUNC);
numbers!(u32: PT_LOAD PT_NOTE PT_PHDR PT_TLS PT_GNU_EH_FRAME PT_GNU_STACK PT_GNU_PROPERTY);
numbers!(u32: PF_R PF_W PF_X);

/// What a file's header says of its processor.
#[derive(Clone, Copy, PartialEq)]
pub struct Class {
    pub machine: u16,
    /// The bytes of an address in the file's own records: 4 or 8.
    pub word: usize,
    pub order: ByteOrder,
}

impl Class {
    pub fn of(machine: &Machine<'_>) -> Self {
        Self { machine: machine.object.machine, word: machine.address_size.max(4).into(), order: machine.data_order }
    }

    pub fn is_wide(self) -> bool {
        self.word == 8
    }

    /// Appends a record, as numbers with their sizes.
    pub fn append(self, bytes: &mut Vec<u8>, fields: &[(u64, usize)]) {
        fields.iter().for_each(|&(number, size)| self.order.append(bytes, number, size));
    }

    pub fn file_header_size(self) -> u64 {
        if self.is_wide() { 64 } else { 52 }
    }

    pub fn segment_header_size(self) -> u64 {
        if self.is_wide() { 56 } else { 32 }
    }

    pub fn section_header_size(self) -> u64 {
        if self.is_wide() { 64 } else { 40 }
    }

    pub fn symbol_size(self) -> u64 {
        if self.is_wide() { 24 } else { 16 }
    }

    /// Of one with an addend.
    pub fn relocation_size(self) -> u64 {
        3 * self.word as u64
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let order = if self.order == ByteOrder::Little { "little" } else { "big" };
        write!(f, "ELF machine {} ({} bits, {order}-endian)", self.machine, 8 * self.word)
    }
}

/// The next multiple of an alignment. One beyond all addresses is the greatest, which layout then refuses.
pub fn align_up(address: u64, alignment: u64) -> u64 {
    address.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

/// Overwrites up to eight bytes with a number.
pub fn store(order: ByteOrder, place: &mut [u8], number: u64) {
    place.fill(0);
    order.merge(place, number);
}
