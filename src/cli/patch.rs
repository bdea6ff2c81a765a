use super::{
    arguments,
    editing::Editing,
    report::{self, Outcome},
};
use crate::{
    Error, ErrorKind,
    game::{
        edit::{Edit, refuse_rounding},
        server::Plan,
    },
};
use std::path::{Path, PathBuf};

/// Apply a JSON merge patch (RFC 7386) to a file that returns a table, keeping its comments and layout
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dstlua patch Master/worldgenoverride.lua changes.json
  echo '{"overrides": {"day": "longday"}}' | dstlua patch worldgenoverride.lua -
  dstlua patch modoverrides.lua '{"client_mods_disabled": true}' --dry-run"#)]
pub struct Patch {
    /// The Lua file, or - to filter standard input
    file: PathBuf,

    /// A JSON file, - for standard input, or the JSON itself if it starts with { or [
    patch: PathBuf,

    #[command(flatten)]
    editing: Editing,
}

impl Patch {
    pub fn execute(self) -> Outcome {
        // The argument may be the whole patch, which is no name to show.
        let fail =
            |kind, message: String| report::error(&Error::new(kind, message), Path::new("PATCH"), None);
        let text = match self.patch.to_str() {
            Some(text) if text.trim_start().starts_with(['{', '[']) && !self.patch.is_file() => text.into(),
            Some("-") if self.file == Path::new("-") => {
                return Err(fail(ErrorKind::Io, "FILE already takes standard input".into()));
            }
            _ => arguments::read(&self.patch, &self.editing.settings.options().limits)?.bytes,
        };
        let patch = serde_json::from_slice(text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text));
        let patch = patch.map_err(|error| fail(ErrorKind::Syntax, format!("this is not JSON: {error}")))?;
        refuse_rounding(&text).map_err(|error| report::error(&error, Path::new("PATCH"), None))?;
        let edit = &Edit::Patch(patch);
        let options = &self.editing.settings.options();
        if self.file == Path::new("-") {
            return self.editing.filter(edit, None);
        }
        self.editing.carry_out(&Plan::for_tables(std::slice::from_ref(&self.file), edit, options))
    }
}
