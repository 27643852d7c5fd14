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

// The types that end the name of an intrinsic, where an operand has the arrangement `word`, or is
// one lane with that letter. In `form`, `<i>` is its integer type, `<f>` its float type, and `<w>`
// the integer type of the arrangement `other`.
class TypeOf<string word, string kind> {
  defvar last = !sub(!size(word), 1);
  string Name = !if(!eq(last, 0), "", "v"#!substr(word, 0, last))#kind#
                !shl(8, !find("bhsd", !substr(word, last)));
}
class Ending<string form, string word, string other = word> {
  string Text = !subst("<i>", TypeOf<word, "i">.Name,
                       !subst("<f>", TypeOf<word, "f">.Name,
                              !subst("<w>", TypeOf<other, "i">.Name, form)));
}
class Overloads<string form, list<string> words, list<string> others = words> {
  list<string> Texts = !foreach(at, !range(words),
      !if(!empty(words[at]), "", Ending<form, words[at], others[at]>.Text));
}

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
// These have an intrinsic, by default of their own name.
class Neon<string name, int opcode, string ending = "", string intrinsic = name>
    : Coded<name, opcode> {
  let Intrinsic = neon#intrinsic;
  let Ending = ending;
}
class NeonVector<Instruction model> : Neon<Vector<model>.Name, Vector<model>.Opcode>;
// This reads the register that it writes.
class Keeping<Coded op> : Coded<op.Name, op.Opcode> {
  let Intrinsic = op.Intrinsic;
  let KeepsResult = 1;
}
// This adds the value of an intrinsic to that register, or takes it away.
class Adding<string name, int opcode, string intrinsic, Operation outer = add>
    : Keeping<Neon<name, opcode, "", intrinsic>> { Operation Outer = outer; }
// The same operation on one lane.
class Scalar<Coded op, int scale = 0>
    : Coded<op.Name, !or(op.Opcode, 0x50000000, LaneSize<scale>.Field)>;
// A narrow operand is the lower half of its register, or with `2` the upper.
class Half<Coded op, int upper> : Coded<op.Name#!if(upper, "2", ""), op.Opcode> {
  let KeepsResult = op.KeepsResult;
}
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

// An instruction whose result is `$rd`. Its intrinsic, if any, has `overloads` and passes `given`.
class Computing<Coded op, string name, OperandType result, dag inputs, string operands,
                Encoding word, list<string> overloads, dag given = (ins),
                bit keeps = op.KeepsResult>
    : Instruction<(outs result:$rd), !if(keeps, !con((ins result:$old), inputs), inputs),
                  name#"\t"#operands, [word]> {
  let AssemblyOnly = 1;
  let Constraints = !if(keeps, "$rd = $old", "");
  let Intrinsics = !cond(
      !or(!empty(op.Intrinsic), !empty(overloads)): []<DirectIntrinsic>,
      !isa<Adding>(op): [AccumulatedIntrinsic<!cast<Adding>(op).Outer, op.Intrinsic, given,
                                              overloads>],
      true: [DirectIntrinsic<op.Intrinsic, given, overloads>]);
}
// The arguments of the intrinsic of an instruction with so many `inputs`.
class Given<Coded op, dag inputs>
    : FirstArguments<!add(!size(inputs), !and(op.KeepsResult, !not(!isa<Adding>(op))))>;
class EndingOf<Coded op, string usual> { string Form = !if(!empty(op.Ending), usual, op.Ending); }

// On vectors, with `<T>` as for `Arranged`.
class OnVectors<Coded op, string operands, dag inputs, list<string> words, Encoding word,
                string ending, OperandType result = VReg, dag given = Given<op, inputs>.InOrder>
    : Computing<op, op.Name, result, !con(inputs, (ins Words<words>:$lanes)),
                !subst("<T>", "${lanes}", operands), word,
                !if(!empty(op.Intrinsic), []<string>,
                    Overloads<EndingOf<op, ending>.Form, words>.Texts),
                !con(given, (ins $overload))>;
// With `<Ta>` too, as for `Rearranged`. With `upper`, only the narrow operands' upper halves count.
class OnTwoWidths<Coded op, string operands, dag inputs, list<string> words, list<string> others,
                  Encoding word, string ending, bit upper = 0>
    : Computing<op, Half<op, upper>.Name, VReg,
                !con(inputs, (ins Words<words>:$lanes, Words<others>:$other)),
                !subst("<Ta>", "${other}", !subst("<T>", "${lanes}", operands)),
                If<(same $lanes, $other), word>,
                !if(!or(upper, !empty(op.Intrinsic)), []<string>,
                    Overloads<ending, words, others>.Texts),
                !con(Given<op, inputs>.InOrder, (ins $overload, $overload)),
                !or(op.KeepsResult, !and(upper, !match(operands, "^.rd.<T>")))>;
// On one lane. Intrinsics take none that is narrower than a word, and a doubleword as a vector too.
class OnScalars<Coded op, int scale, int result, dag inputs, string operands, Encoding word,
                string ending, dag given = (ins)>
    : Computing<op, op.Name, scalarRegisters[result], inputs, operands, word,
                !if(!empty(op.Intrinsic), []<string>,
                    Overloads<EndingOf<op, ending>.Form,
                              !cond(!eq(scale, 3): ["d", "1d"], !eq(scale, 2): ["s"],
                                    true: []<string>)>.Texts), given>;
defvar oneSource = (ins VReg:$rn);
defvar twoSources = (ins VReg:$rn, VReg:$rm);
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
