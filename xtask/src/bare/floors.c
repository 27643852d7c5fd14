// newlib's shift an `int` by up to 31 bits.
double rint(double);

double floor(double a) {
  double nearest = rint(a);
  return a < nearest ? nearest - 1 : nearest;
}

double ceil(double a) { return -floor(-a); }
