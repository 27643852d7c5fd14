// How `tablesmith conform` sets and reads the states.

class InSystemRegister<SystemRow row, list<StateAt> states>
    : StateWord<states, [(MRS $reg, row.Names[0].Number)], [(MSR $reg, row.Names[0].Number)]>;

def : InSystemRegister<SystemRow<3, 3, 4, 2, 0, ["NZCV"]>,
                       [StateAt<FlagN, 31>, StateAt<FlagZ, 30>, StateAt<FlagC, 29>,
                        StateAt<FlagV, 28>]>;
def : InSystemRegister<SystemRow<3, 3, 13, 0, 2, ["TPIDR_EL0"]>, [StateAt<ThreadPointer, 0>]>;
