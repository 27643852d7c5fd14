#!/usr/bin/env bash
# With `-mbranch-protection=pac-ret` and its kin, return addresses are signed, checked on every way out, and still found
# by an unwinder. qemu enforces the signatures. `link` and `sim` take such objects.
set -euo pipefail
trap 'echo "line $LINENO fails for ${kind:-} ${object:-}" >&2' ERR

cat > in.cpp <<'END'
#include <unwind.h>
#define APART __attribute__((noinline))
extern "C" {
volatile int sum;
APART int leaf(int x) { return x + sum; }
APART int thrower(int x) { if (x > 2) throw x; return x; }
// Its frame is made late, and blocks with one and without follow each other.
APART int wrapped(int x) {
  if (__builtin_expect(x == 1, 1)) return sum;
  if (__builtin_expect(x == 9, 0)) { sum = thrower(x); return 3; }
  sum = thrower(x);
  return x & 1 ? leaf(x) : 2;
}
APART int jumps(int (*f)(int), int x) { sum = leaf(x); return f(x); }
APART int grows(int n) { volatile char *room = (char *)__builtin_alloca(n); room[0] = 1; return wrapped(n) + room[0]; }
APART void *caller() { sum = leaf(1); return __builtin_return_address(0); }
APART void smashes() { sum = leaf(1); ((void *volatile *)__builtin_frame_address(0))[1] = __builtin_return_address(0); }
static _Unwind_Reason_Code count(_Unwind_Context *, void *depth) { ++*(int *)depth; return _URC_NO_REASON; }
APART int depth(int more) { int found = 0; if (more) found = depth(more - 1); else _Unwind_Backtrace(count, &found); sum = 0; return found; }
}
int main(int count, char **) {
  // A signature has few bits, so one try might pass by chance. Each has another stack pointer.
  for (int n = 1; count > 1 && n < 9; n++) { *(volatile char *)__builtin_alloca(16 * n) = 0; smashes(); }
  int caught = 0;
  for (int x = 0; x < 10; x++) try { jumps(x & 2 ? wrapped : grows, x + 1); } catch (int) { caught++; }
  return caught != 8 || (unsigned long)caller() >> 48 || depth(3) != depth(0) + 3;
}
END
body() { llvm-objdump-22 -d --no-show-raw-insn --no-leading-addr --disassemble-symbols="$1" "$2" | sed '1,/>:$/d'; }
steps() { body "$1" "$2" | grep -o 'bti\|pac[a-z]*\|aut[a-z]*\|\bbr\b\|ret$' | xargs; }
run() { qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu ./program "$@"; }

for kind in pac-ret pac-ret+leaf+b-key standard; do
  flags=(--target=aarch64-linux-gnu -O2 -mbranch-protection=$kind)
  "$TABLESMITH" cc "${flags[@]}" -c in.cpp -o object.o 2> said
  [ ! -s said ]
  "$TABLESMITH" cc "${flags[@]}" -S in.cpp
  clang-22 "${flags[0]}" -c in.s -o text.o
  "$TABLESMITH" asm --target aarch64 in.s -o own.o
  for object in object.o text.o own.o; do
    clang++-22 "${flags[0]}" -fuse-ld=lld $object -o program
    run
    case $kind in
      pac-ret) expected="feature: PAC;ret;paciasp autiasp br" ;;
      standard) expected="feature: BTI, PAC, GCS;bti ret;paciasp autiasp br" ;;
      *) expected="feature: PAC;pacibsp autibsp ret;pacibsp autibsp br" ;;
    esac
    [ "$(llvm-readelf-22 -n $object | grep -o 'feature: .*');$(steps leaf $object);$(steps jumps $object)" = "$expected" ]
  done
  # The address that it puts back is the plain one.
  if (ulimit -c 0; run smash) 2> /dev/null; then false; fi
done
[ "$(body wrapped object.o | grep -n -m1 paciasp | cut -d: -f1)" -gt 2 ]

# A function that frees its arguments checks its return address before that. It cannot while it adds some.
words=$(printf 'i64, %.0s' {1..11})i64
cat > frees.ll <<END
define tailcc i32 @few(i32 %a) "sign-return-address"="all" { ret i32 %a }
define tailcc i32 @many($words) "sign-return-address"="all" { %r = musttail call tailcc i32 @few(i32 0) ret i32 %r }
define tailcc i32 @stays($words) "sign-return-address"="all" { ret i32 0 }
define i32 @main() "sign-return-address"="all" {
  %a = call tailcc i32 @many(${words//i64/i64 1})
  %b = call tailcc i32 @stays(${words//i64/i64 1})
  %c = or i32 %a, %b
  ret i32 %c
}
END
"$TABLESMITH" compile --target aarch64 frees.ll -o object.o
clang-22 --target=aarch64-linux-gnu -fuse-ld=lld object.o -o program
run
sed -i "1s/ret i32 %a/%r = musttail call tailcc i32 @stays(${words//i64/i64 1}) ret i32 %r/" frees.ll
if "$TABLESMITH" compile --target aarch64 frees.ll -o object.o 2> said; then false; fi
grep 'guards its return address' said > /dev/null

cat > alone.c <<'END'
__attribute__((noinline)) static int twice(int x) { return 2 * x; }
int (*volatile pointer)(int) = twice;
void _start(void) {
#ifdef __x86_64__
  __asm__ volatile("syscall" :: "a"(60), "D"(pointer(4) - 8));
#else
  __asm__ volatile("mov w0, %w0; mov x8, 93; svc 0" :: "r"(pointer(4) - 8));
#endif
}
END
for pair in aarch64:-mbranch-protection=standard x86_64:-fcf-protection; do
  kind=${pair#*:}
  "$TABLESMITH" cc --target="${pair%:*}-linux-gnu" -O2 "$kind" -fpatchable-function-entry=2,1 -c alone.c
  "$TABLESMITH" link --gc-sections alone.o -o program
  "$TABLESMITH" sim program
done
