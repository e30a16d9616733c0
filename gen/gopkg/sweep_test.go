//go:build full

package gopkg

import (
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen"
	"wo/gen/outdir"
	"wo/lower"
)

// A sweep is a program with one line for each function of some Go packages.
type sweep struct {
	aliases map[string]string // by import path
	lines   []string
}

func (s *sweep) name(object types.Object) string {
	path := object.Pkg().Path()
	if s.aliases[path] == "" {
		s.aliases[path] = fmt.Sprint("p", len(s.aliases))
	}
	return s.aliases[path] + "." + object.Name()
}

// check puts the imports last, so that lines keep their numbers.
func (s *sweep) check(t *testing.T, tail string) *frontend.Result {
	text := strings.Join(s.lines, "\n") + "\n" + tail + "\n"
	for _, path := range slices.Sorted(maps.Keys(s.aliases)) {
		text += fmt.Sprintf("use go %q as %s\n", path, s.aliases[path])
	}
	file := filepath.Join(t.TempDir(), "sweep.wo")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
	result, err := frontend.Load(file, project.Options{LoadGo: new(Loader).Load})
	require.NoError(t, err)
	return result
}

func buildSweep(t *testing.T, checked *frontend.Result) (executable string) {
	for _, d := range checked.Diagnostics {
		require.True(t, d.Code.IsWarning(), "line %d: %s", d.Span.Line(), d.Message)
	}
	files, err := gen.Module(lower.Program(checked.Program), gen.Options{})
	require.NoError(t, err)
	executable = filepath.Join(t.TempDir(), "sweep")
	require.NoError(t, outdir.Build(t.Context(), files, executable))
	return executable
}

// exported lists the functions of the packages at paths, and the methods of their types.
func exported(t *testing.T, paths ...string) (list []*types.Func) {
	importer, err := new(Loader).Load(&project.Project{Name: "sweep"}, paths)
	require.NoError(t, err)
	for _, path := range paths {
		pkg, err := importer.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			switch member := pkg.Scope().Lookup(name); member := member.(type) {
			case *types.Func:
				list = append(list, member)
			case *types.TypeName:
				if named, ok := member.Type().(*types.Named); ok && member.Exported() {
					list = slices.AppendSeq(list, named.Methods())
				}
			}
		}
	}
	return slices.DeleteFunc(list, func(fn *types.Func) bool { return !fn.Exported() })
}

// spell writes the type that a user would give an argument for t. Where the
// language has none, any will do: the call must be refused.
func (s *sweep) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		switch {
		case t.Info()&types.IsFloat != 0:
			return "Float"
		case t.Kind() == types.Bool:
			return "Bool"
		case t.Kind() == types.String:
			return "Text"
		}
	case *types.Signature:
		return s.spellFunc(t)
	case *types.Pointer:
		return s.spell(t.Elem())
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return "Bytes"
		}
		return "multi " + s.spell(t.Elem())
	case *types.Map:
		return "map<" + s.spell(t.Key()) + ", " + s.spell(t.Elem()) + ">"
	case *types.Named:
		if t.Obj().Pkg() == nil {
			return "error"
		}
		return s.name(t.Obj())
	}
	return "Int"
}

// spellFunc knows only of the functions with at most one result and an error.
func (s *sweep) spellFunc(sig *types.Signature) string {
	var params []string
	for param := range sig.Params().Variables() {
		params = append(params, s.spell(param.Type()))
	}
	text := "fn(" + strings.Join(params, ", ") + ")"
	if sig.Results().Len() > 0 {
		text += " -> " + s.spell(sig.Results().At(0).Type())
	}
	return text
}

// operands returns the types of what a program passes to fn, with two for a variadic parameter.
func operands(fn *types.Func) (list []types.Type) {
	for param := range fn.Signature().Params().Variables() {
		list = append(list, param.Type())
	}
	if last := len(list) - 1; fn.Signature().Variadic() {
		elem := list[last].(*types.Slice).Elem()
		list = append(list[:last], elem, elem)
	}
	if len(list) > 0 && list[0].String() == "context.Context" {
		list = list[1:]
	}
	return list
}

