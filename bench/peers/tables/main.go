// Command tables is programs/tables on SQLite, with prepared statements. With -bare it
// calls the driver itself, which spares it the pool and the conversions of database/sql.
package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"flag"
	"io"
	"runtime"
	"strconv"

	"wo/bench/peers/sqlite"
	sw "wo/bench/peers/stopwatch"
)

const schema = `
create table customers (id integer primary key, region integer not null);
create table orders (id integer primary key, code integer not null unique,
	customer integer not null references customers, total integer not null, qty integer not null, note text not null);
create index orders_by_customer on orders (customer);
create index orders_by_total on orders (total);
create table members (id integer primary key, email text not null unique, name text not null, score integer not null);
create index members_by_score on members (score);
create table events (id integer primary key, n integer not null);`

const passes = 5

// A statement is prepared. sum adds up the one column of all its rows.
type statement interface {
	exec(args ...any)
	sum(args ...any) int
}

type pooled struct{ *sql.Stmt }

func (s pooled) exec(args ...any)    { sw.Must(s.Exec(args...)) }
func (s pooled) sum(args ...any) int { return sqlite.Sum(s.Stmt, args...) }

type bare struct {
	driver.Stmt
	args []driver.NamedValue
	row  []driver.Value
}

func (s *bare) bound(args []any) []driver.NamedValue {
	s.args = s.args[:0]
	for i, arg := range args {
		s.args = append(s.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	return s.args
}

func (s *bare) exec(args ...any) {
	sw.Must(s.Stmt.(driver.StmtExecContext).ExecContext(context.Background(), s.bound(args)))
}

func (s *bare) sum(args ...any) (sum int) {
	rows := sw.Must(s.Stmt.(driver.StmtQueryContext).QueryContext(context.Background(), s.bound(args)))
	for err := rows.Next(s.row); err != io.EOF; err = rows.Next(s.row) {
		sw.Check(err)
		sum += int(s.row[0].(int64))
	}
	sw.Check(rows.Close())
	return sum
}

type bench struct {
	prepare func(query string) statement
	n       int
	random  *sw.Random
}

func main() {
	isBare := flag.Bool("bare", false, "call the driver without database/sql")
	flag.Parse()
	db, ctx := sqlite.OpenAlone(), context.Background()
	sw.Must(db.Exec(schema))
	conn := sw.Must(db.Conn(ctx))
	if !*isBare {
		run(func(query string) statement { return pooled{sw.Must(conn.PrepareContext(ctx, query))} })
		return
	}
	sw.Check(conn.Raw(func(conn any) error {
		run(func(query string) statement {
			return &bare{Stmt: sw.Must(conn.(driver.Conn).Prepare(query)), row: make([]driver.Value, 1)}
		})
		return nil
	}))
}

func run(prepare func(string) statement) {
	// The driver frees a statement that is dropped on the collector's thread, which is a race under _mutex=no.
	var kept []statement
	keep := func(query string) statement {
		kept = append(kept, prepare(query))
		return kept[len(kept)-1]
	}
	defer runtime.KeepAlive(&kept)
	b := bench{keep, sw.Size(), sw.NewRandom()}
	b.load()
	b.lookUp()
	b.analyse()
	b.write()
	b.useTexts()
}

func codeOf(i int) int     { return i * 7919 % 100000007 }
func emailOf(i int) string { return "user" + strconv.Itoa(codeOf(i)) + "@example.com" }

func (b bench) below(limit int) int64 { return int64(b.random.Below(limit)) }

func (b bench) inOneCommit(query string, count int, step func(s statement, i int)) {
	s := b.prepare(query)
	b.prepare("begin immediate").exec()
	for i := range count {
		step(s, i)
	}
	b.prepare("commit").exec()
}

// ask times count runs of a query, which go over so many items in all.
func (b bench) ask(row, query string, count, items int, step func(s statement, i int) int) {
	s := b.prepare(query)
	sw.Time(row, items, func() (sum int) {
		for i := range count {
			sum += step(s, i)
		}
		return sum
	})
}

func (b bench) load() {
	b.inOneCommit("insert into customers (region) values (?)", b.n/100, func(s statement, i int) { s.exec(int64(i % 20)) })
	sw.Time("bulk-load", b.n, func() int {
		b.inOneCommit("insert into orders (code, customer, total, qty, note) values (?, ?, ?, ?, ?)", b.n, func(s statement, i int) {
			s.exec(int64(codeOf(i)), 1+b.below(b.n/100), b.below(1000000), b.below(10), "gift wrap")
		})
		return b.prepare("select max(id) from orders").sum()
	})
}

func (b bench) lookUp() {
	row := func(name, query string, count int, key func() int64) {
		b.ask(name, query, count, count, func(s statement, _ int) int { return s.sum(key()) })
	}
	row("lookup-by-id", "select total from orders where id = ?", b.n, func() int64 { return 1 + b.below(b.n) })
	row("lookup-by-number", "select total from orders where code = ?", b.n, func() int64 { return int64(codeOf(b.random.Below(b.n))) })
	row("probe-100-rows", "select total from orders where customer = ?", b.n/50, func() int64 { return 1 + b.below(b.n/100) })
	b.ask("sum-of-10-rows", "select coalesce(sum(qty), 0) from orders where total >= ? and total < ?", b.n/5, b.n/5, func(s statement, _ int) int {
		least := b.below(1000000)
		return s.sum(least, least+int64(10000000/b.n))
	})
	for _, size := range []int{10, 50} {
		limit := strconv.Itoa(size)
		row("range-"+limit+"-rows", "select qty from orders where total >= ? order by total, id limit "+limit, b.n/size,
			func() int64 { return b.below(1000000) })
	}
}

func (b bench) analyse() {
	withPass := func(s statement, i int) int { return s.sum(int64(i)) }
	b.ask("scan", "select sum(total) from orders where qty > ?", passes, b.n*passes, withPass)
	b.ask("group", "select qty * count(*) + sum(total) from orders group by qty", passes, b.n*passes, func(s statement, _ int) int { return s.sum() })
	b.ask("join", "select coalesce(sum(qty * region), 0) from orders join customers on customers.id = customer where region > ?",
		passes, b.n*passes, withPass)
}

func (b bench) write() {
	sw.Time("update", b.n, func() int {
		b.inOneCommit("update orders set qty = qty + 1 where id = ?", b.n, func(s statement, _ int) { s.exec(1 + b.below(b.n)) })
		return b.prepare("select sum(qty) from orders where code < 1000000").sum()
	})
	insert := b.prepare("insert into events (n) values (?)")
	sw.Time("commit", b.n/50, func() int {
		for i := range int64(b.n / 50) {
			insert.exec(i)
		}
		return b.prepare("select max(id) from events").sum()
	})
}

func (b bench) useTexts() {
	sw.Time("bulk-load-texts", b.n, func() int {
		b.inOneCommit("insert into members (email, name, score) values (?, ?, ?)", b.n, func(s statement, i int) {
			s.exec(emailOf(i), "Member "+strconv.Itoa(i), b.below(1000000))
		})
		return b.prepare("select max(id) from members").sum()
	})
	b.ask("lookup-by-text", "select score from members where email = ?", b.n, b.n,
		func(s statement, _ int) int { return s.sum(emailOf(b.random.Below(b.n))) })
}
