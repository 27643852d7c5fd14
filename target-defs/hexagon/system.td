// Traps and caches, as far as a user's program may use them.

def TRAP0 : Row<"trap0(#u8)",  "0101010000000000PP0iiiii000iii00">;
def : Row<"trap1(Rx,#u8)",     "01010100100xxxxxPP0iiiii000iii00"> {
  let Spellings = [Spelling<"trap1(#$i)", (when R0:$x)>];
}
def : Row<"pause(#u10)",       "01010100010000iiPP0iiiii000iii00">;
def : Row<"trace(Rs)",         "01100010010sssssPP00000000000000">;
def : Row<"brkpt",             "0110110000100000PP00000000000000">;
def : Row<"isync",             "0101011111000000PP00000000000010">;
def : Row<"syncht",            "1010100001000000PP00000000000000">;
def : Row<"icinva(Rs)",        "01010110110sssssPP00000000000000">;
def : Row<"dccleana(Rs)",      "10100000000sssssPP00000000000000">;
def : Row<"dcinva(Rs)",        "10100000001sssssPP00000000000000">;
def : Row<"dccleaninva(Rs)",   "10100000010sssssPP00000000000000">;
def : Row<"dczeroa(Rs)",       "10100000110sssssPP00000000000000">;
def DCFETCH : Row<"dcfetch(Rs+#u11:3)", "10010100000sssssPP000iiiiiiiiiii">;
def : DirectIntrinsic<"llvm.prefetch", (DCFETCH $a, 0), condition = (when 1:$d)>;
def : Row<"l2fetch(Rs,Rt)",    "10100110000sssssPP0ttttt00000000">;
def : Row<"l2fetch(Rs,Rtt)",   "10100110100sssssPP0ttttt00000000">;
