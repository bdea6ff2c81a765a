use crate::{
    arguments::{ModFolders, Sandbox},
    report::{self, Failure, Outcome},
};
use dstlua::game::{Code, Options, Profile, Severity, files::check_path};
use std::path::PathBuf;

/// Find problems in manifests, server files and whole clusters
#[derive(clap::Args)]
#[command(after_help = "\
An error is what breaks the game, and gives exit status 1. Warnings alone give 0.

Examples:
  dstlua check mods/workshop-378160973
  dstlua check MyCluster --mods mods --mods ugc_mods
  dstlua check Master/modoverrides.lua --json")]
pub struct Check {
    /// Files, mods, shards, clusters, folders of mods, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    mods: ModFolders,

    /// Print the problems as one JSON array
    #[arg(long)]
    json: bool,

    /// Treat each file as modinfo, data, calls or lua [default: by its name]
    #[arg(long = "as", value_name = "PROFILE")]
    profile: Option<Profile>,

    #[command(flatten)]
    sandbox: Sandbox,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let options = Options { profile: self.profile, ..self.sandbox.options() };
        let installed = self.mods.read(&options)?;
        let (mut all, mut status) = (Vec::new(), 0);
        let (mut files, mut errors, mut warnings) = (0, 0, 0);
        for path in &self.paths {
            check_path(path, &options, self.sandbox.folder_name.as_deref(), installed.as_ref(), |checked| {
                files += 1;
                for found in checked.diagnostics {
                    *(if found.problem.severity == Severity::Error { &mut errors } else { &mut warnings }) +=
                        1;
                    status = status.max(exit_status(found.problem.code));
                    if self.json {
                        all.push(found)
                    } else {
                        report::problem(&found, checked.source.as_deref())
                    }
                }
            });
        }
        if self.json {
            report::json(&all)?;
        } else {
            let [files, errors, warnings] = [(files, "file"), (errors, "error"), (warnings, "warning")]
                .map(|(count, noun)| report::counted(count, noun));
            report::result(format!("checked {files}: {errors}, {warnings}\n").as_bytes())?;
        }
        if status == 0 { Ok(()) } else { Err(Failure { status: status.into() }) }
    }
}

fn exit_status(code: Code) -> u8 {
    match code {
        Code::LimitReached => 3,
        Code::Unreadable => 2,
        _ => (code.severity() == Severity::Error).into(),
    }
}
