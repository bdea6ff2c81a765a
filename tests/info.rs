//! `info` against the game's rules for manifests.

#[cfg(feature = "cli")]
mod support;

use dstlua::{
    ErrorKind, Limits,
    game::{self, Options},
};
use serde_json::{Value, json};

const VALID: &str = "name = 'N' description = 'D' author = 'A' version = '1' api_version = 10\n";

fn info(source: &str) -> Value {
    let output = game::info_json([VALID, source].concat().as_bytes(), &Options::default()).unwrap();
    serde_json::from_slice(&output.json).unwrap()
}

#[test]
fn fields_follow_the_rules_of_the_game() {
    for (source, field, expected) in [
        ("version = 1.10", "version", json!("1.1")),
        ("version = ' 2.0B\\n' version_compatible = 1", "version_compatible", json!("2.0b")),
        ("version_compatible = ' V1 '", "version_compatible", json!("v1")),
        ("api_version = 6 api_version_dst = 10", "api_version", json!(10)),
        ("api_version = 11", "loads", json!(false)),
        ("api_version = '10'", "loads", json!(false)),
        ("author = nil", "loads", json!(false)),
        ("author = nil api_version = 6", "loads", json!(true)),
        ("name = 'Early' pairs() name = 'Late'", "name", json!("Early")),
        ("name = {}", "name", json!("")),
        ("priority = '0x10'", "priority", json!(16)),
        ("priority = 0/0", "priority", json!(0)),
        ("all_clients_require_mod = 1", "scope", json!("everyone")),
        ("all_clients_require_mod = true client_only_mod = true", "scope", json!("client")),
        ("dst_compatible = false", "dst_compatible", json!(false)),
        ("server_filter_tags = { 'a', 2, {} }", "tags", json!(["a", "2"])),
        (
            "mod_dependencies = { { workshop = 'workshop-2', Lib = false, ['The Lib'] = true } }",
            "dependencies",
            json!([{"workshop": "workshop-2", "folders": ["Lib"], "names": ["The Lib"]}]),
        ),
        ("mod_dependencies = { { Lib = false } } client_only_mod = true", "dependencies", json!([])),
        (
            "game_modes = { { name = 'm', settings = { 7 } } }",
            "game_modes",
            json!([{"name": "m", "label": "", "description": "", "settings": {"1": 7}}]),
        ),
    ] {
        assert_eq!(info(source)[field], expected, "{source}");
    }
}

#[test]
fn rows_are_those_of_the_options_screen() {
    let info = info(
        "local function pick(data) return { description = data, data = data } end
        configuration_options = {
          { name = '', label = 'Title', options = { { description = '', data = 0 } }, default = 0 },
          { name = 'secret', default = 7 },
          { name = 'size', hover = 3, client = 1, options = { pick('1'), pick(1), nil, pick(2) }, default = 1 },
          nil, { name = 'lost', default = 1 } }",
    );
    let rows = info["configuration_options"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| &row["kind"]).collect::<Vec<_>>(), ["header", "hidden", "option"]);
    let choices = [json!("1"), json!(1)].map(|data| json!({"description": "1", "data": data, "hover": null}));
    let expected = json!({"kind": "option", "name": "size", "label": "size", "hover": "3", "client": true,
        "default": 1, "default_index": 1, "options": choices});
    assert_eq!(rows[2], expected);
}

#[test]
fn any_value_anywhere_fits_the_structs() {
    let values =
        ["nil", "true", "false", "0/0", "1/0", "'\\255\"'", "{}", "{ 1, x = {} }", "function() end", "loop"];
    for (value, indent) in values.into_iter().zip([false, true].into_iter().cycle()) {
        let source = format!(
            "local loop = {{}} loop[1] = loop  local v = {value}
            name, description, author, version, version_compatible, api_version, priority = v, v, v, v, v, v, v
            icon, icon_atlas, dst_compatible, server_filter_tags = v, v, v, {{ v }}
            mod_dependencies, game_modes = {{ {{ workshop = v }}, v }}, {{ {{ name = v, settings = v }}, v }}
            configuration_options = {{ {{ name = v, label = v, hover = v, default = v, options = v }},
              {{ name = 'a', default = v, options = {{ {{ description = v, data = v, hover = v }}, v }} }}, v }}"
        );
        let options = Options { indent, ..Options::default() };
        let typed = serde_json::to_value(game::info(source.as_bytes(), &options).unwrap()).unwrap();
        let json = game::info_json(source.as_bytes(), &options).unwrap().json;
        let written: Value = serde_json::from_slice(&json).unwrap();
        assert_eq!(typed.to_string(), written.to_string(), "{value}");
    }
}

