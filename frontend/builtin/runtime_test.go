package builtin

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goTypes spells each type as the runtime does, less the package name.
var goTypes = map[Type]string{
	Int: "int64", Float: "float64", Bool: "bool", Text: "string", Bytes: "string",
	OptInt: "Opt[int64]", OptText: "Opt[string]", OptBytes: "Opt[string]",
	OptFloat: "Opt[float64]", OptBool: "Opt[bool]",
	OptJSON: "Opt[string]", JSONList: "*List[string]", JSONMap: "*Map[string, string]",
	TextList: "*List[string]", TextMap: "*Map[string, string]",
	OptStat: "*Stat", TimeParts: "*TimeParts", OptProc: "*Proc", OptChild: "*Child", OptTermSize: "*TermSize",
	PasswordHash: "*PasswordHash", OptPasswordHash: "*PasswordHash", Mail: "*Mail", MailList: "*List[*Mail]",
	OptTextList: "*List[string]", TextLists: "*List[*List[string]]",
	CsvRecords: "*List[*CsvRecord]", FetchResponse: "*FetchResponse", OptURLParts: "*UrlParts",
	SignalActor: "*Actor", Callback: "Callback",
}

// The runtime is read, not imported, so that its files for every system are checked.
func TestRowsMatchTheRuntime(t *testing.T) {
	packages := map[string]map[string][]*ast.FuncType{}
	for _, f := range All() {
		if f.Op != Plain {
			continue
		}
		path, name := f.GoFunc()
		if packages[path] == nil {
			packages[path] = functionsIn(t, filepath.Join("..", "..", path))
		}
		var params, results []string
		if f.Has(Task) {
			params = append(params, "*Task")
		}
		for _, param := range f.Params {
			params = append(params, goTypes[param])
		}
		if f.Has(Traps) {
			params = append(params, "Site")
		}
		if f.Result != Void {
			results = append(results, goTypes[f.Result])
		}
		assert.NotEmpty(t, packages[path][name], "%s is missing", f.Go)
		for _, declared := range packages[path][name] {
			assert.Equal(t, params, spell(declared.Params), "parameters of %s", f.Go)
			assert.Equal(t, results, spell(declared.Results), "result of %s", f.Go)
		}
	}
}

func functionsIn(t *testing.T, dir string) map[string][]*ast.FuncType {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	functions := map[string][]*ast.FuncType{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil {
				functions[f.Name.Name] = append(functions[f.Name.Name], f.Type)
			}
		}
	}
	return functions
}

func spell(fields *ast.FieldList) (spelled []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			spelled = append(spelled, strings.ReplaceAll(types.ExprString(field.Type), "rt.", ""))
		}
	}
	return spelled
}
