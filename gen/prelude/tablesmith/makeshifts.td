// The patterns that a description need not write. Each is made only from instructions that say what
// they do, at the types at which nothing matches all that it does, and where it passes its trial. So
// the better and the narrower come first. A macro here is made only for a pattern that is.

// Truncations, and extensions of an `i1`, which is mostly 0 or 1 already.
def : Makeshift<(integer (trunc integer:$a)), (seq $a)>;
def : Makeshift<(i1 (trunc integer:$a)), (and $a, 1)>;
def : Makeshift<(integer (zext i1:$a)), (seq $a)>;

// An extension is a macro, so that it can be dropped where the upper bits are right already.
foreach word = [i16, i32, i64] in
foreach from = !filter(type, [i8, i16, i32], !lt(type.Bits, word.Bits)) in {
  defvar widths = "_" # from.Bits # "_TO_" # word.Bits;
  defvar mask = !sub(!shl(1, from.Bits), 1);
  defvar spare = !sub(word.Bits, from.Bits);
  foreach form = ["", "_IN_PLACE"] in {
    defvar source = !if(!empty(form), (seq $rs), (seq $rd));
    defvar toTop = (set $rd, (shl source, spare));
    let Constraints = !if(!empty(form), "", "$rd = $rs") in {
      def ZERO_EXTEND#widths#form : Macro<(outs iptr:$rd), (ins iptr:$rs), [
        Always<[(set $rd, (and source, mask))]>,
        Always<[toTop, (set $rd, (lshr $rd, spare))]>]> { let Upper = ZeroExtends<from.Bits>; }
      def SIGN_EXTEND#widths#form : Macro<(outs iptr:$rd), (ins iptr:$rs), [
        Always<[toTop, (set $rd, (ashr $rd, spare))]>]> { let Upper = SignExtends<from.Bits>; }
    }
    let ForPointers = [word] in {
      def : Makeshift<(integer (zext from:$a)), (!cast<Instruction>("ZERO_EXTEND"#widths#form) $a)>;
      def : Makeshift<(integer (sext from:$a)), (!cast<Instruction>("SIGN_EXTEND"#widths#form) $a)>;
    }
  }
  let ForPointers = [word] in {
    def : Makeshift<(integer (zext from:$a)), (and $a, mask)>;
    def : Makeshift<(integer (sext from:$a)), (ashr (shl $a, spare), spare)>;
  }
}

// Where a class holds a type extended, a truncation is an extension.
foreach type = [i8, i16, i32] in foreach extend = [sext, zext] in
  def : Makeshift<(type (trunc integer:$a)), (extend (type $a))>;

// Constants that no instruction makes.
foreach type = [f32, f64] in def : Makeshift<(type pooled:$p), (load $p)>;

defvar oppositeTests = [[icmp_eq, icmp_ne], [icmp_slt, icmp_sge], [icmp_sgt, icmp_sle],
                    [icmp_ult, icmp_uge], [icmp_ugt, icmp_ule]];

// Choices. Without a conditional move, a macro branches round a plain one.
defvar choiceByZero = (select (icmp_ne $c, 0), $yes, $no);
def : Makeshift<(select $c, TypeSet<[i1, integer]>:$yes, $no), choiceByZero>;
foreach pair = oppositeTests in
  foreach i = 0...1 in {
    defvar test = pair[i];
    defvar name = "CHOOSE_" # !toupper(!substr(!cast<string>(test), 5));
    def ""#name : Macro<(outs iptr:$rd), (ins iptr:$a, iptr:$b, iptr:$yes, iptr:$no), [Always<[
      (brcond (pair[!sub(1, i)] $a, $b), $done), (set $rd, $yes), (label $done)]>]> {
      let Constraints = "$rd = $no";
      let Upper = LikeInputs;
    }
    def : Makeshift<(select (test iptr:$a, $b), TypeSet<[i1, integer]>:$yes, $no),
                    (!cast<Instruction>(name) $a, $b, $yes, $no)>;
  }
def : Makeshift<(select $c, TypeSet<[i1, integer]>:$yes, $no), choiceByZero>;
foreach type = [iptr, f32, f64] in {
  defvar name = "CHOOSE_" # !toupper(!cast<string>(type));
  def ""#name : Macro<(outs type:$rd), (ins iptr:$c, type:$yes, type:$no), [Always<[
    (brcond (icmp_eq $c, 0), $done), (set $rd, $yes), (label $done)]>]> {
    let Constraints = "$rd = $no";
  }
  defvar types = !if(!eq(type, iptr), !cast<Types>(TypeSet<[i1, integer]>), type);
  def : Makeshift<(select $c, types:$yes, $no), (!cast<Instruction>(name) $c, $yes, $no)>;
}

// Comparisons. One that had no pattern would be expanded before any branch could take it in.
def : Makeshift<(icmp_eq iptr:$a, 0), (icmp_ult $a, 1)>;
def : Makeshift<(icmp_ne iptr:$a, 0), (icmp_ult 0, $a)>;
foreach pair = oppositeTests in foreach i = 0...1 in {
  defvar test = pair[i];
  def : Makeshift<(test iptr:$a, $b), (xor (pair[!sub(1, i)] $a, $b), 1)> {
    let OrElse = [(select (test $a, $b), 1, 0)]
               # !if(!eq(pair[0], icmp_eq), [(test (xor $a, $b), 0)], []<dag>);
  }
}
def : Makeshift<(brcond $c, $target), (brcond (icmp_ne $c, 0), $target)>;

// Calls and jumps whose instruction takes the link register, or the zero, as an operand.
def CALL_THROUGH : Macro<(outs), (ins iptr:$address), [Always<[(call $address)]>]>;
def JUMP_THROUGH : Macro<(outs), (ins iptr:$address), [Always<[(brind $address)]>]>;
def CALL_NAMED : Macro<(outs), (ins symbol:$callee), [Always<[(call $callee)]>]>;
def JUMP_NAMED : Macro<(outs), (ins symbol:$callee), [Always<[(tailcall $callee)]>]>;
def : Makeshift<(call symbol:$s), (CALL_NAMED $s)>;
def : Makeshift<(tailcall symbol:$s), (JUMP_NAMED $s)>;
def : Makeshift<(call $a), (CALL_THROUGH $a)>;
foreach op = [tailcall, brind] in def : Makeshift<(op $a), (JUMP_THROUGH $a)>;
