//! From a value that a check dislikes back to the source that made it. Values carry no positions, so
//! this follows constructors in the tree, and stops at the last part that is written out there.

use crate::{
    Chunk, Dialect, Limits, sorting,
    syntax::{
        Element, LineIndex, Node, SyntaxKind, Tree, preamble_length,
        views::{self, Assignment, Local, Return, Table},
    },
    vm::{Unpacked, Value},
};
use memchr::memmem;
use std::{borrow::Cow, collections::HashMap, ops::Range};

/// A longer key is not looked for, so that no problem holds a copy of a huge string.
const MAX_KEY: usize = 512;
/// How many assignments to one global are searched for a row.
const MAX_ALTERNATIVES: usize = 16;

/// A key of a table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::game) enum Key {
    String(Cow<'static, [u8]>),
    Number(u64),
    Other,
}

impl Key {
    pub fn name(name: &'static str) -> Self {
        Self::String(name.as_bytes().into())
    }

    pub fn number(number: f64) -> Self {
        Self::Number(number.to_bits())
    }

    pub fn of(value: Value) -> Self {
        match value.unpack() {
            Unpacked::String(text) if text.bytes().len() <= MAX_KEY => {
                Self::String(text.bytes().to_vec().into())
            }
            Unpacked::Number(number) => Self::number(number),
            _ => Self::Other,
        }
    }

    /// The key of a field, if it is a name or a literal.
    pub(super) fn written(key: views::Key, tree: &Tree) -> Option<Self> {
        let number = || tree.number_value(key.element().as_token()?).map(Self::number);
        key.string(tree).map(|text| Self::String(text.into())).or_else(number)
    }
}

/// What a problem is about.
#[derive(Clone)]
pub(in crate::game) enum At {
    File,
    Line(u32),
    Bytes(Range<usize>),
    /// A global, then keys inside it.
    Global(Vec<Key>),
    /// Keys inside the returned table.
    Returned(Vec<Key>),
    /// Keys inside a row of `configuration_options`. A script may move its rows, so the name and the
    /// label confirm the number.
    Row {
        number: usize,
        name: Key,
        label: Key,
        inside: Vec<Key>,
    },
    /// The one string literal with this value.
    Literal(Key),
}

impl At {
    pub fn global(name: &'static str) -> Self {
        Self::Global(vec![Key::name(name)])
    }
}

#[derive(Default)]
pub(super) struct Place {
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub range: Option<Range<usize>>,
}

/// The place of each target. The source is parsed only if one of them needs that.
pub(super) fn places<'a>(
    targets: impl Iterator<Item = &'a At> + Clone,
    input: &[u8],
    limits: &Limits,
) -> Vec<Place> {
    let needs_tree = |at: &At| match at {
        At::File | At::Line(_) | At::Bytes(_) => false,
        At::Global(keys) => mentions(input, &keys[0]),
        _ => true,
    };
    let tree = (!Chunk::is_bytecode(input) && targets.clone().any(needs_tree))
        .then(|| Tree::parse_within(input, Dialect::Lua51, limits.memory).ok())
        .flatten();
    let mut locator = tree.as_ref().map(Locator::new);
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
    sorting::sort_by_key(&mut ordered, |&(offset, _)| offset);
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

fn mentions(source: &[u8], key: &Key) -> bool {
    matches!(key, Key::String(text) if memmem::find(source, text).is_some())
}

/// A name or a key, and the expression that is given to it.
#[derive(Clone, Copy)]
struct Binding<'t> {
    key: Element<'t>,
    value: Option<Element<'t>>,
}

struct Locator<'t> {
    tree: &'t Tree<'t>,
    /// Every assignment to each name, locals included.
    names: HashMap<&'t [u8], Vec<Binding<'t>>>,
    returned: Option<Return<'t>>,
    /// The fields of the constructors met so far, by where each starts.
    tables: HashMap<usize, HashMap<Key, Binding<'t>>>,
    /// Each string literal by its value; `None` for one that is there twice.
    literals: Option<HashMap<Key, Option<Element<'t>>>>,
}

