//! The embedding API, used as another crate would use it.

use dstlua::{
    Chunk, Class, Error, ErrorKind, Function, Libraries, Limits, Lua, LuaString, Methods, Result, Serde,
    Table, Userdata, Value, Variadic, game,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

fn limited(limits: Limits) -> Lua {
    Lua::with(Libraries::SAFE, limits).unwrap()
}

fn few_steps() -> Lua {
    limited(Limits { steps: 20_000, ..Limits::default() })
}

fn failure(lua: &mut Lua, source: &str) -> String {
    lua.run(source).unwrap_err().to_string()
}

fn read<T: DeserializeOwned>(source: &str) -> Result<T> {
    Lua::new().eval(source).map(|Serde(value)| value)
}

fn panic_of<T>(action: impl FnOnce() -> T) -> &'static str {
    *catch_unwind(AssertUnwindSafe(action)).err().expect("a panic").downcast().unwrap()
}

#[test]
fn values_make_the_round_trip() -> Result<()> {
    let mut lua = Lua::new();
    let echo = lua.load("echo", "collectgarbage() return ...")?;
    let map = BTreeMap::from([("a".to_string(), vec![1u8, 2]), ("b".into(), vec![])]);
    let values = (true, i64::MIN, 0.5, "é".to_string(), None::<u8>, map, Variadic(vec![7, 8]));
    assert_eq!(echo.call(&mut lua, values.clone()), Ok(values));
    assert_eq!(echo.call(&mut lua, (1.5, "0x10")), Ok(("1.5".to_string(), 16, Value::Nil)));
    let bytes = lua.create_string(b"\0\xFF")?;
    assert_eq!(echo.call::<LuaString>(&mut lua, &bytes)?.as_bytes(&lua)?, b"\0\xFF");
    assert_eq!(lua.convert::<String>(bytes).unwrap_err().kind(), ErrorKind::Conversion);
    Ok(())
}

#[test]
fn integers_are_exact() {
    let mut lua = Lua::new();
    assert_eq!(lua.eval("return 255, -128, 2^63"), Ok((255u8, -128i8, 1u64 << 63)));
    for number in ["256", "-1", "1.5", "0/0", "1/0"] {
        assert_eq!(lua.eval::<u8>(format!("return {number}")).unwrap_err().kind(), ErrorKind::Conversion);
    }
    assert!(lua.eval::<i64>("return 2^63").is_err() && lua.eval::<u64>("return 2^64").is_err());
    assert_eq!(lua.convert((1i64 << 53) - 1), Ok(9007199254740991.0));
    assert!(lua.set_global("n", (1i64 << 53) + 1).is_err() && lua.set_global("n", u64::MAX).is_err());
}

#[test]
fn tables_follow_metamethods() -> Result<()> {
    let mut lua = Lua::new();
    let table: Table = lua.convert(["x", "y"])?;
    let metatable = lua.eval("return { __index = function(_, key) return key .. '!' end }")?;
    table.set_metatable(&mut lua, Some(&metatable))?;
    assert_eq!(table.get::<String>(&mut lua, "z")?, "z!");
    assert_eq!(table.length(&mut lua)?, 2);
    assert_eq!(table.pairs(&mut lua)?, [(1, "x".to_string()), (2, "y".into())]);
    assert_eq!(table.set(&mut lua, Value::Nil, 1).unwrap_err().message(), "table index is nil");
    Ok(())
}

#[test]
fn bad_arguments_have_the_usual_wording() -> Result<()> {
    let mut lua = Lua::new();
    lua.register("f", |_, _: (String, Table, Variadic<f64>)| Ok(()))?;
    for (call, number, problem) in [
        ("f()", 1, "string expected, got no value"),
        ("f('', nil)", 2, "table expected, got nil"),
        ("f('', {}, 1, true)", 4, "number expected, got boolean"),
    ] {
        assert_eq!(failure(&mut lua, call), format!("script:1: bad argument #{number} to 'f' ({problem})"));
    }
    Ok(())
}

