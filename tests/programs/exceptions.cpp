// Exceptions through destructors, virtual calls, templates, library code and threads.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Trace {
  std::string name;
  ~Trace() { std::printf("~%s with %d in flight\n", name.c_str(), std::uncaught_exceptions()); }
};

struct Tagged {
  virtual ~Tagged() = default;
  virtual int tag() const { return 1; }
};

struct ParseError : std::runtime_error, virtual Tagged {
  ParseError(const std::string &what, int position) : runtime_error(what), position(position) {}
  int tag() const override { return position; }
  int position;
};

using Expression = std::function<double(const std::map<char, double> &)>;

class Parser {
public:
  explicit Parser(std::string text) : text(std::move(text)) {}

  Expression sum() {
    Expression left = atom();
    while (accept('+')) left = [left, right = atom()](const auto &names) { return left(names) + right(names); };
    return left;
  }

private:
  bool accept(char wanted) { return text[position] == wanted && ++position; }

  Expression atom() {
    if (accept('(')) {
      Trace trace{"group" + std::to_string(position)};
      Expression inner = sum();
      if (!accept(')')) throw ParseError("unclosed group", position);
      return inner;
    }
    char letter = text.at(position++);
    if (letter >= 'a') return [letter](const auto &names) { return names.at(letter); };
    return [value = std::stod(std::string(1, letter))](const auto &) { return value; };
  }

  std::string text;
  int position = 0;
};

void parse_and_evaluate() {
  for (const char *text : {"1+(x+2)", "((1+2)", "(1+", "y", "(#)"}) {
    try {
      std::printf("%s = %g\n", text, Parser(text).sum()({{'x', 0.5}}));
    } catch (const Tagged &error) {
      std::printf("%s at %d\n", dynamic_cast<const std::exception &>(error).what(), error.tag());
    } catch (const std::out_of_range &) {
      std::puts("out of range");
    } catch (const std::exception &error) {
      std::printf("other: %s\n", error.what());
    }
  }
}

// It holds values of its own in the registers that its callers expect back.
[[gnu::noinline]] double descend(int depth, long a, long b, double x, double y) {
  if (depth == 0) throw a + b;
  volatile char *grown = static_cast<char *>(__builtin_alloca(depth * 24));
  grown[0] = 1;
  return descend(depth - 1, a * 3, b + 7, y, x * 2) * x + y + a * b + grown[0];
}

[[gnu::noinline]] void values_survive(long seed) {
  long a = seed, b = seed * 3, c = seed * 5, d = seed * 7, e = seed * 11, f = seed * 13, g = seed * 17;
  double x = seed * 0.5, y = seed * 0.25;
  for (int depth = 0; depth < 6; depth++) {
    try {
      a += b, x += 1;
      if (depth % 2) descend(depth, a, c, x, y);
      c ^= d, y += x;
      descend(depth, e, f, y, x);
    } catch (long thrown) {
      b += thrown, d += c, e += a, f -= g, g += depth;
    }
  }
  std::printf("%ld %ld %ld %ld %ld %ld %ld %g %g\n", a, b, c, d, e, f, g, x, y);
}

struct Fragile {
  static inline int made = 0;
  Trace trace{"element" + std::to_string(made)};
  Fragile() {
    if (++made == 3) throw 'c';
  }
};

int initialised_on_second_try() {
  static int tries = 0;
  static int value = ++tries == 1 ? throw 1.5 : tries;
  return value;
}

void rethrow_and_nest() try {
  try {
    Trace trace{"outer"};
    auto elements = std::make_unique<Fragile[]>(5);
  } catch (int) {
    std::puts("wrong handler");
  } catch (...) {
    try {
      throw;
    } catch (char letter) {
      std::throw_with_nested(std::logic_error(std::string("wrapped ") + letter));
    }
  }
} catch (const std::logic_error &error) {
  std::puts(error.what());
  try {
    std::rethrow_if_nested(error);
  } catch (char letter) {
    std::printf("nested %c\n", letter);
  }
}

void across_threads() {
  static thread_local std::string label = "main";
  std::atomic<long> total = 0;
  auto shared = std::make_shared<std::vector<int>>(std::vector{5, 3, 9, 1, 7});
  std::exception_ptr carried;
  std::thread([&, shared] {
    label = "worker";
    try {
      std::ranges::sort(*shared, [&](int a, int b) { return ++total > 3 ? throw ParseError(label, 0) : a < b; });
    } catch (...) {
      carried = std::current_exception();
    }
  }).join();
  try {
    std::rethrow_exception(carried);
  } catch (const ParseError &error) {
    std::printf("%s heard from %s after %ld\n", label.c_str(), error.what(), total.load());
  }
}

Trace global{"global"};

} // namespace

int main(int argc, char **) {
  parse_and_evaluate();
  values_survive(argc + 1);
  rethrow_and_nest();
  across_threads();
  for (int round = 0; round < 2; round++) {
    try {
      std::printf("static %d\n", initialised_on_second_try());
    } catch (double value) {
      std::printf("static threw %g\n", value);
    }
  }
}
