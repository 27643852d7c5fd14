// How `tablesmith conform` sets and reads the states.

class InControlRegister<Register control, list<StateAt> states>
    : StateWord<states, [(FROM_CONTROL $reg, control)], [(TO_CONTROL control, $reg)]>;

// `usr` and `ugp`.
def : InControlRegister<CR8, [StateAt<OVF, 0>, StateAt<FPFLAGS, 1>, StateAt<FPRND, 22>]>;
def : InControlRegister<CR10, [StateAt<UGP, 0>]>;

// qemu 7.2 looks only at the sign, and raises the flag of an invalid operation.
class NotForMinusZero<list<Instruction> conversions, ValueType from>
    : Unprobed<conversions, "qemu takes -0.0 to be out of range"> {
  let Inputs = (icmp_eq (sized from.Bits, $s), !shl(1, !sub(from.Bits, 1)));
}
def : NotForMinusZero<[SF2UW, SF2UD], f32>;
def : NotForMinusZero<[DF2UW, DF2UD], f64>;
