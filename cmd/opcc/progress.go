package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// progress is the line that says, on a terminal, what long work is under way.
var progress = &progressLine{screen: os.Stderr}

const progressInterval = time.Second

type progressLine struct {
	screen io.Writer

	mu    sync.Mutex
	width int // of what is on the screen
}

// showProgress shows the activity, if it takes long and standard error is a terminal, until done is called.
func showProgress(activity string) (done func()) {
	if info, err := os.Stderr.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return func() {}
	}
	return progress.show(activity)
}

func (p *progressLine) show(activity string) (done func()) {
	start, ticker, stop := time.Now(), time.NewTicker(progressInterval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				p.set(fmt.Sprintf("%.60s... %v", activity, time.Since(start).Round(progressInterval)))
			case <-stop:
				p.set("")
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stop)
		running.Wait()
	}
}

func (p *progressLine) set(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.width, _ = io.WriteString(p.screen, text)
}

// erase uses spaces, since not every terminal has an escape code for it.
func (p *progressLine) erase() {
	if p.width > 0 {
		io.WriteString(p.screen, "\r"+strings.Repeat(" ", p.width)+"\r") //nolint:errcheck // a failure to show progress is harmless
		p.width = 0
	}
}

// progressClearingWriter is a writer that takes the progress line off the screen before it writes.
type progressClearingWriter struct{ io.Writer }

func (w progressClearingWriter) Write(text []byte) (int, error) {
	progress.mu.Lock()
	defer progress.mu.Unlock()
	progress.erase()
	return w.Writer.Write(text)
}
