package price

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// mostUnpacked is many times the price list of the largest region.
const mostUnpacked = 32 << 20

type packed struct {
	Offerings []Offering   `json:"offerings"`
	Rates     []packedRate `json:"rates"`
}

type packedRate struct {
	Name       string  `json:"name"`
	Market     Market  `json:"market"`
	USDPerHour float64 `json:"usd_per_hour"`
}

// Packed returns the prices as gzipped JSON, which is the same for the same prices. It must not be changed.
func (c *Catalog) Packed() []byte { return c.packed() }

func (c *Catalog) pack() []byte {
	p := packed{Offerings: c.offerings}
	for rate, usd := range c.rates {
		p.Rates = append(p.Rates, packedRate{rate.Name, rate.Market, usd})
	}
	slices.SortFunc(p.Rates, func(a, b packedRate) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Market, b.Market)) })
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	// Neither can fail on finite numbers and a buffer.
	_ = json.NewEncoder(zipper).Encode(p)
	_ = zipper.Close()
	return out.Bytes()
}

// Unpack undoes [Catalog.Packed].
func Unpack(source string, data []byte) (*Catalog, error) {
	var p packed
	unzipper, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(unzipper, mostUnpacked)).Decode(&p)
	}
	if err != nil {
		return nil, fmt.Errorf("unpack %s: %w", source, err)
	}
	rates := map[Rate]float64{}
	for _, r := range p.Rates {
		rates[Rate{r.Name, r.Market}] = r.USDPerHour
	}
	return NewCatalog(source, time.Time{}, p.Offerings, rates), nil
}
