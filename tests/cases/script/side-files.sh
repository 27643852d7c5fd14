#!/usr/bin/env bash
# `cc` leaves the same files as clang, whether it links or not.
set -euo pipefail

flags=(-g -MD -ftime-trace -gsplit-dwarf -fstack-usage -ftest-coverage -fsave-optimization-record -MJ entry.json)

build() {
  mkdir -p "$1/out"
  cd "$1"
  shift
  printf '\nint one(int n) { volatile char row[n]; return row[0] = 0; }\n' > one.c
  echo 'int one(int); int main(void) { return one(1); }' > two.c
  "$@" "${flags[@]}" -c one.c -o out/first.o
  "$@" "${flags[@]}" one.c two.c -o out/program
  out/program
  find . -type f | sort
  cat out/*.d
  cut -f 1,3 out/*.su
}

(build theirs clang-22) > expected
(build ours "$TABLESMITH" cc) > actual
diff expected actual
