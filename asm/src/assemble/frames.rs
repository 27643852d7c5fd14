//! The directives that start with `.cfi_`.

use super::cursor::Cursor;
use super::fault::{Origin, Result, show};
use super::pass::{Pass, Procedure};
use super::symbols::ExpressionId;
use gimli::constants as dw;
use tablesmith_mc::leb128;
use tablesmith_mc::object::frames::pointer_format;
use tablesmith_mc::unwind::{Rule, data_factor};

/// No frame is larger, and sums of such offsets cannot overflow.
const MAX_OFFSET: i64 = 1 << 40;

/// An instruction of DWARF with unsigned operands.
fn instruction(code: gimli::DwCfa, operands: &[u64]) -> Vec<Rule> {
    let mut bytes = vec![code.0];
    operands.iter().for_each(|&operand| leb128::unsigned(&mut bytes, operand));
    bytes.into_iter().map(Rule::Byte).collect()
}

/// The same with one more, which is signed.
fn with_signed(mut rules: Vec<Rule>, operand: i64) -> Vec<Rule> {
    let mut bytes = Vec::new();
    leb128::signed(&mut bytes, operand);
    rules.extend(bytes.into_iter().map(Rule::Byte));
    rules
}

impl Pass<'_> {
    /// Carries out the directive whose name ends so.
    pub(super) fn frame_directive(&mut self, ending: &[u8], cursor: &mut Cursor<'_>, origin: Origin) -> Result {
        let open = self.procedures.pop_if(|procedure| procedure.end.is_none());
        match (ending, open) {
            (b"sections", open) => {
                self.procedures.extend(open);
                self.frame_sections = [false; 2];
                self.each(cursor, |pass, cursor| {
                    let origin = cursor.origin();
                    let name = cursor.word();
                    let index = [".eh_frame", ".debug_frame"].iter().position(|known| known.as_bytes() == name);
                    pass.frame_sections[index
                        .ok_or_else(|| origin.fault(format!("unwind data in {} is not supported", show(name))))?] =
                        true;
                    Ok(())
                })
            }
            (b"startproc", None) => {
                self.start_procedure(cursor, origin);
                Ok(())
            }
            (b"startproc", Some(_)) => Err(origin.fault("the procedure before this has no `.cfi_endproc`")),
            (_, None) => Err(origin.fault("this needs a `.cfi_startproc` before it")),
            (_, Some(mut procedure)) => {
                let here = self.sections.here();
                if here.part != procedure.start.part {
                    return Err(origin.fault("this is in another section than its `.cfi_startproc`"));
                }
                let rules = self.describe(ending, cursor, &mut procedure, origin)?;
                procedure.rules.extend(rules.into_iter().map(|rule| (here, rule)));
                self.procedures.push(procedure);
                Ok(())
            }
        }
    }

    fn start_procedure(&mut self, cursor: &mut Cursor<'_>, origin: Origin) {
        let at_entry = self.machine.language.at_entry;
        let is_simple = cursor.rest() == b"simple" && !cursor.word().is_empty();
        let pushed = if at_entry.is_pushed && !is_simple { self.machine.address_size.into() } else { 0 };
        self.procedures.push(Procedure {
            start: self.sections.here(),
            end: None,
            origin,
            rules: Vec::new(),
            personality: None,
            table: None,
            return_address: at_entry.return_address,
            is_signal: false,
            is_simple,
            letter: None,
            cfa_offsets: vec![pushed],
        });
    }

    /// The rules of a directive within a procedure, once all else that it says is noted.
    fn describe(
        &mut self,
        ending: &[u8],
        cursor: &mut Cursor<'_>,
        procedure: &mut Procedure,
        origin: Origin,
    ) -> Result<Vec<Rule>> {
        let factor = i64::from(data_factor(self.machine));
        let factored = |offset: i64| match offset % factor {
            0 => Ok(offset / factor),
            _ => Err(origin.fault(format!("this offset must be a multiple of {}", factor.abs()))),
        };
        let depth = procedure.cfa_offsets.len();
        let cfa_offset = &mut procedure.cfa_offsets[depth - 1];
        Ok(match ending {
            b"def_cfa" => {
                let (register, offset) = self.register_and_offset(cursor)?;
                factored(offset.min(0))?;
                *cfa_offset = offset;
                vec![Rule::CfaIs(register, offset)]
            }
            b"def_cfa_offset" | b"adjust_cfa_offset" => {
                let before = if ending == b"def_cfa_offset" { 0 } else { *cfa_offset };
                *cfa_offset = before.saturating_add(self.number_within(cursor, -MAX_OFFSET..=MAX_OFFSET)?);
                match u64::try_from(*cfa_offset) {
                    Ok(offset) => instruction(dw::DW_CFA_def_cfa_offset, &[offset]),
                    Err(_) => with_signed(instruction(dw::DW_CFA_def_cfa_offset_sf, &[]), factored(*cfa_offset)?),
                }
            }
            b"def_cfa_register" => instruction(dw::DW_CFA_def_cfa_register, &[self.register(cursor)?.into()]),
            b"offset" | b"rel_offset" => {
                let (register, offset) = self.register_and_offset(cursor)?;
                let offset = offset.saturating_sub(if ending == b"offset" { 0 } else { *cfa_offset });
                factored(offset)?;
                vec![Rule::Saved(register, offset)]
            }
            b"val_offset" => {
                let (register, offset) = self.register_and_offset(cursor)?;
                with_signed(instruction(dw::DW_CFA_val_offset_sf, &[register.into()]), factored(offset)?)
            }
            b"register" => {
                let saved = self.register(cursor)?;
                cursor.expect(b',')?;
                instruction(dw::DW_CFA_register, &[saved.into(), self.register(cursor)?.into()])
            }
            b"restore" => {
                self.rules_for_each(cursor, |pass, cursor| Ok(vec![Rule::Restored(pass.register(cursor)?)]))?
            }
            b"undefined" | b"same_value" => {
                let code = if ending == b"undefined" { dw::DW_CFA_undefined } else { dw::DW_CFA_same_value };
                self.rules_for_each(cursor, |pass, cursor| Ok(instruction(code, &[pass.register(cursor)?.into()])))?
            }
            b"escape" => {
                self.rules_for_each(cursor, |pass, cursor| Ok(vec![Rule::Byte(pass.late_number(cursor)? as u8)]))?
            }
            b"remember_state" => {
                procedure.cfa_offsets.extend_from_within(depth - 1..);
                instruction(dw::DW_CFA_remember_state, &[])
            }
            b"restore_state" => {
                if depth == 1 {
                    return Err(origin.fault("this needs a `.cfi_remember_state` before it"));
                }
                procedure.cfa_offsets.pop();
                instruction(dw::DW_CFA_restore_state, &[])
            }
            b"window_save" => instruction(dw::DW_CFA_GNU_window_save, &[]),
            _ => {
                self.note_of_procedure(ending, cursor, procedure, origin)?;
                Vec::new()
            }
        })
    }

    fn note_of_procedure(
        &mut self,
        ending: &[u8],
        cursor: &mut Cursor<'_>,
        procedure: &mut Procedure,
        origin: Origin,
    ) -> Result {
        match ending {
            b"endproc" => procedure.end = Some(self.sections.here()),
            b"personality" => procedure.personality = self.pointer(cursor)?,
            b"lsda" => procedure.table = self.pointer(cursor)?,
            b"signal_frame" => procedure.is_signal = true,
            b"return_column" => {
                procedure.return_address = self.register(cursor)?;
                if procedure.return_address > u8::MAX.into() {
                    return Err(origin.fault("the number of this register must fit in a byte"));
                }
            }
            _ => return Err(origin.fault(format!("there is no directive {}", show(&[b".cfi_", ending].concat())))),
        }
        Ok(())
    }

    fn rules_for_each(
        &mut self,
        cursor: &mut Cursor<'_>,
        item: impl Fn(&mut Self, &mut Cursor<'_>) -> Result<Vec<Rule>>,
    ) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        self.each(cursor, |pass, cursor| item(pass, cursor).map(|mut more| rules.append(&mut more)))?;
        Ok(rules)
    }

    /// DWARF's number for a register, which is given by that or by its name.
    fn register(&mut self, cursor: &mut Cursor<'_>) -> Result<u16> {
        let mut ahead = *cursor;
        let written = ahead.take_while(|byte| byte != b',').trim_ascii();
        let written = self.register_aliases.get(written).map_or(written, |register| register);
        let names = [written, written.strip_prefix(b"%").unwrap_or(written)];
        let number = names
            .into_iter()
            .flat_map(|name| self.registers.named(name))
            .find_map(|reg| self.machine.register(reg).dwarf);
        match number {
            Some(number) => {
                *cursor = ahead;
                Ok(number)
            }
            None => self
                .number_within(cursor, 0..=u16::MAX.into())
                .map_err(|fault| fault.help("a register is given by its name, or by DWARF's number for it")),
        }
    }

    fn register_and_offset(&mut self, cursor: &mut Cursor<'_>) -> Result<(u16, i64)> {
        let register = self.register(cursor)?;
        cursor.expect(b',')?;
        Ok((register, self.number_within(cursor, -MAX_OFFSET..=MAX_OFFSET)?))
    }

    /// An encoding and an address, unless the encoding says that there is none.
    fn pointer(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<(u8, ExpressionId)>> {
        let origin = cursor.origin();
        let encoding = self.number_within(cursor, 0..=u8::MAX.into())?;
        if encoding == dw::DW_EH_PE_omit.0 {
            return Ok(None);
        }
        pointer_format(self.machine, encoding)
            .ok_or_else(|| origin.fault("the target has no relocation for this encoding"))?;
        cursor.expect(b',')?;
        Ok(Some((encoding, self.tree(cursor)?)))
    }
}
