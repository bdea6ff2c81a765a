//! Save files in each of their wrappers, whole and damaged, and the list of snapshots.

use crate::{
    common::*,
    support::{dstlua, folder_with, run, write},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use dstlua::{
    ErrorKind, Limits,
    game::{self, Options},
};
use fastrand::Rng;
use flate2::{Compression, write::ZlibEncoder};
use serde_json::{Value, json};
use std::{io::Write, path::Path};

const SNAPSHOT: &str = "0000000007";
const META: &str = "0000000007.meta";
const PASSWORD: &str = "swordfish";

fn compressed_claiming(length: usize, plain: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    let packed = encoder.finish().unwrap();
    let header = [1, 16, length as u32, packed.len() as u32].map(u32::to_le_bytes);
    format!("KLEI     1D{}", STANDARD.encode([header.as_flattened(), &packed].concat())).into()
}

pub fn compressed(plain: &[u8]) -> Vec<u8> {
    compressed_claiming(plain.len(), plain)
}

/// After the mark come bits, the highest first: a flag for the long form, and the length from its low byte.
fn player(lua: &[u8]) -> Vec<u8> {
    let is_long = lua.len() >= 1 << 15;
    let bytes = &lua.len().to_le_bytes()[..if is_long { 4 } else { 2 }];
    let (last, rest) = bytes.split_last().unwrap();
    let rest: String = rest.iter().map(|byte| format!("{byte:08b}")).collect();
    let bits = format!("{}{rest}{last:07b}", u8::from(is_long));
    let field = (0..bytes.len()).map(|at| u8::from_str_radix(&bits[8 * at..][..8], 2).unwrap());
    [3].into_iter().chain(field).chain(lua.iter().copied()).collect()
}

/// A world that is built from one function a section.
fn world(sections: &Value) -> String {
    let section = |(name, value)| {
        format!(
            "tablefunctions.{name} = function() return {} end\nsavedata.{name} = tablefunctions.{name}()\n",
            lua(value)
        )
    };
    let sections: String = sections.as_object().unwrap().iter().map(section).collect();
    format!("local savedata = {{}}\nlocal tablefunctions = {{}}\n{sections}return savedata\0")
}

fn lua(value: &Value) -> String {
    let fields: Vec<_> = match value {
        Value::Array(items) => items.iter().map(lua).collect(),
        Value::Object(members) => members.iter().map(|(name, it)| format!("{name}={}", lua(it))).collect(),
        scalar => return scalar.to_string(),
    };
    format!("{{{}}}", fields.join(","))
}

fn entities(random: &mut Rng, count: usize) -> Value {
    let mut entity = || {
        let name = random.choice(["pine", "路牌", "a \"sign\"\n"]);
        json!({"name": name, "x": f64::from(random.i32(-900..900)) + 0.25, "burnt": random.bool()})
    };
    json!({"entities": (0..count).map(|_| entity()).collect::<Vec<_>>(), "version": 5})
}

/// The value in each form that the server writes, under a name that it gives that form.
fn forms(value: &Value) -> [(&'static str, Vec<u8>); 7] {
    let source = format!("return {}", lua(value));
    [
        (SNAPSHOT, world(value).into()),
        (SNAPSHOT, format!("{source}\0").into()),
        (SNAPSHOT, player(source.as_bytes())),
        (META, format!("{source}\0").into()),
        ("shardindex", format!("KLEI     1 {source}").into()),
        ("modindex", compressed(source.as_bytes())),
        ("modconfiguration_modinfo_viewer", compressed(source.as_bytes())),
    ]
}

fn read(file_name: &str, bytes: &[u8], limits: Limits) -> dstlua::Result<Value> {
    let output = game::run(bytes, &Options { file_name: file_name.into(), limits, ..Options::default() })?;
    Ok(serde_json::from_slice(&output.json).unwrap())
}

#[test]
fn every_form_gives_back_what_was_saved() {
    let mut random = Rng::with_seed(1);
    for count in (0..40).chain([600, 1000, 3000]) {
        let value = entities(&mut random, count);
        for (name, mut bytes) in forms(&value) {
            if bytes[0] == 3 {
                bytes.extend((0..count).map(|_| random.u8(..)));
            }
            for name in [name, "stdin"] {
                assert_eq!(read(name, &bytes, Limits::default()).as_ref(), Ok(&value), "{name}, {count}");
            }
        }
    }
    let profile = json!({"volume": 7});
    assert_eq!(read("profile", &compressed(profile.to_string().as_bytes()), Limits::default()), Ok(profile));
}

#[test]
fn a_cut_save_is_called_damaged() {
    let value = entities(&mut Rng::with_seed(2), 3);
    for (name, bytes) in forms(&value) {
        // Only the last NUL can go without loss. The server leaves some files empty.
        let needed = bytes.strip_suffix(b"\0").unwrap_or(&bytes).len();
        for cut in (1..needed).map(|length| &bytes[..length]).filter(|cut| cut != b"KLEI     1 ") {
            let outcome = read(name, cut, Limits::default());
            let is_said =
                outcome.as_ref().is_err_and(|error| error.message().contains("damaged or cut short"));
            assert!(is_said, "{name}: {} gave {outcome:?}", cut.escape_ascii());
        }
    }
}

#[test]
fn a_changed_byte_of_a_compressed_save_never_gives_another_value() {
    let mut random = Rng::with_seed(3);
    let value = entities(&mut random, 5);
    let whole = compressed(format!("return {}", lua(&value)).as_bytes());
    for at in "KLEI     1D".len()..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] = random.alphanumeric() as u8;
        match read("modindex", &damaged, Limits::default()) {
            Ok(found) => assert_eq!(found, value),
            Err(error) => {
                assert!(error.kind() == ErrorKind::Limit || error.message().contains("damaged"), "{error}")
            }
        }
    }
}

