//! Values as Lua 5.1 that reads back exactly.

use crate::{
    Dialect, Error, Limit, Limits, Result,
    game::data::{Data, Scalar, Table},
    syntax::{SyntaxKind, Tree},
};
use std::cell::Cell;

/// A longer table is spread over lines, where the text around it is. The game does the same.
const MAX_ONE_LINE: usize = 80;

/// How to write new text. `layout` works it out from the old.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub newline: &'a [u8],
    /// The indentation of the line being written, and what one more level adds.
    pub indent: &'a [u8],
    pub indent_step: &'a [u8],
    pub quote: u8,
    pub separator: u8,
    pub space_around_equal: (bool, bool),
    pub has_space_after_separator: bool,
    pub has_space_inside_braces: bool,
    /// Whether the last field of a table of several lines has a separator.
    pub has_trailing_separator: bool,
    /// Whether `["name"]` is written where `name` would do.
    pub brackets_names: bool,
    pub spread: Spread,
    /// The longest table that is short.
    pub line_length: usize,
}

/// When a table takes a line for each field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    Never,
    IfLong,
    /// The outermost table does, and those in it if they are long.
    Outermost,
}

impl Style<'_> {
    /// For a file that shows no habits.
    pub const PLAIN: Self = Self {
        newline: b"\n",
        indent: b"",
        indent_step: b"  ",
        quote: b'"',
        separator: b',',
        space_around_equal: (true, true),
        has_space_after_separator: true,
        has_space_inside_braces: true,
        has_trailing_separator: true,
        brackets_names: false,
        spread: Spread::Outermost,
        line_length: MAX_ONE_LINE,
    };

    /// For generated lists, so that each row has a line.
    pub const ROWS: Self = Self { line_length: 4 * MAX_ONE_LINE, ..Self::PLAIN };
}

pub fn space(is_wanted: bool) -> &'static [u8] {
    if is_wanted { b" " } else { b"" }
}

pub fn scalar(value: &Scalar, quote: u8) -> Result<Vec<u8>> {
    Ok(match value {
        Scalar::Boolean(truth) => truth.to_string().into(),
        Scalar::Number(bits) => number(f64::from_bits(*bits)).into(),
        Scalar::String(bytes) => string(bytes, quote),
        Scalar::Opaque(_) => {
            return Err(Error::refusal("a table that must be copied holds a function or a table key"));
        }
    })
}

fn number(number: f64) -> String {
    match number {
        f64::INFINITY => "1/0".into(),
        f64::NEG_INFINITY => "-1/0".into(),
        _ if number.is_nan() => "0/0".into(),
        _ if number == 0.0 || (1e-5..1e17).contains(&number.abs()) => number.to_string(),
        _ => format!("{number:e}"),
    }
}

pub fn string(bytes: &[u8], quote: u8) -> Vec<u8> {
    // Always three digits, since a digit may follow.
    let escape = |byte: u8| format!("\\{byte:03}").into_bytes();
    let mut out = vec![quote];
    for chunk in bytes.utf8_chunks() {
        for byte in chunk.valid().bytes() {
            match byte {
                b'\n' => out.extend(b"\\n"),
                b'\r' => out.extend(b"\\r"),
                b'\t' => out.extend(b"\\t"),
                _ if byte == quote || byte == b'\\' => out.extend([b'\\', byte]),
                _ if byte.is_ascii_control() => out.extend(escape(byte)),
                _ => out.push(byte),
            }
        }
        out.extend(chunk.invalid().iter().copied().flat_map(escape));
    }
    out.push(quote);
    out
}

/// Whether a key needs no brackets. The lexer knows the keywords; those of 5.2 include `goto`, so the
/// file stays readable by newer tools.
pub fn is_name(key: &[u8]) -> bool {
    key.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && Tree::parse(key, Dialect::Lua52)
            .root()
            .tokens()
            .next()
            .is_some_and(|it| it.kind() == SyntaxKind::Name)
}

/// Writes values, and no more text in all than a file may have.
pub struct Pen {
    room: Cell<usize>,
    limits: Limits,
}

impl Pen {
    pub fn new(limits: &Limits) -> Self {
        Self { room: limits.source.into(), limits: *limits }
    }

    pub fn put(&self, pieces: &[&[u8]], out: &mut Vec<u8>) -> Result<()> {
        for piece in pieces {
            let room = self.room.get().checked_sub(piece.len());
            self.room.set(room.ok_or_else(|| Error::past(Limit::Source, &self.limits))?);
            out.extend_from_slice(piece);
        }
        Ok(())
    }

    pub fn text(&self, value: &Data, style: Style) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.value(value, style, &mut out).map(|()| out)
    }

    fn value(&self, value: &Data, style: Style, out: &mut Vec<u8>) -> Result<()> {
        match value {
            Data::Nil => self.put(&[b"nil"], out),
            Data::Scalar(value) => self.put(&[&scalar(value, style.quote)?], out),
            Data::Table(table) => self.table(table, style, out),
        }
    }

    /// Fields with `joint` between them. One has no key if that is the next `position`, which then moves on.
    pub fn fields<'d>(
        &self,
        pairs: &mut dyn Iterator<Item = (&'d Scalar, &'d Data)>,
        mut position: usize,
        joint: &[&[u8]],
        style: Style,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (before, after) = style.space_around_equal;
        let equal = [space(before), b"=", space(after)];
        for (index, (key, value)) in pairs.enumerate() {
            self.put(if index == 0 { &[] } else { joint }, out)?;
            match key {
                _ if *key == Scalar::index(position) => position += 1,
                Scalar::String(name) if !style.brackets_names && is_name(name) => {
                    self.put(&[name], out).and_then(|()| self.put(&equal, out))?;
                }
                _ => self
                    .put(&[b"[", &scalar(key, style.quote)?, b"]"], out)
                    .and_then(|()| self.put(&equal, out))?,
            }
            self.value(value, style, out)?;
        }
        Ok(())
    }

    fn table(&self, table: &Table, style: Style, out: &mut Vec<u8>) -> Result<()> {
        if table.pairs().next().is_none() {
            return self.put(&[b"{}"], out);
        }
        let separator = &[style.separator][..];
        let on_one_line = |pen: &Self, out: &mut Vec<u8>| {
            let joint = [separator, space(style.has_space_after_separator)];
            pen.fields(&mut table.pairs(), 1, &joint, Style { spread: Spread::Never, ..style }, out)
        };
        // The trial gives up at the end of the line, so that no table is written whole once for each level.
        let is_short =
            || on_one_line(&Self { room: style.line_length.into(), ..*self }, &mut Vec::new()).is_ok();
        if style.spread == Spread::Never || (style.spread == Spread::IfLong && is_short()) {
            let padding = space(style.has_space_inside_braces);
            self.put(&[b"{", padding], out)?;
            on_one_line(self, out)?;
            return self.put(&[padding, b"}"], out);
        }
        let indent = &[style.indent, style.indent_step].concat();
        self.put(&[b"{", style.newline, indent], out)?;
        let inner = Style { indent, spread: Spread::IfLong, ..style };
        self.fields(&mut table.pairs(), 1, &[separator, style.newline, indent], inner, out)?;
        let trailing = if style.has_trailing_separator { separator } else { b"" };
        self.put(&[trailing, style.newline, style.indent, b"}"], out)
    }
}
