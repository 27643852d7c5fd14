// The x87 instructions that the compiler does without.

def stack_place : Words<!foreach(depth, !range(8), "st(" # depth # ")"), [NumberName<0, "st">]>;
def stack_top : Words<["st"], [NumberName<0, "st(0)">]>;

def StackModRM : Word { bits<3> reg;  bits<3> i;  bits<8> Inst = {0b11, reg, i}; }

// One on ST(i). Of its texts, the first is printed. One that names no register is for ST(1).
class StackTexts<string name, list<string> texts> {
  list<Syntax> All = !foreach(text, texts, Spelling<name # "\t" # text,
                                                    !if(!empty(text), (when 1:$i), (when))>);
}
class OnPlace<string name, int opcode, int digit, list<string> texts>
    : AssemblyInstruction<(ins stack_place:$i, stack_top:$top), name # "\t" # !head(texts),
                          [Digit<digit, Concat<[Byte<opcode>, StackModRM]>>]> {
  let Spellings = StackTexts<name, !tail(texts)>.All;
}
defvar place = "%$i";
defvar intoTop = "%$i, %$top";
defvar fromTop = "%$top, %$i";

//===--- Loads and stores ---===//

let AssemblyOnly = 1 in {
  def FST32    : X87Sized<"fst",    M32FP,  0xd9, 2>;
  def FST64    : X87Sized<"fst",    M64FP,  0xdd, 2>;
  def FILD16   : X87Sized<"fild",   M16INT, 0xdf, 0>;
  def FILD32   : X87Sized<"fild",   M32INT, 0xdb, 0>;
  def FISTTP16 : X87Sized<"fisttp", M16INT, 0xdf, 1>;
  def FISTTP32 : X87Sized<"fisttp", M32INT, 0xdb, 1>;
  def FISTTP64 : X87Sized<"fisttp", M64INT, 0xdd, 1>;
  def FIST16   : X87Sized<"fist",   M16INT, 0xdf, 2>;
  def FIST32   : X87Sized<"fist",   M32INT, 0xdb, 2>;
  def FISTP16  : X87Sized<"fistp",  M16INT, 0xdf, 3>;
  def FISTP32  : X87Sized<"fistp",  M32INT, 0xdb, 3>;
  def FBLD     : X87Memory<"fbld",    0xdf, 4>;
  def FBSTP    : X87Memory<"fbstp",   0xdf, 6>;
  def FLDENV   : X87Memory<"fldenv",  0xd9, 4>;
  def FNSTENV  : X87Memory<"fnstenv", 0xd9, 6>;
  def FRSTOR   : X87Memory<"frstor",  0xdd, 4>;
  def FNSAVE   : X87Memory<"fnsave",  0xdd, 6>;
  def FNSTSW   : X87Memory<"fnstsw",  0xdd, 7> { let Mnemonics = ["fnstsww"]; }
}

def FLDi    : OnPlace<"fld",    0xd9, 0, [place]>;
def FXCHi   : OnPlace<"fxch",   0xd9, 1, [place, ""]>;
def FFREEi  : OnPlace<"ffree",  0xdd, 0, [place]>;
def FSTi    : OnPlace<"fst",    0xdd, 2, [place]>;
def FSTPi   : OnPlace<"fstp",   0xdd, 3, [place]>;
def FFREEPi : OnPlace<"ffreep", 0xdf, 0, [place]>;

def FCMOVB   : OnPlace<"fcmovb",   0xda, 0, [intoTop]> { let Mnemonics = ["fcmovnae"]; }
def FCMOVE   : OnPlace<"fcmove",   0xda, 1, [intoTop]> { let Mnemonics = ["fcmovz"]; }
def FCMOVBE  : OnPlace<"fcmovbe",  0xda, 2, [intoTop]> { let Mnemonics = ["fcmovna"]; }
def FCMOVU   : OnPlace<"fcmovu",   0xda, 3, [intoTop]>;
def FCMOVNB  : OnPlace<"fcmovnb",  0xdb, 0, [intoTop]> { let Mnemonics = ["fcmovae"]; }
def FCMOVNE  : OnPlace<"fcmovne",  0xdb, 1, [intoTop]>;
def FCMOVNBE : OnPlace<"fcmovnbe", 0xdb, 2, [intoTop]> { let Mnemonics = ["fcmova"]; }
def FCMOVNU  : OnPlace<"fcmovnu",  0xdb, 3, [intoTop]>;

//===--- Arithmetic and comparisons ---===//

multiclass FromMemory<string stem, int digit> {
  let AssemblyOnly = 1 in {
    def _M32FP  : X87Sized<"f" # stem,  M32FP,  0xd8, digit>;
    def _M32INT : X87Sized<"fi" # stem, M32INT, 0xda, digit>;
    def _M64FP  : X87Sized<"f" # stem,  M64FP,  0xdc, digit>;
    def _M16INT : X87Sized<"fi" # stem, M16INT, 0xde, digit>;
  }
}

// Where the result goes to ST(i), the manual and Intel's syntax call the operation `intel`.
multiclass StackArithmetic<string stem, int digit, string intel = stem> : FromMemory<stem, digit> {
  def _TOP : OnPlace<"f" # stem, 0xd8, digit, [intoTop, place]>;
  def _PLACE : OnPlace<"f" # stem, 0xdc, digit, [fromTop]> {
    let InDialect = StackTexts<"f" # intel, ["$i, $top"]>.All;
    // Between ST(0) and itself, the text is that of the one above.
    let Preference = -1;
  }
  def _POP : OnPlace<"f" # stem # "p", 0xde, digit, [fromTop]> {
    let Spellings = StackTexts<"f" # stem # "p", [place, intoTop, ""]>.All
                    # StackTexts<"f" # stem, [""]>.All;
    let InDialect = StackTexts<"f" # intel # "p", ["$i, $top", "$i", ""]>.All
                    # StackTexts<"f" # intel, [""]>.All;
  }
}
defm FADD  : StackArithmetic<"add",  0>;
defm FMUL  : StackArithmetic<"mul",  1>;
defm FCOM  : FromMemory<"com",  2>;
defm FCOMP : FromMemory<"comp", 3>;
defm FSUB  : StackArithmetic<"sub",  4, intel = "subr">;
defm FSUBR : StackArithmetic<"subr", 5, intel = "sub">;
defm FDIV  : StackArithmetic<"div",  6, intel = "divr">;
defm FDIVR : StackArithmetic<"divr", 7, intel = "div">;

