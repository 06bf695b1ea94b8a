// Package spark runs passes on a Spark cluster. Spark reads, caches, schedules and retries; this program's own binary
// computes on the executors. driver.py joins the two.
package spark

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/status"
)

//go:embed driver.py
var driverText []byte

// Cluster is a Spark application, which starts when it is first needed. It is safe for concurrent use.
type Cluster struct {
	Master   string
	Settings []string // each KEY=VALUE

	mu      sync.Mutex
	conn    net.Conn
	replies *json.Decoder
	ended   chan struct{} // is closed once spark-submit has
	log     logTail
}

// message is a request to driver.py or its reply. Each kind uses a few of the fields.
type message struct {
	Kind, Path, Form string   `json:",omitempty"`
	Parts, Keys      []string `json:",omitempty"`
	Names, Types     []string `json:",omitempty"`
	Table, Rows      int
	Count            bool           `json:",omitempty"`
	Data, Job, Fault []byte         `json:",omitempty"`
	Metadata         []byte         `json:",omitempty"`
	Tasks, Results   map[int][]byte // by partition
	Order            []int          `json:",omitempty"`
	Splits           []split        `json:",omitempty"`
	Error, Secret    string         `json:",omitempty"`
}

// call sends a request, and returns its reply. A fault on an executor is placed by the step, which may be nil.
func (c *Cluster) call(ctx context.Context, request message, step *partition.PrintedStep) (reply message, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		if err := c.start(ctx); err != nil {
			return reply, err
		}
	}
	conn := c.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })() // which cancels the job
	if err = json.NewEncoder(conn).Encode(request); err == nil {
		err = c.replies.Decode(&reply)
	}
	switch {
	case err != nil:
		return reply, c.errEnded(ctx)
	case reply.Fault != nil:
		var fault partition.Fault
		if err := partition.Decode(bytes.NewReader(reply.Fault), &fault); err != nil {
			return reply, err
		}
		return reply, fault.Err(step)
	case reply.Error != "":
		return reply, sparkError{errors.New(reply.Error)}
	}
	return reply, nil
}

// sparkError is a failure that Spark reports, which does not name the table.
type sparkError struct{ error }

func findSubmit() (string, error) {
	name := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", status.Errorf(status.InvalidArguments, "--spark cannot find %s; set SPARK_HOME to where Spark is, or put spark-submit on the PATH", name)
	}
	return path, nil
}

// start runs spark-submit, and waits until the driver has connected.
func (c *Cluster) start(ctx context.Context) error {
	submit, err := findSubmit()
	if err != nil {
		return err
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "opcc-spark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	defer context.AfterFunc(ctx, func() { os.RemoveAll(folder) })()
	program := filepath.Join(folder, "opcc_driver.py")
	if err := os.WriteFile(program, driverText, 0o600); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	args := []string{"--master", c.Master, "--deploy-mode", "client", "--name", "opcc", "--conf", "spark.ui.showConsoleProgress=false"}
	for _, setting := range c.Settings {
		args = append(args, "--conf", setting)
	}
	secret := rand.Text() // since any process of this machine can connect
	cmd := exec.Command(submit, append(args, program, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), binary)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "OPCC_SPARK_SECRET="+secret), &c.log, &c.log, time.Second
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	c.ended = make(chan struct{})
	starting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_ = cmd.Wait() // its log says more
		close(c.ended)
		cancel()
	}()
	return c.accept(starting, ctx, listener, secret)
}

func (c *Cluster) accept(starting, ctx context.Context, listener net.Listener, secret string) error {
	defer context.AfterFunc(starting, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return c.errEnded(ctx)
		}
		var hello message
		replies, stop := json.NewDecoder(bufio.NewReader(conn)), context.AfterFunc(starting, func() { conn.Close() })
		if err := replies.Decode(&hello); stop() && err == nil && hello.Secret == secret {
			c.conn, c.replies = conn, replies
			return nil
		}
		conn.Close()
	}
}

// stopTime is how long Spark gets to stop.
const stopTime = 15 * time.Second

func (c *Cluster) errEnded(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return status.Errorf(status.RuntimeError, "%w", ctx.Err())
	case <-c.ended:
	case <-time.After(stopTime):
	}
	return status.Errorf(status.RuntimeError, "spark-submit has ended: %s", c.log.cause())
}

// Close stops the application, and deletes any output that has not been committed.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		c.conn.Close()
		select {
		case <-c.ended:
		case <-time.After(stopTime):
		}
	}
}

// logTail keeps the end of what Spark prints.
type logTail struct {
	mu   sync.Mutex
	text []byte
}

func (l *logTail) Write(p []byte) (int, error) {
	const keep = 64 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > 2*keep {
		l.text = bytes.Clone(l.text[len(l.text)-keep:])
	}
	return len(p), nil
}

var complaint = regexp.MustCompile(`(?m)^\S.*(?:ERROR|Error|Exception|not found|not set).*$`)

// cause returns the first lines that tell of a failure, or else the last ones.
func (l *logTail) cause() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := complaint.FindAllString(string(l.text), 3)
	if all := strings.Split(strings.TrimSpace(string(l.text)), "\n"); lines == nil {
		lines = all[max(len(all)-3, 0):]
	}
	return fmt.Sprintf("%.1000s", strings.Join(lines, "; "))
}
