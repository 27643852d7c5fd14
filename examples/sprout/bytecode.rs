//! From text to the code of a stack machine.

use crate::heap::Word;
use std::iter::Peekable;

/// An instruction. It pops its operands and pushes its result. A jump names an index into the function's code.
#[derive(Clone, Copy)]
pub enum Op {
    Constant(Word),
    Float(f64),
    /// Copies a slot of the frame. The arguments come first, and a `let` names the slot that its value is left in.
    Get(usize),
    /// Copies the top into a slot, and leaves it.
    Set(usize),
    Drop,
    /// Drops the slot below the top.
    Slide,
    Add,
    Subtract,
    Less,
    Cons,
    /// 1 is the `car` of a pair, and 2 its `cdr`.
    Field(usize),
    IsPair,
    Size,
    /// Calls the function of this index.
    Call(usize),
    JumpIfNil(usize),
    Jump(usize),
    /// A jump back, which is a safepoint.
    Loop(usize),
    Return,
}

pub struct Function {
    pub name: String,
    pub arity: usize,
    pub code: Vec<Op>,
}

/// An instruction of the bytecode. It is the id of the stack maps of its code.
#[derive(Clone, Copy)]
pub struct Place {
    pub function: usize,
    pub pc: usize,
}

impl Place {
    pub fn id(self) -> u64 {
        (self.function as u64) << 32 | self.pc as u64
    }

    pub fn from_id(id: u64) -> Self {
        Self { function: (id >> 32) as usize, pc: id as u32 as usize }
    }
}

enum Tree<'s> {
    Atom(&'s str),
    List(Vec<Tree<'s>>),
}

impl<'s> Tree<'s> {
    fn name(&self) -> Option<&'s str> {
        if let Self::Atom(name) = *self { Some(name) } else { None }
    }
}

type Result<T> = std::result::Result<T, String>;

fn read<'s>(words: &mut Peekable<impl Iterator<Item = &'s str>>) -> Result<Tree<'s>> {
    match words.next().ok_or("a `)` is missing")? {
        ")" => Err("a `)` is one too many".into()),
        "(" => {
            let mut items = Vec::new();
            while words.next_if_eq(&")").is_none() {
                items.push(read(words)?);
            }
            Ok(Tree::List(items))
        }
        atom => Ok(Tree::Atom(atom)),
    }
}

struct Definition<'t, 's> {
    name: &'s str,
    parameters: &'t [Tree<'s>],
    body: &'t Tree<'s>,
}

/// Reads a program, and compiles each of its functions to bytecode.
pub fn parse(source: &str) -> Result<Vec<Function>> {
    let without_comments: Vec<_> = source.lines().filter_map(|line| line.split(';').next()).collect();
    let spaced = without_comments.join(" ").replace('(', " ( ").replace(')', " ) ");
    let mut words = spaced.split_whitespace().peekable();
    let mut trees = Vec::new();
    while words.peek().is_some() {
        trees.push(read(&mut words)?);
    }
    let all = trees.iter().map(definition).collect::<Result<Vec<_>>>()?;
    let mut functions = Vec::new();
    for own in &all {
        let slots = own.parameters.iter().map(Tree::name).collect();
        let mut emitter = Emitter { own, all: &all, code: Vec::new(), slots };
        emitter.expression(own.body)?;
        emitter.code.push(Op::Return);
        functions.push(Function { name: own.name.to_owned(), arity: own.parameters.len(), code: emitter.code });
    }
    Ok(functions)
}

fn definition<'t, 's>(tree: &'t Tree<'s>) -> Result<Definition<'t, 's>> {
    match tree {
        Tree::List(items) if let [Tree::Atom("def"), Tree::Atom(name), Tree::List(parameters), body] = &items[..] => {
            Ok(Definition { name, parameters, body })
        }
        _ => Err("a program is a list of `(def NAME (PARAMETERS) BODY)`".to_owned()),
    }
}

/// Writes the code of one function.
struct Emitter<'t, 's> {
    own: &'t Definition<'t, 's>,
    all: &'t [Definition<'t, 's>],
    code: Vec<Op>,
    /// What the frame holds here, with the name of each slot that has one.
    slots: Vec<Option<&'s str>>,
}

