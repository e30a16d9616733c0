package postgres

// All the SQL. A store is three tables in a schema of its own, which is on the search path.

// format is the version of those tables.
const format = 1

// partSize is the most that one value holds.
const partSize = 1 << 20

var createTables = []string{
	// One row. The snapshot is as of the commit folded, where the log had come to bytes and live.
	`create table wo_store (
		format bigint not null, identity bytea not null,
		generation bigint not null, folded bigint not null, size bigint not null, bytes bigint not null, live bigint not null)`,

	`create table wo_snapshot (generation bigint, part bigint, data bytea not null, primary key (generation, part))`,

	// An entry is numbered by its first commit, and its last part has its position. bytes and
	// live are running totals of size and growth. The entry that the snapshot ends with stays.
	`create table wo_log (
		first bigint, part bigint, writer bigint not null, bytes bigint not null, live bigint not null,
		has_schema boolean not null, position bytea, data bytea not null, primary key (first, part))
		with (toast_tuple_target = 8160, vacuum_truncate = off)`,
	`alter table wo_log alter data set storage external`, // compressing it would hold up all writers

	// The latest entry of each process that has been trimmed away, in case that process is in doubt.
	`create table wo_writers (writer bigint primary key, first bigint not null, seen timestamptz not null)`,
}

// The advisory locks of a store, as arguments.
const (
	writeLock   = `'wo_log'::regclass::int, 1`
	queueLock   = `'wo_log'::regclass::int, 2` // shared by those who wait for that
	runningLock = `'wo_log'::regclass::int, 3` // shared by the running programs
	foldLock    = `'wo_log'::regclass::int, 4`
)

const (
	tail        = `(select * from wo_log order by first desc, part desc limit 1) tail`
	channel     = `'wo_' || 'wo_log'::regclass::oid`
	isContended = `not pg_try_advisory_xact_lock(` + queueLock + `)`
)

// Setting up a connection.
const (
	describeServer = `select pg_backend_pid()::bigint, current_setting('server_version_num')::bigint, current_setting('fsync')::boolean`

	// Whatever the server, the database or the role has as defaults. remote_apply is on and more.
	configureSession = `select set_config(name, value, false) from (values
		('search_path', quote_ident($1)),
		('synchronous_commit', case current_setting('synchronous_commit') when 'remote_apply' then 'remote_apply' else 'on' end),
		('client_min_messages', 'warning'), ('client_connection_check_interval', '0'),
		('default_transaction_isolation', 'read committed'),
		('statement_timeout', '0'), ('transaction_timeout', '0'), ('lock_timeout', '1s'),
		('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
		('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '2'), ('tcp_keepalives_count', '3'),
		('plan_cache_mode', 'force_generic_plan'), ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'),
		('jit', 'off'), ('max_parallel_workers_per_gather', '0')
		) settings (name, value) where current_setting(name, true) is not null`

	configure = `select set_config($1, $2, false)`
	ping      = `select`

	// Its commit returns once all earlier ones are as safe as the server makes any.
	signIn = `insert into wo_writers values ($1, 0, now()) on conflict (writer) do update set seen = now()`
)

// Following.
const (
	// The row with part -1 is where the history is at commit $1, and has the identity as its data. The
	// others go on from part $2 of the next entry, and lack their data once a page has enough of it.
	readPage = `(select -1::bigint, position, (select identity from wo_store) from wo_log where first <= $1 order by first desc, part desc limit 1)
		union all
		select part, position, case when sum(octet_length(data)) over (order by first, part rows unbounded preceding) <= 8 << 20 then data end
		from (select * from wo_log where (first, part) >= ($1 + 1, $2) order by first, part limit 256) page`
	pageRows = 256

	beginImage = `begin isolation level repeatable read`
	readStore  = `select format, identity, generation, size + tail.bytes - wo_store.bytes, tail.position,
		(select position from wo_log where first <= folded order by first desc, part desc limit 1),
		(select first from wo_log where first > folded and has_schema order by first desc limit 1)
		from wo_store left join ` + tail + ` on true`
	readSnapshot = `select data from wo_snapshot where generation = $1 and part >= $2 order by part limit 8`
	readEntry    = `select data from wo_log where first = $1 and part >= $2 order by part limit 1`
)

