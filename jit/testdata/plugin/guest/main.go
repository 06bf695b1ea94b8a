// Guest is a plugin that does nothing.
package main

func main() {}
