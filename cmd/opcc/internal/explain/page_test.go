package explain

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/compiler"
	"github.com/opcc/opcc/internal/ir/vir"
	"github.com/opcc/opcc/internal/testing/onnxtest"
)

// markup is text of a user's that must not become elements.
const markup = `</script><img src=x id=injected><b>`

const pagePlan = `# ` + markup + `
func center(X: f32[n, d]) -> (Y: f32[n, d]) {
  ` + "`" + markup + "`" + ` = exp(X)
  M = colMeans(` + "`" + markup + "`" + `)
  Y = abs(X - M)
}
`

func renderPage(t *testing.T, target *vir.Target) string {
	prog, err := compiler.Compile(markup+".ir", pagePlan, compiler.Options{})
	require.NoError(t, err)
	page, err := Page(prog, target, Heat{3: 0.8, 5: 0.2})
	require.NoError(t, err)
	return page
}

func TestPageKeepsTextAsText(t *testing.T) {
	for _, target := range vir.Targets {
		page := renderPage(t, target)
		require.NotContains(t, page, "<img")
		require.NotContains(t, page, "ZgotmplZ", "html/template refused a value")
		require.Contains(t, page, html.EscapeString(markup))
	}
}

func TestPageOfABatchedKernel(t *testing.T) {
	prog, err := compiler.Compile("p.ir", "func f(X: f32[b, n, d], V: f32[d, 1]) -> (Y: f32[b, n, d]) { Y = exp(X - rowMaxs(X)) * t(V) }", compiler.Options{})
	require.NoError(t, err)
	page, err := Page(prog, vir.AVX2, nil)
	require.NoError(t, err)
	require.Contains(t, page, "<title>Y: f32[b, n, d]")
}

func TestPageOfAModelListsEachKernelOnce(t *testing.T) {
	model := onnxtest.Parse(`(float[n, 8] X) => (Y) {
		A = Sub(X, ReduceMax(X))
		B = Tanh(A)
		C = Sub(B, ReduceMax(B))
		D = Tanh(C)
		E = Sub(D, ReduceMax(D))
		F = Tanh(E)
		Y = Sub(F, ReduceMax(F))
	}`)
	for i, n := range model.GetGraph().GetNode() {
		n.Name = fmt.Sprint(markup, "\x1b\n", i)
	}
	model.GetGraph().GetInput()[0].GetType().GetTensorType().GetShape().GetDim()[0].DimParam = markup + "\x1b"
	prog, err := compiler.CompileModel("m.onnx", onnxtest.Marshal(model), compiler.Options{})
	require.NoError(t, err)
	text, err := Page(prog, vir.AVX2, nil)
	require.NoError(t, err)
	require.NotContains(t, text, "<img")
	require.Contains(t, text, html.EscapeString(markup))
	require.NotContains(t, Fusion(prog)+Loops(prog, vir.AVX2), "\x1b")

	p := page{ListedAs: map[int][]int{}}
	require.NoError(t, p.addListings(Kernels(prog), vir.AVX2))
	require.Less(t, len(p.Code), len(Kernels(prog)))
	require.NotEmpty(t, p.ListedAs)
	for line, standIns := range p.ListedAs {
		nodes := prog.Graph.File.Nodes
		require.Equal(t, nodes[line-1].Operator, nodes[standIns[0]-1].Operator)
	}
}

// probe clicks in each pane in turn, and leaves what it saw in the page's title.
const probe = `<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const lit = () => all(".pane").map((pane) => [...new Set([...pane.querySelectorAll(".lit")].map((e) => e.dataset.line))].join());
const picks = [["plan", 3], ["graph", 5], ["loops", 4], ["code", 3]].map(([id, line]) => {
  all("#" + id + " [data-line='" + line + "']")[0].dispatchEvent(new MouseEvent("click", {bubbles: true}));
  return lit().join(" ");
});
document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowDown"}));
picks.push(lit().join(" "));
const style = (selector) => getComputedStyle(all(selector)[0]);
document.title = JSON.stringify({
  picks,
  lefts: all("section").map((e) => e.getBoundingClientRect().left),
  bands: ["prologue", "body", "epilogue"].map((phase) => style("#code .row." + phase).borderLeftColor),
  heat: [3, 5].map((line) => style("#code [data-line='" + line + "']").getPropertyValue("--heat")),
  boxes: all(".box.kernel").length,
  cuts: all("path.cut").length,
  comment: all("#plan .row")[0].lastChild.textContent,
});
</script>`

func TestPageInBrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium, and a few seconds")
	}
	page := strings.Replace(renderPage(t, vir.AVX2), "</body>", probe+"</body>", 1)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(page)) // a failure shows in the browser's output
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1600,900", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	dom, err := exec.CommandContext(t.Context(), browser, append(args, server.URL)...).Output()
	require.NoError(t, err)

	var seen struct {
		Picks, Bands, Heat []string
		Lefts              []float64
		Boxes, Cuts        int
		Comment            string
	}
	title := regexp.MustCompile(`<title>(.*?)</title>`).FindSubmatch(dom)
	require.NotNil(t, title)
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(string(title[1]))), &seen))
	require.Equal(t, []string{"3 3 3 3", "5 5 5 5", "4 4 4 4", "3 3 3 3", "4 4 4 4"}, seen.Picks)
	require.IsIncreasing(t, seen.Lefts, "the panes stand side by side")
	require.Len(t, map[string]bool{seen.Bands[0]: true, seen.Bands[1]: true, seen.Bands[2]: true}, 3)
	require.Equal(t, []string{"1", "0.25"}, seen.Heat)
	require.GreaterOrEqual(t, seen.Boxes, 2)
	require.Positive(t, seen.Cuts)
	require.Equal(t, "# "+markup, seen.Comment)
	require.EqualValues(t, 1, requests.Load())
}
