// Unwinds one frame by its .eh_frame data, where there is no system to bring an unwinder. Include functions.h first.

extern const uint8_t __eh_frame_start[], __eh_frame_end[];

// Where the caller's stack pointer is, and how far from that each saved register lies. 0 is for one that is not saved.
struct rules { unsigned base; long offset, saved[GENERALS]; };
struct common { const uint8_t *program, *end; long code_factor, data_factor; unsigned link, encoding; };

static const uint8_t *cursor;

static uint32_t read_fixed(size_t size) {
  uint32_t number = 0;
  memcpy(low_part(&number, sizeof number, size), cursor, size);
  cursor += size;
  return number;
}

static long read_leb(int is_signed) {
  unsigned long number = 0, weight = 1;
  do number += (*cursor & 127) * weight, weight <<= 7;
  while (*cursor++ & 128);
  return is_signed && cursor[-1] & 64 ? number - weight : number;
}

static uintptr_t read_pointer(unsigned encoding) {
  enum { WHOLE = 0, TWO_BYTES = 2, FOUR_BYTES = 3, RELATIVE = 0x10 };
  uintptr_t base = encoding & RELATIVE ? (uintptr_t)cursor : 0;
  unsigned form = encoding & 7;
#ifdef __MSP430__
  // No relocation gives a distance of four bytes. llvm-mc says that it writes one, and writes the address.
  if (form == FOUR_BYTES) base = 0;
#endif
  CHECK(form == WHOLE || form == TWO_BYTES || form == FOUR_BYTES);
  return base + read_fixed(form == WHOLE ? sizeof base : form == TWO_BYTES ? 2 : 4);
}

static struct common read_common(const uint8_t *start) {
  struct common common = {0};
  cursor = start;
  common.end = start + 4 + read_fixed(4);
  const char *letters = (const char *)cursor + 5;
  CHECK(*letters == 'z');
  cursor += 6 + strlen(letters);
  common.code_factor = read_leb(0), common.data_factor = read_leb(1), common.link = read_leb(0);
  size_t size = read_leb(0);
  common.program = cursor + size;
  while (*++letters)
    if (*letters == 'P') read_pointer(*cursor++);
    else if (*letters == 'R') common.encoding = *cursor++;
    else cursor += *letters == 'L';
  return common;
}

// Follows the instructions from `cursor` to `end`, for the code before `distance`.
static void follow(struct rules *rules, const struct common *common, const uint8_t *end, long distance) {
  static struct rules remembered;
  const struct rules first = *rules;
  while (cursor < end && distance > 0) {
    unsigned code = *cursor++, n = code & 63;
    if (code == 5 || code == 6 || code == 8 || code == 17) n = read_leb(0);
    if (code >> 6 != 1) CHECK(n < GENERALS || code < 64);
    switch (code < 64 ? code : code & 0xc0) {
    case 0: break;
    case 0x40: distance -= n * common->code_factor; break;
    case 2: case 3: case 4: distance -= read_fixed(1 << (code - 2)) * common->code_factor; break;
    case 0x80: case 5: case 17: rules->saved[n] = read_leb(code == 17) * common->data_factor; break;
    case 0xc0: case 6: rules->saved[n] = first.saved[n]; break;
    case 8: rules->saved[n] = 0; break;
    case 10: remembered = *rules; break;
    case 11: *rules = remembered; break;
    case 12: rules->base = read_leb(0), rules->offset = read_leb(0); break;
    case 13: rules->base = read_leb(0); break;
    case 14: rules->offset = read_leb(0); break;
    default: REQUIRE(0, "the unwind data has the instruction %#x", code);
    }
  }
}

// The rules at the call that returns to `link`. Gives the number of the return address.
static unsigned find_rules(struct rules *rules, uintptr_t link) {
  for (const uint8_t *entry = __eh_frame_start, *end; entry + 4 < __eh_frame_end; entry = end) {
    cursor = entry;
    end = entry + 4 + read_fixed(4);
    uint32_t back = end > cursor ? read_fixed(4) : 0;
    if (!back) continue;
    struct common common = read_common(entry + 4 - back);
    cursor = entry + 8;
    uintptr_t distance = (link & ~CODE_BIT) - (read_pointer(common.encoding) & ~CODE_BIT);
    if (distance - 1 >= read_pointer(common.encoding & 15)) continue;
    size_t size = read_leb(0);
    const uint8_t *program = cursor + size;
    cursor = common.program, follow(rules, &common, common.end, 1);
    cursor = program, follow(rules, &common, end, distance);
    return common.link;
  }
  REQUIRE(0, "the function has no unwind data");
}

// The data must lead to the function's caller, and recover all the registers that are callee-saved.
static void check_frame_data(const struct registers *registers) {
  struct rules rules = {0};
  size_t at = registers->general[LINK] - subject->function;
  unsigned link = find_rules(&rules, registers->general[LINK]);
  char *top = (char *)registers->general[rules.base] + rules.offset;
  REQUIRE((uintptr_t)top == entered.general[SP], "from +%#zx, the unwind data gives a wrong stack pointer", at);
  REQUIRE(rules.saved[link] && *(char **)(top + rules.saved[link]) == returned, "from +%#zx, the caller is lost", at);
  for (int n = 0; n < GENERALS; n++) {
    uintptr_t found = rules.saved[n] ? *(uintptr_t *)(top + rules.saved[n]) : registers->general[n];
    if ((unsigned long)subject->convention->general >> n & 1)
      REQUIRE(found == entered.general[n], "from +%#zx, the unwind data loses register %d", at, n);
  }
}
