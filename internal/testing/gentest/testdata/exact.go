// This program calls each of funcs on its arguments in calls.gob, and prints them again with what it returned.
// Every value is the bytes of its memory, but strings are a list in JSON.
package main

import (
	"encoding/gob"
	"encoding/json"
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
			args = append(args, decode(f.Type().In(j), bytes))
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
	must(gob.NewEncoder(os.Stdout).Encode(calls))
}

func decode(t reflect.Type, bytes []byte) reflect.Value {
	v := reflect.New(t).Elem()
	switch p := v.Addr().Interface().(type) {
	case *string:
		must(json.Unmarshal(bytes[1:len(bytes)-1], p))
	case *[]string:
		must(json.Unmarshal(bytes, p))
	default:
		if t.Kind() == reflect.Slice {
			v = reflect.MakeSlice(t, len(bytes)/int(t.Elem().Size()), len(bytes))
		}
		copy(memory(v), bytes)
	}
	return v
}

func encode(v reflect.Value) []byte {
	switch x := v.Interface().(type) {
	case string:
		return encode(reflect.ValueOf([]string{x}))
	case []string:
		text, err := json.Marshal(x)
		must(err)
		return text
	}
	addressable := reflect.New(v.Type()).Elem()
	addressable.Set(v)
	return memory(addressable)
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
