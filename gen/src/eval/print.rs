//! Types, values and records as text, exactly as llvm-tblgen prints them.

use super::data::{ANONYMOUS, Field, Kind};
use super::ids::{RecordId, ValueId};
use super::operator::{Operation, Operator};
use super::store::Store;
use super::types::{Type, TypeId};
use crate::stack;
use std::fmt::{self, Display, Formatter, from_fn};

/// Values that nest no deeper are printed on any thread: the recursion fits even a small stack.
const SHALLOW: u16 = 32;

fn separated<T: Display>(f: &mut Formatter<'_>, items: impl IntoIterator<Item = T>) -> fmt::Result {
    for (at, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if at == 0 { "" } else { ", " })?;
    }
    Ok(())
}

impl Store {
    pub fn show_type(&self, ty: TypeId) -> impl Display {
        from_fn(move |f| self.write_type(f, ty))
    }

    pub fn show(&self, value: ValueId) -> impl Display {
        from_fn(move |f| {
            // Users of the library print on their own threads, whose stacks may be small.
            if self[value].depth > SHALLOW && !stack::is_large() {
                return f.write_str(&stack::with_large(|| self.show(value).to_string()));
            }
            self.write_value(f, value)
        })
    }

    /// Like [`Self::show`], but a string has no quotes.
    pub fn show_bare(&self, value: ValueId) -> impl Display {
        from_fn(move |f| match self.as_str(value) {
            Some(text) => f.write_str(text),
            None => self.show(value).fmt(f),
        })
    }

    pub fn show_record(&self, id: RecordId) -> impl Display {
        from_fn(move |f| {
            let record = &self[id];
            write!(f, "{}", self.show_bare(record.name))?;
            if !record.parameters.is_empty() {
                f.write_str("<")?;
                separated(f, record.parameters.iter().map(|field| self.show_field(field)))?;
                f.write_str(">")?;
            }
            f.write_str(if record.ancestors.is_empty() { " {" } else { " {\t//" })?;
            for &class in &record.ancestors {
                write!(f, " {}", self.record_name(class))?;
            }
            writeln!(f)?;
            for has_keyword in [true, false] {
                for field in record.fields.iter().filter(|field| field.has_field_keyword == has_keyword) {
                    writeln!(f, "  {};", self.show_field(field))?;
                }
            }
            writeln!(f, "}}")
        })
    }

    fn show_field(&self, field: &Field) -> impl Display {
        from_fn(move |f| {
            f.write_str(if field.has_field_keyword { "field " } else { "" })?;
            match self[field.value].kind {
                Kind::String { is_code: true, .. } => f.write_str("code")?,
                _ => self.write_type(f, field.ty)?,
            }
            write!(f, " {} = {}", self.text(field.name), self.show(field.value))
        })
    }

    fn write_type(&self, f: &mut Formatter<'_>, ty: TypeId) -> fmt::Result {
        match &self.types[ty] {
            Type::None => f.write_str("?"),
            Type::Bit => f.write_str("bit"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::List(element) => write!(f, "list<{}>", self.show_type(*element)),
            Type::Record(classes) if classes.len() == 1 => f.write_str(self.record_name(classes[0])),
            Type::Record(classes) => {
                write!(f, "{{{}}}", from_fn(|f| separated(f, classes.iter().map(|&class| self.record_name(class)))))
            }
        }
    }

    fn write_value(&self, f: &mut Formatter<'_>, value: ValueId) -> fmt::Result {
        let children = self.children(value);
        let all = from_fn(|f| separated(f, children.iter().map(|&child| self.show(child))));
        match self[value].kind {
            Kind::Unset => f.write_str("?"),
            Kind::Bit(bit) => write!(f, "{}", u8::from(bit)),
            Kind::Int(int) => write!(f, "{int}"),
            Kind::String { text, is_code: false } => write!(f, "\"{}\"", self.text(text)),
            Kind::String { text, is_code: true } => write!(f, "[{{{}}}]", self.text(text)),
            Kind::Def(record) => write!(f, "{}", self.show_bare(self[record].name)),
            Kind::Bits => {
                write!(f, "{{ {} }}", from_fn(|f| separated(f, children.iter().rev().map(|&bit| self.show(bit)))))
            }
            Kind::List => write!(f, "[{all}]"),
            Kind::Dag => {
                for (at, pair) in children.chunks(2).enumerate() {
                    write!(f, "{}{}", ["(", " ", ", "][at.min(2)], self.show(pair[0]))?;
                    if pair[1] != ValueId::UNSET {
                        write!(f, ":${}", self.show_bare(pair[1]))?;
                    }
                }
                f.write_str(")")
            }
            Kind::Variable(name) => f.write_str(self.text(name)),
            Kind::BitOf(index) => write!(f, "{all}{{{index}}}"),
            Kind::Field(name) => write!(f, "{all}.{}", self.text(name)),
            Kind::AnonymousName(number) => write!(f, "{ANONYMOUS}{number}"),
            Kind::Instance(class) => {
                let arguments = children.iter().enumerate().map(|(position, &argument)| {
                    from_fn(move |f| match self[argument].kind {
                        Kind::NamedArgument(index) => {
                            let name = self.text(self[class].parameters[index as usize].name);
                            write!(f, "\"{name}\": {}", self.show(argument))
                        }
                        _ => write!(f, "{position}: {}", self.show(argument)),
                    })
                });
                write!(f, "{}<", self.record_name(class))?;
                separated(f, arguments)?;
                f.write_str(">")
            }
            Kind::NamedArgument(_) => all.fmt(f),
            Kind::Operation(operation) => self.write_operation(f, value, operation),
        }
    }

    fn write_operation(&self, f: &mut Formatter<'_>, value: ValueId, operation: Operation) -> fmt::Result {
        let Operation { operator, given, .. } = operation;
        let operands = self.children(value);
        let operand = |index: usize| self.show(operands[index]);
        match operator {
            Operator::Element | Operator::Slice => return write!(f, "{}[{}]", operand(0), operand(1)),
            Operator::Through => return write!(f, "{}...{}", operand(0), operand(1)),
            Operator::Cast | Operator::GetDagArg => {
                write!(f, "!{}<{}>(", operator.name(), self.show_type(self[value].ty))?;
            }
            _ if given != TypeId::NONE => write!(f, "!{}<{}>(", operator.name(), self.show_type(given))?,
            _ => write!(f, "!{}(", operator.name())?,
        }
        for (at, &each) in operands.iter().enumerate() {
            f.write_str(match at {
                0 => "",
                _ if operator == Operator::Cond && at % 2 == 1 => ": ",
                _ => ", ",
            })?;
            match operator.binders().contains(&at) {
                true => write!(f, "{}", self.show_bare(each))?,
                false => self.write_value(f, each)?,
            }
        }
        f.write_str(")")
    }
}
