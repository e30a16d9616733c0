package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"wo/rt/db/vfs"
)

// A Place holds named files, at its top and in one level of folders.
type Place interface {
	fmt.Stringer
	// List returns the names of the files and folders in one. The top is "".
	List(ctx context.Context, folder string) ([]string, error)
	// Get fails with [fs.ErrNotExist] if there is no such file.
	Get(ctx context.Context, name string) ([]byte, error)
	// Make comes before the first Put into a folder.
	Make(folder string) error
	// Put makes or replaces a file, durably, and whole or not at all.
	Put(ctx context.Context, name string, content []byte) error
	// Remove removes a file or a folder at the top, if it is there.
	Remove(ctx context.Context, name string) error
}

// At returns the place that a path or an s3:// URL names.
func At(where string) (Place, error) {
	switch scheme, rest, isURL := strings.Cut(where, "://"); {
	case where == "":
		return nil, errors.New("the copy needs a directory or s3://BUCKET/PREFIX")
	case !isURL:
		return directory(where), nil
	case scheme == "s3":
		return openBucket(rest)
	default:
		return nil, fmt.Errorf("a copy cannot be kept at a %s:// URL; name a directory, or s3://BUCKET/PREFIX with any other server in AWS_ENDPOINT_URL", scheme)
	}
}

// A directory is found anew for each call, since it may be unmounted meanwhile.
type directory string

func (d directory) String() string { return string(d) }

func (d directory) path(name string) string { return filepath.Join(string(d), name) }

func (d directory) List(_ context.Context, folder string) (names []string, err error) {
	entries, err := os.ReadDir(d.path(folder))
	if folder != "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "lost+found" {
			names = append(names, name)
		}
	}
	return names, err
}

func (d directory) Get(_ context.Context, name string) ([]byte, error) {
	return os.ReadFile(d.path(name))
}

func (d directory) Make(folder string) error {
	if err := os.Mkdir(d.path(folder), 0o700); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	parent, err := vfs.OS{}.OpenDir(filepath.Dir(d.path(folder)))
	if err != nil {
		return err
	}
	defer parent.Close()
	return parent.Sync()
}

func (d directory) Put(ctx context.Context, name string, content []byte) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	folder, name := path.Split(name)
	dir, err := vfs.OS{}.OpenDir(d.path(folder))
	if err != nil {
		return err
	}
	defer dir.Close()
	draft := "." + name
	file, err := dir.Open(draft, vfs.Create)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(content, 0); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = dir.Rename(draft, name)
	}
	if err != nil {
		_ = dir.Remove(draft) // one that stays is only clutter
		return err
	}
	return dir.Sync()
}

func (d directory) Remove(_ context.Context, name string) error { return os.RemoveAll(d.path(name)) }
