package db

// Durable returns the number of the latest commit that is on disk.
func (s *Store) Durable() uint64 { return s.log.Durable() }
