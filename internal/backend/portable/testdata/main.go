// Command main runs printed kernels on the cases that it reads, and writes their outputs.
package main

import (
	"encoding/json"
	"os"
	"runtime"
	"unsafe"
)

type job struct {
	Input, Output []byte
	Block         []uint64
}

func address(s []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(s)))) }

func main() {
	var jobs []job
	if err := json.NewDecoder(os.Stdin).Decode(&jobs); err != nil {
		panic(err)
	}
	var outputs [][]byte
	for i, j := range jobs {
		j.Block[2], j.Block[3] = address(j.Input), address(j.Output)
		kernels[i](&j.Block[0])
		outputs = append(outputs, j.Output)
	}
	runtime.KeepAlive(jobs)
	if err := json.NewEncoder(os.Stdout).Encode(outputs); err != nil {
		panic(err)
	}
}
