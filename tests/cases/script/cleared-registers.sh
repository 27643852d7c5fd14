#!/usr/bin/env bash
# Each kind of `-fzero-call-used-regs` leaves zero in the registers that it names, and results and arguments alone.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${kind:-}" >&2' ERR

cat > in.c <<'END'
// It has an argument and a temporary in each bank of registers, and leaves others of both kinds untouched.
#ifdef __x86_64__
#define DIRTY "r10", "xmm9"
#else
#define DIRTY "x10", "v17"
#endif
long probe(long a, long b, double c, double d) { __asm__ volatile("nop" :: "r"(b), FLOAT(d) : DIRTY); return a; }
struct pair { long a, b; } pair(long a) { return (struct pair){a, a + 1}; }
long double wide(long double a) { return a * 2; }
double jumps(double (*f)(long, double), long a, double b) { return f(a + 1, b); }
END
cat > driver.c <<'END'
#include <stdio.h>
struct pair { long a, b; } pair(long);
long double wide(long double);
double jumps(double (*)(long, double), long, double);
static double sum(long a, double b) { return a + b; }
// Of each bank: a used argument, an unused one, a used temporary and an unused one.
#ifdef __x86_64__
#define EACH(X) X(0, rsi) X(1, r8) X(2, r10) X(3, r11) X(4, xmm1) X(5, xmm5) X(6, xmm9) X(7, xmm12)
#define SET(n, reg) "movq (%%rbx), %%" #reg "\n"
#define GET(n, reg) "movq %%" #reg ", 8*" #n "(%%rbx)\n"
#define CALL "call probe\n"
#define BASE "rbx"
#define OTHERS "rax", "rcx", "rdx", "rdi", "r9"
#else
#define EACH(X) X(0, x1) X(1, x5) X(2, x10) X(3, x12) X(4, d1) X(5, d5) X(6, d17) X(7, d20)
#define SET(n, reg) "ldr " #reg ", [x19]\n"
#define GET(n, reg) "str " #reg ", [x19, 8*" #n "]\n"
#define CALL "bl probe\n"
#define BASE "x19"
#define OTHERS "x0", "x30"
#endif
#define NAME(n, reg) #reg,
int main(void) {
  static long found[8] = {1};
  register long *base __asm__(BASE) = found;
  __asm__ volatile(EACH(SET) CALL EACH(GET) :: "r"(base) : EACH(NAME) OTHERS, "memory");
  for (int n = 0; n < 8; n++) putchar(found[n] ? '-' : '0');
  return pair(4).a != 4 || pair(4).b != 5 || wide(wide(3)) != 12 || jumps(sum, 1, 0.5) != 2.5;
}
END
for target in x86_64 aarch64; do
  case $target in
    x86_64) flags=(--target=x86_64-linux-gnu '-DFLOAT="x"' -fcf-protection); run=() ;;
    aarch64) flags=(--target=aarch64-linux-gnu '-DFLOAT="w"' -mbranch-protection=standard)
             run=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
  esac
  clang-22 "${flags[0]}" -c driver.c
  for pair in skip:-------- used-gpr-arg:0------- used-gpr:0-0----- used-arg:0---0--- used:0-0-0-0- \
      all-gpr-arg:00------ all-gpr:0000---- all-arg:00--00-- all:00000000; do
    kind=${pair%:*}
    "$TABLESMITH" cc "${flags[@]}" -O2 -fzero-call-used-regs=$kind -c in.c
    clang-22 "${flags[0]}" -fuse-ld=lld driver.o in.o -o program
    found=$("${run[@]}" ./program)
    # On x86-64, r10 is the argument for a static chain.
    [[ $target$kind != x86_64*arg ]] || found=${found:0:2}-${found:3}
    [ "$found" = "${pair#*:}" ]
  done
done
"$TABLESMITH" cc --target=x86_64-linux-gnu '-DFLOAT="x"' -O2 -fzero-call-used-regs=all -S in.c
[ "$(sed -n '/^wide:/,/retq/p' in.s | grep -c fldz) $(sed -n '/^pair:/,/retq/p' in.s | grep -c fldz)" = "7 8" ]
# Only the longer encoding clears the upper half of a register.
"$TABLESMITH" cc --target=x86_64-linux-gnu '-DFLOAT="x"' -O2 -march=x86-64-v3 -fzero-call-used-regs=all -S in.c
[ "$(sed -n '/^pair:/,/retq/p' in.s | grep -c 'vxorps\|vpxor')" = 16 ]
