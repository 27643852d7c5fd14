// The functions of <string.h> that a compiler may call unasked.

#include <string.h>

typedef uintptr_t __attribute__((may_alias)) Word;

INLINE bool is_aligned(uintptr_t address) { return address % sizeof(Word) == 0; }

// It goes upwards, which `memmove` relies on.
SHARED void *__copy_upwards(void *to, const void *from, size_t size) {
  unsigned char *next = to;
  const unsigned char *source = from;
  if (is_aligned((uintptr_t)to ^ (uintptr_t)from)) {
    for (; size > 0 && !is_aligned((uintptr_t)next); size--) *next++ = *source++;
    for (; size >= sizeof(Word); size -= sizeof(Word), next += sizeof(Word), source += sizeof(Word))
      *(Word *)next = *(const Word *)source;
  }
  while (size-- > 0) *next++ = *source++;
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return __copy_upwards(to, from, size); }

void *memmove(void *to, const void *from, size_t size) {
  if ((uintptr_t)to - (uintptr_t)from >= size) return __copy_upwards(to, from, size);
  while (size-- > 0) ((unsigned char *)to)[size] = ((const unsigned char *)from)[size];
  return to;
}

void *memset(void *to, int value, size_t size) {
  unsigned char *next = to;
  Word pattern = (Word)-1 / 0xff * (unsigned char)value;
  for (; size > 0 && !is_aligned((uintptr_t)next); size--) *next++ = value;
  for (; size >= sizeof(Word); size -= sizeof(Word), next += sizeof(Word)) *(Word *)next = pattern;
  while (size-- > 0) *next++ = value;
  return to;
}

int memcmp(const void *a, const void *b, size_t size) {
  for (const unsigned char *left = a, *right = b; size > 0; size--, left++, right++)
    if (*left != *right) return *left - *right;
  return 0;
}

int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }

void *memchr(const void *bytes, int wanted, size_t size) {
  for (const unsigned char *next = bytes; size > 0; size--, next++)
    if (*next == (unsigned char)wanted) return (void *)next;
  return NULL;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length] != 0) length++;
  return length;
}

int strcmp(const char *a, const char *b) {
  for (; *a != 0 && *a == *b; a++) b++;
  return (unsigned char)*a - (unsigned char)*b;
}