#[test]
fn unpacking_stops_at_the_limit_whatever_the_header_says() {
    let limits = Limits { source: 10_000, ..Limits::default() };
    let padded = |length: usize| format!("{:length$}", "return 1").into_bytes();
    assert_eq!(read("modindex", &compressed(&padded(10_000)), limits), Ok(json!(1)));
    assert_eq!(read("modindex", &compressed(&padded(10_001)), limits).unwrap_err().kind(), ErrorKind::Limit);
    for (claimed, actual) in [(8, 60_000), (10_000, 60_000), (10_000, 8)] {
        let error = read("modindex", &compressed_claiming(claimed, &padded(actual)), limits).unwrap_err();
        assert!(error.message().contains("damaged"), "{error}");
    }
}

#[test]
fn a_world_may_be_larger_than_other_files() {
    let large = world(&json!({"map": "A".repeat(Limits::default().source)}));
    let folder = folder_with(&[(SNAPSHOT, &large), ("copy.lua", &large)]);
    assert!(run(&folder, &format!("run {SNAPSHOT}")).ends(0, "").out.len() > Limits::default().source);
    run(&folder, &format!("run {SNAPSHOT} --max-source 8MiB")).ends(3, "--max-source");
    run(&folder, "run copy.lua").ends(3, "--max-source");
}

#[test]
fn edits_refuse_saves() {
    for (name, bytes) in forms(&json!({"version": 5})) {
        let folder = folder_with(&[(name, &bytes)]);
        run(&folder, &format!(r#"patch {name} {{"version":6}}"#)).ends(1, "save file");
        run(&folder, &format!("mods enable 1 -f {name}")).ends(2, "modoverrides.lua");
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), bytes);
        // The plain header alone is no sign of a save: `modoverrides.lua` may have it too.
        if name != "shardindex" {
            dstlua(Path::new("."), &["patch", "-", "{}"], &bytes).ends(1, "save file");
        }
    }
}

