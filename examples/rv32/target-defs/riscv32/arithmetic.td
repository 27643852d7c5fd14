// Conversions. An `i8` or an `i16` may have anything in its upper bits, and an `i1` is 0 or 1.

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
