//! Changes the text wherever the old value and the wanted one differ.

use super::{
    layout,
    literal::{Pen, Style},
};
use crate::{
    Error, Limits, Result,
    game::{
        data::Data,
        source::{self, Definition, Member, Variables},
    },
    syntax::{
        Rewriter, SyntaxKind, Tree, preamble_length,
        views::{Field, Table},
    },
};
use std::ops::Range;

/// Fields are removed from the text that the first pass gives. So new fields can take after those
/// that are about to go, and the two never compete for a separator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Write,
    Remove,
}

/// The new text, and whether it has fields left to remove.
pub fn rewrite(
    tree: &Tree,
    old: &Data,
    wanted: &Data,
    pass: Pass,
    limits: &Limits,
) -> Result<(Vec<u8>, bool)> {
    let source = tree.source();
    let style = Style::of_file(tree);
    let pen = Pen::new(limits);
    if tree.statements().next().is_none() {
        let is_at_line_start =
            matches!(source[preamble_length(source, tree.dialect())..], [] | [.., b'\n' | b'\r']);
        let line_end = if is_at_line_start { b"" } else { style.newline };
        return Ok((
            [source, line_end, b"return ", &pen.text(wanted, style)?, style.newline].concat(),
            false,
        ));
    }
    let variables = &Variables::of(tree);
    let Some((root, table)) = variables.returned().and_then(|root| Some((root, root.constructor()?))) else {
        return Err(Error::refusal("the returned table is computed, not written out"));
    };
    let mut reconciler = Reconciler {
        tree,
        variables,
        old,
        wanted,
        pass,
        pen,
        may_have_aliases: !root.stores.is_empty(),
        rewriter: Rewriter::new(tree),
        cuts: Vec::new(),
        has_removals: false,
    };
    reconciler.table(table, root, (old, wanted), style)?;
    let Reconciler { mut rewriter, cuts, has_removals, .. } = reconciler;
    layout::cut_out(&mut rewriter, source, cuts);
    Ok((rewriter.finish().map_err(Error::refusal)?, has_removals))
}

struct Reconciler<'a> {
    tree: &'a Tree<'a>,
    variables: &'a Variables<'a>,
    /// The whole of both values.
    old: &'a Data,
    wanted: &'a Data,
    pass: Pass,
    pen: Pen,
    /// Only an assignment can make one part of the table another name for another.
    may_have_aliases: bool,
    rewriter: Rewriter<'a>,
    cuts: Vec<Range<usize>>,
    has_removals: bool,
}

impl<'a> Reconciler<'a> {
    /// `table` is the constructor of `definition`.
    fn table(
        &mut self,
        table: Table<'a>,
        definition: &Definition<'a>,
        (old, wanted): (&Data, &Data),
        style: Style<'a>,
    ) -> Result<()> {
        let fields: Vec<_> = table.fields().collect();
        let style = style.within(self.tree, table, &fields);
        let members = source::members(self.tree, &fields, &definition.stores);
        let mut is_removed = vec![false; fields.len()];
        for (key, Member { fields: positions, statements, definition }) in &members {
            let (old, wanted) = (old.get(key), wanted.get(key));
            if wanted.is_nil() && !old.is_nil() {
                self.has_removals = true;
                if self.pass == Pass::Remove {
                    positions.iter().for_each(|&position| is_removed[position] = true);
                    self.cuts.extend(statements.iter().cloned());
                }
            } else if let Some(definition) = definition {
                let style = style.in_place_of(self.tree, definition.first, definition.value);
                self.value(definition, (old, wanted), style)?;
            }
        }
        let is_defined = |key| members.get(key).is_some_and(|member: &Member| member.definition.is_some());
        let added: Vec<_> =
            wanted.pairs().filter(|&(key, new)| old.get(key) != new && !is_defined(key)).collect();
        if self.pass == Pass::Write && !added.is_empty() {
            layout::add_fields(&mut self.rewriter, self.tree, &self.pen, (table, &fields), &added, style)?;
        }
        self.remove(&fields, is_removed);
        Ok(())
    }

    fn value(
        &mut self,
        definition: &Definition<'a>,
        (old, wanted): (&Data, &Data),
        style: Style<'a>,
    ) -> Result<()> {
        let Definition { value, stores, .. } = definition;
        let are_tables = old.as_table().is_some() && wanted.as_table().is_some();
        // An unchanged value may still be, or hold, another name for a table that does change.
        if old == wanted && !self.may_have_aliases {
            return Ok(());
        } else if let Some(table) = self.variables.unshared_constructor(definition).filter(|_| are_tables) {
            return self.table(table, definition, (old, wanted), style);
        }
        let is_right = match self.variables.alias(*value) {
            Some(path) if stores.is_empty() && self.wanted.at(&path) == wanted => true,
            Some(path) => old == wanted && self.old.at(&path) == self.wanted.at(&path),
            None => old == wanted,
        };
        if is_right || self.pass == Pass::Remove {
            return Ok(());
        }
        let range = self.tree.range(*value);
        if are_tables
            && value.as_node().is_some_and(|node| node.tokens().any(|it| it.kind() == SyntaxKind::Comment))
        {
            let line = self.tree.line(range.start);
            return Err(Error::refusal(format_args!(
                "the table on line {line} is computed, and writing it out would lose comments"
            )));
        }
        let mut text = self.pen.text(wanted, style)?;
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
