#!/usr/bin/env bash
# An `ifunc` and `target_clones` reach the function that the resolver chooses, in each kind of program.
set -euo pipefail

cat > chosen.c <<'EOF'
static int right(int x) { return x + 1; }
static void *choose(void) { return right; }
int visible(int) __attribute__((ifunc("choose")));
int own(int) __attribute__((ifunc("choose")));
__attribute__((visibility("hidden"))) int hidden(int) __attribute__((ifunc("choose")));
int (*volatile stored)(int) = own;

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
int sum(const int *terms, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += terms[i];
  return total;
}

int all(int x) {
  int (*volatile taken)(int) = hidden;
  return taken(stored(hidden(own(visible(x)))));
}
EOF
cat > main.c <<'EOF'
int visible(int), all(int), sum(const int *, int);
int main(void) {
  int terms[100];
  for (int i = 0; i < 100; i++) terms[i] = i;
  return all(1) != 6 || visible(1) != 2 || sum(terms, 100) != 4950;
}
EOF

# C cannot ask clang for an `ifunc` that is internal.
ours() {
  clang-22 --target=$target-linux-gnu -O2 -S -emit-llvm "$1" chosen.c
  sed -Ei 's/^@own = (dso_local )?/@own = internal /' chosen.ll
  "$TABLESMITH" compile --verify chosen.ll "${@:2}"
}

for target in x86_64 aarch64 riscv64; do
  run=$([ $target = "$(uname -m)" ] || echo qemu-$target -L /usr/$target-linux-gnu)
  link=(clang-22 --target=$target-linux-gnu -fuse-ld=lld)
  clang-22 --target=$target-linux-gnu -c main.c

  ours -fPIE -o chosen.o
  llvm-readelf-22 -s chosen.o > symbols
  grep -Eq 'IFUNC +GLOBAL +DEFAULT .* visible$' symbols
  grep -Eq 'IFUNC +LOCAL .* own$' symbols
  "${link[@]}" main.o chosen.o -o pie
  $run ./pie

  ours -fno-pic --relocation-model static -o chosen.s
  "${link[@]}" -no-pie main.o chosen.s -o fixed
  $run ./fixed

  ours -fPIC -o chosen.o
  "${link[@]}" -shared chosen.o -o libchosen.so
  "${link[@]}" main.o ./libchosen.so -o shared
  $run ./shared
done

clang-22 -S -emit-llvm chosen.c
if "$TABLESMITH" run chosen.ll 2> errors; then exit 1; fi
grep -q 'code in memory cannot have an `ifunc`' errors
