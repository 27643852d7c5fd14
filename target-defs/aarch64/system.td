// Exceptions, hints, barriers and the system's own instructions.

// ---- Exceptions

class Raise<string name, int opcode>
    : AssemblyInstruction<(ins UImm<16>:$imm), name#"\t#${imm:x}", [WithCode<opcode>]>;
def SVC : Raise<"svc", 0xd4000001>;
def : Raise<"hvc", 0xd4000002>;
def : Raise<"smc", 0xd4000003>;
def : Raise<"hlt", 0xd4400000>;
foreach level = 1...3 in
  def : Raise<"dcps"#level, !or(0xd4a00000, level)> {
    let Aliases = [Syntax<(when 0:$imm), "dcps"#level>];
  }
def Undefined : Fixed<0> { bits<16> imm; let Inst{15...0} = imm; }
def UDF : AssemblyInstruction<(ins UImm<16>:$imm), "udf\t#$imm", [Undefined]>, Doing<[(trap)]>;
let AssemblyOnly = 1 in {
  def : Nullary<"eret", 0xd69f03e0>;
  def : Nullary<"drps", 0xd6bf03e0>;
}

// ---- Hints

def : Unprobed<[HINT], "later editions sign and check pointers with these"> {
  let Inputs = (icmp_ult (sub $imm, 7), 25);
}

// ---- Barriers, and fields of the processor's state

class InCRm<bits<32> opcode> : Fixed<opcode> { bits<4> imm; let Inst{11...8} = imm; }
class OnNibble<string text, int opcode, list<Syntax> aliases = [], Imm values = UImm<4>>
    : AssemblyInstruction<(ins values:$imm), text, [InCRm<opcode>]> { let Aliases = aliases; }

defvar domains = ["", "oshld", "oshst", "osh", "", "nshld", "nshst", "nsh",
                  "", "ishld", "ishst", "ish", "", "ld", "st", "sy"];
class Barrier<string name, int opcode, list<Syntax> aliases = []>
    : OnNibble<name#"\t#$imm", opcode,
               aliases # !foreach(each, Words<domains>.NumberNames,
                                  Numbered<each.Number, name#"\t"#each.Name>)>,
      Implements<"llvm.aarch64."#name>;
def : Barrier<"dsb", 0xd503309f, [Numbered<0, "ssbb">, Numbered<4, "pssbb">]>;
def : Barrier<"dmb", 0xd50330bf>, Doing<[]>;
def : OnNibble<"isb\t#$imm", 0xd50330df> { let Spellings = [Numbered<15, "isb\tsy">]; }
def : OnNibble<"clrex\t#$imm", 0xd503305f, [Numbered<15, "clrex">]>;

def : OnNibble<"msr\tSPSel, #$imm", 0xd50040bf>;
def : OnNibble<"msr\tDAIFSet, #$imm", 0xd50340df>;
def : OnNibble<"msr\tDAIFClr, #$imm", 0xd50340ff>;
// LLVM knows these whatever the processor.
def ProfilingMask : Fixed<0xd501421f> { bits<1> imm; let Inst{8} = imm; }
def : AssemblyInstruction<(ins UImm<1>:$imm), "msr\tPM, #$imm", [ProfilingMask]>;
foreach op = [Coded<"smstop", 0xd503407f>, Coded<"smstart", 0xd503417f>] in
  foreach part = [Coded<"\tsm", 0x200>, Coded<"\tza", 0x400>, Coded<"", 0x600>] in
    let AssemblyOnly = 1 in def : Nullary<op.Name#part.Name, !or(op.Opcode, part.Opcode)>;

// ---- Operations and registers, by their numbers and by their names

class ByFields<bits<32> opcode> : Rd<opcode> {
  bits<3> op1;  bits<4> crn;  bits<4> crm;  bits<3> op2;
  let Inst{18...5} = {op1, crn, crm, op2};
}
class ByAllFields<bits<32> opcode> : ByFields<opcode> { bits<2> op0; let Inst{20...19} = op0; }
class ByName<bits<32> opcode> : Rd<opcode> { bits<16> name; let Inst{20...5} = name; }
defvar systemWrite = 0xd5000000;
defvar systemRead = 0xd5200000;
defvar systemFields = (ins GPR:$rd, UImm<3>:$op1, UImm<4>:$crn, UImm<4>:$crm, UImm<3>:$op2);

defvar operation = "#$op1, c$crn, c$crm, #$op2";
def : AssemblyInstruction<systemFields, !strconcat("sys\t", operation, ", $rd"),
                          [ByFields<0xd5080000>]> {
  let Aliases = [Syntax<(when XZR:$rd), !strconcat("sys\t", operation)>];
}
def : AssemblyInstruction<systemFields, !strconcat("sysl\t$rd, ", operation),
                          [ByFields<0xd5280000>]>;

