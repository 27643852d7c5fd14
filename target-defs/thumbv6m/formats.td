// Operands, relocations, and the families of instructions.

def imm3 : UImm<3>;
def imm8 : UImm<8>;
def words7 : UImm<7, 2>;
def words8 : UImm<8, 2>;
def simm32 : SImm<32>;
def negated : Transform<[{ -value }]>;
def in_words : Transform<[{ value >> 2 }]>;

// The program counter reads as the instruction's address plus 4, and for literals is rounded down.
defvar ahead = (add PC, 4);
defvar alignedAhead = (and ahead, -4);
defvar zeros5 = 0b00000;
defvar zeros8 = 0b00000000;

def R_ARM_ABS32 : Relocation<2> { let Fills = (seq $x); }
def R_ARM_REL32 : Relocation<3>;
def R_ARM_TLS_LE32 : Modified<108, Modifier<"$x(TPOFF)">> {
  let Refers = (sub $x, ThreadPointer);
  let Fills = (seq $x);
}
// The address of a function is odd, and a branch leaves that bit out.
class Jumping<int type> : Relocation<type> {
  let Bias = -4;
  let Refers = (and $x, -2);
  let Fills = (sub $x, PC);
}
def R_ARM_THM_JUMP8 : Jumping<103> { bits<16> Bits = {zeros8, value{8...1}}; }
def R_ARM_THM_JUMP11 : Jumping<102> { bits<16> Bits = {zeros5, value{11...1}}; }
// Within 4 MiB, J1 and J2 are both set. A call of an absent weak function goes straight on.
def R_ARM_THM_CALL : Jumping<10>, IfAbsent<0> {
  bits<32> Bits = {zeros5, value{11...1}, zeros5, value{22...12}};
}
def R_ARM_THM_PC8 : Relocation<11>, FitsUnsigned {
  let Bias = -4;
  let PageBits = 2;
  bits<16> Bits = {zeros8, value{9...2}};
}

class Patched<string letters, dag relocations> : Lettered<letters> { let Fixups = relocations; }
// Its field `w` counts the words of `$i`.
class InWords<string letters> : With<(derive (in_words $i):$w), Lettered<letters>>;
class Wide<string first, string second> : Concat<[Lettered<first>, Lettered<second>]>;

// The flags of a value that is called `$r`, with any others.
class Flagging<dag value, list<dag> others = []> {
  list<dag> Effects = [(seq value:$r), (set FlagN, (icmp_slt $r, 0)),
                       (set FlagZ, (icmp_eq $r, 0))] # others;
}
class Sum<dag right>
    : Flagging<(add $n, right), [(set FlagC, (uaddo $n, right)), (set FlagV, (saddo $n, right))]>;
class Difference<dag left, dag right>
    : Flagging<(sub left, right), [(set FlagC, (icmp_uge left, right)),
                                   (set FlagV, (ssubo left, right))]>;
// A shift in 64 bits has the last bit that left beside its result. A count of 0 keeps the carry.
class Shifted<Operation op, dag count> : Flagging<(seq 0)> {
  defvar isLeft = !eq(op, shl);
  defvar wide = (op !if(isLeft, (i64 (zext $n)), (join $n, (i32 0))),
                    (zext (umin (i32 count), 33)));
  let Effects = Flagging<(slice wide, !if(isLeft, 0, 32), 32),
                         [(when (icmp_ne (i32 count), 0),
                                (set FlagC, (slice wide, !if(isLeft, 32, 31), 1)))]>.Effects;
}

class Computing<dag inputs, string asm, Encoding format, Flagging does>
    : Instruction<(outs Low:$d), inputs, asm, [format]>, Doing<does.Effects # [(set $d, $r)]>;
class Comparing<dag inputs, string asm, list<Encoding> formats, Flagging does>
    : Instruction<(outs), inputs, asm, formats>, Doing<does.Effects>;
// Its result replaces its first input, which text may name or not.
class Updating<string name, dag right, string last, Encoding format, Flagging does>
    : Computing<!con((ins Low:$n), right), name # "\t$d, " # last, format, does> {
  let Constraints = "$d = $n";
  let Spellings = [Spelling<name # "\t$d, $d, " # last>];
}