#[test]
fn errors_cross_host_functions() -> Result<()> {
    let mut lua = Lua::new();
    lua.register("refuse", |_, ()| Err::<(), _>(Error::runtime("no")))?;
    lua.register("finally", |lua, (body, cleanup): (Function, Function)| {
        let outcome = body.call::<()>(lua, ());
        for _ in 0..20 {
            assert!(cleanup.call::<()>(lua, ()).is_err());
        }
        outcome
    })?;
    assert_eq!(lua.eval("return pcall(function() refuse() end)"), Ok((false, "script:1: no".to_string())));
    let source =
        "local _, e = pcall(finally, function() error{ code = 7 } end, function() error{} end) return e.code";
    assert_eq!(lua.eval(source), Ok(7));

    let error = lua.run("local function inner()\nerror({ code = 8 })\nend\ninner()").unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Runtime, Some(2)));
    assert!(error.traceback().unwrap().ends_with("script:2: in function 'inner'\n\tscript:4: in main chunk"));
    lua.collect_garbage()?;
    let raised = lua.error_value(&error);
    assert_eq!(lua.convert::<Table>(raised)?.get(&mut lua, "code"), Ok(8));
    assert_eq!(Lua::new().error_value(&error), None);
    Ok(())
}

#[test]
fn host_functions_work_in_coroutines_and_recursion_ends() -> Result<()> {
    let mut lua = Lua::new();
    lua.register("apply", |lua, (function, rest): (Function, Variadic<Value>)| {
        function.call::<Variadic<Value>>(lua, rest)
    })?;
    assert_eq!(lua.eval("return coroutine.wrap(apply)(math.modf, 2.5)"), Ok((2, 0.5)));
    assert!(failure(&mut lua, "coroutine.wrap(apply)(coroutine.yield)").contains("attempt to yield across"));
    assert!(failure(&mut lua, "local function f() apply(f) end f()").contains("stack overflow"));
    Ok(())
}

#[test]
fn handles_belong_to_one_state_and_may_outlive_it() -> Result<()> {
    let (mut first, mut second) = (Lua::new(), Lua::new());
    let (table, function, string): (Table, Function, LuaString) = first.eval("return {}, print, 'x'")?;
    let userdata = first.create_userdata(Vector(1.0))?;
    let mut check = || {
        for error in [
            table.get::<Value>(&mut second, 1).err(),
            function.call::<()>(&mut second, ()).err(),
            string.as_bytes(&second).err(),
            second.set_global("table", vec![&table]).err(),
            second.set_global("userdata", &userdata).err(),
            second.deserialize::<Vec<u8>>(&table).err(),
        ] {
            assert_eq!(error.unwrap().message(), "the value belongs to another Lua state");
        }
    };
    check();
    drop(first);
    check();
    assert_eq!((table.clone(), userdata.borrow()?.0), (table, 1.0));
    Ok(())
}

#[test]
fn a_chunk_runs_on_many_threads() -> Result<()> {
    let chunk = &Chunk::from_bytecode(&Chunk::compile("double", "return 2 * ...")?.to_bytecode(true))?;
    std::thread::scope(|scope| {
        for number in 0..4 {
            scope.spawn(move || {
                let mut lua = Lua::new();
                assert_eq!(lua.load_chunk(chunk).unwrap().call(&mut lua, number), Ok(2 * number));
            });
        }
    });
    Ok(())
}

#[test]
fn a_panic_passes_every_guard_and_leaves_the_state_usable() -> Result<()> {
    let mut lua = Lua::new();
    lua.register("explode", |_, ()| -> Result<()> { panic!("boom") })?;
    lua.register("ignore", |lua, function: Function| Ok(function.call::<()>(lua, ()).is_ok()))?;
    for call in ["pcall(explode)", "ignore(explode)", "coroutine.resume(coroutine.create(ignore), explode)"] {
        assert_eq!(panic_of(|| lua.run(format!("{call} went_on = true"))), "boom");
        assert_eq!(lua.eval("return went_on, select(2, coroutine.running())"), Ok((false, true)));
    }
    Ok(())
}

