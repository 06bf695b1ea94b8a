package blockfile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRespellChangesOnlyWhatTheModelDoesNotKnow(t *testing.T) {
	cells := []string{"Zu\u0308rich", "New\u00a0York ", "Private", "a  b", "NA", "None", " Lima"}
	Respell(cells, []string{"Zürich", "New York", " Private", "a b", " a b", "NA", ""})
	require.Equal(t, []string{"Zürich", "New York", " Private", "a  b", "NA", "", " Lima"}, cells)
}
