//! `check` of files whose place is unknown, each by its kind.

use super::{
    catalog::Catalog, disagreements, installed::Installed, loading::Loading, mod_rules, report::Report,
    worlds::vocabulary_reporting,
};
use crate::{
    Advice, Chunk,
    game::{
        diagnostics::{Checked, Code, Diagnostic, Problems, compile_reporting, result_of},
        kind::FileKind,
        modinfo,
        profile::Profile,
        sandbox::{self, Evaluation, Options},
        save::without_secrets,
        setup::Calls,
        source::At,
        world::{self, Circumstances, FILES, Inputs},
    },
};
use std::path::Path;

/// The problems of one file, as source or bytecode, in the order of their lines. `options.file_name`
/// says what kind of file it is. With `installed`, a `modoverrides.lua` is checked against those mods,
/// and what stops the server in their files comes too.
///
/// ```
/// use dstlua::game::{self, Code, Installed, Options};
///
/// let mut installed = Installed::default();
/// installed.add("workshop-7", "configuration_options = { { name = 'speed', default = 1 } }");
/// let file = b"return { [7] = { enabled = true, configuration_options = { sped = 2 } } }";
/// let options = Options { file_name: "modoverrides.lua".into(), ..Options::default() };
/// let found = game::check(file, &options, Some(&installed));
/// assert_eq!(found[0].problem.code, Code::UnknownOption);
/// assert!(found[0].problem.message.ends_with("did you mean \"speed\"?"));
/// ```
pub fn check(input: &[u8], options: &Options, installed: Option<&Installed>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let sink = &mut |file: Checked| found.extend(file.diagnostics);
    check_file(Path::new(&options.file_name), input, options, installed, &|_| false, &mut Report::new(sink));
    found
}

/// The problems of the `modoverrides.lua` of each shard of a cluster, each given with the path that its
/// problems are to have. The others are compared with the first, which should be the master's, and which
/// also gets the problems of the install.
pub fn check_shards(
    files: &[(&str, &[u8])],
    options: &Options,
    installed: Option<&Installed>,
) -> Vec<Vec<Diagnostic>> {
    let mut found = vec![Vec::new(); files.len()];
    let sink = &mut |file: Checked| {
        let shard = files.iter().position(|(path, _)| file.path == Path::new(path)).unwrap_or(0);
        found.get_mut(shard).into_iter().for_each(|found| found.extend(file.diagnostics.clone()));
    };
    check_overrides(
        files.iter().map(|&(path, input)| (Path::new(path), input)),
        options,
        installed,
        &mut Report::new(sink),
    );
    found
}

fn check_overrides<'a>(
    files: impl Iterator<Item = (&'a Path, &'a [u8])>,
    options: &Options,
    installed: Option<&Installed>,
    report: &mut Report,
) {
    let catalog = installed.map(|installed| Catalog::new(installed, options, report));
    let shards =
        files.map(|(path, input)| Loading::new(path, Some(input.into()), None, options, catalog.as_ref()));
    check_loadings(shards.collect(), options, report);
}

pub(super) fn check_loadings(mut shards: Vec<Loading>, options: &Options, report: &mut Report) {
    shards.iter_mut().for_each(|shard| mod_rules::check(shard, options, report));
    disagreements::check(&mut shards, options.encoding);
    shards.into_iter().for_each(|shard| shard.finish(report));
}

pub(super) fn check_file(
    path: &Path,
    input: &[u8],
    options: &Options,
    installed: Option<&Installed>,
    has_file: &dyn Fn(&str) -> bool,
    report: &mut Report,
) {
    let name = &options.file_name;
    let stored = Chunk::is_bytecode(input)
        .then(|| sandbox::compile(input, options).ok().as_ref().and_then(Profile::of));
    let profile = options
        .profile
        .or(stored.flatten())
        .unwrap_or_else(|| Profile::detect_within(name, input, &options.limits));
    let options = &Options { profile: Some(profile), ..options.clone() };
    let kind = match FileKind::of(name).filter(|kind| kind.profile() == profile) {
        None if profile == Profile::Modinfo => Some(FileKind::Manifest),
        None if profile == Profile::Calls => Some(FileKind::Setup),
        None if profile == Profile::Data && sandbox::is_save(name, input) => Some(FileKind::SaveRecord),
        kind => kind,
    };
    let mut problems = Problems::for_server_file(options);
    match kind {
        Some(FileKind::Manifest) => problems = modinfo::check(input, options, has_file),
        Some(FileKind::ModOverrides) => {
            return check_overrides([(path, input)].into_iter(), options, installed, report);
        }
        Some(kind @ (FileKind::LevelData | FileKind::Worldgen)) => {
            let file = usize::from(kind == FILES[1]);
            let mut inputs = Inputs { encoding: options.encoding, ..Inputs::default() };
            let mut both = FILES.map(|_| Problems::for_server_file(options));
            _ = inputs.read(file, input, options, &mut both[file]);
            world::check(
                &inputs,
                &vocabulary_reporting(installed, options, report),
                Circumstances::default(),
                &mut both,
            );
            std::mem::swap(&mut problems, &mut both[file]);
        }
        Some(FileKind::Setup | FileKind::ModSettings) => {
            _ = Calls::default().add(input, options, &mut problems)
        }
        Some(FileKind::Snapshot | FileKind::SaveRecord) => {
            _ = sandbox::run(input, options).map_err(|error| problems.add_error(&without_secrets(error), ""));
            // An index holds the server's password, so no line of a save is shown.
            return report.add(problems.finish(path, None));
        }
        None => {
            if profile == Profile::Data {
                _ = result_of(input, options, "", &mut problems);
            } else if let Ok(chunk) = compile_reporting(input, options, "", &mut problems) {
                _ = Evaluation::finished(&chunk, options).inspect_err(|error| problems.add_error(error, ""));
            }
            let advice = Advice::NameTheFile.worded(options.spelling);
            let message = format_args!(
                "only the Lua was checked, and none of the game's rules, because the name does not show which of its files this is{advice}"
            );
            if !problems.has(Code::BadBytecode) {
                problems.add(Code::UnknownKind, At::File, message);
            }
        }
    }
    report.add(problems.finish(path, Some(input)));
}
