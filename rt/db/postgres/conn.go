package postgres

// pgconn makes the connections. They are then used through pgproto3, because pgconn cannot
// send while it receives, and cancels the query of a connection that it gives up on. A
// commit that is cancelled while it waits for a standby becomes visible without being safe.

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// A conn is a session. One goroutine may send while another receives.
type conn struct {
	socket   patientSocket
	messages *pgproto3.Frontend
	prepared map[string]string // the names of statements
	unwatch  func() bool

	epoch     int64 // see server
	roundTrip time.Duration
	notified  func(payload string)
}

func newConn(open context.Context, socket net.Conn, patience time.Duration) *conn {
	c := &conn{socket: patientSocket{socket, patience}, prepared: map[string]string{}}
	c.messages = pgproto3.NewFrontend(&c.socket, &c.socket)
	c.unwatch = context.AfterFunc(open, c.sever)
	return c
}

// sever makes all use of c fail. Any goroutine may call it.
func (c *conn) sever() { _ = c.socket.Close() }

func (c *conn) close() {
	c.unwatch()
	c.sever()
}

// quit is close for a connection with no exchange under way, which the server then need not log.
func (c *conn) quit() {
	c.messages.Send(&pgproto3.Terminate{})
	_ = c.messages.Flush()
	c.close()
}

// A patientSocket fails once its other end has made no progress for some time.
type patientSocket struct {
	net.Conn
	patience time.Duration
}

// Read waits twice, so that a process which was paused itself blames nobody.
func (s *patientSocket) Read(b []byte) (n int, err error) {
	for range 2 {
		_ = s.SetReadDeadline(time.Now().Add(s.patience / 2))
		if n, err = s.Conn.Read(b); !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

func (s *patientSocket) Write(b []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(s.patience))
	return s.Conn.Write(b)
}

// A value is an argument, in binary. It is null if it has no bytes at all.
type value struct {
	oid   uint32
	bytes []byte
}

func number[N int | int64 | uint64](n N) value {
	return value{pgtype.Int8OID, binary.BigEndian.AppendUint64(nil, uint64(n))}
}

func blob(b []byte) value { return value{pgtype.ByteaOID, b} }
func text(s string) value { return value{pgtype.TextOID, append([]byte{}, s...)} }

func truth(is bool) value {
	if is {
		return value{pgtype.BoolOID, []byte{1}}
	}
	return value{pgtype.BoolOID, []byte{0}}
}

// A row has its columns in binary, and nil for null.
type row [][]byte

func (r row) number(column int) int64 { return int64(binary.BigEndian.Uint64(r[column])) }
func (r row) truth(column int) bool   { return r[column] != nil && r[column][0] != 0 }

type statement struct {
	sql  string
	args []value
}

func with(sql string, args ...value) statement { return statement{sql, args} }

var inBinary = []int16{pgtype.BinaryFormatCode}

// send begins an exchange, which is one transaction unless one is open.
func (c *conn) send(statements ...statement) error {
	for _, s := range statements {
		bind, size := pgproto3.Bind{PreparedStatement: c.prepare(s), ParameterFormatCodes: inBinary, ResultFormatCodes: inBinary}, 0
		for _, arg := range s.args {
			bind.Parameters, size = append(bind.Parameters, arg.bytes), size+len(arg.bytes)
		}
		c.messages.SendBind(&bind)
		if c.messages.SendExecute(&pgproto3.Execute{}); size >= partSize {
			if err := c.messages.Flush(); err != nil {
				return err
			}
		}
	}
	c.messages.SendSync(&pgproto3.Sync{})
	return c.messages.Flush()
}

func (c *conn) prepare(s statement) (name string) {
	if name, ok := c.prepared[s.sql]; ok {
		return name
	}
	parse := pgproto3.Parse{Name: strconv.Itoa(len(c.prepared)), Query: s.sql}
	for _, arg := range s.args {
		parse.ParameterOIDs = append(parse.ParameterOIDs, arg.oid)
	}
	c.messages.SendClose(&pgproto3.Close{ObjectType: 'S', Name: parse.Name})
	c.messages.SendParse(&parse)
	c.prepared[s.sql] = parse.Name
	return parse.Name
}

// The SQLSTATE codes that matter here.
const (
	notNullViolation = "23502"
	uniqueViolation  = "23505"
	undefinedTable   = "42P01"
	lockNotAvailable = "55P03"
	queryCanceled    = "57014"
)

var errUnreplicated = errors.New("the wait for the synchronous standby was cancelled")

// receive ends the earliest exchange, and returns the rows of each statement.
func (c *conn) receive() (results [][]row, failure error) {
	var rows []row
	for {
		message, err := c.messages.Receive()
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.DataRow:
			r := make(row, len(m.Values))
			for i, v := range m.Values {
				r[i] = slices.Clone(v)
			}
			rows = append(rows, r)
		case *pgproto3.CommandComplete:
			results, rows = append(results, rows), nil
		case *pgproto3.ErrorResponse:
			if failure = pgconn.ErrorResponseToPgError(m); isLoss(failure) {
				return nil, failure
			}
		case *pgproto3.NoticeResponse:
			if m.Code == queryCanceled { // and the commit is then reported as a success
				return nil, errUnreplicated
			}
		case *pgproto3.NotificationResponse:
			c.notified(m.Payload)
		case *pgproto3.ReadyForQuery:
			return results, failure
		}
	}
}

// do is a whole exchange, with no other under way. It returns the rows of the last statement.
func (c *conn) do(statements ...statement) ([]row, error) {
	if err := c.send(statements...); err != nil {
		return nil, err
	}
	results, err := c.receive()
	if err != nil {
		clear(c.prepared) // the server has skipped what followed the error
		return nil, err
	}
	return results[len(results)-1], nil
}

var errNoRow = errors.New("the store's tables have been emptied")

// one is do for a last statement that gives one row.
func (c *conn) one(statements ...statement) (row, error) {
	rows, err := c.do(statements...)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, errNoRow
	}
	return rows[0], nil
}

func (c *conn) exec(statements ...statement) error {
	_, err := c.do(statements...)
	return err
}

// measure finds the round trip, once.
func (c *conn) measure() error {
	if c.roundTrip != 0 {
		return nil
	}
	c.roundTrip = time.Hour
	for range 3 {
		began := time.Now()
		if err := c.exec(with(ping)); err != nil {
			return err
		}
		c.roundTrip = min(c.roundTrip, time.Since(began))
	}
	return nil
}

// isLoss reports whether an error has ended the session, and so says nothing of what the server did.
func isLoss(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return !ok || refusal.SeverityUnlocalized != "ERROR"
}

func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, refusal.Code)
}
