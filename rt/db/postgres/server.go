package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"wo/rt/db/journal"
	"wo/rt/db/place"
)

const (
	// For how long the server may be silent. A wait for the lock ends every second.
	askPatience     = 2 * time.Second
	writePatience   = 4 * time.Second
	connectPatience = 3 * time.Second // for each host, unless the URL has connect_timeout
	imagePatience   = time.Minute
	bulkPatience    = time.Hour

	shortWait = 2 * time.Second // from the start of an outage, before callers are refused
	retryTime = 100 * time.Millisecond
)

// A server is whichever host of a URL is the primary.
type server struct {
	name      string
	schema    string
	hosts     []*pgconn.Config
	id        int64 // of this process, in the column writer
	isProgram bool
	report    func(message string)
	open      context.Context

	current atomic.Int64 // the host that last answered
	epoch   atomic.Int64 // moves on when older connections are not to be trusted

	probing sync.Mutex
	outage  atomic.Pointer[outage]
}

// An outage lasts from the loss of a connection until a new one has been made.
type outage struct {
	refuseFrom time.Time
	cause      atomic.Pointer[error]
	over       chan struct{}
}

func newServer(url string, report func(string), isProgram bool) (*server, error) {
	if err := place.Check(url); err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil { // its text may quote a password
		return nil, errors.New("the store's URL is malformed, has a bad setting, or names a file that cannot be read; " +
			"its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE?store=NAME&sslmode=MODE")
	}
	s := &server{name: place.Name(url), schema: "wo", id: 1 + rand.Int64N(1<<62), isProgram: isProgram, report: report}
	if name, ok := config.RuntimeParams["store"]; ok {
		s.schema = name
	}
	const longestName = 63 // PostgreSQL would cut it short
	if s.schema == "" || len(s.schema) > longestName || s.schema == "$user" {
		return nil, fmt.Errorf("cannot open %s: the name of a store is that of a schema, of 1 to %d bytes", s.name, longestName)
	}
	delete(config.RuntimeParams, "store")
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "wo")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectPatience)
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite

	// pgconn would try the hosts from the first each time, and wait for one that is dead.
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	for _, way := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		if n := len(s.hosts); n > 0 && s.hosts[n-1].Host == way.Host && s.hosts[n-1].Port == way.Port {
			s.hosts[n-1].Fallbacks = append(s.hosts[n-1].Fallbacks, way)
			continue
		}
		host := config.Copy()
		host.Host, host.Port, host.TLSConfig, host.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		s.hosts = append(s.hosts, host)
	}
	return s, nil
}

// Why a server is refused.
var (
	ErrPooler   = errors.New("it is reached through a pooler, which cannot keep a session's locks; give the address of PostgreSQL itself")
	ErrReadOnly = errors.New("it is a standby, or has default_transaction_read_only on; give the primary, or all the hosts with commas between them")
	ErrNoSync   = errors.New("it has fsync off, and so would lose commits in a power cut; turn that on")
	ErrTooOld   = errors.New("it is older than PostgreSQL 14")
)

func (s *server) refusal(cause error) error {
	return fmt.Errorf("cannot open %s: %w", s.name, oneLine{cause})
}

type oneLine struct{ error }

func (e oneLine) Error() string { return strings.Join(strings.Fields(e.error.Error()), " ") }
func (e oneLine) Unwrap() error { return e.error }

// dial tries each host once.
func (s *server) dial(patience time.Duration) (_ *conn, failures error) {
	first := s.current.Load()
	for i := range int64(len(s.hosts)) {
		host := (first + i) % int64(len(s.hosts))
		c, err := s.connect(s.hosts[host])
		if err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		if s.current.Swap(host) != host {
			s.epoch.Add(1)
		}
		c.socket.patience, c.epoch = patience, s.epoch.Load()
		return c, nil
	}
	return nil, failures
}

