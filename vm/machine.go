package vm

import (
	"sync"

	"wo/rt"
	"wo/rt/txn"
)

// A machine runs one call from Go, with all the calls under it.
type machine struct {
	task    *rt.Task
	stack   []value // moves when it grows, so what outlasts a call holds an index
	last    *value  // of stack
	catches []catchFrame
	batches []*rowBatch // not in use
	latest  position    // of the last operation that could trap

	// start is the code that makes the first call, and firstCall its detail.
	start     [2]instr
	firstCall detail
}

// A catchFrame is an open try or transaction.
type catchFrame struct {
	opener *instr // an opTry, or the opBegin that flags a transaction
	frame  int
}

const (
	firstStack = 64   // registers; most messages and requests need no more
	keptStack  = 4096 // a machine that outgrew this is not reused
)

var idleMachines = sync.Pool{New: func() any {
	m := new(machine)
	m.start = [...]instr{{op: opCall, b: valueSize, k: -1, detail: &m.firstCall}, {op: opYield}}
	m.resize(firstStack)
	return m
}}

// call runs f as if it were called from the given site and depth. Any goroutine
// may do so at any time, including one that is inside a native.
func (f *function) call(t *rt.Task, depth int64, at rt.Site, args ...value) value {
	m := idleMachines.Get().(*machine)
	m.task, m.firstCall.callee, m.firstCall.at = t, f, at
	if t.Job() != nil {
		outer := t.Tracer
		t.Tracer = m.trace
		defer func() { t.Tracer = outer }()
	}
	m.stack[0] = ofInt(depth)
	copy(m.stack[2:], args)
	result := m.run(&m.start[0], 0)
	if len(m.stack) <= keptStack {
		m.task = nil
		idleMachines.Put(m)
	}
	return result
}

func (m *machine) resize(registers int) {
	stack := make([]value, registers)
	copy(stack, m.stack)
	m.stack, m.last = stack, &stack[registers-1]
}

func (m *machine) window(frame int) window { return windowAt(&m.stack[frame]) }

// makeRoom readies the stack for a call that does not fit or goes too deep, and
// returns where the caller's registers are now.
func (m *machine) makeRoom(call *instr, regs window, callee *function, depth int64) window {
	if depth > rt.MaxDepth && callee.recurses {
		panic(m.overflow(call, regs, callee))
	}
	frame := regs.index(m.stack)
	if size := call.b + callee.frameSize; !regs.fits(size, m.last) {
		m.resize(2 * (frame + int(size/valueSize)))
	}
	return m.window(frame)
}

// run executes from in until a yield. It handles the traps that catch frames
// pushed meanwhile are there for, and lets the others go on as panics.
func (m *machine) run(in *instr, frame int) value {
	floor, isOutermost := len(m.catches), frame == 0
	for {
		result, trap := m.attempt(in, frame, floor, isOutermost)
		if trap == nil {
			return result
		}
		try, caught := m.unwind(floor)
		if !caught {
			if isOutermost {
				m.trace(trap)
			}
			panic(trap)
		}
		record := trap.Brief
		if try.opener.k != 0 {
			m.trace(trap)
			record = trap.Record
		}
		*m.window(try.frame).at(try.opener.a) = ofError(record())
		in, frame = try.opener.moved(try.opener.c), try.frame
	}
}

// attempt is execute, but for turning a panic into a trap if a catch frame
// above floor has a use for it, or it is about to leave the machine.
func (m *machine) attempt(in *instr, frame, floor int, isOutermost bool) (result value, trap *rt.Trap) {
	defer func() {
		if len(m.catches) == floor && !isOutermost {
			return
		}
		failure := recover()
		if _, isTrap := failure.(*rt.Trap); failure != nil && !isTrap {
			for len(m.catches) > floor { // the task is cut off, which no try sees
				m.unwind(floor)
			}
		}
		if failure != nil {
			trap = rt.AsTrap(failure)
		}
	}()
	return m.execute(in, m.window(frame))
}

// unwind pops the catch frames above floor up to the first try, and aborts the
// transaction that it passes.
func (m *machine) unwind(floor int) (try catchFrame, found bool) {
	for len(m.catches) > floor {
		if try = m.popCatch(); try.opener.op == opTry {
			return try, true
		}
		txn.Abort(m.task)
	}
	return try, false
}

func (m *machine) pushCatch(opener *instr, regs window) {
	m.catches = append(m.catches, catchFrame{opener, regs.index(m.stack)})
}

func (m *machine) popCatch() catchFrame {
	top := m.catches[len(m.catches)-1]
	m.catches = m.catches[:len(m.catches)-1]
	return top
}

// A block is the code that a [control] runs, in the frame of the function that holds it.
type block struct {
	m       *machine
	control *instr
	frame   int
}

// arg returns one of the control's registers. It is good until the block next runs.
func (b block) arg(i int) *value { return b.m.window(b.frame).at(b.control.b + offset(i)*valueSize) }

// run runs the code once and returns what it yields.
func (b block) run() value {
	result := b.m.run(b.control.moved(instrSize), b.frame)
	b.m.latest = position{b.control, b.m.window(b.frame)}
	return result
}
