package federated

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"math"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	grpcstatus "google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/opcc/opcc/cmd/opcc/internal/partition"
)

// Worker serves the files under a folder.
type Worker struct {
	Root        *os.Root
	Token       string
	Certificate *tls.Certificate // may be nil
	ShareRows   bool
	Deadline    time.Duration // of each request
	Engine      partition.Options
	Log         *log.Logger

	turn   chan struct{} // is held by the one request that runs, so that the memory limit holds for all
	tables atomic.Int64  // that are open
}

// Serve answers clients until the context is done.
func (w *Worker) Serve(ctx context.Context, listener net.Listener) error {
	w.turn = make(chan struct{}, 1)
	options := []grpc.ServerOption{
		grpc.ForceServerCodec(codec{}), grpc.MaxRecvMsgSize(min(w.Engine.Memory/4, math.MaxInt32)),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}), // so that a client that is gone lets go of its tables
	}
	if w.Certificate != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{*w.Certificate}, MinVersion: tls.VersionTLS12})))
	}
	stream := sessionStream
	stream.Handler = func(_ any, stream grpc.ServerStream) error { return w.serveSession(stream) }
	ping := func(any, context.Context, func(any) error, grpc.UnaryServerInterceptor) (any, error) {
		return &reply{}, nil
	}
	server := grpc.NewServer(append(options, grpc.InTapHandle(w.admit))...)
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName, Methods: []grpc.MethodDesc{{MethodName: pingMethod, Handler: ping}}, Streams: []grpc.StreamDesc{stream},
	}, nil)
	defer context.AfterFunc(ctx, server.Stop)()
	return server.Serve(listener)
}

// admit refuses a call without the token, before any of its messages is read.
func (w *Worker) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	given, own := sha256.Sum256([]byte(strings.Join(call.Header.Get(tokenKey), ""))), sha256.Sum256([]byte(w.Token))
	if subtle.ConstantTimeCompare(given[:], own[:]) == 0 {
		return nil, grpcstatus.Error(codes.Unauthenticated, "the token is wrong")
	}
	return ctx, nil
}

func (w *Worker) serveSession(stream grpc.ServerStream) error {
	s := w.newSite(stream)
	defer func() { go s.close() }() // which waits for a request that is past its deadline, and that for the stream to end
	for {
		var r request
		if err := stream.RecvMsg(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := w.serveRequest(s, &r); err != nil {
			return err
		}
	}
}

// serveRequest waits for its turn, and answers a request.
func (w *Worker) serveRequest(s *site, r *request) error {
	select {
	case w.turn <- struct{}{}:
	case <-s.stream.Context().Done():
		return s.stream.Context().Err()
	}
	ctx, cancel := context.WithTimeout(s.stream.Context(), w.Deadline)
	defer cancel()
	sent := make(chan error, 1)
	s.running.Go(func() {
		defer func() { <-w.turn }()
		if answer := s.answer(ctx, r); ctx.Err() == nil {
			sent <- s.stream.SendMsg(answer)
		}
	})
	select {
	case err := <-sent:
		return err
	case <-ctx.Done():
		return grpcstatus.Errorf(codes.Aborted, "a request took longer than its --deadline of %v", w.Deadline)
	}
}
