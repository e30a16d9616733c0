package typed

// JSONKey returns the type as which m's keys are decoded. A row is read as its id.
func (m *Map) JSONKey() Type {
	if row, ok := m.Key.(*Row); ok {
		return &Row{Class: row.Class, Ref: true}
	}
	return m.Key
}

// NullMeansDefault reports whether decoding null into f gives its default. An
// optional field takes null for nil, and gets its default only if it is missing.
func (f *Field) NullMeansDefault() bool { return f.Default != nil && !IsOptional(f.Type) }
