// Immediates, and the arithmetic that turns them into fields.

def negated : Transform<[{ -value }]>;
def signed32 : Transform<[{ value as i32 }]>;
def lowest_bit : Transform<[{ value.trailing_zeros() }]>;
class Plus<int addend> : Transform<"value + "#addend>;
class Minus<int minuend> : Transform<minuend#" - value">;
class ShiftedRight<int count> : Transform<"value >> "#count>;
class BitsOf<int mask> : Transform<"value & "#mask>;
def low32 : BitsOf<0xffffffff>;

// Arithmetic: twelve bits, perhaps shifted left by twelve.
def uimm12 : UImm<12>;
def AddImm : Imm<0, 0xfff000> {
  let Predicate = [{ value < 4096 || value & 4095 == 0 }];
  let Examples = [1, 4095, 4096, 0x555000];
}
def SubImm : Imm<!shl(-4095, 12), -1> {
  let Predicate = [{ value > -4096 || value & 4095 == 0 }];
  let Examples = [-4095, -4096, -8192];
}

// Logic: a *bitmask* is a run of ones, rotated within an element of 2 to 64 bits, which repeats.
// Turning the value until a run starts at bit 0 shows the run and the element's size.
defvar measureRun = [{
  let turn = (value & (value + 1)).trailing_zeros() & 63;
  let ones = value.rotate_right(turn).trailing_ones();
  let size = value.rotate_right(turn).leading_zeros() + ones; }];
defvar isBitmask =
    measureRun#[{ value != 0 && value != -1 && value.rotate_right(size & 63) == value }];
defvar bitmaskFields =
    measureRun#[{ (size & 64) << 6 | (-turn & (size - 1)) << 6 | (-2 * size | (ones - 1)) & 63 }];
defvar doubled = [{ let value = (value & 0xffffffff) * 0x100000001; }];

def BitmaskW : Imm<!shl(-1, 31), 0xffffffff> {
  let Predicate = !strconcat(doubled, isBitmask);
  let Examples = [1, -2, 0xff, 0xff00, 0x55555555, 0x0f0f0f0f, 0x80000001, 0x3ffc3ffc, 0x7ffffff0];
}
def BitmaskX : SImm<64> {
  let Predicate = isBitmask;
  let Examples = [1, -2, -16, 0xffffffff, 0x5555555555555555, 0x6666666666666666,
                  0x0ff000000ff00000,
                  0x8181818181818181, 0x00ffff0000000000, 0xc003c003c003c003];
}
// `N:immr:imms`. The highest zero of `imms` gives the size, unless `N` is set.
defvar bitmaskOfFields = [{
  let size = 1 << (63 - (value >> 6 & 64 | !value & 63 | 1).leading_zeros());
  let run = (2 << (value & (size - 1))) - 1;
  let starts = if size == 64 { 1 } else { (-1 as u64 / ((1 << size) - 1) as u64) as i64 };
  let mask = (run * starts).rotate_right(value >> 6 & 63); }];
def bitmaskW : Transform<!strconcat(doubled, bitmaskFields)> {
  let Undo = bitmaskOfFields#[{ if size == 64 { 0 } else { mask as i32 } }];
}
def bitmaskX : Transform<bitmaskFields> { let Undo = bitmaskOfFields#[{ mask }]; }

// Moves: a value with one *halfword* that is not all zeros, or one that is not all ones.
defvar isHalfword = [{ value & !(0xffff << (value.trailing_zeros() & 48)) == 0 }];
defvar halfwordFields = [{ let at = value.trailing_zeros() & 48; at << 12 | value >> at & 0xffff }];
foreach size = ["W", "X"] in
  foreach inverts = [0, 1] in {
    defvar name = !if(inverts, "Movn", "Movz")#size;
    defvar prepare = "let value = "#!if(inverts, "!", "")#"value"#
                     !if(!eq(size, "W"), " & 0xffffffff; ", "; ");
    def ""#name : SImm<64> { let Predicate = !strconcat(prepare, isHalfword); }
    // `hw:imm16`. A shifted zero is no `mov`, so it is read as a value that no halfword makes.
    def fields#name : Transform<!strconcat(prepare, halfwordFields)> {
      let Undo = "let at = value >> 12 & 48; let half = value & 0xffff;"#
                 "if half == 0 && at != 0 || at >= "#!if(!eq(size, "W"), 32, 64)#" { 0x12345678 }"#
                 " else { ("#!if(inverts, "!", "")#"(half << at))"#
                 !if(!eq(size, "W"), " as i32 }", " }");
    }
  }

// The constants with one bit set, as the IR holds them.
def SingleBit : SImm<64> {
  let Predicate = [{ value.count_ones() == 1 }];
  let Examples = [1, 2, 0x40000000, 0x100000000];
}
