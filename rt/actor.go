package rt

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// An Actor is the address of an actor. The zero Actor is dead.
//
// An actor has a goroutine only while it has mail, and nothing keeps a list of
// actors, so an idle one that nobody can reach is simply garbage.
type Actor struct {
	task *Task

	mu       sync.Mutex
	receive  receiver // nil once dead
	busy     bool     // a message is being handled
	mailbox  mailbox
	monitors []notice

	strayMail atomic.Bool // mail that came after its death has been logged
}

// A receiver handles a message. Boxing its result allocates, so it does that only if wanted.
type receiver func(t *Task, msg any, wanted bool) any

// A letter is a message on its way. Its type is the business of the two ends.
// It is no larger than Go keeps in registers.
type letter struct {
	msg    any
	commit uint64 // of the sender's Mark
	*terms
}

// terms is the part of a letter that most can share. It is never changed.
type terms struct {
	lost   bool       // of that Mark
	spared bool       // as its caller is
	gate   *gate      // nil unless a step sent it
	caller chan reply // nil unless somebody waits for the result
}

var usualTerms terms

func newLetter(msg any, mark Mark, on terms) letter {
	if on.lost = mark.Lost; on == (terms{}) {
		return letter{msg, mark.Commit, &usualTerms}
	}
	return letter{msg, mark.Commit, new(on)}
}

// A reply is how a receive ended.
type reply struct {
	result  any
	mark    Mark
	ok      bool
	refusal *Trap // the failed commit that cost the actor this message
}

// A notice is a message that is sent later, by a timer or a monitor.
type notice struct {
	process *Process
	to      *Actor
	msg     any
	mark    Mark
	gate    *gate
	at      Site // where it was asked for
}

// Spawn returns an actor that handles its messages with receive. If M is an
// interface type, the actor takes every message that implements it, including a
// [*Signal].
func Spawn[M, R any](t *Task, receive func(t *Task, msg M) R) *Actor {
	return &Actor{task: t.Process.newActorTask(), receive: func(t *Task, msg any, wanted bool) any {
		if result := receive(t, unbox[M](msg)); wanted {
			return result
		}
		return nil
	}}
}

// SpawnSilent is [Spawn] for a receive without a result.
func SpawnSilent[M any](t *Task, receive func(t *Task, msg M)) *Actor {
	return &Actor{task: t.Process.newActorTask(), receive: func(t *Task, msg any, _ bool) any {
		receive(t, unbox[M](msg))
		return nil
	}}
}

func (p *Process) newActorTask() *Task {
	if p.BeforeMain {
		panic(&Trap{Code: ActorFailed, Msg: "an actor cannot be spawned before main"})
	}
	return p.NewTask()
}

func unbox[T any](boxed any) (v T) {
	if boxed == nil {
		return v
	}
	return boxed.(T)
}

// Send is send.
func Send[M any](t *Task, to *Actor, msg M, at Site) { to.send(t, msg, at) }

func (a *Actor) send(t *Task, msg any, at Site) {
	switch a.deliver(newLetter(msg, t.mark(), terms{gate: t.gate()})) {
	case full:
		panic(mailboxFull(at))
	case dead:
		a.logStray(t.Process, at)
	}
}

// logStray reports the first message that is dropped because a is dead.
func (a *Actor) logStray(p *Process, at Site) {
	logged := &a.strayMail
	if a.task == nil { // each read of a stored address makes another of these
		logged = &p.strayMail
	}
	if !logged.Swap(true) {
		p.writeLine(p.Stderr, "wo: the actor is dead, so a message from "+stackLine(at.parts())+" was dropped, as later ones will be")
	}
}

// Call is call.
func Call[R, M any](t *Task, to *Actor, msg M, at Site) R { return unbox[R](to.call(t, msg, at)) }

// maxGuests is how many receives may pile up on one goroutine, each with a full
// depth of calls.
const maxGuests = 4

// loansPerYield is how often a task lends its goroutine before it yields. Lending
// never blocks, so one that polls with call would otherwise keep the processor,
// for a whole time slice, from the actors that it is waiting for.
const loansPerYield = 256

func (a *Actor) call(t *Task, msg any, at Site) any {
	t.RefuseInTransaction(at)
	if a.task != nil && a.task == t.owner {
		panic(&Trap{Code: ActorFailed, Msg: "actor called itself", At: at})
	}
	t.Pause(at)
	var r reply
	if t.guests < maxGuests && t.job == nil && a.claim() { // a job must be free to leave at its deadline
		// The caller would only sleep meanwhile, so it lends its goroutine.
		l := newLetter(msg, t.mark(), terms{spared: t.spared})
		t.Wait(func() {
			a.handle(&l, &r, t.guests+1)
			if next, batch := a.next(); next != nil {
				go a.work(next, batch)
			}
			if t.loans++; t.loans%loansPerYield == 0 {
				runtime.Gosched()
			}
		})
	} else {
		l := newLetter(msg, t.mark(), terms{spared: t.spared, caller: make(chan reply, 1)})
		switch a.deliver(l) {
		case full:
			panic(mailboxFull(at))
		case delivered:
			t.Wait(func() {
				select {
				case r = <-l.caller:
				case <-t.job.Expiry():
				}
			})
		}
	}
	t.observe(r.mark)
	if r.refusal != nil {
		t.refused = true
		panic(&Trap{Code: r.refusal.Code, Msg: r.refusal.Msg, At: at})
	}
	if !r.ok {
		panic(&Trap{Code: ActorFailed, Msg: "actor died during call", At: at})
	}
	return r.result
}

