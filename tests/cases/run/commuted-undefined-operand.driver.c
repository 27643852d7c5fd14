long long mask(long long *);

int main(void) {
  long long cell;
  return mask(&cell) != 7;
}
