package prints_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/prints"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var titles = []string{"=Accra Mall", "فرع الرياض 12", "東京みせ", "दिल्ली शाखा", "Αθήνα"}

// studio is a tenant with some links, in the order in which they are printed.
type studio struct {
	*apptest.Fixture
	t     *testing.T
	owner apptest.Tenant
	texts []string
}

func newStudio(t *testing.T, count int) studio {
	t.Helper()
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	s := studio{Fixture: f, t: t, owner: f.Tenant(0)}
	for i := range count {
		made, err := f.Links.Create(s.owner, links.CreateInput{
			Alias: fmt.Sprint("store-", i), Settings: links.Settings{URL: "shop.example",
				Title: &titles[i%len(titles)]},
		})
		require.NoError(t, err)
		s.texts = append(s.texts, made.ShortURL+"?qr")
	}
	return s
}

func (s studio) print(in prints.Request) []byte {
	s.t.Helper()
	in.Filter = &links.Filter{}
	started, err := s.Prints.Start(s.owner, in)
	require.NoError(s.t, err)
	require.False(s.t, started.Finished())
	_, err = s.Prints.Work(s.t.Context(), prints.Job{TenantID: s.owner.ID, ID: started.ID})
	require.NoError(s.t, err)
	made, err := s.Prints.Get(s.owner, started.ID)
	require.NoError(s.t, err)
	var file bytes.Buffer
	require.NoError(s.t, s.Prints.Write(s.owner, &file, made))
	return file.Bytes()
}

