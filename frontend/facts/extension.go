package facts

import "wo/frontend/typed"

// Extension returns the value of s if s looks like `p = p .. t` for a local, a field
// or an element p, and otherwise nil. It is only a hint that the text may keep
// growing. If p is optional, the result is what s wraps.
func Extension(s *typed.Assign) *typed.Concat {
	value := s.Value
	if wrapped, ok := value.(*typed.Convert); ok && wrapped.Kind == typed.Wrap {
		value = wrapped.X
	}
	joined, ok := value.(*typed.Concat)
	if !ok || len(joined.Parts) < 2 {
		return nil
	}
	start := joined.Parts[0]
	if unwrapped, ok := start.(*typed.Convert); ok {
		start = unwrapped.X
	}
	switch target := s.Target.(type) {
	case *typed.Local:
		if read, ok := start.(*typed.Local); ok && read.Var == target.Var {
			return joined
		}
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
