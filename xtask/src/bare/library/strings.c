// <string.h>, and the plain functions of <stdlib.h> and <ctype.h>.
#include "library.h"

typedef unsigned char byte;

WEAK void *memmove(void *to, const void *from, size_t size) {
  if ((uintptr_t)to - (uintptr_t)from < size)
    while (size--) ((byte *)to)[size] = ((byte *)from)[size];
  else
    for (size_t i = 0; i < size; i++) ((byte *)to)[i] = ((byte *)from)[i];
  return to;
}

WEAK void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
WEAK void *mempcpy(void *to, const void *from, size_t size) { return (byte *)memmove(to, from, size) + size; }

WEAK void *memset(void *to, int value, size_t size) {
  while (size--) ((byte *)to)[size] = value;
  return to;
}

WEAK int memcmp(const byte *a, const byte *b, size_t size) {
  for (; size; size--, a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

WEAK int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }

WEAK void *memchr(const byte *bytes, int wanted, size_t size) {
  for (; size; size--, bytes++)
    if (*bytes == (byte)wanted) return (void *)bytes;
  return NULL;
}

WEAK size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

WEAK int strncmp(const byte *a, const byte *b, size_t size) {
  for (; size; size--, a++, b++)
    if (*a != *b || !*a) return *a - *b;
  return 0;
}

WEAK int strcmp(const void *a, const void *b) { return strncmp(a, b, SIZE_MAX); }
WEAK char *strcpy(char *to, const char *from) { return memmove(to, from, strlen(from) + 1); }
WEAK char *stpcpy(char *to, const char *from) { return (char *)mempcpy(to, from, strlen(from) + 1) - 1; }
WEAK char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }
WEAK char *strchr(const char *text, int wanted) { return memchr((byte *)text, wanted, strlen(text) + 1); }

WEAK char *strncpy(char *to, const char *from, size_t size) {
  for (size_t i = 0; i < size; i++) from += (to[i] = *from) != 0;
  return to;
}

WEAK char *strrchr(const char *text, int wanted) {
  for (size_t i = strlen(text) + 1; i--;)
    if (text[i] == (char)wanted) return (char *)text + i;
  return NULL;
}

WEAK int atoi(const char *text) {
  int number = 0;
  for (const char *next = text + (*text == '-'); *next >= '0' && *next <= '9'; next++)
    number = number * 10 + *next - '0';
  return *text == '-' ? -number : number;
}

WEAK int abs(int number) { return number < 0 ? -number : number; }
WEAK long labs(long number) { return number < 0 ? -number : number; }
WEAK long long llabs(long long number) { return number < 0 ? -number : number; }
WEAK int isprint(int code) { return code >= ' ' && code <= '~'; }

WEAK void qsort(byte *all, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  for (size_t sorted = 1; sorted < count; sorted++)
    for (byte *item = all + sorted * size; item > all && compare(item - size, item) > 0; item -= size)
      for (byte *next = item; next < item + size; next++) {
        byte moved = *next;
        *next = *(next - size);
        *(next - size) = moved;
      }
}
