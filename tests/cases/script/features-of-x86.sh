#!/usr/bin/env bash
# Each level of x86-64 gets its own instructions and no later ones, the intrinsics beside the vectors' work, and what the
# description lacks is refused by name.
set -euo pipefail

fail() { echo "$1" >&2; exit 1; }
compile() { "$TABLESMITH" cc --verify --target=x86_64-linux-gnu -O2 -fno-math-errno "$@"; }

cat > plain.c <<'EOF'
typedef int Ints __attribute__((vector_size(16)));
typedef int Wide __attribute__((vector_size(32)));
typedef unsigned char Bytes __attribute__((vector_size(16)));
typedef unsigned short Words __attribute__((vector_size(32)));
typedef _Float16 Halves __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(32)));
void elsewhere(void);
long ones(long a) { return __builtin_popcountl(a); }
long leading(long a) { return __builtin_clzg((unsigned long)a, 64); }
long shifted(long a, long n) { return a << n; }
long cleared(long a, long b) { return ~a & b; }
long swapped(long *a) { return __builtin_bswap64(*a); }
double down(double a) { return __builtin_floor(a); }
double fused(double a, double b, double c) { return a * b - c; }
Ints product(Ints a, Ints b) { return a * b; }
Ints least(Ints a, Ints b) { return __builtin_elementwise_min(a, b); }
Ints inserted(Ints a, int b) { a[2] = b; return a; }
Ints blended(Ints a, Ints b) { return __builtin_shufflevector(a, b, 0, 5, 2, 7); }
Ints slid(Ints a, Ints b) { return __builtin_shufflevector(a, b, 1, 2, 3, 4); }
Bytes picked(Bytes a) { return __builtin_shufflevector(a, a, 3, 9, 1, 0, 7, 7, 2, 15, 8, 4, 6, 5, 11, 10, 13, 12); }
void widened(Words *to, Bytes a) { *to = __builtin_convertvector(a, Words); }
void spread(Wide *to, int *from) { *to = (Wide){0} + *from; }
void reversed(Wide *a) { *a = __builtin_shufflevector(*a, *a, 7, 6, 5, 4, 3, 2, 1, 0); }
int summed(Wide *a) { return __builtin_reduce_add(*a); }
void singles(Floats *to, Halves *from) { *to = __builtin_convertvector(*from, Floats); }
void before_call(Wide *a) { *a += *a; elsewhere(); *(int *)a = 0; }
EOF

# Each argument after the processor is a function, a colon, and what its code must have.
shapes() {
  compile -march="$1" -S plain.c -o "$1.s"
  local file=$1.s
  shift
  for pair in "$@"; do
    sed -n "/^${pair%%:*}:/,/\.size/p" "$file" | tr '\n\t' '  ' > function.s
    grep -Eq "${pair#*:}" function.s || fail "$file lacks $pair in $(cat function.s)"
  done
}
shapes x86-64 product:pmuludq down:floor
! grep -Eq 'popcnt|pmulld|pshufb|\sv[a-z]+\s' x86-64.s || fail "the baseline has a later instruction"
shapes x86-64-v2 ones:popcntq 'down: roundsd' 'product: pmulld' 'least: pminsd' 'inserted: pinsrd' 'blended: blendps' \
  'slid: palignr' 'picked: pshufb' 'widened: pmovzxbw'
! grep -Eq 'lzcnt|shlx|\sv[a-z]+\s' x86-64-v2.s || fail "the second level has a later instruction"
shapes x86-64-v3 leading:lzcntq shifted:shlxq cleared:andnq swapped:movbeq down:vroundsd fused:vfmsub product:vpmulld \
  'widened:vpmovzxbw %xmm0, %ymm' 'spread:vpbroadcastd \(' reversed:vpermd 'summed:vextractf128.*vpaddd' \
  'singles:vcvtph2ps %xmm., %ymm' 'before_call:%ymm.*vzeroupper.*call'
! grep -E '^\s+[^v[:space:]].*%xmm' x86-64-v3.s >&2 || fail "a legacy instruction stands among those with VEX"

cat > beside.c <<'EOF'
#include <x86intrin.h>
#define CHECK(test) if (!(test)) return __LINE__
static volatile unsigned long long top = -1;
__attribute__((target("xsave,rdrnd,rdseed,adx,fxsr,clflushopt,avx2"))) int main(void) {
  unsigned long long low, high, random;
  unsigned processor, word;
  CHECK(_addcarry_u64(_addcarry_u64(2, top, 0, &low), 5, 6, &high) == 0 && low == 0 && high == 12);
  CHECK(_subborrow_u32(_subborrow_u64(0, 1, top, &low), 0, 0, &word) == 1 && low == 2 && word == -1u);
  CHECK(_addcarryx_u32(0, top, 2, &word) == 1 && word == 1);
  unsigned long long start = __rdtsc();
  _mm_lfence();
  CHECK(__rdtscp(&processor) > start && start >> 32 != 0);
  CHECK((_xgetbv(0) & 7) == 7);
  while (!_rdrand64_step(&random) || random >> 32 == 0) {}
  while (!_rdseed32_step(&word)) {}
  CHECK(__readeflags() & 2);
  static _Alignas(64) unsigned char area[4096];
  _fxsave64(area);
  CHECK(*(unsigned *)(area + 24) == _mm_getcsr());
  _xsave64(area, 3);
  _mm_clflush(area);
  _mm_clflushopt(area);
  CHECK(__builtin_flt_rounds() == 1);
  static volatile __m256i source = {1, 2, 3, 4};
  __m256i live = source;
  _mm256_zeroupper();
  _mm256_zeroall();
  // One value as the indices, the mask and the old lanes.
  static long long table[5] = {0, 10, 20, 30, 40};
  CHECK(_mm256_mask_i64gather_epi64(live, table, live, live, 8)[3] == 4);
  CHECK(_mm256_i64gather_epi64(table, live, 8)[3] == 40);
  return 0;
}
EOF
for level in -O0 -O2; do
  compile $level beside.c -o beside
  ./beside || fail "line $? of beside.c does not hold at $level"
done

refused() {
  local words=$1 features=$2
  printf 'define <4 x i64> @f(<4 x i64> %%a) "target-features"="%s" {\n  %%b = call <4 x i64> @llvm.x86.%s\n  ret <4 x i64> %%b\n}\n' \
    "$features" "$3" > in.ll
  ! "$TABLESMITH" compile --target x86_64 in.ll -o out.o 2> said || fail "$3 is not refused"
  grep -q "$words" said && grep -q 'in.ll:2:' said || fail "$(cat said)"
}
refused VPCLMULQDQ +vpclmulqdq 'pclmulqdq.256(<4 x i64> %a, <4 x i64> %a, i8 0)'
refused AVX-512 +avx512vl 'avx512.psrav.q.256(<4 x i64> %a, <4 x i64> %a)'
refused '`avx2`' +avx 'avx2.psllv.q.256(<4 x i64> %a, <4 x i64> %a)'
