package admin

// A form carries two digests for each column: of the input that it showed, and of the
// stored value behind that. The first tells whether the operator has changed the
// column, and the second whether the app has.

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
	"wo/rt/db/tools"
)

// An editor is the panel of one row, or of a new one if ID is 0.
type editor struct {
	ID        int64
	Lock      string
	Version   string
	CanDelete bool
	Fields    []field
	Backlinks []tab
}

type field struct {
	input
	Name, Type, Style string
	Modes             []mode
	Choices           []string // if the value is one of a few
	IsLong            bool     // it may have several lines
	Now               cell
	Help, Problem     string
	Shown, Stored     string // the digests
}

// A flaw is what is wrong with the input of one column.
type flaw struct{ column, reason string }

func (f flaw) Error() string { return "Nothing was saved. " + f.column + ": " + f.reason + "." }

// flaws is a form that was not saved.
type flaws []flaw

func (flaws) Error() string { return "Nothing was saved. Correct the marked fields." }

// explain puts the engine's refusal of a write in the operator's terms.
func explain(err error) error {
	trap, ok := errors.AsType[*rt.Trap](err)
	if errors.Is(err, errNeedsGo) {
		return mistake{err, http.StatusUnprocessableEntity}
	} else if !ok || trap.Field == "" && (trap.At == site || trap.Code == rt.IO) {
		return err
	}
	reason := trap.Msg
	switch {
	case trap.At != site: // the message of the program's own trap could quote a secret
		reason = fmt.Sprintf("the program's code for it failed with trap %d at %s", trap.Code, trap.At)
	case trap.Code == rt.Unique:
		reason = "another row already has this key"
	case trap.Code == rt.FK:
		reason = "there is no row with this id"
	}
	return mistake{flaw{trap.Field, reason}, http.StatusUnprocessableEntity}
}

// version changes with the columns of a table.
func (v *visit) version(tb *table) string {
	var parts []string
	for _, c := range tb.Columns {
		parts = append(parts, c.Name, c.Spelling())
	}
	return v.gate.digest(parts...)
}

func (v *visit) shownDigest(in input) string { return v.gate.digest(string(in.Mode), in.Text) }

// storedDigest differs between rows and columns, so that it does not tell which secrets are equal.
func (v *visit) storedDigest(tb *table, c *column, value []byte) string {
	return v.gate.digest(tb.Name, strconv.FormatInt(v.rowID(), 10), c.Name, string(value))
}

// submitted returns the posted input of a column, and whether it is to be written.
func (v *visit) submitted(c *column) (in input, isChanged bool) {
	// Browsers send each line break as CR LF. A real CR is always escaped.
	in = input{mode(v.form.Get("mode." + c.Name)), strings.ReplaceAll(v.form.Get("value."+c.Name), "\r\n", "\n")}
	return in, in.Mode != "" && (v.isNew() || v.shownDigest(in) != v.form.Get("shown."+c.Name))
}

func (v *visit) isOvertaken(tb *table, c *column, value []byte) bool {
	return v.form.Get("stored."+c.Name) != v.storedDigest(tb, c, value)
}

func (v *visit) save(t *rt.Task, tb *table) (outcome string, err error) {
	switch {
	case tb.lock() != "":
		return "", refuse(http.StatusForbidden, "%s.", tb.lock())
	case v.form.Get("version") != v.version(tb):
		return "", refuse(http.StatusConflict, "Nothing was saved: the table's columns have changed. Look the form over, and save again.")
	case v.isNew():
		return "inserted", v.insert(t, tb)
	}
	row, err := tb.row(t, v.rowID())
	if err != nil {
		return "", err
	}
	var wrong flaws
	values := map[*column][]byte{}
	for _, c := range tb.Columns {
		in, isChanged := v.submitted(c)
		if !isChanged {
			continue
		}
		current := c.Append([]byte{}, row)
		if v.isOvertaken(tb, c, current) {
			return "", refuse(http.StatusConflict, "Nothing was saved: %s has changed since the form was shown.", c.Name)
		}
		if values[c], err = parse(c, in, current); err != nil {
			wrong = append(wrong, flaw{c.Name, err.Error()})
		}
	}
	switch {
	case wrong != nil:
		return "", mistake{wrong, http.StatusUnprocessableEntity}
	case len(values) == 0:
		return "same", nil
	}
	tb.Assign(t, v.rowID(), values, site)
	return "saved", nil
}

