// The extensions that a function may have or lack, in the order that an architecture names them.

#ifndef RISCV64_FEATURES_TD
#define RISCV64_FEATURES_TD

class Versioned<string name, string version, list<NamedFeature> implies = []>
    : NamedFeature<name, implies> {
  let Mention = "_" # name # version;
  let Preamble = [".option\tarch, +" # name];
}

let InBaseline = 1 in {
  def HasZmmul : NamedFeature<"zmmul">;
  def HasZaamo : NamedFeature<"zaamo">;
  def HasZalrsc : NamedFeature<"zalrsc">;
  def HasZca : NamedFeature<"zca">;
  // The name of an architecture leaves out the parts of M and A, so text that may have one asks.
  let PreambleWithout = [".option\tarch, +zmmul"] in def HasM : Versioned<"m", "2p0", [HasZmmul]>;
  let PreambleWithout = [".option\tarch, +zaamo, +zalrsc"] in
    def HasA : Versioned<"a", "2p1", [HasZaamo, HasZalrsc]>;
  def HasF : Versioned<"f", "2p2">;
  def HasD : Versioned<"d", "2p2", [HasF]>;
  def HasC : Versioned<"c", "2p0", [HasZca]> {
    let PreambleWithout = [".option\tnorvc"];
    let ElfFlags = 0x1;  // EF_RISCV_RVC
  }
  def HasZicsr : Versioned<"zicsr", "2p0">;
  def HasZifencei : Versioned<"zifencei", "2p0">;
}
def HasZba : Versioned<"zba", "1p0">;
def HasZbb : Versioned<"zbb", "1p0">;
def HasZbs : Versioned<"zbs", "1p0">;
def HasB : NamedFeature<"b", [HasZba, HasZbb, HasZbs]>;

// How the directives start that name an architecture with compressed instructions.
defvar compressedArchitectures = !listflatten(
    !foreach(key, [".attribute 5, \"", ".attribute arch, \"", ".option arch, "],
             !foreach(base, ["rv64gc", "rv64imac", "rv64imafdc", "rv64*_c2"], key # base)));

// The ABI that passes floats as integers.
def FollowsLP64 : NamedFeature<""> { let ElfFlags = 0x4; }  // EF_RISCV_FLOAT_ABI_DOUBLE

// Front ends list all extensions of any other processor.
def : Processor<["generic-rv64"], []>;

let HasScalableVectors = 1 in
  def : RefusedIntrinsics<["llvm.riscv.v", "llvm.vscale"], "RISC-V's vector extension">;

#endif
