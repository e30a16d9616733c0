package vm

import (
	"errors"
	"fmt"
	"slices"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
)

// A Session runs the entries of a console. The project is checked and compiled anew
// as they come, and each of those programs takes over the values and the open store
// of the one before. That is sound because an entry changes no earlier type: all that
// must be kept alike are the descriptors of tables and the numbers of classes.
type Session struct {
	opts      Options
	project   *Program // before any entry; the store is opened with its tables
	numbers   map[classKey]int64
	tags      tagSet
	variables map[string]value
}

// NewSession starts on a program without errors or entries.
func NewSession(prog *typed.Program, opts Options) *Session {
	s := &Session{opts: opts, numbers: map[classKey]int64{}, variables: map[string]value{}}
	s.project = s.analyze(prog)
	s.project.declareTables()
	s.project.compileFunctions()
	return s
}

// Schema returns what to open the store with.
func (s *Session) Schema() (*db.Schema, db.Options) {
	return s.project.schema, s.project.storeOptions()
}

// Tables returns the classes of the tables, by their names in the store.
func (s *Session) Tables() map[string]*typed.Class {
	classes := map[string]*typed.Class{}
	for class, tb := range s.project.tables {
		if class.Table != nil {
			classes[tb.plan.Name] = class
		}
	}
	return classes
}

func (s *Session) analyze(prog *typed.Program) *Program {
	p := analyze(prog, s.opts)
	p.classes, p.interruptible = s.numberClasses(prog), true
	p.facts.Concurrent = true // other processes write to the tables
	return p
}

// A classKey is the same for a class in each check of its source.
type classKey struct {
	spelling string
	twin     int // how many earlier classes are spelled alike
}

func spell(class *typed.Class) string {
	if class.Shape != nil {
		return fmt.Sprint(typed.Parts(class))
	}
	spelling := fmt.Sprintf("%p:%d:%d %v %v", class.Span.File, class.Span.Start, class.Span.End, class, typed.Parts(class))
	if !class.Closure {
		return spelling
	}
	// The instances of a generic have their closures in one place.
	method := class.Methods[0]
	spelling += fmt.Sprint(mapSlice(method.Params, func(v *typed.Var) typed.Type { return v.Type }), method.Result)
	if within := method.Within; within != nil {
		spelling += fmt.Sprint(within.TypeArgs, within.Class)
	}
	return spelling
}

// numberClasses gives each class the number that it had in earlier programs. The
// tables come first, as only they need a place in the tags, which cannot grow.
func (s *Session) numberClasses(prog *typed.Program) classes {
	tables := slices.DeleteFunc(slices.Clone(prog.Classes), func(class *typed.Class) bool { return class.Table == nil })
	if s.tags == nil {
		s.tags = make(tagSet, len(tables))
	}
	c, twins := classes{numbers: map[*typed.Class]int64{}, tags: s.tags}, map[string]int{}
	for _, class := range slices.Concat(tables, numberClasses(prog).all) {
		if _, known := c.numbers[class]; known {
			continue
		}
		key := classKey{spelling: spell(class)}
		key.twin = twins[key.spelling]
		twins[key.spelling]++
		if _, known := s.numbers[key]; !known {
			s.numbers[key] = int64(len(s.numbers))
		}
		c.numbers[class] = s.numbers[key]
	}
	c.all = make([]*typed.Class, len(s.numbers))
	for class, number := range c.numbers {
		c.all[number] = class
	}
	return c
}

// ErrChangesSchema refuses entries that the open store has no room for.
var ErrChangesSchema = errors.New("this would add a table, a migration, or a class that a column could hold; a console has only those of the program")

