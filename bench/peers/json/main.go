// Command json is programs/json on encoding/json.
package main

import (
	"encoding/json"
	"fmt"

	"wo/bench/peers/stopwatch"
)

type line struct {
	SKU   string  `json:"sku"`
	Qty   int     `json:"qty"`
	Price float64 `json:"price"`
}

type invoice struct {
	ID       int      `json:"id"`
	Customer string   `json:"customer"`
	Paid     bool     `json:"paid"`
	Note     *string  `json:"note"`
	Tags     []string `json:"tags"`
	Lines    []line   `json:"lines"`
}

func main() {
	n := stopwatch.Size()
	v := &invoice{Customer: `Ada "the first" Byron`, Paid: true, Tags: []string{"gift", "express"}}
	for i := range 10 {
		v.Lines = append(v.Lines, line{fmt.Sprint("SKU-", i*977), i + 1, float64(i) + 0.25})
	}
	stopwatch.Time("json-encode", n, func() (bytes int) {
		for v.ID = range n {
			bytes += len(stopwatch.Must(json.Marshal(v)))
		}
		return bytes
	})
	text := stopwatch.Must(json.Marshal(v))
	stopwatch.Time("json-decode", n, func() (total int) {
		for i := range n {
			var decoded invoice
			stopwatch.Check(json.Unmarshal(text, &decoded))
			total += decoded.Lines[i%10].Qty
		}
		return total
	})
}