func mailboxFull(at Site) *Trap { return &Trap{Code: ActorFailed, Msg: "actor mailbox full", At: at} }

// Monitor is monitor.
func Monitor[M any](t *Task, watched, to *Actor, msg M, at Site) {
	watched.monitor(notice{t.Process, to, msg, t.mark(), t.gate(), at})
}

func (a *Actor) monitor(n notice) {
	a.mu.Lock()
	alive := a.receive != nil
	if alive {
		a.monitors = append(a.monitors, n)
	}
	a.mu.Unlock()
	if !alive {
		n.send()
	}
}

// Notify sends msg from outside any task, and so with nobody to trap.
func Notify[M any](p *Process, to *Actor, msg M, at Site) {
	notice{process: p, to: to, msg: msg, at: at}.send()
}

func (n notice) send() {
	switch p := n.process; n.to.deliver(newLetter(n.msg, n.mark, terms{gate: n.gate})) {
	case full:
		p.writeLine(p.Stderr, "wo: actor mailbox full: a timer, monitor or signal notice was dropped")
	case dead:
		n.to.logStray(p, n.at)
	}
}

// A delivery is what became of a letter.
type delivery uint8

const (
	delivered delivery = iota
	full
	dead
)

// deliver hands l to a. A mailbox often fills only because its actor has not had
// a processor yet, so the sender offers its own before giving up.
func (a *Actor) deliver(l letter) delivery {
	const yields = 16
	for range yields {
		if outcome := a.offer(l); outcome != full {
			return outcome
		}
		runtime.Gosched()
	}
	return a.offer(l)
}

func (a *Actor) offer(l letter) (outcome delivery) {
	a.mu.Lock()
	switch {
	case a.receive == nil:
		outcome = dead
	case !a.busy:
		a.setBusy(true)
		go a.wake(l)
	case a.mailbox.holds(a.task.Process.mailboxSize):
		outcome = full
	default:
		a.mailbox.incoming = append(a.mailbox.incoming, l)
	}
	a.mu.Unlock()
	return outcome
}

// claim makes a busy, if it is alive and idle.
func (a *Actor) claim() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	idle := a.receive != nil && !a.busy
	if idle {
		a.setBusy(true)
	}
	return idle
}

func (a *Actor) setBusy(busy bool) {
	a.busy = busy
	a.task.Process.busyActors.Add(2*BoolToInt(busy) - 1)
}

// next takes the first letter of a new batch, or else makes a idle and returns nil.
func (a *Actor) next() (*letter, *batch) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.mailbox.refill()
	l := a.mailbox.batch.take()
	if l == nil {
		a.setBusy(false)
	}
	return l, a.mailbox.batch
}

func (a *Actor) wake(l letter) { a.work(&l, nil) }

// work handles l, the rest of its batch, and then the mail until there is none.
func (a *Actor) work(l *letter, batch *batch) {
	for l != nil {
		var r reply
		a.handle(l, &r, 0)
		caller := l.caller
		*l = letter{}
		if l = batch.take(); l == nil {
			if batch != nil && caller == nil {
				runtime.Gosched() // mail is streaming in: this costs less than a new goroutine
			}
			l, batch = a.next()
		}
		// Going idle before replying lets the caller's next call borrow the actor.
		if caller != nil {
			caller <- r
		}
	}
}

// handle runs receive on l, and fills r in.
func (a *Actor) handle(l *letter, r *reply, guests int) {
	if !l.gate.admits() {
		return
	}
	t := a.task
	t.guests, t.unasked = guests, guests == 0 && l.caller == nil
	t.Spare(l.spared)
	t.observe(Mark{l.commit, l.lost})
	t.Enter()
	trap, _ := t.Guard(func() {
		t.checkEnded()
		r.result = a.receive(t, l.msg, guests > 0 || l.caller != nil)
		r.ok = true
	})
	t.Leave()
	t.Spare(false)
	r.mark = t.mark()
	// The task knows of a refusal, where the trap would not once it has been rethrown.
	switch refused := t.wasRefused(); {
	case trap == nil:
	case refused && trap.Code == IO, trap.Code == Unavailable:
		t.Log("wo: an actor lost a message, and lives on: " + trap.Error() + trap.Trace())
		r.refusal = trap
	default:
		a.die(trap)
	}
	// A caller that learns of a lost commit takes the one trap for it, or else every later caller would.
	if r.ok && r.mark.Lost && !l.lost && (guests > 0 || l.caller != nil) {
		t.Guard(func() { t.Outward("") })
		t.wasRefused()
	}
}

func (a *Actor) die(trap *Trap) {
	_, line, function := trap.At.parts()
	a.task.Log(fmt.Sprintf("wo: fiber trap %d at %s:%d: %s%s", trap.Code, function, line, trap.Msg, trap.Trace()))

	a.mu.Lock()
	mail, monitors := a.mailbox, a.monitors
	a.receive, a.mailbox, a.monitors = nil, mailbox{}, nil
	a.mu.Unlock()

	a.task.Process.release(a.task)
	for l := mail.batch.take(); l != nil; l = mail.batch.take() {
		mail.incoming = append(mail.incoming, *l)
	}
	if len(mail.incoming) > 0 {
		a.task.Log(fmt.Sprintf("wo: messages dropped from its mailbox: %d", len(mail.incoming)))
	}
	for _, l := range mail.incoming {
		if l.caller != nil {
			l.caller <- reply{}
		}
	}
	for _, n := range slices.Backward(monitors) {
		n.send()
	}
}
