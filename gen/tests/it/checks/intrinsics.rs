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
        expect![[]],
    );
}

#[test]
fn numbers_that_no_encoding_holds() {
    added(
        r#"def : DirectIntrinsic<"llvm.toy.far", (ADDI $a, 0x10000)>;
let AssemblyOnly = 1 in
  def SOME : Instruction<(outs GPR:$a), (ins GPR:$b, simm16:$c), "some\t$a, $b, $c", [If<(when 0:$c), Fields<0x50>>]>,
             Implements<"llvm.toy.some", (ins $a, $overload), ["i8", "i16"]>;"#,
        expect![[]],
    );
}

#[test]
fn run_for_a_pattern() {
    added(r#"def BOTH : Two<"both", 0x50, (outs GPR:$a), (ins RegisterRun<GPR, 2>:$b)>;"#, expect![[]]);
}