#[test]
fn panics_in_writers_and_destructors_reach_the_caller() -> Result<()> {
    struct Fragile;
    impl io::Write for Fragile {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            panic!("write")
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("drop")
        }
    }
    let mut lua = Lua::new();
    lua.set_output(Fragile);
    assert_eq!(panic_of(|| lua.run("pcall(print, 1)")), "write");
    let bomb = Bomb;
    lua.create_function(move |_, ()| Ok(size_of_val(&bomb)))?;
    assert_eq!(panic_of(|| lua.collect_garbage()), "drop");
    assert_eq!(lua.eval("return 1"), Ok(1));
    Ok(())
}

#[test]
fn only_outermost_calls_refill_the_budget() -> Result<()> {
    let mut lua = few_steps();
    lua.register("ignore", |lua, function: Function| Ok(function.call::<()>(lua, ()).is_ok()))?;
    lua.run("function work() for i = 1, 2000 do end end")?;
    for _ in 0..50 {
        lua.run("ignore(work)")?;
    }
    assert_eq!(lua.run("for i = 1, 50 do ignore(work) end").unwrap_err().kind(), ErrorKind::Limit);
    lua.run("work()")
}

#[test]
fn ignoring_a_limit_does_not_save_the_script() -> Result<()> {
    let mut lua = limited(Limits { steps: 1_000_000, memory: 1 << 20, output: 4, ..Limits::default() });
    lua.set_output(io::sink());
    lua.register("ignore", |lua, source: String| {
        Ok((lua.run(source).is_ok(), lua.run("went_on = true").is_ok()))
    })?;
    for source in [
        "while true do end",
        "print(12345)",
        "string.rep([[x]], 2^21)",
        "local t while 1 do t = { t, ([[x]]):rep(9999) .. tostring(t) } end",
    ] {
        let error = lua.run(format!("pcall(ignore, '{source}') went_on = true")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{source}");
        assert_eq!(lua.eval("print(123) return went_on, #('x'):rep(99999)"), Ok((false, 99999)));
    }
    Ok(())
}

#[test]
fn garbage_made_from_rust_is_collected() -> Result<()> {
    let mut lua = limited(Limits { memory: 1 << 20, ..Limits::default() });
    for number in 0..3000 {
        lua.create_table()?.set(&mut lua, 1, format!("{number:4000}"))?;
    }
    let large = lua.create_string(vec![b'x'; 200_000])?;
    lua.collect_garbage()?;
    let before = lua.used_memory();
    drop(large);
    lua.collect_garbage()?;
    assert!(lua.used_memory() + 190_000 < before);
    Ok(())
}

#[derive(Clone, Default)]
struct Shared(Rc<RefCell<Vec<u8>>>);

impl io::Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn dropping_a_state_runs_finalizers_within_the_limits() -> Result<()> {
    let (mut lua, output) = (few_steps(), Shared::default());
    lua.set_output(output.clone());
    lua.register("host", |lua, ()| lua.run("for i = 1, 100 do end"))?;
    lua.run("a = setmetatable({}, { __gc = function() print('closing', 1) while true do host() end end })")?;
    drop(lua);
    assert_eq!(output.0.take(), b"closing\t1\n");
    Ok(())
}

#[test]
fn a_collected_closure_is_dropped_with_its_handles() -> Result<()> {
    let (mut lua, calls) = (Lua::new(), Rc::new(Cell::new(0)));
    let (table, counter) = (lua.create_table()?, calls.clone());
    lua.register("count", move |lua, ()| table.set(lua, 1, counter.replace(counter.get() + 1)))?;
    lua.run("count() count() count = nil")?;
    lua.collect_garbage()?;
    assert_eq!((calls.get(), Rc::strong_count(&calls)), (2, 1));
    Ok(())
}

struct Vector(f64);

impl Class for Vector {
    const NAME: &str = "Vector";

    fn define(methods: &mut Methods<Self>) -> Result<()> {
        methods.add_mut("add", |_, this, other: Userdata<Self>| {
            this.0 += other.borrow()?.0;
            Ok(())
        })?;
        methods.add("__index", |_, this, key: String| Ok((key == "x").then_some(this.0)))?;
        methods.add_function("__mul", |lua, (factor, this): (f64, Userdata<Self>)| {
            lua.create_userdata(Self(factor * this.borrow()?.0))
        })
    }
}

#[test]
fn userdata_has_methods_and_checks_borrows() -> Result<()> {
    let mut lua = Lua::new();
    let vector = lua.create_userdata(Vector(2.0))?;
    lua.set_global("v", &vector)?;
    assert_eq!(
        lua.eval("v:add(3 * v) return v.x, v.y, getmetatable(v)"),
        Ok((8, Value::Nil, "Vector".to_string()))
    );
    assert_eq!(failure(&mut lua, "v:add(v)"), "script:1: the Vector is already in use");
    assert_eq!(
        failure(&mut lua, "v:add({})"),
        "script:1: bad argument #1 to 'add' (Vector expected, got table)"
    );
    assert_eq!(vector.borrow_mut()?.0, 8.0);
    Ok(())
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f32),
    Line(u8, u8),
    Box { side: u8 },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Scene {
    shapes: Vec<Shape>,
    names: HashMap<String, bool>,
    inner: Option<Box<Scene>>,
}

#[test]
fn serde_types_are_read_and_written() -> Result<()> {
    let source = "return { shapes = { 'Point', { Circle = 2 }, { Line = { 1, 2 } }, { Box = { side = 3 } } },
        names = { true, x = false }, inner = { shapes = {}, names = {}, inner = {} }, ignored = print, 5 }";
    let scene = Scene {
        shapes: vec![Shape::Point, Shape::Circle(2.0), Shape::Line(1, 2), Shape::Box { side: 3 }],
        names: [("1".into(), true), ("x".into(), false)].into(),
        inner: Some(Box::new(Scene { inner: Some(Box::default()), ..Scene::default() })),
    };
    assert_eq!(read::<Scene>(source)?, scene);
    assert_eq!(Lua::new().deserialize::<Scene>(Serde(&scene))?, scene);
    assert_eq!(read("return { [5] = 'a' }"), Ok(BTreeMap::from([(5, 'a')])));
    assert_eq!(
        read("return { a = { 1, nil, -2.5 }, f = print }"),
        Ok(serde_json::json!({ "a": [1, null, -2.5] }))
    );
    Ok(())
}

