// `tamedNAME` is called for an intrinsic that has no plain types, leaves bits undefined or changes a mode.

#include <immintrin.h>

#define TAMED static inline __attribute__((always_inline))
// The sticky flags of exceptions, which depend on all that has run.
#define STICKY 0x3f

TAMED __m128 tamed_mm_load_ps1(const float *p) { return _mm_load_ps1(p); }
TAMED __m128d tamed_mm_load_pd1(const double *p) { return _mm_load_pd1(p); }
TAMED __m128i tamed_mm_bslli_si128(__m128i a) { return _mm_bslli_si128(a, 3) ^ _mm_bslli_si128(a, 16); }
TAMED __m128i tamed_mm_bsrli_si128(__m128i a) { return _mm_bsrli_si128(a, 5) ^ _mm_bsrli_si128(a, 16); }
TAMED __m128 tamed_MM_SHUFFLE(__m128 a, __m128 b) { return _mm_shuffle_ps(a, b, _MM_SHUFFLE(0, 3, 1, 2)); }
TAMED __m128d tamed_MM_SHUFFLE2(__m128d a, __m128d b) { return _mm_shuffle_pd(a, b, _MM_SHUFFLE2(0, 1)); }
TAMED void tamed_MM_TRANSPOSE4_PS(__m128 *p) { _MM_TRANSPOSE4_PS(p[0], p[1], p[2], p[3]); }

TAMED unsigned tamed_mm_getcsr(void) { return _mm_getcsr() & ~STICKY; }
// Sets a part of the mode, reads that back, and restores all of it.
#define ROUND_TRIP(set, get, value) \
    ({ unsigned old = _mm_getcsr(); set(value); unsigned got = get(); _mm_setcsr(old); got; })
TAMED unsigned tamed_mm_setcsr(unsigned a) { return ROUND_TRIP(_mm_setcsr, _mm_getcsr, a & 0xffff); }
#define MODE(name, mask) \
    TAMED unsigned tamed_MM_SET_##name(unsigned a) { return ROUND_TRIP(_MM_SET_##name, _MM_GET_##name, a & mask); } \
    TAMED unsigned tamed_MM_GET_##name(void) { return ROUND_TRIP(_MM_SET_##name, _MM_GET_##name, mask); }
MODE(EXCEPTION_MASK, _MM_MASK_MASK)
MODE(EXCEPTION_STATE, _MM_EXCEPT_MASK)
MODE(FLUSH_ZERO_MODE, _MM_FLUSH_ZERO_MASK)
MODE(ROUNDING_MODE, _MM_ROUND_MASK)
MODE(DENORMALS_ZERO_MODE, _MM_DENORMALS_ZERO_MASK)

#ifdef __SSE4_1__
TAMED float tamed_MM_EXTRACT_FLOAT(__m128 a) { float lane; _MM_EXTRACT_FLOAT(lane, a, 2); return lane; }
TAMED __m128 tamed_MM_MK_INSERTPS_NDX(__m128 a, __m128 b) { return _mm_insert_ps(a, b, _MM_MK_INSERTPS_NDX(1, 2, 1)); }
TAMED __m128 tamed_MM_PICK_OUT_PS(__m128 a) { return _MM_PICK_OUT_PS(a, 3); }
#endif

#ifdef __AVX__
TAMED __m256 tamed_mm256_castps128_ps256(__m128 a) { return _mm256_insertf128_ps(_mm256_castps128_ps256(a), a, 1); }
TAMED __m256d tamed_mm256_castpd128_pd256(__m128d a) { return _mm256_insertf128_pd(_mm256_castpd128_pd256(a), a, 1); }
TAMED __m256i tamed_mm256_castsi128_si256(__m128i a) {
    return _mm256_insertf128_si256(_mm256_castsi128_si256(a), a, 1);
}
#endif

#ifdef __AVX2__
TAMED __m256i tamed_mm_broadcastsi128_si256(__m128i a) { return _mm_broadcastsi128_si256(a); }
#endif
