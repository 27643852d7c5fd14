#!/usr/bin/env bash
# The sanitizers for addresses and for undefined behaviour each find the bugs planted here, and are silent without them.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${flags:-} ${bug:-}" >&2' ERR

cat > in.c <<'END'
#include <stdlib.h>
int table[4];
static int add(int x) { return x + 1; }
void *volatile pointer = add;
__attribute__((noinline)) int peek(int *array, int index) { return ((volatile int *)array)[index]; }
int main(int count, char **words) {
  char bug = count > 1 ? words[1][0] : 0;
  int local[4] = {0}, *heap = calloc(4, sizeof(int)), sum = 0;
  for (int n = 1; n < 3; n++) { int varying[n + count]; varying[0] = 0; sum += peek(varying, bug == 'v' ? n + count : 0); }
  if (bug == 'f') free(heap);
  sum += peek(table, bug == 'g' ? 4 : 3) + peek(local, bug == 's' ? 4 : 3) + peek(heap, 0);
  free(heap);
  sum += bug == 't' ? ((long (*)(long))pointer)(1) : ((int (*)(int))pointer)(1);
  volatile int large = bug == 'o' ? 0x7fffffff : 0;
  return large + sum != 2;
}
END
export ASAN_OPTIONS=detect_leaks=0:symbolize=0 UBSAN_OPTIONS=symbolize=0
# Builds with $flags, to an object or through text, and links with those that follow.
build() {
  "$TABLESMITH" cc --target=$target-linux-gnu -O1 $flags "$1" in.c -o "$2" 2> said
  [ ! -s said ]
  clang-22 --target=$target-linux-gnu -fuse-ld=lld -Wl,--gc-sections "${@:2}" -o program
  "${run[@]}" ./program 2> said
  [ ! -s said ]
}
finds() {
  bug=$1
  if (ulimit -c 0; "${run[@]}" ./program "$bug") 2> said; then false; fi
  grep "$2" said > /dev/null
}
target=x86_64; run=()
outlined="-fsanitize-address-outline-instrumentation -mllvm -asan-optimize-callbacks"
for way in "-c in.o" "-S in.s"; do
  flags=-fsanitize=address
  [ "$way" = "-c in.o" ] || flags="$flags $outlined"
  build $way -fsanitize=address
  finds g global-buffer-overflow
  finds s ' stack-buffer-overflow'
  finds v dynamic-stack-buffer-overflow
  finds f heap-use-after-free
  flags="-fsanitize=undefined -fno-sanitize-recover=all"
  build $way -fsanitize=undefined
  finds o 'signed integer overflow'
  finds t 'incorrect function type'
done
flags=-fsanitize=address
"$TABLESMITH" cc --target=x86_64-linux-gnu $flags -c in.c
llvm-readelf-22 -S in.o | grep ' asan_globals .* WALG ' > /dev/null

# Bitcode says the same of sections and of the types of functions.
clang-22 -O1 -fsanitize=address,function -fprofile-instr-generate -S -emit-llvm in.c
llvm-as-22 in.ll
"$TABLESMITH" compile in.ll -o text.o
"$TABLESMITH" compile in.bc -o bitcode.o
cmp text.o bitcode.o

# Traps need no runtime.
echo '#include <stdio.h>
#include <stdlib.h>
void stop(unsigned char kind) { fprintf(stderr, "kind %d\n", kind); exit(1); }' > stop.c
for target in x86_64 aarch64 riscv64; do
  run=(qemu-$target -L /usr/$target-linux-gnu)
  case $target in
    x86_64) trap_of_type='ud1l.*0x6(%eax)'; run=() ;;
    aarch64) trap_of_type='brk.*#0x5506' ;;
    riscv64) trap_of_type=unimp ;;
  esac
  flags="-fsanitize=undefined -fsanitize-trap=all"
  build -c in.o
  llvm-objdump-22 -d in.o | grep "$trap_of_type" > /dev/null
  for bug in o t; do
    status=0; (ulimit -c 0; "${run[@]}" ./program $bug) 2> /dev/null || status=$?
    [ $status = 132 ] || [ $status = 133 ]
  done
  flags="$flags -ftrap-function=stop"
  build -S in.s stop.c
  finds t 'kind 6'
done
