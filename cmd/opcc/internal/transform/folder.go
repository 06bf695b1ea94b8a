package transform

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

// ReadMeta reads metadata from the folder that early versions of SystemDS wrote. It has the file column.names, and for a
// column NAME, any of Recode/NAME.map, Bin/NAME.bin and Impute/NAME.impute.
func ReadMeta(folder fs.FS, spec, sep string) (*frame.Frame, error) {
	header, err := fs.ReadFile(folder, "column.names")
	if err != nil {
		return nil, err
	}
	names := strings.Split(strings.TrimSpace(string(header)), sep)
	entries, imputed := make([][]string, len(names)), make([]string, len(names))
	columns, _, err := parseSpec(spec, frameOf(names, entries))
	for j := 0; j < len(names) && err == nil; j++ {
		var records [][]string
		switch c := columns[j]; {
		case c.coding == recode:
			records, err = readRecords(folder, "Recode/"+names[j]+".map", 2)
			for _, r := range records {
				entries[j] = append(entries[j], r[0]+separator+r[1])
			}
		case c.isBinned():
			if records, err = readRecords(folder, "Bin/"+names[j]+".bin", 5); err == nil {
				entries[j], err = binEntries(records[0])
			}
		}
		if columns[j].imputation != "" && err == nil {
			if records, err = readRecords(folder, "Impute/"+names[j]+".impute", 2); err == nil {
				imputed[j] = records[0][1]
			}
		}
	}
	return WithImputed(frameOf(names, entries), imputed), err
}

func readRecords(folder fs.FS, name string, leastFields int) ([][]string, error) {
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	if err == nil && (len(records) == 0 || len(records[0]) < leastFields) {
		err = fmt.Errorf("it needs a line of %d fields", leastFields)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return records, nil
}

// binEntries reads the fields id, least, greatest, width and count.
func binEntries(fields []string) (entries []string, err error) {
	least, badLeast := strconv.ParseFloat(fields[1], 64)
	width, badWidth := strconv.ParseFloat(fields[3], 64)
	count, badCount := strconv.ParseUint(fields[4], 10, 20)
	for k := range count {
		entries = append(entries, frame.Text(least+float64(k)*width)+separator+frame.Text(least+float64(k+1)*width))
	}
	return entries, errors.Join(badLeast, badWidth, badCount)
}
