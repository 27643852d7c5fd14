// Integer and predicate instructions. In a name, `I` marks an immediate, `64` pairs, and `P`
// predicates.

def NOP : Op<"nop", Opcode<0b01111111000>>, Doing<[]>;

// Transfers and constants

def TFR        : Op<"Rd = Rs",                DS<0b01110000011>>, Gives<(seq $s)>;
def TFR_FROM_P : Op<"Rd = Ps",                DS<0b10001001010>>, Gives<(zext $s)>;
def TFR_TO_P   : Op<"Pd = Rs",                DS<0b10000101010>>, Gives<(seq $s)>;
def TFR_UGP    : Op<"Rd = ugp",               D<0b01101010000, 10>>, Gives<(seq UGP)>;
def COMBINE    : Op<"Rdd = combine(Rs,Rt)",   DST<0b11110101000, 0b000>>, Gives<(join $s, $t)>;
def COMBINE_IR : ExtendableOp<"Rdd = combine(##imm,Rs)", s8, DSI8<0b01110011001, 1>>,
                 Gives<(join (i32 $imm), $s)>;
def COMBINE_RI : ExtendableOp<"Rdd = combine(Rs,##imm)", s8, DSI8<0b01110011000, 1>>,
                 Gives<(join $s, (i32 $imm))>;
def TFRI       : ExtendableOp<"Rd = ##imm", s16, DI16<0b01111000000>>,
                 Gives<(seq $imm)>;

// Either half of a constant pair can be extended, but not both.
def CombineExtendedLow : D<0b01111100100> {
  bits<8> second;  bits<6> slice;
  let Inst{20...16} = slice{5...1};
  let Inst{13...5} = {slice{0}, second};
}
def COMBINE_II : Instruction<(outs DoubleRegs:$d), (ins s32:$high, s32:$low),
                             "$d = combine(#$high,##$low)", [
  If<(when s8:$low),
     With<(derive (seq $low):$second), MaybeExtended<"high", s8, DII<0b01111100000>>>>,
  If<(when s8:$high), With<(derive (seq $high):$second), Extended<"low", CombineExtendedLow>>>,
]>, Gives<(join (i32 $high), (i32 $low))> {
  let Aliases = [Syntax<(when s8:$high, s8:$low), "$d = combine(#$high,#$low)">,
                 Syntax<(when s8:$low), "$d = combine(##$high,#$low)">];
  let Expansion = [Always<[(TFRI (part $d, 0), $low), (TFRI (part $d, 1), $high)]>];
  let Parses = 0;
  let Decodes = 0;
}

def MOVE : Macro<(outs IntRegs:$d), (ins IntRegs:$s),
                 [Case<(same $d, $s), []>, Always<[(TFR $d, $s)]>]>;
def LOW : Macro<(outs IntRegs:$d), (ins DoubleRegs:$s), [Always<[(MOVE $d, (part $s, 0))]>]>;
def HIGH : Macro<(outs IntRegs:$d), (ins DoubleRegs:$s), [Always<[(MOVE $d, (part $s, 1))]>]>;

// Arithmetic

def ADD     : Op<"Rd = add(Rs,Rt)",         DST<0b11110011000, 0b000>>, Applies<add>;
def SUB     : Op<"Rd = sub(Rt,Rs)",         DST<0b11110011001, 0b000>>, AppliesReversed<sub>;
def ADD_SAT : Op<"Rd = add(Rs,Rt):sat",     DST<0b11110110010, 0b000>>,
              Saturates<(sadd_sat $s, $t), (saddo $s, $t)>;
def SUB_SAT : Op<"Rd = sub(Rt,Rs):sat",     DST<0b11110110110, 0b000>>,
              Saturates<(ssub_sat $t, $s), (ssubo $t, $s)>;
