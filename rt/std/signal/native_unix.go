//go:build unix && !linux

package signal

import (
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// linuxNames lists the signals by their Linux numbers, from 1.
const linuxNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT " +
	"CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"

func native(number int64) (syscall.Signal, bool) {
	names := strings.Fields(linuxNames)
	if number < 1 || number > int64(len(names)) {
		return 0, number == 0
	}
	sig := unix.SignalNum("SIG" + names[number-1])
	return sig, sig != 0
}
