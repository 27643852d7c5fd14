// A processor with 16 bits, two-address forms and flags, which leaves all that it can to the library.

include "tablesmith.td"

foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
def GPR : RegisterClass<[i1, i8, i16], (sequence "R%u", 0, 15)>;
def CC : Flags<"cc">;
foreach name = ["Z", "N", "C", "V"] in def ""#name : State<1> { let Within = CC; }

def simm8 : SImm<8>;
def Memory : BaseAndOffset<GPR, SImm<12>, "$offset($base)">;
def R_16 : Relocation<1>;
def R_NEAR : Relocation<2> { bits<32> Bits = {0b0000000000000000, value{17...2}}; }
def R_HIGH : UpperPart<3, "hi($x)", 8>;
def R_LOW : LowerPart<4, "lo($x)", 8>;

class Bare<bits<8> opcode> : Word {
  bits<4> rd;  bits<4> ra;  bits<4> rb;  bits<8> imm;  bits<4> base;  bits<12> offset;
  bits<32> Inst = !shl(opcode, 24);
}
class OneRegister<bits<8> opcode> : Bare<opcode> { let Inst{23...20} = rd; }
class TwoRegisters<bits<8> opcode> : OneRegister<opcode> { let Inst{19...16} = rb; }
class WithConstant<bits<8> opcode> : OneRegister<opcode> { let Inst{7...0} = imm; }
class WithAddress<bits<8> opcode> : OneRegister<opcode> { let Inst{15...0} = {base, offset}; }
class Near<bits<8> opcode> : Bare<opcode> { let Fixups = (fixups R_NEAR:$target); }
class Named<dag results, dag inputs, string operands, Encoding format>
    : Instruction<results, inputs, !tolower(NAME) # operands, [format]>;

multiclass InPlace<bits<8> opcode, Operation op, Imm range = simm8> {
  let Constraints = "$rd = $ra" in {
    def "" : Named<(outs GPR:$rd), (ins GPR:$ra, GPR:$rb), "\t$rd, $rb", TwoRegisters<opcode>>,
             Gives<(op $ra, $rb)>;
    def I : Named<(outs GPR:$rd), (ins GPR:$ra, range:$imm), "\t$rd, $imm",
                  WithConstant<!add(opcode, 0x10)>>, Gives<(op $ra, $imm)>;
  }
}
defm ADD : InPlace<0x10, add>;
defm SUB : InPlace<0x11, sub>;
defm AND : InPlace<0x12, and>;
defm OR  : InPlace<0x13, or>;
defm XOR : InPlace<0x14, xor>;
defm SHL : InPlace<0x15, shl, UImm<4>>;
defm SHR : InPlace<0x16, lshr, UImm<4>>;
defm SAR : InPlace<0x17, ashr, UImm<4>>;
def MOV   : Named<(outs GPR:$rd), (ins GPR:$rb), "\t$rd, $rb", TwoRegisters<0x30>>, Gives<(seq $rb)>;
def MOVI  : Named<(outs GPR:$rd), (ins simm8:$imm), "\t$rd, $imm", WithConstant<0x31>>,
            Gives<(seq $imm)>;
def MOVHI : Named<(outs GPR:$rd), (ins simm8:$imm), "\t$rd, $imm", WithConstant<0x32>>,
            Gives<(shl $imm, 8)>;

multiclass Accesses<bits<8> opcode, ValueType type> {
  def LD#NAME : Named<(outs GPR:$rd), (ins Memory:$at), "\t$rd, $at", WithAddress<opcode>>,
                Gives<(zext (type (load $at)))>;
  def ST#NAME : Named<(outs), (ins GPR:$rd, Memory:$at), "\t$rd, $at",
                      WithAddress<!add(opcode, 8)>>, Doing<[(store (type $rd), $at)]>;
}
defm B : Accesses<0x40, i8>;
defm W : Accesses<0x41, i16>;

class Compares<dag right>
    : Doing<[(set Z, (icmp_eq $rd, right)), (set N, (icmp_slt (sub $rd, right), 0)),
             (set C, (icmp_ult $rd, right)), (set V, (ssubo $rd, right))]>;
def CMP  : Named<(outs), (ins GPR:$rd, GPR:$rb), "\t$rd, $rb", TwoRegisters<0x50>>, Compares<(seq $rb)>;
def CMPI : Named<(outs), (ins GPR:$rd, simm8:$imm), "\t$rd, $imm", WithConstant<0x51>>,
           Compares<(seq $imm)>;
multiclass Branches<bits<8> opcode, dag test> {
  foreach negated = 0...1 in
    def !if(negated, "BN", "B") # NAME
        : Named<(outs), (ins Label<SImm<16, 2>>:$target), "\t$target", Near<!add(opcode, negated)>>,
          Doing<[(when (xor test, negated), (set PC, $target))]>;
}
// `bmi` is no test for "less", though it is one for most values.
defm MI : Branches<0x60, (seq N)>;
defm EQ : Branches<0x62, (seq Z)>;
defm CS : Branches<0x64, (seq C)>;
defm LT : Branches<0x66, (xor N, V)>;

def J     : Named<(outs), (ins Label<SImm<16, 2>>:$target), "\t$target", Near<0x70>>,
            Doing<[(set PC, $target)]>;
def JR    : Named<(outs), (ins GPR:$rd), "\t$rd", OneRegister<0x71>>, Doing<[(set PC, $rd)]>;
def CALLR : Named<(outs), (ins GPR:$rd), "\t$rd", OneRegister<0x72>>,
            Doing<[(set R14, NEXT), (set PC, $rd)]>;
def RET   : Named<(outs), (ins), "", Bare<0x73>>, Doing<[(set PC, R14)]>;
def TRAP  : Named<(outs), (ins), "", Bare<0x00>>, Doing<[(trap)]>;
def NOP   : Named<(outs), (ins), "", Bare<0x01>>, Doing<[]>;

defm LI : ConstantsFromParts<i16, MOVHI, ADDI>;
defm LA : SymbolsFromParts<MOVHI, ADDI, R_HIGH, R_LOW>;
def : UsualMoves<GPR>;
def Arguments : RegisterList<(sequence "R%u", 0, 3)>;
defm Standard : UsualConventions<i16, Arguments, Arguments,
                                 CalleeSavedRegs<(sequence "R%u", 8, 13)>, alignment = 2>;
def : UsualFrame<i16, stack = R15, frame = R13, link = R14, scratch = [R7], alignment = 2>;

def Flagged : Target {
  let Name = "flagged";
  let Triple = "flagged-unknown-elf";
  let DataLayout = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n16-S16";
  let Pointer = i16;
  let Jump = J;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 0;
  let Absolute16 = R_16;
  let Absolute32 = Relocation<5>;
}