impl<'s> Emitter<'_, 's> {
    /// Code that leaves the value of an expression on the stack.
    fn expression(&mut self, tree: &Tree<'s>) -> Result<()> {
        let depth = self.slots.len();
        match tree {
            Tree::Atom(text) => self.code.push(self.atom(text)?),
            Tree::List(items) => self.form(items)?,
        }
        self.slots.truncate(depth);
        self.slots.push(None);
        Ok(())
    }

    fn form(&mut self, items: &[Tree<'s>]) -> Result<()> {
        match items {
            [Tree::Atom("if"), test, then, otherwise] => {
                let to_otherwise = self.before(test, Op::JumpIfNil(0))?;
                let to_end = self.before(then, Op::Jump(0))?;
                self.code[to_otherwise] = Op::JumpIfNil(self.code.len());
                self.expression(otherwise)?;
                self.code[to_end] = Op::Jump(self.code.len());
            }
            [Tree::Atom("while"), test, body @ ..] => {
                let start = self.code.len();
                let to_end = self.before(test, Op::JumpIfNil(0))?;
                body.iter().try_for_each(|step| self.before(step, Op::Drop).map(drop))?;
                self.code.push(Op::Loop(start));
                self.code[to_end] = Op::JumpIfNil(self.code.len());
                self.code.push(Op::Constant(Word::NIL));
            }
            [Tree::Atom("let"), Tree::Atom(name), value, steps @ .., last] => {
                self.expression(value)?;
                self.slots.pop();
                self.slots.push(Some(name));
                steps.iter().try_for_each(|step| self.before(step, Op::Drop).map(drop))?;
                self.before(last, Op::Slide)?;
            }
            [Tree::Atom("set"), Tree::Atom(name), value] => {
                let slot = self.slot(name).ok_or(format!("`{name}` is no variable in `{}`", self.own.name))?;
                self.before(value, Op::Set(slot))?;
            }
            [Tree::Atom(name), arguments @ ..] => {
                arguments.iter().try_for_each(|argument| self.expression(argument))?;
                self.code.push(self.operation(name, arguments.len())?);
            }
            _ => return Err(format!("a list in `{}` does not start with a name", self.own.name)),
        }
        Ok(())
    }

    /// Writes an expression and an instruction that takes its value, and gives the index of that.
    fn before(&mut self, tree: &Tree<'s>, op: Op) -> Result<usize> {
        self.expression(tree)?;
        self.slots.pop();
        self.code.push(op);
        Ok(self.code.len() - 1)
    }

    fn slot(&self, name: &str) -> Option<usize> {
        self.slots.iter().rposition(|&slot| slot == Some(name))
    }

    fn atom(&self, atom: &str) -> Result<Op> {
        if let Some(slot) = self.slot(atom) {
            Ok(Op::Get(slot))
        } else if atom == "nil" {
            Ok(Op::Constant(Word::NIL))
        } else if let Some(integer) = atom.parse().ok().and_then(Word::integer) {
            Ok(Op::Constant(integer))
        } else if let Ok(float) = atom.parse() {
            Ok(Op::Float(float))
        } else {
            Err(format!("`{atom}` is not defined in `{}`", self.own.name))
        }
    }

    /// The built-in operation or the function that has this name and takes so many arguments.
    fn operation(&self, name: &str, count: usize) -> Result<Op> {
        Ok(match (name, count) {
            ("+", 2) => Op::Add,
            ("-", 2) => Op::Subtract,
            ("<", 2) => Op::Less,
            ("cons", 2) => Op::Cons,
            ("car", 1) => Op::Field(1),
            ("cdr", 1) => Op::Field(2),
            ("pair", 1) => Op::IsPair,
            ("size", 1) => Op::Size,
            _ => {
                let callee = self.all.iter().position(|other| other.name == name && other.parameters.len() == count);
                Op::Call(callee.ok_or(format!("no function `{name}` takes {count} arguments"))?)
            }
        })
    }
}