def FCOMi    : OnPlace<"fcom",    0xd8, 2, [place, ""]>;
def FCOMPi   : OnPlace<"fcomp",   0xd8, 3, [place, ""]>;
def FUCOMi   : OnPlace<"fucom",   0xdd, 4, [place, ""]>;
def FUCOMPi  : OnPlace<"fucomp",  0xdd, 5, [place, ""]>;
def FUCOMIi  : OnPlace<"fucomi",  0xdb, 5, [intoTop, place, ""]>;
def FCOMIi   : OnPlace<"fcomi",   0xdb, 6, [intoTop, place, ""]>;
def FUCOMIPi : OnPlace<"fucompi", 0xdf, 5, [intoTop, place, ""]> { let Mnemonics = ["fucomip"]; }
def FCOMIPi  : OnPlace<"fcompi",  0xdf, 6, [intoTop, place, ""]> { let Mnemonics = ["fcomip"]; }

//===--- Without operands ---===//

def FNOP    : Fixed<"fnop",    [0xd9, 0xd0]>;
def FTST    : Fixed<"ftst",    [0xd9, 0xe4]>;
def FXAM    : Fixed<"fxam",    [0xd9, 0xe5]>;
def FLD1    : Fixed<"fld1",    [0xd9, 0xe8]>;
def FLDL2T  : Fixed<"fldl2t",  [0xd9, 0xe9]>;
def FLDL2E  : Fixed<"fldl2e",  [0xd9, 0xea]>;
def FLDPI   : Fixed<"fldpi",   [0xd9, 0xeb]>;
def FLDLG2  : Fixed<"fldlg2",  [0xd9, 0xec]>;
def FLDLN2  : Fixed<"fldln2",  [0xd9, 0xed]>;
def F2XM1   : Fixed<"f2xm1",   [0xd9, 0xf0]>;
def FYL2X   : Fixed<"fyl2x",   [0xd9, 0xf1]>;
def FPTAN   : Fixed<"fptan",   [0xd9, 0xf2]>;
def FPATAN  : Fixed<"fpatan",  [0xd9, 0xf3]>;
def FXTRACT : Fixed<"fxtract", [0xd9, 0xf4]>;
def FPREM1  : Fixed<"fprem1",  [0xd9, 0xf5]>;
def FDECSTP : Fixed<"fdecstp", [0xd9, 0xf6]>;
def FINCSTP : Fixed<"fincstp", [0xd9, 0xf7]>;
def FPREM   : Fixed<"fprem",   [0xd9, 0xf8]>;
def FYL2XP1 : Fixed<"fyl2xp1", [0xd9, 0xf9]>;
def FSINCOS : Fixed<"fsincos", [0xd9, 0xfb]>;
def FRNDINT : Fixed<"frndint", [0xd9, 0xfc]>;
def FSCALE  : Fixed<"fscale",  [0xd9, 0xfd]>;
def FSIN    : Fixed<"fsin",    [0xd9, 0xfe]>;
def FCOS    : Fixed<"fcos",    [0xd9, 0xff]>;
def FUCOMPP : Fixed<"fucompp", [0xda, 0xe9]>;
def FNCLEX  : Fixed<"fnclex",  [0xdb, 0xe2]>;
def FNINIT  : Fixed<"fninit",  [0xdb, 0xe3]>;
def FCOMPP  : Fixed<"fcompp",  [0xde, 0xd9]>;
def FNSTSW_AX : Fixed<"fnstsw\t%ax", [0xdf, 0xe0]> { let Spellings = [Spelling<"fnstsw">]; }

//===--- After a wait for exceptions ---===//

def WAIT : Fixed<"wait", [0x9b], ["fwait"]>;

def : Pseudo<(ins), "fclex", [(WAIT), (FNCLEX)]>;
def : Pseudo<(ins), "finit", [(WAIT), (FNINIT)]>;
def : Pseudo<(ins), "fstsw\t%ax", [(WAIT), (FNSTSW_AX)]> { let Spellings = [Spelling<"fstsw">]; }

// A prefix would come before the wait, so this address takes none.
def Unprefixed : AddressMode<Memory.Parts, Memory.Forms, Memory.Syntaxes> {
  let InDialect = Memory.InDialect;
  let Means = Memory.Means;
}
class AfterWait<string name, Instruction store>
    : Pseudo<(ins Unprefixed:$address), name # "\t$address",
             [(WAIT), (store $base, $index, $scale, $offset)]>;
def : AfterWait<"fstcw",  FNSTCW>;
def : AfterWait<"fstsw",  FNSTSW>;
def : AfterWait<"fstenv", FNSTENV>;
def : AfterWait<"fsave",  FNSAVE>;
