//! The records of calls, and what they cost.

use tablesmith::builder::Type::*;
use tablesmith::builder::{Binary, Compare, Function, Module, Signature, Value};
use tablesmith::stackmap::{Location, Record};

use crate::suite::{Result, define, host, signature, verified, with};

fn records(module: Module) -> Result<Vec<Record>> {
    let jit = module.load(&verified(), &|_| None)?;
    Ok(jit.stack_maps().functions.iter().flat_map(|function| function.records.clone()).collect())
}

fn collect(f: &mut Function<'_>) -> Result {
    let nowhere = f.constant(Pointer, 0x1000);
    f.call(nowhere, &Signature::new(&[], &[]), &[]).map(drop)
}

#[test]
fn every_call_has_a_record_and_no_leaf_call_has() -> Result {
    let mut module = Module::new(host());
    define(&mut module, "f", |f, a, b| {
        collect(f)?;
        f.call_leaf(a, &signature(), &[a, b])?;
        collect(f)?;
        Ok(b)
    })?;
    assert!(records(module)?.iter().map(|record| (record.id, record.locations.len())).eq([(0, 3); 2]));
    Ok(())
}

/// It walks as a program does that knows only records and sizes, through a frame that has no reference.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_walk_by_records_finds_the_roots_above_a_frame_without_any() -> Result {
    use tablesmith::jit::Jit;
    extern "C" fn move_all(jit: &Jit, mut stack_pointer: *mut usize) -> i64 {
        let mut frames = 0;
        // SAFETY: these are the return addresses and the slots of frames that are in calls.
        unsafe {
            while let Some((function, record)) = jit.stack_map(*stack_pointer.sub(1)) {
                for pair in record.locations[3..].chunks(2) {
                    let Location::Indirect { offset, .. } = pair[1] else { panic!("a reference is in a slot") };
                    *stack_pointer.byte_offset(offset as isize) += 100;
                }
                stack_pointer = stack_pointer.byte_add(function.stack_size.unwrap() as usize).add(1);
                frames += 1;
            }
        }
        frames
    }
    let mut module = Module::new(host());
    let plain = define(&mut module, "plain", |f, jit, _| {
        let callee = f.constant(Pointer, move_all as *const () as i64);
        let stack_pointer = f.stack_pointer()?;
        Ok(f.call(callee, &signature(), &[jit, stack_pointer])?[0])
    })?;
    define(&mut module, "holds", |f, jit, object| {
        f.mark_reference(object)?;
        let plain = f.address(plain)?;
        let frames = f.call(plain, &signature(), &[jit, jit])?[0];
        f.binary(Binary::Add, object, frames)
    })?;
    let jit = module.load(&verified(), &|_| None)?;
    assert_eq!(crate::suite::call(&jit, "holds", &raw const jit as i64, 5000), 5102);
    Ok(())
}

#[test]
fn a_chain_of_derived_pointers_has_the_object_for_its_base_in_any_order() -> Result {
    for order in [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]] {
        let mut module = Module::new(host());
        define(&mut module, "f", |f, object, step| {
            let mut chain = vec![object];
            for index in 0..3 {
                chain.push(f.binary(Binary::Add, chain[index], step)?);
            }
            for link in order {
                f.mark_derived(chain[link], chain[link - 1])?;
            }
            f.statepoint(1, step, &Signature::new(&[], &[]), &[], &[object])?;
            Ok(chain[3])
        })?;
        let [record] = &records(module)?[..] else { panic!("there is one call") };
        let object: Location = record.locations[3];
        let pairs = &record.locations[4..];
        let bases: Vec<_> = pairs.chunks(2).map(|pair| pair[0]).collect();
        assert_eq!(bases, [object; 2], "{order:?}");
    }
    Ok(())
}

/// The parameters of all blocks but the entry, in a function whose references are live through many branches.
fn parameters(references: i32, diamonds: usize, collects_in: Option<usize>) -> Result<usize> {
    let mut module = Module::new(host());
    define(&mut module, "f", |f, array, b| {
        let objects = (0..references).map(|index| f.load(Pointer, array, 8 * index)).collect::<Result<Vec<Value>>>()?;
        objects.iter().try_for_each(|&object| f.mark_reference(object))?;
        collect(f)?;
        for diamond in 0..diamonds {
            let [side, next] = [(); 2].map(|()| f.block(&[]));
            let masked = with(f, Binary::And, b, diamond as i64)?;
            let is_taken = f.compare(Compare::Eq, masked, b)?;
            f.branch(is_taken, (side, &[]), (next, &[]))?;
            f.switch_to(side)?;
            if collects_in == Some(diamond) {
                collect(f)?;
            }
            f.jump(next, &[])?;
            f.switch_to(next)?;
        }
        objects.into_iter().try_fold(b, |sum, object| f.binary(Binary::Xor, sum, object))
    })?;
    let text = module.to_string();
    Ok(text.lines().filter(|line| line.starts_with("block")).skip(1).map(|line| line.matches(": ").count()).sum())
}

#[test]
fn a_reference_gets_a_parameter_only_where_a_moved_value_meets_another() -> Result {
    assert_eq!(parameters(150, 500, None)?, 0);
    assert_eq!(parameters(150, 500, Some(200))?, 150);
    Ok(())
}
