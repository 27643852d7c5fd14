#!/usr/bin/env bash
# The compiler's own calls reach the library, past an internal symbol of the same name. One that is listed as used is
# meant to stand for the library's.
set -euo pipefail

cat > main.ll <<'EOF'
@from = global [4096 x i8] zeroinitializer
@to = global [4096 x i8] zeroinitializer
@size = global i64 4096
@fmod = internal global double 7.0

define internal i32 @memcpy(i32 %x) {
  %twice = shl i32 %x, 1
  ret i32 %twice
}

define i32 @main() {
  store i8 20, ptr @from
  %size = load volatile i64, ptr @size
  call void @llvm.memcpy(ptr @to, ptr @from, i64 %size, i1 false)
  %byte = load volatile i8, ptr @to
  %copied = zext i8 %byte to i32
  %twice = call i32 @memcpy(i32 %copied)
  %float = sitofp i32 %twice to double
  %divisor = load volatile double, ptr @fmod
  %rest = frem double %float, %divisor
  %status = fptosi double %rest to i32
  ret i32 %status
}
EOF
{ cat main.ll; echo '@llvm.compiler.used = appending global [1 x ptr] [ptr @memcpy]'; } > used.ll

expect() {
  local wanted=$1 status=0
  shift
  "$@" || status=$?
  [ $status = "$wanted" ] || { echo "$* gives $status, not $wanted" >&2; exit 1; }
}

for case in main:5 used:0; do
  for output in out.o out.s; do
    "$TABLESMITH" compile --verify "${case%:*}.ll" -o $output
    clang-22 $output -lm -o program
    expect "${case#*:}" ./program
  done
  expect "${case#*:}" "$TABLESMITH" run "${case%:*}.ll"
done
