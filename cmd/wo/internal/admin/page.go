package admin

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
)

// An address is all the state of a page, so that any can be bookmarked or reloaded.
type address struct {
	Page  string
	Query url.Values
}

// With returns a relative link to the page with some parameters set, or removed if they are empty.
func (a address) With(pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, a.Query)
	query.Del("done")
	for i := 0; i < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return a.Page + "?" + query.Encode()
}

// List is With for the page without its panel.
func (a address) List(pairs ...string) string {
	return a.With(append([]string{"row", "", "delete", ""}, pairs...)...)
}

func tableLink(name string, pairs ...string) string {
	return address{"table", url.Values{"name": {name}}}.With(pairs...)
}

// A page is what the template shows.
type page struct {
	At                    address
	Store, Title          string
	Notice, Problem, Done string
	Tables, Framework     []tab
	JobsTab               *tab

	Grid   *grid
	Jobs   *jobList
	Pager  *pager
	Editor *editor
	Doom   *doom

	status int
}

// A tab leads to some rows, and says how many they are.
type tab struct {
	Name, Link string
	Count      int64
	IsCurrent  bool
}

// A mistake is an error of the operator's, with its status.
type mistake struct {
	error
	status int
}

func (m mistake) Unwrap() error { return m.error }

func refuse(status int, format string, args ...any) error {
	return mistake{fmt.Errorf(format, args...), status}
}

func (p *page) fail(err error) {
	p.Problem, p.status = err.Error(), http.StatusServiceUnavailable
	if m, ok := errors.AsType[mistake](err); ok {
		p.status = m.status
	} else if errors.Is(err, errGone) {
		p.status = http.StatusNotFound
	} else if trap, ok := errors.AsType[*rt.Trap](err); ok {
		p.Problem = trap.Msg
	}
}

// A visit is one request for a page.
type visit struct {
	*catalog
	*page
	gate *gate
	form url.Values // as posted
}

// outcomes are looked up, so that a link cannot put words on the page.
var outcomes = map[string]string{
	"saved": "Saved.", "same": "Nothing was changed.", "inserted": "Row inserted.", "deleted": "Deleted.", "retried": "The job is due now.",
}

// respond fills in the page, or else returns where to go instead.
func (v *visit) respond(isPost bool) (next string) {
	if v.At.Page == "" && len(v.tables) > 0 {
		return v.home()
	}
	tb, refusal := v.subject()
	if isPost && refusal == nil {
		var outcome string
		if outcome, refusal = v.act(tb); refusal == nil {
			return v.At.List("done", outcome)
		}
	}
	v.Notice, v.Done = v.notice, outcomes[v.At.Query.Get("done")]
	err := v.step(false, func(t *rt.Task) error {
		if v.listTables(t, tb); tb == nil {
			return nil
		}
		list := v.listRows
		if v.Title = tb.Name; v.At.Page == "jobs" {
			v.Title, list = "Jobs", v.listJobs
		}
		return errors.Join(list(t, tb), v.openPanel(t, tb, refusal))
	})
	if err = cmp.Or(refusal, err); err != nil {
		v.fail(err)
	}
	return ""
}

func (v *visit) home() string {
	for _, tb := range v.tables {
		if !tb.isFramework() {
			return tableLink(tb.Name)
		}
	}
	return tableLink(v.tables[0].Name)
}

// subject returns the table that the page is about.
func (v *visit) subject() (*table, error) {
	name := v.At.Query.Get("name")
	if v.At.Page == "jobs" {
		name = v.jobState().table
	}
	if tb := v.table(name); tb != nil {
		return tb, nil
	}
	return nil, refuse(http.StatusNotFound, "The store has no table %q.", name)
}

func (v *visit) rowID() int64 {
	id, _ := strconv.ParseInt(v.At.Query.Get("row"), 10, 64) // no row has the id 0
	return id
}

func (v *visit) isNew() bool { return v.At.Query.Get("row") == "new" }

func (v *visit) act(tb *table) (outcome string, err error) {
	action := map[string]func(*rt.Task, *table) (string, error){"save": v.save, "delete": v.delete, "retry": v.retry}[v.form.Get("do")]
	if action == nil {
		return "", refuse(http.StatusBadRequest, "There is no such action.")
	}
	err = v.step(true, func(t *rt.Task) (err error) {
		outcome, err = action(t, tb)
		return err
	})
	return outcome, explain(err)
}

