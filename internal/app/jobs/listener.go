package jobs

import (
	"context"
	"database/sql"
	"sync/atomic"

	"github.com/riverqueue/river/riverdriver"
)

// wakefulDriver is River's SQLite driver with a listener that can be woken. River
// writes its notifications to a table, and on its own reads that only every 50 ms.
type wakefulDriver struct {
	riverdriver.Driver[*sql.Tx]
	endWait atomic.Pointer[context.CancelFunc]
}

// wake has the listener read the table as soon as the caller's transaction ends.
// That holds the only connection, so no query of the listener's is cut short.
func (d *wakefulDriver) wake() {
	if endWait := d.endWait.Load(); endWait != nil {
		(*endWait)()
	}
}

func (d *wakefulDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return wakefulListener{d.Driver.GetListener(params), d}
}

type wakefulListener struct {
	riverdriver.Listener
	driver *wakefulDriver
}

func (l wakefulListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for {
		wait, endWait := context.WithCancel(ctx)
		l.driver.endWait.Store(&endWait)
		notification, err := l.Listener.WaitForNotification(wait)
		woken := wait.Err() != nil && ctx.Err() == nil
		endWait()
		if err == nil || !woken {
			return notification, err
		}
	}
}
