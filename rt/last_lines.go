package rt

import (
	"slices"
	"sync"
)

// lastLines has the lines of jobs whose last commit others can see, but which wait for
// the disk. A task that has seen a job complete must not print or exit ahead of them,
// so whoever comes first once they are safe writes them.
type lastLines struct {
	mu      sync.Mutex
	process *Process
	waiting []*farewell // in the order of their commits
}

// A farewell is the last lines of one job.
type farewell struct {
	commit uint64
	lines  []heldLine
}

// partWithLines commits the step, and hands over its lines. What it returns follows the
// wait for the disk, however that ends.
func (s *Steps) partWithLines(at Site) (finish func()) {
	p, last := s.task.Process, new(farewell)
	l := State[lastLines](p)
	s.commit(func(session Session, at Site) {
		l.mu.Lock() // first, since a reader can see the commit at once
		defer l.mu.Unlock()
		session.Flush(at)
		*last, s.lines = farewell{session.Seen().Commit, s.lines}, nil
		l.process, l.waiting = p, append(l.waiting, last)
	}, at)
	return func() {
		if !p.ended.Load() {
			l.write(last)
		}
	}
}

// write writes the lines whose commits are on disk, and those of own, which may be nil.
func (l *lastLines) write(own *farewell) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(f *farewell) bool {
		if f != own && f.commit > l.process.store.Durable() {
			return false
		}
		for _, line := range f.lines {
			l.process.writeAtOnce(line.to, line.text)
		}
		return true
	})
}

// Release writes what is safe, when the program ends.
func (l *lastLines) Release(owner *Task) {
	if owner == nil {
		l.write(nil)
	}
}
