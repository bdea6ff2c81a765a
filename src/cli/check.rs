use super::{
    arguments::Install,
    report::{self, Outcome},
};
use crate::{
    game::{Checked, Code, Diagnostic, Severity, files::Disk},
    service::Settings,
};
use std::{collections::HashSet, path::PathBuf, sync::Arc};

/// Find problems in manifests, server files and whole clusters
#[derive(clap::Args)]
#[command(after_help = "\
An error gives exit status 1, and warnings alone give 0. A fatal error is one that stops the server.

Examples:
  dstlua check mods/workshop-378160973
  dstlua check MyCluster --game dst_server
  dstlua check Master/modoverrides.lua --mods mods --ignore unknown-option --json")]
pub struct Check {
    /// Files, mods, shards, clusters, folders that hold any of those, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    install: Install,

    /// Leave out the problems of this code; may be repeated
    #[arg(long, value_name = "CODE")]
    ignore: Vec<Code>,

    /// Print the problems as one JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let mut files = HashSet::new();
        let mut all = Vec::new();
        let mut status = 0;
        let sink = &mut |mut file: Checked| {
            file.ignore(&self.ignore);
            status = status.max(report::status_of(&file));
            if !self.json {
                report::problems(&file);
            }
            files.insert(file.path);
            all.extend(file.diagnostics);
        };
        let options = self.settings.options();
        // An install that is not there is one problem, and the rest is still checked.
        let installed = self.install.read().unwrap_or_else(|failure| {
            sink(Checked::failed(&failure.path, &failure.error, &options));
            None
        });
        for path in &self.paths {
            self.settings.server(Arc::new(Disk), path, installed.as_ref(), &options).check_argument(sink);
        }
        if self.json { report::json(&all) } else { report::result(summary(files.len(), &all).as_bytes()) }?;
        report::ending(status)
    }
}

fn summary(files: usize, all: &[Diagnostic]) -> String {
    let errors = all.iter().filter(|found| found.problem.severity == Severity::Error).count();
    let [files, errors, warnings] = [(files, "file"), (errors, "error"), (all.len() - errors, "warning")]
        .map(|(count, noun)| report::counted(count, noun));
    match all.iter().filter(|found| found.problem.fatal).count() {
        0 => format!("checked {files}: {errors}, {warnings}\n"),
        fatal => format!("checked {files}: {errors} ({fatal} fatal), {warnings}\n"),
    }
}
