// Loads, stores, operations on memory, and the addresses of symbols. Every access must be aligned.
// `size` is the logarithm of the bytes that one moves.

// A base, with an offset or else a scaled index.
foreach size = 0...3 in
  def Address#size : AddressMode<(parts IntRegs:$base, s32_or_symbol:$offset, IntRegs:$index,
                                        u2:$scale), [
    Form<(add $b, s32:$o),             (parts $b, $o, ?, 0)>,
    Form<(add $b, (shl $i, u2:$s)),    (parts $b, ?, $i, $s)>,
    Form<(add $b, $i),                 (parts $b, ?, $i, 0)>,
    Form<(iptr $b),                    (parts $b, 0, ?, 0)>,
  ], [
    Syntax<(when none:$offset),           "$base+$index<<#$scale">,
    Syntax<(when SImm<11, size>:$offset), "$base+#$offset">,
    Syntax<(when),                        "$base+##$offset">,
  ]> {
    let Spellings = [Spelling<"$base">];
    let Means = (add (add $base, $offset), (shl $index, $scale));
  }

// Instructions that also hold a constant have a short offset and no index.
foreach size = 0...2 in
  def ShortAddress#size : AddressMode<(parts IntRegs:$base, UImm<6, size>:$offset), [
    Form<(add $b, UImm<6, size>:$o), (parts $b, $o)>,
    Form<(iptr $b),                  (parts $b, 0)>,
  ], [Syntax<(when), "$base+#$offset">]> {
    let Spellings = [Spelling<"$base">];
    let Means = (add $base, $offset);
  }

class Based<bits<11> major> : Opcode<major> { bits<5> base; let Inst{20...16} = base; }
class LoadWord<bits<3> kind> : Based<{0b10010001, kind}> {
  bits<5> d;  bits<11> slice;
  let Inst{26...25} = slice{10...9};
  let Inst{13...0} = {slice{8...0}, d};
}
class StoreWord<bits<3> kind> : Based<{0b10100001, kind}> {
  bits<5> t;  bits<11> slice;
  let Inst{26...25} = slice{10...9};
  let Inst{13...0} = {slice{8}, t, slice{7...0}};
}
class IndexedWord<bit stores, bits<3> kind> : Based<{0b0011101, stores, kind}> {
  bits<5> data;  bits<5> index;  bits<2> scale;
  let Inst{13...0} = {scale{1}, index, scale{0}, 0b00, data};
}
class StoreConstantWord<bits<2> size> : Based<{0b001111000, size}> {
  bits<6> steps;  bits<8> slice;
  let Inst{13...0} = {slice{7}, steps, slice{6...0}};
}
class UpdateWord<bit isConstant, bits<2> size, bits<2> operation>
    : Based<{0b0011111, isConstant, 0, size}> {
  bits<6> steps;  bits<5> t;
  let Inst{12...0} = {steps, operation, t};
}

