//! Reads the declarations of a module.

use base::{
    ArrayLength, Dialect, ExtensionSet, Language, Member, Origin, OriginId, OriginKind, Precision, Qualifiers, Span,
    Stage, Storage, StructId, StructType, Type, Version, limits,
};
use rustc_hash::FxHashMap;

use super::parse_body::BodyParser;
use super::print::lane_scalars;
use super::spelling::{ORIGIN_KINDS, lane_from_text, opaque_from_name, shape_from_name, unquoted};
use super::tokens::{Parsed, Tokens};
use super::{FORMAT_VERSION, fields};
use crate::{DefaultBlock, Module, Variable, VariableId};

/// Reads what [`super::print`] writes, and some shorter forms. The result may still fail [`crate::validate`].
/// An error starts with its line number.
pub fn parse(text: &str) -> Result<Module, String> {
    let (mut declarations, mut body) = (Declarations::new(), BodyParser::new());
    for (line, number) in text.lines().zip(1..) {
        let mut tokens = Tokens::new(line);
        let result = match declarations.line(&mut tokens) {
            Ok(false) => body.line(&declarations, &mut tokens, number),
            result => result.map(drop),
        };
        result.and_then(|()| tokens.end()).map_err(|message| format!("line {number}: {message}"))?;
    }
    if declarations.open_struct.is_some() {
        return Err(format!("line {}: a struct is not closed", text.lines().count()));
    }
    Ok(Module { body: body.finish()?, ..declarations.module })
}

/// What the labels behind one sigil stand for.
pub struct Labels<'t, T> {
    sigil: char,
    known: FxHashMap<&'t str, T>,
}

impl<'t, T: Copy> Labels<'t, T> {
    pub fn new(sigil: char) -> Self {
        Self { sigil, known: FxHashMap::default() }
    }

    /// Reads a label that is about to be declared.
    pub fn fresh(&self, tokens: &mut Tokens<'t>) -> Parsed<&'t str> {
        let is_fresh = |label: &&str| label.starts_with(self.sigil) && !self.known.contains_key(label);
        tokens.read(&format!("a new `{}` name", self.sigil), |label| Some(label).filter(is_fresh))
    }

    pub fn declare(&mut self, label: &'t str, item: T) {
        self.known.insert(label, item);
    }

    pub fn get(&self, label: &str) -> Option<T> {
        self.known.get(label).copied()
    }

    pub fn read(&self, tokens: &mut Tokens) -> Parsed<T> {
        tokens.read(&format!("a declared `{}` name", self.sigil), |label| self.get(label))
    }
}

pub struct Declarations<'t> {
    pub module: Module,
    pub variables: Labels<'t, VariableId>,
    pub origins: Labels<'t, OriginId>,
    structs: Labels<'t, StructId>,
    open_struct: Option<(&'t str, StructType)>,
}

impl<'t> Declarations<'t> {
    fn new() -> Self {
        let (stage, version, dialect) = (Stage::Fragment, Version::Es320, Dialect::Gles);
        let module = Module {
            language: Language { stage, version, dialect, extensions: ExtensionSet::NONE },
            layout: Default::default(),
            has_precise: false,
            types: Default::default(),
            variables: Default::default(),
            default_block: None,
            flattened: Vec::new(),
            origins: Default::default(),
            holds: Vec::new(),
            body: Default::default(),
        };
        Self {
            module,
            variables: Labels::new('@'),
            origins: Labels::new('#'),
            structs: Labels::new('$'),
            open_struct: None,
        }
    }

    /// Reads the line and gives `true`, unless it is an instruction.
    fn line(&mut self, line: &mut Tokens<'t>) -> Parsed<bool> {
        let mut tokens = *line;
        match tokens.next() {
            "" => {}
            word if self.open_struct.is_some() => self.struct_line(word, &mut tokens)?,
            "nir" => {
                let what = format!("format version {FORMAT_VERSION}");
                tokens.read(&what, |word| (word.parse() == Ok(FORMAT_VERSION)).then_some(()))?;
            }
            "shader" => {
                let mut fields = fields::of_language(&mut self.module.language);
                fields.extend(fields::of_stage_layout(&mut self.module.layout));
                fields.push(("precise", &mut self.module.has_precise));
                tokens.fields(fields);
            }
            "default_block" => {
                let block = self.module.default_block.insert(DefaultBlock { set: 0, binding: 0, size: 0 });
                tokens.fields(fields::of_default_block(block));
            }
            "struct" => {
                let (label, mut block) = (self.structs.fresh(&mut tokens)?, None);
                tokens.fields(vec![("", &mut block)]);
                tokens.expect("{")?;
                let name = unquoted(&label[1..])?.into();
                self.open_struct = Some((label, StructType { name, members: Vec::new(), block, span: Span::NONE }));
            }
            "flattened" => {
                let variable = self.variables.read(&mut tokens)?;
                self.module.flattened.push((variable, unquoted(tokens.next())?.into()));
            }
            "origin" => self.origin(&mut tokens)?,
            word => match Storage::from_name(word) {
                Some(storage) => self.variable(storage, &mut tokens)?,
                None => return Ok(false),
            },
        }
        *line = tokens;
        Ok(true)
    }

