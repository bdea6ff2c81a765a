// Package dstlua reads and edits the Lua files of Don't Starve Together exactly as the game does, in a sandbox.
//
// It needs no cgo, and any number of goroutines may call it at once. A source may be text, bytecode or a save
// file. Options may be nil. Every error is an [*Error]. For whole clusters, see [Server].
package dstlua

import (
	"encoding/json"
	"math"
)

// Unlimited lifts a limit of [Options]. A limit of 0 is the default one.
const Unlimited = math.MaxUint64

// Run runs a file. A manifest gives its globals, other files what they return, as encoding/json decodes them.
func Run(source []byte, options *Options) (any, error) {
	return result[any](question{operation: "run", source: source}.ask(options))
}

// RunJSON is [Run] for those who pass the result on, or decode it into a type of their own.
func RunJSON(source []byte, options *Options) (json.RawMessage, error) {
	return verbatim(question{operation: "run", source: source}.ask(options))
}

// Compile gives bytecode, which the other functions and the dstlua command load without parsing.
func Compile(source []byte, options *Options) ([]byte, error) {
	return attachment(question{operation: "compile", source: source}.ask(options))
}

// Listing gives the instructions of source or bytecode, as text.
func Listing(source []byte, options *Options) (string, error) {
	return result[string](question{operation: "listing", source: source}.ask(options))
}

// A Tree is the lossless syntax tree of a file.
type Tree struct {
	// "utf-8" or "latin1". The texts of the tokens, joined and written in this encoding, are the source.
	Encoding string  `json:"encoding"`
	Root     Element `json:"root"`
	Errors   []Error `json:"errors"`
}

// An Element is a node with children, or a token with text.
type Element struct {
	Kind string `json:"kind"`
	// The first byte, and the byte after the last.
	Range    [2]int    `json:"range"`
	Text     string    `json:"text,omitempty"`
	Children []Element `json:"children,omitempty"`
}

// Parse gives the syntax tree, also of a broken file.
func Parse(source []byte, options *Options) (Tree, error) {
	tree, err := result[Tree](question{operation: "tree", source: source}.ask(options))
	for index := range tree.Errors {
		tree.Errors[index].Kind = ErrorKindSyntax
	}
	return tree, err
}

// ReadInfo gives a manifest as the game understands it. One that fails still has an answer, with Loads false.
func ReadInfo(source []byte, options *Options) (Info, error) {
	return result[Info](question{operation: "info", source: source}.ask(options))
}

// Check gives the problems of a manifest, or of the server file that the option FileName names.
func Check(source []byte, options *Options) ([]Diagnostic, error) {
	return result[[]Diagnostic](question{operation: "check", source: source}.ask(options))
}

// Patch applies a JSON merge patch (RFC 7386) to a file that returns a table, keeping its comments and layout.
// The patch is whatever encoding/json writes as an object or an array.
func Patch(source []byte, patch any, options *Options) ([]byte, error) {
	return attachment(question{operation: "patch", source: source, values: patch}.ask(options))
}

// ListMods gives the mods of a modoverrides.lua. The option Mods adds their names, order and options.
func ListMods(source []byte, options *Options) ([]ListedMod, error) {
	return result[[]ListedMod](question{operation: "listMods", source: source}.ask(options))
}

// EnableMods turns mods on, adding those that are not listed. An id is a Workshop id or the name of a folder.
func EnableMods(source []byte, ids []string, options *Options) ([]byte, error) {
	return attachment(question{operation: "enableMods", source: source, ids: ids}.ask(options))
}

// DisableMods turns mods off, keeping their options.
func DisableMods(source []byte, ids []string, options *Options) ([]byte, error) {
	return attachment(question{operation: "disableMods", source: source, ids: ids}.ask(options))
}

// RemoveMods removes mods and their options.
func RemoveMods(source []byte, ids []string, options *Options) ([]byte, error) {
	return attachment(question{operation: "removeMods", source: source, ids: ids}.ask(options))
}

// SetModOptions sets options of a mod. A nil value restores a default.
func SetModOptions(source []byte, id string, values map[string]any, options *Options) ([]byte, error) {
	return attachment(question{operation: "setModOptions", source: source, ids: []string{id}, values: values}.ask(options))
}

// Choices go from the position of a row in [Info] to that of its choice, or to [Default].
type Choices map[int]int

// Default is the choice that restores an option's default.
const Default = -1

func (choices Choices) question(id string) question {
	values := map[int]any{}
	for row, choice := range choices {
		values[row] = choice
		if choice == Default {
			values[row] = nil
		}
	}
	return question{operation: "chooseModOptions", ids: []string{id}, values: values}
}

// ChooseModOptions saves a form. It writes the manifest's own names and values, also those that JSON cannot carry.
func ChooseModOptions(source []byte, id string, manifest []byte, choices Choices, options *Options) ([]byte, error) {
	asked := choices.question(id)
	asked.source, asked.manifest = source, manifest
	return attachment(asked.ask(options))
}
