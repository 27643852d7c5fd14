// The addresses of symbols, of constants in memory and of thread-local variables, in the small code
// model: `adrp` makes the address of a 4 KiB page, and a second instruction adds the rest.

// Assembly reads these operators as modifiers, by instructions that take any of them.
class OnSymbol<dag results, dag inputs, string text, Encoding word>
    : Instruction<results, inputs, text, [word]> {
  let Decodes = 0;
  let Parses = 0;
}
class Page<string operator, Relocation by>
    : OnSymbol<(outs GPRplain:$rd), (ins symbol:$target), "adrp\t$rd, "#operator#"$target",
               RdPatched<0x90000000, by>>,
      Gives<(add (and PC, -4096), $target)>;
class AddPart<string operator, Relocation by, int shifted = 0>
    : OnSymbol<(outs GPRplain:$rd), (ins GPRplain:$rn, symbol:$target),
               "add\t$rd, $rn, "#operator#"$target",
               RdRnPatched<!or(0x91000000, !shl(shifted, 22)), by>>,
      Gives<(add $rn, $target)> { let AliasOf = ADDXri; }
class LoadPart<string operator, Relocation by, RegisterClass to = GPRplain, int opcode = 0xf9400000,
               Instruction like = LDRX>
    : OnSymbol<(outs to:$rd), (ins GPRplain:$rn, symbol:$target),
               "ldr\t$rd, [$rn, "#operator#"$target]", RdRnPatched<opcode, by>> {
  let AliasOf = like;
}

class LoadsPart : Gives<(load (add $rn, $target))>;

def ADRP : Page<"", R_AARCH64_ADR_PREL_PG_HI21>;
let AliasOf = ADRP in {
  def ADRPgot : Page<":got:", R_AARCH64_ADR_GOT_PAGE>;
  def ADRPgottprel : Page<":gottprel:", R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21>;
  def ADRPtlsdesc : Page<":tlsdesc:", R_AARCH64_TLSDESC_ADR_PAGE21>;
}
def ADDlo12 : AddPart<":lo12:", R_AARCH64_ADD_ABS_LO12_NC>;
def ADDtprel_hi12 : AddPart<":tprel_hi12:", R_AARCH64_TLSLE_ADD_TPREL_HI12, shifted = 1>;
def ADDtprel_lo12 : AddPart<":tprel_lo12_nc:", R_AARCH64_TLSLE_ADD_TPREL_LO12_NC>;
def ADDtlsdesc : AddPart<":tlsdesc_lo12:", R_AARCH64_TLSDESC_ADD_LO12>;
def LDRgot : LoadPart<":got_lo12:", R_AARCH64_LD64_GOT_LO12_NC>, LoadsPart;
def LDRgottprel : LoadPart<":gottprel_lo12:", R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC>, LoadsPart;
def LDRtlsdesc : LoadPart<":tlsdesc_lo12:", R_AARCH64_TLSDESC_LD64_LO12>, LoadsPart;
def LDRDlo12 : LoadPart<":lo12:", R_AARCH64_LDST64_ABS_LO12_NC, FPR, 0xfd400000, LDRD>, LoadsPart;
def LDRQlo12 : LoadPart<":lo12:", R_AARCH64_LDST128_ABS_LO12_NC, VR, 0x3dc00000, LDRQ>, LoadsPart;

// As one macro, an address or a constant can be made again instead of being spilled.
class ByPage<RegisterClass to, Instruction page, Instruction rest>
    : Macro<(outs to:$rd), (ins symbol:$target),
            [Always<!if(!eq(to, GPRplain), [(page $rd, $target), (rest $rd, $rd, $target)],
                                           [(page X16, $target), (rest $rd, X16, $target)])>]>;
def ADDRESS : ByPage<GPRplain, ADRP, ADDlo12>;
def ADDRESSgot : ByPage<GPRplain, ADRPgot, LDRgot>;
def POOLD : ByPage<FPR, ADRP, LDRDlo12>;
def POOLQ : ByPage<VR, ADRP, LDRQlo12>;

