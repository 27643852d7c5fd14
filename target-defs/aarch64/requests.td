// What features, attributes and module flags may ask of this processor.

defvar reservable = !listconcat(!range(1, 8), !range(9, 16), [18], !range(20, 29));

defvar reserving =
    !foreach(i, reservable,
             !cast<Request>(ReservingRequest<["+reserve-x"#i], !cast<Register>("X"#i)>));

defvar requests = reserving # [
  HarmlessRequest<["+reserve-lr-for-ra"], "the link register is never allocated">,
  RemovingRequest<["-fp-armv8", "-neon"], VR>,
  AligningRequest<["+strict-align"]>,
  HarmlessRequest<["target-abi=aapcs"], "it is the description's own">,
  HarmlessRequest<["target-abi=aapcs-soft"], "it comes only with `-fp-armv8`, which says the same">,
  RefusedRequest<["target-abi"], "the code follows AAPCS64">,
  WarnedRequest<["branch-protection-pauth-lr"],
                "return addresses are signed without the program counter">,
  WarnedRequest<["+fix-cortex-a53-835769"], "the code does not avoid this erratum">,
  RefusedRequest<!foreach(i, !range(8, 16) # [18], "+call-saved-x"#i),
                 "it changes what a call preserves">,
  RefusedRequest<["+tpidr-el1", "+tpidr-el2", "+tpidr-el3", "+tpidrro-el0"],
                 "the thread pointer is always TPIDR_EL0">,
  RefusedRequest<["+harden-sls-blr", "+harden-sls-retbr", "aarch64-jump-table-hardening"],
                 "the code is not hardened">,
  RefusedRequest<["+execute-only"], "sections are not marked as pure code">,
  RefusedRequest<["+tagged-globals"], "the addresses of variables have no tags">,
  RefusedRequest<["ptrauth-calls", "ptrauth-returns", "ptrauth-indirect-gotos", "ptrauth-elf-got",
                  "ptrauth-sign-personality", "aarch64-elf-pauthabi-platform"],
                 "pointers are not signed">,
  RefusedRequest<["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body",
                  "aarch64_pstate_sm_compatible", "aarch64_za_state_agnostic", "aarch64_new_za",
                  "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za",
                  "aarch64_new_zt0", "aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0",
                  "aarch64_preserves_zt0"], "the state of SME is not kept">];

// Linux keeps its current task, and so its canary, at SP_EL0.
def CurrentTask : State<64>;
def MRSsp_el0 : Instruction<(outs GPR:$rd), (ins), "mrs\t$rd, SP_EL0", [Rd<0xd5384100>]>,
                Gives<(seq CurrentTask)>;
def guard_in_task : Intrinsic<"llvm.stackguard.sp_el0", i64, [i64]> {
  let Means = (load (add CurrentTask, $a));
}
def : Pat<(guard_in_task $a), (LDRX (Address64 (ADDXrr (MRSsp_el0), $a), 0, ?, ?))>;
def InTask : GuardBase<"sysreg", "sp_el0", guard_in_task>;
