#!/usr/bin/env bash
# Names like those that a compiler makes up or an assembler knows, and sections of mixed contents, assemble and link.
set -euo pipefail

cat > in.ll <<'EOF'
@0 = global i32 1
@__unnamed_0 = global i32 2
@__unnamed_0_ = internal global i32 3
@end0 = private global i32 4
@.Lend19 = internal global i32 5
@twin = private global i32 6
@.Ltwin = internal global i32 7
@"." = internal global i32 8
@.1 = internal global i32 9
@"\FF" = internal global i32 10
@"\FE" = internal global i32 11
@"two\0Alines" = internal global i32 12
@mixed = internal constant i32 13, section "mixed"
@changing = global i32 14, section "mixed"
@third = constant i32 15, section "mixed"
@in_rodata = global i32 16, section ".rodata.changing"
@in_data = constant i32 17, section ".data"
@beside_code = constant i32 18, section "code"
@hook.26 = private global i32 19

define i32 @x0() section "code" {
  ret i32 20
}

@all = constant [19 x ptr] [ptr @0, ptr @__unnamed_0, ptr @__unnamed_0_, ptr @end0, ptr @.Lend19, ptr @twin, ptr @.Ltwin,
  ptr @".", ptr @.1, ptr @"\FF", ptr @"\FE", ptr @"two\0Alines", ptr @mixed, ptr @changing, ptr @third, ptr @in_rodata,
  ptr @in_data, ptr @beside_code, ptr @hook.26]
@kept = constant i32 0, section "mixed"
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @SP, ptr null }]

define i32 @SP() {
  %result = call i32 @x0()
  ret i32 %result
}

@no_bytes = constant i32 0, section ".bss.constant"
@own_zero = thread_local global i32 0, section ".tbss.both"
@own_one = thread_local global i32 1, section ".tbss.both"
EOF

cat > main.c <<'EOF'
extern int *all[19], SP(void);
extern volatile int changing;
int main(void) {
  for (int i = 0; i < 19; i++)
    if (*all[i] != i + 1) return 1;
  changing++;
  return all[12][1] != 15 || all[12][2] != 15 || SP() != 20;
}
EOF

for target in x86_64 aarch64 riscv64; do
  clang-22 --target=$target-linux-gnu -c main.c
  for output in in.o in.s; do
    "$TABLESMITH" compile in.ll --target $target --verify -o $output
    clang-22 --target=$target-linux-gnu -fuse-ld=lld -static main.o $output -o main
    qemu-$target ./main
  done
done
"$TABLESMITH" compile in.ll --target hexagon --verify -o in.s
clang-22 --target=hexagon-linux-musl -c in.s

# What other objects see cannot be renamed, and thread-local variables keep to themselves.
for fault in '@.Lseen = global i32 1' '@"\FF" = global i32 1' '@s = global i32 1, section "s"' \
    '@a = thread_local global i32 1, section "s"\n@b = global i32 1, section "s"'; do
  echo "${fault/\\n/$'\n'}" > fault.ll
  if "$TABLESMITH" compile fault.ll --target x86_64 -o fault.s 2> errors; then exit 1; fi
  grep -q "fault.ll:$(wc -l < fault.ll):1" errors
done
