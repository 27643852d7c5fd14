// What `conform` needs, and the inputs on which it cannot hold meanings against mspdebug.

defvar flagBits = [StateAt<CF, 0>, StateAt<ZF, 1>, StateAt<NF, 2>, StateAt<MODE, 3, [0, 1]>,
                   StateAt<VF, 8>];
def : StateWord<flagBits, [(MOV_Wrs $reg, 2)], [(MOV_Wsr 2, $reg)]>;

class NotWhen<string names, dag inputs, string reason>
    : Unprobed<!instances<Instruction>(names), reason> { let Inputs = inputs; }
class NotOdd<string names, dag address>
    : NotWhen<names, (slice (i16 address), 0, 1), "mspdebug heeds the lowest bit of an address">;

def : NotOdd<"_W.?p$|^(CALL|BR)_[rp]$", (seq $rs)>;
def : NotOdd<"^[A-Z]+_W.?m$|^(CALL|BR)_m$", (seq $from)>;
def : NotOdd<"_Wm.$", (seq $to)>;
def : NotOdd<"^(CALL|BR)_p$", (load $rs)>;
def : NotOdd<"^(CALL|BR)_m$", (load $from)>;
def : NotOdd<"^(CALL|BR)_i$", (seq $imm)>;
def : NotOdd<"^BR_t$", (or (add $base, $table), (load (add $base, $table)))>;
def : NotOdd<"^RET$", (load SP)>;
def : NotOdd<"^RETI$", (load (add SP, 2))>;

def : NotWhen<"_B.?q$", (seq 1), "mspdebug lets a byte step the stack pointer by one">;
def : NotWhen<"^PUSH_B", (seq 1), "mspdebug clears the byte above one that it pushes">;

def : NotWhen<"^RETI$", (icmp_ne (and (i16 (load SP)), 0xf0), 0), "it may turn the processor off">;
def : NotWhen<"_[BW]s.$", (icmp_ne $rd, 3), "it may jump anywhere, or turn the processor off">;

defvar late = "a meaning reads its destination before its source steps";
def : NotWhen<"^(CMP|BIT)_[BW]rp$", (icmp_eq $rs, $rd), late>;
def : NotWhen<"_[BW]mp$", (icmp_eq $rs, $to_base), late>;
