// Runs each call as both compilers have made it, and prints the first inputs for which the two differ.

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "calls.h"

#define ROUNDS 600
// `_mm256_set_epi8` has so many.
#define ARGUMENTS 32
#define COUNT(array) (sizeof array / sizeof *array)

extern const struct call calls[], reference_calls[];

static _Alignas(VALUE) char inputs[ROUNDS][ARGUMENTS * VALUE];
static const char *running;

static uint64_t next(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t integer_at_an_edge(int bits) {
    uint64_t near = next() % 3 - 1;
    switch (next() % 4) {
    case 0: return near;
    case 1: return (1ull << (bits - 1)) + near;
    case 2: return (1ull << next() % bits) + near;
    default: return -(1ull << next() % bits) + near;
    }
}

static uint64_t float_bits(double value, int bits) {
    union { float number; uint32_t bits; } single = {value};
    union { double number; uint64_t bits; } twice = {value};
    return bits == 32 ? single.bits : twice.bits;
}

static uint64_t float_at_an_edge(int bits) {
    static const double edges[] = {0, 0, 0.5, 1, 1.5, 2, 2.5, 65504, 65520, 0x1p-14, 0x1p-25, 0x1p-126, 0x1p-149,
                                   0x1p-1022, 0x1p-1074, 0x1p23, 0x1p31, 0x1p32, 0x1p52, 0x1p63, 0x1p64, 0x1p127,
                                   0x1p1023, __builtin_inf(), __builtin_inf(), __builtin_nan("")};
    // The neighbours of infinity are the greatest number and a signalling NaN.
    uint64_t near = next() % 2 ? 0 : next() % 3 - 1;
    return float_bits(edges[next() % COUNT(edges)], bits) + near ^ (next() & 1) << (bits - 1);
}

enum style { RANDOM, EDGES, SMALL, FLOAT_EDGES, FLOATS };
static const struct { enum style style; int bits; } styles[] = {
    {RANDOM, 64}, {EDGES, 8},  {EDGES, 16}, {EDGES, 32},       {EDGES, 64},       {SMALL, 8},   {SMALL, 16},
    {SMALL, 32},  {SMALL, 64}, {FLOATS, 32}, {FLOAT_EDGES, 32}, {FLOAT_EDGES, 64}, {FLOATS, 64},
};

static uint64_t lane(enum style style, int bits) {
    switch (style) {
    case EDGES: return integer_at_an_edge(bits);
    // Counts and indices, a little beyond those that mean something.
    case SMALL: return next() % 3 ? next() % (bits + 4) : -(next() % (bits + 4));
    case FLOAT_EDGES: return float_at_an_edge(bits);
    case FLOATS: return float_bits((int32_t)next() / (double)(1ull << next() % 40), bits);
    default: return next();
    }
}

// The arguments of a round mostly have one style, and now and then a lane of the one before.
static void fill(char *arguments, int round) {
    for (int place = 0; place < ARGUMENTS; place++) {
        int which = next() % 4 ? round % COUNT(styles) : next() % COUNT(styles);
        int bytes = styles[which].bits / 8;
        for (char *at = arguments + place * VALUE; at < arguments + (place + 1) * VALUE; at += bytes) {
            uint64_t value = lane(styles[which].style, styles[which].bits);
            memcpy(at, place > 0 && next() % 8 == 0 ? at - VALUE : (char *)&value, bytes);
        }
    }
}

// The IR does not say which NaN arithmetic gives.
static void forget_nans(char *result, int bytes) {
    uint64_t infinity = bytes == 2 ? 0x7c00 : bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
    for (char *at = result; bytes != 0 && at < result + VALUE; at += bytes) {
        uint64_t value = 0;
        memcpy(&value, at, bytes);
        if ((value & ~(1ull << (8 * bytes - 1))) > infinity) memset(at, 0xff, bytes);
    }
}

static void show(const char *title, const char *bytes, int size) {
    printf("    %-9s", title);
    for (int at = 0; at < size; at++) printf("%s%02x", at % 8 ? "" : " ", (unsigned char)bytes[at]);
    printf("\n");
}

static int agrees(const struct call *ours, const struct call *theirs, int shows_values) {
    for (int round = 0; round < ROUNDS; round++) {
        _Alignas(VALUE) char results[2][VALUE] = {0}, memory[2][MEMORY];
        for (int side = 0; side < 2; side++) {
            if (theirs->has_pointer) memcpy(memory[side], inputs[round] + sizeof *inputs - MEMORY, MEMORY);
            (side ? theirs : ours)->run(inputs[round], results[side], memory[side]);
        }
        int same_memory = !theirs->has_pointer || memcmp(memory[0], memory[1], MEMORY) == 0;
        if (same_memory && memcmp(results[0], results[1], VALUE) == 0) continue;
        forget_nans(results[0], theirs->float_bytes);
        forget_nans(results[1], theirs->float_bytes);
        if (same_memory && memcmp(results[0], results[1], VALUE) == 0) continue;
        printf("%s differs%s%s", theirs->name, same_memory ? "" : " in memory", shows_values ? "\n" : "; ");
        if (!shows_values) return 0;
        for (int place = 0; place < theirs->arguments && place < 5; place++)
            show("argument", inputs[round] + place * VALUE, VALUE / 2);
        show("actual", same_memory ? results[0] : memory[0] + 2 * VALUE, VALUE);
        show("expected", same_memory ? results[1] : memory[1] + 2 * VALUE, VALUE);
        return 0;
    }
    return 1;
}

static void crashed(int signal) {
    printf("%s gets signal %d\n", running, signal);
    fflush(stdout);
    _exit(1);
}

int main(void) {
    signal(SIGILL, crashed);
    signal(SIGSEGV, crashed);
    signal(SIGBUS, crashed);
    for (int round = 0; round < ROUNDS; round++) fill(inputs[round], round);
    int count = 0, faults = 0;
    for (; reference_calls[count].name; count++) {
        running = reference_calls[count].name;
        // The names of the later ones are enough.
        faults += !agrees(&calls[count], &reference_calls[count], faults < 2);
        if (faults > 2 && count % 64 == 0) printf("\n");
    }
    printf("%d calls agree\n", count - faults);
    return faults != 0;
}
