package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/opcc/opcc/codegen"
)

func TestOnlyAFileThatGitHubRefusesIsNoted(t *testing.T) {
	var notes strings.Builder
	data := make([]byte, maxCommittedBytes+1)
	noteLargeFiles(&notes, ".", []codegen.File{{Name: "plan.go", Data: data[1:]}, {Name: "constants.bin", Data: data}})
	require.Regexp(t, `^opcc: constants.bin has 101 MiB, .* --weights FILE .*\n$`, notes.String())
}
