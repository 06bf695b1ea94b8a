// Package federated runs passes at sites that keep their rows. A client sends each worker the step of a pass as the text
// of a plan. The worker checks and divides that itself, so it need not trust what the client says is an aggregate.
package federated

import (
	"bytes"
	"net"

	"google.golang.org/grpc"

	"github.com/opcc/opcc/cmd/opcc/internal/blockfile"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
)

// TokenVariable names the environment variable with the secret that a worker and its clients share.
const TokenVariable = "OPCC_TOKEN"

// The gRPC service. Its name has the version of the messages.
const (
	serviceName = "opcc.federated.v1.Worker"
	pingMethod  = "Ping"
	tokenKey    = "opcc-token-bin"
)

// sessionStream carries the requests of one client, one at a time. The tables that it opens last as long as it does.
var sessionStream = grpc.StreamDesc{StreamName: "Session", ServerStreams: true, ClientStreams: true}

type request struct {
	Drop []int // tables that are no longer needed
	Open *openRequest
	Run  *runRequest
}

type openRequest struct {
	File string
	Read blockfile.Read
}

type runRequest struct {
	Step    *partition.PrintedStep
	Args    []partition.PackedArg
	Windows []window
	Rows    int
	Keep    bool // the one result becomes a table
}

type window struct{ Table, First int }

// reply answers a request. Those with More set come first, and have the blocks of tall results.
type reply struct {
	More    bool
	Results []partition.Packed
	Table   int
	Arrays  []partition.Array
	Columns []uint32 // hashes of their names
	Fault   *partition.Fault
}

// codec puts those messages on the wire.
type codec struct{}

func (codec) Name() string { return "gob" }

func (codec) Marshal(message any) ([]byte, error) { return partition.Marshal(message) }

func (codec) Unmarshal(data []byte, message any) error {
	return partition.Decode(bytes.NewReader(data), message)
}

// IsLoopback reports whether the host of HOST:PORT is this machine by its very name.
func IsLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
