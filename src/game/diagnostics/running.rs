//! Runs a file for its rules, and reports what can be wrong with any file: it fails, or its Lua does
//! not mean what it seems to.

use super::{codes::Code, problems::Problems};
use crate::{
    Chunk, Dialect, ErrorKind, Result,
    game::{
        data::{Brief, Data},
        profile::Profile,
        sandbox::{self, Evaluation, Options},
        source::{self, At},
    },
    syntax::{Tree, views::Table},
};
use std::collections::HashMap;

/// As [`sandbox::compile`], but a failure is among the problems too, with its `consequence`.
pub fn compile_reporting(
    input: &[u8],
    options: &Options,
    consequence: &str,
    problems: &mut Problems,
) -> Result<Chunk> {
    if options.profile != Some(Profile::Lua) && input.starts_with(b"\xEF\xBB\xBF") {
        let message =
            "the file starts with a byte order mark, which stock Lua 5.1 refuses; save it without one";
        problems.add(Code::ByteOrderMark, At::Line(1), message);
    }
    sandbox::compile(input, options).inspect_err(|error| {
        problems.add_error(error, consequence);
        // The compiler stops at the first error, as Lua does; the parser alone carries on. An error with
        // no place says that the file is not text at all.
        if let (ErrorKind::Syntax, Some(first)) = (error.kind(), error.range())
            && let Ok(tree) = sandbox::parse(input, options)
        {
            for error in tree.errors().iter().filter(|error| error.range.start > first.start) {
                problems.add(Code::SyntaxError, At::Bytes(error.range.clone()), error);
            }
        }
    })
}

/// What a data file returns, or the calls that a file makes. A failure is among the problems too.
pub fn result_of(
    input: &[u8],
    options: &Options,
    consequence: &str,
    problems: &mut Problems,
) -> Result<Data> {
    let chunk = compile_reporting(input, options, consequence, problems)?;
    let result = Evaluation::new(&chunk, options).and_then(|mut evaluation| {
        for (name, line) in evaluation.take_unset_globals() {
            problems.add(Code::UnsetGlobal, line.map_or(At::File, At::Line), unset_global(&name));
        }
        match (evaluation.error(), evaluation.result()) {
            (Some(error), _) => Err(error.clone()),
            (None, Some(result)) => evaluation.reader().copy(result),
            (None, None) => Ok(Data::Nil),
        }
    });
    result
        .inspect(|_| repeated_keys(input, options, problems))
        .inspect_err(|error| problems.add_error(error, consequence))
}

fn unset_global(name: &str) -> String {
    let shown = Brief(name);
    let remedy = match &*name.to_ascii_lowercase() {
        "true" | "yes" | "on" => "for the boolean, write `true`".into(),
        "false" | "no" | "off" => "for the boolean, write `false`".into(),
        "null" | "none" | "nil" => "for no value, write `nil`".into(),
        _ => format!("for the text, write \"{shown}\" in quotes"),
    };
    format!("`{shown}` is a variable that nothing sets, so the server reads nil here; {remedy}")
}

/// Lua keeps the last of two equal keys in a constructor, so only the source shows them.
fn repeated_keys(input: &[u8], options: &Options, problems: &mut Problems) {
    if Chunk::is_bytecode(input) || sandbox::is_save(&options.file_name, input) {
        return;
    }
    let Ok(tree) = Tree::parse_within(input, Dialect::Lua51, options.limits.memory) else { return };
    for table in tree.root().nodes().filter_map(Table::cast) {
        let mut seen = HashMap::new();
        for key in table.fields().filter_map(|field| field.key) {
            let range = tree.range(key.element());
            let Some(earlier) = source::key(&tree, key).and_then(|key| seen.insert(key, range.start)) else {
                continue;
            };
            let text = options.encoding.decode(&input[range.clone()]).0;
            let message = format_args!(
                "the key {} is also on line {}, and that value is lost; keep one",
                Brief(&text),
                tree.line(earlier)
            );
            problems.add(Code::DuplicateKey, At::Bytes(range), message);
        }
    }
}
