package vm

import (
	"wo/frontend/typed"
	"wo/rt"
)

// A position is an instruction, and the registers that it runs on.
type position struct {
	in   *instr
	regs window
}

// caller returns the call that made p's frame. Its instruction is nil past the
// machine's own first call.
func (p position) caller() position {
	call := pointer[instr](*p.regs.at(0))
	if call == nil {
		return position{}
	}
	return position{call, p.regs.moved(-call.b)}
}

// site returns what a trap of the instruction is blamed on, and notes where the
// machine is, which a panic would lose.
func (m *machine) site(in *instr, regs window) rt.Site {
	m.latest = position{in, regs}
	if in.at != "" {
		return in.at
	}
	return m.latest.inheritedSite()
}

func (p position) inheritedSite() rt.Site {
	for p.in.at == "" {
		p = p.caller()
	}
	return p.in.at
}

// attend has the task look at its clock, at the instruction in.
func (m *machine) attend(in *instr, regs window) {
	m.task.Reached(m.site(in, regs))
	m.task.Attend(func() string {
		here := &rt.Trap{At: m.site(in, regs)}
		m.trace(here)
		return here.Trace()
	})
}

// trace adds the machine's calls to the stack of a trap that has just arisen.
func (m *machine) trace(trap *rt.Trap) {
	for p := m.latest; p.in != nil; p = p.caller() {
		isFrame := p != m.latest && (p.in.op == opInvoke || p.in.callee.isFrame())
		trap.Pass(isFrame, either(p.in.isShown, p.in.at, ""))
	}
}

func (f *function) isFrame() bool { return f.source.Kind != typed.Default }

// overflow returns the trap of a call that goes too deep, which arises in the callee.
func (m *machine) overflow(call *instr, regs window, callee *function) *rt.Trap {
	trap := rt.StackOverflow(m.site(call, regs))
	if callee.isFrame() {
		trap.At = siteOf(callee.source.Span, callee.source)
		trap.Pass(true, "")
	}
	return trap
}
