void fetch(__int128 *out, ...);

int main(void) {
  __int128 rows[3], large = (__int128)1 << 100;
  // It goes by reference, as an `i256` does.
  struct { __int128 low, high; } huge = {0, 1000};
  fetch(rows, -1, large, 20.0, huge, 1, -2, 2 * large, 30.0, huge, 1, -3, 3 * large, 40.0, huge, 0);
  return !(rows[0] == large + 1019 && rows[1] == 2 * large + 1028 && rows[2] == 3 * large + 1037);
}
