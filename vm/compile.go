package vm

import (
	"strings"

	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/rt"
)

// A reg is the number of a register in a frame.
type reg int32

// link is the register that every frame starts with.
const link reg = 0

// A label names a place in a function's code.
type label int32

// A compiler compiles one function. Registers are handed out as a stack, so
// that those of a finished expression or block are used again.
type compiler struct {
	*Program
	fn *typed.Func

	code   []instr
	labels []int // the position of each
	top    reg   // the first free register
	size   reg

	vars map[*typed.Var]reg
	// rows holds, for a range variable over a table, the register with its row.
	rows map[*typed.Var]reg
	// groups holds the current group of a query, by its members.
	groups map[*typed.Var]*group
	// unstable holds the variables that are assigned in the middle of an
	// expression, so that an operand cannot be left in their register.
	unstable map[*typed.Var]bool
	// appenders holds the register of the buffer behind each `s = s .. t` in a loop.
	appenders map[*typed.Concat]reg

	loop  loop
	tries int // how many are open
	// committing is the transaction that a return ends, in a transaction fn.
	committing *typed.Transaction
}

// A loop is where break and continue go.
type loop struct {
	next, end label
	tries     int // how many were open around it
}

func (p *Program) compile(f *function) {
	fn := f.source
	c := &compiler{
		Program: p, fn: fn,
		vars: map[*typed.Var]reg{}, rows: map[*typed.Var]reg{}, groups: map[*typed.Var]*group{},
		unstable: map[*typed.Var]bool{}, appenders: map[*typed.Concat]reg{},
	}
	c.reserve(1) // the link
	if fn.Self != nil {
		c.declare(fn.Self)
	}
	for _, param := range fn.Params {
		c.declare(param)
	}
	c.survey(fn.Body, false, false, map[*typed.Var]reg{})
	if f.recurses {
		c.poll()
	}
	c.effect(fn.Body)
	c.ret(nil)
	f.code, f.frameSize = c.finish(), offset(c.size)*valueSize
	if checksBounds {
		f.verify()
	}
}

// survey finds the unstable variables, and gives out the appenders.
func (c *compiler) survey(n typed.Node, inOperand, inLoop bool, buffers map[*typed.Var]reg) {
	switch n := n.(type) {
	case *typed.While, *typed.For:
		inLoop = true
	case *typed.Assign:
		local, ok := n.Target.(*typed.Local)
		if !ok {
			break
		}
		if inOperand {
			c.unstable[local.Var] = true
		}
		if grown := facts.Extension(n); grown != nil && inLoop {
			if _, known := buffers[local.Var]; !known {
				buffers[local.Var] = c.reserve(1)
				c.emitK(opConst, buffers[local.Var], 0, 0)
			}
			c.appenders[grown] = buffers[local.Var]
		}
	case typed.Expr:
		inOperand = inOperand || n.Type() != typed.Void
	}
	typed.EachChild(n, func(child typed.Node) { c.survey(child, inOperand, inLoop, buffers) })
}

// reserve returns the first of count new registers.
func (c *compiler) reserve(count int) reg {
	first := c.top
	c.top += reg(count)
	c.size = max(c.size, c.top)
	return first
}

// release frees the registers from top on. `defer c.release(c.top)` makes a scope.
func (c *compiler) release(top reg) { c.top = top }

func (c *compiler) declare(v *typed.Var) reg {
	c.vars[v] = c.reserve(1)
	return c.vars[v]
}

// emit adds an instruction. The result is good until the next is added.
func (c *compiler) emit(op opcode, a, b, third reg) *instr {
	c.code = append(c.code, instr{op: op, a: offset(a), b: offset(b), c: offset(third)})
	return &c.code[len(c.code)-1]
}

func (c *compiler) emitK(op opcode, a, b reg, k int64) { c.emit(op, a, b, 0).k = k }

func (c *compiler) jumpIf(op opcode, a, b reg, to label) *instr { return c.emit(op, a, b, reg(to)) }

func (c *compiler) jump(to label) { c.jumpIf(opJump, 0, 0, to) }

func (c *compiler) move(to, from reg) {
	if to != from {
		c.emit(opMove, to, from, 0)
	}
}

// native calls fn on count registers. name is for the disassembler.
func (c *compiler) native(dst reg, name string, fn native, first reg, count int, n typed.Node) {
	in := c.emit(opNative, dst, first, 0)
	in.k, in.detail = int64(count), c.blame(n)
	in.native, in.note = fn, name
}

// control hands the code that body compiles to fn. That code yields result.
func (c *compiler) control(name string, fn control, first, result reg, body func()) {
	end := c.newLabel()
	c.jumpIf(opControl, 0, first, end).detail = &detail{control: fn, note: name}
	body()
	c.emit(opYield, result, 0, 0)
	c.place(end)
}

// blame returns the detail for an instruction whose traps belong to n.
func (c *compiler) blame(n typed.Node) *detail {
	if c.fn.Kind == typed.Default {
		return &detail{}
	}
	return &detail{at: siteOf(n.Where().At, c.fn), isShown: facts.ShowsCalls(c.fn)}
}

func siteOf(at source.Span, fn *typed.Func) rt.Site {
	if at.File == nil {
		at = fn.Span
	}
	return rt.NewSite(at.File.Rel, int64(at.Line()), facts.Title(fn))
}

func (c *compiler) newLabel() label {
	c.labels = append(c.labels, 0)
	return label(len(c.labels) - 1)
}

func (c *compiler) place(l label) { c.labels[l] = len(c.code) }

// finish turns registers and labels into the offsets that the machine adds.
func (c *compiler) finish() []instr {
	for pc := range c.code {
		in := &c.code[pc]
		in.a *= valueSize
		in.b *= valueSize
		if strings.HasSuffix(opcodes[in.op].operands, "J") {
			in.c = offset(c.labels[in.c]-pc) * instrSize
		} else {
			in.c *= valueSize
		}
	}
	return c.code
}
