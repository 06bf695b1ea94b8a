// This program calls each of funcs on its arguments in calls.json, and prints them again with what it returned.
// Every value is a list of the bits of f64s.
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"
	"reflect"
)

func main() {
	var calls [][][]uint64
	text, err := os.ReadFile("calls.json")
	must(err)
	must(json.Unmarshal(text, &calls))
	for i, call := range calls {
		f := reflect.ValueOf(funcs[i])
		var args []reflect.Value
		for j, bits := range call {
			args = append(args, decode(bits, f.Type().In(j)))
		}
		values := append(args, f.Call(args)...)
		if failure := values[len(values)-1]; !failure.IsNil() {
			log.Fatalf("function %d: %v", i, failure)
		}
		calls[i] = nil
		for _, v := range values[:len(values)-1] {
			calls[i] = append(calls[i], encode(v))
		}
	}
	must(json.NewEncoder(os.Stdout).Encode(calls))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func decode(bits []uint64, t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Bool:
		return reflect.ValueOf(bits[0] != 0)
	case reflect.Slice:
		cells := reflect.MakeSlice(t, len(bits), len(bits))
		for i := range bits {
			cells.Index(i).Set(decode(bits[i:], t.Elem()))
		}
		return cells
	}
	return reflect.ValueOf(math.Float64frombits(bits[0])).Convert(t)
}

func encode(v reflect.Value) (bits []uint64) {
	switch v.Kind() {
	case reflect.Bool:
		return encode(reflect.ValueOf(map[bool]int{true: 1}[v.Bool()]))
	case reflect.Slice:
		for i := 0; i < v.Len(); i++ {
			bits = append(bits, encode(v.Index(i))...)
		}
		return bits
	}
	return []uint64{math.Float64bits(v.Convert(reflect.TypeOf(0.0)).Float())}
}