fn moment(cycles: u32, season: &str) -> Value {
    let seasons = json!({"season": season, "elapseddaysinseason": 12, "remainingdaysinseason": 3});
    json!({"clock": {"cycles": cycles, "phase": "dusk"}, "seasons": seasons})
}

#[test]
fn the_snapshots_are_those_of_the_current_session_newest_first() {
    let meta = |cycles, season| format!("return {}\0", lua(&moment(cycles, season)));
    let whole = |cycles, season| world(&json!({"world_network": {"persistdata": moment(cycles, season)}}));
    let folder = on_disk(&[
        ("Camp/Master/save/shardindex", "KLEI     1 return { session_id = 'B2' }"),
        ("Camp/Master/save/session/A1/0000000099", &whole(98, "summer")),
        ("Camp/Master/save/session/B2/0000000009", &whole(0, "autumn")),
        ("Camp/Master/save/session/B2/0000000010", "not read, since there is a .meta"),
        ("Camp/Master/save/session/B2/0000000010.meta", &meta(20, "winter")),
        ("Camp/Master/save/session/B2/KU_player/0000000011", ""),
        ("Camp/Caves/save/session/C3/0000000002", &whole(7, "autumn")),
        ("Camp/Island/server.ini", ""),
        CAVES[0],
    ]);
    write(&folder, "Camp/Caves/save/saveindex", compressed(b"return { slots = { { session_id = 'C3' } } }"));
    let fields = [
        "shard",
        "session_id",
        "snapshot",
        "day",
        "phase",
        "season",
        "days_into_season",
        "days_left_in_season",
    ];
    let listed =
        |status, words| columns(&run(&folder, "saves -f Camp --json").ends(status, words).json(), &fields);
    let rows = [
        "Master B2 10 21 dusk winter 12 3",
        "Master B2 9 1 dusk autumn 12 3",
        "Caves C3 2 8 dusk autumn 12 3",
    ];
    assert_eq!(listed(0, ""), rows);
    let table = "SHARD  SNAPSHOT    DAY  PHASE  SEASON\nCaves         2      8  dusk   autumn, 3 days left\n";
    assert_eq!(run(&folder, "saves -f Camp/Caves").out, table);

    write(&folder, "Camp/Master/save/session/B2/0000000010.meta", &meta(20, "winter")[..30]);
    assert_eq!(listed(1, "0000000010.meta"), ["Master B2 10 null null null null null", rows[1], rows[2]]);
    write(
        &folder,
        "Camp/Master/save/shardindex",
        "KLEI     1 return { session_id = '../../../Caves/save/session/C3' }",
    );
    assert_eq!(listed(1, "shardindex"), rows[2..]);
}

#[test]
fn the_password_is_never_printed() {
    let index = "Camp/Master/save/shardindex";
    for ending in [
        "'@' } }",
        "'@",
        "'@' '@' } }",
        "@() } }",
        "@.x } }",
        "'@' + 1 } }",
        "('@'):format(('@'):rep(-1)()) } }",
    ] {
        let text =
            format!("return {{ session_id = 'AB', server = {{ password = {ending}").replace('@', PASSWORD);
        let settings = format!("[NETWORK]\ncluster_password = {PASSWORD}\n[{PASSWORD}\n={PASSWORD}");
        let folder =
            on_disk(&[(CLUSTER, &settings), ("Camp/Master/save/session/AB/0000000002", "return {}\0")]);
        for bytes in [format!("KLEI     1 {text}").into_bytes(), compressed(text.as_bytes())] {
            write(&folder, index, bytes);
            for arguments in [
                "saves -f Camp",
                "saves -f Camp --json",
                "check Camp",
                "world show -f Camp",
                &format!("check {index}"),
                &format!("check {CLUSTER}"),
                &format!("patch {index} {{}} --dry-run"),
            ] {
                let done = run(&folder, arguments);
                let printed = done.out + &done.messages;
                assert!(!printed.is_empty() && !printed.contains(PASSWORD), "{arguments}: {printed}");
            }
        }
    }
}
