//! Stack maps, statepoints and patch points.

use tablesmith::builder::{Binary, Module, Signature, Type};
use tablesmith::jit::Jit;
use tablesmith::stackmap::{Function, LiveOut, Location, Malformed, Record, StackMaps};
use tablesmith::{Error, Options};

use crate::host;

/// The id that a plain `call` gets.
const CALL: u64 = 0;
const STACK_MAP: u64 = 1;
const STATEPOINT: u64 = 2;
const PATCH_POINT: u64 = 3;

extern "C" fn one() -> usize {
    1
}

extern "C" fn two() -> usize {
    2
}

/// `f(object)` has one site of each kind, and gives `object + 8` plus what its patch point returns.
fn load() -> Result<Jit, Error> {
    let mut module = Module::new(host());
    let symbol = module.declare("f");
    let mut f = module.define(symbol, &Signature::new(&[Type::Pointer], &[Type::Pointer]))?;
    let object = f.params(f.entry())?[0];
    let eight = f.constant(Type::Pointer, 8);
    let field = f.binary(Binary::Add, object, eight)?;
    f.mark_reference(object)?;
    f.mark_derived(field, object)?;

    let local = f.local(8, 8)?;
    let callee = f.constant(Type::Pointer, one as *const () as i64);
    let signature = Signature::new(&[], &[Type::Pointer]);
    f.stack_map(STACK_MAP, 0_u32, &[object, local, eight])?;
    f.call(callee, &signature, &[])?;
    f.statepoint(STATEPOINT, callee, &signature, &[], &[eight])?;
    let patched = f.patch_point(PATCH_POINT, 32_u32, callee, &signature, &[], &[])?;
    let sum = f.binary(Binary::Add, field, patched[0])?;
    f.ret(&[sum])?;
    f.finish()?;
    module.load(&Options::default(), &|_| None)
}

/// A `match` without a wildcard, which the type allows.
fn kind(location: &Location) -> &'static str {
    match *location {
        Location::Register { register: 0_u16.., size: 0_u16.. } => "register",
        Location::Direct { register: 0_u16.., offset: i32::MIN.. } => "direct",
        Location::Indirect { register: 0_u16.., offset: i32::MIN.., size: 0_u16.. } => "indirect",
        Location::Constant(i64::MIN..) => "constant",
    }
}

#[test]
fn each_site_has_its_record() -> Result<(), Error> {
    let jit = load()?;
    let maps: &StackMaps = jit.stack_maps();
    let functions: &Vec<Function> = &maps.functions;
    let function = &functions[0];
    let address: u64 = function.address;
    let stack_size: Option<u64> = function.stack_size;
    assert_eq!(Some(address as *const u8), jit.address("f"));
    assert!(stack_size.is_some_and(|size| size >= 8));
    // It follows the section's header.
    assert_eq!(function.address_offset, 16_u64);

    let records: &Vec<Record> = &function.records;
    assert!(records.iter().map(|record| record.id).eq([STACK_MAP, CALL, STATEPOINT, PATCH_POINT]));
    let locations: &Vec<Location> = &records[0].locations;
    assert!(locations.iter().map(kind).eq(["register", "direct", "constant"]));
    assert_eq!(records[2].locations[3], Location::Constant(8));
    assert_eq!(kind(&records[2].locations[4]), "indirect");
    let live_outs: &Vec<LiveOut> = &records[3].live_outs;
    let live_outs: Vec<(u16, u8)> = live_outs.iter().map(|live| (live.register, live.size)).collect();
    assert!(live_outs.iter().any(|(_, size)| *size == 8));

    let offset: u32 = records[1].offset;
    assert_eq!(jit.stack_map(address as usize + offset as usize), Some((function, &records[1])));
    Ok(())
}

#[test]
fn a_patch_point_is_redirected() -> Result<(), Error> {
    let jit = load()?;
    // SAFETY: it has this signature, and `jit` outlives the calls.
    let f: extern "C" fn(usize) -> usize = unsafe { std::mem::transmute(jit.address("f").expect("it is defined")) };
    assert_eq!(f(100), 109);
    // SAFETY: `two` has the patch point's signature, and no other thread runs this code.
    unsafe { jit.repatch(PATCH_POINT, two as *const u8)? };
    assert_eq!(f(100), 110);
    Ok(())
}

#[test]
fn a_section_is_parsed_or_refused() {
    let mut section = [0; 16];
    section[0] = 3;
    assert_eq!(StackMaps::parse(&section), Ok(StackMaps::default()));
    let error: Malformed = StackMaps::parse(&section[..6]).unwrap_err();
    assert!(error.to_string().contains("malformed"));
}
