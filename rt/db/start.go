package db

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A start brings the tables from what a store holds to what main will find. It
// does all of that in memory, and notes the operations, which are then one commit.
// After an error the tables are of no use, and no file has changed.
type start struct {
	store   *Store
	dir     string
	name    string // of the store, in messages
	retired []string
	task    *rt.Task
	stored  *shape.Schema // as it was
	change  *shape.Change
	loaders []*loader // by number
	steps   []shape.Step

	ops  [][]byte // in chunks, so that many are never copied
	size int64    // about that of a snapshot
}

// A migration is a block that runs once for each store.
type migration struct {
	name string
	run  func(*rt.Task)
}

// Migrate adds a migration, which runs after those that were added before it.
func (s *Schema) Migrate(name string, run func(*rt.Task)) {
	s.migrations = append(s.migrations, migration{name, run})
}

// newStart gives the start a process of its own, which ends before main's begins.
// dir is empty for a store in memory.
func (s *Store) newStart(dir string, o *Options) *start {
	process := rt.NewProcess(nil)
	process.BeforeMain, process.NoSignals, process.Calls, process.Stderr = true, true, o.Calls, s.stderr
	st := &start{store: s, dir: dir, name: "the store", retired: o.Retired, task: process.NewTask()}
	if dir != "" {
		st.name += " in " + dir
	}
	return st
}

// prepare does the work in memory. image is nil for a new store.
func (st *start) prepare(image journal.Image) error {
	if err := st.plan(image); err != nil {
		return err
	}
	if err := st.load(image); err != nil {
		return err
	}
	return st.adapt()
}

// adapt makes the loaded rows fit the program.
func (st *start) adapt() (err error) {
	defer st.task.Process.Close()
	if st.steps, err = st.change.Review(st.dir); err == nil {
		err = st.fillColumns()
	}
	if err != nil {
		return st.misfit(err)
	}
	st.joinDormantRefs()
	if err := st.migrate(); err != nil {
		return err
	}
	for _, l := range st.loaders {
		l.table.focus(0) // on no row, so that it keeps none alive
		if l.Declared >= 0 && (l.Checked || l.Unproven()) {
			err = errors.Join(err, l.table.verify(st.task, l.Unproven()))
		}
	}
	if err != nil {
		return st.misfit(err)
	}
	return nil
}

func (st *start) misfit(cause error) error {
	return fmt.Errorf("%s does not fit this program, and is left as it was:\n%w", st.name, cause)
}

func (st *start) plan(image journal.Image) error {
	wanted, err := st.store.schema.shape(st.task.Process.NewTask())
	if err != nil {
		return err
	}
	if st.stored = new(shape.Schema); image != nil {
		if st.stored, err = shape.Decode(image.Current().Schema); err != nil {
			return image.Malformed(err)
		}
	}
	st.change = shape.Plan(st.stored, wanted, st.retired)
	return nil
}

func (st *start) load(image journal.Image) error {
	s := st.store
	for number, t := range st.change.Tables {
		if t.Declared >= 0 {
			s.numbered = append(s.numbered, s.tables[s.schema.durable[t.Declared].info().slot])
		} else {
			s.addDormantTable(t.Name)
		}
		st.loaders = append(st.loaders, newLoader(s.numbered[number], number, t))
	}
	if image == nil {
		return nil
	}
	err := journal.Replay(image, func(op *wire.Op) error {
		if op.Table >= len(st.stored.Tables) {
			return wire.ErrMalformed
		}
		return st.loaders[op.Table].apply(op)
	})
	for _, l := range st.loaders {
		if late := l.endBulk(); late != nil && err == nil {
			err = image.Malformed(late)
		}
		st.size += l.finish()
	}
	return err
}

// fillColumns gives every row all that the program declares, and builds the indexes.
func (st *start) fillColumns() error {
	var jobs []*fillJob
	for _, l := range st.loaders {
		for _, in := range l.columns {
			if in.Declared < 0 {
				continue
			}
			if err := st.complete(l, in); err != nil {
				return err
			}
			if in.lacking.count > 0 {
				jobs = append(jobs, &fillJob{l, in, st.store.schema.durable[l.Declared].columnAt(in.Declared)})
			}
		}
	}
	jobs, err := fillOrder(jobs)
	if err != nil {
		return err
	}
	st.task.Session = &Session{store: st.store, tables: st.store.tables, fills: true}
	unindexed := slices.Clone(st.loaders)
	for _, job := range jobs {
		if job.rules.readsIndexes {
			buildIndexes(unindexed)
			unindexed = nil
		}
		if err := st.fill(job); err != nil {
			return err
		}
		if !slices.Contains(unindexed, job.loader) {
			unindexed = append(unindexed, job.loader)
		}
	}
	buildIndexes(unindexed)
	return nil
}

func buildIndexes(loaders []*loader) {
	var builders []func()
	for _, l := range loaders {
		builders = append(builders, l.table.indexBuilders()...)
	}
	inParallel(builders)
}

// migrate runs the pending migrations as one block, which nothing can undo.
func (st *start) migrate() error {
	s := st.store
	s.exposed = false // there are no readers yet
	st.task.Session = &Session{store: s, tables: s.tables, open: true}
	for _, i := range st.change.Pending {
		m := s.schema.migrations[i]
		if err := attempt(st.task, func() { m.run(st.task) }); err != nil {
			return fmt.Errorf("migration %q failed, and %s is left as it was:\n%w", m.name, st.name, err)
		}
	}
	if len(s.redo) > 0 {
		st.ops, st.size, s.redo = append(st.ops, journal.Ops(s.redo)), st.size+int64(s.growth), nil
	}
	s.seal(0)
	s.forget(0)
	s.exposed = s.concurrent
	return nil
}

