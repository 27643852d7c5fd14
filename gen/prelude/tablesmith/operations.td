//! # Operations
//!
//! The core IR: all that can reach the selector. Operations have their names in LLVM IR, with the
//! predicate of a comparison after an underscore. Each must have, at each legal scalar type, a
//! pattern without conditions, an expansion or a library call. The prelude has expansions for most,
//! and the build lists what is left. A vector operation without a pattern goes lane by lane.

/// In the signature of an operation, its first type variable.
def TypeA : Types;
/// In the signature of an operation, its second type variable.
def TypeB : Types;
/// The block that a conditional branch leads to.
def block : Types;

/// An operation of the core IR. A description defines none but `Intrinsic`s.
class Operation<Types result, list<Types> operands, Types a = void, Types b = void> {
  /// Its type.
  Types Result = result;
  /// The types of its operands.
  list<Types> Operands = operands;
  /// What `TypeA` may be.
  Types A = a;
  /// What `TypeB` may be.
  Types B = b;
  /// How `TypeB` stands to `TypeA`: "wider", "narrower", "same size", "element", "half",
  /// "wider lanes" or "narrower lanes".
  string Relation = "";
  /// A pattern also matches with the first two operands swapped.
  bit Commutative = 0;
  /// The engine does it on illegal integers, given these operations on the widest legal one.
  list<string> SplitsInto = ?;
  /// The engine has a way to do it without any pattern.
  bit Optional = 0;
}

/// An operation on one value, which gives one of the same type.
class Unary<Types types> : Operation<TypeA, [TypeA], types>;
/// An operation on two values of one type, which gives a third.
class Binary<Types types> : Operation<TypeA, [TypeA, TypeA], types>;
/// An operation on three values of one type, which gives a fourth.
class Ternary<Types types> : Operation<TypeA, [TypeA, TypeA, TypeA], types>;
/// An operation on two values of one type, which gives an `i1`.
class Test<Types types> : Operation<i1, [TypeA, TypeA], types>;
/// An operation from a value of one type to one of another.
class Conversion<Types from, Types to, string relation = "">
    : Operation<TypeB, [TypeA], from, to> { let Relation = relation; }

/// An intrinsic of the target, which its patterns match as any other operation. It has up to three
/// operands, and stays in its place among loads and stores.
///
///     def pause : Intrinsic<"llvm.mine.pause", void, []>;
class Intrinsic<string name, Types result, list<Types> operands> : Operation<result, operands> {
  /// As LLVM IR spells it.
  string Name = name;
  /// For proofs, its value from the operands `$a`, `$b` and `$c`, as [Meanings](#meanings) has
  /// values. `(seq)` says of one without a value that it does nothing which one thread can see.
  dag Means = ?;
  let Optional = 1;
}

/// An instruction that adds the value of an intrinsic on vectors to its first input, or takes it
/// away. Its other inputs and its overloads are those of the intrinsic's own row.
///
///     let Intrinsics = [AccumulatedIntrinsic<add, "llvm.mine.distance">];
class AccumulatedIntrinsic<Operation outer, string name, dag inputs = (ins),
                           list<string> overloads = []> : DirectIntrinsic<name, inputs, overloads> {
  /// `add` or `sub`.
  Operation Outer = outer;
}

// `cargo xtask reference` writes what follows from isa/src/catalog.rs and split.rs.

/// Integer arithmetic. A shift by the width or more gives anything; a rotation or a funnel shift
/// takes its count modulo the width. `smulh` and `umulh` are the upper half of the full product;
/// with 16-bit pointers, they take `i16` too.
defvar ints = TypeSet<[anyint, intvector, wideintvector]>;
defvar floats = TypeSet<[anyfloat, floatvector, widefloatvector]>;
foreach name = ["add", "and", "or", "xor"] in
  def ""#name : Binary<ints> { let Commutative = 1; let SplitsInto = []; }
foreach name = ["sub", "shl", "lshr", "ashr"] in def ""#name : Binary<ints> { let SplitsInto = []; }
foreach name = ["ctpop", "ctlz", "cttz", "bitreverse"] in
  def ""#name : Unary<ints> { let SplitsInto = []; }
def bswap : Unary<TypeSet<[i16, i32, i64, i128, iN, v8i16, v4i32, v2i64]>> { let SplitsInto = []; }
def mul : Binary<ints> { let Commutative = 1; let SplitsInto = ["umulh"]; }
foreach name = ["smulh", "umulh"] in
  def ""#name : Binary<TypeSet<[i32, i64]>> { let Commutative = 1; }
