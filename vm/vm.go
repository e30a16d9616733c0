// Package vm is the reference implementation of the language: a bytecode
// compiler and a register interpreter. It needs no Go toolchain.
//
// It compiles the checked tree itself, and shares only query plans and the
// runtime with the Go back end, so a fault in lowering shows as a difference
// between the two.
//
// # The machine
//
// Each task runs on a machine of its own, which is a stack of registers. A call's
// frame overlaps the end of its caller's, where the arguments have been put:
//
//	caller | link | variables and temporaries | link | arguments |
//	callee                                    | link | parameters | variables ...
//
// The link holds the call to return to and the depth of recursion. Types are static, so
// values carry no tags and each opcode knows what its operands are. Only what
// loops spend their time on has an opcode. The rest is done by natives, which are
// Go functions that the compiler chooses by type.
//
// A try pushes a catch frame. A transaction pushes one too, with a flag:
// unwinding through that aborts the block and goes on searching.
package vm

import (
	"sync"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/traits"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/ops"
	"wo/rt/std/mail"
)

// Options say how to compile a program.
type Options struct {
	// Scan runs every query as plain loops, with no index and no short cut, so
	// that tests can check the planner against it.
	Scan bool
	// Go has the Go packages that the program uses. It is needed only to run it.
	Go GoSymbols

	rehearses bool // see ForRehearsal
}

// A Program is compiled code. It can be run many times, also at once.
type Program struct {
	source     *typed.Program
	facts      *facts.Facts
	traits     func() *traits.Analysis
	planner    *plan.Planner
	functions  map[*typed.Func]*function
	classes    classes
	dispatches map[*typed.Signature]*dispatch
	schema     *db.Schema
	tables     map[*typed.Class]*table
	goSymbols  GoSymbols
	rehearses  bool

	// In a [Session], every loop heeds a stop request, and the store may be open already.
	interruptible, isOpen bool
}

// A function is the code of a [typed.Func].
type function struct {
	source    *typed.Func
	code      []instr
	frameSize offset
	recurses  bool
}

// Compile compiles a program without errors.
func Compile(prog *typed.Program, opts Options) *Program {
	p := analyze(prog, opts)
	p.declareTables()
	p.compileFunctions()
	return p
}

// analyze returns a program whose functions have no code yet.
func analyze(prog *typed.Program, opts Options) *Program {
	p := &Program{
		source:     prog,
		facts:      facts.Analyze(prog),
		functions:  make(map[*typed.Func]*function, len(prog.Funcs)),
		classes:    numberClasses(prog),
		dispatches: map[*typed.Signature]*dispatch{},
		goSymbols:  opts.Go,
		rehearses:  opts.rehearses,
	}
	p.traits = sync.OnceValue(func() *traits.Analysis { return traits.Analyze(prog, p.facts) })
	p.planner = plan.New(prog, p.facts)
	p.planner.Scan = opts.Scan
	for _, fn := range prog.Funcs {
		if p.facts.Live(fn) {
			p.functions[fn] = &function{source: fn, recurses: p.facts.Recurses(fn)}
		}
	}
	return p
}

func (p *Program) compileFunctions() {
	for _, fn := range p.source.Funcs {
		if compiled := p.functions[fn]; compiled != nil {
			p.compile(compiled)
		}
	}
}

// Run runs the program, which must have an entry point, and returns its exit status.
func (p *Program) Run(args []string) int {
	main := p.source.Main
	program := rt.Program{
		End: siteOf(main.Body.At, main),
		Main: func(t *rt.Task, args *rt.List[string]) int64 {
			operands := []value{ofTextList(args)}
			return p.functions[main].call(t, 0, siteOf(main.Span, main), operands[:len(main.Params)]...).int()
		},
	}
	if p.planner.NeedsStore() {
		program.Open = func() (rt.Store, error) { return p.schema.Open(p.storeOptions()) }
	}
	if p.planner.IsService() {
		program.Ops = ops.Serve
	}
	return rt.Run(program, args)
}

// Test runs fn, a function of the program without parameters, in a process of
// its own whose tables are in memory, and hold only what the migrations put there.
// It returns the trap that ended it, if any.
func (p *Program) Test(fn *typed.Func) *rt.Trap {
	var store rt.Store
	if p.planner.NeedsStore() {
		options := p.storeOptions()
		options.InMemory = true
		var err error
		if store, err = p.schema.Open(options); err != nil {
			return &rt.Trap{Code: rt.DB, Msg: err.Error(), At: siteOf(fn.Span, fn)}
		}
	}
	process := rt.NewProcess(store)
	t := process.NewTask()
	mail.Capture(t)
	defer t.Leave() // what Go still calls then finds the process ended
	defer process.Close()
	trap, _ := t.Guard(func() { p.functions[fn].call(t, 0, siteOf(fn.Span, fn)) })
	return trap
}
