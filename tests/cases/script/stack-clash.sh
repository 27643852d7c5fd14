#!/usr/bin/env bash
# With `-fstack-clash-protection`, neither a large frame nor `alloca` steps over the guard below a stack. And the whole
# default flags of Debian, Ubuntu and Fedora build without a word.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${flags:-}" >&2' ERR

cat > in.c <<'END'
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
enum { PAGE = 4096, ROOM = 1 << 20, STACK = 1 << 16 };
static volatile int size = 300000;
__attribute__((noinline)) void use(char *room) { *(volatile char *)room = 1; }
static void fixed(void) { char room[300000]; use(room); }
static void growing(void) { use(__builtin_alloca(size)); }
static void hit(int signal) { _exit(0); }
int main(int count, char **words) {
  static char spare[STACK];
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = STACK}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = hit, .sa_flags = SA_ONSTACK}, 0);
  char *memory = mmap(0, ROOM + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + ROOM, PAGE, PROT_NONE);
  static ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = memory + ROOM + PAGE, .ss_size = STACK};
  inner.uc_link = &outer;
  makecontext(&inner, words[1][0] == 'f' ? fixed : growing, 0);
  swapcontext(&outer, &inner);
  return 7;
}
END
ends() {
  clang-22 --target=$target-linux-gnu -fuse-ld=lld in.o -o program
  for frame in fixed growing; do
    status=0; "${run[@]}" ./program $frame || status=$?
    [ $status = "$1" ]
  done
}
debian="-g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=$PWD=. -fstack-protector-strong
  -fstack-clash-protection -Wformat -Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2"
ubuntu="${debian/SOURCE=2/SOURCE=3} -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -flto=auto -ffat-lto-objects
  -fdebug-prefix-map=$PWD=/usr/src/in"
fedora="-O2 -flto=thin -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -pipe -Wall -Werror=format-security
  -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Wp,-D_GLIBCXX_ASSERTIONS -fPIE -fstack-protector-strong
  -fasynchronous-unwind-tables -fstack-clash-protection -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer"
for target in x86_64 aarch64 riscv64; do
  run=(qemu-$target -L /usr/$target-linux-gnu)
  case $target in
    x86_64) own="-fcf-protection -m64 -march=x86-64 -mtune=generic -mtls-dialect=gnu2"; run=() ;;
    aarch64) own=-mbranch-protection=standard ;;
    riscv64) own= ;;
  esac
  "$TABLESMITH" cc --target=$target-linux-gnu -O2 -c in.c
  ends 7
  for flags in "$debian" "$ubuntu" "$fedora"; do
    "$TABLESMITH" cc --target=$target-linux-gnu $flags $own -c in.c 2> said || true
    [ ! -s said ] || { cat said >&2; false; }
    ends 0
  done
done