def MIN     : Op<"Rd = min(Rt,Rs)",         DST<0b11010101101, 0b000>>, AppliesReversed<smin>;
def MINU    : Op<"Rd = minu(Rt,Rs)",        DST<0b11010101101, 0b100>>, AppliesReversed<umin>;
def MAX     : Op<"Rd = max(Rs,Rt)",         DST<0b11010101110, 0b000>>, Applies<smax>;
def MAXU    : Op<"Rd = maxu(Rs,Rt)",        DST<0b11010101110, 0b100>>, Applies<umax>;
def ABS     : Op<"Rd = abs(Rs)",            DS<0b10001100100, 0b100>>, Gives<(abs $s)>;
def ADDASL  : Op<"Rd = addasl(Rt,Rs,#u3)",  DSScale<0b11000100000>>,
              Gives<(add $t, (shl $s, $imm))>;
def ADD_ADD : Op<"Rx += add(Rs,Rt)",        DST<0b11101111000, 0b001>>, Updates<add, (add $s, $t)>;
def SUB_ADD : Op<"Rx -= add(Rs,Rt)",        DST<0b11101111100, 0b001>>, Updates<sub, (add $s, $t)>;
def ADDI     : ExtendableOp<"Rd = add(Rs,##imm)",         s16, DSI16<0b1011>>, WithConstant<add>;
def SUBI     : ExtendableOp<"Rd = sub(##imm,Rs)",         s10, DSI10<0b01110110010>>,
               Gives<(sub $imm, $s)>;
def ADD_ADDI : ExtendableOp<"Rd = add(Rs,add(Ru,##imm))", s6,  DSUI6<0b11011011000>>,
               Gives<(add $s, (add $u, $imm))>;
def ADD_SUBI : ExtendableOp<"Rd = add(Rs,sub(##imm,Ru))", s6,  DSUI6<0b11011011100>>,
               Gives<(add $s, (sub $imm, $u))>;

def ADD64  : Op<"Rdd = add(Rss,Rtt)",       DST<0b11010011000, 0b111>>, Applies<add>;
def SUB64  : Op<"Rdd = sub(Rtt,Rss)",       DST<0b11010011001, 0b111>>, AppliesReversed<sub>;
def MIN64  : Op<"Rdd = min(Rtt,Rss)",       DST<0b11010011101, 0b110>>, AppliesReversed<smin>;
def MINU64 : Op<"Rdd = minu(Rtt,Rss)",      DST<0b11010011101, 0b111>>, AppliesReversed<umin>;
def MAX64  : Op<"Rdd = max(Rss,Rtt)",       DST<0b11010011110, 0b100>>, Applies<smax>;
def MAXU64 : Op<"Rdd = maxu(Rss,Rtt)",      DST<0b11010011110, 0b101>>, Applies<umax>;
def NEG64  : Op<"Rdd = neg(Rss)",           DS<0b10000000100, 0b101>>, Gives<(sub 0, $s)>;
def ABS64  : Op<"Rdd = abs(Rss)",           DS<0b10000000100, 0b110>>, Gives<(abs $s)>;

// Multiplication. `mpyi` gives the low word of the product; `mpy` the high word, or all of it.

defvar signedProduct = (mul (sext $s), (sext $t));
defvar unsignedProduct = (mul (zext $s), (zext $t));

def MPY         : Op<"Rd = mpyi(Rs,Rt)",    DST<0b11101101000, 0b000>>, Applies<mul>;
def MPY_HIGH    : Op<"Rd = mpy(Rs,Rt)",     DST<0b11101101000, 0b001>>, Applies<smulh>;
def MPYU_HIGH   : Op<"Rd = mpyu(Rs,Rt)",    DST<0b11101101010, 0b001>>, Applies<umulh>;
def MPY_WIDE    : Op<"Rdd = mpy(Rs,Rt)",    DST<0b11100101000, 0b000>>, Gives<signedProduct>;
def MPYU_WIDE   : Op<"Rdd = mpyu(Rs,Rt)",   DST<0b11100101010, 0b000>>, Gives<unsignedProduct>;
def ADD_MPY     : Op<"Rx += mpyi(Rs,Rt)",   DST<0b11101111000, 0b000>>, Updates<add, (mul $s, $t)>;
def SUB_MPY     : Op<"Rx -= mpyi(Rs,Rt)",   DST<0b11101111100, 0b000>>, Updates<sub, (mul $s, $t)>;
def ADD_MPY_WIDE  : Op<"Rxx += mpy(Rs,Rt)",  DST<0b11100111000, 0b000>>,
                    Updates<add, signedProduct>;
