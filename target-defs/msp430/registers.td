// r0 is the program counter, r2 the status register, and r3 makes constants. Operands name those
// three by `special`, so they are no registers here.

def SP : Register<"r1", 1, dwarf = 1> { let Spellings = ["sp"]; }
foreach i = 4...15 in def R#i : Register<"r"#i, i, dwarf = i> {
  let Spellings = !if(!eq(i, 4), ["fp"], []<string>);
}

// No class holds `i32` or a float, so the engines split the one and call the library for the other.
def GPR : RegisterClass<[i1, i8, i16],
                        (add (sequence "R%u", 12, 15), (sequence "R%u", 11, 4), SP)>;
// The stack pointer stays even, so it steps by two even for a byte.
def NotSP : RegisterClass<[], (sub GPR, SP)>;

def SR : Flags<"sr">;
let Within = SR in foreach flag = ["C", "Z", "N", "V"] in def flag#F : State<1>;
// GIE, CPUOFF, OSCOFF, SCG0 and SCG1.
def MODE : State<5>;
defvar status = (join (sized 7, 0), VF, MODE, NF, ZF, CF);

def : CarryChain<CF, invertsBorrow = 1>;
