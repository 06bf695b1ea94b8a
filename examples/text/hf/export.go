// Package hf reads a model that was exported from Hugging Face to ONNX: its files, its settings and its tokenizer.
package hf

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Export is the files of one model.
type Export struct {
	Model   string   // the path of the ONNX file
	folders []string // where the other files may be
}

// Find takes the path of an ONNX file, or of a folder with model.onnx or onnx/model.onnx.
func Find(path string) (*Export, error) {
	path, err := filepath.Abs(path) // so that an error shows where go run -C made it look
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"", "model.onnx", "onnx/model.onnx"} {
		model := filepath.Join(path, name)
		if info, err := os.Stat(model); err != nil || info.IsDir() {
			continue
		}
		folder := filepath.Dir(model)
		e := &Export{model, []string{folder}}
		if filepath.Base(folder) == "onnx" { // as on the Hub
			e.folders = append(e.folders, filepath.Dir(folder))
		}
		return e, nil
	}
	return nil, fmt.Errorf("%s is neither a file nor a folder with model.onnx", path)
}

// Settings decodes one of the export's JSON files. If there is none of that name, it leaves the value as it is.
func (e *Export) Settings(name string, value any) error {
	text, err := e.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (e *Export) read(name string) (text []byte, err error) {
	for _, folder := range e.folders {
		if text, err = os.ReadFile(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return text, err
}
