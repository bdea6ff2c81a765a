use super::report::{self, JsonOut, Outcome};
use crate::{
    game::files::{Row, RowBody, find_mods, scan},
    service::Settings,
};
use indicatif::ProgressBar;
use std::{
    io::{self, BufWriter, IsTerminal, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

/// Rows are written in batches, but none waits for the next batch longer than this.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// Print one line of JSON for each mod under the paths, failed mods too
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua scan mods ugc_mods --locale zh > mods.jsonl
  dstlua scan mods --info                             # each ready for a settings form
  dstlua scan mods/workshop-378160973/modinfo.lua     # one mod, with its error as data")]
pub struct Scan {
    /// Folders to search, or single manifests and zips
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Give each mod's `info` in place of its globals
    #[arg(long)]
    info: bool,

    /// How many mods to run at once [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    settings: Settings,
}

impl Scan {
    pub fn execute(self) -> Outcome {
        for path in self.paths.iter().filter(|path| *path != Path::new("-")) {
            path.symlink_metadata().map_err(|error| report::error(&error.into(), path, None))?;
        }
        let mut mods = find_mods(&self.paths);
        let mut progress = None;
        let is_watched = io::stderr().is_terminal();
        // Where the rows go to the terminal too, they are the progress.
        if is_watched && !io::stdout().is_terminal() {
            let all: Vec<_> = mods.collect();
            progress = Some(ProgressBar::new(all.len() as u64));
            mods = Box::new(all.into_iter());
        }
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
        let json = JsonOut::new();
        let start = Instant::now();
        let (mut total, mut failed) = (0, 0);
        let mut last_flush = start;
        let sink = |row: Row| {
            (total, failed) = (total + 1, failed + usize::from(row.has_failed));
            progress.iter().for_each(|bar| bar.inc(1));
            out.write_all(&json.shown(&row.json))?;
            if last_flush.elapsed() > FLUSH_INTERVAL {
                last_flush = Instant::now();
                out.flush()?;
            }
            Ok(())
        };
        let body = if self.info { RowBody::Info } else { RowBody::Globals };
        let folder_name = self.settings.environment.folder_name.as_deref();
        let written = scan(mods, &self.settings.options(), folder_name, body, jobs, sink);
        progress.iter().for_each(ProgressBar::finish_and_clear);
        written.and_then(|()| out.flush()).map_err(report::output_failure)?;
        if total == 0 {
            self.paths.iter().for_each(|path| report::warning("there is no mod under this folder", path));
        } else if is_watched {
            let seconds = start.elapsed().as_secs_f64();
            eprintln!("scanned {} in {seconds:.2} s: {failed} failed", report::counted(total, "mod"));
        }
        Ok(())
    }
}
