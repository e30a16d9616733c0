package facts_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// goSources imports Go packages from their declarations.
type goSources map[string]string

func (sources goSources) Import(importPath string) (*types.Package, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", "package p; "+sources[importPath], 0)
	if err != nil {
		return nil, err
	}
	return (&types.Config{Importer: sources}).Check(importPath, fset, []*ast.File{file}, nil)
}

func TestClassesOfGoCalls(t *testing.T) {
	sources := goSources{
		"io":                         "type Writer interface{ Write() }",
		"os":                         "func Remove()",
		"time":                       "func Now(); func Sleep()",
		"hash":                       `import io "io"; type Hash interface{ io.Writer }`,
		"encoding/json":              `import io "io"; func Valid(); type Encoder struct{ w io.Writer }; func (*Encoder) Encode()`,
		"crypto/tls":                 "func Dial(); type Conn struct{}; func (*Conn) Read()",
		"net/http":                   "func Get(); func NewRequest(); type Client struct{}; func (*Client) Do(); type Header map[int]int; func (Header) Get()",
		"net/url":                    "func Parse()",
		"golang.org/x/crypto/bcrypt": "func Cost()",
		"golang.org/x/crypto/ssh":    "func Dial()",
	}
	for class, calls := range map[facts.GoClass]string{
		facts.GoComputes: "time:Now hash:Hash:Write encoding/json:Valid net/http:NewRequest net/http:Header:Get net/url:Parse golang.org/x/crypto/bcrypt:Cost",
		facts.GoWaits:    "time:Sleep crypto/tls:Dial crypto/tls:Conn:Read net/http:Get net/http:Client:Do golang.org/x/crypto/ssh:Dial",
		facts.GoActs:     "os:Remove io:Writer:Write encoding/json:Encoder:Encode",
	} {
		for call := range strings.FieldsSeq(calls) {
			parts := strings.Split(call, ":")
			pkg, err := sources.Import(parts[0])
			require.NoError(t, err)
			fn, object := &typed.GoFunc{}, pkg.Scope().Lookup(parts[1])
			if len(parts) > 2 {
				fn.Receiver = &typed.GoMapping{Go: object.Type()}
				object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, parts[2])
			}
			fn.Object = object.(*types.Func)
			assert.Equal(t, class, facts.ClassOfGo(fn), call)
		}
	}
}
