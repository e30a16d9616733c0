package emit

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

// Names spells the program's declarations in Go. Local variables wait for [ir.Settle].
type Names struct {
	globals ir.Namer
	files   ir.Namer
	private bool // no global may be exported

	// Go matches methods to interfaces by name, so those are spelled once for
	// the whole program, and fields give way to them.
	methods   ir.Namer
	methodFor map[string]string

	Of         map[typed.Decl]string
	qualifiers map[string]string // of Go packages, by path
	variants   map[*typed.Variant]variantNames
	// Bridges lists the methods that exist only to satisfy an interface.
	Bridges map[*typed.Class][]Bridge
	// Only names the one object of each function that captures nothing.
	Only map[*typed.Class]string
}

// A Bridge gives a class the method sig, by way of target.
type Bridge struct {
	Sig    *typed.Signature
	Target *typed.Func
}

func newNames(prog *typed.Program, private bool) *Names {
	n := &Names{
		private:    private,
		methods:    ir.Namer{Members: true},
		methodFor:  map[string]string{},
		Of:         map[typed.Decl]string{},
		Only:       map[*typed.Class]string{},
		Bridges:    map[*typed.Class][]Bridge{},
		variants:   map[*typed.Variant]variantNames{},
		qualifiers: map[string]string{"cmp": "cmp", "math": "math", "slices": "slices"},
	}
	n.globals.Reserve("main", "init", SchemaVar.Name, ir.CallTable.Name)
	n.globals.Reserve("rt", "db", "txn", "query", "json", "gocall", "ops", "cmp", "math", "slices")
	for _, fn := range builtin.All() {
		pkg, _ := fn.GoFunc()
		n.globals.Reserve(path.Base(pkg))
	}
	if prog.Main != nil {
		n.Of[prog.Main] = n.globals.Take("run")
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
	for _, file := range prog.Files {
		for _, d := range file.Decls {
			if union, ok := d.(*typed.Union); ok && !union.Bare {
				n.declareVariants(union)
			}
		}
	}
	return n
}

func (n *Names) declare(d typed.Decl) {
	switch d := d.(type) {
	case *typed.Func:
		if d.Kind == typed.Default {
			n.global(d, "default"+Pascal(d.Name))
		} else if d.Kind == typed.Migration {
			n.global(d, "migrate"+Pascal(d.Name))
		} else if n.Of[d] == "" {
			n.global(d, Camel(d.Name)+ofTypes(d.TypeArgs))
		}
	case *typed.Union:
		n.global(d, identifier(d.Name)+ofTypes(d.TypeArgs))
		for _, variant := range d.Variants {
			n.global(variant, identifier(variant.Name)+ofTypes(d.TypeArgs))
			n.nameFields(variant.Fields, headField)
		}
	case *typed.Class:
		stem := identifier(d.Name) + ofTypes(d.TypeArgs)
		if d.Closure {
			stem = closureName(d)
		}
		if n.global(d, stem); facts.IsStateless(d) {
			n.Only[d] = n.globals.Take("the" + Exported(n.Of[d]))
		}
		for _, c := range d.Consts {
			n.global(c, Camel(stem)+Pascal(lowered(c.Name)))
		}
		for _, fn := range d.Methods {
			if fn.Self == nil {
				n.global(fn, Camel(stem)+Pascal(fn.Name)+ofTypes(fn.TypeArgs))
			} else {
				n.Of[fn] = n.method(fn.Name + ofTypes(fn.TypeArgs))
			}
		}
		for _, field := range d.Fields {
			if field.Default != nil {
				n.global(field.Default, "default"+Pascal(stem)+Pascal(field.Name))
			}
			if field.Fill != nil {
				n.Of[field.Fill] = n.methods.Take("fill" + Pascal(stem) + Pascal(field.Name))
			}
			for _, check := range field.Checks {
				n.global(check.Cond, "check"+Pascal(d.Name)+Pascal(field.Name))
			}
		}
	default:
		n.global(d, identifier(d.Declared().Name))
	}
}

// global names d, after its module too if the plain name is gone.
func (n *Names) global(d typed.Decl, wish string) {
	if n.private {
		wish = Camel(lowered(wish))
	}
	if file := d.Declared().File; !n.globals.Free(wish) && file != nil && file.Module != "" {
		wish = Camel(path.Base(file.Module)) + Pascal(lowered(wish))
	}
	n.Of[d] = n.globals.Take(wish)
}

// Qualifier returns what the Go package at importPath, which calls itself name, is imported as.
func (n *Names) Qualifier(importPath, name string) string {
	if n.qualifiers[importPath] == "" {
		if name = Camel(name); !n.globals.Free(name) || name == "err" { // which jennifer would rename
			name = "go" + name
		}
		n.qualifiers[importPath] = n.globals.Take(name)
	}
	return n.qualifiers[importPath]
}

func (n *Names) method(name string) string {
	if n.methodFor[name] == "" {
		n.methodFor[name] = n.methods.Take(Camel(name))
	}
	return n.methodFor[name]
}

// declareInterface gives a signature that some class meets only through an
// adapter a name of its own, because that class has the plain one already.
func (n *Names) declareInterface(iface *typed.Interface) {
	if iface.Function {
		n.global(iface, functionTypeName(iface))
	} else if n.Of[iface] == "" {
		n.global(iface, "callback")
	}
	for i, sig := range iface.Methods {
		adapted := slices.ContainsFunc(iface.Impls, func(impl *typed.Impl) bool {
			return impl.Methods[i].Kind == typed.Adapter && !slices.Contains(impl.Class.Methods, impl.Methods[i])
		})
		if !adapted {
			n.Of[sig] = n.method(sig.Name)
			continue
		}
		n.Of[sig] = n.methods.Take(Camel(sig.Name) + "As" + Exported(n.Of[iface]))
		for _, impl := range iface.Impls {
			target := impl.Methods[i]
			if n.Of[target] == "" {
				n.Of[target] = n.Of[sig]
			}
			n.Bridges[impl.Class] = append(n.Bridges[impl.Class], Bridge{sig, target})
		}
	}
}

func (n *Names) declareFields(class *typed.Class) {
	switch {
	case class.Canonical() != class:
		if class.Name == "" {
			n.Of[class] = n.Of[class.Shape]
		}
		for i, field := range class.Fields {
			n.Of[field] = n.Of[class.Shape.Fields[i]]
		}
	case class.Library:
		n.Of[class] = class.Name
		for _, field := range class.Fields {
			n.Of[field] = Exported(field.Name)
		}
	default:
		var methods []string
		for _, fn := range class.Methods {
			methods = append(methods, n.Of[fn])
		}
		for _, b := range n.Bridges[class] {
			methods = append(methods, n.Of[b.Sig])
		}
		n.nameFields(class.Fields, methods...)
		if class.Name == "" {
			n.global(class, Camel(class.Fields[0].Name)+"Record")
		}
	}
}

func (n *Names) nameFields(fields []*typed.Field, methods ...string) {
	members := ir.Namer{Members: true}
	members.Reserve(methods...)
	for _, field := range fields {
		n.Of[field] = members.Take(Camel(field.Name))
	}
}

var notFileName = regexp.MustCompile(`[^a-z0-9]+`)

// File names the Go file for a source file. It has no underscore, since Go reads
// meaning into _test, _linux and a leading one.
func (n *Names) File(file *typed.File) string {
	name := strings.TrimSuffix(path.Base(file.Source.Rel), ".wo")
	name = strings.Trim(notFileName.ReplaceAllString(strings.ToLower(file.Module+"/"+name), "-"), "-")
	n.files.Members = true
	// The prefix keeps a file named like a keyword from getting a number.
	return strings.TrimPrefix(n.files.Take("-"+cmp.Or(name, "source")), "-") + ".wo.go"
}

// Label spells t as part of a function's name.
func (n *Names) Label(t typed.Type) string {
	switch t := t.(type) {
	case *typed.Optional:
		return "Optional" + n.Label(t.Elem)
	case *typed.List:
		return n.Label(t.Elem) + "List"
	case *typed.Map:
		return n.Label(t.Key) + "To" + n.Label(t.Value)
	case *typed.Row:
		return n.Label(t.Class)
	case *typed.Actor:
		return "Actor"
	case typed.Decl:
		return Exported(n.Of[t])
	}
	return Pascal(t.String())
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

// lowered turns MAX_AGE into max_age, so that it can be part of a longer name. It
// leaves alone a name that has small letters.
func lowered(name string) string {
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	return name
}

// Pascal turns max_age and max-age into MaxAge.
func Pascal(name string) string {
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

// Camel turns max_age into maxAge, and always gives an identifier.
func Camel(name string) string {
	joined := Pascal(name)
	switch {
	case joined == "" || joined[0] <= '9':
		return "v" + joined
	case joined == strings.ToUpper(joined):
		return strings.ToLower(joined)
	}
	return strings.ToLower(joined[:1]) + joined[1:]
}

// Exported makes the first letter of name a capital.
func Exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
