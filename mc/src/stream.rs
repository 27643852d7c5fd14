//! A run of instructions, bundles, labels and data, with the pool entries that it refers to.
//!
//! This is the one way in. A stream may hold macros, and branches that no encoding fits; layout rewrites those in
//! place, so the text that is printed afterwards is that of the bytes. A maker that wants no text may have most
//! instructions [encoded](Stream::encode) as it appends them, and layout then sees only runs of bytes.

use crate::data::Data;
use crate::id::{IdVec, List};
use crate::memo::{FlagUse, Members, Memo, Outcome, name_among};
use crate::unwind::Rule;
use crate::verbatim::{MAX_DIRECTIVE_BYTES, Verbatim};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{GlobalId, Label, Operand, Symbol};
use tablesmith_isa::packing::ItemId;
use tablesmith_isa::template::Opcode;

crate::ids! {
    pub(crate) EntryId;
}

/// Where the source has something. It is the maker's own number, and comes back in errors and line tables.
pub type Origin = u32;

/// Padding up to a multiple of some bytes.
#[derive(Clone, Copy)]
pub struct Alignment {
    /// A power of two.
    pub bytes: u32,
    /// If it would take more than so many, there is none.
    pub most: u32,
    /// Its byte, unless it is no-ops.
    pub fill: Option<u8>,
}

