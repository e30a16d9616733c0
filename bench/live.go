package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	liveClients = 5000
	livePosts   = 9
	idleWrites  = 300 // from each of the load's connections
)

// measureLive prints how soon all the clients of a live page have a new post, and what they
// cost the writers of other rows. It has no peer: its targets are 200 ms, and nothing.
func (w *workshop) measureLive(label string, p program, clients int) error {
	_, err := w.onFreshStore(p, clients, func(server *exec.Cmd) ([]sample, error) {
		return nil, w.whileServing(server, func(address string) error {
			alone, err := writeRates(address)
			if err != nil {
				return err
			}
			var conns []net.Conn
			for range clients {
				conn, err := net.Dial("tcp", address)
				if err != nil {
					return err
				}
				defer conn.Close()
				conn.SetDeadline(time.Now().Add(10 * time.Minute))
				io.WriteString(conn, "GET /wall HTTP/1.1\r\nHost: bench\r\nAccept: text/event-stream\r\n\r\n")
				conns = append(conns, conn)
			}
			if _, err := timeArrival(conns, "</ul>", func() error { return nil }); err != nil {
				return err
			}
			watched, err := writeRates(address)
			if err != nil {
				return err
			}
			var times []float64
			for i := range livePosts {
				text := fmt.Sprintf("new post %d.", i)
				took, err := timeArrival(conns, text, func() error { return postOnce(address, text) })
				if err != nil {
					return err
				}
				times = append(times, took.Seconds()*1000)
			}
			fmt.Printf("live, %s: the last of %d clients has a post after %.0f ms (median of %d; worst %.0f); the target is 200\n",
				label, clients, median(times), livePosts, slices.Max(times))
			for i, what := range []string{"another table", "other rows of its table"} {
				fmt.Printf("  commits a second to %s: %.0f beside them, %.0f without\n", what, watched[i], alone[i])
			}
			return nil
		})
	})
	return err
}

func postOnce(address, text string) error {
	response, err := http.Post("http://"+address+"/posts/1", "text/plain", strings.NewReader(text))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// writeRates returns the best of three, for each kind of write that changes no page.
func writeRates(address string) (rates [2]float64, err error) {
	for i, path := range []string{"/visits", "/posts/2"} {
		writes := route{status: "200", request: func(int) string {
			return "POST " + path + " HTTP/1.1\r\nHost: bench\r\nContent-Length: 1\r\n\r\nx"
		}}
		for range 3 {
			rate, _, err := writes.load(idleWrites, address)
			if err != nil {
				return rates, err
			}
			rates[i] = max(rates[i], 1e9/rate.nanosPerItem())
		}
	}
	return rates, nil
}

// timeArrival returns how long it is from the start of cause until every connection has read text.
func timeArrival(conns []net.Conn, text string, cause func() error) (time.Duration, error) {
	var clients errgroup.Group
	for _, conn := range conns {
		buffer := make([]byte, 0, 4<<10)
		clients.Go(func() error {
			for !bytes.Contains(buffer, []byte(text)) {
				buffer = slices.Grow(buffer, 1<<10)
				n, err := conn.Read(buffer[len(buffer):cap(buffer)])
				if err != nil {
					return err
				}
				buffer = buffer[:len(buffer)+n]
			}
			return nil
		})
	}
	time.Sleep(300 * time.Millisecond) // until both sides are idle
	start := time.Now()
	clients.Go(cause)
	err := clients.Wait()
	return time.Since(start), err
}
