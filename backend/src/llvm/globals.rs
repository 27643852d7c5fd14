//! Variables, aliases and the headers of functions.

use super::attributes::{FunctionAttributes, ParamAttributes};
use super::constant::{Piece, Scalar};
use super::layout::DataLayout;
use super::lexer::{Lexer, small_number, unescape};
use super::types::{Shape, Ty};
use super::{Body, Callee, Outline, Parser, Source, Unit};
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::ir::module::{
    Address, Data, Definition, Difference, Global, GlobalId, Linkage, Module, ThreadModel, Visibility,
};
use crate::tables::Tables;
use std::borrow::Cow;
use tablesmith_mc::id::IdVec;

/// A function up to its body.
pub(super) struct Header<'s> {
    global: Global<'s>,
    /// Whether a copy for the optimiser is all that its body is.
    available_elsewhere: bool,
    pub convention: Result<usize>,
    pub result: (Ty, ParamAttributes),
    /// Each with its name, if it has one.
    pub params: Vec<(Ty, ParamAttributes, Option<&'s [u8]>)>,
    pub variadic: bool,
    pub attributes: FunctionAttributes,
}

impl<'s> Unit<'s> {
    pub fn read(text: &'s [u8], outline: Outline<'s>, target: &'s Tables) -> Result<Self> {
        let (layout, at) = outline.data_layout.unwrap_or((target.data_layout.as_bytes(), 0));
        let layout = DataLayout::parse(layout, at, target.pointer)?;
        let mut source = Source { text, target, outline, layout, attribute_groups: Default::default() };
        source.attribute_groups = Parser::new(&source).attribute_groups()?;
        let mut module = Module {
            source_name: source.outline.source_name.map(unescape),
            is_executable: source.outline.is_executable,
            ..Module::default()
        };
        let (mut callees, mut bodies, mut parser) = (IdVec::default(), Vec::new(), Parser::new(&source));
        for entity in &source.outline.globals {
            parser.lex = Lexer::new(text, entity.start);
            let (id, mut callee) = (module.globals.next_id(), Callee::default());
            let mut global = if parser.lex.peek() == b'@' {
                parser.variable(id)?
            } else {
                let (is_definition, mut header) = (parser.lex.peek_word() == b"define", parser.header()?);
                if is_definition && !header.available_elsewhere {
                    header.global.definition = Definition::Function;
                    bodies.push(Body { id, range: entity.start..entity.end });
                }
                if is_definition && parser.lex.peek() == b'{' {
                    parser.lex = Lexer::new(text, entity.end);
                }
                let params = [header.result.1].into_iter().chain(header.params.iter().map(|param| param.1));
                if params.clone().any(|param| param.affects_calls()) {
                    callee.params = params.collect();
                }
                callee.attributes = header.attributes;
                header.global
            };
            if parser.lex.at() != entity.end {
                return Err(parser.lex.expected("the end of this declaration"));
            }
            global.comdat.take_if(|name| source.outline.kept_comdats.contains(&**name));
            module.globals.add(global);
            callees.add(callee);
        }
        add_labels(&source.outline, &mut module)?;
        resolve_aliases(&mut module)?;
        if let Some(&list) = source.outline.global_ids.get(&b"llvm.used"[..])
            && let Definition::Data(data) = std::mem::take(&mut module.globals[list].definition)
        {
            data.addresses.iter().for_each(|used| module.globals[used.symbol].is_retained = true);
        }
        for (name, section) in [("llvm.global_ctors", ".init_array"), ("llvm.global_dtors", ".fini_array")] {
            source
                .outline
                .global_ids
                .get(name.as_bytes())
                .into_iter()
                .for_each(|&list| add_hooks(&mut module, list, section, target));
        }
        Ok(Self { source, module, callees, bodies })
    }
}

fn add_labels(outline: &Outline<'_>, module: &mut Module<'_>) -> Result<()> {
    let mut labels: Vec<_> =
        outline.labels.iter().flat_map(|(&owner, all)| all.iter().map(move |label| (owner, label))).collect();
    labels.sort_by_key(|(_, label)| label.symbol);
    for (owner, label) in labels {
        if !matches!(module.globals[owner].definition, Definition::Function) {
            fail!(label.at, "`blockaddress` needs a function that this module defines");
        }
        let name = format!("block.address.{}", label.symbol.0).into_bytes().into();
        let (linkage, definition) = (Linkage::Private, Definition::Label);
        module.globals.add(Global { name, at: label.at, linkage, dso_local: true, definition, ..Global::default() });
    }
    Ok(())
}

