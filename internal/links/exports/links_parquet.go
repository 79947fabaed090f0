package exports

import (
	"time"

	"waypost/internal/links/linkfile"
)

type linkWriter interface {
	Write(row linkfile.Row, shortURL string, importedClicks int64) error
	Close() error
}

// parquetLink has what a warehouse joins clicks with. Routing is in the formats that can be imported.
type parquetLink struct {
	ID             string     `parquet:"id"`
	ExternalID     string     `parquet:"externalId,optional"`
	Metadata       string     `parquet:"metadata,optional"`
	Origin         string     `parquet:"origin,dict"`
	ShortURL       string     `parquet:"shortUrl"`
	Domain         string     `parquet:"domain,dict"`
	Code           string     `parquet:"code"`
	URL            string     `parquet:"url"`
	Title          string     `parquet:"title"`
	Notes          string     `parquet:"notes"`
	Tags           []string   `parquet:"tags,list"`
	CreatedAt      *time.Time `parquet:"createdAt,timestamp(microsecond)"`
	StartsAt       *time.Time `parquet:"startsAt,timestamp(microsecond)"`
	ExpiresAt      *time.Time `parquet:"expiresAt,timestamp(microsecond)"`
	Clicks         int64      `parquet:"clicks"`
	ImportedClicks int64      `parquet:"importedClicks"`
	Deactivated    bool       `parquet:"deactivated"`
	Archived       bool       `parquet:"archived"`
}

type parquetLinks struct{ table Table[parquetLink] }

func (p parquetLinks) Close() error { return p.table.Close() }

func (p parquetLinks) Write(l linkfile.Row, shortURL string, importedClicks int64) error {
	return p.table.Write(&parquetLink{
		l.ID, l.ExternalID, l.Metadata.String(), l.Origin, shortURL, l.Host, l.Code, l.URL, l.Title, l.Notes, l.Tags,
		l.CreatedAt, l.StartsAt, l.ExpiresAt, *l.Clicks, importedClicks, l.Deactivated, l.Archived,
	})
}
