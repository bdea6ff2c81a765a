//! Each limit at its value and just past it, and scripts that try to get around them.
//!
//! These fill heaps and stacks, which takes too long where every safe point collects.
#![cfg(not(feature = "stress-collector"))]

use dstlua::{
    Error, ErrorKind, Limits,
    game::{self, Evaluation, Options, Output, Profile},
};

fn options(profile: Profile, limits: Limits) -> Options {
    Options { profile: Some(profile), limits, ..Options::default() }
}

/// Runs on a small stack, which must be enough for anything.
fn run_within(profile: Profile, limits: Limits, source: &str) -> Result<Output, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread
            .spawn_scoped(scope, || game::run(source.as_bytes(), &options(profile, limits)))
            .unwrap()
            .join()
            .unwrap()
    })
}

fn run(profile: Profile, source: &str) -> Result<Output, Error> {
    run_within(profile, Limits::default(), source)
}

#[track_caller]
fn assert_fails(outcome: Result<Output, Error>, kind: ErrorKind, words: &str) {
    let error = outcome.map(drop).expect_err(words);
    assert!(error.kind() == kind && error.message().contains(words), "{error:?}");
}

/// `source(limit)` runs, and `source(limit + 1)` fails.
#[track_caller]
fn assert_limit(
    profile: Profile,
    limit: usize,
    kind: ErrorKind,
    words: &str,
    source: impl Fn(usize) -> String,
) {
    run(profile, &source(limit)).unwrap();
    assert_fails(run(profile, &source(limit + 1)), kind, words);
}

/// The least value for which `passes` holds.
fn least(passes: impl Fn(usize) -> bool) -> usize {
    let (mut fails, mut works) = (0, 1 << 24);
    while works - fails > 1 {
        let middle = (fails + works) / 2;
        *(if passes(middle) { &mut works } else { &mut fails }) = middle;
    }
    works
}

fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(",")
}

#[test]
fn source() {
    assert_limit(Profile::Modinfo, 8 << 20, ErrorKind::Limit, "--max-source", |length| "-".repeat(length));
}

#[test]
fn output() {
    let limits = Limits { output: 100, ..Limits::default() };
    let json =
        |length: usize| run_within(Profile::Data, limits, &format!("return ('x'):rep({})", length - 2));
    assert_eq!(json(100).unwrap().json.len(), 100);
    assert_fails(json(101), ErrorKind::Limit, "--max-output");
    let printing = |length: usize| {
        run_within(Profile::Lua, limits, &format!("print(('x'):rep({})) return 1", length - 2))
    };
    printing(100).unwrap();
    assert_fails(printing(101), ErrorKind::Limit, "--max-output");
    let indented = |output| Options { indent: true, ..options(Profile::Data, Limits { output, ..limits }) };
    let length = game::run(b"return { a = { 1 } }", &indented(100)).unwrap().json.len();
    game::run(b"return { a = { 1 } }", &indented(length)).unwrap();
    assert_fails(game::run(b"return { a = { 1 } }", &indented(length - 1)), ErrorKind::Limit, "--max-output");
}

#[test]
fn steps_are_exact_and_grow_with_the_work() {
    let attempt = |turns: usize, steps: usize| {
        let source = format!("local t = {{}} for i = 1, {turns} do t['k' .. i] = i end");
        run_within(Profile::Modinfo, Limits { steps: steps as u64, ..Limits::default() }, &source)
    };
    let needed = least(|steps| attempt(1000, steps).is_ok());
    for _ in 0..5 {
        attempt(1000, needed).unwrap();
        assert_fails(attempt(1000, needed - 1), ErrorKind::Limit, "--max-steps");
    }
    assert_fails(attempt(1001, needed), ErrorKind::Limit, "--max-steps");
}

