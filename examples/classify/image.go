package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	_ "image/png"
	"os"
)

// maxPixels bounds what a small file can make the decoder allocate.
const maxPixels = 200e6

// readImage decodes a JPEG or PNG file. What is transparent becomes white.
func readImage(path string) (*image.RGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a JPEG or PNG image: %w", path, err)
	}
	if pixels := float64(header.Width) * float64(header.Height); pixels == 0 || pixels > maxPixels {
		return nil, fmt.Errorf("%s has %d x %d pixels, but must have from 1 to %d", path, header.Width, header.Height, int(maxPixels))
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	img := image.NewRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, img.Rect, decoded, img.Rect.Min, draw.Over)
	return img, nil
}
