//! Everything that the commands print, and their exit statuses. A mod's text reaches a terminal only
//! through [`printable`] or [`JsonOut`].

use crate::{
    Error, ErrorKind,
    game::{Checked, Code, Diagnostic, Output, Severity, server::FileError},
    syntax::LineIndex,
};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{
    borrow::Cow,
    io::{self, IsTerminal, Write},
    ops::Range,
    path::Path,
};

/// How much of a long line is shown on each side of the fault.
const CONTEXT_BYTES: usize = 160;

/// A failure that has been reported.
pub struct Failure {
    pub status: u8,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Whether a terminal would act on the character: the C0 and C1 controls but for tabs and line feeds, and
/// the marks that reorder or break a line.
fn is_control(character: char) -> bool {
    (character.is_control() && !matches!(character, '\t' | '\n'))
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, escape: fn(char) -> String) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) { out.push_str(&escape(character)) } else { out.push(character) }
    }
    out
}

/// The text with its control characters spelled out.
pub fn printable(text: &str) -> String {
    escaped(text, |character| character.escape_default().to_string())
}

/// The text on one line.
pub fn cell(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Standard output, for JSON. A terminal gets the same values, with control characters as escapes.
pub struct JsonOut {
    is_terminal: bool,
}

impl JsonOut {
    pub fn new() -> Self {
        Self { is_terminal: io::stdout().is_terminal() }
    }

    pub fn shown<'a>(&self, json: &'a [u8]) -> Cow<'a, [u8]> {
        let escape = |character| format!("\\u{:04x}", u32::from(character));
        if self.is_terminal {
            escaped(&String::from_utf8_lossy(json), escape).into_bytes().into()
        } else {
            json.into()
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn is_coloured(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Prints the JSON of the file at `path`, after its warnings.
pub fn output(mut output: Output, path: &Path) -> Outcome {
    output.warnings.iter().for_each(|message| warning(message, path));
    output.json.push(b'\n');
    result(&JsonOut::new().shown(&output.json))
}

/// Prints text that may hold a mod's. A pipe gets the very bytes, which other tools need.
pub fn text(bytes: &[u8]) -> Outcome {
    if io::stdout().is_terminal() {
        result(printable(&String::from_utf8_lossy(bytes)).as_bytes())
    } else {
        result(bytes)
    }
}

/// Writes to standard output. When its reader has gone, the program ends quietly.
pub fn result(bytes: &[u8]) -> Outcome {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map_err(output_failure)
}

pub fn output_failure(cause: io::Error) -> Failure {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure { status: 0 },
        _ => error(&cause.into(), Path::new("standard output"), None),
    }
}

/// Passes on what a script printed, as text.
pub fn printed(bytes: &[u8]) {
    let mut out = io::BufWriter::new(io::stderr().lock());
    for chunk in bytes.utf8_chunks() {
        let replacement = if chunk.invalid().is_empty() { "" } else { "\u{FFFD}" };
        _ = out
            .write_all(printable(chunk.valid()).as_bytes())
            .and_then(|()| out.write_all(replacement.as_bytes()));
    }
}

pub fn warning(message: &str, path: &Path) {
    diagnostic(Level::WARNING, None, message, &Place { path, line: None, range: None, source: None });
}

/// Reports an error in the file at `path`, with its line if `source` is that file's.
pub fn error(error: &Error, path: &Path, source: Option<&[u8]>) -> Failure {
    // A line of a chunk that the script loaded is not a line of this file.
    let is_own = error.file().is_none_or(|file| !file.starts_with("[string "));
    let place = Place { path, line: error.line().filter(|_| is_own), range: error.range(), source };
    diagnostic(Level::ERROR, None, &if is_own { error.message().into() } else { error.to_string() }, &place);
    let status = match error.kind() {
        ErrorKind::Io | ErrorKind::Usage => 2,
        ErrorKind::Limit => 3,
        _ => 1,
    };
    Failure { status }
}

pub fn file_error(FileError { path, text, error: cause }: FileError) -> Failure {
    error(&cause, &path, Some(&text))
}

/// Reports what a check found in a file.
pub fn problems(file: &Checked) {
    for Diagnostic { problem, range, .. } in &file.diagnostics {
        let level = match problem.severity {
            Severity::Error if problem.fatal => Level::ERROR.with_name("fatal"),
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let place = Place {
            path: &file.path,
            line: problem.line,
            range: range.clone(),
            source: file.source.as_deref(),
        };
        diagnostic(level, Some(problem.code.name()), &problem.message, &place);
    }
}

/// The exit status for what a check found in a file.
pub fn status_of(file: &Checked) -> u8 {
    let status = |found: &Diagnostic| match found.problem.code {
        Code::LimitReached => 3,
        Code::Unreadable => 2,
        code => (code.severity() == Severity::Error).into(),
    };
    file.diagnostics.iter().map(status).max().unwrap_or(0)
}

pub fn ending(status: u8) -> Outcome {
    if status == 0 { Ok(()) } else { Err(Failure { status }) }
}

/// Reports why an answer that has been printed lacks something.
pub fn shortfall(files: &[Checked]) -> Outcome {
    files.iter().for_each(problems);
    ending(files.iter().map(status_of).max().unwrap_or(0))
}

/// Writes `value` to standard output as indented JSON.
pub fn json(value: &impl serde::Serialize) -> Outcome {
    let json = serde_json::to_vec_pretty(value).expect("the names of members are strings");
    output(Output { json, warnings: Vec::new() }, Path::new(""))
}

/// Where a diagnostic points.
struct Place<'a> {
    path: &'a Path,
    line: Option<u32>,
    /// The bytes of `source` to underline.
    range: Option<Range<usize>>,
    source: Option<&'a [u8]>,
}

fn diagnostic(level: Level, code: Option<&str>, message: &str, place: &Place) {
    let path = printable(&place.path.to_string_lossy());
    let titled = |message: String| {
        let title = level.clone().primary_title(message);
        if let Some(code) = code { title.id(code) } else { title }
    };
    let message = printable(message);
    let report = match (place.line, excerpt(place)) {
        (Some(line), Some((text, marked))) => {
            let label = place.range.as_ref().and_then(|_| stray_character(&text[marked.clone()]));
            let snippet = Snippet::source(text).line_start(line as usize).path(&path);
            titled(message).element(snippet.annotation(AnnotationKind::Primary.span(marked).label(label)))
        }
        (Some(line), None) => Group::with_title(titled(format!("{path}:{line}: {message}"))),
        (None, _) => Group::with_title(titled(format!("{path}: {message}"))),
    };
    let renderer = if is_coloured(io::stderr()) { Renderer::styled() } else { Renderer::plain() };
    _ = writeln!(io::stderr(), "{}", renderer.render(&[report]));
}

/// Names a character that is at fault by itself. A no-break space or a full-width comma looks right.
fn stray_character(marked: &str) -> Option<String> {
    let character =
        marked.chars().next().filter(|it| !it.is_ascii() && *it != char::REPLACEMENT_CHARACTER)?;
    Some(format!("U+{:04X} is not ASCII, so it belongs only in a string or a comment", u32::from(character)))
}

/// The line at fault as printable text, and the part of that to underline.
fn excerpt(place: &Place) -> Option<(String, Range<usize>)> {
    let source = place.source?;
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    // With a range, only its surroundings are read: one file may have thousands of diagnostics.
    let (start, window) = match &place.range {
        Some(range) => {
            let before = source.get(range.start.saturating_sub(CONTEXT_BYTES)..range.start)?;
            (range.start - before.rsplit(is_line_end).next()?.len(), 3 * CONTEXT_BYTES)
        }
        None => (LineIndex::new(source).start(place.line?)?, usize::MAX),
    };
    let line = source[start..source.len().min(start.saturating_add(window))].split(is_line_end).next()?;
    let marked = match &place.range {
        Some(range) => {
            range.start.saturating_sub(start).min(line.len())..range.end.saturating_sub(start).min(line.len())
        }
        None => line.len() - line.trim_ascii_start().len()..line.len(),
    };
    let marked = marked.start..marked.end.min(marked.start + CONTEXT_BYTES);
    let before = &line[marked.start.saturating_sub(CONTEXT_BYTES)..marked.start];
    let after = &line[marked.end..line.len().min(marked.end + CONTEXT_BYTES)];
    let [before, inside, after] =
        [before, &line[marked], after].map(|part| printable(&String::from_utf8_lossy(part)));
    Some((format!("{before}{inside}{after}"), before.len()..before.len() + inside.len()))
}
