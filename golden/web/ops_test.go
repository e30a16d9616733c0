package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

// A watched server has WO_OPS set.
type watched struct {
	*batchtest.Server
	t   *testing.T
	ops string
}

func watch(t *testing.T, p batchtest.Program, dir string, env []string, args ...string) watched {
	address := "127.0.0.1:" + batchtest.FreePort(t)
	return watched{p.Start(t, dir, append(env, "WO_DATA="+dir, "WO_OPS="+address), args...).Listening(), t, address}
}

func (w watched) ask(path string) (status int, body string) {
	response, err := http.Get("http://" + w.ops + path)
	require.NoError(w.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return response.StatusCode, string(content)
}

// metrics returns the samples, as Prometheus reads and spells them.
func (w watched) metrics() map[string]float64 {
	_, page := w.ask("/metrics")
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(page))
	require.NoError(w.t, err, page)
	values := map[string]float64{}
	for _, family := range families {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		require.NoError(w.t, err)
		for _, sample := range samples {
			require.NotContains(w.t, values, sample.Metric.String())
			values[sample.Metric.String()] = float64(sample.Value)
		}
	}
	return values
}

func TestMetricsAndHealth(t *testing.T) {
	suite.OnBoth(t, "till", func(t *testing.T, program batchtest.Program) {
		dir := t.TempDir()
		till := watch(t, program, dir, nil, "2")
		for range 3 {
			till.Do("POST /plain", "sale")
		}
		till.Get("/made/up")
		till.Do("BREW /plain", "")
		time.Sleep(2 * time.Millisecond) // for the jobs to age

		values := till.metrics()
		for name, want := range map[string]float64{
			`wo_requests_total{method="POST", route="/plain", status="201"}`:               2,
			`wo_requests_total{method="POST", route="/plain", status="409"}`:               1,
			`wo_requests_total{method="GET", route="", status="404"}`:                      1,
			`wo_requests_total{method="other", route="", status="405"}`:                    1,
			`wo_request_duration_seconds_bucket{le="+Inf", method="POST", route="/plain"}`: 3,
			`wo_store_commits_total`:         3,
			`wo_store_sync_seconds_count`:    3,
			`wo_store_wait_seconds_count`:    4,
			`wo_rows{table="sales"}`:         2,
			`wo_jobs{queue="", state="due"}`: 2,
		} {
			assert.Equal(t, want, values[name], name)
		}
		assert.Positive(t, values[`wo_jobs_oldest_due_seconds{queue=""}`])
		assert.Positive(t, values["wo_memory_needed_bytes"])

		taken := program.Start(t, dir, []string{"WO_EPHEMERAL=1", "WO_OPS=" + till.ops}, "2").Finish()
		assert.Equal(t, 2, taken.Status)
		assert.Contains(t, taken.Stderr, "cannot serve on WO_OPS")

		status, _ := till.ask("/healthz")
		assert.Equal(t, 200, status)
		require.NoError(t, os.Remove(dir+"/log-00000001"))
		batchtest.Await(t, "the health check fails", func() bool {
			status, why := till.ask("/healthz")
			return status == 503 && strings.Contains(why, "log-00000001")
		})
	})
}

func TestProfilesHaveTheLinesOfTheSource(t *testing.T) {
	source, err := os.ReadFile("testdata/till.wo")
	require.NoError(t, err)
	loop := 1 + slices.IndexFunc(strings.Split(string(source), "\n"), func(line string) bool { return strings.Contains(line, "while n >= 0") })
	suite.OnBoth(t, "till", func(t *testing.T, program batchtest.Program) {
		till := watch(t, program, t.TempDir(), nil, "2", "trouble")
		till.Dial().Send(till.Request("GET /spin", ""))
		till.Expect("spinning on 2")
		stacks := func() string {
			_, text := till.ask("/debug/pprof/goroutine?debug=2")
			return text
		}
		if strings.Contains(stacks(), "wo/vm.") { // the interpreter is all that Go sees there
			return
		}
		place := fmt.Sprint("till.wo:", loop)
		inLoop := regexp.MustCompile(`\.spin\(.*\n\t` + place + `\b`)
		batchtest.Await(t, "the stacks show the loop", func() bool { return inLoop.MatchString(stacks()) })
		_, encoded := till.ask("/debug/pprof/goroutine")
		p, err := profile.ParseData([]byte(encoded))
		require.NoError(t, err)
		assert.Regexp(t, `\.spin .*`+place+`\b`, p.String())
	})
}

var loggedRequest = regexp.MustCompile(`(?m)^time=\S+ level=\w+ msg="(.*)" status=\d+ duration_ms=[\d.]+ wait_ms=[\d.]+ request_id=[0-9a-f]{16}$`)

// briefly leaves only the method and the path of each line that Logging has written.
func briefly(o batch.Outcome) batch.Outcome {
	o.Stderr = loggedRequest.ReplaceAllString(o.Stderr, "$1")
	return o
}

func TestOnlyTheOutermostRequestIsLogged(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		assert.Regexp(t, `^.* msg="about to fail" request_id=one
GET /inner: trap .*: doomed request_id=one
(  at .*\n)+.* msg="GET /outer" status=200 .* request_id=one
.* msg=between
.* msg="GET /routed" request_id=two
$`, program.Run(t, "", "logging").Stderr)
	})
}

func TestLinesOfARequestShareItsID(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		site := watch(t, program, t.TempDir(), []string{"WO_LOG_FORMAT=json"})
		id := site.Do("GET /doomed/7", "", "x-request-id: not one").Header.Get("x-request-id")
		require.Len(t, id, 16)
		assert.Equal(t, "proxy-1", site.Do("GET /echo", "", "x-request-id: proxy-1").Header.Get("x-request-id"))
		assert.Equal(t, 1.0, site.metrics()[`wo_requests_total{method="GET", route="/doomed/:n", status="500"}`])

		type line struct {
			Level, Msg, Path, Stack string
			Status                  int
			Duration                float64 `json:"duration_ms"`
			Wait                    float64 `json:"wait_ms"`
			ID                      string  `json:"request_id"`
		}
		var lines []line
		for text := range strings.Lines(site.Stop(syscall.SIGTERM).Stderr) {
			if l := (line{}); json.Unmarshal([]byte(text), &l) == nil {
				lines = append(lines, l)
			}
		}
		require.Len(t, lines, 4)
		assert.Equal(t, line{Level: "INFO", Msg: "about to fail", ID: id}, lines[0])
		assert.Regexp(t, `^ERROR GET /doomed/7: trap 8 .* doomed `+id+`\s+at site.wo`, fmt.Sprintln(lines[1].Level, lines[1].Msg, lines[1].ID, lines[1].Stack))
		answer := lines[2]
		assert.Equal(t, line{"ERROR", "GET /doomed/7", "/doomed/7", "", 500, answer.Duration, answer.Wait, id}, answer)
		assert.True(t, 20 <= answer.Wait && answer.Wait <= answer.Duration, "%+v", answer)
		assert.Equal(t, "proxy-1", lines[3].ID)
	})
}
