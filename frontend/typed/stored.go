package typed

import "slices"

// Stored returns a name of c as the store has it. That does not change when files
// move, and tells the classes of each dependency from all others. "" stays so.
func (c *Class) Stored(name string) string {
	if name == "" || c.File == nil || c.File.Dependency == "" {
		return name
	}
	return c.File.Dependency + "/" + name
}

// FormerName is String for the name in c's @was, or "" if it has none.
func (c *Class) FormerName() string {
	if c.Was == "" {
		return ""
	}
	return c.Was + typeArgsText(c.TypeArgs)
}

// KeepsFormerKey reports whether a job's payload may have f, one of fields, under the
// name in its @was. It may unless another of them lays claim to that.
func (f *Field) KeepsFormerKey(fields []*Field) bool {
	return f.Was != "" && !slices.ContainsFunc(fields, func(other *Field) bool {
		return other.JSONName == f.Was || other != f && other.Was == f.Was
	})
}
