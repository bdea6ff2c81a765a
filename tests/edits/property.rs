//! Random edits: Lua sees exactly the intended value, comments survive, and what is already so changes
//! no byte. Set `DSTLUA_SERVER_FILES` to a folder to try its files too.

use crate::generate;
use dstlua::{
    Dialect, Limits,
    game::{
        self, Options, Profile,
        edit::{self, Edit},
    },
    syntax::{SyntaxKind, Tree, views::Table},
};
use fastrand::Rng;
use serde_json::{Value, json};
use std::{fs, io::Write, path::Path, process::Command};

#[test]
fn generated_files() {
    let mut random = Rng::with_seed(1);
    let files: Vec<_> = (0..600).map(|_| generate::file(&mut random)).collect();
    try_edits(&files, 5, &mut random);
}

#[test]
fn real_files() {
    let Some(folder) = std::env::var_os("DSTLUA_SERVER_FILES") else {
        return eprintln!("skipped: DSTLUA_SERVER_FILES is not set");
    };
    let mut files = Vec::new();
    collect_tables(folder.as_ref(), &mut files);
    files.sort();
    assert!(!files.is_empty(), "no file there returns a table");
    eprintln!("{} files return a table", files.len());
    try_edits(&files, 20, &mut Rng::with_seed(2));
}

fn collect_tables(path: &Path, files: &mut Vec<Vec<u8>>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| collect_tables(&entry.unwrap().path(), files));
    }
    let source = fs::read(path).unwrap();
    if json_of(&source).is_ok_and(|json| json.is_object() || json.is_array()) {
        files.push(source);
    }
}

fn json_of(source: &[u8]) -> dstlua::Result<Value> {
    let output = game::run(source, &Options { profile: Some(Profile::Data), ..Options::default() })?;
    Ok(serde_json::from_slice(&output.json).unwrap())
}

fn apply(source: &[u8], edit: &Edit) -> Vec<u8> {
    let edited = edit::apply(source, edit, &Options::default());
    edited.unwrap_or_else(|error| panic!("{error}\n{edit:?}\n{}", String::from_utf8_lossy(source))).source
}

fn try_edits(files: &[Vec<u8>], rounds: usize, random: &mut Rng) {
    let mut script = include_str!("judge.lua").to_owned();
    for file in files {
        let mut before = file.clone();
        for _ in 0..rounds {
            let current = json_of(&before).unwrap();
            assert_eq!(apply(&before, &Edit::Patch(current.clone())), before);
            let edit = generate::edit(random, &current);
            let after = apply(&before, &edit);
            let (action, ids, json) = match edit {
                Edit::Patch(json) => ("patch", vec![], json),
                Edit::Enable(ids) => ("switch", ids, json!(true)),
                Edit::Disable(ids) => ("switch", ids, json!(false)),
                Edit::Remove(ids) => ("remove", ids, Value::Null),
                Edit::Set { id, values } => ("set", vec![id], values.into()),
                Edit::Choose { .. } => unreachable!("the generator makes none"),
            };
            let mut replaced = if action == "remove" { ids.clone() } else { vec!["enabled".into()] };
            replaced_names(&json, action == "patch", &mut replaced);
            assert_comments_survive(&before, &after, &replaced);
            let arguments =
                [quoted(&before), quoted(&after), lua(&action.into()), lua(&ids.into()), lua(&json)];
            script += &format!("judge({})\n", arguments.join(", "));
            before = if random.bool() { after } else { file.clone() };
        }
    }
    let verdict = verdict(script);
    assert!(verdict == format!("{} right", files.len() * rounds), "{verdict}");
}

fn verdict(script: String) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{script} io.write(verdict())").unwrap();
    if let Ok(output) = Command::new("lua5.1").arg(file.path()).output() {
        return String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
    }
    eprintln!("skipped: lua5.1 is not installed, so dstlua runs the judge");
    let options = Options { profile: Some(Profile::Lua), limits: Limits::NONE, ..Options::default() };
    serde_json::from_slice(&game::run((script + "return verdict()").as_bytes(), &options).unwrap().json)
        .unwrap()
}

/// The names of the entries that an edit may remove or replace whole.
fn replaced_names(json: &Value, merges: bool, names: &mut Vec<String>) {
    for (name, member) in json.as_object().into_iter().flatten() {
        if merges && member.is_object() {
            replaced_names(member, merges, names);
        } else {
            names.push(name.trim_matches(['[', ']']).into());
        }
    }
}

fn assert_comments_survive(before: &[u8], after: &[u8], replaced: &[String]) {
    let is_replaced = |name: &str| {
        replaced
            .iter()
            .any(|other| other.trim_start_matches("workshop-") == name.trim_start_matches("workshop-"))
    };
    let (old, new) = (Tree::parse(before, Dialect::Lua51), Tree::parse(after, Dialect::Lua51));
    let mut exempt = Vec::new();
    for table in old.root().nodes().filter_map(Table::cast) {
        let mut position = 0;
        for field in table.fields() {
            position += usize::from(field.key.is_none());
            let name = field.key.map_or(position.to_string().into(), |key| {
                key.string(&old).unwrap_or_else(|| old.source_of(key.element()).into())
            });
            if is_replaced(&String::from_utf8_lossy(&name)) {
                exempt.push(old.range(field.first).start..old.range(field.value).end);
            }
        }
    }
    for statement in old.statements().filter(|statement| statement.kind() == SyntaxKind::Assignment) {
        if statement
            .tokens()
            .take_while(|token| token.kind() != SyntaxKind::Equal)
            .any(|it| is_replaced(it.text()))
        {
            exempt.push(old.range(statement));
        }
    }
    let mut remaining = new.root().tokens().map(|token| new.source_of(token));
    for comment in old.root().tokens().filter(|token| token.kind() == SyntaxKind::Comment) {
        let may_go = exempt.iter().any(|range| range.contains(&old.range(comment).start));
        let [before, after] = [before, after].map(String::from_utf8_lossy);
        assert!(
            may_go || remaining.any(|text| text == old.source_of(comment)),
            "{comment:?} of\n{before}\nis not in\n{after}"
        );
    }
}

fn quoted(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).into() } else { format!("\\{byte:03}") }
    };
    format!("'{}'", bytes.iter().map(spell).collect::<String>())
}

fn lua(json: &Value) -> String {
    match json {
        Value::String(text) => quoted(text.as_bytes()),
        Value::Array(items) => {
            format!("{{items={{{}}}}}", items.iter().map(|item| lua(item) + ",").collect::<String>())
        }
        Value::Object(members) => {
            let pair =
                |(name, value): (&String, _)| format!("{{{},{}}},", quoted(name.as_bytes()), lua(value));
            format!("{{members={{{}}}}}", members.iter().map(pair).collect::<String>())
        }
        _ => json.to_string(),
    }
}
