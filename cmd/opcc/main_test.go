package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		require.True(t, cmd.Hidden || strings.Contains(cmd.Example, "opcc "+cmd.Name()), cmd.Name())
	}
}

func TestPackageName(t *testing.T) {
	for folder, want := range map[string]string{
		"digits": "digits", "layer_norm": "layer_norm", "Layer-Norm.v2": "layernormv2", "3d": "plan3d",
		"func": "planfunc", "main": "planmain", "_": "plan", "größe": "größe", "/": "plan",
	} {
		require.Equal(t, want, packageName(folder))
	}
}

func TestProgressShowsLongWorkAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		p := &progressLine{screen: &screen}
		done := p.show("quick")
		time.Sleep(progressInterval / 2)
		done()
		require.Empty(t, screen.String())

		done = p.show("slow")
		time.Sleep(progressInterval * 5 / 2)
		done()
		const erase = "\r          \r"
		require.Equal(t, "slow... 1s"+erase+"slow... 2s"+erase, screen.String())
	})
}
