package dstlua_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"dstlua"
)

const manifest = `name, description, author, version, api_version = "Lantern", "", "A", "1", 10
configuration_options = { { name = "radius", default = 8,
  options = { { description = "Far", data = 8 }, { description = "All", data = 1/0 } } } }`

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[Value any](_ Value, err error) *dstlua.Error {
	var found *dstlua.Error
	if !errors.As(err, &found) {
		panic(fmt.Sprintf("expected a *dstlua.Error, got %v", err))
	}
	return found
}

func equal(t *testing.T, got, wanted any) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Errorf("got %#v, wanted %#v", got, wanted)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func TestBytecodeListingAndTree(t *testing.T) {
	source := []byte("return { 6 * 7, locale }")
	bytecode := must(dstlua.Compile(source, nil))
	equal(t, must(dstlua.Run(bytecode, &dstlua.Options{Locale: "zh"})), []any{42.0, "zh"})
	equal(t, string(must(dstlua.RunJSON(source, nil))), `[42,"en"]`)
	contains(t, must(dstlua.Listing(bytecode, nil)), `"locale"`)
	equal(t, must(dstlua.Parse([]byte("x =\n="), nil)).Errors[0].Line, 2)
}

func TestErrorsHaveAKindAPlaceAndWhatWasSet(t *testing.T) {
	err := failure(dstlua.Run([]byte("a = 1\nb = c.d"), &dstlua.Options{As: dstlua.ProfileModinfo}))
	equal(t, []any{err.Kind, err.Line, string(err.Partial)}, []any{dstlua.ErrorKindRuntime, 2, `{"a":1}`})
	contains(t, failure(dstlua.Run([]byte("while true do end"), &dstlua.Options{MaxSteps: 9})).Message, "(MaxSteps)")
}

func TestValuesThatWouldChangeAreRefused(t *testing.T) {
	contains(t, failure(dstlua.Patch(nil, map[string]any{"admin": int64(76561198012345679)}, nil)).Message, "quot")
	contains(t, failure(dstlua.Patch(nil, map[string]any{"name": "\xb5\xc6"}, nil)).Message, "UTF-8")
	text := map[string]any{"name": `\ufffd` + "\ufffd"}
	equal(t, must(dstlua.Run(must(dstlua.Patch(nil, text, &dstlua.Options{MaxSteps: dstlua.Unlimited})), nil)), text)
}

func TestCallbacksMayCallThePackage(t *testing.T) {
	var heard []any
	hear := func(text string) {
		heard = append(heard, must(dstlua.Run([]byte("return #text > 0"), &dstlua.Options{Set: map[string]any{"text": text}})))
	}
	must(dstlua.Run([]byte(`print(1) return "\255"`), &dstlua.Options{OnPrint: hear, OnWarning: hear}))
	equal(t, heard, []any{true, true})
}

func TestAFormIsSavedExactly(t *testing.T) {
	file := must(dstlua.ChooseModOptions(nil, "7", []byte(manifest), dstlua.Choices{0: 1}, nil))
	probe := "return (function() " + string(file) + " end)()['workshop-7'].configuration_options.radius == 1/0"
	equal(t, must(dstlua.Run([]byte(probe), nil)), true)
	file = must(dstlua.ChooseModOptions(file, "7", []byte(manifest), dstlua.Choices{0: dstlua.Default}, nil))
	listed := must(dstlua.ListMods(file, &dstlua.Options{Mods: map[string][]byte{"workshop-7": []byte(manifest)}}))
	equal(t, listed[0].Options[0].Value, 8.0)
}

func TestManyGoroutines(t *testing.T) {
	var group sync.WaitGroup
	for number := range 32 {
		group.Add(1)
		go func() {
			defer group.Done()
			source := fmt.Sprintf("local t = {} for i = 1, 1e4 do t[i] = {} end return %d", number)
			equal(t, must(dstlua.Run([]byte(source), nil)), float64(number))
		}()
	}
	group.Wait()
}

type panicking struct{}

func (panicking) Open(string) (fs.File, error) { panic("broken") }

func TestCallsWorkAgainAfterACrash(t *testing.T) {
	equal(t, failure(dstlua.Server{FS: panicking{}}.Check()).Kind, dstlua.ErrorKindCrash)
	equal(t, must(dstlua.Run([]byte("return 1"), nil)), 1.0)
}

func TestAServerInsideAZip(t *testing.T) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	if err := errors.Join(writer.AddFS(fstest.MapFS{
		"Master/modoverrides.lua":  {Data: []byte("return { lantern = { enabled = true } }")},
		"mods/lantern/modinfo.lua": {Data: []byte(manifest)},
	}), writer.Close()); err != nil {
		t.Fatal(err)
	}
	files := must(zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len())))
	equal(t, *must(dstlua.Server{FS: files, Mods: []string{"mods"}}.ListMods()).Rows[0].Name, "Lantern")
	equal(t, failure(dstlua.Server{FS: files, Path: "/Master"}.Check()).Kind, dstlua.ErrorKindUsage)
}

func TestLinksNeitherLeakNorLoop(t *testing.T) {
	folder := t.TempDir()
	err := errors.Join(
		os.WriteFile(filepath.Join(folder, "secret"), []byte("name = 'secret'"), 0o600),
		os.Mkdir(filepath.Join(folder, "mod"), 0o700),
		os.Symlink("../secret", filepath.Join(folder, "mod", "modinfo.lua")),
		os.Symlink(".", filepath.Join(folder, "again")),
	)
	if err != nil {
		t.Fatal(err)
	}
	problems := must(dstlua.Server{FS: os.DirFS(folder)}.Check())
	equal(t, len(problems), 1)
	contains(t, problems[0].Message, "link")
}

