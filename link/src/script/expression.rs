//! The expressions of a script.

use super::cursor::{Cursor, Fault, Parsed};
use super::syntax::{Binary, Expression, Question, Unary};
use crate::limits::MAX_TERMS;

/// Each with how tightly it binds. One that starts another comes after that.
const OPERATORS: [(&str, u8, Binary); 18] = [
    ("||", 1, Binary::Either),
    ("&&", 2, Binary::Both),
    ("|", 3, Binary::Or),
    ("^", 4, Binary::Xor),
    ("&", 5, Binary::And),
    ("==", 6, Binary::Equal),
    ("!=", 6, Binary::Unequal),
    ("<<", 8, Binary::ShiftLeft),
    (">>", 8, Binary::ShiftRight),
    ("<=", 7, Binary::AtMost),
    (">=", 7, Binary::AtLeast),
    ("<", 7, Binary::Less),
    (">", 7, Binary::Greater),
    ("+", 9, Binary::Add),
    ("-", 9, Binary::Subtract),
    ("*", 10, Binary::Multiply),
    ("/", 10, Binary::Divide),
    ("%", 10, Binary::Remainder),
];

const QUESTIONS: [(&str, Question); 7] = [
    ("DEFINED", Question::Defined),
    ("ADDR", Question::Address),
    ("LOADADDR", Question::LoadAddress),
    ("SIZEOF", Question::Size),
    ("ALIGNOF", Question::Alignment),
    ("ORIGIN", Question::Origin),
    ("LENGTH", Question::Length),
];

/// The operator that the cursor stands at.
fn operator(cursor: &Cursor) -> Option<(&'static str, u8, Binary)> {
    // The name of a section may follow an expression with nothing between them.
    let is_other = cursor.rest().starts_with("/DISCARD/") || cursor.rest().starts_with("/*");
    OPERATORS.into_iter().find(|each| !is_other && cursor.rest().starts_with(each.0))
}

/// Passes `=`, or an operator with `=`, and gives that operator.
pub fn assignment_mark(cursor: &mut Cursor) -> Option<Option<Binary>> {
    match operator(cursor) {
        Some((mark, _, operator)) => cursor.eat(&format!("{mark}=")).then_some(Some(operator)),
        None => cursor.eat("=").then_some(None),
    }
}

/// A number such as `0x10`, `010`, `10h` or `64K`.
pub fn number(word: &str) -> Option<u64> {
    let word = word.to_ascii_lowercase();
    let (digits, unit) = match word.as_bytes().last()? {
        b'k' => (&word[..word.len() - 1], 1 << 10),
        b'm' => (&word[..word.len() - 1], 1 << 20),
        _ => (&word[..], 1),
    };
    let number = match digits.strip_prefix("0x").or(digits.strip_suffix('h')) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    number.ok()?.checked_mul(unit)
}

pub fn expression(cursor: &mut Cursor) -> Parsed<Expression> {
    Reader { cursor, terms: 0 }.choice()
}

struct Reader<'c> {
    cursor: &'c mut Cursor,
    terms: usize,
}

impl Reader<'_> {
    fn choice(&mut self) -> Parsed<Expression> {
        let test = self.binding(0)?;
        if !self.cursor.eat("?") {
            return Ok(test);
        }
        let then = self.choice()?;
        self.cursor.expect(":")?;
        Ok(Expression::Choose(Box::new([test, then, self.choice()?])))
    }

    /// An expression whose operators all bind more tightly than `level`.
    fn binding(&mut self, level: u8) -> Parsed<Expression> {
        let mut left = self.operand()?;
        while let Some((mark, own, operator)) = operator(self.cursor).filter(|each| each.1 > level) {
            let at = self.cursor.at;
            self.cursor.advance(mark.len());
            left = Expression::Binary(at, operator, Box::new([left, self.binding(own)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expression> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(Fault(self.cursor.at, format!("an expression has at most {MAX_TERMS} terms")));
        }
        for (mark, operator) in [("-", Unary::Negate), ("~", Unary::Invert), ("!", Unary::Not)] {
            if self.cursor.eat(mark) {
                return Ok(Expression::Unary(operator, Box::new(self.operand()?)));
            }
        }
        if self.cursor.eat("+") {
            return self.operand();
        } else if self.cursor.eat("(") {
            let inner = self.choice()?;
            return self.cursor.expect(")").map(|()| inner);
        }
        let word = self.cursor.word().to_owned();
        if word.is_empty() && !self.cursor.rest().starts_with('"') {
            return self.cursor.expected("an expression");
        } else if let Some(call) = self.call(&word)? {
            return Ok(call);
        }
        let name = self.cursor.symbol()?;
        Ok(match &word[..] {
            "." => Expression::Dot,
            "SIZEOF_HEADERS" => Expression::HeadersSize,
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                Expression::Number(number(&word).ok_or_else(|| Fault(name.at, format!("`{word}` is no number")))?)
            }
            _ => Expression::Symbol(name),
        })
    }

    fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        self.cursor.expect("(")?;
        let mut all = vec![self.choice()?];
        while self.cursor.eat(",") {
            all.push(self.choice()?);
        }
        self.cursor.expect(")").map(|()| all)
    }

    /// The call of a function, if `word` is the name of one.
    fn call(&mut self, word: &str) -> Parsed<Option<Expression>> {
        let at = self.cursor.at;
        if let Some(&(_, question)) = QUESTIONS.iter().find(|each| each.0 == word) {
            self.cursor.advance(word.len());
            return Ok(Some(Expression::Ask(question, self.cursor.enclosed(Cursor::section)?)));
        }
        match word {
            "ALIGN" | "NEXT" | "BLOCK" | "MIN" | "MAX" | "ABSOLUTE" | "LOG2CEIL" | "CONSTANT" | "SEGMENT_START" => {}
            _ if word.starts_with("DATA_SEGMENT_") => return Err(Fault(at, format!("`{word}` is not supported"))),
            _ => return Ok(None),
        }
        self.cursor.advance(word.len());
        let mut arguments = self.arguments()?.into_iter();
        let binary = |operator, left, right| Expression::Binary(at, operator, Box::new([left, right]));
        let is_page_size = |name: &str| matches!(name, "MAXPAGESIZE" | "COMMONPAGESIZE");
        Ok(Some(match (word, arguments.next(), arguments.next(), arguments.next()) {
            ("ALIGN" | "NEXT" | "BLOCK", Some(step), None, _) => binary(Binary::Align, Expression::Dot, step),
            ("ALIGN", Some(value), Some(step), None) => binary(Binary::Align, value, step),
            ("MIN", Some(left), Some(right), None) => binary(Binary::Min, left, right),
            ("MAX", Some(left), Some(right), None) => binary(Binary::Max, left, right),
            ("ABSOLUTE", Some(value), None, _) => Expression::Unary(Unary::Absolute, Box::new(value)),
            ("LOG2CEIL", Some(value), None, _) => Expression::Unary(Unary::Log2Ceil, Box::new(value)),
            ("CONSTANT", Some(Expression::Symbol(name)), None, _) if is_page_size(&name.text) => Expression::PageSize,
            ("SEGMENT_START", Some(Expression::Symbol(_)), Some(default), None) => default,
            _ => return Err(Fault(at, format!("`{word}` cannot take these arguments"))),
        }))
    }
}
