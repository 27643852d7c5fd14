#!/usr/bin/env bash
# The triples and data layouts that a target can follow are taken, and the others are refused with a place.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

refused() {
  local status=0
  "$TABLESMITH" compile in.ll -o in.o "$@" 2> errors || status=$?
  [ $status = 1 ] && grep -Eq 'in.ll:[0-9]+:[0-9]+' errors || fail "not refused: $* $(cat in.ll errors)"
}

for triple in x86_64-unknown-none-elf x86_64-unknown-freebsd14.1 x86_64-alpine-linux-musl amd64-unknown-openbsd \
    aarch64-none-elf aarch64-linux-android30 riscv64-unknown-elf hexagon-unknown-none-elf; do
  echo "target triple = \"$triple\"" > in.ll
  "$TABLESMITH" compile in.ll -o in.o
done
for triple in x86_64-unknown-uefi x86_64-pc-cygwin x86_64-pc-windows-elf x86_64-w64-mingw32 x86_64-unknown-linux-macho \
    x86_64-linux-gnux32 x86_64-linux-muslx32 arm64-apple-ios17.0 aarch64-linux-gnu_ilp32 riscv64-unknown-none-coff; do
  echo "target triple = \"$triple\"" > in.ll
  refused
  refused --target "${triple%%-*}"
  echo > in.ll
  refused --mtriple $triple
done

# Android keeps x18.
{
  echo 'define void @f(ptr %p) {'
  for i in $(seq 20); do echo "%v$i = load volatile i64, ptr %p"; done
  for i in $(seq 20); do echo "store volatile i64 %v$i, ptr %p"; done
  echo 'ret void }'
} > busy.ll
{ echo 'target triple = "aarch64-linux-android"'; cat busy.ll; } > android.ll
"$TABLESMITH" compile busy.ll --mtriple aarch64-linux-gnu -o linux.s
"$TABLESMITH" compile busy.ll --mtriple aarch64-linux-android -o flag.s
"$TABLESMITH" compile android.ll --target aarch64 -o module.s
[ "$(grep -lw x18 linux.s flag.s module.s)" = linux.s ] || fail "x18"

layout() { printf 'target datalayout = "%s"\n@g = global ptr addrspace(1) null\n' "$1" > in.ll; }
for taken in "" e-m:e-i64:64-f80:128-n8:16:32:64-S128-ni:1:10 e-p1:64:64-p2:32:32-A0-G0-P0-Fi8 \
    e-p:64:64:64-i1:8:8-i8:8:8-i64:64:64-f64:64:64-v128:128:128-a0:0:64-s0:64:64-f80:128:128-n8:16:32:64-S128; do
  layout "$taken"
  "$TABLESMITH" compile in.ll --target x86_64 -o in.o
done
for contrary in e-m:o e-p:64:64:64:32 e-p1:64:32 e-p1:64:64:64:32 e-i8:16 e-Fi256 e-i64:24 e-z; do
  layout $contrary
  refused --target x86_64
done
layout e-i64:64
refused --target hexagon

# Lines are counted whatever they end in.
for end in '\r' '\r\n'; do
  printf "; One.${end}define void @f() { ; }${end}  wrong${end}}${end}" > in.ll
  refused --target x86_64
  grep -q 'in.ll:3:3' errors || fail "$(cat errors)"
done