// plainFS cannot read links.
type plainFS struct{ fs.FS }

func TestAnIconMustBeInsideTheMod(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a.xml", "a.tex", "mod/art/a.xml", "mod/art/a.tex", "mod/folder/a.xml", "mod/folder/a.tex/b"} {
		name = filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range map[string]string{
		"alias": "mod", "mod/in": "./folder/../art", "mod/out": "..", "mod/absolute": folder, "mod/loop": "loop",
		// Only as text does this stay inside.
		"mod/art/up": "..", "mod/sly": "art/up/..",
	} {
		if err := os.Symlink(target, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	hasIcon := func(files fs.FS, place string) bool {
		text := fmt.Sprintf("icon_atlas, icon = '%s/a.xml', 'a.tex'", place)
		if err := os.WriteFile(filepath.Join(folder, "mod", "modinfo.lua"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return must(dstlua.Server{FS: files}.ReadInfo("alias")).Icon != nil
	}
	disk := os.DirFS(folder)
	_, readsLinks := disk.(interface{ ReadLink(string) (string, error) })
	for _, place := range []string{"art", "in", "folder", "out", "absolute", "loop", "sly"} {
		equal(t, []any{place, hasIcon(disk, place)}, []any{place, place == "art" || place == "in" && readsLinks})
		equal(t, []any{place, hasIcon(plainFS{disk}, place)}, []any{place, place == "art"})
	}
}

func TestAPanelNeedNotFindAManifest(t *testing.T) {
	server := dstlua.Server{Path: "Camp", Game: ".", FS: fstest.MapFS{
		"Camp/cluster.ini":                                  {Data: []byte("[NETWORK]\ncluster_language = zh")},
		"Camp/Master/server.ini":                            {},
		"ugc_mods/Camp/Master/content/322330/7/modinfo.lua": {Data: []byte(manifest + " configuration_options[1].name = locale")},
	}}
	installed := must(server.InstalledMods()).Rows[0]
	equal(t, []any{*installed.Name, installed.Enabled}, []any{"Lantern", false})
	must(fs.Stat(server.FS, path.Clean(*installed.Manifest)))
	server.Pending = must(server.EnableMods("7"))
	server.Pending = must(server.ChooseModOptions(must(server.ModInfo("7")), dstlua.Choices{0: 0}))
	server.Pending, _ = server.SetWorld(map[string]any{"day": "refused"})
	saved := must(dstlua.RunJSON(server.Pending["Camp/Master/modoverrides.lua"], nil))
	equal(t, string(saved), `{"workshop-7":{"enabled":true,"configuration_options":{"zh":8}}}`)
	equal(t, must(server.ListMods()).Rows[0].Enabled, true)
}

func TestLinkedFilesCannotGetTwoTexts(t *testing.T) {
	folder := t.TempDir()
	err := errors.Join(
		os.CopyFS(folder, os.DirFS("../../docs/sample/Camp")),
		os.Remove(filepath.Join(folder, "Caves/worldgenoverride.lua")),
		os.Symlink("../Master/worldgenoverride.lua", filepath.Join(folder, "Caves/worldgenoverride.lua")),
	)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, failure(dstlua.Server{FS: os.DirFS(folder)}.SetWorld(map[string]any{"day": "longday"})).Message, "same file")
}

func TestAFolderThatIsNotUTF8IsNamedAsTheCause(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems have only Unicode names")
	}
	folder := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(folder, "Master"), 0o700), os.Mkdir(filepath.Join(folder, "\xb5\xc6"), 0o700)); err != nil {
		t.Fatal(err)
	}
	contains(t, failure(dstlua.Server{FS: os.DirFS(folder)}.EnableMods("7")).Message, "not UTF-8")
}

func TestAResultTooLargeToDecodeIsALimit(t *testing.T) {
	source := []byte("local t = {} for i = 1, 14 do t = { a = t, b = t } end return t")
	contains(t, failure(dstlua.Run(source, &dstlua.Options{MaxMemory: 1 << 20})).Message, "(MaxMemory)")
	must(dstlua.Run(source, nil))
}

func TestAnFSMayBeJustOneShard(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "server.ini"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	changes := must(dstlua.Server{FS: os.DirFS(folder), Path: "."}.SetWorld(map[string]any{"day": "longday"}))
	contains(t, string(changes["worldgenoverride.lua"]), "longday")
}

func TestTheErrorOfAnFSCanBeTold(t *testing.T) {
	server := dstlua.Server{FS: fstest.MapFS{"broken/modinfo.lua": {Data: []byte("name =")}}}
	equal(t, errors.Is(failure(server.Run("absent.lua")), fs.ErrNotExist), true)
	equal(t, errors.Is(failure(server.Run("broken")), fs.ErrNotExist), false)
	server.Game = "dst"
	equal(t, errors.Is(failure(server.ListMods()), fs.ErrNotExist), true)
}

func TestAnEditNeedsOnlyTheNamesOfInstalledMods(t *testing.T) {
	options := &dstlua.Options{Mods: map[string][]byte{"42": []byte("PK\x03\x04 a damaged zip")}}
	contains(t, string(must(dstlua.EnableMods(nil, []string{"42"}, options))), `["42"]`)
}
