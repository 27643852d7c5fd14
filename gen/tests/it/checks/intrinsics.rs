//! Intrinsics that are one instruction.

use super::added;
use expect_test::expect;

#[test]
fn rows_that_do_not_fit_their_instructions() {
    added(
        r#"def : DirectIntrinsic<"toy.less", (SLT $a, $b)>;
def : DirectIntrinsic<"llvm.toy.less", (SLT $a)>;
def : DirectIntrinsic<"llvm.toy.less", (SLT $a, 1)>;
def : DirectIntrinsic<"llvm.toy.less", (SLT $a, $overload)>;
def : DirectIntrinsic<"llvm.toy.address", (LA $a)>;
def : Permutation<[1, 0], (SLT $a, $b)>;
def MORE : Three<"more", 0x50> { let Intrinsics = [AccumulatedIntrinsic<add, "llvm.toy.more">]; }"#,
        expect![[r#"
            error: the name of an intrinsic starts with `llvm.`, and "toy.less" does not
             --> target.td:2:7
              |
            2 | def : DirectIntrinsic<"toy.less", (SLT $a, $b)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: `SLT` takes 2 inputs, not 1
             --> target.td:3:7
              |
            3 | def : DirectIntrinsic<"llvm.toy.less", (SLT $a)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: `$c` of `SLT` is given the wrong kind of operand
             --> target.td:4:7
              |
            4 | def : DirectIntrinsic<"llvm.toy.less", (SLT $a, 1)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: a call of an intrinsic has no `$overload`
             --> target.td:5:49
              |
            5 | def : DirectIntrinsic<"llvm.toy.less", (SLT $a, $overload)>;
              |                                                 ^^^^^^^^^
              |
              = help: its arguments are `$a` to `$h`, and with `Overloads` there is `$overload`

            error: `LA` cannot do an intrinsic: `$symbol` is neither a number nor a register that holds values
             --> target.td:6:7
              |
            6 | def : DirectIntrinsic<"llvm.toy.address", (LA $a)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: a permutation makes a vector of `$a`, `$b` and constants
             --> target.td:7:7
              |
            7 | def : Permutation<[1, 0], (SLT $a, $b)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: no row for `llvm.toy.more` has the result and the later inputs of this one
             --> target.td:8:5
              |
            8 | def MORE : Three<"more", 0x50> { let Intrinsics = [AccumulatedIntrinsic<add, "llvm.toy.more">]; }
              |     ^^^^
        "#]],
    );
}

#[test]
fn numbers_that_no_encoding_holds() {
    added(
        r#"def : DirectIntrinsic<"llvm.toy.far", (ADDI $a, 0x10000)>;
let AssemblyOnly = 1 in
  def SOME : Instruction<(outs GPR:$a), (ins GPR:$b, simm16:$c), "some\t$a, $b, $c", [If<(when 0:$c), Fields<0x50>>]>,
             Implements<"llvm.toy.some", (ins $a, $overload), ["i8", "i16"]>;"#,
        expect![[r#"
            error: `$c` of `ADDI` cannot be 65536
             --> target.td:2:7
              |
            2 | def : DirectIntrinsic<"llvm.toy.far", (ADDI $a, 0x10000)>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

            error: for `llvm.toy.some`, no encoding of `SOME` holds R0, R0, 1
             --> target.td:4:7
              |
            4 |   def SOME : Instruction<(outs GPR:$a), (ins GPR:$b, simm16:$c), "some\t$a, $b, $c", [If<(when 0:$c), Fields<0x50>>]>,
              |       ^^^^
        "#]],
    );
}

#[test]
fn run_for_a_pattern() {
    added(
        r#"def BOTH : Two<"both", 0x50, (outs GPR:$a), (ins RegisterRun<GPR, 2>:$b)>;"#,
        expect![[r#"
        error: no pattern or template can fill a `RegisterRun`
         --> target.td:2:45
          |
        2 | def BOTH : Two<"both", 0x50, (outs GPR:$a), (ins RegisterRun<GPR, 2>:$b)>;
          |                                             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: write `let AssemblyOnly = 1;`, and use the instruction through a `DirectIntrinsic`
    "#]],
    );
}
