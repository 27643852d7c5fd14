#!/usr/bin/env bash
# Without the registers of floats, or under an ABI that has none, floats are passed and computed as clang's code does.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > both.c <<'EOF'
#include <stdarg.h>
#define PASTE(side, name) side##name
#define NAMED(side, name) PASTE(side, name)
#define OWN(name) NAMED(SIDE, name)
struct pair { float a, b; };
double OWN(_mix)(int n, float f, long l, double d, struct pair p, double e, double g, double h, double i, float j) {
  double sum = f * p.a - p.b / j + (d < e ? g : -h) * l + __builtin_fabs(i) + (unsigned)d + (float)e;
  return sum != sum || f >= n ? -sum : sum;
}
struct pair OWN(_swap)(struct pair p) { return (struct pair){p.b + 1, p.a}; }
double OWN(_sum)(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count--) sum = sum * 2 + va_arg(list, double) + va_arg(list, int);
  return sum;
}
double OWN(_across)(double (*f)(int, ...), double x, long double *wide) {
  *wide = *wide + x;
  return x * f(5, 1.5, 1, x, 2, x * x, 3, 4.0, 4, 5.0, 5) + x;
}
EOF
cat > main.c <<'EOF'
#define SIDE their
#include "both.c"
typeof(their_mix) our_mix;  typeof(their_swap) our_swap;  typeof(their_sum) our_sum;  typeof(their_across) our_across;
static int differs(double x) {
  struct pair p = {1.25f, -3}, q = our_swap(p);
  long double a = 3, b = 3;
  return q.a != -2 || q.b != 1.25f
      || our_mix(2, x, -7, x * x, p, 4.5, 6, 7, -8, 9) != their_mix(2, x, -7, x * x, p, 4.5, 6, 7, -8, 9)
      || our_across(their_sum, x, &a) != their_across(our_sum, x, &b) || __builtin_memcmp(&a, &b, sizeof a);
}
int memcmp(const void *a, const void *b, unsigned long size) {
  while (size--) if (((const char *)a)[size] != ((const char *)b)[size]) return 1;
  return 0;
}
void _start(void) {
  long status = 0;
  for (volatile int i = -3; i < 4; i++) status |= differs(i * 1.3);
#ifdef __riscv
  asm volatile("mv a0, %0\n li a7, 93\n ecall" : : "r"(status) : "a0");
#else
  asm volatile("mov x0, %0\n mov x8, 93\n svc 0" : : "r"(status) : "x0");
#endif
}
EOF
# The library's helpers, which take bits in general registers. The one for quads need only depend on its operands.
cat > helpers.c <<'EOF'
typedef unsigned long df;  typedef unsigned sf;  typedef unsigned __int128 tf;
#define CAST(to, x) ((union { typeof(x) from; to value; }){x}.value)
#define FAMILY(m, T) \
  m __add##m##3(m a, m b) { return CAST(m, CAST(T, a) + CAST(T, b)); } \
  m __sub##m##3(m a, m b) { return CAST(m, CAST(T, a) - CAST(T, b)); } \
  m __mul##m##3(m a, m b) { return CAST(m, CAST(T, a) * CAST(T, b)); } \
  m __div##m##3(m a, m b) { return CAST(m, CAST(T, a) / CAST(T, b)); } \
  long __unord##m##2(m a, m b) { return __builtin_isunordered(CAST(T, a), CAST(T, b)); } \
  long __le##m##2(m a, m b) { return CAST(T, a) < CAST(T, b) ? -1 : CAST(T, a) != CAST(T, b); } \
  long __ge##m##2(m a, m b) { return -__le##m##2(b, a); } \
  long __lt##m##2(m a, m b) { return __le##m##2(a, b); } \
  long __gt##m##2(m a, m b) { return __ge##m##2(a, b); } \
  long __eq##m##2(m a, m b) { return __le##m##2(a, b); } \
  long __ne##m##2(m a, m b) { return __le##m##2(a, b); } \
  m __floatsi##m(int a) { return CAST(m, (T)a); } \
  m __floatdi##m(long a) { return CAST(m, (T)a); } \
  m __floatunsi##m(unsigned a) { return CAST(m, (T)a); } \
  unsigned __fixuns##m##si(m a) { return CAST(T, a); }
FAMILY(sf, float) FAMILY(df, double)
df __extendsfdf2(sf a) { return CAST(df, (double)CAST(float, a)); }
sf __truncdfsf2(df a) { return CAST(sf, (float)CAST(double, a)); }
tf __extenddftf2(df a) { return (tf)a << 60; }
tf __addtf3(tf a, tf b) { return a + b; }
EOF

# The processor, the flags of the helpers, those of the two sides, and the registers that ours must not name.
try() {
  local common=(--target=$1-linux-gnu -O2 -ffp-contract=off -ffreestanding -fno-stack-protector -w -c)
  clang-22 "${common[@]}" $2 helpers.c
  clang-22 "${common[@]}" $3 main.c
  for level in -O0 -O2; do
    "$TABLESMITH" cc --verify "${common[@]}" $3 $level -DSIDE=our both.c -o our.o
    if [ -n "${4-}" ] && llvm-objdump-22 -d --no-show-raw-insn --no-leading-addr our.o | grep -E "$4|<unknown>" >&2; then
      fail "$3 $level uses these"
    fi
    "$TABLESMITH" link our.o main.o helpers.o -o program
    qemu-$1 program || fail "$3 $level differs"
  done
}
try riscv64 '-march=rv64gc -mabi=lp64' '-march=rv64imac -mabi=lp64' '\bf[tsa][0-9]+\b'
try riscv64 '-march=rv64gc -mabi=lp64' '-march=rv64gc -mabi=lp64'
try aarch64 '' '-mgeneral-regs-only -mabi=aapcs-soft' '[[:space:]][bhsdqv][0-9]+[,.]'
