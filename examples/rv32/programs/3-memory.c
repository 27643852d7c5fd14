// Variables of each size, in the data section and on the stack.
signed char bytes[] = {1, -2, 3};
short halves[] = {400, -500, 600};
volatile long long total;

int main(int argc, char **argv) {
  volatile short local = halves[argc];
  total = bytes[argc] * local;
  return total >> 4;
}
