// Package geoiptest writes small GeoIP databases for tests.
package geoiptest

import (
	"bytes"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

// Database describes a database to build.
type Database struct {
	// CountryByCIDR may name private and documentation networks. The most
	// specific network wins.
	CountryByCIDR map[string]string
	// Flat chooses the country_code layout over MaxMind's.
	Flat bool
	// Built defaults to now.
	Built time.Time
}

// Write atomically puts a database in MaxMind's layout at path.
func Write(path string, countryByCIDR map[string]string) error {
	data, err := Database{CountryByCIDR: countryByCIDR}.Bytes()
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Bytes returns the database as an mmdb file.
func (d Database) Bytes() ([]byte, error) {
	options := mmdbwriter.Options{
		DatabaseType:            "GeoLite2-Country",
		Description:             map[string]string{"en": "Test data"},
		IncludeReservedNetworks: true,
	}
	if d.Flat {
		options.DatabaseType = "country ipvAll"
	}
	if !d.Built.IsZero() {
		options.BuildEpoch = d.Built.Unix()
	}
	tree, err := mmdbwriter.New(options)
	if err != nil {
		return nil, err
	}
	for _, cidr := range slices.SortedFunc(maps.Keys(d.CountryByCIDR), widestFirst) {
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return nil, err
		}
		code := mmdbtype.String(d.CountryByCIDR[cidr])
		record := mmdbtype.Map{"country": mmdbtype.Map{"iso_code": code}}
		if d.Flat {
			record = mmdbtype.Map{"country_code": code}
		}
		if err := tree.Insert(network, record); err != nil {
			return nil, err
		}
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	return file.Bytes(), err
}

// widestFirst leaves a malformed CIDR for Bytes to report.
func widestFirst(a, b string) int {
	first, _ := netip.ParsePrefix(a)
	second, _ := netip.ParsePrefix(b)
	return first.Bits() - second.Bits()
}
