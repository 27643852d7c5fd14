// How `tablesmith conform` sets and reads the states.

def : StateWord<[StateAt<FlagC, 0>, StateAt<FlagP, 2>, StateAt<FlagA, 4>, StateAt<FlagZ, 6>,
                 StateAt<FlagS, 7>, StateAt<FlagO, 11>],
                [(PUSHF64), (POP $reg)], [(PUSH $reg), (POPF64)]> {
  // Bit 1 is always set, and a program cannot disable interrupts.
  let Rest = 0x202;
}

// The 108 bytes of FNSAVE, and then the depth. That stands for the tag word, which has 0b11 for each
// empty register. The status word is 0, so the top of the stack is the first of those.
def at_x87_tags : Transform<[{ value + 8 }]>;
def at_x87_depth : Transform<[{ value + 108 }]>;
defvar x87Tags = (Memory $base, ?, 1, (at_x87_tags $offset));
defvar x87Count = (Memory $base, ?, 1, (at_x87_depth $offset));

// Each rounding mode at full precision, and the lesser precisions. All exceptions are masked.
defvar x87Controls = [0x37f, 0x77f, 0xb7f, 0xf7f, 0x37f, 0x77f, 0xb7f, 0xf7f, 0x27f, 0x07f];

def : StateWord<[StateAt<X87Control, 0, x87Controls>, StateAt<X87Depth, !mul(8, 108), !range(9)>]
                # !foreach(place, !range(8),
                           StateAt<StackPlace<place>.Of, !mul(8, !add(28, !mul(10, place)))>),
                [(FNSAVE slot), (MOVZX16_32rm $reg, x87Tags), (SHR32ri $reg, 1),
                 (AND32rm $reg, x87Tags), (NOT32r $reg), (AND32ri $reg, 0x5555),
                 (POPCNT32r $reg, $reg), (MOV8mr x87Count, $reg)],
                [(MOVZX8_32rm $reg, x87Count), (ADD32rr $reg, $reg), (MOV32mi x87Tags, 0),
                 (BTS32mr $reg, x87Tags), (NEG32m x87Tags), (FRSTOR slot)]> {
  let Bytes = 109;
}
