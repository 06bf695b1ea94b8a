//go:build unix

package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const withToken = "OPCC_TOKEN=secret"

// client returns a command that sums a worker's file so many times.
func client(t *testing.T, folder, address, times string, flags ...string) *exec.Cmd {
	const script = `X = federated(addresses=list($a + "/x.csv"), ranges=list(list(0, 0), list(2, 1)))
for (i in 1:$n) print(sum(X))`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "s.dml"), []byte(script), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "x.csv"), []byte("1.5\n2\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), "opcc", append([]string{"run", "s.dml", "--arg", "a=" + address, "--arg", "n=" + times}, flags...)...)
	cmd.Dir, cmd.Env = folder, append(cmd.Environ(), withToken)
	return cmd
}

func TestADeadWorkerIsNamed(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			worker, address, err := startWorker(folder, []string{withToken}, "--root", ".")
			require.NoError(t, err)
			defer end(worker)
			var stderr strings.Builder
			cmd := client(t, folder, address, "1e15")
			cmd.Stderr = &stderr
			out, err := cmd.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			lines := bufio.NewScanner(out)
			require.True(t, lines.Scan())
			require.NoError(t, worker.Process.Signal(signal))
			for lines.Scan() {
				require.Equal(t, "3.5", lines.Text())
			}
			require.Error(t, cmd.Wait())
			require.Contains(t, stderr.String(), "the worker "+address+" has failed")
		})
	}
}

func TestAWorkerWithACertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(nil) // for its certificate of 127.0.0.1
	server.StartTLS()
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	folder := t.TempDir()
	for name, block := range map[string]*pem.Block{"cert": {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, "key": {Type: "PRIVATE KEY", Bytes: key}} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(block), 0o600))
	}
	worker, address, err := startWorker(folder, []string{withToken}, "--root", ".", "--cert", "cert", "--key", "key")
	require.NoError(t, err)
	defer end(worker)

	out, err := client(t, folder, address, "1", "--ca", "cert").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, "3.5\n", string(out))
	out, err = client(t, folder, address, "1").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "the worker "+address+" has failed")
}