foreach name = ["smin", "smax", "umin", "umax", "sadd_sat", "uadd_sat"] in
  def ""#name : Binary<ints> { let Commutative = 1; }
foreach name = ["sdiv", "udiv", "srem", "urem", "rotl", "rotr", "ssub_sat", "usub_sat"] in
  def ""#name : Binary<ints>;
def abs : Unary<ints>;
foreach name = ["fshl", "fshr"] in def ""#name : Ternary<ints>;

/// -1, 0 or 1, as the first operand is less than, equal to or greater than the second.
foreach name = ["scmp", "ucmp"] in
  def ""#name : Operation<TypeB, [TypeA, TypeA], anyint, TypeSet<[integer, i128, iN]>>;

/// Whether the addition, subtraction or multiplication overflows.
foreach name = ["saddo", "uaddo", "ssubo", "usubo", "smulo", "umulo"] in def ""#name : Test<anyint>;

/// Comparisons. A constant is always on the right of an integer one.
foreach name = ["icmp_eq", "icmp_ne"] in
  def ""#name : Test<anyint> { let Commutative = 1; let SplitsInto = []; }
foreach name = ["icmp_slt", "icmp_sle", "icmp_sgt", "icmp_sge", "icmp_ult", "icmp_ule", "icmp_ugt",
                "icmp_uge"] in
  def ""#name : Test<anyint> { let SplitsInto = []; }
foreach name = ["fcmp_oeq", "fcmp_one", "fcmp_olt", "fcmp_ole", "fcmp_ogt", "fcmp_oge",
                "fcmp_ord"] in
  def ""#name : Test<anyfloat>;
foreach name = ["fcmp_ueq", "fcmp_une", "fcmp_ult", "fcmp_ule", "fcmp_ugt", "fcmp_uge",
                "fcmp_uno"] in
  def ""#name : Test<anyfloat>;
def select : Operation<TypeA, [i1, TypeA, TypeA], TypeSet<[anytype, widevector]>> {
  let SplitsInto = [];
}

/// The links of a carry chain, which does an operation on a split integer word by word. They are on
/// the widest legal integer, even if that is `i16`. Each leaves its carry where the `CarryChain`
/// says, and one that ends in `_next` takes that of the link before. A chain is used if patterns
/// cover all its links.
///
/// Sums and differences start at the lowest word.
foreach name = ["add_first", "add_next"] in
  def ""#name : Binary<TypeSet<[i32, i64]>> { let Commutative = 1; let Optional = 1; }
foreach name = ["sub_first", "sub_next"] in
  def ""#name : Binary<TypeSet<[i32, i64]>> { let Optional = 1; }

/// A comparison is a difference whose top link says how that compares with 0. That link may be the
/// test of a `brcond`, a `select` or an extension. `cmp_first` is a `sub_first` without a value.
def cmp_first : Operation<void, [TypeA, TypeA], TypeSet<[i32, i64]>> { let Optional = 1; }
foreach name = ["ult_next", "uge_next", "slt_next", "sge_next"] in
  def ""#name : Test<TypeSet<[i32, i64]>> { let Optional = 1; }

/// Shifts by one start at the end that the bits move away from. The carry is the bit that drops
/// out.
foreach name = ["shl_first", "shl_next", "lshr_first", "ashr_first", "shr_next"] in
  def ""#name : Unary<TypeSet<[i32, i64]>> { let Optional = 1; }

/// Floating point. `ftrunc` is C's `trunc`, and `fmuladd` may or may not round in between.
foreach name = ["fadd", "fmul"] in def ""#name : Binary<floats> { let Commutative = 1; }
foreach name = ["fsub", "fdiv", "frem", "copysign", "minnum", "maxnum", "minimum", "maximum", "pow",
                "atan2"] in
  def ""#name : Binary<floats>;
foreach name = ["fneg", "fabs", "sqrt", "floor", "ceil", "ftrunc", "rint", "nearbyint", "round",
                "roundeven"] in
  def ""#name : Unary<floats>;
foreach name = ["sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "exp10", "asin", "acos",
                "atan", "sinh", "cosh", "tanh"] in
  def ""#name : Unary<floats>;
foreach name = ["powi", "ldexp"] in def ""#name : Operation<TypeA, [TypeA, i32], floats>;

/// `frexp` and `modf` store their second result at the address, as C's do.
foreach name = ["frexp", "modf"] in def ""#name : Operation<TypeA, [TypeA, iptr], anyfloat>;
foreach name = ["fma", "fmuladd"] in def ""#name : Ternary<floats>;

