use crate::{
    arguments::{self, ModFolders, Sandbox},
    report::{self, Failure, Outcome, printable},
};
use dstlua::game::{ListedMod, Options, Severity, files, list_mods};
use std::{fmt::Write, path::PathBuf};

#[derive(clap::Args)]
pub struct List {
    /// The file, a shard's folder, a cluster's folder (every shard), or - for standard input
    #[arg(short, long, value_name = "PATH", default_value = files::MOD_OVERRIDES)]
    file: PathBuf,

    #[command(flatten)]
    mods: ModFolders,

    /// Print the mods as one JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sandbox: Sandbox,
}

impl List {
    pub fn execute(self) -> Outcome {
        let options = self.sandbox.options();
        let installed = self.mods.read(&options)?;
        let paths = files::overrides_files(&self.file);
        let paths = paths.map_err(|error| report::error(&error, &self.file, None))?;
        let (mut shards, mut is_broken) = (Vec::new(), false);
        for path in paths {
            // A shard needs no such file, though one that was asked for by name must exist.
            if path != self.file && !path.is_file() {
                shards.push((path, Vec::new()));
                continue;
            }
            let script = arguments::read(&path, &options.limits)?;
            let options = Options { file_name: path.to_string_lossy().into(), ..options.clone() };
            let list = list_mods(&script.bytes, &options, installed.as_ref());
            let list = list.map_err(|error| report::error(&error, &path, script.source()))?;
            list.problems.iter().for_each(|found| report::problem(found, script.source()));
            is_broken |= list.problems.iter().any(|found| found.problem.severity == Severity::Error);
            shards.push((path, list.mods));
        }
        if self.json {
            report::json(&shards.iter().flat_map(|(_, mods)| mods).collect::<Vec<_>>())?;
        } else {
            let titled = |(path, mods): &(PathBuf, Vec<_>)| match shards.len() {
                1 => table(mods),
                _ => format!("{}\n{}", cell(&path.to_string_lossy()), table(mods)),
            };
            report::result(shards.iter().map(titled).collect::<Vec<_>>().join("\n").as_bytes())?;
        }
        if is_broken { Err(Failure { status: 1.into() }) } else { Ok(()) }
    }
}

/// A mod's text, on one line.
fn cell(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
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
                option(&it.name, it.value.get(), if it.overridden { "" } else { "  (default)" })
            }),
            None => {
                listed.configuration_options.iter().for_each(|(name, value)| option(name, value.get(), ""))
            }
        }
    }
    out
}
