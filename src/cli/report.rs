//! Everything that the commands print, and their exit statuses. A mod's text reaches a terminal only
//! through [`printable`].

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use dstlua::{
    Error, ErrorKind,
    game::{Diagnostic, Output, Severity},
    syntax::LineIndex,
};
use std::{
    fmt::Write as _,
    io::{self, IsTerminal, Write},
    ops::Range,
    path::Path,
    process::ExitCode,
};

/// How much of a long line is shown on each side of the fault.
const CONTEXT_BYTES: usize = 160;

/// A failure that has been reported.
pub struct Failure {
    pub status: ExitCode,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// The text with its control characters spelled out, apart from tabs and line feeds.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        // Besides the C0 and C1 controls, the marks that reorder a line.
        let is_control =
            character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        match character {
            _ if is_control && !matches!(character, '\t' | '\n') => {
                _ = write!(out, "{}", character.escape_default())
            }
            _ => out.push(character),
        }
    }
    out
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
    result(&output.json)
}

/// Writes to standard output. When its reader has gone, the program ends quietly.
pub fn result(bytes: &[u8]) -> Outcome {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map_err(output_failure)
}

pub fn output_failure(cause: io::Error) -> Failure {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Failure { status: ExitCode::SUCCESS },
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
        ErrorKind::Io => 2,
        ErrorKind::Limit => 3,
        _ => 1,
    };
    Failure { status: status.into() }
}

/// Reports what a check found, with its line if `source` is that file's.
pub fn problem(found: &Diagnostic, source: Option<&[u8]>) {
    let Diagnostic { path, problem, range, .. } = found;
    let level = if problem.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let place = Place { path: Path::new(path), line: problem.line, range: range.clone(), source };
    diagnostic(level, Some(problem.code.name()), &problem.message, &place);
}

/// Writes `value` to standard output as indented JSON.
pub fn json(value: &impl serde::Serialize) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from);
    written.and_then(|()| writeln!(out)).and_then(|()| out.flush()).map_err(output_failure)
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
