// Operands of consecutive registers get the right values when those are repeated, reordered, live across calls,
// and more than the registers hold.
// targets: aarch64

#include <arm_neon.h>

#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9)

static uint8_t in[10][64], out[10][64], looked_up[10][16];

__attribute__((noinline)) static void destroy_vectors(void) {
    __asm__ volatile("movi v0.16b, #7\n movi v1.16b, #7\n movi v17.16b, #7" ::: "v0", "v1", "v17", "memory");
}

__attribute__((noinline)) static void mix(int rounds, uint8x16_t indices) {
#define LOAD(n) uint8x16x4_t v##n = vld4q_u8(in[n]);
    EACH(LOAD)
    for (int round = 0; round < rounds; round++) {
#define TURN(n) v##n = vld4q_lane_u8(in[9 - n] + 4 * round, ((uint8x16x4_t){{v##n.val[3], v##n.val[0], v##n.val[1], v##n.val[0]}}), n);
        EACH(TURN)
        if (round & 1) destroy_vectors();
    }
#define LOOK_UP(n) vst1q_u8(looked_up[n], vqtbx3q_u8(v##n.val[2], ((uint8x16x3_t){{v##n.val[2], v0.val[1], v##n.val[2]}}), indices));
    EACH(LOOK_UP)
#define STORE(n) vst4q_u8(out[n], v##n);
    EACH(STORE)
}

int main(void) {
    static volatile uint8_t model[10][4][16], places[16];
    volatile int rounds = 3;
    uint8_t indices[16];
    for (int at = 0; at < 16; at++) indices[at] = places[at] = at * 37 % 56;
    for (int n = 0; n < 10; n++)
        for (int at = 0; at < 64; at++) in[n][at] = model[n][at % 4][at / 4] = n * 67 + at * 3 + 1;
    mix(rounds, vld1q_u8(indices));

    for (int round = 0; round < rounds; round++)
        for (int n = 0; n < 10; n++)
            for (int lane = 0; lane < 16; lane++) {
                uint8_t old[4] = {model[n][3][lane], model[n][0][lane], model[n][1][lane], model[n][0][lane]};
                for (int k = 0; k < 4; k++) model[n][k][lane] = lane == n ? in[9 - n][4 * round + k] : old[k];
            }
    for (int n = 0; n < 10; n++) {
        for (int at = 0; at < 64; at++)
            if (out[n][at] != model[n][at % 4][at / 4]) return 1;
        for (int lane = 0; lane < 16; lane++) {
            int place = places[lane];
            uint8_t wanted = place >= 48 ? model[n][2][lane] : place / 16 == 1 ? model[0][1][place % 16] : model[n][2][place % 16];
            if (looked_up[n][lane] != wanted) return 2;
        }
    }
    return 0;
}
