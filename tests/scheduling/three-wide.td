// The tutorial's processor as a VLIW of three slots. Bit 1 of a word says that it ends its bundle.

def Loading : Trait;
def Multiplying : Trait { let Most = 1; let Avoids = [Loading]; }
def Storing : Trait { let KeepsOrder = 1; }

// By the major opcode, and for products by bit 25.
class Major<string opcode, list<int> slots, list<Trait> traits = [], string upper = ".......">
    : Issue<upper # "..... ..... ... ....." # opcode # "..", slots, traits>;

def : Bundling {
  let Open = "[";
  let Close = "]";
  let MostWords = 3;
  let PlaceBits = 0b10;
  let Last = 0b10;
  let Inner = 0b00;
  let FromStart = [R_RISCV_BRANCH, R_RISCV_JAL];
  let Issues = [
    Major<"00000", [0, 1], [Loading]>,
    Major<"01000", [0, 1], [Storing]>,
    Major<"11...", [2]>,
    Major<"01100", [0, 1, 2], [Multiplying], "0000001">,
    Major<".....", [0, 1, 2]>];
}

def : Scheduling {
  let LoadLatency = 2;
  let Latencies = [Latency<[MUL, MULH, MULHU], 3>];
}
