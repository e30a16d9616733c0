package main

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const connections = 64

// A route is one row of a suite of servers.
type route struct {
	row      string
	requests int
	status   string
	request  func(i int) string
}

// load is loadBy for the usual number of clients.
func (r route) load(each int, addresses ...string) (rate, p99 sample, err error) {
	return r.loadBy(connections, each, addresses)
}

func get(path string, headers ...string) string {
	return strings.Join(slices.Concat([]string{"GET " + path + " HTTP/1.1", "Host: bench"}, headers, []string{"\r\n"}), "\r\n")
}

func shopRoutes(products int) []route {
	return []route{
		{"http-row", 10 * products, "200", func(i int) string { return get("/products/p" + strconv.Itoa(i*31%products)) }},
		{"http-list", 3 * products, "200", func(i int) string { return get("/from/" + strconv.Itoa(i*31%90000)) }},
		{"http-order", 2 * products, "201", func(i int) string {
			body := fmt.Sprintf(`{"product":"p%d","qty":%d}`, i*31%products, i%5+1)
			return fmt.Sprintf("POST /orders HTTP/1.1\r\nHost: bench\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
		}},
	}
}

// underLoad is the side of a shop that takes its number of products.
func (w *workshop) underLoad(label string, p program) side {
	return side{label, func(products int) ([]sample, error) { return w.load(p, products, shopRoutes(products)) }}
}

// load measures the routes of a server that prints where it listens. env is added to its environment.
func (w *workshop) load(p program, size int, routes []route, env ...string) ([]sample, error) {
	return w.onFreshStore(p, size, func(server *exec.Cmd) (samples []sample, err error) {
		server.Env = append(server.Env, env...)
		err = w.whileServing(server, func(address string) error {
			for _, r := range routes {
				rate, p99, err := r.load(max(1, r.requests/connections), address)
				if err != nil {
					return fmt.Errorf("%s: %w", r.row, err)
				}
				if samples = append(samples, rate); r.status == "201" {
					samples = append(samples, p99)
				}
			}
			return nil
		})
		return samples, err
	})
}

// whileServing starts a server that prints where it listens, and kills it after use.
func (w *workshop) whileServing(server *exec.Cmd, use func(address string) error) error {
	// With a pipe, the client would spend its share of the machine on reading the log.
	log, err := os.CreateTemp(w.dir, "log")
	if err != nil {
		return err
	}
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return err
	}
	defer server.Wait()
	defer server.Process.Kill()
	address, err := awaitAddress(log.Name())
	if err != nil {
		return err
	}
	return use(address)
}

var listening = regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)\n`)

// awaitAddress waits until a server's log says where it listens.
func awaitAddress(path string) (string, error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		log, err := os.ReadFile(path)
		switch found := listening.FindSubmatch(log); {
		case err != nil:
			return "", err
		case found != nil:
			return string(found[1]), nil
		case time.Now().After(deadline):
			return "", fmt.Errorf("the server did not start:\n%s", log)
		}
	}
}

// loadBy sends each connection's requests one after another. The client shares the
// machine with the server, so it does as little as it can.
func (r route) loadBy(connections, each int, addresses []string) (rate, p99 sample, err error) {
	requests := make([][]byte, connections*each)
	for i := range requests {
		requests[i] = []byte(r.request(i))
	}
	latencies := make([]time.Duration, len(requests))
	var checksum atomic.Uint32
	var clients errgroup.Group
	start := time.Now()
	for c := range connections {
		clients.Go(func() error {
			conn, err := net.Dial("tcp", addresses[c%len(addresses)])
			if err != nil {
				return err
			}
			defer conn.Close()
			conn.SetDeadline(start.Add(10 * time.Minute))
			responses := bufio.NewReaderSize(conn, 16<<10)
			for i := c * each; i < (c+1)*each; i++ {
				sent := time.Now()
				if _, err := conn.Write(requests[i]); err != nil {
					return err
				}
				body, err := readResponse(responses, r.status)
				if err != nil {
					return err
				}
				latencies[i] = time.Since(sent)
				checksum.Add(crc32.ChecksumIEEE(body))
			}
			return nil
		})
	}
	err = clients.Wait()
	rate = sample{r.row, len(requests), micros(time.Since(start)), fmt.Sprint(checksum.Load())}
	slices.Sort(latencies)
	return rate, sample{r.row + "-p99", 1, micros(latencies[len(latencies)*99/100]), rate.result}, err
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// readResponse returns a body that is valid until the next read. Both servers give its length.
func readResponse(from *bufio.Reader, status string) ([]byte, error) {
	line, err := from.ReadSlice('\n')
	if err == nil && !bytes.HasPrefix(line, []byte("HTTP/1.1 "+status)) {
		err = fmt.Errorf("unexpected response %q", line)
	}
	length := -1
	for err == nil && len(line) > len("\r\n") {
		line, err = from.ReadSlice('\n')
		if digits, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			length, err = strconv.Atoi(strings.TrimSpace(string(digits)))
		}
	}
	if err != nil {
		return nil, err
	}
	body, err := from.Peek(length)
	from.Discard(len(body))
	return body, err
}
