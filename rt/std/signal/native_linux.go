package signal

import "syscall"

func native(number int64) (syscall.Signal, bool) {
	const lastRealTime = 64
	return syscall.Signal(number), 0 <= number && number <= lastRealTime
}
