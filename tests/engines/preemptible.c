// The executable for preemptible.ll.
int calls_open(void), jumps_to_open(void), calls_closed(void);

int open_answer(void) { return 10; }
int closed_answer(void) { return 20; }

int main(void) { return (calls_open() != 110) | (jumps_to_open() != 10) << 1 | (calls_closed() != 102) << 2; }
