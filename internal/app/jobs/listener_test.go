package jobs

import (
	"testing"
	"testing/synctest"
	"time"
)

// The clock here moves only when all is idle, so it counts waits and no work.
func TestAnEventOnSQLiteWaitsForNoPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, _ := open(t, onSQLite(t))
		attempts := start(t, q)
		exec(t, q, "CREATE TEMP TABLE of_this_connection (n)")
		// River announces only one of two jobs that are made in the same millisecond.
		eventually(t, "the first pruning is done", func() bool { return count(t, q, "river_job WHERE state = 'completed'") == 1 })
		for pull := 1; pull <= 8; pull++ {
			time.Sleep(57 * time.Millisecond) // falls all over the poll's interval
			sent := time.Now()
			add(t, q, pullEvent(1, pull))
			next(t, attempts).end <- nil
			if waited := time.Since(sent); waited > 5*time.Millisecond {
				t.Errorf("event %d waited %v", pull, waited)
			}
		}
		// A new connection would have let go of the file's lock.
		exec(t, q, "DROP TABLE of_this_connection")
	})
}
