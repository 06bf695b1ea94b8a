package main

// Each method finds the weights or the centres that the data was made from.
func Example() {
	main()
	// Output:
	// ridge: 2 -1 0.5
	// logistic: 2 -1 0.5
	// kmeans: 0 0 0 6 6 0 -6 0 6
}
