// Spoils its variables, and starts again as after a reset. A loader sets them up only the first time.
#include <stdint.h>

_Noreturn void _reset(void);
extern char __stack_top[];

volatile int in_data = 5, in_bss;
#if __SIZEOF_POINTER__ > 2
_Thread_local
#endif
volatile int in_thread = 7;
__attribute__((section(".kept"))) volatile int starts;

int main(int count, char **words) {
  char local;
  if (in_data != 5 || in_bss != 0 || in_thread != 7 || count != 0 || words[0] != 0) return 1;
  if ((uintptr_t)__stack_top - (uintptr_t)&local > 1024) return 2;
  in_data = in_bss = in_thread = 1;
  if (++starts < 3) _reset();
  return 42;
}
