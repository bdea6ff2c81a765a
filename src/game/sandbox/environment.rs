//! The globals that each profile starts with.

use super::{options::Options, string_methods};
use crate::{
    Advice, Error, Libraries,
    game::{kind::FileKind, profile::Profile},
    json, stdlib,
    vm::{Args, Event, NOTHING, Outcome, Pin, Result, Value, Vm, one},
};

const SETUP_FUNCTIONS: &[&str] = &["ServerModSetup", "ServerModCollectionSetup"];
const SETTINGS_FUNCTIONS: &[&str] = &[
    "ForceEnableMod",
    "EnableModDebugPrint",
    "EnableModError",
    "DisableModDisabling",
    "DisableLocalModWarning",
];

/// Standard names that the game's files do not have, and that authors expect.
const STANDARD_NAMES: &str = "_G _VERSION assert bit32 collectgarbage coroutine debug dofile error getfenv \
    getmetatable io ipairs load loadfile loadstring math next os package pairs pcall print rawequal rawget rawlen \
    rawset require select setfenv setmetatable string table tonumber tostring type unpack xpcall";

/// How many reads of unset globals are noted, and how much of each name.
const MAX_UNSET: usize = 100;
const MAX_NAME: usize = 100;

/// The globals that a data file read though nothing had set them, each with its line.
#[derive(Default)]
pub(super) struct UnsetGlobals(pub Vec<(String, Option<u32>)>);

/// What a run needs to find its result.
pub(super) struct Environment {
    /// The globals as they were before the script ran.
    pub presets: Pin,
    /// For the `calls` profile, the calls made so far.
    pub calls: Pin,
}

pub(super) fn install(
    vm: &mut Vm,
    profile: Profile,
    chunk_name: &[u8],
    options: &Options,
) -> Result<Environment> {
    let globals = vm.globals;
    let calls = vm.heap.new_table()?;
    match profile {
        Profile::Lua => stdlib::open(vm, Libraries::SAFE)?,
        _ => vm.open_string_methods = Some(string_methods::open),
    }
    match profile {
        Profile::Lua | Profile::Modinfo => {
            let (locale, folder_name) = (vm.string(&options.locale)?, vm.string(&options.folder_name)?);
            let choose = vm.new_native(choose_translation, [locale])?;
            vm.set_field(globals, "locale", locale)?;
            vm.set_field(globals, "folder_name", folder_name)?;
            vm.set_field(globals, "ChooseTranslationTable", choose)?;
        }
        Profile::Calls => {
            for name in call_functions(chunk_name) {
                let call = vm.string(name)?;
                let function = vm.new_native(record_call, [call, calls.into()])?;
                vm.set_field(globals, name, function)?;
            }
        }
        Profile::Data => {
            let metatable = vm.heap.new_table()?;
            let note = vm.new_native(note_unset, [])?;
            vm.set_field(metatable, Event::Index.name(), note)?;
            vm.set_metatable(globals.into(), Some(metatable));
        }
    }
    for (name, value) in &options.presets {
        let value = json::from_json(vm, value)?;
        vm.set_field(globals, name, value)?;
    }
    let presets = vm.heap.new_table_with(0, globals.entries().len())?;
    globals.pairs().try_for_each(|(name, value)| presets.set(&mut vm.heap, name, value))?;
    Ok(Environment { presets: vm.pin(presets.into()), calls: vm.pin(calls.into()) })
}

/// Each of the two files has only its own functions. Under another name, or stripped of its name,
/// either may be meant.
fn call_functions(chunk_name: &[u8]) -> impl Iterator<Item = &'static str> + use<> {
    let file = chunk_name.strip_prefix(b"@").and_then(|name| FileKind::of(&String::from_utf8_lossy(name)));
    let setup = if file == Some(FileKind::ModSettings) { &[] } else { SETUP_FUNCTIONS };
    let settings = if file == Some(FileKind::Setup) { &[] } else { SETTINGS_FUNCTIONS };
    setup.iter().chain(settings).copied()
}

fn choose_translation(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let translations = args.typed(vm, 1, "table", |value| {
        value.as_table().map(|_| value).or(value.as_string().map(|_| value))
    })?;
    let chosen = vm.index(translations, args.callee(vm).captures()[0].get())?;
    one(if chosen.is_truthy() { chosen } else { vm.index(translations, 1usize.into())? })
}

fn note_unset(vm: &mut Vm, args: Args) -> Result<Outcome> {
    if vm.extension::<UnsetGlobals>().0.len() < MAX_UNSET {
        let name = args.string(vm, 2)?;
        let name = String::from_utf8_lossy(&name.bytes()[..name.bytes().len().min(MAX_NAME)]).into_owned();
        let line = vm.activation(vm.running_thread(), 1).and_then(|reader| reader.line);
        vm.extension::<UnsetGlobals>().0.push((name, line));
    }
    NOTHING
}

fn record_call(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let callee = args.callee(vm);
    let [name, calls] = callee.captures() else { unreachable!("`install` captures two values") };
    let calls = calls.get().as_table().expect("`install` captured the list");
    let arguments: Vec<Value> = args.all(vm).into();
    let (call, arguments) = (vm.heap.new_table_with(0, 2)?, vm.heap.new_list(&arguments)?);
    vm.set_field(call, "call", name.get())?;
    vm.set_field(call, "args", arguments)?;
    let count = calls.length(&mut vm.heap)?;
    calls.set_integer(&mut vm.heap, count as i64 + 1, call.into()).and(NOTHING)
}

/// To an error that comes of a missing standard name, adds why it is missing.
pub(super) fn explain_missing_library(error: Error) -> Error {
    let missing =
        error.message().split_once(" global '").and_then(|(_, rest)| rest.strip_suffix("' (a nil value)"));
    match STANDARD_NAMES.split(' ').find(|&name| Some(name) == missing) {
        Some(name) => error
            .with_hint(format_args!("the game gives this file no `{name}`, so it fails there too"))
            .with_advice(Advice::RunAsLua),
        None => error,
    }
}
