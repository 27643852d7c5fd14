// Variables of the kinds that C++ adds. A debugger prints them at each call of stop_here.
volatile int sink;

extern "C" __attribute__((noinline)) void stop_here() { sink = sink + 1; }

namespace shapes {
inline namespace first {
enum class Turn : unsigned char { left = 1, right = 200 };
}

struct Base {
  int id = 7;
  virtual int area() const { return 0; }
  static constexpr short limit = -9;
  static int count;
};
int Base::count = 3;

struct Wide : virtual Base { int width = 4; };
struct Tall : virtual Base { int height = 5; };

class Box : public Wide, public Tall {
  mutable int asked = 0;

public:
  int area() const override {
    int product = width * height;
    asked++;
    stop_here();
    return product;
  }
};

template <typename Item, int length, typename... Rest> struct Row {
  Item items[length];
  template <typename Factor> __attribute__((always_inline)) Item scaled(int index, Factor &&factor) {
    Item item = items[index] * factor;
    stop_here();
    return item;
  }
};
} // namespace shapes

namespace {
struct Counted {
  int value;
  Counted(int value) : value(value) {}
  Counted(const Counted &other) : value(other.value + 1) {}
  ~Counted() { stop_here(); }
};

Counted pass(Counted given) {
  Counted result(given.value * 2);
  stop_here();
  return result;
}

void fail(int code) { throw code; }
} // namespace

using namespace shapes;

int main() {
  Box box;
  const Base &base = box;
  Turn turn = Turn::right;
  Row<double, 2, char, long> row = {{1.5, -2}};
  int Tall::*member = &Tall::height;
  decltype(nullptr) nothing = nullptr;
  int captured = 6;
  auto add = [captured, &turn](int more) {
    stop_here();
    return captured + more + int(turn);
  };
  sink = base.area() + row.scaled(1, 3) + add(box.*member);
  sink = pass(Counted(8)).value;
  try {
    fail(42);
  } catch (int code) {
    stop_here();
  }
}
