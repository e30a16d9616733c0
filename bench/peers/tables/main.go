// Command tables is programs/tables on SQLite, with prepared statements.
package main

import (
	"database/sql"

	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

const schema = `
create table customers (id integer primary key, region integer not null);
create table orders (id integer primary key, code integer not null unique,
	customer integer not null references customers, total integer not null, qty integer not null, note text not null);
create index orders_by_customer on orders (customer);
create index orders_by_total on orders (total);
create table events (id integer primary key, n integer not null);`

const passes = 5

type bench struct {
	db     *sql.DB
	n      int
	random *sw.Random
}

func main() {
	b := bench{sqlite.Open(1), sw.Size(), sw.NewRandom()}
	sw.Must(b.db.Exec(schema))
	b.load()
	b.lookUp()
	b.analyse()
	b.write()
}

func codeOf(i int) int { return i * 7919 % 100000007 }

// sum runs query count times, and adds up the one column of all its rows.
func (b bench) sum(query string, count int, args func(i int) []any) (sum int) {
	prepared := sw.Must(b.db.Prepare(query))
	for i := range count {
		sum += sqlite.Sum(prepared, args(i)...)
	}
	return sum
}

func none(int) []any   { return nil }
func pass(i int) []any { return []any{i} }

func (b bench) load() {
	sqlite.InOneCommit(b.db, "insert into customers (region) values (?)", b.n/100, func(i int) []any { return []any{i % 20} })
	sw.Time("bulk-load", b.n, func() int {
		sqlite.InOneCommit(b.db, "insert into orders (code, customer, total, qty, note) values (?, ?, ?, ?, ?)", b.n, func(i int) []any {
			return []any{codeOf(i), 1 + b.random.Below(b.n/100), b.random.Below(1000000), b.random.Below(10), "gift wrap"}
		})
		return b.sum("select max(id) from orders", 1, none)
	})
}

func (b bench) lookUp() {
	row := func(name, query string, count int, key func() int) {
		sw.Time(name, count, func() int { return b.sum(query, count, func(int) []any { return []any{key()} }) })
	}
	row("lookup-by-id", "select total from orders where id = ?", b.n, func() int { return 1 + b.random.Below(b.n) })
	row("lookup-by-key", "select total from orders where code = ?", b.n, func() int { return codeOf(b.random.Below(b.n)) })
	row("probe-100-rows", "select total from orders where customer = ?", b.n/50, func() int { return 1 + b.random.Below(b.n/100) })
	row("range-order-take", "select qty from orders where total >= ? order by total, id limit 50", b.n/50,
		func() int { return b.random.Below(1000000) })
}

func (b bench) analyse() {
	row := func(name, query string, args func(int) []any) {
		sw.Time(name, b.n*passes, func() int { return b.sum(query, passes, args) })
	}
	row("scan", "select sum(total) from orders where qty > ?", pass)
	row("group", "select qty * count(*) + sum(total) from orders group by qty", none)
	row("join", "select coalesce(sum(qty * region), 0) from orders join customers on customers.id = customer where region > ?", pass)
}

func (b bench) write() {
	sw.Time("update", b.n, func() int {
		sqlite.InOneCommit(b.db, "update orders set qty = qty + 1 where id = ?", b.n, func(int) []any { return []any{1 + b.random.Below(b.n)} })
		return b.sum("select sum(qty) from orders where code < 1000000", 1, none)
	})
	insert := sw.Must(b.db.Prepare("insert into events (n) values (?)"))
	sw.Time("commit", b.n/50, func() int {
		for i := range b.n / 50 {
			sw.Must(insert.Exec(i))
		}
		return b.sum("select max(id) from events", 1, none)
	})
}
