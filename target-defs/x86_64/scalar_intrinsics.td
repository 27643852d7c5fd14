// The intrinsics on general registers and on the state of the processor.

foreach s = [L, Q] in foreach name = ["bextr", "bzhi", "pdep", "pext"] in
  def : Is<"bmi." # name # "." # s.Bits, Named<!toupper(name), s, "r">.Inst, ofTwo>;

def : Is<"sse42.crc32.32.8",  CRC32_8_32r,  ofTwo>;
def : Is<"sse42.crc32.32.16", CRC32_16_32r, ofTwo>;
def : Is<"sse42.crc32.32.32", CRC32_32_32r, ofTwo>;
def : Is<"sse42.crc32.64.64", CRC32_64_64r, ofTwo>;

//===--- Carries ---===//

def FLIP_CARRY : Explicit<CMC, (outs), (ins)>, Doing<[(set FlagC, (xor FlagC, 1))]>;

// Any byte but 0 is a carry, and so is not below 1.
class WithCarry<string name, Instruction inst>
    : Macro<(outs GPR:$carry, GPR:$dst), (ins GPR:$given, GPR:$a, GPR:$b),
            [Always<[(CMP8ri $given, 1), (FLIP_CARRY), (inst $dst, $b), (SETB $carry)]>]>,
      Implements<"llvm.x86." # name> {
  let Constraints = "$dst = $a";
  let Defs = [EFLAGS];
}
foreach s = [L, Q] in {
  def ADD_CARRY#s.Bits : WithCarry<"addcarry." # s.Bits, Named<"ADC", s, "rr">.Inst>;
  def SUB_BORROW#s.Bits : WithCarry<"subborrow." # s.Bits, Named<"SBB", s, "rr">.Inst>;
}

//===--- Random numbers ---===//

// The carry says whether there was one.
foreach s = [W, L, Q] in foreach name = ["RDRAND", "RDSEED"] in let Defs = [EFLAGS] in {
  def name#s.Bits#_INTO : Explicit<Named<name, s>.Inst, (outs s.Reg:$rm), (ins)>;
  def name#s.Bits#_CHECKED
      : Macro<(outs GPR:$value, GPR:$isValid), (ins),
              [Always<[(Named<name, s, "_INTO">.Inst $value), (SETB $isValid),
                       (MOVZX8_32rr $isValid, $isValid)]>]>,
        Implements<"llvm.x86." # !tolower(name) # "." # s.Bits>;
}

//===--- Counters and control registers ---===//

defvar halves = (outs RAX:$low, RDX:$high);
def READ_TIME : Explicit<RDTSC, halves, (ins)>;
def READ_TIME_AND_PROCESSOR : Explicit<RDTSCP, !con(halves, (outs RCX:$processor)), (ins)>;
def READ_COUNTER : Explicit<RDPMC, halves, (ins RCX:$which)>;
def READ_XCR : Explicit<XGETBV, halves, (ins RCX:$which)>;

class Effective<string name> : DirectIntrinsic<name> { let HasEffect = 1; }

