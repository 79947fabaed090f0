package geoupdate

import (
	"errors"
	"time"

	"github.com/oschwald/geoip2-golang/v2"
	"github.com/oschwald/maxminddb-golang/v2"
)

// verify checks that data is a sound database of countries, and says when it
// was built.
func verify(data []byte) (built time.Time, err error) {
	structure, err := maxminddb.OpenBytes(data)
	if err != nil {
		return built, err
	}
	if err := structure.Verify(); err != nil {
		return built, err
	}
	countries, err := geoip2.OpenBytes(data)
	if err != nil {
		return built, err
	}
	for network := range structure.Networks() {
		record, err := countries.Country(network.Prefix().Addr())
		if err != nil {
			return built, err
		}
		if record.Country.ISOCode != "" {
			return structure.Metadata.BuildTime().UTC(), nil
		}
	}
	return built, errors.New("it places no address in a country")
}