func (v *visit) openPanel(t *rt.Task, tb *table, refusal error) (err error) {
	switch {
	case v.At.Query.Has("delete"):
		v.Doom, err = v.foresee(t, tb)
	case v.At.Query.Has("row") && v.At.Page == "table":
		v.Editor, err = v.edit(t, tb, refusal)
	}
	return err
}

func (v *visit) listTables(t *rt.Task, current *table) {
	for _, tb := range v.tables {
		entry := tab{tb.Name, tableLink(tb.Name), tb.Count(t), tb == current && v.At.Page == "table"}
		if tb.isFramework() {
			v.Framework = append(v.Framework, entry)
		} else {
			v.Tables = append(v.Tables, entry)
		}
		if tb.Name == jobTable {
			v.JobsTab = &tab{"Jobs", "jobs", entry.Count, v.At.Page == "jobs"}
		}
	}
}

// A pager says which of the matching rows are shown, counting from 1.
type pager struct {
	From, To, Total, Page, Pages int64
	First, Previous, Next, Last  string // empty where there is none
}

// search returns the rows that the address asks for, among those that pass the given terms.
func (v *visit) search(t *rt.Task, tb *table, sort string, given ...term) ([]int64, error) {
	terms, badFilter := tb.parseFilter(v.At.Query.Get("q"))
	o, badOrder := tb.parseOrder(sort)
	if err := cmp.Or(badFilter, badOrder); err != nil {
		return nil, mistake{err, http.StatusBadRequest}
	}
	ids := tb.matching(t, append(given, terms...))
	total := int64(len(ids))
	asked, _ := strconv.ParseInt(v.At.Query.Get("page"), 10, 64)
	p := &pager{Total: total, Pages: max((total+pageSize-1)/pageSize, 1)}
	p.Page = min(max(asked, 1), p.Pages)
	p.From, p.To = (p.Page-1)*pageSize+1, min(p.Page*pageSize, total)
	link := func(page int64) string { return v.At.List("page", strconv.FormatInt(page, 10)) }
	if p.Page > 1 {
		p.First, p.Previous = link(1), link(p.Page-1)
	}
	if p.Page < p.Pages {
		p.Next, p.Last = link(p.Page+1), link(p.Pages)
	}
	v.Pager = p
	return tb.window(t, ids, o, int(p.From-1), int(p.To)), nil
}

// A grid is one page of a table.
type grid struct {
	Lock     string
	Headings []heading
	Rows     []gridRow
}

type heading struct {
	Name, Type, Style string
	Link              string // sorts by it, if that can be done
	Sorted            string // as aria-sort has it
}

type gridRow struct {
	ID    int64
	Link  string
	Cells []cell
}

func (v *visit) listRows(t *rt.Task, tb *table) error {
	sort := cmp.Or(v.At.Query.Get("sort"), "-id")
	v.Grid = &grid{Lock: tb.lock(), Headings: []heading{{Name: "id", Type: "Id", Style: "id"}}}
	for _, c := range tb.Columns {
		v.Grid.Headings = append(v.Grid.Headings, heading{Name: c.Name, Type: c.Spelling(), Style: styleOf(c)})
	}
	for i := range v.Grid.Headings {
		h := &v.Grid.Headings[i]
		next := h.Name
		switch sort {
		case h.Name:
			h.Sorted, next = "ascending", "-"+h.Name
		case "-" + h.Name:
			h.Sorted = "descending"
		}
		if _, err := tb.parseOrder(next); err == nil {
			h.Link = v.At.List("sort", next, "page", "")
		}
	}
	ids, err := v.search(t, tb, sort)
	for _, id := range ids {
		row, _ := tb.Find(t, id)
		shown := gridRow{ID: id, Link: v.At.List("row", strconv.FormatInt(id, 10))}
		for _, c := range tb.Columns {
			shown.Cells = append(shown.Cells, v.cell(t, c, row))
		}
		v.Grid.Rows = append(v.Grid.Rows, shown)
	}
	return err
}

// cell is cellOf that also follows a reference.
func (v *visit) cell(t *rt.Task, c *column, row *db.DynamicRow) cell {
	value := c.Append(nil, row)
	shown, target := cellOf(c, value), v.table(c.Ref)
	if shown.Style != "ref" || target == nil {
		return shown
	}
	shown.Link = tableLink(target.Name, "row", shown.Text)
	if far, ok := target.Find(t, (&shape.Form{Of: c.Of}).Target(value)); ok && target.title != nil {
		shown.Aside = brief(inputOf(target.title, target.title.Append(nil, far)).Text)
	}
	return shown
}
