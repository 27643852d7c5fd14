// The optional instructions for checksums, AES, products of polynomials, SHA-1 and SHA-256.

let AssemblyOnly = 1 in {
  foreach op = [Coded<"crc32", 0x1ac04000>, Coded<"crc32c", 0x1ac05000>] in
    foreach scale = 0...3 in {
      defvar name = op.Name#!substr("bhwx", scale, 1);
      defvar w = !if(!eq(scale, 3), X, W);
      def !toupper(name)
          : Instruction<(outs GPR32:$rd), (ins GPR32:$rn, w.Reg:$rm), name#"\t$rd, $rn, $rm",
                        [RdRnRm<!or(op.Opcode, w.SF, !shl(scale, 10))>]>,
            Writes<W>, Implements<"llvm.aarch64."#name>, Requires<[HasCRC]>;
    }
}

// It has the intrinsic of its name. Unless it only `maps` one register, `$rd` is an input too.
class Crypto<string name, int opcode, string operands, dag inputs, NamedFeature feature,
             bit maps = 0, OperandType result = VReg>
    : Computing<Coded<name, opcode>, name, result, inputs, operands,
                !if(!eq(!size(inputs), 1), RdRn<opcode>, RdRnRm<opcode>), [], (ins), !not(maps)>,
      Implements<"llvm.aarch64.crypto."#name>, Requires<[feature]>;

class Aes<string name, int opcode, bit maps>
    : Crypto<name, opcode, "$rd.16b, $rn.16b", oneSource, HasAES, maps>;
def AESE   : Aes<"aese",   0x4e284800, 0>;
def AESD   : Aes<"aesd",   0x4e285800, 0>;
def AESMC  : Aes<"aesmc",  0x4e286800, 1>;
def AESIMC : Aes<"aesimc", 0x4e287800, 1>;

def PMULL1q : Crypto<"pmull", 0x0ee0e000, "$rd.1q, $rn.1d, $rm.1d", twoSources, HasAES, 1> {
  let Intrinsics = [DirectIntrinsic<neon#"pmull64">];
}
def PMULL2_1q : Crypto<"pmull2", 0x4ee0e000, "$rd.1q, $rn.2d, $rm.2d", twoSources, HasAES, 1> {
  let Intrinsics = [];
}

// Four rounds, on the state in `$rd` and `$rn`.
class HashRounds<string name, int opcode, OperandType rest>
    : Crypto<name, opcode, "$rd, $rn, $rm.4s", (ins rest:$rn, VReg:$rm), HasSHA2, 0, VR>;
def SHA1C    : HashRounds<"sha1c",    0x5e000000, FPR32>;
def SHA1P    : HashRounds<"sha1p",    0x5e001000, FPR32>;
def SHA1M    : HashRounds<"sha1m",    0x5e002000, FPR32>;
def SHA256H  : HashRounds<"sha256h",  0x5e004000, VR>;
def SHA256H2 : HashRounds<"sha256h2", 0x5e005000, VR>;
def SHA1H : Crypto<"sha1h", 0x5e280800, "$rd, $rn", (ins FPR32:$rn), HasSHA2, 1, FPR32>;

// Four more words of the message's schedule.
class HashSchedule<string name, int opcode, dag inputs>
    : Crypto<name, opcode, "$rd.4s, $rn.4s"#!if(!eq(!size(inputs), 2), ", $rm.4s", ""), inputs,
             HasSHA2>;
def SHA1SU0   : HashSchedule<"sha1su0",   0x5e003000, twoSources>;
def SHA1SU1   : HashSchedule<"sha1su1",   0x5e281800, oneSource>;
def SHA256SU0 : HashSchedule<"sha256su0", 0x5e282800, oneSource>;
def SHA256SU1 : HashSchedule<"sha256su1", 0x5e006000, twoSources>;
