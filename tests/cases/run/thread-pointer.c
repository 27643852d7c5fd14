// The thread pointer lies near the thread's variables.
// targets: x86_64 aarch64 riscv64
static _Thread_local char variable;

__attribute__((noinline)) static char *pointer(void) { return __builtin_thread_pointer(); }

int main(void) {
  long distance = (long)&variable - (long)pointer();
  return distance < -4096 || distance > 4096;
}
