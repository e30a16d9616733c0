package vm

import (
	"fmt"
	"strings"
)

// The machine runs without bounds checks, unless it is built with the tag vmchecks,
// as tests are. Then every function is verified before it runs, and every object
// knows how many fields it has.

// verify panics if f could reach outside its frame or its code.
func (f *function) verify() {
	for pc, in := range f.code {
		require := func(holds bool, what string) {
			if !holds {
				panic(fmt.Sprintf("vm: %s of %s at %d in %s is out of bounds", what, in.op, pc, f.source.Name))
			}
		}
		operands := opcodes[in.op].operands
		for name, first := range map[string]offset{"A": in.a, "B": in.b, "C": in.c} {
			if strings.Contains(operands, name) {
				require(first >= 0 && first+in.width(name)*valueSize <= f.frameSize, "register "+name)
			}
		}
		if strings.Contains(operands, "J") {
			require(uint(pc+int(in.c/instrSize)) < uint(len(f.code)), "the jump")
		}
		require(pc < len(f.code)-1 || in.op == opReturn, "the successor")
	}
}

// width returns how many registers in a row the named operand stands for.
func (in *instr) width(operand string) offset {
	switch {
	case operand != "B":
		return 1
	case in.op == opNative:
		return offset(in.k)
	case in.op == opNew:
		return in.c / valueSize
	case in.op == opNextInt:
		return 2
	case in.op == opNextItem || in.op == opNextRow:
		return 3
	case in.op == opControl:
		return 0 // it may have no operands
	}
	return 1
}

// counted returns a copy of fields that has their number in front of it.
func counted(fields []value) []value {
	return append(append(make([]value, 0, len(fields)+2), ofInt(int64(len(fields)))), fields...)[1 : len(fields)+2]
}

// checkFields panics unless v is an object of at least count fields.
func (v value) checkFields(count int) {
	if v.isNil() || v.p == present || int64(count) > v.object().at(-valueSize).int() {
		panic(fmt.Sprintf("vm: field %d is out of bounds", count-1))
	}
}
