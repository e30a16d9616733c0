package rt

import "math"

// Div is a / b.
func Div(a, b int64, at Site) int64 {
	checkDivision(a, b, at)
	return a / b
}

// Rem is a % b.
func Rem(a, b int64, at Site) int64 {
	checkDivision(a, b, at)
	return a % b
}

func checkDivision(a, b int64, at Site) {
	if b == 0 {
		panic(&Trap{Code: Div0, Msg: "division by zero", At: at})
	}
	if b == -1 && a == math.MinInt64 {
		panic(&Trap{Code: Div0, Msg: "INT64_MIN / -1 overflows", At: at})
	}
}

// Shl is a << n.
func Shl(a, n int64, at Site) int64 { return a << shiftCount(n, at) }

// Shr is a >> n, which keeps the sign.
func Shr(a, n int64, at Site) int64 { return a >> shiftCount(n, at) }

func shiftCount(n int64, at Site) uint64 {
	if uint64(n) > 63 {
		panic(&Trap{Code: Shift, Msg: "shift count out of range 0..63", At: at})
	}
	return uint64(n)
}

// InRange is `n in range(from, to)`.
func InRange(n, from, to int64) bool { return from <= n && n < to }

// BoolToInt is 1 for true and 0 for false.
func BoolToInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// maxAllocation is the size in bytes past which a request is hopeless. Go would
// end the process rather than fail it.
const maxAllocation = min(1<<37, math.MaxInt)

// CheckAllocation traps OOM if there is no hope of room for count items of size bytes.
func CheckAllocation(count, size uint64, at Site) {
	if count > maxAllocation/size {
		panic(&Trap{Code: OOM, Msg: "out of memory", At: at})
	}
}
