package admin

// The queue is the tables of framework/store/jobs.wo. A store that an earlier
// release wrote may lack some of their columns, which then read as zero.

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

const jobTable, deadJobTable = "wf_jobs", "wf_dead_jobs"

func (tb *table) isQueue() bool { return tb.Name == jobTable || tb.Name == deadJobTable }

// A jobState is one list of jobs.
type jobState struct {
	name, table string
	isClaimed   bool
	sort        string
	time, label string // the column that says when, and its heading
}

var jobStates = []jobState{
	{"waiting", jobTable, false, "not_before", "not_before", "due"},
	{"running", jobTable, true, "id", "started_at", "started"},
	{"dead", deadJobTable, false, "-id", "died_at", "died"},
}

func (v *visit) jobState() jobState {
	return jobStates[max(slices.IndexFunc(jobStates, func(s jobState) bool { return s.name == v.At.Query.Get("state") }), 0)]
}

func (s jobState) term(tb *table) term {
	owner, nobody := tb.column("owner"), db.IntKey(int64(0))
	return func(_ int64, row *db.DynamicRow) bool {
		return (owner != nil && owner.Key(row) != nobody) == s.isClaimed
	}
}

// A jobRow reads the columns of a job by name.
type jobRow struct {
	*table
	row *db.DynamicRow
}

func (j jobRow) read(name string) *wire.Reader {
	if c := j.column(name); c != nil {
		return &wire.Reader{Data: c.Append(nil, j.row)}
	}
	return new(wire.Reader)
}

func (j jobRow) text(name string) string {
	plain := column{Column: shape.Column{Field: shape.Field{Of: &shape.Type{Kind: shape.Text}}}}
	return inputOf(&plain, j.read(name).Data).Text
}

// payload is shown only if the compiler has vouched for it. A text for a JobRunner
// is marked by nothing, and is often from json.encode_with_secrets.
func (j jobRow) payload() cell {
	if j.text("queue") == "" || j.column("secret") == nil || j.read("secret").Bool() {
		return cell{Style: "secret", Text: "hidden"}
	}
	return cell{Style: "code", Text: j.text("payload")}
}

type jobList struct {
	States    []tab
	State     string
	TimeLabel string
	Jobs      []job
}

type job struct {
	ID, Attempts       int64
	Kind, Queue, Error string
	Payload            cell
	When, Ago          string
	Retry, Discard     string // links
}

func (v *visit) listJobs(t *rt.Task, tb *table) error {
	state := v.jobState()
	v.Jobs = &jobList{State: state.name, TimeLabel: state.label}
	for _, s := range jobStates {
		if holder := v.table(s.table); holder != nil {
			count := len(holder.matching(t, []term{s.term(holder)}))
			v.Jobs.States = append(v.Jobs.States, tab{s.name, "jobs?state=" + s.name, int64(count), s == state})
		}
	}
	ids, err := v.search(t, tb, state.sort, state.term(tb))
	for _, id := range ids {
		row, _ := tb.Find(t, id)
		j, number := jobRow{tb, row}, strconv.FormatInt(id, 10)
		shown := job{
			ID: id, Attempts: j.read("attempts").Int(), Kind: j.text("kind"), Queue: j.text("queue"), Error: j.text("error"),
			Payload: j.payload(), Discard: v.At.List("row", number, "delete", "1"),
		}
		if ms := j.read(state.time).Int(); ms > 0 {
			shown.When, shown.Ago = moment(ms), relative(time.Until(time.UnixMilli(ms)))
		}
		if !state.isClaimed {
			shown.Retry = v.At.List("row", number)
		}
		v.Jobs.Jobs = append(v.Jobs.Jobs, shown)
	}
	return err
}

func relative(ahead time.Duration) string {
	const day = 24 * time.Hour
	unit, name := time.Second, "second"
	switch span := ahead.Abs(); {
	case span >= 2*day:
		unit, name = day, "day"
	case span >= 2*time.Hour:
		unit, name = time.Hour, "hour"
	case span >= 2*time.Minute:
		unit, name = time.Minute, "minute"
	}
	count := shape.Count(int64(ahead.Abs().Round(unit)/unit), name)
	if ahead > 0 {
		return "in " + count
	}
	return count + " ago"
}

func (v *visit) retry(t *rt.Task, tb *table) (outcome string, err error) {
	queue := v.table(jobTable)
	if !tb.isQueue() || queue == nil {
		return "", refuse(http.StatusBadRequest, "%s does not hold jobs.", tb.Name)
	}
	row, err := tb.row(t, v.rowID())
	if err != nil {
		return "", err
	}
	j, now := jobRow{tb, row}, time.Now().UnixMilli()
	switch {
	case tb != queue:
		return "retried", v.revive(t, j, queue, now)
	case j.read("owner").Int() != 0:
		return "", refuse(http.StatusConflict, "The job is running already.")
	case j.read("not_before").Int() > now: // one that is due keeps its place
		tb.Assign(t, v.rowID(), map[*column][]byte{tb.column("not_before"): wire.AppendInt(nil, now)}, site)
	}
	return "retried", nil
}

// revive does what the framework's function of that name does.
func (v *visit) revive(t *rt.Task, dead jobRow, queue *table, now int64) error {
	if dead.Consequences(t, v.rowID()) != nil {
		return refuse(http.StatusConflict, "Other rows refer to this job, and a retry would delete its row. Use revive in wo console.")
	}
	values := map[string][]byte{"not_before": wire.AppendInt(nil, now)}
	for _, name := range []string{"kind", "payload", "queue", "secret"} {
		values[name] = dead.read(name).Data
	}
	if dead.text("queue") != "" {
		values["connection"] = wire.AppendInt(nil, -1) // no JobRunner may have it
	}
	row := queue.NewRow()
	for _, c := range queue.Columns {
		if value := values[c.Name]; value != nil {
			c.Put(&row, value)
		}
	}
	queue.Insert(t, row, site)
	dead.Delete(t, v.rowID(), site)
	return nil
}
