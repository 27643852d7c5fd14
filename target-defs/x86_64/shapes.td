// The shapes of the instructions that only assembly has. In a text here, `r/m` is the operand that
// may be a register or memory.

// One without operands.
class Fixed<string text, list<int> bytes, list<string> synonyms = []>
    : AssemblyInstruction<(ins), text, [Bytes<bytes>]> { let Mnemonics = synonyms; }

// Stands for a digit where the manual has "/r".
defvar slashR = -1;

class WithDigit<int digit, Encoding encoding> {
  list<Encoding> Only = [!if(!eq(digit, slashR), encoding, Digit<digit, encoding>)];
}

// The two forms of `r/m`. `others` are the other operands, and `rest` is what follows the address.
class RegisterForm<string text, dag others, OperandType rm, Prefixes prefixes, list<int> opcode,
                   int digit = slashR, list<Encoding> rest = []>
    : AssemblyInstruction<!con(others, (ins rm:$rm)), !subst("r/m", "%$rm", text),
                          WithDigit<digit, Direct<prefixes, opcode, rest>>.Only>;
class MemoryForm<string text, dag others, Prefixes prefixes, list<int> opcode, int digit = slashR,
                 list<Encoding> rest = []>
    : AssemblyInstruction<!con(others, (ins Memory:$address)), !subst("r/m", "$address", text),
                          WithDigit<digit, Indirect<prefixes, opcode, rest>>.Only>;

multiclass BothForms<string text, dag others, OperandType rm, Prefixes prefixes, list<int> opcode,
                     int digit = slashR, list<Encoding> rest = []> {
  def r : RegisterForm<text, others, rm, prefixes, opcode, digit, rest>;
  def m : MemoryForm<text, others, prefixes, opcode, digit, rest>;
}

// The prefixes of a size, with some that are part of the opcode.
class Also<Size size, list<int> more>
    : Prefixes<size.Legacy # more, size.ForDirect, size.ForMemory>;

// The same forms with a suffix, which text may leave out.
class SizedRegisterForm<string name, Size s, string text, dag others, list<int> opcode,
                        int digit = slashR, list<Encoding> rest = [], list<int> more = []>
    : RegisterForm<name # s.Suffix # "\t" # text, others, s.Reg, Also<s, more>, opcode, digit,
                   rest> {
  let Mnemonics = Unsuffixed<name, s>.Names;
}
class SizedMemoryForm<string name, Size s, string text, dag others, list<int> opcode,
                      int digit = slashR, list<Encoding> rest = [], list<int> more = []>
    : MemoryForm<name # s.Suffix # "\t" # text, others, Also<s, more>, opcode, digit, rest> {
  let Mnemonics = Unsuffixed<name, s>.Names;
  let Access = s.Pointer;
}

multiclass SizedForms<string name, Size s, string text, dag others, list<int> opcode,
                      int digit = slashR, list<Encoding> rest = [], list<int> more = []> {
  def r : SizedRegisterForm<name, s, text, others, opcode, digit, rest, more>;
  def m : SizedMemoryForm<name, s, text, others, opcode, digit, rest, more>;
}

// The manual's "+r", with the prefix of a word.
class InOpcode<Prefixes prefixes, int opcode, list<Encoding> rest = []>
    : Concat<[Bytes<prefixes.Legacy>, PlusRegister<prefixes, [], opcode, rest>]>;

// An opcode without ModRM, in a size.
class Implicit<Size s, int opcode, list<Encoding> rest = []>
    : Concat<[Bytes<s.Legacy # !if(!eq(s, Q), [0x48], []<int>) # [opcode]>] # rest>;

class AccumulatorOf<Size s> {
  string Text = !cond(!eq(s, B): "%al", !eq(s, W): "%ax", !eq(s, L): "%eax", true: "%rax");
}

// One of the second opcode map, whose one operand is in memory.
class OnAddress<string name, Prefixes prefixes, int opcode, int digit>
    : MemoryForm<name # "\tr/m", (ins), prefixes, [0x0f, opcode], digit>;

// One of those as the compiler has it, with the operands that its text leaves unsaid.
class Explicit<Instruction inst, dag results, dag inputs>
    : Instruction<results, inputs, inst.Asm, inst.Encodings>, Requires<[]> {
  let Decodes = 0;
  let Parses = 0;
  let IsPattern = 0;
}

class MnemonicOf<Instruction inst> { string Word = !substr(inst.Asm, 0, !find(inst.Asm, "\t")); }
