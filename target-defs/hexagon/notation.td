// Instructions as the manual's tables have them: a text, and a drawing of the word.
//
// A register's letter is that of its bits. `#s8:2` is a signed field `i` of 8 bits, scaled by 2
// bits, `#U5` a second field `I`, and `#r9:2` a label. One with `##` can be extended. What is in
// brackets may be left out, and has the bit that `inputTokens` gives it. `PP` are the bits that say
// a word's place in its packet.

class Optional<string word>
    : Imm<0, 1> { let NumberNames = [NumberName<0, "">, NumberName<1, word>]; let IsNamedOnly = 1; }
def hint : Words<[":nt", ":t"], [NumberName<0, "">]>;
def which_half : Words<[".l", ".h"]>;

// Pairs come first, as their names start with those of single registers.
defvar resultTokens = [
  Token<"Rdd", DoubleRegs, "d">, Token<"Rd", IntRegs, "d">, Token<"Pd", PredRegs, "d">,
  Token<"Cdd", WritableControlPairs, "d">, Token<"Cd", WritableControlRegs, "d">,
  Token<"Rxx", DoubleRegs, "x">, Token<"Rx", IntRegs, "x">];
// These are written too late for another instruction to take them as `.new`.
defvar lateTokens = [
  Token<"Ry", IntRegs, "y">, Token<"Re", IntRegs, "e">,
  Token<"Pe", PredRegs, "e">, Token<"Px", PredRegs, "x">];
defvar inputTokens = [
  Token<"Rss", DoubleRegs, "s">, Token<"Rs", IntRegs, "s">, Token<"Ns", IntRegs, "s">,
  Token<"Css", ControlPairs, "s">, Token<"Cs", ControlRegs, "s">, Token<"Ps", PredRegs, "s">,
  Token<"Rtt", DoubleRegs, "t">, Token<"Rt", IntRegs, "t">, Token<"Nt", IntRegs, "t">,
  Token<"Pt", PredRegs, "t">, Token<"Rv", IntRegs, "v">,
  Token<"Ru", IntRegs, "u">, Token<"Pu", PredRegs, "u">, Token<"Mu", ModifierRegs, "u">,
  Token<"[!]", Optional<"!">, "n">, Token<"[.new]", Optional<".new">, "w">,
  Token<":<hint>", hint, "p">, Token<".[hl]", which_half, "h">, Token<".[HL]", which_half, "H">,
  Token<"[:<<1]", Optional<":<<1">, "N">, Token<"[:rnd]", Optional<":rnd">, "R">,
  Token<"[:sat]", Optional<":sat">, "S">];

class Has<string text, string part> { bit It = !ne(!find(text, part), -1); }

