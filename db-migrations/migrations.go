// Package migrations embeds the SQL that golang-migrate applies.
package migrations

import "embed"

// FS holds the migrations. One that has been released never changes.
//
//go:embed *.sql
var FS embed.FS
