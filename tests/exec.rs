//! The command line of `dstlua exec`.
#![cfg(feature = "cli")]

use assert_cmd::{Command, assert::Assert, cargo::cargo_bin};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{self, Child, Stdio},
};

fn exec(arguments: &[&str], input: impl AsRef<[u8]>) -> Assert {
    Command::new(cargo_bin!("dstlua")).arg("exec").args(arguments).write_stdin(input.as_ref()).assert()
}

fn compile(profile: &str, source: &str) -> Vec<u8> {
    let mut command = Command::new(cargo_bin!("dstlua"));
    command.args(["compile", "-", "-o", "-", "--as", profile]).write_stdin(source).unwrap().stdout
}

fn spawn(code: &str) -> Child {
    let mut command = process::Command::new(cargo_bin!("dstlua"));
    command.args(["exec", "-e", code]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn errors(assert: &Assert) -> String {
    String::from_utf8_lossy(&assert.get_output().stderr).into()
}

#[test]
fn everything_after_the_script_is_the_scripts() {
    let script = "print(x, arg[-2], arg[-1], arg[0], #arg, ...)";
    exec(&["-e", "x=1", "-", "-e", "--help", "--", ""], script)
        .success()
        .stdout("1\t-e\tx=1\t-\t4\t-e\t--help\t--\t\n");
    exec(&["-", "--", "-i"], "print(...)").success().stdout("--\t-i\n");
}

#[test]
fn statements_run_in_order_and_leave_standard_input_alone() {
    exec(&["-e", "x = io.read('*n')", "-e", "print(x * 2, arg)"], "21").success().stdout("42\tnil\n");
}

#[test]
fn the_variable_then_modules_and_statements_run_in_order() {
    let run = |arguments: &[&str]| {
        let mut command = Command::new(cargo_bin!("dstlua"));
        command.env("LUA_INIT", "package.preload.m = function() return x end").env("LUA_PATH", "own");
        command.args(arguments).write_stdin("return package").assert()
    };
    run(&["exec", "-ex=1", "-l", "m", "-ex=2", "-e", "print(m, package.path)"]).stdout("1\town\n");
    run(&["exec", "-E", "-e", "print(package.preload.m, package.path == 'own')"]).stdout("nil\tfalse\n");
    run(&["exec", "-v"]).stdout(format!("Lua 5.2 (dstlua {})\n", env!("CARGO_PKG_VERSION")));
    // The sandbox does not look at it.
    run(&["run", "-"]).success().stdout("{}\n");
}

#[cfg(unix)]
#[test]
fn it_is_lua_by_that_name_or_for_its_own_scripts_and_never_otherwise() {
    let script = "os.exit(select(3, os.execute(arg[-1] .. ' -e \"os.exit(7)\"')))";
    exec(&["-"], script).code(7);
    let folder = tempfile::tempdir().unwrap();
    let lua = folder.path().join("lua5.2");
    std::os::unix::fs::symlink(cargo_bin!("dstlua"), &lua).unwrap();
    Command::new(&lua).arg("-").write_stdin(script).assert().code(7);
    Command::new(&lua)
        .arg("-ex x")
        .assert()
        .stderr(format!("{}: (command line):1: syntax error near 'x'\n", lua.display()));
    Command::new(cargo_bin!("dstlua")).arg("-").write_stdin(script).assert().code(2);
}

/// `script` of util-linux gives the program a terminal.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_there_is_history_and_ctrl_c_stops_only_the_chunk() {
    let home = tempfile::tempdir().unwrap();
    let mut command = process::Command::new("script");
    command.args(["-qec", "exec \"$PROGRAM\" exec -e '_PROMPT = \"ready>\"' -i", "/dev/null"]);
    command.env("PROGRAM", cargo_bin!("dstlua")).env("HOME", home.path()).env("TERM", "xterm");
    let Ok(mut child) = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
        return eprintln!("skipped: script is not installed");
    };
    let mut keys = child.stdin.take().unwrap();
    let mut screen = BufReader::new(child.stdout.take().unwrap());
    let mut wait_for = |text: &str| {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            assert!(screen.read_until(*text.as_bytes().last().unwrap(), &mut shown).unwrap() > 0, "{text}");
        }
    };
    wait_for("ready>");
    for (typed, shown) in [
        (
            "n = (n or 0) + 1 print('turn ' .. n) while true do pcall(function() repeat until false end) end\r",
            "turn 1",
        ),
        ("\x03", "interrupted!"),
        ("", "ready>"),
        ("\x1b[A\r", "turn 2"),
        ("\x03", "interrupted!"),
        ("", "ready>"),
    ] {
        keys.write_all(typed.as_bytes()).unwrap();
        wait_for(shown);
    }
    keys.write_all(b"os.exit(n + 40)\r").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(42));
}

#[test]
fn bare_it_runs_standard_input() {
    exec(&[], "print 'hello'").success().stdout("hello\n");
}

#[test]
fn a_shebang_line_is_skipped_and_counted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("script");
    fs::write(&path, "#!/usr/bin/env -S dstlua exec\nprint(debug.getinfo(1).currentline)").unwrap();
    exec(&[path.to_str().unwrap()], "").success().stdout("2\n");
    fs::write(&path, [b"#!dstlua\n".into(), compile("lua", "print 'compiled'")].concat()).unwrap();
    exec(&[path.to_str().unwrap()], "").success().stdout("compiled\n");
}

