package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"io"
	"log"
	"mime"
	"net"
	"net/http/httptest"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/wneessen/go-mail"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

// A delivery is what the test's server has been told on one connection.
type delivery struct {
	conn         *smtp.Conn
	done         chan<- delivery
	login, data  string
	envelope     []string
	wasEncrypted bool
}

func (d *delivery) AuthMechanisms() []string { return []string{sasl.Plain} }
func (d *delivery) Reset()                   {}
func (d *delivery) Logout() error            { return nil }

func (d *delivery) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		d.login = user + " " + password
		return nil
	}), nil
}

func (d *delivery) Mail(from string, _ *smtp.MailOptions) error { return d.Rcpt(from, nil) }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	d.envelope = append(d.envelope, to)
	return nil
}

func (d *delivery) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	d.data = string(data)
	_, d.wasEncrypted = d.conn.TLSConnectionState()
	d.done <- *d
	return err
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serve offers STARTTLS if it has a config.
func serve(listener net.Listener, config *tls.Config) <-chan delivery {
	done := make(chan delivery, 4)
	s := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &delivery{conn: c, done: done}, nil }))
	s.AllowInsecureAuth, s.TLSConfig, s.ErrorLog = true, config, log.New(io.Discard, "", 0)
	go s.Serve(listener)
	return done
}

func letterTo(to ...string) *rt.Mail {
	return &rt.Mail{
		To: rt.NewList(to...), Cc: rt.NewList[string](), Bcc: rt.NewList[string](),
		Sender: "shop@example.org", Subject: "Hello", Text: "plain", Attachments: rt.NewMap[string, string](),
	}
}

func TestSend(t *testing.T) {
	task, listener := rttest.NewTask(t), listen(t)
	deliveries := serve(listener, nil)
	t.Setenv(serverVariable, "smtp://me:p%40ss@"+listener.Addr().String())
	t.Setenv(senderVariable, "Café <cafe@example.org>")
	letter := letterTo("Zoë <zoe@example.org>")
	letter.Sender, letter.Subject = "", "Größe\r\nX-Added: 1"
	letter.Text, letter.Html = "one\n.\ntwo", "<b>rich</b>"
	letter.Bcc.Push("hidden@example.org")
	letter.Attachments.Set("a\r\nX-Added: 2.pdf", "\x00\xff")
	Send(task, letter, at)

	got := <-deliveries
	assert.Equal(t, "me p@ss", got.login)
	assert.Equal(t, []string{"cafe@example.org", "zoe@example.org", "hidden@example.org"}, got.envelope)
	assert.NotContains(t, got.data, "hidden@")
	assert.NotContains(t, got.data, "\nX-Added")
	for _, part := range []string{"multipart/alternative", "one\r\n.\r\ntwo", "<b>rich</b>", "application/pdf", base64.StdEncoding.EncodeToString([]byte("\x00\xff"))} {
		assert.Contains(t, got.data, part)
	}
	message, err := netmail.ReadMessage(strings.NewReader(got.data))
	require.NoError(t, err)
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	assert.Equal(t, letter.Subject, subject)

	trap, _ := task.Guard(func() { Send(task, letterTo("zoe@example.org", "nobody@example.org"), at) })
	assert.Contains(t, trap.Msg, "no such user")
	assert.Empty(t, deliveries)
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	donor.Close()
	config, roots := &tls.Config{Certificates: donor.TLS.Certificates}, x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	message := func() *mail.Msg {
		m, err := compose(letterTo("zoe@example.org"))
		require.NoError(t, err)
		return m
	}
	secured, upgrading, plain := listen(t), listen(t), listen(t)
	serve(plain, nil)
	for setting, deliveries := range map[string]<-chan delivery{
		"smtps://me:pw@" + secured.Addr().String():  serve(tls.NewListener(secured, config), nil),
		"smtp://me:pw@" + upgrading.Addr().String(): serve(upgrading, config),
	} {
		s, err := parseServer(setting)
		require.NoError(t, err)
		s.isLocal = false
		assert.ErrorAs(t, s.deliver(t.Context(), message()), new(*tls.CertificateVerificationError))
		s.roots = roots
		require.NoError(t, s.deliver(t.Context(), message()))
		assert.True(t, (<-deliveries).wasEncrypted)
		s.Host = plain.Addr().String()
		assert.Error(t, s.deliver(t.Context(), message()), "there is no falling back")
	}
	remote, _ := parseServer("smtp://localhost.example")
	assert.False(t, remote.isLocal)
}

func TestASilentServer(t *testing.T) {
	setting := "smtp://" + listen(t).Addr().String()
	message, _ := compose(letterTo("zoe@example.org"))
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, errDeadline)
	defer cancel()
	assert.ErrorIs(t, deliver(ctx, setting, message), errDeadline)

	t.Setenv(serverVariable, setting)
	task := rttest.NewTask(t)
	rttest.CutsOff(t, func() { Send(rttest.Meanwhile(task, task.Process.RequestStop), letterTo("zoe@example.org"), at) })
}

func TestRefusals(t *testing.T) {
	task := rttest.NewTask(t)
	t.Setenv(senderVariable, "")
	anonymous := letterTo("zoe@example.org")
	anonymous.Sender = ""
	for setting, want := range map[string]error{
		"": errNoServer, "127.0.0.1:25": errBadServer, "smtp://me:12/ss@127.0.0.1": errBadServer,
		"smtp://" + listen(t).Addr().String(): errNoSender,
	} {
		t.Setenv(serverVariable, setting)
		rttest.Traps(t, rt.IO, "mail: "+want.Error(), func() { Send(task, anonymous, at) })
	}
	rttest.Traps(t, rt.Bounds, "mail: there is no recipient", func() { Send(task, letterTo(), at) })
	rttest.Traps(t, rt.Bounds, `mail: "a@example.org\r\nBcc: b@example.org" is not one address`, func() {
		Send(task, letterTo("a@example.org\r\nBcc: b@example.org"), at)
	})
	for text, want := range map[string]bool{"a+b@example.org": true, "A <a@example.org>": false, " a@example.org": false, "a": false} {
		assert.Equal(t, want, IsAddress(text), text)
	}
}

func TestPrinting(t *testing.T) {
	task, printed := rttest.NewTask(t), new(rttest.Output)
	task.Process.Stderr = printed
	t.Setenv(serverVariable, "print")
	Send(task, letterTo("zoe@example.org"), at)
	assert.Equal(t, "mail to zoe@example.org: Hello\nplain\n", printed.String())
}
