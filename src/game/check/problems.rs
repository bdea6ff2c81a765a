//! Problems, and the list that checks add them to.

use super::{
    Code, Severity,
    locate::{self, At},
};
use crate::{Error, ErrorKind, game::Options, sorting};
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range};

/// Something wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Problem {
    /// The kind of problem.
    pub code: Code,
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong, for people. It may quote the file's own text, control characters too.
    pub message: String,
    /// The line, counted from 1, if the source shows one.
    pub line: Option<u32>,
}

/// A problem that `check` found, and its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Diagnostic {
    /// The file.
    pub path: String,
    /// What is wrong.
    #[serde(flatten)]
    pub problem: Problem,
    /// The character of the line, counted from 1, if the source shows one.
    pub column: Option<u32>,
    /// The bytes of the source at fault.
    #[serde(skip)]
    pub range: Option<Range<usize>>,
}

pub(super) struct Found {
    pub code: Code,
    pub at: At,
    pub message: String,
}

/// The problems of one file. Past a number of each code they are only counted, so that a script
/// cannot fill the memory with them.
pub(in crate::game) struct Problems {
    pub(super) found: Vec<Found>,
    counts: [usize; Code::ALL.len()],
    most: usize,
}

impl Problems {
    pub fn for_manifest() -> Self {
        Self { found: Vec::new(), counts: [0; _], most: 100 }
    }

    /// A server file lists many mods, and each may have the same problem.
    pub fn for_server_file() -> Self {
        Self { most: 10_000, ..Self::for_manifest() }
    }

    pub fn add(&mut self, code: Code, at: At, message: impl fmt::Display) {
        self.counts[code as usize] += 1;
        if self.counts[code as usize] <= self.most {
            self.found.push(Found { code, at, message: message.to_string() });
        }
    }

    pub fn add_error(&mut self, error: &Error) {
        let code = match error.kind() {
            ErrorKind::Syntax => Code::SyntaxError,
            ErrorKind::Limit => Code::LimitReached,
            ErrorKind::Bytecode => Code::BadBytecode,
            ErrorKind::Io => Code::Unreadable,
            _ => Code::RuntimeError,
        };
        let at = match (error.range(), error.line()) {
            (Some(range), _) => At::Bytes(range),
            (None, Some(line)) => At::Line(line),
            (None, None) => At::File,
        };
        self.add(code, at, error.message());
    }

    pub fn retain(&mut self, is_kept: impl Fn(Code) -> bool) {
        self.found.retain(|found| is_kept(found.code));
        Code::ALL.iter().filter(|&&code| !is_kept(code)).for_each(|&code| self.counts[code as usize] = 0);
    }

    /// Finds each problem's place in `input`, and puts them in that order.
    pub fn finish(mut self, input: &[u8], options: &Options) -> Vec<Diagnostic> {
        for (&code, count) in Code::ALL.iter().zip(self.counts).filter(|&(_, count)| count > self.most) {
            let message = format!("{} more problems of this kind are not listed", count - self.most);
            self.found.push(Found { code, at: At::File, message });
        }
        let places = locate::places(self.found.iter().map(|found| &found.at), input, &options.limits);
        let diagnostic = |(Found { code, message, .. }, place): (Found, locate::Place)| Diagnostic {
            path: options.file_name.clone(),
            problem: Problem { code, severity: code.severity(), message, line: place.line },
            column: place.column,
            range: place.range,
        };
        let mut diagnostics: Vec<_> = self.found.into_iter().zip(places).map(diagnostic).collect();
        sorting::sort_by_key(&mut diagnostics, |it| (it.problem.line.unwrap_or(u32::MAX), it.column));
        diagnostics
    }
}
