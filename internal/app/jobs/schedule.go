package jobs

import (
	"context"
	"time"
)

const (
	sweepEvery = 500 * time.Millisecond
	pruneEvery = time.Hour
	// Enterprise Server can redeliver for seven days.
	keepDeliveries = 8 * 24 * time.Hour
	keepRemovals   = 24 * time.Hour
)

// inLine is the condition that a subject wants a slot at the time $1. One that
// River will retry does not, unless the process that ran its job has been silent
// since before $2.
const inLine = `state = 'waiting' AND due_at <= $1 AND NOT EXISTS (
	SELECT 1 FROM river_job job WHERE job.id = job_id
	AND (job.state IN ('available', 'scheduled', 'retryable') OR (job.state = 'running' AND due_at > $2)))`

// freeSlots counts the further attempts that an installation may begin.
func (q *Queue) freeSlots(t *tx, installation int64) (int, error) {
	var busy int
	var pausedUntil int64
	err := t.row(`SELECT
		(SELECT count(*) FROM il_subjects WHERE installation = $1 AND state IN ('queued', 'running')),
		coalesce((SELECT paused_until FROM il_budgets WHERE installation = $1), 0)`, installation).Scan(&busy, &pausedUntil)
	if err != nil || pausedUntil > t.now {
		return 0, err
	}
	return max(q.options.WorkersEach-busy, 0), nil
}

// admit makes jobs of the subjects in line, as far as their installations have room.
func (q *Queue) admit(t *tx) error {
	for installation := range t.changed {
		free, err := q.freeSlots(t, installation)
		if err != nil {
			return err
		}
		if free == 0 {
			continue
		}
		subjects, err := column[string](t.ctx, t.sql, "SELECT subject FROM il_subjects WHERE "+inLine+" AND installation = $3 ORDER BY due_at LIMIT $4",
			t.now, t.after(-q.options.Lease), installation, free)
		if err != nil {
			return err
		}
		for _, subject := range subjects {
			if err := q.enqueue(t, subject); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Queue) enqueue(t *tx, subject string) error {
	args := attemptArgs{Subject: subject}
	if err := t.row("SELECT failures FROM il_subjects WHERE subject = $1", subject).Scan(&args.Failures); err != nil {
		return err
	}
	inserted, err := q.river.InsertTx(t.ctx, t.sql, args, nil)
	if err != nil {
		return err
	}
	q.db.announce()
	return t.exec("UPDATE il_subjects SET state = 'queued', job_id = $2, due_at = $3 WHERE subject = $1",
		subject, inserted.Job.ID, t.after(q.options.Lease))
}

// lapsed is the condition that a subject's worker was dead at the time $1. A job
// that River has yet to hand out is only waiting for a worker.
const lapsed = `due_at <= $1 AND (state = 'running' OR (state = 'queued'
	AND NOT EXISTS (SELECT 1 FROM river_job job WHERE job.id = job_id AND job.state = 'available')))`

// sweep starts what time alone has made ready: subjects whose worker died, and
// those in line behind a pause that is over.
func (q *Queue) sweep(ctx context.Context) error {
	var now int64
	if err := q.db.QueryRowContext(ctx, "SELECT "+q.db.now).Scan(&now); err != nil {
		return err
	}
	installations, err := column[int64](ctx, q.db, "SELECT DISTINCT installation FROM il_subjects WHERE ("+inLine+") OR ("+lapsed+")",
		now, now-q.options.Lease.Milliseconds())
	if err != nil || len(installations) == 0 {
		return err
	}
	return q.write(ctx, func(t *tx) error {
		for _, installation := range installations {
			t.changed[installation] = true
		}
		return t.exec("UPDATE il_subjects SET state = 'waiting', job_id = 0, lease = '', locked = '' WHERE "+lapsed, t.now)
	})
}

func (q *Queue) prune(ctx context.Context) error {
	return q.write(ctx, func(t *tx) error {
		if err := t.exec("DELETE FROM il_deliveries WHERE received_at < $1", t.after(-keepDeliveries)); err != nil {
			return err
		}
		if err := t.exec("DELETE FROM il_repositories WHERE removed_at BETWEEN 1 AND $1", t.after(-keepRemovals)); err != nil {
			return err
		}
		return t.exec("DELETE FROM il_budgets WHERE paused_until < $1 AND minute_full_at < $1 AND hour_full_at < $1", t.after(-time.Hour))
	})
}

func (q *Queue) keepSweeping() {
	ticker := time.NewTicker(min(sweepEvery, q.options.Lease/4, q.options.FirstRetry/2))
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-q.closed:
			return
		case <-ticker.C:
		}
		ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
		err := q.sweep(ctx)
		cancel()
		if err != nil && !failing {
			q.options.Log.Error("the job database is failing", "error", err)
		}
		failing = err != nil
	}
}

// Backlog counts the subjects with work outstanding, and gives the age of the oldest event.
func (q *Queue) Backlog(ctx context.Context) (subjects int, oldest time.Duration, err error) {
	var milliseconds int64
	err = q.db.QueryRowContext(ctx, "SELECT count(DISTINCT subject), coalesce("+q.db.now+" - min(received_at), 0) FROM il_events").
		Scan(&subjects, &milliseconds)
	return subjects, time.Duration(milliseconds) * time.Millisecond, err
}
