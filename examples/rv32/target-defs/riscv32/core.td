// The families of instructions, and the few that a frame is made of.

class Named<dag results, dag inputs, string operands, Encoding format>
    : Instruction<results, inputs, !tolower(NAME) # operands, [format]>;
class Arithmetic<bits<7> funct7, bits<3> funct3>
    : Named<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "\t$rd, $rs1, $rs2", RType<funct7, funct3>>;
class Immediate<Imm range, Encoding format>
    : Named<(outs GPR:$rd), (ins GPR:$rs1, range:$imm), "\t$rd, $rs1, $imm", format>;
class Upper<bits<7> opcode>
    : Named<(outs GPR:$rd), (ins uimm20:$imm), "\t$rd, $imm", UType<opcode>>;
class Load<Encoding format> : Named<(outs GPR:$rd), (ins Memory:$at), "\t$rd, $at", format>;
class Store<bits<3> funct3>
    : Named<(outs), (ins GPR:$rs2, Memory:$at), "\t$rs2, $at", SType<funct3>>;
class Plain<bits<32> word> : Named<(outs), (ins), "", Fixed<word>>;

// `Gives` and `Doing` say what an instruction does, which makes it the pattern for that.
def ADD  : Arithmetic<0b0000000, 0b000>, Gives<(add $rs1, $rs2)>;
def ADDI : Immediate<simm12, IType<0b000>>, Gives<(add $rs1, $imm)>;
def LUI  : Upper<0b0110111>, Gives<(shl $imm, 12)>;
def LW   : Load<LoadType<0b010>>, Gives<(load $at)>;
def SW   : Store<0b010>, Doing<[(store $rs2, $at)]>;
def JALR : Load<LoadType<0b000, 0b1100111>>, Doing<[(set $rd, NEXT), (set PC, (and $at, -2))]>;
def JAL  : Named<(outs GPR:$rd), (ins Label<SImm<20, 1>>:$target), "\t$rd, $target", JType<>>,
           Doing<[(set $rd, NEXT), (set PC, $target)]>;
def J    : Named<(outs), JAL.Ins, "\t$target", With<(derive (seq ZERO):$rd), JType<>>>,
           Doing<[(set PC, $target)]> { let AliasOf = JAL; }
def NOP  : Plain<0x00000013>, Doing<[]> { let AliasOf = ADDI; }
def ECALL : Plain<0x00000073>, Doing<[(trap)]>;

defm LI : ConstantsFromParts<i32, LUI, ADDI>;
