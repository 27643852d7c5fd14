// The Large System Extensions of ARMv8.1: atomic operations that are one instruction.

class Exchanging<bits<32> opcode> : Transfer<opcode> { bits<5> rs; let Inst{20...16} = rs; }
class AtomicInstruction<dag results, dag inputs, string text, Encoding encoding>
    : Instruction<results, inputs, text, [encoding]>, Requires<[HasLSE]>;

class Updater<string name, int number, dag value, bit isCompiled = 1> {
  string Name = name;
  int Number = number;
  dag Value = value;
  bit IsCompiled = isCompiled;
}
defvar updaters = [
  Updater<"LDADD", 0, (add $old, $rs)>, Updater<"LDCLR", 1, (and $old, (xor $rs, -1))>,
  Updater<"LDEOR", 2, (xor $old, $rs)>, Updater<"LDSET", 3, (or $old, $rs)>,
  Updater<"LDSMAX", 4, (smax $old, $rs), 0>, Updater<"LDSMIN", 5, (smin $old, $rs), 0>,
  Updater<"LDUMAX", 6, (umax $old, $rs), 0>, Updater<"LDUMIN", 7, (umin $old, $rs), 0>,
  Updater<"SWP", 8, (seq $rs)>];

// An order is whether it acquires (2) and whether it releases (1). The compiler's do both.
defvar orderLetters = ["", "L", "A", "AL"];

multiclass LargeSystem<ValueType type, string suffix, Width w> {
  defvar size = !shl(!logtwo(!div(type.Bits, 8)), 30);
  foreach order = 0...3 in {
    defvar letters = orderLetters[order];
    defvar tail = !tolower(letters) # suffix # "\t$rs, ";
    foreach updater = updaters in
      def updater.Name # letters # NAME
          : AtomicInstruction<(outs w.Reg:$rt), (ins w.Reg:$rs, GPRsp:$base),
                              !tolower(updater.Name) # tail # "$rt, [$base]",
                              Exchanging<!or(0x38200000, size, !shl(order, 22),
                                             !shl(updater.Number, 12))>>,
            Doing<[(set $rt, (zext (type (load $base)):$old)), (store (type updater.Value), $base)]> {
        let AssemblyOnly = !or(!ne(order, 3), !not(updater.IsCompiled));
        // One that loads nothing goes by the name of a store.
        let Aliases = !if(!and(!lt(order, 2), !lt(updater.Number, 8)),
                          [Syntax<(when XZR:$rt),
                                  "st" # !tolower(!substr(updater.Name, 2)) # tail # "[$base]">],
                          []<Syntax>);
      }
    def CAS # letters # NAME
        : AtomicInstruction<(outs w.Reg:$rs), (ins w.Reg:$expected, w.Reg:$rt, GPRsp:$base),
                            "cas" # tail # "$rt, [$base]",
                            Exchanging<!or(0x08a07c00, size, !shl(!and(order, 2), 21),
                                           !shl(!and(order, 1), 15))>>,
          Doing<[(set $rs, (zext (type (load $base)):$old)),
                 (store (select (icmp_eq $old, $expected), $rt, $old), $base)]> {
      let Constraints = "$rs = $expected";
      let AssemblyOnly = !ne(order, 3);
    }
  }

  def : Pat<(atomic_xchg type:$v, i64:$p), (!cast<Instruction>("SWPAL"#NAME) $v, $p)>;
  def : Pat<(atomic_add type:$v, i64:$p), (!cast<Instruction>("LDADDAL"#NAME) $v, $p)>;
  def : Pat<(atomic_or type:$v, i64:$p), (!cast<Instruction>("LDSETAL"#NAME) $v, $p)>;
  def : Pat<(atomic_xor type:$v, i64:$p), (!cast<Instruction>("LDEORAL"#NAME) $v, $p)>;
  let Priority = 1 in
    def : Pat<(atomic_and type:$v, i64:$p),
              (!cast<Instruction>("LDCLRAL"#NAME)
                   (!cast<Instruction>("ORN"#w.Letter#"rr") XZR, $v), $p)>;
  def : Pat<(cmpxchg type:$expected, $v, i64:$p),
            (!cast<Instruction>("CASAL"#NAME) $expected, $v, $p)>;
}
defm B : LargeSystem<i8, "b", W>;
defm H : LargeSystem<i16, "h", W>;
defm W : LargeSystem<i32, "", W>;
defm X : LargeSystem<i64, "", X>;

// Two registers at once, each pair from an even one.
def EvenRegisters : RegisterList<!dag(add, !foreach(i, !range(0, 31, 2), !cast<Register>("X"#i)), ?)>;
foreach w = [W, X] in foreach order = 0...3 in {
  defvar letters = orderLetters[order];
  def CASP # letters # w.Letter
      : AssemblyInstruction<(ins w.Reg:$rs, w.Reg:$rt, GPRsp:$base),
                            "casp" # !tolower(letters)
                                   # "\t$rs, ${rs+1}, $rt, ${rt+1}, [$base]",
                            [If<(when EvenRegisters:$rs, EvenRegisters:$rt),
                                Exchanging<!or(0x08207c00, !if(w.SF, 0x40000000, 0),
                                               !shl(!and(order, 2), 21),
                                               !shl(!and(order, 1), 15))>>]>;
}