func (s *server) connect(host *pgconn.Config) (*conn, error) {
	made, err := pgconn.ConnectConfig(s.open, host)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return nil, fmt.Errorf("%s:%d cannot be written to: %w", host.Host, host.Port, ErrReadOnly)
	} else if err != nil {
		return nil, err
	}
	var raw *pgconn.HijackedConn
	ctx, cancel := context.WithTimeout(s.open, host.ConnectTimeout)
	defer cancel()
	if err = made.SyncConn(ctx); err == nil {
		raw, err = made.Hijack()
	}
	if err != nil {
		return nil, errors.Join(err, made.Conn().Close())
	}
	c := newConn(s.open, raw.Conn, host.ConnectTimeout)
	if err := s.setUp(c, int64(raw.PID)); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s *server) setUp(c *conn, greeter int64) error {
	switch about, err := c.one(with(describeServer)); {
	case err != nil:
		return err
	case about.number(0) != greeter: // a pooler makes up the process id that it greets with
		return ErrPooler
	case about.number(1) < 14_00_00:
		return ErrTooOld
	case !about.truth(2):
		return ErrNoSync
	}
	if err := c.exec(with(configureSession, text(s.schema))); err != nil || !s.isProgram {
		return err
	}
	// A server that has restarted shows commits that its standby may lack.
	if err := c.exec(with(signIn, number(s.id))); err != nil && !hasCode(err, undefinedTable) {
		return fmt.Errorf("a commit does not go through: %w", err)
	}
	return nil
}

// suspect begins an outage, unless there is one.
func (s *server) suspect(cause error) {
	s.probing.Lock()
	defer s.probing.Unlock()
	if s.outage.Load() == nil {
		o := &outage{refuseFrom: time.Now().Add(shortWait), over: make(chan struct{})}
		o.cause.Store(&cause)
		s.outage.Store(o)
		go s.probe(o)
	}
}

func (s *server) probe(o *outage) {
	defer close(o.over)
	defer s.outage.Store(nil)
	for isReported := false; s.open.Err() == nil; time.Sleep(retryTime) {
		c, err := s.dial(askPatience)
		if err == nil {
			if c.close(); isReported {
				s.report("PostgreSQL is back")
			}
			return
		}
		if o.cause.Store(&err); !isReported && s.open.Err() == nil {
			s.epoch.Add(1)
			s.report(fmt.Sprintf("PostgreSQL is away, at %s: %v", s.name, oneLine{err}))
			isReported = true
		}
	}
}

// await waits out an outage, for as long as that is short.
func (s *server) await() error {
	if o := s.outage.Load(); o != nil {
		select {
		case <-o.over:
		case <-s.open.Done():
		case <-time.After(time.Until(o.refuseFrom)):
			return s.explain(*o.cause.Load())
		}
	}
	if s.open.Err() != nil {
		return journal.ErrClosed
	}
	return nil
}

// explain turns what a connection has failed with into a journal's error.
func (s *server) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case s.open.Err() != nil:
		return journal.ErrClosed
	case hasCode(err, undefinedTable):
		return fmt.Errorf("%s holds %w", s.name, journal.ErrNoStore)
	}
	return fmt.Errorf("%w: %w", journal.ErrUnavailable, oneLine{err})
}

// A line is a connection that is made again whenever it has been lost.
type line struct {
	server   *server
	patience time.Duration
	conn     *conn // or nil
}

// use runs work on a connection, and once more if that is lost. It must be safe to repeat.
func (l *line) use(work func(*conn) error) (err error) {
	s := l.server
	for range 2 {
		if err := s.await(); err != nil {
			return err
		}
		if l.conn != nil && l.conn.epoch != s.epoch.Load() {
			l.drop()
		}
		if err = nil; l.conn == nil {
			l.conn, err = s.dial(l.patience)
		}
		isConnected := err == nil
		if isConnected {
			err = work(l.conn)
		}
		if err == nil {
			return nil
		}
		if l.drop(); isConnected && !isLoss(err) {
			break
		}
		s.suspect(err)
	}
	return s.explain(err)
}

func (l *line) drop() {
	if l.conn != nil {
		l.conn.close()
		l.conn = nil
	}
}

// once runs work on a connection of its own, which the caller closes.
func (s *server) once(patience time.Duration, work func(*conn) error) (*conn, error) {
	own := line{server: s, patience: patience}
	err := own.use(work)
	return own.conn, err
}
