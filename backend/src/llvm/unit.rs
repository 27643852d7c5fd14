//! Reads a module, but for the bodies of its functions.

use super::aliases;
use super::attributes::{CallAttributes, FunctionAttributes, ParamAttributes};
use super::bitcode::Bitcode;
use super::header::Header;
use super::inline;
use super::layout::DataLayout;
use super::lexer::{Lexer, unescape};
use super::module_flags::{self, ModuleFlags};
use super::outline::{Entity, Outline};
use super::parser::{Parser, Source};
use super::requests::Warnings;
use super::skeleton::Hole;
use super::special;
use crate::environment;
use crate::error::{Fault, Result, fail};
use crate::ir::module::{Definition, Global, GlobalId, Linkage, Module};
use crate::ir::names::Stem;
use crate::options::Options;
use crate::tables::{Tables, emulates_thread_locals};
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_isa::features::FeatureSet;
use tablesmith_mc::id::IdVec;

/// A module whose functions are not read yet.
pub(crate) struct Unit<'s> {
    pub(super) source: Source<'s>,
    pub module: Module<'s>,
    /// For each global of the text. Those that the reader makes up come after them.
    pub(super) callees: IdVec<GlobalId, Option<Box<Callee>>>,
    /// The functions to compile.
    pub bodies: Vec<Body>,
    pub flags: ModuleFlags,
    /// The features of a function that states none.
    pub usual_features: FeatureSet,
    /// Which of the target's conventions `fastcc` is, which LLVM gives to most internal functions.
    pub(super) fast_convention: Option<usize>,
    /// The function that each `"trap-func-name"` of a group names, by where that stands.
    pub(super) trap_functions: Vec<(u32, GlobalId)>,
    /// Where the first text stands that needs the assembler.
    pub first_assembly: Option<u32>,
    /// All but those about instructions.
    pub warnings: Vec<Fault>,
}

/// A function that is not read yet.
pub(crate) struct Body {
    pub id: GlobalId,
    /// From its `define` to the next entity.
    pub range: Range<u32>,
    /// Roughly its bytes as text. It defines no more names than that.
    pub size: usize,
    pub(super) hole: Option<Hole>,
    pub(super) attributes: FunctionAttributes,
}

/// An attribute that says that a function must not be called.
#[derive(Clone, Copy)]
pub(super) struct Ban {
    /// Where it stands.
    pub attribute: u32,
    /// Or else a call gets a warning.
    pub is_error: bool,
}

/// What a declaration adds to the calls of a function.
pub(super) struct Callee {
    pub attributes: CallAttributes,
    pub ban: Option<Ban>,
    /// The result first. Empty if none has attributes that matter.
    pub params: Vec<ParamAttributes>,
}

impl Callee {
    /// `None` if it adds nothing, as most do.
    fn of(header: &Header<'_>) -> Option<Box<Self>> {
        let all = std::iter::once(header.result_attributes).chain(header.params.iter().map(|param| param.attributes));
        let matters = all.clone().any(|param| param.affects_calls());
        let FunctionAttributes { error_if_called, warning_if_called, .. } = header.attributes;
        let ban = error_if_called
            .or(warning_if_called)
            .map(|attribute| Ban { attribute, is_error: error_if_called.is_some() });
        let attributes = header.attributes.of_call();
        let params = if matters { all.collect() } else { Vec::new() };
        let adds = matters || ban.is_some() || attributes != CallAttributes::default();
        adds.then(|| Box::new(Self { attributes, ban, params }))
    }
}

