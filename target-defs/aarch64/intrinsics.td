// The intrinsics that have the instructions of patterns, or take several instructions. The others
// stand with their families.

foreach p = [S, D] in {
  defvar asVector = !if(!eq(p, D), ["v1f64"], []<string>);
  foreach name = ["fmax", "fmin", "fmaxnm", "fminnm"] in
    def : DirectIntrinsic<neon#name, (!cast<Instruction>(!toupper(name)#p.Letter) $a, $b),
                          [""#p.Type] # asVector>;
}

// Conversions toward zero saturate.
foreach names = [["fcvtzs", "llvm.fptosi.sat"], ["fcvtzu", "llvm.fptoui.sat"]] in {
  defvar stem = !toupper(names[0]);
  foreach p = [S, D] in
    foreach w = [W, X] in
      foreach name = [neon#names[0], names[1]] in
        def : DirectIntrinsic<name, (!cast<Instruction>(stem#w.Letter#p.Letter) $a),
                              Converting<w, p>.Endings>;
  def : DirectIntrinsic<names[1], (!cast<Instruction>(stem#"4s") $a),
                        ["v2i32.v2f32", "v4i32.v4f32"]>;
  def : DirectIntrinsic<names[1]#".v2i64.v2f64", (!cast<Instruction>(stem#"2d") $a)>;
}

// ---- Halves, as their bits

let AssemblyOnly = 1 in {
  def FCVTL4h : VectorUnary<"fcvtl", 0x0e217800, "4s", "4h">, Implements<neon#"vcvthf2fp">;
  def FCVTN4h : VectorUnary<"fcvtn", 0x0e216800, "4h", "4s">, Implements<neon#"vcvtfp2hf">;
}

// ---- Sums of all lanes

foreach count = [8, 16] in {
  defvar bytes = !foreach(at, !range(count), (sext (i8 (slice $rn, !mul(8, at), 8))));
  def SADDLV#count#b : Instruction<(outs FPR16:$rd), oneSource, "saddlv\t$rd, $rn."#count#"b",
                                   [RdRn<!or(0x0e303800, !if(!eq(count, 16), fullWidth, 0))>]>,
                       Yields<i16, !foldl((seq 0), bytes, lower, byte, (add lower, byte))>;
  def SUM_OF_#count#_BYTES
      : Macro<(outs GPR:$rd), oneSource,
              [Always<[(!cast<Instruction>("SADDLV"#count#"b") $sum, $rn), (FMOVWS $rd, $sum),
                       (SXTH $rd, $rd)]>]>,
        Implements<neon#"saddlv.i32.v"#count#"i8"> { let Temps = (temps FPR:$sum); }
}

def FADDP4s : VectorBinary<"faddp", 0x6e20d400, "4s">,
              Doing<[(seq (v4f32 Picks<32, [0, 2, 4, 6]>.Value):$a,
                          (v4f32 Picks<32, [1, 3, 5, 7]>.Value):$b)] #
                    OnLanes<Singles4, Rounds<v4f32, (fadd $a, $b)>.Value>.Does>;
// Neighbours are added first.
def SUM_OF_4_FLOATS : Macro<(outs VR:$rd), oneSource,
                            [Always<[(FADDP4s $rd, $rn, $rn), (FADDP4s $rd, $rd, $rd)]>]>,
                      Implements<neon#"faddv.f32.v4f32">;
