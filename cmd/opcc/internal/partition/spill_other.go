//go:build !windows

package partition

import "os"

// createUnnamed returns a temporary file that the system deletes once it is closed, however the process ends.
func createUnnamed() (*os.File, error) {
	folder := ""
	if info, err := os.Stat("/var/tmp"); err == nil && info.IsDir() && os.Getenv("TMPDIR") == "" {
		folder = "/var/tmp" // since /tmp is often in memory
	}
	f, err := os.CreateTemp(folder, "opcc-spill-")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