/// Turns a list of constructors or destructors into pointers in the sections that the loader runs.
fn add_hooks(module: &mut Module<'_>, list: GlobalId, section: &str, target: &Tables) {
    const LAST: u32 = 65535;
    let Definition::Data(data) = std::mem::take(&mut module.globals[list].definition) else { return };
    let size = target.pointer.bytes();
    // An entry is a priority, a function, and the data that it belongs to.
    let is_function = |(_, address): &(usize, &Address)| address.offset % u64::from(3 * size) == size.into();
    for (index, function) in data.addresses.iter().enumerate().filter(is_function) {
        // The hook is kept or dropped with its data, and so with a function in the same COMDAT.
        let owner = data.addresses.get(index + 1).filter(|next| next.offset == function.offset + u64::from(size));
        let comdat = match owner.map(|owner| &module.globals[owner.symbol]) {
            Some(owner) if !owner.is_defined() => continue,
            owner => owner.and_then(|owner| owner.comdat.clone()),
        };
        let byte =
            |index: usize| data.bytes.get(function.offset as usize - size as usize + index).copied().unwrap_or(0);
        let section = match u32::from_le_bytes(std::array::from_fn(byte)) {
            LAST => section.to_owned(),
            priority => format!("{section}.{priority:05}"),
        };
        let mut writer = crate::ir::data::DataWriter::default();
        writer.address(function.symbol, size, false);
        let hook = writer.define(module, format!("hook.{}", module.globals.len()), Some(&section), size);
        module.globals[hook].comdat = comdat;
    }
}

/// Makes every alias name a function or a variable directly.
fn resolve_aliases(module: &mut Module<'_>) -> Result<()> {
    for id in module.globals.ids() {
        let Definition::Alias(mut target, mut offset) = module.globals[id].definition else { continue };
        for _ in 0..module.globals.len() {
            let Definition::Alias(next, further) = module.globals[target].definition else { break };
            (target, offset) = (next, offset.wrapping_add(further));
        }
        if !matches!(module.globals[target].definition, Definition::Function | Definition::Data(_)) {
            fail!(module.globals[id].at, "an alias must lead to something that this module defines");
        }
        module.globals[id].is_function = module.globals[target].is_function;
        module.globals[id].definition = Definition::Alias(target, offset);
    }
    Ok(())
}

