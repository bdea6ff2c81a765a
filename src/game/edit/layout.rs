//! Follows the layout of the old text: its style, and where fields are added and cut out.

use super::literal::{self, Pen, Spread, Style, space};
use crate::{
    Result,
    game::data::{self, Data, Scalar},
    lines::line_ending_length,
    syntax::{
        Element, Rewriter, SyntaxKind, Token, Tree,
        views::{Field, Key, Table},
    },
};
use std::ops::Range;

fn is_blank(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn blanks_before(source: &[u8], offset: usize) -> usize {
    offset - source[..offset].iter().rev().take_while(is_blank).count()
}

fn blanks_after(source: &[u8], offset: usize) -> usize {
    offset + source[offset..].iter().take_while(is_blank).count()
}

/// The indentation before `offset`, if nothing else is before it on its line.
fn indent_at(source: &[u8], offset: usize) -> Option<&[u8]> {
    let start = blanks_before(source, offset);
    matches!(source[..start], [] | [0xEF, 0xBB, 0xBF] | [.., b'\n' | b'\r']).then(|| &source[start..offset])
}

fn indent_of<'a>(tree: &Tree<'a>, element: Element) -> Option<&'a [u8]> {
    indent_at(tree.source(), tree.range(element).start)
}

fn quote_of(element: Element) -> Option<u8> {
    element.as_token()?.text().bytes().next().filter(|byte| matches!(byte, b'"' | b'\''))
}

fn is_spread(tree: &Tree, table: Table) -> bool {
    table.fields().next().is_some_and(|field| indent_of(tree, field.first).is_some())
}

impl<'a> Style<'a> {
    /// The habits of the whole file, for what the table being changed does not show.
    pub fn of_file(tree: &Tree<'a>) -> Self {
        let source = tree.source();
        let first_break = source.iter().position(is_line_break).map(|start| &source[start..]);
        let mut style = Self {
            newline: first_break.map_or(b"\n", |rest| &rest[..line_ending_length(rest)]),
            quote: tree.root().tokens().find_map(|token| quote_of(token.into())).unwrap_or(b'"'),
            ..Self::PLAIN
        };
        let mut tables = tree.root().nodes().filter_map(Table::cast);
        if let Some(table) = tables.find(|&table| table.fields().next().is_some() && !is_spread(tree, table))
        {
            style.learn_spacing(tree, table, &table.fields().collect::<Vec<_>>());
        }
        style
    }

    /// The style for new fields of `table`, which is itself written in this style.
    pub fn within(mut self, tree: &Tree<'a>, table: Table, fields: &[Field]) -> Self {
        let Some(last) = fields.last() else { return self };
        self.learn_spacing(tree, table, fields);
        let latest_first = || fields.iter().rev();
        let quote =
            latest_first().find_map(|field| quote_of(field.value).or_else(|| quote_of(field.key?.element())));
        self.quote = quote.unwrap_or(self.quote);
        let separator = latest_first().find_map(|field| field.separator);
        self.separator = separator.map_or(self.separator, |token| token.text().as_bytes()[0]);
        let mut keys = latest_first().filter_map(|field| field.key);
        if let Some(key) = keys.find(|key| key.string(tree).is_some_and(|name| literal::is_name(&name))) {
            self.brackets_names = matches!(key, Key::Expression(_));
        }
        self.spread = Spread::Never;
        if let Some(indent) = latest_first().find_map(|field| indent_of(tree, field.first)) {
            let step = indent.strip_prefix(self.indent).filter(|step| !step.is_empty());
            (self.indent, self.indent_step) = (indent, step.unwrap_or(self.indent_step));
            self.has_trailing_separator = last.separator.is_some();
            let model = latest_first().find_map(|field| Table::cast(field.value));
            self.spread =
                if model.is_some_and(|it| is_spread(tree, it)) { Spread::Outermost } else { Spread::IfLong };
        }
        self
    }

    fn learn_spacing(&mut self, tree: &Tree, table: Table, fields: &[Field]) {
        let is_space_at = |offset: usize| tree.source().get(offset).is_some_and(u8::is_ascii_whitespace);
        if let Some(equal) = fields.iter().rev().find_map(|field| field.equal) {
            let range = tree.range(equal);
            self.space_around_equal = (is_space_at(range.start - 1), is_space_at(range.end));
        }
        if !is_spread(tree, table) {
            self.has_space_inside_braces = is_space_at(tree.range(table.node()).start + 1);
            self.has_space_after_separator = match fields {
                [.., Field { separator: Some(token), .. }, _] => is_space_at(tree.range(*token).end),
                _ => self.has_space_after_separator,
            };
        }
    }

    /// The style for what takes the place of `value`, in a field or a statement that starts with `first`.
    pub fn in_place_of(self, tree: &Tree<'a>, first: Element, value: Element) -> Self {
        let indent = indent_of(tree, first).unwrap_or(self.indent);
        Self { indent, quote: quote_of(value).unwrap_or(self.quote), ..self }
    }
}

