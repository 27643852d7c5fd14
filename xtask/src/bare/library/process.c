// The start and the end of a program, and its memory.
#include "library.h"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
extern void (*__fini_array_start[])(void), (*__fini_array_end[])(void);
int main(int, char **, char **);

_Noreturn void __start(char **stack) {
  int count = (intptr_t)stack[0];
  for (void (**next)(void) = __init_array_start; next != __init_array_end; next++) (*next)();
  exit(main(count, stack + 1, stack + count + 2));
}

static _Noreturn void leave(int status) {
  while (true) __host(status, 0, 0, HOST_EXIT);
}

WEAK void _exit(int status) { leave(status); }
WEAK void _Exit(int status) { leave(status); }
// The status is what a shell shows for SIGABRT.
WEAK void abort(void) { leave(128 + 6); }
WEAK void __assert_func(const char *file, int line, const char *function, const char *text) { abort(); }
WEAK void __stack_chk_fail(void) { abort(); }
WEAK uintptr_t __stack_chk_guard = (uintptr_t)0x5aff0a00;

WEAK void exit(int status) {
  for (void (**next)(void) = __fini_array_end; next != __fini_array_start;) (*--next)();
  leave(status);
}

_Noreturn void __resume(jmp_buf buffer, int value);
WEAK void longjmp(jmp_buf buffer, int value) { __resume(buffer, value ? value : 1); }
WEAK void _longjmp(jmp_buf buffer, int value) { longjmp(buffer, value); }

WEAK _READ_WRITE_RETURN_TYPE write(int file, const void *bytes, size_t size) {
  return __host(file, (intptr_t)bytes, size, HOST_WRITE);
}

WEAK int mprotect(void *start, size_t size, int protection) {
  return __host((intptr_t)start, size, protection, HOST_MPROTECT) ? -1 : 0;
}

WEAK int sigaltstack(const stack_t *stack, stack_t *old) {
  return __host((intptr_t)stack, (intptr_t)old, 0, HOST_SIGALTSTACK) ? -1 : 0;
}

WEAK int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  struct sigaction unblocked = {action->sa_sigaction, action->sa_flags | SA_NODEFER};
  return __host(number, (intptr_t)&unblocked, (intptr_t)old, HOST_SIGACTION) ? -1 : 0;
}

WEAK int *__errno(void) {
  static int number;
  return &number;
}

// Blocks are never split or joined. A free one is used again for any request that it can hold.
static struct block {
  _Alignas(8) struct block *next;
  size_t size;
} *free_blocks;

WEAK void *malloc(size_t size) {
  for (struct block **link = &free_blocks, *block; (block = *link); link = &block->next)
    if (block->size >= size) return *link = block->next, block + 1;
  uintptr_t start = (__host(0, 0, 0, HOST_BRK) + 7) & -8, end = start + sizeof(struct block) + size;
  if (end <= start || end - start < size || (uintptr_t)__host(end, 0, 0, HOST_BRK) != end) return NULL;
  ((struct block *)start)->size = size;
  return (struct block *)start + 1;
}

WEAK void free(void *memory) {
  if (!memory) return;
  struct block *block = (struct block *)memory - 1;
  block->next = free_blocks;
  free_blocks = block;
}

WEAK void *calloc(size_t count, size_t size) {
  void *memory = size && count > SIZE_MAX / size ? NULL : malloc(count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

WEAK void *realloc(void *old, size_t size) {
  size_t had = old ? ((struct block *)old)[-1].size : 0;
  if (old && had >= size) return old;
  void *memory = malloc(size);
  if (memory) memcpy(memory, old, had), free(old);
  return memory;
}
