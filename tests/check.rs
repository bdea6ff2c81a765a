//! `check` and `mods list`. In the inputs, a comment `--! code` marks each line that has that problem.

#[cfg(feature = "cli")]
mod support;

use dstlua::game::{self, Code, Diagnostic, Installed, Options, Severity};

const VALID: &str = "name = 'N' description = 'D' author = 'A' version = '1' api_version = 10 ";
const SIZES: &str =
    "local sizes = { { description = 'S', data = 4 }, { description = 'L', data = 0.1 * 3 } } ";

fn named(file_name: &str) -> Options {
    Options { file_name: file_name.into(), ..Options::default() }
}

fn assert_marked(source: &str, found: &[Diagnostic]) {
    let marks = source.lines().zip(1..).filter_map(|(text, line)| Some((text.split_once("--! ")?.1, line)));
    let expected: Vec<_> =
        marks.flat_map(|(codes, line)| codes.split(' ').map(move |it| (it, Some(line)))).collect();
    let actual: Vec<_> = found.iter().map(|it| (it.problem.code.name(), it.problem.line)).collect();
    assert_eq!(actual, expected, "{found:#?}");
}

fn assert_file(file_name: &str, source: &str, installed: Option<&Installed>) -> Vec<Diagnostic> {
    let found = game::check(source.as_bytes(), &named(file_name), installed);
    assert_marked(source, &found);
    found
}

fn server() -> Installed {
    let mut installed = Installed::default();
    let options = "configuration_options = { { name = 'radius', options = sizes, default = 4 }, nil, { name = 'late' } }";
    for (folder, rest) in [
        ("workshop-1", options),
        ("workshop-2", "name = 'Big Map' client_only_mod = true priority = '5'"),
        (
            "workshop-3",
            "name = 'A' mod_dependencies = { { workshop = 'workshop-9' }, { ['Big Map'] = true } }",
        ),
        ("Broken", "pairs()"),
        ("Alone", "standalone = true"),
    ] {
        installed.add(folder, [VALID, SIZES, rest].concat());
    }
    let setup = b"ServerModSetup('1') ServerModSetup '2' --ServerModSetup('3')";
    installed.add_calls(setup, &named("dedicated_server_mods_setup.lua")).unwrap();
    installed
}

#[test]
fn manifests() {
    for source in [
        "",
        "a = = 1 --! syntax-error\nb = 2\nc = ) --! syntax-error",
        "\nx = y.z --! runtime-error",
        "\nwhile true do end --! limit-reached",
        "\napi_version_dst = 11 --! future-api-version",
        "\napi_version = 6 --! old-api-version",
        "\nversion = {} --! wrong-field-type\nmod_dependencies = { 'Lib' } --! wrong-field-type",
        "\ndst_compatible = false --! not-dst-compatible",
        "client_only_mod = true\nall_clients_require_mod = true --! conflicting-scope",
        "local text = { en = 'a' }\nname = text[locale] .. '!' --! locale-failure",
        "configuration_options = {
           { name = '', options = { { description = '', data = 0 } }, default = 1 },
           { name = '', options = sizes, default = 1 },
           { name = 'a', options = sizes,
             default = 0.3 }, --! default-not-listed
           { name = 'a', options = sizes, default = 4 }, --! duplicate-option
           { name = 'b', options = sizes }, --! missing-default
           { name = 'c', default = 1, options = { { description = 'x', data = 1 },
             { description = 'y' } } }, --! options-screen-crash
           { name = 'd', default = 1, options = { { data = 1 } } }, --! options-screen-crash
           nil,
           { name = 'e' } } --! lost-behind-hole",
        "local function add(name) configuration_options = { { name = name, options = sizes, default = 5 } } end
         add('made') --! default-not-listed",
    ] {
        assert_file("modinfo.lua", &[VALID, SIZES, source].concat(), None);
    }
}

#[test]
fn a_slow_manifest_says_which_locales_were_not_tried() {
    let source = [VALID, "for i = 1, 20000 do end if locale == 'zh' then fail() end"].concat();
    let codes = |steps| {
        let limits = dstlua::Limits { steps, ..Default::default() };
        let found = game::check(source.as_bytes(), &Options { limits, ..Options::default() }, None);
        found.iter().map(|it| it.problem.code).collect::<Vec<_>>()
    };
    assert_eq!(codes(100_000), [Code::LocalesSkipped]);
    assert_eq!(codes(10_000_000), [Code::LocaleFailure]);
}

