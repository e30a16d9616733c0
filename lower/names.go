package lower

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// names spells the program's declarations in Go. Local variables wait for [ir.Settle].
type names struct {
	globals ir.Namer
	files   ir.Namer
	private bool // no global may be exported

	// Go matches methods to interfaces by name, so those are spelled once for
	// the whole program, and fields give way to them.
	methods   ir.Namer
	methodFor map[string]string

	of         map[typed.Decl]string
	qualifiers map[string]string // of Go packages, by path
	// bridges lists the methods that exist only to satisfy an interface.
	bridges map[*typed.Class][]bridge
	// only names the one object of each function that captures nothing.
	only map[*typed.Class]string
}

// A bridge gives a class the method sig, by way of target.
type bridge struct {
	sig    *typed.Signature
	target *typed.Func
}

func newNames(prog *typed.Program, private bool) *names {
	n := &names{
		private:    private,
		methods:    ir.Namer{Members: true},
		methodFor:  map[string]string{},
		of:         map[typed.Decl]string{},
		only:       map[*typed.Class]string{},
		bridges:    map[*typed.Class][]bridge{},
		qualifiers: map[string]string{"cmp": "cmp", "math": "math", "slices": "slices"},
	}
	n.globals.Reserve("main", "init", schemaVar.Name, ir.CallTable.Name)
	n.globals.Reserve(importNames...)
	for _, fn := range builtin.All() {
		pkg, _ := fn.GoFunc()
		n.globals.Reserve(path.Base(pkg))
	}
	if prog.Main != nil {
		n.of[prog.Main] = n.globals.Take("run")
	}
	for _, file := range prog.Files {
		for _, d := range file.Decls {
			n.declare(d)
		}
	}
	for _, iface := range prog.Interfaces {
		n.declareInterface(iface)
	}
	for _, class := range prog.Classes {
		n.declareFields(class)
	}
	return n
}

func (n *names) declare(d typed.Decl) {
	switch d := d.(type) {
	case *typed.Func:
		if d.Kind == typed.Default {
			n.global(d, "default"+pascal(d.Name))
		} else if d.Kind == typed.Migration {
			n.global(d, "migrate"+pascal(d.Name))
		} else if n.of[d] == "" {
			n.global(d, camel(d.Name)+ofTypes(d.TypeArgs))
		}
	case *typed.Union:
		n.global(d, identifier(d.Name)+ofTypes(d.TypeArgs))
		for _, variant := range d.Variants {
			n.global(variant, identifier(variant.Name)+ofTypes(d.TypeArgs))
			n.nameFields(variant.Fields, n.marker(d))
		}
	case *typed.Class:
		stem := identifier(d.Name) + ofTypes(d.TypeArgs)
		if d.Closure {
			stem = closureName(d)
		}
		if n.global(d, stem); facts.IsStateless(d) {
			n.only[d] = n.globals.Take("the" + exported(n.of[d]))
		}
		for _, c := range d.Consts {
			n.global(c, camel(stem)+exported(identifier(c.Name)))
		}
		for _, fn := range d.Methods {
			if fn.Self == nil {
				n.global(fn, camel(stem)+pascal(fn.Name)+ofTypes(fn.TypeArgs))
			} else {
				n.of[fn] = n.method(fn.Name + ofTypes(fn.TypeArgs))
			}
		}
		for _, field := range d.Fields {
			if field.Default != nil {
				n.global(field.Default, "default"+pascal(stem)+pascal(field.Name))
			}
			if field.Fill != nil {
				n.of[field.Fill] = n.methods.Take("fill" + pascal(stem) + pascal(field.Name))
			}
			for _, check := range field.Checks {
				n.global(check.Cond, "check"+pascal(d.Name)+pascal(field.Name))
			}
		}
	default:
		n.global(d, identifier(d.Declared().Name))
	}
}

// global names d, after its module too if the plain name is gone.
func (n *names) global(d typed.Decl, wish string) {
	if n.private {
		wish = camel(wish)
	}
	if file := d.Declared().File; !n.globals.Free(wish) && file != nil && file.Module != "" {
		wish = camel(path.Base(file.Module)) + exported(wish)
	}
	n.of[d] = n.globals.Take(wish)
}

// qualifier returns what the Go package at importPath, which calls itself name, is imported as.
func (n *names) qualifier(importPath, name string) string {
	if n.qualifiers[importPath] == "" {
		if name = camel(name); !n.globals.Free(name) || name == "err" { // which jennifer would rename
			name = "go" + name
		}
		n.qualifiers[importPath] = n.globals.Take(name)
	}
	return n.qualifiers[importPath]
}

func (n *names) method(name string) string {
	if n.methodFor[name] == "" {
		n.methodFor[name] = n.methods.Take(camel(name))
	}
	return n.methodFor[name]
}

// marker is the method that makes a struct a variant of u.
func (n *names) marker(u *typed.Union) string { return "is" + exported(n.of[u]) }

