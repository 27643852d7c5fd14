// The tables that describe random signatures, as ../signatures writes them.
//
// A caller takes its arguments from `sent`, and the callee puts them at the same offsets in `received`. The result
// goes the same way, in the other direction.

#if __SIZEOF_POINTER__ == 2
enum { POOL_BYTES = 4096, POOL_ALIGNMENT = 8, MAX_LEAF_BYTES = 8 };
#else
enum { POOL_BYTES = 1 << 18, POOL_ALIGNMENT = 64, MAX_LEAF_BYTES = 32 };
#endif
// Those that count: ten in the x87 format.
enum { LONG_DOUBLE_BYTES = __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(long double) };
extern _Alignas(64) unsigned char sent[POOL_BYTES], received[POOL_BYTES];

// SIGNED and UNSIGNED are narrow integers that the receiver widens to eight bytes. BOOL may be widened as well.
// QUIET_DOUBLE is bytes that end in a double, which is never a signalling NaN.
enum kind { BYTES, BOOL, WIDENED_BOOL, SIGNED, UNSIGNED, LONG_DOUBLE, QUIET_DOUBLE };

// A scalar or a vector within an argument or a result. Padding is not compared, nor the spare bits of its last byte.
struct leaf { unsigned offset; unsigned char size, spare_bits, kind, argument; };

struct signature {
  void (*call)(void);
  const struct leaf *leaves;
  unsigned leaf_count, seed;
};
