// What newlib asks of a system, in terms of Linux's calls. One that the description's `Host` lacks fails with ENOSYS.

#include "../common.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

// newlib copies this variable to its own `errno` after each call.
#undef errno
extern int errno;

enum {
  LINUX_ENOSYS = 38,
  // Up to this one, Linux and newlib number their errors alike.
  LAST_COMMON_ERROR = 34,
  CURRENT_FOLDER = -100,
  NO_PATH = 0x1000,
  BASIC_STATUS = 0x7ff,
  TERMINAL_SETTINGS = 0x5401,
  REAL_TIME = 0,
  PROCESS_TIME = 2,
};

// Makes a call if the host has it. `HOST_name` is then 1, and else no macro.
#define CALL(name, ...) (STRING(HOST_##name)[0] == '1' ? HOST_CALL(name, __VA_ARGS__) : -LINUX_ENOSYS)

INLINE intptr_t checked(intptr_t result) {
  if (!is_error(result)) return result;
  errno = -result <= LAST_COMMON_ERROR ? -result : -result == LINUX_ENOSYS ? ENOSYS : EIO;
  return -1;
}

_READ_WRITE_RETURN_TYPE _read(int file, void *bytes, size_t size) { return checked(CALL(read, file, bytes, size)); }
_READ_WRITE_RETURN_TYPE _write(int file, const void *bytes, size_t size) {
  return checked(CALL(write, file, bytes, size));
}
int _close(int file) { return checked(CALL(close, file)); }
int _unlink(const char *path) { return checked(CALL(unlinkat, CURRENT_FOLDER, path)); }
int _rename(const char *from, const char *to) {
  return checked(CALL(renameat2, CURRENT_FOLDER, from, CURRENT_FOLDER, to));
}

int _open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
  va_end(rest);
  int for_linux = (flags & O_ACCMODE) | (flags & O_CREAT ? 0100 : 0) | (flags & O_EXCL ? 0200 : 0) |
                  (flags & O_TRUNC ? 01000 : 0) | (flags & O_APPEND ? 02000 : 0);
  return checked(CALL(openat, CURRENT_FOLDER, path, for_linux, mode));
}

_off_t _lseek(int file, _off_t offset, int whence) {
#ifdef HOST_llseek
  int64_t place;
  return checked(HOST_CALL(llseek, file, (int64_t)offset >> 32, offset, &place, whence)) < 0 ? -1 : place;
#else
  return checked(CALL(lseek, file, offset, whence));
#endif
}

// Of Linux's calls for this, only `statx` has one structure on all processors.
INLINE int status_of(int folder, const char *path, int flags, struct stat *status) {
  struct {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, user, group;
    uint16_t mode, padding;
    uint64_t node, size, rest[26];
  } answer;
  if (checked(CALL(statx, folder, path, flags, BASIC_STATUS, &answer)) < 0) return -1;
  *status = (struct stat){.st_mode = answer.mode, .st_nlink = answer.links, .st_size = answer.size};
  return 0;
}

int _fstat(int file, struct stat *status) { return status_of(file, "", NO_PATH, status); }
int _stat(const char *path, struct stat *status) { return status_of(CURRENT_FOLDER, path, 0, status); }

int _isatty(int file) {
  uint32_t settings[16];
  return checked(CALL(ioctl, file, TERMINAL_SETTINGS, settings)) == 0;
}

struct instant {
  int64_t seconds, nanoseconds;
};

INLINE bool read_clock(int clock, struct instant *now) {
#ifdef HOST_clock_gettime64
  return checked(HOST_CALL(clock_gettime64, clock, now)) == 0;
#else
  return checked(sizeof(void *) == 8 ? CALL(clock_gettime, clock, now) : -LINUX_ENOSYS) == 0;
#endif
}

int _gettimeofday(struct timeval *time, void *zone) {
  struct instant now;
  if (!read_clock(REAL_TIME, &now)) return -1;
  if (time != NULL) *time = (struct timeval){now.seconds, (int32_t)now.nanoseconds / 1000};
  return 0;
}

clock_t _times(struct tms *times) {
  struct instant now;
  if (!read_clock(PROCESS_TIME, &now)) return -1;
  *times = (struct tms){now.seconds * CLOCKS_PER_SEC + (int32_t)now.nanoseconds / (1000000000 / CLOCKS_PER_SEC)};
  return times->tms_utime;
}

// A board's script says with these where the heap is. Without them, the host gives memory.
extern WEAK char __heap_start[], __heap_end[];
char *__heap_top;

void *_sbrk(ptrdiff_t increment) {
  bool is_own = __heap_end != NULL;
  if (__heap_top == NULL) __heap_top = is_own ? __heap_start : (char *)CALL(brk, 0);
  uintptr_t old = (uintptr_t)__heap_top;
  uintptr_t top = old + increment;
  bool wraps = (top < old) != (increment < 0);
  if (is_error(old) || wraps || (is_own ? top > (uintptr_t)__heap_end : (uintptr_t)CALL(brk, top) != top)) {
    errno = ENOMEM;
    return (void *)-1;
  }
  __heap_top = (char *)top;
  return (void *)old;
}

// newlib's `aligned_alloc` calls this.
int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void *block = memalign(alignment, size);
  if (block == NULL) return ENOMEM;
  *result = block;
  return 0;
}

// The program is the only process, and a signal ends it with the status that a shell would show.
pid_t _getpid(void) { return 1; }

int _kill(pid_t process, int signal) {
  if (process != _getpid()) return checked(-ESRCH);
  if (signal != 0) _exit(128 + signal);
  return 0;
}

int _fcntl(int file, int command, ...) { return checked(-LINUX_ENOSYS); }
int _link(const char *from, const char *to) { return checked(-LINUX_ENOSYS); }
int _mkdir(const char *path, mode_t mode) { return checked(-LINUX_ENOSYS); }
