//! Stack maps, patch points and statepoints.

use super::body::{Body, Type, Value, listed};
use super::calls::{Kind, Site};

/// Room for a call to any address, on every target.
const CALL_BYTES: u64 = 48;

/// The values as further arguments of a call.
fn trailing(values: &[Value]) -> String {
    values.iter().map(|value| format!(", {value}")).collect()
}

impl Body<'_> {
    /// Values to record: live ones, some of them twice, others that die here, constants, and addresses of locals.
    fn recorded_values(&mut self) -> Vec<Value> {
        let most = self.pick(&[2, 8, if self.platform.is_tiny() { 16 } else { 40 }]);
        let mut values = Vec::new();
        for _ in 0..self.rng.usize(..=most) {
            let ty = Type::Integer(self.pick(&[8, 16, 32, 64, 64]));
            let value = match self.rng.u32(..10) {
                0 => Some(self.constant(ty)),
                1 => Some(self.random_value(ty)),
                2 => self.rng.choice(&self.locals).map(|local| local.address.clone()),
                _ => self.pick_live(|value| value.ty != Type::TwoReferences).map(|index| self.live[index].clone()),
            };
            values.extend(value);
        }
        values
    }

    pub fn stack_map(&mut self) {
        let values = self.recorded_values();
        let patch_bytes = self.pick(&[8, 8, 16, 40]);
        let site = Site { values, patch_bytes, ..Site::new(Kind::StackMap, self.conventions[0]) };
        let id = self.announce(&site);
        let values = trailing(&site.values);
        self.emit(format!(
            "call void (i64, i32, ...) @llvm.experimental.stackmap(i64 {id}, i32 {patch_bytes}{values})"
        ));
    }

    fn any_register_site(&mut self) -> Site {
        let mut site = Site::new(Kind::AnyRegister, self.conventions[0]);
        // No register of a bare processor holds more than a word.
        let word = self.word();
        let is_bare = self.platform.is_bare();
        let fits = |ty| match ty {
            _ if is_bare => [word, Type::Integer(8), Type::Integer(16), Type::Reference].contains(&ty),
            _ => !matches!(ty, Type::TwoReferences | Type::Integer(1 | 128)),
        };
        for _ in 0..self.rng.usize(..5) {
            let index = self.pick_live(|value| fits(value.ty));
            site.arguments.extend(index.map(|index| self.live[index].clone()));
        }
        let ty = self.pick(&[Type::Integer(32), Type::Integer(64), Type::Double]);
        let ty = if fits(ty) { ty } else { word };
        site.result = self.chance(70).then(|| (ty, self.random_cell()));
        // Its record lists the arguments too.
        Site { values: site.arguments.clone(), ..site }
    }

    pub fn patch_point(&mut self) {
        let mut site = if self.chance(50) { self.any_register_site() } else { self.call_site(Kind::PatchPoint) };
        let values = self.recorded_values();
        site.values.extend(values.iter().cloned());
        site.patch_bytes = self.pick(&[0, 8, 20, 64]);
        let is_call = site.patch_bytes == 0;
        let bytes = if is_call { CALL_BYTES } else { site.patch_bytes };
        let callee = if is_call { "@probe" } else { "null" };
        let keyword = if site.kind == Kind::AnyRegister { "anyregcc" } else { site.convention.keyword };
        let id = self.announce(&site);
        let result = site.result_type();
        let count = site.arguments.len();
        let intrinsic = format!("@llvm.experimental.patchpoint.{}", result.replace("double", "f64"));
        let operands = format!("i64 {id}, i32 {bytes}, ptr {callee}, i32 {count}{}", trailing(&site.arguments));
        let call =
            format!("call {keyword} {result} (i64, i32, ptr, i32, ...) {intrinsic}({operands}{})", trailing(&values));
        self.emit_site(&site, call);
    }

    pub fn statepoint(&mut self) {
        let mut site = self.call_site(Kind::Statepoint);
        site.values = self.recorded_values();
        let roots: Vec<_> = (0..self.live.len()).filter(|&index| self.live[index].ty.is_collected()).collect();
        let base_of = |index: usize| self.live[index].base.unwrap_or(index);
        site.pairs = roots.iter().map(|&root| [base_of(root), root].map(|index| self.live[index].clone())).collect();
        // Some pointers are named twice.
        let mut named = roots.clone();
        named.extend(roots.iter().filter(|_| self.rng.u32(..8) == 0));
        self.rng.shuffle(&mut named);

        let is_invoked = self.chance(25);
        site.patch_bytes = if !is_invoked && self.chance(25) { 16 } else { 0 };
        site.throwing_paths = if is_invoked && self.platform.has_glibc() { self.some_paths() } else { 0 };
        let call = self.statepoint_call(&site, &named);
        if !is_invoked {
            let token = self.define(format!("call {call}"));
            self.relocate(&token, &named);
            return self.take_result(&site, &token);
        }
        let normal = self.fresh();
        let unwinding = self.fresh();
        let after = self.fresh();
        let token = self.define(format!("invoke {call} to label {normal} unwind label {unwinding}"));
        self.start_block(&unwinding);
        let pad = self.define("landingpad token cleanup");
        self.relocate(&pad, &named);
        let thrown = self.live.clone();
        self.emit(format!("br label {after}"));

        self.start_block(&normal);
        self.relocate(&token, &named);
        self.take_result(&site, &token);
        self.paths ^= site.throwing_paths;
        for result in self.live.split_off(thrown.len()).iter() {
            self.observe(result);
        }
        self.paths ^= site.throwing_paths;
        self.join(&after, &unwinding, &thrown);
    }

    /// All of a statepoint that follows `call` or `invoke`.
    fn statepoint_call(&mut self, site: &Site, named: &[usize]) -> String {
        let id = self.announce(site);
        let bytes = site.patch_bytes;
        let count = site.arguments.len();
        let parameters = listed(site.arguments.iter().map(|argument| argument.ty));
        let callee = format!("ptr elementtype({} ({parameters})) @probe", site.result_type());
        let operands = format!("i64 {id}, i32 {bytes}, {callee}, i32 {count}, i32 0{}", trailing(&site.arguments));
        let live = listed(named.iter().map(|&index| &self.live[index]));
        format!(
            "{} token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0({operands}, i32 0, i32 0) \
             [\"deopt\"({}), \"gc-live\"({live})]",
            site.convention.keyword,
            listed(&site.values),
        )
    }

    fn relocate(&mut self, token: &str, named: &[usize]) {
        for (position, &index) in named.iter().enumerate() {
            let Value { ty, base, .. } = self.live[index];
            let base =
                named.iter().position(|&other| other == base.unwrap_or(index)).expect("a base outlives the rest");
            let intrinsic =
                format!("@llvm.experimental.gc.relocate.{}", if ty == Type::Reference { "p1" } else { "v2p1" });
            self.live[index].name =
                self.define(format!("call {ty} {intrinsic}(token {token}, i32 {base}, i32 {position})"));
        }
    }

    fn take_result(&mut self, site: &Site, token: &str) {
        if let Some((ty, _)) = site.result {
            self.emit_site(site, format!("call {ty} @llvm.experimental.gc.result.{ty}(token {token})"));
        }
    }
}
