// With cx16, 16-byte atomics need no library, also in a frame that has a base pointer.
// targets: x86_64
// cflags: -mcx16
static __int128 shared;
static volatile int size = 3;

int main(void) {
  _Alignas(64) volatile char aligned = 5;
  volatile char grown[size];
  __int128 high = (__int128)1 << 64, expected = 1;
  grown[0] = 1;
  __atomic_store_n(&shared, high - 1, __ATOMIC_RELEASE);
  if (__atomic_add_fetch(&shared, grown[0], __ATOMIC_SEQ_CST) != high) return 1;
  if (__atomic_compare_exchange_n(&shared, &expected, 2, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return 2;
  if (expected != high || !__sync_bool_compare_and_swap(&shared, high, -high)) return 3;
  return __atomic_load_n(&shared, __ATOMIC_ACQUIRE) != -high || aligned != 5;
}
