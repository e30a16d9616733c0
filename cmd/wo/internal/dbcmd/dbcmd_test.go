package dbcmd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/disk"
)

const fixtures = "../../../../rt/db/testdata"

// workspace makes the working directory one that holds a copy of the sample
// store, as "data", and returns its export.
func workspace(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(filepath.Join(fixtures, "v1"))))
	t.Chdir(dir)
	return mustRun(t, "", "export data")
}

func run(stdin, args string) (string, error) {
	var stdout strings.Builder
	cmd := New()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&stdout)
	cmd.SetArgs(strings.Fields(args))
	err := cmd.Execute()
	return stdout.String(), err
}

func mustRun(t *testing.T, stdin, args string) string {
	t.Helper()
	stdout, err := run(stdin, args)
	require.NoError(t, err)
	return stdout
}

func TestInfoAndCheck(t *testing.T) {
	workspace(t)
	info := mustRun(t, "", "info data")
	for _, want := range []string{"format version 1", "log-00000002", "table teams: 2 rows, 13 bytes, last id 3", "title  Text @unique", "?ref teams"} {
		assert.Contains(t, info, want)
	}
	assert.Equal(t, "ok: 4 rows in 2 tables\n", mustRun(t, "", "check data"))
}

func TestCopiesAreEqualStores(t *testing.T) {
	version1, err := os.ReadFile(filepath.Join(fixtures, "v1.jsonl"))
	require.NoError(t, err)
	exported := workspace(t)
	_, rows, _ := strings.Cut(string(version1), "\n")
	assert.True(t, strings.HasSuffix(exported, "\n"+rows))
	mustRun(t, string(version1), "import older")
	assert.Equal(t, "imported 4 rows\n", mustRun(t, exported, "import whole"))
	mustRun(t, "\uFEFF"+strings.ReplaceAll(exported, "\n", "\r\n\r\n"), "import resaved")
	mustRun(t, mustRun(t, "", "export data teams"), "import piecewise")
	mustRun(t, mustRun(t, "", "export data players"), "import piecewise")
	assert.Equal(t, "copied 4 rows in 2 tables to backup\n", mustRun(t, "", "backup data backup"))
	assert.Contains(t, mustRun(t, "", "salvage data salvaged"), "no damage found")
	for _, dir := range []string{"data", "older", "whole", "resaved", "piecewise", "backup", "salvaged"} {
		assert.Equal(t, exported, mustRun(t, "", "export "+dir), dir)
	}
}

func TestDeepValuesSurviveAnExport(t *testing.T) {
	t.Chdir(t.TempDir())
	const depth = 10_000
	exported := `{"wo_store":1,"schema":{"tables":[{"name":"t","columns":[{"name":"n","type":"N"}]}],` +
		`"types":[{"name":"N","cases":[{"fields":[{"name":"kids","type":"multi N"}]}]}]},"last_ids":{"t":1}}` + "\n" +
		`{"table":"t","id":1,"row":{"n":` + strings.Repeat(`{"kids":[`, depth) + strings.Repeat("]}", depth) + "}}\n"
	mustRun(t, exported, "import data")
	_, row, _ := strings.Cut(exported, "\n")
	assert.True(t, strings.HasSuffix(mustRun(t, "", "export data"), row))
}

func TestImportAndCheckSayWhatTheyCannotVouchFor(t *testing.T) {
	t.Chdir(t.TempDir())
	const (
		exported = `{"wo_store":2,"rows":1,"schema":{"tables":[{"name":"t","checked":true,"columns":[{"name":"up","type":"Int","ref":"t"}]}]}}` + "\n" +
			`{"table":"t","id":7,"row":{"up":0}}` + "\n"
		caveats = "\nt.up is a required ref, and holds 0 in 1 row: 7\nt has a @check, which only its program can run, and does at each start\n"
	)
	assert.Equal(t, "imported 1 row"+caveats, mustRun(t, exported, "import data"))
	assert.Equal(t, "ok: 1 row in 1 table"+caveats, mustRun(t, "", "check data"))
}

func TestAnImportIsAllOrNothing(t *testing.T) {
	exported := workspace(t)
	const good = `{"table":"teams","id":8,"row":{"title":"new"}}` + "\n"
	player := func(fields string) string {
		return `{"table":"players","id":9,"row":{"score":0,"rating":0,"active":true,"avatar":{"base64":""},"extra":"",` + fields + `}}`
	}
	for bad, want := range map[string]string{
		`{"table":"teams","id":9,"row":{"title":"red"}}`:           "teams.title of row 9 must be unique",
		`{"table":"teams","id":1,"row":{"title":"x"}}`:             "two rows with id 1",
		`{"table":"teams","id":9,"row":{"title":7}}`:               "line 2: teams.title: expected a value of type Text",
		`{"table":"teams","id":9,"row":{}}`:                        "teams.title: expected",
		`{"table":"teams","id":9,"row":{"title":"x","titel":"y"}}`: "teams.titel: there is no such field",
		`{"table":"teams","id":9,"row":{"title":"x","title":"y"}}`: "repeats a key",
		`{"table":"teams","id":0,"row":{"title":"x"}}`:             "a positive number",
		`{"table":"clubs","id":9,"row":{}}`:                        `no table "clubs"`,
		`{"table":"teams","id":9,"row":{"title":"x"`:               "not valid JSON",
		`{"table"}`:                  "not valid JSON",
		"{\"table\":\"\xff\"}":       "not UTF-8",
		`[1]`:                        "expected one JSON object",
		strings.Repeat("[", 200_000): "nests more than",
		player(`"role":"Keeper","badges":[],"team":3`):          "refers to row 3 of teams, which does not exist",
		player(`"role":"Coach","badges":[]`):                    `no variant "Coach"`,
		player(`"role":"Keeper","badges":[["k"]]`):              "expected [key, value]",
		`{"wo_store":1,"schema":{"tables":[{"name":"teams"}]}}`: "teams differs from what the store has",
		`{"wo_store":3}`: "a header of version 2",
		`{"table":"players","id":9,"row":{"score":0,"rating":0,"active":true,"avatar":"AAE="}}`: "avatar: expected Bytes as",
		`{"wo_store":1,"schema":{"tables":[{"name":"t","columns":[{"name":"c","type":"X"}]}]}}`: `unknown type "X"`,
	} {
		_, err := run(good+bad, "import data")
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, exported, mustRun(t, "", "export data"))

	_, err := run(exported+"nonsense", "import fresh")
	assert.ErrorContains(t, err, "line 6")
	assert.NoDirExists(t, "fresh")
}

