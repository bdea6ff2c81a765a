//! The text that builds a value: an expression, and later assignments to what is under it.

use super::literals::{key, name, unwrapped};
use crate::{
    game::data::Scalar,
    syntax::{
        Element, Node, SyntaxKind, Tree,
        views::{Assignment, Field, Local, Return, Suffix, Suffixed, Table},
    },
};
use indexmap::IndexMap;
use smallvec::SmallVec;
use std::{cell::OnceCell, collections::HashMap, ops::Range, rc::Rc};

#[derive(Clone)]
pub struct Definition<'t> {
    /// What its field or statement starts with.
    pub first: Element<'t>,
    /// What stands for it in a message: the key, the target, or else the value.
    pub name: Element<'t>,
    pub value: Element<'t>,
    pub stores: Vec<Store<'t>>,
}

/// A top-level `t.a[1] = value`.
#[derive(Clone)]
pub struct Store<'t> {
    path: Rc<[Scalar]>,
    /// How many keys of the path lead to the definition that holds this.
    depth: usize,
    target: Element<'t>,
    value: Element<'t>,
    /// The statement with its semicolon.
    pub range: Range<usize>,
}

/// All the text about one key of a table.
#[derive(Default)]
pub struct Member<'t> {
    /// Positions among the constructor's fields.
    pub fields: SmallVec<[usize; 1]>,
    /// The statements that assign to the key or to what is under it.
    pub statements: Vec<Range<usize>>,
    /// The one that counts.
    pub definition: Option<Definition<'t>>,
}

pub type Members<'t> = IndexMap<Scalar, Member<'t>, foldhash::fast::RandomState>;

impl<'t> Definition<'t> {
    fn new(first: Element<'t>, name: Element<'t>, value: Element<'t>) -> Self {
        Self { first, name, value, stores: Vec::new() }
    }

    pub fn constructor(&self) -> Option<Table<'t>> {
        Table::cast(unwrapped(self.value))
    }
}

/// The members of a table that has these fields in its constructor, and these stores after it.
pub fn members<'t>(tree: &Tree, fields: &[Field<'t>], stores: &[Store<'t>]) -> Members<'t> {
    let mut members = Members::with_capacity_and_hasher(fields.len(), Default::default());
    let keyed = fields.iter().enumerate().filter_map(|(at, field)| Some((key(tree, field.key?)?, at)));
    // Lua stores positional items last, so they beat a `[1] =` on either side of them.
    let positional = (1..).map(Scalar::index).zip((0..fields.len()).filter(|&at| fields[at].key.is_none()));
    for (key, at) in keyed.chain(positional) {
        let Field { first, key: written, value, .. } = fields[at];
        let member = members.entry(key).or_default();
        member.fields.push(at);
        member.definition = Some(Definition::new(first, written.map_or(value, |key| key.element()), value));
    }
    for store in stores {
        let member = members.entry(store.path[store.depth].clone()).or_default();
        member.statements.push(store.range.clone());
        if store.depth + 1 == store.path.len() {
            member.definition = Some(Definition::new(store.target, store.target, store.value));
        } else if let Some(definition) = &mut member.definition {
            definition.stores.push(Store { depth: store.depth + 1, ..store.clone() });
        }
    }
    members
}

/// What a file assigns to each name, locals included, and what it returns.
pub struct Variables<'t> {
    pub tree: &'t Tree<'t>,
    by_name: HashMap<&'t str, Variable<'t>, foldhash::fast::RandomState>,
    /// The first value of the `return`.
    returned: Option<Definition<'t>>,
    uses: OnceCell<HashMap<&'t str, usize>>,
}

#[derive(Default)]
struct Variable<'t> {
    assignments: Vec<Definition<'t>>,
    /// The last of them at the top level of the file.
    latest: Option<usize>,
}

