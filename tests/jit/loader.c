// Maps pages and calls functions as the steps on its standard input say, and prints what each call gives.

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

// With a size, so many bytes follow that are to be at the address, and `value` is their rights. Without one, the
// address is to be called with `value`.
struct step {
    uint64_t address, size;
    int64_t value;
};

// An argument says that there is no instruction cache to flush, as in the simulator.
int main(int argc, char **argv) {
    struct step step;
    while (fread(&step, sizeof step, 1, stdin) == 1) {
        char *address = (char *)step.address;
        if (step.size == 0) {
            printf("%lld\n", (long long)((int64_t (*)(int64_t))address)(step.value));
            continue;
        }
        if (mmap(address, step.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != address
            || fread(address, step.size, 1, stdin) != 1 || mprotect(address, step.size, step.value) != 0)
            return 1;
        if (argc == 1)
            __builtin___clear_cache(address, address + step.size);
    }
    return 0;
}
