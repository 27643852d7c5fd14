// Counts a timer's interrupts on a micro:bit, and prints on its serial port.

#define REGISTER(address) (*(volatile unsigned *)(address))
#define UART(offset) REGISTER(0x40002000 + (offset))
#define TIMER(offset) REGISTER(0x40008000 + (offset))
#define ENABLE_INTERRUPTS REGISTER(0xe000e100)
#define RESET_CONTROL REGISTER(0xe000ed0c)

enum { START_SENDING = 0x8, SENT = 0x11c, ENABLE = 0x500, PIN = 0x50c, SEND = 0x51c, RATE = 0x524 };
enum { START = 0, REACHED = 0x140, SHORTCUTS = 0x200, INTERRUPT_ON = 0x304, PRESCALER = 0x510, LIMIT = 0x540 };
enum { RESET = 1, HARD_FAULT = 3, FIRST_INTERRUPT = 16, TIMER_INTERRUPT = 8 };

static volatile unsigned ticks;
volatile float circumference = 22;

static void print(const char *text) {
  for (; *text; text++) {
    UART(SENT) = 0;
    UART(SEND) = *text;
    while (!UART(SENT)) {}
  }
}

static void print_number(const char *before, unsigned number) {
  char digits[11] = {0};
  char *first = digits + 10;
  do *--first = '0' + number % 10;
  while (number /= 10);
  print(before);
  print(first);
}

// The runtime calls this when `main` returns.
_Noreturn void _exit(int status) {
  RESET_CONTROL = 0x05fa0004;
  for (;;) {}
}

// The processor saves what a C function may destroy, so a handler is an ordinary function.
static void on_timer(void) {
  TIMER(REACHED) = 0;
  ticks++;
}

static void on_fault(void) {
  print("fault\n");
  _exit(1);
}

// The processor loads its stack pointer from the first word, and starts at the second.
extern char __stack_top[];
void __start_board(void);
__attribute__((section(".vectors"), used)) static const void *const vectors[] = {
    __stack_top,
    [RESET] = __start_board,
    [HARD_FAULT] = on_fault,
    [FIRST_INTERRUPT + TIMER_INTERRUPT] = on_timer,
};

int main(void) {
  UART(PIN) = 24;
  UART(RATE) = 0x01d7e000;  // 115,200 baud.
  UART(ENABLE) = 4;
  UART(START_SENDING) = 1;

  TIMER(PRESCALER) = 4;  // It counts microseconds.
  TIMER(LIMIT) = 10000;
  TIMER(SHORTCUTS) = 1;  // It starts again at the limit.
  TIMER(INTERRUPT_ON) = 1 << 16;
  ENABLE_INTERRUPTS = 1 << TIMER_INTERRUPT;
  TIMER(START) = 1;

  for (volatile unsigned tick = 1; tick <= 3; tick++) {
    while (ticks < tick) __asm__ volatile("wfi");
    print_number("tick ", tick);
    print_number(": 1000 / ", tick);
    print_number(" = ", 1000 / tick);
    print("\n");
  }
  print_number("pi is about ", circumference / 7 * 1000);
  print(" thousandths\n");
}
