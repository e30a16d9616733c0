package vm

import "wo/rt"

// An instr is one instruction.
type instr struct {
	op      opcode
	a, b, c offset
	k       int64
	*detail // nil if the opcode needs none
}

// A detail is the operands that do not fit in an instruction.
type detail struct {
	callee   *function
	methods  *dispatch
	native   native
	control  control
	constant value
	// at is the site to blame for a trap. It is empty in a field's default, whose
	// traps belong to its caller.
	at      rt.Site
	isShown bool   // at is a line of the stack of a trap that passes this instruction
	note    string // for the disassembler
}

// A native is an operation that is written in Go. args are live registers, so it
// must not keep the slice.
type native func(t *rt.Task, args []value, at rt.Site) value

// A control is a native that runs the code after its instruction, any number of
// times. That is how bytecode gets inside the callbacks and iterators of the store.
type control func(t *rt.Task, body block)

type opcode uint8

// The opcodes. A, B and C are registers, K is a constant and J is a jump, which
// is held in C. A is written only once nothing can trap and the rest has been read.
const (
	opMove  opcode = iota // A = B
	opConst               // A = K, the bits of a number; also nil
	opLoad                // A = the detail's constant

	opAdd  // A = B + C, as Ints
	opSub  // A = B - C
	opMul  // A = B * C
	opDiv  // A = B / C; traps
	opRem  // A = B % C; traps
	opAnd  // A = B & C
	opOr   // A = B | C
	opXor  // A = B ^ C
	opShl  // A = B << C; traps
	opShr  // A = B >> C; traps
	opAddK // A = B + K
	opMulK // A = B * K
	opDivK // A = B / K, which is not 0 or -1
	opRemK // A = B % K, likewise
	opAndK // A = B & K
	opXorK // A = B ^ K; also not, and the negation of a Float
	opShlK // A = B << K, which is in range
	opShrK // A = B >> K, likewise

	opAddFloat  // A = B + C, as Floats
	opSubFloat  // A = B - C
	opMulFloat  // A = B * C
	opDivFloat  // A = B / C
	opAddFloatK // A = B + K
	opMulFloatK // A = B * K
	opDivFloatK // A = B / K
	opFloat     // A = float(B)
	opSqrt      // A = math.sqrt(B)

	opSome   // A = the number or text B, made optional
	opNumber // A = the number in B, zero for nil; also the length of a text
	opTruth  // A = B != 0, keeping nil
	opTag    // A = the object B as an interface value of class K, keeping nil
	opMust   // trap if A is nil

	opJump         // go to J
	opIfNil        // go to J if A is nil
	opIfSome       // go to J unless A is nil
	opIfSame       // go to J if A and B are the same two words
	opIfDiffer     // go to J unless they are
	opIfLess       // go to J if A < B, as Ints
	opIfAtMost     // go to J if A <= B
	opIfEqualK     // go to J if A == K
	opIfUnequalK   // go to J if A != K
	opIfAtMostK    // go to J if A <= K
	opIfAtLeastK   // go to J if A >= K
	opIfEqualFloat // go to J if A == B, as Floats, has the truth K
	opIfLessFloat  // go to J if A < B has the truth K
	opIfUpToFloat  // go to J if A <= B has the truth K
	opIfEqualText  // go to J if A == B, as Texts, has the truth K
	opIfLessText   // go to J if A < B has the truth K
	opSwitch       // take the jump that is as far past the next one as A's variant
	opNextInt      // if B < B+1 { A = B; B += 1; go to J }
	opNextItem     // if B+1 < B+2 { A = B[B+1]; B+1 += 1; go to J }; traps
	opNextRow      // the same for a batch of rows, with the handle in A and the row in A+1

	opNew      // A = an object of variant K whose fields are the C registers from B
	opField    // A = field C of B
	opColumn   // A = the number at place K in the row B
	opSetField // field C of A = B
	opItem     // A = B[C], of a list; traps
	opSetItem  // A[B] = C; traps
	opPush     // push(A, B); K is 1 if the list holds numbers
	opLen      // A = len(B), of a list
	opByte     // A = byte_at(B, C); traps
	opGetWord  // A = B[C], of a map with numbers as keys; made optional if K is 1
	opGetText  // the same, with texts as keys
	opSetWord  // A[B] = C, of a map with numbers as keys
	opSetText  // the same, with texts as keys

	opCall    // A = callee(B+1, ...), whose frame starts at B; K masks the depth, and is 0 outside a recursion
	opInvoke  // the same, for a method of the interface value B+1
	opReturn  // return A
	opNative  // A = native(the K registers from B)
	opControl // run control on the registers from B and the code that follows; go to J
	opYield   // end one run of a control's code, with the result A

	opTry    // push a catch frame that puts the Error in A, with its stack if K is 1, and goes to J
	opBegin  // begin a transaction, that of a function if K is 1, and push a catch frame that aborts it; traps
	opUntry  // pop a catch frame
	opCommit // pop a catch frame, and commit; traps
	opPoll   // end the task if it is cut off
	opFail   // trap with the message A

	opcodeCount
)

