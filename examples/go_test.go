package examples

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

// These examples are built as a user would build them.
func TestWithGo(t *testing.T) {
	batchtest.RequireFull(t)
	t.Parallel()
	tools := newToolbox(t, "wo2go")
	t.Run("webhook", func(t *testing.T) { t.Parallel(); checkWebhook(t, tools) })
	t.Run("embed", func(t *testing.T) { t.Parallel(); checkEmbed(t, tools) })
}

// A toolbox is the directory that has one of our commands.
type toolbox string

func newToolbox(t *testing.T, tool string) toolbox {
	dir := t.TempDir()
	said, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "wo/cmd/"+tool).CombinedOutput()
	require.NoError(t, err, "%s", said)
	return toolbox(dir)
}

func (tools toolbox) command(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "GOWORK=off", "PATH="+string(tools)+string(os.PathListSeparator)+os.Getenv("PATH"))
	command.Env = append(command.Env, batchtest.ToolEnv(t)...)
	return command
}

func (tools toolbox) run(t *testing.T, dir, name string, args ...string) string {
	command := tools.command(t, dir, name, args...)
	said, err := command.CombinedOutput()
	require.NoError(t, err, "%s\n%s", command, said)
	return string(said)
}

func copyOf(t *testing.T, example string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(example)))
	return dir
}

func checkWebhook(t *testing.T, tools toolbox) {
	var attempts atomic.Int64
	delivered := make(chan string, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if attempts.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		delivered <- r.Header.Get("Content-Type") + " " + string(body)
	}))
	defer receiver.Close()

	dir := copyOf(t, "webhook")
	tools.run(t, dir, filepath.Join(string(tools), "wo2go"), "-o", "target")
	tools.run(t, filepath.Join(dir, "target"), "go", "build", "-trimpath", "-o", "app.exe")
	app := exec.Command(filepath.Join(dir, "target", "app.exe"), "0", receiver.URL)
	app.Env, app.Stderr = append(app.Environ(), "WO_DATA="+filepath.Join(dir, "data")), t.Output()
	stdout, err := app.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, app.Start())
	defer app.Wait()
	defer app.Process.Kill()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	post := func(path, password string) int {
		address := strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
		response, err := http.Post("http://"+address+path, "application/json", strings.NewReader(`{"email":"ada@example.org","password":"`+password+`"}`))
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	assert.Equal(t, http.StatusBadRequest, post("/signup", strings.Repeat("x", 73)))
	assert.Equal(t, http.StatusCreated, post("/signup", "analytical"))
	assert.Equal(t, http.StatusConflict, post("/signup", "another"))
	assert.Equal(t, http.StatusOK, post("/login", "analytical"))
	assert.Equal(t, http.StatusUnauthorized, post("/login", "another"))
	select {
	case got := <-delivered:
		assert.Equal(t, `application/json {"event":"signed-up","email":"ada@example.org"}`, got)
		assert.EqualValues(t, 2, attempts.Load(), "one refusal and one delivery")
	case <-time.After(time.Minute):
		t.Fatal("no webhook arrived")
	}
}

func checkEmbed(t *testing.T, tools toolbox) {
	dir := copyOf(t, "embed")
	assert.Empty(t, tools.run(t, dir, "go", "generate"), "the module requires all that the package needs")
	doc := tools.run(t, dir, "go", "doc", "-all", "./shop")
	assert.Contains(t, doc, "Package shop keeps the stock")
	assert.Contains(t, doc, "func (s *Service) PlaceOrder(sku string, quantity int64) (int64, error)\n    PlaceOrder takes from the stock")
	assert.Contains(t, doc, "func (s *Service) Handler() (http.Handler, error)")
	tools.run(t, dir, "go", "test", "-trimpath", "-vet=off", "-count=1", fmt.Sprint("-race=", batchtest.RaceDetector()))
}
