//! The globals and the constants of a module, and after them the constants of each function.
//!
//! They are only stored here. One may name a later one, so their types are checked when they are used.

use super::codes::{BINARY_OPERATORS, CASTS, constant};
use super::spelling::Spelling;
use super::stream::{Fields, Span, Stream, bytes_of, damaged, entry, signed, unknown, word_for};
use super::type_table::{TypeId, TypeTable};
use crate::error::Result;
use crate::ir::module::GlobalId;
use tablesmith_mc::id::List;

/// An index into `ConstantTable::constants`, which may be out of range.
#[derive(Clone, Copy)]
pub(super) struct ConstantId(pub u64);

/// Lists are of `ConstantTable::numbers`, but for that of `Bytes`.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Global(GlobalId),
    Null,
    Undefined,
    Integer(i64),
    /// The words of a wider integer, from the least significant to the last that is not 0.
    Wide(List),
    Float(List),
    /// The ids of an aggregate's members, or of a vector's lanes.
    Members(List),
    /// The bits of each of them.
    Elements(List),
    Bytes(List),
    /// An index into `BINARY_OPERATORS`, and the ids of two operands.
    Binary(u8, List),
    /// An index into `CASTS`.
    Cast(u8, ConstantId),
    /// A `getelementptr` into a type: the ids of a pointer and of indices.
    Address(TypeId, List),
    /// A `blockaddress`: the id of a function, and the number of its block.
    Label(u32, u64),
    Equivalent(ConstantId),
    /// `no_cfi`, which changes nothing.
    Same(ConstantId),
    /// Where the text after `asm` starts.
    Assembly(u32),
    Unsupported,
}

#[derive(Clone, Copy)]
pub(super) struct Constant {
    pub ty: TypeId,
    pub form: Form,
}

/// How the values are numbered within one function: the module's, then the parameters, then its own constants.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    pub module_values: u64,
    pub params: u64,
    /// Where its own constants are in the table.
    pub constants: List,
}

/// What the number of a value stands for.
#[derive(Clone, Copy)]
pub(super) enum Referent {
    Constant(ConstantId),
    /// A parameter or an instruction, by its number less the module's values.
    Local(u64),
}

impl Numbering {
    /// That of the constants of the module itself.
    pub const OF_MODULE: Self = Self { module_values: u64::MAX, params: 0, constants: List { start: 0, end: 0 } };

    /// The number of the first instruction that gives a value.
    pub fn first_result(&self) -> u64 {
        self.module_values + self.params + self.constants.len() as u64
    }

    #[inline]
    pub fn referent(&self, number: u64) -> Referent {
        let Some(local) = number.checked_sub(self.module_values) else {
            return Referent::Constant(ConstantId(number));
        };
        match local.wrapping_sub(self.params) {
            own if own < self.constants.len() as u64 => Referent::Constant(ConstantId(own + self.first_constant())),
            _ => Referent::Local(local),
        }
    }

    fn first_constant(&self) -> u64 {
        self.constants.start.into()
    }

    /// The id of a value that must be a constant, before it is known how many the function has.
    fn constant(&self, number: u64) -> ConstantId {
        ConstantId(match number.checked_sub(self.module_values) {
            None => number,
            Some(local) => {
                local.checked_sub(self.params).map_or(u64::MAX, |own| own.saturating_add(self.first_constant()))
            }
        })
    }
}

#[derive(Default)]
pub(super) struct ConstantTable {
    pub constants: Vec<Constant>,
    pub numbers: Vec<u64>,
    pub bytes: Vec<u8>,
    /// What each `Form::Label` holds.
    pub labels: Vec<(u32, u64)>,
    /// How many templates of assembly are not empty.
    pub templates: usize,
}

impl ConstantTable {
    #[inline]
    pub fn get(&self, id: ConstantId) -> Result<Constant> {
        entry(&self.constants, id.0).copied().ok_or_else(|| damaged("a constant is not defined"))
    }

