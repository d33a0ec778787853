package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// tableFormat is the one format that is for people, and so not in package rowfile.
const tableFormat rowfile.Format = "table"

const formatNames = "table, csv, json, jsonl, markdown, arrow, feather or parquet"

func parseFormat(name string) (rowfile.Format, error) {
	if strings.EqualFold(name, string(tableFormat)) {
		return tableFormat, nil
	}
	if format, ok := rowfile.Named(name); ok {
		return format, nil
	}
	return "", fmt.Errorf("there is no format %q; use %s", name, formatNames)
}

// parseParam reads a number, true, false or null as SQL would. Anything else is text, as is whatever is in single quotes.
func parseParam(text string) any {
	if len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		return strings.ReplaceAll(text[1:len(text)-1], "''", "'")
	}
	switch word := strings.ToLower(text); word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	}
	if integer, err := strconv.ParseInt(text, 10, 64); err == nil {
		return integer
	}
	if integer, err := strconv.ParseUint(text, 10, 64); err == nil {
		return integer
	}
	if float, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.0123456789eE") == "" {
		return float
	}
	return text
}
