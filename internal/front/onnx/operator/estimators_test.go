package operator_test

import (
	"strings"
	"testing"

	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// mlModel returns a model of one node of ai.onnx.ml.
func mlModel(inputs, outputs, node string) string {
	return "<opset: 17, ai.onnx.ml: 4> (" + inputs + ") => (" + outputs + ") { " + outputs + " = ai.onnx.ml." + node + " }"
}

func TestFeatures(t *testing.T) {
	for _, c := range [][]string{
		{"string[3] X, int64[k] I", "ArrayFeatureExtractor(X, I)", `string[3] {"a", "b", "c"}, int64[2] {2, 0} => string[1, 2] {"c", "a"}`,
			`string[3] {"a"}, int64[2] {0, 3} => error "the index 3"`, `string[3] {"a"}, int64[1] {-1} => error "negative"`},
		{"int64[3] X", "Binarizer<threshold=-0.5>(X)", "int64[3] {-1, 0, 4} => int64[3] {0, 1, 1}"},
		{"int32[n, 3] X, int32[n, 1] Z", "FeatureVectorizer<inputdimensions=[2, 2]>(X, Z)", "int32[1, 3] {1, 2, 3}, int32[1, 1] {4} => float[1, 4] {1, 2, 4, 0}"},
		{"float[n, d] X", "Imputer<imputed_value_floats=[7.0, 8.0], replaced_value_float: float = nan>(X)",
			"float[2, 2] {nan, 0, 1, nan} => float[2, 2] {7, 0, 1, 8}", `float[1, 1] {1} => error "not one for each column"`},
		{"int64[2] X", "Imputer<imputed_value_int64s=[9007199254740993], replaced_value_int64=-1>(X)", "int64[2] {-1, 0} => int64[2] {9007199254740993, 0}"},
		{"float[n, 2] X", "Normalizer(X)", "float[3, 2] {-3, 1, -1, -2, 0, -1} => float[3, 2] {-3, 1, 1, 2, 0, -1}"},
		{"int32[2] X", `Normalizer<norm="L1">(X)`, "int32[2] {-3, 1} => float[2] {-0.75, 0.25}"},
		{"float[n, 2] X", `Normalizer<norm="L2">(X)`, "float[3, 2] {-3, 4, 0, 0, 3e30, 4e30} => float[3, 2] {-0.6, 0.8, 0, 0, 0.6, 0.8}"},
		{"double[n, 2] X", "Scaler<offset=[1.0, 1024.0], scale=[1e9]>(X)", "double[1, 2] {1, 1024.000000002} => float[1, 2] {0, 2}"},
	} {
		onnxtest.Check(t, mlModel(c[0], "Y", c[1]), c[2:]...)
	}
}

func TestEncoders(t *testing.T) {
	for _, c := range [][]string{
		{"string[n] X", `CategoryMapper<cats_strings=["b", "a"], cats_int64s=[5, 6]>(X)`, `string[3] {"a", "?", "b"} => int64[3] {6, -1, 5}`},
		{"int64[n] X", `CategoryMapper<cats_strings=["b", "a"], cats_int64s=[5, 6]>(X)`, `int64[2] {6, 7} => string[2] {"a", "_Unused"}`},
		{"float[n] X", `LabelEncoder<keys_tensor=float[4] {1, nan, 1, 0}, values_int64s=[1, 2, 3, 4], default_int64=9>(X)`,
			"float[4] {1, nan, -0.0, 5} => int64[4] {3, 2, 4, 9}", "float[0] {} => int64[0] {}"},
		{"int64 X", `LabelEncoder<keys_int64s=[9007199254740993], values_tensor=int16[1] {3}, default_tensor=int16[1] {8}>(X)`,
			"9007199254740993 => int16 {3}", "9007199254740992 => int16 {8}"},
		{"string[n, 1] X", `OneHotEncoder<cats_strings=["b", ""]>(X)`, `string[3, 1] {"", "new", "b"} => float[3, 1, 2] {0, 1, 0, 0, 1, 0}`},
		{"int32[n] X", `OneHotEncoder<cats_int64s=[2, 1, 2]>(X)`, "int32[2] {2, 1} => float[2, 3] {0, 0, 1, 0, 1, 0}"},
		{"float[n] X", `OneHotEncoder<cats_int64s=[0, 1], zeros=0>(X)`, "float[1] {1.5} => float[1, 2] {0, 1}", `float[2] {0, nan} => error "unknown category"`},
	} {
		onnxtest.Check(t, mlModel(c[0], "Y", c[1]), c[2:]...)
	}
	onnxtest.Check(t, `<opset: 17, ai.onnx.ml: 1> (int64[n] X) => (Y) { Y = ai.onnx.ml.LabelEncoder<classes_strings=["a", "b"], default_string="?">(X) }`,
		`int64[3] {1, -1, 2} => string[3] {"b", "?", "?"}`)
	onnxtest.Refused(t, mlModel("int64[n] X", "Y", `LabelEncoder<keys_strings=["a"], values_int64s=[1]>(X)`), "but the keys are string")
	onnxtest.Refused(t, mlModel("int64[n] X", "Y", `LabelEncoder<keys_int64s=[1, 2], values_int64s=[1]>(X)`), "it has 2 keys, but 1 values")
	onnxtest.Refused(t, mlModel("int64[n] X", "Y", `OneHotEncoder(X)`), "it needs one of the attributes")
}

func TestLinearModels(t *testing.T) {
	onnxtest.Check(t, `(float[n, d] X) => (L, seq(map(int64, float)) Z) {
		L, P = ai.onnx.ml.LinearClassifier<coefficients=[1.0, 0.0, 0.0, 1.0, 0.0, 0.0], intercepts=[0.0, 0.0, 1.0], classlabels_ints=[4, 5, 6]>(X)
		Z = ai.onnx.ml.ZipMap<classlabels_int64s=[4, 5, 6]>(P)
	}`, "float[2, 2] {2, 2, 0, -1} => int64[2] {4, 6}, float[2, 3] {2, 2, 1, 0, -1, 1}", `float[1, 3] {0} => error "the model has 2 features"`)
	onnxtest.Check(t, mlModel("float[n, 1] X", "L, P", `LinearClassifier<coefficients=[-0.5], intercepts=[0.3], classlabels_ints=[5, 7], post_transform="LOGISTIC">(X)`),
		"float[2, 1] {0, 1} => int64[2] {7, 5}, float[2, 2] {0.425557, 0.574443, 0.549834, 0.450166}")
	onnxtest.Check(t, mlModel("int64[2] X", "Y", "LinearRegressor<coefficients=[1.0, 2.0, 3.0, 4.0], targets=2>(X)"), "int64[2] {1, 10} => float[1, 2] {21, 43}")
	onnxtest.Refused(t, mlModel("float[2] X", "Y", "LinearRegressor<coefficients=[1.0, 2.0, 3.0], targets=2>(X)"), "do not make 2 rows")
	onnxtest.Refused(t, mlModel("float[n, 3] X", "Y", "ZipMap<classlabels_int64s=[4, 5]>(X)"), "a column for each label")
}

// The results are onnxruntime's.
func TestSupportVectorMachines(t *testing.T) {
	const x = "float[3, 2] {0, 0.5, 1, -1, -2, 1} => "
	classifier := mlModel("float[n, 2] X", "L, P", `SVMClassifier<classlabels_ints=[4, 5, 6], vectors_per_class=[1, 2, 1], rho=[0.1, -0.2, 0.05],
		support_vectors=[0.0, 1.0, 1.0, 0.0, 1.0, -1.0, -1.0, 0.5], coefficients=[1.0, -0.5, -0.5, -0.7, 0.7, 0.2, 0.8, -1.0],
		kernel_type="RBF", kernel_params=[0.5, 1.0, 3.0]>(X)`)
	onnxtest.Check(t, classifier, x+"int64[3] {6, 5, 6}, float[3, 3] {0.61641, -0.0068236, -0.291949, -0.62118, -0.173296, 0.927369, 0.231215, -0.479948, -0.482711}")
	onnxtest.Check(t, strings.Replace(classifier, "rho=", "prob_a=[-2.0, -1.0, -3.0], prob_b=[0.1, 0.0, -0.1], rho=", 1), x+"int64[3] {6, 5, 6}, float[3, 3] {0.428199, 0.161427, 0.410374, 0.160892, 0.76402, 0.0750883, 0.303634, 0.165239, 0.531127}")
	onnxtest.Refused(t, strings.Replace(classifier, "[1, 2, 1]", "[1, 2, 2]", 1), "the attribute coefficients must have the shape [2, 5]")
	onnxtest.Refused(t, strings.Replace(classifier, "[1, 2, 1]", "[1, -2, 5]", 1), "vectors_per_class has the value -2")
	onnxtest.Refused(t, strings.Replace(classifier, "rho=[0.1, ", "rho=[", 1), "for each pair of the 3 classes")
	onnxtest.Refused(t, strings.Replace(classifier, "rho=", "prob_a=[1.0], rho=", 1), "prob_a has 1 values")
	onnxtest.Check(t, mlModel("float[n, 1] X", "L, P", `SVMClassifier<classlabels_ints=[5, 7], vectors_per_class=[1, 1], rho=[0.1],
		support_vectors=[1.0, 0.3], coefficients=[1.0, -1.0]>(X)`), "float[2, 1] {-1, 1} => int64[2] {7, 5}, float[2, 2] {0.6, -0.6, -0.8, 0.8}")
	for kernel, want := range map[string]string{
		`"POLY"`:                "float[3, 1] {0.459375, -1.5875, 2.7875}",
		`"SIGMOID"`:             "float[3, 1] {0.50409, -0.352574, 1.31417}",
		`"LINEAR", one_class=1`: "float[3, 1] {1, -1, 1}",
	} {
		onnxtest.Check(t, mlModel("float[n, 2] X", "Y", `SVMRegressor<n_supports=2, support_vectors=[0.0, 1.0, 2.0, 0.0], coefficients=[1.0, -0.5], rho=[0.1],
			kernel_params=[0.5, 0.5, 3.0], kernel_type=`+kernel+">(X)"), x+want)
	}
}

func TestOperatorsOfPipelines(t *testing.T) {
	const texts = `string[3] {"ab cd, e", "", "héllo"} => `
	for _, c := range [][]string{
		{"float[n, 2] X, float[m, 2] Z", `CDist<metric="euclidean">(X, Z)`,
			"float[2, 2] {10000, 1, inf, 0}, float[2, 2] {10000, 1, 10003, 5} => float[2, 2] {0, 5, inf, inf}"},
		{"string[n] X", `MurmurHash3<seed=3, positive=0>(X)`, texts + "int32[3] {1808047140, -2047822809, 819541540}"},
		{"int64[n] X", `MurmurHash3(X)`, "int64[2] {3, 4} => uint32[2] {2738575283, 3491892518}"},
		{"string[n] X", `Tokenizer<tokenexp="[a-z]+", mark=0, mincharnum=1, pad_value="#">(X)`,
			texts + `string[3, 3] {"ab", "cd", "e", "#", "#", "#", "h", "llo", "#"}`, `string[1] {"?"} => string[1, 0] {}`},
		{"string[n] X", `Tokenizer<separators=[" ", ","], mark=1, mincharnum=2, pad_value="#">(X)`,
			texts + `string[3, 4] {"\x02", "ab", "cd", "\x03", "\x02", "\x03", "#", "#", "\x02", "héllo", "\x03", "#"}`},
		{"string[1, 1] X", `Tokenizer<separators=[""], mark=0, mincharnum=1, pad_value="#">(X)`, `string[1, 1] {"hé"} => string[1, 1, 2] {"h", "é"}`},
	} {
		onnxtest.Check(t, "("+c[0]+") => (Y) { Y = com.microsoft."+c[1]+" }", c[2:]...)
	}
}
