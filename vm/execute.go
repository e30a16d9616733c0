package vm

import (
	"math"

	"wo/rt"
	"wo/rt/txn"
)

// execute is the interpreter's loop. It returns at a yield or a fail; all other
// traps leave it as panics.
//
// An operation that can trap tests for the common case itself and leaves the rest
// to the runtime's function, so that the site is looked up only when it is needed.
func (m *machine) execute(in *instr, r window) (value, *rt.Trap) {
	for {
		switch in.op {
		case opMove:
			*r.at(in.a) = *r.at(in.b)
		case opConst:
			r.at(in.a).setInt(in.k)
		case opLoad:
			*r.at(in.a) = in.constant

		case opAdd:
			r.at(in.a).setInt(r.at(in.b).n + r.at(in.c).n)
		case opSub:
			r.at(in.a).setInt(r.at(in.b).n - r.at(in.c).n)
		case opMul:
			r.at(in.a).setInt(r.at(in.b).n * r.at(in.c).n)
		case opDiv:
			if x, y := r.at(in.b).n, r.at(in.c).n; y > 0 {
				r.at(in.a).setInt(x / y)
			} else {
				r.at(in.a).setInt(rt.Div(x, y, m.site(in, r)))
			}
		case opRem:
			if x, y := r.at(in.b).n, r.at(in.c).n; y > 0 {
				r.at(in.a).setInt(x % y)
			} else {
				r.at(in.a).setInt(rt.Rem(x, y, m.site(in, r)))
			}
		case opAnd:
			r.at(in.a).setInt(r.at(in.b).n & r.at(in.c).n)
		case opOr:
			r.at(in.a).setInt(r.at(in.b).n | r.at(in.c).n)
		case opXor:
			r.at(in.a).setInt(r.at(in.b).n ^ r.at(in.c).n)
		case opShl:
			if x, n := r.at(in.b).n, r.at(in.c).n; uint64(n) < 64 {
				r.at(in.a).setInt(x << n)
			} else {
				rt.Shl(x, n, m.site(in, r))
			}
		case opShr:
			if x, n := r.at(in.b).n, r.at(in.c).n; uint64(n) < 64 {
				r.at(in.a).setInt(x >> n)
			} else {
				rt.Shr(x, n, m.site(in, r))
			}
		case opAddK:
			r.at(in.a).setInt(r.at(in.b).n + in.k)
		case opMulK:
			r.at(in.a).setInt(r.at(in.b).n * in.k)
		case opDivK:
			r.at(in.a).setInt(r.at(in.b).n / in.k)
		case opRemK:
			r.at(in.a).setInt(r.at(in.b).n % in.k)
		case opAndK:
			r.at(in.a).setInt(r.at(in.b).n & in.k)
		case opXorK:
			r.at(in.a).setInt(r.at(in.b).n ^ in.k)
		case opShlK:
			r.at(in.a).setInt(r.at(in.b).n << (in.k & 63))
		case opShrK:
			r.at(in.a).setInt(r.at(in.b).n >> (in.k & 63))

		case opAddFloat:
			r.at(in.a).setFloat(r.at(in.b).float() + r.at(in.c).float())
		case opSubFloat:
			r.at(in.a).setFloat(r.at(in.b).float() - r.at(in.c).float())
		case opMulFloat:
			r.at(in.a).setFloat(r.at(in.b).float() * r.at(in.c).float())
		case opDivFloat:
			r.at(in.a).setFloat(r.at(in.b).float() / r.at(in.c).float())
		case opAddFloatK:
			r.at(in.a).setFloat(r.at(in.b).float() + ofInt(in.k).float())
		case opMulFloatK:
			r.at(in.a).setFloat(r.at(in.b).float() * ofInt(in.k).float())
		case opDivFloatK:
			r.at(in.a).setFloat(r.at(in.b).float() / ofInt(in.k).float())
		case opFloat:
			r.at(in.a).setFloat(rt.Float(r.at(in.b).n))
		case opSqrt:
			r.at(in.a).setFloat(math.Sqrt(r.at(in.b).float()))

		case opSome:
			*r.at(in.a) = r.at(in.b).some()
		case opNumber:
			r.at(in.a).setInt(r.at(in.b).n)
		case opTruth:
			v := *r.at(in.b)
			*r.at(in.a) = v.tagged(rt.BoolToInt(v.bool()))
		case opTag:
			v := *r.at(in.b)
			if !v.isNil() {
				v = v.tagged(in.k)
			}
			*r.at(in.a) = v
		case opMust:
			if r.at(in.a).isNil() {
				return value{}, rt.NullReceiver(m.site(in, r))
			}

		case opJump:
			goto jump
		case opIfNil:
			if r.at(in.a).isNil() {
				goto jump
			}
		case opIfSome:
			if !r.at(in.a).isNil() {
				goto jump
			}
		case opIfSame:
			if *r.at(in.a) == *r.at(in.b) {
				goto jump
			}
		case opIfDiffer:
			if *r.at(in.a) != *r.at(in.b) {
				goto jump
			}
		case opIfLess:
			if r.at(in.a).n < r.at(in.b).n {
				goto jump
			}
		case opIfAtMost:
			if r.at(in.a).n <= r.at(in.b).n {
				goto jump
			}
		case opIfEqualK:
			if r.at(in.a).n == in.k {
				goto jump
			}
		case opIfUnequalK:
			if r.at(in.a).n != in.k {
				goto jump
			}
		case opIfAtMostK:
			if r.at(in.a).n <= in.k {
				goto jump
			}
		case opIfAtLeastK:
			if r.at(in.a).n >= in.k {
				goto jump
			}
		case opIfEqualFloat:
			if (r.at(in.a).float() == r.at(in.b).float()) == (in.k != 0) {
				goto jump
			}
		case opIfLessFloat:
			if (r.at(in.a).float() < r.at(in.b).float()) == (in.k != 0) {
				goto jump
			}
		case opIfUpToFloat:
			if (r.at(in.a).float() <= r.at(in.b).float()) == (in.k != 0) {
				goto jump
			}
		case opIfEqualText:
			if (r.at(in.a).text() == r.at(in.b).text()) == (in.k != 0) {
				goto jump
			}
		case opIfLessText:
			if (r.at(in.a).text() < r.at(in.b).text()) == (in.k != 0) {
				goto jump
			}
		case opSwitch:
			in = in.moved(offset(1+r.at(in.a).n) * instrSize)
			goto jump
		case opNextInt:
			if next := r.at(in.b); next.n < r.at(in.b+valueSize).n {
				r.at(in.a).setInt(next.n)
				next.n++
				goto jump
			}
		case opNextItem:
			if next := r.at(in.b + valueSize); next.n < r.at(in.b+2*valueSize).n {
				*r.at(in.a) = *m.item(r.at(in.b).list(), next.n, in, r)
				next.n++
				goto jump
			}
		case opNextRow:
			if next := r.at(in.b + valueSize); next.n < r.at(in.b+2*valueSize).n {
				found := r.at(in.b).object().at(offset(next.n) * valueSize)
				r.at(in.a).setInt(found.n)
				*r.at(in.a + valueSize) = found.tagged(0)
				next.n++
				goto jump
			}

		case opNew:
			*r.at(in.a) = newObject(r.span(in.b, int64(in.c/valueSize))).tagged(in.k)
		case opField:
			*r.at(in.a) = *r.at(in.b).field(in.c)
		case opColumn:
			r.at(in.a).setInt(pointer[row](*r.at(in.b)).Word(int(in.k)))
		case opSetField:
			*r.at(in.a).field(in.c) = *r.at(in.b)
		case opItem:
			*r.at(in.a) = *m.item(r.at(in.b).list(), r.at(in.c).n, in, r)
		case opSetItem:
			*m.item(r.at(in.a).list(), r.at(in.b).n, in, r) = *r.at(in.c)
		case opPush:
			l := r.at(in.a).list()
			if len(l.Items) == cap(l.Items) {
				double(l, in.k != 0)
			}
			l.Push(*r.at(in.b))
		case opLen:
			r.at(in.a).setInt(r.at(in.b).list().Len())
		case opByte:
			if s, i := r.at(in.b).text(), r.at(in.c).n; uint64(i) < uint64(len(s)) {
				r.at(in.a).setInt(int64(s[i]))
			} else {
				rt.ByteAt(s, i, m.site(in, r))
			}
		case opGetWord:
			v, found := pointer[wordMap](*r.at(in.b)).Lookup(r.at(in.c).n)
			if found && in.k != 0 {
				v = v.some()
			}
			*r.at(in.a) = v
		case opGetText:
			v, found := pointer[textMap](*r.at(in.b)).Lookup(r.at(in.c).text())
			if found && in.k != 0 {
				v = v.some()
			}
			*r.at(in.a) = v
		case opSetWord:
			pointer[wordMap](*r.at(in.a)).Set(r.at(in.b).n, *r.at(in.c))
		case opSetText:
			pointer[textMap](*r.at(in.a)).Set(r.at(in.b).text(), *r.at(in.c))

		case opCall, opInvoke:
			callee := in.callee
			if in.op == opInvoke {
				callee = in.methods.choose(r.at(in.b + valueSize))
			}
			depth := (r.at(0).n + 1) & in.k
			if depth > rt.MaxDepth || !r.fits(in.b+callee.frameSize, m.last) {
				r = m.makeRoom(in, r, callee, depth)
			}
			r = r.moved(in.b)
			*r.at(0) = ofPointer(in).tagged(depth)
			in = callee.entry()
			continue
		case opReturn:
			result := *r.at(in.a)
			in = pointer[instr](*r.at(0))
			r = r.moved(-in.b)
			*r.at(in.a) = result
		case opNative:
			result := in.native(m.task, r.span(in.b, in.k), m.site(in, r))
			*r.at(in.a) = result
		case opControl:
			frame := r.index(m.stack)
			m.latest = position{in, r}
			in.control(m.task, block{m, in, frame})
			r = m.window(frame)
			goto jump
		case opYield:
			return *r.at(in.a), nil

		case opTry:
			m.pushCatch(in, r)
		case opBegin:
			either(in.k != 0, txn.BeginFunc, txn.Begin)(m.task, m.site(in, r))
			m.pushCatch(in, r)
		case opUntry:
			m.popCatch()
		case opCommit:
			if m.task.Alerted() { // a block that slept may have held up writers
				m.attend(in, r)
			}
			m.popCatch()
			txn.Commit(m.task, m.site(in, r))
		case opPoll:
			if m.task.Alerted() {
				m.attend(in, r)
			}
		case opFail:
			return value{}, rt.Failure(r.at(in.a).text(), m.site(in, r))
		}
		in = in.moved(instrSize)
		continue
	jump:
		in = in.moved(in.c)
	}
}

// item returns the place of l[i], for an instruction that traps if there is none.
func (m *machine) item(l *list, i int64, in *instr, r window) *value {
	if uint64(i) >= uint64(len(l.Items)) {
		panic(m.badIndex(in, r))
	}
	return &l.Items[i]
}

//go:noinline
func (m *machine) badIndex(in *instr, r window) *rt.Trap {
	return &rt.Trap{Code: rt.Bounds, Msg: "multi index out of range", At: m.site(in, r)}
}
