package tools

import (
	"wo/rt/db"
	"wo/rt/db/place"
)

// Rehearse does in memory what starting a program on the store would. It holds all the rows.
func (s Store) Rehearse(program *db.Schema, o db.Options) (db.Rehearsal, error) {
	c, err := s.read()
	if absent(err) {
		return program.Rehearse(nil, place.Name(s.Path), o)
	} else if err != nil {
		return db.Rehearsal{}, err
	}
	defer c.Close()
	return program.Rehearse(c.Image, c.name, o)
}
