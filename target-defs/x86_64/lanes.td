// Patterns for the instructions of `sse.td` and `avx.td`. Most serve 128 and 256 bits alike, since
// a wide instruction does to each half what the narrow one does. `wide.td` has the others.

// The types of twice the length.
class Twice<Types narrow> {
  defvar members = !if(!isa<TypeSet>(narrow), !cast<TypeSet>(narrow).Members, [narrow]);
  Types All = TypeSet<!foreach(type, members,
                               !cond(!eq(type, v16i8): v32i8, !eq(type, v8i16): v16i16,
                                     !eq(type, v4i32): v8i32, !eq(type, v2i64): v4i64,
                                     !eq(type, v4f32): v8f32, !eq(type, v2f64): v4f64))>;
}

// An operation that is one instruction, with these inputs, at both lengths.
multiclass Binaries<Operation op, Types type, Instruction inst> {
  def : Pat<(op type:$a, $b), (inst $a, $b)>;
  def : Pat<(op Twice<type>.All:$a, $b), (Y<inst>.Inst $a, $b)>;
}
multiclass Unaries<Operation op, Types type, Instruction inst> {
  def : Pat<(op type:$a), (inst $a)>;
  def : Pat<(op Twice<type>.All:$a), (Y<inst>.Inst $a)>;
}

//===--- Arithmetic ---===//

defm : Binaries<smin,       v16i8, PMINSBr>;
defm : Binaries<smin,       v4i32, PMINSDr>;
defm : Binaries<umin,       v8i16, PMINUWr>;
defm : Binaries<umin,       v4i32, PMINUDr>;
defm : Binaries<smax,       v16i8, PMAXSBr>;
defm : Binaries<smax,       v4i32, PMAXSDr>;
defm : Binaries<umax,       v8i16, PMAXUWr>;
defm : Binaries<umax,       v4i32, PMAXUDr>;
defm : Binaries<mul,        v4i32, PMULLDr>;
defm : Binaries<lanes_eq,   v2i64, PCMPEQQr>;
defm : Binaries<lanes_sgt,  v2i64, PCMPGTQr>;
defm : Binaries<pick_bytes, v16i8, PSHUFBr>;
defm : Unaries<abs, v16i8, PABSBr>;
defm : Unaries<abs, v8i16, PABSWr>;
defm : Unaries<abs, v4i32, PABSDr>;

