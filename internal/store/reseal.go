package store

import (
	"context"
	"fmt"
)

// sealedColumns are all that hold encrypted values.
var sealedColumns = []struct{ table, id, column string }{
	{"installation", "id", "key_check"},
	{"environments", "uid", "credentials"},
	{"secret_versions", "id", "data"},
}

// Reseal passes every encrypted value to fn, and stores what that returns
// unless it is nil. A value that has been replaced meanwhile stays as it is.
func (s *Store) Reseal(ctx context.Context, fn func(sealed []byte) ([]byte, error)) error {
	const batch = 100
	db := s.db.WithContext(ctx)
	for _, c := range sealedColumns {
		read := fmt.Sprintf("SELECT %[2]s AS id, %[3]s AS sealed FROM %[1]s WHERE %[2]s > ? ORDER BY 1 LIMIT ?", c.table, c.id, c.column)
		write := fmt.Sprintf("UPDATE %[1]s SET %[3]s = ? WHERE %[2]s = ? AND %[3]s = ?", c.table, c.id, c.column)
		for after, more := "00000000-0000-0000-0000-000000000000", true; more; {
			var rows []struct {
				ID     string
				Sealed []byte
			}
			if err := db.Raw(read, after, batch).Scan(&rows).Error; err != nil {
				return err
			}
			for _, row := range rows {
				fresh, err := fn(row.Sealed)
				if err == nil && fresh != nil {
					err = db.Exec(write, fresh, row.ID, row.Sealed).Error
				}
				if err != nil {
					return err
				}
				after = row.ID
			}
			more = len(rows) == batch
		}
	}
	return nil
}
