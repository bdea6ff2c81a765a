package dstlua

import (
	"embed"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
)

// A Server answers for a cluster as the game would. Its paths are those of FS, such as "Cluster_1/Master".
//
// It never writes. An edit gives the new contents of the files that change, and storing them is up to the caller.
// Before the next edit, store them or make them Pending: else that edit starts from the old files.
type Server struct {
	FS fs.FS
	// The cluster, one of its shards, or one file. The default is the top of FS.
	Path string
	// The dedicated server's install, which stands for its mods, its ugc_mods and its scripts.zip.
	Game string
	// More folders of installed mods.
	Mods []string
	// Edits that are not stored yet. Every call sees them in place of the files, and an edit gives them with its own,
	// or alone if it fails.
	Pending Changes
	Options Options
}

// An Answer is what is known of a server, and the problems that kept anything from being known.
type Answer[Row any] struct {
	Rows     []Row
	Problems []Diagnostic
}

// Changes are the new contents of files, by their paths.
type Changes map[string][]byte

func (s *Server) place() map[string]any {
	place := map[string]any{"path": s.Path, "mods": append([]string{}, s.Mods...)}
	if s.Game != "" {
		place["game"] = s.Game
	}
	return place
}

func (s Server) ask(asked question) (answer, error) {
	asked.server = &s
	return asked.ask(&s.Options)
}

func rows[Row any](given answer, err error) (Answer[Row], error) {
	found, err := result[[]Row](given, err)
	return Answer[Row]{found, given.Problems}, err
}

func (s Server) edit(asked question) (Changes, error) {
	given, err := s.ask(asked)
	if err != nil {
		return s.Pending, err
	}
	changes := Changes{}
	maps.Copy(changes, s.Pending)
	for index, name := range given.Paths {
		changes[path.Clean(name)] = given.attachments[index]
	}
	return changes, nil
}

// Check gives the problems of everything at Path. A Fatal one stops the server; an unreadable file may hide one.
func (s Server) Check() ([]Diagnostic, error) {
	return result[[]Diagnostic](s.ask(question{operation: "check"}))
}

func (s Server) about(path, operation string) (answer, error) {
	s.Path, s.Game, s.Mods = path, "", nil
	return s.ask(question{operation: operation})
}

// ReadInfo is the function [ReadInfo] for the mod's folder, manifest or zip at path, with its icon.
func (s Server) ReadInfo(path string) (Info, error) {
	return result[Info](s.about(path, "info"))
}

// Run is the function [Run] for the file, the mod's folder or the zip at path.
func (s Server) Run(path string) (any, error) {
	return result[any](s.about(path, "run"))
}

// RunJSON is [Server.Run] without the decoding.
func (s Server) RunJSON(path string) (json.RawMessage, error) {
	return verbatim(s.about(path, "run"))
}

// ListMods gives the mods that each shard lists.
func (s Server) ListMods() (Answer[ListedMod], error) {
	return rows[ListedMod](s.ask(question{operation: "listMods"}))
}

// InstalledMods gives the mods that are installed for each shard, whether it lists them or not.
func (s Server) InstalledMods() (Answer[ListedMod], error) {
	return rows[ListedMod](s.ask(question{operation: "installedMods"}))
}

// ModInfo gives the form of an installed mod, in the cluster's language.
func (s Server) ModInfo(id string) (Info, error) {
	return result[Info](s.ask(question{operation: "modInfo", ids: []string{id}}))
}

// EnableMods turns mods on in every shard, and has the install download them.
func (s Server) EnableMods(ids ...string) (Changes, error) {
	return s.edit(question{operation: "enableMods", ids: ids})
}

// DisableMods turns mods off in every shard, keeping their options.
func (s Server) DisableMods(ids ...string) (Changes, error) {
	return s.edit(question{operation: "disableMods", ids: ids})
}

// RemoveMods removes mods from every shard, and from the install's downloads.
func (s Server) RemoveMods(ids ...string) (Changes, error) {
	return s.edit(question{operation: "removeMods", ids: ids})
}

// SyncDownloads adds the mods that the shards enable to the install's list of downloads, which an update empties.
func (s Server) SyncDownloads() (Changes, error) {
	return s.edit(question{operation: "syncDownloads"})
}

// SetModOptions sets options of a mod in every shard. A nil value restores a default.
func (s Server) SetModOptions(id string, values map[string]any) (Changes, error) {
	return s.edit(question{operation: "setModOptions", ids: []string{id}, values: values})
}

// ChooseModOptions saves a form of [Server.ModInfo] in every shard. Only its FolderName and Locale are read.
func (s Server) ChooseModOptions(form Info, choices Choices) (Changes, error) {
	s.Options.Locale = form.Locale
	return s.edit(choices.question(form.FolderName))
}

// ShowWorld gives the level that each shard will get.
func (s Server) ShowWorld() (Answer[ShardWorld], error) {
	return rows[ShardWorld](s.ask(question{operation: "showWorld"}))
}

// SetWorld changes world settings where they take effect.
func (s Server) SetWorld(values map[string]any) (Changes, error) {
	return s.edit(question{operation: "setWorld", values: values})
}

// SetWorldPreset starts the world settings afresh from a preset, in the shards that have its location.
// If Path is one shard, any preset will do, so "DST_CAVE" makes caves of it.
func (s Server) SetWorldPreset(id string) (Changes, error) {
	return s.edit(question{operation: "setWorldPreset", ids: []string{id}})
}

// WorldOptions gives everything for a settings form: from Game, with labels, or else from a built-in table.
// For that, the zero Server will do.
func (s Server) WorldOptions() (WorldOptions, error) {
	if s.FS == nil {
		s.FS = embed.FS{}
	}
	return result[WorldOptions](s.ask(question{operation: "worldOptions"}))
}

// Saves gives each shard's snapshots, with their days and seasons.
func (s Server) Saves() (Answer[Snapshot], error) {
	return rows[Snapshot](s.ask(question{operation: "saves"}))
}
