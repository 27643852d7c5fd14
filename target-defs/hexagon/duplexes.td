// A duplex is one word with two sub-instructions of 13 bits, each from one of five groups.

class Group<bits<3> number> {
  string Bits = !interleave([number{2}, number{1}, number{0}], "");
  int Word = !shl(number, 29);
}
def GroupL1 : Group<1>;
def GroupL2 : Group<2>;
def GroupS1 : Group<3>;
def GroupS2 : Group<4>;
def GroupA  : Group<5>;

// By itself, it has its group in the top bits, and the place bits of a duplex.
class Sub<Group group, string text, string drawn, dag full, list<list<dag>> others = []>
    : ShortRow<text, group.Bits#"0000000000000000"#drawn, [[full]] # others>;

class L1<string text, string drawn, dag full> : Sub<GroupL1, text, drawn, full>;
def : L1<"Rd = memw(Rs+#u4:2)",   "0iiiissssdddd", (LOADW $d, $s, $i, ?, 0)>;
def : L1<"Rd = memub(Rs+#u4)",    "1iiiissssdddd", (LOADUB $d, $s, $i, ?, 0)>;

class L2<string text, string drawn, dag full> : Sub<GroupL2, text, drawn, full>;
def : L2<"Rd = memh(Rs+#u3:1)",   "00iiissssdddd", (LOADH $d, $s, $i, ?, 0)>;
def : L2<"Rd = memuh(Rs+#u3:1)",  "01iiissssdddd", (LOADUH $d, $s, $i, ?, 0)>;
def : L2<"Rd = memb(Rs+#u3)",     "10iiissssdddd", (LOADB $d, $s, $i, ?, 0)>;
def : L2<"Rd = memw(r29+#u5:2)",  "1110iiiiidddd", (LOADW $d, R29, $i, ?, 0)>;
def : L2<"Rdd = memd(r29+#u5:3)", "11110iiiiiddd", (LOADD $d, R29, $i, ?, 0)>;
def : L2<"deallocframe",          "1111100000000", (DEALLOCFRAME)>;
def : L2<"dealloc_return",        "1111101000000", (DEALLOC_RETURN)>;
def : L2<"jumpr r31",             "1111111000000", (JUMPR R31)>;
def : L2<"if ([!]p0) dealloc_return", "111110100010n", (RETURN_IF D15, R30, P0, $n)>;
def : L2<"if ([!]p0.new) dealloc_return:nt", "111110100011n",
         (RETURN_IF_NEW D15, R30, P0, $n, 1, 0)>;
def : L2<"if ([!]p0) jumpr r31",        "111111100010n", (JUMPR_IF R31, P0, $n, 0, 0)>;
def : L2<"if ([!]p0.new) jumpr:nt r31", "111111100011n", (JUMPR_IF R31, P0, $n, 1, 0)>;

class S1<string text, string drawn, dag full> : Sub<GroupS1, text, drawn, full>;
def : S1<"memw(Rs+#u4:2) = Rt",   "0iiiisssstttt", (STOREW $t, $s, $i, ?, 0)>;
def : S1<"memb(Rs+#u4) = Rt",     "1iiiisssstttt", (STOREB $t, $s, $i, ?, 0)>;

class S2<string text, string drawn, dag full> : Sub<GroupS2, text, drawn, full>;
def : S2<"memh(Rs+#u3:1) = Rt",   "00iiisssstttt", (STOREH $t, $s, $i, ?, 0)>;
def : S2<"memw(r29+#u5:2) = Rt",  "0100iiiiitttt", (STOREW $t, R29, $i, ?, 0)>;
def : S2<"memd(r29+#s6:3) = Rtt", "0101iiiiiittt", (STORED $t, R29, $i, ?, 0)>;
def : S2<"memw(Rs+#u4:2) = #0",   "10000ssssiiii", (STOREIW 0, $s, $i)>;
def : S2<"memw(Rs+#u4:2) = #1",   "10001ssssiiii", (STOREIW 1, $s, $i)>;
def : S2<"memb(Rs+#u4) = #0",     "10010ssssiiii", (STOREIB 0, $s, $i)>;
def : S2<"memb(Rs+#u4) = #1",     "10011ssssiiii", (STOREIB 1, $s, $i)>;
def : S2<"allocframe(#u5:3)",     "1110iiiii0000", (ALLOCFRAME $i)>;

