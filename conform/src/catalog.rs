//! The items of a description that tests should reach, and that a failure can be laid to.

use crate::features;
use crate::ingredients::{User, without_prelude};
use crate::samples::branch_limits;
use std::collections::{BTreeMap, HashMap};
use tablesmith_backend::tables::meanings::Text;
use tablesmith_backend::tables::trace::Use;
use tablesmith_backend::tables::tree::{Node, Shape, Tree};
use tablesmith_backend::tables::{
    FeatureSet, Immediate, Lowering, LoweringRule, Opcode, OperandKind, Rule, RuleKind, Statement, Steps, Tables,
    Template, Type,
};
use tablesmith_backend::{Input, Options, Target};

/// An index into [`Catalog::items`].
pub type ItemId = usize;

/// Of items that explain failures equally well, the earlier kind is named first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Pattern,
    Expansion,
    LibraryCall,
    Form,
    Rule,
    FrameCase,
    Move,
    MacroCase,
    Instruction,
    /// An instruction that only a bundle has, and that acts as another.
    Variant,
    BranchRange,
    Meaning,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pattern => "pattern",
            Self::Expansion => "expansion",
            Self::LibraryCall => "library call",
            Self::Form => "address form",
            Self::Rule => "convention rule",
            Self::FrameCase => "frame case",
            Self::Move => "move",
            Self::MacroCase => "macro case",
            Self::Instruction | Self::Variant => "instruction",
            Self::BranchRange => "branch range",
            Self::Meaning => "meaning",
        }
    }
}

/// A part of a description that has a line of its own in a report.
pub struct Item {
    pub kind: Kind,
    /// The `.td` file and line.
    pub source: &'static str,
    pub title: String,
    /// For a pattern or a lowering, each typing of what it matches.
    pub trees: Vec<Tree>,
    /// For each tree, the features of a function in which it gets here.
    pub features: Vec<FeatureSet>,
    /// For a library call, its function.
    pub function: Option<&'static str>,
    /// It leads to what the item is made of.
    pub user: Option<User>,
}

impl Item {
    fn new(kind: Kind, source: &'static str, title: String, user: Option<User>) -> Self {
        Self { kind, source, title, trees: Vec::new(), features: Vec::new(), function: None, user }
    }

    /// Whether `--only` lets it through.
    pub fn is_among(&self, only: Option<&str>) -> bool {
        only.is_none_or(|text| self.to_string().contains(text))
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {} {}", without_prelude(self.source), self.kind.name(), self.title)
    }
}

/// All the items of one target, and the way from what the engines report to them.
pub struct Catalog {
    pub target: &'static Target,
    /// The patterns come first, in the order of the tables.
    pub items: Vec<Item>,
    /// The members at the edges of each `Imm` that a tree has, by the address of its table.
    constants: HashMap<usize, Vec<i64>>,
    /// The forms of each address mode.
    pub forms: Vec<Vec<(ItemId, Vec<Tree>)>>,
    /// By opcode.
    pub instructions: Vec<InstructionItems>,
    /// In the order of their opcodes.
    pub meanings: Vec<MeaningItem>,
    /// The types that C's convention has no place for. No program can make a library call with one.
    pub unplaced: Vec<Type>,
    variants: BTreeMap<Opcode, ItemId>,
    by_name: BTreeMap<Name, ItemId>,
    /// By the address of its table, which equal tables may share.
    by_address: HashMap<usize, Vec<ItemId>>,
}

/// The items that one instruction gives.
pub struct InstructionItems {
    pub item: ItemId,
    /// For a branch, each distance in bytes at which an encoding ends, with the item for it.
    pub ranges: Vec<(u32, ItemId)>,
}

/// An instruction that has a `Does`.
pub struct MeaningItem {
    pub opcode: Opcode,
    pub item: ItemId,
    pub text: Text,
}

/// Tables that a report would show alike are one item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    kind: Kind,
    source: &'static str,
    title: String,
}

fn address<T>(table: &T) -> usize {
    std::ptr::from_ref(table).addr()
}

