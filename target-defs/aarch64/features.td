// The extensions that a function may have or lack. The baseline is ARMv8.0-A with NEON.

#ifndef AARCH64_FEATURES_TD
#define AARCH64_FEATURES_TD

class ArchExtension<string name, list<NamedFeature> implies = []> : NamedFeature<name, implies> {
  let Preamble = [".arch_extension\t" # name];
}

let InBaseline = 1 in {
  def HasFP : NamedFeature<"fp-armv8">;
  def HasNEON : NamedFeature<"neon", [HasFP]>;
}
def HasCRC : ArchExtension<"crc">;
def HasLSE : ArchExtension<"lse">;
def HasAES : ArchExtension<"aes", [HasNEON]>;
def HasSHA2 : ArchExtension<"sha2", [HasNEON]>;
def HasCrypto : NamedFeature<"crypto", [HasAES, HasSHA2]>;

// No later version requires more of these than ARMv8.1 does.
foreach version = !foreach(minor, !range(1, 10), "8." # minor) # ["9"]
                # !foreach(minor, !range(1, 8), "9." # minor) in
  def "HasV" # !subst(".", "_", version) : NamedFeature<"v" # version # "a", [HasCRC, HasLSE]>;

def : Processor<["cortex-a34", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"],
                [HasCRC, HasCrypto]>;
def : Processor<["cortex-a55", "cortex-a75", "cortex-a76", "cortex-a77", "cortex-a78", "cortex-x1",
                 "neoverse-e1", "neoverse-n1", "neoverse-v1", "ampere1", "apple-m1", "apple-m2",
                 "apple-m3", "apple-m4"], [HasCRC, HasLSE, HasCrypto]>;
def : Processor<["cortex-a510", "cortex-a520", "cortex-a710", "cortex-a715", "cortex-a720",
                 "cortex-x2", "cortex-x3", "cortex-x4", "neoverse-n2", "neoverse-n3", "neoverse-v2",
                 "neoverse-v3"], [HasNEON, HasCRC, HasLSE]>;

let HasScalableVectors = 1 in def : RefusedIntrinsics<["llvm.aarch64.sve.", "llvm.vscale"], "SVE">;
def : RefusedIntrinsics<["llvm.aarch64.sme."], "SME">;

#endif
