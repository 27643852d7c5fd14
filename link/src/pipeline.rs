//! The passes of a link, in order.

use crate::elf::{SHF_EXECINSTR, STB_GLOBAL};
use crate::error::{Error, Result};
use crate::frames::Frames;
use crate::layout::{Demands, Layout, lay_out};
use crate::options::{Format, Linked, Options, Strip};
use crate::program::Program;
use crate::relocate::Relocator;
use crate::rules::Rules;
use crate::script::parse::number;
use crate::script::syntax::Script;
use crate::tables::Tables;
use crate::write::{executable, image, map, raw};
use crate::{code, collect, files, plan, properties, provide, resolve, select};
use tablesmith_isa::machine::Machine;

const USUAL_ENTRY: &str = "_start";

/// Links for whichever of the machines the objects are for.
pub fn link(machines: &[&'static Machine<'static>], options: &Options) -> std::result::Result<Linked, Error> {
    let (files, mut script) = files::gather(options)?;
    let machine = resolve::choose_machine(machines, &files)?;
    let indexes_frames = options.eh_frame_hdr || !script.has_sections;
    if !script.has_sections {
        files::add_default_layout(&mut script, options.image_base.unwrap_or(machine.language.linking.image_base))?;
    }
    let script = &script;
    let format = options.format.or(script.format).unwrap_or(Format::Elf);
    let entry = options.entry.as_deref().or(script.entry.as_ref().map(|name| &name.text[..])).unwrap_or(USUAL_ENTRY);
    let rules = Rules::of(machine);

    let mut program = Program::new(machine);
    for name in rules.names() {
        program.global(name.as_bytes(), STB_GLOBAL);
    }
    let named = resolve::resolve(&mut program, &files, script, options, entry)?;
    code::prepare(&mut program, &rules)?;
    let mut frames = Frames::read(&mut program, indexes_frames)?;
    let mut tables = Tables::new(&mut program);
    let selected = select::select(&mut program, script);
    if options.gc_sections {
        collect::collect(&mut program, &frames, &named.roots);
    }
    collect::drop_descriptions_of_dead(&mut program);
    frames.drop_dead(&mut program);
    let provided = provide::provide(&mut program);
    tables.fill(&mut program, &rules)?;
    properties::merge(&mut program);

    let plan = plan::plan(&mut program, script, selected)?;
    let demands = Demands { script, named: &named, provided: &provided, section_starts: &options.section_starts };
    let mut layout = lay_out(&mut program, plan, demands)?;
    frames.write_index(&mut program)?;
    let entry = entry_address(&mut program, &layout, script, options, entry, format)?;

    let size = image::place_in_file(&program, &mut layout)?;
    let relocator = Relocator::new(&program, &rules, &tables, &layout.segments);
    let image = image::image(&program, &layout, &relocator, size)?;
    let bytes = match format {
        Format::Elf => executable::executable(&program, &layout, image, entry, options.strip != Strip::All),
        Format::Binary => raw::binary(&program, &layout, &image)?,
        Format::IntelHex => raw::intel_hex(&layout, &image, entry)?,
    };
    let map = if options.map { map::map(&program, &layout, script, &named) } else { String::new() };
    Ok(Linked { bytes, format, map, warnings: program.warnings })
}

/// A program that names no entry, and has no `_start`, starts with its code.
fn entry_address(
    program: &mut Program<'_>,
    layout: &Layout<'_>,
    script: &Script,
    options: &Options,
    entry: &str,
    format: Format,
) -> Result<u64> {
    if let Some(address) = program.find(entry).and_then(|id| program.address(id)).or_else(|| number(entry)) {
        return Ok(address);
    }
    let cause = format!("the entry `{entry}` is not defined");
    match (&options.entry, &script.entry) {
        (Some(_), _) => return Err(Error::new(cause)),
        (None, Some(name)) => return Err(script.fault(name.at, cause)),
        (None, None) => {}
    }
    let code = layout.outputs.iter().find(|output| output.has_image() && output.has(SHF_EXECINSTR));
    let address = code.map_or(0, |output| output.extent.address);
    if format == Format::Elf {
        program.warnings.push(format!("warning: {cause}, so the program starts at {address:#x}"));
    }
    Ok(address)
}
