// This program calls each of funcs on its arguments in calls.gob, and prints them again with what it returned.
// Every value is a list of f64s. It fails if the threads or the alignment change a bit.
package main

import (
	"encoding/gob"
	"log"
	"math"
	"os"
	"reflect"
	"slices"

	"user/cases"
)

func main() {
	var calls [][][]float64
	file, err := os.Open("calls.gob")
	must(err)
	must(gob.NewDecoder(file).Decode(&calls))
	for i, args := range calls {
		calls[i] = call(i, args, 1, 0)
		for _, other := range []struct{ threads, offset int }{{2, 1}, {3, 7}, {16, 4}} {
			if !slices.EqualFunc(calls[i], call(i, args, other.threads, other.offset), sameBits) {
				log.Fatalf("function %d gives other bits with %+v", i, other)
			}
		}
	}
	must(gob.NewEncoder(os.Stdout).Encode(calls))
}

// call passes slices that begin so many cells into their allocations.
func call(i int, given [][]float64, threads, offset int) (outcome [][]float64) {
	cases.SetThreads(threads)
	f := reflect.ValueOf(funcs[i])
	var args []reflect.Value
	for j, cells := range given {
		args = append(args, decode(cells, f.Type().In(j), offset))
	}
	values := append(args, f.Call(args)...)
	if failure := values[len(values)-1]; !failure.IsNil() {
		log.Fatalf("function %d: %v", i, failure)
	}
	for _, v := range values[:len(values)-1] {
		outcome = append(outcome, encode(v))
	}
	return outcome
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y })
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func decode(cells []float64, t reflect.Type, offset int) reflect.Value {
	switch t {
	case reflect.TypeOf(false):
		return reflect.ValueOf(cells[0] != 0)
	case reflect.TypeOf([]float32{}):
		return reflect.ValueOf(convert[float32](cells, offset))
	case reflect.TypeOf([]float64{}):
		return reflect.ValueOf(convert[float64](cells, offset))
	case reflect.TypeOf([]int{}):
		return reflect.ValueOf(convert[int](cells, offset))
	}
	return reflect.ValueOf(cells[0]).Convert(t)
}

func encode(v reflect.Value) []float64 {
	switch x := v.Interface().(type) {
	case bool:
		return []float64{map[bool]float64{true: 1}[x]}
	case []float32:
		return convert[float64](x, 0)
	case []float64:
		return x
	case []int:
		return convert[float64](x, 0)
	}
	return []float64{v.Convert(reflect.TypeOf(0.0)).Float()}
}

func convert[To, From float32 | float64 | int](cells []From, offset int) []To {
	converted := make([]To, offset+len(cells))[offset:]
	for i, cell := range cells {
		converted[i] = To(cell)
	}
	return converted
}