// declareInterface gives a signature that some class meets only through an
// adapter a name of its own, because that class has the plain one already.
func (n *names) declareInterface(iface *typed.Interface) {
	if iface.Function {
		n.global(iface, functionTypeName(iface))
	} else if n.of[iface] == "" {
		n.global(iface, "callback")
	}
	for i, sig := range iface.Methods {
		adapted := slices.ContainsFunc(iface.Impls, func(impl *typed.Impl) bool {
			return impl.Methods[i].Kind == typed.Adapter && !slices.Contains(impl.Class.Methods, impl.Methods[i])
		})
		if !adapted {
			n.of[sig] = n.method(sig.Name)
			continue
		}
		n.of[sig] = n.methods.Take(camel(sig.Name) + "As" + exported(n.of[iface]))
		for _, impl := range iface.Impls {
			target := impl.Methods[i]
			if n.of[target] == "" {
				n.of[target] = n.of[sig]
			}
			n.bridges[impl.Class] = append(n.bridges[impl.Class], bridge{sig, target})
		}
	}
}

func (n *names) declareFields(class *typed.Class) {
	switch {
	case class.Canonical() != class:
		if class.Name == "" {
			n.of[class] = n.of[class.Shape]
		}
		for i, field := range class.Fields {
			n.of[field] = n.of[class.Shape.Fields[i]]
		}
	case class.Library:
		n.of[class] = class.Name
		for _, field := range class.Fields {
			n.of[field] = exported(field.Name)
		}
	default:
		var methods []string
		for _, fn := range class.Methods {
			methods = append(methods, n.of[fn])
		}
		for _, b := range n.bridges[class] {
			methods = append(methods, n.of[b.sig])
		}
		n.nameFields(class.Fields, methods...)
		if class.Name == "" {
			n.global(class, camel(class.Fields[0].Name)+"Record")
		}
	}
}

func (n *names) nameFields(fields []*typed.Field, methods ...string) {
	members := ir.Namer{Members: true}
	members.Reserve(methods...)
	for _, field := range fields {
		n.of[field] = members.Take(camel(field.Name))
	}
}

var notFileName = regexp.MustCompile(`[^a-z0-9]+`)

// file names the Go file for a source file. It has no underscore, since Go reads
// meaning into _test, _linux and a leading one.
func (n *names) file(file *typed.File) string {
	name := strings.TrimSuffix(path.Base(file.Source.Rel), ".wo")
	name = strings.Trim(notFileName.ReplaceAllString(strings.ToLower(file.Module+"/"+name), "-"), "-")
	n.files.Members = true
	// The prefix keeps a file named like a keyword from getting a number.
	return strings.TrimPrefix(n.files.Take("-"+cmp.Or(name, "source")), "-") + ".wo.go"
}

// label spells t as part of a function's name.
func (n *names) label(t typed.Type) string {
	switch t := t.(type) {
	case *typed.Optional:
		return "Optional" + n.label(t.Elem)
	case *typed.List:
		return n.label(t.Elem) + "List"
	case *typed.Map:
		return n.label(t.Key) + "To" + n.label(t.Value)
	case *typed.Row:
		return n.label(t.Class)
	case *typed.Actor:
		return "Actor"
	case typed.Decl:
		return exported(n.of[t])
	}
	return pascal(t.String())
}

// typeKey is the same for two types only if they are spelled alike, which
// decides their defaults and their JSON.
func typeKey(t typed.Type) string {
	switch t := t.(type) {
	case *typed.Optional:
		return "?" + typeKey(t.Elem)
	case *typed.List:
		return "[" + typeKey(t.Elem)
	case *typed.Map:
		return "{" + typeKey(t.Key) + " " + typeKey(t.Value)
	case *typed.Row:
		return fmt.Sprintf("%t%p", t.Ref, t.Class)
	case *typed.Actor:
		return "actor"
	case typed.Basic:
		return t.String()
	case *typed.Opaque:
		return fmt.Sprintf("%p", t.Go)
	}
	return fmt.Sprintf("%p", t)
}

// identifier keeps a name's spelling as far as Go allows.
func identifier(name string) string { return strings.ReplaceAll(name, "-", "_") }

// pascal turns max_age and max-age into MaxAge.
func pascal(name string) string {
	var joined []byte
	startsWord := true
	for _, c := range []byte(name) {
		isLower := 'a' <= c && c <= 'z'
		if !isLower && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			startsWord = true
			continue
		}
		if startsWord && isLower {
			c -= 'a' - 'A'
		}
		joined, startsWord = append(joined, c), false
	}
	return string(joined)
}

// camel turns max_age into maxAge, and always gives an identifier.
func camel(name string) string {
	joined := pascal(name)
	switch {
	case joined == "" || joined[0] <= '9':
		return "v" + joined
	case joined == strings.ToUpper(joined):
		return strings.ToLower(joined)
	}
	return strings.ToLower(joined[:1]) + joined[1:]
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
