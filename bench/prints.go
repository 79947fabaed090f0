package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"time"

	"waypost/client"
	"waypost/internal/api/apiclient"
)

const printedCodes = 1000

// printing times each file from the request to the end of its download, in a style that has everything.
func printing(ctx context.Context, b *bench) error {
	logo := image.NewRGBA(image.Rect(0, 0, 200, 200))
	for i := range 200 * 200 {
		logo.Set(i%200, i/200, color.RGBA{R: uint8(i % 200), G: uint8(i / 200), B: 90, A: 0xff})
	}
	var file bytes.Buffer
	if err := errors.Join(png.Encode(&file, logo), b.copyLinks(ctx, printedCodes)); err != nil {
		return err
	}
	_, err := b.mutate(ctx, b.tenant.key, "$style: QrStyle!", `qrStyleSave(name: "all", style: $style,
		isDefault: true)`,
		"", fields{"style": fields{
			"logo":  "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()),
			"frame": true, "caption": "Scan me · امسح الرمز · 扫一扫\n{link}",
		}})
	if err != nil {
		return err
	}
	api, err := client.New(b.local.APIURL, b.tenant.key)
	if err != nil {
		return err
	}
	for _, format := range []client.NewPrintFormat{"svg", "png", "pdf"} {
		began := time.Now()
		made, err := apiclient.Read[client.Print](api.StartPrint(ctx, client.NewPrint{Format: format}))
		for ; err == nil && !made.Finished; made, err = apiclient.Read[client.Print](api.GetPrint(ctx, made.ID)) {
			time.Sleep(100 * time.Millisecond)
		}
		if file.Reset(); err == nil {
			err = apiclient.Save(&file)(api.GetPrintFile(ctx, made.ID))
		}
		if err != nil {
			return err
		}
		b.atMost(fmt.Sprintf("%d codes as %s, %.1f MB", made.Codes, format, float64(file.Len())/megabyte), "%.1f s",
			time.Since(began).Seconds(), 10)
	}
	return nil
}
