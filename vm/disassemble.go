package vm

import (
	"fmt"
	"io"
	"strings"
)

// Disassemble writes the instructions of every function.
func (p *Program) Disassemble(w io.Writer) {
	for _, fn := range p.source.Funcs {
		if fn.File == nil { // the default of a predeclared record
			continue
		}
		compiled := p.functions[fn]
		if compiled == nil {
			continue
		}
		fmt.Fprintf(w, "fn %s, %d registers\n", compiled, compiled.frameSize/valueSize)
		for pc := range compiled.code {
			fmt.Fprintf(w, "%5d  %s\n", pc, compiled.code[pc].show(pc))
		}
		fmt.Fprintln(w)
	}
}

func (f *function) String() string {
	if class := f.source.Class; class != nil {
		return class.Name + "." + f.source.Name
	}
	return f.source.Name
}

func (in *instr) show(pc int) string {
	var operands []string
	for _, operand := range opcodes[in.op].operands {
		operands = append(operands, in.showOperand(operand, pc))
	}
	line := fmt.Sprintf("%-10s %-18s", in.op, strings.Join(operands, " "))
	if in.detail != nil {
		line += " " + in.note
		if in.callee != nil {
			line += in.callee.String()
		}
	}
	return strings.TrimRight(line, " ")
}

func (in *instr) showOperand(operand rune, pc int) string {
	switch operand {
	case 'A':
		return fmt.Sprint("r", in.a/valueSize)
	case 'B':
		return fmt.Sprint("r", in.b/valueSize)
	case 'C':
		return fmt.Sprint("r", in.c/valueSize)
	case 'N':
		return fmt.Sprint(in.c / valueSize)
	case 'J':
		return fmt.Sprint("-> ", pc+int(in.c/instrSize))
	case 'F':
		return fmt.Sprint(ofInt(in.k).float())
	}
	return fmt.Sprint(in.k)
}
