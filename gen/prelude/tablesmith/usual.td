//! # The library
//!
//! What most descriptions would otherwise repeat. [The library's page](usual.md) says what is made
//! without being asked for, and how each piece is overridden.
//!
//! In a macro, a frame step or `Moves`, an operation may stand in the place of an instruction:
//! `(set $rd, (add $rs, 4))`, `(store $reg, SP)`, `(brcond (icmp_eq $a, $b), $done)`, `(brind $done)`,
//! `(call $a)`, or `(load SP)` into the zero register. It works on whole registers, unless `(Type x)`
//! says otherwise. The generator takes an instruction that is a pattern for it. The case then applies
//! only to numbers which that holds, and is left out if there is none. As the type of an operand,
//! `iptr` or `f64` is the class that holds it.

/// A pattern whose result has operations, for which the generator finds instructions. They work on
/// whole registers. It serves the types at which no pattern matches all that it does.
///
///     def : Makeshift<(abs iptr:$a), (smax $a, (sub 0, $a))>;
class Makeshift<dag tree, dag result> : Pat<tree, result> {
  /// Other results. Of all that can be made, the one with the fewest instructions is taken.
  list<dag> OrElse = [];
  /// As for a `Lowering`.
  list<ValueType> ForPointers = [];
}

/// `-value`.
///
///     def minus : Negation;
class Negation : Transform<[{ -value }]>;
/// `value + number`.
class Increase<int number> : Transform<"value + " # number>;
/// `value`, up to a limit.
///
///     def capped : AtMost<2048>;
class AtMost<int limit> : Transform<"value.min(" # limit # ")">;
/// The number of zeros below the lowest bit that is set.
///
///     def low_zeros : LowZeros;
class LowZeros : Transform<[{ value.trailing_zeros() as i64 }]>;
/// So many bits of `value + bias`, from bit `low` up.
///
///     def third_byte : SomeBits<16, 8>;
class SomeBits<int low, int width, bit hasSign = 0, int bias = 0>
    : Transform<!strconcat(
          !if(bias, "(value + " # bias # ")", "value"),
          !if(hasSign, " << " # !sub(64, !add(low, width)) # " >> " # !sub(64, width),
              " >> " # low # " & " # !sub(!shl(1, width), 1)))>;

/// An address that is a register plus a constant. `held` is for an offset that may be a symbol too.
class BaseAndOffset<RegisterClass bases, Imm offsets, string text, Imm held = offsets>
    : AddressMode<(parts bases:$base, held:$offset),
                  [Form<(add $b, offsets:$o), (parts $b, $o)>, Form<(iptr $b), (parts $b, 0)>],
                  [Syntax<(when), text>]> {
  let Means = (add $base, $offset);
}

/// Copies, spills and reloads with whatever instructions do that.
class UsualMoves<RegisterClass of>
    : Moves<of, [(set $dst, $src)], [(store $reg, (add $base, $offset))],
            [(set $reg, (load (add $base, $offset)))]>;

/// What the library reads off the last input of an instruction, which is an immediate.
///
///     defvar range = LastImmediate<ADDI>.Range;
class LastImmediate<Instruction of> {
  /// Its place among the inputs.
  int Index = !sub(!size(of.Ins), 1);
  /// Its name.
  string Name = !getdagname(of.Ins, Index);
  /// Its type.
  Imm Range = !getdagarg<Imm>(of.Ins, Index);
  /// It may be negative.
  bit HasSign = !lt(Range.Min, 0);
  /// The bits of its field.
  int Width = !logtwo(!add(!sub(Range.Max, Range.Min), 1));
  /// How a template starts that applies the instruction to `$rd`.
  dag InPlace = !if(!empty(of.Constraints), (of $rd, $rd), (of $rd));
}

/// An instruction of one word again, with a symbol for its last input, and a modified relocation.
///
///     def ADDI_LOW : WithSymbol<ADDI, R_LOW>;
class WithSymbol<Instruction plain, Relocation relocation>
    : Instruction<plain.Outs, !setdagarg(plain.Ins, LastImmediate<plain>.Index, symbol), "", []> {
  /// The relocation.
  Relocation RelocatedBy = relocation;
  defvar name = LastImmediate<plain>.Name;
  let Asm = !subst("$" # name, !subst("$x", "$" # name, relocation.WrittenAs.Text), plain.Asm);
  defvar longest = plain.Encodings[!sub(!size(plain.Encodings), 1)];
  assert !if(!isa<Concat>(longest), !eq(!size(!cast<Concat>(longest).Pieces), 1), 1),
         "it has several words: say it again, with `NextHas` before the one that has the symbol";
  let Encodings = [Concat<[NextHas<!dag(fixups, [relocation], [name])>, longest]>];
  let Spellings = [Spelling<plain.Asm>];
  let Does = plain.Does;
  let Constraints = plain.Constraints;
  let AliasOf = plain;
  let Parses = !not(LastImmediate<plain>.Range.OrSymbol);
}

/// The bits of an address above the `low` lowest. They are rounded, if those are added with a sign.
class UpperPart<int elfType, string text, int low, bit isRounded = 1>
    : Modified<elfType, Modifier<text>>, FitsSigned {
  let Fills = (ashr (add $x, !if(isRounded, !shl(1, !sub(low, 1)), 0)), low);
}

/// The lowest bits of an address.
class LowerPart<int elfType, string text, int width, bit hasSign = 1>
    : Modified<elfType, Modifier<text>> {
  let Fills = !if(hasSign, (sext (slice $x, 0, width)), (zext (slice $x, 0, width)));
}

/// The macro `NAME`, which makes any constant, and its pattern. `high` sets the upper bits of 32, or
/// of a narrower `word`, and clears the others. `low` adds those or sets them. With a `word` of 64
/// bits, `high` extends the sign.
///
///     defm LI : ConstantsFromParts<i32, LUI, ADDI>;
multiclass ConstantsFromParts<ValueType word, Instruction high, Instruction low> {
  defvar upper = LastImmediate<high>;
  defvar lower = LastImmediate<low>;
  defvar width = !if(!eq(word, i64), 32, word.Bits);
  defvar split = !sub(width, upper.Width);
  defvar isRounded = !and(lower.HasSign, !eq(lower.Width, split));
  defvar bias = !if(isRounded, !shl(1, !sub(split, 1)), 0);
  defvar highOf = SomeBits<split, upper.Width, upper.HasSign, bias>;
  defvar lowOf = SomeBits<0, split, isRounded>;
  defvar signedWords = Imm<-2147483648, !sub(0x7fffffff, bias)>;
  defvar inTwo = !if(!eq(word, i64), (when signedWords:$imm), (when));
  defvar any = SImm<word.Bits>;

  // With 64 bits, the two parts make the upper half. The lower is then shifted in, piece by piece.
  defvar upperHalf = (SomeBits<32, 32, 1> $imm);
  defvar most = !sub(lower.Width, lower.HasSign);
  defvar starts = !range(!mul(!div(31, most), most), -1, !sub(0, most));
  defvar widths = !foreach(start, starts, !if(!gt(!add(start, most), 32), !sub(32, start), most));
  defvar shiftsIn = !listflatten(!foreach(i, !range(starts), [
      (set $rd, (shl $rd, widths[i])),
      !con(lower.InPlace, (low (SomeBits<starts[i], widths[i]> $imm)))]));

  def "" : Macro<(outs iptr:$rd), (ins any:$imm), !listconcat(
      [Always<[(set $rd, $imm)]>]<Case>,
      !foreach(op, !if(lower.HasSign, [add, or], [or, xor, add]),
               Always<[(set $rd, (op 0, $imm))]>),
      [Case<(when SImm<upper.Width, split>:$imm), [(high $rd, (highOf $imm))]>,
       Case<inTwo, [(high $rd, (highOf $imm)), !con(lower.InPlace, (low (lowOf $imm)))]>],
      !if(!eq(word, i64),
          [Always<[(high $rd, (highOf upperHalf)), !con(lower.InPlace, (low (lowOf upperHalf)))]
                  # shiftsIn>]<Case>, []<Case>))> {
    let Upper = LikeInputs;
  }
  def : Pat<(TypeSet<!filter(type, [i1, i8, i16, i32, i64], !le(type.Bits, word.Bits))> any:$c),
            (!cast<Instruction>(NAME) $c)>;
}

/// `NAME_HIGH` and `NAME_LOW`, which are `WithSymbol`, and the macro `NAME` of both and then `rest`.
///
///     defm OFFSET : RelocatedParts<LUI, ADDI, R_HIGH, R_LOW>;
multiclass RelocatedParts<Instruction high, Instruction low, Relocation upper, Relocation lower,
                          list<dag> rest = []> {
  def _HIGH : WithSymbol<high, upper>;
  def _LOW : WithSymbol<low, lower>;
  // A case can name a record of the same `defm` only through a field.
  def "" : Macro<(outs iptr:$rd), (ins symbol:$symbol), []> {
    Instruction High = !cast<Instruction>(NAME # "_HIGH");
    Instruction Low = !cast<Instruction>(NAME # "_LOW");
    defvar second = !con(!setdagop(LastImmediate<low>.InPlace, Low), (Low $symbol));
    let Expansion = [Always<[(High $rd, $symbol), second] # rest>];
  }
}

/// The macro `NAME`, which makes the address of any symbol of a static executable, and its pattern.
///
///     defm LA : SymbolsFromParts<LUI, ADDI, R_HIGH, R_LOW>;
multiclass SymbolsFromParts<Instruction high, Instruction low, Relocation upper, Relocation lower>
    : RelocatedParts<high, low, upper, lower> {
  def : Pat<(iptr symbol:$s), (!cast<Instruction>(NAME) $s)>;
}

/// The same for its thread-local variables, each of which is at a fixed distance from `pointer`.
/// `answer` is the register in which a function returns an address.
///
///     defm LA_TLS : ThreadLocalsFromParts<LUI, ADDI, R_THREAD_HIGH, R_THREAD_LOW, TP, A0>;
multiclass ThreadLocalsFromParts<Instruction high, Instruction low, Relocation upper,
                                 Relocation lower, Register pointer, Register answer>
    : RelocatedParts<high, low, upper, lower, [(set $rd, (add $rd, pointer))]> {
  defvar address = !cast<Instruction>(NAME);
  foreach kind = [local_exec, initial_exec] in def : Pat<(iptr kind:$s), (address $s)>;
  def _CALL : Macro<(outs), (ins symbol:$symbol), []> {
    Instruction Address = address;
    let Expansion = [Always<[(Address answer, $symbol)]>];
  }
  def : Pat<(call dynamic_tls:$s), (!cast<Instruction>(NAME # "_CALL") $s)>;
}

/// The patterns for both fences, from the one that orders all accesses.
///
///     defm : FullFence<(FENCE)>;
multiclass FullFence<dag fence> {
  foreach op = [fence_acq_rel, fence_seq_cst] in def : Pat<(op), fence>;
}

/// The macro `NAME`, which is the loop of a `cmpxchg`, and its pattern. The engines build the other
/// atomic operations on it. `reserve` loads `$old` from `$address`, and extends it as `extend` does.
/// `commit` stores `$new` there, and goes to `$again` if that fails. `fence` stands before and after
/// them, if they do not order other accesses themselves.
///
///     defm CMPXCHG : ReservingLoop<i32, (LR $old, $address),
///                                  [(SC T1, $new, $address), (BNE T1, ZERO, $again)]>;
multiclass ReservingLoop<ValueType type, dag reserve, list<dag> commit, list<dag> fence = [],
                         Operation extend = sext> {
  // A spill between the two might break the reservation every time, so they are one macro.
  def "" : Macro<(outs iptr:$old), (ins iptr:$expected, iptr:$new, iptr:$address), [Always<
      fence # [(label $again), reserve, (brcond (icmp_ne $old, $expected), $done)] # commit #
      [(label $done)] # fence>]> {
    let EarlyResult = 1;
  }
  def : Makeshift<(cmpxchg type:$expected, $new, $address),
                  (!cast<Instruction>(NAME) (extend (type $expected)), $new, $address)>;
}

/// A frame whose steps are made of whatever instructions there are, but for `Enter`, `Leave` and
/// `Return`. Where no branch tells which of two numbers is less, it needs two `scratch` registers.
///
///     def Pushing : UsualSteps<i32, SP, FP, [T1], alignment = 4> { let ReturnAddressDwarf = 32; }
class UsualSteps<ValueType word, Register stack, Register frame, list<Register> scratch,
                 int alignment> : Frame {
  let StackPointer = stack;
  let FramePointer = frame;
  let Scratch = scratch;
  let Alignment = alignment;
  defvar first = scratch[0];
  defvar natural = Imm<0, 0x7fffffffffffffff>;
  defvar minus = (Negation<> $size);
  let Allocate = !foreach(lowers, [[(set stack, (add stack, minus))],
                                   [(set first, minus), (set stack, (add stack, first))]],
                          Case<(when natural:$size), lowers # [(allocated $size)]>);
  let Free = !foreach(raises, [[(set stack, (add stack, $size))],
                               [(set first, $size), (set stack, (add stack, first))]],
                      Case<(when natural:$size), raises # [(freed $size)]>);
  // A signal may come at any time, so the stack pointer never has a value on its way.
  let Address = [Always<[(set $dst, (add $base, $offset))]>,
                 Case<(when stack:$dst), [(set first, (add $base, $offset)), (set stack, first)]>,
                 Case<(when stack:$dst), [(set first, $offset), (set first, (add first, $base)),
                                          (set stack, first)]>,
                 Always<[(set $dst, $offset), (set $dst, (add $dst, $base))]>];
  defvar zeros = (LowZeros<> $mask);
  let Align = !foreach(clears, [[(set $reg, (and $reg, $mask))],
                                [(set first, (lshr $reg, zeros)), (set $reg, (shl first, zeros))],
                                [(set first, (lshr $reg, zeros)), (set first, (shl first, zeros)),
                                 (set $reg, first)]],
                       Case<(when Imm<-2147483648, -2, 2>:$mask), clears>);
  // On the way, `$limit` may be in the only scratch register. What lies there is free for a store.
  defvar others = !tail(scratch);
  defvar touches = [[(load stack), (load stack)]]
                 # !foreach(other, others, [(set other, (load stack)), (set other, (load stack))])
                 # [[(store $limit, stack), (set first, (load stack))]];
  defvar repeats = [[(brcond (icmp_ult $limit, stack), $touch)]]
                 # !foreach(other, others, [(set other, (icmp_ult $limit, stack)),
                                            (brcond (icmp_ne other, 0), $touch)]);
  let ProbeDownTo = !listflatten(!foreach(reach, [0x8000, 2048, 128, 8],
      !listflatten(!foreach(touch, touches, !foreach(repeat, repeats, Case<(when natural:$interval),
          [(brind $lower), (label $touch), touch[0], (label $lower),
           (set stack, (add stack, (Negation<> (AtMost<reach> $interval))))] # repeat #
          [(set stack, $limit), touch[1]]>)))));
  let CallAbsolute = [Always<[(set first, (SomeBits<0, word.Bits, 1> $address)), (call first)]>];
}

/// The same with all steps, where a call leaves the address to return to in `link`. The frame pointer
/// has the stack pointer of the call, with that address and the caller's frame pointer just below.
class UsualFrame<ValueType word, Register stack, Register frame, Register link,
                 list<Register> scratch, int alignment>
    : UsualSteps<word, stack, frame, scratch, alignment> {
  /// `Enter` allocates at most so many bytes besides its record.
  int MostAtEntry = 0x8000;
  let Link = link;
  // Other compilers may leave up to a whole interval unprobed.
  let UnprobedAtEntry = 0x40000000;
  defvar bytes = !div(word.Bits, 8);
  defvar record = !mul(!div(!add(bytes, bytes, alignment, -1), alignment), alignment);
  defvar linkAt = !sub(record, bytes);
  defvar frameAt = !sub(linkAt, bytes);
  let Enter = [Case<(when Imm<0, MostAtEntry>:$size), [
    (set stack, (add stack, (Negation<> (Increase<record> $size)))),
    (allocated (Increase<record> $size)),
    (store link, (add stack, (Increase<linkAt> $size))), (saved link, (Increase<linkAt> $size)),
    (store frame, (add stack, (Increase<frameAt> $size))), (saved frame, (Increase<frameAt> $size)),
    (set frame, (add stack, (Increase<record> $size))), (frame_set (Increase<record> $size))]>];
  let Leave = [Always<[(frame_left record),
                       (set link, (load (add stack, linkAt))), (restored link),
                       (set frame, (load (add stack, frameAt))), (restored frame),
                       (set stack, (add stack, record)), (freed record)]>];
  let Return = [Always<[(brind link)]>];
}

/// All values are cut into words, which go in registers and then on the stack. Structures, and what is
/// wider than two words, go by reference. A variadic function saves its registers just below the
/// stack arguments, or in its `ReservedStack`, so `va_list` is one pointer. An argument is aligned to
/// at most `alignment` bytes.
///
///     def Tail : UsualConvention<"tailcc", 18, i32, Arguments, Results, Saved, alignment = 8>;
class UsualConvention<string keyword, int number, ValueType word, RegisterList arguments,
                      RegisterList results, CalleeSavedRegs saved, int alignment>
    : CallingConv<keyword, number> {
  /// Rules that come before these, as for floats in registers of their own.
  list<CCAction> FirstForArguments = [];
  /// The same for results.
  list<CCAction> FirstForResults = [];
  /// A value that is aligned to two words starts in an even register even if it is named.
  bit AlignsNamed = 0;
  /// Unnamed arguments take no registers. That suits a call that pushes its return address.
  bit UnnamedOnStack = 0;
  defvar bytes = !div(word.Bits, 8);
  defvar asWords = [CCPromoteToType<word>, CCBitConvertToType<word>]<CCAction>;
  defvar toEven = [CCIfAligned<!mul(2, bytes), [CCAlignReg<arguments, 2>]>]<CCAction>;
  defvar evenly = !if(!gt(alignment, bytes), toEven, []<CCAction>);
  defvar toStack = [CCAssignToStack<bytes, bytes, alignment>]<CCAction>;
  let Arguments = !listconcat(
      FirstForArguments,
      [CCIfByVal<[CCPassIndirect]>, CCIfWiderThan<!mul(2, word.Bits), [CCPassIndirect]>]<CCAction>,
      asWords,
      !if(UnnamedOnStack, [CCIfUnnamed<toStack>]<CCAction>, []<CCAction>),
      !if(AlignsNamed, evenly, !foreach(rule, evenly, !cast<CCAction>(CCIfUnnamed<[rule]>))),
      [CCAssignPartsToReg<arguments>]<CCAction>, toStack);
  let Results = !listconcat(FirstForResults, asWords, [CCAssignToReg<results>]<CCAction>);
  let CalleeSaved = saved;
  defvar area = !if(UnnamedOnStack, "Local", !if(ReservedStack, "Reserved", "BelowArguments"));
  let VarArgs = Variadic<!if(UnnamedOnStack, []<SavedBank>, [SavedBank<arguments, word>]), area,
                         bytes, [ListField<0, word, "FirstUnnamed">]>;
}

/// `NAME` as C's convention, and the same as `fastcc` and `coldcc`, which clang gives to static
/// functions. A convention that the description defines with one of their numbers replaces that.
///
///     defm Standard : UsualConventions<i32, Arguments, Results, Saved, alignment = 8>;
multiclass UsualConventions<ValueType word, RegisterList arguments, RegisterList results,
                            CalleeSavedRegs saved, int alignment> {
  def "" : UsualConvention<"ccc", 0, word, arguments, results, saved, alignment>;
  def _FAST : UsualConvention<"fastcc", 8, word, arguments, results, saved, alignment>;
  def _COLD : UsualConvention<"coldcc", 9, word, arguments, results, saved, alignment>;
}

/// For newlib, or any library with only the names of standard C. The prelude's are glibc's, which has
/// `sinf128` where these have `sinl`. `longDouble` is the type of C's `long double`.
///
///     defm : Newlib<longDouble = f128>;
multiclass Newlib<ValueType longDouble> {
  if !eq(longDouble, f128) then
    foreach function = !filter(function, mathFunctions, !ne(function.Op, roundeven)) in
      def : LibraryCall<function.Op, f128, f128, function.Name # "l">;
}

/// The same for musl, which has no `roundeven`.
///
///     defm : Musl<longDouble = f128>;
multiclass Musl<ValueType longDouble> : Newlib<longDouble> {
  def : Expand<(roundeven TypeSet<[f32, f64, f128]>:$a), (nearbyint $a)>;
}
