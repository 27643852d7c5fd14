// After the toy: the parts of the prelude that it does without.

def D0 : Register<"d0", 0, parts = [F0, F1]>;
def D1 : Register<"d1", 2, parts = [F2, F3]> { let Names = [NameAt<32, "s1">]; }
def Pair : RegisterClass<[], (add D0, D1)>;
def Low : RegisterClass<[], (sub GPR, (sequence "R%u", 8, 15))>;
def Low8 : RegisterView<Low, 8>;

def single_bit : Imm<1, 0x40000000> {
  let Predicate = [{ value.count_ones() == 1 && (value as u64) < 0x80000000 }];
  let Examples = [4];
}
def bit_number : Transform<[{ let n = value.trailing_zeros(); if n > 31 { 0 } else { n as u8 as i64 } }]>;
def low_half : Transform<[{ value << 48 >> 48 }]>;

def Short : Word { bits<4> a;  bits<4> c;  bits<16> Inst = {c, a, 0x50{7...0}}; }
def MULI : Instruction<(outs GPR:$a), (ins Low8:$b, simm16:$c), "muli\t$a, ${b:8}, $c",
                       [If<(when (same $a, $b), UImm<4>:$c), Short>,
                        Concat<[Only<(either R1:$a, (unless Low:$a)), Byte<0x51>>, Fields<0x52>]>]> {
  let Aliases = [Syntax<(when 2:$c), "double\t$a, $b">];
  let Expansion = [Always<[(LI R13, $c), (ADD $a, $b, R13)]>];
  let Upper = SignAbove<32>;
}
def MUL : Three<"mul", 0x53> { let Constraints = "$a = $b";  let Commutable = 1;  let Cost = 3; }
def CHOOSE : Macro<(outs GPR:$d), (ins GPR:$c, GPR:$yes, GPR:$no),
                   [Always<[(TEST $c), (BZ $done), (ADDI $d, $yes, 0), (label $done)]>]> {
  let Constraints = "$d = $no";
  let Temps = (temps GPR:$t);
  let Defs = [CC];
  let Upper = LikeInputs;
}
def SWAP : Macro<(outs Pair:$d), (ins Pair:$s),
                 [Case<(unless (same $d, $s)), [(FMOV (part $d, 0), (part $s, 1))]>, Always<[]>]>;
def CALL_NAMED : Instruction<(outs), (ins symbol:$symbol), "call\t$symbol",
                             [Concat<[Byte<0x54>, Wide<R_REL32>]>]>;

def HasDivide : Feature;
def pause : Intrinsic<"llvm.toy.pause", i32, [i32]>;
def : Pat<(pause $a), (ADDI $a, 1)>;
def : Pat<(sdiv i32:$a, $b), (SUB $a, $b)>, Requires<[HasDivide]>;
def : Pat<(mul i32:$a, $b), (MUL $a, $b)>;
def : Pat<(mul i32:$a, simm16:$b), (MULI $a, $b)>;
def : Pat<(mul i32:$a, single_bit:$b), (SHL $a, (LI (bit_number $b)))> { let Priority = 1; }
def : Pat<(mul i32:$a, 3), (seq (ADD $a, $a):$twice, (ADD $twice, $a))> { let Priority = 2; }
def : Pat<(add (mul i32:$a, $a), simm32:$c), (ADDI (MUL $a, $a), (low_half $c))>;
def : Pat<(select $c, word:$a, $b), (CHOOSE $c, $a, $b)>;
def : Pat<(f32 (load (iptr local:$s))), (FLOAD (Memory (LA $s), 0))>;
def : Pat<(call symbol:$s), (CALL_NAMED $s)>;
def : Expand<(abs i32:$a), (smax $a, (sub 0, $a))>;
def : Expand<(ctpop i32:$a), (i32 (libcall "count", $a, (i32 (width -1))))>;
def : LibraryCall<udiv, i32, i32, "divide">;

def Other : CallingConv<"", 100> {
  let Arguments = [CCIfByVal<[CCPassIndirect]>, CCIfUnnamed<[CCMirrorInShadow]>,
                   CCIfType<[f32], [CCAssignToRegWithShadow<FloatArgs, IntArgs>]>,
                   CCBitConvertToType<i32>, CCIfAligned<8, [CCAlignReg<IntArgs, 2>]>,
                   CCAssignPartsToReg<IntArgs>, CCExhaustReg<FloatArgs>, CCAssignToStack<4, 4, 8>];
  let Results = [CCAssignToReg<IntArgs>];
  let CalleeSaved = CalleeSavedRegs<(add R11, R12, F3)>;
  let ReservedStack = 16;
  let VarArgs = Variadic<[SavedBank<IntArgs, i32>], "Reserved", 4,
                         [ListField<0, i32, "SaveArea", scale = 4>]>;
}

def : FixedSpillSlot<R8, -4>;
def : FixedSpillSlot<R9, -8>;
def : Routine<"restore", [(W_LOAD R8, R15, 0), (ADDI R15, R15, 8), (JR R14)]>;
def : RoutineSave<(add R8)> {
  let Save = [(ADDI R15, R15, -8), (allocated 8), (W_STORE R8, R15, 0), (saved R8, 0)];
  let RestoreAndReturn = [(CALL_NAMED "restore")];
}
def : HandlerReturn<[R0, R1], R2, R3, [(ADD R15, R15, $offset), (JR $handler)]>;
