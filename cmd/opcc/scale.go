package main

import (
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/opcc/opcc/cmd/opcc/internal/federated"
	"github.com/opcc/opcc/cmd/opcc/internal/spark"
)

// memoryFlag is the value of --memory, in bytes. It is 0 until the flag is given.
type memoryFlag int

func (f *memoryFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "memory", "the most memory to use, as a `size` such as 2GB; larger inputs are read in blocks (default: the machine's)")
}

func (f *memoryFlag) Type() string { return "string" }

func (f *memoryFlag) String() string {
	if *f == 0 {
		return ""
	}
	return humanize.Bytes(uint64(*f))
}

func (f *memoryFlag) Set(text string) error {
	const least = 1_000_000
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < least || strings.Contains(text, ",") { // the library drops a comma, even that of 1,5GB
		return errors.New("it must be a size of at least 1MB, such as 500MB, 1.5GB or 2GiB")
	}
	*f = memoryFlag(min(bytes, math.MaxInt/2))
	return nil
}

// limitHeap makes the collector run before garbage takes the process past the limit.
func (f *memoryFlag) limitHeap() {
	const runtimeBytes = 24 << 20
	if *f > 0 {
		debug.SetMemoryLimit(min(int64(*f)+runtimeBytes, debug.SetMemoryLimit(-1)))
	}
}

// scaleOptions are the flags for data that is too large for memory, or that lies elsewhere.
type scaleOptions struct {
	master, authority string
	settings          []string
	explain           bool

	cluster *spark.Cluster // nil without --spark
	workers federated.Client
}

func (o *scaleOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.master, "spark", "", "read Parquet and CSV, and compute on them, on the Spark cluster of this `master`, such as spark://host:7077, yarn or local[2]")
	flags.StringArrayVar(&o.settings, "spark-conf", nil, "a setting for spark-submit, as `KEY=VALUE`")
	flags.StringVar(&o.authority, "ca", "", "trust the federated workers whose certificates those in this PEM `file` have signed")
	flags.BoolVar(&o.explain, "explain", false, "describe each pass over data that is not in memory, as it starts")
}

// open prepares what the flags name. Nothing starts before it is needed, and close ends it.
func (o *scaleOptions) open(cmd *cobra.Command) error {
	switch {
	case o.master != "":
		o.cluster = &spark.Cluster{Master: o.master, Settings: o.settings}
	case cmd.Flags().Changed("spark") || o.settings != nil:
		return usagef("--spark needs a master, such as spark://host:7077, yarn or local[2]")
	}
	if o.authority == "" {
		return nil
	}
	certificates, err := os.ReadFile(o.authority)
	if err != nil {
		return fileError(o.authority, err)
	}
	if o.workers.Authorities = x509.NewCertPool(); !o.workers.Authorities.AppendCertsFromPEM(certificates) {
		return fileError(o.authority, errors.New("it holds no certificate in the PEM format"))
	}
	return nil
}

func (o *scaleOptions) close() {
	o.workers.Close()
	if o.cluster != nil {
		o.cluster.Close()
	}
}

// log returns the function that prints the description of each pass under --explain, or nil.
func (o *scaleOptions) log() func(string) {
	if !o.explain {
		return nil
	}
	return func(pass string) { fmt.Fprint(progressClearingWriter{os.Stderr}, withoutControls(pass)) }
}

// executorCommand is what Spark runs on each partition.
func executorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "executor", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return spark.Execute(cmd.Context(), os.Stdin, os.Stdout) },
	}
}
