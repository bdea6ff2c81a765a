//! Where in the source the subject of a problem is.

use super::{
    definitions::{Definition, Members, Variables, members},
    literals::constant,
};
use crate::{
    Chunk, Dialect, Limits,
    game::data::{Scalar, Value},
    syntax::{Element, LineIndex, Tree, preamble_length, views::Table},
};
use memchr::memmem;
use std::{collections::HashMap, ops::Range, rc::Rc};

/// A longer key is not looked for, so that no problem holds a copy of a huge string.
const MAX_KEY: usize = 512;
/// How many assignments to one global are searched for a row, and how much of the row for its name.
const MAX_ALTERNATIVES: usize = 16;
const MAX_ROW: usize = 16 << 10;

/// What a problem is about.
#[derive(Clone)]
pub enum At {
    File,
    Line(u32),
    Bytes(Range<usize>),
    /// A global, then keys inside it.
    Global(&'static str, Vec<Scalar>),
    /// Keys inside the returned table.
    Returned(Vec<Scalar>),
    /// Keys inside a row of the list in a global. A script may move its rows, so the name and the label
    /// confirm the row's key.
    Row {
        list: &'static str,
        key: Scalar,
        name: Scalar,
        label: Scalar,
        inside: Vec<Scalar>,
    },
    /// The one string or numeral with this value.
    Literal(Scalar),
}

impl At {
    pub const RETURN: Self = Self::Returned(Vec::new());

    pub fn global(name: &'static str) -> Self {
        Self::Global(name, Vec::new())
    }

    /// The value as a key to look for.
    pub fn key<'a>(value: impl Value<'a>) -> Scalar {
        let is_short = value.bytes().is_none_or(|bytes| bytes.len() <= MAX_KEY);
        is_short.then(|| Scalar::of(value)).flatten().unwrap_or(Scalar::Opaque(0))
    }
}

#[derive(Default)]
pub struct Place {
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub range: Option<Range<usize>>,
}

/// The place of each target. The source is parsed only if one of them needs that.
pub fn places<'a>(
    targets: impl Iterator<Item = &'a At> + Clone,
    input: &[u8],
    limits: &Limits,
) -> Vec<Place> {
    let needs_tree = |at: &At| match at {
        At::File | At::Line(_) | At::Bytes(_) => false,
        At::Global(name, _) => memmem::find(input, name.as_bytes()).is_some(),
        At::Returned(_) | At::Row { .. } | At::Literal(_) => true,
    };
    let tree = (!Chunk::is_bytecode(input) && targets.clone().any(needs_tree))
        .then(|| Tree::parse_within(input, Dialect::Lua51, limits.memory).ok())
        .flatten();
    let variables = tree.as_ref().map(Variables::of);
    let mut locator =
        variables.as_ref().map(|variables| Locator { variables, tables: HashMap::new(), literals: None });
    let mut places: Vec<_> = targets
        .map(|at| match at {
            At::Line(line) => Place { line: Some(*line), ..Place::default() },
            At::Bytes(range) => {
                Place { range: input.get(range.clone()).map(|_| range.clone()), ..Place::default() }
            }
            _ => Place { range: locator.as_mut().and_then(|locator| locator.find(at)), ..Place::default() },
        })
        .collect();
    count_lines(&mut places, input);
    places
}

/// Goes through the places in order, since a whole file may be one line with thousands of them.
fn count_lines(places: &mut [Place], source: &[u8]) {
    let mut ordered: Vec<_> =
        places.iter_mut().filter_map(|it| Some((it.range.as_ref()?.start, it))).collect();
    if ordered.is_empty() {
        return;
    }
    ordered.sort_by_key(|&(offset, _)| offset);
    let lines = LineIndex::new(&source[..ordered[ordered.len() - 1].0]);
    let (mut counted, mut column) = (preamble_length(source, Dialect::Lua51), 1);
    for (offset, place) in ordered {
        let line = lines.line(offset);
        if let Some(start) = lines.start(line).filter(|&start| start > counted) {
            (counted, column) = (start, 1);
        }
        let chunks = source.get(counted..offset).unwrap_or_default().utf8_chunks();
        column += chunks.map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum::<usize>();
        counted = counted.max(offset);
        (place.line, place.column) = (Some(line), Some(column as u32));
    }
}

struct Locator<'v, 't> {
    variables: &'v Variables<'t>,
    /// The members of the tables met so far, by where each starts.
    tables: HashMap<usize, Rc<Members<'t>>>,
    /// Each string and numeral by its value; `None` for one that is there twice.
    literals: Option<HashMap<Scalar, Option<Element<'t>>>>,
}

impl<'t> Locator<'_, 't> {
    fn find(&mut self, at: &At) -> Option<Range<usize>> {
        let variables = self.variables;
        let element = match at {
            At::Global(name, keys) => self.descend(variables.assignments(name).last()?, keys),
            At::Returned(keys) if keys.is_empty() => variables.return_keyword()?,
            At::Returned(keys) => self.descend(variables.returned()?, keys),
            At::Row { list, key, name, label, inside } => match self.row(list, key, name, label) {
                Some(rows) => self.descend(rows.get(key)?.definition.as_ref()?, inside),
                None => self.literal(name).or_else(|| self.literal(label))?,
            },
            At::Literal(value) => self.literal(value)?,
            At::File | At::Line(_) | At::Bytes(_) => return None,
        };
        Some(variables.tree.range(element))
    }

    /// Of the lists that are assigned to `list`, the one that has such a row.
    fn row(&mut self, list: &str, key: &Scalar, name: &Scalar, label: &Scalar) -> Option<Rc<Members<'t>>> {
        let variables = self.variables;
        let mentions = |rows: &Members, text: &Scalar| {
            let row = variables.tree.source_of(rows.get(key)?.definition.as_ref()?.value);
            Some(text.bytes().is_none_or(|text| memmem::find(&row[..row.len().min(MAX_ROW)], text).is_some()))
        };
        let lists = variables.assignments(list).iter().take(MAX_ALTERNATIVES).map(|list| self.members(list));
        lists
            .filter(|rows| mentions(rows, name) == Some(true))
            .min_by_key(|rows| mentions(rows, label) != Some(true))
    }

    fn descend(&mut self, definition: &Definition<'t>, keys: &[Scalar]) -> Element<'t> {
        let Some((key, rest)) = keys.split_first() else { return definition.name };
        match self.members(definition).get(key).and_then(|member| member.definition.as_ref()) {
            Some(inner) => self.descend(inner, rest),
            None => definition.name,
        }
    }

    fn members(&mut self, definition: &Definition<'t>) -> Rc<Members<'t>> {
        let tree = self.variables.tree;
        let variable =
            self.variables.only_assignment(definition.value).filter(|_| definition.stores.is_empty());
        let definition = variable.unwrap_or(definition);
        let members = self.tables.entry(tree.range(definition.value).start).or_insert_with(|| {
            let fields: Vec<_> = definition.constructor().into_iter().flat_map(Table::fields).collect();
            members(tree, &fields, &definition.stores).into()
        });
        members.clone()
    }

    fn literal(&mut self, value: &Scalar) -> Option<Element<'t>> {
        value.is_text().then_some(())?;
        let tree = self.variables.tree;
        let literals = self.literals.get_or_insert_with(|| {
            let mut literals = HashMap::new();
            for token in tree.root().tokens() {
                if let Some(value) = constant(tree, token.into()) {
                    literals.entry(value).and_modify(|it| *it = None).or_insert(Some(token.into()));
                }
            }
            literals
        });
        *literals.get(value)?
    }
}
