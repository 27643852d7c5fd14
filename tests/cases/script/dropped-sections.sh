#!/usr/bin/env bash
# With a section for each function and variable, the linker drops all that is unused, whatever tables it has.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > in.c <<'EOF'
#define CASE(n) case n: step(); cell = n * 7;
#define BODY { int held __attribute__((cleanup(release))); switch (cell) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) } }
volatile int cell;
void (*volatile step)(void);
static void release(int *held) { cell = 9; }
int spare_zero, spare_one = 1, *const spare_address = &spare_one;
const int spare_constant = 2, cst8 = 3;
__thread int spare_local = 4;
void spare(void) BODY
void _start(void) BODY
double scaled(double x) { return x * 1.234567; }
void __gcc_personality_v0(void) {}
void _Unwind_Resume(void) {}
EOF

check() {
  ld.lld-22 --gc-sections "$1" -o program
  llvm-nm-22 program > symbols
  grep -q ' cell$' symbols || fail "$target: $1 has lost a variable"
  if grep spare symbols >&2; then fail "$target: $1 keeps what is unused"; fi
}

for target in x86_64-linux-gnu aarch64-linux-gnu riscv64-linux-gnu hexagon-linux-musl; do
  flags=(--target=$target -O2 -g -fexceptions)
  clang-22 "${flags[@]}" -S -emit-llvm in.c
  "$TABLESMITH" compile --verify -function-sections --data-sections in.ll -o named.o
  "$TABLESMITH" compile --function-sections -data-sections=1 in.ll -o named.s
  flags+=(-ffunction-sections -fdata-sections -fno-unique-section-names)
  "$TABLESMITH" cc "${flags[@]}" -c in.c -o plain.o
  "$TABLESMITH" cc "${flags[@]}" -S in.c -o plain.s
  for kind in named plain; do
    clang-22 --target=$target -c $kind.s -o $kind-text.o
    check $kind.o
    check $kind-text.o
  done
  llvm-readelf-22 -SW named.o > named
  for name in .text.spare .rodata.spare .gcc_except_table.spare .bss.spare_zero .data.spare_one .tdata.spare_local; do
    grep -qF " $name " named || fail "$target: there is no $name"
  done
  llvm-readelf-22 -SW plain.o > plain
  if grep spare plain >&2; then fail "$target: a section has a symbol's name"; fi
done