// The number that a word holds for the part of a text that starts with a mark such as `#u`.
class Held<string text, string signed, string unsigned, string name> {
  defvar signedAt = !find(text, signed);
  defvar at = !if(!ge(signedAt, 0), signedAt, !find(text, unsigned));
  defvar rest = !if(!ge(at, 0), !substr(text, !add(at, 2)), "1");
  defvar width = !head(!filter(n, [22, 16, 15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1],
                               !eq(!find(rest, !cast<string>(n)), 0)));
  defvar shift = !foldl(0, [1, 2, 3], found, n, !if(!eq(!find(rest, width#":"#n), 0), n, found));
  defvar own = !if(!ge(signedAt, 0), signed, unsigned)#width#!if(shift, ":"#shift, "");
  bit IsThere = !ge(at, 0);
  bit Extends = !ne(!find(text, "#"#own), -1);
  string Name = name;
  string Text = own;
  int Width = width;
  Imm Range = !if(!ge(signedAt, 0), !cast<Imm>(SImm<width, shift>), !cast<Imm>(UImm<width, shift>));
}

class Operands<dag operator, list<Token> all> {
  dag Are = !foldl(operator, all, so_far, token,
                   !con(so_far, !dag(!getdagop(operator), [token.Type], [token.Name])));
}

// What a text says of an instruction's operands.
class RowText<string text> {
  defvar present = !filter(token, resultTokens # lateTokens # inputTokens,
                           !and(!ne(!find(text, token.Text), -1),
                                !eq(!find(text, token.Text#!substr(token.Text, 1)), -1)));
  defvar numbers = !filter(held, [Held<text, "#s", "#u", "i">, Held<text, "#S", "#U", "I">],
                           held.IsThere);
  list<Held> Labels = !filter(held, [Held<text, "#r", "#r", "r">], held.IsThere);
  list<Held> Extended = !filter(held, numbers, held.Extends);
  list<Held> Scaled = !filter(held, numbers, !and(!not(held.Extends), !gt(held.Range.Step, 1)));
  list<Token> Tokens = present #
      !foreach(held, numbers,
               Token<held.Text, !if(held.Extends, Widened<held.Range>.Type, held.Range),
                     held.Name, "#">) #
      !foreach(held, Labels, Token<held.Text, Label<SImm<30, 2>>, "r">);
  defvar results = !filter(token, resultTokens, !not(!empty(!filter(t, present, !eq(t, token)))));
  defvar late = !filter(token, lateTokens, !not(!empty(!filter(t, present, !eq(t, token)))));
  dag Outs = Operands<(outs), results>.Are;
  dag Temps = Operands<(temps), late>.Are;
  dag Ins = Operands<(ins), !listremove(Tokens, results # late)>.Are;
  string Asm = !foldl(text, Tokens, line, token, !subst(token.Text, token.Format, line));
}

// A word whose letters `r` are a label: alone if that is near or has a modifier, and else extended.
class ToLabel<Held held, Encoding word> : OneOf<[
  ShorterIf<(when (either held.Range:$r, symbol:$r)),
            Concat<[NextHas<(fixups !cast<Relocation>("R_HEX_B"#held.Width#"_PCREL"):$r)>, word]>>,
  Concat<[NextHas<(fixups R_HEX_B32_PCREL_X:$r)>, Fixed<0x00004000>,
          NextHas<(fixups !cast<Relocation>("R_HEX_B"#held.Width#"_PCREL_X"):$r)>, word]>]>;

// A word that holds the `slice` of an extendable number in the letters of that.
class Sliced<Held held, Encoding word> : With<!dag(derive, [(seq $slice)], [held.Name]), word>;

// llvm-tblgen wants each step of a fold to have the very type of its start.
class Folded<Encoding step> { Encoding Next = step; }

class RowOf<RowText text, Encoding word>
    : Instruction<text.Outs, text.Ins, text.Asm, []>, InBundle {
  Encoding Drawn = !foldl(word, text.Scaled, inner, held,
      Folded<With<!dag(derive, [!dag(!cast<Transform>("over"#held.Range.Step), ?, [held.Name])],
                       [held.Name]), inner>>.Next);
  let AssemblyOnly = 1;
  let Temps = text.Temps;
  let Encodings = [!foldl(!foldl(Drawn, text.Labels, inner, held, Folded<ToLabel<held, inner>>.Next),
                          text.Extended, inner, held,
                          Folded<MaybeExtended<held.Name, held.Range, Sliced<held, inner>>>.Next)];
  let Aliases = !foreach(held, text.Extended,
                         Syntax<!dag(when, [held.Range], [held.Name]), !subst("##", "#", Asm)>);
}

class Drawing<string drawn> : Lettered<!subst("r", "0", !subst("PP", "11", drawn))>;

class Row<string text, string drawn> : RowOf<RowText<text>, Drawing<drawn>> {
  defvar isGuarded = Has<text, "if ([!]Pu">.It;
  let Guard = !if(isGuarded, "u", "");
  let GuardSense = !if(isGuarded, "n", "");
  let GuardIsNew = !if(Has<text, "[.new]">.It, "w", "");
  let Forwarded = !cond(Has<text, "Ns">.It: "s", Has<text, "Nt">.It: "t", true: "");
  // An offset of 0 may be left out.
  let Spellings = !if(Has<text, "(Rs+#">.It,
                      [Spelling<!subst("+#${i}", "", !subst("+##", "+#", Asm)), (when 0:$i)>], []);
}

// One that does the work of one of the compiler's instructions.
class ActingRow<string text, string drawn, dag plain> : Row<text, drawn> {
  let ActsAs = [Always<[plain]>];
}

// One that is always extended.
class LongRow<string text, string drawn, Held held = !head(RowText<text>.Extended)>
    : Row<text, drawn> {
  let Encodings = [ExtendedField<held.Name, held.Range, Sliced<held, Drawn>>];
  let Aliases = [];
  let Spellings = [];
}

// The word of a compound or a duplex has four bits for a register, and three for a pair.
def CompoundPairs : RegisterList<(add (sequence "D%u", 0, 3), (sequence "D%u", 8, 11))>;
def CompoundPredicates : RegisterList<(add P0, P1)>;
def in_four_bits : Transform<[{ (value & 7) | ((value >> 1) & 8) }]>;
def in_three_bits : Transform<[{ ((value >> 1) & 3) | ((value >> 2) & 4) }]>;

class Narrowed<string name, RegisterList among, Transform packed, Encoding word>
    : If<!dag(when, [among], [name]),
         With<!dag(derive, [!dag(packed, ?, [name])], [name]), word>>;

class InShortFields<list<Token> all, Encoding word> : Concat<[!foldl(word, all, inner, token,
  !cond(!eq(token.Type, IntRegs): Narrowed<token.Name, CompoundRegs, in_four_bits, inner>,
        !eq(token.Type, DoubleRegs): Narrowed<token.Name, CompoundPairs, in_three_bits, inner>,
        !eq(token.Type, PredRegs): If<!dag(when, [CompoundPredicates], [token.Name]), inner>,
        true: inner))]>;

// One that only ever replaces the instructions of `cases`.
class ShortRow<string text, string drawn, list<list<dag>> cases>
    : RowOf<RowText<text>, InShortFields<RowText<text>.Tokens, Drawing<drawn>>> {
  let Parses = 0;
  let StandsFor = !foreach(body, cases, Always<body>);
}