def : Pat<(iptr local:$s), (ADDRESS $s)>;
def : Pat<(iptr external:$s), (ADDRESSgot $s)>;
def : Pat<(f64 pooled:$p), (POOLD $p)>;
def : Pat<(TypeSet<[anyvector, f128]> pooled:$p), (POOLQ $p)>;

// An access takes the low bits of a symbol in units of its size, so the symbol must be aligned.
multiclass Direct<ValueType type, Symbol aligned, string suffix, int opcode, Width w, Relocation by> {
  defvar operands = suffix#"\t$rd, [$rn, :lo12:$target]";
  def LDR#NAME#lo12 : OnSymbol<(outs w.Reg:$rd), (ins GPRplain:$rn, symbol:$target),
                               "ldr"#operands, RdRnPatched<!or(opcode, 0x00400000), by>> {
    let AliasOf = !cast<Instruction>("LDR"#NAME);
    let Upper = !if(!eq(w, X), ?, ZeroAbove<type.Bits>);
    let Does = [(set $rd, (zext (type (load (add $rn, $target)))))];
  }
  def STR#NAME#lo12 : OnSymbol<(outs), (ins w.Reg:$rd, GPRplain:$rn, symbol:$target),
                               "str"#operands, RdRnPatched<opcode, by>> {
    let AliasOf = !cast<Instruction>("STR"#NAME);
    let Does = [(store (type $rd), (add $rn, $target))];
  }
  def : Pat<(type (load aligned:$s)), (!cast<Instruction>("LDR"#NAME#"lo12") (ADRP $s), $s)>;
  def : Pat<(store type:$value, aligned:$s),
            (!cast<Instruction>("STR"#NAME#"lo12") $value, (ADRP $s), $s)>;
}
defm B : Direct<i8, local, "b", 0x39000000, W, R_AARCH64_LDST8_ABS_LO12_NC>;
defm W : Direct<i32, local_by_4, "", 0xb9000000, W, R_AARCH64_LDST32_ABS_LO12_NC>;
defm X : Direct<i64, local_by_8, "", 0xf9000000, X, R_AARCH64_LDST64_ABS_LO12_NC>;

// Thread-local variables are at an offset from the thread pointer.
def MRStpidr : Instruction<(outs GPR:$rd), (ins), "mrs\t$rd, TPIDR_EL0", [Rd<0xd53bd040>]>,
               Gives<(seq ThreadPointer)>;

def thread_pointer : Intrinsic<"llvm.thread.pointer", i64, []> { let Means = (seq ThreadPointer); }
def : Pat<(thread_pointer), (MRStpidr)>;
def : Pat<(iptr local_exec:$s), (ADDtprel_lo12 (ADDtprel_hi12 (MRStpidr), $s), $s)>;
def : Pat<(iptr initial_exec:$s), (ADDXrr (MRStpidr), (LDRgottprel (ADRPgottprel $s), $s))>;

// A descriptor's function gives the offset. Linkers rewrite this very sequence, registers and all.
def BLRtlsdesc : Instruction<(outs), (ins symbol:$target), ".tlsdesccall $target\n\tblr\tx1",
                             [Patched<0xd63f0020, R_AARCH64_TLSDESC_CALL>]>,
                 Doing<[(set X30, NEXT), (set PC, X1)]> { let AliasOf = BLR; }
def TLSDESC : Macro<(outs), (ins symbol:$target),
                    [Always<[(ADRPtlsdesc X0, $target), (LDRtlsdesc X1, X0, $target),
                             (ADDtlsdesc X0, X0, $target), (BLRtlsdesc $target),
                             (MRStpidr X1), (ADDXrr X0, X1, X0)]>]>;
def : Pat<(call dynamic_tls:$s), (TLSDESC $s)>;
