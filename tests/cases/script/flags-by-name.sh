#!/usr/bin/env bash
# `cc` refuses a flag as the user spelt it, and a construct at its place in the source.
set -euo pipefail

refuses() {
  local text=$1 status=0
  shift
  "$TABLESMITH" cc --target x86_64 -O2 "$@" 2> errors || status=$?
  [ $status = 1 ] && grep -qF -- "$text" errors || { echo "$*: exit $status: $(cat errors)" >&2; exit 1; }
}

echo 'int one(void) { return 1; }' > in.c
refuses '`-fsjlj-exceptions`' -Wall -fsjlj-exceptions -c in.c -g
refuses '`-Wa,--noexecstack,-mrelax-relocations=no`' -c in.c -Wa,--noexecstack,-mrelax-relocations=no
refuses '`-mllvm -trap-unreachable`' -mllvm -inline-threshold=9 -mllvm -trap-unreachable -c in.c
refuses '`-masm=intel`' -masm=intel -S in.c
[ ! -e in.o ]
"$TABLESMITH" cc --target x86_64 -masm=intel -femulated-tls -fno-emulated-tls -ffixed-point -c in.c

echo 'define i32 @one() { ret i32 1 }' > bare.ll
refuses '`-mcmodel=large`' -mcmodel=large -c bare.ll

printf 'int two(void) {\n  return *(int __seg_fs *)8;\n}\n' > segment.c
refuses 'segment.c:2:10' -c segment.c
refuses '`-fsplit-stack`' -fno-common -fsplit-stack -fwrapv -c in.c
