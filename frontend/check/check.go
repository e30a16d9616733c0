// Package check resolves names and types, and turns the syntax trees of a
// project into a [typed.Program].
//
// It works in passes, because declarations may refer forward: first every name,
// then the types of fields and signatures, then the bodies of functions, and
// last the instances of generics and the classes behind each interface.
//
// Types flow both ways in a body. An expression is checked against its
// destination, from which nil, empty containers and the arms of a switch take
// their type, and is then converted to it. What has an error gets the type
// [typed.Invalid], which fits everywhere, so that one mistake is reported once.
package check

import (
	"go/types"
	"iter"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A checker holds what is known about the whole program.
type checker struct {
	project *project.Project
	prog    *typed.Program
	diags   *diag.List
	notes   *Notes // nil unless an editor asks
	files   []*file

	names
	implementations
	instances
	htmlHistory

	// Declarations that wait for a later pass, in source order.
	classes     []pending[*syntax.Class, *typed.Class]
	unions      []pending[*syntax.Union, *typed.Union]
	interfaces  []pending[*syntax.Interface, *typed.Interface]
	funcs       []pending[*syntax.Func, *typed.Func]
	backlinks   []pendingBacklink
	constants   []*typed.Const
	unevaluated map[*typed.Const]*pendingConst
	bodies      []pendingBody // those that no `fn` declares

	shapes        map[string]*typed.Class     // by shapeKey
	nameless      map[string]*typed.Class     // by shapeKey
	functionTypes map[string]*typed.Interface // by functionKey
	fileOf        map[*source.File]*typed.File
	matched       map[*syntax.Call]bool    // the calls whose named arguments found parameters
	replies       []func()                 // each checks a `call` again, once all receivers are known
	receivers     map[string][]*typed.Func // by the typeKey of a message: the first receive, and those with another result
	callbacks     map[*builtin.Func]*typed.Interface

	unjudged map[*typed.Func]pending[*syntax.Func, *typed.Func] // those that neverReturns has yet to be asked about
	failing  map[*typed.Func]bool                               // and its answers

	goFuncs       map[goCallee]*typed.GoFunc
	goNumbers     map[goNumberHolder]*types.Named
	goConversions map[typed.Expr]*typed.GoMapping // of each x in a `pkg.Name(x)`

	// These are empty between functions, and reused by each.
	scope     map[string]*variable
	optionals map[typed.Expr]optionalUse
}

// pending pairs a declaration with its source.
type pending[S, T any] struct {
	file   *file
	syntax S
	typed  T
}

// A pendingBody is a function whose code waits until all declarations are resolved.
type pendingBody struct {
	file  *file
	fn    *typed.Func
	check func(*body)
}

func (c *checker) checkLater(f *file, fn *typed.Func, check func(*body)) {
	switch c.markAbstract(f, fn); {
	case f.requestAt.File == nil:
		c.bodies = append(c.bodies, pendingBody{f, fn, check})
	case !f.abstract:
		c.needed = append(c.needed, pendingBody{f, fn, check})
	}
}

// Program checks a project. The result is complete even if diags has errors.
func Program(proj *project.Project, diags *diag.List) *typed.Program { return run(proj, diags, nil) }

func run(proj *project.Project, diags *diag.List, notes *Notes) *typed.Program {
	c := &checker{
		project:         proj,
		notes:           notes,
		prog:            &typed.Program{Name: proj.Name, HasManifest: proj.Manifest != nil},
		diags:           diags,
		names:           newNames(),
		implementations: newImplementations(),
		callbacks:       map[*builtin.Func]*typed.Interface{},
		instances:       newInstances(),
		shapes:          map[string]*typed.Class{},
		nameless:        map[string]*typed.Class{},
		matched:         map[*syntax.Call]bool{},
		functionTypes:   map[string]*typed.Interface{},
		fileOf:          map[*source.File]*typed.File{},
		receivers:       map[string][]*typed.Func{},
		optionals:       map[typed.Expr]optionalUse{},
		goNumbers:       map[goNumberHolder]*types.Named{},
		goConversions:   map[typed.Expr]*typed.GoMapping{},
		unjudged:        map[*typed.Func]pending[*syntax.Func, *typed.Func]{},
		failing:         map[*typed.Func]bool{},
		goFuncs:         map[goCallee]*typed.GoFunc{},
		scope:           map[string]*variable{},
		unevaluated:     map[*typed.Const]*pendingConst{},
	}
	if proj.Manifest != nil {
		c.prog.Retired, c.prog.Postgres = proj.Manifest.Retired, proj.Manifest.Postgres
	}
	if notes != nil {
		notes.Bounds = c.bounds
	}
	c.declareLibrary()
	for _, f := range proj.Files {
		c.declareFile(proj, f)
	}
	for _, f := range c.files {
		c.checkGoQualifiers(f)
	}
	c.resolveDeclarations()
	c.checkTables()
	c.checkBodies()
	c.adoptLibraryDefaults()
	c.checkEntries()
	c.checkInstances()
	if c.prog.UsesGo() {
		c.confineGoValues()
	}
	c.completeInstances()
	for _, check := range c.replies {
		check()
	}
	c.offerHTMLResults()
	c.confineFunctions()
	c.dropAbstract()
	if c.prog.UsesGo() {
		c.findGoCallbacks()
	}
	for _, f := range c.files {
		c.reportUnusedImports(f)
	}
	return c.prog
}

// completeInstances finds the implementations, which may need more instances, whose
// bodies may need more of those.
func (c *checker) completeInstances() {
	for c.findImplementations(); len(c.needed) > 0; c.findImplementations() {
		c.checkInstances()
	}
}

func (c *checker) checkBodies() {
	for _, constant := range c.constants {
		c.evaluate(constant)
	}
	for _, fn := range c.funcs {
		c.prog.Funcs = append(c.prog.Funcs, fn.typed)
		c.unjudged[fn.typed] = fn
	}
	// The entry point goes first: its body decides its result type.
	c.findMain()
	for _, fn := range c.funcs {
		if fn.typed == c.prog.Main {
			c.checkMain(fn)
			c.finish(fn.typed)
		}
	}
	for _, fn := range c.funcs {
		if fn.typed != c.prog.Main {
			c.newBody(fn.file, fn.typed).function(fn.syntax.Body)
			c.finish(fn.typed)
		}
	}
	for _, pending := range c.bodies {
		c.checkBody(pending)
	}
}

func (c *checker) adoptLibraryDefaults() {
	for _, class := range c.prog.Classes {
		for _, field := range class.Fields {
			if class.Library && field.Default != nil {
				c.prog.Funcs = append(c.prog.Funcs, field.Default)
			}
		}
	}
}

func (c *checker) checkBody(pending pendingBody) {
	pending.check(c.newBody(pending.file, pending.fn))
	c.prog.Funcs = append(c.prog.Funcs, pending.fn)
	c.finish(pending.fn)
}

// finish does what waits for the final form of fn's body, since loops are
// checked more than once: it judges the unwraps, and adopts the closures.
func (c *checker) finish(fn *typed.Func) {
	queries := 0
	var visit func(typed.Node)
	visit = func(n typed.Node) {
		switch n := n.(type) {
		case *typed.Query:
			queries++
			defer func() { queries-- }()
		case *typed.Convert:
			if n.Kind == typed.Unwrap {
				c.judgeUnwrap(n, queries > 0)
			} else if object, ok := n.X.(*typed.New); ok && object.Class.Closure {
				c.adopt(object.Class, n.T.(*typed.Interface), c.abstract[fn])
				visit(object.Class.Methods[0].Body)
			}
		}
		typed.EachChild(n, visit)
	}
	visit(fn.Body)
	if len(c.optionals) > 0 {
		c.optionals = map[typed.Expr]optionalUse{}
	}
}

func (c *checker) findMain() {
	var elsewhere []*typed.Func
	for _, fn := range c.funcsByName["main"] {
		if fn.File.Dependency != "" {
			continue
		}
		if fn.File.Module == "" {
			c.prog.Main = fn
			return
		}
		elsewhere = append(elsewhere, fn)
	}
	if len(elsewhere) == 1 {
		c.prog.Main = elsewhere[0]
	}
}

func (c *checker) checkMain(main pending[*syntax.Func, *typed.Func]) {
	fn := main.typed
	okResult := fn.Result == typed.Void || fn.Result == typed.Int || fn.Result == typed.Invalid
	okParams := len(fn.Params) == 0 || len(fn.Params) == 1 && sameOrInvalid(fn.Params[0].Type, listOf(typed.Text))
	if !okResult || !okParams || c.abstract[fn] {
		c.diags.Report(diag.BadMain, main.syntax.Span(), "`main` takes nothing or one `multi Text`, and declares `-> Int` or no result")
	}
	b := c.newBody(main.file, fn)
	if b.function(main.syntax.Body); b.droppedResult {
		fn.Result = typed.Int
		again := c.newBody(main.file, fn)
		again.droppedResult = true
		again.function(main.syntax.Body)
	}
}

// bad reports an error and returns the expression that stands for it.
func (c *checker) bad(code diag.Code, span source.Span, format string, args ...any) *typed.Bad {
	c.diags.Report(code, span, format, args...)
	return invalid(span)
}

// suggest ends a message with the nearest spelling of name. It stops looking
// once there are more errors than anyone is shown, because each search is linear.
func (c *checker) suggest(name string, candidates ...iter.Seq[string]) string {
	if c.diags.Errors() > diag.MaxShown {
		return ""
	}
	return c.diags.Suggest(name, func(yield func(string) bool) {
		for _, seq := range candidates {
			seq(yield)
		}
	})
}
