// The rest of the base instructions, atomics and floats, which only assembly uses.

// ---- Integers

let AssemblyOnly = 1 in
  def MULHSU : Arithmetic<0b0000001, 0b010, OP>,
               Gives<(slice (i128 (mul (sext $rs1), (zext $rs2))), 64, 64)>;

// The compiler's shifts are by one at least.
class ShiftByNothing<Instruction shift>
    : AssemblyInstruction<(ins GPR:$rd, GPR:$rs1, Imm<0, 0>:$imm), shift.Asm,
                          [shift.Encodings[!sub(!size(shift.Encodings), 1)]]>, Doing<shift.Does>;
foreach shift = [SLLI, SRLI, SRAI, SLLIW, SRLIW, SRAIW] in def shift#_0 : ShiftByNothing<shift>;

def AUIPC_NUMBER : AssemblyInstruction<(ins GPR:$rd, uimm20:$imm), "auipc\t$rd, $imm",
                                       [UType<OP_AUIPC>]>,
                   Gives<(add PC, (sext (i32 (shl $imm, 12))))>;
def LUI_HIGH : AssemblyInstruction<(ins GPR:$rd, symbol:$symbol), "lui\t$rd, $symbol",
                                   [USymbolType<OP_LUI, R_RISCV_HI20>]>, Gives<(shl $symbol, 12)>;
def R_RISCV_TLSDESC_HI20 : Relocation<62>;
let AssemblyOnly = 1 in
  def AUIPC_TLSDESC : HighPart<"auipc", OP_AUIPC, "tlsdesc_hi", R_RISCV_TLSDESC_HI20>, FromHere;

// These two mark an instruction for a linker that shortens the sequence round it.
def R_RISCV_TPREL_ADD : Relocation<32>, Hint;
def R_RISCV_TLSDESC_CALL : Relocation<65>;
def MarkedAdd : RType<0, 0b000, OP> { let Fixups = (fixups R_RISCV_TPREL_ADD:$symbol); }
def ADD_TPREL : AssemblyInstruction<(ins GPR:$rd, GPR:$rs1, GPR:$rs2, symbol:$symbol),
                                    "add\t$rd, $rs1, $rs2, %tprel_add($symbol)", [MarkedAdd]>,
                OnRegisters<add>;
def JALR_TLSDESC
    : AssemblyInstruction<(ins GPR:$rd, GPR:$rs1, simm12:$imm, symbol:$symbol),
                          "jalr\t$rd, $imm($rs1), %tlsdesc_call($symbol)",
                          [IType<0b000, OP_JALR, (fixups R_RISCV_TLSDESC_CALL:$symbol)>]>,
      Links<(set $rd), (add $rs1, $imm)>;

// ---- Jumps

class LinkedJump<bits<7> opcode = OP_JAL> : Word {
  bits<5> rd;
  bits<32> Inst = {zeros20, rd, opcode};
  let Fixups = (fixups R_RISCV_JAL:$target);
}
def JAL : AssemblyInstruction<(ins GPR:$rd, Label<SImm<20, 1>>:$target), "jal\t$rd, $target",
                              [BorrowedIf<(when ZERO:$rd), CJ>, LinkedJump<>]>,
          Links<(set $rd), (seq $target)> {
  let Aliases = [Syntax<(when ZERO:$rd), "j\t$target">, Syntax<(when RA:$rd), "jal\t$target">];
}

class ShortJump<Register link, bits<4> funct4>
    : ShorterIf<(when link:$rd, NotZero:$base, 0:$offset),
                With<(derive (seq $base):$rs1), CRJump<funct4>>>;
def JALR_ANY : AssemblyInstruction<(ins GPR:$rd, Memory:$address), "jalr\t$rd, $address",
                                   [ShortJump<ZERO, 0b1000>, ShortJump<RA, 0b1001>,
                                    LoadType<0b000, OP_JALR>]>, Links<(set $rd), (seq $address)> {
  let Aliases = [Syntax<(when ZERO:$rd, 0:$offset), "jr\t$base">,
                 Syntax<(when ZERO:$rd), "jr\t$address">,
                 Syntax<(when RA:$rd, 0:$offset), "jalr\t$base">,
                 Syntax<(when RA:$rd), "jalr\t$address">,
                 Syntax<(when 0:$offset), "jalr\t$rd, $base">];
}

