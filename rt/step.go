package rt

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// Steps runs some code, such as a request, as a series of transactions. A step ends
// at a wait, at commit, and with the code.
type Steps struct {
	Writes   bool          // they may write to tables, and so go one at a time; else each reads a snapshot
	Stateful bool          // they use objects that others change, and so take the task's turn
	Limit    time.Duration // on the time spent outside waits; 0 for none
	Name     func() string // for the log; if nil, long holds of the store are not logged
	// Discreet holds all their lines while they have the store, so that a slow reader of those stalls no writer.
	Discreet bool
	// Abandoned, if set, reports that nobody waits for the result any more.
	Abandoned func() bool
	// Optimistic has the first of some writing steps start on a snapshot. They may then end as Conflicted.
	Optimistic bool

	mayConflict bool
	job         *Job // that they run, or nil

	task        *Task
	lines       []heldLine
	open        *gate   // of the messages that this step has sent
	beforeBlock *gate   // what was open as the outermost block began
	committed   *gate   // of those whose step has ended
	parts       []*gate // what was open as each running part began, or nil if that step has ended
	hasEnded    bool    // some step has, or has used its turn, so dropping the rest would leave half a job

	began   time.Time
	resumed time.Time
	spent   time.Duration // before that
	alarm   *alarm        // for the limit, and for a long hold
	holding time.Time     // since when this step has had the store, if that is not yet logged
}

// An Ending is how some steps came to their end.
type Ending int64

// The endings. The framework knows their numbers.
const (
	Finished Ending = iota
	Halted
	Overran
	Conflicted // and left no trace, so that they can be run again
	Forfeited  // by a job whose claim is gone
	Left       // by a job, whose step is still to commit
)

const (
	longHold  = 100 * time.Millisecond // of the store, before that is logged
	longQueue = 10 * time.Millisecond  // a client that closes its sending side looks gone, so only a real wait counts
)

type heldLine struct {
	to   io.Writer
	text string
}

// InSteps reports whether t is running steps.
func (t *Task) InSteps() bool { return t.steps != nil }

// Run runs body as the steps of t, which has none and no block open. It returns once
// all that they wrote or saw is on disk. Whatever leaves body undoes the current step.
func (s *Steps) Run(t *Task, at Site, body func()) Ending {
	s.task, s.mayConflict = t, s.Optimistic && s.Writes
	defer s.close(!t.SkipsTurn)
	t.Process.Memory.Pace()
	s.began = time.Now()
	t.UseTurn(s.Stateful)
	if s.resumed = s.began; s.Stateful {
		s.resumed = time.Now()
	}
	if t.govern(s); s.Limit > 0 {
		s.alarm = t.borrowAlarm(min(s.Limit, longHold))
	} else if s.Writes {
		s.alarm = t.borrowAlarm(longHold)
	}
	ending := t.Abandonable(func() {
		if s.Stateful {
			s.dropIfAbandoned(s.resumed.Sub(s.began))
			s.inTurn()
		}
		body()
	})
	if ending == Conflicted {
		return ending // nothing is left to wait for
	}
	if t.Trace != nil {
		computed := s.spent + time.Since(s.resumed)
		defer t.Trace.addWaits(s.began, computed)
	}
	if ending != Finished {
		t.UndoStep()
	}
	s.end(at)
	t.UseTurn(false)
	s.release(at)
	return ending
}

func (s *Steps) close(heldTurn bool) {
	t := s.task
	t.UndoStep()
	if s.committed != nil || len(s.lines) > 0 { // a trap is on its way, which says enough
		t.UseTurn(false)
		t.Guard(func() { s.release("") })
	}
	if t.govern(nil); s.alarm != nil {
		s.alarm.giveBack()
		s.alarm = nil
	}
	t.alerted.Store(false)
	t.UseTurn(heldTurn)
}

func (t *Task) govern(s *Steps) {
	if t.steps = s; t.Session != nil {
		t.Session.Govern(s)
	}
}

