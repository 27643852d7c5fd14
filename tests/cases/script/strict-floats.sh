#!/usr/bin/env bash
# Constrained floats give the results and the exceptions that clang's code gives, in each rounding mode.
set -euo pipefail

cat > strict.c <<'EOF'
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

typedef float pair __attribute__((vector_size(8)));
static const double values[] = {0, -0.0, 1, -3, 0.1, 2.5, 1e19, 1e-320, 1e308, INFINITY, NAN, __builtin_nans("")};
static const unsigned long counts[] = {0, 1, 0x20000000000001, 0x8000000000000000, 0x8000000000000401, -1};

static void show(const char *what, double value) {
  int raised = fetestexcept(FE_ALL_EXCEPT);
  printf("%s %a %x\n", what, __builtin_isnan(value) ? 0 : value, raised);
}
#define SHOW(value) (feclearexcept(FE_ALL_EXCEPT), show(#value, (value)))

__attribute__((noinline)) static void both(double a, double b) {
  SHOW(a + b), SHOW(a - b), SHOW(a * b), SHOW(a / b), SHOW(__builtin_fma(a, b, a));
  SHOW(a == b), SHOW(a != b), SHOW(a < b), SHOW(a >= b), SHOW(isless(a, b)), SHOW(isgreaterequal(a, b));
  SHOW(((void)(a / b), 0));
  // The comparison must not be made again where its result is used.
  int is_less = a < b;
  SHOW(is_less ? 2 : 3);
}

__attribute__((noinline)) static void one(double a) {
  SHOW((float)a), SHOW(__builtin_sqrt(a)), SHOW(__builtin_rint(a)), SHOW(__builtin_nearbyint(a));
  SHOW((double)((long double)a * a));
  if (isgreaterequal(a, 0) && isless(a, 1.8e19)) SHOW((unsigned long)a >> 11);
  if (isless(fabs(a), 1e9)) SHOW((int)a), SHOW(__builtin_lrint(a));
}

// The lanes that a register has to spare would divide 0 by 0.
__attribute__((noinline)) static void lanes(pair a, pair b) { SHOW((a / b)[1]); }

int main(void) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    if (FLT_ROUNDS != mode) return 1;
    for (int i = 0; i < 12; i++) {
      one(values[i]);
      for (int j = 0; j < 12; j++) both(values[i], values[j]);
    }
    for (int i = 0; i < 6; i++) SHOW((double)counts[i]), SHOW((float)counts[i]), SHOW((double)(long)counts[i]);
    lanes((pair){1, 1}, (pair){2, mode + 1});
  }
}
EOF

for target in x86_64 aarch64 riscv64; do
  flags=(--target=$target-linux-gnu -O1 -ffp-model=strict -fno-math-errno -static -fuse-ld=lld -w strict.c -lm)
  clang-22 "${flags[@]}" -S -emit-llvm -o strict.ll 2> /dev/null
  grep -q constrained.fcmps strict.ll
  clang-22 "${flags[@]}" -o theirs
  "$TABLESMITH" cc --verify "${flags[@]}" -o ours
  run=$([ $target = "$(uname -m)" ] || echo qemu-$target)
  $run ./theirs > theirs.txt
  $run ./ours > ours.txt
  diff theirs.txt ours.txt
done
