// Package database runs a query on SQLite or PostgreSQL, which a JDBC URL names, and gives its rows as a frame.
package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// Login is where to connect, and as whom.
type Login struct{ URL, User, Password string }

// Secrets returns the passwords in a login, in each of their spellings.
func (l Login) Secrets() []string {
	secrets := []string{l.Password}
	for _, match := range passwordInURL.FindAllStringSubmatch(l.URL, -1) {
		written := match[1] + match[2]
		plain, _ := url.QueryUnescape(written)
		secrets = append(secrets, written, plain)
	}
	return secrets
}

func (l Login) open() (*sql.DB, error) {
	if path, ok := strings.CutPrefix(l.URL, "jdbc:sqlite:"); ok {
		return openSQLite(path)
	}
	if !strings.HasPrefix(l.URL, "jdbc:postgresql://") {
		return nil, errors.New("conn must be jdbc:sqlite:FILE or jdbc:postgresql://HOST:PORT/DATABASE")
	}
	address, err := url.Parse(strings.TrimPrefix(l.URL, "jdbc:"))
	if err != nil { // which would quote the URL
		return nil, errors.New("conn is not a valid URL; a password with special characters belongs in password=")
	}
	// These settings have other names in JDBC.
	settings := address.Query()
	for jdbc, own := range map[string]string{"currentSchema": "search_path", "ApplicationName": "application_name", "connectTimeout": "connect_timeout"} {
		if settings.Has(jdbc) {
			settings[own] = settings[jdbc]
			settings.Del(jdbc)
		}
	}
	if settings.Get("ssl") == "true" {
		settings.Set("sslmode", cmp.Or(settings.Get("sslmode"), "verify-full"))
	}
	settings.Del("ssl")
	address.RawQuery = strings.ReplaceAll(settings.Encode(), "+", "%20")
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), errors.New("conn has a setting that is not valid"))
	}
	config.User, config.Password = cmp.Or(l.User, config.User), cmp.Or(l.Password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 30*time.Second)
	return stdlib.OpenDB(*config), nil
}

// Query returns the rows of a query. reserve is told now and then how many bytes they take. An error may hold a password.
func Query(ctx context.Context, l Login, query string, reserve func(bytes int)) (*frame.Frame, error) {
	db, err := l.open()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	f, values, places := &frame.Frame{}, make([]any, len(types)), make([]any, len(types))
	for j, t := range types {
		c := &frame.Column{Name: t.Name()}
		if declared, ok := declaredTypes[t.DatabaseTypeName()]; ok {
			c = frame.NewColumn(t.Name(), declared)
		}
		f.Columns, places[j] = append(f.Columns, c), &values[j]
	}
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
		f.Rows++
		for j, c := range f.Columns {
			cell, ok := cellOf(values[j], types[j].DatabaseTypeName())
			if !ok {
				return nil, f.InColumn(j, fmt.Errorf("row %d: a frame cannot hold binary data", f.Rows))
			}
			c.Append(cell)
		}
		if f.Rows%1024 == 0 {
			reserve(f.Bytes())
		}
	}
	return f, rows.Err()
}

// declaredTypes gives a column its type even if it has no values. Any other takes that of its values.
var declaredTypes = map[string]frame.Type{
	"BOOL": frame.Boolean, "INT2": frame.Int32, "INT4": frame.Int32, "INT8": frame.Int64, "INTEGER": frame.Int64,
	"FLOAT4": frame.Float32, "FLOAT8": frame.Float64, "REAL": frame.Float64,
}

func cellOf(value any, declared string) (cell frame.Cell, ok bool) {
	switch v := value.(type) {
	case []byte:
		return string(v), utf8.Valid(v)
	case time.Time:
		if declared == "DATE" && v.Equal(v.Truncate(24*time.Hour)) {
			return v.Format(time.DateOnly), true
		}
		return frame.Time(v, declared == "TIMESTAMPTZ" || v.Location() != time.UTC), true
	case string:
		if declared == "NUMERIC" {
			return frame.Decimal(v), true
		}
	case nil, bool, int64, float64:
	default:
		return fmt.Sprint(v), true
	}
	return value, true
}