// What `read` leaves in EDX:EAX, as one number. `more` are further results.
class Whole<string name, dag read, dag inputs = (ins), dag more = (outs)>
    : Macro<!con((outs RAX:$value), more), inputs,
            [Always<[read, (SHL64ri RDX, 32), (OR64rr $value, RDX)]>]> {
  let Defs = [RDX, EFLAGS];
  let Intrinsics = [Effective<"llvm.x86." # name>];
}
def WHOLE_TIME : Whole<"rdtsc", (READ_TIME $value, RDX)>;
def WHOLE_TIME_AND_PROCESSOR : Whole<"rdtscp", (READ_TIME_AND_PROCESSOR $value, RDX, $processor),
                                     more = (outs RCX:$processor)>;
def WHOLE_COUNTER : Whole<"rdpmc", (READ_COUNTER $value, RDX, $which), (ins RCX:$which)>;
def WHOLE_XCR : Whole<"xgetbv", (READ_XCR $value, RDX, $which), (ins RCX:$which)>;

def WRITE_XCR : Explicit<XSETBV, (outs), (ins RCX:$which, RDX:$high, RAX:$low)>,
                Implements<"llvm.x86.xsetbv">;
def READ_PID : Explicit<RDPID, (outs GPR:$rm), (ins)>, Implements<"llvm.x86.rdpid">;
def WATCH : Explicit<MONITOR, (outs), (ins RAX:$place, RCX:$extensions, RDX:$hints)>,
            Implements<"llvm.x86.sse3.monitor">;
def AWAIT : Explicit<MWAIT, (outs), (ins RCX:$extensions, RAX:$hints)>,
            Implements<"llvm.x86.sse3.mwait">;

// No data lies below the stack pointer.
def PUSH_FLAGS : Explicit<PUSHF64, (outs), (ins)>;
let Defs = [EFLAGS] in {
  def POP_FLAGS : Explicit<POPF64, (outs), (ins)>;
  def WRITE_FLAGS : Macro<(outs), (ins GPR:$a), [Always<[(PUSH $a), (POP_FLAGS)]>]>,
                    Implements<"llvm.x86.flags.write.u64">;
}
def READ_FLAGS : Macro<(outs GPR:$dst), (ins), [Always<[(PUSH_FLAGS), (POP $dst)]>]>,
                 Implements<"llvm.x86.flags.read.u64">;

//===--- Memory and the rest ---===//

def : Is<"sse2.clflush", CLFLUSH,    ofOne>;
def : Is<"clflushopt",   CLFLUSHOPT, ofOne>;
def : Is<"clwb",         CLWB,       ofOne>;
def : Is<"cldemote",     CLDEMOTE,   ofOne>;
def : Is<"mmx.emms",     EMMS,       (ins)>;
def : Is<"serialize",    SERIALIZE,  (ins)>;
def : Is<"wbinvd",       WBINVD,     (ins)>;

foreach inst = [FXSAVE, FXSAVE_64, FXRSTOR, FXRSTOR_64] in
  def : Is<MnemonicOf<inst>.Word, inst, ofOne>;
// EDX:EAX says which parts of the state.
foreach inst = [XSAVE, XSAVE_64, XRSTOR, XRSTOR_64, XSAVEOPT, XSAVEOPT_64, XSAVEC, XSAVEC_64] in
  def !cast<string>(inst)#_PARTS
      : Explicit<inst, (outs), (ins Memory:$address, RDX:$high, RAX:$low)>,
        Implements<"llvm.x86." # MnemonicOf<inst>.Word>;

//===--- Those that all targets have ---===//

// By their locality. A prefetch for writing is one for reading too, and code is not prefetched.
defvar prefetches = [PREFETCHNTA, PREFETCHT2, PREFETCHT1, PREFETCHT0];
foreach locality = !range(prefetches) in
  def : DirectIntrinsic<"llvm.prefetch", !setdagop(ofOne, prefetches[locality]), [],
                        (when imm:$b, locality:$c, 1:$d)>;

def : DirectIntrinsic<"llvm.debugtrap", (INT3)>;
def : DirectIntrinsic<"llvm.readcyclecounter", (WHOLE_TIME)>;

// The x87's control word has the mode in bits 10 and 11. The constant lists C's numbers for those.
def ROUNDING_MODE
    : Macro<(outs RAX:$dst), (ins),
            [Always<[(PUSH RCX), (FNSTCW topOfStack), (POP RCX), (SHR32ri RCX, 9),
                     (AND32ri RCX, 6), (MOV32ri $dst, 0b00101101), (SHR32rCL $dst, RCX),
                     (AND32ri $dst, 3)]>]>, Implements<"llvm.get.rounding"> {
  let Defs = [RCX, EFLAGS];
}
