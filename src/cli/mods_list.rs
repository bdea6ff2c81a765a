use super::{
    arguments::{Input, Install},
    report::{self, Outcome, cell},
};
use crate::{
    game::{
        Checked, Diagnostic, ListedMod, Options, ValueSource, files, list_mods,
        server::{Answer, Server, ShardList},
    },
    service::Settings,
};
use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct List {
    /// The file, a shard's folder, a cluster's folder (every shard), or - for standard input
    #[arg(short, long, value_name = "PATH", default_value = files::MOD_OVERRIDES)]
    file: PathBuf,

    #[command(flatten)]
    install: Install,

    /// Print the mods as one JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    settings: Settings,
}

impl List {
    pub fn execute(self) -> Outcome {
        let Answer { rows: shards, problems } =
            self.install.with_server(&self.file, &self.settings, |server| {
                if self.file == Path::new("-") {
                    self.standard_input(server)
                } else {
                    server.list_mods().map_err(report::file_error)
                }
            })?;
        if self.json {
            report::json(&shards.iter().flat_map(|shard| &shard.mods).collect::<Vec<_>>())?;
        } else {
            let titled = |ShardList { path, mods }: &ShardList| match shards.len() {
                1 => table(mods),
                _ => format!("{}\n{}", cell(&path.to_string_lossy()), table(mods)),
            };
            report::result(shards.iter().map(titled).collect::<Vec<_>>().join("\n").as_bytes())?;
        }
        report::shortfall(&problems)
    }

    fn standard_input(&self, server: &Server) -> Outcome<Answer<ShardList>> {
        let (script, options) = Input { path: self.file.clone() }.read_to_run(&self.settings)?;
        let options = Options { file_name: "-".into(), ..options };
        let list = list_mods(&script.bytes, &options, server.installed);
        let list = list.map_err(|error| report::error(&error, &script.path, script.source()))?;
        let file = |found: Diagnostic| {
            let source = script.source().filter(|_| found.path == options.file_name).map(Vec::from);
            Checked { path: (&found.path).into(), diagnostics: vec![found], source }
        };
        let problems = list.problems.into_iter().map(file).collect();
        Ok(Answer { rows: vec![ShardList { path: script.path, mods: list.mods }], problems })
    }
}

/// A line for each mod, in load order where that is known, and under it a line for each option.
fn table(mods: &[ListedMod]) -> String {
    const MAX_WIDTH: usize = 40;
    let Some(first) = mods.first() else { return "no mods\n".into() };
    let width = mods.iter().map(|it| it.folder_name.chars().count()).max().unwrap_or(0).clamp(3, MAX_WIDTH);
    let mut out = String::new();
    let line = |out: &mut String, [folder, enabled, order, name]: [&str; 4]| {
        _ = writeln!(out, "{}", format!("{folder:width$}  {enabled:7}  {order:5}  {name}").trim_end());
    };
    let [order, name] = if first.installed.is_some() { ["ORDER", "NAME"] } else { ["", ""] };
    line(&mut out, ["MOD", "ENABLED", order, name]);
    let mut ordered: Vec<_> = mods.iter().collect();
    ordered.sort_by_key(|it| it.load_order.unwrap_or(usize::MAX));
    for listed in ordered {
        let order = listed.load_order.map(|order| order.to_string()).unwrap_or_default();
        let remark = match listed.installed {
            Some(false) => "(not installed)",
            Some(true) if listed.enabled && listed.load_order.is_none() => "(does not load)",
            Some(true) if listed.failure.is_some() => "(its manifest fails)",
            _ => "",
        };
        let name = format!("{} {remark}", cell(listed.name.as_deref().unwrap_or_default()));
        line(
            &mut out,
            [
                &cell(&listed.folder_name),
                if listed.enabled { "yes" } else { "no" },
                &order,
                name.trim_start(),
            ],
        );
        let mut option = |name: &str, value: &str, remark| {
            _ = writeln!(out, "    {} = {}{remark}", cell(name), cell(value));
        };
        match &listed.options {
            Some(options) => options.iter().for_each(|it| {
                let remark = match it.source {
                    ValueSource::Override => "",
                    ValueSource::Saved => "  (saved in the shard)",
                    ValueSource::Manifest | ValueSource::Default => "  (default)",
                };
                option(&it.name, it.value.get(), remark)
            }),
            None => {
                listed.configuration_options.iter().for_each(|(name, value)| option(name, value.get(), ""))
            }
        }
    }
    out
}