    pub fn add_block(
        &mut self,
        stream: &Stream<'_>,
        span: Span,
        numbering: &Numbering,
        types: &TypeTable,
        out: &mut Spelling,
    ) -> Result<()> {
        let mut ty = None;
        stream.for_each_record(span, |record| {
            let mut fields = Fields(&record.fields);
            if record.code == constant::TYPE {
                ty = Some(types.id(fields.take()?)?);
                return Ok(());
            }
            let ty = ty.ok_or_else(|| damaged("a constant has no type"))?;
            let form = match record.code {
                constant::ASSEMBLY => self.spell_assembly(fields, out)?,
                code => self.form(code, fields, numbering, types)?,
            };
            self.constants.push(Constant { ty, form });
            Ok(())
        })
    }

    fn form(&mut self, code: u32, mut fields: Fields<'_>, numbering: &Numbering, types: &TypeTable) -> Result<Form> {
        use constant::*;
        let id = |&number: &u64| numbering.constant(number).0;
        let numbers = &mut self.numbers;
        Ok(match code {
            NULL => Form::Null,
            UNDEF | POISON => Form::Undefined,
            INTEGER => Form::Integer(signed(fields.take()?)),
            WIDE_INTEGER => Form::Wide(List::append(numbers, fields.0.iter().map(|&word| signed(word) as u64))),
            FLOAT => Form::Float(List::append(numbers, fields.0.iter().copied())),
            AGGREGATE => Form::Members(List::append(numbers, fields.0.iter().map(id))),
            DATA => Form::Elements(List::append(numbers, fields.0.iter().copied())),
            STRING | C_STRING => {
                let start = self.bytes.len();
                self.bytes.extend(fields.0.iter().map(|&byte| byte as u8));
                self.bytes.extend((code == C_STRING).then_some(0));
                Form::Bytes(List::new(start, self.bytes.len()))
            }
            BINARY => {
                let operator = fields.take()?;
                word_for(&BINARY_OPERATORS, operator, "operator")?;
                Form::Binary(operator as u8, List::append(numbers, fields.take_many(2)?.iter().map(id)))
            }
            CAST => {
                let cast = fields.take()?;
                word_for(&CASTS, cast, "cast")?;
                Form::Cast(cast as u8, numbering.constant(fields.take_many(2)?[1]))
            }
            ADDRESS | ADDRESS_IN_RANGE => {
                let ty = types.id(fields.take_many(2)?[0])?;
                if code == ADDRESS_IN_RANGE {
                    let bits = fields.take()?;
                    fields.skip_range(bits)?;
                }
                // Each operand follows its type.
                Form::Address(ty, List::append(numbers, fields.0.iter().skip(1).step_by(2).map(id)))
            }
            BLOCK_ADDRESS => {
                let function = u32::try_from(fields.take_many(2)?[1]).unwrap_or(u32::MAX);
                let block = fields.take()?;
                self.labels.push((function, block));
                Form::Label(function, block)
            }
            LOCAL_EQUIVALENT => Form::Equivalent(numbering.constant(fields.take_many(2)?[1])),
            NO_CFI => Form::Same(numbering.constant(fields.take_many(2)?[1])),
            EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE | RESIZING_SHUFFLE => Form::Unsupported,
            SIGNED_POINTER | SIGNED_POINTER_WITH_SYMBOL => Form::Unsupported,
            _ => return Err(unknown("kind of constant", code)),
        })
    }

    fn spell_assembly(&mut self, mut fields: Fields<'_>, out: &mut Spelling) -> Result<Form> {
        let flags = fields.take_many(2)?[1];
        let mut take_string = || fields.take().and_then(|length| fields.take_many(length)).map(bytes_of);
        let template = take_string()?;
        let constraints = take_string()?;
        self.templates += usize::from(!template.trim_ascii().is_empty());
        let start = out.at();
        for (bit, word) in ["sideeffect ", "alignstack ", "inteldialect ", "unwind "].into_iter().enumerate() {
            out.put(if flags >> bit & 1 == 0 { "" } else { word });
        }
        out.string(&template).put(", ").string(&constraints).put(")\n").check_size()?;
        Ok(Form::Assembly(start))
    }
}
