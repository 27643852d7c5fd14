//! Proves a schedule: the code as it was and as it is must agree wherever control can leave it.
//!
//! Both run on symbolic values, which are hashes of how they were made. A run goes straight on past each branch, and
//! starts afresh after anything that nothing passes. At each way out it notes the live values and the effects so far.
//! The order of accesses and of frame steps is checked by itself, pair by pair.

use super::depend::Tie;
use super::issued::{Issued, Standing, bundles};
use super::mask::Mask;
use super::node::{Kind, Line, NodeId};
use super::setting::Setting;
use super::touch::{Deeds, Span, Touch};
use crate::error::{Fault, Result};
use crate::mir::{self, Function, Label, MachineOp};
use crate::tables::{Opcode, OperandInfo, OperandKind, Role};
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Acted, Member, Test, Variants, Wish, acted};

/// An access is held against so many before it. No instruction moves so far.
const LOOKBACK: usize = 256;

type Value = u64;
/// A unit or a state, by its bit in a [`Mask`].
type Place = u32;
/// The value that a guard tests, and whether it is negated.
type Condition = (Value, bool);

fn hash(parts: impl Hash) -> Value {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// All that the results and effects of an instruction depend on. What a load gives is told by its node.
fn work(id: NodeId, acted: &Acted, inputs: &[Value]) -> Value {
    hash((id.0, acted.opcode, inputs))
}

fn each(Mask(mut set): Mask) -> impl Iterator<Item = Place> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// What a guarded instruction has done, until its branch is passed.
enum Tentative {
    Write { place: Place, old: Value, new: Value },
    Effect(Value),
}

/// An access or a frame step.
struct Ordered {
    node: NodeId,
    bundle: usize,
    touch: Touch,
    base: Value,
}

/// A branch, a call or a return whose bundle is not over.
struct Leaving {
    node: NodeId,
    work: Value,
    condition: Option<Condition>,
}

struct Run<'a> {
    line: &'a Line,
    setting: &'a Setting<'a>,
    variants: Option<&'a Variants<'static>>,
    /// Those that have been written.
    values: FxHashMap<Place, Value>,
    /// What the members so far of a bundle write.
    pending: Vec<(Place, Value)>,
    /// The sum of the effects.
    effects: Value,
    tentative: Vec<(Condition, Tentative)>,
    leaving: Vec<Leaving>,
    ordered: Vec<Ordered>,
    bundle: usize,
    /// What each node has done, the first time that it ran.
    works: &'a mut FxHashMap<NodeId, Value>,
    /// Each way out, with all that holds there.
    ways_out: Vec<(NodeId, Value)>,
}

/// The first `originals` nodes are the code as it was.
pub(super) fn check(
    function: &Function,
    line: &Line,
    originals: usize,
    setting: &Setting<'_>,
    variants: Option<&Variants<'static>>,
    issued: &[Issued],
) -> Result<()> {
    let as_it_was: Vec<_> =
        line.nodes.ids().take(originals).map(|id| Issued::as_it_was(line, id, Standing::First)).collect();
    let fault = |(id, what): (NodeId, &str)| {
        let inst = &line.nodes[id].inst;
        Fault::internal(inst.at, "schedule", format_args!("`{}` {what}", function.show_inst(inst, setting.target)))
    };
    check_destinations(function, line, issued).map_err(fault)?;
    let mut works = FxHashMap::default();
    let before =
        Run::new(line, setting, variants, &mut works).through(function, originals, &as_it_was).map_err(fault)?;
    let after = Run::new(line, setting, variants, &mut works).through(function, originals, issued).map_err(fault)?;
    match (0..before.len().max(after.len())).find(|&index| before.get(index) != after.get(index)) {
        Some(index) => Err(fault((
            before.get(index).unwrap_or_else(|| &after[index]).0,
            "is reached with other values or effects",
        ))),
        None => Ok(()),
    }
}