impl<'t> Locator<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut names: HashMap<_, Vec<_>> = HashMap::new();
        let mut bind = |targets: &mut dyn Iterator<Item = Element<'t>>,
                        values: &mut dyn Iterator<Item = _>| {
            for (key, value) in targets.map(|key| (key, values.next())) {
                names.entry(tree.source_of(key)).or_default().push(Binding { key, value });
            }
        };
        for node in descendants(tree.root(), |node| node.kind() != SyntaxKind::Table) {
            if let Some(assignment) = Assignment::cast(node) {
                bind(&mut assignment.targets(), &mut assignment.values());
            } else if let Some(local) = Local::cast(node) {
                bind(&mut local.names().map(Element::from), &mut local.values());
            }
        }
        let returned = tree.statements().find_map(Return::cast);
        Self { tree, names, returned, tables: HashMap::new(), literals: None }
    }

    fn find(&mut self, at: &At) -> Option<Range<usize>> {
        let element = match at {
            At::Global(keys) => {
                let Key::String(name) = &keys[0] else { return None };
                self.descend(*self.names.get(&**name)?.last()?, &keys[1..])
            }
            At::Returned(keys) => {
                let statement = self.returned?;
                let key = statement.node().children().next()?;
                self.descend(Binding { key, value: statement.values().next() }, keys)
            }
            At::Row { number, name, label, inside } => match self.row(*number, name, label) {
                Some(row) => self.descend(row, inside),
                None => self.literal(name).or_else(|| self.literal(label))?,
            },
            At::Literal(value) => self.literal(value)?,
            At::File | At::Line(_) | At::Bytes(_) => return None,
        };
        Some(self.tree.range(element))
    }

    fn row(&mut self, number: usize, name: &Key, label: &Key) -> Option<Binding<'t>> {
        let lists = self.names.get(&b"configuration_options"[..])?;
        let lists: Vec<_> = lists.iter().take(MAX_ALTERNATIVES).copied().collect();
        let (tree, key) = (self.tree, Key::number(number as f64));
        let has = |row: &Binding, key| row.value.is_some_and(|value| mentions(tree.source_of(value), key));
        let rows = lists.into_iter().filter_map(|list| self.field(list, &key));
        rows.filter(|row| *name == Key::Other || has(row, name)).min_by_key(|row| !has(row, label))
    }

    fn descend(&mut self, mut binding: Binding<'t>, keys: &[Key]) -> Element<'t> {
        for key in keys {
            let Some(inner) = self.field(binding, key) else { break };
            binding = inner;
        }
        binding.key
    }

    fn field(&mut self, binding: Binding<'t>, key: &Key) -> Option<Binding<'t>> {
        let (tree, mut value) = (self.tree, binding.value?);
        if value.kind() == SyntaxKind::Name {
            let [only] = self.names.get(tree.source_of(value))?[..] else { return None };
            value = only.value?;
        }
        let table = Table::cast(value)?;
        let fields = self.tables.entry(tree.range(value).start).or_insert_with(|| {
            let mut position = 0.0;
            let keyed = table.fields().filter_map(|field| {
                let (key, element) = match field.key {
                    Some(key) => (Key::written(key, tree)?, key.element()),
                    None => {
                        position += 1.0;
                        (Key::number(position), field.value)
                    }
                };
                Some((key, Binding { key: element, value: Some(field.value) }))
            });
            keyed.collect()
        });
        fields.get(key).copied()
    }

    fn literal(&mut self, value: &Key) -> Option<Element<'t>> {
        let tree = self.tree;
        let literals = self.literals.get_or_insert_with(|| {
            let mut literals = HashMap::new();
            for child in descendants(tree.root(), |_| true).flat_map(Node::children) {
                if let Some(text) = child.as_token().and_then(|token| tree.string_value(token)) {
                    literals
                        .entry(Key::String(text.into()))
                        .and_modify(|it| *it = None)
                        .or_insert(Some(child));
                }
            }
            literals
        });
        *literals.get(value)?
    }
}

/// `root` and the nodes under it in order, without those that `is_wanted` refuses and their children.
pub(super) fn descendants<'t>(
    root: Node<'t>,
    is_wanted: impl Fn(Node) -> bool,
) -> impl Iterator<Item = Node<'t>> {
    let mut open = vec![root.children()];
    std::iter::once(root).chain(std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.find_map(|child| child.as_node().filter(|&node| is_wanted(node))) {
                Some(node) => {
                    open.push(node.children());
                    return Some(node);
                }
                None => _ = open.pop(),
            }
        }
    }))
}
