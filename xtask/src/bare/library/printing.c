// `printf` and its kin, for the standard streams and for strings. Floats have no exponent, and are below 2^64.
#include "library.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#undef putchar

// A stream is only ever told from the other by its address.
static char streams[2];
static struct _reent state = {._stdout = (FILE *)&streams[0], ._stderr = (FILE *)&streams[1]};
struct _reent *_impure_ptr = &state;
struct _reent *__getreent(void) { return &state; }

// A string, or a buffer that is written to a file whenever it is full.
struct sink {
  char *bytes;
  size_t room, used, total;
  int file;
};

static void flush(struct sink *sink) {
  if (sink->used) __host(sink->file, (intptr_t)sink->bytes, sink->used, HOST_WRITE);
  sink->used = 0;
}

static void put(struct sink *sink, char byte) {
  if (sink->file && sink->used == sink->room) flush(sink);
  if (sink->used < sink->room) sink->bytes[sink->used++] = byte;
  sink->total++;
}

// Writes at least so many digits, which end at `end`, and gives their start.
static char *digits(char *end, uint64_t number, unsigned base, char ten, int least) {
  for (; number || least > 0; least--, number /= base) {
    unsigned digit = number % base;
    *--end = digit < 10 ? '0' + digit : ten + digit - 10;
  }
  return end;
}

// The same for a float, whose last digit is cut off and not rounded. Integers do it, since they take less code.
static char *fixed_point(char *end, double number, int precision) {
  enum { FRACTION_BITS = 52, POINT = 60 };
  uint64_t bits = *(uint64_t *)&number, one = 1ull << FRACTION_BITS, all = bits % one + one;
  int after_point = 1023 + FRACTION_BITS - (int)(bits >> FRACTION_BITS & 0x7ff);
  if (after_point > POINT) all = after_point - POINT < 64 ? all >> (after_point - POINT) : 0, after_point = POINT;
  if (after_point < 0) all <<= -after_point, after_point = 0;
  char *text = end - precision;
  uint64_t rest = all;
  for (char *next = text; next < end; next++) {
    rest = (rest & (1ull << after_point) - 1) * 10;
    *next = '0' + (rest >> after_point);
  }
  if (precision) *--text = '.';
  text = digits(text, all >> after_point, 10, 0, 1);
  if (bits >> 63) *--text = '-';
  return text;
}

static void format(struct sink *sink, const char *next, va_list list) {
  for (; *next; next++) {
    if (*next != '%') {
      put(sink, *next);
      continue;
    }
    bool is_left = false, is_marked = false;
    char fill = ' ', buffer[48], *end = buffer + sizeof buffer, *text = end;
    const char *prefix = "";
    while (*++next && strchr("-#0+ ", *next)) {
      is_left |= *next == '-';
      is_marked |= *next == '#';
      if (*next == '0') fill = '0';
      if (*next == '+' || *next == ' ') prefix = *next == '+' ? "+" : " ";
    }
    int width = *next == '*' ? next++, va_arg(list, int) : 0, precision = -1;
    while (*next >= '0' && *next <= '9') width = width * 10 + *next++ - '0';
    if (*next == '.') precision = *++next == '*' ? next++, va_arg(list, int) : 0;
    while (*next >= '0' && *next <= '9') precision = precision * 10 + *next++ - '0';
    size_t size = sizeof(int);
    for (; *next && strchr("hlzjtL", *next); next++) {
      if (*next == 'h') size = next[-1] == 'h' ? 1 : sizeof(short);
      if (*next == 'l' || *next == 'j') size = next[-1] == 'l' || *next == 'j' ? sizeof(long long) : sizeof(long);
    }
    if (*next == 's') {
      text = va_arg(list, char *);
      for (end = text; precision-- && *end;) end++;
    } else if (*next == 'c' || *next == '%') {
      *--text = *next == 'c' ? va_arg(list, int) : '%';
    } else if (*next == 'f' || *next == 'g') {
      text = fixed_point(end, va_arg(list, double), precision < 0 ? 6 : precision);
      while (*next == 'g' && memchr(text, '.', end - text) && strchr("0.", end[-1])) end--;
    } else if (strchr("diuoxXp", *next)) {
      uint64_t number = size > sizeof(long) ? va_arg(list, uint64_t)
                        : size > sizeof(int) ? va_arg(list, unsigned long) : va_arg(list, unsigned);
      uint64_t mask = UINT64_MAX >> (64 - 8 * size);
      unsigned base = *next == 'o' ? 8 : strchr("xXp", *next) ? 16 : 10;
      number &= mask;
      if (strchr("di", *next) && number > mask / 2) prefix = "-", number = -number & mask;
      if (*next == 'p' || is_marked && number && base != 10) prefix = base == 8 ? "0" : *next == 'X' ? "0X" : "0x";
      text = digits(end, number, base, *next == 'X' ? 'A' : 'a', precision < 0 ? 1 : precision);
    } else {
      put(sink, '?');
    }
    width -= (end - text) + strlen(prefix);
    while (!is_left && fill == ' ' && width-- > 0) put(sink, ' ');
    while (*prefix) put(sink, *prefix++);
    while (!is_left && width-- > 0) put(sink, '0');
    while (text < end) put(sink, *text++);
    while (width-- > 0) put(sink, ' ');
  }
}

WEAK int vsnprintf(char *to, size_t room, const char *text, va_list list) {
  struct sink sink = {to, room ? room - 1 : 0};
  format(&sink, text, list);
  if (room) to[sink.used] = 0;
  return sink.total;
}

WEAK int vfprintf(FILE *stream, const char *text, va_list list) {
  char buffer[128];
  struct sink sink = {buffer, sizeof buffer, .file = stream == state._stderr ? 2 : 1};
  format(&sink, text, list);
  flush(&sink);
  return sink.total;
}

#define WITH_LIST(call) { va_list list; va_start(list, text); int count = call; va_end(list); return count; }
WEAK int vprintf(const char *text, va_list list) { return vfprintf(stdout, text, list); }
WEAK int vsprintf(char *to, const char *text, va_list list) { return vsnprintf(to, SIZE_MAX, text, list); }
WEAK int printf(const char *text, ...) WITH_LIST(vfprintf(stdout, text, list))
WEAK int fprintf(FILE *stream, const char *text, ...) WITH_LIST(vfprintf(stream, text, list))
WEAK int sprintf(char *to, const char *text, ...) WITH_LIST(vsnprintf(to, SIZE_MAX, text, list))
WEAK int snprintf(char *to, size_t room, const char *text, ...) WITH_LIST(vsnprintf(to, room, text, list))

WEAK size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
  __host(stream == state._stderr ? 2 : 1, (intptr_t)bytes, size * count, HOST_WRITE);
  return count;
}

WEAK int fputc(int code, FILE *stream) { return fwrite(&(char){code}, 1, 1, stream), (unsigned char)code; }
WEAK int fputs(const char *text, FILE *stream) { return fwrite(text, 1, strlen(text), stream); }
WEAK int putchar(int code) { return fputc(code, stdout); }
WEAK int puts(const char *text) { return fputs(text, stdout), putchar('\n'); }
WEAK int fflush(FILE *stream) { return 0; }
