package main

import (
	"context"
	"time"

	"github.com/opcc/opcc/internal/data/atomicfile"
)

// gracePeriod is how long a command may take to end by itself after an interrupt. One that is replacing its files at
// that moment finishes, and succeeds.
const gracePeriod = 100 * time.Millisecond

// untilInterrupt returns the error of work, or that of the context soon after it is done. Work may then be anywhere, such
// as in a long pass or a read from a pipe, so the files that it has staged are deleted, and the process must exit.
func untilInterrupt(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(gracePeriod):
		atomicfile.Abandon()
		progress.set("")
		return ctx.Err()
	}
}
