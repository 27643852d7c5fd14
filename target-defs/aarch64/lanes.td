// NEON on parts of registers: vectors of 64 bits, which are the low lanes of whole ones, single
// lanes, and lanes that change their width.

def : PatternsOf<["lanes.td"]>;

// ---- The low lane alone. Writing a `d` or an `s` register clears the rest of its vector.

class IntoLowLane<dag inputs, dag step> : Macro<(outs VR:$rd), inputs, [Always<[step]>]>;
def LOW_OF_X : IntoLowLane<(ins GPR:$rn), (FMOVDX (part $rd, 0), $rn)>;
def LOW_OF_W : IntoLowLane<(ins GPR:$rn), (FMOVSW (part $rd, 0), $rn)>;
def LOW_OF_D : IntoLowLane<(ins FPR:$rn), (FMOV (part $rd, 0), $rn)>;
def : Pat<(insertelement (v2i64 0), $a, 0), (LOW_OF_X $a)>;
def : Pat<(insertelement (v4i32 0), $a, 0), (LOW_OF_W $a)>;
def : Pat<(insertelement (v2f64 0), $a, 0), (LOW_OF_D $a)>;

multiclass LowLaneInMemory<Instruction loader, Instruction storer, Address mode, list<Lanes> all> {
  def _LOAD : IntoLowLane<(ins mode:$address), (loader (part $rd, 0), $address)>;
  def _STORE : Macro<(outs), (ins VR:$rt, mode:$address),
                     [Always<[(storer (part $rt, 0), $address)]>]>;
  foreach l = all in {
    def : Pat<(insertelement (l.Type 0), (load mode:$address), 0),
              (!cast<Instruction>(NAME#"_LOAD") $address)> { let Priority = 1; }
    def : Pat<(store (extractelement l.Type:$v, 0), mode:$address),
              (!cast<Instruction>(NAME#"_STORE") $v, $address)> { let Priority = 1; }
  }
}
defm LOW_D : LowLaneInMemory<LDRD, STRD, Address64, [Longs2, Doubles2]>;
defm LOW_S : LowLaneInMemory<LDRS, STRS, Address32, [Words4, Singles4]>;

// ---- Any one lane

// `Q:S:size` is the offset of the lane in bytes, but odd for a doubleword.
class LaneAccess<bits<32> opcode, int scale> : Transfer<opcode> {
  bits<4> place;
  defvar offset = Transform<"(value << "#scale#") + "#!if(!eq(scale, 3), 1, 0)>;
  let Derived = (derive (offset $lane):$place);
  let Inst{30} = place{3};
  let Inst{15...14} = !if(!eq(scale, 3), 2, scale);
  let Inst{12...10} = place{2...0};
}
class BetweenLanes<bits<32> opcode, Lanes l> : LaneWord<opcode, l> {
  bits<4> from;
  let Inst{14...11} = !cond(!eq(l.Scale, 0): from, !eq(l.Scale, 1): {from{2...0}, 0},
                            !eq(l.Scale, 2): {from{1...0}, 0b00}, true: {from{0}, 0b000});
}

foreach l = intLanes in {
  defvar lane = "{ $rt."#l.Letter#" }[$lane], [$base]";
  defvar loaded = (l.Element (load $base));
  def LD1R#l.Name : Instruction<(outs VReg:$rt), (ins GPRsp:$base),
                                "ld1r\t{ $rt."#l.Name#" }, [$base]",
                                [Transfer<!or(0x4d40c000, !shl(l.Scale, 10))>]>,
                    Gives<(l.Type (splat loaded))>;
  def LD1#l.Element : Instruction<(outs VReg:$rt), (ins VReg:$old, GPRsp:$base, Lane<l>:$lane),
                                  "ld1\t"#lane, [LaneAccess<0x0d400000, l.Scale>]>,
                      Gives<(l.Type (insertelement $old, loaded, $lane))> {
    let Constraints = "$rt = $old";
  }
  def ST1#l.Element : Instruction<(outs), (ins VReg:$rt, Lane<l>:$lane, GPRsp:$base), "st1\t"#lane,
                                  [LaneAccess<0x0d000000, l.Scale>]>,
                      Doing<[(store (l.Element (extractelement (l.Type $rt), $lane)), $base)]>;
  def INS#l.Name : Instruction<(outs VReg:$rd),
                               (ins VReg:$old, VReg:$rn, Lane<l>:$from, Lane<l>:$lane),
                               "mov\t$rd."#l.Letter#"[$lane], $rn."#l.Letter#"[$from]",
                               [BetweenLanes<0x6e000400, l>]>,
                   OnLanes<l, (insertelement $old, (extractelement (l.Type $rn), $from), $lane)> {
    let Constraints = "$rd = $old";
    let Mnemonics = ["ins"];
    let AliasOf = !cond(!eq(l, Words4): INSf32, !eq(l, Longs2): INSf64, true: ?);
  }
}
foreach l = intLanes # floatLanes in {
  defvar element = "i"#l.Element.Bits;
  def : Pat<(l.Type (splat (load iptr:$p))), (!cast<Instruction>("LD1R"#l.Name) $p)>;
  def : Pat<(insertelement l.Type:$v, (load iptr:$p), Lane<l>:$n),
            (!cast<Instruction>("LD1"#element) $v, $p, $n)>;
  def : Pat<(store (extractelement l.Type:$v, Lane<l>:$n), iptr:$p),
            (!cast<Instruction>("ST1"#element) $v, $n, $p)>;
  def : Pat<(insertelement l.Type:$v, (extractelement l.Type:$w, Lane<l>:$m), Lane<l>:$n),
            (!cast<Instruction>("INS"#l.Name) $v, $w, $m, $n)>;
}

// ---- Products that are added, or have one lane as a factor

foreach l = shortLanes in {
  def MLA#l.Name : Accumulating<"mla", !or(0x4e209400, l.Size), l.Name>,
                   OnLanes<l, (add $old, (mul $rn, $rm))>;
  def MLS#l.Name : Accumulating<"mls", !or(0x6e209400, l.Size), l.Name>,
                   OnLanes<l, (sub $old, (mul $rn, $rm))>;
}

// The number of the lane is `H:L`, or `H` for a doubleword.
class WithLane<bits<32> opcode, Lanes l> : RdRnRm<!or(opcode, l.Size)> {
  bits<2> lane;
  let Inst{11} = !if(!eq(l.Scale, 2), lane{1}, lane{0});
  let Inst{21} = !if(!eq(l.Scale, 2), lane{0}, 0);
}
class TimesLane<string name, int opcode, Lanes l, dag value, dag kept = (ins)>
    : Instruction<(outs VReg:$rd), !con(kept, (ins VReg:$rn, VReg:$rm, Lane<l>:$lane)),
                  name#"\t$rd."#l.Name#", $rn."#l.Name#", $rm."#l.Letter#"[$lane]",
                  [WithLane<opcode, l>]>,
      Doing<[(seq (l.Type (splat (extractelement (l.Type $rm), $lane))):$factor)] #
            OnLanes<l, Rounds<l.Type, value>.Value>.Does> {
  let Constraints = !if(!empty(kept), "", "$rd = $old");
}
foreach l = floatLanes in {
  defvar factor = (splat (extractelement l.Type:$b, Lane<l>:$n));
  def FMLS#l.Name : Accumulating<"fmls", !or(0x4ea0cc00, l.Sz), l.Name>,
                    OnLanes<l, Rounds<l.Type, (fma (fneg $rn), $rm, $old)>.Value>;
  def FMULlane#l.Name : TimesLane<"fmul", 0x4f009000, l, (fmul $rn, $factor)>;
  def FMLAlane#l.Name : TimesLane<"fmla", 0x4f001000, l, (fma $rn, $factor, $old), (ins VReg:$old)>;
  def : Pat<(fmul l.Type:$a, factor), (!cast<Instruction>("FMULlane"#l.Name) $a, $b, $n)>;
  foreach op = [fma, fmuladd] in {
    defvar byLane = (!cast<Instruction>("FMLAlane"#l.Name) $c, $a, $b, $n);
    def : Pat<(op l.Type:$a, factor, $c), byLane>;
    def : Pat<(op factor, l.Type:$a, $c), byLane>;
    def : Pat<(op (fneg l.Type:$a), $b, $c), (!cast<Instruction>("FMLS"#l.Name) $c, $a, $b)>;
  }
}

// ---- Masks, and shifts that are added

def ORN16b : VectorBinary<"orn", 0x4ee01c00, "16b">, Gives<(or $rn, (xor $rm, -1))>;
def BSL16b : Accumulating<"bsl", 0x6e601c00, "16b">,
             Gives<(or (and $old, $rn), (and (xor $old, -1), $rm))>;
def : Pat<(blend_bytes v16i8:$mask, $a, $b), (BSL16b $mask, $a, $b)>;
foreach merge = [or, add] in
  def : Pat<(merge (and intvector:$mask, $a), (and (xor $mask, -1), $b)), (BSL16b $mask, $a, $b)>;

class AddsShifted<string name, int opcode, Operation shift, Lanes l, int width = l.Element.Bits>
    : Instruction<(outs VReg:$rd), (ins VReg:$old, VReg:$rn, Imm<1, !sub(width, 1)>:$imm),
                  name#"\t$rd."#l.Name#", $rn."#l.Name#", #$imm",
                  [Fields<Minus<!mul(2, width)>, ShiftImm<opcode>>]>,
      OnLanes<l, (add $old, (shift $rn, $imm))> { let Constraints = "$rd = $old"; }
foreach l = intLanes in {
  def CMGE#l.Name : VectorBinary<"cmge", !or(0x4e203c00, l.Size), l.Name>,
                    OnLanes<l, (xor (lanes_sgt $rm, $rn), -1)>;
  def CMHS#l.Name : VectorBinary<"cmhs", !or(0x6e203c00, l.Size), l.Name>,
                    OnLanes<l, (xor (lanes_ugt $rm, $rn), -1)>;
  def CMTST#l.Name : VectorBinary<"cmtst", !or(0x4e208c00, l.Size), l.Name>,
                     OnLanes<l, (xor (lanes_eq (and $rn, $rm), 0), -1)>;
  def SSRA#l.Name : AddsShifted<"ssra", 0x4f001400, lanes_ashr, l>;
  def USRA#l.Name : AddsShifted<"usra", 0x6f001400, lanes_lshr, l>;
}

// ---- Lanes of twice the width, from the lower half of a register or with `2` from the upper

class Lengthening<Lanes short, Lanes long, bit isSigned, bit isUpper> {
  string Sign = !if(isSigned, "s", "u");
  string Two = !if(isUpper, "2", "");
  string Short = !if(isUpper, short.Name, long.Count#short.Letter);
  int Bits = !or(!if(isSigned, 0, 0x20000000), !if(isUpper, 0x40000000, 0));
  Operation Product = !cast<Operation>(Sign#"mul_"#!if(isUpper, "high", "low"));
  defvar extend = !if(isSigned, sext, zext);
  defvar extendLow = !if(isSigned, sext_low, zext_low);
  // What `$rn` and `$rm` are to an instruction, and `$a` and `$b` to a pattern.
  list<dag> Values = !foreach(reg, [(seq $rn), (seq $rm)],
      (extend (lanes long.Count, short.Element, (slice reg, !if(isUpper, 64, 0), 64))));
  list<dag> Trees = !foreach(name, ["a", "b"], (long.Type (extendLow !cond(
      !not(isUpper): !dag(short.Type, ?, [name]),
      !eq(short, Bytes16): !con(!dag(slide, [v16i8], [name]), (slide v16i8, 8)),
      true: (short.Type (bitcast !con(!dag(slide, [v16i8], [name]), (slide v16i8, 8))))))));
}

// `$rn` is long already if the name ends in `w`.
multiclass Long<string name, int opcode, Lanes short, Lanes long, Lengthening way, dag value,
                dag tree, bit keeps = 0> {
  defvar first = !if(!match(name, "w$"), long.Name, way.Short);
  def NAME : Instruction<(outs VReg:$rd),
                         !con(!if(keeps, (ins VReg:$old), (ins)), (ins VReg:$rn, VReg:$rm)),
                         way.Sign#name#way.Two#"\t$rd."#long.Name#", $rn."#first#", $rm."#way.Short,
                         [RdRnRm<!or(opcode, way.Bits, short.Size)>]>, OnLanes<long, value> {
    let Constraints = !if(keeps, "$rd = $old", "");
    let IsPattern = 0;
  }
  def : Pat<tree, !setdagop(!if(keeps, (seq $c, $a, $b), (seq $a, $b)), !cast<Instruction>(NAME))>;
}
multiclass Lengthened<Lanes short, Lanes long, Lengthening way> {
  defvar rn = way.Values[0];
  defvar rm = way.Values[1];
  defvar a = way.Trees[0];
  defvar b = way.Trees[1];
  def SHLL : Instruction<(outs VReg:$rd), (ins VReg:$rn, Imm<0, !sub(short.Element.Bits, 1)>:$imm),
                         way.Sign#"shll"#way.Two#"\t$rd."#long.Name#", $rn."#way.Short#", #$imm",
                         [Fields<Plus<short.Element.Bits>, ShiftImm<!or(0x0f00a400, way.Bits)>>]>,
             OnLanes<long, (shl rn, $imm)> { let IsPattern = 0; }
  defvar shll = !cast<Instruction>(NAME#"SHLL");
  def : Pat<a, (shll $a, 0)>;
  def : Pat<(lanes_shl a, Imm<1, !sub(short.Element.Bits, 1)>:$n), (shll $a, $n)>;
  defm ADDL : Long<"addl", 0x0e200000, short, long, way, (add rn, rm), (add a, b)>;
  defm SUBL : Long<"subl", 0x0e202000, short, long, way, (sub rn, rm), (sub a, b)>;
  defm ADDW : Long<"addw", 0x0e201000, short, long, way, (add $rn, rm), (add $a, b)>;
  defm SUBW : Long<"subw", 0x0e203000, short, long, way, (sub $rn, rm), (sub $a, b)>;
  defvar product = (long.Type (way.Product short.Type:$a, $b));
  defm MULL : Long<"mull", 0x0e20c000, short, long, way, (mul rn, rm), product>;
  defm MLAL : Long<"mlal", 0x0e208000, short, long, way, (add $old, (mul rn, rm)),
                   (add $c, product), keeps = 1>;
  defm MLSL : Long<"mlsl", 0x0e20a000, short, long, way, (sub $old, (mul rn, rm)),
                   (sub $c, product), keeps = 1>;
}
foreach at = 0...2 in
  foreach isSigned = [0, 1] in
    foreach isUpper = [0, 1] in {
      defvar short = intLanes[at];
      defvar long = intLanes[!add(at, 1)];
      defvar way = Lengthening<short, long, isSigned, isUpper>;
      defm !toupper(way.Sign)#way.Short#_ : Lengthened<short, long, way>;
    }

// ---- Lanes of half the width, from two registers that are shifted

foreach at = 0...2 in {
  defvar short = intLanes[at];
  defvar long = intLanes[!add(at, 1)];
  defvar counts = Imm<1, short.Element.Bits>;
  defvar fields = Minus<long.Element.Bits>;
  defvar half = (i64 (lanes long.Count, short.Element, (trunc (long.Type (lshr $rn, $imm)))));
  def SHRN#long.Name : Instruction<(outs VReg:$rd), (ins VReg:$rn, counts:$imm),
                                   "shrn\t$rd."#long.Count#short.Letter#
                                       ", $rn."#long.Name#", #$imm",
                                   [Fields<fields, ShiftImm<0x0f008400>>]>, Gives<(zext half)>;
  def SHRN2_#long.Name : Instruction<(outs VReg:$rd), (ins VReg:$old, VReg:$rn, counts:$imm),
                                     "shrn2\t$rd."#short.Name#", $rn."#long.Name#", #$imm",
                                     [Fields<fields, ShiftImm<0x4f008400>>]>,
                         Gives<(join half, (i64 $old))> { let Constraints = "$rd = $old"; }
  foreach shift = [lanes_lshr, lanes_ashr] in
    def : Pat<(short.Type (unzip_even (bitcast (shift long.Type:$a, counts:$m)),
                                      (bitcast (shift long.Type:$b, counts:$n)))),
              (!cast<Instruction>("SHRN2_"#long.Name) (!cast<Instruction>("SHRN"#long.Name) $a, $m),
                                                      $b, $n)>;
}

// ---- Floats that change their width

def FCVTL2s : VectorUnary<"fcvtl", 0x0e617800, "2d", "2s">,
              Gives<(join Resized<f64, f32, (slice $rn, 32, 32)>.Value,
                          Resized<f64, f32, (slice $rn, 0, 32)>.Value)>;
def FCVTN2s : VectorUnary<"fcvtn", 0x0e616800, "2s", "2d">,
              Gives<(zext (join Resized<f32, f64, (slice $rn, 64, 64)>.Value,
                                Resized<f32, f64, (slice $rn, 0, 64)>.Value))>;
def FCVTL4s : VectorUnary<"fcvtl2", 0x4e617800, "2d", "4s">,
              Gives<(join Resized<f64, f32, (slice $rn, 96, 32)>.Value,
                          Resized<f64, f32, (slice $rn, 64, 32)>.Value)>;
def FCVTN4s : Instruction<(outs VReg:$rd), (ins VReg:$old, VReg:$rn), "fcvtn2\t$rd.4s, $rn.2d",
                          [RdRn<0x4e616800>]>,
              Gives<(join Resized<f32, f64, (slice $rn, 64, 64)>.Value,
                          Resized<f32, f64, (slice $rn, 0, 64)>.Value, (i64 $old))> {
  let Constraints = "$rd = $old";
}
def : Pat<(v2f64 (fpext_low (v4f32 (bitcast (slide v16i8:$a, v16i8, 8))))), (FCVTL4s $a)>;
def : Pat<(v2f64 (fpext_low v4f32:$a)), (FCVTL2s $a)>;
def : Pat<(v4f32 (fptrunc_low v2f64:$a)), (FCVTN2s $a)>;

// ---- Bytes from other places

defvar byteOfTable = !foreach(at, !range(120, -8, -8),
    (select (icmp_ult (slice $rm, at, 8), 16),
            (slice (lshr (i128 $rn), (zext (shl (and (slice $rm, at, 8), 15), 3))), 0, 8), 0));
def TBL16b : Instruction<(outs VReg:$rd), (ins VReg:$rn, VReg:$rm),
                         "tbl\t$rd.16b, { $rn.16b }, $rm.16b", [RdRnRm<0x4e000000>]>,
             Gives<!dag(join, byteOfTable, ?)>;
def : Pat<(pick_bytes v16i8:$table, $indices), (TBL16b $table, $indices)>;
