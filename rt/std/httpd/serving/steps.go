package serving

import (
	"wo/rt"
	"wo/rt/txn"
)

// The bits of httpd.traits that decide how steps run.
const (
	writes = 1 << iota
	stateful
)

// maxNesting is how many requests may be dispatched within each other.
const maxNesting = 100

// Steps is httpd.steps. It runs body as the steps of a request, and returns its
// [rt.Ending]. Within steps, body is part of them; within a block, a savepoint.
func Steps(t *rt.Task, traits, limitMS int64, method, path string, body rt.Callback, at rt.Site) int64 {
	if t.Dispatches++; t.Dispatches > maxNesting {
		t.Dispatches--
		panic(rt.StackOverflow(at))
	}
	defer func() { t.Dispatches-- }()
	run := func() { body(t, 0) }
	var ending rt.Ending
	switch {
	case t.InTransaction():
		ending = t.Abandonable(func() { txn.Do(t, run, at, at) })
	case t.InSteps():
		ending = t.Abandonable(func() { t.RunPart(run) })
	default:
		steps := rt.Steps{
			Writes: traits&writes != 0, Stateful: traits&stateful != 0, Limit: rt.Millis(max(limitMS, 0)),
			Name: func() string { return method + " " + path },
		}
		if turn, ok := t.Turn.(Turn); ok {
			steps.Abandoned = turn.Abandoned
		}
		ending = steps.Run(t, at, run)
	}
	if ending != rt.Finished && ending != rt.Halted && t.InSteps() { // it concerns the outermost steps
		t.Abandon(ending)
	}
	return int64(ending)
}

// Undo is httpd.undo. It takes back what the innermost [Steps] has not committed.
func Undo(t *rt.Task, at rt.Site) {
	switch {
	case t.InTransaction():
		txn.Abort(t)
		txn.BeginFunc(t, at)
	case t.InSteps():
		t.UndoStep()
	}
}

// InTurn is httpd.in_turn. It runs body, which is no step, in the task's turn.
func InTurn(t *rt.Task, body rt.Callback, _ rt.Site) {
	t.UseTurn(true)
	defer t.UseTurn(false)
	body(t, 0)
}

// Halt is httpd.halt. It abandons the innermost [Steps], with an answer that [Halted] then gives.
func Halt(t *rt.Task, answer string, at rt.Site) {
	rt.Assert(t.CanAbandon() && (t.Job() == nil || t.Dispatches > 0), "halt needs a request to answer", at)
	t.Answer = answer
	t.Abandon(rt.Halted)
}

// Halted is httpd.halted.
func Halted(t *rt.Task) (answer string) {
	answer, t.Answer = t.Answer, ""
	return answer
}
