// The shuffles that one instruction does and no pattern has: those of bytes and of 64-bit vectors,
// and transpositions.

// Lane `i` of an arrangement takes lane `places[i]` of `$a` and `$b` joined.
class MovesLanes<int arrangement, list<int> places, dag instruction>
    : Permutation<[], instruction> {
  defvar size = Shape<arrangement>.Bytes;
  defvar count = Shape<arrangement>.Count;
  let Bytes = !listflatten(!foreach(place, places, !foreach(byte, !range(size),
      !add(!mul(place, size), byte, !if(!ge(place, count), !sub(16, !mul(count, size)), 0)))));
}
class Permutes<string name, int arrangement, dag inputs>
    : MovesLanes<arrangement, Places<name, arrangement>.All,
                 !setdagop(!con(inputs, (seq arrangement)),
                           !cast<Instruction>(!toupper(name)#"any"))>;

foreach name = ["trn1", "trn2", "uzp1", "uzp2"] in
  foreach arrangement = 0...5 in def : Permutes<name, arrangement, (seq $a, $b)>;
foreach arrangement = [0, 2] in def : Permutes<"zip2", arrangement, (seq $a, $b)>;
def : Permutes<"rev16", 1, (seq $a)>;
foreach arrangement = [1, 3] in def : Permutes<"rev32", arrangement, (seq $a)>;
foreach arrangement = [1, 3, 5] in def : Permutes<"rev64", arrangement, (seq $a)>;
foreach start = 1...7 in
  def : MovesLanes<0, !range(start, !add(start, 8)), (EXT8b $a, $b, start, 0)>;

// Halves, of which smaller lanes may be part.
def : MovesLanes<7, [0, 2], (ZIP1_2d $a, $b)>;
def : MovesLanes<7, [1, 3], (ZIP2_2d $a, $b)>;
def : MovesLanes<7, [0, 3], (INS2d $a, $b, 1, 1)>;