func (v *visit) insert(t *rt.Task, tb *table) error {
	var wrong flaws
	row := tb.NewRow()
	for _, c := range tb.Columns {
		if in, _ := v.submitted(c); in == (input{Mode: asDefault}) && c.HasDefault() {
			c.Put(&row, c.ComputeDefault(t))
		} else if value, err := parse(c, in, nil); err != nil {
			wrong = append(wrong, flaw{c.Name, err.Error()})
		} else {
			c.Put(&row, value)
		}
	}
	if wrong != nil {
		return mistake{wrong, http.StatusUnprocessableEntity}
	}
	tb.Insert(t, row, site)
	return nil
}

// edit makes the form. After a refusal it keeps what the operator typed, and shows the rest as it is now.
func (v *visit) edit(t *rt.Task, tb *table, refusal error) (_ *editor, err error) {
	e := &editor{ID: v.rowID(), Lock: tb.lock(), Version: v.version(tb), CanDelete: !v.isNew() && tb.unchecked == ""}
	var row *db.DynamicRow
	if !v.isNew() {
		if row, err = tb.row(t, e.ID); err != nil {
			return nil, err
		}
		e.Backlinks = v.backlinks(t, tb, e.ID)
	}
	wrong, _ := errors.AsType[flaws](refusal)
	if one, ok := errors.AsType[flaw](refusal); ok {
		wrong = flaws{one}
	}
	for _, c := range tb.Columns {
		f := newField(c, v.isNew())
		if i := slices.IndexFunc(wrong, func(w flaw) bool { return w.column == c.Name }); i >= 0 {
			f.Problem = wrong[i].reason
		}
		in, isChanged := v.submitted(c)
		if row != nil {
			value := c.Append(nil, row)
			if f.input, f.Now = inputOf(c, value), v.cell(t, c, row); !isScalar(c.Of.Required()) {
				f.Text = indented(f.Text)
			}
			f.Shown, f.Stored = v.shownDigest(f.input), v.storedDigest(tb, c, value)
			switch {
			case !isChanged || !v.isOvertaken(tb, c, value):
			case !c.Secret && !isScalar(c.Of.Required()) && strings.Contains(in.Text, tools.Placeholder):
				isChanged, f.Problem = false, "changed meanwhile, and its secrets may have moved, so this is the new value; make your change again"
			default:
				f.Problem = "changed meanwhile, to: " + f.Now.Text + ". Save again to overwrite that."
			}
		}
		if isChanged {
			f.input = in
		}
		e.Fields = append(e.Fields, f)
	}
	return e, nil
}

// newField returns the field of a column, as it is for a new row.
func newField(c *column, isNew bool) field {
	t := c.Of.Required()
	f := field{input: input{Mode: asValue}, Name: c.Name, Type: c.Spelling(), Style: styleOf(c), Modes: []mode{asValue}}
	switch {
	case isText(t):
		f.IsLong, f.Modes = true, append(f.Modes, asEscaped)
	case t.Kind == shape.Bytes:
		f.IsLong, f.Help = true, "In hexadecimal."
	case t.Kind == shape.Bool:
		f.Choices = []string{"false", "true"}
	case t.IsEnum():
		for _, variant := range t.Cases {
			f.Choices = append(f.Choices, variant.Name)
		}
	case !isScalar(t):
		f.IsLong, f.Text = true, indented(skeleton(t, nil))
	}
	offer := func(m mode) { f.Modes, f.input = append(f.Modes, m), input{Mode: m} }
	if c.Of.Kind == shape.Optional {
		offer(asNil)
	}
	switch {
	case !isNew && c.Secret:
		offer(asKept)
	case isNew && c.HasDefault():
		offer(asDefault)
	case isNew && c.Defaulted:
		f.Help = strings.TrimSpace(f.Help + " Its default is known only with the source.")
	}
	return f
}

// backlinks leads to the rows that refer to one.
func (v *visit) backlinks(t *rt.Task, target *table, id int64) (links []tab) {
	for _, tb := range v.tables {
		for _, c := range tb.Columns {
			if c.Ref == target.Name && !c.Secret {
				link := tableLink(tb.Name, "q", fmt.Sprintf("%s=%d", c.Name, id))
				links = append(links, tab{Name: tb.Name + "." + c.Name, Link: link, Count: tb.CountReferrers(t, c, id)})
			}
		}
	}
	return links
}
