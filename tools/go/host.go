package dstlua

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"dstlua/internal/core"
)

// An instance of the core serves one call at a time. It has the methods that tools/wasm/host.rs imports.
type instance struct {
	module *core.Module
	*call
}

// A call is what an instance works with while it serves one request.
type call struct {
	files *folders
	// What could not be opened or listed, by its path.
	failures map[string]error
	// The request's attachments, then the request, then what has been opened.
	handles     []*io.SectionReader
	notes       []byte
	json        []byte
	attachments [][]byte
}

// The memory of an instance never shrinks, so one that has grown past this is not kept.
const maxIdleMemory = 64 << 20

var (
	idle = sync.Pool{New: func() any {
		created := &instance{}
		created.module = core.New(created)
		return created
	}}
	startTime = time.Now()
)

func inMemory(contents []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents)))
}

func (c *call) attach(contents []byte) int32 {
	return c.add(inMemory(contents))
}

func (c *call) add(reader *io.SectionReader) int32 {
	c.handles = append(c.handles, reader)
	return int32(len(c.handles) - 1)
}

func (c *call) serve(request []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Kind: ErrorKindCrash, Message: fmt.Sprintf("the core stopped (%v); it may have run out of memory", cause)}
		}
	}()
	running := idle.Get().(*instance)
	running.call = c
	running.module.Xserve(c.attach(request))
	running.call = nil
	// One that was stopped halfway cannot be trusted, and does not get here.
	if len(*running.module.Xmemory().Slice()) <= maxIdleMemory {
		idle.Put(running)
	}
	return nil
}

func (i *instance) view(start, length int32) []byte {
	return (*i.module.Xmemory().Slice())[uint32(start):][:uint32(length)]
}

func (i *instance) Xsize(handle int32) float64 {
	return float64(i.handles[handle].Size())
}

func (i *instance) Xread(handle int32, offset float64, into, length int32) int32 {
	if count, err := i.handles[handle].ReadAt(i.view(into, length), int64(offset)); count < int(uint32(length)) {
		return i.failure(err)
	}
	return 0
}

func (i *instance) Xopen(path, length int32) int32 {
	contents, err := i.files.open(string(i.view(path, length)))
	if err != nil {
		return i.failure(err)
	}
	return i.add(contents)
}

func (i *instance) Xlist(path, length int32) int32 {
	names, err := i.files.list(string(i.view(path, length)))
	if err != nil {
		return i.failure(err)
	}
	return i.attach(names)
}

func (i *instance) Xcontains(paths, length, split int32) int32 {
	return holds(i.files.contains, string(i.view(paths, length)), split)
}

func (i *instance) Xis_same(paths, length, split int32) int32 {
	return holds(i.files.isSame, string(i.view(paths, length)), split)
}

func holds(test func(one, other string) bool, paths string, split int32) int32 {
	if test(paths[:split], paths[split:]) {
		return 1
	}
	return 0
}

func (i *instance) failure(err error) int32 {
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		i.failures[failed.Path] = err
	}
	switch {
	case isAbsent(err):
		return -1
	case err == errNotAFolder:
		return -2
	}
	return -3 - i.attach([]byte(err.Error()))
}

func (i *instance) Xgive(part, start, length int32) {
	switch given := bytes.Clone(i.view(start, length)); part {
	case 0:
		i.notes = given
	case 1:
		i.json = given
	default:
		i.attachments = append(i.attachments, given)
	}
}

func (*instance) Xnow() float64 {
	return float64(time.Now().Unix())
}

func (*instance) Xprocessor_time() float64 {
	return time.Since(startTime).Seconds()
}

func (*instance) Xutc_offset(seconds float64) float64 {
	_, offset := time.Unix(int64(seconds), 0).Zone()
	return float64(offset)
}
