// Calls, branches, addresses of data, and data among code.
int puts(const char *);
int total;

int count(int times) {
  for (int done = 0; done < times; done++) total += puts(done & 1 ? "odd" : "even");
  return total + 0x12345;
}

#ifdef __or1k__
#define NOP "l.nop"
#else
#define NOP "nop"
#endif
void holds_data(void) { __asm__ volatile(NOP "\n.zero 16\n" NOP); }
