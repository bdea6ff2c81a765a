//! Changes the text wherever the old value and the wanted one differ.

use super::{
    data::{Data, Scalar},
    layout,
    literal::Style,
    places::{self, Places, Store},
    refusal,
};
use crate::{
    Result,
    syntax::{
        Element, Rewriter, SyntaxKind, Tree, preamble_length,
        views::{Field, Table},
    },
};
use indexmap::IndexMap;
use std::ops::Range;

/// Fields are removed from the text that the first pass gives. So new fields can take after those
/// that are about to go, and the two never compete for a separator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Write,
    Remove,
}

/// The new text, and whether it has fields left to remove.
pub fn rewrite(tree: &Tree, old: &Data, wanted: &Data, pass: Pass) -> Result<(Vec<u8>, bool)> {
    let (source, style) = (tree.source(), Style::of_file(tree));
    if tree.statements().next().is_none() {
        let is_at_line_start =
            matches!(source[preamble_length(source, tree.dialect())..], [] | [.., b'\n' | b'\r']);
        let line_end = if is_at_line_start { b"" } else { style.newline };
        return Ok(([source, line_end, b"return ", &style.value(wanted)?, style.newline].concat(), false));
    }
    let places =
        &Places::find(tree).ok_or_else(|| refusal("the returned table is computed, not written out"))?;
    let (rewriter, cuts) = (Rewriter::new(tree), Vec::new());
    let mut reconciler = Reconciler { tree, places, old, wanted, pass, rewriter, cuts, has_removals: false };
    reconciler.table(places.root, places.stores.iter().collect(), 0, (old, wanted), style)?;
    let Reconciler { mut rewriter, cuts, has_removals, .. } = reconciler;
    layout::cut_out(&mut rewriter, source, cuts);
    Ok((rewriter.finish().map_err(refusal)?, has_removals))
}

struct Reconciler<'a> {
    tree: &'a Tree<'a>,
    places: &'a Places<'a>,
    /// The whole of both values.
    old: &'a Data,
    wanted: &'a Data,
    pass: Pass,
    rewriter: Rewriter<'a>,
    cuts: Vec<Range<usize>>,
    has_removals: bool,
}

/// All the text about one key of a table.
#[derive(Default)]
struct Mentions<'a> {
    /// Positions among the constructor's fields. The last one wins.
    fields: Vec<usize>,
    /// The assignments to the key and to what is under it, in order.
    stores: Vec<&'a Store<'a>>,
}

impl<'a> Reconciler<'a> {
    /// `stores` are those under this table, which is `depth` keys from the root.
    fn table(
        &mut self,
        table: Table<'a>,
        stores: Vec<&'a Store<'a>>,
        depth: usize,
        (old, wanted): (&Data, &Data),
        style: Style<'a>,
    ) -> Result<()> {
        let fields: Vec<_> = table.fields().collect();
        let style = style.within(self.tree, table, &fields);
        let mut mentions = self.mentions(&fields, stores, depth);
        let mut is_removed = vec![false; fields.len()];
        let mut undefined: IndexMap<_, _> =
            wanted.pairs().filter(|&(key, new)| old.get(key) != new).collect();
        for (key, Mentions { fields: indexes, stores }) in &mut mentions {
            let (old, wanted) = (old.get(key), wanted.get(key));
            if wanted.is_nil() && !old.is_nil() {
                self.has_removals = true;
                if self.pass == Pass::Remove {
                    indexes.iter().for_each(|&index| is_removed[index] = true);
                    self.cuts.extend(stores.iter().map(|store| store.range.clone()));
                }
                continue;
            }
            let (first, value, stores) = match stores.iter().rposition(|store| store.path.len() == depth + 1)
            {
                Some(last) => (stores[last].statement.into(), stores[last].value, stores.split_off(last + 1)),
                None => match indexes.last() {
                    Some(&last) => (fields[last].first, fields[last].value, std::mem::take(stores)),
                    None => continue,
                },
            };
            if let Some(value) = undefined.get_mut(key) {
                *value = &Data::Nil;
            }
            self.value(value, stores, depth + 1, (old, wanted), style.in_place_of(self.tree, first, value))?;
        }
        let added: Vec<_> = undefined.into_iter().filter(|(_, value)| !value.is_nil()).collect();
        if self.pass == Pass::Write && !added.is_empty() {
            layout::add_fields(&mut self.rewriter, self.tree, (table, &fields), &added, style)?;
        }
        self.remove(&fields, is_removed);
        Ok(())
    }

    fn mentions(
        &self,
        fields: &[Field],
        stores: Vec<&'a Store<'a>>,
        depth: usize,
    ) -> IndexMap<Scalar, Mentions<'a>> {
        let mut mentions = IndexMap::<_, Mentions>::new();
        let keyed = fields
            .iter()
            .enumerate()
            .filter_map(|(at, field)| Some((places::key(self.tree, field.key?)?, at)));
        // Lua stores positional items last, so they beat a `[1] =` on either side of them.
        let positional =
            (1..).map(Scalar::index).zip((0..fields.len()).filter(|&at| fields[at].key.is_none()));
        for (key, at) in keyed.chain(positional) {
            mentions.entry(key).or_default().fields.push(at);
        }
        for store in stores {
            mentions.entry(store.path[depth].clone()).or_default().stores.push(store);
        }
        mentions
    }

    fn value(
        &mut self,
        value: Element<'a>,
        stores: Vec<&'a Store<'a>>,
        depth: usize,
        (old, wanted): (&Data, &Data),
        style: Style<'a>,
    ) -> Result<()> {
        let are_tables = old.as_table().is_some() && wanted.as_table().is_some();
        // An unchanged value may still be, or hold, another name for a table that does change.
        if old == wanted && self.places.stores.is_empty() {
            return Ok(());
        } else if let Some(table) = self.places.constructor(value).filter(|_| are_tables) {
            return self.table(table, stores, depth, (old, wanted), style);
        }
        let is_right = match self.places.alias(value) {
            Some(path) if stores.is_empty() && self.wanted.at(&path) == wanted => true,
            Some(path) => old == wanted && self.old.at(&path) == self.wanted.at(&path),
            None => old == wanted,
        };
        if is_right || self.pass == Pass::Remove {
            return Ok(());
        }
        let range = self.tree.range(value);
        if are_tables
            && value.as_node().is_some_and(|node| node.tokens().any(|it| it.kind() == SyntaxKind::Comment))
        {
            let line = self.tree.line(range.start);
            return Err(refusal(format!(
                "the table on line {line} is computed, and writing it out would lose comments"
            )));
        }
        let mut text = style.value(wanted)?;
        if self.tree.source().get(range.end).is_some_and(|&next| next.is_ascii_alphabetic() || next == b'_') {
            text.push(b' ');
        }
        self.rewriter.splice(range, text);
        self.cuts.extend(stores.iter().map(|store| store.range.clone()));
        Ok(())
    }

    fn remove(&mut self, fields: &[Field<'a>], mut is_removed: Vec<bool>) {
        // Cutting an item out would renumber those after it.
        let mut is_followed = false;
        for (field, is_removed) in fields.iter().zip(&mut is_removed).rev().filter(|(it, _)| it.key.is_none())
        {
            if is_followed && std::mem::take(is_removed) {
                self.rewriter.replace(field.value, "nil");
            }
            is_followed |= !*is_removed;
        }
        if is_removed.contains(&true) {
            layout::field_cuts(self.tree, fields, &is_removed, &mut self.cuts);
        }
    }
}