// With -v this prints the table in docs/go.md.
func TestEveryFunctionCompilesOrIsRefused(t *testing.T) {
	t.Parallel()
	paths := []string{"strings", "strconv", "math", "time", "os", "regexp", "net/url", "net/http"}
	funcs, s := exported(t, paths...), &sweep{aliases: map[string]string{}}
	for i, fn := range funcs {
		var params, args []string
		for j, operand := range operands(fn) {
			params, args = append(params, fmt.Sprintf("a%d: %s", j, s.spell(operand))), append(args, fmt.Sprint("a", j))
		}
		callee := s.name(fn)
		if receiver := fn.Signature().Recv(); receiver != nil {
			params, callee = append(params, "on: "+s.spell(receiver.Type())), "on."+fn.Name()
		}
		s.lines = append(s.lines, fmt.Sprintf("fn f%d(%s) { let result = %s(%s) }", i, strings.Join(params, ", "), callee, strings.Join(args, ", ")))
	}

	refused := map[*types.Func]bool{}
	for _, d := range s.check(t, "").Diagnostics {
		if line := d.Span.Line() - 1; !d.Code.IsWarning() {
			require.Less(t, line, len(funcs), d.Message)
			if !strings.Contains(funcs[line].FullName(), "HandlerFunc") { // a function has no methods
				assert.Equal(t, diag.GoInterop, d.Code, "%v: %s", funcs[line], d.Message)
			}
			refused[funcs[line]], s.lines[line] = true, ""
		}
	}
	buildSweep(t, s.check(t, "fn main() {}"))

	for _, path := range append(paths, "all") {
		var total, usable [2]int // functions, methods
		for _, fn := range funcs {
			kind := 0
			if fn.Signature().Recv() != nil {
				kind = 1
			}
			if path == "all" || fn.Pkg().Path() == path {
				if total[kind]++; !refused[fn] {
					usable[kind]++
				}
			}
		}
		t.Logf("| `%s` | %d of %d | %d of %d |", path, usable[0], total[0], usable[1], total[1])
		assert.Greater(t, usable[0], total[0]/2, path)
	}
}

// Calls that go without a guard must never panic, which would end this program.
func TestNoArgumentsMakeAnUnguardedCallPanic(t *testing.T) {
	t.Parallel()
	awkward := map[string]string{
		"Int":         `[-9223372036854775807, -1, 0, 1, 70, 70000]`,
		"Float":       `[-1.0, 0.0, 1e300, 0.0 / 0.0]`,
		"Bool":        `[false, true]`,
		"Text":        `["", "[", "a é"]`,
		"Bytes":       `[bytes_of_text(""), bytes_of_text("a é")]`,
		"multi Int":   `[range(0, 0), [55296, 0]]`,
		"multi Text":  `[slice([""], 0, 0), ["", "a"]]`,
		"multi Bytes": `[[bytes_of_text("")]]`,
	}
	s, main := &sweep{aliases: map[string]string{}}, "fn main() {\n"
	for _, fn := range exported(t, "bytes", "math", "math/bits", "path", "strconv", "strings", "unicode", "unicode/utf16", "unicode/utf8") {
		var loops, args []string
		for i, operand := range operands(fn) {
			values := awkward[s.spell(operand)]
			if fn.Name() == "Jn" || fn.Name() == "Yn" { // these take time in proportion
				values = strings.Replace(values, "-9223372036854775807, ", "", 1)
			}
			loops, args = append(loops, fmt.Sprintf("for a%d in %s { ", i, values)), append(args, fmt.Sprint("a", i))
		}
		if fn.Signature().Recv() == nil {
			s.lines = append(s.lines, fmt.Sprintf("fn f%d() { %stry %s(%s) catch (e) {}%s }",
				len(s.lines), strings.Join(loops, ""), s.name(fn), strings.Join(args, ", "), strings.Repeat(" }", len(loops))))
		}
	}
	for i, line := range s.lines {
		if strings.Contains(line, "in  {") { // it takes an opaque value, and so has a guard
			s.lines[i] = ""
		}
	}
	for _, d := range s.check(t, "").Diagnostics {
		if d.Code == diag.GoInterop {
			s.lines[d.Span.Line()-1] = ""
		}
	}
	for i, line := range s.lines {
		if line != "" {
			main += fmt.Sprintf("f%d()\n", i)
		}
	}
	require.Greater(t, strings.Count(main, "\n"), 250)
	said, err := exec.Command(buildSweep(t, s.check(t, main+`print("done") }`))).CombinedOutput()
	assert.NoError(t, err)
	assert.Equal(t, "done\n", string(said))
}
