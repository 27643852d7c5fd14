__asm__(".data\n.p2align 3\n.byte 0\n.globl declared, replaced\ndeclared: .long 1, 0\nreplaced: .long 2, 0\n.text");
extern char large[];
long long sum(void);

int main(void) {
  char *volatile address = large;
  if ((unsigned long)address % 16 != 0) return 1;
  return sum() == 0x6261393837363534 + 3 ? 0 : 2;
}
