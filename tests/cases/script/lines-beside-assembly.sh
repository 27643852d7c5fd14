#!/usr/bin/env bash
# Line tables are right after inline assembly, whose size the compiler does not know.
set -euo pipefail

cat > in.c <<'END'
int first(void) {
  asm volatile(".rept 300\n nop\n .endr");
  asm volatile("after: nop");
  return 0;
}
int main(void) {
  asm volatile("later: nop");
  return first();
}
END
for target in x86_64-linux-gnu riscv64-linux-gnu; do
  "$TABLESMITH" cc --target $target -g -O0 -c in.c -o object.o
  "$TABLESMITH" cc --target $target -g -O0 -S in.c
  clang-22 --target=$target -c in.s -o text.o
  for object in object.o text.o; do
    clang-22 --target=$target -fuse-ld=lld $object -o program
    llvm-dwarfdump-22 --verify --quiet program
    for expected in "after first 3" "later main 7"; do
      read -r label function line <<< "$expected"
      address=$(llvm-nm-22 program | awk -v label="$label" '$3 == label { print "0x" $1 }')
      found=$(llvm-dwarfdump-22 --lookup="$address" program)
      grep -qF "(\"$function\")" <<< "$found" && grep -qF "in.c', line $line, column 3" <<< "$found" ||
        { echo "$target, $object, $label: $found" >&2; exit 1; }
    done
  done
done
