// Package mail is the standard module mail.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/wneessen/go-mail"

	"wo/rt"
	"wo/rt/std/syserr"
)

// The environment variables that configure sending.
const (
	serverVariable = "WO_SMTP"
	senderVariable = "WO_MAIL_FROM"
)

// Send is mail.send.
func Send(t *rt.Task, m *rt.Mail, at rt.Site) {
	m = copyOf(m) // other requests may change it during the wait
	m.Sender = cmp.Or(m.Sender, os.Getenv(senderVariable))
	message, err := compose(m)
	if err != nil {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "mail: " + err.Error(), At: at})
	}
	box, setting := rt.State[outbox](t.Process), os.Getenv(serverVariable)
	t.Depart(at)
	// Every way of sending is a wait, so that tests see the steps that production has.
	t.Wait(func() {
		if !box.keep(m) && setting != "print" {
			err = deliver(t.Context(), setting, message)
		}
	})
	switch {
	case errors.Is(err, context.Canceled):
		panic(rt.ErrCutOff)
	case err != nil:
		panic(syserr.Trap("mail: "+err.Error(), at))
	case setting == "print" && !box.isCapturing():
		rt.PrintErr(t, describe(m), at)
	}
}

func compose(m *rt.Mail) (*mail.Msg, error) {
	if m.To.Len()+m.Cc.Len()+m.Bcc.Len() == 0 {
		return nil, errors.New("there is no recipient")
	}
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	for _, field := range []struct {
		header    mail.AddrHeader
		addresses []string
	}{
		{mail.HeaderFrom, ifGiven(m.Sender)}, {mail.HeaderReplyTo, ifGiven(m.Reply_to)},
		{mail.HeaderTo, m.To.Items}, {mail.HeaderCc, m.Cc.Items}, {mail.HeaderBcc, m.Bcc.Items},
	} {
		if i := slices.IndexFunc(field.addresses, func(a string) bool { return parse(a) == nil }); i >= 0 {
			return nil, fmt.Errorf("%q is not one address", field.addresses[i])
		}
		if err := message.SetAddrHeader(field.header, field.addresses...); err != nil {
			return nil, err
		}
	}
	message.Subject(m.Subject) // which encodes line breaks
	if m.Text != "" || m.Html == "" {
		message.AddAlternativeString(mail.TypeTextPlain, m.Text)
	}
	if m.Html != "" {
		message.AddAlternativeString(mail.TypeTextHTML, m.Html)
	}
	for name, content := range m.Attachments.All() {
		message.AttachReadSeeker(name, strings.NewReader(content))
	}
	return message, nil
}

func ifGiven(address string) []string {
	if address == "" {
		return nil
	}
	return []string{address}
}

// parse returns nil unless text is one address, with or without a name.
func parse(text string) *netmail.Address {
	address, err := netmail.ParseAddress(text)
	if err != nil || strings.ContainsAny(text, "\r\n") {
		return nil
	}
	return address
}

// IsAddress is mail.is_address.
func IsAddress(text string) bool {
	const maxLength = 254 // RFC 5321's, less the angle brackets
	address := parse(text)
	return address != nil && address.Address == text && len(text) <= maxLength
}

// describe gives m as a developer wants to read it, with its links unbroken.
func describe(m *rt.Mail) string {
	recipients := strings.Join(slices.Concat(m.To.Items, m.Cc.Items, m.Bcc.Items), ", ")
	text := fmt.Sprintf("mail to %s: %s\n%s", recipients, rt.OneLine(m.Subject), cmp.Or(m.Text, m.Html))
	for name, content := range m.Attachments.All() {
		text += fmt.Sprintf("\nattached: %s (%d bytes)", rt.OneLine(name), len(content))
	}
	return text
}

func copyOf(m *rt.Mail) *rt.Mail {
	c := *m
	for _, list := range []**rt.List[string]{&c.To, &c.Cc, &c.Bcc} {
		*list = rt.NewList(slices.Clone((*list).Items)...)
	}
	c.Attachments = rt.NewMap[string, string]()
	for name, content := range m.Attachments.All() {
		c.Attachments.Set(name, content)
	}
	return &c
}

// An outbox has the mail of a program that is being tested.
type outbox struct {
	mu        sync.Mutex
	capturing bool
	kept      []*rt.Mail
}

func (box *outbox) isCapturing() bool {
	box.mu.Lock()
	defer box.mu.Unlock()
	return box.capturing
}

func (box *outbox) keep(m *rt.Mail) (kept bool) {
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.capturing {
		box.kept = append(box.kept, m)
	}
	return box.capturing
}

// Capture is mail.capture.
func Capture(t *rt.Task) {
	box := rt.State[outbox](t.Process)
	box.mu.Lock()
	defer box.mu.Unlock()
	box.capturing = true
}

// Outbox is mail.outbox.
func Outbox(t *rt.Task, at rt.Site) *rt.List[*rt.Mail] {
	box := rt.State[outbox](t.Process)
	box.mu.Lock()
	defer box.mu.Unlock()
	if !box.capturing {
		panic(syserr.Trap("mail: there is an outbox only in tests, and after mail.capture()", at))
	}
	copies := rt.NewList[*rt.Mail]()
	for _, m := range box.kept {
		copies.Push(copyOf(m))
	}
	return copies
}
