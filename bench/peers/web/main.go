// Command web is programs/web on net/http: over SQLite or, for the route that
// reads one row, over a Go map.
package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"sync"

	"wo/bench/peers/serve"
	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

const schema = `
create table products (id integer primary key, name text not null unique, price integer not null);
create index products_by_price on products (price);
create table orders (id integer primary key, product integer not null references products, qty integer not null);
create index orders_by_product on orders (product);
create table jobs (id integer primary key, kind text not null, payload text not null, attempts integer not null, not_before integer not null);
create index jobs_due on jobs (attempts, not_before);`

type product struct {
	Name  string `json:"name"`
	Price int    `json:"price"`
}

type order struct {
	Product string `json:"product"`
	Qty     int    `json:"qty"`
}

type shop struct {
	writer                           *sql.DB // one connection, so that writers queue in Go and not on SQLite's lock
	cheapest, find, addOrder, addJob *sql.Stmt

	mu     sync.RWMutex
	byName map[string]product
}

func main() {
	s := &shop{writer: sqlite.Open(1), byName: map[string]product{}}
	sw.Must(s.writer.Exec(schema))
	tx := sw.Must(s.writer.Begin())
	for i := range sw.Size() {
		p := product{fmt.Sprint("p", i), i * 7919 % 100003}
		s.byName[p.Name] = p
		sw.Must(tx.Exec("insert into products (name, price) values (?, ?)", p.Name, p.Price))
	}
	sw.Check(tx.Commit())

	s.cheapest = sw.Must(sqlite.Open(runtime.NumCPU()).Prepare("select name, price from products where price >= ? order by price, id limit 50"))
	s.find = sw.Must(s.writer.Prepare("select id from products where name = ?"))
	s.addOrder = sw.Must(s.writer.Prepare("insert into orders (product, qty) values (?, ?)"))
	s.addJob = sw.Must(s.writer.Prepare("insert into jobs (kind, payload, attempts, not_before) values ('confirm', ?, 0, 0)"))

	http.HandleFunc("GET /products/{name}", s.show)
	http.HandleFunc("GET /from/{price}", s.list)
	http.HandleFunc("POST /orders", s.order)
	serve.Forever()
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	encoded := sw.Must(json.Marshal(body))
	w.WriteHeader(status)
	w.Write(encoded)
}

func (s *shop) show(w http.ResponseWriter, r *http.Request) {
	s.mu.RLock()
	p, found := s.byName[r.PathValue("name")]
	s.mu.RUnlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	answer(w, http.StatusOK, p)
}

func (s *shop) list(w http.ResponseWriter, r *http.Request) {
	rows := sw.Must(s.cheapest.Query(sw.Must(strconv.Atoi(r.PathValue("price")))))
	list := make([]product, 0, 50)
	for rows.Next() {
		var p product
		sw.Check(rows.Scan(&p.Name, &p.Price))
		list = append(list, p)
	}
	sw.Check(rows.Err())
	answer(w, http.StatusOK, list)
}

func (s *shop) order(w http.ResponseWriter, r *http.Request) {
	var o order
	sw.Check(json.NewDecoder(r.Body).Decode(&o))
	tx := sw.Must(s.writer.Begin())
	var id int
	sw.Check(tx.Stmt(s.find).QueryRow(o.Product).Scan(&id))
	sw.Must(tx.Stmt(s.addOrder).Exec(id, o.Qty))
	sw.Must(tx.Stmt(s.addJob).Exec(string(sw.Must(json.Marshal(o)))))
	sw.Check(tx.Commit())
	answer(w, http.StatusCreated, o)
}
