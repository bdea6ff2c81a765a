//! What `mods`, `world set` and `patch` share: their flags, and making an edit and reporting it.

use super::{
    arguments,
    report::{self, Outcome},
};
use crate::{
    game::{
        Installed,
        edit::{self, Edit},
        files,
        server::{Plan, Update},
    },
    service::{Settings, assignment},
};
use clap::builder::styling::{AnsiColor, Style};
use similar::TextDiff;
use std::{
    io::{self, IsTerminal},
    path::Path,
    sync::Once,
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
    pub settings: Settings,
}

impl Editing {
    pub fn carry_out(&self, plan: &Plan) -> Outcome {
        let warned = Once::new();
        let on_wait = &mut |path: &Path| {
            warned.call_once(|| report::warning("waiting for another program to let go of this file", path));
            Ok(())
        };
        let updates = if self.dry_run { files::preview_plan(plan) } else { files::commit(plan, on_wait) };
        updates.map_err(report::file_error)?.iter().try_for_each(|update| self.show(update))
    }

    /// Edits standard input, and prints the new text.
    pub fn filter(&self, edit: &Edit, installed: Option<&Installed>) -> Outcome {
        let input = arguments::Input { path: "-".into() };
        let (script, options) = input.read_to_run(&self.settings)?;
        let edited = edit::apply_among(&script.bytes, edit, &Installed::folders(installed), &options);
        let edited = edited.map_err(|error| report::error(&error, &script.path, script.source()))?;
        let update = Update { path: script.path, old: script.bytes, edited };
        self.show(&update)?;
        if self.dry_run { Ok(()) } else { print(&update.edited.source, |_| Style::new()) }
    }

    fn show(&self, update: &Update) -> Outcome {
        update.edited.warnings.iter().for_each(|warning| report::warning(warning, &update.path));
        if self.dry_run { print(&diff(update), diff_style) } else { Ok(()) }
    }
}

/// The values of `NAME=VALUE` arguments. One that Lua would round is the input's fault, not a misuse.
pub fn values(assignments: &[String]) -> Outcome<serde_json::Map<String, serde_json::Value>> {
    let value =
        |text: &String| assignment(text).map_err(|error| report::error(&error, Path::new(text), None));
    assignments.iter().map(value).collect()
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
