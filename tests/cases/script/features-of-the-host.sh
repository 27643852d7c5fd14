#!/usr/bin/env bash
# `run` uses the features of the machine, unless an option or the function names others.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

# The status is bits 8 to 11 of 255 * 255. The argument is the function's attributes.
program() {
  cat > in.ll <<EOF
define i32 @main() $1 {
  %slot = alloca <8 x i32>
  store volatile <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 255>, ptr %slot
  %lanes = load volatile <8 x i32>, ptr %slot
  %squares = mul <8 x i32> %lanes, %lanes
  %last = extractelement <8 x i32> %squares, i32 7
  %bits = call i32 @llvm.x86.bmi.pext.32(i32 %last, i32 3840)
  ret i32 %bits
}
EOF
}
runs() {
  local status=0
  "$TABLESMITH" run "$@" in.ll || status=$?
  [ $status = 14 ] || fail "run $* gives $status"
}
refused() {
  if "$TABLESMITH" "$@" in.ll 2> said; then fail "$* takes it"; fi
  grep -q 'in.ll:7:' said && grep -q '`bmi2`' said || fail "$(cat said)"
}

program ''
runs
runs --cpu x86-64 --features +bmi2
refused run --cpu x86-64
refused compile --target x86_64 -o out.o
program '"target-cpu"="x86-64"'
refused run
program '"target-cpu"="x86-64-v3"'
runs
