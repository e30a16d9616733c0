package check

// A console's entries are checked after the project and in order, so that none can
// change the meaning of what came before it. Their declarations are those of further
// files, and their statements go on in one scope. They are code of the root module
// that needs neither `use` nor `pub` to reach the rest of the project.

import (
	"path"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/project"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (c *checker) checkEntries() {
	if len(c.project.Entries) == 0 {
		return
	}
	c.checkInstances()
	c.completeInstances() // the order of an interface's classes is part of a table's schema
	c.lendNames()
	b, scope := c.newBody(nil, nil), map[string]*variable{}
	for _, entry := range c.project.Entries {
		c.checkFurther(entry.Brings...)
		c.makeWayFor(entry.Syntax.Decls)
		f := c.declareEntry(entry, b.file)
		b.file, c.scope, scope = f, scope, c.scope
		c.prog.Entries = append(c.prog.Entries, b.entry(entry))
		c.scope, scope = scope, c.scope
	}
}

// lendNames lets entries name what the root module can, and any other function
// whose name could mean nothing else.
func (c *checker) lendNames() {
	for key, constant := range c.consts {
		if key.reach == inModule && key.where == "" {
			key.where = project.EntryModule
			c.consts[key] = constant
		}
	}
	for name, all := range c.funcsByName {
		found := slices.DeleteFunc(slices.Clone(all), func(fn *typed.Func) bool { return fn.File.Dependency != "" })
		if len(found) == 0 {
			found = slices.DeleteFunc(slices.Clone(all), func(fn *typed.Func) bool { return !fn.Pub || isInternal(fn.File) })
		}
		_, isAggregate := aggregateCalled(name)
		if fn := c.moduleFuncs[moduleName{"", name}]; fn != nil {
			c.moduleFuncs[moduleName{project.EntryModule, name}] = fn
		} else if len(found) == 1 && !isAggregate && builtin.Lookup("", name) == nil && len(c.variants[name]) == 0 {
			c.moduleFuncs[moduleName{project.EntryModule, name}] = found[0]
		}
	}
}

func isInternal(f *typed.File) bool {
	return f.Dependency != "" && slices.Contains(strings.Split(f.Module, "/")[1:], "internal")
}

func (f *file) inConsole() bool { return f.Module == project.EntryModule }

func (f *file) seesPrivate(fn *typed.Func) bool { return f.inConsole() && fn.File.Dependency == "" }

// modulesCalled returns what a qualifier means in an entry that has no `use` for it.
func (c *checker) modulesCalled(qualifier string) (found []*imported) {
	for _, f := range c.files {
		module := project.Import{Module: f.Module}
		if path.Base(f.Module) == qualifier && !isInternal(f.File) && !slices.ContainsFunc(found, func(imp *imported) bool { return imp.Import == module }) {
			found = append(found, &imported{Import: module, qualifier: qualifier})
		}
	}
	isHidden := slices.ContainsFunc(found, func(imp *imported) bool { return imp.Module == qualifier })
	if builtin.IsModule(qualifier) && !isHidden {
		found = append(found, &imported{Import: project.Import{Module: qualifier, Standard: true}, qualifier: qualifier})
	}
	return found
}

// makeWayFor lets an entry declare a function again, or a type of an earlier entry.
// The code so far keeps the one that it has.
func (c *checker) makeWayFor(decls []syntax.Decl) {
	forgetType := func(name string) {
		c.types[name] = slices.DeleteFunc(c.types[name], func(decl typed.Decl) bool {
			if decl.Declared().File.Module != project.EntryModule {
				return false
			}
			if union, ok := decl.(*typed.Union); ok {
				for _, v := range union.Variants {
					c.variants[v.Name] = slices.DeleteFunc(c.variants[v.Name], func(other *typed.Variant) bool { return other == v })
				}
			}
			return true
		})
	}
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *syntax.Func:
			delete(c.moduleFuncs, moduleName{project.EntryModule, decl.Name.Name})
		case *syntax.Class:
			forgetType(decl.Name.Name)
		case *syntax.Union:
			forgetType(decl.Name.Name)
		case *syntax.Interface:
			forgetType(decl.Name.Name)
		}
	}
}

