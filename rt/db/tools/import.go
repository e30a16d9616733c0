package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// An Imported is how many rows an import added, and the verdict on the store that it left.
type Imported struct {
	*Verdict
	Added int64
}

// Import adds the rows of an export to the store, creating it if need be. It
// changes nothing unless all of them fit.
func (s Store) Import(r io.Reader) (done Imported, err error) {
	im := importer{schema: new(shape.Schema), tables: map[string]*importedTable{}}
	write := func(replace replacer) (err error) {
		if done.Added, err = im.read(r, s.Progress); err != nil {
			return err
		}
		if done.Verdict, err = check(im.schema, im.rows); err != nil {
			return err
		}
		return replace(im.schema.Encode(), im.rows)
	}
	err = s.home().receive(func(create creator) error {
		return write(func(schema []byte, fill func(journal.Emit) error) error {
			return create(&journal.Head{Identity: journal.NewIdentity(), Schema: schema, End: journal.Leap(0)}, fill)
		})
	})
	if isOccupied(err) && done.Verdict == nil {
		err = s.home().rewrite(func(c *contents, replace replacer) error {
			if err := im.keep(c); err != nil {
				return err
			}
			return write(replace)
		})
	}
	return done, err
}

// An importer holds the whole of the store to be.
type importer struct {
	schema *shape.Schema
	tables map[string]*importedTable

	promised, found int64 // how many rows the last header says follow it, and how many have
}

type importedTable struct {
	rows   []importedRow
	lastID int64
}

type importedRow struct {
	id   int64
	body []byte
}

func (im *importer) table(name string) *importedTable {
	if im.tables[name] == nil {
		im.tables[name] = new(importedTable)
	}
	return im.tables[name]
}

func (im *importer) add(table string, op *wire.Op) {
	t := im.table(table)
	if t.lastID = max(t.lastID, op.ID); op.Verb == wire.Insert {
		t.rows = append(t.rows, importedRow{op.ID, bytes.Clone(op.Body)})
	}
}

// keep takes in what the store already holds.
func (im *importer) keep(c *contents) error {
	im.schema = c.schema
	return c.rows(func(op *wire.Op) error {
		im.add(c.schema.Tables[op.Table].Name, op)
		return nil
	})
}

func (im *importer) read(r io.Reader, progress func(int64)) (rows int64, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, journal.MaxRow)
	empty := true
	for number := 1; lines.Scan(); number++ {
		if progress != nil {
			progress(int64(len(lines.Bytes())))
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		empty = false
		isRow, err := im.line(line)
		if err != nil {
			return 0, fmt.Errorf("line %d: %w", number, err)
		} else if isRow {
			rows++
			im.found++
		}
	}
	if lines.Err() == nil && empty {
		return 0, errors.New("the input is empty; pass what `wo db export` wrote on standard input")
	}
	return rows, cmp.Or(lines.Err(), im.checkWhole())
}

// checkWhole is for the end of an export, which nothing else tells from a cut between two lines.
func (im *importer) checkWhole() error {
	if im.found < im.promised {
		return fmt.Errorf(`the export is cut short: it has %d of its %d rows; export again, or if rows were taken out on purpose, correct "rows" in its first line`,
			im.found, im.promised)
	}
	return nil
}

func (im *importer) line(line []byte) (isRow bool, err error) {
	object, err := parseLine(line)
	if err != nil {
		return false, err
	}
	if _, isHeader := object["wo_store"]; isHeader {
		return false, im.header(line)
	}
	name, named := object["table"].(string)
	id, _ := object["id"].(json.Number)
	row, hasRow := object["row"].(jsonObject)
	op := wire.Op{Verb: wire.Insert}
	if op.ID, err = id.Int64(); err != nil || op.ID < 1 || op.ID > maxID || !named || !hasRow || len(object) != 3 {
		return false, errors.New(`expected {"table": NAME, "id": a positive number, "row": {…}}`)
	}
	number := shape.Index(im.schema.Tables, name)
	if number < 0 {
		return false, fmt.Errorf("there is no table %q in the store, or in a header line before this one", name)
	}
	if op.Body, err = encodeRow(&im.schema.Tables[number], row); err != nil {
		return false, fmt.Errorf("%s.%w", name, err)
	}
	im.add(name, &op)
	return true, nil
}

// maxID leaves a table more ids than it could ever issue.
const maxID = 1 << 62

// header adds the tables that a header describes.
func (im *importer) header(line []byte) error {
	var head header
	if err := json.Unmarshal(line, &head); err != nil {
		return err
	}
	if head.Version != 1 && (head.Version != exportVersion || head.Rows == nil) || head.Schema == nil {
		return fmt.Errorf("expected a header of version %d with a schema and a number of rows, or one of version 1 with a schema", exportVersion)
	}
	if err := im.checkWhole(); err != nil {
		return err
	}
	if im.found, im.promised = 0, 0; head.Rows != nil {
		im.promised = *head.Rows
	}
	if err := head.Schema.Resolve(); err != nil {
		return err
	}
	if err := im.adoptMigrations(head.Schema.Migrations); err != nil {
		return err
	}
	tables := slices.Clone(im.schema.Tables)
	for _, t := range head.Schema.Tables {
		switch number := shape.Index(tables, t.Name); {
		case number < 0:
			tables = append(tables, t)
		case tables[number].Dropped():
			tables[number] = t
		case !tables[number].Holds(&t):
			return fmt.Errorf("table %s differs from what the store has; import into a new directory", t.Name)
		}
		if head.LastIDs[t.Name] > maxID {
			return fmt.Errorf("the last id of %s is too large", t.Name)
		}
		im.add(t.Name, &wire.Op{Verb: wire.LastID, ID: head.LastIDs[t.Name]})
	}
	im.schema = shape.NewSchema(tables, im.schema.Migrations)
	return nil
}

// adoptMigrations sees to it that all rows have been through the same migrations.
func (im *importer) adoptMigrations(theirs []string) error {
	ours := im.schema.Migrations
	if !slices.ContainsFunc(im.schema.Tables, func(t shape.Table) bool { return len(im.table(t.Name).rows) > 0 }) {
		im.schema.Migrations = theirs
		return nil
	}
	for _, name := range slices.Concat(ours, theirs) {
		if slices.Contains(ours, name) != slices.Contains(theirs, name) {
			return fmt.Errorf("migration %q has run on only one of the store and the export; import into a new directory, start the latest program on both, and export again", name)
		}
	}
	return nil
}

func (im *importer) rows(emit journal.Emit) error {
	for number, described := range im.schema.Tables {
		t := im.table(described.Name)
		slices.SortFunc(t.rows, func(a, b importedRow) int { return cmp.Compare(a.id, b.id) })
		for i, row := range t.rows {
			if i > 0 && t.rows[i-1].id == row.id {
				return fmt.Errorf("%s would have two rows with id %d", described.Name, row.id)
			}
			if err := emit(&wire.Op{Verb: wire.Insert, Table: number, ID: row.id, Body: row.body}); err != nil {
				return err
			}
		}
		if err := emit(&wire.Op{Verb: wire.LastID, Table: number, ID: t.lastID}); err != nil {
			return err
		}
	}
	return nil
}