/// Adds `pairs` at the end of `table`. `style` is the one within it.
pub fn add_fields<'a>(
    rewriter: &mut Rewriter<'a>,
    tree: &Tree,
    pen: &Pen,
    (table, fields): (Table<'a>, &[Field<'a>]),
    pairs: &[(&Scalar, &Data)],
    style: Style,
) -> Result<()> {
    let source = tree.source();
    let braces = tree.range(table.node());
    let position = 1 + fields.iter().filter(|field| field.key.is_none()).count();
    let joined = |style: Style, joint: &[u8]| {
        let mut text = Vec::new();
        pen.fields(&mut pairs.iter().copied(), position, &[joint], style, &mut text).map(|()| text)
    };
    let comments =
        table.node().children().filter_map(Element::as_token).filter(|it| it.kind() == SyntaxKind::Comment);
    let separator = &[style.separator][..];
    let trailing = |is_wanted| if is_wanted { separator } else { b"" };

    let Some(last) = fields.last() else {
        let start = comments.last().map_or(braces.start + 1, |comment| tree.range(comment).end);
        if let Some(outer) = indent_at(source, braces.end - 1) {
            let indent = &[outer, style.indent_step].concat();
            let gap = [style.newline, indent].concat();
            let text =
                joined(Style { indent, spread: Spread::IfLong, ..style }, &[separator, &gap].concat())?;
            rewriter.splice(start..start, [&gap, &text, trailing(style.has_trailing_separator)].concat());
        } else {
            let whole: data::Table = pairs.iter().map(|&(key, value)| (key.clone(), value.clone())).collect();
            rewriter.splice(start..braces.end, &pen.text(&whole.into(), style)?[1..]);
        }
        return Ok(());
    };

    let end = tree.range(last.separator.map_or(last.value, Element::Token)).end;
    let previous_separator = fields.iter().rev().nth(1).and_then(|field| field.separator);
    let leading_indent = previous_separator.and_then(|token| indent_of(tree, token.into()));
    let gap = space(style.has_space_after_separator);
    if let Some(indent) = leading_indent.filter(|_| last.separator.is_none()) {
        // The separators of this table start its lines.
        let gap = previous_separator.map_or(gap, |token| space(source[tree.range(token).end] == b' '));
        let joint = [style.newline, indent, separator, gap].concat();
        let at = end_of_line(tree, comments, end);
        rewriter.splice(at..at, [&joint[..], &joined(Style { indent, ..style }, &joint)?].concat());
        return Ok(());
    }
    let (at, gap, style) = match indent_of(tree, last.first) {
        Some(indent) => (end_of_line(tree, comments, end), [style.newline, indent].concat(), style),
        None => (end, gap.to_vec(), Style { spread: Spread::Never, ..style }),
    };
    rewriter.splice(end..end, trailing(last.separator.is_none()));
    let text = joined(style, &[separator, &gap].concat())?;
    rewriter.splice(at..at, [&gap, &text, trailing(last.separator.is_some())].concat());
    Ok(())
}

/// Past the comments that follow `offset` on its line, and past the blanks that end that line.
fn end_of_line<'a>(tree: &Tree, comments: impl Iterator<Item = Token<'a>>, mut offset: usize) -> usize {
    let source = tree.source();
    let start = offset;
    for comment in comments.map(|comment| tree.range(comment)).filter(|comment| comment.start >= start) {
        if comment.start != blanks_after(source, offset) {
            break;
        }
        offset = comment.end;
    }
    Some(blanks_after(source, offset)).filter(|&end| is_line_break(&source[end])).unwrap_or(offset)
}

/// The bytes that go with the fields marked in `is_removed`. Comments outside of them stay.
pub fn field_cuts(tree: &Tree, fields: &[Field], is_removed: &[bool], cuts: &mut Vec<Range<usize>>) {
    let last_kept = is_removed.iter().rposition(|is_removed| !is_removed);
    let has_trailing_separator = fields.last().is_some_and(|field| field.separator.is_some());
    for (index, field) in fields.iter().enumerate() {
        if is_removed[index] {
            cuts.push(tree.range(field.first).start..tree.range(field.value).end);
        }
        if is_removed[index] || (Some(index) == last_kept && !has_trailing_separator) {
            cuts.extend(field.separator.map(|token| tree.range(token)));
        }
    }
}

/// Removes `cuts` with the blanks beside them, and any line that is then empty.
pub fn cut_out(rewriter: &mut Rewriter, source: &[u8], mut cuts: Vec<Range<usize>>) {
    cuts.sort_by_key(|cut| cut.start);
    cuts.dedup_by(|next, cut| {
        let is_adjacent = blanks_after(source, cut.end) == next.start;
        cut.end = if is_adjacent { next.end } else { cut.end };
        is_adjacent
    });
    for cut in cuts {
        let before = blanks_before(source, cut.start);
        let after = blanks_after(source, cut.end);
        let range = match (indent_at(source, cut.start), &source[after..]) {
            (Some(_), rest @ [b'\n' | b'\r', ..]) => before..after + line_ending_length(rest),
            (None, [b'\n' | b'\r' | b'}' | b'-', ..]) => before..cut.end,
            _ => cut.start..after,
        };
        rewriter.splice(range, "");
    }
}
