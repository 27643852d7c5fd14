// The running program's .llvm_stackmaps section, and the places that its locations name. Include machine.h first.
#ifndef IS_BARE
#include <elf.h>
#include <link.h>
#endif

enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, CONSTANT_INDEX };
// A statepoint's first locations. Its deopt state follows, and then its pairs of pointers.
enum { CONVENTION_AT, FLAGS_AT, DEOPT_COUNT_AT, DEOPT_AT };

struct location { uint8_t kind, unused; uint16_t size, dwarf, unused_too; int32_t offset; };
struct live_out { uint16_t dwarf; uint8_t unused, size; };
struct record {
  uint64_t id, stack_size;
  uintptr_t function, address;
  size_t location_count, live_out_count;
  struct location *locations;
  struct live_out *live_outs;
};

static struct record *records;
static size_t record_count;
static uint64_t *pooled;

// Finds the section of a program that lies at a fixed address. It is empty if there is none.
static char *find_section(const char *program, char **end) {
#ifdef IS_BARE
  extern char __stackmaps_start[], __stackmaps_end[];
  return *end = __stackmaps_end, __stackmaps_start;
#else
  FILE *file = fopen(program, "rb");
  CHECK(file && !fseek(file, 0, SEEK_END));
  char *image = mmap(0, ftell(file), PROT_READ, MAP_PRIVATE, fileno(file), 0);
  CHECK(image != MAP_FAILED);
  ElfW(Ehdr) *elf = (void *)image;
  ElfW(Shdr) *sections = (void *)(image + elf->e_shoff);
  for (ElfW(Shdr) *section = sections; section < sections + elf->e_shnum; section++)
    if (!strcmp(image + sections[elf->e_shstrndx].sh_offset + section->sh_name, ".llvm_stackmaps"))
      return *end = (char *)section->sh_addr + section->sh_size, (char *)section->sh_addr;
  return *end = 0;
#endif
}

// Reads the records of a program that has one object with stack maps, or none.
static void load_records(const char *program) {
  char *end, *at = find_section(program, &end);
  if (at == end) return;

  struct { uint8_t version, unused[3]; uint32_t functions, constants, records; } *header = (void *)at;
  struct { uint64_t address, stack_size, records; } *functions = (void *)(header + 1);
  CHECK(header->version == 3);
  records = calloc(header->records, sizeof *records);
  CHECK(records);
  pooled = (uint64_t *)(functions + header->functions);
  at = (char *)(pooled + header->constants);
  for (size_t f = 0; f < header->functions; f++)
    for (size_t r = 0; r < functions[f].records; r++) {
      CHECK(record_count < header->records);
      struct { uint64_t id; uint32_t offset; uint16_t flags, count; struct location all[]; } *head = (void *)at;
      struct { uint16_t unused, count; struct live_out all[]; } *tail = (void *)ALIGN_UP(&head->all[head->count], 8);
      at = (char *)ALIGN_UP(&tail->all[tail->count], 8);
      records[record_count++] = (struct record){head->id, functions[f].stack_size, functions[f].address,
                                                functions[f].address + head->offset, head->count, tail->count,
                                                head->all, tail->all};
    }
  CHECK(record_count == header->records && at == end);
}

static struct record *record_at(uintptr_t address) {
  for (size_t i = 0; i < record_count; i++)
    if (records[i].address == address) return &records[i];
  return 0;
}

static struct record *record_named(uint64_t id) {
  for (size_t i = 0; i < record_count; i++)
    if (records[i].id == id) return &records[i];
  REQUIRE(0, "no record has the id %llu", (unsigned long long)id);
}

// Where a value in a register or a slot can be read and replaced.
static void *home(struct location *place, struct registers *registers) {
  if (place->kind == REGISTER && place->dwarf >= FIRST_FLOAT) {
    CHECK(place->dwarf < FIRST_FLOAT + FLOATS);
    return registers->floats[place->dwarf - FIRST_FLOAT];
  }
  CHECK((place->kind == REGISTER || place->kind == INDIRECT) && place->dwarf < GENERALS);
  uintptr_t *general = &registers->general[place->dwarf];
  return place->kind == REGISTER ? (void *)general : (char *)*general + place->offset;
}

// Where the lowest `size` bytes of such a value are.
static void *low_bytes(struct location *place, struct registers *registers, size_t size) {
  return low_part(home(place, registers), place->kind == REGISTER ? sizeof(uintptr_t) : place->size, size);
}

// Copies the lowest `size` bytes of a recorded value.
static void read_location(void *copy, size_t size, struct location *place, struct registers *registers) {
  uint64_t number = place->kind == CONSTANT_INDEX ? pooled[place->offset] : place->offset;
  if (place->kind == DIRECT) number += registers->general[place->dwarf];
  CHECK(size <= place->size);
  int has_home = place->kind == REGISTER || place->kind == INDIRECT;
  memcpy(copy, has_home ? low_bytes(place, registers, size) : low_part(&number, sizeof number, size), size);
}

static uintptr_t word_at(struct location *place, struct registers *registers) {
  uintptr_t word;
  read_location(&word, sizeof word, place, registers);
  return word;
}

// The locations of a statepoint's pointers: a base and a derived one in turn, up to the end of the record.
static struct location *first_pair(struct record *record) {
  CHECK(record->location_count >= DEOPT_AT && record->locations[DEOPT_COUNT_AT].kind == CONSTANT);
  size_t first = DEOPT_AT + record->locations[DEOPT_COUNT_AT].offset;
  CHECK(first <= record->location_count && (record->location_count - first) % 2 == 0);
  return record->locations + first;
}
