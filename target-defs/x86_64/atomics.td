// Atomics. Every load acquires and every store releases, so only a store before a load needs a
// locked instruction.

include "features.td"

class Locked<Size size> : Prefixes<size.Legacy # [0xf0], size.ForDirect, size.ForMemory>;

// An instruction that swaps something for the memory's old value.
class Exchange<string name, Size s, Prefixes prefixes, list<int> opcode>
    : Sized<name, s, (outs s.Reg:$reg), (ins s.Reg:$new, Memory:$address), "%$reg, $address",
            [Indirect<prefixes, opcode>]> {
  let Constraints = "$reg = $new";
  let Upper = s.Leaves;
}

foreach s = [B, W, L, Q] in {
  let Spellings = [Spelling<"xchg" # s.Suffix # "\t$address, %$reg">] in
    def XCHG#s.Bits : Exchange<"xchg", s, s, [!add(0x86, s.Odd)]>, Swaps<s>;
  let Decodes = 0, Parses = 0 in {
    def XADD#s.Bits : Exchange<"lock xadd", s, Locked<s>, [0x0f, !add(0xc0, s.Odd)]>, SwapsSum<s>;
    def CMPXCHG#s.Bits : Sized<"lock cmpxchg", s, (outs RAX:$old),
                               (ins RAX:$expected, s.Reg:$reg, Memory:$address), "%$reg, $address",
                               [Indirect<Locked<s>, [0x0f, !add(0xb0, s.Odd)]>]>,
                         SwapsIfEqual<s>;
  }
  foreach op = [store_seq_cst, atomic_xchg] in
    def : Pat<(op s.Type:$a, Memory:$address), (Named<"XCHG", s>.Inst $a, $address)>;
  def : Pat<(atomic_add s.Type:$a, Memory:$address), (Named<"XADD", s>.Inst $a, $address)>;
  def : Pat<(cmpxchg s.Type:$expected, $new, Memory:$address),
            (Named<"CMPXCHG", s>.Inst $expected, $new, $address)>;
}

defm : Loading<load_acquire>;
defm : Loading<load_seq_cst>;
defm : Storing<store_release>;

def MFENCE : Plain<"mfence", [0x0f, 0xae, 0xf0]>, Doing<[]>;
def : Pat<(fence_acq_rel), (seq)>;
def : Pat<(fence_seq_cst), (MFENCE)>;

// Sixteen bytes at once, which the first processors lack. The instruction takes the new low word in
// RBX, which may be the frame's base pointer. So RSI stands in, and RBX gets its value back.
let Defs = [RAX, RDX, RSI, EFLAGS] in
def CMPXCHG16B : Plain<"xchgq\t%rsi, %rbx\n\tlock cmpxchg16b\t(%rdi)\n\tmovq\t%rsi, %rbx",
                       [0x48, 0x87, 0xde, 0xf0, 0x48, 0x0f, 0xc7, 0x0f, 0x48, 0x89, 0xf3]> {
  let Does = [(seq (icmp_eq (and RDI, 15), 0):$isAligned),
              (when (xor $isAligned, 1), (trap)),
              (when $isAligned,
                    (set FlagZ, (icmp_eq (i128 (load RDI)):$old, (join RDX, RAX)):$same),
                    (store (select $same, (join RCX, RSI), $old), RDI), (set RSI, RBX),
                    (set RAX, (slice $old, 0, 64)), (set RDX, (slice $old, 64, 64)))];
}
def Uninvolved : RegisterClass<[], (sub GPR, RAX, RCX, RDX, RSI, RDI, RSP)>;
let Defs = [RAX, RCX, RDX, RSI, RDI, EFLAGS] in
def CMPXCHG_PAIR
    : Macro<(outs), (ins Uninvolved:$place, Uninvolved:$buffer),
            [Always<[(MOV64rm RAX, (Memory $buffer, ?, 1, 0)),
                     (MOV64rm RDX, (Memory $buffer, ?, 1, 8)),
                     (MOV64rm RSI, (Memory $buffer, ?, 1, 16)),
                     (MOV64rm RCX, (Memory $buffer, ?, 1, 24)),
                     (MOV64rr RDI, $place), (CMPXCHG16B),
                     (MOV64mr (Memory $buffer, ?, 1, 0), RAX),
                     (MOV64mr (Memory $buffer, ?, 1, 8), RDX)]>]>;
def : Pat<(cmpxchg_pair i64:$place, $buffer), (CMPXCHG_PAIR $place, $buffer)>, Requires<[HasCX16]>;