impl<'t> Variables<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Self {
        let mut variables = Self { tree, by_name: HashMap::default(), returned: None, uses: OnceCell::new() };
        for (statement, range) in top_level_statements(tree) {
            variables.add(statement, Some(range));
            if let Some(value) = Return::cast(statement).and_then(|statement| statement.values().next()) {
                let keyword = statement.children().next().unwrap_or(value);
                variables.returned = Some(Definition::new(keyword, keyword, value));
            }
        }
        variables
    }

    /// Notes the assignments in `node`. Only a statement at the top level comes with its range.
    fn add(&mut self, node: Node<'t>, range: Option<Range<usize>>) {
        let pairs: SmallVec<[_; 2]> = match (Local::cast(node), Assignment::cast(node)) {
            (Some(local), _) => local.names().map(Element::Token).zip(local.values()).collect(),
            (_, Some(assignment)) => assignment.targets().zip(assignment.values()).collect(),
            _ => SmallVec::new(),
        };
        for &(target, value) in &pairs {
            if let Some(name) = name(target) {
                let variable = self.by_name.entry(name).or_default();
                variable.latest = range.as_ref().map(|_| variable.assignments.len()).or(variable.latest);
                variable.assignments.push(Definition::new(node.into(), target, value));
            } else if let (Some(range), 1) = (&range, pairs.len())
                && let Some((base, path)) = self.path(target)
                && let Some(Variable { assignments, latest: Some(latest) }) = self.by_name.get_mut(base)
            {
                let store = Store { path: path.into(), depth: 0, target, value, range: range.clone() };
                assignments[*latest].stores.push(store);
            }
        }
        // The parser bounds how deeply this recurses.
        let inner = node.children().filter_map(Element::as_node);
        inner.filter(|inner| inner.kind() != SyntaxKind::Table).for_each(|inner| self.add(inner, None));
    }

    /// The variable and the keys of `t.a[1]`.
    fn path(&self, element: Element<'t>) -> Option<(&'t str, Vec<Scalar>)> {
        let suffixed = Suffixed::cast(element)?;
        let step = |suffix| if let Suffix::Index(index) = suffix { key(self.tree, index) } else { None };
        let path: Vec<_> = suffixed.suffixes().map(step).collect::<Option<_>>()?;
        Some((name(suffixed.base()?)?, path)).filter(|(_, path)| !path.is_empty())
    }

    pub fn assignments(&self, name: &str) -> &[Definition<'t>] {
        self.by_name.get(name).map_or(&[], |variable| &variable.assignments)
    }

    /// The definition of the variable that `value` names, if it has just one.
    pub fn only_assignment(&self, value: Element) -> Option<&Definition<'t>> {
        if let [only] = self.assignments(name(unwrapped(value))?) { Some(only) } else { None }
    }

    pub fn return_keyword(&self) -> Option<Element<'t>> {
        self.tree.statements().find_map(Return::cast)?.node().children().next()
    }

    fn returned_variable(&self) -> Option<&'t str> {
        name(unwrapped(self.returned.as_ref()?.value))
    }

    /// What builds the returned value.
    pub fn returned(&self) -> Option<&Definition<'t>> {
        let variable = self.returned_variable().and_then(|name| self.by_name.get(name));
        variable.and_then(|variable| variable.assignments.get(variable.latest?)).or(self.returned.as_ref())
    }

    /// The constructor that builds a value and nothing else, so that changing it changes nothing else.
    pub fn unshared_constructor(&self, definition: &Definition<'t>) -> Option<Table<'t>> {
        definition.constructor().or_else(|| {
            let constructor = self.only_assignment(definition.value)?.constructor()?;
            let uses = self.uses.get_or_init(|| {
                let mut uses = HashMap::new();
                let names = self.tree.root().tokens().filter_map(|token| name(token.into()));
                names.for_each(|name| *uses.entry(name).or_default() += 1);
                uses
            });
            (uses[name(unwrapped(definition.value))?] == 2).then_some(constructor)
        })
    }

    /// The keys that lead to `value`, if it is another part of the returned table.
    pub fn alias(&self, value: Element<'t>) -> Option<Vec<Scalar>> {
        self.path(value).filter(|(base, _)| Some(*base) == self.returned_variable()).map(|(_, path)| path)
    }
}

/// Each with its range, which takes in its semicolon.
pub fn top_level_statements<'t>(tree: &'t Tree) -> impl Iterator<Item = (Node<'t>, Range<usize>)> {
    let block = tree.root().children().find_map(Element::as_node);
    let mut children = block.into_iter().flat_map(Node::significant_children).peekable();
    std::iter::from_fn(move || {
        let statement = children.find_map(Element::as_node)?;
        let last = children.next_if(|next| next.kind() == SyntaxKind::Semicolon).unwrap_or(statement.into());
        Some((statement, tree.range(statement).start..tree.range(last).end))
    })
}
