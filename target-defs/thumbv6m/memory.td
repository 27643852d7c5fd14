// Loads and stores. An access that is not aligned faults.

class Aligned<dag address, int bytes> {
  list<dag> Effects = !if(!eq(bytes, 1), []<dag>,
                          [(when (icmp_ne (and address, !sub(bytes, 1)), 0), (trap))]);
}
class Load<string name, AddressMode mode, list<Encoding> formats, ValueType type, Operation extend>
    : Instruction<(outs Low:$t), (ins mode:$address), name # "\t$t, $address", formats>,
      Doing<[(set $t, !if(!eq(type, i32), (load $address), (extend (type (load $address)))))] #
            Aligned<(seq $address), !div(type.Bits, 8)>.Effects>;
class Store<string name, AddressMode mode, list<Encoding> formats, ValueType type>
    : Instruction<(outs), (ins Low:$t, mode:$address), name # "\t$t, $address", formats>,
      Doing<[(store (type $t), $address)] # Aligned<(seq $address), !div(type.Bits, 8)>.Effects>;

// ---- A register and an index

def Indexed : AddressMode<(parts Low:$n, Low:$m), [Form<(add $a, $b), (parts $a, $b)>],
                          [Syntax<(when), "[$n, $m]">]> { let Means = (add $n, $m); }
class WithIndex<string opcode> : Lettered<"0101" # opcode # "mmm nnn ttt">;
def STRr : Store<"str", Indexed, [WithIndex<"000">], i32>;
def STRHr : Store<"strh", Indexed, [WithIndex<"001">], i16>;
def STRBr : Store<"strb", Indexed, [WithIndex<"010">], i8>;
def LDRSB : Load<"ldrsb", Indexed, [WithIndex<"011">], i8, sext>;
def LDRr : Load<"ldr", Indexed, [WithIndex<"100">], i32, zext>;
def LDRHr : Load<"ldrh", Indexed, [WithIndex<"101">], i16, zext>;
def LDRBr : Load<"ldrb", Indexed, [WithIndex<"110">], i8, zext>;
def LDRSH : Load<"ldrsh", Indexed, [WithIndex<"111">], i16, sext>;

// ---- A register and an offset