def ADD_MPYU_WIDE : Op<"Rxx += mpyu(Rs,Rt)", DST<0b11100111010, 0b000>>,
                    Updates<add, unsignedProduct>;
def MPYI        : ExtendableOp<"Rd = +mpyi(Rs,##imm)",        u8, DSI8<0b11100000000>>,
                  WithConstant<mul>;
def ADD_MPYI    : ExtendableOp<"Rd = add(Ru,mpyi(Rs,##imm))", u6, DSUI6<0b11011111100>>,
                  Gives<(add $u, (mul $s, $imm))>;

let EarlyResult = 1 in
def MPY64 : Macro<(outs DoubleRegs:$d), (ins DoubleRegs:$s, DoubleRegs:$t),
                  [Always<[(MPYU_WIDE $d, (part $s, 0), (part $t, 0)),
                           (ADD_MPY (part $d, 1), (part $s, 0), (part $t, 1)),
                           (ADD_MPY (part $d, 1), (part $s, 1), (part $t, 0))]>]>;

// Logic

def AND  : Op<"Rd = and(Rs,Rt)",          DST<0b11110001000, 0b000>>, Applies<and>;
def ANDI : ExtendableOp<"Rd = and(Rs,##imm)", s10, DSI10<0b01110110000>>, WithConstant<and>;
def OR   : Op<"Rd = or(Rs,Rt)",           DST<0b11110001001, 0b000>>, Applies<or>;
def XOR  : Op<"Rd = xor(Rs,Rt)",          DST<0b11110001011, 0b000>>, Applies<xor>;
def ORI  : ExtendableOp<"Rd = or(Rs,##imm)", s10, DSI10<0b01110110100>>, WithConstant<or>;
def ANDN    : Op<"Rd = and(Rt,~Rs)",        DST<0b11110001100, 0b000>>, AppliesToInverse<and>;
def ORN     : Op<"Rd = or(Rt,~Rs)",         DST<0b11110001101, 0b000>>, AppliesToInverse<or>;
def OR_AND  : Op<"Rx |= and(Rs,Rt)",        DST<0b11101111010, 0b011>>, Updates<or, (and $s, $t)>;
def OR_OR   : Op<"Rx |= or(Rs,Rt)",         DST<0b11101111110, 0b000>>, Updates<or, (or $s, $t)>;
def XOR_XOR : Op<"Rx ^= xor(Rs,Rt)",        DST<0b11101111100, 0b011>>, Updates<xor, (xor $s, $t)>;
def OR_ANDI : ExtendableOp<"Rx |= and(Rs,##imm)", s10, DSI10<0b11011010000>>,
              Updates<or, (and $s, $imm)>;

def AND64  : Op<"Rdd = and(Rss,Rtt)",       DST<0b11010011111, 0b000>>, Applies<and>;
def ANDN64 : Op<"Rdd = and(Rtt,~Rss)",      DST<0b11010011111, 0b001>>, AppliesToInverse<and>;
def OR64   : Op<"Rdd = or(Rss,Rtt)",        DST<0b11010011111, 0b010>>, Applies<or>;
def ORN64  : Op<"Rdd = or(Rtt,~Rss)",       DST<0b11010011111, 0b011>>, AppliesToInverse<or>;
def XOR64  : Op<"Rdd = xor(Rss,Rtt)",       DST<0b11010011111, 0b100>>, Applies<xor>;
def NOT64  : Op<"Rdd = not(Rss)",           DS<0b10000000100, 0b100>>, Gives<(xor $s, -1)>;

