package dstlua

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"unicode/utf8"

	quickjson "github.com/goccy/go-json"
)

// ErrorKindCrash means that the core ran out of memory. The next call gets a new instance.
const ErrorKindCrash ErrorKind = "crash"

// Error is the type of every error that the package returns. Get at it with errors.As.
type Error struct {
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message"`
	// Counted from 1, or 0 if unknown. Only a syntax error has a column.
	Line   int `json:"line"`
	Column int `json:"column"`
	// From a Server: the file that the error is about.
	Path string `json:"path,omitempty"`
	// From Run: the JSON of what a failed manifest had set, which the game keeps too.
	Partial json.RawMessage `json:"partial,omitempty"`
	cause   error
}

// Unwrap gives what the FS said of Path, if that is the cause, so that errors.Is can find fs.ErrNotExist.
func (e *Error) Unwrap() error {
	return e.cause
}

func (e *Error) Error() string {
	text := e.Message
	if e.Line > 0 {
		text = fmt.Sprintf("line %d: %s", e.Line, text)
	}
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	return text
}

// A question is spec/schemas/request.json, before its bytes have become attachments.
type question struct {
	operation string
	ids       []string
	values    any
	manifest  []byte
	// It is about the server if there is one, and else about the source.
	source []byte
	server *Server
}

// An answer is the result, and spec/schemas/notes.json.
type answer struct {
	json        []byte
	attachments [][]byte
	Error       *Error
	Path        string
	Warnings    []string
	Printed     string
	Problems    []Diagnostic
	Paths       []string
}

func (q question) request(c *call, options *Options) ([]byte, error) {
	request := map[string]any{"operation": q.operation, "values": q.values, "options": options, "spelling": "pascalCase"}
	if q.ids != nil {
		request["ids"] = q.ids
	}
	if q.manifest != nil {
		request["manifest"] = c.attach(q.manifest)
	}
	if options.Mods != nil {
		manifests := map[string]int32{}
		for folder, manifest := range options.Mods {
			manifests[folder] = c.attach(manifest)
		}
		request["mods"] = manifests
	}
	if q.server == nil {
		request["source"] = c.attach(q.source)
	} else {
		request["server"] = q.server.place()
	}
	text, err := json.Marshal(request)
	// Only bytes that are not UTF-8 are written with this escape.
	if bytes.Contains(bytes.ReplaceAll(text, []byte(`\\`), nil), []byte(`\ufffd`)) {
		err = errors.New("a string is not UTF-8")
	}
	return text, err
}

func (q question) ask(options *Options) (answer, error) {
	if options == nil {
		options = &Options{}
	}
	c := &call{}
	if q.server != nil {
		if err := q.server.validate(); err != nil {
			return answer{}, err
		}
		c.files = &folders{FS: q.server.FS, pending: q.server.Pending}
		c.failures = map[string]error{}
		defer c.files.close()
	}
	request, err := q.request(c, options)
	if err != nil {
		return answer{}, usage("cannot pass this value: %v", err)
	}
	if err := c.serve(request); err != nil {
		return answer{}, err
	}
	given := answer{json: c.json, attachments: c.attachments}
	if err := decode(c.notes, &given); err != nil {
		return answer{}, err
	}
	if options.OnPrint != nil && given.Printed != "" {
		options.OnPrint(given.Printed)
	}
	for _, warning := range given.Warnings {
		if options.OnWarning != nil {
			options.OnWarning(warning)
		}
	}
	if given.Error != nil {
		given.Error.Path, given.Error.Partial = given.Path, c.json
		if given.Error.Kind == ErrorKindIO {
			given.Error.cause = c.failures[path.Clean(given.Path)]
		}
		return answer{}, given.Error
	}
	return given, nil
}

func usage(format string, arguments ...any) error {
	return &Error{Kind: ErrorKindUsage, Message: fmt.Sprintf(format, arguments...)}
}

func (s *Server) validate() error {
	if s.FS == nil {
		return usage("the server has no FS")
	}
	for _, name := range append([]string{s.Path, s.Game}, s.Mods...) {
		if !utf8.ValidString(name) {
			return usage("%q: %v", name, errNotUTF8)
		} else if name != "" && !fs.ValidPath(name) {
			return usage("%q is no path of an fs.FS: those have no \"..\", and no slash at either end", name)
		}
	}
	return nil
}

func decode(text []byte, into any) error {
	// Decoding is a large part of a call, and this takes half the time of encoding/json.
	if err := quickjson.Unmarshal(text, into); err != nil {
		return &Error{Kind: ErrorKindConversion, Message: err.Error()}
	}
	return nil
}

func result[Result any](given answer, err error) (Result, error) {
	var value Result
	if err == nil {
		err = decode(given.json, &value)
	}
	return value, err
}

func verbatim(given answer, err error) (json.RawMessage, error) {
	return given.json, err
}

func attachment(given answer, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return given.attachments[0], nil
}
