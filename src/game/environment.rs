//! The globals that each profile starts with.

use super::{Options, Profile, server_file::ServerFile, string_methods};
use crate::{
    Libraries, json, stdlib,
    vm::{Args, Gc, NOTHING, Outcome, Result, Table, Value, Vm, one},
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

/// What a run needs to find its result. Both tables are on the stack, out of the script's reach.
#[derive(Clone, Copy)]
pub(super) struct Environment {
    /// The globals as they were before the script ran.
    pub presets: Gc<Table>,
    /// For the `calls` profile, the calls made so far.
    pub calls: Gc<Table>,
}

pub(super) fn install(
    vm: &mut Vm,
    profile: Profile,
    chunk_name: &[u8],
    options: &Options,
) -> Result<Environment> {
    let (globals, calls) = (vm.globals, vm.heap.new_table()?);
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
        Profile::Data => {}
    }
    for (name, value) in &options.presets {
        let value = json::from_json(vm, value)?;
        vm.set_field(globals, name, value)?;
    }
    let presets = vm.heap.new_table_with(0, globals.entries().len())?;
    globals.pairs().try_for_each(|(name, value)| presets.set(&mut vm.heap, name, value))?;
    vm.results([presets.into(), calls.into()])?;
    Ok(Environment { presets, calls })
}

/// Each of the two files has only its own functions. Under another name, or stripped of its name,
/// either may be meant.
fn call_functions(chunk_name: &[u8]) -> impl Iterator<Item = &'static str> + use<> {
    let file = chunk_name.strip_prefix(b"@").and_then(|name| ServerFile::of(&String::from_utf8_lossy(name)));
    let setup = if file == Some(ServerFile::Settings) { &[] } else { SETUP_FUNCTIONS };
    let settings = if file == Some(ServerFile::Setup) { &[] } else { SETTINGS_FUNCTIONS };
    setup.iter().chain(settings).copied()
}

fn choose_translation(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let translations = args.typed(vm, 1, "table", |value| {
        value.as_table().map(|_| value).or(value.as_string().map(|_| value))
    })?;
    let chosen = vm.index(translations, args.callee(vm).captures()[0].get())?;
    one(if chosen.is_truthy() { chosen } else { vm.index(translations, 1usize.into())? })
}

fn record_call(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let [name, calls] = args.callee(vm).captures() else { unreachable!("`install` captures two values") };
    let calls = calls.get().as_table().expect("`install` captured the list");
    let arguments: Vec<Value> = args.all(vm).into();
    let (call, arguments) = (vm.heap.new_table_with(0, 2)?, vm.heap.new_list(&arguments)?);
    vm.set_field(call, "call", name.get())?;
    vm.set_field(call, "args", arguments)?;
    let count = calls.length(&mut vm.heap)?;
    calls.set_integer(&mut vm.heap, count as i64 + 1, call.into()).and(NOTHING)
}

/// For an error that comes of a missing standard name, says why it is missing.
pub(super) fn missing_library_hint(message: &str) -> Option<String> {
    let (name, rest) = message.split_once(" global '")?.1.split_once('\'')?;
    (rest == " (a nil value)" && STANDARD_NAMES.split(' ').any(|standard| standard == name)).then(|| {
        format!("the game gives this file no `{name}`, so it fails there too (`--as lua` runs it with the standard library)")
    })
}
