// Package library lowers a program to a Go package for others to import. That is
// the same Go with nothing exported, and one more file: api.go has Open, and a
// method for each pub function of the root module.
package library

import (
	"fmt"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/lower"
	"wo/lower/emit"
	"wo/lower/ir"
	"wo/lower/schema"
	. "wo/lower/shorthand"
)

var host = Runtime("rt/host")

// Lower lowers a program to the package name. Neither the front end nor
// [Check] may have found errors in it.
func Lower(prog *typed.Program, name string) *ir.Program {
	u := emit.NewHostedUnit(prog, mountedCallbacks(prog))
	return lower.Package(u, name, &ir.File{Name: ir.APIFile, PackageDoc: packageDoc(prog, name), Decls: newAPI(u).declare()})
}

// entryPoints lists the functions that become methods.
func entryPoints(prog *typed.Program) (list []*typed.Func) {
	for _, fn := range prog.Funcs {
		if isEntryPoint(fn) && fn.TypeArgs == nil {
			list = append(list, fn)
		}
	}
	return list
}

func isEntryPoint(fn *typed.Func) bool {
	return fn.Pub && fn.Kind == typed.Declared && fn.Class == nil && fn.File.Module == ""
}

// packageDoc is the comment that opens the first of the root's files to have one.
func packageDoc(prog *typed.Program, name string) string {
	lead := "Package " + name + " "
	generic := lead + "is the wo program " + prog.Name + ". [Open] starts it."
	for _, file := range prog.Files {
		if doc := strings.TrimSpace(file.Doc); file.Module == "" && strings.HasPrefix(doc, lead) {
			return doc
		} else if file.Module == "" && doc != "" {
			return generic + "\n\n" + doc
		}
	}
	return generic
}

// api builds what a library exports.
type api struct {
	*emit.Unit
	public  ir.Namer
	service string // the type that Open returns

	typeNames map[typed.Decl]string
	types     []ir.Decl
}

func newAPI(u *emit.Unit) *api {
	a := &api{Unit: u, typeNames: map[typed.Decl]string{}}
	a.public.Reserve("Open", "ErrClosed", "Trap")
	a.service = a.public.Take("Service")
	return a
}

func (a *api) declare() []ir.Decl {
	methods := ir.Namer{Members: true}
	methods.Reserve("Close")
	self := a.receiver()
	decls := []ir.Decl{
		&ir.TypeDecl{
			Doc:  "A " + a.service + " is the opened program. Its methods are safe for concurrent use, and\nreport a failure as a [*Trap].",
			Name: a.service,
			Type: &ir.Struct{Fields: []ir.Member{{Name: "host", Type: Pointer(host("Host"))}}},
		},
		a.open(),
		&ir.Func{
			Doc:      "Close ends the waits of the calls under way, lets them and the actors finish, and\ncloses the store. Later calls return [ErrClosed].",
			Receiver: self, Name: "Close",
			Closure: &ir.Closure{Results: []ir.Type{GoError}, Body: []ir.Stmt{Returns(Method(Field(self, "host"), "Close"))}},
		},
	}
	for _, fn := range entryPoints(a.Prog) {
		decls = append(decls, a.method(fn, methods.Take(publicName(fn.Name))))
	}
	return append(append(decls, a.types...), a.errors()...)
}

func (a *api) receiver() *ir.Var { return Variable("s", Pointer(Global(a.service))) }

func (a *api) open() ir.Decl {
	dir, record := Variable("dir", GoString), Variable("e", Pointer(RT("Error")))
	d := &ir.Func{
		Doc:     "Open starts the program. It has no tables to store, so dir is not used.",
		Name:    "Open",
		Closure: &ir.Closure{Params: []*ir.Var{dir}, Results: []ir.Type{Pointer(Global(a.service)), GoError}},
	}
	var store ir.Expr = ir.Nil
	if a.Planner.NeedsStore() {
		d.Doc = "Open starts the program on the store in the directory dir, which it creates if\nthe parent exists. Services on different directories share nothing."
		opened, err := Variable("store", nil), Variable("err", nil)
		options := Composite(DB("Options"), append([]ir.Item{{Field: "Name", Value: Text(a.Prog.Name)}, {Field: "Concurrent", Value: GoTrue}}, schema.SharedOptions(a.Unit)...)...)
		d.Body = []ir.Stmt{Define(Method(emit.SchemaVar, "OpenDir", dir, options), opened, err), When(Binary(err, "!=", ir.Nil), Returns(ir.Nil, err))}
		store = opened
	}
	describe := &ir.Closure{Params: []*ir.Var{record}, Results: []ir.Type{GoError}, Body: []ir.Stmt{Returns(Convert(Pointer(Global("Trap")), record))}}
	service := Composite(Global(a.service), ir.Item{Field: "host", Value: Call(host("New"), store, ir.CallTable, describe)})
	d.Body = append(d.Body, Returns(AddressOf(service), ir.Nil))
	return d
}

