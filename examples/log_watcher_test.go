//go:build unix

package examples

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

// A folder is the working directory of a log-watcher.
type folder struct {
	t    *testing.T
	path string
}

func newFolder(t *testing.T, files map[string]string) folder {
	f := folder{t, t.TempDir()}
	for name, content := range files {
		f.add(name, content)
	}
	return f
}

func (f folder) file(name string) string { return filepath.Join(f.path, name) }

func (f folder) add(name, content string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.file(name)), 0o777))
	file, err := os.OpenFile(f.file(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	require.NoError(f.t, err)
	defer file.Close()
	_, err = file.WriteString(content)
	require.NoError(f.t, err)
}

// holdLock takes a lock as flock(1) would, until the test ends.
func (f folder) holdLock(name string) {
	if _, err := exec.LookPath("flock"); err != nil {
		f.t.Skip("log-watcher tests locks with the flock command")
	}
	file, err := os.Create(f.file(name))
	require.NoError(f.t, err)
	f.t.Cleanup(func() { file.Close() })
	require.NoError(f.t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
}

// zoneAt returns a TZ setting under which it is local time at now, so that a test
// need not wait for a whole minute. The file is a TZif with one offset.
func (f folder) zoneAt(local time.Time) string {
	zone := append([]byte("TZif"), make([]byte, 32)...)
	for _, n := range []int64{1, 4, local.Unix() - time.Now().Unix()} { // offsets, name bytes, the offset
		zone = binary.BigEndian.AppendUint32(zone, uint32(n))
	}
	f.add("zone", string(zone)+"\x00\x00TST\x00")
	return "TZ=" + f.file("zone")
}

func requireCleanStop(t *testing.T, p *batchtest.Process) {
	t.Helper()
	require.Equal(t, batch.Outcome{}, p.Stop(syscall.SIGTERM))
}

func TestLogWatcher(t *testing.T) {
	// The scenes mostly sleep, so all of them run at once whatever -parallel says.
	scenes := map[string]func(*testing.T, batchtest.Program){
		"alert and clear": alertsAndClears,
		"rotation":        followsRotation,
		"cron":            watchesCronJobs,
		"mcp":             servesMCP,
		"mcp locks":       listsRunningJobs,
		"mcp deadline":    dropsSilentClients,
		"bad usage":       refusesBadUsage,
	}
	var running sync.WaitGroup
	for name, scene := range scenes {
		for _, on := range []batch.BackEnd{batch.VM, batch.Go} {
			running.Go(func() {
				t.Run(name+"/"+string(on), func(t *testing.T) { scene(t, suite.Program("log-watcher", on)) })
			})
		}
	}
	running.Wait()
}

func alertsAndClears(t *testing.T, watcher batchtest.Program) {
	dir := newFolder(t, map[string]string{"app.log": "info started\n"})
	p := watcher.Start(t, dir.path, nil, "watch", "app.log", "2", "1")
	p.Expect("watching app.log (quiet 2s, poll 1s)")
	dir.add("app.log", "error disk full\n  at save()\ninfo but not yet a whole line")
	p.Expect("ALERT app.log: last entry is error, quiet for 2s")
	dir.add("app.log", "\n\x1b[2m12:00:01\x1b[0m - \x1b[1;33mwarn\x1b[0m disk nearly full\r\n")
	p.Expect("CLEAR app.log: new warn entries arrived")
	requireCleanStop(t, p)
}

func followsRotation(t *testing.T, watcher batchtest.Program) {
	const alert = "ALERT app.log: last entry is error, quiet for 1s"
	dir := newFolder(t, map[string]string{"app.log": strings.Repeat("info busy\n", 20000) + "error first\n"})
	p := watcher.Start(t, dir.path, nil, "watch", "app.log", "1", "1")
	p.Expect("watching app.log (quiet 1s, poll 1s)", alert)
	require.NoError(t, os.WriteFile(dir.file("app.log"), []byte("info truncated\n"), 0o666))
	p.Expect("CLEAR app.log: new info entries arrived")
	dir.add("next.log", "error in a longer file that replaces it\n")
	require.NoError(t, os.Rename(dir.file("next.log"), dir.file("app.log")))
	p.Expect(alert)
	requireCleanStop(t, p)
}

const crontab = `# nightly work
MAILTO = root
* * * * * root backup --all >> backup.log 2>&1
*/15 8-17 * mar-dec 0,sun root flock -w 5 free.lock sync >"sync job.log"
30 9 15 * mon root /usr/bin/flock -n held.lock -c 'report >> report.log'
30 9 1 * 7 root silent &>silent.log
31 9 * * * root later > later.log
@daily root rotate >> later.log
@reboot root start >> start.log
61 * * * * root never >> never.log
* * * * * root ping > /dev/null
* * * * *
`

func watchesCronJobs(t *testing.T, watcher batchtest.Program) {
	dir := newFolder(t, map[string]string{
		"cron.d/jobs":     crontab,
		"cron.d/jobs.old": "* * * * * root old >> old.log\n",
		"config.json":     `{"pollInterval":1,"quietPeriod":2,"rescanInterval":1,"detections":"found","services":["web.log"]}`,
		"web.log":         "info up\n",
		"silent.log":      "error from yesterday\n",
		"free.lock":       "",
	})
	dir.holdLock("held.lock")
	sundayThe15th := time.Date(2026, time.March, 15, 9, 29, 56, 0, time.UTC)
	p := watcher.Start(t, dir.path, []string{dir.zoneAt(sundayThe15th)}, "run", "cron.d", "config.json")
	p.Expect(
		"SCHEDULE backup.log: * * * * *",
		"SCHEDULE sync job.log: */15 8-17 * mar-dec 0,sun",
		"SCHEDULE report.log: 30 9 15 * mon",
		"SCHEDULE silent.log: 30 9 1 * 7",
		"SCHEDULE later.log: 31 9 * * *",
		"SCHEDULE later.log: @daily",
		"SKIP cron.d/jobs:9: @reboot has no fire time",
		"SKIP cron.d/jobs:10: bad minute `61`",
		"SKIP cron.d/jobs:11: not redirected to a .log file",
		"SKIP cron.d/jobs:12: expected a schedule, a user and a command",
		"watching web.log (quiet 2s, poll 1s)",
		"WATCH backup.log: activated",
		"WATCH sync job.log: activated",
		"SKIP-LOCKED report.log: held.lock is still held",
		"WATCH silent.log: activated",
	)
	dir.add("backup.log", "info copying\nerror disk full\n")
	dir.add("sync job.log", "error retrying\ninfo done\n")
	dir.add("web.log", "error down\n")
	dir.add("cron.d/more", "0 0 * * * root new >> new.log\n")
	want := []string{
		"SCHEDULE new.log: 0 0 * * *",
		"DONE backup.log: ERROR-final",
		"ALERT backup.log: last entry is error, quiet for 2s",
		"DONE sync job.log: ok",
		"DONE silent.log: missed (no output for 2s)",
		"ALERT web.log: last entry is error, quiet for 2s",
	}
	var got []string
	for range want {
		got = append(got, p.Line())
	}
	assert.ElementsMatch(t, want, got)
	requireCleanStop(t, p)

	found, err := os.ReadFile(dir.file("found"))
	require.NoError(t, err)
	assert.Regexp(t, `(?m)^{"ts":"[-\dT:]+Z","path":"backup.log","source":"cron","event":"ERROR-final","lastError":"error disk full"}$`, string(found))
	assert.Contains(t, string(found), `"path":"web.log","source":"service","event":"ALERT","lastError":"error down"}`)
}

func refusesBadUsage(t *testing.T, watcher batchtest.Program) {
	dir := newFolder(t, map[string]string{
		"broken.json":  `{"pollInterval":"2"}`,
		"zero.json":    `{"quietPeriod":0}`,
		"no-port.json": `{}`,
		"no-key.json":  `{"mcp":{"port":1}}`,
	})
	for command, complaint := range map[string]string{
		"":                   "usage:",
		"watch":              "usage:",
		"watch a.log 2s":     "not a positive number of seconds: 2s",
		"run missing":        "missing: No such file or directory",
		"run . missing":      "missing: No such file or directory",
		"run . broken.json":  "wrong type",
		"run . zero.json":    "must be positive",
		"mcp . no-port.json": "mcp.port",
		"mcp . no-key.json":  "LOG_WATCHER_API_KEY",
	} {
		got := watcher.Start(t, dir.path, []string{"LOG_WATCHER_API_KEY="}, strings.Fields(command)...).Finish()
		assert.Equal(t, 1, got.Status, command)
		assert.Contains(t, got.Stderr, complaint, command)
	}
}
