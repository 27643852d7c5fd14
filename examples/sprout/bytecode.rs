//! From text to the code of a stack machine.

use crate::heap::Word;
use std::iter::Peekable;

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

pub fn parse(source: &str) -> Result<Vec<Function>> {
    let lines = source.lines().filter_map(|line| line.split(';').next());
    let spaced = lines.collect::<Vec<_>>().join(" ").replace('(', " ( ").replace(')', " ) ");
    let (mut words, mut trees) = (spaced.split_whitespace().peekable(), Vec::new());
    while words.peek().is_some() {
        trees.push(read(&mut words)?);
    }
    let all = trees.iter().map(|tree| match tree {
        Tree::List(items) if let [Tree::Atom("def"), Tree::Atom(name), Tree::List(parameters), body] = &items[..] => {
            Ok(Definition { name, parameters, body })
        }
        _ => Err("a program is a list of `(def NAME (PARAMETERS) BODY)`".to_owned()),
    });
    let all = all.collect::<Result<Vec<_>>>()?;
    let function = |own: &Definition<'_, '_>| {
        let mut code = Vec::new();
        emit(own.body, own, &all, &mut code)?;
        code.push(Op::Return);
        Ok(Function { name: own.name.to_owned(), arity: own.parameters.len(), code })
    };
    all.iter().map(function).collect()
}

fn atom(atom: &str, own: &Definition<'_, '_>) -> Result<Op> {
    let argument = own.parameters.iter().position(|parameter| matches!(parameter, Tree::Atom(name) if *name == atom));
    let integer = atom.parse().ok().and_then(Word::integer).or((atom == "nil").then_some(Word::NIL));
    let op = argument.map(Op::Argument).or(integer.map(Op::Constant)).or(atom.parse().ok().map(Op::Float));
    op.ok_or(format!("`{atom}` is not defined in `{}`", own.name))
}

fn emit(tree: &Tree<'_>, own: &Definition<'_, '_>, all: &[Definition<'_, '_>], code: &mut Vec<Op>) -> Result<()> {
    let (name, arguments) = match tree {
        Tree::Atom(text) => return atom(text, own).map(|op| code.push(op)),
        Tree::List(items) if let [Tree::Atom(name), arguments @ ..] = &items[..] => (*name, arguments),
        Tree::List(_) => return Err(format!("a list in `{}` does not start with a name", own.name)),
    };
    if let ("if", [_, _, _]) = (name, arguments) {
        let mut ends = [0; 3];
        for (argument, end) in arguments.iter().zip(&mut ends) {
            emit(argument, own, all, code)?;
            *end = code.len();
            code.push(Op::Return);
        }
        code[ends[0]] = Op::JumpIfNil(ends[1] + 1);
        (code[ends[1]], code[ends[2]]) = (Op::Jump(ends[2] + 1), Op::Jump(ends[2] + 1));
        return Ok(());
    }
    arguments.iter().try_for_each(|argument| emit(argument, own, all, code))?;
    code.push(match (name, arguments.len()) {
        ("+", 2) => Op::Add,
        ("-", 2) => Op::Subtract,
        ("<", 2) => Op::Less,
        ("cons", 2) => Op::Cons,
        ("car", 1) => Op::Field(1),
        ("cdr", 1) => Op::Field(2),
        ("pair", 1) => Op::IsPair,
        ("size", 1) => Op::Size,
        (_, count) => {
            let callee = all.iter().position(|other| other.name == name && other.parameters.len() == count);
            Op::Call(callee.ok_or(format!("no function `{name}` takes {count} arguments"))?)
        }
    });
    Ok(())
}
