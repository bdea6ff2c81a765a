//! Random server files in random styles, and random edits of them.

use dstlua::game::edit::Edit;
use fastrand::Rng;
use serde_json::{Map, Value, json};

const MOD_KEYS: &[&str] =
    &["['workshop-1']", "[\"1\"]", "[1]", "[\"workshop-22\"]", "[22]", "lantern", "['lantern']"];
const MOD_IDS: &[&str] = &["1", "workshop-1", "22", "lantern", "3333333333333333333"];
const KEYS: &[&str] =
    &["a", "b", "['a']", "[\"end\"]", "['']", "[1]", "[2]", "['1']", "[10]", "[-1.5]", "[true]", "['é']"];
const NAMES: &[&str] =
    &["a", "b", "end", "", "1", "[1]", "[2]", "[3]", "10", "[false]", "é", "a b", "\"\n", "nil"];
const SCALARS: &[&str] = &[
    "true", "false", "nil", "0", "-1", "0x1F", "1e3", "0.1", "2 * 3", "'x'", "\"--\"", "[[\n}]]", "'\\255'",
];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

struct Writer<'a> {
    random: &'a mut Rng,
    out: Vec<u8>,
    newline: &'static str,
    indent: &'static str,
    comments: usize,
}

pub fn file(random: &mut Rng) -> Vec<u8> {
    let (newline, indent) = (pick(random, &["\n", "\n", "\r\n"]), pick(random, &["  ", "\t", ""]));
    let out = pick(random, &["", "", "", "\u{FEFF}", "KLEI     1 "]).into();
    let mut writer = Writer { random, out, newline, indent, comments: 0 };
    writer.gap();
    let is_shared = writer.random.u8(..4) == 0;
    writer.put(if is_shared { "local t = " } else { "return " });
    writer.table(0);
    if is_shared {
        writer.put("\nt.lantern = ");
        writer.table(1);
        writer.put("\nt.lantern.configuration_options = ");
        writer.table(2);
        writer.gap();
        let sharing =
            ["t[22] = t.lantern;", "t['1'] = { configuration_options = t.lantern.configuration_options }"];
        let sharing = pick(writer.random, &sharing);
        writer.put(&format!("\n{sharing}\nreturn t"));
    }
    writer.gap();
    writer.out
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.out.extend(text.replace('\n', self.newline).bytes());
    }

    fn gap(&mut self) {
        self.comments += 1;
        match self.random.u8(..24) {
            0 => self.put(&format!(" -- note {}, }}\n", self.comments)),
            1 => self.put(&format!("--[[note\n{}]]", self.comments)),
            2 => self.out.extend([format!("--[=[{}", self.comments).as_bytes(), b"\xD6\xD0]=] "].concat()),
            3..12 => self.put(" "),
            _ => {}
        }
    }

    /// Depth 0 lists mods, 1 is a mod's entry, and below that anything goes.
    fn table(&mut self, depth: usize) {
        let is_spread = self.random.bool();
        let line = |writer: &mut Self, depth| {
            writer.gap();
            if is_spread {
                writer.put(&format!("\n{}", writer.indent.repeat(depth)));
            }
        };
        self.put("{");
        for remaining in (0..self.random.usize(..5)).rev() {
            line(self, depth + 1);
            let key =
                pick(self.random, [MOD_KEYS, &["enabled", "configuration_options"], KEYS][depth.min(2)]);
            if depth < 2 || self.random.u8(..4) > 0 {
                self.put(key);
                self.gap();
                self.put("=");
                self.gap();
            }
            if (depth < 2 && key != "enabled") || (depth < 4 && self.random.u8(..4) == 0) {
                self.table(depth + 1);
            } else {
                let scalar = pick(self.random, SCALARS);
                self.put(scalar);
            }
            if remaining > 0 || self.random.bool() {
                self.gap();
                let separator = pick(self.random, &[",", ",", ",", ";"]);
                self.put(separator);
            }
        }
        line(self, depth);
        self.put("}");
    }
}

/// An edit that often touches what `current`, the file's JSON, has.
pub fn edit(random: &mut Rng, current: &Value) -> Edit {
    let id = name(random, current, MOD_IDS);
    let is_mod = !id.is_empty() && !id.starts_with('[') && id != "client_mods_disabled";
    match random.u8(..8) {
        0 if is_mod => Edit::Enable(vec![id, pick(random, MOD_IDS).into()]),
        1 if is_mod => Edit::Disable(vec![id]),
        2 if is_mod => Edit::Remove(vec![id, pick(random, MOD_IDS).into()]),
        3 | 4 if is_mod => {
            let name = name(random, &current[&id]["configuration_options"], NAMES);
            Edit::Set { id, values: Map::from_iter([(name, value(random, 0))]) }
        }
        _ => Edit::Patch(patch(random, current)),
    }
}

/// Names with U+FFFD are passed over, as Lua could not tell which key they stand for.
fn name(random: &mut Rng, current: &Value, others: &[&str]) -> String {
    let present: Vec<_> = match current {
        Value::Object(members) => members.keys().filter(|name| !name.contains('\u{FFFD}')).cloned().collect(),
        Value::Array(items) => (1..=items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    if present.is_empty() || random.u8(..4) == 0 {
        pick(random, others).into()
    } else {
        pick(random, &present)
    }
}

fn patch(random: &mut Rng, current: &Value) -> Value {
    let mut members = Map::new();
    for _ in 0..random.usize(1..4) {
        let name = name(random, current, NAMES);
        let inner = &current[&name];
        let goes_on = (inner.is_object() || inner.is_array()) && random.u8(..4) > 0;
        members.insert(name, if goes_on { patch(random, inner) } else { value(random, 0) });
    }
    members.into()
}

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth < 3 { 8 } else { 6 }) {
        0 | 1 => Value::Null,
        2 => random.bool().into(),
        3 => json!(random.i32(-3..100)),
        4 => json!(f64::from_bits(random.u64(..))),
        5 => (0..random.usize(..6))
            .map(|_| pick(random, &["\"", "'", "\\", "\n", "\r", "\0", "7", "]]", "中", "\x1A"]))
            .collect::<String>()
            .into(),
        6 => (0..random.usize(..4)).map(|_| value(random, depth + 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (pick(random, NAMES), value(random, depth + 1))).collect(),
    }
}
