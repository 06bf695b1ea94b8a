package partition

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createUnnamed returns a temporary file that the system deletes once it is closed, however the process ends.
func createUnnamed() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "opcc-spill-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
