// The VEX prefix, and the shapes of the instructions that have it. Beside `$reg` and `$rm`, it
// names a third register. That is `$old` where the legacy form overwrites it, and else `$src`.

def VR256 : RegisterClass<[v32i8, v16i16, v8i32, v4i64, v8f32, v4f64], (sequence "YMM%u", 0, 15)>,
            Requires<[HasAVX]>;

//===--- The prefix ---===//

def inverted : Transform<[{ !value }]> { let Undo = Body; }

class VexWord : Word {
  bits<4> reg;  bits<4> src;  bits<1> l;  bits<2> pp;
  let Derived = (derive (inverted $reg):$reg, (inverted $src):$src, (inverted $base):$base,
                        (inverted $index):$index);
}
def TwoByteVex : VexWord { bits<16> Inst = {reg{3}, src, l, pp, 0b11000101}; }
def ThreeByteVex : VexWord {
  bits<4> base;  bits<4> index;  bits<5> map;  bits<1> w;
  bits<24> Inst = {w, src, l, pp, reg{3}, index{3}, base{3}, map, 0b11000100};
}
def VexPrefix : OneOf<[ShorterIf<(when 1:$map, 0:$w,
                                       (unless (either Extended:$base, Extended:$index))),
                                 TwoByteVex>,
                       ThreeByteVex]>;
def DirectVexPrefix : With<(derive (seq $rm):$base, (seq 0):$index), VexPrefix>;

// The manual's "VEX.L.pp.map.W opcode", from the bytes of the legacy form that it stands for.
class VexOpcode<bit isWide, Prefixes prefixes, list<int> opcode, Encoding prefix> : Concat<[]> {
  defvar pp = !cond(!empty(prefixes.Legacy): 0, !eq(prefixes.Legacy[0], 0x66): 1,
                    !eq(prefixes.Legacy[0], 0xf3): 2, true: 3);
  defvar map = !cond(!eq(!size(opcode), 1): 1, !eq(opcode[0], 0x38): 2, true: 3);
  let Derived = (derive (seq !if(isWide, 1, 0)):$l, (seq pp):$pp, (seq map):$map,
                        (seq !if(!eq(prefixes.ForDirect, RexW), 1, 0)):$w);
  let Pieces = [prefix, Byte<opcode[!sub(!size(opcode), 1)]>];
}
def P66W : Also<Q, [0x66]>;

// The manual's "/is4": a fourth register.
def MaskByte : Word {
  bits<4> mask;
  bits<8> Inst = {mask, 0b0000};
  let Ignored = 0x0f;
}

// All bytes of an instruction, with a register or with memory.
class VexDirect<bit isWide, Prefixes prefixes, list<int> opcode, list<Encoding> rest = []>
    : Concat<[VexOpcode<isWide, prefixes, opcode, DirectVexPrefix>, DirectModRM] # rest>;
class VexIndirect<bit isWide, Prefixes prefixes, list<int> opcode, list<Encoding> rest = [],
                  Encoding addressing = MemoryModRM>
    : Concat<[VexOpcode<isWide, prefixes, opcode, VexPrefix>, addressing] # rest>;

//===--- Shapes ---===//

// The operands, text and opcode of an instruction, with registers of 128 bits. `narrow` names an
// operand that keeps that size in the form with 256. An opcode leaves out its first byte, 0F.
class Shape<dag results, dag inputs, string text, Prefixes prefixes, list<int> opcode,
            string narrow = "", Doing meaning = Unstated> {
  dag Outs = results;
  dag Ins = inputs;
  string Text = text;
  Prefixes Before = prefixes;
  list<int> Opcode = opcode;
  string Narrow = narrow;
  list<dag> Does = meaning.Does;
  list<Encoding> Rest = !cond(!match(text, "[$]imm"): [Imm8], !match(text, "[$]mask"): [MaskByte],
                              true: []<Encoding>);
  // The fields that no operand is named after.
  dag Fields = !cond(!match(Text, "[$]src"): (derive),
                     !match(Text, "[$]old"): (derive (seq $old):$src),
                     true: (derive (seq 0):$src));
  // If `$old` and `$rm` may change places, the condition for that.
  list<dag> Commutes = [];
  // Other opcodes for the same. Between registers, those are for the other direction.
  list<MadeOf> Others = [];
  list<Syntax> Aliases = [];
  list<Syntax> Spellings = [];
  list<string> Mnemonics = [];
  string Constraints = "";
  list<Register> Defs = [];
  bit AssemblyOnly = 0;
}

