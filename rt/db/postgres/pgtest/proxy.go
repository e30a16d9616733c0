package pgtest

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Proxy passes connections on to a server, late if it is asked to, and does to them what its Meddler says.
type Proxy struct {
	Address  string
	listener net.Listener
	delay    time.Duration
	meddler  atomic.Pointer[Meddler]
	links    sync.Map
}

// A Meddler is shown the bytes of each read, and may change them. It says how many to pass on, and what follows.
type Meddler func(toServer bool, bytes []byte) (pass int, then Fate)

// A Fate is what becomes of a connection.
type Fate int

// The fates.
const (
	Lives Fate = iota
	IsCut      // both ends hear of it
	Hangs      // nothing more gets through, and neither end hears of it
)

// NewProxy starts one that adds a delay to each round trip.
func NewProxy(server string, delay time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: listener.Addr().String(), listener: listener, delay: delay}
	p.Meddle(nil)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client, server)
		}
	}()
	return p, nil
}

// Meddle sets the meddler, which may be nil.
func (p *Proxy) Meddle(m Meddler) { p.meddler.Store(&m) }

// Close refuses connections, and cuts all that there are.
func (p *Proxy) Close() {
	p.listener.Close()
	p.Cut()
}

// Cut cuts all connections.
func (p *Proxy) Cut() {
	for l := range p.links.Range {
		l.(*link).cut()
	}
}

type link struct {
	client, server net.Conn
	hangs          atomic.Bool
	cut            func()
}

func (p *Proxy) serve(client net.Conn, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		client.Close()
		return
	}
	l := &link{client: client, server: server}
	l.cut = func() {
		client.Close()
		server.Close()
		p.links.Delete(l)
	}
	p.links.Store(l, true)
	go p.carry(l, client, server, 0)
	p.carry(l, server, client, p.delay) // all of the delay is on the way back, which halves the error of the timers
}

type packet struct {
	bytes []byte
	due   time.Time
	then  Fate
}

func (p *Proxy) carry(l *link, from, to net.Conn, delay time.Duration) {
	deliver := func(next packet) {
		if _, err := to.Write(next.bytes); (err != nil || next.then == IsCut) && !l.hangs.Load() {
			l.cut()
		}
	}
	send := deliver
	if delay > 0 {
		alarm, err := newAlarm()
		if err != nil {
			l.cut()
			return
		}
		queue := make(chan packet, 1024)
		defer close(queue)
		go func() {
			defer alarm.Close()
			for next := range queue {
				if alarm.sleepUntil(next.due) != nil {
					l.cut()
				}
				deliver(next)
			}
		}()
		send = func(next packet) {
			next.bytes = append([]byte{}, next.bytes...)
			queue <- next
		}
	}
	for buffer, then := make([]byte, 64<<10), Lives; then == Lives; {
		n, err := from.Read(buffer)
		if meddle := *p.meddler.Load(); l.hangs.Load() {
			return
		} else if err != nil {
			then = IsCut
		} else if meddle != nil {
			n, then = meddle(to == l.server, buffer[:n])
		}
		if then == Hangs {
			l.hangs.Store(true)
		}
		send(packet{buffer[:n], time.Now().Add(delay), then})
	}
}