impl<'s> Unit<'s> {
    pub fn read(
        text: &'s [u8],
        outline: Outline<'s>,
        bitcode: Option<&'s Bitcode<'s>>,
        target: &'s Tables,
    ) -> Result<Self> {
        let layout = DataLayout::of_module(outline.data_layout, target)?;
        let triple = String::from_utf8_lossy(outline.triple.map_or(&[], |(triple, _)| triple));
        if let Some((front_end, (_, at))) = target.front_end_for(&triple).zip(outline.data_layout) {
            layout.compare(front_end, target, at)?;
        }
        let platform_units = target.kept_by_system(&triple).fold(0, |all, register| all | register.units);
        let mut source = Source { text, bitcode, target, outline, layout, attribute_groups: FxHashMap::default() };
        source.attribute_groups = Parser::new(&source).attribute_groups()?;

        let mut module =
            Module { source_name: source.outline.source_name.map(unescape), platform_units, ..Module::default() };
        let mut callees = IdVec::default();
        module.globals.reserve(source.outline.globals.len());
        let mut bodies = Vec::new();
        let mut parser = Parser::new(&source);
        for &entity in &source.outline.globals {
            let id = module.globals.next_id();
            let mut attributes = FunctionAttributes::default();
            let (global, callee) =
                read_global(&mut parser, entity, &mut attributes).map_err(|fault| match bitcode {
                    // Its types and its constants have no place of their own.
                    Some(_) => fault.moved_to(entity.start),
                    None => fault,
                })?;
            if matches!(global.definition, Definition::Function) {
                let range = entity.start..entity.end;
                let missing = entity.hole.map_or(0, Hole::missing) as usize;
                let size = range.len() + missing + bitcode.map_or(0, |bitcode| bitcode.text_size(id));
                bodies.push(Body { id, size, range, hole: entity.hole, attributes });
            }
            module.globals.add(global);
            callees.add(callee);
        }
        if emulates_thread_locals(&triple)
            && let Some(global) = module.globals.iter().find(|global| global.thread_local.is_some())
        {
            fail!(global.at, "`{triple}` has emulated thread-local variables, which are not supported");
        }
        module.assembly = inline::module_assembly(text, &source.outline.module_assembly)?;
        let first_assembly = module.assembly.first().map(|&(_, at)| at).or_else(|| {
            bodies.iter().find_map(|body| match bitcode {
                Some(bitcode) => bitcode.has_template(body.id).then_some(body.range.start),
                None if !source.outline.globals[body.id.0 as usize].has_strings => None,
                None => inline::first_template(&text[..body.range.end as usize], body.range.start),
            })
        });
        module.needs_assembler = first_assembly.is_some();
        module.choose_suffix();
        add_labels(&source.outline, &mut module)?;
        aliases::resolve(&mut module)?;
        resolve_associations(&mut module);
        let trap_functions = declare_trap_functions(&source, &mut module)?;
        special::apply_lists(&source.outline, &mut module, target);
        let mut warnings = parser.warnings;
        let flags = module_flags::read(&source, &mut module, &mut warnings)?;
        for body in &bodies {
            screen_definition(&source, &body.attributes, &mut warnings)?;
            if let Some([start, end]) = body.attributes.interrupt {
                special::add_vector(&mut module, body.id, &text[start as usize..end as usize], target);
            }
        }
        let usual_features = target.features;
        Ok(Self {
            source,
            module,
            callees,
            bodies,
            flags,
            usual_features,
            fast_convention: target.conventions.iter().position(|convention| convention.keyword == "fastcc"),
            trap_functions,
            first_assembly,
            warnings: warnings.faults,
        })
    }

    pub fn features_of(&self, body: &Body) -> FeatureSet {
        body.attributes.named_features(self.source.target.features, self.usual_features).or(self.flags.features)
    }

    /// Settles the features of the functions that state none, and so those of the module.
    pub fn choose_features(&mut self, options: &Options) -> Result<()> {
        self.usual_features = environment::chosen_features(self.source.target, options, self.usual_features)?;
        let of_functions = self.bodies.iter().map(|body| self.features_of(body)).reduce(FeatureSet::or);
        self.module.features = of_functions.unwrap_or(self.usual_features.or(self.flags.features));
        Ok(())
    }
}

