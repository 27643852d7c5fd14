// AVX's registers. The conventions need them beside any `registers.td`.

#ifndef X86_64_WIDE_REGISTERS_TD
#define X86_64_WIDE_REGISTERS_TD

let ExceedsParts = 1 in foreach i = 0...15 in
  def YMM#i : Register<"ymm"#i, i, parts = [!cast<Register>("XMM"#i)]>;

#endif
