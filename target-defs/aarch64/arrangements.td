// How Advanced SIMD instructions name their lanes. An operand `$lanes` is the number `size:Q`, and
// a list gives its words. Where a list is short, the upper bits are the opcode's.

defvar lanesB    = ["8b", "16b"];
defvar lanesBH   = lanesB # ["4h", "8h"];
defvar lanesBHS  = lanesBH # ["2s", "4s"];
defvar lanesBHSD = lanesBHS # ["", "2d"];
defvar lanesAll  = lanesBHS # ["1d", "2d"];
defvar lanesHS   = ["", "", "4h", "8h", "2s", "4s"];
// Those of floats, which have one bit of size.
defvar lanesS    = ["2s", "4s"];
defvar lanesSD   = lanesS # ["", "2d"];
// The lanes of twice the size, by the number of the narrow ones.
defvar lanesWide = ["8h", "8h", "4s", "4s", "2d", "2d"];

// The types of the arrangements, as the names of intrinsics end in them.
defvar intTypes   = ["v8i8", "v16i8", "v4i16", "v8i16", "v2i32", "v4i32", "v1i64", "v2i64"];
defvar floatTypes = ["", "", "v4f16", "v8f16", "v2f32", "v4f32", "v1f64", "v2f64"];
// Those of `types` that have a word.
class TypesOf<list<string> words, list<string> types> {
  list<string> Names = !foreach(at, !range(words), !if(!empty(words[at]), "", types[at]));
}
defvar neon = "llvm.aarch64.neon.";
defvar argumentNames = ["a", "b", "c", "d", "e", "f"];
class FirstArguments<int count> { dag InOrder = !dag(ins, ?, argumentNames[!range(count)]); }

// What goes with each size of lane, by the logarithm of its bytes.
class LaneSize<int scale> {
  int Bits = !shl(8, scale);
  string Letter = !substr("bhsd", scale, 1);
  list<string> Arrangements = lanesBHSD[!range(!mul(2, scale), !mul(2, !add(scale, 1)))];
  Imm Index = Imm<0, !sub(!srl(16, scale), 1)>;
  int Field = !shl(scale, 22);
}

class RdLanes<bits<32> opcode, list<string> words> : Rd<opcode> {
  bits<3> lanes;
  let Inst{30} = lanes{0};
  let Inst{22} = !if(!gt(!size(words), 2), lanes{1}, opcode{22});
  let Inst{23} = !if(!gt(!size(words), 4), lanes{2}, opcode{23});
}
class RdRnLanes<bits<32> opcode, list<string> words> : RdLanes<opcode, words> {
  bits<5> rn;
  let Inst{9...5} = rn;
}
class RdRnRmLanes<bits<32> opcode, list<string> words> : RdRnLanes<opcode, words> {
  bits<5> rm;
  let Inst{20...16} = rm;
}

defvar fullWidth = 0x40000000;
// One of the compiler's, which are all of the full width.
class Vector<Instruction model, Encoding word = model.Encodings[0]> : Like<model, word> {
  let Opcode = !xor(Like<model, word>.Opcode, fullWidth);
}
// The same operation on one lane.
class Scalar<Coded op, int scale = 0>
    : Coded<op.Name, !or(op.Opcode, 0x50000000, LaneSize<scale>.Field)>;
// A narrow operand is the lower half of its register, or with `2` the upper.
class Half<Coded op, int upper> : Coded<op.Name#!if(upper, "2", ""), op.Opcode>;
class OfHalf<list<string> words, int upper> {
  list<string> Words = !foreach(at, !range(words), !if(!eq(!and(at, 1), upper), words[at], ""));
}

// In `operands`, `<T>` is the arrangement, as in the manual.
class Arranged<string name, string operands, dag inputs, list<string> words, Encoding word>
    : AssemblyInstruction<!con(inputs, (ins Words<words>:$lanes)),
                          name#"\t"#!subst("<T>", "${lanes}", operands), [word]>;
// `<Ta>` is a second one, with other words for the same number.
class Rearranged<string name, string operands, dag inputs, list<string> words, list<string> others,
                 Encoding word>
    : AssemblyInstruction<!con(inputs, (ins Words<words>:$lanes, Words<others>:$other)),
                          name#"\t"#!subst("<Ta>", "${other}", !subst("<T>", "${lanes}", operands)),
                          [If<(same $lanes, $other), word>]>;
defvar twoVectors = (ins VReg:$rd, VReg:$rn);
defvar threeVectors = (ins VReg:$rd, VReg:$rn, VReg:$rm);

// So many registers in a row, from an operand on. Several may be written as a range too.
class VectorList<string operand, int count, string lanes> {
  defvar each = !foreach(step, !range(count),
                         "${"#operand#!if(!eq(step, 0), "", "+"#step)#"}."#lanes);
  OperandType Run = RegisterRun<VReg, count>;
  string Text = "{ "#!interleave(each, ", ")#" }";
  list<string> Ranges = !if(!eq(count, 1), [], ["{ "#each[0]#" - "#each[!sub(count, 1)]#" }"]);
}