def ANDP  : Op<"Pd = and(Pt,Ps)",           DST<0b01101011000, 0b000>>, AppliesReversed<and>;
def ORP   : Op<"Pd = or(Pt,Ps)",            DST<0b01101011001, 0b000>>, AppliesReversed<or>;
def XORP  : Op<"Pd = xor(Ps,Pt)",           DST<0b01101011010, 0b000>>, Applies<xor>;
def ANDNP : Op<"Pd = and(Pt,!Ps)",          DST<0b01101011011, 0b000>>, AppliesToInverse<and>;
def ORNP  : Op<"Pd = or(Pt,!Ps)",           DST<0b01101011111, 0b000>>, AppliesToInverse<or>;
def NOTP  : Op<"Pd = not(Ps)",              DS<0b01101011110>>, Gives<(xor $s, -1)>;

// Extensions and bits

def SXTB : Op<"Rd = sxtb(Rs)", DS<0b01110000101>>,
           Gives<(sext (i8 $s))>;
def SXTH : Op<"Rd = sxth(Rs)", DS<0b01110000111>>,
           Gives<(sext (i16 $s))>;
def ZXTH : Op<"Rd = zxth(Rs)", DS<0b01110000110>>,
           Gives<(zext (i16 $s))>;
def ZXTB : Macro<(outs IntRegs:$d), (ins IntRegs:$s), [Always<[(ANDI $d, $s, 255)]>]> {
  let Upper = ZeroExtends<8>;
}
def SXTW : Op<"Rdd = sxtw(Rs)", DS<0b10000100010>>, Gives<(sext $s)>;

def SETBITI    : Op<"Rd = setbit(Rs,#u5)",        DSCount<0b10001100110, 0b000>>,
                 Gives<(or $s, (shl 1, $imm))>;
def CLRBITI    : Op<"Rd = clrbit(Rs,#u5)",        DSCount<0b10001100110, 0b001>>,
                 Gives<(and $s, (xor (shl 1, $imm), -1))>;
def TOGGLEBITI : Op<"Rd = togglebit(Rs,#u5)",     DSCount<0b10001100110, 0b010>>,
                 Gives<(xor $s, (shl 1, $imm))>;
def SETBIT     : Op<"Rd = setbit(Rs,Rt)",         DST<0b11000110100, 0b000>>,
                 Gives<(or $s, Shifted<logicalLeft, i32, (seq 1)>.Value)>;
def EXTRACTU   : Op<"Rd = extractu(Rs,#u5,#U5)",  DSField<0b10001101000>>,
                 Gives<(and (lshr $s, $position), (sub (shl 1, $imm), 1))>;
def SWIZ       : Op<"Rd = swiz(Rs)",              DS<0b10001100100, 0b111>>, Gives<(bswap $s)>;
def BREV       : Op<"Rd = brev(Rs)",              DS<0b10001100010, 0b110>>, Gives<(bitreverse $s)>;
def BREV64     : Op<"Rdd = brev(Rss)",            DS<0b10000000110, 0b110>>, Gives<(bitreverse $s)>;
let Upper = ZeroAbove<7> in {
  def CL0        : Op<"Rd = cl0(Rs)",             DS<0b10001100000, 0b101>>, Gives<(ctlz $s)>;
  def CT0        : Op<"Rd = ct0(Rs)",             DS<0b10001100010, 0b100>>, Gives<(cttz $s)>;
  def CL0_64     : Op<"Rd = cl0(Rss)",            DS<0b10001000010, 0b010>>,
                   Gives<(trunc (ctlz $s))>;
  def CT0_64     : Op<"Rd = ct0(Rss)",            DS<0b10001000111, 0b010>>,
                   Gives<(trunc (cttz $s))>;
  def POPCOUNT64 : Op<"Rd = popcount(Rss)",       DS<0b10001000011, 0b011>>,
                   Gives<(trunc (ctpop $s))>;
}

