//! Static and dynamic allocas, with canaries at their edges.

use super::body::{Body, Local, RECORD_LINK_CELL, RETURN_ADDRESS_CELL, Type, Value, ZERO_CELL};
use super::style::safeguards;
use crate::random::conventions::stack_alignment;

/// The columns of a local's row that give its size, and say when it ends.
const SIZE: usize = 2;
const END: usize = 5;

/// A size in bytes of which the driver's stack has room for one local, and no more.
const HUGE: u64 = 1 << 20;
/// The logarithm of the greatest limit for the other locals of such a frame.
const MODEST_LOG: u32 = 17;

impl Body<'_> {
    /// A size that puts the frame, or an offset in it, near the limit of some encoding.
    fn local_size(&mut self) -> u64 {
        let has_huge = self.tables.locals.iter().any(|row| row[SIZE] > HUGE);
        let greatest = if has_huge { MODEST_LOG } else { self.style.size_log };
        let logs: Vec<_> = (6..=17).chain([19, 20, 24, 26, 31, 32]).filter(|&log| log <= greatest).collect();
        let log = if self.chance(50) { self.pick(&logs) } else { self.pick(&logs[logs.len() - 2..]) };
        if self.chance(35) {
            self.rng.u64(1..64)
        } else {
            (1u64 << log).saturating_add_signed(self.rng.i64(-200..24)).max(1)
        }
    }

    fn local_alignment(&mut self) -> u64 {
        let is_over = self.style.is_overaligned && self.chance(50);
        let alignments: &[u64] = match (is_over, self.platform.is_tiny()) {
            (true, false) => &[16, 32, 64, 256, 2048, 4096, 65536],
            (false, false) => &[1, 2, 4, 8, 8],
            (true, true) => &[4, 8, 16, 64],
            (false, true) => &[1, 2, 2],
        };
        let align = self.pick(alignments);
        self.is_rigid &= align <= stack_alignment(self.platform);
        align
    }

    pub fn static_local(&mut self) {
        let size = self.local_size();
        let align = self.local_alignment();
        let name = self.fresh();
        self.allocas += &format!("  {name} = alloca [{size} x i8], align {align}\n");
        let has_lifetime = self.chance(70);
        if has_lifetime {
            self.emit(format!("call void @llvm.lifetime.start.p0(ptr {name})"));
        }
        self.begin_local(name, size, align, has_lifetime);
    }

    pub fn dynamic_local(&mut self) {
        let sizes = [1, 8, 40, 4090, 20000];
        let size = self.pick(if self.platform.is_tiny() { &sizes[..3] } else { &sizes }) + self.rng.u64(..16);
        let align = self.local_alignment();
        let zero = self.load(self.word(), ZERO_CELL);
        let count = self.define(format!("add {zero}, {size}"));
        let name = self.define(format!("alloca i8, {} {count}, align {align}", zero.ty));
        self.is_rigid = false;
        self.begin_local(name, size, align, false);
    }

    fn begin_local(&mut self, name: String, size: u64, align: u64, has_lifetime: bool) {
        let address = Value::new(name, Type::Pointer, self.cell(0));
        self.store(&address, address.cell);
        let row = self.tables.locals.len();
        self.tables.locals.push([self.paths, address.cell as u64, size, align, self.clock, 0]);

        let mut types = [8, 16, 32, 64].map(Type::Integer).to_vec();
        types.extend([Type::Float, Type::Double]);
        types.retain(|&ty| self.size_of(ty) <= size.min(align));
        let ty = self.pick(&types);
        let width = self.size_of(ty);
        let last = size / self.size_of(ty) - 1;
        let mut offsets = vec![0, self.rng.u64(..=last) * width, last * width];
        offsets.dedup();
        let mut canaries = Vec::new();
        for offset in offsets {
            let canary = self.random_value(ty);
            let place = self.offset_from(&address, offset);
            self.emit(format!("store volatile {canary}, ptr {place}"));
            canaries.push((offset, canary));
        }
        self.locals.push(Local { address, row, has_lifetime, canaries });
    }

    fn offset_from(&mut self, address: &Value, offset: u64) -> String {
        self.define(format!("getelementptr i8, {address}, {} {offset}", self.word()))
    }

    /// Checks and ends all but the first `kept` locals.
    pub fn end_locals(&mut self, kept: usize) {
        for Local { address, row, has_lifetime, canaries } in self.locals.split_off(kept) {
            for (offset, canary) in canaries {
                let place = self.offset_from(&address, offset);
                let name = self.define(format!("load volatile {}, ptr {place}", canary.ty));
                self.observe(&Value { name, ..canary });
            }
            if has_lifetime {
                self.emit(format!("call void @llvm.lifetime.end.p0({address})"));
            }
            self.tables.locals[row][END] = self.clock;
        }
    }

    /// Finds the return address, directly or in the frame record, or has all the registers saved.
    pub fn query_frame(&mut self) {
        // The record of a function that signs its return address holds the signature too.
        let is_signed = safeguards(self.seed, self.platform, self.convention.keyword).contains("sign-return-address");
        let name = match self.rng.u32(..5) {
            0 => return self.emit("call void @llvm.eh.unwind.init()"),
            way if way <= 2 || is_signed => self.define("call ptr @llvm.returnaddress(i32 0)"),
            _ => {
                let offset = self.load(self.word(), RECORD_LINK_CELL);
                let record = self.define("call ptr @llvm.frameaddress.p0(i32 0)");
                let place = self.define(format!("getelementptr i8, ptr {record}, {offset}"));
                self.define(format!("load volatile ptr, ptr {place}"))
            }
        };
        self.observe(&Value::new(name, Type::Pointer, RETURN_ADDRESS_CELL));
    }
}
