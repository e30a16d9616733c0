package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"wo/rt/db/postgres/pgtest"
)

// Commits are synchronous, as ours are. The rest keeps memory and checkpoints out of the way.
var postgresSettings = []string{"max_connections=200", "shared_buffers=512MB", "max_wal_size=4GB", "jit=off"}

// withPostgres calls use with the URL of an empty database, on a server of its own on
// loopback. Unless delay is 0, each round trip to it takes that much longer.
func withPostgres(delay time.Duration, use func(url string) error) (err error) {
	server, err := pgtest.Start(postgresSettings...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Remove()) }()
	if delay == 0 {
		return use(pgtest.URL(server.Address))
	}
	proxy, err := pgtest.NewProxy(server.Address, delay)
	if err != nil {
		return err
	}
	defer proxy.Close()
	return use(pgtest.URL(proxy.Address))
}

// onPostgres is selfTimed for a program that takes the URL of a database before its size.
func (w *workshop) onPostgres(label string, p program) side {
	return side{label, func(size int) (samples []sample, err error) {
		err = withPostgres(0, func(url string) (err error) {
			samples, err = w.selfTimed(label, p.with(url)).run(size)
			return err
		})
		return samples, err
	}}
}

func clusterSuites(w *workshop) []suite {
	const products, source, delay = 10000, "programs/cluster", 2 * time.Millisecond
	ours, pgx := w.compiled(source), w.goProgram("./peers/pgx")
	orders := func(products int) []route { return shopRoutes(products)[2:] }
	mixed, near := trial{w, connections, 0, shopRoutes}, trial{w, connections, 0, orders}
	crowded, far := trial{w, 3 * connections, 0, orders}, trial{w, connections, delay, orders}
	return []suite{{
		name: "postgres/one", size: products,
		ours:  []side{mixed.on("built", ours, 1), mixed.on("VM", w.interpreted(source), 1)},
		peers: []peer{{side: mixed.on("pgx", pgx, 1), targets: map[string]float64{"": 1.5, "http-order": 7}}},
	}, {
		name: "postgres/three", size: products,
		ours:  []side{near.on("3 nodes", ours, 3)},
		peers: []peer{{side: near.on("pgx", pgx, 1), targets: all(7)}},
	}, {
		name: "postgres/crowded", size: products,
		ours:  []side{crowded.on("3 nodes", ours, 3)},
		peers: []peer{{side: crowded.on("pgx, 192 clients", pgx, 1), targets: all(7)}},
	}, {
		name: "postgres/delayed", size: products,
		ours:  []side{far.on("built", ours, 1), far.on("3 nodes", ours, 3)},
		peers: []peer{{side: far.on("pgx, 2 ms away", pgx, 1), targets: all(4)}},
	}}
}

// A trial is a load on shops that share a database.
type trial struct {
	*workshop
	clients int
	delay   time.Duration
	routes  func(products int) []route
}

// on returns the side of some nodes, among which the clients are dealt out.
func (t trial) on(label string, p program, nodes int) side {
	return side{label, func(products int) (samples []sample, err error) {
		command, err := p.with(strconv.Itoa(products))()
		if err != nil {
			return nil, err
		}
		err = withPostgres(t.delay, func(url string) error {
			return t.whileAllServe(nodes, command, url, nil, func(addresses []string) error {
				for _, r := range t.routes(products) {
					const warmUp = 10 // requests on each connection, by which every statement is planned
					_, _, failure := r.loadBy(t.clients, warmUp, addresses)
					rate, _, err := r.loadBy(t.clients, max(1, r.requests/t.clients), addresses)
					if err = errors.Join(failure, err); err != nil {
						return fmt.Errorf("%s: %w", r.row, err)
					}
					samples = append(samples, rate)
				}
				return nil
			})
		})
		return samples, err
	}}
}

func (w *workshop) whileAllServe(nodes int, command []string, url string, addresses []string, use func([]string) error) error {
	if len(addresses) == nodes {
		return use(addresses)
	}
	server := exec.Command(command[0], command[1:]...)
	server.Env = append(os.Environ(), "WO_DATA="+url)
	return w.whileServing(server, func(address string) error {
		return w.whileAllServe(nodes, command, url, append(addresses, address), use)
	})
}
