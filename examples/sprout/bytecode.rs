//! From text to the code of a stack machine.

use crate::heap::Word;
use std::iter::Peekable;

/// An instruction. It pops its operands and pushes its result. A jump names an index into the function's code.
#[derive(Clone, Copy)]
pub enum Op {
    Constant(Word),
    Float(f64),
    Argument(usize),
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
    /// Ends a branch of an `if`, with its value on the stack.
    Jump(usize),
    Return,
}

pub struct Function {
    pub name: String,
    pub arity: usize,
    pub code: Vec<Op>,
}

impl Function {
    /// The name of its second entry, which takes the arguments from an array. Rust can call that whatever the arity.
    pub fn entry_name(&self) -> String {
        format!("{} from an array", self.name)
    }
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
        let mut emitter = Emitter { own, all: &all, code: Vec::new() };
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
}

impl Emitter<'_, '_> {
    /// Code that leaves the value of an expression on the stack.
    fn expression(&mut self, tree: &Tree<'_>) -> Result<()> {
        let op = match tree {
            Tree::Atom(text) => self.atom(text)?,
            Tree::List(items) => match &items[..] {
                [Tree::Atom("if"), test, then, otherwise] => return self.conditional(test, then, otherwise),
                [Tree::Atom(name), arguments @ ..] => {
                    for argument in arguments {
                        self.expression(argument)?;
                    }
                    self.operation(name, arguments.len())?
                }
                _ => return Err(format!("a list in `{}` does not start with a name", self.own.name)),
            },
        };
        self.code.push(op);
        Ok(())
    }

    fn atom(&self, atom: &str) -> Result<Op> {
        let is_named = |parameter: &Tree<'_>| matches!(parameter, Tree::Atom(name) if *name == atom);
        if let Some(index) = self.own.parameters.iter().position(is_named) {
            Ok(Op::Argument(index))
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

    /// Both branches end in a jump, even the last, so that the compiler sees each way into what follows.
    fn conditional(&mut self, test: &Tree<'_>, then: &Tree<'_>, otherwise: &Tree<'_>) -> Result<()> {
        let after_test = self.with_room_for_jump(test)?;
        let after_then = self.with_room_for_jump(then)?;
        let after_otherwise = self.with_room_for_jump(otherwise)?;
        let end = self.code.len();
        self.code[after_test] = Op::JumpIfNil(after_then + 1);
        self.code[after_then] = Op::Jump(end);
        self.code[after_otherwise] = Op::Jump(end);
        Ok(())
    }

    /// Writes an expression and a jump whose target is not known yet, and gives the index of the jump.
    fn with_room_for_jump(&mut self, tree: &Tree<'_>) -> Result<usize> {
        self.expression(tree)?;
        self.code.push(Op::Jump(0));
        Ok(self.code.len() - 1)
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
