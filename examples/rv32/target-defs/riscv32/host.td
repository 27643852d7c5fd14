// How the runtime calls the host, which is Linux or the simulator.

def : Host<(ECALL), X17, [X10, X11, X12, X13, X14, X15], X10, genericCalls32> {
  let ThreadRegister = TP;
  let SetThreadPointer = "mv tp, $0";
}

// The decoder follows no relocation over two words, so it takes `call` and `tail` for these.
def AnyUpper : UType { let Inst{6...0} = 0b0010111; }
def AnyJump : IType<0b000> { let Inst{6...0} = 0b1100111; }
def AUIPC : AssemblyInstruction<(ins GPR:$rd, uimm20:$imm), "auipc\t$rd, $imm", [AnyUpper]>,
            Gives<(add PC, (shl $imm, 12))>;
def ANY_JALR : AssemblyInstruction<(ins GPR:$rd, simm12:$imm, GPR:$rs1), "jalr\t$rd, $imm($rs1)",
                                   [AnyJump]>,
               Doing<[(set $rd, NEXT), (set PC, (and (add $rs1, $imm), -2))]>;