// opcodes gives the name of each opcode and the operands that it uses. F is K
// as a Float, and N is C as a plain number.
var opcodes = [opcodeCount]struct{ name, operands string }{
	opMove: {"move", "AB"}, opConst: {"const", "AK"}, opLoad: {"load", "A"},

	opAdd: {"add", "ABC"}, opSub: {"sub", "ABC"}, opMul: {"mul", "ABC"}, opDiv: {"div", "ABC"}, opRem: {"rem", "ABC"},
	opAnd: {"and", "ABC"}, opOr: {"or", "ABC"}, opXor: {"xor", "ABC"}, opShl: {"shl", "ABC"}, opShr: {"shr", "ABC"},
	opAddK: {"add.k", "ABK"}, opMulK: {"mul.k", "ABK"}, opDivK: {"div.k", "ABK"}, opRemK: {"rem.k", "ABK"},
	opAndK: {"and.k", "ABK"}, opXorK: {"xor.k", "ABK"}, opShlK: {"shl.k", "ABK"}, opShrK: {"shr.k", "ABK"},

	opAddFloat: {"add.f", "ABC"}, opSubFloat: {"sub.f", "ABC"}, opMulFloat: {"mul.f", "ABC"}, opDivFloat: {"div.f", "ABC"},
	opAddFloatK: {"add.fk", "ABF"}, opMulFloatK: {"mul.fk", "ABF"}, opDivFloatK: {"div.fk", "ABF"},
	opFloat: {"float", "AB"}, opSqrt: {"sqrt", "AB"},

	opSome: {"some", "AB"}, opNumber: {"number", "AB"}, opTruth: {"truth", "AB"}, opTag: {"tag", "ABK"}, opMust: {"must", "A"},

	opJump: {"jump", "J"}, opIfNil: {"if.nil", "AJ"}, opIfSome: {"if.some", "AJ"},
	opIfSame: {"if.same", "ABJ"}, opIfDiffer: {"if.differ", "ABJ"}, opIfLess: {"if.lt", "ABJ"}, opIfAtMost: {"if.le", "ABJ"},
	opIfEqualK: {"if.eq.k", "AKJ"}, opIfUnequalK: {"if.ne.k", "AKJ"}, opIfAtMostK: {"if.le.k", "AKJ"}, opIfAtLeastK: {"if.ge.k", "AKJ"},
	opIfEqualFloat: {"if.eq.f", "ABKJ"}, opIfLessFloat: {"if.lt.f", "ABKJ"}, opIfUpToFloat: {"if.le.f", "ABKJ"},
	opIfEqualText: {"if.eq.t", "ABKJ"}, opIfLessText: {"if.lt.t", "ABKJ"},
	opSwitch: {"switch", "A"}, opNextInt: {"next.int", "ABJ"}, opNextItem: {"next.item", "ABJ"}, opNextRow: {"next.row", "ABJ"},

	opNew: {"new", "ABNK"}, opField: {"field", "ABN"}, opColumn: {"column", "ABK"}, opSetField: {"set.field", "ANB"},
	opItem: {"item", "ABC"}, opSetItem: {"set.item", "ABC"}, opPush: {"push", "ABK"}, opLen: {"len", "AB"}, opByte: {"byte", "ABC"},
	opGetWord: {"get.word", "ABCK"}, opGetText: {"get.text", "ABCK"}, opSetWord: {"set.word", "ABC"}, opSetText: {"set.text", "ABC"},

	opCall: {"call", "AB"}, opInvoke: {"invoke", "AB"}, opReturn: {"return", "A"},
	opNative: {"native", "ABK"}, opControl: {"control", "BJ"}, opYield: {"yield", "A"},

	opTry: {"try", "AJ"}, opBegin: {"begin", "K"}, opUntry: {"untry", ""}, opCommit: {"commit", ""},
	opPoll: {"poll", ""}, opFail: {"fail", "A"},
}

func (op opcode) String() string { return opcodes[op].name }
