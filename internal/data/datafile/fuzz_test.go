package datafile_test

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/internal/data/datafile"
	"github.com/opcc/opcc/status"
)

func addSamples(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(samples, pattern))
		require.NoError(f, err)
		require.NotEmpty(f, paths)
		for _, path := range paths {
			name, err := filepath.Rel(samples, path)
			require.NoError(f, err)
			f.Add(sample(f, name))
		}
	}
}

// checkReading requires that each array of the first file gives a well-formed tensor or a status error.
func checkReading(t *testing.T, files ...string) {
	o := inMemory(files...)
	o.MaxBytes = 1 << 20
	f, err := datafile.Open(files[0], o)
	if err != nil {
		require.IsType(t, &status.Error{}, err)
		return
	}
	defer f.Close()
	arrays := f.Arrays()
	for _, info := range append(arrays[:min(len(arrays), 64)], datafile.Info{}) {
		a, err := f.Read(info.Key)
		if err != nil {
			require.IsType(t, &status.Error{}, err)
			continue
		}
		require.NoError(t, a.Tensor.Validate())
		for i := range len(a.Tensor.Offsets()) - 1 {
			row := a.Tensor.Indices()[a.Tensor.Offsets()[i]:a.Tensor.Offsets()[i+1]]
			if len(row) > 0 && (!slices.IsSorted(row) || row[0] < 0 || row[len(row)-1] >= a.Tensor.Cols()) {
				t.Fatalf("row %d has the indices %v", i, row)
			}
		}
	}
}

func fuzzFormat(f *testing.F, name string, patterns ...string) {
	addSamples(f, patterns...)
	f.Fuzz(func(t *testing.T, content string) { checkReading(t, name, content) })
}

func FuzzNPY(f *testing.F)          { fuzzFormat(f, "a.npy", "*.npy", "more/*.npy") }
func FuzzNPZ(f *testing.F)          { fuzzFormat(f, "a.npz", "*.npz", "more/*.npz") }
func FuzzSafetensors(f *testing.F)  { fuzzFormat(f, "a.safetensors", "*.safetensors") }
func FuzzMatrixMarket(f *testing.F) { fuzzFormat(f, "a.mtx", "*.mtx", "more/*.mtx") }
func FuzzLibSVM(f *testing.F)       { fuzzFormat(f, "a.svm", "*.svm") }

func FuzzPickled(f *testing.F) {
	fuzzFormat(f, "a.pt", "pickle_numpy*", "more/*.pkl", "more/*.joblib", "more/*.pth", "torch_legacy*", "torch_shared.pt")
}

// FuzzTorchPickle varies the pickle inside an archive, where a checksum would keep FuzzPickled from it.
func FuzzTorchPickle(f *testing.F) {
	for _, name := range []string{"torch_module.pt", "torch_parameter.pt", "more/torch_sparse.pt", "more/pytorch_model.bin"} {
		f.Add(string(mainPickle(f, name)))
	}
	var storages []string
	for _, key := range "0123456789" {
		storages = append(storages, "a/data/"+string(key), string(make([]byte, 256)))
	}
	f.Fuzz(func(t *testing.T, pickle string) {
		checkReading(t, "a.pt", zipped(t, append([]string{"a/data.pkl", pickle}, storages...)...))
	})
}

// FuzzSciPy varies the members of a sparse matrix's archive, for the same reason.
func FuzzSciPy(f *testing.F) {
	for _, form := range []string{"csr", "csc", "coo"} {
		f.Add(npy("|S3", "()", form), npy("|u1", "(2,)", "\x02\x02"), npy("|i1", "(3,)", "\x00\x01\x01"),
			npy("|i1", "(3,)", "\x00\x01\x03"), npy("<f2", "(3,)", "\x00\x3c\x00\x40\x00\x42"))
	}
	f.Fuzz(func(t *testing.T, format, shape, indices, offsets, values string) {
		checkReading(t, "a.npz", zipped(t, "format.npy", format, "shape.npy", shape, "data.npy", values,
			"indices.npy", indices, "indptr.npy", offsets, "row.npy", indices, "col.npy", offsets))
	})
}

func mainPickle(f *testing.F, name string) []byte {
	z, err := zip.OpenReader(filepath.Join(samples, name))
	require.NoError(f, err)
	defer z.Close()
	paths, err := fs.Glob(z, "*/data.pkl")
	require.NoError(f, err)
	data, err := fs.ReadFile(z, paths[0])
	require.NoError(f, err)
	return data
}

func FuzzCSV(f *testing.F) {
	f.Add("Title\n\na;b\n1,5;\"2\"\nNA;1.234,5\n")
	f.Add("# a\n,0,1\r\n0,1.5,2,\n")
	f.Add("sep=|\n1 234|2\n")
	fuzzFormat(f, "a.csv")
}

func FuzzIJV(f *testing.F) {
	f.Add("1 1 2.5\n# a\n2.0 3 -1e3\n1 1 NaN\n")
	f.Add("0 0 0\n")
	f.Fuzz(func(t *testing.T, content string) {
		checkReading(t, "X", content, "X.mtd", `{"rows": 99, "cols": 9, "nnz": 1}`)
	})
}

func FuzzMetadata(f *testing.F) {
	f.Add("1 1 2.5\n2 3 1\n", `{"rows": 2, "cols": 3, "nnz": 2, "format": "text"}`)
	f.Add("a;b\n1;\n", `{"format": "csv", "header": true, "sep": ";", "default": 1, "naStrings": ["?"]}`)
	f.Add("2.5", `{"data_type": "scalar", "rows": "1", "cols": 1.0}`)
	f.Add("1,2=3\n", `{"format": "libsvm", "cols": 4, "sep": ",", "indSep": "="}`)
	f.Fuzz(func(t *testing.T, content, metadata string) { checkReading(t, "X", content, "X.mtd", metadata) })
}
