// Moxie: 32 bits, big-endian, 16 registers, two-address arithmetic, and instructions of 16 bits
// that a constant of 16 or 32 bits may follow. Written from memory, and held against no chip.
//
// It departs from the real processor in these ways:
// - `jsr` and `jsra` push only the address to return to, and `ret` pops only that. The real ones
//   also leave a word for a static chain, push $fp and set it.
// - `gsr`, `ssr`, `ldi.b` and `ldi.s` are left out. A division by zero gives any value.
// - The ABI is its own: six words in $r0 to $r5, unnamed arguments on the stack, the thread pointer
//   in $r11, a relocation for thread-local variables, and Linux's calls by `swi 0` and $r13.

include "tablesmith.td"

// ---- Registers

def FP : Register<"$fp", 0, dwarf = 0>;
def SP : Register<"$sp", 1, dwarf = 1>;
foreach i = 0...13 in def R#i : Register<"$r"#i, !add(i, 2), dwarf = !add(i, 2)>;

def Arguments : RegisterList<(sequence "R%u", 0, 5)>;
def Saved : CalleeSavedRegs<(add (sequence "R%u", 6, 10), FP)>;
def GPR : RegisterClass<[i1, i8, i16, i32], (add Arguments, R12, R13, Saved, R11, SP)>;

// Only `cmp` sets the flags, and only the branches read them.
def CC : Flags<"cc">;
foreach flag = ["EQ", "LT", "GT", "LTU", "GTU"] in def ""#flag : State<1> { let Within = CC; }

// ---- Operands

def uimm8 : UImm<8>;
def any32 : SImm<32> { let Wraps = 32;  let OrSymbol = 1; }
def Indirect : AddressMode<(parts GPR:$base), [Form<(iptr $b), (parts $b)>],
                           [Syntax<(when), "($base)">]> { let Means = (seq $base); }
def Offset : BaseAndOffset<GPR, SImm<16>, "$offset($base)">;
def Absolute : AddressMode<(parts any32:$imm), [Form<(iptr symbol:$s), (parts $s)>],
                           [Syntax<(when), "$imm">]> { let Means = (seq $imm); }

def R_MOXIE_32 : Relocation<1> { let Fills = (seq $x); }
def R_MOXIE_PCREL10 : Relocation<2> {
  bits<16> Bits = {0b000000, value{10...1}};
  let Ahead = 2;
}

// ---- Encodings

class Form1<bits<8> opcode> : Word {
  bits<4> a;  bits<4> b;
  bits<16> Inst = {opcode, a, b};
}
class OnlyA<bits<8> opcode> : Form1<opcode> { let b = 0; }
class Bare<bits<8> opcode> : OnlyA<opcode> { let a = 0; }
class BaseInA<bits<8> opcode> : With<(derive (seq $base):$a), Form1<opcode>>;
class BaseInB<bits<8> opcode> : With<(derive (seq $base):$b), Form1<opcode>>;
class Form2<bits<2> opcode> : Word {
  bits<4> a;  bits<8> imm;
  bits<16> Inst = {0b10, opcode, a, imm};
}
class Form3<bits<4> test> : Word {
  bits<16> Inst = {0b11, test, 0b0000000000};
  let Fixups = (fixups R_MOXIE_PCREL10:$target);
}

// What may follow the first 16 bits.
def Short : Word { bits<16> offset;  bits<16> Inst = offset; }
def Long : Word { bits<32> imm;  bits<32> Inst = imm;  let Fixups = (fixups R_MOXIE_32:$imm); }

// ---- Arithmetic

// `LDI_L` is written `ldi.l`.
class Named<dag results, dag inputs, string operands, list<Encoding> words>
    : Instruction<results, inputs, !subst("_", ".", !tolower(NAME)) # operands, [Concat<words>]>;

class OfOne<bits<8> opcode, dag value>
    : Named<(outs GPR:$a), (ins GPR:$b), "\t$a, $b", [Form1<opcode>]>, Gives<value>;
def MOV   : OfOne<0x02, (seq $b)>;
def SEX_B : OfOne<0x10, (sext (i8 $b))>;
def SEX_S : OfOne<0x11, (sext (i16 $b))>;
def ZEX_B : OfOne<0x12, (zext (i8 $b))>;
def ZEX_S : OfOne<0x13, (zext (i16 $b))>;
def NEG   : OfOne<0x2a, (sub 0, $b)>;
def NOT   : OfOne<0x2c, (xor $b, -1)>;

