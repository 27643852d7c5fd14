#!/bin/bash
# Each command that reads text reads bitcode, however it is packed. A refusal says where in the bitcode its cause is.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }
compile() { "$TABLESMITH" compile --verify --target x86_64 "$@"; }
# FILE WORDS...: it is refused, with each of the words.
refuses() {
  local file=$1 status=0
  shift
  compile "$file" -o refused.o 2> message || status=$?
  [ $status = 1 ] || fail "$file ends with $status"
  for words in "--> $file" "$@"; do grep -qF -- "$words" message || fail "no $words in: $(cat message)"; done
}
word() { printf "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"; }

cat > in.c <<'END'
int table[3] = {4, 5, 6};
int main(int count, char **words) { volatile int local = table[count]; return local - 5; }
END
x86() { clang-22 --target=x86_64-linux-gnu -O2 -g "$@"; }
x86 -S -emit-llvm in.c -o plain.ll
x86 -c -emit-llvm in.c -o plain.bc
x86 -c -emit-llvm -fno-discard-value-names in.c -o named.bc
opt-22 -module-summary plain.bc -o summarised.bc
{ word 0x0b17c0de; word 0; word 20; word "$(stat -c %s plain.bc)"; word 7; cat plain.bc; word 0; } > wrapped.bc
compile plain.ll -o text.o
for form in plain named summarised wrapped; do
  compile $form.bc -o $form.o
  cmp text.o $form.o
done
compile - -o piped.o < plain.bc
cmp text.o piped.o

clang-22 -O2 -c -flto=thin in.c -o host.bc
"$TABLESMITH" run host.bc
"$TABLESMITH" explain select named.bc main > selected
grep -qF '%sub = add' selected || fail "$(cat selected)"
"$TABLESMITH" explain frame named.bc main > frame
grep -qF 'local %local' frame || fail "$(cat frame)"

llvm-as-22 -o instruction.bc <<'END'
declare void @g(ptr)
define void @f(i32, ptr %p) {
  %2 = add i32 %0, 1
  br label %next
next:
  call void @g(ptr swiftself %p)
  ret void
}
END
refuses instruction.bc '`swiftself` is not supported' 'in `@f`, instruction 3, `call @g` in block `%next`'
llvm-as-22 -o type.bc <<< 'define void @f(ptr) { %2 = load ppc_fp128, ptr %0  ret void }'
refuses type.bc ppc_fp128 'in `@f`, instruction 1, `%2 = load` in block `%1`'
llvm-as-22 -o segment.bc <<< '@v = addrspace(256) global i8 0
define i8 @f() { %a = load i8, ptr addrspace(256) @v  ret i8 %a }'
refuses segment.bc 'address space' '`%a = load`'
llvm-as-22 -o attribute.bc <<< 'declare void @g() safestack
define void @f() safestack { ret void }'
refuses attribute.bc safestack 'in `@f`'
llvm-as-22 -o variable.bc <<< '@v = global ppc_fp128 zeroinitializer'
refuses variable.bc ppc_fp128 'in `@v`'
llvm-as-22 -o metadata.bc <<< 'define void @f(ptr %p) { store i8 0, ptr %p, !pcsections !{!"s"}  ret void }'
refuses metadata.bc pcsections 'instruction 1, `store`'

head -c 600 plain.bc > short.bc
refuses short.bc 'cut short'
llvm-cat-22 -b plain.bc named.bc -o two.bc
refuses two.bc 'several modules'
# A block that names its producer, in records without abbreviations.
python3 - > foreign.bc <<'END'
import sys
pieces = [(3, 5), (1, 6), (10, 6)]
for letter in b"LLVM14.0.6":
    pieces += [(letter & 31 | 32, 6), (letter >> 5, 6)]
bits = 0
for value, width in reversed(pieces):
    bits = bits << width | value
sys.stdout.buffer.write(b"BC\xc0\xde\x35\x14\0\0\5\0\0\0" + bits.to_bytes(20, "little"))
END
refuses foreign.bc 'from `LLVM14.0.6`'
