package database

import (
	"database/sql"
	"errors"
)

func openSQLite(string) (*sql.DB, error) { return nil, errors.New("SQLite does not run on wasm") }
