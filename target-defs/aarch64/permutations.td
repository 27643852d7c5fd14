// The shuffles that one instruction does and no pattern has: those of bytes and of 64-bit vectors,
// and transpositions.

// Lane `i` of an arrangement takes lane `places[i]` of `$a`, or from `Count` on of `$b`.
class MovesLanes<int arrangement, list<int> places, dag instruction>
    : Permutation<[], instruction> {
  defvar size = !shl(1, !srl(arrangement, 1));
  defvar count = !div(!shl(8, !and(arrangement, 1)), size);
  let Bytes = !listflatten(!foreach(place, places, !foreach(byte, !range(size),
      !add(!mul(place, size), byte, !if(!ge(place, count), !sub(16, !mul(count, size)), 0)))));
}

foreach at = [0, 1, 2, 3, 4, 5] in {
  defvar size = !shl(1, !srl(at, 1));
  defvar count = !div(!shl(8, !and(at, 1)), size);
  defvar all = !range(count);
  // The odd lanes of a result come from `$b`.
  defvar side = !foreach(i, all, !mul(!and(i, 1), count));
  foreach second = [0, 1] in {
    defvar digit = !add(second, 1);
    def : MovesLanes<at, !foreach(i, all, !add(!and(i, -2), second, side[i])),
                     (!cast<Instruction>("TRN"#digit#"any") $a, $b, at)>;
    def : MovesLanes<at, !foreach(i, all, !add(i, i, second)),
                     (!cast<Instruction>("UZP"#digit#"any") $a, $b, at)>;
  }
  if !eq(!and(at, 1), 0) then
    def : MovesLanes<at, !foreach(i, all, !add(!div(count, 2), !srl(i, 1), side[i])),
                     (ZIP2any $a, $b, at)>;
  // Each reverses the lanes within so many bits.
  foreach within = !filter(within, [16, 32, 64], !and(!gt(within, !mul(8, size)), !and(at, 1))) in
    def : MovesLanes<at, !foreach(i, all, !xor(i, !sub(!div(within, !mul(8, size)), 1))),
                     (!cast<Instruction>("REV"#within#"any") $a, at)>;
}
foreach start = 1...7 in
  def : MovesLanes<0, !range(start, !add(start, 8)), (EXT8b $a, $b, start, 0)>;
// Halves, of which smaller lanes may be part.
def : MovesLanes<7, [0, 2], (ZIP1_2d $a, $b)>;
def : MovesLanes<7, [1, 3], (ZIP2_2d $a, $b)>;
def : MovesLanes<7, [0, 3], (INS2d $a, $b, 1, 1)>;
