// From the entry point to `main`: `_start` for a program that is loaded, and `_reset` for a board.

#include <stdlib.h>
#include <string.h>

typedef void (*Initializer)(int, char **, char **);
typedef void (*Finalizer)(void);

// The linker defines these, or the script does.
extern WEAK Initializer __preinit_array_start[], __preinit_array_end[], __init_array_start[], __init_array_end[];
extern WEAK Finalizer __fini_array_start[], __fini_array_end[];

int main(int, char **, char **);
extern char **environ;
char **environ;

// What each thread's variables start as.
struct image {
  const char *bytes;
  uintptr_t initialized;
  uintptr_t size;
  uintptr_t alignment;
};

INLINE uintptr_t align_up(uintptr_t value, uintptr_t alignment) { return (value + alignment - 1) & -alignment; }

#if defined THREAD_LOCALS_BELOW || defined THREAD_LOCALS_AFTER
#define HAS_THREAD_POINTER
void __set_thread_pointer(void *pointer);

// Compilers keep a few words at the thread pointer, such as the stack protector's.
enum { CONTROL_BYTES = 8 * sizeof(void *) };

#ifdef THREAD_LOCALS_BELOW
#define THREAD_LOCALS_AFTER 0
#endif

INLINE uintptr_t room_for(const struct image *image) {
  return image->size + 2 * image->alignment + CONTROL_BYTES + THREAD_LOCALS_AFTER;
}

INLINE void start_thread(const struct image *image, char *room) {
  memset(room, 0, room_for(image));
  char *aligned = (char *)align_up((uintptr_t)room, image->alignment);
#ifdef THREAD_LOCALS_BELOW
  char *block = aligned;
  char *pointer = block + align_up(image->size, image->alignment);
  // Code that cannot read the pointer itself finds it there.
  memcpy(pointer, &pointer, sizeof(void *));
#else
  char *block = aligned + align_up(THREAD_LOCALS_AFTER, image->alignment);
  char *pointer = aligned;
#endif
  memcpy(block, image->bytes, image->initialized);
  __set_thread_pointer(pointer);
}
#endif

SHARED void __run_finalizers(void) {
  for (Finalizer *next = __fini_array_end; next != __fini_array_start;) (*--next)();
}

INLINE void run_initializers(Initializer *next, Initializer *end, int count, char **arguments) {
  for (; next != end; next++) (*next)(count, arguments, environ);
}

// `arguments` ends in a null, which the environment follows.
SHARED _Noreturn void __run_program(const struct image *image, int count, char **arguments) {
#ifdef HAS_THREAD_POINTER
  start_thread(image, __builtin_alloca(room_for(image)));
#endif
  environ = arguments + count + 1;
  atexit(__run_finalizers);
  run_initializers(__preinit_array_start, __preinit_array_end, count, arguments);
  run_initializers(__init_array_start, __init_array_end, count, arguments);
  exit(main(count, arguments, environ));
}

// A script that leaves the ELF header out of memory says with these where the thread-local variables are.
extern WEAK const char __tdata_load[], __tdata_size[], __tls_size[], __tls_align[];

INLINE struct image image_from_script(void) {
  uintptr_t alignment = (uintptr_t)__tls_align;
  return (struct image){__tdata_load, (uintptr_t)__tdata_size, (uintptr_t)__tls_size, alignment ? alignment : 1};
}

// ELF's headers, whose addresses and sizes have at least 32 bits.
#if __SIZEOF_POINTER__ == 8
typedef uint64_t Wide;
struct segment {
  uint32_t type, flags;
  Wide offset, address, load_address, initialized, size, alignment;
};
#else
typedef uint32_t Wide;
struct segment {
  Wide type, offset, address, load_address, initialized, size, flags, alignment;
};
#endif
struct header {
  char identity[16];
  uint16_t type, machine;
  uint32_t version;
  Wide entry, segments, sections;
  uint32_t flags;
  uint16_t size, segment_size, segment_count;
};
enum { PT_TLS = 7 };

extern WEAK const struct header __ehdr_start;

INLINE struct image find_image(void) {
  if (__tls_align != NULL || &__ehdr_start == NULL) return image_from_script();
  const struct segment *next = (const void *)((const char *)&__ehdr_start + __ehdr_start.segments);
  for (int left = __ehdr_start.segment_count; left > 0; left--, next++)
    if (next->type == PT_TLS && next->alignment != 0)
      return (struct image){(const char *)(uintptr_t)next->address, next->initialized, next->size, next->alignment};
  return (struct image){.alignment = 1};
}

_Noreturn void _start(void) {
  // Nothing has called this, so the stack may not be aligned as after a call. Asking for more mends that.
  _Alignas(2 * STACK_ALIGNMENT) struct image image = find_image();
  char **stack = (char **)((char *)__builtin_dwarf_cfa() - RETURN_ADDRESS_BYTES);
  __run_program(&image, (uintptr_t)stack[0], stack + 1);
}

extern char __data_load[], __data_start[], __data_end[], __bss_start[], __bss_end[];

// `_reset` comes here once it has set the stack pointer. A processor that does so itself may start here.
_Noreturn void __start_board(void) {
  memmove(__data_start, __data_load, __data_end - __data_start);
  memset(__bss_start, 0, __bss_end - __bss_start);
  struct image image = image_from_script();
  char *nothing[] = {NULL, NULL};
  __run_program(&image, 0, nothing);
}
