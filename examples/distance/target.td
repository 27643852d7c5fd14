// RV64GC with one more instruction, which docs/extending.md explains.

include "riscv64/target.td"

// The sum of the distances between the eight bytes of two words.
class Distance<dag a, dag b> {
  dag Value = !foldl((i64 0), !range(0, 64, 8), total, low,
                     (add total, (abs (sub (zext (slice a, low, 8)), (zext (slice b, low, 8))))));
}

defvar CUSTOM_0 = 0b0001011;
def DIST : Arithmetic<0b0000000, 0b000, CUSTOM_0>, Gives<Distance<(seq $rs1), (seq $rs2)>.Value>;

def distance : Intrinsic<"llvm.mine.distance", i64, [i64, i64]> {
  let Means = Distance<(seq $a), (seq $b)>.Value;
}
def : Pat<(distance $a, $b), (DIST $a, $b)>;