type Checked<T = ()> = std::result::Result<T, (NodeId, &'static str)>;

/// Each branch leads where it did, but for the instructions that it has copies of.
fn check_destinations(function: &Function, line: &Line, issued: &[Issued]) -> Checked {
    let label_of = |each: &Issued| if let Kind::Label(label) = line.nodes[each.node].kind { Some(label) } else { None };
    let places: FxHashMap<Label, usize> =
        issued.iter().enumerate().filter_map(|(place, each)| Some((label_of(each)?, place))).collect();
    for bundle in bundles(issued) {
        for member in bundle {
            let id = member.second.unwrap_or(member.node);
            let Some(old) = line.nodes[id].kind.destination() else { continue };
            let new = function.operands_of(&member.inst).iter().find_map(|operand| match *operand {
                mir::Operand::Label(label) => places.get(&label).copied(),
                _ => None,
            });
            let skipped = new.and_then(|new| issued.get(places[&old]..new)).ok_or((id, "leads elsewhere"))?;
            let copies = bundle.iter().filter(|each| each.standing == Standing::Copied).map(|each| each.node);
            if !skipped.iter().filter(|each| label_of(each).is_none()).map(|each| each.node).eq(copies) {
                return Err((id, "leads past other instructions than it has copies of"));
            }
        }
    }
    Ok(())
}

impl<'a> Run<'a> {
    fn new(
        line: &'a Line,
        setting: &'a Setting<'a>,
        variants: Option<&'a Variants<'static>>,
        works: &'a mut FxHashMap<NodeId, Value>,
    ) -> Self {
        Self {
            line,
            setting,
            variants,
            values: FxHashMap::default(),
            pending: Vec::new(),
            effects: 0,
            tentative: Vec::new(),
            leaving: Vec::new(),
            ordered: Vec::new(),
            bundle: 0,
            works,
            ways_out: Vec::new(),
        }
    }

    /// Gives the ways out. It passes over new labels, at which nothing starts afresh.
    fn through(mut self, function: &Function, originals: usize, issued: &[Issued]) -> Checked<Vec<(NodeId, Value)>> {
        for bundle in bundles(issued).filter(|bundle| (bundle[0].node.0 as usize) < originals) {
            let first = &self.line.nodes[bundle[0].node];
            if first.kind == Kind::Plain || first.kind.is_control() {
                self.bundle(function, bundle)?;
            } else {
                self.note_way_out(bundle[0].node, 0, self.line.live_before(first, first.live), None);
                self.restart(bundle[0].node)?;
            }
        }
        Ok(self.ways_out)
    }

    fn restart(&mut self, id: NodeId) -> Checked {
        self.values.clear();
        self.ordered.clear();
        self.effects = 0;
        if self.tentative.is_empty() { Ok(()) } else { Err((id, "follows a guard that is no branch's")) }
    }

    fn bundle(&mut self, function: &Function, members: &[Issued]) -> Checked {
        let is_at_once = self.setting.table.forms_bundles;
        let kinds = || members.iter().flat_map(Issued::nodes).map(|id| self.line.nodes[id].kind);
        let goes_on = kinds().all(|kind| matches!(kind, Kind::Plain | Kind::Branch(_)));
        let has_call = kinds().any(|kind| kind == Kind::Call);
        for member in members {
            let node = &self.line.nodes[member.node];
            if has_call && node.kind != Kind::Call && !node.rules.is_empty() {
                return Err((member.node, "has unwind rules, and is with a call"));
            } else if member.standing == Standing::Copied {
                // On the way that is taken, it is as if the branch led where it did.
                self.leave();
                if !goes_on {
                    continue;
                }
            }
            self.member(function, member)?;
            if !is_at_once {
                self.commit(member.node)?;
            }
        }
        self.commit(members[0].node)?;
        self.leave();
        if goes_on { Ok(()) } else { self.restart(members[0].node) }
    }

    fn member(&mut self, function: &Function, member: &Issued) -> Checked {
        let machine = &self.setting.target.machine;
        let MachineOp::Inst(opcode) = member.inst.op else { return Err((member.node, "is in a bundle")) };
        let own = function.operands_of(&member.inst).iter().take(machine.instruction(opcode).operands.len());
        let operands: Vec<Operand> = own.map(|&operand| operand.into()).collect();
        let condition = match self.test(opcode, &operands) {
            Some(test) => {
                Some((self.read(member.node, self.setting.mask(test.register), test.is_new)?, test.is_negated))
            }
            None => None,
        };
        let mut cases: Vec<_> = acted(machine, opcode, &operands).collect();
        if cases.is_empty() {
            cases.push(vec![Acted { opcode, operands, wish: Wish::default() }]);
        }
        // On the straight path, each instruction gets the inputs that it had.
        let is_as_it_was = |lines: &Vec<Acted>| {
            let work = self.inputs(member.node, &lines[0]).map(|inputs| work(member.node, &lines[0], &inputs));
            let has_had = |known: &Value| work == Ok(*known);
            lines.len() == member.nodes().count()
                && (member.standing == Standing::Copied || self.works.get(&member.node).is_none_or(has_had))
        };
        let lines = cases.into_iter().find(is_as_it_was).ok_or((member.node, "has other inputs than it had"))?;
        let earlier = self.pending.len();
        let mut between = 0;
        for (index, (id, mut line)) in member.nodes().zip(lines).enumerate() {
            if index != 0 {
                between = self.pending.len() - earlier;
                line.wish.fresh = u32::MAX;
            }
            self.instruction(id, &line, condition, member.standing == Standing::Copied)?;
        }
        self.pending.drain(earlier..earlier + between);
        Ok(())
    }

    /// The guard of an instruction. A branch may have only its variant to say that.
    fn test(&self, opcode: Opcode, operands: &[Operand]) -> Option<Test> {
        let machine = &self.setting.target.machine;
        Test::of(machine, opcode, operands).or_else(|| {
            let variant = self.variants?.of(&[Member::new(opcode, operands, 0)], Wish::default()).next()?;
            Test::of(machine, variant.opcode, &variant.operands)
        })
    }

    fn value(&self, place: Place) -> Value {
        self.values.get(&place).copied().unwrap_or(place.into())
    }

    fn parts(&self, id: NodeId, places: Mask, is_fresh: bool) -> Checked<Vec<Value>> {
        let part = |place| match is_fresh {
            true => self.pending.iter().rfind(|write| write.0 == place).map(|write| write.1),
            false => Some(self.value(place)),
        };
        each(places).map(part).collect::<Option<_>>().ok_or((id, "takes a value that no other member gives"))
    }

    fn read(&self, id: NodeId, places: Mask, is_fresh: bool) -> Checked<Value> {
        self.parts(id, places, is_fresh).map(hash)
    }

    /// A value for each operand, and one for what is implied.
    fn inputs(&self, id: NodeId, acted: &Acted) -> Checked<Vec<Value>> {
        let infos = self.setting.target.instruction(acted.opcode).operands;
        let input = |(index, (info, &operand)): (usize, (&OperandInfo, &Operand))| match (info.kind, operand) {
            (OperandKind::Reg(Role::Use, _), Operand::Reg(reg)) => {
                self.read(id, self.setting.mask(reg), acted.wish.fresh >> index & 1 != 0)
            }
            (_, Operand::Reg(_) | Operand::Label(..)) => Ok(0),
            _ => Ok(hash(operand)),
        };
        let implied = self.read(id, self.line.nodes[id].implied, false);
        infos.iter().zip(&acted.operands).enumerate().map(input).chain([implied]).collect()
    }

    fn instruction(&mut self, id: NodeId, acted: &Acted, condition: Option<Condition>, is_copied: bool) -> Checked {
        let node = &self.line.nodes[id];
        let profile = self.setting.profile(node.opcode);
        let inputs = self.inputs(id, acted)?;
        let work = work(id, acted, &inputs);
        self.works.entry(id).or_insert(work);
        let infos = self.setting.target.instruction(acted.opcode).operands.iter();
        let written =
            infos.zip(&acted.operands).filter(|(info, _)| !matches!(info.kind, OperandKind::Reg(Role::Use, _)));
        let of_operands = written.filter_map(|(_, operand)| operand.reg()).map(|reg| self.setting.mask(reg));
        let results: Vec<_> = of_operands.chain([profile.writes]).flat_map(each).collect();
        let values = match acted.operands[..] {
            [_, Operand::Reg(from)] if profile.conduct.is_copy => {
                self.parts(id, self.setting.mask(from), acted.wish.fresh != 0)?
            }
            _ => (0..results.len()).map(|index| hash((work, index))).collect(),
        };
        let guard = condition.filter(|_| acted.wish.guard.is_some());
        for (place, new) in results.into_iter().zip(values) {
            self.tentative.extend(guard.map(|guard| {
                (guard, Tentative::Write { place, old: self.values.get(&place).copied().unwrap_or(place.into()), new })
            }));
            self.pending.push((place, new));
        }
        if node.kind.is_control() {
            self.leaving.push(Leaving { node: id, work, condition });
        } else if !self.setting.is_speculable(&node.touch) {
            self.effects = self.effects.wrapping_add(work);
            self.tentative.extend(guard.map(|guard| (guard, Tentative::Effect(work))));
        }
        if is_copied || node.touch.deeds == Deeds::NONE {
            return Ok(());
        }
        let touch = self.setting.retouch(&node.touch, profile, &acted.operands);
        let base = profile.conduct.extent.map_or(0, |extent| inputs[usize::from(extent.base)]);
        self.keep_order(Ordered { node: id, bundle: self.bundle, touch, base })
    }

    fn keep_order(&mut self, own: Ordered) -> Checked {
        for other in self.ordered.iter().rev().take(LOOKBACK) {
            let is_swapped = own.node < other.node;
            if !is_swapped && other.bundle != own.bundle {
                continue;
            }
            // Bases are the same if their values are, whatever their registers.
            let same = other.touch.span.zip(own.touch.span).filter(|_| other.base == own.base);
            let touch = Touch { span: same.map(|(span, Span { base, .. })| Span { base, ..span }), ..other.touch };
            let is_wrong = match is_swapped {
                true => self.setting.tie_besides_registers(&own.touch, &touch) != Tie::Free,
                false => self.setting.tie_besides_registers(&touch, &own.touch) == Tie::After,
            };
            if is_wrong {
                return Err((own.node, "is out of order with an access or a frame step"));
            }
        }
        self.ordered.push(own);
        Ok(())
    }

    fn commit(&mut self, id: NodeId) -> Checked {
        self.bundle += 1;
        self.pending.sort_unstable();
        let is_twice = self.setting.table.forms_bundles && self.pending.windows(2).any(|pair| pair[0].0 == pair[1].0);
        self.values.extend(self.pending.drain(..));
        if is_twice { Err((id, "is in a bundle that writes a register twice")) } else { Ok(()) }
    }

    /// Takes the ways out of the latest bundle.
    fn leave(&mut self) {
        for Leaving { node, work, condition } in std::mem::take(&mut self.leaving) {
            let opposite = condition.map(|(value, is_negated)| (value, !is_negated));
            self.note_way_out(node, work, self.line.live_beyond(&self.line.nodes[node]), opposite);
            self.tentative.retain(|each| Some(each.0) != opposite);
        }
    }

    /// `failed` is the guard of what has not happened on this way.
    fn note_way_out(&mut self, id: NodeId, work: Value, live: Mask, failed: Option<Condition>) {
        let mut values = self.values.clone();
        let mut sum = self.effects;
        for (_, undone) in self.tentative.iter().rev().filter(|each| Some(each.0) == failed) {
            match *undone {
                Tentative::Write { place, old, new } if values.get(&place) == Some(&new) => {
                    _ = values.insert(place, old)
                }
                Tentative::Write { .. } => {}
                Tentative::Effect(work) => sum = sum.wrapping_sub(work),
            }
        }
        let live = live | self.setting.always_live;
        let is_live = |place: Place| live.meets(Mask(1 << place));
        let changed = values.into_iter().filter(|&(place, value)| is_live(place) && value != Value::from(place));
        self.ways_out.push((id, changed.map(hash).fold(sum.wrapping_add(work), Value::wrapping_add)));
    }
}
