package cli

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const formatCSV format = "csv"

// A sheetFormat is the value of -o for a command that can also write CSV.
type sheetFormat struct{ format }

func (f *sheetFormat) Set(value string) error {
	if value == string(formatCSV) {
		f.format = formatCSV
	} else if f.format.Set(value) != nil {
		return errors.New("must be table, json, yaml or csv")
	}
	return nil
}

// writeUsageCSV leaves the total out, so that a column can be summed. The console writes the same.
func writeUsageCSV(w io.Writer, report *berthv1.Usage, groupBy []string) error {
	lines := [][]string{slices.Concat(
		[]string{"start_time", "end_time"}, groupBy, []string{"pod_hours", "cpu_hours", "memory_gib_hours", "gpu_hours", "usd", "unpriced_pod_hours"},
	)}
	number := func(amount float64) string { return strconv.FormatFloat(math.Round(amount*1e9)/1e9, 'f', -1, 64) }
	for _, row := range report.GetRows() {
		line := []string{row.GetStartTime().AsTime().Format(time.RFC3339), row.GetEndTime().AsTime().Format(time.RFC3339)}
		for _, name := range groupOf(row, groupBy) {
			line = append(line, asText(name))
		}
		a, usd := row.GetAmounts(), ""
		if a.Usd != nil {
			usd = number(a.GetUsd())
		}
		lines = append(lines, append(line,
			number(a.GetPodHours()), number(a.GetCpuHours()), number(a.GetMemoryGibHours()), number(a.GetGpuHours()), usd, number(a.GetUnpricedPodHours())))
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// notText matches what a spreadsheet may take for a formula, a number, a truth value or a date.
var notText = regexp.MustCompile(`(?i)^([^a-z]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]?[0-9][-.0-9]*$)`)

// asText puts an apostrophe before such a value. Quotes would not do: they are gone before the cell is read.
func asText(value string) string {
	if notText.MatchString(value) {
		return "'" + value
	}
	return value
}
