package store

import (
	"context"
	"errors"
	"time"

	"github.com/golang-migrate/migrate/v4"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	migrations "github.com/berth-ml/berth/db-migrations"
)

// migrateUp applies the missing migrations. The driver holds an advisory lock
// meanwhile, so of servers that start together one migrates and the rest wait.
func migrateUp(ctx context.Context, config *pgx.ConnConfig) error {
	db := stdlib.OpenDB(*config)
	defer db.Close()
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	source, err := iofs.New(migrations.FS, ".")
	if err != nil {
		return err
	}
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{})
	if err != nil {
		return err
	}
	defer driver.Close()
	migrator, err := migrate.NewWithInstance("embedded", source, "postgres", driver)
	if err != nil {
		return err
	}
	migrator.LockTimeout = time.Hour // Another server's migration may be long.
	if err := migrator.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}