#[test]
fn serde_errors_name_the_path() {
    let message = |source| read::<Scene>(source).unwrap_err().to_string();
    assert_eq!(
        message("return { inner = { shapes = { 'Point', { Box = { side = 300 } } } } }"),
        "`inner.shapes[2].Box.side`: invalid value: integer `300`, expected u8"
    );
    assert_eq!(message("return { names = print }"), "`names`: invalid type: function, expected a map");
    assert_eq!(
        message("local t = {} t.inner = { inner = t } return t"),
        "`inner.inner`: the table is inside itself"
    );
    assert!(read::<(u8, u8)>("return { 1, 2, 3 }").is_err());
}

#[test]
fn deep_and_multiplying_values_are_errors() {
    let nested = |levels| {
        read::<serde_json::Value>(&format!("local t for i = 1, {levels} do t = {{ t }} end return t"))
    };
    assert!(nested(128).is_ok());
    assert!(nested(129).unwrap_err().message().ends_with("deeper than 128 tables"));

    let mut lua = limited(Limits::NONE);
    lua.run("tree = {} for i = 1, 60 do tree = { tree, tree } end").unwrap();
    lua.run("local s = ('x'):rep(1e6) texts = {} for i = 1, 100 do texts[i] = s end").unwrap();
    for error in
        [lua.global::<Serde<serde_json::Value>>("tree").err(), lua.global::<Vec<String>>("texts").err()]
    {
        assert!(error.unwrap().message().ends_with("shared parts are repeated"));
    }
    assert_eq!(lua.eval("return { 'a' }"), Ok(vec!["a".to_string()]));
}

#[test]
fn a_manifest_is_read_without_its_presets() -> Result<()> {
    let options = game::Options { encoding: "gbk".parse().unwrap(), ..game::Options::default() };
    let manifest: HashMap<String, String> =
        game::read(b"name = '\xB5\xC6' .. locale function helper() end", &options)?;
    assert_eq!(manifest, [("name".into(), "灯en".into())].into());
    assert_eq!(game::read(b"", &options), Ok(serde_json::json!({})));
    assert_eq!(game::read::<Scene>(b"fail()", &options).unwrap_err().kind(), ErrorKind::Runtime);
    Ok(())
}
