package traits_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"wo/frontend"
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/project"
	"wo/frontend/traits"
	"wo/frontend/typed"
)

// server is as much of a framework as the analysis needs. It ends each program.
const server = `
@table class Note { n: Int, text: Text = "" }
typedef Req = { path: Text = "", ctx: map<Text, Text> = {} }
typedef Resp = { headers: map<Text, Text> = {} }
interface Handler { fn handle(req: Req) -> Resp }
interface After { fn after(req: Req, r: Resp) }
fn serve(h: Handler) -> Int { return httpd.traits(h) }
fn finish(a: After) -> Int { return httpd.traits(a) }
fn answer(h: Handler, a: After, req: Req) { a.after(req, h.handle(req)) }
`

// kit imports the Go packages that programs may use.
type kit struct{}

func (kit) Import(importPath string) (*types.Package, error) {
	text := "package kit; type Box struct{ N int }; func (*Box) Bump(); func New() *Box; var Default *Box; func Run(func())"
	if importPath == "sort" {
		text = "package sort; func Slice(x any, less func(i, j int) bool)"
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "kit.go", text, 0)
	if err != nil {
		return nil, err
	}
	return new(types.Config).Check(importPath, fset, []*ast.File{file}, nil)
}

// eachProgram checks each file of an archive as a program, and hands it on with its lines.
func eachProgram(t *testing.T, name string, test func(t *testing.T, loaded *frontend.Result, lines []string)) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "main.wo")
			require.NoError(t, os.WriteFile(path, []byte("use httpd; "+string(file.Data)+server), 0o666))
			loaded, err := frontend.Load(path, project.Options{
				LoadGo: func(*project.Project, []string) (types.Importer, error) { return kit{}, nil },
			})
			require.NoError(t, err)
			for _, d := range loaded.Diagnostics {
				require.True(t, d.Code.IsWarning(), "line %d: %s", d.Span.Line(), d.Message)
			}
			test(t, loaded, strings.Split(string(file.Data), "\n"))
		})
	}
}

// marked returns what follows `-- is: ` on each line that has it, by number.
func marked(lines []string) map[int]string {
	marks := map[int]string{}
	for i, line := range lines {
		if _, mark, ok := strings.Cut(line, "-- is: "); ok {
			marks[i+1] = mark
		}
	}
	return marks
}

// Each call of serve or finish says what its argument must be.
func TestClassification(t *testing.T) {
	names := map[builtin.StepTraits]string{
		0: "plain", builtin.WritesTables: "writer", builtin.Stateful: "stateful", builtin.Reroutes: "rerouter",
		builtin.WritesTables | builtin.Stateful: "stateful writer",
	}
	eachProgram(t, "handlers.txtar", func(t *testing.T, loaded *frontend.Result, lines []string) {
		a, found := traits.Analyze(loaded.Program, facts.Analyze(loaded.Program)), map[int]string{}
		typed.Inspect(loaded.Program.Main.Body, func(n typed.Node) bool {
			if call, ok := n.(*typed.Call); ok && (call.Func.Name == "serve" || call.Func.Name == "finish") {
				found[call.Span.Line()] = names[a.OfValue(call.Args[0]).Traits&^builtin.UsesTables]
			}
			return true
		})
		assert.Equal(t, marked(lines), found)
	})
}
