//go:build full && linux

package cluster

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
	"wo/rt/db/postgres/pgtest"
)

var suite batchtest.Suite

// A bug is planted in the source of the journal, where it lies still unless $BUG names it.
type bug struct{ name, file, old, new, more string }

var bugs = []bug{{
	name: "no fence", file: "write.go", old: "with(appendPart,", new: "with(plantedAppend(),",
	more: `func plantedAppend() string {
		if os.Getenv("BUG") == "no fence" {
			return strings.Replace(appendPart, "case when position is not distinct from $1 then $2 end", "case when $3 = 0 then greatest($2, first + 1) else first end", 1)
		}
		return appendPart
	}`,
}, {
	name: "old answers", file: "follow.go", old: "return j.follow(after, j.askForPage, each)",
	new: `if os.Getenv("BUG") == "old answers" && time.Since(answered) < 20*time.Millisecond {
		return nil
	}
	answered = time.Now()
	return j.follow(after, j.askForPage, each)`,
	more: "var answered time.Time\nvar _ = strings.Cut",
}}

// plant writes an overlay for the go command, and returns its path.
func plant(dir string) (string, error) {
	replace := map[string]string{}
	for _, b := range bugs {
		path, _ := filepath.Abs("../../rt/db/postgres/" + b.file)
		source, err := os.ReadFile(path)
		if err != nil || strings.Count(string(source), b.old) != 1 {
			return "", fmt.Errorf("the bug %q has no place in %s: %v", b.name, path, err)
		}
		text := strings.Replace(string(source), b.old, b.new, 1) + b.more
		for _, imported := range []string{`"os"`, `"strings"`, `"time"`} {
			if !strings.Contains(text, "\t"+imported) {
				text = strings.Replace(text, "import (", "import (\n"+imported, 1)
			}
		}
		replace[path] = filepath.Join(dir, b.file)
		if err := os.WriteFile(replace[path], []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replace})
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o666)
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "wo-bugs")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	overlay, err := plant(dir)
	if err != nil {
		log.Panic(err)
	}
	os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -overlay="+overlay)
	suite.Main(m, "testdata/bank", "testdata/first", "testdata/added", "testdata/migrated")
}

func startPostgres(t *testing.T) *pgtest.Server {
	pgtest.Require(t)
	server, err := pgtest.Start()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Remove()) })
	return server
}

func sql(t *testing.T, server *pgtest.Server, commands ...string) string {
	output, err := server.SQL(commands...)
	require.NoError(t, err)
	return output
}
