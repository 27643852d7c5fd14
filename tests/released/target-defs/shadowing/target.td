// The prelude has since gained a `Shorter`, which marks an encoding. This one must still mean what it says here, and
// the included files must still get the prelude's.

include "riscv64/target.td"

// A shorter way to take a value from a constant: c - a is ~(a - c - 1).
class Shorter<int constant, Types types>
    : Pat<(sub constant, types:$a), (XORI (ADDI $a, !sub(-1, constant)), -1)>;

def : Shorter<1234, i64>;
