//! Pool entries and data among instructions, in objects of each byte order and size of address.

use crate::toy::*;
use object::{Object as _, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_mc::data::{Address, Data};
use tablesmith_mc::object::Object;
use tablesmith_mc::section::{Contents, Placement, SectionKey};
use tablesmith_mc::stream::Stream;

/// Loads a constant and a jump table, and ends in four bytes of its own and an address.
fn object_for(machine: &Machine<'static>) -> Vec<u8> {
    let mut stream = Stream::default();
    let second = stream.new_label();
    let constant = stream.constant(vec![1, 2, 3, 4]);
    let table = stream.jump_table(vec![second]);
    emit(&mut stream, LOAD, Operand::Symbol(constant, 0));
    stream.label(second, 0);
    emit(&mut stream, LOAD, Operand::Symbol(table, 0));
    let address = Address { offset: 4, size: 4, symbol: OUTSIDE, addend: -5, relative: false };
    stream.data(Data { size: 8, bytes: b"data".to_vec(), addresses: vec![address], ..Data::default() }, 0);
    let fragment = lay_out(&mut stream).unwrap();

    let code = SectionKey::plain(".text", Contents::Code);
    let jump_tables = SectionKey::plain(".rodata", Contents::ReadOnly);
    let mut object = Object::new(machine, &Names);
    object.add_function(FUNCTION, Placement { code, jump_tables, align: 2 }, &fragment);
    object.write(None)
}

/// The offset and the type of each relocation of a section, with its symbol's section or else name, and its addend.
fn relocations(file: &object::File<'_>, section: &str) -> Vec<(u64, u32, String, i64)> {
    let describe = |(offset, relocation): (u64, object::Relocation)| {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { panic!("not ELF") };
        let RelocationTarget::Symbol(index) = relocation.target() else { panic!("no symbol") };
        let symbol = file.symbol_by_index(index).unwrap();
        let place = match symbol.section_index() {
            Some(section) => file.section_by_index(section).unwrap().name().unwrap(),
            None => symbol.name().unwrap(),
        };
        (offset, r_type.0, place.to_owned(), symbol.address() as i64 + relocation.addend())
    };
    file.section_by_name(section).unwrap().relocations().map(describe).collect()
}

#[test]
fn byte_order_and_address_size_are_parameters() {
    for data_order in [ByteOrder::Little, ByteOrder::Big] {
        for address_size in [2, 4, 8] {
            let bytes = object_for(&Machine { data_order, address_size, ..MACHINE });
            let file = object::File::parse(bytes.as_slice()).unwrap();
            assert_eq!(file.is_little_endian(), data_order == ByteOrder::Little);
            assert_eq!(file.is_64(), address_size == 8);

            let contents = |name| file.section_by_name(name).unwrap().data().unwrap();
            assert_eq!(contents(".text"), b"\x06\0\0\0\x06\0\0\0data\0\0\0\0");
            assert_eq!(contents(".rodata.cst4"), [1, 2, 3, 4]);
            let in_text = [
                (0, ADDRESS_16.elf_type, ".rodata.cst4".to_owned(), 0),
                (4, ADDRESS_16.elf_type, ".rodata".to_owned(), 0),
                (12, ADDRESS_32.elf_type, "outside".to_owned(), -5),
            ];
            assert_eq!(relocations(&file, ".text"), in_text);
            assert_eq!(relocations(&file, ".rodata"), [(0, DISTANCE_32.elf_type, ".text".to_owned(), 4)]);
        }
    }
}
