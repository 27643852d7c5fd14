# Every command, flag and listed value. It runs in an empty folder, with `tablesmith` on the path, DESCRIPTION naming a
# `target.td`, and CHECKOUT the workspace.
set -eux

cat > f.ll <<'END'
define i32 @main(i32 %count) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 7, i32 0, i32 %count)
  %status = sub i32 %count, 1
  ret i32 %status
}
END
echo 'int main(void) { return 0; }' > f.c
mkdir lib
echo 'def Inner;' > lib/inner.td
printf '#ifdef WANTED\ninclude "inner.td"\n#endif\n' > f.td
host=$(uname -m)

# Keeps what a command writes to either stream, and looks for a text in it.
says() {
  text=$1
  shift
  tablesmith "$@" > said 2>&1 || { cat said >&2; return 1; }
  grep -qF -e "$text" said
}

says tablesmith -V
says tablesmith --version
says Usage -h
says Usage --help
says Usage help cc
for command in targets compile run records check gen report explain 'explain call' 'explain frame' \
  'explain select' stackmaps new conform completions; do
  says Usage $command -h
  says Usage $command --help
  says Usage help $command
done
for target in aarch64 hexagon riscv64 x86_64; do says $target targets; done

case $host in
  x86_64) spare=r12 ;;
  aarch64) spare=x25 ;;
  riscv64) spare=s9 ;;
esac
for settings in "--target $host" "--mtriple $host-linux-gnu" "-mtriple=$host-linux-gnu" -O0 -O1 -O2 -O3 -Os -Oz \
  '--relocation-model pic' '--relocation-model static' -relocation-model=pic '-j 2' --verify "--reserve $spare" \
  '--gc-registers 2'; do
  says main: compile $settings f.ll -o -
  tablesmith run $settings f.ll
  says main explain frame $settings f.ll main
  says .td: explain select $settings f.ll main
done
for pass in read legalize prepare select regalloc frame emit; do
  tablesmith compile --print-after $pass f.ll -o f.o
done
says main compile -print-after=select f.ll -o f.o
says regalloc compile --time-passes f.ll -o f.o
says regalloc compile -time-passes f.ll -o f.o
says ELF compile --filetype obj f.ll -o -
says ELF compile -filetype=obj f.ll -o -
tablesmith compile --filetype asm - -o text < f.ll
grep -q main: text
status=0
tablesmith run f.ll -- one two || status=$?
test $status = 2
says 'id 7' stackmaps f.o

says rdi explain call --target x86_64 'void (i64)'
says x0 explain call --mtriple aarch64-linux-gnu 'void (i64)'
tablesmith explain select f.ll main > selected
tablesmith explain select f.ll main --why "$(grep -o '[a-z_-]*\.td:[0-9]*' selected | head -n 1)"

TABLESMITH_CLANG=clang-22 tablesmith cc --target "$host" --verify -O2 f.c -o program
./program

for backend in --print-records -print-records --dump-json -dump-json; do
  says Inner records -I lib -D WANTED $backend f.td
done
test -z "$(tablesmith records --null-backend f.td)$(tablesmith records -null-backend < f.td)"
tablesmith records -I lib -D WANTED f.td -o out -d out.d --write-if-changed
tablesmith records -I lib -D WANTED f.td -o out -write-if-changed
grep -q inner.td out.d

tablesmith check -I lib -D WANTED "$DESCRIPTION"
tablesmith gen -I lib -D WANTED "$DESCRIPTION" -o out.rs
grep -q TARGET out.rs
tablesmith report -I lib -D WANTED "$DESCRIPTION" -o out.html
grep -qi '<html' out.html

tablesmith new first
tablesmith new second --source "$CHECKOUT"
tablesmith new third --source "file://$CHECKOUT"
test -f first/Cargo.toml -a -f second/Cargo.toml -a -f third/Cargo.toml

says '0 failed' conform --target "$host" --link 'clang-22 {in} -o {out}' --run env \
  --assembler 'llvm-mc-22 -filetype=obj' --compiler 'clang-22 -c' --thread-locals --only 'pattern (sdiv' --seed 2 \
  --stack 65536 --code-size 4096 --timeout 60 -j 1 --keep kept
test -f kept/program0.ll

for shell in bash elvish fish powershell zsh; do says stackmaps completions $shell; done
