import io
import json
import math
import os
import pickle
import subprocess
import sys
import textwrap
import threading
import zipfile
from pathlib import Path

import pytest

import dstlua

MANIFEST = """name, description, author, version, api_version = "Lantern", "", "A", "1", 10
configuration_options = { { name = "radius", default = 8,
  options = { { description = "Far", data = 8 }, { description = "All", data = 1/0 } } } }"""
CLUSTER = {
    "Camp/cluster.ini": "[GAMEPLAY]",
    "Camp/Master/server.ini": "[SHARD]\nis_master = true",
    "Camp/Master/modoverrides.lua": "return {} -- mine",
    "dst/mods/workshop-7/modinfo.lua": MANIFEST,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in CLUSTER.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_a_source_is_text_bytes_bytecode_or_a_path(folder):
    bytecode = dstlua.compile(MANIFEST)
    for source in [MANIFEST, MANIFEST.encode(), bytearray(bytecode), Path("dst/mods/workshop-7")]:
        assert dstlua.run(source)["name"] == "Lantern"
    assert dstlua.info(Path("dst/mods/workshop-7"))["workshop_id"] == "7"
    assert '"Lantern"' in dstlua.listing(bytecode)
    assert dstlua.tree("x =\n=")["errors"][0]["line"] == 2


def test_errors_have_a_class_a_place_and_what_was_set():
    with pytest.raises(dstlua.LuaError, match="^line 2: ") as raised:
        dstlua.run("a = 1\nb = c.d", as_="modinfo")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.line, error.partial) == ("runtime", 2, {"a": 1})
    with pytest.raises(dstlua.LimitError, match=r"\(max_steps\)"):
        dstlua.run("while true do end", max_steps=9)
    with pytest.raises(dstlua.FileError, match="missing.lua"):
        dstlua.run(Path("missing.lua"))
    assert dstlua.run("return 1", max_steps=math.inf) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dstlua.run("", fileName="a"), "unknown option.*file_name"),
        (lambda: dstlua.run("return '灯'", encoding="gbk"), "bytes"),
        (lambda: dstlua.run(None), "must be a str"),
        (lambda: dstlua.run("\ud800"), "not Unicode"),
        (lambda: dstlua.patch("", {"a": math.nan}), "JSON"),
        (lambda: dstlua.patch("", {"admin": 76561198012345679}), "quot"),
        (lambda: dstlua.enable_mods("", 7.0), "id must be"),
        (lambda: dstlua.scan(".", locale=1), "locale must be"),
        (lambda: dstlua.scan("missing"), "missing"),
        (lambda: dstlua.patch("", {"a": [{10: "x"}]}), r"\[10\]"),
        (lambda: dstlua.choose_mod_options("", 7, MANIFEST, [1]), "mapping"),
        (
            lambda: dstlua.choose_mod_options("", 7, "\nx==", {0: 0}),
            "^cannot edit: the mod's manifest.*line 2",
        ),
        (lambda: dstlua.check("", manifests=["a"]), "mapping"),
        (lambda: dstlua.Server(7), "not a path"),
        (lambda: dstlua.Server(7, files={}), "not a path"),
        (lambda: dstlua.enable_mods("", "\ufffd\ufffd"), "not UTF-8"),
        (lambda: dstlua.Server().choose_mod_options(7, {}), "form"),
        (lambda: dstlua.Server().installed_mods(), "install"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(dstlua.DstluaError, match=message):
        call()


def test_warnings_and_printed_text():
    printed = []
    with pytest.warns(dstlua.DstluaWarning, match='encoding="gbk"|not listed') as heard:
        dstlua.run(b'print(1) return "\xb5\xc6"', on_print=printed.append)
        dstlua.remove_mods("return {}", 7)
    assert (printed, [each.filename for each in heard]) == (["1\n"], [__file__] * 2)


def test_an_edit_keeps_the_type_that_it_was_given():
    assert dstlua.patch("return { a = 1 } -- 灯", {"a": 2}) == "return { a = 2 } -- 灯"
    assert dstlua.patch(b"return { a = 1 } -- \xb5\xc6", {"a": 2}) == b"return { a = 2 } -- \xb5\xc6"
    file = dstlua.choose_mod_options(dstlua.enable_mods("", 7), 7, MANIFEST, {0: 1})
    assert dstlua.run(f"return (function() {file} end)()['workshop-7'].configuration_options.radius == 1/0")


def test_edits_on_disk_keep_links_and_can_be_dry(folder):
    os.link("Camp/Master/modoverrides.lua", "twin")
    server = dstlua.Server("Camp", game="dst")
    planned = server.enable_mods(7, dry_run=True)
    assert server.list_mods().rows == []
    assert server.enable_mods(7) == planned
    assert [Path(path).read_bytes() for path in planned] == list(planned.values())
    dstlua.disable_mods(Path("Camp"), [7])
    assert dstlua.list_mods(Path("twin").read_text())[0]["enabled"] is False


def test_files_in_memory_leave_the_disk_alone(folder):
    server = dstlua.Server("Camp", mods="dst/mods", files=CLUSTER)
    server.enable_mods("7")
    assert server.list_mods().rows[0]["name"] == "Lantern"
    assert dstlua.list_mods(Path("Camp")) == []


@pytest.mark.parametrize("prefix", ["", "./"])
def test_edits_in_memory_add_up_however_paths_are_spelled(prefix):
    server = dstlua.Server(files={f"{prefix}Master/modoverrides.lua": "return {}"})
    server.enable_mods(1)
    assert list(server.enable_mods(2)) == [f"{prefix}Master/modoverrides.lua"]
    assert len(server.list_mods().rows) == 2


def test_a_choice_that_depends_on_the_language_needs_it():
    manifest = "configuration_options = { { name = locale, options = { { data = 1 } } } }"
    with pytest.raises(dstlua.RefusedError, match="locale"):
        dstlua.choose_mod_options("", 7, manifest, {0: 0}, on_warning=len)
    assert "zh = 1" in dstlua.choose_mod_options("", 7, manifest, {0: 0}, locale="zh", on_warning=len)


def test_the_bytes_of_a_zip_are_a_mod():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("modinfo.lua", "name = folder_name")
    assert dstlua.run(packed.getvalue()) == {"name": "mod"}


def test_a_form_is_built_and_saved_in_the_clusters_language(folder):
    Path("Camp/cluster.ini").write_text("[NETWORK]\ncluster_language = zh")
    with zipfile.ZipFile(legacy := Path("dst/mods/workshop-7/1_legacy.bin"), "w") as archive:
        archive.writestr("modinfo.lua", MANIFEST + " configuration_options[1].name = locale .. folder_name")
    Path("dst/mods/workshop-7/modinfo.lua").unlink()
    server = dstlua.Server("Camp", game="dst", on_warning=len)
    [mod] = server.installed_mods().rows
    assert (mod["enabled"], Path(mod["manifest"]), server.info(mod["manifest"])["name"]) == (
        False,
        legacy,
        "Lantern",
    )
    server.choose_mod_options(server.mod_info(7), {0: 0})
    assert server.list_mods().rows[0]["configuration_options"] == {"zhworkshop-7": 8}
    for manifest in [legacy, legacy.read_bytes()]:
        assert "frworkshop-7" in dstlua.choose_mod_options(
            "", 7, manifest, {0: 0}, locale="fr", on_warning=len
        )
    with pytest.raises(dstlua.FileError, match="not installed"):
        server.mod_info(8)


def test_results_are_what_json_would_give():
    text = (
        r"""{"a":[1,-2,0.1,1e+300,18446744073709551617,true,false,null,[],{}],"\u0000\"":"灯\ud83d\ude00"}"""
    )
    result = dstlua.run("KLEI     1 " + text)
    assert (result, type(result["a"][0])) == (json.loads(text), int)
    with pytest.raises(dstlua.DstluaError, match="no Python value"):
        dstlua.run(r'KLEI     1 {"a":"\ud800"}')


def test_a_result_may_nest_deeper_than_python_recurses():
    assert dstlua.tree("local function f() " * 190 + "end " * 190)["errors"] == []
    inner = dstlua.run('KLEI     1 {"a":' + "[" * 100_000 + "7" + "]" * 100_000 + "}")["a"]
    for _ in range(100_000):
        [inner] = inner
    assert inner == 7


def test_a_listed_file_fails_as_its_text_would(folder):
    Path("Camp/Master/modoverrides.lua").write_text("\nreturn {{")
    with pytest.raises(dstlua.LuaError) as raised:
        dstlua.list_mods(Path("Camp"))
    assert (raised.value.kind, raised.value.line) == ("syntax", 2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_path_need_not_be_utf8(folder):
    camp = Path("Camp").rename(os.fsdecode(b"\xb5\xc6"))
    dstlua.Server(camp).enable_mods(7)
    assert dstlua.run(camp / "Master/modoverrides.lua") == {"workshop-7": {"enabled": True}}


def test_a_result_too_large_to_decode_is_a_limit(tmp_path):
    manifest = "api_version = {} for i = 1, 14 do api_version = { a = api_version, b = api_version } end"
    (tmp_path / "modinfo.lua").write_text(manifest)
    with pytest.raises(dstlua.LimitError, match="too many tables"):
        dstlua.run(manifest, max_memory=2**20)
    assert next(dstlua.scan(tmp_path, max_memory=2**20))["error"]["kind"] == "limit"
    assert next(dstlua.scan(tmp_path))["error"] is None
    manifests = {"a": manifest + " configuration_options = { { name = 'o', default = api_version } }"}
    with pytest.raises(dstlua.LimitError, match="too many tables"):
        dstlua.list_mods("return { a = {} }", manifests=manifests, max_memory=2**23)


def test_scan_gives_failed_mods_too_and_can_be_left_early(folder):
    for number in range(100):
        Path(f"dst/mods/z{number}").mkdir()
        Path(f"dst/mods/z{number}/modinfo.lua").write_text("name =")
    rows = list(dstlua.scan("dst/mods", info=True, jobs=3))
    assert [row["info"]["loads"] for row in rows] == [True] + [False] * 100
    assert next(dstlua.scan("dst/mods"))["globals"]["name"] == "Lantern"


def test_other_threads_run_during_a_call(tmp_path):
    # The edit waits for a lock that only this thread can let go of.
    fcntl = pytest.importorskip("fcntl")
    path = tmp_path / "a.lua"
    path.write_text("return {}")
    with path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        worker = threading.Thread(target=dstlua.patch, args=(path, {"a": 1}))
        worker.start()
        worker.join(0.2)
        assert worker.is_alive()
    worker.join()
    assert dstlua.run(path) == {"a": 1}


def in_a_process(script, *arguments):
    ran = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), *arguments], capture_output=True, timeout=60
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.decode().split()


