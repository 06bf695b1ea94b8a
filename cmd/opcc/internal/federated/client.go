package federated

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math"
	"os"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	grpcstatus "google.golang.org/grpc/status"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/status"
)

// While a request is open, a worker is asked this often whether it is alive, and has this long to say so.
const (
	pingInterval = time.Second
	pingTimeout  = 4 * time.Second
)

// Client has a session with each worker that it has reached. It is safe for concurrent use.
type Client struct {
	// Authorities, unless it is nil, sign the workers' certificates in place of the system's. Then loopback uses TLS too.
	Authorities *x509.CertPool

	mu       sync.Mutex
	sessions map[string]*session
}

type session struct {
	address string
	conn    *grpc.ClientConn
	ctx     context.Context // has the token, and ends with the session
	end     context.CancelCauseFunc
	stream  grpc.ClientStream
	busy    sync.Mutex

	mu      sync.Mutex
	dropped []int
}

// Close ends the sessions.
func (c *Client) Close() {
	for _, s := range c.sessions {
		s.end(nil)
		s.conn.Close()
	}
}

func (c *Client) session(address string) (_ *session, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.sessions[address]; s != nil {
		return s, nil
	}
	token := os.Getenv(TokenVariable)
	if token == "" {
		return nil, status.Errorf(status.InvalidArguments, "the worker %s needs its token in %s", address, TokenVariable)
	}
	security := credentials.NewTLS(&tls.Config{RootCAs: c.Authorities, MinVersion: tls.VersionTLS12})
	if IsLoopback(address) && c.Authorities == nil {
		security = insecure.NewCredentials()
	}
	s := &session{address: address}
	s.conn, err = grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(codec{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, s.errFailed(err)
	}
	s.ctx, s.end = context.WithCancelCause(metadata.AppendToOutgoingContext(context.Background(), tokenKey, token))
	if c.sessions == nil {
		c.sessions = map[string]*session{}
	}
	c.sessions[address] = s
	if err = s.ping(); err == nil {
		s.stream, err = s.conn.NewStream(s.ctx, &sessionStream, "/"+serviceName+"/"+sessionStream.StreamName)
	}
	if err != nil {
		return nil, s.errFailed(err)
	}
	return s, nil
}

func (s *session) ping() error {
	ctx, cancel := context.WithTimeout(s.ctx, pingTimeout)
	defer cancel()
	err := s.conn.Invoke(ctx, "/"+serviceName+"/"+pingMethod, &request{}, &reply{})
	if grpcstatus.Code(err) == codes.DeadlineExceeded {
		return errors.New("it has not answered for " + pingTimeout.String())
	}
	return err
}

// watch ends the session if the worker stops answering before done is closed. gRPC's own pings are ten seconds apart.
func (s *session) watch(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(pingInterval):
		}
		if err := s.ping(); err != nil {
			s.end(err)
			return
		}
	}
}

func (s *session) errFailed(err error) error {
	switch grpcstatus.Code(err) {
	case codes.Unauthenticated:
		return status.Errorf(status.InvalidArguments, "the worker %s has another token than %s here", s.address, TokenVariable)
	case codes.Unimplemented:
		return status.Errorf(status.RuntimeError, "%s is no worker of this version of opcc", s.address)
	case codes.ResourceExhausted:
		return status.Errorf(status.OutOfMemory, "the worker %s has no memory for a request: %s", s.address, grpcstatus.Convert(err).Message())
	}
	return status.Errorf(status.RuntimeError, "the worker %s has failed: %s", s.address, grpcstatus.Convert(err).Message())
}

// drop has the next request tell the worker that a table is no longer needed.
func (s *session) drop(table int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropped = append(s.dropped, table)
}

// call sends a request, and returns its last reply. The earlier ones go to more.
func (s *session) call(ctx context.Context, r request, more func(*reply) error) (*reply, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.mu.Lock()
	r.Drop, s.dropped = s.dropped, nil
	s.mu.Unlock()
	done := make(chan struct{})
	defer close(done)
	go s.watch(done)
	defer context.AfterFunc(ctx, func() { s.end(ctx.Err()) })()
	_ = s.stream.SendMsg(&r) // RecvMsg gives the cause of a failure
	for {
		var answer reply
		switch err := s.stream.RecvMsg(&answer); {
		case err != nil && s.ctx.Err() != nil:
			return nil, s.errFailed(context.Cause(s.ctx))
		case err != nil:
			return nil, s.errFailed(err)
		case answer.Fault != nil:
			return nil, s.errOf(answer.Fault, r)
		case !answer.More || more == nil:
			return &answer, nil
		}
		if err := more(&answer); err != nil {
			s.end(err)
			return nil, err
		}
	}
}

func (s *session) errOf(fault *partition.Fault, r request) error {
	fault.Message = "the worker " + s.address + ": " + fault.Message
	if r.Run == nil {
		return fault.Err(nil)
	}
	return fault.Err(r.Run.Step)
}
