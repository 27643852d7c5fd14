// A `bfloat` travels where a half would: alone, past the registers, in a structure and in a vector.
// targets: x86_64 aarch64 riscv64
typedef __bf16 brain;
typedef brain lanes __attribute__((vector_size(16)));
struct two { brain a, b; };
union bits { unsigned short number; brain value; };

brain pick(int which, struct two two, lanes vector, brain a, brain b, brain c, brain d, brain e, brain f, brain g,
           brain h, brain i);

#if CALLEE
brain pick(int which, struct two two, lanes vector, brain a, brain b, brain c, brain d, brain e, brain f, brain g,
           brain h, brain i) {
  brain all[] = {two.a, two.b, vector[0], vector[7], a, b, c, d, e, f, g, h, i};
  return all[which];
}
#else
#define N(n) ((union bits){0x4100 + n}.value)
int main(void) {
  for (int which = 0; which < 13; which++) {
    brain got = pick(which, (struct two){N(0), N(1)}, (lanes){N(2), N(20), N(20), N(20), N(20), N(20), N(20), N(3)},
                     N(4), N(5), N(6), N(7), N(8), N(9), N(10), N(11), N(12));
    if ((union bits){.value = got}.number != 0x4100 + which) return 1;
  }
}
#endif