// `auipc` and `jalr` through any register.
class FarThrough<dag link> : Word {
  bits<5> linked;  bits<5> rs1;
  bits<64> Inst = {zeros12, rs1, zeros3, linked, OP_JALR, zeros20, rs1, OP_AUIPC};
  let Derived = (derive link:$linked);
  let Fixups = (fixups R_RISCV_CALL_PLT:$callee);
}
let Decodes = 0 in {
  def CALL_ANY : AssemblyInstruction<(ins GPR:$rs1, symbol:$callee), "call\t$rs1, $callee",
                                     [FarThrough<(seq $rs1)>]>;
  def JUMP_ANY : AssemblyInstruction<(ins GPR:$rs1, symbol:$callee), "jump\t$callee, $rs1",
                                     [FarThrough<(seq ZERO)>]>;
}

// ---- Atomics

defvar accesses = ["i", "o", "r", "w"];
def fenced : Words<["0"] # !foreach(set, !range(1, 16), !interleave(
    !foreach(at, !range(4), !if(!and(set, !srl(8, at)), accesses[at], "")), ""))>;
def FenceType : Word {
  bits<4> before;  bits<4> after;
  bits<32> Inst = {0b0000, before, after, zeros12, 0, MISC_MEM};
}
def FENCE : AssemblyInstruction<(ins fenced:$before, fenced:$after), "fence\t$before, $after",
                                [FenceType]>, Doing<[]> {
  let Aliases = [Syntax<(when 15:$before, 15:$after), "fence">];
  let Spellings = [Spelling<"pause", (when 1:$before, 0:$after)>];
}

class AnyAtomic<string mnemonic, string source, dag sourceOperand, Encoding encoding>
    : AssemblyInstruction<!con((ins GPR:$rd, GPR:$rs1), sourceOperand),
                          mnemonic # "\t$rd, " # source # "($rs1)", [encoding]> {
  let Spellings = [Spelling<mnemonic # "\t$rd, " # source # "0($rs1)">];
}
multiclass InEachOrder<string stem, bits<5> funct5, dag value = (seq $rs2)> {
  foreach size = [0b010, 0b011] in foreach order = 0...3 in {
    defvar suffix = !if(!eq(size, 0b010), ".w", ".d") # ["", ".rl", ".aq", ".aqrl"][order];
    defvar name = NAME # !toupper(!subst(".", "_", suffix));
    defvar funct7 = !or(!shl(funct5, 2), order);
    defvar type = !if(!eq(size, 0b010), i32, i64);
    if !eq(stem, "lr") then
      def ANY_#name : AnyAtomic<stem # suffix, "", (ins), R1Type<funct7, 0, size, AMO>>,
                      Reserves<type>;
    else
      def ANY_#name : AnyAtomic<stem # suffix, "$rs2, ", (ins GPR:$rs2), RType<funct7, size, AMO>>,
                      Doing<!if(!eq(stem, "sc"), Commits<type>.Does, Updates<type, value>.Does)>;
  }
}
defm LR      : InEachOrder<"lr",      0b00010>;
defm SC      : InEachOrder<"sc",      0b00011>;
defm AMOSWAP : InEachOrder<"amoswap", 0b00001>;
defm AMOADD  : InEachOrder<"amoadd",  0b00000, (add $old, $rs2)>;
defm AMOXOR  : InEachOrder<"amoxor",  0b00100, (xor $old, $rs2)>;
defm AMOAND  : InEachOrder<"amoand",  0b01100, (and $old, $rs2)>;
defm AMOOR   : InEachOrder<"amoor",   0b01000, (or $old, $rs2)>;
defm AMOMIN  : InEachOrder<"amomin",  0b10000, (smin $old, $rs2)>;
defm AMOMAX  : InEachOrder<"amomax",  0b10100, (smax $old, $rs2)>;
defm AMOMINU : InEachOrder<"amominu", 0b11000, (umin $old, $rs2)>;
defm AMOMAXU : InEachOrder<"amomaxu", 0b11100, (umax $old, $rs2)>;

// ---- Floats

def rounding : Words<["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"]>;

