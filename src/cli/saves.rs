use super::{
    arguments::Install,
    report::{self, Outcome, cell},
};
use crate::{game::Snapshot, service::Settings};
use std::path::PathBuf;

/// List each shard's snapshots, with day and season, the newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua saves -f MyCluster
  dstlua saves -f MyCluster/Master --json")]
pub struct Saves {
    /// A cluster's folder (every shard), or a shard's
    #[arg(short, long, value_name = "PATH", default_value = ".")]
    file: PathBuf,

    /// Print the snapshots as one JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Saves {
    pub fn execute(self) -> Outcome {
        let answer = Install::default()
            .with_server(&self.file, &self.settings, |server| server.saves().map_err(report::file_error))?;
        if self.json { report::json(&answer.rows) } else { report::result(table(&answer.rows).as_bytes()) }?;
        report::shortfall(&answer.problems)
    }
}

fn table(snapshots: &[Snapshot]) -> String {
    let Some(width) = snapshots.iter().map(|it| it.shard.chars().count().max("SHARD".len())).max() else {
        return "no snapshots\n".into();
    };
    let line = |[shard, number, day, phase, season]: [&str; 5]| {
        format!("{shard:width$}  {number:>8}  {day:>5}  {phase:5}  {season}\n")
    };
    let row = |it: &Snapshot| {
        let text = |text: &Option<String>| cell(text.as_deref().unwrap_or("?"));
        let left = it
            .days_left_in_season
            .map(|days| format!(", {} left", report::counted(days.max(0) as usize, "day")));
        let day = text(&it.day.map(|day| day.to_string()));
        line([
            &cell(&it.shard),
            &it.snapshot.to_string(),
            &day,
            &text(&it.phase),
            &(text(&it.season) + &left.unwrap_or_default()),
        ])
    };
    line(["SHARD", "SNAPSHOT", "DAY", "PHASE", "SEASON"]) + &snapshots.iter().map(row).collect::<String>()
}
