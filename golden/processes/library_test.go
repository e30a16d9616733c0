//go:build unix

package processes

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/builtin"
	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

const library = "testdata/library"

func TestStandardModules(t *testing.T) {
	suite.OnBoth(t, "library", func(t *testing.T, library batchtest.Program) {
		dir := t.TempDir()
		batchtest.WriteCertificate(t, dir)
		env := []string{"GREETING=hi", "WO_CA_BUNDLE=cert.pem", "WO_EPHEMERAL=1"}
		outcome := library.Start(t, dir, env, batchtest.FreePort(t)).Finish()
		outcome.Stderr = regexp.MustCompile(`time=\S+ `).ReplaceAllString(outcome.Stderr, "")
		logged := "level=INFO msg=paid order=7\nlevel=WARN msg=late why=\"a b\"\nlevel=ERROR msg=lost\n"
		assert.Equal(t, batch.Outcome{Stderr: logged, Stdout: `hello|world|11|b,f
false true Is a directory
hi true false
1970-01-02T00:00:01Z {"year":1970,"month":1,"day":2,"hour":0,"minute":0,"second":1,"dow":5} true
{"name":"é","size":2.0}
true 1 1 2.5 true x true
<b>1</b>
[3.0,-2.0,-1.0,3.0,4.0]
[1.0,0.0,0.0,1.0,1024.0]
onetwo
19 true 594fd1615a341c77829e83ed988f137e1ba96231
true false {"exp":9999999999}
Hello false
timer waited true
signal 10
nobody yet true
127.0.0.1 silent true
ping true pong
[] Bad file descriptor
SECRET tls: not a TLS connection
unix true through the copy
{"code":3,"out":"out\n","err":"err\n"}
process stdout cap 2 bytes exceeded
got it, running true
-1 9
{"cols":80,"rows":24}
{"cols":100,"rows":30} true 2
got it
echoed 0
1x1 2x2
`}, outcome)
	})
}

func TestLibraryCallsEveryMember(t *testing.T) {
	names, err := filepath.Glob(library + "/*.wo")
	require.NoError(t, err)
	var sources []byte
	for _, name := range names {
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		sources = append(sources, source...)
	}
	for _, member := range builtin.All() {
		// httpd and jobd belong to the framework, whose tests call them.
		if member.Module != "" && !member.IsEscaper() && member.Module != "httpd" && member.Module != "jobd" {
			assert.True(t, strings.Contains(string(sources), member.String()+"("), "%s is not called", member)
		}
	}
}