#[test]
fn server_files_alone() {
    for (name, source) in [
        ("modoverrides.lua", "\u{FEFF}return {} --! byte-order-mark"),
        ("modoverrides.lua", "return --! returns-nothing"),
        ("modoverrides.lua", "return 5 --! not-a-table"),
        (
            "modoverrides.lua",
            "local t = { client_mods_disabled = true,
               a = true, --! bad-entry
               b = { configuration_options = {} }, --! enabled-missing
               c = { enabled = 'false' }, --! enabled-not-boolean
               d = { enabled = true, config = {} }, --! ignored-field
               ['7'] = { enabled = true },
               ['workshop-7'] = { enabled = true }, --! duplicate-key
               e = { enabled = false },
               ['e'] = { enabled = true } } --! duplicate-key
             return t",
        ),
        (
            "leveldataoverride.lua",
            "return { id = 1, location = 1, overrides = {} } --! missing-field missing-field",
        ),
        ("worldgenoverride.lua", "return { --! override-not-enabled\npresett = 'A' } --! ignored-field"),
        ("worldgenoverride.lua", "KLEI     1 return { override_enabled = false, misc = { day = 'long' } }"),
        (
            "dedicated_server_mods_setup.lua",
            "ServerModSetup('1')\nServerModSetup('workshop-2') --! bad-workshop-id",
        ),
    ] {
        assert_file(name, source, None);
    }
}

#[test]
fn overrides_against_installed_mods() {
    let source = "return {
        ['1'] = { enabled = true, configuration_options = { late = 1,
          radius = '4', --! wrong-value-type
          Raduis = 4 } }, --! unknown-option
        [2] = { enabled = true }, --! client-only-mod
        ['workshop-3'] = { enabled = true }, --! not-in-setup missing-dependency
        ['Big Map'] = { enabled = true }, --! not-installed
        Gone = { enabled = false },
        Alone = { enabled = true }, --! standalone-mod
        Broken = { enabled = true } } --! broken-mod";
    let found = assert_file("modoverrides.lua", source, Some(&server()));
    let hints: Vec<_> =
        found.iter().filter_map(|it| Some(it.problem.message.split_once("did you mean ")?.1)).collect();
    assert_eq!(hints, ["\"radius\"?", "\"workshop-2\"?"]);
    assert_eq!(found[1].column, Some(11));

    for value in ["0.3 } } }", "5 } } } --! unlisted-value"] {
        let source =
            format!("return {{ [1] = {{ enabled = true, configuration_options = {{ radius = {value}");
        assert_file("modoverrides.lua", &source, Some(&server()));
    }
    let mut forcing = server();
    forcing.add_calls(b"ForceEnableMod('Alone')", &named("modsettings.lua")).unwrap();
    assert_file(
        "modoverrides.lua",
        "return { Alone = { enabled = false } } --! force-enabled",
        Some(&forcing),
    );
}

#[test]
fn shards_are_compared_by_meaning() {
    let master = "return { ['workshop-1'] = { enabled = true, configuration_options = { radius = 4 } } }";
    for caves in [
        "return { [1] = { enabled = true } }",
        "return { [1] = { enabled = false } } --! shards-disagree",
        "return { [1] = { enabled = true, configuration_options = {\nradius = 0.3 } } } --! shards-disagree",
    ] {
        let files = [("Master", master.as_bytes()), ("Caves", caves.as_bytes())];
        let found = game::check_shards(&files, &Options::default(), Some(&server()));
        assert_marked(master, &found[0]);
        assert_marked(caves, &found[1]);
    }
}

#[test]
fn the_list_has_load_order_and_effective_values() {
    let source = b"local on = { enabled = true } return { ['1'] = on, ['2'] = on, ['3'] = on, Broken = on, Alone = {} }";
    let mods = game::list_mods(source, &named("modoverrides.lua"), Some(&server())).unwrap().mods;
    assert_eq!(
        mods.iter().map(|it| it.load_order).collect::<Vec<_>>(),
        [Some(4), Some(1), Some(2), Some(3), None]
    );
    let radius = &mods[0].options.as_ref().unwrap()[0];
    assert_eq!((&*radius.name, radius.value.get(), radius.overridden), ("radius", "4", false));
}