// Writing.
const (
	// The server ends a session that holds the lock and falls silent.
	lock = `select pg_advisory_xact_lock_shared(` + queueLock + `), pg_advisory_lock(` + writeLock + `),
		set_config('idle_session_timeout', '3s', false)`

	// That timeout does not run in the middle of an exchange, so those who wait see to the rest.
	// It also tells them whether the holder is waiting for a standby.
	evict = `select wait_event = 'SyncRep', case when wait_event_type = 'Client' and usename = session_user then pg_terminate_backend(pid) end
		from pg_locks join pg_stat_activity using (pid)
		where locktype = 'advisory' and granted and database = datid and (classid::int, objid::int) = (` + writeLock + `) and objsubid = 2
		and state_change < clock_timestamp() - interval '3s'`

	// The lock passes to the transaction, and so goes only when the next holder can see that.
	unlock = `select pg_advisory_xact_lock(` + writeLock + `), pg_advisory_unlock_all(), set_config('idle_session_timeout', '0', false)`

	// The primary key refuses a writer that has missed an entry. Since trimming frees
	// keys, so does the null that it gets unless the log ends at $1. A row costs 128 bytes.
	appendPart = `insert into wo_log
		select case when position is not distinct from $1 then $2 end, $3, $4, bytes + octet_length($8) + 128, live + $5, $6, $7, $8
		from ` + tail + ` returning ` + isContended

	checkTail = `select ` + isContended + `, position from ` + tail

	findOwn = `select greatest((select max(first) from wo_log where first > $2 and writer = $1), (select first from wo_writers where writer = $1), 0)`
)

// Telling other processes.
const (
	nameChannel = `select ` + channel
	notify      = `select pg_notify(` + channel + `, $1)`
	enrol       = `select pg_advisory_lock_shared(` + runningLock + `)`
	isDeserted  = `select pg_try_advisory_xact_lock(` + runningLock + `)`

	// It gives no row, and tells nobody, unless the log shows that the schema is as it was at commit $1.
	dismiss = `select pg_notify(` + channel + `, 'leave ' || encode(position, 'hex') || ' ' || left($2, 1000)) from ` + tail + `
		where exists (select from wo_log where first <= $1) and not exists (select from wo_log where first > $1 and has_schema)`
)

// Snapshots.
const (
	lockName     = `select pg_advisory_xact_lock(hashtextextended('wo ' || $1, 0))`
	findStore    = `select exists (select from pg_namespace where nspname = $1), to_regclass(quote_ident($1) || '.wo_store') is not null`
	insertStore  = `insert into wo_store values ($1, $2, 0, 0, 0, 0, 0)`
	lockFold     = `select pg_advisory_lock(` + foldLock + `)`
	tryLockFold  = `select pg_try_advisory_lock(` + foldLock + `)`
	lockToLeap   = `select pg_advisory_xact_lock(` + writeLock + `)`
	insertPart   = `insert into wo_snapshot values ($1, $2, $3)`
	insertLeap   = `insert into wo_log values ($1, 0, 0, 0, 0, false, $2, '')`
	dropOlder    = `delete from wo_snapshot where generation < $1`
	noteSnapshot = `update wo_store set generation = $1, folded = $2, size = $3, bytes = tail.bytes, live = tail.live from ` + tail

	// As in a directory: when the store takes twice the size of its live rows, and $1 more.
	isFoldDue = `select size + tail.bytes - wo_store.bytes > 2 * (size + tail.live - wo_store.live) + $1 from wo_store, ` + tail

	trim = `with gone as (delete from wo_log where first < (select max(first) from wo_log where first <= $1) returning writer, first)
		insert into wo_writers select writer, max(first), now() from gone group by writer order by writer
		on conflict (writer) do update set first = greatest(wo_writers.first, excluded.first), seen = now()`
	forgetWriters = `delete from wo_writers where seen < now() - interval '1 year'`
)
