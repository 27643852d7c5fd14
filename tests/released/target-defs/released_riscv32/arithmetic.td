// Arithmetic and conversions. An `i8` or an `i16` may have anything in its upper bits, and an `i1`
// is 0 or 1. The prelude widens the narrow operations that are left out here.

class Binop<Operation op, Types types, Instruction inst> : Pat<(op types:$a, $b), (inst $a, $b)>;
multiclass BinopOrImmediate<Operation op, Types types, Instruction inst, Imm range,
                            Instruction withImmediate> {
  def : Binop<op, types, inst>;
  def : Pat<(op types:$a, range:$b), (withImmediate $a, $b)>;
}

defm : BinopOrImmediate<add, word, ADD, simm12, ADDI>;
defm : BinopOrImmediate<and, scalar, AND, simm12, ANDI>;
defm : BinopOrImmediate<or, scalar, OR, simm12, ORI>;
defm : BinopOrImmediate<xor, scalar, XOR, simm12, XORI>;
defm : BinopOrImmediate<shl, word, SLL, uimm5, SLLI>;
defm : BinopOrImmediate<lshr, i32, SRL, uimm5, SRLI>;
defm : BinopOrImmediate<ashr, i32, SRA, uimm5, SRAI>;
def : Binop<sub, word, SUB>;
def : Binop<mul, word, MUL>;
def : Binop<smulh, i32, MULH>;
def : Binop<umulh, i32, MULHU>;
def : Binop<sdiv, i32, DIV>;
def : Binop<udiv, i32, DIVU>;
def : Binop<srem, i32, REM>;
def : Binop<urem, i32, REMU>;

class Extension<UpperBits kind, list<dag> body>
    : Macro<(outs GPR:$rd), (ins GPR:$rs1), [Always<body>]> { let Upper = kind; }
def ZEXT_B : Extension<ZeroExtends<8>,  [(ANDI $rd, $rs1, 255)]>;
def ZEXT_H : Extension<ZeroExtends<16>, [(SLLI $rd, $rs1, 16), (SRLI $rd, $rd, 16)]>;
def SEXT_B : Extension<SignExtends<8>,  [(SLLI $rd, $rs1, 24), (SRAI $rd, $rd, 24)]>;
def SEXT_H : Extension<SignExtends<16>, [(SLLI $rd, $rs1, 16), (SRAI $rd, $rd, 16)]>;

def : Pat<(word (zext i8:$a)), (ZEXT_B $a)>;
def : Pat<(word (sext i8:$a)), (SEXT_B $a)>;
def : Pat<(i32 (zext i16:$a)), (ZEXT_H $a)>;
def : Pat<(i32 (sext i16:$a)), (SEXT_H $a)>;
def : Pat<(i1 (trunc word:$a)), (ANDI $a, 1)>;
// These need no instruction.
def : Pat<(word (trunc word:$a)), (seq $a)>;
def : Pat<(word (zext i1:$a)), (seq $a)>;

// The prelude derives the other comparisons, and the carries of `i64`, from these.
defm : BinopOrImmediate<icmp_slt, i32, SLT, simm12, SLTI>;
defm : BinopOrImmediate<icmp_ult, i32, SLTU, simm12, SLTIU>;