func logo(t *testing.T) *string {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 40, 30))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{R: 200, A: 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return new("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))
}

func decode(t *testing.T, picture image.Image, part image.Rectangle) string {
	t.Helper()
	cut := image.NewGray(image.Rectangle{Max: part.Size()})
	draw.Draw(cut, cut.Rect, picture, part.Min, draw.Src)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(cut)
	require.NoError(t, err)
	read, err := qrcode.NewQRCodeReader().
		Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
	require.NoError(t, err, part)
	return read.GetText()
}

// render has Poppler draw each page.
func render(t *testing.T, pdf []byte, dpi float64) (pages []image.Image) {
	t.Helper()
	dir := t.TempDir()
	command := exec.CommandContext(t.Context(), "pdftoppm", "-png", "-gray", "-r", fmt.Sprint(dpi), "-", dir+"/page")
	command.Stdin = bytes.NewReader(pdf)
	complaints, err := command.CombinedOutput()
	require.NoError(t, err)
	require.Empty(t, string(complaints))
	names, _ := filepath.Glob(dir + "/*.png")
	for _, name := range names {
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		page, err := png.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		pages = append(pages, page)
	}
	return pages
}

func TestEveryCodeIsReadFromWhereItsPageIsCut(t *testing.T) {
	// The places are the label makers' own figures, in millimetres.
	for _, c := range []struct {
		prints.Sheet
		codes, columns, rows         int
		dpi, left, top, across, down float64
	}{
		{prints.Sheet{Layout: prints.Labels, Paper: prints.A4}, 23, 3, 7, 200, 7.2, 15.1, 66, 38.1},
		{prints.Sheet{Layout: prints.Labels, Paper: prints.Letter}, 11, 2, 5, 150, 4, 12.7, 106.4, 50.8},
		{prints.Sheet{Layout: prints.SmallLabels, Paper: prints.A4}, 65, 5, 13, 300, 4.7, 10.7, 40.6, 21.2},
		{prints.Sheet{Layout: prints.SmallLabels, Paper: prints.Letter}, 30, 3, 10, 300, 4.8, 12.7, 69.85, 25.4},
		{prints.Sheet{Layout: prints.Cards, Paper: prints.A4, CropMarks: true}, 5, 2, 2, 100, 23, 35.5, 90, 121},
		{prints.Sheet{Layout: prints.Poster, Paper: prints.A4, CropMarks: true}, 2, 1, 1, 40, 8, 8, 210, 297},
	} {
		t.Run(fmt.Sprint(c.Sheet), func(t *testing.T) {
			s := newStudio(t, c.codes)
			style := prints.Choice{Caption: new("{title}\n{link}"), Foreground: new("#0f3b62")}
			if c.Layout != prints.SmallLabels {
				style.Logo, style.Frame, style.Background = logo(t), new(true), new("#fff8e0")
			}
			pages, each := render(t, s.print(prints.Request{Format: prints.PDF, Sheet: c.Sheet, Style: style}), c.dpi),
				c.columns*c.rows
			require.Len(t, pages, (c.codes+each-1)/each)
			at := func(column, row int) image.Point {
				return image.Pt(int((c.left+float64(column)*c.across)*c.dpi/25.4),
					int((c.top+float64(row)*c.down)*c.dpi/25.4))
			}
			for i, text := range s.texts {
				column, row := i%c.columns, i%each/c.columns
				require.Equal(t, text, decode(t, pages[i/each], image.Rectangle{at(column, row), at(column+1, row+1)}))
			}
		})
	}
}

func TestAnArchiveHasEachCodeInTheDefaultStyleAndAnIndex(t *testing.T) {
	s := newStudio(t, 5)
	require.NoError(t, s.Prints.SaveStyle(s.owner, "Old", prints.Choice{}, true))
	require.NoError(t, s.Prints.SaveStyle(s.owner, "Stores",
		prints.Choice{Caption: new("{title}"), Logo: logo(t), Foreground: new("#0f3b62")}, true))
	open := func(in prints.Request) (*zip.Reader, [][]string) {
		file := s.print(in)
		archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		index, err := fs.ReadFile(archive, "index.csv")
		require.NoError(t, err)
		rows, err := csv.NewReader(bytes.NewReader(index)).ReadAll()
		require.NoError(t, err)
		return archive, rows[1:]
	}
	archive, rows := open(prints.Request{Format: prints.PNG})
	require.Equal(t, "'=Accra Mall", rows[0][2])
	for i, text := range s.texts {
		file, err := fs.ReadFile(archive, rows[i][0])
		require.NoError(t, err)
		picture, err := png.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		require.Greater(t, picture.Bounds().Dy(), picture.Bounds().Dx())
		require.Equal(t, []string{text, text}, []string{rows[i][1] + "?qr", decode(t, picture, picture.Bounds())})
	}
	for saved, colour := range map[string]string{"Stores": "#0f3b62", "": "#000000"} {
		archive, rows = open(prints.Request{Format: prints.SVG, Style: prints.Choice{Saved: &saved}})
		file, err := fs.ReadFile(archive, rows[0][0])
		require.NoError(t, err)
		require.Contains(t, string(file), colour)
	}
}

func TestAPlanWarnsOfWhatWouldNotScan(t *testing.T) {
	s := newStudio(t, 2)
	warnings := func(layout prints.Layout, style prints.Choice) string {
		style.Caption = new("{link}")
		plan, err := s.Prints.Plan(s.owner, prints.Request{
			Filter: &links.Filter{}, Format: prints.PDF, Style: style, Sheet: prints.Sheet{Layout: layout},
		})
		require.NoError(t, err)
		return strings.Join(plan.Warnings, " ")
	}
	require.Empty(t, warnings(prints.SmallLabels, prints.Choice{}))
	require.Contains(t, warnings(prints.SmallLabels, prints.Choice{Logo: logo(t), Margin: new(8)}), "too small")
	require.Contains(t, warnings(prints.Poster, prints.Choice{Foreground: new("#cccccc")}), "low contrast")
}

func TestATenantsPrintsWaitOnlyForItsOwn(t *testing.T) {
	s := newStudio(t, 1)
	other := s.Tenant(0)
	s.Link(other, "")
	start := func(owner context.Context) (prints.Print, error) {
		return s.Prints.Start(owner, prints.Request{Filter: &links.Filter{}, Format: prints.SVG})
	}
	var last prints.Print
	var err error
	for range 3 {
		last, err = start(s.owner)
		require.NoError(t, err)
	}
	_, err = start(s.owner)
	require.Equal(t, fault.RateLimited, fault.CodeOf(err))
	theirs, err := start(other)
	require.NoError(t, err)
	for job, waits := range map[prints.Job]bool{{TenantID: s.owner.ID, ID: last.ID}: true, {TenantID: other.ID,
		ID: theirs.ID}: false} {
		again, err := s.Prints.Work(t.Context(), job)
		require.NoError(t, err)
		require.Equal(t, waits, again > 0)
	}
	_, err = s.Prints.Get(s.owner, theirs.ID)
	require.Equal(t, fault.NotFound, fault.CodeOf(err))

	s.Advance(time.Hour)
	last, err = s.Prints.Get(s.owner, last.ID)
	require.NoError(t, err)
	require.NotNil(t, last.Problem, "one whose job was lost must not wait for ever")
	require.NoError(t, s.Prints.Erase(t.Context(), s.owner.ID))
	require.EqualValues(t, 1, s.Count(`SELECT count(*) FROM prints`))
}
