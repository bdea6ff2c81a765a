//! The rules that `src/game` keeps about its imports.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    iter::Peekable,
    path::{Path, PathBuf},
    slice::Iter,
};

/// The names from the crate's root to a module or an item.
type Route = Vec<String>;

/// Each module of `game`, with the routes inside the crate that its code names.
fn modules() -> BTreeMap<Route, Vec<Route>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut pending = vec![(vec!["game".to_owned()], PathBuf::from("src/game/mod.rs"))];
    while let Some((route, file)) = pending.pop() {
        let source = fs::read_to_string(&file).unwrap();
        // A module may have another file on each platform.
        let mut paths = Vec::new();
        for line in source.lines() {
            if line.starts_with("#[")
                && let Some((_, path)) = line.split_once("path = \"")
            {
                paths.extend(path.split('"').next().map(|path| file.with_file_name(path)));
            } else if let ["mod", name] | [_, "mod", name] = line.split(' ').collect::<Vec<_>>()[..]
                && let Some(name) = name.strip_suffix(';')
            {
                if paths.is_empty() {
                    let folder = Path::new("src").join(route.join("/")).join(name);
                    paths.push(if folder.is_dir() {
                        folder.join("mod.rs")
                    } else {
                        folder.with_extension("rs")
                    });
                }
                pending.extend(paths.drain(..).map(|path| ([&route[..], &[name.into()]].concat(), path)));
            }
        }
        found.entry(route.clone()).or_default().extend(named(&source, &route));
    }
    found
}

fn named(source: &str, module: &[String]) -> Vec<Route> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::chars);
    let spaced = |it: char| if it.is_alphanumeric() || it == '_' { it.into() } else { format!(" {it} ") };
    let code = code.map(spaced).collect::<String>().replace(":  :", "::");
    let words: Vec<_> = code.split_whitespace().collect();
    let mut words = words.iter().peekable();
    let mut found = Vec::new();
    while let Some(&&word) = words.peek() {
        match word {
            "crate" | "super" => follow(&mut words, module.into(), &mut found),
            _ => _ = words.next(),
        }
    }
    found
}

/// Reads one path, which may branch as in `use`.
fn follow(words: &mut Peekable<Iter<&str>>, mut route: Route, found: &mut Vec<Route>) {
    match *words.next().unwrap() {
        "{" => {
            while words.next_if_eq(&&"}").is_none() {
                follow(words, route.clone(), found);
                while words.next_if(|word| !matches!(**word, "," | "}")).is_some() {}
                words.next_if_eq(&&",");
            }
            return;
        }
        "crate" => route.clear(),
        "super" => _ = route.pop(),
        "self" | "*" => {}
        name => route.push(name.into()),
    }
    if words.next_if_eq(&&"::").is_some() { follow(words, route, found) } else { found.push(route) }
}

/// Which file or folder imports which of its siblings.
fn imports(modules: &BTreeMap<Route, Vec<Route>>) -> BTreeSet<[String; 2]> {
    let mut imports = BTreeSet::new();
    for (module, route) in modules.iter().flat_map(|(module, all)| all.iter().map(move |it| (module, it))) {
        let shared = module.iter().zip(route).take_while(|(one, other)| one == other).count();
        if shared > 0 && shared < module.len().min(route.len()) {
            // Going through a parent's `mod.rs` would hide where the import leads.
            assert!(modules.contains_key(&route[..=shared]), "{module:?} takes {route:?} from its parent");
            imports.insert([module, route].map(|it| it[..=shared].join("/")));
        }
    }
    imports
}

/// What is left once every import that cannot be part of a circle is taken away.
fn circles(mut imports: BTreeSet<[String; 2]>) -> BTreeSet<[String; 2]> {
    loop {
        let before = imports.clone();
        imports.retain(|[from, to]| {
            before.iter().any(|it| it[0] == *to) && before.iter().any(|it| it[1] == *from)
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_files_or_folders_of_game_import_each_other_in_a_circle() {
    let imports = imports(&modules());
    assert!(imports.contains(&["game/server/handle", "game/server/cluster"].map(String::from)));
    assert_eq!(circles(imports), BTreeSet::new());
}

#[test]
fn only_the_sandbox_and_data_name_the_vm() {
    let mut modules = modules();
    modules.retain(|_, routes| routes.iter().any(|route| route.first().is_some_and(|name| name == "vm")));
    let parts: BTreeSet<_> =
        modules.keys().map(|module| module.get(1).map_or("mod", String::as_str)).collect();
    assert_eq!(parts, ["data", "sandbox"].into());
}

#[test]
fn a_circle_is_found_however_its_imports_are_written() {
    let modules = [
        ("game/a", "use crate::{Error, game::{b::{self, One as Two}, d}};"),
        ("game/b", "// use super::d;\npub(super) fn b() {}"),
        ("game/b/inner", "const C: u8 = super::super::c::C;"),
        ("game/c", "use super::a::*;"),
        ("game/d", ""),
    ];
    let read = |(path, source): (&str, _)| {
        let module: Route = path.split('/').map(String::from).collect();
        (module.clone(), named(source, &module))
    };
    let found: Vec<_> = circles(imports(&modules.map(read).into())).into_iter().collect();
    assert_eq!(found, [["game/a", "game/b"], ["game/b", "game/c"], ["game/c", "game/a"]]);
}
