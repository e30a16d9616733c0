// Package fs is the standard module fs.
package fs

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"wo/rt"
	"wo/rt/std/syserr"
)

const (
	fileMode = 0o644
	dirMode  = 0o755
)

// Exists is fs.exists.
func Exists(path string) bool { return Stat(path) != nil }

// Stat is fs.stat.
func Stat(path string) *rt.Stat {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return &rt.Stat{Size: info.Size(), Mtime: info.ModTime().Unix() * 1000, Inode: inode(info), Dir: info.IsDir()}
}

// List is fs.list.
func List(path string, at rt.Site) *rt.List[string] {
	entries, err := os.ReadDir(path)
	syserr.Check(err, at)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return rt.NewList(names...)
}

// ReadAll is fs.read_all.
func ReadAll(path string, limit int64, at rt.Site) string {
	limit = min(max(limit, 0), math.MaxInt64-1)
	content := read(path, 0, limit+1, at)
	if int64(len(content)) > limit {
		panic(syserr.Trap(fmt.Sprintf("file is larger than the limit of %d bytes", limit), at))
	}
	return content
}

// ReadAt is fs.read_at.
func ReadAt(path string, offset, n int64, at rt.Site) string {
	if offset < 0 || n < 0 {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "negative offset or length", At: at})
	}
	return read(path, offset, n, at)
}

func read(path string, offset, limit int64, at rt.Site) string {
	file, err := os.Open(path)
	syserr.Check(err, at)
	defer file.Close()
	info, err := file.Stat()
	syserr.Check(err, at)

	source := io.LimitReader(file, limit) // a pipe can be read, but only from the start
	if offset > 0 {
		source = io.NewSectionReader(file, offset, limit)
	}
	// The reported size is only a guess at how much there will be.
	expected := min(max(info.Size()-offset, 0), limit)
	rt.CheckAllocation(uint64(expected), 1, at)
	content := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err = content.ReadFrom(source)
	syserr.Check(err, at)
	return rt.Freeze(content.Bytes())
}

// Append is fs.append.
func Append(t *rt.Task, path, data string, at rt.Site) {
	t.Outward(at)
	if target := followLinks(path); isDescriptor(target) {
		syserr.Check(writeToDescriptor(target, strings.NewReader(data)), at)
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, fileMode)
	syserr.Check(err, at)
	_, err = file.WriteString(data)
	syserr.Check(cmp.Or(err, file.Close()), at)
}

// Mkdir is fs.mkdir.
func Mkdir(t *rt.Task, path string, at rt.Site) {
	t.Outward(at)
	syserr.Check(os.MkdirAll(path, dirMode), at)
}

// Remove is fs.remove.
func Remove(t *rt.Task, path string, at rt.Site) {
	t.Outward(at)
	syserr.Check(os.Remove(path), at)
}
