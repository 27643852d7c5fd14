// What the instructions for assembly alone share. Each has every form of its family. One of the
// compiler's may be among those, and then fixes more bits and is the one that is read.

// A mnemonic and its word.
class Coded<string name, int opcode> {
  string Name = name;
  int Opcode = opcode;
  // Its intrinsic, if it has one, and the `Ending` of that name if it is not its family's.
  string Intrinsic = "";
  string Ending = "";
  // It reads the register that it writes.
  bit KeepsResult = 0;
}
// Those of one of the compiler's instructions.
class Like<Instruction model, Encoding word = model.Encodings[0]>
    : Coded<!substr(model.Asm, 0, !find(model.Asm#"\t", "\t")),
            !cast<Fixed>(word).WithoutOperands>;

// An instruction whose text is a head and a tail. Of each, the first that applies is printed.
class Phrased<dag operands, list<Syntax> heads, list<Syntax> tails, list<Encoding> encodings>
    : AssemblyInstruction<operands, "", encodings> {
  defvar texts = !listflatten(!foreach(head, heads, !foreach(tail, tails,
      Syntax<!con(head.When, tail.When), head.Text#tail.Text>)));
  defvar last = !sub(!size(texts), 1);
  let Asm = texts[last].Text;
  let Aliases = !foreach(at, !range(last), texts[at]);
}
class Usually<string text> : Syntax<(when), text>;

// Where `clash` holds, the result is unpredictable. Such a word is listed, but not assembled.
class Guarded<dag operands, string text, dag clash, Encoding word>
    : AssemblyInstruction<operands, text, [If<(unless clash), word>]> {
  let OtherEncodings = [word];
}

defvar carryNames = [NumberName<2, "cs">, NumberName<3, "cc">];
def condition_code : Words<conditions # ["al", "nv"], carryNames>;
// Each number goes by the name of its opposite.
def opposite_code : Words<!foreach(at, !range(conditions), conditions[!xor(at, 1)]),
                          !foreach(each, carryNames, NumberName<!xor(each.Number, 1), each.Name>)>;

class Chosen<bits<32> opcode> : RdRnRm<opcode> { bits<4> cond; let Inst{15...12} = cond; }
class Compared<bits<32> opcode> : RnRm<opcode> {
  bits<4> cond;
  bits<4> flags;
  let Inst{15...12} = cond;
  let Inst{3...0} = flags;
}
class Choose<string name, int opcode, OperandType reg>
    : AssemblyInstruction<(ins reg:$rd, reg:$rn, reg:$rm, condition_code:$cond),
                          name#"\t$rd, $rn, $rm, $cond", [Chosen<opcode>]>;
class CompareIf<string name, int opcode, OperandType reg, OperandType other = reg, string mark = "">
    : AssemblyInstruction<(ins reg:$rn, other:$rm, UImm<4>:$flags, condition_code:$cond),
                          name#"\t$rn, "#mark#"$rm, #$flags, $cond", [Compared<opcode>]>;

// A register of the floating-point unit, by the logarithm of its bytes.
def FPR8 : RegisterView<FPR, 8>;
defvar scalarRegisters = [FPR8, FPR16, FPR32, FPR, VR]<OperandType>;
