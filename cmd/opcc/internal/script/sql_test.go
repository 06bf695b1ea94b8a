package script

import (
	"database/sql"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSQLite(t *testing.T) {
	t.Chdir(t.TempDir())
	db, err := sql.Open("sqlite", "a b#.db")
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), `create table t(id integer, code text, x real, day date);
		insert into t values (1234567890123456789, '007', 1.5, '2024-02-29'), (null, null, null, null)`)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	got, _ := run(t, `F = sql(conn="jdbc:sqlite:a b#.db", user="me", password="hunter2", query="select *, 1 + 1 as two from t"); print(toString(F)); print(lineage(F))`)
	require.Contains(t, got, "# id code x day two # INT64 STRING FP64 STRING INT64 1234567890123456789 007 1.500 2024-02-29 2 null null NaN null 2")
	require.Contains(t, got, `(C) sql(query=`)
	require.NotContains(t, got, "hunter2")
}

// scripts/with-postgres starts a server, and sets the variables.
func TestPostgreSQL(t *testing.T) {
	conn, password := os.Getenv("OPCC_POSTGRES"), os.Getenv("OPCC_POSTGRES_PASSWORD")
	if conn == "" {
		t.Skip("needs OPCC_POSTGRES")
	}
	login := `sql(conn="` + conn + `", user="opcc", password="`
	got, _ := run(t, `print(toString(`+login+password+`", query="select 7::int2 a, 1234567890123456789 b, 0.1::float4 c, 2.50::numeric d, `+
		`12345678901234567890.5 e, true f, null::int g, '007' h, date '2024-02-29' i, timestamptz '2024-02-29 01:00+02' j")))`)
	require.Contains(t, got, "# INT32 INT64 FP32 FP64 STRING BOOLEAN INT32 STRING STRING STRING "+
		"7 1234567890123456789 0.1 2.500 12345678901234567890.5 TRUE null 007 2024-02-29 2024-02-28T23:00:00Z")
	for call, want := range map[string]string{
		password + `", query="select nothing")`:        `column "nothing" does not exist`,
		password + `-wrong", query="select 1 as one")`: "password authentication failed",
	} {
		_, err := Run(t.Context(), "s.dml", "F = "+login+call, Options{})
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), password)
	}
}

func TestNoErrorShowsAPassword(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	for _, text := range []string{
		`F = sql(conn="jdbc:postgresql://HOST/db", user="me", password="hunter2", query="select 1")`,
		`key = "hunter2"; F = sql("jdbc:postgresql://HOST/db", "me", key, "select 1")`,
		`F = sql(conn="jdbc:postgresql://me:hunter2@HOST/db", query="select 1")`,
		`F = sql(conn="jdbc:postgresql://HOST/db?password=hunter2&sslmode=odd", query="select 1")`,
		`F = sql(conn="jdbc:postgresql://me:hunter2%@HOST/db", query="select 1")`,
		`F = sql(conn="jdbc:mysql://HOST/db?password=hunter2", query="select 1")`,
		`F = sql(conn=unknown, password="hunter2", query="select 1")`,
		`F = sql(conn="x", password='hunter2' query="select 1")`,
	} {
		_, err := Run(t.Context(), "s.dml", strings.Replace(text, "HOST", listener.Addr().String(), 1), Options{})
		require.Error(t, err, text)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
