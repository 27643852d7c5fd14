#!/usr/bin/env bash
# With `-fcf-protection` and `-mbranch-protection`, every place that an indirect call or jump reaches has a landing pad.
# qemu enforces that on AArch64. On x86-64 the driver steps through the code, and looks where each such branch lands.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${object:-}" >&2' ERR

cat > in.cpp <<'END'
#include <setjmp.h>
#define APART __attribute__((noinline))
extern "C" {
volatile int sum;
static jmp_buf back;
APART static int only_called(int x) { return sum += x; }
APART static int taken_in_code(int x) { return x + 1; }
APART static int taken_in_data(int x) { return x + 2; }
int (*volatile pointer)(int) = taken_in_data;
APART int by_tail_call(int x) { return pointer(x); }
APART int by_table(int x) {
  switch (x) {
    case 0: only_called(1); break;
    case 1: sum = sum * 3; [[fallthrough]];
    case 2: only_called(sum); return 7;
    case 3: sum = sum ^ 5; break;
    case 4: return only_called(9) + 1;
    case 6: sum = sum - 2;
  }
  return 0;
}
APART int by_address(int x) {
  static void *const labels[] = {&&again, &&done};
again:
  sum = sum + x--;
  goto *labels[x == 0];
done:
  return x;
}
APART static void leave(int how) { if (how) throw how; longjmp(back, 1); }
APART int returns_twice() { if (setjmp(back)) return 1; leave(0); return 0; }
APART int catches() { try { leave(5); } catch (int thrown) { return thrown; } return 0; }
int all() {
  int total = by_tail_call(1);
  pointer = taken_in_code;
  total += pointer(1);
  for (int x = 0; x < 8; x++) total += by_table(x);
  return total + by_address(3) + returns_twice() + catches() + sum;
}
}
END
cat > driver.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int all(void);
#ifdef __x86_64__
static unsigned char *start, *end, *last;
static void stepped(int signal, siginfo_t *info, void *context) {
  unsigned char *now = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  unsigned char *opcode = last ? last + (*last >> 4 == 4) : now;
  int is_indirect = last && opcode[0] == 0xff && ((opcode[1] & 0x38) == 0x10 || (opcode[1] & 0x38) == 0x20);
  if (is_indirect && now >= start && now < end && memcmp(now, "\xf3\x0f\x1e\xfa", 4)) _exit(132);
  last = now;
}
#endif
int main(void) {
  printf("%d\n", all());
#ifdef __x86_64__
  // Its symbols are bound by now, which would take long to step through.
  struct dl_find_object found;
  _dl_find_object(dlsym(RTLD_DEFAULT, "all"), &found);
  start = found.dlfo_map_start, end = found.dlfo_map_end;
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = stepped, .sa_flags = SA_SIGINFO}, 0);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 0x100);
  all();
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~0x100);
#endif
}
END
body() { llvm-objdump-22 -d --no-show-raw-insn --no-leading-addr --disassemble-symbols="$1" "$2" | sed '1,/>:$/d'; }

# Each place in .text that data or an address in code refers to starts with `endbr64`.
cat > relocations.py <<'END'
import re, subprocess, sys
def objdump(*flags: str) -> str:
    return subprocess.run(["llvm-objdump-22", *flags, sys.argv[1]], capture_output=True, text=True, check=True).stdout
code = dict((int(at, 16), text) for at, text in re.findall(r"^ *(\w+):\s+(\w+)", objdump("-d", "--no-show-raw-insn"), re.M))
symbols = dict((name, int(at, 16)) for at, name in re.findall(r"^(\w+) .* \.text\t\w+ (\S+)$", objdump("-t"), re.M))
checked = 0
for section, table in re.findall(r"FOR \[(\.rodata|\.data[\w.]*)\]:\n.*\n((?:.+\n)+)", objdump("-r")):
    for at, kind, name, addend in re.findall(r"(\w+) (\w+) +([^\s+]+)(\S*)", table):
        if name in symbols:
            # The one jump table starts its section, and its entries count from there.
            place = symbols[name] + int(addend or "0", 16) - (int(at, 16) if kind.endswith("PC32") else 0)
            assert code[place] == "endbr64", f"{section}+{at} leads to {code[place]}"
            checked += 1
