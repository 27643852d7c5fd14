//! A function as IR, before and after it is finished, and as machine code.

use expect_test::expect;
use tablesmith::builder::Type::*;
use tablesmith::builder::{Access, Binary, Module, Signature};

use crate::suite::{Result, call, define, host, verified};

#[test]
fn a_function_prints_as_ir() -> Result {
    let mut module = Module::new(host());
    let [walk, visit] = ["walk", "visit"].map(|name| module.declare(name));
    let mut f = module.define(walk, &Signature::new(&[Pointer], &[Pointer]))?;
    let list = f.reference_variable();
    let [turn, done] = [(); 2].map(|()| f.block(&[]));
    f.write(list, f.param(f.entry(), 0)?)?;
    f.jump(turn, &[])?;
    f.switch_to(turn)?;
    f.set_position(Some(12));
    let [node, visit, local] = [f.read(list)?, f.address(visit)?, f.local(8, 8)?];
    let verdict = f.statepoint(7, visit, &Signature::new(&[Pointer], &[I32]), &[local], &[node])?[0];
    let next = f.load_with(Pointer, node, 8, Access::new().trap(3))?;
    f.write(list, next)?;
    f.set_position(None);
    f.switch(verdict, &[(0, done)], turn)?;
    f.switch_to(done)?;
    let last = f.read(list)?;
    f.ret(&[last])?;
    expect![[r#""#]].assert_eq(&f.to_string());
    f.finish()?;
    expect![[r#""#]].assert_eq(&module.to_string());
    Ok(())
}

#[test]
fn a_module_prints_as_machine_code_and_still_runs() -> Result {
    let mut module = Module::new(host());
    define(&mut module, "product", |f, a, b| f.binary(Binary::Mul, a, b))?;
    let code = module.machine_code(&verified(), Some(&|_| None))?;
    assert!(code.contains("product:") && code.contains("mul") && code.contains("ret"), "{code}");
    assert_eq!(call(&module.load(&verified(), &|_| None)?, "product", 6, 7), 42);
    Ok(())
}
