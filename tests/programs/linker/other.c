/* The second object of main.c's program. */

int counter = 11;
int table[] = {10, 20, 30};
int shared_common[64];
__thread int other_local = 8;
__attribute__((section("walked"), used)) static const int second_walked = 6;

int overridden(void) { return 2; }
int *shared_common_of_other(void) { return shared_common; }

extern volatile int order;
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
