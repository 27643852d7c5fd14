// A built-in description, with one more instruction and patterns over its own and the built-in records.

include "riscv64/target.td"

def ANDN : Arithmetic<0b0100000, 0b111, OP>;

def : Pat<(and i64:$a, (xor $b, -1)), (ANDN $a, $b)>;
def : Pat<(sub 1234, i64:$a), (XORI (ADDI $a, -1235), -1)>;
