//! One random statement. It never asks for more registers than there are, and often for all of them.

use std::fmt::Write;

use super::function::{Function, Known};
use super::processor::Bank;

/// The outputs that every template has: the sum, and a register to work in.
const SUM: &str = "$0";
const SPARE: &str = "$1";

/// Every processor adds a number below this in one instruction.
const SMALL: u64 = 100;

/// The registers of a bank that a statement may still ask for.
struct Stock<'a> {
    bank: &'a Bank,
    /// Those that no constraint names.
    unnamed: Vec<String>,
    special: Vec<String>,
    /// How many of the unnamed ones the operands need, and how many of those must be of the narrow class.
    wanted: usize,
    narrow: usize,
}

impl Stock<'_> {
    fn suffices(&self) -> bool {
        let members = self.bank.narrow.iter().flat_map(|(_, members)| members);
        self.wanted <= self.unnamed.len() && self.narrow <= members.filter(|name| self.unnamed.contains(name)).count()
    }

    /// Takes away a register for a constraint or a clobber to name.
    fn name(&mut self, random: &mut fastrand::Rng) -> Option<String> {
        let name =
            self.unnamed.swap_remove(random.usize(..self.unnamed.len().max(1)).min(self.unnamed.len().checked_sub(1)?));
        if self.suffices() {
            return Some(name);
        }
        self.unnamed.push(name);
        None
    }

    /// Sets one register aside, if there is one.
    fn want(&mut self, is_narrow: bool) -> Option<()> {
        self.wanted += 1;
        self.narrow += usize::from(is_narrow);
        if self.suffices() {
            return Some(());
        }
        self.wanted -= 1;
        self.narrow -= usize::from(is_narrow);
        None
    }

    /// The code of one more operand in a register.
    fn code(&mut self, random: &mut fastrand::Rng) -> Option<String> {
        match (random.u8(..8), &self.bank.narrow) {
            (0 | 1, _) => self.name(random).map(|name| format!("{{{name}}}")),
            // The value passes through an ordinary register.
            (2, _) if !self.special.is_empty() => {
                self.want(false)?;
                Some(format!("{{{}}}", self.special.swap_remove(random.usize(..self.special.len()))))
            }
            (3, Some((letter, _))) => self.want(true).map(|()| (*letter).to_owned()),
            _ => self.want(false).map(|()| self.bank.letter.to_owned()),
        }
    }
}

/// An output in a register, which is the sum plus `number`, or if it is early just that number.
struct Output {
    operand: String,
    is_float: bool,
    is_early: bool,
    number: u64,
}

/// The parts of a statement, as they are drawn.
#[derive(Default)]
struct Parts {
    constraints: Vec<String>,
    arguments: Vec<String>,
    outputs: Vec<Output>,
    /// Each cell that is written, with its operand.
    cells: Vec<(String, String)>,
    /// The instructions that come before the inputs are read, and those that read them.
    early: Vec<String>,
    reading: Vec<String>,
    sum: u64,
}

fn fill(instruction: &str, written: &str, read: &str, number: u64) -> String {
    instruction.replace('N', &number.to_string()).replace('D', written).replace('S', read)
}

impl Parts {
    /// Adds a constraint, and gives its operand as a template names it.
    fn operand(&mut self, constraint: String, modifier: &str) -> String {
        self.constraints.push(constraint);
        let number = self.constraints.len() - 1;
        if modifier.is_empty() { format!("${number}") } else { format!("${{{number}:{modifier}}}") }
    }
}

impl<'a> Function<'a> {
    pub fn statement(&mut self) {
        let processor = self.processor;
        let frame_pointer = processor.frame_pointer.clone().filter(|_| !self.has_frame_pointer);
        let stock = |bank: &'a Bank, more: Option<String>, special: &[String]| Stock {
            bank,
            unnamed: bank.free.iter().cloned().chain(more).collect(),
            special: special.to_vec(),
            wanted: 0,
            narrow: 0,
        };
        let mut stocks =
            [stock(&processor.general, frame_pointer, &processor.special), stock(&processor.floats, None, &[])];
        let mut parts = Parts { constraints: vec!["=&r".to_owned(); 2], ..Parts::default() };
        stocks[0].wanted = parts.constraints.len();
        let size = [3, 8, 24][self.random.usize(..3)];