/// Conversions. A `bitcast` without a pattern goes through memory.
foreach name = ["zext", "sext"] in
  def ""#name : Conversion<ints, ints, "wider"> { let SplitsInto = []; }
def trunc : Conversion<ints, ints, "narrower"> { let SplitsInto = []; }
def fpext : Conversion<floats, floats, "wider">;
def fptrunc : Conversion<floats, floats, "narrower">;
foreach name = ["fptosi", "fptoui"] in def ""#name : Conversion<floats, ints>;
foreach name = ["sitofp", "uitofp"] in def ""#name : Conversion<ints, floats>;
def bitcast : Conversion<TypeSet<[anytype, widevector]>, TypeSet<[anytype, widevector]>, "same size"> {
  let Optional = 1;
}

/// The lane is a constant. A pattern that takes only some lanes is not used.
def extractelement : Operation<TypeB, [TypeA, i32], anyvector, anytype> {
  let Relation = "element";
  let Optional = 1;
}
def insertelement : Operation<TypeA, [TypeA, TypeB, i32], anyvector, anytype> {
  let Relation = "element";
  let Optional = 1;
}

/// Vectors. The engine uses what a target has of these, and else goes lane by lane. Every lane of a
/// `splat` is the operand.
def splat : Operation<TypeA, [TypeB], TypeSet<[anyvector, widevector]>, anytype> {
  let Relation = "element";
  let Optional = 1;
}

/// Shifts every lane by one count, which is a constant from 1 to below the width of a lane. A
/// pattern must take all of those.
foreach name = ["lanes_shl", "lanes_lshr", "lanes_ashr"] in
  def ""#name : Operation<TypeA, [TypeA, i32], TypeSet<[intvector, wideintvector]>> {
    let Optional = 1;
  }

/// Each lane is all ones if the comparison holds for it, and else zero. The result has the type of
/// the operands, floats too.
foreach name = ["lanes_eq", "lanes_sgt", "lanes_ugt"] in
  def ""#name : Binary<TypeSet<[intvector, wideintvector]>> { let Optional = 1; }
foreach name = ["lanes_oeq", "lanes_olt", "lanes_ole"] in
  def ""#name : Binary<TypeSet<[floatvector, widefloatvector]>> { let Optional = 1; }

/// The lanes of the low or the high halves of two vectors in turn, starting with the first's. On
/// wide vectors, these, `shuffle`, `slide` and `pick_bytes` treat each 128 bits as a vector of its
/// own.
foreach name = ["zip_low", "zip_high"] in
  def ""#name : Binary<TypeSet<[anyvector, widevector]>> { let Optional = 1; }

/// The even or the odd lanes of the first vector, and then those of the second.
foreach name = ["unzip_even", "unzip_odd"] in def ""#name : Binary<intvector> { let Optional = 1; }

/// The whole products of the lanes in the low or the high halves of two vectors, signed or
/// unsigned, in lanes of twice the width.
foreach name = ["smul_low", "smul_high", "umul_low", "umul_high"] in
  def ""#name : Operation<TypeB, [TypeA, TypeA], intvector, intvector> {
    let Relation = "wider lanes";
    let Commutative = 1;
    let Optional = 1;
  }

/// The top bit of each lane, the first lane's lowest.
def sign_bits : Operation<i32, [TypeA], TypeSet<[intvector, wideintvector]>> { let Optional = 1; }

/// Picks lanes of two vectors of up to eight lanes. Four bits of the constant, lowest first, give
/// each lane's place in the two joined. A pattern takes the constants that its `Imm` accepts.
def shuffle : Operation<TypeA, [TypeA, TypeA, i64], TypeSet<[TypeSet<[v8i16, v4i32, v2i64, v8i32, v4i64, TypeSet<[floatvector, widefloatvector]>]>, v16i16]>> {
  let Optional = 1;
}

/// The bytes of two vectors joined, the first lowest, from the one that a constant from 1 to 15
/// names.
def slide : Operation<TypeA, [TypeA, TypeA, i32], TypeSet<[v16i8, v32i8]>> { let Optional = 1; }

/// Each lane is the second vector's if its bit of the constant is set, and else the first's.
def blend_lanes : Operation<TypeA, [TypeA, TypeA, i32], TypeSet<[v8i16, v4i32, v2i64, v8i32, v4i64, TypeSet<[floatvector, widefloatvector]>]>> {
  let Optional = 1;
}

/// Each byte is the second operand's where the first has all ones, and the third's where it has
/// zero.
def blend_bytes : Ternary<TypeSet<[v16i8, v32i8]>> { let Optional = 1; }