let Constraints = "$a = $old" in {
  class OfTwo<bits<8> opcode, Operation op, dag right = (seq $b)>
      : Named<(outs GPR:$a), (ins GPR:$old, GPR:$b), "\t$a, $b", [Form1<opcode>]>,
        Gives<(op $old, right)>;
  class Step<bits<2> opcode, Operation op>
      : Named<(outs GPR:$a), (ins GPR:$old, uimm8:$imm), "\t$a, $imm", [Form2<opcode>]>,
        Gives<(op $old, $imm)>;
}
def ADD    : OfTwo<0x05, add>;
def UMUL_X : OfTwo<0x14, umulh>;
def MUL_X  : OfTwo<0x15, smulh>;
def AND    : OfTwo<0x26, and>;
def LSHR   : OfTwo<0x27, lshr, (and $b, 31)>;
def ASHL   : OfTwo<0x28, shl, (and $b, 31)>;
def SUB    : OfTwo<0x29, sub>;
def OR     : OfTwo<0x2b, or>;
def ASHR   : OfTwo<0x2d, ashr, (and $b, 31)>;
def XOR    : OfTwo<0x2e, xor>;
def MUL    : OfTwo<0x2f, mul>;
def DIV    : OfTwo<0x31, sdiv>;
def UDIV   : OfTwo<0x32, udiv>;
def MOD    : OfTwo<0x33, srem>;
def UMOD   : OfTwo<0x34, urem>;
def INC    : Step<0b00, add>;
def DEC    : Step<0b01, sub>;
def negated : Negation;
def : Pat<(add $a, Imm<-255, -1>:$n), (DEC $a, (negated $n))>;

def LDI_L : Named<(outs GPR:$a), (ins any32:$imm), "\t$a, $imm", [OnlyA<0x01>, Long]>,
            Gives<(seq $imm)>;
def : Pat<(iptr symbol:$s), (LDI_L $s)>;

// ---- Memory

class Load<AddressMode mode, ValueType type, list<Encoding> words>
    : Named<(outs GPR:$a), (ins mode:$at), "\t$a, $at", words>, Gives<(zext (type (load $at)))>;
class Store<AddressMode mode, ValueType type, list<Encoding> words>
    : Named<(outs), (ins mode:$at, GPR:$b), "\t$at, $b", words>, Doing<[(store (type $b), $at)]>;
// An offset of 0 takes the bytes of the form without one.
class Shortest<Encoding bare, Encoding first>
    : OneOf<[BorrowedIf<(when 0:$offset), bare>, Concat<[first, Short]>]>;
multiclass Accesses<ValueType type, int ld, int st, int ldo, int sto, int lda, int sta> {
  def LD_#NAME  : Load<Indirect, type, [BaseInB<ld>]>;
  def ST_#NAME  : Store<Indirect, type, [BaseInA<st>]>;
  def LDO_#NAME : Load<Offset, type, [Shortest<BaseInB<ld>, BaseInB<ldo>>]>;
  def STO_#NAME : Store<Offset, type, [Shortest<BaseInA<st>, BaseInA<sto>>]>;
  def LDA_#NAME : Load<Absolute, type, [OnlyA<lda>, Long]>;
  def STA_#NAME : Store<Absolute, type, [With<(derive (seq $b):$a), OnlyA<sta>>, Long]>;
}
defm L : Accesses<i32, 0x0a, 0x0b, 0x0c, 0x0d, 0x08, 0x09>;
defm S : Accesses<i16, 0x21, 0x23, 0x38, 0x39, 0x22, 0x24>;
defm B : Accesses<i8,  0x1c, 0x1e, 0x36, 0x37, 0x1d, 0x1f>;

let Constraints = "$a = $old" in {
  def PUSH : Named<(outs GPR:$a), (ins GPR:$old, GPR:$b), "\t$a, $b", [Form1<0x06>]>,
             Doing<[(store $b, (sub $old, 4)), (set $a, (sub $old, 4))]>;
  def POP  : Named<(outs GPR:$b, GPR:$a), (ins GPR:$old), "\t$a, $b", [Form1<0x07>]>,
             Doing<[(set $b, (load $old)), (set $a, (add $old, 4))]>;
}

// ---- Control

def CMP : Named<(outs), (ins GPR:$a, GPR:$b), "\t$a, $b", [Form1<0x0e>]>,
          Doing<[(set EQ, (icmp_eq $a, $b)), (set LT, (icmp_slt $a, $b)),
                 (set GT, (icmp_sgt $a, $b)), (set LTU, (icmp_ult $a, $b)),
                 (set GTU, (icmp_ugt $a, $b))]>;

// Ten bits count in twos from the end of the branch.
def Near : Label<Imm<-1022, 1024, 2>>;
// `bge` is "not less" rather than "greater or equal", which makes it the opposite of `blt`.
class Branch<bits<4> condition, dag test>
    : Named<(outs), (ins Near:$target), "\t$target", [Form3<condition>]>,
      Doing<[(when test, (set PC, $target))]>;
def BEQ  : Branch<0, (seq EQ)>;
def BNE  : Branch<1, (xor EQ, 1)>;
def BLT  : Branch<2, (seq LT)>;
def BGT  : Branch<3, (seq GT)>;
def BLTU : Branch<4, (seq LTU)>;
def BGTU : Branch<5, (seq GTU)>;
def BGE  : Branch<6, (xor LT, 1)>;
def BLE  : Branch<7, (xor GT, 1)>;
def BGEU : Branch<8, (xor LTU, 1)>;
def BLEU : Branch<9, (xor GTU, 1)>;