impl<'s> Parser<'s, '_> {
    fn attribute_groups(&mut self) -> Result<rustc_hash::FxHashMap<u64, FunctionAttributes>> {
        let groups = &self.source.outline.attribute_groups;
        let read = |&at: &u32| {
            self.lex = Lexer::new(self.source.text, at);
            self.lex.expect(b'#')?;
            let (number, mut attributes) = (self.lex.number()?, FunctionAttributes::default());
            self.lex.expect(b'=')?;
            self.lex.expect(b'{')?;
            self.function_attributes(&mut attributes, true)?;
            self.lex.expect(b'}').map(|()| (number, attributes))
        };
        groups.iter().map(read).collect()
    }

    fn symbol_name(&mut self) -> Result<Cow<'s, [u8]>> {
        let (at, raw) = (self.lex.at(), self.lex.name(b'@')?);
        // A leading 1 tells LLVM not to mangle the name.
        let name = unescape(raw.strip_prefix(b"\\01").unwrap_or(raw));
        if name.is_empty() || name.contains(&0) {
            fail!(at, "the name of a symbol cannot be empty, or hold a zero byte");
        }
        Ok(if small_number(raw).is_some() { [b"__unnamed_", raw].concat().into() } else { name })
    }

    /// Reads linkage, visibility and the like. Returns the keywords that `global` has no room for.
    fn qualifiers(&mut self, global: &mut Global<'s>) -> Result<Vec<&'s [u8]>> {
        let mut words = Vec::new();
        loop {
            let word = self.lex.peek_word();
            match word {
                b"private" => global.linkage = Linkage::Private,
                b"internal" => global.linkage = Linkage::Internal,
                b"weak" | b"weak_odr" | b"linkonce" | b"linkonce_odr" | b"extern_weak" => {
                    global.linkage = Linkage::Weak
                }
                b"common" => global.linkage = Linkage::Common,
                b"hidden" => global.visibility = Visibility::Hidden,
                b"protected" => global.visibility = Visibility::Protected,
                b"dso_local" => global.dso_local = true,
                b"thread_local" => {
                    let models = [
                        ("(localexec", ThreadModel::LocalExec),
                        ("(initialexec", ThreadModel::InitialExec),
                        ("", ThreadModel::Dynamic),
                    ];
                    global.thread_local = models
                        .into_iter()
                        .find(|model| self.lex.rest()[word.len()..].starts_with(model.0.as_bytes()))
                        .map(|model| model.1);
                }
                b"external"
                | b"available_externally"
                | b"appending"
                | b"default"
                | b"dso_preemptable"
                | b"unnamed_addr"
                | b"local_unnamed_addr"
                | b"externally_initialized"
                | b"addrspace" => {}
                _ => break,
            }
            words.push(self.lex.word());
            self.skip_parentheses()?;
        }
        global.dso_local |= global.is_internal() || global.visibility != Visibility::Default;
        Ok(words)
    }

    /// Reads one of the properties that end a variable or a header, if one stands here.
    fn property(&mut self, global: &mut Global<'s>) -> Result<bool> {
        if self.lex.peek() == b'!' {
            let mut ahead = self.lex;
            let is_attachment = ahead.name(b'!').is_ok() && ahead.peek() == b'!';
            if is_attachment {
                self.lex = ahead;
                self.lex.skip_metadata()?;
            }
            return Ok(is_attachment);
        }
        let before = self.lex;
        match self.lex.word() {
            b"align" => global.align = self.lex.alignment()?,
            b"section" => global.section = Some(unescape(self.lex.string()?)).filter(|name| !name.is_empty()),
            b"comdat" if self.lex.eat(b'(') => {
                global.comdat = Some(unescape(self.lex.name(b'$')?));
                self.lex.expect(b')')?;
            }
            b"comdat" => global.comdat = Some(global.name.clone()),
            b"partition" | b"code_model" | b"gc" => drop(self.lex.string()?),
            b"personality" => self.personality = self.ty().and_then(|ty| self.scalar(ty))?.plus,
            b"no_sanitize_address" | b"no_sanitize_hwaddress" => {}
            b"prefix" | b"prologue" => fail!(before.at(), "data before a function is not supported"),
            _ => self.lex = before,
        }
        if global.section.iter().chain(&global.comdat).any(|name| name.contains(&0) || name.is_empty()) {
            fail!(before.at(), "this name cannot be empty, or hold a zero byte");
        }
        Ok(self.lex.at() != before.at())
    }

    pub fn header(&mut self) -> Result<Header<'s>> {
        (_, self.personality) = (self.lex.word(), None);
        let mut global = Global { is_function: true, ..Global::default() };
        while self.lex.peek() == b'!' && self.property(&mut global)? {}
        let available_elsewhere = self.qualifiers(&mut global)?.contains(&&b"available_externally"[..]);
        let convention = self.convention()?;
        let (result_attributes, result) = (self.param_attributes()?, self.ty()?);
        (global.at, global.name) = (self.lex.at(), self.symbol_name()?);
        let (mut params, mut variadic) = (Vec::new(), false);
        if global.name.starts_with(b"llvm.") {
            self.skip_parentheses()?;
        } else {
            self.lex.expect(b'(')?;
            self.list(b')', |this| {
                variadic = variadic || this.lex.eat_word("...");
                if !variadic {
                    let (ty, attributes) = (this.sized_type()?, this.param_attributes()?);
                    params.push((ty, attributes, (this.lex.peek() == b'%').then(|| this.lex.name(b'%')).transpose()?));
                }
                Ok(())
            })?;
        }
        let mut attributes = FunctionAttributes::default();
        self.qualifiers(&mut global)?;
        self.function_attributes(&mut attributes, false)?;
        while self.property(&mut global)? {
            self.function_attributes(&mut attributes, false)?;
        }
        Ok(Header {
            global,
            available_elsewhere,
            convention,
            result: (result, result_attributes),
            params,
            variadic,
            attributes,
        })
    }

    fn variable(&mut self, id: GlobalId) -> Result<Global<'s>> {
        let mut global = Global { at: self.lex.at(), name: self.symbol_name()?, ..Global::default() };
        self.lex.expect(b'=')?;
        let words = self.qualifiers(&mut global)?;
        let has = |word: &str| words.contains(&word.as_bytes());
        let (start, keyword) = (self.lex, self.lex.word());
        match keyword {
            b"global" | b"constant" | b"alias" => {}
            b"ifunc" => fail!(start.at(), "`ifunc` is not supported"),
            _ => return Err(start.expected("`global`, `constant` or `alias`")),
        }
        let ty = self.ty()?;
        if keyword == b"alias" {
            self.skip_parentheses()?;
            self.lex.expect(b',')?;
            self.lex.eat_word("ptr");
            let at = self.lex.at();
            let Scalar { words, plus: Some(target), minus: None } =
                self.scalar(Ty::Pointer(self.source.target.pointer))?
            else {
                fail!(at, "an alias must name a symbol")
            };
            global.definition = Definition::Alias(target, words[0] as i64);
        } else if !has("external") && !has("extern_weak") {
            let mut data = self.data(ty, id)?;
            data.constant = keyword == b"constant";
            data.mergeable_string = data.constant
                && has("unnamed_addr")
                && global.is_internal()
                && matches!(self.shape(ty), Some(&Shape::Array(Ty::Value(Type::I8), _)))
                && data.bytes.len() as u64 + 1 == data.size
                && !data.bytes.contains(&0);
            if !has("available_externally") {
                global.definition = Definition::Data(Box::new(data));
            }
        }
        global.align = self.align_of(ty);
        while self.lex.eat(b',') {
            if !self.property(&mut global)? {
                return Err(self.lex.expected("`align`, `section`, `comdat` or metadata"));
            }
        }
        self.function_attributes(&mut FunctionAttributes::default(), false)?;
        match &*global.name {
            b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.used" => {}
            b"llvm.compiler.used" | b"llvm.global.annotations" => global.definition = Definition::Elsewhere,
            _ if has("appending") => fail!(global.at, "this `appending` variable is not supported"),
            _ => {}
        }
        Ok(global)
    }

    fn data(&mut self, ty: Ty, id: GlobalId) -> Result<Data> {
        let mut data = Data { size: self.size_of(ty), ..Data::default() };
        let at = self.lex.at();
        self.constant(ty, 0, &mut |parser, offset, piece| {
            const MAX_INITIALIZED: u64 = 1 << 30;
            let (ty, lanes) = match piece {
                Piece::Zero(_) | Piece::Undefined(_) => return Ok(()),
                _ if offset > MAX_INITIALIZED => {
                    fail!(at, "more than 1 GiB of initialised data in one variable is not supported")
                }
                Piece::Bytes(bytes) => {
                    data.bytes.resize(offset as usize, 0);
                    data.bytes.extend_from_slice(&bytes);
                    return Ok(());
                }
                Piece::Value(ty, lanes) => (ty, lanes),
            };
            data.bytes.resize(offset as usize + ty.bytes() as usize, 0);
            for (lane, scalar) in lanes.iter().enumerate() {
                let (bits, addend) = (ty.element_bits(), ty.normalize(scalar.words[0] as i64));
                let first_bit = offset * 8 + lane as u64 * u64::from(bits);
                let (offset, size) = (first_bit / 8, (bits / 8) as u8);
                data.addresses.push(match (scalar.plus, scalar.minus) {
                    (None, None) => {
                        write_bits(&mut data.bytes, first_bit as usize, bits as usize, &scalar.words);
                        continue;
                    }
                    (Some(symbol), None) if bits == 32 || bits == parser.source.target.pointer.bits() => {
                        Address { offset, size, symbol, addend, relative: false }
                    }
                    (Some(symbol), Some(base)) if base == id && bits == 32 => {
                        Address { offset, size, symbol, addend: addend.wrapping_add(offset as i64), relative: true }
                    }
                    (Some(plus), Some(minus))
                        if matches!(bits, 8 | 16 | 32 | 64) && parser.source.outline.are_neighbours(plus, minus) =>
                    {
                        data.differences.push(Difference { offset, size, plus, minus, addend });
                        continue;
                    }
                    _ => fail!(at, "an object file cannot express this arithmetic on addresses"),
                });
            }
            Ok(())
        })?;
        data.bytes.truncate(data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Ok(data)
    }
}

/// Sets `count` bits of zeroed `bytes`, from bit `first` on.
fn write_bits(bytes: &mut [u8], first: usize, count: usize, words: &[u64]) {
    if first.is_multiple_of(8) && count.is_multiple_of(8) {
        let source = words.iter().flat_map(|word| word.to_le_bytes());
        return bytes[first / 8..][..count / 8].iter_mut().zip(source).for_each(|(to, from)| *to = from);
    }
    for bit in 0..count {
        bytes[(first + bit) / 8] |=
            (words.get(bit / 64).map_or(0, |word| word >> (bit % 64)) as u8 & 1) << ((first + bit) % 8);
    }
}
