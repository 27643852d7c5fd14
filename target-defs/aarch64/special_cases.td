// Cases of general instructions that have a meaning where those have none: what the runtime and
// the C library's functions on strings and numbers use. Neither text nor a listing has them.

class Special<dag operands, string text, Encoding word>
    : AssemblyInstruction<operands, text, [word]> {
  let Decodes = 0;
  let Parses = 0;
}

// ---- System registers

def MSRtpidr : Special<(ins GPR:$rd), "msr\tTPIDR_EL0, $rd", Rd<0xd51bd040>>,
               Doing<[(set ThreadPointer, $rd)]>;
def : Unprobed<[MSRtpidr], "the program that runs the probes needs its thread pointer">;

// `dc zva` is prohibited, and would clear 64 bytes.
def MRSdczid : Special<(ins GPR:$rd), "mrs\t$rd, DCZID_EL0", Rd<0xd53b00e0>>, Gives<(seq 0x14)>;
def : Unprobed<[MRSdczid], "each processor has a value of its own">;

def MRSnzcv : Special<(ins GPR:$rd), "mrs\t$rd, NZCV", Rd<0xd53b4200>>,
              Yields<i32, (join FlagN, FlagZ, FlagC, FlagV, (sized 28, 0))>;
def MSRnzcv : Special<(ins GPR:$rd), "msr\tNZCV, $rd", Rd<0xd51b4200>>,
              Doing<[(set FlagN, (slice $rd, 31, 1)), (set FlagZ, (slice $rd, 30, 1)),
                     (set FlagC, (slice $rd, 29, 1)), (set FlagV, (slice $rd, 28, 1))]>;

// Meanings know only the usual control of floats, and keep no exceptions.
def MRSfpcr : Special<(ins GPR:$rd), "mrs\t$rd, FPCR", Rd<0xd53b4400>>, Gives<(seq 0)>;
def MRSfpsr : Special<(ins GPR:$rd), "mrs\t$rd, FPSR", Rd<0xd53b4420>>, Gives<(seq undefined)>;

// ---- Vectors. A result of 64 bits clears the rest of its register.

class OnBytes<string name, int opcode, int width = 128, string last = "$rm.<T>">
    : Special<!if(!eq(last, "#0"), twoVectors, threeVectors),
              !subst("<T>", !if(!eq(width, 128), "16b", "8b"),
                     name#"\t$rd.<T>, $rn.<T>, "#last),
              !if(!eq(last, "#0"), RdRn<!or(opcode, !if(!eq(width, 128), fullWidth, 0))>,
                                   RdRnRm<!or(opcode, !if(!eq(width, 128), fullWidth, 0))>)>;

// Each two neighbours among the bytes of `$rn` and `$rm` make one.
class Pairwise<Operation op>
    : Gives<(v16i8 (op (v16i8 Picks<8, !range(0, 32, 2)>.Value),
                       (v16i8 Picks<8, !range(1, 32, 2)>.Value)))>;
def ADDPbytes : OnBytes<"addp", 0x0e20bc00>, Pairwise<add>;
def UMAXPbytes : OnBytes<"umaxp", 0x2e20a400>, Pairwise<umax>;
def UMINPbytes : OnBytes<"uminp", 0x2e20ac00>, Pairwise<umin>;

def CMEQzeros : OnBytes<"cmeq", 0x0e209800, last = "#0">, Gives<(v16i8 (lanes_eq $rn, 0))>;
def CMEQzeros64 : OnBytes<"cmeq", 0x0e209800, 64, "#0">,
                  Gives<(zext (slice (v16i8 (lanes_eq $rn, 0)), 0, 64))>;
def CMHSbytes : OnBytes<"cmhs", 0x2e203c00>, Gives<(v16i8 (xor (lanes_ugt $rm, $rn), -1))>;

class Blends<int width, dag mask, dag ones, dag zeros>
    : Gives<(zext (sized width, (or (and ones, mask), (and zeros, (xor mask, -1)))))>;
foreach width = [64, 128] in {
  def BIT#width : OnBytes<"bit", 0x2ea01c00, width>, Blends<width, (seq $rm), (seq $rn), (seq $rd)>;
  def BIF#width : OnBytes<"bif", 0x2ee01c00, width>, Blends<width, (seq $rm), (seq $rd), (seq $rn)>;
}
def BSL64 : OnBytes<"bsl", 0x2e601c00, 64>, Blends<64, (seq $rd), (seq $rn), (seq $rm)>;

def SHRNbytes : Special<!con(twoVectors, (ins ToRight<8>.Counts:$imm)),
                        "shrn\t$rd.8b, $rn.8h, #$imm",
                        Fields<ToRight<8>.Fields, ShiftImm<0x0f008400>>>,
                Gives<(zext (i64 (lanes 8, i8, (trunc (v8i16 (lshr $rn, $imm))))))>;
def SHLdouble : Special<(ins FPR:$rd, FPR:$rn, ToLeft<64>.Counts:$imm), "shl\t$rd, $rn, #$imm",
                        Fields<ToLeft<64>.Fields, ShiftImm<0x5f005400>>>, Gives<(shl $rn, $imm)>;
def USHRdouble : Special<(ins FPR:$rd, FPR:$rn, ToRight<64>.Counts:$imm), "ushr\t$rd, $rn, #$imm",
                         Fields<ToRight<64>.Fields, ShiftImm<0x7f000400>>>,
                 Gives<(lshr (lshr $rn, 1), (sub $imm, 1))>;

def LD1bytes : Special<(ins VReg:$rt, GPRsp:$base), "ld1\t{ $rt.16b }, [$base]",
                       Transfer<0x4c407000>>, Gives<(load $base)>;
def LD1onward : Special<(ins VReg:$rt, GPRsp:$base), "ld1\t{ $rt.16b }, [$base], #16",
                        Transfer<0x4cdf7000>>,
                Doing<[(set $rt, (load $base)), (set $base, (add $base, 16))]>;
// A meaning cannot name the register after an operand's.
class FromBase<bits<32> opcode> : Fixed<opcode> { bits<5> base; let Inst{9...5} = base; }
foreach i = 0...30 in {
  defvar next = !add(i, 1);
  def LD1two#i : Special<(ins GPRsp:$base), "ld1\t{ v"#i#".16b, v"#next#".16b }, [$base]",
                         FromBase<!or(0x4c40a000, i)>>,
                 Doing<[(set !cast<Register>("Q"#i), (load $base)),
                        (set !cast<Register>("Q"#next), (load (add $base, 16)))]>;
}