// Shifts. A count in a register is its low seven bits, with a sign.

// A shift by a constant, and one whose result is then added to `Rx`, and so on.
multiclass ShiftByConstant<string name, bits<2> kind> {
  defvar shift = constantShifts[!cast<int>(kind)];
  defvar shifted = (shift $s, $imm);
  def I       : Op<"Rd = "#name#"(Rs,#u5)",       DSCount<0b10001100000, {0, kind}>>,
                Gives<shifted>;
  def I64     : Op<"Rdd = "#name#"(Rss,#u6)",     DSCount<0b10000000000, {0, kind}>>,
                Gives<shifted>;
  def I_SUB   : Op<"Rx -= "#name#"(Rs,#u5)",      DSCount<0b10001110000, {0, kind}>>,
                Updates<sub, shifted>;
  def I_ADD   : Op<"Rx += "#name#"(Rs,#u5)",      DSCount<0b10001110000, {1, kind}>>,
                Updates<add, shifted>;
  def I_OR    : Op<"Rx |= "#name#"(Rs,#u5)",      DSCount<0b10001110010, {1, kind}>>,
                Updates<or, shifted>;
  def I64_ADD : Op<"Rxx += "#name#"(Rss,#u6)",    DSCount<0b10000010000, {1, kind}>>,
                Updates<add, shifted>;
  def I64_OR  : Op<"Rxx |= "#name#"(Rss,#u6)",    DSCount<0b10000010010, {1, kind}>>,
                Updates<or, shifted>;
  if !ne(name, "asr") then {
    def I_XOR   : Op<"Rx ^= "#name#"(Rs,#u5)",    DSCount<0b10001110100, {0, kind}>>,
                  Updates<xor, shifted>;
    def I64_XOR : Op<"Rxx ^= "#name#"(Rss,#u6)",  DSCount<0b10000010100, {0, kind}>>,
                  Updates<xor, shifted>;
  }
}
multiclass Shift<string name, bits<2> kind> : ShiftByConstant<name, kind> {
  def ""  : Op<"Rd = "#name#"(Rs,Rt)",            DST<0b11000110010, {kind, 0}>>,
            Gives<Shifted<kind, i32, (seq $s)>.Value>;
  def _64 : Op<"Rdd = "#name#"(Rss,Rt)",          DST<0b11000011100, {kind, 0}>>,
            Gives<Shifted<kind, i64, (seq $s)>.Value>;
}
defm ASR : Shift<"asr", 0b00>;
defm LSR : Shift<"lsr", 0b01>;
defm ASL : Shift<"asl", 0b10>;
defm ROL : ShiftByConstant<"rol", 0b11>;
foreach shift = [ASR_64, LSR_64, ASL_64] in
  def shift#_BY_PAIR : Macro<(outs DoubleRegs:$d), (ins DoubleRegs:$s, DoubleRegs:$t),
                             [Always<[(shift $d, $s, (part $t, 0))]>]>;
def ASL_OF_CONSTANT : Op<"Rd = lsl(#s6,Rt)",      DTI6<0b11000110100, 0b110>>,
                      Gives<Shifted<logicalLeft, i32, (seq $imm)>.Value>;

// Comparisons and choices

