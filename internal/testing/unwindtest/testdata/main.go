package main

import (
	"fmt"
	"os"

	"user/score"
	"user/workload"
)

func main() {
	score.SetThreads(2)
	if err := workload.Run(os.Getenv("WORKLOAD"), score.Score, os.Getenv("FOLDER")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
