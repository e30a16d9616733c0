package rt

import "math"

// Each function here returns the trap that an operation would raise, or nil.
// With them a try in hot code passes its traps as results, and never panics.

func trapIf(fails bool, code Code, msg string, at Site) *Trap {
	if fails {
		return &Trap{code, msg, at}
	}
	return nil
}

// DivisionTrap foresees [Div] and [Rem].
func DivisionTrap(a, b int64, at Site) *Trap {
	if b == 0 {
		return &Trap{Div0, zeroDivisor, at}
	}
	return trapIf(b == -1 && a == math.MinInt64, Div0, quotientOverflows, at)
}

// ShiftTrap foresees [Shl] and [Shr].
func ShiftTrap(_, n int64, at Site) *Trap { return trapIf(uint64(n) > 63, Shift, badShiftCount, at) }

// IndexTrap foresees [List.At] and [List.Set].
func IndexTrap[T any](l *List[T], i int64, at Site) *Trap {
	return trapIf(uint64(i) >= uint64(len(l.Items)), Bounds, badListIndex, at)
}

// ByteTrap foresees [ByteAt].
func ByteTrap(s string, i int64, at Site) *Trap {
	return trapIf(uint64(i) >= uint64(len(s)), Bounds, badByteIndex, at)
}

// KeyTrap foresees [Map.Get].
func KeyTrap[K comparable, V any](m *Map[K, V], k K, at Site) *Trap {
	return trapIf(!m.Has(k), Key, missingKey, at)
}
