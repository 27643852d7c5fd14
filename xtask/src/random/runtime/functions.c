// Runs random functions along each of their paths, as the most hostile caller and callee that the conventions allow.
#define _GNU_SOURCE
#include "functions.h"
#include "safepoints.h"
#include <setjmp.h>
#ifdef __GLIBC__
#include "unwinding.h"
#else
// Functions with landing pads name it, though there is no unwinder to call it.
void __gcc_personality_v0(void) { abort(); }
#endif
#ifdef IS_BARE
#include "frame_data.h"
#endif

// Frames pass 4 GiB where pointers allow it. Only the pages that they touch cost memory.
#define STACK_SIZE (size_t)(sizeof(void *) == 8 ? 9ull << 29 : IS_TINY ? 8192 : 1ul << 28)
// The caller's part of the stack: the arguments, and canaries above them.
enum { CALLER_BYTES = IS_TINY ? 128 : 512 };
// The stack pointer starts at one of so many places.
enum { PHASES = IS_TINY ? 64 : 4096 };

static char *stack;
static char *visited;
static jmp_buf finished;
static struct registers left;

static void check_locals_above(uintptr_t limit) {
  FOR_EACH(struct local, local)
    if (local->paths & path && local->start < site->time && site->time < local->end)
      REQUIRE(subject->cells[local->cell].word >= limit, "local %zu lies below the arguments of a call", local->cell);
}

// Takes the arguments, destroys all that a callee may, and answers.
static void act_as_callee(struct registers *registers) {
  const struct convention *convention = site->convention;
  uintptr_t sp = registers->general[SP];
  CHECK(sp % STACK_ALIGNMENT == 0);
  for (size_t i = 0; i < site->argument_count; i++)
    subject->cells[site->first_argument + i].word = *argument(registers, convention, i);
  size_t owned = owned_bytes(convention, site->argument_count);
  check_locals_above(sp + owned);
  fill_randomly((void *)sp, owned);
  destroy(registers, convention->general, convention->floats, convention->float_bytes);
  if (site->kind == STATEPOINT) during_statepoint(registers);
  if (site->result.size) registers->general[RESULT] = subject->cells[site->result.cell].word;
}

static void visit(struct registers *registers) {
  REQUIRE(site && site->paths & path, "path %zu reaches a site that is not on it", path);
  visited[number_of(site)] = 1;
  rearm();
  if (site->kind == MUST_TAIL_CALL) CHECK(registers->general[LINK] == (uintptr_t)returned);
  if (site->kind >= STACK_MAP) before_safepoint(registers);
  if (site->kind != STACK_MAP && site->kind != ANY_REGISTER) act_as_callee(registers);
}

static uintptr_t visit_patched(struct registers *registers) {
  visit(registers);
  return leave_patch();
}

void at_probe(struct registers *registers) {
  uintptr_t link = registers->general[LINK];
  if (link > (uintptr_t)returned && link <= (uintptr_t)detour) left = *registers, longjmp(finished, 1);
  if (link == (uintptr_t)detour_returned) return take_detour(registers, visit_patched);
  visit(registers);
#ifdef __GLIBC__
  if (link != (uintptr_t)returned) check_unwinding(link);
  if (site->throwing_paths & path) throw_to_landing_pad();
#elif defined IS_BARE
  if (link != (uintptr_t)returned) check_frame_data(registers);
#endif
  if (site->convention->callee_pops) pop_on_return(registers, popped_bytes(site->convention, site->argument_count));
}

static void check_preserved(void) {
  const struct convention *own = subject->convention;
  unsigned long general = (own->general | reserved_registers) & ~(subject->has_result << RESULT);
  CHECK(left.general[SP] == final_stack_pointer());
  for (int n = 0; n < GENERALS; n++)
    REQUIRE(!(general >> n & 1) || left.general[n] == entered.general[n], "path %zu loses register %d", path, n);
  for (int n = 0; n < FLOATS; n++)
    REQUIRE(!((unsigned long)own->floats >> n & 1) || !memcmp(left.floats[n], entered.floats[n], own->float_bytes),
            "path %zu loses float register %d", path, n);
  if (subject->has_result) CHECK(left.general[RESULT] == subject->cells[ANSWER_CELL].word);
}