impl Alignment {
    /// Its size at an offset.
    pub fn size_at(self, offset: u64) -> u32 {
        let size = (offset.wrapping_neg() % u64::from(self.bytes)) as u32;
        if size <= self.most { size } else { 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Item {
    Instruction {
        opcode: Opcode,
        operands: List,
        /// It leaves a return address, and destroys the flags.
        is_call: bool,
    },
    /// Nothing but their own instructions comes between these two.
    BundleStart,
    BundleEnd,
    /// A run of `Stream::members`, which are issued together and packed into words.
    Packet(List),
    Label(Label),
    Align(Alignment),
    /// A run of `Stream::bytes`, which its maker has encoded.
    Bytes(List),
    /// A run of the bytes of `Stream::encoded`.
    Encoded(List, FlagUse),
    /// An index into `Stream::data`.
    Data(u32),
    /// An index into `Stream::texts`, and the bytes that layout allows for it.
    Text(u32, u32),
    Unwind(Rule),
    /// So many bytes after it hold no label, and no return address.
    Shadow(u32),
    /// Exactly so many bytes lie between these two.
    ExactStart(u32),
    ExactEnd,
    /// No instruction runs on into this place.
    DeadEnd,
    /// The load of one of `Stream::literals`.
    Load(u32),
    /// An entry of an island, which has the value of one of those.
    PoolEntry(u32),
    /// Layout has replaced it by these entries.
    Replaced(List),
}

impl Item {
    pub fn is_code(&self) -> bool {
        matches!(
            self,
            Self::Instruction { .. } | Self::Encoded(..) | Self::Packet(_) | Self::Replaced(_) | Self::Load(_)
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub item: Item,
    pub origin: Origin,
}

/// A value that an instruction loads from an island.
#[derive(Clone, Copy)]
pub(crate) struct Literal {
    /// The load. Its last operand is the label of the entry.
    pub load: (Opcode, List),
    /// The instruction whose bytes and text are those of the entry. Its last operand is the value.
    pub entry: (Opcode, List),
}

/// An instruction to append.
#[derive(Clone, Copy)]
pub struct Instruction<Operands> {
    pub opcode: Opcode,
    pub operands: Operands,
    pub is_call: bool,
    pub origin: Origin,
}

/// An instruction of a packet.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub opcode: Opcode,
    pub operands: List,
    pub is_call: bool,
    pub origin: Origin,
    /// What packs it, if layout cannot change that.
    pub item: Option<ItemId>,
    /// The index among all operands of the label that it branches to.
    pub target: Option<u32>,
}

/// The encoded instructions that have no entry yet.
#[derive(Clone, Copy, Default)]
struct OpenRun {
    start: usize,
    flags: FlagUse,
    origin: Origin,
}

#[derive(Default)]
pub struct Stream {
    /// The maker's own come first, and after them what layout has put in their places.
    pub(crate) entries: IdVec<EntryId, Entry>,
    /// How many entries are the maker's own.
    own: usize,
    pub(crate) operands: Vec<Operand>,
    pub(crate) members: Vec<Member>,
    /// A stream with packets must have it. It outlasts a reset.
    pub packing: Option<Members>,
    pub(crate) labels: u32,
    /// The labels that are placed by a distance from others.
    pub(crate) derived: Vec<(Label, Label, i32)>,
    pub(crate) bytes: Vec<u8>,
    /// A branch that does not reach never becomes its expansion, which may use a register that its maker needs.
    pub forbids_expansion: bool,
    /// Its no-ops are those of the assembly language.
    pub pads_as_assembler: bool,
    /// Whatever follows a delayed instruction is in its slots, as in assembly text. Else layout gives no-ops to one
    /// that is in no bundle.
    pub has_own_slots: bool,
    pub(crate) data: Vec<Data>,
    pub(crate) texts: Vec<Verbatim>,
    /// What has been allowed for the directives in those.
    directive_bytes: u64,
    pub(crate) constants: Vec<Vec<u8>>,
    pub(crate) tables: Vec<Vec<Label>>,
    pub(crate) literals: Vec<Literal>,
    /// In order, the entries that layout has put before some of the maker's own, or after the last.
    pub(crate) islands: Vec<(EntryId, List)>,
    /// The globals that are other names for labels.
    pub(crate) names: Vec<(GlobalId, Label)>,
    /// The labels that data elsewhere refers to.
    pub(crate) kept: Vec<Label>,
    /// Some entry reserves bytes, so layout must measure before it encodes.
    pub(crate) reserves_bytes: bool,
    /// Instructions that differ in their origins share no run of bytes.
    pub keeps_origins: bool,
    pub(crate) encoded: Code<'static>,
    open: OpenRun,
    /// It outlasts a reset.
    pub memo: Memo,
}

impl Stream {
    /// Empties it, keeping its memory. The maker has numbered `labels` labels already.
    pub fn reset(&mut self, labels: u32) {
        self.entries.clear();
        self.own = 0;
        self.operands.clear();
        self.members.clear();
        self.labels = labels;
        self.derived.clear();
        self.bytes.clear();
        self.data.clear();
        self.texts.clear();
        self.directive_bytes = 0;
        self.constants.clear();
        self.tables.clear();
        self.literals.clear();
        self.islands.clear();
        self.names.clear();
        self.kept.clear();
        self.reserves_bytes = false;
        self.encoded.clear();
        self.open = OpenRun::default();
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    #[inline]
    fn push(&mut self, item: Item, origin: Origin) {
        self.close_run();
        self.push_entry(item, origin);
    }

    /// Gives the latest encoded instructions their entry.
    #[inline]
    pub(crate) fn close_run(&mut self) {
        let OpenRun { start, flags, origin } = self.open;
        let end = self.encoded.bytes.len();
        if start != end {
            self.push_entry(Item::Encoded(List::new(start, end), flags), origin);
            self.open = OpenRun { start: end, ..OpenRun::default() };
        }
    }

    #[inline]
    fn push_entry(&mut self, item: Item, origin: Origin) {
        debug_assert_eq!(self.own, self.entries.len(), "a stream is whole before it is laid out");
        self.entries.push(Entry { item, origin });
        self.own += 1;
    }

    #[inline]
    pub fn instruction(&mut self, instruction: Instruction<impl IntoIterator<Item = Operand>>) {
        let Instruction { opcode, operands, is_call, origin } = instruction;
        let operands = List::append(&mut self.operands, operands);
        self.push(Item::Instruction { opcode, operands, is_call }, origin);
    }

    /// Says which machine the instructions are for that it is to [`encode`](Self::encode).
    pub fn serve(&mut self, machine: &Machine<'static>) {
        self.memo.serve(machine);
    }

    /// Appends an instruction, as its bytes if nothing else decides those. It then has no text, no island can lie
    /// between it and its neighbours, and no observer hears of it. Operands beyond its own do not count.
    #[inline(always)]
    pub fn encode<T: Copy + Into<Operand>>(&mut self, machine: &Machine<'static>, instruction: Instruction<&[T]>) {
        let Instruction { opcode, operands, is_call, origin } = instruction;
        if self.keeps_origins && origin != self.open.origin {
            self.close_run();
        }
        // What fills a reservation must see each call.
        if !self.reserves_bytes
            && let Outcome::Appended(flags) = self.memo.encode(machine, opcode, operands, &mut self.encoded)
        {
            self.open.flags = self.open.flags.then(flags.or_call(is_call));
            self.open.origin = origin;
        } else {
            let own = &operands[..machine.instruction(opcode).operands.len()];
            let operands = own.iter().map(|&operand| operand.into());
            self.instruction(Instruction { opcode, operands, is_call, origin });
        }
    }

    /// Appends instructions that must stay together: a packet, or a branch and then what is in its delay slots. None is
    /// a macro.
    pub fn bundle(&mut self, members: &[Instruction<&[Operand]>]) {
        self.bundle_of(members.iter().map(|&Instruction { opcode, operands, is_call, origin }| Instruction {
            opcode,
            operands: operands.iter().copied(),
            is_call,
            origin,
        }));
    }

    /// The same, for members that are made on the way.
    pub fn bundle_of<Operands: IntoIterator<Item = Operand>>(
        &mut self,
        members: impl Iterator<Item = Instruction<Operands>>,
    ) {
        let mut members = members.peekable();
        let Some(origin) = members.peek().map(|first| first.origin) else { return };
        self.push(Item::BundleStart, origin);
        members.for_each(|member| self.instruction(member));
        self.push(Item::BundleEnd, origin);
    }

    /// Appends instructions that are issued together, and that the packer of [`packing`](Self::packing) admits.
    pub fn packet<Operands: IntoIterator<Item = Operand>>(
        &mut self,
        members: impl Iterator<Item = Instruction<Operands>>,
        origin: Origin,
    ) {
        let start = self.members.len();
        for Instruction { opcode, operands, is_call, origin } in members {
            let operands = List::append(&mut self.operands, operands);
            let item = self.packing.as_mut().and_then(|packing| packing.take(opcode));
            let is_label = |&index: &u32| matches!(self.operands[index as usize], Operand::Label(..));
            let target = if item.is_some() { None } else { (operands.start..operands.end).find(is_label) };
            self.members.push(Member { opcode, operands, is_call, origin, item, target });
        }
        self.push(Item::Packet(List::new(start, self.members.len())), origin);
    }

    /// Appends the next packet that was announced, as [`encode`](Self::encode) does an instruction. It has `count`
    /// members, whose operands are had by their indices. Says whether its bytes could be made at once.
    pub fn encode_packet<'o, T: Copy + Into<Operand> + 'o>(
        &mut self,
        count: usize,
        operands: impl Fn(usize) -> &'o [T],
        origin: Origin,
    ) -> bool {
        if self.keeps_origins && origin != self.open.origin {
            self.close_run();
        }
        let Some(packing) = self.packing.as_mut().filter(|_| !self.reserves_bytes) else { return false };
        if !packing.append_next(count, &|index| name_among(operands(index)), &mut self.encoded) {
            return false;
        }
        self.open.flags = self.open.flags.then(FlagUse::Reads);
        self.open.origin = origin;
        true
    }

    #[inline]
    pub(crate) fn members(&self, packet: List) -> &[Member] {
        &self.members[packet.range()]
    }

    #[inline]
    pub fn label(&mut self, label: Label, origin: Origin) {
        self.push(Item::Label(label), origin);
    }

    /// Pads with no-ops to a multiple of `bytes`, a power of two.
    pub fn align(&mut self, bytes: u32, origin: Origin) {
        self.pad(Alignment { bytes, most: u32::MAX, fill: None }, origin);
    }

    pub fn pad(&mut self, alignment: Alignment, origin: Origin) {
        self.push(Item::Align(alignment), origin);
    }

    /// Appends instructions and data that are encoded already.
    pub fn bytes(&mut self, bytes: &[u8], origin: Origin) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.push(Item::Bytes(List::new(start, self.bytes.len())), origin);
    }

    /// A label at a fixed distance from one that is placed in the stream.
    pub fn label_near(&mut self, base: Label, distance: i32) -> Label {
        let label = self.new_label();
        self.derived.push((label, base, distance));
        label
    }

    pub fn data(&mut self, data: Data, origin: Origin) {
        self.push(Item::Data(self.data.len() as u32), origin);
        self.data.push(data);
    }

    /// Appends text for an assembler. The bytes that layout then gives are not the program's.
    pub fn text(&mut self, text: Verbatim, origin: Origin) {
        let (statements, directives) = text.estimate();
        let directives = directives.min(2 * MAX_DIRECTIVE_BYTES - self.directive_bytes);
        self.directive_bytes += directives;
        self.push(Item::Text(self.texts.len() as u32, (statements + directives) as u32), origin);
        self.texts.push(text);
    }

    /// Says that no instruction runs on into this place, so that an island here needs no jump round it.
    pub fn dead_end(&mut self, origin: Origin) {
        self.push(Item::DeadEnd, origin);
    }

    /// Says what holds for an unwinder from here on.
    #[inline]
    pub fn unwind(&mut self, rule: Rule, origin: Origin) {
        self.push(Item::Unwind(rule), origin);
    }

    /// Keeps labels and return addresses out of the next `bytes` bytes, so that a runtime may overwrite them.
    pub fn shadow(&mut self, bytes: u32, origin: Origin) {
        self.reserves_bytes = true;
        self.push(Item::Shadow(bytes), origin);
    }

    /// Starts a run that no-ops fill up to exactly `bytes` bytes.
    pub fn start_exact(&mut self, bytes: u32, origin: Origin) {
        self.reserves_bytes = true;
        self.push(Item::ExactStart(bytes), origin);
    }

    pub fn end_exact(&mut self, origin: Origin) {
        self.push(Item::ExactEnd, origin);
    }

    /// Adds a pool entry whose size is a power of two, and which is aligned to that.
    pub fn constant(&mut self, bytes: Vec<u8>) -> Symbol {
        self.constants.push(bytes);
        Symbol::Constant(self.constants.len() as u32 - 1)
    }

    /// Adds a pool entry that has, in four bytes each, the distance from its start to these labels.
    pub fn jump_table(&mut self, labels: Vec<Label>) -> Symbol {
        self.tables.push(labels);
        Symbol::Table(self.tables.len() as u32 - 1)
    }

    /// Defines a global as the address of a label.
    pub fn name(&mut self, global: GlobalId, label: Label) {
        self.names.push((global, label));
    }

    /// Keeps a label in the text, for a [`Distance`](crate::data::Distance) that refers to it.
    pub fn keep(&mut self, label: Label) {
        self.kept.push(label);
    }

    /// The maker's own entries.
    pub(crate) fn body(&self) -> List {
        List::new(0, self.own)
    }

    #[inline]
    pub(crate) fn operands(&self, list: List) -> &[Operand] {
        &self.operands[list.range()]
    }

    /// Puts other entries in the place of one.
    pub(crate) fn replace(&mut self, id: EntryId, parts: impl IntoIterator<Item = Entry>) {
        let parts = List::append(&mut self.entries, parts);
        self.entries[id].item = Item::Replaced(parts);
    }

    /// All entries in order, with each that is replaced by what stands in its place.
    pub(crate) fn flattened(&self) -> Vec<Entry> {
        let mut all = Vec::with_capacity(self.entries.len());
        let mut start = 0;
        for &(before, island) in &self.islands {
            self.flatten(List { start, end: before.0 }, &mut all);
            self.flatten(island, &mut all);
            start = before.0;
        }
        self.flatten(List { start, ..self.body() }, &mut all);
        all
    }

    fn flatten(&self, entries: List, all: &mut Vec<Entry>) {
        let plain =
            |(opcode, operands), origin| Entry { item: Item::Instruction { opcode, operands, is_call: false }, origin };
        for &entry in &(*self.entries)[entries.range()] {
            match entry.item {
                Item::Replaced(parts) => self.flatten(parts, all),
                Item::Load(index) => all.push(plain(self.literals[index as usize].load, entry.origin)),
                Item::PoolEntry(index) => all.push(plain(self.literals[index as usize].entry, entry.origin)),
                _ => all.push(entry),
            }
        }
    }
}
