// Command answer puts the requests of tools/agreement to the package, one JSON line for each.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"dstlua"
)

type request struct {
	Folder, Operation, Path, Game string
	IsSource                      bool `json:"is_source"`
	IDs                           []string
	Values                        map[string]any
	Options                       dstlua.Options
}

func (r request) onSource() (any, error) {
	source, err := os.ReadFile(filepath.Join(r.Folder, r.Path))
	if err != nil {
		return nil, err
	}
	switch r.Operation {
	case "run":
		return dstlua.Run(source, &r.Options)
	case "info":
		return dstlua.ReadInfo(source, &r.Options)
	}
	edited, err := dstlua.Patch(source, r.Values, &r.Options)
	return texts(dstlua.Changes{r.Path: edited}, err)
}

func (r request) onServer() (any, error) {
	server := dstlua.Server{FS: os.DirFS(r.Folder), Path: r.Path, Game: r.Game, Options: r.Options}
	return map[string]func() (any, error){
		"run":              func() (any, error) { return server.Run(r.Path) },
		"info":             func() (any, error) { return server.ReadInfo(r.Path) },
		"check":            func() (any, error) { return server.Check() },
		"listMods":         func() (any, error) { return rows(server.ListMods()) },
		"installedMods":    func() (any, error) { return rows(server.InstalledMods()) },
		"modInfo":          func() (any, error) { return server.ModInfo(r.IDs[0]) },
		"chooseModOptions": func() (any, error) { return texts(r.choose(server)) },
		"enableMods":       func() (any, error) { return texts(server.EnableMods(r.IDs...)) },
		"disableMods":      func() (any, error) { return texts(server.DisableMods(r.IDs...)) },
		"removeMods":       func() (any, error) { return texts(server.RemoveMods(r.IDs...)) },
		"setModOptions":    func() (any, error) { return texts(server.SetModOptions(r.IDs[0], r.Values)) },
		"showWorld":        func() (any, error) { return rows(server.ShowWorld()) },
		"setWorld":         func() (any, error) { return texts(server.SetWorld(r.Values)) },
		"setWorldPreset":   func() (any, error) { return texts(server.SetWorldPreset(r.IDs[0])) },
		"syncDownloads":    func() (any, error) { return texts(server.SyncDownloads()) },
		"worldOptions":     func() (any, error) { return server.WorldOptions() },
		"saves":            func() (any, error) { return rows(server.Saves()) },
	}[r.Operation]()
}

func (r request) choose(server dstlua.Server) (dstlua.Changes, error) {
	form, err := server.ModInfo(r.IDs[0])
	if err != nil {
		return nil, err
	}
	choices := dstlua.Choices{}
	for row, choice := range r.Values {
		position, _ := strconv.Atoi(row)
		choices[position] = int(choice.(float64))
	}
	return server.ChooseModOptions(form, choices)
}

func rows[Row any](answer dstlua.Answer[Row], err error) (any, error) {
	return answer.Rows, err
}

func texts(changes dstlua.Changes, err error) (any, error) {
	texts := map[string]string{}
	for path, contents := range changes {
		texts[path] = string(contents)
	}
	return texts, err
}

func main() {
	for requests := json.NewDecoder(os.Stdin); requests.More(); {
		var asked request
		if err := requests.Decode(&asked); err != nil {
			log.Fatal(err)
		}
		perform := asked.onServer
		if asked.IsSource {
			perform = asked.onSource
		}
		result, err := perform()
		answer := map[string]any{"result": result}
		if failure := (*dstlua.Error)(nil); errors.As(err, &failure) {
			answer = map[string]any{"error": failure.Kind}
		} else if err != nil {
			log.Fatal(err)
		}
		if err := json.NewEncoder(os.Stdout).Encode(answer); err != nil {
			log.Fatal(err)
		}
	}
}