// `$reg` from `$rm`, and from `$old` and `$rm`. `more` may be an immediate.
class UnaryShape<string name, Prefixes prefixes, list<int> opcode, dag more = (ins),
                 string narrow = "", Doing meaning = Unstated>
    : Shape<(outs VR:$reg), !con((ins VR:$rm), more),
            name # !if(!empty(more), "\t", "\t$$$imm, ") # "%$rm, %$reg", prefixes, opcode, narrow,
            meaning>;
class BinaryShape<string name, Prefixes prefixes, list<int> opcode, dag more = (ins),
                  string narrow = "", Doing meaning = Unstated>
    : Shape<(outs VR:$reg), !con((ins VR:$old, VR:$rm), more),
            name # !if(!empty(more), "\t", "\t$$$imm, ") # "%$rm, %$old, %$reg", prefixes, opcode,
            narrow, meaning>;
defvar byteImmediate = (ins uimm8:$imm);

// The mnemonics whose inputs LLVM's assembler swaps, where that saves a byte.
defvar commutative = "^(p(add[a-z]+|and|or|xor|mul[a-z]+|maddwd|sadbw|avg.|min..|max..|cmpeq.)|"
                     # "(add|mul|and|or|xor|cmp(eq|neq|ord|unord))p[sd])\t";

