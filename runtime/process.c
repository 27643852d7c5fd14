// The standard streams, and the ways out of a function and of the program. A C library replaces most of these.

#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HOST_write
ssize_t write(int file, const void *bytes, size_t size) {
  intptr_t result = HOST_CALL(write, file, bytes, size);
  return is_error(result) ? -1 : result;
}
#endif

#ifdef HOST_read
ssize_t read(int file, void *bytes, size_t size) {
  intptr_t result = HOST_CALL(read, file, bytes, size);
  return is_error(result) ? -1 : result;
}
#endif

// Each of these may be replaced, so the others must really call it.
SHARED void _exit(int status) {
#ifdef HOST_exit
  HOST_CALL(exit, status);
#endif
  // A board has nowhere to go.
  while (true) {}
}

// As many as C promises, and one for the destructors.
enum { MAX_EXIT_HANDLERS = 33 };
struct {
  int count;
  void (*functions[MAX_EXIT_HANDLERS])(void);
} __exit_handlers;

SHARED int atexit(void (*function)(void)) {
  if (__exit_handlers.count == MAX_EXIT_HANDLERS) return -1;
  __exit_handlers.functions[__exit_handlers.count++] = function;
  return 0;
}

SHARED void exit(int status) {
  while (__exit_handlers.count > 0) __exit_handlers.functions[--__exit_handlers.count]();
  _exit(status);
}

// The status is what a shell shows for SIGABRT.
SHARED void abort(void) { _exit(128 + 6); }

// Its zero and its line break stop most functions that copy text.
uintptr_t __stack_chk_guard = (uintptr_t)0xa5c3e1875aff0a00;
void __stack_chk_fail(void) { abort(); }

// This and `setjmp` are made from the description. It makes that return the buffer's first word.
_Noreturn void __resume(jmp_buf buffer);

void longjmp(jmp_buf buffer, int value) {
  buffer->__result = value != 0 ? value : 1;
  __resume(buffer);
}

void _longjmp(jmp_buf buffer, int value) { longjmp(buffer, value); }