    fn struct_line(&mut self, first: &str, tokens: &mut Tokens) -> Parsed<()> {
        let Some((label, mut definition)) = self.open_struct.take() else { return Ok(()) };
        if first != "}" {
            let (ty, qualifiers) = self.type_and_qualifiers(tokens)?;
            definition.members.push(Member { name: unquoted(first)?.into(), ty, qualifiers, span: Span::NONE });
            self.open_struct = Some((label, definition));
        } else if definition.members.is_empty() {
            return Err("a struct needs a member".into());
        } else {
            self.structs.declare(label, self.module.types.add_struct(definition));
        }
        Ok(())
    }

    fn origin(&mut self, tokens: &mut Tokens<'t>) -> Parsed<()> {
        let label = self.origins.fresh(tokens)?;
        let precision = tokens.read("a precision", Precision::from_name)?;
        let kind = ORIGIN_KINDS.iter().find(|(_, word)| tokens.take(word)).map_or(OriginKind::Qualified, |kind| kind.0);
        let origin =
            Origin { name: unquoted(&label[1..])?.into(), span: Span::NONE, precision, kind, declaration: None };
        self.origins.declare(label, self.module.origins.add(origin));
        Ok(())
    }

    fn variable(&mut self, storage: Storage, tokens: &mut Tokens<'t>) -> Parsed<()> {
        let label = self.variables.fresh(tokens)?;
        let (ty, qualifiers) = self.type_and_qualifiers(tokens)?;
        let is_used = !tokens.take("unused");
        let initializer = if tokens.take("=") { Some(self.initializer(ty, tokens)?) } else { None };
        let name = unquoted(&label[1..])?.into();
        let variable = Variable { name, ty, storage, qualifiers, initializer, is_used, span: Span::NONE };
        self.variables.declare(label, self.module.variables.add(variable));
        Ok(())
    }

    fn initializer(&self, ty: Type, tokens: &mut Tokens) -> Parsed<Box<[u32]>> {
        let mut scalars = lane_scalars(&self.module.types, ty).into_iter();
        let lanes = tokens.list(|tokens| {
            let scalar = scalars.next().ok_or("the initialiser has too many values")?;
            tokens.read(&format!("a value of type {scalar}"), |text| lane_from_text(scalar, text))
        })?;
        scalars.next().map_or(Ok(lanes.into()), |_| Err("the initialiser has too few values".into()))
    }

    fn type_and_qualifiers(&mut self, tokens: &mut Tokens) -> Parsed<(Type, Qualifiers)> {
        tokens.expect(":")?;
        let mut ty = tokens.read("a type", |word| {
            let numeric = shape_from_name(word).map(Type::Numeric);
            numeric.or(self.structs.get(word).map(Type::Struct)).or_else(|| opaque_from_name(word))
        })?;
        let mut lengths = Vec::new();
        while tokens.take("[") {
            lengths.push(array_length(tokens, &mut self.module.types)?);
            tokens.expect("]")?;
        }
        let types = &mut self.module.types;
        ty = lengths.into_iter().rfold(ty, |element, length| types.array(element, length));
        if types.depth(ty) > limits::TYPE_DEPTH || types.scalar_count(ty) > limits::SCALARS_IN_A_TYPE {
            return Err("the type is too large".into());
        }
        let mut qualifiers = Qualifiers::default();
        tokens.fields(fields::of_qualifiers(&mut qualifiers));
        Ok((ty, qualifiers))
    }
}

fn array_length(tokens: &mut Tokens, types: &mut base::Types) -> Parsed<ArrayLength> {
    if tokens.peek() == "]" {
        return Ok(ArrayLength::Runtime);
    }
    if tokens.peek().starts_with('"') {
        return tokens.read("a formula for an array length", |word| {
            let formula: base::SizeFormula = unquoted(word).ok()?.parse().ok()?;
            let default = formula.value(|_| None).try_into().ok().filter(|&count| count > 0)?;
            Some(ArrayLength::Computed { formula: types.add_formula(formula), default })
        });
    }
    let count = tokens.read("an array length", |word| word.parse().ok().filter(|&count| count > 0))?;
    let mut id = None;
    tokens.fields(vec![("constant_id", &mut id)]);
    Ok(id.map_or(ArrayLength::Fixed(count), |constant_id| ArrayLength::Specialized { constant_id, default: count }))
}