// Where two of these would do, the first is taken.
class SubA<string text, string drawn, dag full, list<list<dag>> others = []>
    : Sub<GroupA, text, drawn, full, others>;
def : SubA<"Rd = add(r29,#u6:2)",   "011iiiiiidddd", (ADDI $d, R29, $i)>;
def : SubA<"Rd = add(Rs,#1)",       "10001ssssdddd", (ADDI $d, $s, 1)>;
def : SubA<"Rd = add(Rs,#-1)",      "10011ssssdddd", (ADDI $d, $s, -1)>;
def : SubA<"Rx = add(Rx,##s7)",     "00iiiiiiixxxx", (ADDI $x, $x, $i)>;
def : SubA<"Rx = add(Rx,Rs)",       "11000ssssxxxx", (ADD $x, $x, $s)>;
def : SubA<"Rd = #-1",              "110100000dddd", (TFRI $d, -1)>;
def : SubA<"Rd = ##u6",             "010iiiiiidddd", (TFRI $d, $i)>;
def : SubA<"Rd = Rs",               "10000ssssdddd", (TFR $d, $s)>;
def : SubA<"Rd = and(Rs,#1)",       "10010ssssdddd", (ANDI $d, $s, 1)>;
def : SubA<"Rd = sxth(Rs)",         "10100ssssdddd", (SXTH $d, $s)>;
def : SubA<"Rd = sxtb(Rs)",         "10101ssssdddd", (SXTB $d, $s)>;
def : SubA<"Rd = zxth(Rs)",         "10110ssssdddd", (ZXTH $d, $s)>;
def : SubA<"Rd = and(Rs,#255)",     "10111ssssdddd", (ANDI $d, $s, 255)>;
def : SubA<"p0 = cmp.eq(Rs,#u2)",   "11001ssss00ii", (CMPEQI P0, $s, $i)>;
def : SubA<"Rdd = combine(#0,Rs)",  "11101ssss0ddd", (COMBINE_IR $d, 0, $s)>;
def : SubA<"Rdd = combine(Rs,#0)",  "11101ssss1ddd", (COMBINE_RI $d, $s, 0)>;
foreach high = 0...3 in
  def : SubA<"Rdd = combine(#"#high#",#u2)", "111000ii"#!srl(high, 1)#!and(high, 1)#"ddd",
             (PAIR_OF_CONSTANTS $d, high, $i)>;
def : SubA<"if (p0.new) Rd = #0",   "110100100dddd", (TFRI_IF $d, P0, 0, 1, 0)>;
def : SubA<"if (!p0.new) Rd = #0",  "110100101dddd", (TFRI_IF $d, P0, 1, 1, 0)>;
def : SubA<"if (p0) Rd = #0",       "110100110dddd", (TFRI_IF $d, P0, 0, 0, 0)>;
def : SubA<"if (!p0) Rd = #0",      "110100111dddd", (TFRI_IF $d, P0, 1, 0, 0)>;

// The class of a duplex is in its bits 31 to 29, and 13.
class Duplex<string class_bits, Group high, Group low>
    : Pairing<!substr(class_bits, 0, 3)#"aaaaaaaaaaaaa00"#!substr(class_bits, 3)#"bbbbbbbbbbbbb",
              high.Word, low.Word>;
defvar duplexes = [
  Duplex<"0000", GroupL1, GroupL1>, Duplex<"0001", GroupL1, GroupL2>,
  Duplex<"0010", GroupL2, GroupL2>, Duplex<"0011", GroupA,  GroupA>,
  Duplex<"0100", GroupA,  GroupL1>, Duplex<"0101", GroupA,  GroupL2>,
  Duplex<"0110", GroupA,  GroupS1>, Duplex<"0111", GroupA,  GroupS2>,
  Duplex<"1000", GroupL1, GroupS1>, Duplex<"1001", GroupL2, GroupS1>,
  Duplex<"1010", GroupS1, GroupS1>, Duplex<"1011", GroupS1, GroupS2>,
  Duplex<"1100", GroupL1, GroupS2>, Duplex<"1101", GroupL2, GroupS2>,
  Duplex<"1110", GroupS2, GroupS2>];
