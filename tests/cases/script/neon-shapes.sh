#!/usr/bin/env bash
# NEON's intrinsics become the instructions that they name, and what cannot be done is refused with its cause.
# targets: aarch64
set -euo pipefail

# Each line is the mnemonics of a function, and then its declaration and its value.
count=0
while IFS='|' read -r mnemonics head value; do
  count=$((count + 1))
  echo "${head/(/ f$count(} { return $value; }" >> functions.c
  echo "f$count: $mnemonics" >> expected
done <<'END'
urhadd|uint8x16_t(uint8x16_t a, uint8x16_t b)|vrhaddq_u8(a, b)
urshr|uint16x8_t(uint16x8_t a)|vrshrq_n_u16(a, 3)
ursra|uint16x8_t(uint16x8_t a, uint16x8_t b)|vrsraq_n_u16(a, b, 3)
uadalp|uint32x4_t(uint32x4_t a, uint16x8_t b)|vpadalq_u16(a, b)
umlal|uint64x2_t(uint64x2_t a, uint32x4_t b, uint32x4_t c)|vmlal_u32(a, vget_low_u32(b), vget_low_u32(c))
ldr ushll|uint16x8_t(uint8_t *p)|vmovl_u8(vld1_u8(p))
saddl2|int32x4_t(int16x8_t a, int16x8_t b)|vaddl_high_s16(a, b)
usubw|uint16x8_t(uint16x8_t a, uint8x16_t b)|vsubw_u8(a, vget_low_u8(b))
sqxtun str|void(uint8_t *p, int16x8_t a)|vst1_u8(p, vqmovun_s16(a))
trn2|uint8x16_t(uint8x16_t a, uint8x16_t b)|vtrn2q_u8(a, b)
uzp2|uint8x16_t(uint8x16_t a, uint8x16_t b)|vuzp2q_u8(a, b)
rev32|uint16x8_t(uint16x8_t a)|vrev32q_u16(a)
ext|uint8x16_t(uint8x16_t a, uint8x16_t b)|vextq_u8(a, b, 5)
dup|uint8x16_t(uint8x16_t a)|vdupq_laneq_u8(a, 11)
mov|uint16x8_t(uint16x8_t a, uint16x8_t b)|vcopyq_laneq_u16(a, 2, b, 7)
ld1r|uint32x4_t(uint32_t *p)|vld1q_dup_u32(p)
fmla|float32x4_t(float32x4_t a, float32x4_t b, float32x4_t c)|vfmaq_laneq_f32(a, b, c, 3)
bsl|uint8x16_t(uint8x16_t a, uint8x16_t b, uint8x16_t c)|vbslq_u8(a, b, c)
umaxv fmov|uint8_t(uint8x16_t a)|vmaxvq_u8(a)
ld3|uint8x16x3_t(uint8_t *p)|vld3q_u8(p)
ld1 tbl str|void(uint8_t *p, uint8x16_t i)|vst1q_u8(p, vqtbl4q_u8(vld1q_u8_x4(p), i))
add sub st2|void(uint8_t *p, uint8x16_t a, uint8x16_t b)|vst2q_u8(p, ((uint8x16x2_t){{vaddq_u8(a, b), vsubq_u8(a, b)}}))
uzp1 str|void(uint8_t *p, uint16x8_t a)|vst1_u8(p, vmovn_u16(a))
aese aesmc|uint8x16_t(uint8x16_t a, uint8x16_t b)|vaesmcq_u8(vaeseq_u8(a, b))
crc32cx|uint32_t(uint32_t a, uint64_t b)|__crc32cd(a, b)
END
clang-22 --target=aarch64-linux-gnu -march=armv8-a+crc+aes -O2 -include arm_neon.h -include arm_acle.h \
  -S -emit-llvm functions.c
"$TABLESMITH" compile --verify --target aarch64 functions.ll -o functions.s
awk '/^f[0-9]+:/ { printf "%s", $1 } /^\tret/ { print ""; next } /^\t[a-z]/ { printf " %s", $1 }' functions.s | diff expected -
clang-22 --target=aarch64-linux-gnu -c functions.s

refuses() {
  printf 'define %s {\n  %%r = call %s\n  ret void\n}\n' "void @f($2)" "$3" > refused.ll
  if "$TABLESMITH" compile --target aarch64 refused.ll -o refused.o 2> said; then exit 1; fi
  grep -qF "$1" said
  grep -q 'refused.ll:[12]:' said
}
refuses 'needs the feature `crc`' 'i32 %a' 'i32 @llvm.aarch64.crc32b(i32 %a, i32 %a)'
refuses 'argument 2 a constant from 1 to 8' '<8 x i16> %a' '<8 x i8> @llvm.aarch64.neon.rshrn.v8i8(<8 x i16> %a, i32 9)'
refuses 'argument 2 a constant from 1 to 8' '<8 x i16> %a, i32 %n' '<8 x i8> @llvm.aarch64.neon.rshrn.v8i8(<8 x i16> %a, i32 %n)'
refuses '`llvm.aarch64.neon.fabd.v8f16` is not supported' '<8 x half> %a' \
  '<8 x half> @llvm.aarch64.neon.fabd.v8f16(<8 x half> %a, <8 x half> %a)'
refuses 'SVE' '' 'i64 @llvm.aarch64.sve.cntb(i32 31)'