/// Each lane of the second operand is the number of a lane of the first. For bytes, one that is
/// negative gives zero. Any other gives anything.
def pick_bytes : Binary<TypeSet<[v16i8, v32i8]>> { let Optional = 1; }
def pick_lanes : Binary<v8i32> { let Optional = 1; }

/// Conversions of as many first lanes as both vectors have. Any further lanes of the result are
/// zero. `fpext_low` takes lanes of `i16` for `half`s.
foreach name = ["zext_low", "sext_low"] in
  def ""#name : Conversion<intvector, TypeSet<[intvector, wideintvector]>, "wider lanes"> {
    let Optional = 1;
  }
def fpext_low : Conversion<TypeSet<[floatvector, v8i16]>, TypeSet<[floatvector, widefloatvector]>, "wider lanes"> {
  let Optional = 1;
}
def sitofp_low : Conversion<intvector, TypeSet<[floatvector, widefloatvector]>, "wider lanes"> {
  let Optional = 1;
}
def fptrunc_low : Conversion<TypeSet<[floatvector, widefloatvector]>, floatvector, "narrower lanes"> {
  let Optional = 1;
}
def fptosi_low : Conversion<TypeSet<[floatvector, widefloatvector]>, intvector, "narrower lanes"> {
  let Optional = 1;
}

/// The halves of a wide vector, and the one that has two halves, the low first. A class that holds
/// wide vectors needs these, since what has no pattern at that width is done in halves.
foreach name = ["low_half", "high_half"] in
  def ""#name : Conversion<widevector, anyvector, "half"> { let Optional = 1; }
def join_halves : Operation<TypeA, [TypeB, TypeB], widevector, anyvector> {
  let Relation = "half";
  let Optional = 1;
}

/// Memory. These need patterns: no expansion can stand for them.
defvar storable = TypeSet<[integer, anyfloat, anyvector, widevector]>;
def load : Operation<TypeA, [iptr], storable>;
def store : Operation<void, [TypeA, iptr], storable>;

/// `(stepping $p, 2)` is the address `$p` of an access, where the program adds that constant to it
/// too. A pattern that has it leaves the sum in the one result that it does not use.
def stepping : Operation<iptr, [iptr, iptr]> { let Optional = 1; }

/// Short ones of a known length become loads and stores, and others library calls.
foreach name = ["memcpy", "memmove", "memset"] in def ""#name : Operation<void, [iptr]>;

/// Atomics, on aligned integers. A relaxed load or store is a plain one. All that both read and
/// write are sequentially consistent, and give the old value.
///
/// A target with threads needs the fences, and `cmpxchg` (expected, new, address) at `i32` and at
/// the width of pointers. Loads and stores without a pattern get fences round them; narrower
/// `cmpxchg` and all `atomic_*` become loops; and wider or misaligned ones call the library.
foreach name = ["load_acquire", "load_seq_cst"] in
  def ""#name : Operation<TypeA, [iptr], integer> { let Optional = 1; }
foreach name = ["store_release", "store_seq_cst"] in
  def ""#name : Operation<void, [TypeA, iptr], integer> { let Optional = 1; }
foreach name = ["atomic_xchg", "atomic_add", "atomic_and", "atomic_or", "atomic_xor"] in
  def ""#name : Operation<TypeA, [TypeA, iptr], integer> { let Optional = 1; }
def cmpxchg : Operation<TypeA, [TypeA, TypeA, iptr], integer> { let Optional = 1; }

/// A `cmpxchg` of two pointers' width, for a processor that does that without a lock. Its operands
/// are the address and a buffer, which holds the expected value and then the new one. The old value
/// replaces the expected one, and is read in one piece even if they differ. Every aligned atomic
/// access of that width is then built on it.
def cmpxchg_pair : Operation<void, [iptr, iptr]> { let Optional = 1; }

/// `fence_acq_rel` need not order an earlier store before a later load, and may be `(seq)`.
foreach name = ["fence_acq_rel", "fence_seq_cst"] in
  def ""#name : Operation<void, []> { let Optional = 1; }

/// The canary of the stack protector. Without a pattern, it is read from `__stack_chk_guard`.
def stack_guard : Operation<iptr, []> { let Optional = 1; }

/// Control. The last instruction of a `call` or a `tailcall` gets the convention's registers, and
/// that of a `brcond` needs an `Inverse`.
def brcond : Operation<void, [i1, block]>;
foreach name = ["brind", "call", "tailcall"] in def ""#name : Operation<void, [iptr]>;
def trap : Operation<void, []>;

// End of what `cargo xtask reference` writes.
