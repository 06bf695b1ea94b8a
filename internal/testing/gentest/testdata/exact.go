// This program calls each of funcs on its arguments in calls.gob, and prints them again with what it returned.
// Every value is the bytes of its memory.
package main

import (
	"encoding/gob"
	"log"
	"os"
	"reflect"
	"unsafe"
)

func main() {
	var calls [][][]byte
	file, err := os.Open("calls.gob")
	must(err)
	must(gob.NewDecoder(file).Decode(&calls))
	for i, given := range calls {
		f := reflect.ValueOf(funcs[i])
		var args []reflect.Value
		for j, bytes := range given {
			arg := reflect.New(f.Type().In(j)).Elem()
			if t := arg.Type(); t.Kind() == reflect.Slice {
				arg = reflect.MakeSlice(t, len(bytes)/int(t.Elem().Size()), len(bytes))
			}
			copy(memory(arg), bytes)
			args = append(args, arg)
		}
		values := append(args, f.Call(args)...)
		if failure := values[len(values)-1]; !failure.IsNil() {
			log.Fatalf("function %d: %v", i, failure)
		}
		calls[i] = nil
		for _, v := range values[:len(values)-1] {
			addressable := reflect.New(v.Type()).Elem()
			addressable.Set(v)
			calls[i] = append(calls[i], memory(addressable))
		}
	}
	must(gob.NewEncoder(os.Stdout).Encode(calls))
}

func memory(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
