//go:build !wasm

package database

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/opcc/opcc/internal/data/fileerr"
)

func openSQLite(path string) (*sql.DB, error) {
	if path == ":memory:" || strings.HasPrefix(path, "file:") {
		return sql.Open("sqlite", path)
	}
	if _, err := os.Stat(path); err != nil { // SQLite would make an empty database of a mistyped name
		return nil, fileerr.At(path, err)
	}
	return sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath()+"?_pragma=busy_timeout(10000)")
}
