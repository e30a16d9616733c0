package db

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/place"
	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// Options describe the program that is opening its store.
type Options struct {
	Name             string // from its manifest
	HasManifest      bool
	OnlyDependencies bool // declare the durable tables
	// Concurrent false promises a single task, which then takes no locks.
	Concurrent bool
	// InMemory asks for an empty store that touches no file, whatever the environment says.
	InMemory bool
	// Postgres says that its manifest allows a URL in the place of a directory.
	Postgres bool
	// Private is for a guest whose writes are to touch only its own copy, until [Store.Discard].
	Private bool

	Retired []string      // the tables and columns that it leaves out on purpose
	Calls   *rt.CallTable // for the stacks of traps in fills and migrations

	// FS and Stderr default to the real ones.
	FS     vfs.FS
	Stderr io.Writer
}

func (o *Options) store(s *Schema) *Store { return s.newStore(o.Concurrent, o.stderr()) }

func (o *Options) stderr() io.Writer {
	if o.Stderr == nil {
		return os.Stderr
	}
	return o.Stderr
}

// Open opens the store of a program that is starting, in the place that
// WO_DATA, WO_EPHEMERAL and its manifest choose. An error is a refusal: it
// names the cause and the remedy, and the data is unchanged.
func (s *Schema) Open(o Options) (rt.Store, error) {
	where, isDefault, err := s.place(&o)
	if err != nil {
		return nil, err
	}
	open := func() (*Store, error) { return s.open(where, isDefault, o) }
	var store *Store
	switch {
	case o.InMemory || !rt.TakesOver():
		if store, err = open(); errors.Is(err, disk.ErrLocked) {
			err = fmt.Errorf("%w; to take over from a running app, set WO_TAKEOVER=1", err)
		}
	case where == "" || place.IsURL(where):
		err = rt.ErrNothingToTakeOver
	default:
		store, err = s.takeOver(where, o, open)
	}
	if err != nil {
		return nil, err
	}
	return store, nil
}

func (s *Schema) open(where string, isDefault bool, o Options) (_ *Store, err error) {
	store := o.store(s)
	switch {
	case place.IsURL(where):
		store, err = s.joinCluster(where, o)
	case where == "":
		if isDefault {
			store.notice = "rows are kept in memory only, and are lost at exit; set WO_DATA to a directory to keep them, or WO_EPHEMERAL=1 to say that this is meant"
		}
		err = store.newStart("", &o).prepare(nil)
	case isDefault:
		err = store.attachDefault(disk.NewDir(o.FS, where), &o)
	default:
		err = store.attach(disk.NewDir(o.FS, where), &o, false)
	}
	if err != nil {
		return nil, err
	}
	store.endsProcess = true
	return store, nil
}

// place returns where a program keeps its rows, which is "" for memory, and whether nobody has said so.
func (s *Schema) place(o *Options) (where string, isDefault bool, err error) {
	s.linked.Do(s.link)
	switch data, ephemeral := os.Getenv("WO_DATA"), os.Getenv("WO_EPHEMERAL") == "1"; {
	case len(s.durable) == 0 || o.InMemory || ephemeral && data == "":
		return "", false, nil
	case ephemeral:
		return "", false, errors.New("WO_DATA asks for rows on disk, and WO_EPHEMERAL=1 for rows in memory only; unset one of them")
	case data != "":
		return data, false, nil
	case !o.HasManifest:
		return "", true, nil
	}
	return o.Name + ".data", true, nil
}

// OpenAsTool is [Schema.OpenGuest] in the place that [Schema.Open] would choose. If that
// is memory, the tool gets a store of its own, and where is "". It has no password.
func (s *Schema) OpenAsTool(o Options) (store *Store, where string, err error) {
	if where, _, err = s.place(&o); err != nil {
		return nil, "", err
	}
	if where != "" {
		store, err = s.OpenGuest(where, o)
		return store, place.Name(where), err
	}
	own, err := s.Open(o)
	if err != nil {
		return nil, "", err
	}
	store = own.(*Store)
	store.private = o.Private
	return store, "", nil
}

// OpenDir opens the store in a directory, which it creates if the parent exists, or at a URL.
// It ignores the environment, and the options that describe a manifest.
func (s *Schema) OpenDir(path string, o Options) (_ *Store, err error) {
	store := o.store(s)
	if len(s.durable) == 0 {
		err = store.newStart("", &o).prepare(nil)
	} else if place.IsURL(path) {
		store, err = s.joinCluster(path, o)
	} else {
		err = store.attach(disk.NewDir(o.FS, path), &o, false)
	}
	if err != nil {
		return nil, err
	}
	return store, nil
}

// OpenMemory returns an empty store that touches no file, and on which no migration has run.
func (s *Schema) OpenMemory(o Options) *Store { return o.store(s) }

// attachDefault leaves a program whose own code stores nothing without a directory, until a commit needs one.
func (s *Store) attachDefault(dir *disk.Dir, o *Options) error {
	if !o.OnlyDependencies || s.schema.migrations != nil || !dir.Absent() {
		return s.attach(dir, o, true)
	}
	st := s.newStart(dir.Path, o)
	s.persistent = true
	s.create = func() error {
		// An earlier attempt of ours may have made a store; rows can only be another's.
		refuseRows := func(image journal.Image) error {
			if image == nil {
				return nil
			}
			return journal.Replay(image, func(*wire.Op) error {
				return fmt.Errorf("another process has written to %s since this one started; start the program again", dir.Path)
			})
		}
		return s.claim(dir, true, refuseRows, st.create)
	}
	return st.prepare(nil)
}

func (s *Store) attach(dir *disk.Dir, o *Options, announce bool) error {
	s.persistent = true
	st := s.newStart(dir.Path, o)
	return s.claim(dir, announce, st.prepare, st.commit)
}

// claim makes and locks the directory, has read take it in, and has write hand it
// to the log. Where there is no store yet, those two get nil.
func (s *Store) claim(dir *disk.Dir, announce bool, read func(journal.Image) error, write func(*disk.Dir, *disk.Layout) error) error {
	created, err := dir.Make()
	if err != nil {
		return err
	}
	if created && announce {
		s.report(fmt.Sprintf("created %s for this program's data; set WO_DATA to keep it elsewhere", dir.Path))
	}
	waiting := func() { s.report("waiting for a tool to finish with the store in " + dir.Path) }
	if err := guest.AwaitLock(dir, waiting); err != nil {
		return err
	}
	var layout *disk.Layout
	image, err := dir.Read()
	if err == nil {
		layout, err = &image.Layout, read(image)
		image.Close()
	} else if errors.Is(err, journal.ErrNoStore) {
		err = read(nil)
	}
	if err == nil {
		err = write(dir, layout)
	}
	if err == nil {
		if dir.IsReal() {
			s.serveGuests(dir.Path)
		}
		return nil
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot open the store: %w; check the disk, its free space and the permissions of %s", err, dir.Path)
	}
	_ = dir.Close() // its journal may have done so already
	return err
}
