package admin

import (
	"cmp"
	"fmt"
	"net/http"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
)

// A doom is what deleting a row would do, for the operator to confirm.
type doom struct {
	ID           int64
	Table, Title string
	Consequences []db.Consequence
	Obstacle     string
	Digest       string // of the consequences
}

func (v *visit) foresee(t *rt.Task, tb *table) (*doom, error) {
	row, err := tb.row(t, v.rowID())
	if err != nil {
		return nil, err
	}
	d := &doom{ID: v.rowID(), Table: tb.Name, Consequences: tb.Consequences(t, v.rowID()), Obstacle: tb.unchecked}
	if d.Digest = v.gate.digest(fmt.Sprint(d.Consequences)); tb.title != nil {
		d.Title = v.cell(t, tb.title, row).Text
	}
	for _, c := range d.Consequences {
		if other := v.table(c.Table); c.Rule == shape.Restrict {
			d.Obstacle = "Other rows still refer to it. Delete or change those first"
		} else if other != nil {
			d.Obstacle = cmp.Or(d.Obstacle, other.unchecked)
		}
	}
	return d, nil
}

func (v *visit) delete(t *rt.Task, tb *table) (outcome string, err error) {
	switch d, err := v.foresee(t, tb); {
	case err != nil:
		return "", err
	case d.Obstacle != "":
		return "", refuse(http.StatusConflict, "Nothing was deleted. %s.", d.Obstacle)
	case d.Digest != v.form.Get("consequences"):
		return "", refuse(http.StatusConflict, "Nothing was deleted, as it would now affect other rows than you were shown.")
	}
	tb.Delete(t, v.rowID(), site)
	return "deleted", nil
}