// errors declares what methods fail with. Trap has the fields of the runtime's record.
func (a *api) errors() []ir.Decl {
	self := Variable("t", Pointer(Global("Trap")))
	sprintf := &ir.Global{Package: "fmt", Qualifier: a.Names.Qualifier("fmt", "fmt"), Name: "Sprintf"}
	message := Call(sprintf, Text("trap %d in %s at line %d: %s"), Field(self, "Code"), Field(self, "Method"), Field(self, "Line"), Field(self, "Msg"))
	return []ir.Decl{
		&ir.Values{Doc: "ErrClosed is the error of a call after Close.", Specs: []ir.Value{{Name: "ErrClosed", Value: host("ErrClosed")}}},
		&ir.TypeDecl{Doc: "A Trap is a failure that the program did not catch.", Name: "Trap", Type: &ir.Struct{Fields: []ir.Member{
			{Doc: "Code is the kind of failure: 8 for fail and assert, 10 for a unique key.", Name: "Code", Type: GoInt64},
			{Doc: "Line is that of the failing operation in its .wo file.", Name: "Line", Type: GoInt64},
			{Doc: "Method is the .wo function that holds it.", Name: "Method", Type: GoString},
			{Doc: "Msg says what went wrong.", Name: "Msg", Type: GoString},
			{Doc: "Field names the column at fault, if there is one.", Name: "Field", Type: GoString},
			{Doc: "File is the .wo file of Line.", Name: "File", Type: GoString},
			{Doc: "Stack has a line for the operation, and one for each call above it.", Name: "Stack", Type: GoString},
		}}},
		&ir.Func{Receiver: self, Name: "Error", Closure: &ir.Closure{Results: []ir.Type{GoString}, Body: []ir.Stmt{Returns(message)}}},
	}
}

// method declares the way into fn.
func (a *api) method(fn *typed.Func, name string) ir.Decl {
	d := &ir.Func{Doc: publicDoc(&fn.Named, name), Receiver: a.receiver(), Name: name, Closure: &ir.Closure{}}
	if d.Doc == "" {
		d.Doc = fmt.Sprintf("%s calls %s in %s.", name, fn.Name, fn.File.Source.Rel)
	}
	for _, param := range fn.Params {
		d.Params = append(d.Params, Variable(paramName(param.Name), a.plainType(param.Type)))
	}
	var result ir.Type
	entry, mode, at := host("Do"), host("Reads"), a.SiteIn(fn.Name, fn.Span)
	app := asWebApp(a.Prog, fn.Result)
	if app != nil {
		result = a.handlerType()
	} else if fn.Result != typed.Void {
		result = a.plainType(fn.Result)
	}
	if result != nil {
		entry, d.Results = host("Call"), []ir.Type{result}
	}
	if a.Traits().OfFunc(fn)&builtin.WritesTables != 0 {
		mode = host("Writes")
	}
	body := a.Entered(result, func(f *emit.Func) {
		cross := &crossing{api: a, Func: f, border: AddressOf(Composite(host("Border"), ir.Item{Field: "At", Value: at}))}
		args := make([]ir.Expr, len(fn.Params))
		for i, param := range fn.Params {
			args[i] = cross.inward(d.Params[i], param.Type)
		}
		switch run := f.Invoke(fn, args); {
		case result == nil:
			f.Emit(Do(run))
		case app != nil:
			f.Emit(Returns(mount(f, run, app, Field(d.Receiver, "host"), at)))
		default:
			f.Emit(Returns(cross.outward(run, fn.Result)))
		}
	})
	d.Results = append(d.Results, GoError)
	d.Body = []ir.Stmt{Returns(Call(entry, Field(d.Receiver, "host"), mode, at, body))}
	return d
}

// publicDoc is a declaration's comment, with its Go name if it starts with its own.
func publicDoc(d *typed.Named, name string) string {
	doc := strings.TrimSpace(d.Doc)
	for _, own := range []string{d.Name, "`" + d.Name + "`"} {
		if rest, ok := strings.CutPrefix(doc, own+" "); ok {
			return name + " " + rest
		}
	}
	return doc
}

// initialisms are the words that Go writes in capitals.
var initialisms = strings.Fields("API CPU CSS CSV DB DNS HTML HTTP HTTPS ID IP JSON SQL SSH TCP TLS TTL UDP UI URI URL UTF8 UUID XML")

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' })
}

// publicName turns user_id into UserID, and always gives an exported identifier.
func publicName(name string) string {
	var joined string
	for _, word := range words(name) {
		if upper := strings.ToUpper(word); slices.Contains(initialisms, upper) {
			word = upper
		}
		joined += emit.Pascal(word)
	}
	if joined == "" || joined[0] <= '9' {
		return "X" + joined
	}
	return joined
}

// paramName turns user_id into userID.
func paramName(name string) string {
	if parts := words(name); len(parts) > 1 {
		return emit.Camel(parts[0]) + publicName(strings.Join(parts[1:], "_"))
	}
	return emit.Camel(name)
}