fn unplaced_types(target: &'static Target) -> Vec<Type> {
    let is_placed = |ty: Type| {
        let module = format!("define void @takes({ty} %argument) {{\n  unreachable\n}}\n");
        Input::new("takes.ll", &module).and_then(|input| input.compile(target, &Options::default())).is_ok()
    };
    let floats = [Type::F16, Type::F32, Type::F64, Type::F80, Type::F128].into_iter();
    floats.filter(|&ty| !is_placed(ty) && is_placed(target.tables.pointer)).collect()
}

impl Catalog {
    pub fn of(target: &'static Target) -> Self {
        let mut catalog = Self {
            target,
            items: Vec::new(),
            constants: HashMap::new(),
            forms: Vec::new(),
            instructions: Vec::new(),
            meanings: Vec::new(),
            unplaced: unplaced_types(target),
            variants: BTreeMap::new(),
            by_name: BTreeMap::new(),
            by_address: HashMap::new(),
        };
        catalog.add_trees();
        catalog.add_instructions();
        catalog.add_frame();
        catalog.add_moves();
        for convention in target.tables.conventions {
            catalog.add_rules(convention.arguments);
            catalog.add_rules(convention.results);
        }
        catalog.add_meanings();
        catalog.add_variants();
        catalog
    }

    pub fn tables(&self) -> &'static Tables {
        &self.target.tables
    }

    /// The members at the edges of an immediate of some item's tree.
    pub fn constants(&self, range: &Immediate<'_>) -> &[i64] {
        &self.constants[&address(range)]
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = ItemId> {
        (0..self.items.len()).filter(move |&id| self.items[id].kind == kind)
    }

    /// The items of a kind that `--only` lets through.
    pub fn wanted(&self, kind: Kind, only: Option<&str>) -> impl Iterator<Item = ItemId> {
        self.of_kind(kind).filter(move |&id| self.items[id].is_among(only))
    }

    fn add(&mut self, kind: Kind, source: &'static str, title: String) -> ItemId {
        let user = User::at_line(self.tables(), source);
        *self.by_name.entry(Name { kind, source, title: title.clone() }).or_insert_with(|| {
            self.items.push(Item::new(kind, source, title, user));
            self.items.len() - 1
        })
    }

    fn add_table<T>(&mut self, table: &T, kind: Kind, source: &'static str, title: String) {
        let id = self.add(kind, source, title);
        self.by_address.entry(address(table)).or_default().push(id);
    }

    /// The typings of a tree. It notes the constants that they need.
    fn trees(&mut self, node: &Node) -> Vec<Tree> {
        let trees = node.trees(self.tables().pointer);
        for node in trees.iter().take(1).flat_map(Tree::walk) {
            if let Shape::Imm(range) = node.shape {
                self.constants.entry(address(range)).or_insert_with(|| range.edge_members());
            }
        }
        trees
    }

    fn add_trees(&mut self) {
        let examples = self.tables().examples;
        let title = |trees: &[Tree]| trees.first().map(Tree::to_string).unwrap_or_default();
        for (pattern, node) in examples.patterns {
            let trees = self.trees(node);
            self.by_address.insert(address(*pattern), vec![self.items.len()]);
            let features = trees.iter().map(|tree| features::for_pattern(self.tables(), pattern, tree)).collect();
            let user = Some(User::pattern(self.tables(), self.items.len()));
            let item = Item::new(Kind::Pattern, pattern.source, title(&trees), user);
            self.items.push(Item { trees, features, ..item });
        }
        self.add_lowerings(Kind::Expansion);
        self.add_lowerings(Kind::LibraryCall);
        for mode in examples.forms {
            let mut forms = Vec::new();
            for (source, node) in *mode {
                let trees = self.trees(node);
                forms.push((self.add(Kind::Form, source, title(&trees)), trees));
            }
            self.forms.push(forms);
        }
    }

    /// An expansion is one item, and a library call one for each pair of types.
    fn add_lowerings(&mut self, kind: Kind) {
        let tables = self.tables();
        let is_wanted =
            |rule: &&&LoweringRule| matches!(rule.lowering, Some(Lowering::Call(_))) == (kind == Kind::LibraryCall);
        for rule in tables.examples.lowerings.iter().filter(is_wanted) {
            for tree in rule.trees(tables.pointer) {
                let Some(features) = features::for_lowering(tables, rule, &tree) else { continue };
                if kind == Kind::LibraryCall && tree.walk().iter().any(|node| self.unplaced.contains(&node.ty)) {
                    continue;
                }
                let from = tree.operands.first().filter(|_| kind == Kind::LibraryCall);
                let types = from.map(|from| format!(" from {} to {}", from.ty, tree.ty)).unwrap_or_default();
                let id = self.add(kind, rule.source, format!("for `{}`{types}", tree.op()));
                if let Some(Lowering::Call(function)) = rule.lowering {
                    self.items[id].function = Some(tables.library[usize::from(function)]);
                }
                self.items[id].trees.push(tree);
                self.items[id].features.push(features);
            }
        }
    }

    fn add_cases(&mut self, kind: Kind, owner: &str, cases: Steps) {
        for (number, case) in (1..).zip(cases) {
            self.add_table(case, kind, case.source, format!("{number} of `{owner}`"));
        }
    }

    fn add_instructions(&mut self) {
        for (opcode, instruction) in (0..).map(Opcode).zip(self.tables().machine.instructions) {
            let name = instruction.name;
            let source = instruction.source;
            let id = self.add(Kind::Instruction, source, format!("`{name}`"));
            self.items[id].user = Some(User::instruction(self.tables(), opcode));
            self.add_cases(Kind::MacroCase, name, instruction.expansions);
            let is_branch = instruction.operands.iter().any(|info| matches!(info.kind, OperandKind::Label(_)));
            let limits = if is_branch { branch_limits(self.tables(), opcode) } else { Vec::new() };
            let range =
                |limit| (limit, self.add(Kind::BranchRange, source, format!("of `{name}` up to {limit} bytes")));
            let ranges = limits.into_iter().map(range).collect();
            self.instructions.push(InstructionItems { item: id, ranges });
        }
    }

    /// Instructions without names of their own are told apart, so that none hides behind another.
    fn add_meanings(&mut self) {
        let shared = self.tables().meanings.instructions.iter();
        let by_opcode: BTreeMap<_, _> =
            shared.flat_map(|&(opcodes, text)| opcodes.iter().map(move |&opcode| (Opcode(opcode), text))).collect();
        for (opcode, text) in by_opcode {
            let instruction = self.tables().instruction(opcode);
            let title = format!("of `{}`", instruction.name);
            self.meanings.push(MeaningItem { opcode, item: self.items.len(), text });
            self.items.push(Item::new(Kind::Meaning, instruction.source, title, None));
        }
    }

    fn add_variants(&mut self) {
        let tables = self.tables();
        for opcode in tables.machine.opcodes().skip(self.instructions.len()) {
            let instruction = tables.instruction(opcode);
            if !instruction.reading.membership.acts_as.is_empty() {
                let user = Some(User::instruction(tables, opcode));
                self.variants.insert(opcode, self.items.len());
                self.items.push(Item::new(Kind::Variant, instruction.source, format!("`{}`", instruction.name), user));
            }
        }
    }

    /// The engines report a body by the address of its first instruction.
    fn add_template(&mut self, body: Template, kind: Kind, source: &'static str, title: String) {
        if let Some(first) = body.first() {
            self.add_table(first, kind, source, title);
        }
    }

    fn add_frame(&mut self) {
        let tables = self.tables();
        let frame = &tables.frame;
        #[rustfmt::skip]
        let steps = [
            ("Enter", frame.enter), ("Leave", frame.leave), ("LeaveAndReturn", frame.leave_and_return),
            ("Allocate", frame.allocate), ("Free", frame.free), ("Align", frame.align), ("Address", frame.address),
            ("ProbeDownTo", frame.probe_down_to), ("Return", frame.ret), ("CallAbsolute", frame.call_absolute),
        ];
        for (name, cases) in steps {
            self.add_cases(Kind::FrameCase, name, cases);
        }
        for save in frame.routine_saves {
            let parts = [save.save, save.restore_and_return, save.restore_and_leave];
            for (name, body) in ["Save", "RestoreAndReturn", "RestoreAndLeave"].into_iter().zip(parts) {
                self.add_template(
                    body,
                    Kind::FrameCase,
                    save.source,
                    format!("`{name}` of {} registers", save.regs.len()),
                );
            }
        }
        for routine in frame.routines {
            let title = format!("`{}`", tables.library[usize::from(routine.library)]);
            self.add_template(routine.body, Kind::FrameCase, routine.source, title);
        }
    }

    fn add_moves(&mut self) {
        for moves in self.tables().classes.iter().map(|class| class.moves) {
            #[rustfmt::skip]
            let parts = [
                ("Copy", moves.copy), ("Spill", moves.spill), ("Reload", moves.reload), ("SpillPair", moves.spill_pair),
                ("ReloadPair", moves.reload_pair), ("Push", moves.push), ("Pop", moves.pop),
            ];
            for (name, body) in parts {
                self.add_template(body, Kind::Move, moves.source, format!("`{name}`"));
            }
        }
    }

    fn add_rules(&mut self, rules: &'static [Rule]) {
        for rule in rules {
            let title = match rule.kind {
                RuleKind::If(_, inner) | RuleKind::Unless(_, inner) => {
                    self.add_rules(inner);
                    continue;
                }
                RuleKind::Promote(ty) => format!("that widens to {ty}"),
                RuleKind::Convert(ty) => format!("that converts to {ty}"),
                RuleKind::ExtendFloat(ty) => format!("that extends to {ty}"),
                RuleKind::WidenLanes { .. } => "that widens lanes".to_owned(),
                RuleKind::SplitVector(_) => "that splits a vector".to_owned(),
                RuleKind::Indirect => "that passes a copy".to_owned(),
                RuleKind::BytesInRegisters(_) | RuleKind::Registers { .. } | RuleKind::SomeRegisters(_) => {
                    "that assigns registers".to_owned()
                }
                RuleKind::AlignRegisters(..) | RuleKind::Exhaust(_) => "that skips registers".to_owned(),
                RuleKind::AlignStack(_) => "that aligns the stack".to_owned(),
                RuleKind::Refuse => "that refuses a value".to_owned(),
                RuleKind::MirrorInShadow => "that mirrors a value".to_owned(),
                RuleKind::Stack { .. } => "that assigns the stack".to_owned(),
            };
            self.add_table(rule, Kind::Rule, rule.source, title);
        }
    }

    /// Hands on the items that the engines mean by a report.
    pub fn resolve(&self, used: Use, items: &mut impl Extend<ItemId>) {
        let table = match used {
            Use::Pattern(pattern) => address(pattern),
            Use::Rule(rule) => address(rule),
            Use::Case(case) => address(case),
            Use::Template(body) => body.as_ptr().addr(),
            Use::Expansion(expansion, op) => {
                let name =
                    Name { kind: Kind::Expansion, source: expansion.source, title: format!("for `{}`", op.name()) };
                return items.extend(self.by_name.get(&name).copied());
            }
            // A variant, which only a bundle has, counts as the instructions that it may act as too.
            Use::Instruction(opcode) | Use::Branch(opcode, _) if usize::from(opcode.0) >= self.instructions.len() => {
                items.extend(self.variants.get(&opcode).copied());
                let cases = self.tables().instruction(opcode).reading.membership.acts_as;
                for line in cases.iter().flat_map(|case| case.body) {
                    match (*line, used) {
                        (Statement::Inst(plain, _), Use::Branch(_, distance)) => {
                            self.resolve(Use::Branch(plain, distance), items)
                        }
                        (Statement::Inst(plain, _), _) => self.resolve(Use::Instruction(plain), items),
                        _ => {}
                    }
                }
                return;
            }
            Use::Instruction(opcode) => return items.extend([self.instructions[usize::from(opcode.0)].item]),
            Use::Branch(opcode, distance) => {
                let ranges = self.instructions[usize::from(opcode.0)].ranges.iter();
                // So far a branch needs the highest bit of its field.
                let reached =
                    ranges.filter(|(limit, _)| (limit / 2 + 1..=*limit).contains(&(distance.unsigned_abs() as u32)));
                return items.extend(reached.map(|range| range.1));
            }
        };
        items.extend(self.by_address.get(&table).into_iter().flatten().copied());
    }
}