static void check_locals(void) {
  FOR_EACH(struct local, local) {
    if (!(local->paths & path)) continue;
    uintptr_t address = subject->cells[local->cell].word;
    REQUIRE(address % local->align == 0, "local %zu is not aligned", local->cell);
    REQUIRE(address >= (uintptr_t)stack && address + local->size <= entered.general[SP] - PUSHED_BY_CALL,
            "local %zu lies outside the frame", local->cell);
    for (struct local *other = subject->locals; other < local; other++) {
      uintptr_t start = subject->cells[other->cell].word;
      if (other->paths & path && other->start < local->end && local->start < other->end)
        REQUIRE(start + other->size <= address || address + local->size <= start, "locals %zu and %zu overlap",
                other->cell, local->cell);
    }
  }
}

static void check_observations(void) {
  FOR_EACH(struct observation, observation) {
    cell *expected = &subject->cells[observation->paths & path ? observation->expected : ZERO_CELL];
    REQUIRE(!memcmp(&subject->cells[observation->seen], expected, observation->size),
            "path %zu: cell %zu should be as cell %zu", path, observation->seen, expected - subject->cells);
  }
  FOR_EACH(struct site *, site)
    REQUIRE(visited[number_of(*site)] || !((*site)->paths & path), "path %zu misses site %zu", path, (*site)->id);
}

static void run_path(void) {
  char *sp = stack + STACK_SIZE - CALLER_BYTES - (random_state >> 20) % PHASES * STACK_ALIGNMENT, above[CALLER_BYTES];
  struct registers *registers = (struct registers *)sp - 1;
  fill_randomly(registers, sizeof *registers + CALLER_BYTES);
  registers->general[SP] = (uintptr_t)sp;
  registers->general[LINK] = subject->function;
  subject->cells[RETURN_ADDRESS_CELL].word = (uintptr_t)returned;
  subject->cells[RECORD_LINK_CELL].word = RECORD_LINK * sizeof(void *);
  subject->cells[PATH_CELL].word = path;
  char *arguments_end = sp + owned_bytes(subject->convention, subject->parameter_count);
  for (size_t i = 0; i < subject->parameter_count; i++)
    *argument(registers, subject->convention, i) = subject->cells[PATH_CELL + i].word;
  entered = *registers;
  memcpy(above, sp, CALLER_BYTES);
  rearm();
  if (!setjmp(finished)) enter(registers);

  REQUIRE(!memcmp(arguments_end, above + (arguments_end - sp), sp + CALLER_BYTES - arguments_end),
          "path %zu writes to its caller's frame", path);
  check_preserved();
  check_locals();
  check_observations();
}

static void run_subject(size_t index) {
  subject = subjects[index];
  size_t size = subject->cell_count * sizeof(cell);
  memcpy(initial, subject->cells, size);
  random_state = initial[ANSWER_CELL].word;
  arm_sites();
#ifdef __x86_64__
  // The unwinder could not follow a detour. Nor is it told where a tail call is moving the return address to.
  trap_flag = record_count || subject->moves_return_address ? 0 : TRAP_FLAG;
#endif
  for (path = 1; path < 1 << PATHS; path *= 2) {
    visited = calloc(subject->site_count + 1, 1);
    memcpy(subject->cells, initial, size);
    run_path();
    free(visited);
  }
#ifdef __x86_64__
  CHECK(!trap_flag || steps >= PATHS);
  steps = 0;
#endif
}

int main(int argc, char **argv) {
#ifdef IS_BARE
  static _Alignas(16) char memory[STACK_SIZE];
  stack = memory;
#else
  stack = mmap(0, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(stack != MAP_FAILED);
#endif
  load_records(argv[0]);
#ifdef __x86_64__
  unwind_at_each_trap();
#endif
  return run_cases(argv, subject_count, run_subject);
}
