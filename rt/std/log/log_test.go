package log

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

func TestLevelsAndFormats(t *testing.T) {
	for env, want := range map[[2]string]string{
		{"", ""}:         "time=T level=INFO msg=\"a\\nb\" fields.level=\"x y\"\ntime=T level=ERROR msg=e\n",
		{"warn", "json"}: `{"time":"T","level":"ERROR","msg":"e"}` + "\n",
		{"ERROR", "xml"}: "WO_LOG_FORMAT must be text or json; using text\ntime=T level=ERROR msg=e\n",
	} {
		t.Setenv("WO_LOG", env[0])
		t.Setenv("WO_LOG_FORMAT", env[1])
		task, none, fields := rttest.NewTask(t), rt.NewMap[string, string](), rt.NewMap[string, string]()
		fields.Set("level", "x y")
		Debug(task, "d", none, rttest.At)
		Info(task, "a\nb", fields, rttest.At)
		Error(task, "e", none, rttest.At)
		assert.Equal(t, want, regexp.MustCompile(`\d{4}-[\d:.T-]+Z`).ReplaceAllString(fmt.Sprint(task.Process.Stderr), "T"))
	}
}
