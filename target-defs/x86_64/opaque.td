// The lengths of the instructions that are not described, by which a listing keeps in step.

// A byte that has `value` in the bits of `mask`.
class Like<bits<8> value, int mask> : Byte<value> { let Ignored = !xor(mask, 0xff); }
class Skip<int count> : Concat<!listsplat(Like<0, 0>, count)>;

// The first of these that the bytes fit.
class Among<list<list<Encoding>> ways>
    : OneOf<!foreach(way, ways, ShorterIf<(when), Concat<way>>)>;

def AnyModRM : Among<[
  [Like<0xc0, 0xc0>],
  [Like<0x04, 0xc7>, Like<0x05, 0x07>, Skip<4>],
  [Like<0x04, 0xc7>, Skip<1>],
  [Like<0x05, 0xc7>, Skip<4>],
  [Like<0x00, 0xc0>],
  [Like<0x44, 0xc7>, Skip<2>],
  [Like<0x40, 0xc0>, Skip<1>],
  [Like<0x84, 0xc7>, Skip<5>],
  [Like<0x80, 0xc0>, Skip<4>]]>;

// An opcode and all that follows it.
def NoImmediate : Concat<[Skip<1>, AnyModRM]>;
def ByteImmediate : Concat<[NoImmediate, Skip<1>]>;
def InMap0F : Among<[
  [Byte<0x77>],
  [Among<[[Like<0x70, 0xfc>], [Byte<0xc2>], [Like<0xc4, 0xfe>], [Byte<0xc6>]]>, AnyModRM, Skip<1>],
  [NoImmediate]]>;

def VEX2 : Opaque<(ins), [Concat<[Byte<0xc5>, Skip<1>, InMap0F]>]>;
def VEX3 : Opaque<(ins), [Concat<[Byte<0xc4>, Among<[[Like<1, 0x1f>, Skip<1>, InMap0F],
                                                     [Like<2, 0x1f>, Skip<1>, NoImmediate],
                                                     [Like<3, 0x1f>, Skip<1>, ByteImmediate]]>]>]>;
def EVEX : Opaque<(ins), [Concat<[Byte<0x62>, Among<[[Like<1, 0x07>, Skip<2>, InMap0F],
                                                     [Like<2, 0x03>, Skip<2>, NoImmediate],
                                                     [Like<3, 0x07>, Skip<2>, ByteImmediate],
                                                     [Like<5, 0x07>, Skip<2>, NoImmediate]]>]>]>;
def XOP : Opaque<(ins), [Concat<[Byte<0x8f>, Among<[[Like<8, 0x1f>, Skip<1>, ByteImmediate],
                                                    [Like<9, 0x1f>, Skip<1>, NoImmediate],
                                                    [Like<10, 0x1f>, Skip<1>, NoImmediate,
                                                     Skip<4>]]>]>]>;

// The maps 0F 38 and 0F 3A, 3DNow!, and the groups and hints of the map 0F.
def Escaped : Concat<[Byte<0x0f>, Among<[
  [Byte<0x38>, NoImmediate],
  [Byte<0x3a>, ByteImmediate],
  [Byte<0x0f>, AnyModRM, Skip<1>],
  [Among<[[Like<0x00, 0xfe>], [Byte<0x0d>], [Like<0x18, 0xf8>], [Byte<0xa6>], [Byte<0xa7>],
          [Byte<0xae>], [Byte<0xc7>]]>, AnyModRM]]>]>;
def ESCAPED : Opaque<(ins), [Escaped]> {
  let OtherEncodings = [Concat<[Like<0x40, 0xf0>, Escaped]>];
}

// XACQUIRE or XRELEASE, and LOCK.
def ELISION : Opaque<(ins), [Concat<[Like<0xf2, 0xfe>, Byte<0xf0>]>]>;
