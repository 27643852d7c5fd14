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
    expect![[r#"
        function @walk(i64) -> (i64)
            local0: 8 bytes, align 8
        block0(v0: i64):
            variable0 = v0
            jump block1                                  ; 2
        block1:
            v2: i64 = variable0
            call @visit(local0) statepoint 7 state(v2)   ; 6, position 12
            v6: i32 = result                             ; 6, position 12
            v8: i64 = add v2, 8                          ; 7, position 12
            v9: i64 = load volatile align 8 v8           ; 7, position 12, trap 3
            variable0 = v9
            switch v6, 0: block2, else block1            ; 9
        block2:
            v12: i64 = variable0
            ret v12                                      ; 11
    "#]]
    .assert_eq(&f.to_string());
    f.finish()?;
    expect![[r#"
        function @walk(i64) -> (i64)
            local0: 8 bytes, align 8
        block0(v0: i64):
            jump block1(v0)                              ; 2
        block1(v15: i64):
            call @visit(local0) statepoint 7 state(v15) moves(v15 -> v16) ; 6, position 12
            v6: i32 = result                             ; 6, position 12
            v8: i64 = add v16, 8                         ; 7, position 12
            v9: i64 = load volatile align 8 v8           ; 7, position 12, trap 3
            switch v6, 0: block2, else block1(v9)        ; 9
        block2:
            ret v9                                       ; 11
    "#]]
    .assert_eq(&module.to_string());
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

#[test]
fn the_places_that_may_be_patched_print_as_such() -> Result {
    let mut module = Module::new(host());
    let callee = module.declare("callee");
    define(&mut module, "f", |f, a, _| {
        let next = f.block(&[]);
        let callee = f.address(callee)?;
        f.patchable_call(4, callee, &Signature::new(&[], &[]), &[], &[])?;
        f.invalidation_point(5, (next, &[]), (next, &[]))?;
        f.switch_to(next)?;
        Ok(a)
    })?;
    let text = module.to_string();
    assert!(text.contains("patchable statepoint 4") && text.contains("invalidation_point 5, block1, block1"), "{text}");
    Ok(())
}
