// The extensions of the instruction set, and the processors that have them.

#ifndef X86_64_FEATURES_TD
#define X86_64_FEATURES_TD

def HasSSE    : NamedFeature<"sse">;
def HasSSE2   : NamedFeature<"sse2",   [HasSSE]>;
def HasSSE3   : NamedFeature<"sse3",   [HasSSE2]>;
def HasSSSE3  : NamedFeature<"ssse3",  [HasSSE3]>;
def HasSSE41  : NamedFeature<"sse4.1", [HasSSSE3]>;
def HasSSE42  : NamedFeature<"sse4.2", [HasSSE41]>;
def HasAVX    : NamedFeature<"avx",    [HasSSE42]>;
def HasAVX2   : NamedFeature<"avx2",   [HasAVX]>;
def HasFMA    : NamedFeature<"fma",    [HasAVX]>;
def HasF16C   : NamedFeature<"f16c",   [HasAVX]>;
def HasAES    : NamedFeature<"aes",    [HasSSE2]>;
def HasVAES   : NamedFeature<"vaes",   [HasAES, HasAVX2]>;
def HasPCLMUL : NamedFeature<"pclmul", [HasSSE2]>;
def HasSHA    : NamedFeature<"sha",    [HasSSE2]>;

def HasCX16   : NamedFeature<"cx16">;
def HasCRC32  : NamedFeature<"crc32">;
def HasPOPCNT : NamedFeature<"popcnt">;
def HasLZCNT  : NamedFeature<"lzcnt">;
def HasBMI    : NamedFeature<"bmi">;
def HasBMI2   : NamedFeature<"bmi2">;
def HasMOVBE  : NamedFeature<"movbe">;

// No instruction here needs these. They matter for what they imply, and AVX-512 for its convention.
def HasAVX512F : NamedFeature<"avx512f", [HasAVX2, HasFMA, HasF16C]>;
foreach part = ["bw", "cd", "dq", "vl", "ifma", "vbmi", "vbmi2", "vnni"] in
  def HasAVX512#!toupper(part) : NamedFeature<"avx512" # part, [HasAVX512F]>;
def HasAVXVNNI    : NamedFeature<"avxvnni",    [HasAVX2]>;
def HasVPCLMULQDQ : NamedFeature<"vpclmulqdq", [HasAVX, HasPCLMUL]>;
def HasSSE4A      : NamedFeature<"sse4a",      [HasSSE3]>;
def HasFMA4       : NamedFeature<"fma4",       [HasAVX, HasSSE4A]>;
def HasXOP        : NamedFeature<"xop",        [HasFMA4]>;

//===--- The levels of the psABI ---===//

defvar level2 = [HasSSE42, HasCRC32, HasPOPCNT, HasCX16];
defvar level3 = level2 # [HasAVX2, HasFMA, HasF16C, HasLZCNT, HasBMI, HasBMI2, HasMOVBE];

def : Processor<["x86-64", "k8", "opteron", "athlon64", "athlon-fx"], [HasSSE2]>;
def : Processor<["x86-64-v2", "nehalem", "corei7"], level2>;
def : Processor<["x86-64-v3"], level3>;
def : Processor<["x86-64-v4"], level3 # [HasAVX512F]>;

//===--- Intel's and AMD's ---===//

defvar withAES = level3 # [HasPCLMUL, HasAES];
defvar bulldozer = level2 # [HasAVX, HasLZCNT, HasPCLMUL, HasAES];

def : Processor<["k8-sse3", "opteron-sse3", "athlon64-sse3"], [HasSSE3]>;
def : Processor<["nocona"], [HasSSE3, HasCX16]>;
def : Processor<["amdfam10", "barcelona"], [HasSSE3, HasCX16, HasPOPCNT, HasLZCNT]>;
def : Processor<["core2"], [HasSSSE3, HasCX16]>;
def : Processor<["bonnell", "atom"], [HasSSSE3, HasCX16, HasMOVBE]>;
def : Processor<["btver1"], [HasSSSE3, HasCX16, HasPOPCNT, HasLZCNT]>;
def : Processor<["penryn"], [HasSSE41, HasCX16]>;
def : Processor<["westmere"], level2 # [HasPCLMUL]>;
def : Processor<["silvermont", "slm"], level2 # [HasPCLMUL, HasMOVBE]>;
def : Processor<["goldmont", "goldmont-plus", "tremont"],
                level2 # [HasPCLMUL, HasMOVBE, HasAES, HasSHA]>;
def : Processor<["sandybridge", "corei7-avx"], level2 # [HasPCLMUL, HasAVX]>;
def : Processor<["ivybridge", "core-avx-i"], level2 # [HasPCLMUL, HasF16C]>;
def : Processor<["bdver1"], bulldozer>;
def : Processor<["bdver2", "bdver3"], bulldozer # [HasBMI, HasF16C, HasFMA]>;
def : Processor<["btver2"], bulldozer # [HasBMI, HasF16C, HasMOVBE]>;
def : Processor<["haswell", "core-avx2", "broadwell"], level3 # [HasPCLMUL]>;
def : Processor<["skylake", "bdver4"], withAES>;
def : Processor<["znver1", "znver2"], withAES # [HasSHA]>;
def : Processor<["alderlake", "raptorlake", "meteorlake", "arrowlake", "arrowlake-s", "lunarlake",
                 "pantherlake", "wildcatlake", "gracemont", "sierraforest", "grandridge",
                 "clearwaterforest", "znver3"], withAES # [HasSHA, HasVAES]>;
def : Processor<["skylake-avx512", "skx", "cascadelake", "cooperlake", "knl", "knm"],
                withAES # [HasAVX512F]>;
def : Processor<["cannonlake"], withAES # [HasAVX512F, HasSHA]>;
def : Processor<["icelake-client", "icelake-server", "rocketlake", "tigerlake", "sapphirerapids",
                 "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids", "novalake",
                 "znver4", "znver5"], withAES # [HasAVX512F, HasSHA, HasVAES]>;

#endif