// Compile compiles the last count entries of prog, which is the project with all
// the entries that later ones depend on.
func (s *Session) Compile(prog *typed.Program, count int) ([]*Entry, error) {
	earlier, latest := prog.Entries[:len(prog.Entries)-count], prog.Entries[len(prog.Entries)-count:]
	entries := mapSlice(latest, s.newEntry)
	p := s.analyze(prog)
	if err := p.adoptTables(s.project); err != nil {
		return nil, err
	}
	for _, done := range earlier {
		delete(p.functions, done.Func)
	}
	p.compileFunctions()
	for _, entry := range entries {
		entry.program = p
	}
	return entries, nil
}

// adoptTables is declareTables for a program that shares the store of an earlier one.
func (p *Program) adoptTables(earlier *Program) error {
	now, before := p.planner.Schema, earlier.planner.Schema
	sameCases := func(a, b *plan.Decl) bool { return len(a.Cases) == len(b.Cases) }
	if len(now.Tables) != len(before.Tables) || !slices.EqualFunc(now.Decls, before.Decls, sameCases) ||
		len(p.source.Migrations) != len(earlier.source.Migrations) {
		return ErrChangesSchema
	}
	p.tables, p.isOpen = map[*typed.Class]*table{}, true
	for i, planned := range now.Tables {
		tb := *earlier.tables[before.Tables[i].Class]
		indexes := map[*plan.Index]*index{}
		for j, x := range planned.Indexes {
			indexes[x] = tb.indexes[tb.plan.Indexes[j]]
		}
		tb.plan, tb.indexes = planned, indexes
		p.tables[planned.Class] = &tb
	}
	return nil
}

// An Entry is a compiled entry. It can run once those before it have.
type Entry struct {
	*typed.ConsoleEntry
	session *Session
	program *Program
	results []*typed.Var // the fields of the object that its function returns
}

// newEntry has the function of an entry return its variables, and last its value.
func (s *Session) newEntry(checked *typed.ConsoleEntry) *Entry {
	fn := checked.Func
	entry := &Entry{ConsoleEntry: checked, session: s, results: slices.Concat(fn.Params, checked.Declared)}
	if checked.Value != nil {
		entry.results = append(entry.results, checked.Value)
	}
	class := &typed.Class{Named: fn.Named}
	object := &typed.New{Info: typed.Info{Place: fn.Body.Place, T: class}, Class: class}
	for i, v := range entry.results {
		class.Fields = append(class.Fields, &typed.Field{Index: i, Type: v.Type})
		object.Inits = append(object.Inits, typed.Init{Field: class.Fields[i], Value: &typed.Local{Info: typed.Info{Place: object.Place, T: v.Type}, Var: v}})
	}
	fn.Result, fn.Body.Stmts = class, append(fn.Body.Stmts, &typed.Return{Place: object.Place, Value: object})
	return entry
}

// Writes reports whether the entry can write to a table.
func (e *Entry) Writes() bool { return e.program.facts.OfCallee(e.Func).Has(facts.WritesTables) }

// Site is what to blame for a trap at the end of the entry.
func (e *Entry) Site() rt.Site { return siteOf(e.Func.Span, e.Func) }

// Run runs the entry, and returns its value, which is nil if it has none. Later
// entries see what it has done to variables only if keep is called. A stop request
// cuts it off, in any loop.
func (e *Entry) Run(t *rt.Task) (result *Value, keep func()) {
	variables := e.session.variables
	args := mapSlice(e.Func.Params, func(v *typed.Var) value { return variables[v.Name] })
	values := e.program.functions[e.Func].call(t, 0, e.Site(), args...).fields(len(e.results))
	if e.Value != nil {
		result = &Value{e.Value.Type, values[len(values)-1], e.program}
	}
	return result, func() {
		for i, v := range e.results {
			if v != e.Value {
				variables[v.Name] = values[i]
			}
		}
	}
}

// heedStop is the native that the loops of an interruptible program call.
func heedStop(t *rt.Task, _ []value, _ rt.Site) value {
	if t.Process.StopRequested() {
		panic(rt.ErrCutOff)
	}
	return value{}
}
