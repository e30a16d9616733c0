package ops

import (
	"fmt"
	"maps"
	"net/http"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"time"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/meter"
)

func (s *server) metrics(w http.ResponseWriter, _ *http.Request) {
	var p page
	s.describeRequests(&p)
	if s.store != nil {
		s.describeStore(&p)
	}
	s.describeProcess(&p)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Write(p.text)
}

func (s *server) describeRequests(p *page) {
	requests := s.process.Requests
	route := func(r meter.Route) labels { return labels("").with("method", r.Method).with("route", r.Pattern) }

	p.begin("wo_requests_total", "counter", "Requests answered. The route is empty if none matched.")
	answered := map[labels]int64{}
	for outcome, count := range requests.Answered.All() {
		answered[route(outcome.Route).with("status", strconv.Itoa(outcome.Status))] = count.Load()
	}
	for _, l := range slices.Sorted(maps.Keys(answered)) {
		p.add(l, float64(answered[l]))
	}

	p.begin("wo_request_duration_seconds", "histogram", "Time from a request's head to its response, other than for streams and WebSockets.")
	durations := map[labels]*meter.Histogram{}
	for r, h := range requests.Durations.All() {
		durations[route(r)] = h
	}
	for _, l := range slices.Sorted(maps.Keys(durations)) {
		p.addHistogram(l, durations[l])
	}

	p.single("wo_requests_in_flight", "gauge", "Requests being answered.", float64(requests.Running.Load()))
}

func (s *server) describeStore(p *page) {
	p.begin("wo_store_wait_seconds", "histogram", "Time that a writer waited to have the store to itself.")
	p.addHistogram("", &s.meters.Waits)
	p.begin("wo_store_sync_seconds", "histogram", "Time to make a batch of commits durable.")
	p.addHistogram("", &s.meters.Syncs)
	p.single("wo_store_commits_total", "counter", "Commits that this process has made durable.", float64(s.meters.Commits.Load()))
	p.single("wo_store_failures_total", "counter", "Writes or batches of commits that failed, for the disk or for lack of memory.", float64(s.meters.Failures.Load()))

	s.store.Census(func(c db.Census) {
		p.begin("wo_rows", "gauge", "Rows in a table.")
		for table, rows := range c.Sizes {
			p.add(labels("").with("table", table), float64(rows))
		}
		describeQueues(p, c)
	})
}

// A queue counts the jobs of one.
type queue struct {
	due, scheduled, running, dead float64
	age                           time.Duration // of the job that has been due for longest
}

func describeQueues(p *page, c db.Census) {
	queues, now := map[string]*queue{}, rt.Now()
	named := func(name string) *queue {
		if queues[name] == nil {
			queues[name] = new(queue)
		}
		return queues[name]
	}
	hasJobs := c.Rows("wf_jobs", []string{"queue", "owner", "not_before"}, func(job []db.Key) {
		switch q, notBefore := named(job[0].AsText()), job[2].AsInt(); {
		case job[1].AsInt() != 0:
			q.running++
		case notBefore > now:
			q.scheduled++
		default:
			if q.due++; notBefore > 0 { // a row that was inserted by hand may have no time
				q.age = max(q.age, rt.Millis(now-notBefore))
			}
		}
	})
	if !hasJobs {
		return
	}
	c.Rows("wf_dead_jobs", []string{"queue"}, func(job []db.Key) { named(job[0].AsText()).dead++ })
	named("default") // so that an empty queue reads 0, and does not vanish
	named("")
	names := slices.Sorted(maps.Keys(queues))

	p.begin("wo_jobs", "gauge", "Jobs. The queue is empty for those of a JobRunner.")
	for _, name := range names {
		q, l := queues[name], labels("").with("queue", name)
		p.add(l.with("state", "due"), q.due)
		p.add(l.with("state", "scheduled"), q.scheduled)
		p.add(l.with("state", "running"), q.running)
		p.add(l.with("state", "dead"), q.dead)
	}
	p.begin("wo_jobs_oldest_due_seconds", "gauge", "For how long the first due job has waited.")
	for _, name := range names {
		p.add(labels("").with("queue", name), queues[name].age.Seconds())
	}
}

func (s *server) describeProcess(p *page) {
	memory := s.process.Memory.Read()
	p.single("wo_memory_needed_bytes", "gauge", "Memory that the last collection could not free.", float64(memory.Needed))
	p.single("wo_memory_footprint_bytes", "gauge", "Memory in use, with garbage.", float64(memory.Footprint))
	if memory.Capacity > 0 {
		p.single("wo_memory_capacity_bytes", "gauge", "The needed memory at which tables stop growing.", float64(memory.Capacity))
	}

	samples := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/cycles/total:gc-cycles"}, {Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(samples)
	p.single("go_goroutines", "gauge", "Goroutines that exist.", float64(samples[0].Value.Uint64()))
	p.single("go_gc_cycles_total", "counter", "Collections.", float64(samples[1].Value.Uint64()))
	p.single("go_gc_cpu_seconds_total", "counter", "Processor time spent collecting.", samples[2].Value.Float64())
	p.single("process_start_time_seconds", "gauge", "When the program was ready to run, since 1970.", float64(s.started.Unix()))
}

// A page is metrics in Prometheus's text format.
type page struct {
	text []byte
	name string // of the metric being written
}

// labels are those of a sample, as they stand between its braces.
type labels string

var inLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (l labels) with(name, value string) labels {
	if l != "" {
		l += ","
	}
	return l + labels(name+`="`+inLabel.Replace(strings.ToValidUTF8(value, "\uFFFD"))+`"`)
}

func (p *page) begin(name, kind, help string) {
	p.name, p.text = name, fmt.Appendf(p.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (p *page) single(name, kind, help string, value float64) {
	p.begin(name, kind, help)
	p.add("", value)
}

func (p *page) add(l labels, value float64) { p.addPart("", l, value) }

func (p *page) addPart(suffix string, l labels, value float64) {
	if l != "" {
		l = "{" + l + "}"
	}
	p.text = fmt.Appendf(p.text, "%s%s%s %s\n", p.name, suffix, l, decimal(value))
}

func (p *page) addHistogram(l labels, h *meter.Histogram) {
	counts, seconds := h.Read()
	for i, bound := range meter.Bounds {
		p.addPart("_bucket", l.with("le", decimal(bound.Seconds())), float64(counts[i]))
	}
	all := float64(counts[len(meter.Bounds)])
	p.addPart("_bucket", l.with("le", "+Inf"), all)
	p.addPart("_sum", l, seconds)
	p.addPart("_count", l, all)
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
