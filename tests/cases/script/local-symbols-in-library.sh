#!/usr/bin/env bash
# In a shared library `dso_local` leads to its own definitions, and `dso_local_equivalent` to whichever function wins.
set -euo pipefail

distance() { echo "i32 trunc (i64 sub (i64 ptrtoint (ptr $1 to i64), i64 ptrtoint (ptr @table to i64)) to i32)"; }

cat > library.ll <<EOF
\$shared = comdat any
@variable = dso_local global [2 x i32] [i32 1, i32 2]
@second = dso_local alias i32, getelementptr (i8, ptr @variable, i32 4)
@shared = linkonce_odr dso_local global i32 4, comdat
@own = dso_local thread_local global i32 8
@pointer = dso_local global ptr @variable
@table = dso_local constant [4 x i32] [$(distance 'dso_local_equivalent @outside'),
  $(distance 'dso_local_equivalent @open'), $(distance 'dso_local_equivalent @closed'), $(distance 'no_cfi @closed')]

declare i32 @outside(i32)

define i32 @open(i32 %x) {
  ret i32 0
}

define dso_local i32 @closed(i32 %x) {
  ret i32 16
}

define dso_local i32 @sum() {
  %a = load volatile i32, ptr @variable
  %b = load volatile i32, ptr @second
  %c = load volatile i32, ptr @shared
  %d = load volatile i32, ptr @own
  %e = call i32 @closed(i32 0)
  %pointer = load volatile ptr, ptr @pointer
  %f = load volatile i32, ptr %pointer
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %all = add i32 %abcd, %ef
  ret i32 %all
}

define i32 @dispatch(i32 %index, i32 %x) {
  %entry = getelementptr i32, ptr @table, i32 %index
  %distance = load i32, ptr %entry
  %function = getelementptr i8, ptr @table, i32 %distance
  %result = call i32 %function(i32 %x)
  ret i32 %result
}
EOF

cat > main.c <<'EOF'
int variable[2], second, sum(void), dispatch(int, int);
__thread int own;
int outside(int x) { return x + 1; }
int open(int x) { return x + 2; }
int closed(int x) { return 0; }
int main(void) {
  return sum() != 32 || dispatch(0, 5) != 6 || dispatch(1, 5) != 7 || dispatch(2, 5) != 16 || dispatch(3, 5) != 16;
}
EOF

for target in x86_64 aarch64 riscv64 hexagon; do
  for output in library.o library.s; do
    "$TABLESMITH" compile library.ll --target $target --verify -o $output
    if [ $output = library.s ]; then clang-22 --target=$target-linux-gnu -c library.s; fi
    ld.lld-22 -shared library.o -o library.so
    # Hexagon has no loader here.
    if [ $target = hexagon ]; then continue; fi
    clang-22 --target=$target-linux-gnu -fuse-ld=lld -w main.c ./library.so -o main
    if [ $target = "$(uname -m)" ]; then
      ./main
      if [ $output = library.s ]; then as --no-warn library.s -o library.o; fi
      ld.bfd -shared library.o -o library.so
      ./main
    else
      qemu-$target -L /usr/$target-linux-gnu ./main
    fi
  done
done
