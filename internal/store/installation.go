package store

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"
)

// An Installation is a database's identity.
type Installation struct {
	// ID marks the cluster objects that are this database's.
	ID string
	// KeyCheck is a text that the first server encrypted.
	KeyCheck []byte
}

// Installation returns the database's identity. The first caller creates it.
func (s *Store) Installation(ctx context.Context, keyCheck []byte) (Installation, error) {
	table := s.db.Table("installation").WithContext(ctx)
	if err := table.Clauses(clause.OnConflict{DoNothing: true}).Create(&Installation{ID: uuid.NewString(), KeyCheck: keyCheck}).Error; err != nil {
		return Installation{}, err
	}
	var stored Installation
	err := table.Take(&stored).Error
	return stored, err
}
