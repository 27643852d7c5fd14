// Other ways to write instructions.

class Mapped<string text, dag real, RowText read = RowText<text>>
    : Pseudo<!con(!setdagop(read.Outs, ins), read.Ins), read.Asm, [real]>;

def : Mapped<"Rd = neg(Rs)",  (SUBI $d, 0, $s)>;
def : Mapped<"Rd = not(Rs)",  (SUBI $d, -1, $s)>;
def : Mapped<"Rd = zxtb(Rs)", (ANDI $d, $s, 255)>;
def : Mapped<"Pd = Ps",       (ORP $d, $s, $s)>;
def : Mapped<"Rdd = Rss",     (COMBINE $d, (part $s, 1), (part $s, 0))>;
def : Mapped<"Rd = mpyui(Rs,Rt)", (MPY $d, $s, $t)>;

def : Mapped<"if ([!]Pu[.new]) Rd = Rs",   (ADDI_IF $d, $s, $u, $n, $w, 0)>;
def : Mapped<"if ([!]Pu[.new]) Rdd = Rss",
             (COMBINE_IF $d, (part $s, 1), (part $s, 0), $u, $n, $w)>;

def sign_of : Transform<[{ value >> 63 }]>;
def : Mapped<"Rdd = #s8", (PAIR_OF_CONSTANTS $d, (sign_of $i), $i)>;

def : Mapped<"Pd = cmp.lt(Rs,Rt)",  (CMPGT $d, $t, $s)>;
def : Mapped<"Pd = cmp.ltu(Rs,Rt)", (CMPGTU $d, $t, $s)>;
def : Mapped<"Pd = cmp.ge(Rs,#s8)", (CMPGTI $d, $s, (one_less $i))>;
def : Mapped<"Pd = cmp.geu(Rs,#u8)", (CMPEQ $d, $s, $s)> {
  let Expansion = [Case<(when 0:$i), [(CMPEQ $d, $s, $s)]>,
                   Always<[(CMPGTUI $d, $s, (one_less $i))]>];
}
def : Mapped<"Rd = mpyi(Rs,##s9)", (MPYI $d, $s, $i)> {
  let Expansion = [Case<(when Imm<-255, -1>:$i), [(MPYI_NEGATED $d, $s, (negated $i))]>,
                   Always<[(MPYI $d, $s, $i)]>];
}
