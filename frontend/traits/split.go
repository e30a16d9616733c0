package traits

import (
	"maps"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// This file warns of handlers whose work a pause splits into two commits: a write,
// a pause and a write, or a read of a column, a wait and an assignment of it.
//
// It follows each function's paths with the set of such patterns that are under
// way. Those that the caller has under way are stood for by two placeholders, so
// one walk of a function serves all its callers.

var commit = builtin.Lookup("", "commit")

// A thread is a pattern under way.
type thread struct {
	column  *typed.Field // that was read; nil for a write
	isRead  bool         // a placeholder has this without a column
	callers bool         // it is a placeholder
	paused  bool
}

// places has those of a thread's first event and of its pause.
type places struct{ first, pause source.Span }

// threads is the state on a path, or nil where none leads.
type threads map[thread]places

func (t threads) join(others ...threads) threads {
	for _, other := range others {
		if t == nil {
			t = maps.Clone(other)
			continue
		}
		for key, at := range other {
			if _, has := t[key]; !has {
				t[key] = at
			}
		}
	}
	return t
}

// An ending is the last event of a pattern, and the thread that it ends.
type ending struct {
	thread
	places
	assigned *typed.Field // of a read
	last     source.Span
}

// A course is what a call does to threads.
type course struct {
	exit    threads
	endings []ending    // of placeholders, and of the function's own paused threads
	outward source.Span // where it may act on the world, if it may
}

type splitter struct {
	known   *facts.Facts
	origins *origins
	courses map[*typed.Func]*course
}

// Warn reports the handlers of a program without errors that a pause may split.
func Warn(prog *typed.Program, known *facts.Facts, diags *diag.List) {
	if len(known.Handlers) == 0 {
		return
	}
	s := &splitter{known, newOrigins(prog), map[*typed.Func]*course{}}
	for _, iface := range known.Handlers {
		if slices.Contains(known.Runners, iface) { // to note progress around a wait is what jobs do
			continue
		}
		for _, sig := range iface.Methods {
			for _, method := range known.Calls(sig) {
				if isOwn(method) {
					report(diags, s.courseOf(method.(*typed.Func)).endings)
				}
			}
		}
	}
}

func report(diags *diag.List, endings []ending) {
	const remedy = "; if that is meant, call `commit()` before the pause"
	for _, e := range endings {
		switch {
		case e.callers:
		case e.isRead:
			d := diags.Report(diag.SplitStep, e.last, "other requests may change `%s` between its read and this assignment"+remedy, e.column.Name)
			d.Relate(e.first, "it is read here")
			d.Relate(e.pause, "the step ends at this wait")
		default:
			d := diags.Report(diag.SplitStep, e.last, "this write is in a later commit than the one before, which a trap here would not undo"+remedy)
			d.Relate(e.first, "the earlier write")
			d.Relate(e.pause, "it is committed here")
		}
	}
}

func (s *splitter) courseOf(fn *typed.Func) *course {
	if s.courses[fn] == nil {
		entry := threads{{callers: true}: {}, {callers: true, isRead: true}: {}}
		s.courses[fn] = &course{exit: maps.Clone(entry)} // for a recursion
		w := &walker{splitter: s, fn: fn, now: entry, loop: &jumps{}, starts: map[typed.Node]threads{}}
		w.walk(fn.Body)
		w.exit = w.exit.join(w.now)
		s.courses[fn] = &w.course
	}
	return s.courses[fn]
}

// A walker works out the course of one function.
type walker struct {
	*splitter
	course
	fn      *typed.Func
	now     threads
	loop    *jumps
	starts  map[typed.Node]threads // of the passes of each loop
	trapped threads                // wherever the innermost try may be left by a trap
	inBlock bool                   // a transaction is never split
	earlier threads                // as the outermost one began
}

type jumps struct{ broken, continued threads }

// either walks each of some alternatives from the present state. A nil one does nothing.
func (w *walker) either(alternatives ...func()) {
	var after threads
	before := w.now
	for _, walk := range alternatives {
		if w.now = maps.Clone(before); walk != nil {
			walk()
		}
		after = after.join(w.now)
	}
	w.now = after
}

func (w *walker) through(n typed.Node) func() { return func() { w.walk(n) } }

// repeat walks a loop, whose passes have the given parts, until one starts with nothing new.
func (w *walker) repeat(loop typed.Node, parts ...func()) {
	outer, inner := w.loop, &jumps{}
	w.loop = inner
	// An inner loop starts from all that it has seen, or nested ones would take exponential time.
	for start := w.starts[loop].join(w.now); ; {
		size := len(start)
		w.now = maps.Clone(start)
		for _, part := range parts {
			part()
		}
		if start = start.join(w.now, inner.continued); len(start) == size {
			w.starts[loop] = start
			break
		}
	}
	w.loop, w.now = outer, inner.broken
}

func (w *walker) mayBreak() { w.loop.broken = w.loop.broken.join(w.now) }

func (w *walker) walk(n typed.Node) {
	if w.now == nil {
		return
	}
	switch n := n.(type) {
	case *typed.If:
		w.walk(n.Cond)
		w.either(w.through(n.Then), w.optional(n.Else))
	case *typed.Switch:
		var arms []func()
		if n.Subject != nil {
			w.walk(n.Subject)
		}
		for _, c := range n.Cases {
			arms = append(arms, w.through(c.Body))
			for _, test := range c.Tests {
				w.walk(test)
			}
		}
		w.either(append(arms, w.optional(n.Default))...)
	case *typed.Match:
		var arms []func()
		w.walk(n.Subject)
		for _, arm := range n.Arms {
			arms = append(arms, w.through(arm.Body))
		}
		if n.Default != nil {
			arms = append(arms, w.through(n.Default))
		}
		w.either(arms...)
	case *typed.While:
		test := func() {
			w.walk(n.Cond)
			if always, ok := n.Cond.(*typed.BoolLit); !ok || !always.Value {
				w.mayBreak()
			}
		}
		if n.BodyFirst {
			w.repeat(n, w.through(n.Body), test)
		} else {
			w.repeat(n, test, w.through(n.Body))
		}
	case *typed.For:
		w.walk(n.Source)
		w.repeat(n, w.mayBreak, w.through(n.Body))
	case *typed.Query:
		w.repeat(n, w.mayBreak, func() { typed.EachChild(n, w.walk) })
	case *typed.Try:
		outer := w.trapped
		w.trapped = maps.Clone(w.now)
		w.either(w.through(n.Body), func() {
			w.now, w.trapped = w.trapped, outer.join(w.trapped)
			w.walk(n.Catch)
		})
	case *typed.Transaction:
		outer, trapped, before := w.inBlock, maps.Clone(w.trapped), maps.Clone(w.now)
		if w.inBlock = true; !outer {
			w.earlier = before
		}
		w.walk(n.Body)
		w.inBlock, w.trapped = outer, trapped.join(before) // an abort takes its writes back
	case *typed.Break:
		w.loop.broken, w.now = w.loop.broken.join(w.now), nil
	case *typed.Continue:
		w.loop.continued, w.now = w.loop.continued.join(w.now), nil
	case *typed.Assign:
		typed.EachChild(n.Target, w.walk)
		w.walk(n.Value)
		w.event(n)
	default:
		typed.EachChild(n, w.walk)
		w.event(n)
	}
}

func (w *walker) optional(b *typed.Block) func() {
	if b == nil {
		return nil
	}
	return w.through(b)
}

// event applies n itself, whose operands are done.
func (w *walker) event(n typed.Node) {
	if w.now == nil {
		return
	}
	at := n.Where().Span
	if facts.Written(n) != nil {
		for _, column := range assignedColumns(n) {
			w.end(ending{thread: thread{isRead: true}, assigned: column, last: at})
		}
		w.end(ending{last: at})
		w.now[thread{}] = places{first: at}
	}
	switch n := n.(type) {
	case *typed.Return:
		w.exit, w.now = w.exit.join(w.now), nil
	case *typed.ColumnRef:
		w.now[thread{column: n.Column, isRead: true}] = places{first: at}
	case *typed.GoCall:
		if class := facts.ClassOfGo(n.Func); class != facts.GoComputes {
			w.pause(at, class == facts.GoWaits)
			w.actOutward(at)
		}
	case *typed.BuiltinCall:
		switch f := n.Func; {
		case f == commit:
			w.now = threads{}
		case f.Op == builtin.Fail || f.Op == builtin.Rethrow:
			w.now = nil
		case f.Has(builtin.Waits | builtin.Flushes):
			if w.pause(at, f.Has(builtin.Waits)); f.Has(builtin.Flushes) {
				w.actOutward(at)
			}
		}
	case *typed.Call:
		w.call(n.Func, at)
	case *typed.InterfaceCall:
		var methods []func()
		for _, method := range w.behind(n) {
			methods = append(methods, func() { w.call(method, at) })
		}
		if methods != nil {
			w.either(methods...)
		}
	default:
		if facts.Written(n) == nil {
			return
		}
	}
	if w.trapped != nil {
		w.trapped = w.trapped.join(w.now)
	}
}

// behind lists the methods that n is taken to call. Handlers and functions of one
// type have too little in common for any of them to be blamed on the caller.
func (w *walker) behind(n *typed.InterfaceCall) (methods []*typed.Func) {
	iface, class := n.Method.Interface, w.origins.of(n.Args[0]).class
	if class == nil && len(iface.Impls) > 1 && (iface.Function || slices.Contains(w.known.Handlers, iface)) {
		return nil
	}
	for _, impl := range iface.Impls {
		if class == nil || class == impl.Class.Canonical() {
			methods = append(methods, impl.Methods[n.Method.Index])
		}
	}
	return methods
}

func assignedColumns(n typed.Node) (columns []*typed.Field) {
	switch n := n.(type) {
	case *typed.Assign:
		columns = append(columns, n.Target.(*typed.ColumnRef).Column)
	case *typed.Update:
		for _, init := range n.Inits {
			columns = append(columns, init.Field)
		}
	}
	return columns
}

// pause notes a wait, or else a call that commits the writes but lets no other writer in.
func (w *walker) pause(at source.Span, waits bool) {
	for key, began := range w.now {
		if !w.inBlock && !key.paused && (waits || !key.isRead) {
			delete(w.now, key)
			key.paused, began.pause = true, at
			w.now[key] = began
		}
	}
}

// actOutward notes an act that, within a block, commits the writes from before it.
func (w *walker) actOutward(at source.Span) {
	if w.outward.File == nil {
		w.outward = at
	}
	for key, began := range w.earlier {
		if w.inBlock && !key.paused && !key.isRead {
			key.paused, began.pause = true, at
			w.now = w.now.join(threads{key: began})
		}
	}
}

// end records the threads that e completes. If e is paused, its callee has paused them.
func (w *walker) end(e ending) {
	for _, key := range []thread{
		{column: e.assigned, isRead: e.isRead, paused: true}, {column: e.assigned, isRead: e.isRead},
		{callers: true, isRead: e.isRead, paused: true}, {callers: true, isRead: e.isRead},
	} {
		began, isUnderWay := w.now[key]
		if !key.paused && e.paused {
			key.paused, began.pause = true, e.pause
		}
		if isUnderWay && (key.paused || key.callers) {
			w.record(ending{key, began, e.assigned, e.last})
		}
	}
}

// record keeps one ending for each place. For a placeholder it keeps only the first of a kind.
func (w *walker) record(e ending) {
	if !slices.ContainsFunc(w.endings, func(kept ending) bool {
		return kept.thread == e.thread && kept.assigned == e.assigned && (e.callers || kept.last == e.last)
	}) {
		w.endings = append(w.endings, e)
	}
}

// call applies the course of fn. What happens within a dependency is placed at the call.
func (w *walker) call(fn *typed.Func, at source.Span) {
	c := w.courseOf(fn)
	shown := func(span source.Span) source.Span {
		if isOwn(fn) {
			return span
		}
		return at
	}
	if c.outward.File != nil {
		w.actOutward(shown(c.outward))
	}
	for _, e := range c.endings {
		if e.callers {
			e.paused, e.pause, e.last = e.paused && !w.inBlock, shown(e.pause), shown(e.last)
			w.end(e)
		} else if isOwn(fn) && !w.inBlock {
			w.record(e)
		}
	}
	if c.exit == nil {
		w.now = nil
		return
	}
	before := w.now
	w.now = threads{}
	for _, key := range sortedThreads(c.exit) {
		inner := c.exit[key]
		pauses := key.paused && !w.inBlock
		if !key.callers {
			key.paused = pauses
			w.now[key] = places{shown(inner.first), shown(inner.pause)}
			continue
		}
		for _, outer := range sortedThreads(before) {
			if began := before[outer]; outer.isRead == key.isRead {
				if pauses && !outer.paused {
					outer.paused, began.pause = true, shown(inner.pause)
				}
				w.now[outer] = began
			}
		}
	}
}

// sortedThreads puts them in an order that settles which of two for one key is kept.
func sortedThreads(t threads) []thread {
	rank := func(key thread) (n int) {
		if !key.callers {
			n += 2
		}
		if key.paused {
			n++
		}
		return n
	}
	return slices.SortedFunc(maps.Keys(t), func(a, b thread) int { return rank(a) - rank(b) })
}
