//! What `mods` and `patch` share: their flags, and making an edit and reporting it.

use crate::{
    arguments::{self, Sandbox},
    report::{self, Outcome},
};
use clap::builder::styling::{AnsiColor, Style};
use dstlua::game::{
    Options,
    edit::{self, Edit},
    files::{self, Update},
};
use similar::TextDiff;
use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::Duration,
};

/// After this long, a diff that is merely right will do for the shortest one.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Editing {
    /// Print a diff, and write nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    sandbox: Sandbox,
}

impl Editing {
    pub fn options(&self) -> Options {
        self.sandbox.options()
    }

    pub fn apply(&self, paths: &[PathBuf], edit: &Edit) -> Outcome {
        let is_filter = paths == [Path::new("-")];
        let updates = if is_filter {
            vec![self.edit_standard_input(edit)?]
        } else {
            let update = if self.dry_run { files::preview } else { files::update };
            let updates = update(paths, edit, &self.options());
            updates.map_err(|failure| report::error(&failure.error, &failure.path, Some(&failure.text)))?
        };
        for update in &updates {
            update.edited.warnings.iter().for_each(|warning| report::warning(warning, &update.path));
            if self.dry_run {
                print(&diff(update), diff_style)?;
            } else if is_filter {
                print(&update.edited.source, |_| Style::new())?;
            }
        }
        Ok(())
    }

    fn edit_standard_input(&self, edit: &Edit) -> Outcome<Update> {
        let script = arguments::read(Path::new("-"), &self.options().limits)?;
        let edited = edit::apply(&script.bytes, edit, &script.options(&self.options(), None));
        let edited = edited.map_err(|error| report::error(&error, &script.path, script.source()))?;
        Ok(Update { path: script.path, old: script.bytes, edited })
    }
}

fn diff(update: &Update) -> Vec<u8> {
    let mut out = Vec::new();
    if update.is_change() {
        let path = report::printable(&update.path.to_string_lossy());
        out.extend(format!("--- {path}\n+++ {path}\n").bytes());
        let diff =
            TextDiff::configure().timeout(DIFF_TIME).diff_lines(&update.old[..], &update.edited.source[..]);
        diff.unified_diff().to_writer(&mut out).expect("writing to memory does not fail");
    }
    out
}

fn diff_style(line: &str) -> Style {
    match line.as_bytes().first() {
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    }
}

/// A pipe gets the very bytes, which other tools need; a terminal gets text.
fn print(bytes: &[u8], style_of: fn(&str) -> Style) -> Outcome {
    if !io::stdout().is_terminal() {
        return report::result(bytes);
    }
    let is_coloured = report::is_coloured(io::stdout());
    let shown = |line: &str| {
        let style = if is_coloured { style_of(line) } else { Style::new() };
        format!("{style}{}{style:#}\n", report::printable(line))
    };
    report::result(String::from_utf8_lossy(bytes).lines().map(shown).collect::<String>().as_bytes())
}
