package db

// How a program runs beside others on PostgreSQL, and how it stops for their sake.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wo/rt"
	"wo/rt/db/place"
)

// joinCluster opens the store at a URL for a program.
func (s *Schema) joinCluster(url string, o Options) (*Store, error) {
	if err := place.Check(url); err != nil {
		return nil, err
	} else if !o.Postgres || place.Postgres == nil {
		return nil, fmt.Errorf("cannot open %s: %w", place.Name(url), place.ErrNoDriver)
	}
	for {
		j, err := place.Postgres.Join(url, func(message string) { report(o.stderr(), message) })
		if err != nil {
			return nil, err
		}
		store, err := s.join(j, place.Name(url), j.Dismiss, o)
		if err != nil {
			return nil, err
		}
		// A release that has started meanwhile did not wait for this one, which was not yet running.
		if err = j.Enrol(store.log.End(), func(why string) { store.dismiss(errors.New(why)) }); err == nil {
			err = store.refresh()
		}
		if err == nil {
			store.follower.watch()
			return store, nil
		}
		if _ = store.Close(); !errors.Is(err, ErrLeftBehind) {
			return nil, err
		}
	}
}

// overdue is how long after a stop request a program may take to end, if others have asked for that.
const overdue = rt.Grace + 2*time.Second

// heed stops p if its store is left behind, or it is dismissed.
func (s *Store) heed(p *rt.Process) {
	stop := func(why string) {
		if !s.isClosing() {
			s.report(why)
			p.RequestStop()
			time.AfterFunc(overdue, s.abandonProgram)
		}
	}
	context.AfterFunc(s.behind, func() { stop(fmt.Sprintf("stopping: %v", context.Cause(s.behind))) })
	context.AfterFunc(s.dismissed, func() {
		stop(fmt.Sprintf("stopping for another release, which cannot run beside this one: %v", context.Cause(s.dismissed)))
	})
	p.OnStop(func() { // a commit in doubt would keep it waiting for as long as PostgreSQL is away
		time.AfterFunc(overdue, func() {
			if s.log.Doubt() != nil {
				s.abandonProgram()
			}
		})
	})
}

func (s *Store) isClosing() bool {
	s.leaving.Lock()
	defer s.leaving.Unlock()
	return s.closing
}
