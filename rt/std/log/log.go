// Package log is the standard module log.
package log

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"wo/rt"
)

// Debug is log.debug.
func Debug(t *rt.Task, message string, fields *rt.Map[string, string], at rt.Site) {
	write(t, slog.LevelDebug, message, fields, at)
}

// Info is log.info.
func Info(t *rt.Task, message string, fields *rt.Map[string, string], at rt.Site) {
	write(t, slog.LevelInfo, message, fields, at)
}

// Warn is log.warn.
func Warn(t *rt.Task, message string, fields *rt.Map[string, string], at rt.Site) {
	write(t, slog.LevelWarn, message, fields, at)
}

// Error is log.error.
func Error(t *rt.Task, message string, fields *rt.Map[string, string], at rt.Site) {
	write(t, slog.LevelError, message, fields, at)
}

// write prints a line as print_err does, so that it is never ahead of the disk.
func write(t *rt.Task, level slog.Level, message string, fields *rt.Map[string, string], at rt.Site) {
	s := settingsOf(t)
	if level < s.level {
		return
	}
	record := newRecord(level, message)
	for key, value := range fields.All() {
		if key == slog.TimeKey || key == slog.LevelKey || key == slog.MessageKey || key == idKey && t.Trace != nil {
			key = "fields." + key // a reader of JSON would keep only the later of the two
		}
		record.AddAttrs(slog.String(key, value))
	}
	if t.Trace != nil {
		record.AddAttrs(slog.String(idKey, t.Trace.ID))
	}
	rt.PrintErr(t, s.spell(record), at)
}

func newRecord(level slog.Level, message string) slog.Record {
	return slog.NewRecord(time.UnixMilli(rt.Now()).UTC(), level, message, 0)
}

func (s *settings) spell(record slog.Record) string {
	var line strings.Builder
	s.handler(&line).Handle(context.Background(), record) // a Builder takes every write
	return strings.TrimSuffix(line.String(), "\n")
}

// settings are what the environment asks of a process's lines.
type settings struct {
	read  sync.Once
	level slog.Level
	json  bool
}

func settingsOf(t *rt.Task) *settings {
	s := rt.State[settings](t.Process)
	var mistakes []string
	s.read.Do(func() {
		if s.level.UnmarshalText([]byte(cmp.Or(os.Getenv("WO_LOG"), "info"))) != nil {
			mistakes = append(mistakes, "WO_LOG must be debug, info, warn or error; using info")
		}
		format := strings.ToLower(cmp.Or(os.Getenv("WO_LOG_FORMAT"), "text"))
		if s.json = format == "json"; !s.json && format != "text" {
			mistakes = append(mistakes, "WO_LOG_FORMAT must be text or json; using text")
		}
	})
	for _, mistake := range mistakes {
		t.Log(mistake)
	}
	return s
}

func (s *settings) handler(w io.Writer) slog.Handler {
	if s.json {
		return slog.NewJSONHandler(w, nil)
	}
	return slog.NewTextHandler(w, nil)
}
