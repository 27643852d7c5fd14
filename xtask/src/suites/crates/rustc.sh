#!/bin/bash
# rustc.sh RUSTC ARGUMENTS: runs rustc, and then compiles the bitcode in the library that it has made, if any.
set -eu
"$@"
name= folder= suffix=
while [ $# -gt 0 ]; do
  case $1 in
    --crate-name) name=$2 ;;
    --out-dir) folder=$2 ;;
    extra-filename=*) suffix=${1#*=} ;;
  esac
  shift
done
library=$folder/lib$name$suffix.rlib
[ -f "$library" ] || exit 0
library=$(realpath "$library")

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
llvm-ar-22 x "$library"
for member in *.rcgu.o; do
  mv "$member" "$member.bc"
  "$TABLESMITH" compile --verify "$member.bc" -o "$member"
done
llvm-ar-22 r "$library" *.rcgu.o
