// What the general forms of Advanced SIMD do, at the arrangement in `$lanes`.

// The lanes of the arrangement with a number, which is `size:Q`.
class Shape<int arrangement> {
  int Bytes = !shl(1, !srl(arrangement, 1));
  int Count = !div(!shl(8, !and(arrangement, 1)), Bytes);
  ValueType Element = intLanes[!srl(arrangement, 1)].Element;
}

// The lane that each lane of the permutation of this name takes. Those of `$rm` follow `$rn`'s.
class Places<string name, int arrangement> {
  defvar shape = Shape<arrangement>;
  defvar count = shape.Count;
  defvar second = !if(!match(name, "2$"), 1, 0);
  // A reversal's name ends in the bits that it stays within.
  defvar within = !cond(!eq(name, "rev16"): 2, !eq(name, "rev32"): 4, true: 8);
  list<int> All = !foreach(i, !range(count), !cond(
      !match(name, "^trn"): !add(!and(i, -2), second, !mul(!and(i, 1), count)),
      !match(name, "^uzp"): !add(i, i, second),
      !match(name, "^zip"): !add(!mul(second, !div(count, 2)), !srl(i, 1), !mul(!and(i, 1), count)),
      true: !xor(i, !sub(!div(within, shape.Bytes), 1))));
}
class Permuted<string name, int arrangement> {
  defvar count = Shape<arrangement>.Count;
  defvar width = Shape<arrangement>.Element.Bits;
  defvar places = Places<name, arrangement>.All;
  defvar picked = !foreach(i, !range(!sub(count, 1), -1, -1),
                           (slice !if(!lt(places[i], count), (seq $rn), (seq $rm)),
                                  !mul(width, !and(places[i], !sub(count, 1))), width));
  dag Value = (lanes count, Shape<arrangement>.Element, !dag(join, picked, ?));
}

// What the instruction of this name makes of the lanes `a` and `b`, if that is briefly said.
class OfLanes<string name, dag a = (seq $rn), dag b = (seq $rm)> {
  defvar isSigned = !match(name, "^s");
  defvar half = !if(isSigned, (ashr (xor a, b), 1), (lshr (xor a, b), 1));
  defvar greater = !if(isSigned, (smax a, b), (umax a, b));
  // A count may be the whole width.
  defvar right = !if(isSigned, ashr, lshr);
  defvar shifted = (right (right a, 1), (sub b, 1));
  defvar lesser = !if(isSigned, (smin a, b), (umin a, b));
  dag Value = !cond(!match(name, "^add[pv]$"): (add a, b),
                    !match(name, "^[su]max[pv]?$"): greater,
                    !match(name, "^[su]min[pv]?$"): lesser,
                    !match(name, "^[su]hadd$"): (add (and a, b), half),
                    !match(name, "^[su]rhadd$"): (sub (or a, b), half),
                    !match(name, "^[su]hsub$"): (sub half, (and (xor a, -1), b)),
                    !match(name, "^[su]abd$"): (sub greater, lesser),
                    !match(name, "^[su]aba$"): (add $old, (sub greater, lesser)),
                    !eq(name, "sqadd"): (sadd_sat a, b), !eq(name, "uqadd"): (uadd_sat a, b),
                    !eq(name, "sqsub"): (ssub_sat a, b), !eq(name, "uqsub"): (usub_sat a, b),
                    !eq(name, "add"): (add a, b), !eq(name, "sub"): (sub a, b),
                    !eq(name, "mul"): (mul a, b),
                    !eq(name, "mla"): (add $old, (mul a, b)),
                    !eq(name, "mls"): (sub $old, (mul a, b)),
                    !eq(name, "cmeq"): (lanes_eq a, b),
                    !eq(name, "cmtst"): (lanes_ugt (and a, b), 0),
                    !eq(name, "cmgt"): (lanes_sgt a, b), !eq(name, "cmlt"): (lanes_sgt b, a),
                    !eq(name, "cmge"): (xor (lanes_sgt b, a), -1),
                    !eq(name, "cmle"): (xor (lanes_sgt a, b), -1),
                    !eq(name, "cmhi"): (lanes_ugt a, b),
                    !eq(name, "cmhs"): (xor (lanes_ugt b, a), -1),
                    !eq(name, "and"): (and a, b), !eq(name, "bic"): (and a, (xor b, -1)),
                    !eq(name, "orr"): (or a, b), !eq(name, "orn"): (or a, (xor b, -1)),
                    !eq(name, "eor"): (xor a, b), !eq(name, "mvn"): (xor a, -1),
                    !eq(name, "neg"): (sub 0, a), !eq(name, "abs"): (abs a),
                    !eq(name, "clz"): (ctlz a), !eq(name, "cnt"): (ctpop a),
                    !eq(name, "shl"): (shl a, b),
                    !match(name, "^[su]shr$"): shifted,
                    !match(name, "^[su]sra$"): (add $old, shifted),
                    true: (seq));
}

