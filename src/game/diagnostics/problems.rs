//! Problems, and the list that checks add them to.

use super::{
    codes::{Code, Severity},
    suggest::Suggestions,
};
use crate::{
    Chunk, Error, ErrorKind, Limits, Spelling,
    game::{
        data::{Brief, some_of},
        sandbox::Options,
        source::{self, At, Place},
    },
};
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    ops::Range,
    path::{Path, PathBuf},
};

/// This many unknown names that resemble no known one have a common cause, and get one problem.
const MANY_UNKNOWN: usize = 4;

/// Something wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Problem {
    /// The kind of problem.
    pub code: Code,
    /// How bad it is.
    pub severity: Severity,
    /// Whether the server would crash or shut down for it.
    #[serde(default)]
    pub fatal: bool,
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

/// A file that has been checked.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The file.
    pub path: PathBuf,
    /// Its problems, in the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// The text that their ranges point into, unless it is bytecode or could not be read.
    pub source: Option<Vec<u8>>,
}

impl Checked {
    /// Leaves out the problems of these codes.
    pub fn ignore(&mut self, codes: &[Code]) {
        self.diagnostics.retain(|found| !codes.contains(&found.problem.code));
    }

    /// A file or a folder that could not be read.
    pub fn failed(path: &Path, error: &Error, options: &Options) -> Self {
        let mut problems = Problems::for_server_file(options);
        problems.add_error(error, "");
        problems.finish(path, None)
    }
}

/// A problem whose place has not been looked for yet.
#[derive(Clone)]
pub struct Found {
    pub code: Code,
    pub at: At,
    pub message: String,
    pub is_fatal: bool,
}

/// The problems of one file. Past a number of each code they are only counted, so that a script
/// cannot fill the memory with them.
pub struct Problems {
    pub found: Vec<Found>,
    /// For each code, how many there are, and whether one that is only counted is fatal.
    counts: [(usize, bool); Code::ALL.len()],
    most: usize,
    limits: Limits,
    pub spelling: Spelling,
}

impl Problems {
    pub fn for_manifest(options: &Options) -> Self {
        let Options { limits, spelling, .. } = *options;
        Self { found: Vec::new(), counts: [(0, false); _], most: 100, limits, spelling }
    }

    /// A server file lists many mods, and each may have the same problem.
    pub fn for_server_file(options: &Options) -> Self {
        Self { most: 10_000, ..Self::for_manifest(options) }
    }

    pub fn add(&mut self, code: Code, at: At, message: impl fmt::Display) {
        self.add_fatal_if(false, code, at, &message);
    }

    /// Adds a problem for which the server crashes or shuts down.
    pub fn add_fatal(&mut self, code: Code, at: At, message: impl fmt::Display) {
        self.add_fatal_if(true, code, at, &message);
    }

    pub fn add_found(&mut self, Found { code, at, message, is_fatal }: Found) {
        self.add_fatal_if(is_fatal, code, at, &message);
    }

    pub fn add_fatal_if(&mut self, is_fatal: bool, code: Code, at: At, message: &dyn fmt::Display) {
        let (count, hides_fatal) = &mut self.counts[code as usize];
        *count += 1;
        if *count <= self.most {
            self.found.push(Found { code, at, message: message.to_string(), is_fatal });
        } else {
            *hides_fatal |= is_fatal;
        }
    }

    /// Adds the failure of a script. `consequence` is what the game does then, if that is worth saying.
    pub fn add_error(&mut self, error: &Error, consequence: &str) {
        let code = match error.kind() {
            ErrorKind::Syntax => Code::SyntaxError,
            ErrorKind::Limit => Code::LimitReached,
            ErrorKind::Bytecode => Code::BadBytecode,
            ErrorKind::Io | ErrorKind::Usage => Code::Unreadable,
            ErrorKind::Runtime | ErrorKind::Conversion | ErrorKind::Refused => Code::RuntimeError,
        };
        let at = match (error.range(), error.line()) {
            (Some(range), _) => At::Bytes(range),
            (None, Some(line)) => At::Line(line),
            (None, None) => At::File,
        };
        let error = error.clone().spelled(self.spelling);
        // The game has none of our limits, so there is no telling what it does with such a script.
        let is_shared = !consequence.is_empty() && matches!(code, Code::SyntaxError | Code::RuntimeError);
        let error = if is_shared { error.with_hint(consequence) } else { error };
        self.add(code, at, error.message());
    }

    /// Adds that `owner` has no `noun` of each name. `outcome` is said of those that resemble no known one.
    pub fn add_unknown(
        &mut self,
        code: Code,
        names: Vec<(String, At)>,
        known: &Suggestions,
        [owner, noun]: [&str; 2],
        outcome: &str,
    ) {
        let is_strange = |(name, _): &(String, At)| known.nearest(name).is_none();
        let has_many = names.iter().filter(|name| is_strange(name)).count() >= MANY_UNKNOWN;
        let (many, single): (Vec<_>, _) = names.into_iter().partition(|name| has_many && is_strange(name));
        for (name, at) in single {
            let hint = known.hint(&name).to_string();
            let ending = if hint.is_empty() { format!("; {outcome}") } else { hint };
            self.add(code, at, format_args!("{owner} has no {noun} \"{}\"{ending}", Brief(&name)));
        }
        if let Some((_, at)) = many.first() {
            let names = some_of(many.iter().map(|(name, _)| format!("\"{}\"", Brief(name))), ", ");
            self.add(
                code,
                at.clone(),
                format_args!("{owner} has none of these {} {noun}s: {names}; {outcome}", many.len()),
            );
        }
    }

    pub fn has(&self, code: Code) -> bool {
        self.counts[code as usize].0 > 0
    }

    pub fn retain(&mut self, is_kept: impl Fn(Code) -> bool) {
        self.found.retain(|found| is_kept(found.code));
        Code::ALL
            .iter()
            .filter(|&&code| !is_kept(code))
            .for_each(|&code| self.counts[code as usize] = (0, false));
    }

    /// Finds each problem's place in `input`, and puts them in that order.
    pub fn locate(mut self, path: &Path, input: &[u8]) -> Vec<Diagnostic> {
        for (&code, (count, is_fatal)) in Code::ALL.iter().zip(self.counts).filter(|(_, it)| it.0 > self.most)
        {
            let message = format!("{} more problems of this kind are not listed", count - self.most);
            self.found.push(Found { code, at: At::File, message, is_fatal });
        }
        let places = source::places(self.found.iter().map(|found| &found.at), input, &self.limits);
        let diagnostic = |(Found { code, message, is_fatal, .. }, place): (Found, Place)| Diagnostic {
            path: path.to_string_lossy().into(),
            problem: Problem { code, severity: code.severity(), fatal: is_fatal, message, line: place.line },
            column: place.column,
            range: place.range,
        };
        let mut diagnostics: Vec<_> = self.found.into_iter().zip(places).map(diagnostic).collect();
        diagnostics.sort_by_key(|it| (it.problem.line.unwrap_or(u32::MAX), it.column));
        diagnostics
    }

    /// As [`Problems::locate`], with the source to show.
    pub fn finish(self, path: &Path, input: Option<&[u8]>) -> Checked {
        let diagnostics = self.locate(path, input.unwrap_or_default());
        Checked {
            path: path.into(),
            diagnostics,
            source: input.filter(|input| !Chunk::is_bytecode(input)).map(Vec::from),
        }
    }
}
