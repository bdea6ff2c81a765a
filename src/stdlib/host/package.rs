//! Code from files: `package`, `require`, `dofile` and `loadfile`.

use super::{reason, system_text};
use crate::{
    stdlib::{
        functions,
        loading::{AllowsBytecode, load_chunk, loaded},
        register,
    },
    syntax::preamble_length,
    vm::{Args, Fault, Gc, Outcome, Result, Table, Value, Vm, one},
};
use std::{
    env,
    fs::File,
    io::{self, Read},
    path::MAIN_SEPARATOR_STR,
};

const DEFAULT_PATH: &str = if cfg!(windows) {
    r".\?.lua;.\?\init.lua"
} else {
    "/usr/local/share/lua/5.2/?.lua;/usr/local/share/lua/5.2/?/init.lua;\
     /usr/share/lua/5.2/?.lua;/usr/share/lua/5.2/?/init.lua;./?.lua;./?/init.lua"
};

functions! { GLOBALS:
    "dofile" => do_file,
    "loadfile" => load_file_function,
}

functions! { FUNCTIONS:
    "loadlib" => load_library,
    "searchpath" => search_path,
}

pub fn open(vm: &mut Vm, package: Gc<Table>) -> Result<()> {
    vm.extension::<AllowsBytecode>().0 = true;
    register(vm, vm.globals, &GLOBALS)?;
    register(vm, package, &FUNCTIONS)?;
    let (registry, preload) = (vm.registry()?, vm.heap.new_table()?);
    vm.set_field(registry, "_LOADED", vm.modules)?;
    vm.set_field(registry, "_PRELOAD", preload)?;
    vm.set_field(package, "loaded", vm.modules)?;
    vm.set_field(package, "preload", preload)?;

    let path = env::var_os("LUA_PATH_5_2").or_else(|| env::var_os("LUA_PATH"));
    let path = path.map_or(DEFAULT_PATH.into(), |path| {
        replace(path.as_encoded_bytes(), b";;", format!(";{DEFAULT_PATH};").as_bytes())
    });
    let config = format!("{MAIN_SEPARATOR_STR}\n;\n?\n!\n-\n");
    for (name, text) in [("path", &path[..]), ("cpath", b""), ("config", config.as_bytes())] {
        let text = vm.string(text)?;
        vm.set_field(package, name, text)?;
    }

    let searchers =
        [vm.new_native(find_preloaded, [preload.into()])?, vm.new_native(find_file, [package.into()])?];
    let searchers = vm.heap.new_list(&searchers)?;
    vm.set_field(package, "searchers", searchers)?;
    vm.set_field(package, "loaders", searchers)?;
    let require = vm.new_native(require, [package.into()])?;
    vm.set_field(vm.globals, "require", require)
}

/// Makes a function of the file at `path`, or of standard input. It runs no Lua code.
pub fn load_file(
    vm: &mut Vm,
    path: Option<&[u8]>,
    mode: Option<&[u8]>,
    environment: Option<Value>,
) -> Result<Value> {
    let complain = |vm: &mut Vm, action: &[u8], error: io::Error| {
        let path = path.unwrap_or(b"stdin");
        vm.raise_text([b"cannot ", action, b" ", path, b": ", reason(&error).as_bytes()].concat())
    };
    let (source, name): (Box<dyn Read>, _) = match path {
        Some(path) => {
            let file = File::open(system_text(path)).map_err(|error| complain(vm, b"open", error))?;
            (Box::new(file), [b"@", path].concat())
        }
        None => (Box::new(io::stdin()), b"=stdin".into()),
    };
    let (mut code, room) = (Vec::new(), vm.heap.room());
    source.take(room as u64).read_to_end(&mut code).map_err(|error| complain(vm, b"read", error))?;
    if code.len() == room {
        return Err(Fault::Memory);
    }
    load_chunk(vm, &code, preamble_length(&code, vm.dialect), &name, mode, environment)
}

fn load_file_function(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (path, mode) = (args.optional(vm, 1, Args::bytes)?, args.optional(vm, 2, Args::bytes)?);
    let environment = args.all(vm).get(2).copied();
    loaded(vm, |vm| load_file(vm, path.as_deref(), mode.as_deref(), environment))
}

fn do_file(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let path = args.optional(vm, 1, Args::bytes)?;
    let function = load_file(vm, path.as_deref(), None, None)?;
    vm.push(function)?;
    Ok(vm.tail_call(0))
}

