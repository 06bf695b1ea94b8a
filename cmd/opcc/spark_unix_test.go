//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// inSparkFolder skips the test without Spark, and otherwise moves it to an empty folder with some files.
func inSparkFolder(t *testing.T, files map[string]string) {
	if os.Getenv("OPCC_SPARK") == "" {
		t.Skip("run this under scripts/with-spark")
	}
	inFolder(t, files)
}

// startDaemon starts a master or a worker, and returns what a line of its log matches, and a function that kills it with its executors.
func startDaemon(t *testing.T, ready, class string, args ...string) (string, func()) {
	args = append([]string{"org.apache.spark.deploy." + class, "--host", "127.0.0.1", "--port", "0", "--webui-port", "0"}, args...)
	cmd := exec.Command(filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-class"), args...)
	cmd.Env, cmd.SysProcAttr = append(cmd.Environ(), "SPARK_MASTER_OPTS=-Dspark.master.rest.enabled=false"), &syscall.SysProcAttr{Setpgid: true}
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	kill := func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended
			_ = cmd.Wait()
		}
	}
	t.Cleanup(kill)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := regexp.MustCompile(ready).FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return found, kill
		}
	}
	require.FailNow(t, class+" did not start")
	return "", nil
}

func matches(t *testing.T, pattern string) []string {
	found, err := filepath.Glob(pattern)
	require.NoError(t, err)
	return found
}

// startScoring starts a job, and waits until one of its tasks has written a part.
func startScoring(t *testing.T, master, out string) (*exec.Cmd, *strings.Builder) {
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), "opcc", "run", "m.onnx", "--in", "rows", "--out", out, "--spark", master, "--spark-conf", "spark.ui.enabled=false")
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return matches(t, "."+out+".*/_temporary/0/task_*") != nil }, 5*time.Minute, 20*time.Millisecond)
	return cmd, &log
}

func TestSparkScoresAFolderThoughAWorkerDies(t *testing.T) {
	inSparkFolder(t, map[string]string{
		"make.dml": `for (i in 0:29) write(rand(rows=1000 + 700 * (i %% 7), cols=3, seed=i + 1), "rows/part-" + i + ".parquet")`,
		"copy.dml": `write(read($1), $2)`,
		"m.onnx":   string(onnxtest.Bytes(`(float[n, 3] x) => (y) { y = MatMul(Relu(Sub(x, float {0.5})), float[3, 2] {1, 2, 4, 0, 0, 0}) }`)),
	})
	require.NoError(t, os.Mkdir("rows", 0o700))
	opccRun(t, "make.dml")
	opccRun(t, "m.onnx", "--in", "rows", "--out", "want.parquet")
	master, _ := startDaemon(t, `spark://127\.0\.0\.1:\d+`, "master.Master")
	var kill func()
	for range 2 {
		_, kill = startDaemon(t, "Successfully registered", "worker.Worker", "--cores", "1", "--memory", "1g", "--work-dir", t.TempDir(), master)
	}

	cmd, log := startScoring(t, master, "got.parquet")
	kill()
	require.NoDirExists(t, "got.parquet", "the job ended before the worker did")
	require.NoError(t, cmd.Wait(), log)
	require.Len(t, matches(t, "got.parquet/part-*.parquet"), 30)
	var texts []string
	for _, name := range []string{"want", "got"} {
		opccRun(t, "copy.dml", "-args", name+".parquet", name+".csv")
		text, err := os.ReadFile(name + ".csv")
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	require.True(t, texts[0] == texts[1])

	cmd, log = startScoring(t, master, "stopped.parquet")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	require.Equal(t, "opcc: interrupted\n", log.String())
	require.Eventually(t, func() bool { return matches(t, "*stopped.parquet*") == nil }, time.Minute, 100*time.Millisecond)
}

func TestSparkRunsAnIterationAsOneJob(t *testing.T) {
	const iterations = 20
	inSparkFolder(t, map[string]string{
		"make.dml": `X = round(rand(rows=5000, cols=3, min=1, max=4, seed=1)); write(X, "X.parquet"); write(X[, 1] - 2, "y.csv", header=TRUE)`,
		"s.dml": fmt.Sprintf(`X = read("X.parquet"); p = t(X) %%*%% read("y.csv")
for (i in 1:%d) { q = t(X) %%*%% (X %%*%% p); p = round(q / max(abs(q)) * 100) + i; print(sum(p)) }
write(X[11:5000, ] * 2, $out, header=TRUE)
print(sum(read($out) * seq(1, 4990)))
print(sum(table(X[, 1] - 1, X[, 2], 4, 4)))`, iterations),
	})
	require.NoError(t, os.Mkdir("events", 0o700))
	opccRun(t, "make.dml")
	want, err := exec.Command("opcc", "run", "s.dml", "--arg", "out=local.csv").Output()
	require.Error(t, err)

	var stderr strings.Builder
	cmd := exec.Command("opcc", "run", "s.dml", "--arg", "out=spark.csv", "--spark", "local[2]", "--spark-conf", "spark.ui.enabled=false")
	for _, setting := range []string{"enabled=true", "dir=events", "compress=false", "rolling.enabled=false"} {
		cmd.Args = append(cmd.Args, "--spark-conf", "spark.eventLog."+setting)
	}
	cmd.Stderr = &stderr
	got, err := cmd.Output()
	require.Error(t, err)
	require.Regexp(t, `^s.dml:5:11: the indices of a table start at 1`, stderr.String())
	require.Equal(t, string(want), string(got))
	events, err := os.ReadFile(matches(t, "events/local-*")[0])
	require.NoError(t, err)
	jobs := strings.Count(string(events), `"Event":"SparkListenerJobStart"`)
	require.True(t, jobs > iterations && jobs < iterations+16, "%d jobs; opening a table takes up to three", jobs)
}

func TestSparkRefusesPartsThatDiffer(t *testing.T) {
	inSparkFolder(t, map[string]string{
		"make.dml": `write(as.frame(matrix(1, 2, 2), colnames=list("a b", "c")), "x/0.parquet"); write(as.frame(matrix(1, 2, 2), colnames=list("a b", "d")), "x/1.parquet")`,
		"s.dml":    `print(sum(read("x")))`,
	})
	require.NoError(t, os.Mkdir("x", 0o700))
	opccRun(t, "make.dml")
	out, err := exec.Command("opcc", "run", "s.dml", "--spark", "local", "--spark-conf", "spark.ui.enabled=false").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "x/1.parquet differs from the first in ['c: double', 'd: double']")
}
