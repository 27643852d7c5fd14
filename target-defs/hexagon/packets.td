// Packets: up to four words, whose instructions take four slots.

// Gives the upper 26 bits of a constant to the next word. Text asks for one with `##`.
def : AssemblyInstruction<(ins UImm<26, 6>:$whole), "immext(#$whole)", [Extender]> {
  let Preference = -2;
}

// A store in slot 1 would be seen by a load in slot 0, which only `:mem_noshuf` asks for. qemu 7.2
// gives that load the old value if the last packet with a guard had a false one in slot 1. The
// compiler writes no suffix, so `After` keeps it from all such packets.
def Loading : Trait;
def Storing : Trait { let KeepsOrder = 1; let After = [Loading]; }
def OnlyStore : Trait { let Excludes = [Storing]; }
// Of two branches that are taken, the first counts.
def Branching : Trait { let KeepsOrder = 1; let Most = 2; }
def OnlyBranch : Trait { let Excludes = [Branching]; }
def Unconditional : Trait { let After = [Branching]; }
// Two of these may become two compounds, on which qemu 7.2 crashes if two more comparisons follow.
def JumpsOnNew : Trait { let Avoids = [JumpsOnNew]; }
def Control : Trait;
def SetsLoop0 : Trait;
def SetsLoop1 : Trait;
def OnlyAccess : Trait { let Excludes = [Loading, Storing]; }
def OnlyWithArithmetic : Trait { let Excludes = [Loading, Storing, Branching, Control]; }
def Solo : Trait { let IsAlone = 1; }

defvar anySlot = [0, 1, 2, 3];

// The upper bits of a word.
class Starting<string drawn, list<int> slots, list<Trait> traits = []>
    : Issue<!substr(!subst(" ", "", drawn)#"................................", 0, 32),
            slots, traits>;
class SubIssue<Group group, string drawn, list<int> slots, list<Trait> traits = []>
    : Starting<group.Bits#"0000000000000000"#drawn, slots, traits>;

class EndLoop<string text, list<int> loops> : BundleSuffix<text, loops> {
  let Excludes = [Branching] # !foreach(loop, loops, !cast<Trait>("SetsLoop"#loop));
}
def NoShuffle : BundleSuffix<":mem_noshuf"> { let Orders = [Loading, Storing]; }

def : Bundling {
  let LongMark = "##";
  let MostWords = 4;
  let PlaceBits = 0xc000;
  let Last = 0xc000;
  let Inner = 0x4000;
  let Marked = 0x8000;
  let Pairings = duplexes;
  // Several results for one predicate are joined by `and`.
  let Merged = [P0, P1, P2, P3];
  let FromStart = [R_HEX_B22_PCREL, R_HEX_B15_PCREL, R_HEX_B13_PCREL, R_HEX_B9_PCREL,
                   R_HEX_B7_PCREL, R_HEX_B32_PCREL_X, R_HEX_B22_PCREL_X, R_HEX_B15_PCREL_X,
                   R_HEX_B13_PCREL_X, R_HEX_B9_PCREL_X, R_HEX_B7_PCREL_X, R_HEX_6_PCREL_X,
                   R_HEX_PLT_B22_PCREL, R_HEX_GD_PLT_B22_PCREL, R_HEX_LD_PLT_B22_PCREL,
                   R_HEX_GD_PLT_B32_PCREL_X, R_HEX_GD_PLT_B22_PCREL_X,
                   R_HEX_LD_PLT_B32_PCREL_X, R_HEX_LD_PLT_B22_PCREL_X];

  let Suffixes = [
    EndLoop<":endloop0", [0]>, EndLoop<":endloop1", [1]>, EndLoop<":endloop01", [0, 1]>,
    NoShuffle];

  let Issues = [
    SubIssue<GroupL2, "11111.1", [0], [Branching]>,                     // dealloc_return, jumpr
    SubIssue<GroupS2, "1110", [0]>,                                     // allocframe
    Starting<"................ 00", [0, 1]>,                            // other sub-instructions

    Starting<"0000", []>,
    Starting<"0001 011", [2, 3], [Branching, Unconditional]>,           // transfer and jump
    Starting<"0001", anySlot, [Branching]>,                             // compare and jump
    Starting<"0010", [0], [Branching, OnlyBranch, OnlyStore]>,          // new-value jumps

    Starting<"0011 00", [0, 1], [Loading]>,
    Starting<"0011 1010", [0, 1], [Loading]>,
    Starting<"0011 111", [0], [Storing, OnlyStore]>,                    // operations on memory
    Starting<"0011 01.. 101", [0], [Storing, OnlyStore]>,               // new-value stores
    Starting<"0011 1011 101", [0], [Storing, OnlyStore]>,
    Starting<"0011", [0, 1], [Storing]>,
    Starting<"0100 ...1", [0, 1], [Loading]>,
    Starting<"0100 ...0 101", [0], [Storing, OnlyStore]>,
    Starting<"0100", [0, 1], [Storing]>,

    Starting<"0101 0010 101", [2, 3], [Branching]>,                     // hintjr
    Starting<"0101 00", [2], [Branching, OnlyBranch]>,                  // jumpr, callr
    Starting<"0101 01", [2], [Solo]>,                                   // traps, isync, icinva
    Starting<"0101 100", anySlot, [Branching, Unconditional]>,          // jump
    Starting<"0101 101", [2, 3], [Branching, Unconditional]>,           // call
    Starting<"0101 1100 .... .... .... 1", anySlot, [Branching, JumpsOnNew]>,
    Starting<"0101 1100", anySlot, [Branching]>,
    Starting<"0101", [2, 3], [Branching]>,

    Starting<"0110 0001", [3], [Branching]>,                            // jumps on a sign
    Starting<"0110 0000 001", [3], [Control, SetsLoop1]>,
    Starting<"0110 1001 001", [3], [Control, SetsLoop1]>,
    Starting<"0110 0000", [3], [Control, SetsLoop0]>,
    Starting<"0110 1001", [3], [Control, SetsLoop0]>,
    Starting<"0110 0010 010", [3], [Control, OnlyWithArithmetic]>,      // trace
    Starting<"0110 1011", [2, 3], [Control]>,                           // logic on predicates
    Starting<"0110 1100", [3], [Solo]>,                                 // brkpt
    Starting<"0110", [3], [Control]>,

    Starting<"1001 0010 000", [0], [Loading, OnlyWithArithmetic]>,      // locked loads
    Starting<"1001 0100 000", [0], [OnlyStore]>,                        // dcfetch
    Starting<"1001 0110 000", [0], [Loading, Branching, OnlyBranch, OnlyStore]>,  // dealloc_return
    Starting<"1001", [0, 1], [Loading]>,
    Starting<"1010 0000 100", [0]>,                                     // allocframe
    Starting<"1010 0000 1.1", [0], [Storing, OnlyWithArithmetic]>,      // locked stores
    Starting<"1010 0000", [0], [OnlyAccess]>,                           // the data cache
    Starting<"1010 1000 010", [0], [Solo]>,                             // syncht
    Starting<"1010 ...0", [0], [OnlyWithArithmetic]>,                   // barrier, l2fetch
    Starting<"1010 ...1 101", [0], [Storing, OnlyStore]>,
    Starting<"1010", [0, 1], [Storing]>,

    Starting<"0111", anySlot>,                                          // ALU32
    Starting<"1011", anySlot>,
    Starting<"1111", anySlot>,
    Starting<"", [2, 3]>];                                              // XTYPE
}
