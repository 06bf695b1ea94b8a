// Package lenientjson reads JSON as SystemDS accepts it in .mtd files and in the specifications of transforms.
package lenientjson

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|/\*(?s:.*?)\*/|,\s*[\]}]|[^\s{}\[\]:,"']+`)
})

// Strict returns standard JSON for text that may have words without quotes, single quotes, comments, DML's TRUE and
// FALSE, and a comma before a closing bracket.
func Strict(text string) []byte {
	return []byte(token().ReplaceAllStringFunc(strings.TrimPrefix(text, "\ufeff"), func(t string) string {
		switch {
		case t[0] == '"' || json.Valid([]byte(t)):
			return t
		case t[0] == ',':
			return t[1:]
		case strings.HasPrefix(t, "//") || strings.HasPrefix(t, "/*"):
			return " "
		case t == "TRUE" || t == "FALSE":
			return strings.ToLower(t)
		case t[0] == '\'':
			t = strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(t[1 : len(t)-1])
		}
		quoted, _ := json.Marshal(t) // a string always has a form
		return string(quoted)
	}))
}
