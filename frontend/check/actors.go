package check

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// receiveOf returns the method that makes class fit to be an actor, or nil.
func (c *checker) receiveOf(class *typed.Class) *typed.Func {
	receive := c.method(class, "receive")
	if receive == nil || receive.Self == nil || len(receive.Params) != 1 || c.generics[receive] != nil {
		return nil
	}
	if message := receive.Params[0].Type; classOf(message) == nil && !isUnion(message) && !isTypeParam(message) && message != typed.Invalid {
		return nil
	}
	return receive
}

// noteReceiver lets class decide what a `call` with its message returns.
func (c *checker) noteReceiver(class *typed.Class) {
	receive := c.receiveOf(class)
	if receive == nil || c.abstract[class] && !c.isAbstract(receive.Params[0].Type) {
		return
	}
	key := typeKey(receive.Params[0].Type)
	if known := c.receivers[key]; len(known) == 0 || !sameOrInvalid(known[0].Result, receive.Result) {
		c.receivers[key] = append(known, receive)
	}
}

// instantiateReceivers makes the instances of generic classes that message alone decides.
func (b *body) instantiateReceivers(message typed.Type, at source.Span) {
	for _, class := range b.classes {
		if g := b.generics[class.typed]; g != nil {
			if receive := b.receiveOf(class.typed); receive != nil {
				if args := b.matching(g.params, receive.Params[0].Type, message); !slices.Contains(args, nil) {
					b.instantiate(g, args, at)
				}
			}
		}
	}
}

func (b *body) spawn(e *syntax.Ctor, state *typed.New) typed.Expr {
	at := keyword(e, "spawn")
	receive := b.receiveOf(state.Class)
	if receive == nil {
		b.diags.Report(diag.NoReceive, at, "to be an actor, `%s` needs a method `fn receive(msg: M)`, where M is a class, a record or a union", state.Class)
	}
	if receive == nil || receive.Params[0].Type == typed.Invalid {
		return invalid(e.Span(), state)
	}
	return &typed.Spawn{Info: infoAt(e, at, &typed.Actor{Message: receive.Params[0].Type}), State: state, Receive: b.need(receive)}
}

// checkMessage checks send, call, monitor and time.after.
func (u *builtinUse) checkMessage() typed.Type {
	op := u.out.Func.Op
	if op == builtin.After {
		u.take(typed.Int)
	} else if op == builtin.Monitor && u.takeAddress() == nil {
		return typed.Invalid
	}
	target := u.takeAddress()
	if target == nil {
		return typed.Invalid
	}
	u.out.Args = append(u.out.Args, u.convertTo(u.next(), dest{typ: target.Message, at: u.out.At}))
	if op == builtin.Call {
		if len(u.receivers[typeKey(target.Message)]) == 0 {
			u.instantiateReceivers(target.Message, u.out.Span)
		}
		u.replies = append(u.replies, func() { u.replyType(target.Message) })
		return u.replyType(target.Message)
	}
	return typed.Void
}

// takeAddress checks the next argument, and returns nil unless it is an actor.
func (u *builtinUse) takeAddress() *typed.Actor {
	x := u.takePlain()
	actor, ok := x.Type().(*typed.Actor)
	if !ok && x.Type() != typed.Invalid {
		u.diags.Report(diag.TypeMismatch, x.Where().Span, "`%s` needs an actor here, as `spawn` gives, not `%s`", u.out.Func, x.Type())
	}
	return actor
}

// replyType returns the one result of all the methods that receive message.
func (u *builtinUse) replyType(message typed.Type) typed.Type {
	receivers := u.receivers[typeKey(message)]
	if len(receivers) == 0 {
		if len(u.dropped) == 0 && !u.truncated {
			u.diags.Report(diag.BadReply, u.out.Span, "no class receives `%s`, so nothing says what `call` returns", message)
		}
		return typed.Invalid
	}
	switch first, last := receivers[0], receivers[len(receivers)-1]; {
	case first.Result == typed.Void:
		u.diags.Report(diag.BadReply, u.out.Span, "`%s.receive` declares no result for `call` to return; declare one, or use `send`", first.Class).
			Relate(first.Span, "declared here")
	case last != first:
		u.diags.Report(diag.BadReply, u.out.Span, "`%s` replies to `%s` with %s, but `%s` with %s; `call` needs them to agree",
			first.Class, message, first.Result, last.Class, last.Result).Relate(last.Span, "declared here")
	default:
		return first.Result
	}
	return typed.Invalid
}
