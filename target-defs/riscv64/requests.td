// What features, attributes and module flags may ask of this processor.

include "features.td"

defvar reservable = [5] # !range(7, 32);

defvar reserving =
    !foreach(i, reservable,
             !cast<Request>(ReservingRequest<["+reserve-x"#i],
                                             !cast<Register>(!toupper(integerNames[i]))>));

defvar requests = reserving # [
  HarmlessRequest<["+reserve-x2", "+reserve-x3", "+reserve-x4"], "they are never allocated">,
  RefusedRequest<["+reserve-x1", "+reserve-x6"], "calls and frames need this register">,
  RemovingRequest<["-f", "-d"], FPR>,
  HarmlessRequest<["target-abi=lp64d"], "it is the description's own">,
  EnablingRequest<["target-abi=lp64"], FollowsLP64>,
  RefusedRequest<["target-abi"], "the code follows LP64D or LP64">,
  RefusedRequest<["-i", "-64bit", "+32bit", "+e"], "the code is for RV64I">,
  RefusedRequest<["+tagged-globals"], "the addresses of variables have no tags">,
  HarmlessRequest<["riscv-isa"], "each function's features say the same">,
  HarmlessRequest<["SmallDataLimit"], "no code counts on a variable being near `gp`">];

// Linux keeps its current task, and so its canary, at `tp`.
def guard_in_thread : Intrinsic<"llvm.stackguard.tp", i64, [i64]> {
  let Means = (load (add TP, $a));
}
def : Pat<(guard_in_thread $a), (LD (ADD $a, TP), 0)>;
def InThread : GuardBase<"tls", "tp", guard_in_thread>;
