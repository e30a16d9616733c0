package typed

// CanBeCleared reports whether f has a default that a form overrides by sending
// nothing, as it does for a checkbox or a list of choices.
func (f *Field) CanBeCleared() bool {
	_, isList := f.Type.(*List)
	return f.Default != nil && (isList || f.Type == Bool)
}
