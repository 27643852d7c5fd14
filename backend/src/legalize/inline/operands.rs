//! Makes the arguments of a statement's instruction, from the choice for each operand.
//!
//! The allocator gives no value a register that is reserved, or that is of a class in memory. An operand that is fixed
//! to one gets a place like any other value, and a [`Relay`] beside the text.

use super::carrier::Carrier;
use super::choice::{Choice, Subjects};
use crate::ir::inline::{Argument, Assembly, Form, Relay, Shown, Subject, Way};
use crate::ir::{Op, Type, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::{Legalizer, Values};
use crate::tables::{ClassId, Constraint, OperandKind, Reach, Reg, Role, Units};

/// Where an output is after the text.
pub(super) enum Source {
    Pieces(Values),
    /// In a new slot at this address.
    Memory(Value),
}

pub(super) struct Output {
    pub subject: Subject,
    pub ty: Type,
    pub source: Source,
}

/// Says why the operands cannot be as they were chosen.
type Outcome<T> = Result<T, String>;

pub(super) struct Operands<'l, 'a> {
    legalizer: &'l mut Legalizer<'a>,
    subjects: &'l Subjects<'l>,
    choices: &'l [Choice],
    assembly: Assembly,
    outputs: Vec<Output>,
    /// For each output in registers, the index of its first piece among the arguments.
    first_pieces: Vec<Option<usize>>,
    /// The members of classes in memory that operands have, each with its class and its argument.
    stacked_inputs: Vec<(Reg, ClassId, usize)>,
    stacked_outputs: Vec<(Reg, ClassId, usize)>,
    /// The registers that outputs are fixed to, and those of inputs with their values.
    fixed_outputs: Units,
    fixed_inputs: Vec<(Reg, Value)>,
}

impl<'l, 'a> Operands<'l, 'a> {
    /// Appends what the inputs need. Gives the instruction, and what is to become of its results.
    pub fn make(
        legalizer: &'l mut Legalizer<'a>,
        subjects: &'l Subjects<'l>,
        choices: &'l [Choice],
    ) -> Outcome<(Assembly, Vec<Output>)> {
        let statement = subjects.statement;
        let assembly = Assembly {
            template: statement.template.clone(),
            arguments: Vec::new(),
            shown: vec![Shown { form: Form::Immediate(0), bits: 0 }; choices.len()],
            before: Vec::new(),
            after: Vec::new(),
            clobbers: statement.clobbers,
            unwinds: None,
            shadow: None,
        };
        let mut operands = Self {
            legalizer,
            subjects,
            choices,
            assembly,
            outputs: Vec::new(),
            first_pieces: vec![None; choices.len()],
            stacked_inputs: Vec::new(),
            stacked_outputs: Vec::new(),
            fixed_outputs: 0,
            fixed_inputs: Vec::new(),
        };
        // A tie names its result by a small index, so the results come first.
        let is_result = |&index: &usize| {
            statement.operands[index].role != Role::Use
                && matches!(choices[index], Choice::Registers(_) | Choice::Flag(_))
        };
        let (results, others): (Vec<_>, Vec<_>) = (0..choices.len()).partition(is_result);
        for index in results.into_iter().chain(others) {
            let ty = operands.legalizer.subject_type(subjects, statement.operands[index].subject);
            operands.assembly.shown[index] = Shown { form: operands.add(index, ty)?, bits: ty.map_or(0, Type::bits) };
        }
        operands.relay_stacked()?;
        Ok((operands.assembly, operands.outputs))
    }

    fn push(&mut self, argument: Argument) -> usize {
        self.assembly.arguments.push(argument);
        self.assembly.arguments.len() - 1
    }

    fn new_result(&mut self, ty: Type, role: Role, place: Constraint) -> (Value, usize) {
        let value = self.legalizer.new_value(Op::Result, ty);
        (value, self.push(Argument::Value(value, role, place)))
    }

    /// Adds the operand of a number.
    fn add(&mut self, index: usize, ty: Option<Type>) -> Outcome<Form> {
        let request = &self.subjects.statement.operands[index];
        let subject = request.subject;
        Ok(match (&self.choices[index], ty) {
            (&Choice::Immediate(number), _) => Form::Immediate(number),
            (&Choice::Zero(reg), _) => Form::Fixed(reg),
            (&Choice::Symbol(symbol, addend), _) => Form::Symbol(self.push(Argument::Symbol(symbol, addend))),
            (&Choice::Label(label), _) => Form::Label(self.push(Argument::Edge(1 + label as u32))),
            (&Choice::Memory { takes_offset }, _) => {
                let address = self.address_of(subject);
                self.memory(address, takes_offset)
            }
            (Choice::Address, _) => {
                let address = self.input(subject);
                self.memory(address, true)
            }
            (&Choice::Flag(read), Some(ty)) => {
                let class = self.legalizer.target.instruction(read).operands[0].kind;
                let OperandKind::Reg(_, class) = class else { unreachable!("the generator checks it") };
                let (value, argument) = self.new_result(Type::I1, Role::Def, class);
                self.assembly.after.push(Relay { argument, way: Way::Flag(read) });
                self.outputs.push(Output { subject, ty, source: Source::Pieces([value][..].into()) });
                Form::Register(argument)
            }
            (Choice::Registers(carrier), Some(ty)) if request.role != Role::Use => {
                self.first_pieces[index] = Some(self.assembly.arguments.len());
                self.output(subject, ty, carrier, request.role)?
            }
            (Choice::Registers(carrier), Some(_)) => self.input_in(subject, carrier, None)?,
            (&Choice::Tied(output), _) => match (&self.choices[output], self.first_pieces[output].take()) {
                (Choice::Registers(carrier), Some(first)) => self.input_in(subject, carrier, Some(first))?,
                _ => return Err(format!("the output `${output}` must be in a register, and have one tied input")),
            },
            (_, None) => return Err(format!("the operand `${index}` fits in no register")),
        })
    }

    /// The value of an input.
    fn input(&mut self, subject: Subject) -> Value {
        match subject {
            Subject::Argument(index) => self.subjects.arguments[index],
            Subject::Pointee(index, Some(ty)) => self.legalizer.load(ty, self.subjects.arguments[index], 0),
            _ => unreachable!("only an input with a type is chosen to be a value"),
        }
    }

    /// Where an operand is in memory. A value gets a slot for that.
    fn address_of(&mut self, subject: Subject) -> Value {
        if let Subject::Pointee(index, _) = subject {
            return self.subjects.arguments[index];
        }
        let ty = self.legalizer.subject_type(self.subjects, subject).expect("a label is never in memory");
        let size = ty.bytes().next_power_of_two();
        let align = size.min(self.legalizer.target.frame.alignment);
        let address = self.legalizer.temporary(size, align);
        match subject {
            Subject::Argument(index) => self.legalizer.store(self.subjects.arguments[index], address, log2(align)),
            _ => self.outputs.push(Output { subject, ty, source: Source::Memory(address) }),
        }
        address
    }

    /// Memory at an address, with as much of that in the text as the dialect allows.
    fn memory(&mut self, address: Value, takes_offset: bool) -> Form {
        let dialect = self.assembly.template.dialect;
        let target = self.legalizer.target;
        let address = self.legalizer.operand(address);
        let inst = self.legalizer.function.insts[address];
        if takes_offset
            && inst.op == Op::Symbol
            && dialect.named_memory.is_some()
            && self.legalizer.environment.reach(inst.symbol()) == Reach::LOCAL
        {
            return Form::Memory(self.push(Argument::Symbol(inst.symbol(), inst.imm as i32)), 0);
        }
        let offsets = dialect.offsets.filter(|_| takes_offset);
        let fits = |offset: &i64| offsets.is_some_and(|range| range.accepts(*offset));
        // The frame's size is not known yet, and the text may use the scratch register itself.
        let reach = target.frame.scratch_from as i64;
        let reaches_slots = reach > 0 && offsets.is_some_and(|range| range.covers(-reach, reach));
        let added = (inst.op == Op::Add).then(|| self.legalizer.function.as_const(inst.args[1])).flatten();
        let (base, offset) = match (inst.op, added.filter(fits)) {
            (Op::Slot, _) if reaches_slots => (Argument::Slot(inst.slot()), inst.imm),
            (_, Some(offset)) => (self.base(inst.args[0]), offset),
            _ => (self.base(address), 0),
        };
        let base = self.shared(base);
        Form::Memory(base, offset)
    }

    fn base(&self, address: Value) -> Argument {
        Argument::Value(address, Role::Use, Constraint::Class(self.legalizer.target.pointer_class()))
    }

    /// The index of an input, which is new unless an earlier operand is the same.
    fn shared(&mut self, argument: Argument) -> usize {
        let function = &self.legalizer.function;
        let is_same = |other: &Argument| match (*other, argument) {
            (Argument::Value(a, Role::Use, ours), Argument::Value(b, Role::Use, theirs)) => {
                ours == theirs && function.ty(a) == function.ty(b) && function.is_same(a, b)
            }
            _ => false,
        };
        self.assembly.arguments.iter().position(is_same).unwrap_or_else(|| self.push(argument))
    }

    /// Whether an operand that is fixed to a register needs a relay. If so, this notes what follows from that.
    fn is_relayed(&mut self, reg: Reg, is_input: bool) -> Outcome<bool> {
        let Legalizer { target, environment, function, .. } = &mut *self.legalizer;
        let statement = self.subjects.statement;
        let units = target.units(reg);
        let scratch = target.units_of(target.frame.scratch);
        let reserved = target.reserved | environment.withheld | function.traits.withheld;
        let is_frame_pointer = reg == target.frame.frame_pointer;
        if is_frame_pointer && statement.only_reads && !is_input {
            return Ok(true);
        }
        if statement.names_reserved && units & reserved == 0 && !is_frame_pointer {
            return Err(format!("`{}` is not reserved, so it may hold any value", target.register(reg).name));
        }
        if units & (reserved | scratch) == 0 {
            return Ok(false);
        }
        if reg == target.frame.stack_pointer {
            function.traits.moves_stack_pointer |= is_input;
        } else {
            self.assembly.clobbers |= units;
        }
        Ok(true)
    }

    fn output(&mut self, subject: Subject, ty: Type, carrier: &Carrier, role: Role) -> Outcome<Form> {
        let target = self.legalizer.target;
        let at_home = Constraint::Class(carrier.home);
        carrier.check(target, ty)?;
        let mut pieces = Values::new();
        let mut forms = Vec::new();
        for &place in &carrier.places {
            let argument = self.assembly.arguments.len();
            let (form, role, place) = match place {
                Constraint::Fixed(reg) if target.units(reg) & self.fixed_outputs != 0 => {
                    return Err(format!("two outputs are in `{}`", target.register(reg).name));
                }
                _ if target.class(carrier.home).lives_in_memory() => {
                    let reg = self.stack_member(place, carrier.home, false)?;
                    self.stacked_outputs.push((reg, carrier.home, argument));
                    (Form::Fixed(reg), Role::Def, at_home)
                }
                Constraint::Fixed(reg) if self.is_relayed(reg, false)? => {
                    self.assembly.after.push(Relay { argument, way: Way::Register(reg, carrier.home) });
                    (Form::Fixed(reg), Role::Def, at_home)
                }
                _ => (Form::Register(argument), role, place),
            };
            if let (Form::Fixed(reg), _) | (_, Constraint::Fixed(reg)) = (form, place) {
                self.fixed_outputs |= target.units(reg);
            }
            pieces.push(self.new_result(carrier.ty, role, place).0);
            forms.push(form);
        }
        self.outputs.push(Output { subject, ty, source: Source::Pieces(pieces) });
        Ok(forms[0])
    }

    /// An input in registers. `tied` is the first piece of the output that is in the same ones.
    fn input_in(&mut self, subject: Subject, carrier: &Carrier, tied: Option<usize>) -> Outcome<Form> {
        let target = self.legalizer.target;
        let at_home = Constraint::Class(carrier.home);
        let is_stacked = target.class(carrier.home).lives_in_memory();
        let value = self.input(subject);
        carrier.check(target, self.legalizer.function.ty(value))?;
        let is_undefined = self.legalizer.function.insts[value].op == Op::Undef;
        let pieces = self.legalizer.in_carrier(value, carrier);
        let mut forms = Vec::new();
        for (number, (piece, &place)) in pieces.into_iter().zip(&carrier.places).enumerate() {
            forms.push(match (place, tied) {
                _ if is_stacked => {
                    let of_output = self.stacked_outputs.iter().find(|output| Some(output.2) == tied);
                    let reg = of_output
                        .map_or_else(|| self.stack_member(place, carrier.home, true), |output| Ok(output.0))?;
                    let argument = self.push(Argument::Value(piece, Role::Use, at_home));
                    self.stacked_inputs.push((reg, carrier.home, argument));
                    if tied.is_some() {
                        self.assembly.clobbers |= target.units(reg);
                    }
                    Form::Fixed(reg)
                }
                // A variable that names such a register, and is never set, means the value that it has.
                (Constraint::Fixed(reg), _) if is_undefined && target.units(reg) & target.reserved != 0 => {
                    Form::Fixed(reg)
                }
                (Constraint::Fixed(reg), _) => self.fixed_input(piece, reg, carrier.home)?,
                (_, Some(first)) => {
                    let result = u8::try_from(first + number).map_err(|_| "this has too many outputs".to_owned())?;
                    Form::Register(self.push(Argument::Value(piece, Role::Use, Constraint::Tied(result))))
                }
                (_, None) => Form::Register(self.shared(Argument::Value(piece, Role::Use, place))),
            });
        }
        Ok(forms[0])
    }

    fn fixed_input(&mut self, value: Value, reg: Reg, home: ClassId) -> Outcome<Form> {
        let target = self.legalizer.target;
        let overlaps = |&&(other, _): &&(Reg, Value)| target.units(other) & target.units(reg) != 0;
        match self.fixed_inputs.iter().find(overlaps) {
            Some(&(other, earlier)) if other == reg && self.legalizer.function.is_same(earlier, value) => {
                return Ok(Form::Fixed(reg));
            }
            Some(_) => return Err(format!("two inputs are in `{}`", target.register(reg).name)),
            None => self.fixed_inputs.push((reg, value)),
        }
        if self.is_relayed(reg, true)? {
            let argument = self.push(Argument::Value(value, Role::Use, Constraint::Class(home)));
            self.assembly.before.push(Relay { argument, way: Way::Register(reg, home) });
        } else {
            self.push(Argument::Value(value, Role::Use, Constraint::Fixed(reg)));
        }
        Ok(Form::Fixed(reg))
    }

    /// The member of a class in memory for an operand: its own, or the first that no operand of its direction has.
    fn stack_member(&self, place: Constraint, class: ClassId, is_input: bool) -> Outcome<Reg> {
        if let Constraint::Fixed(reg) = place {
            return Ok(reg);
        }
        let class = self.legalizer.target.class(class);
        let is_fixed_to = |reg: Reg| {
            self.choices.iter().zip(&self.subjects.statement.operands).any(|(choice, request)| {
                let choice = if let Choice::Tied(output) = *choice { &self.choices[output] } else { choice };
                (request.role == Role::Use) == is_input
                    && matches!(choice, Choice::Registers(carrier) if carrier.places == [Constraint::Fixed(reg)])
            })
        };
        let given = if is_input { &self.stacked_inputs } else { &self.stacked_outputs };
        let free = class.members.iter().find(|&reg| !is_fixed_to(reg) && given.iter().all(|other| other.0 != reg));
        free.ok_or_else(|| format!("this needs more registers of the class `{}` than there are", class.name))
    }

    /// Moves the values of classes in memory in the order that `InMemory` promises, since their members may be a stack.
    ///
    /// The text takes away the inputs that it clobbers or replaces. The others are stored, to be rid of them.
    fn relay_stacked(&mut self) -> Outcome<()> {
        let target = self.legalizer.target;
        self.stacked_inputs.sort_unstable();
        self.stacked_outputs.sort_unstable();
        for list in [&self.stacked_inputs, &self.stacked_outputs] {
            for same_class in list.chunk_by(|a, b| a.1 == b.1) {
                let class = target.class(same_class[0].1);
                if !same_class.iter().map(|each| each.0).eq(class.members.iter().take(same_class.len())) {
                    return Err(format!("operands of the class `{}` must be in its first registers", class.name));
                }
            }
        }
        let relay =
            |&(reg, class, argument): &(Reg, ClassId, usize)| Relay { argument, way: Way::Register(reg, class) };
        // A far slot is reached through the scratch register, so this is done while no operand is in that.
        self.assembly.before.splice(..0, self.stacked_inputs.iter().rev().map(relay));
        self.assembly.after.extend(self.stacked_outputs.iter().map(relay));
        for (reg, class, argument) in std::mem::take(&mut self.stacked_inputs) {
            if let Argument::Value(value, _, place) = self.assembly.arguments[argument]
                && target.units(reg) & self.assembly.clobbers == 0
            {
                let (_, argument) = self.new_result(self.legalizer.function.ty(value), Role::Def, place);
                self.assembly.after.push(relay(&(reg, class, argument)));
            }
        }
        Ok(())
    }
}
