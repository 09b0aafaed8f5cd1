package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

const (
	sqliteFile          = "jobs.db"
	postgresConnections = 10
)

// database holds all that differs between SQLite and PostgreSQL.
type database struct {
	*sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// shared is set when other processes may be using it.
	shared bool
	// now is an expression for the database's clock, which all replicas go by.
	now string
	// begin is a transaction's first query: it shuts other writers out and returns now.
	begin string
	// announce, in a transaction that makes a job, has River hear of it on commit.
	announce func()
	close    func() error
}

func openSQLite(ctx context.Context, dir string) (*database, error) {
	path, err := filepath.Abs(filepath.Join(dir, sqliteFile))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(3000)", "locking_mode(exclusive)", "journal_mode(wal)", "synchronous(full)", "journal_size_limit(8388608)"},
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	// The exclusive lock is taken by the first transaction and held from then on.
	if _, err := db.ExecContext(ctx, "BEGIN IMMEDIATE; COMMIT"); err != nil {
		db.Close()
		if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code()&0xff == sqlitelib.SQLITE_BUSY {
			return nil, fmt.Errorf("another process is using %s; replicas need PostgreSQL", path)
		}
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	const now = "CAST(unixepoch('subsec') * 1000 AS BIGINT)"
	driver := &wakefulDriver{Driver: riversqlite.New(db)}
	return &database{DB: db, driver: driver, now: now, begin: "SELECT " + now, announce: driver.wake, close: db.Close}, nil
}

func openPostgres(ctx context.Context, address string) (*database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	closeAll := func() error {
		listener.Close()
		return db.Close()
	}
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to PostgreSQL: %w", err), closeAll())
	}
	const now = "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)"
	return &database{
		DB: db, driver: riverdatabasesql.NewWithPgxListener(db, listener), shared: true, now: now,
		// One writer at a time, as in SQLite, so that the same statements are right
		// in both. The timeout frees the lock of a replica that froze holding it.
		begin: "SELECT " + now + " FROM set_config('idle_in_transaction_session_timeout', '10s', true)," +
			" pg_advisory_xact_lock(hashtext('il-review writes ' || current_schema()))",
		announce: func() {}, // NOTIFY does it
		close:    closeAll,
	}, nil
}

// column runs a query of one column.
func column[T any](ctx context.Context, from interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}, query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
