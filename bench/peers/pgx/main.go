// Command pgx is programs/cluster on net/http, pgx and River, over the PostgreSQL in $WO_DATA.
//
// Each client has a connection, and all statements are prepared. A read is one round trip.
// An order is four: begin, the row, River's job, and commit. Neither side runs the jobs.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	sw "wo/bench/peers/stopwatch"
)

const connections = 64

const schema = `
create table products (id bigserial primary key, name text not null unique, price bigint not null);
create index on products (price, id) include (name);
create table orders (id bigserial primary key, product bigint not null references products, qty bigint not null);
create index on orders (product);`

type product struct {
	Name  string `json:"name"`
	Price int    `json:"price"`
}

type order struct {
	Product string `json:"product"`
	Qty     int    `json:"qty"`
}

type confirm struct{ Order int }

func (confirm) Kind() string { return "confirm" }

type shop struct {
	pool *pgxpool.Pool
	jobs *river.Client[pgx.Tx]
}

// Unlike a request's context, it need not be watched during each query.
var ctx = context.Background()

func main() {
	config := sw.Must(pgxpool.ParseConfig(os.Getenv("WO_DATA")))
	config.MinConns, config.MaxConns = connections, connections
	pool := sw.Must(pgxpool.NewWithConfig(ctx, config))
	driver, quiet := riverpgxv5.New(pool), slog.New(slog.DiscardHandler)
	sw.Must(sw.Must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	sw.Must(pool.Exec(ctx, schema))
	sw.Must(pool.Exec(ctx, "insert into products (name, price) select 'p' || i, i * 7919 % 100003 from generate_series(0, $1::bigint - 1) i", sw.Size()))
	sw.Must(pool.Exec(ctx, "vacuum analyze products"))

	s := &shop{pool, sw.Must(river.NewClient(driver, &river.Config{Logger: quiet}))}
	http.HandleFunc("GET /products/{name}", s.show)
	http.HandleFunc("GET /from/{price}", s.list)
	http.HandleFunc("POST /orders", s.order)
	listener := sw.Must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println("listening on", listener.Addr())
	sw.Check(http.Serve(listener, nil))
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	encoded := sw.Must(json.Marshal(body))
	w.WriteHeader(status)
	w.Write(encoded)
}

func (s *shop) show(w http.ResponseWriter, r *http.Request) {
	var p product
	sw.Check(s.pool.QueryRow(ctx, "select name, price from products where name = $1", r.PathValue("name")).Scan(&p.Name, &p.Price))
	answer(w, http.StatusOK, p)
}

func (s *shop) list(w http.ResponseWriter, r *http.Request) {
	least := sw.Must(strconv.Atoi(r.PathValue("price")))
	rows := sw.Must(s.pool.Query(ctx, "select name, price from products where price >= $1 order by price, id limit 50", least))
	list, p := make([]product, 0, 50), product{}
	sw.Must(pgx.ForEachRow(rows, []any{&p.Name, &p.Price}, func() error {
		list = append(list, p)
		return nil
	}))
	answer(w, http.StatusOK, list)
}

func (s *shop) order(w http.ResponseWriter, r *http.Request) {
	const add = "insert into orders (product, qty) select id, $2 from products where name = $1 returning id"
	var o order
	var job confirm
	sw.Check(json.NewDecoder(r.Body).Decode(&o))
	tx := sw.Must(s.pool.Begin(ctx))
	sw.Check(tx.QueryRow(ctx, add, o.Product, o.Qty).Scan(&job.Order))
	sw.Must(s.jobs.InsertTx(ctx, tx, job, nil))
	sw.Check(tx.Commit(ctx))
	answer(w, http.StatusCreated, o)
}
