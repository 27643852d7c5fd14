/* The first thread's variables and the exit, as each processor's ABI has them. */

typedef unsigned long word;

#if defined __x86_64__
#define BELOW 1
#define SYSTEM_CALL(number, a, b) __asm__ volatile("syscall" : : "a"(number), "D"(a), "S"(b) : "rcx", "r11", "memory")
#define SET_THREAD(pointer) do { *(char **)(pointer) = (pointer); SYSTEM_CALL(158, 0x1002, pointer); } while (0)
#define EXIT(status) SYSTEM_CALL(60, status, 0)
#elif defined __aarch64__
#define CONTROL_BLOCK 16
#define SET_THREAD(pointer) __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory")
#define EXIT(status) __asm__ volatile("mov x0, %0; mov x8, #93; svc #0" : : "r"(status))
#elif defined __riscv
#define SET_THREAD(pointer) __asm__ volatile("mv tp, %0" : : "r"(pointer) : "memory")
#define EXIT(status) __asm__ volatile("mv a0, %0; li a7, 93; ecall" : : "r"(status))
#elif defined __hexagon__
#define BELOW 1
#define SET_THREAD(pointer) __asm__ volatile("ugp = %0" : : "r"(pointer) : "memory")
#define EXIT(status) __asm__ volatile("r0 = %0\n r6 = #93\n trap0(#1)" : : "r"(status))
#endif
#ifndef BELOW
#define BELOW 0
#endif
#ifndef CONTROL_BLOCK
#define CONTROL_BLOCK 0
#endif

__attribute__((noinline)) static void leave(word status) { EXIT(status); }

struct file_header {
    char identity[24];
    word entry, segments, sections;
    unsigned flags;
    unsigned short size, segment_size, segment_count;
};

struct segment {
    unsigned type;
#if __LP64__
    unsigned flags;
#endif
    word offset, address, load_address, file_size, size;
#if !__LP64__
    unsigned flags;
#endif
    word alignment;
};

extern const struct file_header __ehdr_start;
__attribute__((aligned(256))) static char block[1024];

__attribute__((noinline)) static void make_thread(void) {
    enum { PT_TLS = 7 };
    const struct segment *own = (const void *)((const char *)&__ehdr_start + __ehdr_start.segments);
    while (own->type != PT_TLS) own++;
    char *pointer = block + 512;
    word distance = ((BELOW ? own->size : CONTROL_BLOCK) + own->alignment - 1) & -own->alignment;
    volatile char *variables = BELOW ? pointer - distance : pointer + distance;
    for (word at = 0; at < own->file_size; at++) variables[at] = ((const char *)own->address)[at];
    SET_THREAD(pointer);
}