// One of the compiler's instructions with any rounding. Its text leaves out the `usual` one.
class Rounded<Rounds fixed, int usual = DYN>
    : AssemblyInstruction<!con(!setdagop(fixed.Outs, ins), fixed.Ins, (ins rounding:$mode)),
                          !subst(", rtz", "", fixed.Asm) # ", $mode", [fixed.WithAnyRounding]> {
  let Aliases = [Syntax<(when usual:$mode), !subst(", rtz", "", fixed.Asm)>];
  let Does = !cast<Calculates>(!cast<string>(fixed)).InAnyMode;
}

// A bit for each kind of number, from a quiet NaN down to minus infinity.
class Classifies<ValueType type, int leastNormal = !shl(1, !if(!eq(type, f32), 23, 52)),
                 int infinity = !if(!eq(type, f32), 0x7f800000, 0x7ff0000000000000)>
    : Doing<[Sources<type, 1>.Named,
             (seq (fabs $a):$size, (icmp_slt $a, 0):$minus, (icmp_sge $a, 0):$plus,
                  (icmp_eq $size, infinity):$infinite, (icmp_eq $size, 0):$zero,
                  (and (icmp_uge $size, leastNormal), (icmp_ult $size, infinity)):$normal,
                  (and (icmp_ne $size, 0), (icmp_ult $size, leastNormal)):$tiny),
             (set $rd, (zext (join (xor (fcmp_uno $a, $a), (signals $a)), (signals $a),
                                   (and $plus, $infinite), (and $plus, $normal), (and $plus, $tiny),
                                   (and $plus, $zero), (and $minus, $zero), (and $minus, $tiny),
                                   (and $minus, $normal), (and $minus, $infinite))))]>;