// inTurn follows each taking of the turn.
func (s *Steps) inTurn() {
	if s.hasEnded = true; s.task.Session != nil {
		s.task.Session.ObserveAll() // the objects may tell of any commit
	}
}

func (s *Steps) dropIfAbandoned(queued time.Duration) {
	if !s.hasEnded && queued > longQueue && s.Abandoned != nil && s.Abandoned() {
		panic(ErrCutOff)
	}
}

// Queue runs acquire, which waits until a writing step has the store to itself.
func (s *Steps) Queue(acquire func()) {
	began := time.Now()
	acquire()
	s.holding = time.Now()
	queued := s.holding.Sub(began)
	s.spent -= queued
	s.dropIfAbandoned(queued)
	s.job.tookStore()
}

// end commits the current step, if there is one, without waiting for the disk.
func (s *Steps) end(at Site) {
	s.letGo()
	s.commit(Session.EndStep, at)
}

// commit has the messages sent so far stand or fall with the writes that stage commits.
func (s *Steps) commit(stage func(Session, Site), at Site) {
	s.job.commits()
	s.hasEnded, s.mayConflict = true, false
	clear(s.parts)
	defer func() { // any that are still open belong to a refused commit
		s.open.decide(true, nil)
		s.open = nil
	}()
	if s.task.Session != nil {
		stage(s.task.Session, at)
	}
	if s.open != nil {
		s.committed, s.open = s.open, nil
	}
}

// letGo comes before the step gives up the store.
func (s *Steps) letGo() {
	if !s.holding.IsZero() {
		s.noticeLongHold(func() string { return "" })
		s.holding = time.Time{}
	}
}

// release waits until all that the task has committed or seen is on disk, and then
// lets its lines and messages go. If it never will be, only the lines go.
func (s *Steps) release(at Site) {
	t, isDurable := s.task, false
	defer func() {
		if !t.Process.ended.Load() {
			for _, line := range s.lines {
				t.Process.writeLine(line.to, line.text)
			}
		}
		s.committed.decide(!isDurable, nil)
		s.lines, s.committed = slices.Delete(s.lines, 0, len(s.lines)), nil
	}()
	if t.Session != nil {
		t.Session.AwaitDurable(at)
	}
	isDurable = true
}

// holds keeps a line for later, if it could tell of what is not on disk yet, or may be printed again.
func (s *Steps) holds(line heldLine) bool {
	if s == nil || len(s.lines) == 0 && !s.mayConflict && !(s.Discreet && s.task.HoldsStore()) && (s.task.Session == nil || !s.task.Session.Ahead()) {
		return false
	}
	s.lines = append(s.lines, line)
	return true
}

// flush makes the step's writes durable without letting another writer in.
func (s *Steps) flush(at Site) {
	s.commit(Session.Flush, at)
	s.release(at)
}

// wait runs block between two steps or, in a transaction block, within this one.
func (s *Steps) wait(block func(), at Site) {
	t := s.task
	if t.InTransaction() {
		s.Validate()
	}
	s.spent += time.Since(s.resumed)
	defer func() { s.resumed = time.Now() }()
	if t.InTransaction() {
		block()
		return
	}
	s.end(at)
	t.Leave()
	defer func() {
		if t.Enter(); s.Stateful {
			s.inTurn()
		}
	}()
	if s.committed != nil || len(s.lines) > 0 {
		s.release(at)
	}
	t.govern(nil) // a function that Go calls meanwhile is no part of a step
	defer t.govern(s)
	block()
}

// Commit is commit. It ends the current step, if any, and waits for the disk.
func Commit(t *Task, at Site) {
	t.RefuseInTransaction(at)
	t.Depart(at)
}

// UndoStep takes back the current step's writes and messages, and the next begins at once.
// Within a part it takes back only those of the part, and the step goes on.
func (t *Task) UndoStep() {
	s := t.steps
	s.mayConflict = s.mayConflict && len(s.parts) > 0
	s.open.decide(true, s.beforePart())
	switch s.open = s.beforePart(); {
	case t.Session == nil:
	case len(s.parts) > 0:
		t.Session.UndoPart()
	default:
		s.letGo()
		t.Session.UndoStep()
	}
}