// declareEntry checks the declarations of an entry, which also has the imports of the one before.
func (c *checker) declareEntry(entry *project.Entry, before *file) (f *file) {
	c.checkMore(len(entry.Syntax.Decls) > 0, func() {
		c.declareFile(c.project, entry.File)
		f = c.files[len(c.files)-1]
		if f.partial = true; before == nil { // a later entry may need any import
			return
		}
		for _, earlier := range before.imports {
			if !slices.ContainsFunc(f.imports, func(imp *imported) bool { return imp.Import == earlier.Import && imp.qualifier == earlier.qualifier }) {
				f.imports = append(f.imports, earlier)
			}
		}
	})
	return f
}

func (c *checker) checkFurther(files ...*project.File) {
	c.checkMore(len(files) > 0, func() {
		for _, f := range files {
			c.declareFile(c.project, f)
		}
	})
}

// checkMore takes the files that declare enters through the passes that the rest have had.
func (c *checker) checkMore(hasDecls bool, declare func()) {
	if !hasDecls {
		declare()
		return
	}
	files, classes, funcs := len(c.files), c.classes, c.funcs
	c.classes, c.funcs, c.unions, c.interfaces, c.backlinks, c.constants, c.bodies = nil, nil, nil, nil, nil, nil, nil
	declare()
	for _, f := range c.files[files:] {
		c.checkGoQualifiers(f)
	}
	c.resolveDeclarations()
	c.checkTables()
	c.classes = append(classes, c.classes...)
	c.checkBodies()
	c.funcs = append(funcs, c.funcs...)
}

// entry checks the statements of an entry, in the scope that the earlier ones have left.
func (b *body) entry(entry *project.Entry) *typed.ConsoleEntry {
	fn := &typed.Func{Named: typed.Named{Name: "entry", Span: entry.Body.Span(), File: b.file.File}, Result: typed.Void, Body: newBlock(entry.Body)}
	out, mark := &typed.ConsoleEntry{Func: fn}, b.openScope()
	b.home, b.fn, b.isEntry = fn, fn, true
	check := func() bool {
		stmts := entry.Body.Stmts
		if last := shownIn(stmts); last == nil || entry.Quiet {
			b.stmts(fn.Body, stmts)
		} else {
			b.stmts(fn.Body, stmts[:len(stmts)-1])
			out.Value = b.show(fn.Body, last)
		}
		return false
	}
	if entry.Failed {
		b.branch(check)
		b.closeScope(mark)
	} else {
		check()
	}
	for _, v := range b.inScope[mark:] {
		out.Declared = append(out.Declared, v.Var)
	}
	fn.Params = b.usedFromBefore(fn.Body, mark)
	b.prog.Funcs = append(b.prog.Funcs, fn)
	b.finish(fn)
	return out
}

// shownIn returns the expression that the last statement is, or nil.
func shownIn(stmts []syntax.Stmt) syntax.Expr {
	if len(stmts) == 0 {
		return nil
	}
	switch last := stmts[len(stmts)-1].(type) {
	case *syntax.ExprStmt:
		return last.X
	case *syntax.If:
		if last.Else != nil {
			return &syntax.IfExpr{At: last.At, If: last}
		}
	}
	return nil
}

// show appends e to out, and returns the variable that gets its value, if it has one.
func (b *body) show(out *typed.Block, e syntax.Expr) *typed.Var {
	x := b.expr(b.everyRow(e), dest{use: shown})
	if x.Type() == typed.Void {
		out.Stmts = append(out.Stmts, dropValue(x))
		return nil
	}
	let := temporary(x)
	out.Stmts = append(out.Stmts, let)
	return let.Var
}

// usedFromBefore lists the variables that code uses, of those that were in scope at mark.
func (b *body) usedFromBefore(code *typed.Block, mark int) (used []*typed.Var) {
	typed.Inspect(code, func(n typed.Node) bool {
		if local, ok := n.(*typed.Local); ok && !slices.Contains(used, local.Var) {
			v := b.scope[local.Var.Name]
			for v != nil && slices.Contains(b.inScope[mark:], v) {
				v = v.shadows
			}
			if v != nil && v.Var == local.Var {
				used = append(used, local.Var)
			}
		}
		return true
	})
	return used
}
