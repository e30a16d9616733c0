package ops

// net/http/pprof is not used: importing it adds its pages to the default mux,
// which a Go package in the program may be serving to the world.

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"

	"github.com/google/pprof/profile"
)

func profileNames() []string {
	names := []string{"profile", "trace"}
	for _, p := range pprof.Profiles() {
		names = append(names, p.Name())
	}
	return names
}

// profile answers as the pages of net/http/pprof do, so that Go's tools can be pointed at it.
func (s *server) profile(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	seconds, err := strconv.ParseUint(cmp.Or(r.FormValue("seconds"), "0"), 10, 16)
	debug, debugErr := strconv.ParseUint(cmp.Or(r.FormValue("debug"), "0"), 10, 8)
	if err != nil || debugErr != nil {
		http.Error(w, "seconds and debug must be small whole numbers", http.StatusBadRequest)
		return
	}
	pause := func(usual uint64) {
		http.NewResponseController(w).SetReadDeadline(time.Time{}) // which would end the request
		select {
		case <-time.After(time.Duration(cmp.Or(seconds, usual)) * time.Second):
		case <-r.Context().Done():
		}
	}

	var taken bytes.Buffer
	switch kept := pprof.Lookup(name); {
	case name == "trace":
		if err = trace.Start(w); err == nil {
			pause(1)
			trace.Stop()
			return
		}
	case name == "profile":
		if err = pprof.StartCPUProfile(&taken); err == nil {
			pause(30)
			pprof.StopCPUProfile()
			err = s.sources.rewrite(w, &taken)
		}
	case kept == nil:
		http.NotFound(w, r)
	case debug > 0:
		if err = kept.WriteTo(&taken, int(debug)); err == nil {
			w.Write(s.sources.rewriteText(taken.Bytes()))
		}
	case name == "block" || name == "mutex": // these cost too much to be kept all the time
		err = s.writeChange(w, kept, func() {
			sampleWaits(1)
			defer sampleWaits(0)
			pause(30)
		})
	case seconds > 0:
		err = s.writeChange(w, kept, func() { pause(0) })
	default:
		if r.FormValue("gc") != "" {
			runtime.GC()
		}
		if err = kept.WriteTo(&taken, 0); err == nil {
			err = s.sources.rewrite(w, &taken)
		}
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func sampleWaits(rate int) {
	runtime.SetBlockProfileRate(rate * int(10*time.Microsecond))
	runtime.SetMutexProfileFraction(rate * 10)
}

// writeChange writes what a profile gains while meanwhile runs.
func (s *server) writeChange(w io.Writer, kept *pprof.Profile, meanwhile func()) error {
	take := func() (*profile.Profile, error) {
		var taken bytes.Buffer
		if err := kept.WriteTo(&taken, 0); err != nil {
			return nil, err
		}
		return profile.Parse(&taken)
	}
	before, err := take()
	meanwhile()
	after, laterErr := take()
	if err = errors.Join(err, laterErr); err != nil {
		return err
	}
	before.Scale(-1)
	change, err := profile.Merge([]*profile.Profile{before, after})
	if err != nil {
		return err
	}
	change.DurationNanos = after.TimeNanos - before.TimeNanos
	return s.sources.write(w, change)
}