// attempt runs code of the program.
func attempt(t *rt.Task, code func()) error {
	switch trap, cutOff := t.Guard(code); {
	case cutOff:
		return rt.ErrCutOff
	case trap == nil:
		return nil
	case trap.At == "": // it is about what a start forbids, wherever that was tried
		return errors.New(trap.Msg)
	default:
		return errors.New(trap.Report())
	}
}

// log adds an operation to the start's commit.
func (st *start) log(op *wire.Op, growth int) {
	const chunk = 1 << 20
	if st.size += int64(growth); !st.store.persistent {
		return
	}
	if len(st.ops) == 0 || len(st.ops[len(st.ops)-1]) >= chunk {
		st.ops = append(st.ops, nil)
	}
	last := &st.ops[len(st.ops)-1]
	*last = wire.AppendOp(*last, op)
}

// entry returns the start's commit, to follow h. constants are for the processes that follow it.
func (st *start) entry(h *journal.Head, schema []byte, constants []wire.Op) (journal.Entry, error) {
	return h.Change(schema, func(emit journal.Emit) (err error) {
		for i := 0; i < len(constants) && err == nil; i++ {
			err = emit(&constants[i])
		}
		var op wire.Op
		for i, chunk := range st.ops {
			st.ops[i] = nil // the entry has its own copy
			for r := (wire.Reader{Data: chunk}); len(r.Data) > 0 && err == nil; {
				r.Op(&op)
				err = emit(&op)
			}
		}
		return err
	})
}

// create makes the store, or replaces one without rows whose layout is old.
func (st *start) create(dir *disk.Dir, old *disk.Layout) error {
	schema, _ := st.change.Result()
	first := schema
	if st.ops != nil { // the migrations must not count as run before what they wrote is there
		first = new(shape.Schema).Encode()
	}
	layout, err := dir.Replace(old, first, func(journal.Emit) error { return nil })
	if err != nil {
		return err
	}
	return st.own(dir, layout, schema, st.ops != nil)
}

// commit hands the store to the log, and writes what the start has done, if anything.
func (st *start) commit(dir *disk.Dir, layout *disk.Layout) error {
	if layout == nil {
		return st.create(dir, nil)
	}
	schema, changed := st.change.Result()
	changed = changed || st.ops != nil
	err := st.own(dir, layout, schema, changed)
	if err == nil && changed {
		st.announce()
	}
	return err
}

func (st *start) own(dir *disk.Dir, layout *disk.Layout, schema []byte, mustWrite bool) (err error) {
	result, err := shape.Decode(schema)
	if err != nil {
		return err
	}
	j, err := dir.Own(layout, st.size, st.store.report)
	if err != nil {
		return err
	}
	defer closeUnless(&err, j)
	if mustWrite {
		constants, _ := st.constantFills(result) // without them, guests must load again
		e, err := st.entry(j.Head(), schema, constants)
		if err == nil {
			err = j.Append(e)
		}
		if err != nil {
			return err
		}
	}
	return st.store.own(j, result)
}

// announce tells what the start has changed in a store that was there.
func (st *start) announce() {
	var texts []string
	for _, step := range st.steps {
		texts = append(texts, step.Text)
	}
	if texts != nil {
		st.store.report(fmt.Sprintf("migrated %s:\n  %s", st.name, strings.Join(texts, "\n  ")))
	}
}

// A Rehearsal is what starting a program would do.
type Rehearsal struct {
	Steps   []shape.Step
	Creates bool  // there is no store yet
	Refusal error // why the program would not start
	// Partial says that the code of a fill or a migration could not be tried, and
	// so neither could what follows it.
	Partial bool
}

// Rehearse does in memory all that opening a store would, and shows nothing that
// the program prints. Code that must not run may panic with [rt.ErrCutOff]. image
// is nil for a store that does not exist. An error is a failure to read it.
func (s *Schema) Rehearse(image journal.Image, dir string, o Options) (Rehearsal, error) {
	o.Stderr = io.Discard
	store := o.store(s)
	if len(s.durable) == 0 { // such a program leaves the directory alone
		return Rehearsal{}, nil
	}
	st := store.newStart(dir, &o)
	st.task.Process.Stdout = io.Discard
	if err := st.plan(image); err != nil {
		return Rehearsal{}, err
	}
	if err := st.load(image); err != nil {
		return Rehearsal{}, err
	}
	err := st.adapt()
	if errors.Is(err, rt.ErrCutOff) {
		return Rehearsal{Steps: st.steps, Creates: image == nil, Partial: true}, nil
	}
	return Rehearsal{Steps: st.steps, Creates: image == nil, Refusal: err}, nil
}

// inParallel runs jobs and waits for them. With two to a core, few are left to run alone at the end.
func inParallel(jobs []func()) {
	if len(jobs) == 0 {
		return
	}
	var running sync.WaitGroup
	cores := make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	for _, job := range jobs {
		cores <- struct{}{}
		running.Go(func() {
			job()
			<-cores
		})
	}
	running.Wait()
}
