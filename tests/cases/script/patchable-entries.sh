#!/usr/bin/env bash
# `-fpatchable-function-entry=N,M` puts the no-ops where clang does, and lists them in a section that goes with the code.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${flags:-} ${object:-}" >&2' ERR

cat > in.c <<'END'
int unused(int x) { return x * 5; }
__attribute__((weak)) int kept(int x) { return x + 1; }
__attribute__((patchable_function_entry(0))) int exempt(int x) { return x + 2; }
END
cat > driver.c <<'END'
#include <stdio.h>
extern unsigned char *__start___patchable_function_entries[], *__stop___patchable_function_entries[];
int kept(int), exempt(int);
int main(void) {
  unsigned char **entry = __start___patchable_function_entries;
  printf("%td %td ", __stop___patchable_function_entries - entry, *entry - (unsigned char *)kept);
  for (int n = 0; n < BYTES; n++) printf("%02x", entry[0][n]);
  return kept(1) + exempt(1) - 5;
}
END
for target in x86_64 aarch64 riscv64; do
  run=(qemu-$target -L /usr/$target-linux-gnu)
  # The flags for pads, the size of a no-op, and the bytes of three.
  case $target in
    x86_64) pad=-fcf-protection; size=1; three=0f1f00; run=() ;;
    aarch64) pad=-mbranch-protection=bti; size=4; three=1f2003d51f2003d51f2003d5 ;;
    riscv64) pad=; size=2; three=010001000100 ;;
  esac
  clang-22 --target=$target-linux-gnu -DBYTES=$((3 * size)) -c driver.c
  shown() {
    clang-22 --target=$target-linux-gnu -fuse-ld=lld -Wl,--gc-sections driver.o "$1" -o program
    "${run[@]}" ./program
  }
  for flags in "-fpatchable-function-entry=3 $pad" -fpatchable-function-entry=5,3; do
    case $flags in
      *5,3) expected="1 -$((3 * size)) ${three/0f1f00/909090}" ;;
      *) expected="1 $((${#pad} ? 4 : 0)) $three" ;;
    esac
    common=(--target=$target-linux-gnu -O2 -ffunction-sections $flags in.c)
    clang-22 "${common[@]}" -c -o theirs.o
    "$TABLESMITH" cc "${common[@]}" -c -o object.o
    "$TABLESMITH" cc "${common[@]}" -S
    clang-22 --target=$target-linux-gnu -c in.s -o text.o
    "$TABLESMITH" asm --target $target in.s -o own.o
    for object in theirs.o object.o text.o own.o; do
      [ "$(shown $object)" = "$expected" ]
      [ "$(llvm-readelf-22 -S $object | grep -c ' __patchable_function_entries .* WAL ')" = 2 ]
    done
  done
done
"$TABLESMITH" cc --target=x86_64-linux-gnu -fpatchable-function-entry=2,0,mine -S in.c
grep 'section.mine,"awo"' in.s > /dev/null
