// Package sockets gives a program its listeners. They may be new, or come from
// systemd, or from the process that this one takes over; and they may be passed on.
package sockets

import (
	"errors"
	"hash/fnv"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"wo/rt"
)

// A Key stands for the address that a program asked to listen on. It is 0 for none.
type Key uint64

func keyOf(network, address string) Key {
	h := fnv.New64a()
	h.Write([]byte(network + " " + address))
	return Key(h.Sum64())
}

// A Socket is a descriptor that is not in use: a listener, or a connection of one
// that is between two requests.
type Socket struct {
	Key
	*os.File
}

// A Listener is one that a [Set] knows of.
type Listener struct {
	Bound
	key Key
	set *Set
}

// Bound is a TCP or Unix listener.
type Bound interface {
	net.Listener
	syscall.Conn
	SetDeadline(time.Time) error
}

// A Set is the sockets of a process. It outlasts a run of the program.
type Set struct {
	mu        sync.Mutex
	activated sync.Once
	systemd   string
	open      []*Listener
	spare     []Socket // listeners that the program has yet to ask for
	parked    []Socket // connections
	heirs     map[Key]func(net.Conn)

	passOn func(Socket) // takes the connections that are parked; nil unless the program is leaving
	quiet  sync.WaitGroup
}

// Of returns p's set. From then on systemd hears of it when p is ready.
func Of(p *rt.Process) *Set {
	s := rt.Lasting[Set](p)
	if p.NoSignals { // what systemd has passed is for the Go program around this one
		return s
	}
	s.activated.Do(func() { s.spare, s.systemd = activated(), notifySocket() })
	rt.State[announcer](p).Do(func() { p.OnReady(func() { s.announce(p) }) })
	return s
}

type announcer struct{ sync.Once }

func (s *Set) announce(p *rt.Process) {
	if err := notifyReady(s.systemd); err != nil {
		p.Report("cannot tell systemd that the program is ready: " + err.Error())
	}
	time.AfterFunc(rt.Grace, func() { // another server may be yet to start
		if !p.StopRequested() {
			s.prune(p)
		}
	})
}

// Listen returns the listener that was passed for an address, or else a new one from bind.
func (s *Set) Listen(network, address string, bind func() (net.Listener, error)) (*Listener, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := keyOf(network, address)
	i := slices.IndexFunc(s.spare, func(spare Socket) bool { return spare.Key == key || spare.Key == 0 && isAt(spare.File, address) })
	if i >= 0 {
		file := s.spare[i].File
		defer file.Close()
		s.spare, bind = slices.Delete(s.spare, i, i+1), func() (net.Listener, error) { return net.FileListener(file) }
	}
	bound, err := bind()
	if err != nil {
		return nil, err
	}
	l := &Listener{bound.(Bound), key, s}
	s.open = append(s.open, l)
	return l, nil
}

// isAt reports whether a listener has the path of an address, or its port. Which hosts it serves is for whoever made it to say.
func isAt(file *os.File, address string) bool {
	l, err := net.FileListener(file)
	if err != nil {
		return false
	}
	defer l.Close()
	_, has, _ := net.SplitHostPort(l.Addr().String())
	_, wanted, _ := net.SplitHostPort(address)
	return has == wanted && has != "" || l.Addr().String() == address
}

// Close closes the listener.
func (l *Listener) Close() error {
	l.set.mu.Lock()
	defer l.set.mu.Unlock()
	l.set.open = slices.DeleteFunc(l.set.open, func(other *Listener) bool { return other == l })
	return l.Bound.Close()
}

// Copy returns new descriptors of all the listeners, which stay open if the program closes its own.
func (s *Set) Copy() (copies []Socket, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	add := func(key Key, from syscall.Conn) {
		file, failure := duplicate(from)
		if err = errors.Join(err, failure); failure == nil {
			copies = append(copies, Socket{key, file})
		}
	}
	for _, l := range s.open {
		add(l.key, l)
	}
	for _, spare := range s.spare {
		add(spare.Key, spare)
	}
	return copies, err
}

// HasSpare reports whether listeners were passed that the program has not asked for.
func (s *Set) HasSpare() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.spare) > 0
}

// Inherit takes listeners for the program to ask for.
func (s *Set) Inherit(listeners []Socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spare = append(s.spare, listeners...)
}

// prune closes what was passed and has not been asked for, so that no client waits there in vain.
func (s *Set) prune(p *rt.Process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spare := range s.spare {
		if l, err := net.FileListener(spare.File); err == nil {
			p.Report("closed the socket that was passed for " + l.Addr().String() + ", on which the program does not listen")
			l.Close()
		}
	}
	Close(s.spare)
	Close(s.parked)
	s.spare, s.parked = nil, nil
}

// Close closes descriptors.
func Close(sockets []Socket) {
	for _, s := range sockets {
		s.Close()
	}
}

// Leave has servers give their idle connections to passOn at a stop request, and not close them. nil undoes it.
func (s *Set) Leave(passOn func(Socket)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.passOn = passOn
}

// IsLeaving reports whether a stop request is for another process to take over.
func (l *Listener) IsLeaving() bool {
	l.set.mu.Lock()
	defer l.set.mu.Unlock()
	return l.set.passOn != nil
}

// Park passes on a connection that is between two requests. The caller then closes its own descriptor.
func (l *Listener) Park(conn syscall.Conn) {
	l.set.mu.Lock()
	passOn := l.set.passOn
	l.set.mu.Unlock()
	if file, err := duplicate(conn); err == nil && passOn != nil {
		passOn(Socket{l.key, file})
	} else if err == nil {
		file.Close()
	}
}

// Resume has a parked connection served, now or once its listener is.
func (s *Set) Resume(parked Socket) {
	s.mu.Lock()
	admit := s.heirs[parked.Key]
	if admit == nil {
		s.parked = append(s.parked, parked)
	}
	if s.mu.Unlock(); admit == nil {
		return
	}
	defer parked.Close()
	if conn, err := net.FileConn(parked.File); err == nil {
		admit(conn)
	}
}

// Serve says that a server takes l's connections, and gives admit those that were parked for
// it. The server calls hush once it accepts none, and starts no request on one that it can park.
func (l *Listener) Serve(admit func(net.Conn)) (hush func()) {
	s := l.set
	s.mu.Lock()
	if s.heirs == nil {
		s.heirs = map[Key]func(net.Conn){}
	}
	parked := s.parked
	s.heirs[l.key], s.parked = admit, nil
	s.quiet.Add(1)
	s.mu.Unlock()
	for _, conn := range parked {
		s.Resume(conn)
	}
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.heirs, l.key)
		s.quiet.Done()
	})
}

// AwaitHush follows a stop request, and returns when every server has hushed.
func (s *Set) AwaitHush() { s.quiet.Wait() }
