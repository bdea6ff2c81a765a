//! Values as Lua 5.1 that reads back exactly.

use super::{
    data::{Data, Scalar, Table},
    refusal,
};
use crate::{
    Dialect, Result,
    syntax::{SyntaxKind, Tree},
};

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
}

/// When a table takes a line for each field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    Never,
    IfLong,
    /// The outermost table does, and those in it if they are long.
    Outermost,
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
            return Err(refusal("a table that must be copied holds a function or a table key"));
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

fn string(bytes: &[u8], quote: u8) -> Vec<u8> {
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

impl Style<'_> {
    pub fn value(&self, value: &Data) -> Result<Vec<u8>> {
        match value {
            Data::Nil => Ok("nil".into()),
            Data::Scalar(value) => scalar(value, self.quote),
            Data::Table(table) => self.table(table),
        }
    }

    /// A field, with its key unless that is the next position, which then moves on.
    pub fn field(&self, key: &Scalar, value: &Data, next_position: &mut usize) -> Result<Vec<u8>> {
        let key = match key {
            _ if *key == Scalar::index(*next_position) => {
                *next_position += 1;
                return self.value(value);
            }
            Scalar::String(name) if !self.brackets_names && is_name(name) => name.to_vec(),
            _ => [b"[", &scalar(key, self.quote)?[..], b"]"].concat(),
        };
        let (before, after) = self.space_around_equal;
        Ok([&key[..], space(before), b"=", space(after), &self.value(value)?].concat())
    }

    fn table(&self, table: &Table) -> Result<Vec<u8>> {
        if table.pairs().next().is_none() {
            return Ok("{}".into());
        }
        let fields = |style: Style| {
            let mut position = 1;
            table
                .pairs()
                .map(|(key, value)| style.field(key, value, &mut position))
                .collect::<Result<Vec<_>>>()
        };
        if self.spread != Spread::Outermost {
            let joint = [&[self.separator], space(self.has_space_after_separator)].concat();
            let inside = fields(Style { spread: Spread::Never, ..*self })?.join(&joint[..]);
            if self.spread == Spread::Never || inside.len() <= MAX_ONE_LINE {
                let padding = space(self.has_space_inside_braces);
                return Ok([b"{", padding, &inside, padding, b"}"].concat());
            }
        }
        let indent = &[self.indent, self.indent_step].concat();
        let joint = [&[self.separator], self.newline, indent].concat();
        let inside = fields(Style { indent, spread: Spread::IfLong, ..*self })?.join(&joint[..]);
        let trailing = if self.has_trailing_separator { &joint[..1] } else { b"" };
        Ok([b"{", self.newline, indent, &inside, trailing, self.newline, self.indent, b"}"].concat())
    }
}
