// The run-time ABI's helpers. The runtime has most of them under libgcc's names too.

// Each gives the quotient, and the remainder in the registers after that.
multiclass Divides<Operation quotient, Operation remainder, string u, string divide64> {
  defvar narrowBoth = "__aeabi_" # u # "idivmod";
  defvar wideBoth = "__aeabi_" # u # "ldivmod";
  def : LibraryCall<quotient, i32, i32, "__aeabi_" # u # "idiv">;
  def : Expand<(remainder i32:$a, $b), (trunc (lshr (i64 (libcall narrowBoth, $a, $b)), 32))>;
  def : LibraryMeaning<narrowBoth, i64, [i32, i32], (join (remainder $a, $b), (quotient $a, $b))>;
  def : Expand<(quotient i64:$a, $b), (trunc (i128 (libcall wideBoth, $a, $b)))>;
  def : Expand<(remainder i64:$a, $b), (trunc (lshr (i128 (libcall wideBoth, $a, $b)), 64))>;
  def : LibraryMeaning<wideBoth, i128, [i64, i64], (join (remainder $a, $b), (quotient $a, $b))>;
  def : AssemblyHelper<narrowBoth, [
    "push {r0, r1, r4, lr}", "bl __aeabi_" # u # "idiv", "pop {r1, r2}", "muls r2, r0, r2",
    "subs r1, r1, r2", "pop {r4, pc}"]>;
  def : AssemblyHelper<wideBoth, [
    "push {r0-r6, lr}", "bl " # divide64, "movs r4, r0", "movs r5, r1", "ldr r2, [sp, #8]",
    "ldr r3, [sp, #12]", "bl __aeabi_lmul", "pop {r2, r3}", "subs r2, r2, r0", "sbcs r3, r1",
    "movs r0, r4", "movs r1, r5", "add sp, #8", "pop {r4-r6, pc}"]>;
}
defm : Divides<sdiv, srem, "", "__divdi3">;
defm : Divides<udiv, urem, "u", "__udivdi3">;

// `muls` gives 32 bits, so the low words are multiplied by halves.
def : LibraryCall<mul, i64, i64, "__aeabi_lmul">;
def : AssemblyHelper<"__aeabi_lmul", [
  "push {r4, lr}", "muls r1, r2, r1", "muls r3, r0, r3", "adds r1, r1, r3",
  "lsrs r3, r0, #16", "lsrs r4, r2, #16", "muls r4, r3, r4", "adds r1, r1, r4",
  "lsrs r4, r2, #16", "uxth r0, r0", "uxth r2, r2", "muls r3, r2, r3", "muls r4, r0, r4",
  "muls r0, r2, r0"] # !listflatten(!foreach(middle, ["r3", "r4"], [
  "lsls r2, " # middle # ", #16", "lsrs " # middle # ", #16", "adds r0, r0, r2",
  "adcs r1, " # middle])) # ["pop {r4, pc}"]>;

multiclass ShiftsWide<Operation op, string name, string usual> {
  def : Expand<(op i64:$a, $n), (i64 (libcall name, $a, (i32 (trunc $n))))>;
  def : LibraryMeaning<name, i64, [i64, i32], (op $a, (zext $b))>;
  def : HelperName<name, usual>;
}
defm : ShiftsWide<shl, "__aeabi_llsl", "__ashldi3">;
defm : ShiftsWide<lshr, "__aeabi_llsr", "__lshrdi3">;
defm : ShiftsWide<ashr, "__aeabi_lasr", "__ashrdi3">;

// It gives 1 if what libgcc's function gives stands so to 0, and else 0.
multiclass Compares<Operation op, ValueType type, string name, string usual, string cc> {
  def : Expand<(op type:$a, $b), (icmp_ne (i32 (libcall name, $a, $b)), 0)>;
  def : LibraryMeaning<name, i32, [type, type], (zext (op $a, $b))>;
  def : AssemblyHelper<name, ["push {r4, lr}", "bl " # usual, "movs r1, r0", "movs r0, #1",
                              "cmp r1, #0", "b" # cc # " 1f", "movs r0, #0", "1: pop {r4, pc}"]>;
}
foreach float = [RuntimeType<f32, "f", "sf">, RuntimeType<f64, "d", "df">] in {
  defvar type = float.Type;
  defvar stem = "__aeabi_" # float.Letters;
  foreach op = [fadd, fsub, fmul, fdiv] in
    def : LibraryCall<op, type, type, stem # !substr(!cast<string>(op), 1)>;
  foreach cc = ["eq", "lt", "le", "gt", "ge"] in
    defm : Compares<!cast<Operation>("fcmp_o" # cc), type, stem # "cmp" # cc,
                    "__" # cc # float.MathSuffix # "2", cc>;
  defm : Compares<fcmp_uno, type, stem # "cmpun", "__unord" # float.MathSuffix # "2", "ne">;
  foreach whole = [RuntimeType<i32, "i">, RuntimeType<i64, "l">] in {
    def : LibraryCall<fptosi, whole.Type, type, stem # "2" # whole.Letters # "z">;
    def : LibraryCall<fptoui, whole.Type, type, stem # "2u" # whole.Letters # "z">;
    def : LibraryCall<sitofp, type, whole.Type, "__aeabi_" # whole.Letters # "2" # float.Letters>;
    def : LibraryCall<uitofp, type, whole.Type, "__aeabi_u" # whole.Letters # "2" # float.Letters>;
  }
  def : LibraryCall<fptrunc, f16, type, stem # "2h">;
}
def : LibraryCall<fpext, f32, f16, "__aeabi_h2f">;
def : LibraryCall<fpext, f64, f32, "__aeabi_f2d">;
def : LibraryCall<fptrunc, f32, f64, "__aeabi_d2f">;

// Only other compilers call these. The number says how the addresses are aligned.
foreach aligned = ["", "4", "8"] in {
  def : HelperName<"__aeabi_memcpy" # aligned, "memcpy">;
  def : HelperName<"__aeabi_memmove" # aligned, "memmove">;
  defvar fills = ["push {r4, lr}", "bl memset", "pop {r4, pc}"];
  def : AssemblyHelper<"__aeabi_memset" # aligned,
                       ["movs r3, r1", "movs r1, r2", "movs r2, r3"] # fills>;
  def : AssemblyHelper<"__aeabi_memclr" # aligned, ["movs r2, r1", "movs r1, #0"] # fills>;
}
// Their tables name these, and without an unwinder nothing calls them.
foreach number = 0...2 in def : AssemblyHelper<"__aeabi_unwind_cpp_pr" # number, ["udf #254"]>;
def : AssemblyHelper<"__aeabi_read_tp", ["ldr r0, =__thread_pointer", "ldr r0, [r0]", "bx lr",
                                         ".comm __thread_pointer, 4, 4"]>;
