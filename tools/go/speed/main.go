// Command speed times dstlua and gopher-lua from bytes to Go values, on every modinfo.lua under a folder.
// It is a module of its own, so that the package does not depend on its peer.
package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"time"

	"dstlua"

	lua "github.com/yuin/gopher-lua"
)

const (
	rounds   = 5
	maxDepth = 64
)

func withDstlua(source []byte) bool {
	_, err := dstlua.Run(source, &dstlua.Options{FileName: "modinfo.lua", FolderName: "workshop-1"})
	return err == nil
}

// The peer keeps one state and gets a new environment for each manifest, which is its quickest way.
func withGopherLua() func(source []byte) bool {
	state := lua.NewState()
	if err := state.DoString("function choose(t) return t.en or t[1] end"); err != nil {
		log.Fatal(err)
	}
	return func(source []byte) bool {
		function, err := state.Load(bytes.NewReader(source), "modinfo")
		if err != nil {
			return false
		}
		function.Env = state.NewTable()
		function.Env.RawSetString("locale", lua.LString("en"))
		function.Env.RawSetString("folder_name", lua.LString("workshop-1"))
		function.Env.RawSetString("ChooseTranslationTable", state.GetGlobal("choose"))
		return state.CallByParam(lua.P{Fn: function, Protect: true}) == nil && converted(function.Env, 0) != nil
	}
}

func converted(value lua.LValue, depth int) any {
	switch value := value.(type) {
	case lua.LString:
		return string(value)
	case lua.LNumber:
		return float64(value)
	case lua.LBool:
		return bool(value)
	case *lua.LTable:
		if depth > maxDepth {
			return nil
		}
		if items := make([]any, value.Len()); len(items) > 0 {
			for index := range items {
				items[index] = converted(value.RawGetInt(index+1), depth+1)
			}
			return items
		}
		members := map[string]any{}
		value.ForEach(func(key, member lua.LValue) { members[key.String()] = converted(member, depth+1) })
		return members
	}
	return nil
}

func manifests(folder fs.FS) (sources [][]byte, err error) {
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "modinfo.lua" {
			return err
		}
		source, err := fs.ReadFile(folder, path)
		sources = append(sources, source)
		return err
	})
	return sources, err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run . FOLDER")
	}
	sources, err := manifests(os.DirFS(os.Args[1]))
	if err != nil || len(sources) == 0 {
		log.Fatal("found no manifests: ", err)
	}
	start := time.Now()
	withDstlua(sources[0])
	fmt.Printf("%d manifests; the first call took %v\n", len(sources), time.Since(start))

	engines := []func([]byte) bool{withDstlua, withGopherLua()}
	var passes [2][]time.Duration
	var loaded [2]int
	// The engines take turns, so that a busy spell slows both.
	for range rounds {
		for index, engine := range engines {
			loaded[index] = 0
			start := time.Now()
			for _, source := range sources {
				if engine(source) {
					loaded[index]++
				}
			}
			passes[index] = append(passes[index], time.Since(start))
		}
	}
	for index, name := range []string{"dstlua", "gopher-lua"} {
		slices.Sort(passes[index])
		fmt.Printf("%-10s %5d ms, %d loaded\n", name, passes[index][rounds/2].Milliseconds(), loaded[index])
	}
	fmt.Printf("dstlua is %.1f times as fast\n", float64(passes[1][rounds/2])/float64(passes[0][rounds/2]))
}
