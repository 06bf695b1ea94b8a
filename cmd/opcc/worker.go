package main

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/federated"
	"github.com/opcc/opcc/cmd/opcc/internal/partition"
	"github.com/opcc/opcc/internal/data/sysmem"
)

type workerOptions struct {
	listen, root, cert, key string
	memory                  memoryFlag
	threads                 int
	deadline                time.Duration
	shareRows               bool
}

func workerCommand() *cobra.Command {
	var o workerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Compute on the files in a folder for the scripts of other machines",
		Long: `Worker serves the files under --root to scripts that call federated(). It computes its share of each step, and
returns aggregates over its rows, but no rows. Aggregates can still reveal them: the difference of two sums is a row.
So give the secret in ` + federated.TokenVariable + `, which each client needs, only to those whom you trust not to try.`,
		Example: `  opcc worker --listen 127.0.0.1:8001 --root data
  opcc worker --listen :8001 --root data --cert site.pem --key site.key --memory 4GB`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.serve(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8001", "the `address` to listen on; any but loopback needs --cert and --key")
	flags.StringVar(&o.root, "root", "", "the `folder` whose files clients may compute on")
	flags.StringVar(&o.cert, "cert", "", "the PEM `file` of its TLS certificate")
	flags.StringVar(&o.key, "key", "", "the PEM `file` of that certificate's key")
	flags.BoolVar(&o.shareRows, "share-rows", false, "let clients have rows, and not only aggregates")
	flags.DurationVar(&o.deadline, "deadline", time.Hour, "the longest `time` that one request may take")
	flags.IntVar(&o.threads, "threads", 0, "the most threads to use (default: GOMAXPROCS)")
	o.memory.register(cmd)
	cmd.MarkFlagsRequiredTogether("cert", "key")
	cobra.CheckErr(cmd.MarkFlagDirname("root"))
	return cmd
}

func (o *workerOptions) serve(cmd *cobra.Command) error {
	w := &federated.Worker{
		Token: os.Getenv(federated.TokenVariable), ShareRows: o.shareRows, Deadline: o.deadline, Log: log.New(cmd.ErrOrStderr(), "", log.LstdFlags),
		Engine: partition.Options{Memory: cmp.Or(int(o.memory), sysmem.AvailableBytes()), Threads: o.threads},
	}
	address, err := net.ResolveTCPAddr("tcp", o.listen)
	switch {
	case err != nil:
		return usagef("--listen takes HOST:PORT: %w", err)
	case o.root == "":
		return usagef("worker needs --root, the folder of its files")
	case w.Token == "":
		return usagef("worker needs a secret in %s, which its clients share", federated.TokenVariable)
	case !address.IP.IsLoopback() && o.cert == "":
		return usagef("--listen %s is not on loopback, so it needs --cert and --key", o.listen)
	case o.deadline <= 0 || o.threads < 0:
		return usagef("--deadline must be positive, and --threads cannot be negative")
	}
	if o.cert != "" {
		certificate, err := tls.LoadX509KeyPair(o.cert, o.key)
		if err != nil {
			return fmt.Errorf("--cert and --key: %w", err)
		}
		w.Certificate = &certificate
	}
	folder, err := filepath.Abs(o.root)
	if err == nil {
		w.Root, err = os.OpenRoot(folder)
	}
	if err != nil {
		return fileError(o.root, err)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	o.memory.limitHeap()
	fmt.Fprintf(cmd.OutOrStdout(), "listening on %s\n", listener.Addr())
	return w.Serve(cmd.Context(), listener)
}
