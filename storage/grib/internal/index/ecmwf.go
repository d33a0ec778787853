package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/ravelsql/ravel/storage/grib/internal/message"
)

// parseECMWF reads lines of JSON with the keys of MARS:
//
//	{"date": "20240301", "step": "6", "levtype": "pl", "levelist": "500", "param": "t", "number": "3", "_offset": 0, "_length": 609069}
//
// They do not give a statistic or a height. So fields that differ only in their pressure and member share an example.
func parseECMWF(text []byte) (lines []line, err error) {
	end := int64(0)
	for row := range bytes.Lines(bytes.TrimSpace(text)) {
		var keys map[string]any
		if err := json.Unmarshal(row, &keys); err != nil {
			return nil, err
		}
		offset, _ := keys["_offset"].(float64)
		length, _ := keys["_length"].(float64)
		if int64(offset) != end {
			return nil, errors.New("it leaves out some of the file")
		}
		end += int64(length)
		member, memberErr := strconv.Atoi(fmt.Sprint(keys["number"]))
		hPa, levelErr := strconv.ParseFloat(fmt.Sprint(keys["levelist"]), 64)
		onPressure := levelErr == nil && keys["levtype"] == "pl"
		if keys["_offset"], keys["_length"], keys["number"] = nil, nil, memberErr == nil; onPressure {
			delete(keys, "levelist")
		}
		lines = append(lines, line{offset: int64(offset), phrases: []phrase{{fmt.Sprint(keys), func(p, example *message.Product) {
			if *p = *example; memberErr == nil {
				p.Member = member
			}
			if onPressure && p.Code.Edition == 1 {
				p.Level.Value = hPa
			} else if onPressure {
				p.Level.Value = 100 * hPa
			}
		}}}})
	}
	return lines, nil
}
