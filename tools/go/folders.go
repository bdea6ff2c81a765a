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
)

const (
	// Go calls a Windows junction irregular.
	anyLink = fs.ModeSymlink | fs.ModeIrregular
	// As on Linux.
	maxLinks = 40
)

var errNotAFolder = errors.New("this is not a folder")

// folders shows the core an fs.FS for the time of one call. Mods are strangers' files, so it opens only
// regular files, and lists no link back to a folder above.
type folders struct {
	fs.FS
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
	if status, err := fs.Stat(f.FS, name); err == nil && !status.IsDir() {
		return nil, errNotAFolder
	}
	entries, err := fs.ReadDir(f.FS, name)
	var names []byte
	for _, entry := range entries {
		isFolder := entry.IsDir()
		if entry.Type()&anyLink != 0 {
			target, err := fs.Stat(f.FS, path.Join(name, entry.Name()))
			if err == nil && f.isAbove(target, name) {
				continue
			}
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

func (f *folders) isAbove(target fs.FileInfo, folder string) bool {
	status, err := fs.Stat(f.FS, folder)
	return err == nil && os.SameFile(status, target) || folder != "." && f.isAbove(target, path.Dir(folder))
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
