// A copying collector for trees.ll. It finds its roots through the stack maps alone, moves every object at every
// allocation, and poisons what it leaves behind.
#include "machine.h"
#include "stackmaps.h"

struct node {
  struct node *children[2], *moved_to;
  uint32_t values[4];
};

// With three spaces, a stale pointer cannot turn valid again at the next collection.
enum { SPACES = 3, DEPTH = IS_TINY ? 3 : 5, NODES = 16 << DEPTH, MAX_ROOTS = 8 << DEPTH, POISON = 0xdb };
// A tree takes more allocations than this.
enum { LEAST_COLLECTIONS = 15 << DEPTH };

static struct node spaces[SPACES][NODES], *from, *to = spaces[0], *next = spaces[0];
static size_t collections, interior_roots, most_frames;

uint32_t trees(uint32_t depth);

static struct node *copy(struct node *node) {
  if (!node) return 0;
  CHECK(node >= from && node < from + NODES && ((char *)node - (char *)from) % sizeof *node == 0);
  if (!node->moved_to) {
    *next = *node;
    node->moved_to = next++;
  }
  return node->moved_to;
}

// All of a frame's pointers are read before any is written, as pairs share their bases.
static void move_roots(struct record *record, struct registers *frame) {
  struct location *pairs = first_pair(record);
  size_t count = record->locations + record->location_count - pairs;
  uintptr_t moved[MAX_ROOTS];
  CHECK(count <= MAX_ROOTS);
  for (size_t i = 0; i < count; i += 2) {
    uintptr_t base = word_at(&pairs[i], frame), derived = word_at(&pairs[i + 1], frame);
    moved[i] = (uintptr_t)copy((struct node *)base);
    moved[i + 1] = moved[i] + (derived - base);
    interior_roots += derived != base;
  }
  for (size_t i = 0; i < count; i++) {
    if (pairs[i].kind == CONSTANT) continue;
    CHECK(pairs[i].kind == INDIRECT && (pairs[i].dwarf == SP || pairs[i].dwarf == FP));
    *(uintptr_t *)home(&pairs[i], frame) = moved[i];
  }
}

// A caller's stack pointer comes from the recorded stack size, and its return address from the frame record.
static void walk_stack(struct registers frame) {
  size_t frames = 0;
  for (struct record *record; (record = record_at(frame.general[LINK])); frames++) {
    move_roots(record, &frame);
    uintptr_t *link = (uintptr_t *)frame.general[FP] + RECORD_LINK;
    CHECK(record->stack_size != UINT64_MAX);
    frame.general[SP] += record->stack_size + PUSHED_BY_CALL;
    frame.general[LINK] = link[0];
    frame.general[FP] = link[-1];
  }
  CHECK(frames);
  if (frames > most_frames) most_frames = frames;
}

// The program allocates by calling `probe`.
void at_probe(struct registers *registers) {
  size_t used = next - to;
  from = to;
  to = next = spaces[++collections % SPACES];
  walk_stack(*registers);
  for (struct node *node = to; node < next; node++)
    for (int side = 0; side < 2; side++) node->children[side] = copy(node->children[side]);
  memset(from, POISON, used * sizeof *from);
  CHECK(next < to + NODES);
  registers->general[RESULT] = (uintptr_t)memset(next++, 0, sizeof *next);
}

// What `digest` in trees.ll gives for the tree that `build` makes, or for its mirror image.
static uint32_t expected(uint32_t depth, uint32_t label, int mirrored) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < 4; i++) sum = sum * 31 + label * 4 + i;
  for (int side = 0; side < 2; side++)
    sum = sum * 31 + (depth ? expected(depth - 1, label * 2 + (side ^ mirrored), mirrored) : 0);
  return sum;
}

int main(int argc, char **argv) {
  load_records(argv[0]);
  CHECK(trees(DEPTH) == expected(DEPTH, 1, 0) + 3 * expected(DEPTH, 1, 1));
  CHECK(collections > LEAST_COLLECTIONS && interior_roots > LEAST_COLLECTIONS && most_frames > DEPTH);
  return 0;
}
