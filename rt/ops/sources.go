package ops

import (
	"fmt"
	"io"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/google/pprof/profile"

	"wo/rt"
)

// sources gives, for the path of each generated file, where its lines come from.
type sources func() map[string][]run

// A run is the lines of Go, from one on, that stand for one line of the program, or for none.
type run struct {
	first int64
	file  string
	line  int64
}

func sourcesOf(program *rt.Program) sources {
	return sync.OnceValue(func() map[string][]run {
		if program.Calls == nil { // on the VM
			return nil
		}
		main := runtime.FuncForPC(reflect.ValueOf(program.Main).Pointer())
		entry, _ := main.FileLine(main.Entry())
		files := map[string][]run{}
		for name, rows := range program.Calls.Lines {
			generated := path.Join(path.Dir(entry), name)
			var r run
			for row := range strings.Lines(rows) {
				_, _ = fmt.Sscanf(row, "%d %d %q", &r.first, &r.line, &r.file) // without a file, it keeps the last
				files[generated] = append(files[generated], r)
			}
		}
		return files
	})
}

// find returns the place in the program that a line of Go stands for.
func (s sources) find(file string, line int64) (_ run, found bool) {
	runs := s()[file]
	after := sort.Search(len(runs), func(i int) bool { return runs[i].first > line })
	if after == 0 {
		return run{}, false
	}
	return runs[after-1], runs[after-1].line != 0
}

func (s sources) rewrite(w io.Writer, encoded io.Reader) error {
	p, err := profile.Parse(encoded)
	if err != nil {
		return err
	}
	return s.write(w, p)
}

// write writes p with the program's files and lines in place of those of its Go.
func (s sources) write(w io.Writer, p *profile.Profile) error {
	type placed struct {
		*profile.Function
		file string
	}
	moved := map[placed]*profile.Function{}
	var lastID uint64
	for _, f := range p.Function {
		lastID = max(lastID, f.ID)
	}
	for _, location := range p.Location {
		for i, line := range location.Line {
			source, found := s.find(line.Function.Filename, line.Line)
			if !found {
				continue
			}
			key := placed{line.Function, source.file}
			if moved[key] == nil {
				start, _ := s.find(key.Filename, key.StartLine)
				lastID++
				moved[key] = &profile.Function{ID: lastID, Name: key.Name, SystemName: key.SystemName, Filename: source.file, StartLine: start.line}
				p.Function = append(p.Function, moved[key])
			}
			location.Line[i] = profile.Line{Function: moved[key], Line: source.line}
		}
	}
	return p.Write(w)
}

// rewriteText is rewrite for a profile in text, where a tab comes before each place.
func (s sources) rewriteText(text []byte) []byte {
	place := regexp.MustCompile(`\t([^\t\n]+\.go):(\d+)`)
	return place.ReplaceAllFunc(text, func(written []byte) []byte {
		parts := place.FindSubmatch(written)
		line, _ := strconv.ParseInt(string(parts[2]), 10, 64)
		if source, found := s.find(string(parts[1]), line); found {
			return fmt.Appendf(nil, "\t%s:%d", source.file, source.line)
		}
		return written
	})
}