#[test]
fn bytecode_of_a_game_profile_is_refused() {
    let assert = exec(&["-"], compile("modinfo", "name = 'x'")).code(1);
    assert!(errors(&assert).contains("dstlua run"));
}

#[test]
fn an_error_comes_with_a_traceback() {
    exec(&[], "print 'before'\nlocal function fail() error 'broken' end\nfail()")
        .code(1)
        .stdout("before\n")
        .stderr(
            "dstlua: stdin:2: broken\nstack traceback:\n\t[C]: in function 'error'\n\
         \tstdin:2: in function 'fail'\n\tstdin:3: in main chunk\n\t[C]: in ?\n",
        );
    exec(&[], "x = = 1").code(1).stderr("dstlua: stdin:1: unexpected symbol near '='\n");
}

#[test]
fn error_objects_are_described() {
    exec(&[], "error(setmetatable({}, {__tostring = function() return 'own' end}))")
        .code(1)
        .stderr("dstlua: own\n");
    exec(&[], "error()").code(1).stderr("");
    assert!(errors(&exec(&[], "error {}").code(1)).starts_with("dstlua: (error object is a table value)\n"));
}

#[test]
fn a_missing_script_is_a_file_error() {
    assert!(errors(&exec(&["absent.lua"], "").code(2)).starts_with("dstlua: cannot open absent.lua: "));
}

#[test]
fn exit_gives_the_status_and_cannot_be_caught() {
    for (argument, status) in [("nil", 0), ("true", 0), ("false", 1), ("7", 7)] {
        let script = format!("io.write 'kept' pcall(coroutine.wrap(os.exit), {argument}) print 'unreached'");
        exec(&[], script).code(status).stdout("kept");
    }
}

#[test]
fn finalizers_run_at_the_end_unless_exit_says_otherwise() {
    let object = "object = setmetatable({}, {__gc = function() print 'closed' end})";
    exec(&["-e", object], "").success().stdout("closed\n");
    exec(&["-e", object, "-e", "error()"], "").code(1).stdout("closed\n");
    exec(&["-e", object, "-e", "os.exit(3)"], "").code(3).stdout("");
    exec(&["-e", object, "-e", "os.exit(3, true)"], "").code(3).stdout("closed\n");
}

/// The program would read this test's input, which stays open.
#[cfg(unix)]
#[test]
fn exit_does_not_wait_for_the_other_end_of_a_pipe() {
    let mut child = spawn("pipe = io.popen 'cat' os.exit(5)");
    let _input = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(5));
}

#[test]
fn exit_flushes_open_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    exec(&["-", path.to_str().unwrap()], "file = io.open(..., 'w') file:write 'saved' os.exit()").success();
    assert_eq!(fs::read_to_string(path).unwrap(), "saved");
}

#[test]
fn the_prompt_takes_expressions_and_unfinished_statements() {
    let assert = exec(&["-i"], "x = 1 +\n2\nx, 'a'\n=x * 2\nerror('oops', 0)\nx\n").success();
    assert!(assert.get_output().stdout.ends_with(b")\n> >> > 3\ta\n> 6\n> > 3\n> \n"), "{assert}");
    assert!(errors(&assert).starts_with("oops\nstack traceback:"));
}

#[test]
fn the_debug_prompt_runs_lines_until_cont() {
    exec(&["-e", "debug.debug() print(x, io.read())"], "x = 5\nerror('no', 0)\ncont\nrest\n")
        .stdout("5\trest\n")
        .stderr("lua_debug> lua_debug> no\nlua_debug> ");
}

#[test]
fn a_question_is_flushed_before_its_answer_is_read() {
    let mut child = spawn("print 'name?' os.exit(#io.read())");
    let mut question = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut question).unwrap();
    child.stdin.take().unwrap().write_all(b"Wendy\n").unwrap();
    assert_eq!((&question[..], child.wait().unwrap().code()), ("name?\n", Some(5)));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for write in ["print", "io.write"] {
        let mut child = spawn(&format!("while true do pcall({write}, 'more') end"));
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[test]
fn the_module_path_comes_from_the_environment() {
    let mut command = Command::new(cargo_bin!("dstlua"));
    command.env("LUA_PATH", "ignored").env("LUA_PATH_5_2", "first/?.lua;;");
    command
        .args(["exec", "-e", "print(package.path:match '^(.-);.+init.lua;$')"])
        .assert()
        .stdout("first/?.lua\n");
}

#[test]
fn dates_far_from_now_are_nil_or_round_trip() {
    let script = "
        for _, time in ipairs {2^63, -2^63, 2^60, 1/0, 0/0} do assert(os.date('%c', time) == nil) end
        for _, time in ipairs {2^55, -2^55, 2^40, -2^40} do assert(os.time(os.date('*t', time)) == time) end
        assert(os.time {year = 1/0, month = 1/0, day = 1/0, hour = 1/0} == nil)";
    exec(&[], script).success();
}

/// Collecting at every safe point would take minutes with this much alive.
#[cfg(not(feature = "stress-collector"))]
#[test]
fn garbage_is_reclaimed_and_long_chains_are_not() {
    let script = "
        local most = 0
        for i = 1, 1e6 do
            local cycle = {('x'):rep(200) .. i}
            cycle.self, most = cycle, math.max(most, (collectgarbage 'count'))
        end
        local list, length = nil, 0
        for i = 1, 3e5 do list = {list} end
        collectgarbage()
        while list do list, length = list[1], length + 1 end
        print(most < 16 * 1024, length)";
    exec(&[], script).stdout("true\t300000\n");
}
