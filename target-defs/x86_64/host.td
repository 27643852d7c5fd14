// Linux's system calls, and the registers as gdb numbers them.

// `fstat` is left out, since its structure is not the generic one here. 158 is `arch_prctl`.
defvar linuxCalls = [
  HostCall<"read", 0>, HostCall<"write", 1>, HostCall<"close", 3>, HostCall<"lseek", 8>,
  HostCall<"mmap", 9>, HostCall<"mprotect", 10>, HostCall<"munmap", 11>, HostCall<"brk", 12>,
  HostCall<"ioctl", 16>, HostCall<"readv", 19>, HostCall<"writev", 20>, HostCall<"getpid", 39>,
  HostCall<"exit", 60>, HostCall<"kill", 62>, HostCall<"uname", 63>, HostCall<"gettid", 186>,
  HostCall<"tkill", 200>, HostCall<"set_tid_address", 218>, HostCall<"clock_gettime", 228>,
  HostCall<"exit_group", 231>, HostCall<"tgkill", 234>, HostCall<"openat", 257>,
  HostCall<"unlinkat", 263>, HostCall<"renameat2", 316>, HostCall<"getrandom", 318>,
  HostCall<"statx", 332>, HostCall<"set_thread_pointer", 158, [0x1002]>];

def : Host<(SYSCALL), RAX, [RDI, RSI, RDX, R10, R8, R9], RAX, linuxCalls> {
  let Clobbers = [RCX, R11];
  let ThreadState = FSBase;
  let NextAddress = RIP;
}

def ShownFlags : ShownStates<32, [StateAt<FlagC, 0>, StateAt<FlagP, 2>, StateAt<FlagA, 4>,
                                  StateAt<FlagZ, 6>, StateAt<FlagS, 7>, StateAt<FlagO, 11>]>;
def : DebuggerView<!listconcat(!foreach(reg, [RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP,
                                              R8, R9, R10, R11, R12, R13, R14, R15],
                                        !cast<Shown>(ShownRegister<64, reg>)),
                               [ShownCounter<64>, ShownFlags])>;
