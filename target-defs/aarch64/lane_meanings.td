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
                    true: (seq));
}

// A result of 64 bits clears the rest of its register. A name in `p` takes neighbours.
class InArrangement<string name, int arrangement> {
  defvar shape = Shape<arrangement>;
  defvar value = !cond(!match(name, "^(trn|uzp|zip|rev)"): Permuted<name, arrangement>.Value,
                       !match(name, "p$"): OfLanes<name, Permuted<"uzp1", arrangement>.Value,
                                                   Permuted<"uzp2", arrangement>.Value>.Value,
                       true: OfLanes<name>.Value);
  dag Value = (i128 (zext (sized !shl(64, !and(arrangement, 1)),
                                 (lanes shape.Count, shape.Element, value))));
}
class ByArrangement<string name, list<string> words> {
  defvar isSaid = !or(!match(name, "^(trn|uzp|zip|rev)"), !not(!empty(OfLanes<name>.Value)));
  list<dag> Effects = !if(isSaid,
      [(set $rd, ByNumber<(sized 3, $lanes), !foreach(at, !range(words),
          !if(!empty(words[at]), (i128 0), InArrangement<name, at>.Value))>.Value)], ?);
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
