// Loads and stores of structures, whose members go to the lanes of several registers.

class Structure<bits<32> opcode> : Transfer<opcode> {
  bits<1> advances;
  bits<5> rm;
  let Inst{23} = advances;
  let Inst{20...16} = rm;
}
class WholeStructures<bits<32> opcode> : Structure<opcode> {
  bits<3> lanes;
  let Inst{30} = lanes{0};
  let Inst{11...10} = lanes{2...1};
}
// `Q:S:size` is the offset of the lane in bytes, but odd for a doubleword.
class OneStructure<bits<32> opcode, int scale> : Structure<opcode> {
  bits<4> place;
  defvar offset = Transform<"(value << "#scale#") + "#!if(!eq(scale, 3), 1, 0)>;
  let Derived = (derive (offset $lane):$place);
  let Inst{30} = place{3};
  let Inst{12...10} = place{2...0};
}

// `$old` has the lanes that a load leaves as they are.
class OnStructure<string name, VectorList registers, string tail, dag operands, Encoding word>
    : AssemblyInstruction<!con((ins registers.Run:$rt, GPRsp:$base), operands),
                          name#"\t"#registers.Text#tail, [word]> {
  defvar keepsLanes = !match(tail, "^\\[");
  defvar isLoad = !match(name, "^ld");
  let Outs = !if(isLoad, (outs registers.Run:$rt), (outs));
  let Ins = !con(!cond(!not(isLoad): (ins registers.Run:$rt), keepsLanes: (ins registers.Run:$old),
                       true: (ins)),
                 (ins GPRsp:$base), operands);
  let Constraints = !if(!and(isLoad, keepsLanes), "$rt = $old", "");
  let Spellings = !foreach(range, registers.Ranges, Spelling<name#"\t"#range#tail>);
}
// The base may advance by a register, or by the bytes of the access, which `isSize` holds them to.
multiclass Advancing<string name, VectorList registers, string lane, dag shape, Encoding word,
                     Imm sizes, dag isSize = (when), list<DirectIntrinsic> intrinsics = [],
                     list<dag> effects = []> {
  defvar address = lane#", [$base]";
  defvar does = !foreach(advance, [[]<dag>, [(set $base, (add $base, $rm))],
                                   [(set $base, (add $base, $bytes))]], effects # advance);
  def : OnStructure<name, registers, address, shape,
                    With<(derive (seq 0):$advances, (seq 0):$rm), word>> {
    let Intrinsics = intrinsics;
    let Does = !if(!empty(effects), ?, does[0]);
  }
  def : OnStructure<name, registers, address#", $rm", !con(shape, (ins GPRplain:$rm)),
                    With<(derive (seq 1):$advances), word>>,
        Doing<!if(!empty(effects), ?, does[1])>;
  def : OnStructure<name, registers, address#", #$bytes", !con(shape, (ins sizes:$bytes)),
                    If<isSize, With<(derive (seq 1):$advances, (seq 31):$rm), word>>>,
        Doing<!if(!empty(effects), ?, does[2])>;
}

// The intrinsic of this name, on integers and on floats. It takes so many vectors and a pointer.
class OfWholeStructures<string name, int vectors, list<string> words> {
  dag Inputs = !con(FirstArguments<!add(vectors, 1)>.InOrder, (ins $overload));
  list<DirectIntrinsic> All = !foreach(types, [intTypes, floatTypes],
      DirectIntrinsic<neon#name, Inputs, TypesOf<words, types>.Names>);
}

multiclass Multiple<int members, int count, int opcode> {
  defvar half = !mul(8, count);
  defvar words = !if(!eq(members, 1), lanesAll, lanesBHSD);
  foreach op = [Coded<"st", opcode>, Coded<"ld", !or(opcode, loads)>] in {
    defvar stored = !if(!eq(op.Name, "st"), count, 0);
    // Structures of single lanes lie as whole vectors do.
    defvar intrinsics = !cond(
        !eq(count, 1): []<DirectIntrinsic>,
        !eq(members, 1): OfWholeStructures<op.Name#"1x"#count, stored, words>.All #
                         OfWholeStructures<op.Name#count, stored, !listsplat("", 6) # ["1d"]>.All,
        true: OfWholeStructures<op.Name#count, stored, words>.All #
              [InterleavedAccess<!if(stored, "store", "load"), count,
                                 OfWholeStructures<"", stored, words>.Inputs,
                                 TypesOf<words, intTypes>.Names>]);
    defm : Advancing<op.Name#members, VectorList<"rt", count, "$lanes">, "",
                     (ins Words<words>:$lanes), WholeStructures<op.Opcode>,
                     Imm<half, !mul(2, half), half>,
                     (same $bytes, (Transform<half#" << (value & 1)"> $lanes)), intrinsics,
                     !foreach(at, !if(!eq(members, 1), []<int>, [0, 1, 2, 3, 4, 5, 7]),
                              !if(stored, InMemory<members, at>.Stores,
                                          InMemory<members, at>.Loads))>;
  }
}
defm : Multiple<1, 1, 0x0c007000>;
defm : Multiple<1, 2, 0x0c00a000>;
defm : Multiple<1, 3, 0x0c006000>;
defm : Multiple<1, 4, 0x0c002000>;
defm : Multiple<2, 2, 0x0c008000>;
defm : Multiple<3, 3, 0x0c004000>;
defm : Multiple<4, 4, 0x0c000000>;

defvar toAllLanes = !foreach(at, !range(8),
    (when (icmp_eq (sized 3, $lanes), at),
          (set $rt, (zext (sized !shl(64, !and(at, 1)),
                                 (lanes Shape<at>.Count, Shape<at>.Element,
                                        (splat (load $base))))))));
foreach members = 1...4 in {
  defvar opcode = [0x0d000000, 0x0d200000, 0x0d002000, 0x0d202000][!sub(members, 1)];
  // An intrinsic takes the number of the lane before the pointer.
  defvar withLane = !dag(ins, ?, argumentNames[!range(members) # [!add(members, 1), members]]);
  foreach scale = anySize in {
    defvar size = LaneSize<scale>;
    defvar bytes = !shl(members, scale);
    defvar widths = [!mul(2, scale), !add(scale, scale, 1)];
    foreach op = [Coded<"st", opcode>, Coded<"ld", !or(opcode, loads)>] in
      defm : Advancing<op.Name#members, VectorList<"rt", members, size.Letter>, "[$lane]",
                       (ins size.Index:$lane),
                       OneStructure<!or(op.Opcode, !shl(!if(!eq(scale, 3), 2, scale), 14)), scale>,
                       Imm<bytes, bytes>, (when),
                       !if(!eq(members, 1), []<DirectIntrinsic>,
                           [DirectIntrinsic<neon#op.Name#members#"lane", withLane,
                                            intTypes[widths] # floatTypes[widths]>]),
                       !cond(!ne(members, 1): []<dag>,
                             !eq(op.Name, "st"): !cast<Instruction>("ST1i"#size.Bits).Does,
                             true: !cast<Instruction>("LD1i"#size.Bits).Does)>;
  }
  // One structure to all lanes.
  defm : Advancing<"ld"#members#"r", VectorList<"rt", members, "$lanes">, "",
                   (ins Words<lanesAll>:$lanes), WholeStructures<!or(opcode, loads, 0xc000)>,
                   Imm<members, !mul(8, members), members>,
                   (same $bytes, (Transform<members#" << (value >> 1)"> $lanes)),
                   !if(!eq(members, 1), []<DirectIntrinsic>,
                       OfWholeStructures<"ld"#members#"r", 0, lanesAll>.All),
                   !if(!eq(members, 1), toAllLanes, []<dag>)>;
}
