// Package environ shields golang-asm from the environment.
//
// As it is initialised, that library ends the process if a variable such as GOARM has a value that is newer than
// the library is. This package hides those variables first: Go initialises packages in the order of their import
// paths, as far as their imports allow, and this one imports nothing that the library does not.
package environ

import "os"

var hidden = hide("GOARM", "GOMIPS", "GOMIPS64", "GOPPC64", "GOWASM")

func hide(names ...string) (settings [][2]string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" && os.Unsetenv(name) == nil {
			settings = append(settings, [2]string{name, value})
		}
	}
	return settings
}

// Restore puts the variables back. The package that imports golang-asm calls it from init.
func Restore() {
	for _, setting := range hidden {
		_ = os.Setenv(setting[0], setting[1]) // it was in the environment, so it is valid
	}
}
