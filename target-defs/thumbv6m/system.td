// Hints, barriers and special registers, and the host.

// None of these changes anything that one thread can see.
class Hinting<string number>
    : Instruction<(outs), (ins), !tolower(NAME), [Lettered<"1011 1111" # number # "0000">]>,
      Doing<[]>;
class Barrier<string opcode>
    : Instruction<(outs), (ins), !tolower(NAME) # "\tsy",
                  [Wide<"11110 0111011 1111", "1000 1111" # opcode # "1111">]>, Doing<[]> {
  let Spellings = [Spelling<!tolower(NAME)>];
}
def NOP : Hinting<"0000">;
def DMB : Barrier<"0101">;
let AssemblyOnly = 1 in {
  def YIELD : Hinting<"0001">;
  def WFE : Hinting<"0010">;
  def WFI : Hinting<"0011">;
  def SEV : Hinting<"0100">;
  def DSB : Barrier<"0100">;
  def ISB : Barrier<"0110">;
}

class Trapping<string opcode>
    : Instruction<(outs), (ins imm8:$i), !tolower(NAME) # "\t#$i", [Lettered<opcode # "iiiiiiii">]>,
      Doing<[(trap)]>;
def UDF : Trapping<"1101 1110">;
let AssemblyOnly = 1 in {
  def SVC : Trapping<"1101 1111">;
  def BKPT : Trapping<"1011 1110"> { let Spellings = [Spelling<"bkpt", (when 0:$i)>]; }
}
def : DirectIntrinsic<"llvm.debugtrap", (BKPT 0)>;

// `SP` is the process's stack pointer if `SPSEL` is set, and `OtherStack` is the one not in use.
def PRIMASK : State<1>;
def SPSEL : State<1>;
def OtherStack : State<32>;
def IPSR : State<6>;
def special : Words<["apsr", "iapsr", "eapsr", "xpsr", "", "ipsr", "epsr", "iepsr", "msp", "psp",
                     "", "", "", "", "", "", "primask", "", "", "", "control"],
                    [NumberName<0, "apsr_nzcvq">, NumberName<3, "xpsr_nzcvq">]>;
class Is<int number> { dag Test = (icmp_eq (i8 $s), number); }
defvar hasFlags = (icmp_ult (i8 $s), 4);
defvar isStack = (icmp_eq (and (i8 $s), -2), 8);
defvar isInUse = (icmp_eq (slice $s, 0, 1), SPSEL);
defvar status = (join (select hasFlags, (join FlagN, FlagZ, FlagC, FlagV), 0), (sized 22, 0),
                      (select (slice $s, 0, 1), IPSR, 0));
def MRS : AssemblyInstruction<(ins Any:$d, special:$s), "mrs\t$d, $s",
                              [Wide<"11110 0111110 1111", "1000 dddd ssssssss">]>,
          Doing<[(set $d, status), (when isStack, (set $d, (select isInUse, SP, OtherStack))),
                 (when Is<16>.Test, (set $d, (zext PRIMASK))),
                 (when Is<20>.Test, (set $d, (shl (zext SPSEL), 1)))]>;
def MSR : AssemblyInstruction<(ins Any:$n, special:$s), "msr\t$s, $n",
                              [Wide<"11110 0111000 nnnn", "1000 1000 ssssssss">]>,
          Doing<[(when hasFlags, (set FlagN, (slice $n, 31, 1)), (set FlagZ, (slice $n, 30, 1)),
                                 (set FlagC, (slice $n, 29, 1)), (set FlagV, (slice $n, 28, 1))),
                 (when (and isStack, isInUse), (set SP, (and $n, -4))),
                 (when (and isStack, (xor isInUse, 1)), (set OtherStack, (and $n, -4))),
                 (when Is<16>.Test, (set PRIMASK, (slice $n, 0, 1))),
                 (when (and (and Is<20>.Test, (icmp_eq IPSR, 0)), (xor (slice $n, 1, 1), SPSEL)),
                       (set SPSEL, (slice $n, 1, 1)), (set SP, OtherStack), (set OtherStack, SP))]>;
def CPSIE : AssemblyInstruction<(ins), "cpsie i", [Lettered<"1011 0110 011 0 0010">]>,
            Doing<[(set PRIMASK, 0)]>;
def CPSID : AssemblyInstruction<(ins), "cpsid i", [Lettered<"1011 0110 011 1 0010">]>,
            Doing<[(set PRIMASK, 1)]>;

defvar flagBits = [StateAt<FlagN, 31>, StateAt<FlagZ, 30>, StateAt<FlagC, 29>, StateAt<FlagV, 28>];
def : StateWord<flagBits, [(MRS $reg, 0)], [(MSR $reg, 0)]>;
def : Unprobed<[MRS, MSR, CPSIE, CPSID], "an emulator of Linux has another profile's registers">;

// Linux's calls under the EABI, which the simulator and an emulator answer.
def : Host<(SVC 0), R7, [R0, R1, R2, R3, R4, R5], R0, [
  HostCall<"exit", 1>, HostCall<"read", 3>, HostCall<"write", 4>, HostCall<"close", 6>,
  HostCall<"getpid", 20>, HostCall<"kill", 37>, HostCall<"brk", 45>, HostCall<"ioctl", 54>,
  HostCall<"munmap", 91>, HostCall<"uname", 122>, HostCall<"mprotect", 125>,
  HostCall<"llseek", 140>, HostCall<"readv", 145>, HostCall<"writev", 146>, HostCall<"mmap2", 192>,
  HostCall<"gettid", 224>, HostCall<"tkill", 238>, HostCall<"exit_group", 248>,
  HostCall<"set_tid_address", 256>, HostCall<"tgkill", 268>, HostCall<"openat", 322>,
  HostCall<"unlinkat", 328>, HostCall<"renameat2", 382>, HostCall<"getrandom", 384>,
  HostCall<"statx", 397>, HostCall<"clock_gettime64", 403>]> {
  // The processor has no register for it, so `__aeabi_read_tp` reads a variable.
  let SetThreadPointer = "push {r0, r1}; mov r0, $0; ldr r1, =__thread_pointer; str r0, [r1]; " #
                         "pop {r0, r1}; .comm __thread_pointer, 4, 4";
}
