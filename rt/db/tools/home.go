package tools

import (
	"errors"
	"fmt"

	"wo/rt/db/disk"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/place"
	"wo/rt/db/postgres"
)

// A home is where a store is kept: a directory, or a database.
type home interface {
	// read opens the store, on which programs may be running.
	read() (*contents, error)
	// salvage opens what precedes the first damage.
	salvage() (*contents, error)
	// receive runs work, which makes a store where there is none.
	receive(work func(create creator) error) error
	// rewrite runs work, which replaces the contents of a store on which no program is running.
	rewrite(work func(*contents, replacer) error) error
	compact() (before, after int64, err error)
}

type (
	creator  = func(h *journal.Head, fill func(journal.Emit) error) error
	replacer = func(schema []byte, fill func(journal.Emit) error) error
)

func (s Store) home() home { return s.homeAt(s.Path) }

func (s Store) homeAt(where string) home {
	if place.IsURL(where) {
		return database(where)
	}
	s.Path = where
	return directory(s)
}

func isOccupied(err error) bool {
	return errors.Is(err, disk.ErrOccupied) || errors.Is(err, postgres.ErrOccupied)
}

type directory Store

func (d directory) dir() *disk.Dir {
	dir := guest.AsTool(disk.NewDir(d.FS, d.Path))
	dir.Progress = d.Progress
	return dir
}

func (d directory) open(enter func(*disk.Dir) error, read func(*disk.Dir) (*disk.Image, error)) (*contents, *disk.Dir, *disk.Image, error) {
	dir := d.dir()
	if err := enter(dir); err != nil {
		return nil, nil, nil, err
	}
	im, err := read(dir)
	if err != nil {
		dir.Close()
		return nil, nil, nil, err
	}
	c := &contents{Image: im, copied: im.Contents(), name: dir.Path, version: im.Version, home: dir}
	c.losses = Losses{Damage: im.Damage, Stopped: im.Stopped}
	for path, size := range im.LeftBehind {
		c.losses.LeftBehind = append(c.losses.LeftBehind, File{path, size})
	}
	c.files = dir.Files
	return c, dir, im, c.fold()
}

func (d directory) read() (*contents, error) {
	return disk.Believed(func() (*contents, error) {
		c, _, _, err := d.open((*disk.Dir).Open, (*disk.Dir).Read)
		return c, err
	})
}

func (d directory) salvage() (*contents, error) {
	c, _, _, err := d.open((*disk.Dir).Open, (*disk.Dir).Salvage)
	if damage, ok := errors.AsType[*disk.Damage](err); ok {
		return nil, fmt.Errorf("nothing precedes the damage in %s, at offset %d: %s; restore a backup", damage.Path, damage.Offset, damage.Cause)
	}
	return c, err
}

func (d directory) receive(work func(creator) error) error {
	dir := d.dir()
	return dir.Receive(func() error { return work(dir.Copy) })
}

func (d directory) rewrite(work func(*contents, replacer) error) error {
	c, dir, im, err := d.open((*disk.Dir).Lock, (*disk.Dir).Read)
	if err != nil {
		return err
	}
	defer c.Close()
	return work(c, func(schema []byte, fill func(journal.Emit) error) error {
		_, err := dir.Replace(&im.Layout, schema, fill)
		return err
	})
}

func (d directory) compact() (before, after int64, err error) {
	c, dir, im, err := d.open((*disk.Dir).Lock, (*disk.Dir).Read)
	if err != nil {
		return 0, 0, err
	}
	defer c.Close()
	layout, err := dir.Compact(im, c.rows)
	if err != nil {
		return 0, 0, err
	}
	return im.Size(), layout.Size(), nil
}

// A database is a URL.
type database string

func (d database) open(read func(*postgres.Journal) (*postgres.Image, error)) (*contents, *postgres.Journal, error) {
	j, err := postgres.Open(string(d))
	if err != nil {
		return nil, nil, err
	}
	im, err := read(j)
	if err != nil {
		return nil, nil, errors.Join(err, j.Close())
	}
	c := &contents{Image: im, copied: im.Contents(), name: place.Name(string(d)), version: disk.Version, home: j}
	c.files = func(yield func(string, int64) bool) { yield("snapshot and log", im.Size()) }
	if im.Damage != nil {
		c.losses = Losses{Damage: &disk.Damage{Path: im.Damage.Place, Cause: im.Damage.Cause.Error()}, Stopped: true}
	}
	return c, j, c.fold()
}

func (d database) read() (*contents, error) {
	c, _, err := d.open((*postgres.Journal).Image)
	return c, err
}

func (d database) salvage() (*contents, error) {
	c, _, err := d.open((*postgres.Journal).Salvage)
	if damage, ok := errors.AsType[*postgres.Damage](err); ok {
		return nil, fmt.Errorf("nothing precedes the damage in %s: %w; restore a backup", damage.Place, damage.Cause)
	}
	return c, err
}

func (d database) receive(work func(creator) error) error {
	j, err := postgres.Open(string(d))
	if err != nil {
		return err
	}
	defer j.Close()
	if err := j.RefuseIfOccupied(); err != nil {
		return err
	}
	return work(j.Create)
}

func (d database) rewrite(work func(*contents, replacer) error) error {
	c, j, err := d.open((*postgres.Journal).Image)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := j.RefuseIfRunning(); err != nil {
		return err
	}
	return work(c, func(schema []byte, fill func(journal.Emit) error) error { return j.Replace(c.Current(), schema, fill) })
}

func (d database) compact() (before, after int64, err error) {
	j, err := postgres.Open(string(d))
	if err != nil {
		return 0, 0, err
	}
	defer j.Close()
	return j.Compact()
}
