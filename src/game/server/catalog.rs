//! An install in one language. Each of its files is run once, however many shards ask about it.

use super::{
    installed::{Installed, Package},
    report::Report,
};
use crate::{
    Result,
    game::{
        diagnostics::{Checked, Problems},
        kind::FileKind,
        modinfo::Summary,
        sandbox::Options,
        setup::Calls,
    },
};
use std::cell::{Cell, OnceCell};

pub struct Catalog<'a> {
    pub installed: &'a Installed,
    pub options: &'a Options,
    pub calls: Calls,
    /// Whether there is a `dedicated_server_mods_setup.lua` that runs.
    pub has_setup: bool,
    /// `modsettings.lua`, and its text.
    pub mod_settings: Option<(&'a Package, Vec<u8>)>,
    /// The memory left for what is kept of the mods.
    pub memory: Cell<usize>,
    summaries: Vec<OnceCell<Result<Summary>>>,
}

impl<'a> Catalog<'a> {
    /// Runs the two files of calls, and reports their problems and the folders that could not be searched.
    pub fn new(installed: &'a Installed, options: &'a Options, report: &mut Report) -> Self {
        let mut catalog = Self {
            installed,
            options,
            calls: Calls::default(),
            has_setup: false,
            mod_settings: None,
            memory: options.limits.memory.into(),
            summaries: installed.packages.iter().map(|_| OnceCell::new()).collect(),
        };
        for package in &installed.packages {
            package.unsearched().inspect(|error| report.add(Checked::failed(&package.path, error, options)));
        }
        for package in &installed.call_files {
            let text = match package.read(&options.limits) {
                Ok(script) => script.bytes,
                Err(error) => {
                    report.add(Checked::failed(&package.path, &error, options));
                    continue;
                }
            };
            let name = package.path.file_name().unwrap_or_default().to_string_lossy();
            let kind = FileKind::of(&name);
            let options = Options { file_name: name.into(), ..options.for_kind(FileKind::Setup) };
            let mut problems = Problems::for_server_file(&options);
            let has_run = catalog.calls.add(&text, &options, &mut problems).is_ok();
            report.add(problems.finish(&package.path, Some(&text)));
            catalog.has_setup |= has_run && kind != Some(FileKind::ModSettings);
            if kind != Some(FileKind::Setup) {
                catalog.mod_settings = Some((package, text));
            }
        }
        catalog
    }

    pub fn summary(&self, index: usize) -> &Result<Summary> {
        self.summaries[index].get_or_init(|| {
            let package = &self.installed.packages[index];
            let options = package.options(self.options);
            Summary::read(&package.path, &package.read(&options.limits)?.bytes, &options, &self.memory)
        })
    }
}
