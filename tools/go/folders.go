package dstlua

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"
)

const (
	// Go calls a Windows junction irregular.
	anyLink = fs.ModeSymlink | fs.ModeIrregular
	// As on Linux.
	maxLinks = 40
)

var (
	errNotAFolder = errors.New("this is not a folder")
	errNotUTF8    = errors.New("an fs.FS cannot open a name that is not UTF-8; rename it")
)

// folders shows the core an fs.FS for the time of one call. Mods are strangers' files, so it opens only
// regular files, and lists no link back to a folder above.
type folders struct {
	fs.FS
	pending Changes
	// The core reads one file after another, so only the last is kept open.
	openName string
	openFile fs.File
	contents io.ReaderAt
}

// An FS calls a path invalid if it leads out of it, as that to the cluster around a shard may.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.ENOTDIR)
}

func (f *folders) list(name string) ([]byte, error) {
	name = path.Clean(name)
	_, isPending := f.pending[name]
	if status, err := fs.Stat(f.FS, name); isPending || err == nil && !status.IsDir() {
		return nil, errNotAFolder
	}
	entries, err := fs.ReadDir(f.FS, name)
	// The core shows bytes that are not UTF-8 like this, and asks for what a listing had.
	if isAbsent(err) && strings.ContainsRune(name, utf8.RuneError) {
		return nil, errNotUTF8
	}
	var names []byte
	for file := range f.pending {
		if path.Dir(file) == name {
			names = append(append(names, path.Base(file)...), 0)
		}
	}
	for _, entry := range entries {
		if _, isPending := f.pending[path.Join(name, entry.Name())]; isPending {
			continue
		}
		isFolder := entry.IsDir()
		if entry.Type()&anyLink != 0 {
			link := path.Join(name, entry.Name())
			if f.isAbove(link, name) {
				continue
			}
			target, err := fs.Stat(f.FS, link)
			// A broken link may have been a shard's folder, and trying to list it says what is wrong.
			isFolder = err == nil && target.IsDir() || err != nil && path.Ext(entry.Name()) == ""
		}
		names = append(names, entry.Name()...)
		if isFolder {
			names = append(names, '/')
		}
		names = append(names, 0)
	}
	return names, err
}

func (f *folders) isAbove(target, folder string) bool {
	return f.isSame(target, folder) || folder != "." && f.isAbove(target, path.Dir(folder))
}

func (f *folders) isSame(one, other string) bool {
	first, firstErr := fs.Stat(f.FS, path.Clean(one))
	second, secondErr := fs.Stat(f.FS, path.Clean(other))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// kind is the type of name itself, not of where it leads. Only a listing tells that of every FS.
func (f *folders) kind(name string) (kind fs.FileMode, isListed bool) {
	entries, _ := fs.ReadDir(f.FS, path.Dir(name))
	for _, entry := range entries {
		if entry.Name() == path.Base(name) {
			return entry.Type(), true
		} else if strings.EqualFold(entry.Name(), path.Base(name)) {
			// The disk may ignore case.
			kind, isListed = kind|entry.Type(), true
		}
	}
	return kind, isListed
}

// contains is Files::contains. A link can be followed only if it is relative, and the FS can read links.
func (f *folders) contains(folder, relative string) bool {
	reader, readsLinks := f.FS.(interface{ ReadLink(string) (string, error) })
	inside, pending := ".", strings.Split(relative, "/")
	for links := 0; len(pending) > 0; {
		name := pending[0]
		inside, pending = path.Join(inside, name), pending[1:]
		if !fs.ValidPath(inside) {
			return false
		} else if name == "" || name == "." || name == ".." {
			continue
		}
		kind, isListed := f.kind(path.Join(folder, inside))
		if isListed && kind&anyLink == 0 {
			continue
		}
		if links++; !readsLinks || links > maxLinks {
			return false
		}
		target, err := reader.ReadLink(path.Join(folder, inside))
		if target = filepath.ToSlash(target); err != nil || path.IsAbs(target) {
			return false
		}
		inside, pending = path.Dir(inside), append(strings.Split(target, "/"), pending...)
	}
	status, err := fs.Stat(f.FS, path.Join(folder, inside))
	return err == nil && status.Mode().IsRegular()
}

func (f *folders) open(name string) (*io.SectionReader, error) {
	name = path.Clean(name)
	if contents, isPending := f.pending[name]; isPending {
		return inMemory(contents), nil
	}
	status, err := fs.Stat(f.FS, name)
	if isAbsent(err) {
		if kind, _ := f.kind(name); kind&anyLink != 0 {
			err = errors.New("this link leads nowhere")
		}
	}
	if err != nil {
		return nil, err
	} else if !status.Mode().IsRegular() {
		return nil, errors.New("this is not a regular file")
	}
	return io.NewSectionReader(namedFile{f, name}, 0, status.Size()), nil
}

func (f *folders) close() {
	if f.openFile != nil {
		f.openFile.Close()
	}
	f.openName, f.openFile = "", nil
}

type namedFile struct {
	*folders
	name string
}

func (f namedFile) ReadAt(into []byte, offset int64) (int, error) {
	if f.openName != f.name {
		f.close()
		file, err := f.Open(f.name)
		if err != nil {
			return 0, err
		}
		f.openFile = file
		contents, canSeek := file.(io.ReaderAt)
		if !canSeek {
			contents = &spool{file: file}
		}
		f.openName, f.contents = f.name, contents
	}
	return f.contents.ReadAt(into, offset)
}

// A spool keeps what has been read of a file that cannot seek, such as one inside a zip.
type spool struct {
	file io.Reader
	kept []byte
}

func (s *spool) ReadAt(into []byte, offset int64) (int, error) {
	more, err := io.ReadAll(io.LimitReader(s.file, offset+int64(len(into)-len(s.kept))))
	s.kept = append(s.kept, more...)
	count := copy(into, s.kept[min(offset, int64(len(s.kept))):])
	if err == nil && count < len(into) {
		err = io.ErrUnexpectedEOF
	}
	return count, err
}