foreach negate = [0, 1] in {
  defvar N = !if(negate, "N", "");
  defvar is = !if(negate, "Pd = !", "Pd = ");
  defvar last = !cast<bit>(negate);
  def N#CMPEQ    : Op<is#"cmp.eq(Rs,Rt)",         PST<0b11110010000, negate>>,
                   Tests<(icmp_eq $s, $t), negate>;
  def N#CMPGT    : Op<is#"cmp.gt(Rs,Rt)",         PST<0b11110010010, negate>>,
                   Tests<(icmp_sgt $s, $t), negate>;
  def N#CMPGTU   : Op<is#"cmp.gtu(Rs,Rt)",        PST<0b11110010011, negate>>,
                   Tests<(icmp_ugt $s, $t), negate>;
  def N#CMPEQI   : ExtendableOp<is#"cmp.eq(Rs,##imm)",  s10, PSI10<0b01110101000, negate>>,
                   Tests<(icmp_eq $s, $imm), negate>;
  def N#CMPGTI   : ExtendableOp<is#"cmp.gt(Rs,##imm)",  s10, PSI10<0b01110101010, negate>>,
                   Tests<(icmp_sgt $s, $imm), negate>;
  def N#CMPGTUI  : ExtendableOp<is#"cmp.gtu(Rs,##imm)", u9,  PSI9<0b01110101100, negate>>,
                   Tests<(icmp_ugt $s, $imm), negate>;
  def N#TSTBITI  : Op<is#"tstbit(Rs,#u5)",        DSCount<{0b1000010100, last}, 0b000>>,
                   Tests<(trunc (lshr $s, $imm)), negate>;
  def N#BITSCLRI : Op<is#"bitsclr(Rs,#u6)",       DSCount<{0b1000010110, last}, 0b000>>,
                   Tests<(icmp_eq (and $s, $imm), 0), negate>;

  // These give 0 or 1 in a general register.
  defvar set = !if(negate, "Rd = !", "Rd = ");
  def N#SETEQ  : Op<set#"cmp.eq(Rs,Rt)",        DST<{0b1111001101, last}, 0b000>>,
                 Counts<(icmp_eq $s, $t), negate>;
  def N#SETEQI : ExtendableOp<set#"cmp.eq(Rs,##imm)", s8, DSI8<{0b0111001101, last}, 1>>,
                 Counts<(icmp_eq $s, $imm), negate>;
}
def CMPEQ64  : Op<"Pd = cmp.eq(Rss,Rtt)",         DST<0b11010010100, 0b000>>, Applies<icmp_eq>;
def CMPGT64  : Op<"Pd = cmp.gt(Rss,Rtt)",         DST<0b11010010100, 0b010>>, Applies<icmp_sgt>;
def CMPGTU64 : Op<"Pd = cmp.gtu(Rss,Rtt)",        DST<0b11010010100, 0b100>>, Applies<icmp_ugt>;

def MUX    : Op<"Rd = mux(Pu,Rs,Rt)",             DSTU<0b11110100000>>, Gives<(select $u, $s, $t)>;
def MUX64  : Op<"Rdd = vmux(Pu,Rss,Rtt)",         DSTU<0b11010001000>>,
             Gives<(lanes 8, i8, (select (lanes 8, i1, $u), $s, $t))>;
def MUX_RI : ExtendableOp<"Rd = mux(Pu,Rs,##imm)",  s8, DSUI8<0b01110011000>>,
             Gives<(select $u, $s, $imm)>;
def MUX_IR : ExtendableOp<"Rd = mux(Pu,##imm,Rs)",  s8, DSUI8<0b01110011100>>,
             Gives<(select $u, $imm, $s)>;
def MUX_II : ExtendableOp<"Rd = mux(Pu,##imm,#S8)", s8, DUII<0b01111010000>>,
             Gives<(select $u, $imm, $second)>;
def ZXTP : Macro<(outs IntRegs:$d), (ins PredRegs:$u), [Always<[(MUX_II $d, $u, 1, 0)]>]> {
  let Upper = ZeroAbove<1>;
}

def TRUTH : Macro<(outs PredRegs:$d), (ins imm:$c),
                  [Case<(when Imm<0, 0>:$c), [(NCMPEQ $d, R29, R29)]>,
                   Always<[(CMPEQ $d, R29, R29)]>]>;