foreach p = [S, D] in {
  foreach stem = ["FADD", "FSUB", "FMUL", "FDIV", "FSQRT", "FMADD", "FMSUB", "FNMSUB", "FNMADD",
                  "FCVT_W", "FCVT_WU", "FCVT_L", "FCVT_LU"] in
    def stem#_#p#_ROUNDED : Rounded<!cast<Rounds>(stem # "_" # p)>;
  foreach whole = ["W", "WU", "L", "LU"] in
    def FCVT_#p#_#whole#_ROUNDED
        : Rounded<!cast<Rounds>("FCVT_" # p # "_" # whole),
                  !if(!and(!eq(p, D), !eq(!substr(whole, 0, 1), "W")), RNE, DYN)>;
  def FCLASS_#p : AssemblyInstruction<(ins GPR:$rd, FPR:$rs1),
                                      Dotted<"FCLASS_" # p>.Mnemonic # "\t$rd, $rs1",
                                      [R1Type<{0b11100, p.Fmt{1...0}}, 0, 0b001, OP_FP>]>,
                  Classifies<p.Type>;
}
def FCVT_S_D_ROUNDED : Rounded<FCVT_S_D>;
def FCVT_D_S_ROUNDED : Rounded<FCVT_D_S, RNE>;

// ---- Any instruction, by its fields

defvar customOpcodes = [0x0b, 0x2b, 0x5b, 0x7b];
def major : UImm<7> {
  let NumberNames = [
    NumberName<LOAD, "LOAD">, NumberName<LOAD_FP, "LOAD_FP">, NumberName<MISC_MEM, "MISC_MEM">,
    NumberName<OP_IMM, "OP_IMM">, NumberName<OP_AUIPC, "AUIPC">, NumberName<OP_IMM_32, "OP_IMM_32">,
    NumberName<STORE, "STORE">, NumberName<STORE_FP, "STORE_FP">, NumberName<AMO, "AMO">,
    NumberName<OP, "OP">, NumberName<OP_LUI, "LUI">, NumberName<OP_32, "OP_32">,
    NumberName<OP_FP, "OP_FP">, NumberName<OP_JALR, "JALR">, NumberName<SYSTEM, "SYSTEM">,
    NumberName<BRANCH, "BRANCH">, NumberName<OP_JAL, "JAL">] #
    !foreach(n, [0, 1, 2, 3], NumberName<customOpcodes[n], "CUSTOM_" # n>);
}
def EitherFile : RegisterClass<[], (add GPR)>;
def : AlsoInAssembly<EitherFile, 0, !foreach(name, floatNames, !cast<Register>(!toupper(name)))>;

class Fields<dag relocations = (fixups)> : Word {
  bits<7> opcode;  bits<3> funct3;  bits<7> funct7;  bits<2> funct2;
  bits<5> rd;  bits<5> rs1;  bits<5> rs2;  bits<5> rs3;  bits<32> imm;
  bits<32> Inst;
  let Fixups = relocations;
}
def RFields : Fields { let Inst = {funct7, rs2, rs1, funct3, rd, opcode}; }
def R4Fields : Fields { let Inst = {rs3, funct2, rs2, rs1, funct3, rd, opcode}; }
def IFields : Fields { let Inst = {imm{11...0}, rs1, funct3, rd, opcode}; }
def SFields : Fields { let Inst = {imm{11...5}, rs2, rs1, funct3, imm{4...0}, opcode}; }
def BFields : Fields<(fixups R_RISCV_BRANCH:$target)> {
  let Inst = {zeros7, rs2, rs1, funct3, 0b00000, opcode};
}
def UFields : Fields { let Inst = {imm{19...0}, rd, opcode}; }
def JFields : Fields<(fixups R_RISCV_JAL:$target)> { let Inst = {zeros20, rd, opcode}; }
def LongFields : Fields { let Inst = imm; }
def ShortFields : Word { bits<16> imm;  bits<16> Inst = imm; }

class ByFields<string format, dag operands, string text, Encoding encoding, string other = "">
    : AssemblyInstruction<!con((ins major:$opcode), operands),
                          ".insn\t" # format # " $opcode, " # text, [encoding]> {
  let Spellings = !if(!empty(other), [], [Spelling<".insn\t" # format # " $opcode, " # other>]);
  let Decodes = 0;
}
defvar sources = (ins UImm<3>:$funct3, EitherFile:$rs1, EitherFile:$rs2);
def INSN_R : ByFields<"r", !con(sources, (ins UImm<7>:$funct7, EitherFile:$rd)),
                      "$funct3, $funct7, $rd, $rs1, $rs2", RFields>;
foreach format = ["r", "r4"] in
  def INSN_FUSED_#format
      : ByFields<format, !con(sources, (ins UImm<2>:$funct2, EitherFile:$rd, EitherFile:$rs3)),
                 "$funct3, $funct2, $rd, $rs1, $rs2, $rs3", R4Fields>;
def INSN_I : ByFields<"i", (ins UImm<3>:$funct3, EitherFile:$rd, EitherFile:$rs1, simm12:$imm),
                      "$funct3, $rd, $rs1, $imm", IFields, "$funct3, $rd, $imm($rs1)">;
def INSN_S : ByFields<"s", !con(sources, (ins simm12:$imm)), "$funct3, $rs2, $imm($rs1)", SFields>;
def INSN_B : ByFields<"b", !con(sources, (ins Label<SImm<12, 1>>:$target)),
                      "$funct3, $rs1, $rs2, $target", BFields>;
def INSN_U : ByFields<"u", (ins EitherFile:$rd, uimm20:$imm), "$rd, $imm", UFields>;
def INSN_J : ByFields<"j", (ins EitherFile:$rd, Label<SImm<20, 1>>:$target), "$rd, $target",
                      JFields>;

// The low two bits say the length.
def long_word : UImm<32> { let Predicate = [{ value & 3 == 3 }]; }
def short_word : UImm<16> { let Predicate = [{ value & 3 != 3 }]; }
class ByNumber<Imm range, int size, Encoding encoding>
    : AssemblyInstruction<(ins range:$imm), ".insn\t$imm", [encoding]> {
  let Spellings = [Spelling<".insn\t" # size # ", $imm">, Spelling<".insn\t0x" # size # ", $imm">];
  let Decodes = 0;
}
def INSN_LONG : ByNumber<long_word, 4, LongFields>;
def INSN_SHORT : ByNumber<short_word, 2, ShortFields>;

class Unread<int low, int mask> : Fixed32<low> { let Ignored = !xor(mask, 0xffffffff); }
def : Opaque<(ins), [Unread<0b11, 0b11>]>;
