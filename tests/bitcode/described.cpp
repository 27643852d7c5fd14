// A little of each kind of debugging information, in a module that is small enough to mutate.

enum class Wide : unsigned long { One = 1, All = ~0ul };
enum Signed { Below = -2, Zero = 0 };

struct Base {
  virtual ~Base();
  virtual int get(int);
  int bits : 3;
  static const int limit = -7;
};

namespace outer {
inline namespace inner {
template <class T, int N> struct Array : Base {
  T items[N];
  int Base::*member;
  union { float real; short halves[2]; };
};
} // namespace inner
} // namespace outer
using namespace outer;
using outer::Array;

typedef int Lanes __attribute__((vector_size(16)));
struct Pair { long first, second; };
extern int open_ended[];

thread_local int counter = 3;
static int table[4] = {1, 2, 3, 4};
Array<char, 3> instance;
int report(int, ...);

static inline int square(int a) { return a * a; }

int work(int count, Array<char, 3> *array, Wide wide, Signed sign, Pair pair, Lanes lanes) {
  static void *const targets[] = {&&second, &&first};
  const double scale = 1.5;
  int varying[count];
  int escaping = open_ended[sign];
  try {
    report(1, varying, table + 2, &escaping, scale);
  } catch (int thrown) {
    return thrown;
  }
  goto *targets[count & 1];
first: {
  int sum = count + array->bits;
  return square(count) + array->get(count) + pair.second + lanes[1];
}
second:
  if (__builtin_expect(wide == Wide::All, 0))
    return __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
  return report(escaping);
}

int Base::get(int by) { return by + limit; }
Base::~Base() {}
