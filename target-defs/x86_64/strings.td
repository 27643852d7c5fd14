// The string instructions, and input and output.

// An address in a fixed register. Its text only says which prefixes there are.
def Source : AddressMode<(parts RSI:$source), [Form<(iptr $a), (parts $a)>],
                         [Syntax<(when), "(%$source)">]> {
  let Spellings = [Spelling<"%ds:(%$source)">];
  let InDialect = [Syntax<(when), "[$source]">, Syntax<(when), "ds:[$source]">];
  let AddressPrefixes = !listremove(Memory.AddressPrefixes, [InDS]);
  let Means = (seq $source);
}
def Destination : AddressMode<(parts RDI:$destination), [Form<(iptr $a), (parts $a)>],
                              [Syntax<(when), "%es:(%$destination)">]> {
  let Spellings = [Spelling<"(%$destination)">];
  let InDialect = [Syntax<(when), "es:[$destination]">, Syntax<(when), "[$destination]">];
  let AddressPrefixes = [AddressSize];
  let Means = (seq $destination);
}

// In `texts`, `acc` is the accumulator. The first is printed.
multiclass OnString<string name, int opcode, dag operands, list<string> texts,
                    list<Size> sizes = [B, W, L, Q]> {
  foreach s = sizes in {
    defvar all = !foreach(text, texts,
                          name # s.Suffix # "\t" # !subst("acc", AccumulatorOf<s>.Text, text));
    defvar encodings = [Implicit<s, !add(opcode, s.Odd)>];
    defvar intel = !if(!eq(s, L), [name # "d"], []<string>);
    def NAME#s.Bits : AssemblyInstruction<operands, !head(all), encodings> {
      let Spellings = !foreach(text, !tail(all), Spelling<text>);
      let Mnemonics = [name] # intel;
      let Access = s.Pointer;
      let ListedPrefixes = repeats;
    }
    let Decodes = 0, Mnemonics = intel in
      def NAME#s.Bits#_BARE : AssemblyInstruction<(ins), name # s.Suffix, encodings>;
  }
}

defvar fromSource = (ins Source:$from);
defvar toDestination = (ins Destination:$to);
defm MOVS : OnString<"movs", 0xa4, !con(fromSource, toDestination), ["$from, $to"]>;
defm CMPS : OnString<"cmps", 0xa6, !con(fromSource, toDestination), ["$to, $from"]>;
defm STOS : OnString<"stos", 0xaa, toDestination, ["acc, $to", "$to"]>;
defm LODS : OnString<"lods", 0xac, fromSource,    ["$from, acc", "$from"]>;
defm SCAS : OnString<"scas", 0xae, toDestination, ["$to, acc", "$to"]>;
defm INS  : OnString<"ins",  0x6c, toDestination, ["%dx, $to", "(%dx), $to"], [B, W, L]>;
defm OUTS : OnString<"outs", 0x6e, fromSource,    ["$from, %dx", "$from, (%dx)"], [B, W, L]>;

def XLAT : Fixed<"xlatb", [0xd7], ["xlat"]> { let Spellings = [Spelling<"xlatb\t(%rbx)">]; }

// `text` has `port` and `acc`. With a suffix, the accumulator may be left out.
multiclass OnPort<string name, int opcode, string text> {
  foreach s = [B, W, L] in {
    defvar full = "\t" # !subst("acc", AccumulatorOf<s>.Text, text);
    defvar texts = [name # s.Suffix # full, name # full, name # s.Suffix # "\tport"];
    def NAME#s.Bits#i : AssemblyInstruction<(ins uimm8:$imm), !subst("port", "$$$imm", texts[0]),
                                            [Implicit<s, !add(opcode, s.Odd), [Imm8]>]> {
      let Spellings = !foreach(each, !tail(texts), Spelling<!subst("port", "$$$imm", each)>);
    }
    def NAME#s.Bits#DX : AssemblyInstruction<(ins), !subst("port", "%dx", texts[0]),
                                             [Implicit<s, !add(opcode, 8, s.Odd)>]> {
      let Spellings = !foreach(each, !tail(texts), Spelling<!subst("port", "%dx", each)>)
                      # !foreach(each, texts, Spelling<!subst("port", "(%dx)", each)>);
    }
  }
}
defm IN  : OnPort<"in",  0xe4, "port, acc">;
defm OUT : OnPort<"out", 0xe6, "acc, port">;
