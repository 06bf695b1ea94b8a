package fused

import (
	"strconv"
	"strings"
)

// Name tells the group from the others of its function, as in "row0".
func (g *Group) Name() string { return strings.ToLower(string(g.Template)) + strconv.Itoa(g.Index) }