func TestAnExportCutAnywhereIsRefused(t *testing.T) {
	exported := workspace(t)
	for end := range len(exported) - 1 {
		if exported[end] != '\n' && end%50 > 0 {
			continue
		}
		_, err := run(exported[:end], "import fresh")
		assert.Error(t, err)
		assert.NoDirExists(t, "fresh")
	}
	teams := mustRun(t, "", "export data teams")
	_, err := run(teams[:strings.Index(teams, "\n")+1]+mustRun(t, "", "export data players"), "import fresh")
	assert.ErrorContains(t, err, "it has 0 of its 2 rows")
}

func TestCompactLeavesNoOldValue(t *testing.T) {
	exported := workspace(t)
	stored := func() (all string) {
		paths, _ := filepath.Glob("data/*")
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			all += string(data)
		}
		return all
	}
	require.Contains(t, stored(), "\x04blue")
	assert.Contains(t, mustRun(t, "", "compact data"), "compacted data from ")
	assert.NotContains(t, stored(), "\x04blue")
	assert.Equal(t, exported, mustRun(t, "", "export data"))
	assert.Regexp(t, `^format version 2\nstore [0-9a-f]{24}, at commit \d+ of 2`, mustRun(t, "", "info data"))
}

func TestDamageIsNamedAndSalvaged(t *testing.T) {
	workspace(t)
	const log = "data/log-00000002"
	data, err := os.ReadFile(log)
	require.NoError(t, err)
	data[20] ^= 1
	require.NoError(t, os.WriteFile(log, data, 0o600))

	_, err = run("", "check data")
	assert.ErrorContains(t, err, "log-00000002, offset 0")
	verdict, ok := errors.AsType[damaged](err)
	assert.True(t, ok && verdict.ExitCode() == 1)
	stdout, err := run("", "export data")
	assert.Error(t, err)
	assert.Empty(t, stdout)
	_, err = run("", "backup data backup")
	assert.Error(t, err)
	assert.NoDirExists(t, "backup")

	assert.Contains(t, mustRun(t, "", "salvage data rescued"), "left behind: ")
	assert.Contains(t, mustRun(t, "", "export rescued teams"), `"title":"blue"}`)
	after, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Equal(t, data, after)
}

func TestDrop(t *testing.T) {
	workspace(t)
	_, err := run("", "drop data teams")
	assert.ErrorContains(t, err, "players.team refers to teams")
	assert.Equal(t, "dropped players.badges (2 rows)\n", mustRun(t, "", "drop data players.badges"))
	exported := mustRun(t, "", "export data")
	assert.NotContains(t, exported, "adge")
	assert.Contains(t, exported, `"role":"Striker"}`)
	mustRun(t, "", "drop data players")
	assert.Equal(t, "ok: 2 rows in 1 table\n", mustRun(t, "", "check data"))
	assert.Contains(t, mustRun(t, "", "info data"), "last id 3")
}

func TestMisuse(t *testing.T) {
	exported := workspace(t)
	running := disk.NewDir(nil, "data")
	require.NoError(t, running.Lock())
	for args, want := range map[string]string{
		"":                  "expected a command",
		"frobnicate":        "unknown command",
		"backup data":       "usage: db backup DIR DEST",
		"check absent":      "no such file or directory",
		"check .":           "holds no store",
		"export data clubs": `no table "clubs"`,
		"import fresh":      "the input is empty",
		"import data":       "another process has it open",
		"compact data":      "another process has it open",
		"drop data players": "another process has it open",
	} {
		_, err := run("", args)
		assert.ErrorContains(t, err, want, args)
		assert.NotErrorAs(t, err, new(damaged), args)
	}
	require.NoError(t, running.Close())
	_, err := run("", "backup data data")
	assert.ErrorContains(t, err, "already holds a store")
	_, err = run("", "drop data teams.name")
	assert.ErrorContains(t, err, `no column "name"`)
	assert.Equal(t, exported, mustRun(t, "", "export data"))
}

func TestProgressIsErasedBeforeOutput(t *testing.T) {
	var screen strings.Builder
	assert.Nil(t, newMeter(&screen, &screen, "check"), "progress is only for terminals")
	m := &meter{terminal: &screen, out: &screen, shared: true, verb: "check", due: time.Now().Add(-time.Second)}
	m.advance(3 << 20)
	_, err := m.Write([]byte("ok\n"))
	require.NoError(t, err)
	assert.Equal(t, "\r\x1b[Kcheck: read 3.0 MiB\r\x1b[Kok\n", screen.String())
}
