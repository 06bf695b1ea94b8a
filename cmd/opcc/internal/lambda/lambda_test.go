package lambda

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/cmd/opcc/internal/frame"
)

func apply(t *testing.T, text string, cells ...string) (*frame.Frame, error) {
	return Map(t.Context(), frame.Of(frame.ColumnOf("", cells)), text, eachCell, func(float64) {})
}

func TestExpressionsMeanWhatTheyDoInJava(t *testing.T) {
	for body, want := range map[string]string{
		`x.trim().toUpperCase()`: "STRASSE 12,,", `x.length()`: "12", `"😀".length()`: "2", `x.charAt(1) + 1`: "84", `"" + x.charAt(1) + 1`: "S1",
		`x.substring(1, 4)`: "Str", `x.indexOf("12")`: "8", `x.indexOf(44, 11)`: "11", `x.split(",").length`: "1", `x.split(",", -1).length`: "3", `x.split("\\s+")[2]`: "12,,",
		`x.replaceAll("(\\d)(\\d)", "$2$1x\\$")`: " Straße 21x$,,", `x.replaceAll("[\\p{Punct} ]|\\p{Digit}", "")`: "Straße", `x.matches("\\d+")`: "false",
		`7 / 2 + 7 % -2 + " " + 7 / 2.0`: "4 3.5", `(int) -2.7 * 2L`: "-4", `1e7 + 0f`: "1.0E7", `Math.round(-2.5) + Math.max(1, 2)`: "0", `(char) ('a' + 1)`: "b",
		`!x.isEmpty() & 1 < 2 ? "y" : "n"`: "y", `false && x.charAt(99) == 'a'`: "false", `Integer.parseInt("007") + Double.parseDouble(" 1.5")`: "8.5",
		`"a".compareTo("c")`: "-2", `"hello".hashCode()`: "99162322", `x == null`: "false", `PorterStemmer.stem("caresses")`: "caress",
		`UtilFunctions.jaccardSim("west", "east")`: "0.6", `UtilFunctions.splitRecodeEntry("a·b·3")[0]`: "a·b",
	} {
		f, err := apply(t, "x -> "+body, " Straße 12,,", "")
		require.NoError(t, err, body)
		require.Equal(t, []frame.Cell{want, nil}, []frame.Cell{f.Columns[0].At(0), f.Columns[0].At(1)}, body)
	}
}

func TestOtherFormsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`x -> { return x; }`: "a block of statements", `x -> new StringBuilder(x)`: "new StringBuilder", `x -> System.exit(1)`: "System.exit",
		`x -> y`: "y is not supported", `x -> x.`: "not supported", `x -> (x`: "ends too soon", `String::trim`: "is no lambda",
		`x -> x.split("(?=a)")[0]`: "regular expression", `x -> x.matches("[a-c&&[^b]]")`: "class within a class", `x -> 1 / 0`: "by 0", `x -> x * 2`: "has a String where it needs a double",
		"x -> " + strings.Repeat("(", 999): "nests more than",
	} {
		_, err := apply(t, text, "a")
		require.ErrorContains(t, err, want, text)
	}
}

func TestSmoothingFollowsATrendAndItsSeasons(t *testing.T) {
	f, err := apply(t, "UtilFunctions.exponentialMovingAverageImputation(1;double;2;0.5;0.5;0.5)", "1", "2", "3", "", "5")
	require.NoError(t, err)
	require.Equal(t, []string{"1.0", "3.0", "4.0", "5.0", "6.0"}, []string{f.Texts(0)[0], f.Texts(1)[0], f.Texts(2)[0], f.Texts(3)[0], f.Texts(4)[0]})
	for _, period := range [][]float64{{1, 5, 3}, {1, 5, 3, 7}} {
		series := append(append(append([]float64{}, period...), period...), period...)
		require.InDeltaSlice(t, series[:len(period)], smoothSeasons(series, rates{}, len(period))[2*len(period):], 1e-12)
	}
}