// The same for floats of a type, whose operands are `$rn` and `$factor`.
class OfFloats<string name, ValueType type, ValueType ints> {
  defvar rounding = !cond(!eq(name, "fadd"): (fadd $rn, $factor),
                          !eq(name, "fsub"): (fsub $rn, $factor),
                          !eq(name, "fmul"): (fmul $rn, $factor),
                          !eq(name, "fdiv"): (fdiv $rn, $factor),
                          !eq(name, "fmla"): (fma $rn, $factor, $old),
                          !eq(name, "frintp"): (ceil $rn), !eq(name, "frintm"): (floor $rn),
                          !eq(name, "frintz"): (ftrunc $rn), true: (fneg $rn));
  dag Value = !cond(!eq(name, "fcmgt"): (lanes_olt $factor, $rn),
                    !eq(name, "fcmlt"): (lanes_olt $rn, $factor),
                    !eq(name, "fabs"): (fabs $rn),
                    !eq(name, "scvtf"): Converted<sitofp, ints>.Value,
                    !eq(name, "ucvtf"): Converted<uitofp, ints>.Value,
                    !eq(name, "fcvtzs"): (ints Converted<fptosi, type>.Value),
                    !eq(name, "fcvtzu"): (ints Converted<fptoui, type>.Value),
                    !match(name, "^f(add|sub|mul|div|mla|neg|rint[pmz])$"):
                        Rounds<type, rounding>.Value,
                    true: (seq));
}

// What it makes of all lanes of a register, or of the first alone. `right` is its second operand.
class OfRegister<string name, Lanes l, dag right, bit isScalar = 0> {
  defvar ints = intLanes[l.Scale];
  defvar isFloat = !match(name, "^f|cvtf$");
  defvar own = !if(isFloat, floatLanes[!and(l.Scale, 1)], ints);
  defvar type = !if(isScalar, own.Element, own.Type);
  defvar value = !cond(
      isFloat: OfFloats<name, type, !if(isScalar, ints.Element, ints.Type)>.Value,
      !match(name, "^[su]shl$"):
          ShiftsLanes<type, l.Element.Bits, !if(!eq(name, "sshl"), ashr, lshr)>.Value,
      true: OfLanes<name, b = (seq $factor)>.Value);
  dag Value = !if(!empty(value), value,
                  (sized !if(isScalar, l.Element.Bits, 128),
                         (seq (type right):$factor, (type value))));
}
// `$lanes` is odd for the full width. A result of 64 bits clears the rest of its register.
class AtWidth<dag value> {
  list<dag> Effects = !if(!empty(value), ?,
      [(seq (i128 value):$whole),
       (set $rd, (select (sized 1, $lanes), $whole, (zext (slice $whole, 0, 64))))]);
}
// The lanes of each size in `words`, by `$lanes` without its lowest bit.
class BySize<list<string> words, list<dag> values> {
  defvar scales = !foreach(at, !range(1, !size(words), 2),
      !if(!empty(words[at]), 1, !find("bhsd", !substr(words[at], !sub(!size(words[at]), 1)))));
  dag Value = !if(!empty(values[0]), (seq),
                  ByNumber<(slice (sized 3, $lanes), 1, 2), values[scales]>.Value);
}
class EachLane<string name, list<string> words, dag right>
    : AtWidth<BySize<words, !foreach(l, intLanes, OfRegister<name, l, right>.Value)>.Value>;

// A result of 64 bits clears the rest of its register. A name in `p` takes neighbours.
class InArrangement<string name, int arrangement> {
  defvar shape = Shape<arrangement>;
  defvar value = !cond(!match(name, "^(trn|uzp|zip|rev)"): Permuted<name, arrangement>.Value,
                       true: OfLanes<name, Permuted<"uzp1", arrangement>.Value,
                                     Permuted<"uzp2", arrangement>.Value>.Value);
  dag Value = (i128 (zext (sized !shl(64, !and(arrangement, 1)),
                                 (lanes shape.Count, shape.Element, value))));
}
class ByArrangement<string name, list<string> words> {
  list<dag> Effects = !if(!match(name, "^(trn|uzp|zip|rev|(add|[su]max|[su]min)p)"),
      [(set $rd, ByNumber<(sized 3, $lanes), !foreach(at, !range(words),
          !if(!empty(words[at]), (i128 0), InArrangement<name, at>.Value))>.Value)],
      EachLane<name, words, (seq $rm)>.Effects);
}