// RunPart runs body, such as a request that another has dispatched, within the steps
// of t. Whatever leaves body undoes what it did in the current step, and no more.
func (t *Task) RunPart(body func()) {
	s, hasFinished := t.steps, false
	if s.parts = append(s.parts, s.open); t.Session != nil {
		t.Session.BeginPart()
		defer t.Session.EndPart()
	}
	defer func() {
		if !hasFinished {
			t.UndoStep()
		}
		s.parts = s.parts[:len(s.parts)-1]
	}()
	body()
	hasFinished = true
}

// Abandon unwinds t, past every catch, to the innermost [Task.Abandonable].
func (t *Task) Abandon(why Ending) {
	t.abandoned = why
	panic(ErrCutOff)
}

// Abandonable runs body, and tells whether it was abandoned.
func (t *Task) Abandonable(body func()) (ending Ending) {
	t.abandonable++
	defer func() {
		if t.abandonable--; t.abandoned != Finished {
			recover()
			ending, t.abandoned = t.abandoned, Finished
		} else if trap := AsTrap(recover()); trap != nil {
			trap.capture()
			trap.stack.left++
			panic(trap)
		}
	}()
	body()
	return Finished
}

// CanAbandon reports whether Abandon has anywhere to go.
func (t *Task) CanAbandon() bool { return t.abandonable > 0 }

// alert has t look at the clock at its next Poll. Any goroutine may call it.
func (t *Task) alert() { t.alerted.Store(true) }

// Alerted reports whether t must call Attend.
func (t *Task) Alerted() bool { return t.alerted.Load() }

// Poll comes in each pass of a loop and each step of a recursion that a request can reach.
func (t *Task) Poll(at Site) {
	if t.alerted.Load() {
		t.attendInGo(at)
	}
}

func (t *Task) attendInGo(at Site) {
	t.Reached(at)
	t.Attend(func() string {
		here := &Trap{At: at}
		if calls := t.Process.Calls; calls != nil {
			here.capture()
			calls.resolve(here)
		}
		return here.Trace()
	})
}

// Attend logs a step that holds up writers, and abandons steps that have used up
// their time. stack gives the lines of a report that say where t is.
func (t *Task) Attend(stack func() string) {
	s := t.steps
	if s == nil { // the alert keeps until there is a step
		return
	}
	t.alerted.Store(false)
	s.noticeLongHold(stack)
	t.job.attend()
	if s.Limit > 0 && s.timeLeft() <= 0 {
		s.report(fmt.Sprintf("was cut off and undone after computing for %v", s.Limit), stack)
		t.Abandon(Overran)
	}
	if s.alarm != nil {
		s.alarm.set(s.patience())
	}
}

func (s *Steps) timeLeft() time.Duration { return s.Limit - s.spent - time.Since(s.resumed) }

// patience is how long Attend can have nothing to do, even if the step takes the
// store at once. That spares it setting a timer while other writers wait.
func (s *Steps) patience() time.Duration {
	patience := longHold
	if !s.holding.IsZero() {
		patience -= time.Since(s.holding)
	}
	if s.Limit > 0 {
		patience = min(patience, s.timeLeft())
	}
	return patience
}

func (s *Steps) noticeLongHold(stack func() string) {
	if held := time.Since(s.holding); !s.holding.IsZero() && held >= longHold {
		if s.holding = (time.Time{}); s.Name == nil {
			return
		}
		s.report(fmt.Sprintf("has held up all other writers for %v", held.Round(time.Millisecond)), stack)
	}
}

// report tells of nothing in the tables, and so is not held.
func (s *Steps) report(what string, stack func() string) {
	p := s.task.Process
	p.writeLine(p.Stderr, Tagged(s.task, "wo: "+OneLine(s.Name())+" "+what+stack()))
}