defvar anyRegister = "S${op0}_${op1}_C${crn}_C${crm}_$op2";
let Preference = -1 in {
  defvar operands = !con(systemFields, (ins UImm<2>:$op0));
  def : AssemblyInstruction<operands, !strconcat("mrs\t$rd, ", anyRegister),
                            [ByAllFields<systemRead>]>;
  def : AssemblyInstruction<operands, !strconcat("msr\t", anyRegister, ", $rd"),
                            [ByAllFields<systemWrite>]>;
}

class SystemNames<list<SystemRow> rows> : UImm<16> {
  let NumberNames = !listflatten(!foreach(row, rows, row.Names));
  let IsNamedOnly = 1;
}
class OnName<string text, int opcode, list<SystemRow> rows, OperandType reg = GPR>
    : AssemblyInstruction<(ins reg:$rd, SystemNames<rows>:$name), text, [ByName<opcode>]>;
def MRS : OnName<"mrs\t$rd, $name", systemRead, !listconcat(readOnlyRegisters, systemRegisters)>;
def MSR : OnName<"msr\t$name, $rd", systemWrite, !listconcat(writeOnlyRegisters, systemRegisters)>;
let Decodes = 0 in {
  def : OnName<"mrs\t$rd, $name", systemRead, !listconcat(laterReadOnlyRegisters, laterRegisters)>;
  def : OnName<"msr\t$name, $rd", systemWrite, laterRegisters>;
}

class Operations<int op1, int crn, int crm, int op2, list<string> names>
    : SystemRow<1, op1, crn, crm, op2, names>;
let Preference = 1 in {
  def : OnName<"ic\t$name", systemWrite, [Operations<0, 7, 1, 0, ["ialluis"]>,
                                          Operations<0, 7, 5, 0, ["iallu"]>], XZR>;
  def : OnName<"ic\t$name, $rd", systemWrite, [Operations<3, 7, 5, 1, ["ivau"]>]>;
  def : OnName<"dc\t$name, $rd", systemWrite, [
    Operations<0, 7, 6, 1, ["ivac", "isw"]>,
    Operations<0, 7, 10, 2, ["csw"]>,
    Operations<0, 7, 14, 2, ["cisw"]>,
    Operations<3, 7, 4, 1, ["zva"]>,
    Operations<3, 7, 10, 1, ["cvac"]>,
    Operations<3, 7, 11, 1, ["cvau"]>,
    Operations<3, 7, 14, 1, ["civac"]>]>;
  def : OnName<"at\t$name, $rd", systemWrite, [
    Operations<0, 7, 8, 0, ["s1e1r", "s1e1w", "s1e0r", "s1e0w"]>,
    Operations<4, 7, 8, 0, ["s1e2r", "s1e2w", "", "", "s12e1r", "s12e1w", "s12e0r", "s12e0w"]>,
    Operations<6, 7, 8, 0, ["s1e3r", "s1e3w"]>,
    Operations<0, 7, 9, 2, ["s1e1a"]>,
    Operations<4, 7, 9, 2, ["s1e2a"]>,
    Operations<6, 7, 9, 2, ["s1e3a"]>]>;
  def : AssemblyInstruction<(ins GPR:$rd), "apas\t$rd", [Rd<0xd50e7000>]>;
}

// Each invalidation has a twin for the inner shareable domain, whose `CRm` is 4 less.
class Invalidations<int op1, int crm, int op2, list<string> names>
    : Operations<op1, 8, crm, op2, names> {
  let Names = Operations<op1, 8, crm, op2, names>.Names #
              Row<1, op1, 8, !sub(crm, 4), op2, "is", names>.Names;
}
let Preference = 1 in {
  def : OnName<"tlbi\t$name", systemWrite, [
    Invalidations<0, 7, 0, ["vmalle1"]>,
    Invalidations<4, 7, 0, ["alle2", "", "", "", "alle1", "", "vmalls12e1"]>,
    Invalidations<6, 7, 0, ["alle3"]>], XZR>;
  def : OnName<"tlbi\t$name, $rd", systemWrite, [
    Invalidations<0, 7, 1, ["vae1", "aside1", "vaae1", "", "vale1", "", "vaale1"]>,
    Invalidations<4, 4, 1, ["ipas2e1", "", "", "", "ipas2le1"]>,
    Invalidations<4, 7, 1, ["vae2", "", "", "", "vale2"]>,
    Invalidations<6, 7, 1, ["vae3", "", "", "", "vale3"]>]>;
}