class Load<string name, int size, bits<3> kind, RegisterClass data = IntRegs>
    : Instruction<(outs data:$d), (ins !cast<AddressMode>("Address"#size):$address),
                  "$d = "#name#"($address)",
                  [If<(when none:$offset), With<(derive (seq $d):$data), IndexedWord<0, kind>>>,
                   MaybeExtended<"offset", SImm<11, size>, LoadWord<kind>>]>;

def LOADB  : Load<"memb",  0, 0b000>, Reads<i8, sext>;
def LOADUB : Load<"memub", 0, 0b001>, Reads<i8>;
def LOADH  : Load<"memh",  1, 0b010>, Reads<i16, sext>;
def LOADUH : Load<"memuh", 1, 0b011>, Reads<i16>;
def LOADW  : Load<"memw",  2, 0b100>, Reads<i32>;
def LOADD  : Load<"memd",  3, 0b110, DoubleRegs>, Reads<i64>;

class Store<string name, bits<2> size, RegisterClass data = IntRegs>
    : Instruction<(outs), (ins data:$t, !cast<AddressMode>("Address"#!cast<int>(size)):$address),
                  name#"($address) = $t",
                  [If<(when none:$offset),
                      With<(derive (seq $t):$data), IndexedWord<1, {size, 0}>>>,
                   MaybeExtended<"offset", SImm<11, size>, StoreWord<{size, 0}>>]>;

def STOREB : Store<"memb", 0>, Writes<0, (seq $t)>;
def STOREH : Store<"memh", 1>, Writes<1, (seq $t)>;
def STOREW : Store<"memw", 2>, Writes<2, (seq $t)>;
def STORED : Store<"memd", 3, DoubleRegs>, Writes<3, (seq $t)>;

// An instruction at a short address, whose word has the offset in `steps` of the size.
class AtShortAddress<int size, dag value, string text, Encoding encoding>
    : Instruction<(outs), !con(value, (ins !cast<AddressMode>("ShortAddress"#size):$address)),
                  "mem"#!substr("bhw", size, 1)#"($address) "#text,
                  [With<(derive (!cast<Transform>("over"#!shl(1, size)) $offset):$steps),
                        encoding>]>;

multiclass ShortAccesses<int size> {
  defvar chosenBit = (slice (i32 (shl 1, $t)), 0, !shl(8, size));
  def STOREI#NAME : AtShortAddress<size, (ins s32_or_symbol:$imm), "= ##$imm",
                                   MaybeExtended<"imm", s8, StoreConstantWord<size>>>,
                    Writes<size, (seq $imm)> {
    let Aliases = [Syntax<(when s8:$imm), !subst("##", "#", Asm)>];
  }
  def MEMADD#NAME  : AtShortAddress<size, (ins IntRegs:$t), "+= $t",    UpdateWord<0, size, 0b00>>,
                     Modifies<size, add, (seq $t)>;
  def MEMSUB#NAME  : AtShortAddress<size, (ins IntRegs:$t), "-= $t",    UpdateWord<0, size, 0b01>>,
                     Modifies<size, sub, (seq $t)>;
  def MEMAND#NAME  : AtShortAddress<size, (ins IntRegs:$t), "&= $t",    UpdateWord<0, size, 0b10>>,
                     Modifies<size, and, (seq $t)>;
  def MEMOR#NAME   : AtShortAddress<size, (ins IntRegs:$t), "|= $t",    UpdateWord<0, size, 0b11>>,
                     Modifies<size, or, (seq $t)>;
  def MEMADDI#NAME : AtShortAddress<size, (ins u5:$t), "+= #$t",        UpdateWord<1, size, 0b00>>,
                     Modifies<size, add, (seq $t)>;
  def MEMSUBI#NAME : AtShortAddress<size, (ins u5:$t), "-= #$t",        UpdateWord<1, size, 0b01>>,
                     Modifies<size, sub, (seq $t)>;
  def MEMCLR#NAME  : AtShortAddress<size, (ins u5:$t), "= clrbit(#$t)", UpdateWord<1, size, 0b10>>,
                     Modifies<size, and, (xor chosenBit, -1)>;
  def MEMSET#NAME  : AtShortAddress<size, (ins u5:$t), "= setbit(#$t)", UpdateWord<1, size, 0b11>>,
                     Modifies<size, or, chosenBit>;
}
defm B : ShortAccesses<0>;
defm H : ShortAccesses<1>;
defm W : ShortAccesses<2>;

// Symbols

def PcRelativeWord : D<0b01101010010, 9> { let Fixups = (fixups R_HEX_6_PCREL_X:$symbol); }
class SymbolWord<bits<11> major, Relocation lower> : DS<major> {
  let Fixups = (fixups lower:$symbol);
}
class AddSymbol<string kind, Relocation upper, Relocation lower>
    : Op<"Rd = add(Rs,##symbol@"#kind#")",
         Concat<[SymbolExtender<upper>, SymbolWord<0b10110000000, lower>]>>,
      Gives<(add $s, $symbol)> { let AliasOf = ADDI; }
class LoadSymbol<string kind, Relocation upper, Relocation lower>
    : Op<"Rd = memw(Rs+##symbol@"#kind#")",
         Concat<[SymbolExtender<upper>, SymbolWord<0b10010001100, lower>]>>,
      Reads<i32, address = (add $s, $symbol)> { let AliasOf = LOADW; }

def ADD_PC : Op<"Rd = add(pc,##symbol@PCREL)",
                Concat<[SymbolExtender<R_HEX_B32_PCREL_X>, PcRelativeWord]>>,
             Gives<(add PC, $symbol)>;
def ADD_TPREL  : AddSymbol<"TPREL",  R_HEX_TPREL_32_6_X,  R_HEX_TPREL_16_X>;
def ADD_GDGOT  : AddSymbol<"GDGOT",  R_HEX_GD_GOT_32_6_X, R_HEX_GD_GOT_16_X>;
def LOAD_GOT   : LoadSymbol<"GOT",   R_HEX_GOT_32_6_X,    R_HEX_GOT_11_X>;
def LOAD_IEGOT : LoadSymbol<"IEGOT", R_HEX_IE_GOT_32_6_X, R_HEX_IE_GOT_11_X>;

def GOT_ENTRY : Macro<(outs IntRegs:$d), (ins symbol:$symbol),
                      [Always<[(ADD_PC $d, offsetTable), (LOAD_GOT $d, $d, $symbol)]>]>;

def : Pat<(iptr local:$s), (ADD_PC $s)>;
def : Pat<(iptr external:$s), (GOT_ENTRY $s)>;
def thread_pointer : Intrinsic<"llvm.thread.pointer", i32, []> { let Means = (seq UGP); }
def : Pat<(thread_pointer), (TFR_UGP)>;
def : Pat<(iptr local_exec:$s), (ADD_TPREL (TFR_UGP), $s)>;
def : Pat<(iptr initial_exec:$s), (ADD (TFR_UGP), (LOAD_IEGOT (ADD_PC offsetTable), $s))>;

// Patterns

def : PatternsOf<["memory.td"]>;

def : Pat<(i8 (load Address0:$a)), (LOADUB $a)>;
def : Pat<(i16 (load Address1:$a)), (LOADUH $a)>;
def : Pat<(TypeSet<[i32, f32]> (load Address2:$a)), (LOADW $a)>;
def : Pat<(any64 (load Address3:$a)), (LOADD $a)>;
def : Pat<(i32 (sext (i16 (load Address1:$a)))), (LOADH $a)>;

def : Pat<(store i8:$v, Address0:$a), (STOREB $v, $a)>;
def : Pat<(store i16:$v, Address1:$a), (STOREH $v, $a)>;
def : Pat<(store TypeSet<[i32, f32]>:$v, Address2:$a), (STOREW $v, $a)>;
def : Pat<(store any64:$v, Address3:$a), (STORED $v, $a)>;

def minus_u5 : Imm<-31, -1>;

multiclass ShortPatterns<ValueType type, AddressMode mode> {
  defvar old = (type (load mode:$a));
  def : Pat<(store (type s32:$c), mode:$a), (!cast<Instruction>("STOREI"#NAME) $c, $a)>;
  foreach op = [add, sub, and, or] in
    def : Pat<(store (op old, $v), mode:$a),
              (!cast<Instruction>("MEM"#!toupper(!cast<string>(op))#NAME) $v, $a)>;
  def : Pat<(store (add old, u5:$c), mode:$a), (!cast<Instruction>("MEMADDI"#NAME) $c, $a)>;
  def : Pat<(store (add old, minus_u5:$c), mode:$a),
            (!cast<Instruction>("MEMSUBI"#NAME) (negated $c), $a)>;
  def : Pat<(store (and old, all_but_one_bit:$c), mode:$a),
            (!cast<Instruction>("MEMCLR"#NAME) (trailing_ones $c), $a)>;
  def : Pat<(store (or old, one_bit:$c), mode:$a),
            (!cast<Instruction>("MEMSET"#NAME) (trailing_zeros $c), $a)>;
}
defm B : ShortPatterns<i8, ShortAddress0>;
defm H : ShortPatterns<i16, ShortAddress1>;
defm W : ShortPatterns<i32, ShortAddress2>;

// A predicate goes to memory through the scratch register. Every offset fits a load or a store, so
// nothing else needs that register meanwhile.
def : Moves<IntRegs, [(TFR $dst, $src)],
            [(STOREW $reg, $base, $offset, ?, 0)], [(LOADW $reg, $base, $offset, ?, 0)]>;
def : Moves<DoubleRegs, [(COMBINE $dst, (part $src, 1), (part $src, 0))],
            [(STORED $reg, $base, $offset, ?, 0)], [(LOADD $reg, $base, $offset, ?, 0)]>;
def : Moves<PredRegs, [(ORP $dst, $src, $src)],
            [(TFR_FROM_P R28, $reg), (STOREW R28, $base, $offset, ?, 0)],
            [(LOADW R28, $base, $offset, ?, 0), (TFR_TO_P $reg, R28)]>;