// The shape that VEX gives a legacy instruction. One that overwrites an input gets a third operand.
// `kept` is such an input, for one that does not list it.
class ShapeOf<Instruction legacy, string narrow = "", dag kept = (ins)>
    : Shape<legacy.Outs, !con(kept, legacy.Ins), "", NP, [], narrow> {
  defvar bytes = !cast<MadeOf>(legacy.Encodings[0]);
  defvar last = !if(!and(!empty(legacy.Constraints), !empty(kept)), ", %$reg", ", %$old, %$reg");
  let Text = "v" # !subst(", %$reg", last, legacy.Asm);
  let Before = bytes.ItsPrefixes;
  let Opcode = !tail(bytes.ItsOpcode);
  let Rest = bytes.ItsRest;
  let Does = legacy.Does;
  let Commutes = !if(!and(!match(legacy.Asm, commutative), !eq(!size(Opcode), 1)), [(when)],
                     []<dag>);
  let Others = !foreach(other, legacy.OtherEncodings, !cast<MadeOf>(other));
  let Spellings = !foreach(other, legacy.Spellings,
                           Spelling<"v" # !subst(", %$reg", last, other.Text)>);
  let Mnemonics = !foreach(other, legacy.Mnemonics, "v" # other);
  let Defs = !if(!match(legacy.Asm, "^ptest"), [EFLAGS], legacy.Defs);
  let AssemblyOnly = legacy.AssemblyOnly;
}

//===--- Forms ---===//

// Some operands of a shape, in one of its forms.
class Resize<dag operands, bit isWide, string narrow> {
  defvar wide = !foreach(type, operands, !subst(VR, VR256, type));
  defvar names = !foreach(at, !range(!size(operands)), !getdagname(operands, at));
  defvar keepsOne = !not(!empty(!filter(name, names, !eq(name, narrow))));
  dag All = !if(!not(isWide), operands, !if(keepsOne, !setdagarg(wide, narrow, VR), wide));
}
class WithAddress<dag operands> {
  dag All = !setdagname(!setdagarg(operands, "rm", Memory), "rm", "address");
}

class ShapeBytes<Shape shape, bit isWide, bit isDirect, Prefixes prefixes, list<int> opcode> {
  Encoding All = With<shape.Fields, !if(isDirect, VexDirect<isWide, prefixes, opcode, shape.Rest>,
                                        VexIndirect<isWide, prefixes, opcode, shape.Rest>)>;
}

// A shape with registers of 128 or of 256 bits, and with `$rm` as a register or in memory.
class VexForm<Shape shape, bit isWide, bit inMemory, list<Feature> needs = [HasAVX]>
    : Instruction<(outs), (ins), "", []>, Requires<needs> {
  defvar results = Resize<shape.Outs, isWide, shape.Narrow>.All;
  defvar inputs = Resize<shape.Ins, isWide, shape.Narrow>.All;
  defvar stores = !and(inMemory, !match(shape.Text, ", %[$]rm$"));
  defvar rm = !if(inMemory, "$address", "%$rm");
  defvar text = !subst("%$rm", rm, shape.Text);
  let Outs = !if(stores, (outs), results);
  let Ins = !if(inMemory, WithAddress<!if(stores, !con(!setdagop(results, ins), inputs),
                                          inputs)>.All, inputs);
  let Asm = text;
  let Aliases = !foreach(each, shape.Aliases, Syntax<each.When, !subst("%$rm", rm, each.Text)>);
  let Spellings = !foreach(each, shape.Spellings, Syntax<each.When, !subst("%$rm", rm, each.Text)>);
  let Mnemonics = shape.Mnemonics;
  let Constraints = shape.Constraints;
  let Defs = shape.Defs;
  let Does = !if(!or(isWide, inMemory), ?, shape.Does);
  let AssemblyOnly = !or(inMemory, shape.AssemblyOnly);
  let IsPattern = 0;

  defvar isDirect = !not(!match(text, "address"));
  defvar usual = ShapeBytes<shape, isWide, isDirect, shape.Before, shape.Opcode>.All;
  defvar others = !foreach(other, !if(inMemory, []<MadeOf>, shape.Others),
      With<!if(isDirect, (derive (seq $rm):$reg, (seq $reg):$rm), (derive)),
           ShapeBytes<shape, isWide, isDirect, other.ItsPrefixes, !tail(other.ItsOpcode)>.All>);
  // The short prefix has a fourth bit for `$reg` and `$old`, and none for `$rm`.
  defvar reversed = !foreach(other, !if(isDirect, others, []<Encoding>),
                             ShorterIf<(when Extended:$rm, (unless Extended:$reg)), other>);
  defvar swapped = !foreach(condition, !if(isDirect, shape.Commutes, []<dag>),
      BorrowedIf<(when condition, Extended:$rm, (unless Extended:$old)),
                 With<(derive (seq $old):$rm, (seq $rm):$old), usual>>);
  let Encodings = !listconcat(reversed, swapped, [usual]);
  let OtherEncodings = others;
}

// `_X` has 128 bits and `_Y` 256. The forms with memory end in `m`.
multiclass Vex128<Shape shape, list<Feature> needs = [HasAVX]> {
  def _X : VexForm<shape, 0, 0, needs>;
  def _Xm : VexForm<shape, 0, 1, needs>;
}
multiclass Vex256<Shape shape, list<Feature> needs> {
  def _Y : VexForm<shape, 1, 0, needs>;
  def _Ym : VexForm<shape, 1, 1, needs>;
}
multiclass VexBoth<Shape shape, list<Feature> needs> : Vex128<shape, needs>, Vex256<shape, needs>;

// The form that takes the place of a legacy instruction, wherever a function has AVX.
class Twin<Instruction legacy, Shape shape = ShapeOf<legacy>> : VexForm<shape, 0, 0> {
  let Replaces = !if(legacy.AssemblyOnly, ?, legacy);
  let Upper = legacy.Upper;
  let Access = legacy.Access;
  let Decodes = legacy.Decodes;
  let Parses = legacy.Parses;
  let Preference = legacy.Preference;
}

// The form with 256 bits of an instruction.
class Y<Instruction inst, string form = ""> {
  Instruction Inst = !cast<Instruction>(!cast<string>(inst) # "_Y" # form);
}
