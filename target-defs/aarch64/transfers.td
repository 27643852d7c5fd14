// Every form of the loads and stores of one or two registers.

include "assembly_meanings.td"

// ---- One register

class ScaledOrSymbol<int scale> : UImm<12, scale> { let OrSymbol = 1; }
class RelocatedOffset<bits<32> opcode, int scale> : ScaledOffset<opcode, scale> {
  let Fixups = (fixups !cast<Relocation>("AnyLowOffset"#!shl(8, scale)):$offset);
}
defvar offsetTails = [Syntax<(when 0:$offset), "[$base]">, Usually<"[$base, #$offset]">];

// `option:S` for an index that is extended by `name`. Bytes are not scaled, but `#0` says to.
class Indexed<int option, string name, int scale> {
  defvar plain = !shl(option, 1);
  defvar text = "[$base, $index, "#name;
  list<Syntax> Printed = [
    Syntax<(when !add(plain, 1):$extend), text#" #"#scale#"]">,
    Syntax<(when plain:$extend), !if(!eq(name, "lsl"), "[$base, $index]", text#"]")>];
  list<Syntax> Spelled = !if(!eq(scale, 0), []<Syntax>,
                             [Syntax<(when plain:$extend), text#" #0]">]);
}
class IndexExtension<int first, int second> : Imm<!shl(first, 1), !add(!shl(second, 1), 1)> {
  let Predicate = "value >> 1 & 3 == "#first;
}
class ByIndex<string head, int opcode, OperandType data, Width w, Imm extensions,
              Indexed zeros, Indexed signs>
    : AssemblyInstruction<(ins data:$rt, GPRsp:$base, w.Reg:$index, extensions:$extend),
                          head#signs.Printed[1].Text, [RegisterOffset<opcode>]> {
  let Aliases = !foreach(tail, zeros.Printed # signs.Printed, Syntax<tail.When, head#tail.Text>);
  let Spellings = !foreach(tail, zeros.Spelled # signs.Spelled, Syntax<tail.When, head#tail.Text>);
}

// `opcode` is that of `unscaled`, which `name` stands for where no scaled offset serves.
multiclass Addressed<string name, string unscaled, int opcode, int scale, OperandType data,
                     string mark = ""> {
  defvar operand = "\t"#mark#"$rt, ";
  def : Phrased<(ins data:$rt, GPRsp:$base, ScaledOrSymbol<scale>:$offset), [Usually<name#operand>],
                offsetTails, [RelocatedOffset<opcode, scale>]>,
        Transfers<name, scale, data, offsetAddress>;
  def : Phrased<(ins data:$rt, GPRsp:$base, SImm<9>:$offset), [Usually<unscaled#operand>],
                offsetTails, [UnscaledOffset<opcode>]>,
        Transfers<name, scale, data, offsetAddress> { let Mnemonics = [name]; }
  def : ByIndex<name#operand, opcode, data, W, IndexExtension<0b010, 0b110>,
                Indexed<0b010, "uxtw", scale>, Indexed<0b110, "sxtw", scale>>,
        Transfers<name, scale, data, IndexedAddress<scale>.Value>;
  def : ByIndex<name#operand, opcode, data, X, IndexExtension<0b011, 0b111>,
                Indexed<0b011, "lsl", scale>, Indexed<0b111, "sxtx", scale>>,
        Transfers<name, scale, data, IndexedAddress<scale>.Value>;
}

multiclass Single<string verb, string suffix, int opcode, int scale, OperandType data> {
  defvar name = verb#"r"#suffix;
  defvar operands = (ins data:$rt, GPRsp:$base, SImm<9>:$offset);
  defm : Addressed<name, verb#"ur"#suffix, opcode, scale, data>;
  def : Guarded<operands, name#"\t$rt, [$base], #$offset",
                (same $rt, $base), UnscaledOffset<!or(opcode, 0x400)>>,
        Transfers<name, scale, data, (seq $base), writeBack>;
  def : Guarded<operands, name#"\t$rt, [$base, #$offset]!",
                (same $rt, $base), UnscaledOffset<!or(opcode, 0xc00)>>,
        Transfers<name, scale, data, offsetAddress, writeBack>;
  // An unprivileged access, which only the general registers have.
  if !or(!eq(data, GPR32), !eq(data, GPR)) then
    def : Phrased<operands, [Usually<verb#"tr"#suffix#"\t$rt, ">], offsetTails,
                  [UnscaledOffset<!or(opcode, 0x800)>]>;
}
defvar loads = 0x00400000;
multiclass Singles<string suffix, int opcode, int scale, OperandType data> {
  defm : Single<"st", suffix, opcode, scale, data>;
  defm : Single<"ld", suffix, !or(opcode, loads), scale, data>;
}
class Unscaled<Instruction access>
    : Like<access, !cast<Concat>(access.Encodings[1]).Pieces[0]>;

defm : Singles<"b", Unscaled<STRB>.Opcode, 0, GPR32>;
defm : Singles<"h", Unscaled<STRH>.Opcode, 1, GPR32>;
defm : Singles<"", Unscaled<STRW>.Opcode, 2, GPR32>;
defm : Singles<"", Unscaled<STRX>.Opcode, 3, GPR>;
defm : Singles<"", 0x3c000000, 0, FPR8>;
defm : Singles<"", 0x7c000000, 1, FPR16>;
defm : Singles<"", Unscaled<STRS>.Opcode, 2, FPR32>;
defm : Singles<"", Unscaled<STRD>.Opcode, 3, FPR>;
defm : Singles<"", Unscaled<STRQ>.Opcode, 4, VR>;
defm : Single<"ld", "sb", 0x38c00000, 0, GPR32>;
defm : Single<"ld", "sh", 0x78c00000, 1, GPR32>;
defm : Single<"ld", "sb", Unscaled<LDRSB>.Opcode, 0, GPR>;
defm : Single<"ld", "sh", Unscaled<LDRSH>.Opcode, 1, GPR>;
defm : Single<"ld", "sw", Unscaled<LDRSW>.Opcode, 2, GPR>;

// ---- Literals

class Literal<string text, int opcode, OperandType data>
    : AssemblyInstruction<(ins data:$rt, Label19:$target), text,
                          [With<(derive (seq $rt):$rd),
                                RdPatched<opcode, R_AARCH64_LD_PREL_LO19>>]> {
  let Spellings = [Spelling<!subst(" $target", " #$target", text)>];
}
def : Literal<"ldr\t$rt, $target", 0x18000000, GPR32>;
def : Literal<"ldr\t$rt, $target", 0x58000000, GPR>;
def : Literal<"ldrsw\t$rt, $target", 0x98000000, GPR>;
def : Literal<"ldr\t$rt, $target", 0x1c000000, FPR32>;
def : Literal<"ldr\t$rt, $target", 0x5c000000, FPR>;
def : Literal<"ldr\t$rt, $target", 0x9c000000, VR>;

// `=value` is a `movz` if one makes the value, and else a literal that the assembler places.
def one_halfword32 : UImm<32> { let Predicate = MovzW.Predicate; }
def : Pseudo<(ins GPR32plain:$rt, one_halfword32:$imm), "ldr\t$rt, =$imm",
             [(MOVWi $rt, (signed32 $imm))]>;
def : Pseudo<(ins GPRplain:$rt, MovzX:$imm), "ldr\t$rt, =$imm", [(MOVXi $rt, $imm)]>;
let Decodes = 0 in {
  def : Literal<"ldr\t$rt, =$target", 0x18000000, GPR32> { let Pooled = 4; }
  def : Literal<"ldr\t$rt, =$target", 0x58000000, GPR> { let Pooled = 8; }
}

// ---- Prefetches

def prefetch : Words<!listflatten(!foreach(kind, ["pld", "pli", "pst"],
    !listflatten(!foreach(level, [1, 2, 3], [kind#"l"#level#"keep", kind#"l"#level#"strm"])) #
    ["", ""]))>;
multiclass Prefetches<Imm kinds, string mark> {
  defm : Addressed<"prfm", "prfum", 0xf8800000, 3, kinds, mark>;
  def : Literal<"prfm\t"#mark#"$rt, $target", 0xd8000000, kinds>;
}
let Preference = 1 in defm : Prefetches<prefetch, "">;
defm : Prefetches<UImm<5>, "#">;

// A later edition took the last eight kinds with an index for a range of addresses.
def RangePrefetch : Fixed<0xf8a04818> {
  bits<6> kind;
  bits<5> base;
  bits<5> rm;
  let Inst{20...15} = {rm, kind{5}};
  let Inst{13...12} = kind{4...3};
  let Inst{9...5} = base;
  let Inst{2...0} = kind{2...0};
}
def range_prefetch : Words<["pldkeep", "pstkeep", "", "", "pldstrm", "pststrm"]>;
let Preference = 3 in
  def : AssemblyInstruction<(ins range_prefetch:$kind, GPR:$rm, GPRsp:$base),
                            "rprfm\t$kind, $rm, [$base]", [RangePrefetch]>, Doing<[]>;
let Preference = 2 in
  def : AssemblyInstruction<(ins UImm<6>:$kind, GPR:$rm, GPRsp:$base),
                            "rprfm\t#$kind, $rm, [$base]", [RangePrefetch]>, Doing<[]>;

// ---- Pairs. `opcode` is that with a plain offset, and bits 24 and 23 tell the others from it.

multiclass Paired<string name, int opcode, int scale, OperandType data, bit hasNonTemporal = 1> {
  defvar operands = (ins data:$rt, data:$rt2, GPRsp:$base, SImm<7, scale>:$offset);
  defvar head = name#"\t$rt, $rt2, ";
  defvar isLoad = !ne(!and(opcode, loads), 0);
  defvar clash = !con((either (same $rt, $base), (same $rt2, $base)),
                      !if(isLoad, (either (same $rt, $rt2)), (either)));
  defvar word = PairOffset<opcode, scale>;
  if isLoad then
    def : Guarded<operands, head#"[$base, #$offset]", (same $rt, $rt2), word>,
          TransfersPair<name, scale, data, offsetAddress> {
      let Aliases = [Syntax<(when 0:$offset), head#"[$base]">];
    }
  else
    def : Phrased<operands, [Usually<head>], offsetTails, [word]>,
          TransfersPair<name, scale, data, offsetAddress>;
  def : Guarded<operands, head#"[$base], #$offset",
                clash, PairOffset<!xor(opcode, 0x01800000), scale>>,
        TransfersPair<name, scale, data, (seq $base), writeBack>;
  def : Guarded<operands, head#"[$base, #$offset]!",
                clash, PairOffset<!xor(opcode, 0x00800000), scale>>,
        TransfersPair<name, scale, data, offsetAddress, writeBack>;
  if hasNonTemporal then
    def : Phrased<operands, [Usually<!substr(head, 0, 2)#"n"#!substr(head, 2)>], offsetTails,
                  [PairOffset<!xor(opcode, 0x01000000), scale>]>;
}
multiclass Pairs<Instruction store, int scale, OperandType data> {
  defm : Paired<"stp", Like<store>.Opcode, scale, data>;
  defm : Paired<"ldp", !or(Like<store>.Opcode, loads), scale, data>;
}
defm : Pairs<STPW, 2, GPR32>;
defm : Pairs<STPX, 3, GPR>;
defm : Pairs<STPS, 2, FPR32>;
defm : Pairs<STPD, 3, FPR>;
defm : Pairs<STPQ, 4, VR>;
defm : Paired<"ldpsw", 0x69400000, 2, GPR, hasNonTemporal = 0>;

// ---- Exclusive and ordered accesses. A field that one has no use for should be all ones.

defvar noStatus = 0x001f0000;
defvar noSecond = 0x00007c00;
class Exclusive<bits<32> opcode, int unused> : Transfer<!or(opcode, unused)> {
  let Ignored = unused;
}
class ExclusiveTwo<bits<32> opcode> : ExclusivePair<!or(opcode, noStatus)> {
  let Ignored = noStatus;
}
class Reporting<bits<32> opcode> : Exclusive<opcode, noSecond> {
  bits<5> rs;
  let Inst{20...16} = rs;
}
class ReportingTwo<bits<32> opcode> : ExclusivePair<opcode> { bits<5> rs; let Inst{20...16} = rs; }
class AtBase<string head, dag registers, Encoding word>
    : AssemblyInstruction<!con(registers, (ins GPRsp:$base)), head#", [$base]", [word]> {
  let Spellings = [Spelling<head#", [$base, #0]">];
}
class StoreExclusive<string head, dag registers, dag clash, Encoding word>
    : Guarded<!con((ins GPR32:$rs), registers, (ins GPRsp:$base)), head#", [$base]",
              (either (same $rs, $base), clash), word> {
  let Spellings = [Spelling<head#", [$base, #0]">];
}

foreach scale = 0...3 in {
  defvar size = !shl(scale, 30);
  defvar suffix = ["b", "h", "", ""][scale];
  defvar data = !if(!eq(scale, 3), X, W).Reg;
  foreach op = [Coded<"ldxr", 0x08400000>, Coded<"ldaxr", 0x08408000>] in
    def : AtBase<op.Name#suffix#"\t$rt", (ins data:$rt),
                 Exclusive<!or(op.Opcode, size), !or(noStatus, noSecond)>>,
          Transfers<op.Name, scale, data, (seq $base), [(set IsExclusive, 1)]>;
  foreach op = [Coded<"ldar", 0x08c08000>, Coded<"stlr", 0x08808000>] in
    def : AtBase<op.Name#suffix#"\t$rt", (ins data:$rt),
                 Exclusive<!or(op.Opcode, size), !or(noStatus, noSecond)>>;
  foreach op = [Coded<"stxr", 0x08000000>, Coded<"stlxr", 0x08008000>] in
    def : StoreExclusive<op.Name#suffix#"\t$rs, $rt", (ins data:$rt), (same $rs, $rt),
                         Reporting<!or(op.Opcode, size)>>,
          Doing<[(when IsExclusive, (store (sized !shl(8, scale), $rt), $base)),
                 (set $rs, (zext (xor IsExclusive, 1))), (set IsExclusive, 0)]>;

  if !ge(scale, 2) then {
    foreach op = [Coded<"ldxp", 0x08600000>, Coded<"ldaxp", 0x08608000>] in
      def : AtBase<op.Name#"\t$rt, $rt2", (ins data:$rt, data:$rt2),
                   ExclusiveTwo<!or(op.Opcode, size)>>;
    foreach op = [Coded<"stxp", 0x08200000>, Coded<"stlxp", 0x08208000>] in
      def : StoreExclusive<op.Name#"\t$rs, $rt, $rt2", (ins data:$rt, data:$rt2),
                           (either (same $rs, $rt), (same $rs, $rt2)),
                           ReportingTwo<!or(op.Opcode, size)>>;
  }
}
