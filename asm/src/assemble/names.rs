//! The directives that define symbols, and that say what they are.

use super::cursor::{Cursor, is_in_name};
use super::fault::{Origin, Result, show};
use super::limits::MAX_ZEROS;
use super::pass::Pass;
use super::section_directives::marked_word;
use super::sections::Contents;
use super::symbols::{Binding, Definition, ExpressionId, Symbol, SymbolId};
use tablesmith_isa::reverse::Value;
use tablesmith_mc::object::SymbolKind;
use tablesmith_mc::stream::Alignment;

impl Pass<'_> {
    pub(super) fn symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<SymbolId> {
        Ok(self.symbols.named(&cursor.name()?))
    }

    pub(super) fn label(&mut self, name: &[u8], is_quoted: bool, origin: Origin) -> Result {
        let number = std::str::from_utf8(name).ok().filter(|_| name[0].is_ascii_digit() && !is_quoted).map(str::parse);
        let symbol = match number {
            Some(Ok(number)) => self.symbols.take_next(number),
            Some(Err(_)) => return Err(origin.fault("a label is a number, or starts with no digit")),
            None => self.symbols.named(name),
        };
        if std::mem::take(&mut self.awaits_function) {
            self.symbols.all[symbol].kind = SymbolKind::Function;
        }
        self.symbols.define(symbol, Definition::Label(self.sections.here()), origin)
    }

    /// Changes each symbol of a list.
    pub(super) fn mark_each(&mut self, cursor: &mut Cursor<'_>, change: impl Fn(&mut Symbol)) -> Result {
        if cursor.is_at_end() {
            return Err(cursor.fault("expected a name"));
        }
        self.each(cursor, |pass, cursor| pass.symbol(cursor).map(|id| change(&mut pass.symbols.all[id])))
    }

    pub(super) fn bind(&mut self, cursor: &mut Cursor<'_>, binding: Binding) -> Result {
        self.mark_each(cursor, |symbol| {
            // These two are global already, and say more.
            if binding != Binding::Global || !matches!(symbol.binding, Binding::Weak | Binding::Unique) {
                symbol.binding = binding;
            }
        })
    }

    /// `.set NAME, VALUE`. Unless `may_change`, the symbol must have no value yet.
    pub(super) fn set(&mut self, cursor: &mut Cursor<'_>, may_change: bool) -> Result {
        let origin = cursor.origin();
        let name = cursor.name()?;
        cursor.expect(b',')?;
        self.assign(&name, cursor, may_change, origin)
    }

    pub(super) fn assign(&mut self, name: &[u8], cursor: &mut Cursor<'_>, may_change: bool, origin: Origin) -> Result {
        if name == b"." {
            return self.advance(cursor);
        }
        let definition = match self.expression(cursor)? {
            Value::Number(number) => Definition::Number(number),
            Value::Symbolic(id) => Definition::Variable(ExpressionId(id)),
        };
        let symbol = self.symbols.named(name);
        if may_change {
            self.symbols.assign(symbol, definition, origin)
        } else {
            self.symbols.define(symbol, definition, origin)
        }
    }

    pub(super) fn symbol_type(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let id = self.symbol(cursor)?;
        cursor.eat(b',');
        let origin = cursor.origin();
        let symbol = &mut self.symbols.all[id];
        symbol.kind = match marked_word(cursor)? {
            b"function" | b"STT_FUNC" if symbol.kind == SymbolKind::Resolver => SymbolKind::Resolver,
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolKind::Object,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::Resolver,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Plain,
            b"gnu_unique_object" => {
                symbol.binding = Binding::Unique;
                SymbolKind::Object
            }
            other => return Err(origin.fault(format!("a symbol has no type {}", show(other)))),
        };
        Ok(())
    }

    pub(super) fn size(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let id = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let origin = cursor.origin();
        self.symbols.all[id].size = Some((self.tree(cursor)?, origin));
        Ok(())
    }

    /// `.comm NAME, SIZE, ALIGNMENT`. A local one is allocated here, and any other by the linker.
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>, is_local: bool) -> Result {
        /// Without an alignment, a symbol has that of its size, up to this.
        const WIDEST_ALIGNMENT: u64 = 16;
        let origin = cursor.origin();
        let id = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let size: u64 = self.number_within(cursor, 0..=MAX_ZEROS as i64)?;
        let natural = size.next_power_of_two().min(WIDEST_ALIGNMENT) as u32;
        let align = if cursor.eat(b',') { self.alignment(cursor, false)? } else { natural };
        let size_tree = self.expressions.of(Value::Number(size as i64));
        let symbol = &mut self.symbols.all[id];
        symbol.kind = SymbolKind::Object;
        symbol.size = Some((size_tree, origin));
        if !is_local && symbol.binding != Binding::Local {
            let definition = Definition::Common { size, align };
            return if symbol.definition == definition { Ok(()) } else { self.symbols.define(id, definition, origin) };
        }
        let zeros = self.usual_part(".bss", 0, origin);
        self.within(zeros, |pass| {
            pass.sections.align(pass.machine, Alignment { bytes: align, most: u32::MAX, fill: Some(0) }, origin)?;
            pass.symbols.define(id, Definition::Label(pass.sections.here()), origin)?;
            pass.sections.repeat(&[0], size, Contents::Data, origin)
        })
    }

    /// `.weakref ALIAS, SYMBOL`.
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let alias = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let target = self.symbol(cursor)?;
        if self.symbols.all[target].binding == Binding::Unstated {
            self.symbols.all[target].binding = Binding::WeakReference;
        }
        self.symbols.all[alias].is_temporary = true;
        let value = self.value_of(target);
        self.symbols.define(alias, Definition::Variable(self.expressions.of(value)), origin)
    }

    /// `.symver SYMBOL, NAME@VERSION`.
    pub(super) fn version(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let symbol = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let origin = cursor.origin();
        let name = cursor.take_while(|byte| is_in_name(byte) || byte == b'@');
        if !name.contains(&b'@') {
            return Err(origin.fault("expected a name with `@` and a version"));
        }
        let mut ahead = *cursor;
        let is_removed = ahead.eat(b',') && ahead.word() == b"remove";
        if is_removed {
            *cursor = ahead;
        }
        self.versions.push((symbol, name.to_vec(), is_removed || name.windows(3).any(|marks| marks == b"@@@")));
        Ok(())
    }
}
