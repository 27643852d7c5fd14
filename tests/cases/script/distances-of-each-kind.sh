#!/usr/bin/env bash
# Distances in initialisers are right in objects and in assembly, and one that no relocation can express is refused.
set -euo pipefail

distance() { echo "i$1 trunc (i64 sub (i64 ptrtoint (ptr $2 to i64), i64 ptrtoint (ptr $3 to i64)) to i$1)"; }

cat > in.ll <<EOF
@early = global $(distance 32 @late @middle)
@middle = global [3 x i32] [i32 1, i32 2, i32 3]
@inner = alias i32, getelementptr (i8, ptr @middle, i32 4)
@late = global i32 4
@zeros = global i32 0
@one = private unnamed_addr constant [2 x i8] c"a\00", align 1
@two = private unnamed_addr constant [2 x i8] c"a\00", align 1
@strings = constant [2 x ptr] [ptr @one, ptr @two]

@backwards = constant $(distance 16 @inner @late)
@from_neighbour = global $(distance 32 @zeros @inner)
@of_code = constant $(distance 32 @g @f)
@of_strings = constant $(distance 8 @two @one)
@of_itself = constant $(distance 32 'getelementptr (i8, ptr @zeros, i32 3)' @zeros)
@table = constant [2 x i32] [i32 0, $(distance 32 @zeros @entry)]
@entry = alias i32, getelementptr (i8, ptr @table, i32 4)

define void @f() {
  ret void
}

define void @g() {
  ret void
}
EOF

cat > main.c <<'EOF'
extern char middle[], inner[], late[], zeros[], f[], g[], *strings[];
extern int early, from_neighbour, of_code, of_itself, entry[];
extern short backwards;
extern signed char of_strings;
#define IS(value, to, from) ((value) == (long)(to) - (long)(from))
int main(void) {
  return !(IS(early, late, middle) && IS(backwards, inner, late) && IS(from_neighbour, zeros, inner) &&
           IS(of_code, g, f) && IS(of_strings, strings[1], strings[0]) && of_itself == 3 && IS(*entry, zeros, entry));
}
EOF

for target in x86_64 aarch64 riscv64; do
  clang-22 --target=$target-linux-gnu -c main.c
  for output in in.o in.s; do
    "$TABLESMITH" compile in.ll --target $target --verify -o $output
    clang-22 --target=$target-linux-gnu -fuse-ld=lld -static main.o $output -o main
    qemu-$target ./main
  done
done

# The assembler and the linker make the same bytes of Hexagon's text as of its object.
for output in in.o in.s; do
  "$TABLESMITH" compile in.ll --target hexagon --verify -o $output
  if [ $output = in.s ]; then llvm-mc-22 -triple=hexagon -filetype=obj in.s -o in.o; fi
  ld.lld-22 in.o -e f -Ttext=0x10000 -Tdata=0x20000 -Tbss=0x30000 --section-start=.rodata=0x40000 -o linked
  llvm-objdump-22 -s -j .data -j .rodata linked > $output.bytes
done
cmp in.o.bytes in.s.bytes

cat > apart.ll <<EOF
@a = external global i32
@b = external global i32
@apart = global $(distance 32 @a @b)
EOF
"$TABLESMITH" compile apart.ll --target riscv64 -o apart.o
llvm-readelf-22 -r apart.o | tr -d '\n' | grep 'R_RISCV_ADD32 .* a + 0.*R_RISCV_SUB32 .* b + 0' > /dev/null
if "$TABLESMITH" compile apart.ll --target x86_64 -o apart.o 2> errors; then exit 1; fi
grep -q 'apart.ll:3:1' errors