def JMP  : Named<(outs), (ins GPR:$a), "\t$a", [OnlyA<0x25>]>, Doing<[(set PC, $a)]>;
def JMPA : Named<(outs), (ins any32:$imm), "\t$imm", [Bare<0x1a>, Long]>, Doing<[(set PC, $imm)]>;
// The compiler's jump must count from itself, and `jmpa` does not. One of these two is taken.
def JUMP : Instruction<(outs), (ins Label<Imm<-1020, 1024, 2>>:$target),
                       "beq\t$target\n\tbne\t$target", [Concat<[Form3<0>, Form3<1>]>]>,
           Doing<[(set PC, $target)]> {
  let Expansion = [Always<[(JMPA $target)]>];
  let Parses = 0;
}

class Calls<dag callee>
    : Doing<[(store NEXT, (sub SP, 4)), (set SP, (sub SP, 4)), (set PC, callee)]>;
def JSRA : Named<(outs), (ins any32:$imm), "\t$imm", [Bare<0x03>, Long]>, Calls<(seq $imm)>;
def JSR  : Named<(outs), (ins GPR:$a), "\t$a", [OnlyA<0x19>]>, Calls<(seq $a)>;
def RET  : Named<(outs), (ins), "", [Bare<0x04>]>,
           Doing<[(set PC, (load SP)), (set SP, (add SP, 4))]>;
def : Pat<(call symbol:$s), (JSRA $s)>;
def : Pat<(tailcall symbol:$s), (JMPA $s)>;

def NOP : Named<(outs), (ins), "", [Bare<0x0f>]>, Doing<[]>;
def BRK : Named<(outs), (ins), "", [Bare<0x35>]>, Doing<[(trap)]>;
def SWI : Named<(outs), (ins any32:$imm), "\t$imm", [Bare<0x30>, Long]>, Doing<[(trap)]>;

// ---- The ABI

def : UsualMoves<GPR>;
let UnnamedOnStack = 1 in
defm Standard : UsualConventions<i32, Arguments, RegisterList<(add R0, R1)>, Saved, alignment = 4>;

def : UsualSteps<i32, SP, FP, [R12, R13], alignment = 4> {
  let ReturnAddressDwarf = 16;
  let Enter = [Case<(when 0:$size), [(PUSH SP, FP), (allocated 4), (saved FP, 0),
                                     (MOV FP, SP), (frame_set 0)]>];
  let Leave = [Always<[(POP FP, SP), (frame_left 0), (restored FP)]>];
  let Align = [Always<[(LDI_L R13, $mask), (AND $reg, R13)]>];
  let ProbeDownTo = [Always<[
    (label $next), (LDI_L R13, $interval), (SUB SP, R13), (CMP SP, $limit), (BGTU $touch),
    (MOV SP, $limit), (label $touch), (LD_L R13, SP), (BGTU $next)]>];
  let Return = [Case<(when 0:$size), [(RET)]>,
                Always<[(POP R13, SP), (LDI_L R12, $size), (ADD SP, R12), (JMP R13)]>];
}

// A thread-local variable lies at a fixed distance from $r11.
def R_MOXIE_TPOFF32 : Modified<3, Modifier<"%tpoff($x)">> {
  let Refers = (sub $x, R11);
  let Fills = (seq $x);
}
def LDI_TPOFF : Instruction<(outs GPR:$a), (ins symbol:$imm), "ldi.l\t$a, %tpoff($imm)",
                            [Concat<[OnlyA<0x01>, NextHas<(fixups R_MOXIE_TPOFF32:$imm)>, Long]>]>,
                Doing<LDI_L.Does>;
def LA_TLS : Macro<(outs GPR:$a), (ins symbol:$s), [Always<[(LDI_TPOFF $a, $s), (ADD $a, R11)]>]>;
foreach kind = [local_exec, initial_exec] in def : Pat<(iptr kind:$s), (LA_TLS $s)>;
def TLS_CALL : Macro<(outs), (ins symbol:$s), [Always<[(LA_TLS R0, $s)]>]> { let Defs = [R0]; }
def : Pat<(call dynamic_tls:$s), (TLS_CALL $s)>;

def : Host<(SWI 0), R13, [R0, R1, R2, R3, R4, R5], R0, genericCalls32> {
  let ThreadRegister = R11;
  let SetThreadPointer = "mov $$r11, $0";
}
defm : Newlib<longDouble = f128>;
def : AssemblyLanguage;

def Moxie : Target {
  let Description = "Moxie, big-endian, with calls that push one word";
  let Triple = "moxie-unknown-elf";
  let FrontEnd = "sparc-unknown-elf";
  let FrontEndDifferences = ["i128", "f128"];
  let Macros = ["__moxie__", "__MOXIE_BIG_ENDIAN__"];
  let DataLayout = "E-m:e-p:32:32-i64:64-n32-S32";
  let Pointer = i32;
  let Reserved = [R11];
  let Jump = JUMP;
  let Nops = [NOP];
  let InstructionAlignment = 2;
  let ElfMachine = 223;
  let Absolute32 = R_MOXIE_32;
}
