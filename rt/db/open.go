package db

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/vfs"
)

// Options describe the program that is opening its store.
type Options struct {
	Name             string // from its manifest
	HasManifest      bool
	OnlyDependencies bool // declare the durable tables
	// Concurrent false promises a single task, which then takes no locks.
	Concurrent bool

	// FS and Stderr default to the real ones.
	FS     vfs.FS
	Stderr io.Writer
}

func (o *Options) store(s *Schema) *Store {
	if o.Stderr == nil {
		return s.newStore(o.Concurrent, os.Stderr)
	}
	return s.newStore(o.Concurrent, o.Stderr)
}

// Open opens the store of a program that is starting, in the place that
// WO_DATA, WO_EPHEMERAL and its manifest choose. An error is a refusal: it
// names the cause and the remedy, and the data is unchanged.
func (s *Schema) Open(o Options) (rt.Store, error) {
	store := o.store(s)
	store.endsProcess = true
	if len(s.durable) == 0 {
		return store, nil
	}
	var err error
	switch data, ephemeral := os.Getenv("WO_DATA"), os.Getenv("WO_EPHEMERAL") == "1"; {
	case data != "" && ephemeral:
		err = errors.New("WO_DATA asks for rows on disk, and WO_EPHEMERAL=1 for rows in memory only; unset one of them")
	case data != "":
		err = store.attach(disk.NewDir(o.FS, data), false)
	case ephemeral:
	case !o.HasManifest:
		store.notice = "rows are kept in memory only, and are lost at exit; set WO_DATA to a directory to keep them, or WO_EPHEMERAL=1 to say that this is meant"
	default:
		err = store.attachDefault(disk.NewDir(o.FS, o.Name+".data"), o.OnlyDependencies)
	}
	if err != nil {
		return nil, err
	}
	return store, nil
}

// OpenDir opens the store in a directory, which it creates if the parent exists.
// It ignores the environment, and the options that describe a manifest.
func (s *Schema) OpenDir(path string, o Options) (*Store, error) {
	store := o.store(s)
	if len(s.durable) == 0 {
		return store, nil
	}
	if err := store.attach(disk.NewDir(o.FS, path), false); err != nil {
		return nil, err
	}
	return store, nil
}

// OpenMemory returns an empty store that touches no file.
func (s *Schema) OpenMemory(o Options) *Store { return o.store(s) }

func (s *Store) attachDefault(dir *disk.Dir, lazily bool) error {
	if !lazily || !dir.Absent() {
		return s.attach(dir, true)
	}
	s.persistent = true
	s.create = func() error { return s.claim(dir, true, s.loadNothing) }
	return nil
}

func (s *Store) attach(dir *disk.Dir, announce bool) error {
	s.persistent = true
	return s.claim(dir, announce, s.load)
}

// claim makes and locks the directory, loads it, and hands it to the log.
func (s *Store) claim(dir *disk.Dir, announce bool, load loader) error {
	created, err := dir.Make()
	if err != nil {
		return err
	}
	if created && announce {
		s.report(fmt.Sprintf("created %s for this program's data; set WO_DATA to keep it elsewhere", dir.Path))
	}
	if err := dir.Lock(); err != nil {
		return err
	}
	layout, live, err := s.loadOrCreate(dir, load)
	if err == nil {
		err = s.log.Start(dir, layout, live)
	}
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot open the store: %w; check the disk, its free space and the permissions of %s", err, dir.Path)
	}
	return errors.Join(err, dir.Close())
}
