package database

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// passwordInURL matches a password after a user's name, or as a setting. One of its two groups has it.
var passwordInURL = regexp.MustCompile(`(?i)://[^:/@\s]*:([^\s"']*)@|[?&;]\w*password=([^&\s"']*)`)

var passwordInScript = regexp.MustCompile(`(?i)\b\w*(?:password|passwd|pwd)\w*\s*(?:=|<-)\s*(?:"((?:[^"\\]|\\.)*)|'((?:[^'\\]|\\.)*))`)

var isWord = regexp.MustCompile(`^\w+$`)

// Redact hides the given secrets in a text, and what is written there as a password. The text keeps its length in characters,
// so that a caret under it stays right.
func Redact(text string, secrets []string) string {
	stars := func(s string) string { return strings.Repeat("*", utf8.RuneCountInString(s)) }
	for _, secret := range secrets {
		const wordLength = 6 // a shorter one may be part of any word, and stars there would give it away
		if pattern := regexp.QuoteMeta(secret); len(secret) < wordLength && isWord.MatchString(secret) {
			text = regexp.MustCompile(`\b`+pattern+`\b`).ReplaceAllLiteralString(text, stars(secret))
		} else if secret != "" {
			text = strings.ReplaceAll(text, secret, stars(secret))
		}
	}
	for _, pattern := range []*regexp.Regexp{passwordInURL, passwordInScript} {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := pattern.FindStringSubmatchIndex(match)
			from, to := max(groups[2], groups[4]), max(groups[3], groups[5])
			return match[:from] + stars(match[from:to]) + match[to:]
		})
	}
	return text
}
