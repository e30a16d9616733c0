package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
)

// deadline bounds a whole delivery.
const deadline = time.Minute

// No error quotes the setting, which has a password in it.
var (
	errNoServer  = errors.New("no server is set; set " + serverVariable + " to smtp://user:password@host, or to `print` to see mail on stderr")
	errBadServer = errors.New(serverVariable + " must be smtp://user:password@host:port, or smtps://…, with special characters in the user and password written as %XX")
	errNoSender  = errors.New("there is no sender; set " + senderVariable + ", or the mail's `sender`")
	errDeadline  = errors.New("the server did not finish in time")
)

// A server is where mail is handed in.
type server struct {
	*url.URL
	isLocal bool           // mail to it stays on this machine, where relays seldom have a certificate
	roots   *x509.CertPool // nil for the system's
}

func deliver(ctx context.Context, setting string, message *mail.Msg) error {
	s, err := parseServer(setting)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, errDeadline)
	defer cancel()
	return s.deliver(ctx, message)
}

func parseServer(setting string) (server, error) {
	if setting == "" {
		return server{}, errNoServer
	}
	u, err := url.Parse(setting)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" ||
		strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return server{}, errBadServer
	}
	return server{URL: u, isLocal: u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()}, nil
}

// startTLS says whether the connection must be upgraded.
func (s server) startTLS() mail.TLSPolicy {
	if s.Scheme == "smtps" || s.isLocal {
		return mail.NoTLS
	}
	return mail.TLSMandatory
}

// deliver leaves its connection to be closed when ctx ends, which it must.
func (s server) deliver(ctx context.Context, message *mail.Msg) error {
	if len(message.GetFrom()) == 0 {
		return errNoSender
	}
	client, err := mail.NewClient(s.Hostname(), s.options(ctx)...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, message)
	}
	if message.IsDelivered() { // a trap for a failed goodbye would have it sent twice
		return nil
	}
	return fmt.Errorf("%s: %w", s.Host, cmp.Or(context.Cause(ctx), err))
}

func (s server) options(ctx context.Context) []mail.Option {
	config := &tls.Config{ServerName: s.Hostname(), RootCAs: s.roots}
	dial, port := new(net.Dialer).DialContext, "587"
	if s.Scheme == "smtps" {
		dial, port = (&tls.Dialer{Config: config}).DialContext, "465"
	}
	options := []mail.Option{
		mail.WithTimeout(deadline), mail.WithTLSConfig(config), mail.WithTLSPolicy(s.startTLS()),
		// The library heeds a context only while it dials.
		mail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) {
			conn, err := dial(ctx, "tcp", net.JoinHostPort(s.Hostname(), cmp.Or(s.Port(), port)))
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return conn, err
		}),
	}
	if password, _ := s.User.Password(); s.User != nil {
		options = append(options, mail.WithUsername(s.User.Username()), mail.WithPassword(password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthSCRAMSHA256, mail.SMTPAuthCramMD5))
	}
	return options
}
