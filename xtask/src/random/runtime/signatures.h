// The tables that describe random signatures, as ../signatures writes them.
//
// A caller takes its arguments from `sent`, and the callee puts them at the same offsets in `received`. The result
// goes the same way, in the other direction.

enum { POOL_BYTES = 1 << 16 };
extern _Alignas(64) unsigned char sent[POOL_BYTES], received[POOL_BYTES];

// SIGNED and UNSIGNED are narrow integers that the receiver widens to eight bytes. BOOL may be widened as well.
enum kind { BYTES, BOOL, WIDENED_BOOL, SIGNED, UNSIGNED, LONG_DOUBLE };

// A scalar within an argument or a result. Padding is not compared.
struct leaf { unsigned offset; unsigned char size, kind, argument; };

struct signature {
  void (*call)(void);
  const struct leaf *leaves;
  unsigned leaf_count, seed;
};