/// Refuses a function whose attributes ask for what its code cannot have, or warns of it.
fn screen_definition(source: &Source<'_>, attributes: &FunctionAttributes, warnings: &mut Warnings) -> Result<()> {
    if let Some(unmet) = attributes.refused {
        return Err(unmet.refusal(Lexer::new(source.text, unmet.at), "functions"));
    }
    if let Some(unmet) = attributes.warned {
        unmet.warn(Lexer::new(source.text, unmet.at), warnings);
    }
    attributes.features.map_or(Ok(()), |features| features.screen(source.target, source.text, warnings))
}

/// Reads a variable, an alias or the header of a function, which must fill its entity. `attributes` gets a function's.
fn read_global<'s>(
    parser: &mut Parser<'s, '_>,
    entity: Entity,
    attributes: &mut FunctionAttributes,
) -> Result<(Global<'s>, Option<Box<Callee>>)> {
    parser.jump(entity.start);
    let mut callee = None;
    let mut global = if parser.lex.peek() == b'@' {
        parser.variable()?
    } else {
        let header = parser.header()?;
        if header.has_body && parser.lex.peek() == b'{' {
            parser.jump(entity.end);
        }
        callee = Callee::of(&header);
        *attributes = header.attributes;
        header.global
    };
    if parser.lex.at() != entity.end {
        return Err(parser.lex.expected("the end of this declaration"));
    }
    global.kept_group = global.comdat.take_if(|name| parser.source.outline.kept_comdats.contains(&**name));
    Ok((global, callee))
}

/// Adds a symbol for each block whose address is taken, with the id that the outline gave it.
fn add_labels(outline: &Outline<'_>, module: &mut Module<'_>) -> Result<()> {
    let mut labels: Vec<_> =
        outline.labels.iter().flat_map(|(&owner, all)| all.iter().map(move |label| (owner, label))).collect();
    labels.sort_by_key(|(_, label)| label.symbol);
    for (owner, label) in labels {
        if !matches!(module.globals[owner].definition, Definition::Function) {
            fail!(label.at, "`blockaddress` needs a function that this module defines");
        }
        let name = module.numbered(Stem::BLOCK, label.symbol.0).into();
        module.globals.add(Global {
            name,
            at: label.at,
            linkage: Linkage::Private,
            dso_local: true,
            definition: Definition::Label(owner),
            ..Global::default()
        });
    }
    Ok(())
}

/// Makes each `!associated` name what has a section in this module, or else nothing.
fn resolve_associations(module: &mut Module<'_>) {
    for id in module.globals.ids() {
        let Some(named) = module.globals[id].associated else { continue };
        let base = module.base(named);
        let is_placed = module.globals[base].is_defined() && module.globals[base].linkage != Linkage::Common;
        module.globals[id].associated = (is_placed && base != id).then_some(base);
    }
}

/// Finds the functions that stand for traps, and declares those that the text does not have.
fn declare_trap_functions(source: &Source<'_>, module: &mut Module<'_>) -> Result<Vec<(u32, GlobalId)>> {
    let mut places: Vec<_> = source.attribute_groups.values().filter_map(|group| group.trap_function).collect();
    places.sort_unstable();
    let mut functions = Vec::new();
    for at in places {
        let mut lex = Lexer::new(source.text, at);
        lex.string()?;
        lex.expect(b'=')?;
        let name = unescape(lex.string()?).into_owned();
        if name.contains(&0) {
            fail!(at, "the name of a symbol cannot be empty, or hold a zero byte");
        }
        let function = match module.globals.ids().find(|&id| module.globals[id].name == name) {
            Some(id) if !module.globals[id].is_function => fail!(at, "`trap-func-name` must name a function"),
            Some(id) => id,
            None => module.globals.add(Global { name: name.into(), at, is_function: true, ..Global::default() }),
        };
        functions.push((at, function));
    }
    Ok(functions)
}