#[test]
#[cfg_attr(feature = "stress-collector", ignore = "its large heap would be collected millions of times")]
fn shared_settings_stop_at_the_limits() {
    let source = "local t, s = {}, {} for i = 1, 100000 do
        s[i], t[i] = i, { enabled = true, configuration_options = s } end return t";
    let found = game::check(source.as_bytes(), &named("modoverrides.lua"), None);
    assert_eq!(found.iter().map(|it| it.problem.code).collect::<Vec<_>>(), [Code::LimitReached]);
}

#[test]
#[cfg_attr(feature = "stress-collector", ignore = "its large heap would be collected millions of times")]
fn settings_whose_names_decode_alike_are_not_each_compared_with_all_choices() {
    let mut installed = Installed::default();
    let manifest = r"local choices = {} for i = 1, 20000 do choices[i] = { description = '', data = i } end
        configuration_options = { { name = '\255\255', default = 1, options = choices } }";
    installed.add("lantern", manifest);
    let source = "local values = {} for one = 248, 255 do for other = 128, 255 do
        values[('').char(one, other)] = 0.5 end end
        return { lantern = { enabled = true, configuration_options = values } }";
    let found = game::check(source.as_bytes(), &named("modoverrides.lua"), Some(&installed));
    let codes: Vec<_> = found.iter().map(|it| it.problem.code).collect();
    assert_eq!(codes, [Code::UnlistedValue, Code::UnknownOption]);
}

#[test]
fn the_manual_lists_every_code() {
    let row = |code: &Code| {
        let severity = if code.severity() == Severity::Error { "error" } else { "warning" };
        format!("| `{}` | {severity} | {} |", code.name(), code.meaning())
    };
    let (_, table) = include_str!("../docs/problems.md").split_once("## Codes").unwrap();
    let rows: Vec<_> = table.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(rows, Code::ALL.iter().map(row).collect::<Vec<_>>());
}

#[cfg(feature = "cli")]
#[test]
fn a_cluster_on_disk() {
    let root = support::folder_with(&[
        ("mods/workshop-1/modinfo.lua", &*format!("{VALID} icon = 'a.tex' icon_atlas = 'a.xml'")),
        ("mods/workshop-1/modmain.lua", ""),
        ("mods/workshop-1/worldgenoverride.lua", "a sample, which makes no shard"),
        ("ugc/Cluster/Master/content/322330/2/modinfo.lua", "fail()"),
        ("Other/modoverrides.lua", "return { [2] = { enabled = true }, [3] = { enabled = true } }"),
        ("Cluster/cluster.ini", ""),
        ("mods/dedicated_server_mods_setup.lua", ""),
        ("Cluster/Master/modoverrides.lua", "return { ['1'] = { enabled = true } }"),
        ("Cluster/Caves/leveldataoverride.lua", "return { id = 1, name = 1, desc = 1, location = 1 }"),
    ]);
    let run = |arguments: &str, status: i32| {
        let done = support::dstlua(root.path(), &arguments.split(' ').collect::<Vec<_>>(), b"");
        assert_eq!(done.status, status, "{arguments}: {}", done.messages);
        done.out
    };
    let codes = |arguments, status| {
        let problems: Vec<game::Problem> = serde_json::from_str(&run(arguments, status)).unwrap();
        problems.iter().map(|problem| problem.code.name()).collect::<Vec<_>>()
    };
    assert_eq!(
        codes("check Cluster --mods mods --json", 1),
        ["not-in-setup", "shards-disagree", "missing-field"]
    );
    assert_eq!(codes("check mods --json", 0), ["missing-icon"]);
    assert_eq!(codes("check absent --json", 2), ["unreadable"]);
    assert_eq!(run("check mods", 0), "checked 2 files: 0 errors, 1 warning\n");
    let table = "MOD         ENABLED  ORDER  NAME\nworkshop-1  yes      1      N\n";
    assert_eq!(run("mods list -f Cluster/Master --mods mods", 0), table);
    let table = run("mods list -f Other --mods ugc", 0);
    assert!(table.contains("workshop-2  yes      1      (its manifest fails)\n"), "{table}");
    assert!(table.contains("workshop-3  yes             (not installed)\n"), "{table}");

    assert_eq!(codes("check ugc/Cluster --json", 1), ["runtime-error"]);
    std::fs::remove_dir_all(root.path().join("Other")).unwrap();
    assert_eq!(
        codes("check . --json", 1),
        ["shards-disagree", "missing-field", "missing-icon", "runtime-error"]
    );
    assert_eq!(run("check .", 1), "checked 6 files: 2 errors (1 fatal), 2 warnings\n");
}
