package fs

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"wo/rt"
	"wo/rt/std/syserr"
)

// Write is fs.write.
func Write(t *rt.Task, path, data string, at rt.Site) {
	t.Outward(at)
	syserr.Check(write(path, strings.NewReader(data)), at)
}

// Copy is httpd.copy_file: [Write] of what the file source has.
func Copy(t *rt.Task, source, path string, at rt.Site) {
	t.Outward(at)
	file, err := os.Open(source)
	syserr.Check(err, at)
	defer file.Close()
	syserr.Check(write(path, file), at)
}

func write(path string, data io.Reader) error {
	target := followLinks(path)
	if isDescriptor(target) {
		return writeToDescriptor(target, data)
	}
	// Renaming would replace even a file that we may not write, so ask first.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return replace(target, data, nil)
	}
	if err != nil {
		return err
	}
	old, err := file.Stat()
	if err == nil && !old.Mode().IsRegular() { // a device or a pipe must stay one
		_, err = io.Copy(file, data)
		return cmp.Or(err, file.Close())
	}
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return replace(target, data, old)
}

// followLinks returns the descriptor or the file that path leads to, which need not exist.
// Paths are joined by hand, because cleaning one changes what .. means after a link.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return path
}

// replace renames a complete new file to path. It keeps the access rights of the
// old one, if there is one.
func replace(path string, data io.Reader, old os.FileInfo) (err error) {
	mode := os.FileMode(fileMode)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(path)
	draft, err := os.OpenFile(dir+".wo-"+strconv.FormatUint(rand.Uint64(), 36), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			os.Remove(draft.Name())
		}
	}()
	if old != nil {
		copyAccess(draft, old)
	}
	_, err = io.Copy(draft, data)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return syncDirectory(cmp.Or(dir, "."))
}