// All lanes of `$rn` make one. `$lanes` is odd for the full width.
class AcrossLanes<string name, int scale> {
  defvar width = !shl(8, scale);
  defvar isLong = !match(name, "lv$");
  defvar type = intLanes[!add(scale, isLong)].Element;
  defvar all = !foreach(at, !range(0, 128, width),
                        !cond(!not(isLong): (slice $rn, at, width),
                              !match(name, "^s"): (sext (slice $rn, at, width)),
                              true: (zext (slice $rn, at, width))));
  defvar joins = !foreach(count, [!srl(8, scale), !srl(16, scale)],
      !foldl(all[0], all[!range(1, count)], lower, lane,
             OfLanes<!if(isLong, "addv", name), lower, lane>.Value));
  list<dag> Effects = Yields<type, (select (sized 1, $lanes), joins[1], joins[0])>.Does;
}

// ---- Lanes that change their width, from or to the size `scale`

// The upper half of `$rd` keeps the lower one. `right` is a second source, or a count.
class Narrowed<string name, int scale, bit upper, dag right> {
  defvar short = intLanes[scale].Element;
  defvar long = intLanes[!add(scale, 1)];
  defvar limit = !shl(1, !sub(short.Bits, 1));
  defvar exact = !cond(!eq(name, "addhn"): (lshr (add $rn, right), short.Bits),
                       !eq(name, "subhn"): (lshr (sub $rn, right), short.Bits),
                       !eq(name, "shrn"): (lshr $rn, right),
                       !eq(name, "rshrn"): (lshr (add $rn, (shl 1, (sub right, 1))), right),
                       !eq(name, "sqshrn"): (ashr $rn, right),
                       true: (seq $rn));
  defvar fitted = !cond(!match(name, "^sq"): (smin (smax exact, !sub(0, limit)), !sub(limit, 1)),
                        !match(name, "^uq"): (umin exact, !sub(!shl(limit, 1), 1)),
                        true: exact);
  defvar half = (i64 (lanes long.Count, short, (trunc (long.Type fitted))));
  dag Value = !if(!match(name, "^(addhn|subhn|(r|sq)?shrn|([su]q)?xtn)$"),
                  (join !if(upper, half, (i64 0)), !if(upper, (i64 $old), half)), (seq));
}
class LongResult<string name, int scale, bit upper> {
  defvar long = intLanes[!add(scale, 1)];
  defvar factors = Lengthening<intLanes[scale], long, !match(name, "^s"), upper>.Values;
  defvar stem = !cond(!match(name, "^[su](mul|mla|mls)l$"): !substr(name, 1, 3),
                      !match(name, "^[su]ab[ad]l$"): !substr(name, 0, 4), true: "");
  defvar value = OfLanes<stem, factors[0], factors[1]>.Value;
  dag Value = !if(!empty(value), value, (i128 (long.Type value)));
}
class BetweenWidths<string name, list<string> words, bit upper> {
  defvar values = !foreach(scale, [0, 1, 2],
      !if(!match(name, "n$"), Narrowed<name, scale, upper, (seq $rm)>.Value,
                              LongResult<name, scale, upper>.Value));
  list<dag> Effects = !if(!empty(values[0]), ?, [(set $rd, BySize<words, values>.Value)]);
}

// ---- The lanes of a run of `count` registers, which lie in turn in memory

class InMemory<int count, int arrangement> {
  defvar shape = Shape<arrangement>;
  defvar width = shape.Element.Bits;
  defvar addresses = !foreach(register, !range(count), !foreach(lane, !range(shape.Count),
      (add $base, !mul(shape.Bytes, !add(!mul(lane, count), register)))));
  defvar highestFirst = !range(!sub(shape.Count, 1), -1, -1);
  defvar loads = !foreach(register, !range(count),
      (set (in_run $rt, register),
           (zext !dag(join, !foreach(lane, highestFirst,
                                     (shape.Element (load addresses[register][lane]))), ?))));
  defvar stores = !listflatten(!foreach(register, !range(count), !foreach(lane, highestFirst,
      (store (slice (in_run $rt, register), !mul(lane, width), width),
             addresses[register][lane]))));
  defvar isThis = (when (icmp_eq (sized 3, $lanes), arrangement));
  dag Loads = !con(isThis, !dag(when, loads, ?));
  dag Stores = !con(isThis, !dag(when, stores, ?));
}
