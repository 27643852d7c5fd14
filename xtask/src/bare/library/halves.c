// GCC's helpers for OpenRISC lack the conversions of halves.
#ifdef __or1k__
#include "../helpers/halves.c"
#endif
