// The functions of the C library and of the compiler's runtime (libgcc or compiler-rt).

let Priority = -1 in
  foreach op = [memcpy, memmove, memset] in def : LibraryCall<op, void, iptr, !cast<string>(op)>;

defvar intModes = [RuntimeType<i32, "si">, RuntimeType<i64, "di">, RuntimeType<i128, "ti">];
defvar floatModes = [RuntimeType<f32, "sf", "f">, RuntimeType<f64, "df">,
                     RuntimeType<f80, "xf", "l">, RuntimeType<f128, "tf", "f128">];
defvar mathFunctions =
    !foreach(op, [sqrt, fma, floor, ceil, rint, nearbyint, round, roundeven, sin, cos, tan, pow, exp,
                  exp2, exp10, log, log2, log10, asin, acos, atan, atan2, sinh, cosh, tanh, ldexp,
                  frexp, modf], MathFunction<op>) #
    [MathFunction<frem, "fmod">, MathFunction<ftrunc, "trunc">, MathFunction<minnum, "fmin">,
     MathFunction<maxnum, "fmax">];

let Priority = -1 in def : LibraryCall<fpext, f32, f16, "__extendhfsf2">;

let Priority = -1 in foreach mode = [RuntimeType<i16, "hi">] # intModes in
let ForPointers = !filter(type, [i16], !eq(type, mode.Type)) in {
  defvar type = mode.Type;
  if !ne(type, i128) then def : LibraryCall<mul, type, type, "__mul"#mode.Letters#"3">;
  def : LibraryCall<sdiv, type, type, "__div"#mode.Letters#"3">;
  def : LibraryCall<udiv, type, type, "__udiv"#mode.Letters#"3">;
  def : LibraryCall<srem, type, type, "__mod"#mode.Letters#"3">;
  def : LibraryCall<urem, type, type, "__umod"#mode.Letters#"3">;
}

let Priority = -1 in foreach mode = floatModes in {
  defvar type = mode.Type;
  foreach op = [fadd, fsub, fmul, fdiv] in
    def : LibraryCall<op, type, type, "__"#!substr(!cast<string>(op), 1)#mode.Letters#"3">;

  // Each function returns an `int` that compares with 0 as its operands do with each other.
  foreach int_type = [i16, i32] in let ForPointers = !if(!eq(int_type, i16), [i16], [i32, i64]) in {
    foreach name = ["eq", "lt", "le", "gt", "ge"] in {
      defvar op = !cast<Operation>("fcmp_o"#name);
      defvar test = !cast<Operation>(!if(!eq(name, "eq"), "icmp_", "icmp_s")#name);
      defvar function = "__"#name#mode.Letters#"2";
      def : Expand<(op type:$a, $b), (test (int_type (libcall function, $a, $b)), 0)>;
    }
    def : Expand<(fcmp_uno type:$a, $b),
                 (icmp_ne (int_type (libcall "__unord"#mode.Letters#"2", $a, $b)), 0)>;
  }

  foreach other = intModes in {
    def : LibraryCall<fptosi, other.Type, type, "__fix"#mode.Letters#other.Letters>;
    def : LibraryCall<fptoui, other.Type, type, "__fixuns"#mode.Letters#other.Letters>;
    def : LibraryCall<sitofp, type, other.Type, "__float"#other.Letters#mode.Letters>;
    def : LibraryCall<uitofp, type, other.Type, "__floatun"#other.Letters#mode.Letters>;
  }
  foreach other = floatModes in
    if !lt(type.Bits, other.Type.Bits) then {
      def : LibraryCall<fpext, other.Type, type, "__extend"#mode.Letters#other.Letters#"2">;
      def : LibraryCall<fptrunc, type, other.Type, "__trunc"#other.Letters#mode.Letters#"2">;
    }

  foreach function = mathFunctions # [MathFunction<copysign>] in
    def : LibraryCall<function.Op, type, type, function.Name#mode.MathSuffix>;
  def : LibraryCall<powi, type, type, "__powi"#mode.Letters#"2">;
  def : LibraryCall<fptrunc, f16, type, "__trunc"#mode.Letters#"hf2">;
}

foreach mode = floatModes in {
  defvar type = mode.Type;
  foreach name = ["eq", "lt", "le", "gt", "ge", "unord"] in foreach int_type = [i16, i32] in
  let ForPointers = !if(!eq(int_type, i16), [i16], [i32, i64]) in
    def : LibraryMeaning<"__"#name#mode.Letters#"2", int_type, [type, type],
        !cond(!eq(name, "eq") : (select (fcmp_oeq $a, $b), 0, (umax undefined, 1)),
              !eq(name, "lt") : (select (fcmp_olt $a, $b), (smin undefined, -1), (smax undefined, 0)),
              !eq(name, "le") : (select (fcmp_ole $a, $b), (smin undefined, 0), (smax undefined, 1)),
              !eq(name, "gt") : (select (fcmp_ogt $a, $b), (smax undefined, 1), (smin undefined, 0)),
              !eq(name, "ge") : (select (fcmp_oge $a, $b), (smax undefined, 0), (smin undefined, -1)),
              true : (select (fcmp_uno $a, $b), (umax undefined, 1), 0))>;
}
