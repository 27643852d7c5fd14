// r28 is the scratch register, r29 the stack pointer, r30 the frame pointer and r31 the link.
foreach i = 0...31 in def R#i : Register<"r"#i, i, dwarf = i> {
  let Spellings = !cond(!eq(i, 29): ["sp"], !eq(i, 30): ["fp"], !eq(i, 31): ["lr"], true: []);
}

foreach i = 0...13 in {
  defvar low = !mul(i, 2);
  defvar high = !add(low, 1);
  def D#i : Register<"r"#high#":"#low, low,
                     parts = [!cast<Register>("R"#low), !cast<Register>("R"#high)]>;
}

// A predicate has eight bits, all set or all clear, since `vmux` reads one for each byte. p0 is
// never allocated: it carries a condition within one compound jump, macro or frame step.
foreach i = 0...3 in def P#i : Register<"p"#i, i, dwarf = !add(63, i)>;

def IntRegs : RegisterClass<[i8, i16, i32, f32], (sequence "R%u", 0, 31)>;
def DoubleRegs : RegisterClass<[i64, f64], (sequence "D%u", 0, 13)>;
def PredRegs : RegisterClass<[i1], (sequence "P%u", 0, 3)> {
  let Size = 4;
  let MemberBits = 8;
}

// What the four-bit fields of a compound instruction can name.
def CompoundRegs : RegisterList<(add (sequence "R%u", 0, 7), (sequence "R%u", 16, 23))>;

// No convention preserves these or passes anything in them, so they outlive an epilogue.
def TailCallRegs : RegisterClass<[], (add R14, R15)>;

def upto32 : TypeSet<[i8, i16, i32]>;
def any32 : TypeSet<[upto32, f32]>;
def any64 : TypeSet<[i64, f64]>;
