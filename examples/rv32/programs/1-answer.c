// A constant and a return.
int main(void) { return 42; }
