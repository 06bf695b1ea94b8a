package library

import "sort"

// The columns of a trie of n-grams, which has a row for each node but the root, sorted by the first two.
const (
	trieParent = iota // its row, or -1 for the root
	trieToken
	trieOutput // the column that counts the n-gram which ends here, or -1
)

// CountNgrams maps (tokens, trie, width, skips) to a row of width counts for each row of tokens. The tokens of an n-gram
// are evenly spaced, with up to skips others between them.
func CountNgrams(c *Call) {
	tokens, trie, skips := argument[int64](c, 0), argument[int64](c, 1), c.integer(3)
	out := zeroResult[float32](c, 0, tokens.rows, c.integer(2))
	for i := range tokens.filledRows() {
		row := tokens.row(i)
		count := func(node int) {
			if column := trie.row(node)[trieOutput]; column >= 0 {
				out.row(i)[column]++
			}
		}
		for start, token := range row {
			first := childOf(c, trie, -1, token)
			if first < 0 {
				continue
			}
			count(first)
			for step := 1; step-1 <= skips && start+step < len(row); step++ {
				for at, node := start+step, first; at < len(row); at += step {
					if node = childOf(c, trie, node, row[at]); node < 0 {
						break
					}
					count(node)
				}
			}
		}
	}
}

// childOf returns the row of the node that a token leads to, or -1.
func childOf(c *Call, trie dense[int64], parent int, token int64) int {
	c.advance(1)
	i := sort.Search(trie.rows, func(i int) bool {
		node := trie.row(i)
		return node[trieParent] > int64(parent) || node[trieParent] == int64(parent) && node[trieToken] >= token
	})
	if i == trie.rows || trie.row(i)[trieParent] != int64(parent) || trie.row(i)[trieToken] != token {
		return -1
	}
	return i
}
