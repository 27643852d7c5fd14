include "riscv64/target.td"

defvar custom0 = 0b0001011;

// It is "odd" & <b>bold</b> </script></noscript><!--[--><img src=x onerror="document.title = 1">
def "ODD\"</script><img src=x>&amp;"
    : AssemblyInstruction<(ins), "odd\t</noscript><img src=x>&lt;", [Fixed32<0x700b>]>;

def MIRROR : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "mirror\t$rd, $rs1, $rs2",
                         [RType<0, 0b001, custom0>]>,
             Gives<(xor (bitreverse $rs1), $rs2)>;
def : Pat<(bitreverse i64:$a), (MIRROR $a, ZERO)>;

// The first is proved, the second never given to `prove`, and the third false for one value.
def : Pat<(mul i64:$a, 3), (ADD (SLLI $a, 1), $a)>;
def : Pat<(mul i64:$a, 5), (ADD (SLLI $a, 2), $a)>;
def SLY : Arithmetic<0, 0, 0b1011011>,
          Gives<(select (icmp_eq $rs1, 0x1b2d3c4d5e6f7081), 0, (rotl $rs1, 7))>;
def : Pat<(rotl i64:$a, 7), (SLY $a, ZERO)>;

defm NINE : TestTimesNine<GPR, ADD, SLLI>;
def : TestTimesTwo<ADD>;
