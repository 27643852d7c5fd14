// The loads and stores that no pattern has. `Ry` is a base that steps, and `size` the
// logarithm of the bytes that are moved.

class Scale<int size> { string Text = !if(size, ":"#size, ""); }

// One that does the work of the compiler's access of some `kind`, such as `LOADUB` for `memub`.
// That has no store of an upper half.
class Access<string text, string drawn, string kind, string name, dag operands> : Row<text, drawn> {
  defvar plain = !cast<Instruction>(kind#!toupper(!substr(name, 3)));
  let ActsAs = !if(Has<text, "Rt.h">.It, []<Case>, [Always<[!setdagop(operands, plain)]>]);
}

// An access at an offset from gp, which is an absolute address once it is extended.
multiclass Global<string text, string drawn, int size> {
  defvar offset = "u16"#Scale<size>.Text;
  def : Row<!subst("@", "gp+#"#offset, text), drawn> {
    let Ins = !foreach(type, RowText<!subst("@", "gp+#"#offset, text)>.Ins,
                       !subst(UImm<16, size>, !cast<Imm>("from_gp"#size), type));
    let Encodings = [ShorterIf<(when), Concat<[
      NextHas<(fixups !cast<Relocation>("R_HEX_GPREL16_"#size):$i)>, Drawn]>>];
    let Spellings = [Spelling<!subst("gp+", "", Asm)>,
                     Spelling<!subst("+#${i}", "", Asm), (when 0:$i)>];
  }
  def : LongRow<!subst("@", "##"#offset, text), drawn>;
}
foreach size = 0...3 in def from_gp#size : UImm<16, size> { let OrSymbol = 1; }

// Loads

multiclass SteppingLoads<string to, string name, int size, string kind> {
  defvar load = to#" = "#name;
  defvar step = "Ry++#s4"#Scale<size>.Text;
  def : Row<load#"("#step#")",           "1001101"#kind#"yyyyyPP00000iiiiddddd">;
  def : Row<load#"("#step#":circ(Mu))",  "1001100"#kind#"yyyyyPPu0000iiiiddddd">;
  def : Row<load#"(Ry++I:circ(Mu))",     "1001100"#kind#"yyyyyPPu00010000ddddd">;
  def : Row<load#"(Ry++Mu)",             "1001110"#kind#"yyyyyPPu00000000ddddd">;
  def : Row<load#"(Ry++Mu:brev)",        "1001111"#kind#"yyyyyPPu00000000ddddd">;
  def : LongRow<load#"(Re=##U6)",        "1001101"#kind#"eeeeePP01IIII0IIddddd">;
  def : LongRow<load#"(Rt<<#u2+##U6)",   "1001110"#kind#"tttttPPi1IIIIiIIddddd">;
}

multiclass Loads<string to, string name, int size, string kind>
    : SteppingLoads<to, name, size, "1"#kind>,
      Global<to#" = "#name#"(@)", "01001ii1"#kind#"iiiiiPPiiiiiiiiiddddd", size> {
  defvar load = "if ([!]Pu[.new]) "#to#" = "#name;
  defvar scale = Scale<size>.Text;
  def : Access<load#"(Rs+##u6"#scale#")",   "01000nw1"#kind#"sssssPP0uuiiiiiiddddd",
               "LOAD", name, (ins $d, $s, $i, ?, 0)>;
  def : Access<load#"(Rs+Rt<<#u2)",         "001100wn"#kind#"sssssPPitttttiuuddddd",
               "LOAD", name, (ins $d, $s, ?, $t, $i)>;
  def : Row<load#"(Ry++#s4"#scale#")",   "10011011"#kind#"yyyyyPP1wnuuiiiiddddd">;
  def : LongRow<load#"(##u6)",           "10011111"#kind#"iiiiiPP1wnuui100ddddd">;
}
defm : Loads<"Rd",  "memb",  0, "000">;
defm : Loads<"Rd",  "memub", 0, "001">;
defm : Loads<"Rd",  "memh",  1, "010">;
defm : Loads<"Rd",  "memuh", 1, "011">;
defm : Loads<"Rd",  "memw",  2, "100">;
defm : Loads<"Rdd", "memd",  3, "110">;

// These widen bytes to halfwords, or shift what they load into a pair.
multiclass LaneLoads<string to, string name, int size, string kind>
    : SteppingLoads<to, name, size, "0"#kind> {
  def : Row<to#" = "#name#"(Rs+##s11"#Scale<size>.Text#")",
            "10010ii0"#kind#"sssssPPiiiiiiiiiddddd">;
}
defm : LaneLoads<"Rd",  "membh",     1, "001">;
defm : LaneLoads<"Rdd", "memh_fifo", 1, "010">;
defm : LaneLoads<"Rd",  "memubh",    1, "011">;
defm : LaneLoads<"Rdd", "memb_fifo", 0, "100">;
defm : LaneLoads<"Rdd", "memubh",    2, "101">;
defm : LaneLoads<"Rdd", "membh",     2, "111">;

// Stores. `t` is the drawing of the register `from`.

multiclass Stores<string name, string from, int size, string kind, string t = "ttttt">
    : Global<name#"(@) = "#from, "01001ii0"#kind#"iiiiiPPi"#t#"iiiiiiii", size> {
  defvar is = ") = "#from;
  defvar scale = Scale<size>.Text;
  defvar step = "(Ry++#s4"#scale;
  def : Row<name#step#is,                  "10101011"#kind#"yyyyyPP0"#t#"0iiii000">;
  def : Row<name#step#":circ(Mu)"#is,      "10101001"#kind#"yyyyyPPu"#t#"0iiii000">;
  def : Row<name#"(Ry++I:circ(Mu)"#is,     "10101001"#kind#"yyyyyPPu"#t#"00000010">;
  def : Row<name#"(Ry++Mu"#is,             "10101101"#kind#"yyyyyPPu"#t#"00000000">;
  def : Row<name#"(Ry++Mu:brev"#is,        "10101111"#kind#"yyyyyPPu"#t#"00000000">;
  def : LongRow<name#"(Re=##U6"#is,        "10101011"#kind#"eeeeePP0"#t#"10IIIIII">;
  def : LongRow<name#"(Rv<<#u2+##U6"#is,   "10101101"#kind#"vvvvvPPi"#t#"1iIIIIII">;

  defvar store = "if ([!]Pu[.new]) "#name;
  def : Access<store#"(Rs+##u6"#scale#is,  "01000nw0"#kind#"sssssPPi"#t#"iiiii0uu",
               "STORE", name, (ins $t, $s, $i, ?, 0)>;
  def : Access<store#"(Rs+Rv<<#u2"#is,     "001101wn"#kind#"sssssPPivvvvviuu"#t,
               "STORE", name, (ins $t, $s, ?, $v, $i)>;
  def : Row<store#step#is,                 "10101011"#kind#"yyyyyPP1"#t#"wiiiinuu">;
  def : LongRow<store#"(##u6"#is,          "10101111"#kind#"000iiPPw"#t#"1iiiinuu">;
}
defm : Stores<"memb", "Rt",  0, "000">;
defm : Stores<"memh", "Rt",  1, "010">;
defm : Stores<"memw", "Rt",  2, "100">;
defm : Stores<"memd", "Rtt", 3, "110">;

// Those that patterns have at no address.
multiclass OtherStores<string name, string from, int size, string kind, string t = "ttttt">
    : Stores<name, from, size, kind, t> {
  def : Access<name#"(Rs+##s11"#Scale<size>.Text#") = "#from,
               "10100ii1"#kind#"sssssPPi"#t#"iiiiiiii", "STORE", name, (ins $t, $s, $i, ?, 0)>;
  def : Access<name#"(Rs+Rv<<#u2) = "#from,
               "00111011"#kind#"sssssPPivvvvvi00"#t, "STORE", name, (ins $t, $s, ?, $v, $i)>;
}
defm : OtherStores<"memh", "Rt.h",   1, "011">;
defm : OtherStores<"memb", "Nt.new", 0, "101", "00tt0">;
defm : OtherStores<"memh", "Nt.new", 1, "101", "01tt0">;
defm : OtherStores<"memw", "Nt.new", 2, "101", "10tt0">;

// Constants under a predicate, and operations on memory at an extended offset.

multiclass ShortAccessesInAssembly<string name, int size, string kind> {
  defvar offset = "u6"#Scale<size>.Text;
  def : Access<"if ([!]Pu[.new]) "#name#"(Rs+#"#offset#") = ##S6",
               "0011100wn"#kind#"sssssPPIiiiiiiuuIIIII",
               "STOREI", name, (ins $I, $s, $i)>;

  defvar at = name#"(Rs+##"#offset#") ";
  def : LongRow<at#"+= Rt",         "001111100"#kind#"sssssPP0iiiiii00ttttt">;
  def : LongRow<at#"-= Rt",         "001111100"#kind#"sssssPP0iiiiii01ttttt">;
  def : LongRow<at#"&= Rt",         "001111100"#kind#"sssssPP0iiiiii10ttttt">;
  def : LongRow<at#"|= Rt",         "001111100"#kind#"sssssPP0iiiiii11ttttt">;
  def : LongRow<at#"+= #U5",        "001111110"#kind#"sssssPP0iiiiii00IIIII">;
  def : LongRow<at#"-= #U5",        "001111110"#kind#"sssssPP0iiiiii01IIIII">;
  def : LongRow<at#"= clrbit(#U5)", "001111110"#kind#"sssssPP0iiiiii10IIIII">;
  def : LongRow<at#"= setbit(#U5)", "001111110"#kind#"sssssPP0iiiiii11IIIII">;
}
defm : ShortAccessesInAssembly<"memb", 0, "00">;
defm : ShortAccessesInAssembly<"memh", 1, "01">;
defm : ShortAccessesInAssembly<"memw", 2, "10">;

// Frames through other registers than the usual ones.

def : Row<"allocframe(Rx,#u11:3):raw",    "10100000100xxxxxPP000iiiiiiiiiii">;
def : Row<"Rdd = deallocframe(Rs):raw",   "10010000000sssssPP000000000ddddd">;
def : Row<"Rdd = dealloc_return(Rs):raw", "10010110000sssssPP000000000ddddd">;
