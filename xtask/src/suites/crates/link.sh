#!/bin/bash
# The linker for rustc: compiles the objects that are bitcode, and links with $CC, which refuses any that is left.
set -eu
kept=()
for argument in "$@"; do
  case $argument in
    -Wl,-plugin-opt*) continue ;;
    *.rcgu.o)
      mv "$argument" "$argument.bc"
      "$TABLESMITH" compile --verify "$argument.bc" -o "$argument"
      rm "$argument.bc" ;;
  esac
  kept+=("$argument")
done
exec "$CC" "${kept[@]}"
