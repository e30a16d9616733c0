package plan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/project"
)

func TestTheDigestOfChecksChangesWithWhatTheyAsk(t *testing.T) {
	const source = `
const MOST = 9
@table class Box { n: Int @check(self.n >= 0 and self.m < MOST, "bad"), m: Int, k: Int }
`
	digest := func(edit ...string) int64 {
		path := filepath.Join(t.TempDir(), "main.wo")
		require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(edit...).Replace(source)), 0o666))
		loaded, err := frontend.Load(path, project.Options{})
		require.NoError(t, err)
		require.Empty(t, loaded.Diagnostics)
		p := plan.New(loaded.Program, facts.Analyze(loaded.Program))
		return p.Schema.Tables[0].ChecksDigest()
	}
	first := digest()
	for _, edit := range [][]string{{">= 0", "> 0"}, {">= 0", ">= 1"}, {"= 9", "= 8"}, {"< MOST", "<= MOST"}, {"self.m", "self.k"}, {" and ", " or "}} {
		assert.NotEqual(t, first, digest(edit...), edit)
	}
	assert.Equal(t, first, digest("k: Int", "k: Text", " and ", "  and  ", `"bad"`, `"wrong"`))
}