/// `run` writes JSON from the heap, and a server's answers write it from a copy.
#[test]
fn a_value_has_the_same_json_in_a_list_of_mods_as_from_run() {
    const KEYS: [&str; 16] = [
        "1", "2", "3", "10", "11", "30", "0", "-1", "1.5", "2^53", "0.1 * 3", "true", "'1'", "'true'", "'é'",
        "f",
    ];
    const SCALARS: [&str; 12] =
        ["nil", "false", "7", "-zero", "0.1", "2^53", "1e300", "1/0", "0/0", "'\\0\"\\255'", "'é'", "f"];
    fn table(random: &mut fastrand::Rng, depth: u8) -> String {
        let field = |random: &mut fastrand::Rng| {
            let key = random.choice(KEYS).filter(|_| random.bool()).map(|key| format!("[{key}] = "));
            let is_table = depth < 3 && random.u8(..4) == 0;
            let value =
                if is_table { table(random, depth + 1) } else { random.choice(SCALARS).unwrap().into() };
            key.unwrap_or_default() + &value + ", "
        };
        format!("{{ {} }}", (0..random.u8(..6)).map(|_| field(random)).collect::<String>())
    }
    let options = Options { file_name: "modoverrides.lua".into(), ..Options::default() };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let value = format!("local zero, f = 0, function() end  local value = {}", table(&mut random, 0));
        let direct = game::run(format!("{value} return value").as_bytes(), &options).unwrap().json;
        let file = format!("{value} return {{ {{ configuration_options = {{ a = value }} }} }}");
        let mods = game::list_mods(file.as_bytes(), &options, None).unwrap().mods;
        assert_eq!(mods[0].configuration_options["a"].get(), str::from_utf8(&direct).unwrap(), "{value}");
    }
}

#[test]
#[cfg_attr(feature = "stress-collector", ignore = "its large heap would be collected millions of times")]
fn shared_values_stop_at_the_limits() {
    let limits = Limits { output: 1 << 20, ..Limits::default() };
    for (choices, text) in [(100_000, 1), (2, 100_000)] {
        let source = format!(
            "local choices, text = {{}}, ('x'):rep({text})  configuration_options = {{}}
            for i = 1, {choices} do choices[i] = {{ description = text, data = i }} end
            for i = 1, 100000 do configuration_options[i] = {{ name = 'a', default = 0, options = choices }} end"
        );
        let error = game::info(source.as_bytes(), &Options { limits, ..Options::default() }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
    let many = info("configuration_options = {} for i = 1, 5000 do configuration_options[i] = i end");
    assert_eq!(many["problems"].as_array().unwrap().len(), 101);
    assert_eq!(many["problems"][100]["message"], "4900 more problems of this kind are not listed");
}

#[test]
fn bytecode_gives_the_same_answer() {
    let options = Options::default();
    let bytecode = game::compile(VALID.as_bytes(), &options).unwrap().to_bytecode(true);
    assert_eq!(game::info_json(&bytecode, &options), game::info_json(VALID.as_bytes(), &options));
}

#[cfg(feature = "cli")]
mod on_disk {
    use super::*;
    use std::{fs, path::Path};

    fn dstlua(arguments: &[&str], path: &Path) -> Value {
        support::lines(Path::new("."), &[arguments, &[path.to_str().unwrap()]].concat()).remove(0)
    }

    #[test]
    fn an_icon_must_be_inside_the_mod() {
        let files = ["a.xml", "a.tex", "workshop-5/art/a.xml", "workshop-5/art/a.tex"];
        let root = support::folder_with(&files.map(|name| (name, "")));
        let folder = root.path().join("workshop-5");
        #[cfg(unix)]
        std::os::unix::fs::symlink(root.path(), folder.join("link")).unwrap();
        let icon = |atlas: &str| {
            fs::write(folder.join("modinfo.lua"), format!("icon_atlas = [[{atlas}]] icon = 'a.tex'"))
                .unwrap();
            dstlua(&["info"], &folder)["icon"].take()
        };
        assert_eq!(icon("./art/a.xml"), json!({"atlas": "art/a.xml", "texture": "art/a.tex"}));
        for outside in ["../a.xml", "link/a.xml", "art/b.xml", root.path().join("a.xml").to_str().unwrap()] {
            assert_eq!(icon(outside), Value::Null, "{outside}");
        }
    }

    #[test]
    fn a_zip_has_its_icon_and_a_broken_one_has_a_row() {
        let manifest = b"icon_atlas = 'a.xml' icon = 'a.tex'";
        let zip = support::zip_with(&[
            ("Lantern/a.xml", b""),
            ("Lantern/a.tex", b""),
            ("Lantern/modinfo.lua", manifest),
        ]);
        let root = support::folder_with(&[("lantern.zip", &zip)]);
        let path = root.path().join("lantern.zip");
        let row = dstlua(&["scan", "--info"], &path);
        assert_eq!(row["info"]["icon"], json!({"atlas": "a.xml", "texture": "a.tex"}));
        assert_eq!(row["info"], dstlua(&["info"], &path));

        fs::write(&path, "PK\x03\x04").unwrap();
        let row = dstlua(&["scan", "--info"], &path);
        assert_eq!((&row["error"]["kind"], &row["info"]["loads"]), (&json!("io"), &json!(false)));
    }
}
