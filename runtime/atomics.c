// The atomic operations that the processor has no instructions for. They hold on one thread, without
// interrupts. Each ignores the memory orders that follow its operands.

#include <string.h>

// The front end keeps these names for itself, so they are only symbols here.
#define ATOMIC(Result, name, ...)                                                            \
  Result atomic_##name(__VA_ARGS__) __asm__("__atomic_" #name);                              \
  Result atomic_##name(__VA_ARGS__)

#define UPDATE(T, name, value)                                                               \
  ATOMIC(T, name, T *place, T operand) {                                                     \
    T old = *place;                                                                          \
    *place = value;                                                                          \
    return old;                                                                              \
  }

#define OF_SIZE(size, T)                                                                     \
  ATOMIC(T, load_##size, const T *place) { return *place; }                                  \
  ATOMIC(void, store_##size, T *place, T value) { *place = value; }                          \
  ATOMIC(bool, compare_exchange_##size, T *place, T *expected, T desired) {                  \
    bool is_same = *place == *expected;                                                      \
    *expected = *place;                                                                      \
    if (is_same) *place = desired;                                                           \
    return is_same;                                                                          \
  }                                                                                          \
  UPDATE(T, exchange_##size, operand)                                                        \
  UPDATE(T, fetch_add_##size, old + operand)                                                 \
  UPDATE(T, fetch_sub_##size, old - operand)                                                 \
  UPDATE(T, fetch_and_##size, old & operand)                                                 \
  UPDATE(T, fetch_or_##size, old | operand)                                                  \
  UPDATE(T, fetch_xor_##size, old ^ operand)                                                 \
  UPDATE(T, fetch_nand_##size, ~(old & operand))

// Values of up to two pointers go by value.
OF_SIZE(1, uint8_t)
OF_SIZE(2, uint16_t)
OF_SIZE(4, uint32_t)
#if __SIZEOF_POINTER__ >= 4
OF_SIZE(8, uint64_t)
#endif
#if __SIZEOF_POINTER__ >= 8
OF_SIZE(16, unsigned __int128)
#endif

ATOMIC(void, load, size_t size, const void *place, void *result) { memcpy(result, place, size); }
ATOMIC(void, store, size_t size, void *place, const void *value) { memcpy(place, value, size); }

ATOMIC(void, exchange, size_t size, char *place, const char *value, char *result) {
  while (size-- > 0) {
    char old = place[size];
    place[size] = value[size];
    result[size] = old;
  }
}

ATOMIC(bool, compare_exchange, size_t size, void *place, void *expected, const void *desired) {
  bool is_same = memcmp(place, expected, size) == 0;
  memcpy(is_same ? place : expected, is_same ? desired : place, size);
  return is_same;
}
