// Holds the records of a random function against its registers and its stack. Include functions.h first.

enum { MOVED_BY = 0x1230, MAX_POINTERS = IS_TINY ? 64 : 512 };

// The stack map that ran last. Its own code is back in place until another site is reached.
static struct site *disarmed;
static uint8_t (*displaced)[JUMP_BYTES];

// A site's number within its function.
static size_t number_of(struct site *site) { return site->id - subject->sites[0]->id; }

static uintptr_t patch_start(struct site *site) {
  return record_named(site->id)->address - (site->kind == STATEPOINT ? site->patch_bytes : 0);
}

static void arm_sites(void) {
  displaced = realloc(displaced, (subject->site_count + 1) * sizeof *displaced);
  disarmed = 0;
  FOR_EACH(struct site *, site)
    if ((*site)->patch_bytes) {
      memcpy(displaced[number_of(*site)], (void *)(patch_start(*site) & ~CODE_BIT), JUMP_BYTES);
      write_jump(patch_start(*site), (uintptr_t)detour);
    }
}

static void rearm(void) {
  if (disarmed) write_jump(patch_start(disarmed), (uintptr_t)detour);
  disarmed = 0;
}

// Where the function goes on after a detour. A stack map's shadow is real code, which must run after all.
static uintptr_t leave_patch(void) {
  if (site->kind != STACK_MAP) return patch_start(site) + site->patch_bytes;
  write_code(patch_start(site), displaced[number_of(site)], JUMP_BYTES);
  return patch_start(disarmed = site);
}

static struct record *checked_record(struct registers *registers) {
  struct record *record = record_named(site->id);
  uintptr_t link = registers->general[LINK];
  CHECK(record->function == subject->function);
  if (!site->patch_bytes) CHECK(site->kind == STATEPOINT ? link == record->address : link > record->address);
  if (subject->is_rigid || record->stack_size != UINT64_MAX)
    CHECK(registers->general[SP] + record->stack_size + PUSHED_BY_CALL == entered.general[SP]);
  return record;
}

static void check_values(struct location *places, struct registers *registers) {
  for (size_t i = 0; i < site->value_count; i++) {
    struct operand *value = &site->operands[i];
    cell found;
    read_location(&found, value->size, &places[i], registers);
    REQUIRE(!memcmp(&found, &subject->cells[value->cell], value->size),
            "path %zu: value %zu of record %zu is not at its location (kind %d, register %d, offset %ld)", path, i,
            site->id, places[i].kind, places[i].dwarf, (long)places[i].offset);
  }
}

// Destroys every register that the record does not call live, and that the function need not preserve.
static void destroy_dead(struct record *record, struct registers *registers) {
  unsigned long general = subject->convention->general, floats = subject->convention->floats;
  for (struct live_out *live = record->live_outs; live < record->live_outs + record->live_out_count; live++)
    if (live->dwarf < GENERALS) general |= (live->size > sizeof(uintptr_t) ? 3ul : 1ul) << live->dwarf;
    else if (live->dwarf - FIRST_FLOAT < (unsigned)FLOATS) floats |= 1ul << (live->dwarf - FIRST_FLOAT);
  destroy(registers, general, floats, 16);
}

// The recorded pairs must be just those that are live, each once. Then every object moves.
static void move_objects(struct record *record, struct registers *registers) {
  struct { uintptr_t base, derived, *homes[2]; } found[MAX_POINTERS];
  size_t count = 0, wanted = 0;
  for (struct location *pair = first_pair(record); pair < record->locations + record->location_count; pair += 2)
    for (size_t lane = 0; lane < pair->size / sizeof(uintptr_t); lane++) {
      uintptr_t *base = (uintptr_t *)home(pair, registers) + lane, *derived = (uintptr_t *)home(pair + 1, registers) + lane;
      CHECK(count < MAX_POINTERS);
      found[count++] = (typeof(*found)){*base, *derived, {base, derived}};
    }
  struct operand *pair = site->operands + site->value_count;
  for (size_t p = 0; p < site->pair_count; p++, pair += 2)
    for (size_t lane = 0; lane < pair->size / sizeof(uintptr_t); lane++, wanted++) {
      uintptr_t base = subject->cells[pair[0].cell].words[lane], derived = subject->cells[pair[1].cell].words[lane];
      size_t i = 0;
      while (i < count && (found[i].base != base || found[i].derived != derived)) i++;
      REQUIRE(i < count, "path %zu: pair %zu of record %zu is not at its locations", path, p, site->id);
    }
  REQUIRE(count == wanted, "record %zu has %zu pairs for %zu", site->id, count, wanted);

  for (size_t i = 0; i < count; i++) {
    *found[i].homes[0] = found[i].base + MOVED_BY;
    *found[i].homes[1] = found[i].derived + MOVED_BY;
  }
  FOR_EACH(struct operand, root)
    for (size_t lane = 0; lane < root->size / sizeof(uintptr_t); lane++)
      if (subject->cells[root->cell].words[lane]) subject->cells[root->cell].words[lane] += MOVED_BY;
}

// The part of a site that comes before its callee destroys any register.
static void before_safepoint(struct registers *registers) {
  struct record *record = checked_record(registers);
  if (site->kind == STATEPOINT) return;
  size_t results = site->kind == ANY_REGISTER && site->result.size;
  CHECK(record->location_count == results + site->value_count);
  check_values(record->locations + results, registers);
  if (site->kind != ANY_REGISTER) return;
  for (size_t i = 0; i < results + site->argument_count; i++) CHECK(record->locations[i].kind == REGISTER);
  destroy_dead(record, registers);
  if (!results) return;
  // A float in a wider register keeps the bits above it all ones, as RISC-V asks.
  if (record->locations->dwarf >= FIRST_FLOAT) memset(home(record->locations, registers), 0xff, 16);
  memcpy(low_bytes(record->locations, registers, site->result.size), &subject->cells[site->result.cell], site->result.size);
}

// A statepoint's locations must hold while its callee runs.
static void during_statepoint(struct registers *registers) {
  struct record *record = record_named(site->id);
  CHECK(first_pair(record) == record->locations + DEOPT_AT + site->value_count);
  check_values(record->locations + DEOPT_AT, registers);
  move_objects(record, registers);
}
