// The tables that describe random functions, as ../functions writes them. Every field is one word.
#include "machine.h"
#include "stackmaps.h"

// A function loads each value from a cell, and shows what has become of it by storing it to another.
typedef union { _Alignas(16) uint8_t bytes[16]; uintptr_t word, words[2]; } cell;
enum { RETURN_ADDRESS_CELL, RECORD_LINK_CELL, ZERO_CELL, PATH_CELL, ANSWER_CELL };
// A function runs once for each path. Its first argument, and any field called `paths`, has a bit for each.
enum { PATHS = 6 };

struct convention {
  // What it preserves: masks of registers, and how much of each float register.
  uintptr_t general, floats, float_bytes;
  uintptr_t reserved_stack, callee_pops, argument_count, arguments[];
};

struct observation { uintptr_t paths, seen, expected, size; };
// It is in use from the time `start` up to `end`. The cell has its address.
struct local { uintptr_t paths, cell, size, align, start, end; };
struct operand { uintptr_t cell, size; };

enum { CALL, MUST_TAIL_CALL, STACK_MAP, PATCH_POINT, ANY_REGISTER, STATEPOINT };

// A call of `probe`, or a place to patch. The function points `site` at it just before.
struct site {
  uintptr_t kind, id, paths, time;
  const struct convention *convention;
  // Cells: the first of those that take the arguments, and the one that has the result, if its size is not 0.
  uintptr_t argument_count, first_argument;
  struct operand result;
  // The room to patch, if it has no call.
  uintptr_t patch_bytes;
  uintptr_t throwing_paths, value_count, pair_count;
  // The recorded values, and then each pair's base and derived pointer.
  struct operand operands[];
};

#define LIST(type, name) uintptr_t name##_count; type *name##s
#define FOR_EACH(type, name) for (type *name = subject->name##s; name < subject->name##s + subject->name##_count; name++)

struct subject {
  uintptr_t function;
  const struct convention *convention;
  // `is_rigid`: the frame neither grows nor is realigned.
  uintptr_t parameter_count, has_result, is_rigid, moves_return_address;
  LIST(cell, cell);
  LIST(struct observation, observation);
  LIST(struct local, local);
  LIST(struct site *, site);
  // The cells that hold pointers to the collected heap.
  LIST(struct operand, root);
};

extern const struct subject *const subjects[];
extern const uintptr_t subject_count;
// Room for the first values of any function's cells.
extern cell initial[];
extern const struct convention ccc;
// A mask of the registers that the compiler was told to leave alone.
extern const uintptr_t reserved_registers;

struct site *site;
static const struct subject *subject;
static uintptr_t path;
// The registers that the function was called with.
static struct registers entered;

// Gives a new value to each register that the masks do not keep.
static void destroy(struct registers *registers, unsigned long general, unsigned long floats, size_t float_bytes) {
  general |= FIXED | reserved_registers | 1ul << SP | 1ul << LINK;
  for (int n = 0; n < GENERALS; n++)
    if (!(general >> n & 1)) fill_randomly(&registers->general[n], sizeof(uintptr_t));
  for (int n = 0; n < FLOATS; n++) {
    size_t kept = floats >> n & 1 ? float_bytes : 0;
    fill_randomly(registers->floats[n] + kept, 16 - kept);
  }
  fill_randomly(registers->predicates, sizeof(uintptr_t));
}

// The bytes of stack that belong to a callee with so many arguments.
static size_t owned_bytes(const struct convention *convention, size_t count) {
  size_t word = sizeof(uintptr_t), words = count > convention->argument_count ? count - convention->argument_count : 0;
  size_t bytes = convention->reserved_stack + words * word;
  // LLVM rounds up what a callee frees together with a pushed return address.
  return convention->callee_pops ? ALIGN_UP(bytes + PUSHED_BY_CALL, STACK_ALIGNMENT) - PUSHED_BY_CALL : bytes;
}

static size_t popped_bytes(const struct convention *convention, size_t count) {
  return convention->callee_pops ? owned_bytes(convention, count) : 0;
}

// Where the stack pointer must be once the function has returned.
static uintptr_t final_stack_pointer(void) {
  return entered.general[SP] + popped_bytes(subject->convention, subject->parameter_count);
}

static uintptr_t *argument(struct registers *registers, const struct convention *convention, size_t index) {
  if (index < convention->argument_count) return &registers->general[convention->arguments[index]];
  return (uintptr_t *)(registers->general[SP] + convention->reserved_stack) + index - convention->argument_count;
}
