package facts

import "wo/frontend/typed"

// Extension returns the value of s if s looks like `p = p .. t` for a field or an
// element p, and otherwise nil. It is only a hint that the text may keep growing.
func Extension(s *typed.Assign) *typed.Concat {
	joined, ok := s.Value.(*typed.Concat)
	if !ok || len(joined.Parts) < 2 {
		return nil
	}
	start := joined.Parts[0]
	if unwrapped, ok := start.(*typed.Convert); ok {
		start = unwrapped.X
	}
	switch target := s.Target.(type) {
	case *typed.FieldRef:
		if read, ok := start.(*typed.FieldRef); ok && read.Field == target.Field {
			return joined
		}
	case *typed.Index:
		if _, ok := start.(*typed.Index); ok {
			return joined
		}
	}
	return nil
}
