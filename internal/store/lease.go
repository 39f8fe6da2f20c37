package store

import (
	"context"
	"errors"
	"time"
)

// ErrLeaseLost means that an environment is no longer the caller's to work on.
var ErrLeaseLost = errors.New("the environment's lease is lost")

// A Lease makes one server the worker of an environment. Only the database's
// clock decides when it ends.
type Lease struct{ Environment, Holder string }

// TakeLeases renews the holder's leases and takes those that are free or have
// expired. It returns the etag of each environment that it now holds, by name.
func (s *Store) TakeLeases(ctx context.Context, holder string, duration time.Duration) (map[string]string, error) {
	var rows []environmentRow
	// In order of name, so that two servers cannot deadlock on each other's rows.
	// Others' running leases are left out, as even a refused update would wait
	// for their holder's transactions. The lock skips an environment that is
	// being deleted, whose foreign key would fail the whole statement.
	err := s.db.WithContext(ctx).Raw(`
		WITH held AS (
			INSERT INTO leases (environment, holder, expire_time)
			SELECT name, @holder, now() + make_interval(secs => @seconds) FROM environments
			WHERE NOT EXISTS (SELECT FROM leases WHERE environment = name AND holder <> @holder AND expire_time >= now())
			ORDER BY name FOR KEY SHARE
			ON CONFLICT (environment) DO UPDATE SET holder = excluded.holder, expire_time = excluded.expire_time
			WHERE leases.holder = excluded.holder OR leases.expire_time < now()
			RETURNING environment
		)
		SELECT name, uid, generation FROM environments JOIN held ON name = environment`,
		map[string]any{"holder": holder, "seconds": duration.Seconds()}).Scan(&rows).Error
	held := make(map[string]string, len(rows))
	for _, row := range rows {
		held[row.Name] = etag(row.UID, row.Generation)
	}
	return held, err
}

// ReleaseLeases frees the holder's leases, so that nobody has to wait them out.
func (s *Store) ReleaseLeases(ctx context.Context, holder string) error {
	return s.db.WithContext(ctx).Exec("DELETE FROM leases WHERE holder = ?", holder).Error
}

// TransactUnder is Transact for the holder of a lease. The lease cannot change
// hands between the check and the commit.
func (s *Store) TransactUnder(ctx context.Context, lease Lease, fn func(tx *Store) error) error {
	return s.Transact(ctx, func(tx *Store) error {
		err := affected(tx.db.Exec(
			"SELECT FROM leases WHERE environment = ? AND holder = ? AND expire_time > now() FOR SHARE", lease.Environment, lease.Holder))
		if errors.Is(err, ErrNotFound) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		return fn(tx)
	})
}