class Near<Imm range> : Form<(add $b, range:$o), (parts $b, $o)>;
def Bare : Form<(iptr $b), (parts $b, 0)>;
// Only words are reached from the stack pointer, so only their base may be a slot.
class Offset<Imm range, list<Form> forms = [Near<range>, Bare]>
    : AddressMode<(parts Low:$n, range:$i), forms,
                  [Syntax<(when 0:$i), "[$n]">, Syntax<(when), "[$n, #$i]">]> {
  let Means = (add $n, $i);
}
def words5 : UImm<5, 2>;
def WordOffset : AddressMode<(parts LowOrSP:$base, words8:$offset), [Near<words5>, Bare],
                             [Syntax<(when 0:$offset), "[$base]">,
                              Syntax<(when), "[$base, #$offset]">]> {
  let Means = (add $base, $offset);
}
class OfWord<string isLoad>
    : With<(derive (in_words $offset):$w, (seq $base):$n),
           OneOf<[If<(when SP:$base), Lettered<"1001" # isLoad # "ttt wwwwwwww">>,
                  If<(when words5:$offset), Lettered<"0110" # isLoad # "wwwww nnn ttt">>]>>;
def in_halves : Transform<[{ value >> 1 }]>;
class OfHalf<string isLoad>
    : With<(derive (in_halves $i):$h), Lettered<"1000" # isLoad # "hhhhh nnn ttt">>;

def STRB : Store<"strb", Offset<UImm<5>>, [Lettered<"0111 0 iiiii nnn ttt">], i8>;
def LDRB : Load<"ldrb", Offset<UImm<5>>, [Lettered<"0111 1 iiiii nnn ttt">], i8, zext>;
def STRH : Store<"strh", Offset<UImm<5, 1>>, [OfHalf<"0">], i16>;
def LDRH : Load<"ldrh", Offset<UImm<5, 1>>, [OfHalf<"1">], i16, zext>;

// ---- Literals

class FromCounter<string name, string opcode>
    : Instruction<(outs Low:$t), (ins Label<Imm<4, 1024, 4>>:$target), name # "\t$t, $target",
                  [Patched<opcode # "ttt 00000000", (fixups R_ARM_THM_PC8:$target)>]> {
  let Decodes = 0;
}
def LDR_LABEL : FromCounter<"ldr", "01001">, Gives<(load $target)>;
let AssemblyOnly = 1 in {
  def : FromCounter<"ldr", "01001"> { let Asm = "ldr\t$t, =$target"; let Pooled = 4; }
  def : Instruction<(outs Low:$t), (ins words8:$i), "ldr\t$t, [pc, #$i]",
                    [InWords<"01001 ttt wwwwwwww">]>, Gives<(load (add alignedAhead, $i))>;
  def : Instruction<(outs Low:$t), (ins words8:$i), "adr\t$t, #$i",
                    [InWords<"10100 ttt wwwwwwww">]>, Gives<(add alignedAhead, $i)> {
    let Spellings = [Spelling<"add\t$t, pc, #$i">];
  }
  def : FromCounter<"adr", "10100">, Gives<(seq $target)>;
}

class LongWord<Relocation relocation> : Word {
  bits<32> value;
  bits<32> Inst = value;
  let Fixups = (fixups relocation:$value);
}
class FromPool<OperandType type, Relocation relocation, string modifier = "">
    : PooledValue<(outs Low:$t), (ins type:$value), LDR_LABEL, ".long\t$value" # modifier,
                  LongWord<relocation>>, Gives<(seq $value)> { let IsPattern = 0; }
def literal : SImm<32> { let OrSymbol = 1; }
def LITERAL : FromPool<literal, R_ARM_ABS32>;
def THREAD_OFFSET : FromPool<symbol, R_ARM_TLS_LE32, "(TPOFF)">;

// Frame code may give these more than 124 bytes from another register than the stack pointer.
class ByIndex<Instruction access> {
  list<Case> Cases = !foreach(spare, [R0, R1, R2],
      Case<(when Low:$base, (unless spare:$t), (unless spare:$base)),
           [(MOV IP, spare), (LITERAL spare, $offset), (access $t, $base, spare),
            (MOV spare, IP)]>);
}
def LDR : Load<"ldr", WordOffset, [OfWord<"1">], i32, zext> {
  let Expansion = [Case<(when Low:$base, (unless (same $t, $base))),
                        [(LITERAL $t, $offset), (LDRr $t, $base, $t)]>] # ByIndex<LDRr>.Cases;
}
def STR : Store<"str", WordOffset, [OfWord<"0">], i32> { let Expansion = ByIndex<STRr>.Cases; }

// A small offset is better in the instruction than in an index.
multiclass Accesses<ValueType type, Imm range, Instruction read, Instruction write> {
  def : Pat<(type (load Indexed:$address)),
            (!cast<Instruction>(!cast<string>(read) # "r") $address)>;
  def : Pat<(store type:$t, Indexed:$address),
            (!cast<Instruction>(!cast<string>(write) # "r") $t, $address)>;
  defvar mode = Offset<range, [Near<range>]>;
  let Priority = 1 in {
    def : Pat<(type (load mode:$address)), (read $address)>;
    def : Pat<(store type:$t, mode:$address), (write $t, $address)>;
  }
}
defm : Accesses<i8, UImm<5>, LDRB, STRB>;
defm : Accesses<i16, UImm<5, 1>, LDRH, STRH>;
defm : Accesses<i32, words5, LDR, STR>;

// ---- Lists

def LowSet : RegisterSet<lowRegisters>;
def Pushed : RegisterSet<lowRegisters # [LR]>;
def Popped : RegisterSet<lowRegisters # [R15]>;
defvar listBytes = (shl (ctpop (i32 $l)), 2);
// The first register of `$l` is at `start`, and the others follow it.
class Listed<dag start> {
  list<dag> Places = !foreach(i, !range(9),
                              (add start, (shl (ctpop (and (i32 $l), !sub(!shl(1, i), 1))), 2)));
  list<dag> Loads = Aligned<start, 4>.Effects #
      !foreach(i, !range(8), (when (slice $l, i, 1), (set lowRegisters[i], (load Places[i]))));
  list<dag> Stores = Aligned<start, 4>.Effects #
      !foreach(i, !range(8), (when (slice $l, i, 1), (store lowRegisters[i], Places[i])));
}
defvar pushed = Listed<(sub SP, listBytes)>;
def PUSH : Instruction<(outs), (ins Pushed:$l), "push\t{$l}", [Lettered<"1011 010 l llllllll">]>,
           Doing<pushed.Stores # [(when (slice $l, 8, 1), (store LR, (sub SP, 4))),
                                  (set SP, (sub SP, listBytes))]>;
defvar popped = Listed<(seq SP)>;
def POP : Instruction<(outs), (ins Popped:$l), "pop\t{$l}", [Lettered<"1011 110 l llllllll">]>,
          Doing<popped.Loads #
                [(set SP, (add SP, listBytes)),
                 !con((when (slice $l, 8, 1), (seq (i32 (load popped.Places[8])):$to)),
                      !dag(when, Exchanging<(seq $to)>.Effects, ?))]>;

// The base moves past the list, unless it is loaded itself.
def STM : AssemblyInstruction<(ins Low:$n, LowSet:$l), "stm\t$n!, {$l}",
                              [Lettered<"1100 0 nnn llllllll">]>,
          Doing<Listed<(seq $n)>.Stores # [(set $n, (add $n, listBytes))]> {
  let Mnemonics = ["stmia", "stmea"];
}
class SetWith<int number> : Imm<1, 255> { let Predicate = "value >> " # number # " & 1 == 1"; }
defvar loadsBase
    = !dag(either, !foreach(i, !range(8), (when lowRegisters[i]:$n, SetWith<i>:$l)), ?);
def LDM : AssemblyInstruction<(ins Low:$n, LowSet:$l), "ldm\t$n!, {$l}",
                              [Lettered<"1100 1 nnn llllllll">]>,
          Doing<[(set $n, (add $n, listBytes))] # Listed<(seq $n)>.Loads> {
  let Aliases = [Syntax<loadsBase, "ldm\t$n, {$l}">];
  let Mnemonics = ["ldmia", "ldmfd"];
}

// For templates, whose checks follow a register only as an operand.
def only : Transform<[{ 1 << value }]>;
class Single<string opcode> : With<(derive (only $t):$l), Lettered<"1011" # opcode # "0 llllllll">>;
let Decodes = 0, Parses = 0 in {
  def PUSH_ONE : Instruction<(outs), (ins Low:$t), "push\t{$t}", [Single<"010">]>,
                 Doing<[(store $t, (sub SP, 4)), (set SP, (sub SP, 4))]> { let AliasOf = PUSH; }
  def POP_ONE : Instruction<(outs Low:$t), (ins), "pop\t{$t}", [Single<"110">]>,
                Doing<[(set $t, (load SP)), (set SP, (add SP, 4))]> { let AliasOf = POP; }
}