#[test]
fn a_script_stops_at_the_same_point_every_time() {
    let options =
        options(Profile::Modinfo, Limits { steps: 3_000_000, memory: 1 << 20, ..Limits::default() });
    let source = b"n = 0 local t = {} while true do n = n + 1 t[{}] = nil t['k' .. n % 999] = { ('x'):rep(n % 300) } end";
    let reached = || {
        let mut json = Vec::new();
        let evaluation = Evaluation::new(&game::compile(source, &options).unwrap(), &options).unwrap();
        assert!(evaluation.error().unwrap().message().contains("--max-steps"));
        evaluation.write_json(&mut json, &mut Vec::new()).unwrap();
        json
    };
    let first = reached();
    assert!(first.len() > r#"{"n":999}"#.len());
    (0..5).for_each(|_| assert_eq!(reached(), first));
}

#[test]
fn memory() {
    let attempt =
        |source: &str, memory| run_within(Profile::Modinfo, Limits { memory, ..Limits::default() }, source);
    let heap = "local s = ('x'):rep(1e6)";
    let tree = &"a=1 ".repeat(10_000)[..];
    for (source, roughly) in [(heap, 1_000_000), (tree, 1_600_000)] {
        let needed = least(|memory| attempt(source, memory).is_ok());
        assert!((roughly..roughly + 100_000).contains(&needed), "{needed}");
        assert_fails(attempt(source, needed - 1), ErrorKind::Limit, "--max-memory");
    }
}

#[test]
fn garbage_does_not_count_against_memory() {
    let limits = Limits { memory: 1 << 20, ..Limits::default() };
    for source in [
        "for i = 1, 1e5 do local t = { i, 'k' .. i, function() return i end } end",
        "local queue = {} for i = 1, 2e5 do queue[i + 0.5] = i queue[i - 2.5] = nil end",
        "for i = 1, 2e4 do coroutine.wrap(function() coroutine.yield() end)() end",
        "for i = 1, 2e3 do load('return ' .. i)() end",
        "for i = 1, 5e4 do pcall(error, i) tostring({}) end",
    ] {
        run_within(Profile::Lua, limits, source).expect(source);
    }
}

#[test]
fn depth_of_json() {
    let source = |depth| format!("local t for i = 1, {depth} do t = {{ t }} end return t");
    assert_limit(Profile::Data, 200, ErrorKind::Limit, "200 tables", source);
}

#[test]
fn nesting_of_syntax() {
    for profile in [Profile::Modinfo, Profile::Lua] {
        // The file's block is the first level, and an expression in it the second.
        for (limit, opening, core, closing) in [
            (196, "(", "1", ")"),
            (196, "{", "1", "}"),
            (196, "not ", "1", ""),
            (196, "'x' .. ", "1", ""),
            (196, "f(", "1", ")"),
            (98, "function() return ", "1", " end"),
            (39, "a or a and a == a + (", "1", ")"),
        ] {
            let source = |depth| {
                format!(
                    "local function f() end local a = 1 local b = {}{core}{}",
                    opening.repeat(depth),
                    closing.repeat(depth)
                )
            };
            assert_limit(profile, limit, ErrorKind::Syntax, "too many syntax levels", source);
        }
        assert_limit(profile, 197, ErrorKind::Syntax, "too many syntax levels", |depth| {
            "do ".repeat(depth) + &"end ".repeat(depth)
        });
    }
}

#[test]
fn a_table_seen_before_still_counts_toward_nesting() {
    let source =
        |depth| format!("a = {{(((1)))}} b = {} {{(((1)))}}{}", "(".repeat(depth), ")".repeat(depth));
    assert_limit(Profile::Modinfo, 192, ErrorKind::Syntax, "too many syntax levels", source);
}

#[test]
fn locals_upvalues_and_registers() {
    for profile in [Profile::Modinfo, Profile::Lua] {
        assert_limit(profile, 200, ErrorKind::Syntax, "local variables", |count| {
            format!("local {}", names("a", count))
        });
        assert_limit(profile, 253, ErrorKind::Syntax, "too complex", |count| {
            format!("return {}", names("", count))
        });
    }
    for profile in [Profile::Modinfo, Profile::Lua] {
        assert_limit(profile, 255, ErrorKind::Syntax, "upvalues", |count| {
            let (outer, inner) = (names("a", count / 2), names("b", count - count / 2));
            format!(
                "local {outer} local function f() local {inner} return function() return {{ {outer}, {inner} }} end end"
            )
        });
    }
}

#[test]
fn the_globals_are_no_upvalue_in_lua_51() {
    let outer = names("a", 128);
    let inner = names("b", 127);
    let options = options(Profile::Modinfo, Limits::default());
    for body in [format!("n = {{ {outer}, {inner} }}"), format!("local t = {{ {outer}, {inner} }} n = t")] {
        let source = format!(
            "local {outer} = 1 local function f() local {inner} b126 = 2 return function() {body} end end
            f()() n = n[1] + n[255]"
        );
        let bytecode = game::compile(source.as_bytes(), &options).unwrap().to_bytecode(false);
        assert_eq!(game::run(&bytecode, &options).unwrap().json, br#"{"n":3}"#);
    }
}

#[test]
fn captures_cannot_outgrow_the_source() {
    let source = |depth: usize| {
        let (variables, opening, closing) =
            (names("a", 150), "return function() ".repeat(depth), " end".repeat(depth));
        format!("local {variables} {opening} return {variables} {closing}")
    };
    assert_limit(Profile::Lua, 12, ErrorKind::Syntax, "too complex", source);
}

#[test]
fn depth_of_calls() {
    let source = |depth| format!("local function f(n) if n > 0 then f(n - 1) end end f({depth} - 2)");
    assert_limit(Profile::Modinfo, 16_384, ErrorKind::Runtime, "stack overflow", source);
    assert_limit(Profile::Lua, 200_000, ErrorKind::Runtime, "stack overflow", source);
    let callbacks = |depth| {
        format!(
            "local n = 1 local function f() n = n + 1 if n < {depth} then ('x'):gsub('.', f) end end ('x'):gsub('.', f)"
        )
    };
    assert_limit(Profile::Lua, 195, ErrorKind::Runtime, "C stack overflow", |depth| {
        callbacks(depth).replace("end (", "end;(")
    });
    let resumes =
        |depth| format!("local function f(n) if n > 1 then coroutine.wrap(f)(n - 1) end end f({depth})");
    assert_limit(Profile::Lua, 195, ErrorKind::Runtime, "C stack overflow", resumes);
    assert_limit(Profile::Lua, 999_995, ErrorKind::Runtime, "too many results", |count| {
        format!("table.unpack({{}}, 1, {count})")
    });
}

#[test]
fn the_deepest_callback_can_still_compile_the_deepest_source() {
    let source = "local deep = 'return ' .. ('{('):rep(97) .. '1' .. (')}'):rep(97)
        local function f() assert(load(deep))() pcall(table.sort, { 1, 2 }, f) end f() return 1";
    assert_eq!(run(Profile::Lua, source).unwrap().json, b"1");
}

#[test]
fn nothing_swallows_a_limit() {
    let limits = Limits { steps: 2_000_000, memory: 4 << 20, output: 1 << 10, ..Limits::default() };
    for (work, flag) in [
        ("while true do end", "--max-steps"),
        ("local s = ('x'):rep(1e8)", "--max-memory"),
        ("print(('x'):rep(2000))", "--max-output"),
    ] {
        for wrapper in [
            "pcall(work)",
            "xpcall(work, function() end)",
            "xpcall(error, work)",
            "coroutine.resume(coroutine.create(work))",
            "pcall(coroutine.wrap(function() pcall(work) end))",
            "pcall(table.sort, { 1, 2 }, work)",
            "load(work)",
            "setmetatable({}, { __gc = work }) pcall(collectgarbage)",
            "pcall(tostring, setmetatable({}, { __tostring = work }))",
        ] {
            let source = format!("local function work() {work} end {wrapper} return 1");
            assert_fails(run_within(Profile::Lua, limits, &source), ErrorKind::Limit, flag);
        }
    }
}

#[test]
fn work_inside_one_instruction_or_call_is_metered() {
    // A thousand turns of an empty loop are well within this; with a big input each is not.
    let limits = Limits { steps: 3_000_000, ..Limits::default() };
    let setup = "local s, t = ('x'):rep(3e5), {} local u = s .. 'y' for i = 1, 5e4 do t[i] = i end";
    run_within(Profile::Lua, limits, &format!("{setup} for i = 1, 1000 do end")).unwrap();
    for work in [
        "local _ = s .. i",
        "local _ = s < u",
        "s:upper()",
        "s:sub(2)",
        "s:find('z', 1, true)",
        "s:find('.z')",
        "s:gsub('x', 'x')",
        "s:byte(1, 1e5)",
        "('%q'):format(s)",
        "tonumber(s)",
        "tonumber(s, 10)",
        "load(s)",
        "table.concat(t)",
        "table.insert(t, 1, table.remove(t))",
        "table.sort(t)",
        "table.maxn(t)",
        "table.unpack(t)",
        "collectgarbage()",
        "load('', nil, s)",
        "if i == 1 then for k = 1, #t - 1 do t[k] = nil end end next(t)",
        "if i == 1 then for k = 1, #t - 1 do t[k] = nil end end for _ in pairs(t) do break end",
    ] {
        let outcome = run_within(Profile::Lua, limits, &format!("{setup} for i = 1, 1000 do {work} end"));
        assert!(outcome.is_err_and(|error| error.message().contains("--max-steps")), "{work}");
    }
}

/// The steps that each further turn of a loop over `work` takes.
fn steps_a_turn(setup: &str, work: &str) -> u64 {
    let turns = |steps| {
        let options = options(Profile::Lua, Limits { steps, ..Limits::default() });
        let source = format!("local a {setup} turns = 0 while true do turns = turns + 1 {work} end");
        let chunk = game::compile(source.as_bytes(), &options).unwrap();
        let evaluation = Evaluation::new(&chunk, &options).unwrap();
        assert_eq!(evaluation.error().unwrap().kind(), ErrorKind::Limit, "{work}");
        evaluation.deserialize::<serde_json::Value>().unwrap()["turns"].as_u64().unwrap()
    };
    // Either count may end in the middle of a turn, so the quotient is rounded to the nearest.
    (2e6 / (turns(12_000_000) - turns(10_000_000)) as f64).round() as u64
}

#[test]
fn ordinary_habits_do_not_take_quadratic_work() {
    for source in [
        "local t = {} for i = 1, 3e4 do t['k' .. i] = i end for i = 1, 3e4 do t['k' .. i] = nil next(t) end",
        "local t = {} for i = 1, 3e4 do t[-i] = i end for i = 1, 3e4 do t[-i] = nil for _ in pairs(t) do break end end",
        "collectgarbage('setpause', 100) local t = {} for i = 1, 1e5 do t[i] = {} end for i = 1, 1e6 do local _ = {} end",
    ] {
        run_within(Profile::Lua, Limits { steps: 50_000_000, ..Limits::default() }, source).expect(source);
    }
}

#[test]
fn slow_instructions_cost_more_than_a_step() {
    let variables = names("v", 190);
    let empty = steps_a_turn("", "");
    for (setup, work, least) in [
        ("local s = '2.4703282292062327208e-324'", "a = s + 1", 60),
        ("local x = 5e-324", "a = x ^ 0.999", 7),
        ("local x = 0 / 0", "if x < x then end", 4),
        ("local s = ''", "a = s .. s", 8),
        ("", &format!("local {variables}"), 24),
        (&format!("local function f({variables}) end"), "f()", 50),
        ("local t = {} for i = 1, 3 do t = setmetatable({}, { __index = t }) end", "a = t.x", 7),
        ("local s = ('\\255'):rep(1e4)", "pcall(collectgarbage, s)", 15_000),
    ] {
        let steps = steps_a_turn(setup, work) - empty;
        assert!(steps >= least, "{work}: {steps}");
    }
}

#[test]
fn whatever_may_miss_the_cache_costs_more_in_a_large_heap() {
    let setup = "local t, u = {}, {} for i = 1, 100 do t[i] = '' u = setmetatable({}, { __index = u }) end
        local s, holes = ('x'):rep(100), {} for i = 1, 33 do holes[-i] = 1 end for i = 0, 29 do holes[2 ^ i] = 1 end";
    for (work, reads) in [
        ("table.concat(t)", 100),
        ("table.unpack(t)", 100),
        ("for _ in ipairs(t) do end", 100),
        ("for _ in pairs(t) do end", 100),
        ("s:gsub('.', t)", 200),
        ("table.sort(t, function() end)", 400),
        ("a = getmetatable(u).__index.x", 300),
        ("a = #holes", 30),
    ] {
        let large = steps_a_turn(&format!("{setup} local ballast = ('x'):rep(1e7)"), work);
        assert!(large >= steps_a_turn(setup, work) + 3 * reads, "{work}");
    }
}

#[test]
fn iterating_is_metered_without_a_backward_jump() {
    let source = "local next, t = next, {} for i = 1, 5e4 do t[i] = i end for i = 1, 5e4 do t[i] = nil end ";
    let source = format!("{source}{} reached = true", "for _ in next, t do end ".repeat(100));
    let options = options(Profile::Lua, Limits { steps: 2_000_000, ..Limits::default() });
    let evaluation = Evaluation::new(&game::compile(source.as_bytes(), &options).unwrap(), &options).unwrap();
    assert_eq!(evaluation.error().unwrap().kind(), ErrorKind::Limit);
    assert_eq!(evaluation.deserialize::<std::collections::HashMap<String, bool>>().unwrap().len(), 0);
}

#[test]
fn collecting_costs_the_same_every_time() {
    let source = "for r = 1, 8 do local t = {} for i = 1, 7000 do t[i] = r .. 'x' .. i tostring({}) end collectgarbage() end
        n = 0 while true do n = n + 1 end";
    let options = options(Profile::Lua, Limits { steps: 10_000_000, ..Limits::default() });
    let chunk = game::compile(source.as_bytes(), &options).unwrap();
    let reached = || {
        Evaluation::new(&chunk, &options).unwrap().deserialize::<serde_json::Value>().unwrap()["n"]
            .as_u64()
            .unwrap()
    };
    assert_eq!([reached(), reached(), reached()], [reached(); 3]);
}

#[test]
fn loaded_chunks_count_toward_memory() {
    let limits = Limits { memory: 4 << 20, ..Limits::default() };
    let attempt = |count| {
        run_within(Profile::Lua, limits, &format!("local t = {{}} for i = 1, {count} do t[i] = load('') end"))
    };
    attempt(2000).unwrap();
    assert_fails(attempt(6000), ErrorKind::Limit, "--max-memory");
}

#[test]
fn reads_cost_more_in_a_large_heap() {
    let attempt = |ballast: &str| {
        let source =
            format!("local ballast, t = ('x'):rep({ballast}), {{ 1 }} for i = 1, 2e6 do local _ = t[1] end");
        run_within(Profile::Modinfo, Limits { steps: 20_000_000, ..Limits::default() }, &source)
    };
    attempt("1e6").unwrap();
    assert_fails(attempt("3e7"), ErrorKind::Limit, "--max-steps");
}

#[test]
fn chains_of_any_length_compile() {
    for (start, link, end, expected) in [
        ("local n = 1 return n", " + n", "", "50001"),
        ("local t = { n = 7 } t.t = t return t", ".t", ".n", "7"),
        ("local function f(n) return n or f end return f", "()", "(7)", "7"),
        ("return a", " or a", " or 7", "7"),
        ("if a then", " elseif a then", " else return 7 end", "7"),
        ("return #{", "{1},", "}", "50000"),
    ] {
        let output = run(Profile::Data, &format!("{start}{}{end}", link.repeat(50_000))).unwrap();
        assert_eq!(output.json, expected.as_bytes());
    }
}

#[test]
fn a_script_sees_nothing_of_the_one_before_or_of_the_host() {
    let source = "local seen = { ('x').mark, mark, math.random(1e9), tostring({}), io, require, dofile, debug, os.getenv }
        string.mark, mark = 1, 1 math.randomseed(5) return { seen, load(string.dump(function() end)) }";
    let first = String::from_utf8(run(Profile::Lua, source).unwrap().json).unwrap();
    assert!(
        first.starts_with("[[null,null,")
            && first
                .ends_with(r#""table: 0x00000001"],null,"attempt to load a binary chunk (mode is 't')"]"#),
        "{first}"
    );
    let twice = || {
        [(); 2]
            .map(|()| game::run(source.as_bytes(), &options(Profile::Lua, Limits::default())).unwrap().json)
    };
    assert_eq!(twice(), [first.as_bytes(); 2]);
}
