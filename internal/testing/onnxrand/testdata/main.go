// This program calls each of runs with the arguments in calls.gob, and prints the results in the same form.
package main

import (
	"context"
	"encoding/gob"
	"os"
	"reflect"
	"unsafe"
)

type tensor struct {
	Memory []byte
	Shape  []int
}

func memory(data reflect.Value) []byte {
	return unsafe.Slice((*byte)(data.UnsafePointer()), data.Len()*int(data.Type().Elem().Size()))
}

func must(err any) {
	if err != nil {
		panic(err)
	}
}

func main() {
	file, err := os.Open("calls.gob")
	must(err)
	var calls [][][]tensor
	must(gob.NewDecoder(file).Decode(&calls))
	for i, run := range runs {
		f := reflect.ValueOf(run)
		in, out := reflect.New(f.Type().In(1).Elem()), reflect.New(f.Type().In(2).Elem()) // out is reused from call to call
		for c, args := range calls[i] {
			for k, arg := range args {
				data := in.Elem().Field(k).Field(0)
				count := len(arg.Memory) / int(data.Type().Elem().Size())
				data.Set(reflect.MakeSlice(data.Type(), count, count))
				copy(memory(data), arg.Memory)
				in.Elem().Field(k).Field(1).Set(reflect.ValueOf(arg.Shape))
			}
			must(f.Call([]reflect.Value{reflect.ValueOf(context.Background()), in, out})[0].Interface())
			calls[i][c] = nil
			for k := 0; k < out.Elem().NumField(); k++ {
				result := out.Elem().Field(k)
				calls[i][c] = append(calls[i][c], tensor{
					append([]byte{}, memory(result.Field(0))...), append([]int{}, result.Field(1).Interface().([]int)...),
				})
			}
		}
	}
	must(gob.NewEncoder(os.Stdout).Encode(calls))
}
