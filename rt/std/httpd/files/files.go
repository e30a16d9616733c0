// Package files has the members of httpd that deal with files: those that are
// served, and those that uploads go through.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"syscall"

	"wo/rt"
	"wo/rt/std/syserr"
)

// A File is an open regular file.
type File struct {
	*os.File
	Info fs.FileInfo
}

// Open opens name, which cannot lead out of dir, even by a link. It returns nil
// if there is no such regular file, and traps if there may be one.
func Open(dir, name string, at rt.Site) *File {
	file, err := open(dir, name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil
	}
	syserr.Check(err, at)
	return file
}

func open(dir, name string) (*File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Opening a named pipe would otherwise wait for a writer.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, err
	}
	return &File{file, info}, nil
}

// MustOpen is [Open] for a file that was there a moment ago.
func MustOpen(dir, name string, at rt.Site) *File {
	file := Open(dir, name, at)
	if file == nil {
		syserr.Check(syscall.ENOENT, at)
	}
	return file
}

// Validators returns the values of the file's ETag and Last-Modified headers.
func (f *File) Validators() (tag, modified string) {
	return fmt.Sprintf(`"%x-%x"`, f.Info.ModTime().UnixNano(), f.Info.Size()), f.Info.ModTime().UTC().Format(http.TimeFormat)
}

// Describe is httpd.describe_file: the headers that come from the file itself,
// or none if there is no such file.
func Describe(dir, name string, at rt.Site) *rt.Map[string, string] {
	headers := rt.NewMap[string, string]()
	if file := Open(dir, name, at); file != nil {
		defer file.Close()
		tag, modified := file.Validators()
		headers.Set("etag", tag)
		headers.Set("last-modified", modified)
		headers.Set("content-length", strconv.FormatInt(file.Info.Size(), 10))
	}
	return headers
}

// Content is httpd.file_content.
func Content(dir, name string, at rt.Site) string {
	file := MustOpen(dir, name, at)
	defer file.Close()
	content, err := io.ReadAll(file)
	syserr.Check(err, at)
	return rt.Freeze(content)
}