        let clobbers: Vec<_> =
            (0..self.random.usize(..size)).filter_map(|_| self.clobber(&mut parts, &mut stocks)).collect();
        let mut tied = Vec::new();
        for _ in 0..self.random.usize(..size) {
            tied.extend(self.output(&mut parts, &mut stocks));
        }
        let flag = processor.test.filter(|_| self.random.bool() && stocks[0].want(false).is_some());
        parts.constraints.extend(flag.map(|(_, code)| format!("={code}")));
        for (number, output) in tied {
            let is_float = parts.outputs[output].is_float;
            self.input_in(&mut parts, number.to_string(), is_float, Some(output));
        }
        for _ in 0..self.random.usize(..2 * size) {
            self.input(&mut parts, &mut stocks);
        }
        let label = (self.random.u8(..3) == 0).then(|| parts.operand("!i".to_owned(), "l"));
        parts.constraints.extend(clobbers.iter().map(|name| format!("~{{{name}}}")));
        let template = self.template(&parts, flag.map(|(test, _)| test), label.as_deref());
        self.call(&parts, &template, flag.is_some(), label.is_some());
    }

    /// Whether the next operand is a float.
    fn takes_float(&mut self) -> bool {
        !self.processor.floats.free.is_empty() && self.random.u8(..3) == 0
    }

    fn bank(&self, is_float: bool) -> &'a Bank {
        if is_float { &self.processor.floats } else { &self.processor.general }
    }

    /// The instructions that write a number to a register.
    fn set(&self, register: &str, is_float: bool, number: u64) -> Vec<String> {
        match is_float {
            true => {
                vec![fill(self.processor.set, SPARE, "", number), fill(self.processor.to_float, register, SPARE, 0)]
            }
            false => vec![fill(self.processor.set, register, "", number)],
        }
    }

    fn clobber(&mut self, parts: &mut Parts, stocks: &mut [Stock; 2]) -> Option<String> {
        let is_float = self.takes_float();
        let stock = &mut stocks[usize::from(is_float)];
        let name = match self.random.u8(..8) {
            0 => stock.special.pop()?,
            _ => stock.name(&mut self.random)?,
        };
        parts.early.extend(self.set(&format!("{}{name}", self.processor.prefix), is_float, SMALL));
        Some(name)
    }

    /// Adds an output. If an input is to be tied to it, this gives its number and its index among the outputs.
    fn output(&mut self, parts: &mut Parts, stocks: &mut [Stock; 2]) -> Option<(usize, usize)> {
        if self.random.u8(..6) == 0 {
            stocks[0].want(false)?;
            let cell = self.cell(0);
            parts.arguments.push(format!("ptr elementtype({}) {cell}", self.word));
            let operand = parts.operand("=*m".to_owned(), "");
            parts.cells.push((cell, operand));
            return None;
        }
        let is_float = self.takes_float();
        let code = stocks[usize::from(is_float)].code(&mut self.random)?;
        let is_early = self.random.u8(..3) == 0;
        let is_tied = self.random.u8(..3) == 0;
        // On its way in, the value of a special register takes another ordinary one.
        let is_special = self.processor.special.iter().any(|name| code == format!("{{{name}}}"));
        let is_tied = is_tied && (!is_special || stocks[0].want(false).is_some());
        let operand =
            parts.operand(format!("={}{code}", if is_early { "&" } else { "" }), self.bank(is_float).modifier);
        let number = self.random.u64(..SMALL);
        if is_early && !is_tied {
            parts.early.extend(self.set(&operand, is_float, number));
        }
        parts.outputs.push(Output { operand, is_float, is_early, number });
        is_tied.then(|| (parts.constraints.len() - 1, parts.outputs.len() - 1))
    }

    /// A value that stays live, one that dies here, or a constant.
    fn value(&mut self, is_float: bool) -> Known {
        let live: Vec<_> = self.live.iter().filter(|value| value.is_float == is_float).cloned().collect();
        match self.random.u8(..6) {
            0 if !is_float => {
                let bits = self.random.u64(..) >> self.random.u32(..u64::BITS) & self.mask;
                Known { name: bits.to_string(), bits, is_float }
            }
            // Few are chosen from, so that one is often several inputs.
            1..=3 if !live.is_empty() => live[live.len() - 1 - self.random.usize(..live.len().min(6))].clone(),
            _ => self.loaded(is_float),
        }
    }

    /// Doubles the sum and adds an input to it, by some instructions.
    fn add_to_sum(&self, parts: &mut Parts, instructions: &[String], bits: u64) {
        parts.reading.push(fill(self.processor.add, SUM, SUM, 0));
        parts.reading.extend_from_slice(instructions);
        parts.sum = parts.sum.wrapping_mul(2).wrapping_add(bits) & self.mask;
    }

    fn input_in(&mut self, parts: &mut Parts, code: String, is_float: bool, tied: Option<usize>) {
        let processor = self.processor;
        let value = self.value(is_float);
        parts.arguments.push(format!("{} {}", self.type_of(is_float), value.name));
        let operand = parts.operand(code, self.bank(is_float).modifier);
        let instructions = match is_float {
            true => vec![fill(processor.from_float, SPARE, &operand, 0), fill(processor.add, SUM, SPARE, 0)],
            false => vec![fill(processor.add, SUM, &operand, 0)],
        };
        self.add_to_sum(parts, &instructions, value.bits);
        if let Some(output) = tied.map(|output| &parts.outputs[output]).filter(|output| output.is_early) {
            parts.reading.extend(self.set(&output.operand, is_float, output.number));
        }
    }

    fn input(&mut self, parts: &mut Parts, stocks: &mut [Stock; 2]) -> Option<()> {
        let processor = self.processor;
        match self.random.u8(..10) {
            0 => {
                let number = self.random.u64(..SMALL);
                parts.arguments.push(format!("{} {number}", self.word));
                let operand = parts.operand(processor.small.to_owned(), "c");
                self.add_to_sum(parts, &[fill(&processor.add_number.replace('N', "S"), SUM, &operand, 0)], number);
            }
            1 | 2 => {
                stocks[0].want(false)?;
                let (argument, code, bits) = if self.random.bool() {
                    let bits = self.random.u64(..) & self.mask;
                    (format!("ptr elementtype({}) {}", self.word.clone(), self.cell(bits)), "*m", bits)
                } else {
                    let value = self.value(false);
                    (format!("{} {}", self.word, value.name), "m", value.bits)
                };
                parts.arguments.push(argument);
                let operand = parts.operand(code.to_owned(), "");
                self.add_to_sum(
                    parts,
                    &[fill(processor.load, SPARE, &operand, 0), fill(processor.add, SUM, SPARE, 0)],
                    bits,
                );
            }
            // However few registers are left, these fit.
            3 | 4 if processor.adds_anything => {
                let code = ["rm", "mr", "erm"][self.random.usize(..3)];
                self.input_in(parts, code.to_owned(), false, None);
            }
            _ => {
                let is_float = self.takes_float();
                let code = stocks[usize::from(is_float)].code(&mut self.random)?;
                self.input_in(parts, code, is_float, None);
            }
        }
        Some(())
    }

    fn template(&self, parts: &Parts, test: Option<&str>, label: Option<&str>) -> String {
        let processor = self.processor;
        let mut lines = [&parts.early[..], &self.set(SUM, false, 0), &parts.reading].concat();
        // A late output may share its register with an address.
        lines.extend(parts.cells.iter().map(|(_, operand)| fill(processor.store, operand, SUM, 0)));
        for output in parts.outputs.iter().filter(|output| !output.is_early) {
            lines.extend([fill(processor.copy, SPARE, SUM, 0), fill(processor.add_number, SPARE, "", output.number)]);
            lines.push(fill(
                if output.is_float { processor.to_float } else { processor.copy },
                &output.operand,
                SPARE,
                0,
            ));
        }
        lines.extend(test.map(|test| fill(test, "", SUM, 0)));
        lines.extend(label.map(|label| fill(processor.jump_if_negative, label, SUM, 0)));
        lines.join("\n\t").replace('\n', "\\0A")
    }

    /// Writes the call, and makes most of its outputs live.
    fn call(&mut self, parts: &Parts, template: &str, has_flag: bool, has_label: bool) {
        let is_negative = u64::from(parts.sum > self.mask >> 1);
        let mut expected = vec![(false, Some(parts.sum)), (false, None)];
        expected.extend(parts.outputs.iter().map(|output| {
            let bits = if output.is_early { output.number } else { parts.sum.wrapping_add(output.number) & self.mask };
            (output.is_float, Some(bits))
        }));
        expected.extend(has_flag.then_some((false, Some(is_negative))));
        let types: Vec<_> = expected.iter().map(|&(is_float, _)| self.type_of(is_float)).collect();
        let ty = format!("{{ {} }}", types.join(", "));
        let call = format!(
            "{ty} asm sideeffect \"{template}\", \"{}\"({})",
            parts.constraints.join(","),
            parts.arguments.join(", ")
        );
        let result = if has_label { self.branch(&call, is_negative) } else { self.emit(format_args!("call {call}")) };
        for (index, (is_float, bits)) in expected.into_iter().enumerate() {
            if let Some(bits) = bits.filter(|_| index == 0 || self.random.u8(..8) != 0) {
                let name = self.emit(format_args!("extractvalue {ty} {result}, {index}"));
                self.live.push(Known { name, bits, is_float });
            }
        }
        for (cell, _) in &parts.cells {
            let name = self.emit(format_args!("load volatile {}, ptr {cell}", self.word.clone()));
            self.live.push(Known { name, bits: parts.sum, is_float: false });
        }
    }

    /// Writes a `callbr` whose two ways join again, and makes it live which was taken.
    fn branch(&mut self, call: &str, is_taken: u64) -> String {
        let onward = self.fresh("onward");
        let joint = self.fresh("joint");
        let start = self.block.clone();
        let result = self.emit(format_args!("callbr {call} to label %{onward} [label %{joint}]"));
        self.start_block(&onward);
        _ = writeln!(self.body, "  br label %{joint}");
        self.start_block(&joint);
        let name = self.emit(format_args!("phi {} [ 0, %{onward} ], [ 1, %{start} ]", self.word.clone()));
        self.live.push(Known { name, bits: is_taken, is_float: false });
        result
    }
}
