// Command classify names what JPEG and PNG images show, by an ONNX model that was exported from torchvision or the like.
//
//	go run ./examples/classify
//	go run ./examples/classify -model resnet50.onnx -labels imagenet.txt photo.jpg
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
)

const ownFolder = "examples/classify/"

func main() {
	log.SetFlags(0)
	p := imageNet
	model := flag.String("model", "", "the ONNX `file`, from images to logits (default: one that knows coloured shapes)")
	labels := flag.String("labels", "", "a `file` with the name of a class on each line (default: number the classes from 0)")
	flag.IntVar(&p.edge, "resize", 0, "the `pixels` of an image's shorter edge before the crop (default: 256 for a crop of 224)")
	flag.Func("mean", "the mean of each colour, as `r,g,b` from 0 to 1 (default: ImageNet's)", parseColours(&p.mean))
	flag.Func("std", "the standard deviation of each colour, as `r,g,b` (default: ImageNet's)", parseColours(&p.std))
	flag.Parse()

	images := flag.Args()
	if *model == "" {
		*model, *labels = ownFolder+"model.onnx", cmp.Or(*labels, ownFolder+"labels.txt")
	}
	if len(images) == 0 {
		images = []string{ownFolder + "circle.jpg", ownFolder + "triangle.png"}
	}
	if err := run(os.Stdout, *model, *labels, p, images); err != nil {
		log.Fatal(err)
	}
}

func parseColours(into *[]float32) func(string) error {
	return func(text string) error {
		*into = make([]float32, 3)
		if _, err := fmt.Sscanf(text+"\n", "%g,%g,%g\n", &(*into)[0], &(*into)[1], &(*into)[2]); err != nil {
			return errors.New("give three numbers, as in 0.5,0.5,0.5")
		}
		return nil
	}
}

// run prints the three most likely classes of each image.
func run(w io.Writer, model, labelsFile string, p preparation, images []string) error {
	c, err := newClassifier(model, p)
	if err != nil {
		return err
	}
	defer c.Close()
	var labels []string
	for _, path := range images {
		img, err := readImage(path)
		if err != nil {
			return err
		}
		probabilities, err := c.classify(context.Background(), img)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if labels == nil {
			if labels, err = readLabels(labelsFile, len(probabilities)); err != nil {
				return err
			}
		}
		fmt.Fprintln(w, path)
		for _, class := range mostLikely(probabilities, 3) {
			fmt.Fprintf(w, "  %.4f  %s\n", probabilities[class], labels[class])
		}
	}
	return nil
}

func mostLikely(probabilities []float32, k int) []int {
	classes := make([]int, len(probabilities))
	for i := range classes {
		classes[i] = i
	}
	slices.SortStableFunc(classes, func(a, b int) int { return cmp.Compare(probabilities[b], probabilities[a]) })
	return classes[:min(k, len(classes))]
}

// readLabels returns a name for each class: a line of the file, or without one a number.
func readLabels(path string, classes int) (labels []string, err error) {
	if path == "" {
		for class := range classes {
			labels = append(labels, strconv.Itoa(class))
		}
		return labels, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(strings.Trim(string(text), "\ufeff\r\n")) {
		labels = append(labels, strings.TrimSpace(line))
	}
	if len(labels) != classes {
		return nil, fmt.Errorf("%s has %d lines, but the model has %d classes", path, len(labels), classes)
	}
	return labels, nil
}