/// It answers as a PUC Lua built without dynamic libraries does.
fn load_library(vm: &mut Vm, args: Args) -> Result<Outcome> {
    args.bytes(vm, 1).and_then(|_| args.bytes(vm, 2))?;
    let results = [Value::NIL, vm.string("dstlua cannot load C libraries")?, vm.string("absent")?];
    vm.results(results)
}

/// A field of the table that the running function has captured. It may run Lua code.
fn captured_field(vm: &mut Vm, args: Args, name: impl AsRef<[u8]>) -> Result<Value> {
    let key = vm.string(name)?;
    vm.index(args.callee(vm).captures()[0].get(), key)
}

fn require(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (name, modules) = (args.string(vm, 1)?, Value::from(vm.modules));
    let known = vm.index(modules, name.into())?;
    if known.is_truthy() {
        return one(known);
    }
    let [loader, extra] = find_loader(vm, args, name.into())?;
    if let Some(module) = vm.call_one(loader, &[name.into(), extra])?.present() {
        vm.store(modules, name.into(), module)?;
    }
    match vm.index(modules, name.into())?.present() {
        Some(module) => one(module),
        None => vm.store(modules, name.into(), Value::TRUE).and(one(true)),
    }
}

/// Asks each searcher in turn. Gives the loader, and the value to pass to it.
fn find_loader(vm: &mut Vm, args: Args, name: Value) -> Result<[Value; 2]> {
    let searchers = captured_field(vm, args, "searchers")?.as_table();
    let searchers = searchers.ok_or_else(|| vm.error("'package.searchers' must be a table"))?;
    vm.push(searchers)?;
    let mut message = [b"module '", &*args.bytes(vm, 1)?, b"' not found:"].concat();
    for searcher in (1..).map_while(|index| searchers.get_integer(index).present()) {
        let top = vm.top();
        vm.results([searcher, name])?;
        vm.call(1)?;
        let found = [0, 1].map(|index| vm.values_from(top).get(index).copied().unwrap_or(Value::NIL));
        vm.truncate(top);
        if found[0].is_function() {
            return Ok(found);
        }
        message.extend(vm.coerce_to_string(found[0])?.as_ref().map_or(&[][..], Gc::bytes));
    }
    Err(vm.error(message))
}

fn find_preloaded(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let name = &*args.bytes(vm, 1)?;
    match captured_field(vm, args, name)?.present() {
        Some(loader) => one(loader),
        None => vm.string([b"\n\tno field package.preload['", name, b"']"].concat()).and_then(one),
    }
}

fn find_file(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (name, templates) = (&*args.bytes(vm, 1)?, captured_field(vm, args, "path")?);
    let templates =
        vm.coerce_to_string(templates)?.ok_or_else(|| vm.error("'package.path' must be a string"))?;
    let path = match search(&replace(name, b".", MAIN_SEPARATOR_STR.as_bytes()), templates.bytes()) {
        Ok(path) => path,
        Err(tried) => return vm.string(tried).and_then(one),
    };
    match load_file(vm, Some(&path), None, None) {
        Ok(function) => vm.string(path).and_then(|path| vm.results([function, path])),
        Err(fault) => {
            let cause = vm.catch(fault)?.as_string();
            let cause = cause.as_ref().map_or(&[][..], Gc::bytes);
            Err(vm
                .error([b"error loading module '", name, b"' from file '", &path, b"':\n\t", cause].concat()))
        }
    }
}

fn search_path(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (name, templates) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?);
    let separator = args.optional(vm, 3, Args::bytes)?;
    let separator = separator.as_deref().unwrap_or(b".");
    let replacement = args.optional(vm, 4, Args::bytes)?;
    let replacement = replacement.as_deref().unwrap_or(MAIN_SEPARATOR_STR.as_bytes());
    match search(&replace(name, separator, replacement), templates) {
        Ok(path) => vm.string(path).and_then(one),
        Err(tried) => vm.string(tried).and_then(|tried| vm.results([Value::NIL, tried])),
    }
}

/// The first readable file among the `templates`, or else a line for each one tried.
fn search(name: &[u8], templates: &[u8]) -> Result<Vec<u8>, Vec<u8>> {
    let mut tried = Vec::new();
    for template in templates.split(|&byte| byte == b';').filter(|template| !template.is_empty()) {
        let path = replace(template, b"?", name);
        if File::open(system_text(&path)).is_ok() {
            return Ok(path);
        }
        tried.extend([b"\n\tno file '", &path[..], b"'"].concat());
    }
    Err(tried)
}

fn replace(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut out, mut copied) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(text, old).filter(|_| !old.is_empty()) {
        out.extend(text[copied..start].iter().chain(new));
        copied = start + old.len();
    }
    out.extend(&text[copied..]);
    out
}