@pytest.mark.skipif(os.name != "posix", reason="needs signals and flock")
def test_a_signal_ends_the_wait_for_a_lock(tmp_path):
    script = """
        import dstlua, fcntl, pathlib, signal, sys
        held = open(sys.argv[1], "w")
        fcntl.flock(held, fcntl.LOCK_EX)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            dstlua.patch(pathlib.Path(sys.argv[1]), {"a": 1})
        except KeyboardInterrupt:
            print("interrupted", repr(open(sys.argv[1]).read()))"""
    assert in_a_process(script, tmp_path / "a.lua") == ["interrupted", "''"]


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_forked_process_keeps_no_lock_and_no_scan(tmp_path):
    script = """
        import dstlua, fcntl, os, pathlib, sys, threading
        path = pathlib.Path(sys.argv[1])
        path.write_text("for i = 1, 2e7 do end return { a = 1 }")
        def is_locked():
            with path.open() as file:
                try:
                    return bool(fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB))
                except BlockingIOError:
                    return True
        rows = dstlua.scan(path)
        edit = threading.Thread(target=dstlua.patch, args=(path, {"a": 1}))
        edit.start()
        while edit.is_alive() and not is_locked():
            pass
        reader, writer = os.pipe()
        if os.fork() == 0:
            os.read(reader, 1)
            try:
                next(rows)
            except dstlua.UsageError:
                print("refused", flush=True)
            os._exit(0)
        edit.join()
        print(is_locked(), flush=True)
        os.write(writer, b".")
        os.wait()"""
    assert in_a_process(script, tmp_path / "a.lua") == ["False", "refused"]


def test_python_may_exit_while_another_thread_is_in_a_call():
    script = """
        import dstlua, threading, time
        def work():
            while True:
                dstlua.run("return 1")
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.05)
        print("done")"""
    assert [in_a_process(script) for _ in range(5)] == [["done"]] * 5


def test_the_wheel_has_the_command():
    command = Path(sys.executable).with_name("dstlua")
    ran = subprocess.run([command, "exec", "-e", "io.write(6 * 7) os.exit(3)"], capture_output=True)
    assert (ran.stdout, ran.returncode) == (b"42", 3)