multiclass ByLanes<Operation op, ValueType type, string name> {
  def : Pat<(op type:$a, $b), (!cast<Instruction>(name # "_X") $a, $b)>;
  def : Pat<(op Twice<type>.All:$a, $b), (!cast<Instruction>(name # "_Y") $a, $b)>;
}
defm : ByLanes<shl,  v4i32, "VPSLLVD">;
defm : ByLanes<shl,  v2i64, "VPSLLVQ">;
defm : ByLanes<lshr, v4i32, "VPSRLVD">;
defm : ByLanes<lshr, v2i64, "VPSRLVQ">;
defm : ByLanes<ashr, v4i32, "VPSRAVD">;

// SSE2 shifts all lanes by the low 64 bits of a vector. Counts that differ take a shift each.
multiclass ByOneCount<Operation op, Instruction dwords> {
  def : Pat<(op v4i32:$a, (splat $n)), (dwords $a, (MOVD_TO $n))>;
  def : Pat<(op v4i32:$a, $b),
            (SHUFPS (PUNPCKLQDQ (dwords $a, (PUNPCKLDQ $b, (VZERO):$zero)),
                                (dwords $a, (PSRLQ $b, 32))),
                    (PUNPCKHQDQ (dwords $a, (PUNPCKHDQ $b, $zero)), (dwords $a, (PSRLDQ $b, 12))),
                    0xcc)>;
}
defm : ByOneCount<shl,  PSLLDr>;
defm : ByOneCount<lshr, PSRLDr>;
defm : ByOneCount<ashr, PSRADr>;
foreach o = [Operator<shl, "PSLLQr">, Operator<lshr, "PSRLQr">] in {
  defvar inst = !cast<Instruction>(o.Name);
  def : Pat<(o.Op v2i64:$a, (splat $n)), (inst $a, (MOVQ_TO $n))>;
  def : Pat<(o.Op v2i64:$a, $b), (MOVSDrr (inst $a, (PSHUFD $b, 0xee)), (inst $a, $b))>;
}

// The form of an instruction for a length, which is "" or "_Y".
class At256<Instruction inst, string length> {
  Instruction Inst = !cast<Instruction>(!cast<string>(inst) # length);
}

multiclass Quadwords<ValueType type, string y> {
  defvar right = At256<PSRLQ, y>.Inst;
  defvar product = At256<PMULUDQ, y>.Inst;
  // The shifted sign is subtracted where it was set, and so spreads.
  defvar sign = (right (At256<PSLLQ, y>.Inst (At256<VONES, y>.Inst), 63), $n);
  def : Pat<(lanes_ashr type:$a, Imm<1, 63>:$n),
            (At256<PSUBQ, y>.Inst (At256<PXOR, y>.Inst (right $a, $n), sign:$sign), $sign)>;

  // Products of 32 bits by 32, as the optimiser leaves them.
  defvar low = (and type:$a, 0xffffffff);
  def : Pat<(mul low, (and $b, 0xffffffff)), (product $a, $b)>;
  def : Pat<(mul low, (lanes_lshr $b, 32)), (product $a, (right $b, 32))>;
  def : Pat<(mul (lanes_lshr type:$a, 32), (lanes_lshr $b, 32)),
            (product (right $a, 32), (right $b, 32))>;
  def : Pat<(mul (lanes_ashr (lanes_shl type:$a, 32), 32), (lanes_ashr (lanes_shl $b, 32), 32)),
            (At256<PMULDQr, y>.Inst $a, $b)>;
}
defm : Quadwords<v2i64, "">;
defm : Quadwords<v4i64, "_Y">;

// Full products of one half's lanes. `twice` is the selector that has each of those lanes twice.
multiclass LongProducts<Operation signed, Operation unsigned, Instruction zipWords,
                        Instruction zipDwords, int twice> {
  def : Pat<(v4i32 (signed v8i16:$a, $b)), (zipWords (PMULLW $a, $b), (PMULHW $a, $b))>;
  def : Pat<(v4i32 (unsigned v8i16:$a, $b)), (zipWords (PMULLW $a, $b), (PMULHUW $a, $b))>;

  defvar first = (v4i32 (signed v8i16:$a, $b));
  defvar second = (signed v8i16:$c, $d);
  defvar both = (PMADDWD (zipWords $a, $c), (zipWords $b, $d));
  def : Pat<(add first, second), both>;
  let Priority = 1 in def : Pat<(add (add $sum, first), second), (PADDD both, $sum)>;

  defvar product = (PMULUDQ (PSHUFD $a, twice), (PSHUFD $b, twice));
  def : Pat<(v2i64 (unsigned v4i32:$a, $b)), product>;
  def : Pat<(v2i64 (signed v4i32:$a, $b)), (PMULDQr (PSHUFD $a, twice), (PSHUFD $b, twice))>;
  // Without that instruction, a negative factor has added the other to the upper half.
  defvar excess = (PADDD (PAND (PSRAD $a, 31), $b), (PAND (PSRAD $b, 31), $a));
  def : Pat<(v2i64 (signed v4i32:$a, $b)), (PSUBQ product, (zipDwords (VZERO), excess))>;
}
defm : LongProducts<smul_low,  umul_low,  PUNPCKLWD, PUNPCKLDQ, 0x50>;
defm : LongProducts<smul_high, umul_high, PUNPCKHWD, PUNPCKHDQ, 0xfa>;

// Bit 3 keeps a result that differs from its input from counting as inexact.
class Rounding<Operation op, int mode> {
  Operation Op = op;
  int Mode = mode;
}
foreach r = [Rounding<roundeven, 8>, Rounding<floor, 9>, Rounding<ceil, 10>, Rounding<ftrunc, 11>,
             Rounding<rint, 4>, Rounding<nearbyint, 12>] in {
  def : Pat<(f32 (r.Op f32:$a)), (ROUNDSSr $a, r.Mode, $a)>;
  def : Pat<(f64 (r.Op f64:$a)), (ROUNDSDr $a, r.Mode, $a)>;
  def : Pat<(r.Op v4f32:$a), (ROUNDPSr r.Mode, $a)>;
  def : Pat<(r.Op v2f64:$a), (ROUNDPDr r.Mode, $a)>;
  def : Pat<(r.Op v8f32:$a), (ROUNDPSr_Y r.Mode, $a)>;
  def : Pat<(r.Op v4f64:$a), (ROUNDPDr_Y r.Mode, $a)>;
}

//===--- Conversions ---===//

multiclass Lengthens<Operation op, ValueType from, ValueType to, Instruction inst> {
  def : Pat<(to (op from:$a)), (inst $a)>;
  def : Pat<(Twice<to>.All (op from:$a)), (Y<inst>.Inst $a)>;
}
foreach lanes = widenings in
foreach o = [Operator<sext_low, "PMOVSX">, Operator<zext_low, "PMOVZX">] in
  defm : Lengthens<o.Op, Lanes<!substr(lanes, 0, 1)>.Type, Lanes<!substr(lanes, 1)>.Type,
                   !cast<Instruction>(o.Name # lanes # "r")>;
defm : Lengthens<fpext_low,  v4f32, v2f64, CVTPS2PDr>;
defm : Lengthens<sitofp_low, v4i32, v2f64, CVTDQ2PDr>;

multiclass FromDoubles<Operation op, ValueType to, Instruction inst> {
  def : Pat<(to (op v2f64:$a)), (inst $a)>;
  def : Pat<(to (op v4f64:$a)), (Y<inst>.Inst $a)>;
}
defm : FromDoubles<fptrunc_low, v4f32, CVTPD2PSr>;
defm : FromDoubles<fptosi_low,  v4i32, CVTTPD2DQr>;

def : Pat<(v4f32 (fpext_low v8i16:$a)), (VCVTPH2PS_X $a)>;
def : Pat<(v8f32 (fpext_low v8i16:$a)), (VCVTPH2PS_Y $a)>;

// No class holds a `half`, so its bits come in a general register. Mode 4 is that of MXCSR.
def from_half : Intrinsic<"llvm.convert.from.fp16.f32", f32, [i16]> {
  let Means = (fpext (f16 (bitcast $a)));
}
def to_half : Intrinsic<"llvm.convert.to.fp16.f32", i16, [f32]> {
  let Means = (bitcast (f16 (fptrunc $a)));
}
def : Pat<(from_half $a), (AS_SCALAR (VCVTPH2PS_X (MOVD_TO (MOVZX16_32rr $a))))>;
def : Pat<(to_half $a), (MOVD_FROM (VCVTPS2PH_X (AS_VECTOR $a), 4))>;
def : Expand<(f32 (fpext f16:$a)), (from_half (i16 (bitcast $a)))>, Requires<[HasF16C]>;
def : Expand<(f16 (fptrunc f32:$a)), (bitcast (to_half $a))>, Requires<[HasF16C]>;

//===--- Shuffles ---===//

def rest_of_16 : Transform<[{ 16 - value }]>;
def upper_places : Transform<[{ value >> 16 }]>;

multiclass Rearranging<string y, ValueType bytes, ValueType words> {
  defvar down = At256<PSRLDQ, y>.Inst;
  defvar up = At256<PSLLDQ, y>.Inst;
  defvar count = Imm<1, 15>;
  def : Pat<(slide bytes:$low, $high, count:$n), (At256<PALIGNRr, y>.Inst $high, $n, $low)>;
  def : Pat<(slide bytes:$low, 0, count:$n), (down $low, $n)>;
  def : Pat<(slide 0, bytes:$high, count:$n), (up $high, (rest_of_16 $n))>;

  def : Pat<(blend_bytes bytes:$mask, $yes, $no), (At256<PBLENDVB, y>.Inst $no, $yes, $mask)>;

  def : Pat<(shuffle words:$a, ?, Picks<0x76543333, 0xffffcccc, 0x76540000>:$m),
            (At256<PSHUFLW, y>.Inst $a, (four_places $m))>;
  let Priority = 1 in
    def : Pat<(shuffle words:$a, ?, Picks<0x77773210, 0xccccffff, 0x44443210>:$m),
              (At256<PSHUFHW, y>.Inst $a, (four_places (upper_places $m)))>;
}
defm : Rearranging<"", v16i8, v8i16>;
defm : Rearranging<"_Y", v32i8, v16i16>;
def : Pat<(slide v16i8:$low, $high, Imm<1, 15>:$n),
          (POR (PSRLDQ $low, $n), (PSLLDQ $high, (rest_of_16 $n)))>;

def : Pat<(blend_lanes v8i16:$a, $b, UImm<8>:$bits), (PBLENDWr $a, $bits, $b)>;
def : Pat<(blend_lanes four_lanes:$a, $b, UImm<4>:$bits), (BLENDPSr $a, $bits, $b)>;
def : Pat<(blend_lanes two_lanes:$a, $b, UImm<2>:$bits), (BLENDPDr $a, $bits, $b)>;
def : Pat<(blend_lanes v4i32:$a, $b, UImm<4>:$bits), (VPBLENDD_X $a, $b, $bits)>;

//===--- Single lanes ---===//

def : Pat<(i8 (extractelement v16i8:$a, UImm<4>:$i)), (PEXTRB $a, $i)>;
def : Pat<(i32 (extractelement v4i32:$a, Imm<1, 3>:$i)), (PEXTRD $a, $i)>;
def : Pat<(i64 (extractelement v2i64:$a, 1)), (PEXTRQ $a, 1)>;
def : Pat<(insertelement v16i8:$a, i8:$x, UImm<4>:$i), (PINSRB $a, $x, $i)>;
def : Pat<(insertelement v4i32:$a, i32:$x, Imm<1, 3>:$i), (PINSRD $a, $x, $i)>;
def : Pat<(insertelement v2i64:$a, i64:$x, 1), (PINSRQ $a, $x, 1)>;
def into_lane : Transform<[{ value << 4 }]>;
def : Pat<(insertelement v4f32:$a, f32:$x, Imm<1, 3>:$i),
          (INSERTPSr $a, (into_lane $i), (AS_VECTOR $x))>;

// It reads a scalar where that is, which saves a copy if it lives on.
def ZIP_SCALAR : Macro<(outs VR:$dst), (ins VR:$old, FPR:$x), [Always<[(UNPCKLPSr $dst, $x)]>]> {
  let Constraints = "$dst = $old";
}
def : Pat<(insertelement (insertelement (v4f32 0), f32:$x, 0), $y, 1),
          (PUNPCKLQDQ (ZIP_SCALAR (AS_VECTOR $x), $y), (VZERO))>;

def : Pat<(v16i8 (splat i8:$x)), (PSHUFBr (MOVD_TO $x), (VZERO))>;

// `enter` takes a scalar to the low lane. `lengths` are those that the instruction has.
multiclass Splats<ValueType vector, ValueType lane, Instruction enter, string name,
                  list<string> lengths = ["_X", "_Y"]> {
  foreach length = lengths in {
    defvar type = !if(!eq(length, "_X"), vector, Twice<vector>.All);
    defvar inst = !cast<Instruction>(name # length);
    def : Pat<(type (splat lane:$x)), (inst (enter $x))>;
    def : Pat<(type (splat (lane loaded))), (!cast<Instruction>(name # length # "m") $address)>;
    def : Pat<(type (splat (extractelement vector:$a, 0))), (inst $a)>;
  }
}
defm : Splats<v16i8, i8,  MOVD_TO,   "VPBROADCASTB">;
defm : Splats<v8i16, i16, MOVD_TO,   "VPBROADCASTW">;
defm : Splats<v4i32, i32, MOVD_TO,   "VPBROADCASTD">;
defm : Splats<v2i64, i64, MOVQ_TO,   "VPBROADCASTQ">;
defm : Splats<v4f32, f32, AS_VECTOR, "VBROADCASTSS">;
defm : Splats<v2f64, f64, AS_VECTOR, "VBROADCASTSD", ["_Y"]>;
