// Branches, choices and calls.

// A comparison that has no pattern of its own is expanded before any branch could take it in.
def : Pat<(icmp_eq i32:$a, $b), (SLTIU (XOR $a, $b), 1)>;
def : Pat<(icmp_ne i32:$a, $b), (SLTU ZERO, (XOR $a, $b))>;
def : Pat<(icmp_sge i32:$a, $b), (XORI (SLT $a, $b), 1)>;
def : Pat<(icmp_uge i32:$a, $b), (XORI (SLTU $a, $b), 1)>;

def : Pat<(brcond $c, $target), (BNE $c, ZERO, $target)>;

// There is no conditional move, so a macro branches round a plain one.
def SELECT : Macro<(outs GPR:$rd), (ins GPR:$test, GPR:$yes, GPR:$no),
                   [Always<[(BEQ $test, ZERO, $done), (ADDI $rd, $yes, 0), (label $done)]>]> {
  let Constraints = "$rd = $no";
}
def : Pat<(select $c, scalar:$yes, $no), (SELECT $c, $yes, $no)>;

// `auipc` and `jalr`, which one relocation patches together.
class Far<string mnemonic, bits<32> auipc, bits<32> jalr, dag leaves>
    : Instruction<(outs), (ins symbol:$callee), mnemonic # "\t$callee",
                  [Concat<[Fixed<auipc, (fixups R_RISCV_CALL_PLT:$callee)>, Fixed<jalr>]>]>,
      Doing<[leaves, (set PC, (add PC, $callee))]>;
def CALL : Far<"call", 0x00000097, 0x000080e7, (set RA, NEXT)>;
def TAIL : Far<"tail", 0x00000317, 0x00030067, (set T1, undefined)>;

def : Pat<(call symbol:$s), (CALL $s)>;
def : Pat<(call $a), (JALR $a)>;
def : Pat<(tailcall symbol:$s), (TAIL $s)>;
def : Pat<(tailcall $a), (JR $a)>;
def : Pat<(brind $a), (JR $a)>;
def : Pat<(trap), (UNIMP)>;
