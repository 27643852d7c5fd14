// Jumps, calls and hardware loops, as assembly and packets have them.

def JUMP_TO : ActingRow<"jump #r22:2", "0101100rrrrrrrrrPPrrrrrrrrrrrrr0", (JUMP $r)>;
def JUMP_IF : Row<"if ([!]Pu[.new]) jump:<hint> #r15:2",  "01011100rrnrrrrrPPrpw0uurrrrrrr0"> {
  let ActsAs = [Case<(when 0:$n), [(JUMPT $u, $r)]>, Case<(when 1:$n), [(JUMPF $u, $r)]>];
}
def JUMPR_IF
    : ActingRow<"if ([!]Pu[.new]) jumpr:<hint> Rs", "0101001101nsssssPP0pw0uu00000000",
                (JUMPR $s)>;
def : Row<"call #r22:2",                                  "0101101rrrrrrrrrPPrrrrrrrrrrrrr0">;
def : Row<"if ([!]Pu) call #r15:2",                       "01011101rrnrrrrrPPr000uurrrrrrr0">;
def : Row<"if ([!]Pu) callr Rs",                          "0101000100nsssssPP0000uu00000000">;
def : Row<"hintjr(Rs)",                                   "01010010101sssssPP00000000000000">;

def RETURN_IF : Row<"if ([!]Pu) Rdd = dealloc_return(Rs):raw", "10010110000sssssPPn100uu000ddddd"> {
  let Aliases = [Syntax<(when D15:$d, R30:$s), "if ($n$u) dealloc_return">];
}
def RETURN_IF_NEW
    : Row<"if ([!]Pu[.new]) Rdd = dealloc_return(Rs):<hint>:raw",
          "10010110000sssssPPnp10uu000ddddd"> {
  let Encodings = [If<(when 1:$w), Drawn>];
  let Aliases = [Syntax<(when D15:$d, R30:$s), "if ($n$u$w) dealloc_return$p">];
}

// A jump on the sign of a register cannot be extended.
foreach test = [["!=", "00"], [">=", "01"], ["==", "10"], ["<=", "11"]] in
  def : Row<"if (Rs"#test[0]#"#0) jump:<hint> #r13:2",
            "01100001"#test[1]#"rsssssPPrprrrrrrrrrrr0"> {
    let Ins = (ins IntRegs:$s, hint:$p, Label<SImm<13, 2>>:$r);
    let Encodings = [Concat<[NextHas<(fixups R_HEX_B13_PCREL:$r)>, Drawn]>];
  }

// Hardware loops

foreach loop = [["loop0", "000"], ["loop1", "001"], ["p3 = sp1loop0", "101"],
                ["p3 = sp2loop0", "110"], ["p3 = sp3loop0", "111"]] in {
  let Temps = (temps !if(!eq(loop[0], "loop1"), CP1, CP0):$state) in {
    def : Row<loop[0]#"(#r7:2,Rs)",   "01100000"#loop[1]#"sssssPP0rrrrr000rr000">;
    def : Row<loop[0]#"(#r7:2,#u10)", "01101001"#loop[1]#"iiiiiPP0rrrrriiirr0ii">;
  }
}

// Jumps on a register that the packet writes

class NewValueJump<string test, string opcode, string second, list<dag> compares = []>
    : Row<"if ([!]"#test#") jump:<hint> #r9:2", "00100"#opcode#"nrr0ss0PPp"#second#"rrrrrrr0"> {
  let ActsAs = !foreach(compare, compares, Case<(when 0:$n), [compare, (JUMPT P0, $r)]>) #
               !foreach(compare, compares, Case<(when 1:$n), [compare, (JUMPF P0, $r)]>);
}

def : NewValueJump<"cmp.eq(Ns.new,Rt)",   "0000", "ttttt",
                   [(CMPEQ P0, $s, $t), (CMPEQ P0, $t, $s)]>;
def : NewValueJump<"cmp.gt(Ns.new,Rt)",   "0001", "ttttt", [(CMPGT P0, $s, $t)]>;
def : NewValueJump<"cmp.gtu(Ns.new,Rt)",  "0010", "ttttt", [(CMPGTU P0, $s, $t)]>;
def : NewValueJump<"cmp.gt(Rt,Ns.new)",   "0011", "ttttt", [(CMPGT P0, $t, $s)]>;
def : NewValueJump<"cmp.gtu(Rt,Ns.new)",  "0100", "ttttt", [(CMPGTU P0, $t, $s)]>;
def : NewValueJump<"cmp.eq(Ns.new,#u5)",  "1000", "iiiii", [(CMPEQI P0, $s, $i)]>;
def : NewValueJump<"cmp.gt(Ns.new,#u5)",  "1001", "iiiii", [(CMPGTI P0, $s, $i)]>;
def : NewValueJump<"cmp.gtu(Ns.new,#u5)", "1010", "iiiii", [(CMPGTUI P0, $s, $i)]>;
def : NewValueJump<"tstbit(Ns.new,#0)",   "1011", "00000",
                   [(TSTBITI P0, $s, 0), (NBITSCLRI P0, $s, 1)]>;
def : NewValueJump<"cmp.eq(Ns.new,#-1)",  "1100", "00000", [(CMPEQI P0, $s, -1)]>;
def : NewValueJump<"cmp.gt(Ns.new,#-1)",  "1101", "00000", [(CMPGTI P0, $s, -1)]>;

// Compounds: two instructions of a packet in one word.

class CompareAndJump<string test, string opcode, string second, dag compare>
    : ShortRow<"Pd = "#test#"; if ([!]Pd.new) jump:<hint> #r9:2",
               "00010"#opcode#"nrrssssPPp"#second#"rrrrrrr0",
               [[compare, (JUMP_IF $d, $n, 1, $p, $r)]]>;

def : CompareAndJump<"cmp.eq(Rs,#u5)",  "0d00", "iiiii", (CMPEQI $d, $s, $i)>;
def : CompareAndJump<"cmp.gt(Rs,#u5)",  "0d01", "iiiii", (CMPGTI $d, $s, $i)>;
def : CompareAndJump<"cmp.gtu(Rs,#u5)", "0d10", "iiiii", (CMPGTUI $d, $s, $i)>;
def : CompareAndJump<"cmp.eq(Rs,#-1)",  "0d11", "00000", (CMPEQI $d, $s, -1)>;
def : CompareAndJump<"cmp.gt(Rs,#-1)",  "0d11", "00001", (CMPGTI $d, $s, -1)>;
def : CompareAndJump<"tstbit(Rs,#0)",   "0d11", "00011", (TSTBITI $d, $s, 0)>;
def : CompareAndJump<"cmp.eq(Rs,Rt)",   "1000", "dtttt", (CMPEQ $d, $s, $t)>;
def : CompareAndJump<"cmp.gt(Rs,Rt)",   "1001", "dtttt", (CMPGT $d, $s, $t)>;
def : CompareAndJump<"cmp.gtu(Rs,Rt)",  "1010", "dtttt", (CMPGTU $d, $s, $t)>;

def : ShortRow<"Rd = #u6 ; jump #r9:2", "0001011000rrddddPPiiiiiirrrrrrr0",
               [[(TFRI $d, $i), (JUMP_TO $r)]]>;
def : ShortRow<"Rd = Rs ; jump #r9:2",  "0001011100rrssssPP00ddddrrrrrrr0",
               [[(TFR $d, $s), (JUMP_TO $r)]]>;