assert checked >= 10, checked
END

for target in x86_64 aarch64; do
  case $target in
    x86_64) flag=-fcf-protection; pad=endbr64; note='IBT, SHSTK'; force=force-ibt; run=() ;;
    aarch64) flag=-mbranch-protection=bti; pad='bti.c'; note='feature: BTI$'; force=force-bti
             run=(qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu) ;;
  esac
  flags=(--target=$target-linux-gnu -O2 -fPIC)
  library() { clang++-22 "${flags[@]}" -fuse-ld=lld -shared -nostartfiles -Wl,-z,now "$@" -o libin.so; }
  "$TABLESMITH" cc "${flags[@]}" -c in.cpp -o bare.o
  "$TABLESMITH" cc "${flags[@]}" $flag -c in.cpp -o object.o 2> said
  [ ! -s said ]
  "$TABLESMITH" cc "${flags[@]}" $flag -S in.cpp
  clang-22 "${flags[0]}" -c in.s -o text.o
  library bare.o -Wl,-z,$force 2> /dev/null
  clang-22 "${flags[@]}" -fuse-ld=lld driver.c libin.so -Wl,-rpath,"$PWD",-z,now -o program
  status=0; (ulimit -c 0; "${run[@]}" ./program) > /dev/null 2>&1 || status=$?
  [ $status = 132 ]
  for object in object.o text.o; do
    llvm-readelf-22 -n $object | grep "$note" > /dev/null
    library $object
    [ "$("${run[@]}" ./program)" = 66 ]
    body _ZL13taken_in_codei $object | sed -n 1p | grep "$pad" > /dev/null
    [ -z "$(body _ZL11only_calledi $object | grep "$pad")" ]
    [ $target != x86_64 ] || python3 relocations.py $object
  done
done
body by_tail_call object.o | grep 'br.x16' > /dev/null

target=x86_64
cat > unchecked.c <<'END'
__attribute__((nocf_check)) int bare(void) { return 3; }
int (*volatile chosen)(void) __attribute__((nocf_check)) = bare;
__attribute__((noinline)) int jumps(void) { return chosen(); }
int main(void) { return chosen() + jumps() - 6; }
END
"$TABLESMITH" cc --target=x86_64-linux-gnu -O2 -fcf-protection=branch -S unchecked.c
"$TABLESMITH" asm --target x86_64 unchecked.s -o text.o
"$TABLESMITH" cc --target=x86_64-linux-gnu -O2 -fcf-protection=branch -c unchecked.c -o object.o
for object in object.o text.o; do
  [ -z "$(body bare $object | grep endbr64)" ]
  [ "$(llvm-objdump-22 -d $object | grep -o '3e ff ..' | xargs)" = '3e ff e0 3e ff d0' ]
  llvm-readelf-22 -n $object | grep 'feature: IBT$' > /dev/null
  clang-22 $object -o program && ./program
done

# No emulator here checks these, but a pad is a hint and so the code runs.
target=riscv64
flags=(--target=riscv64-linux-gnu -O2 -menable-experimental-extensions -march=rv64gc_zicfilp1p0_zicfiss1p0)
"$TABLESMITH" cc "${flags[@]}" -fcf-protection=branch -mcf-branch-label-scheme=unlabeled -c in.cpp -o object.o
clang-22 "${flags[0]}" -c driver.c
clang++-22 "${flags[0]}" -fuse-ld=lld driver.o object.o -o program
[ "$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./program)" = 66 ]
llvm-objdump-22 -d object.o | grep ': 00000017 ' > pads
[ "$(wc -l < pads)" -ge 20 ]
[ -z "$(grep -v '[048c]: ' pads)" ]
"$TABLESMITH" cc "${flags[@]}" -fcf-protection=return -c in.cpp -o object.o
llvm-readelf-22 -n object.o | grep 'feature: ZICFISS$' > /dev/null
llvm-objdump-22 -d --mattr=+experimental-zicfiss object.o | sed -n '/<all>:/,/ret$/p' | grep -o 'ssp[a-z]*\|ret$' > steps
[ "$(xargs < steps)" = "sspush sspopchk ret" ]
