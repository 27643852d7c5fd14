// Complex products and quotients, by the plain formulas: infinities and overflow get no special care.

#define OF_TYPE(T, mode)                                                                     \
  _Complex T __mul##mode##3(T a, T b, T c, T d) { return __builtin_complex(a * c - b * d, a * d + b * c); } \
  _Complex T __div##mode##3(T a, T b, T c, T d) {                                            \
    T size = c * c + d * d;                                                                  \
    return __builtin_complex((a * c + b * d) / size, (b * c - a * d) / size);                \
  }

OF_TYPE(float, sc)
OF_TYPE(double, dc)
