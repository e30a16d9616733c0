package builtin

import "slices"

var (
	inZone     = optionalText("zone", "UTC")
	inLanguage = optionalText("language", "")
	ofText     = Param{Name: "text", Type: Text}
	ofInstant  = Param{Name: "ms", Type: Int}
	ofURL      = Param{Name: "url", Type: Text}
	byPattern  = Param{Name: "pattern", Type: Text}

	fetchOptions = params{optionalMap("headers"), optionalInt("timeout_ms", 30_000), optionalInt("max_bytes", 16<<20), optionalInt("redirects", 10)}
	csvOptions   = params{optionalText("separator", ""), optionalText("encoding", "utf-8")}
	moneyOptions = params{optionalInt("decimals", 2), optionalText("point", ".")}
	logParams    = params{{Name: "message", Type: Text}, optionalMap("fields")}
)

// library has the members of the modules that apps are made with, each a thin layer on one of Go's libraries.
var library = []*Func{
	named("csv.rows", slices.Concat(params{ofText}, csvOptions), TextLists, Traps, "rt/std/csv.Rows"),
	named("csv.records", slices.Concat(params{ofText, {Name: "columns", Type: TextList}}, csvOptions), CsvRecords, Traps, "rt/std/csv.Records"),
	named("csv.format", params{{Name: "rows", Type: TextLists}, optionalText("separator", ","), optionalBool("bom", true)}, Text, Traps, "rt/std/csv.Format"),

	named("fetch.get", slices.Concat(params{ofURL}, fetchOptions), FetchResponse, waits, "rt/std/fetch.Get"),
	named("fetch.post", slices.Concat(params{ofURL, {Name: "content_type", Type: Text}, {Name: "body", Type: Text}}, fetchOptions), FetchResponse, waits, "rt/std/fetch.Post"),
	named("fetch.request", slices.Concat(params{{Name: "method", Type: Text}, ofURL, optionalText("body", "")}, fetchOptions), FetchResponse, waits, "rt/std/fetch.Request"),

	named("log.debug", logParams, Void, held, "rt/std/log.Debug"),
	named("log.info", logParams, Void, held, "rt/std/log.Info"),
	named("log.warn", logParams, Void, held, "rt/std/log.Warn"),
	named("log.error", logParams, Void, held, "rt/std/log.Error"),
	plain("log.one_line", takes{Text}, Text, 0, "rt.OneLine"),

	named("money.parse", slices.Concat(params{ofText}, moneyOptions), OptInt, Traps, "rt/std/money.Parse"),
	named("money.format", slices.Concat(params{{Name: "units", Type: Int}}, moneyOptions, params{optionalText("group", "")}), Text, Traps, "rt/std/money.Format"),

	named("regex.matches", params{byPattern, ofText}, Bool, Traps, "rt/std/regex.Matches"),
	named("regex.find", params{byPattern, ofText}, OptTextList, Traps, "rt/std/regex.Find"),
	named("regex.find_all", params{byPattern, ofText}, TextLists, Traps, "rt/std/regex.FindAll"),
	named("regex.split", params{byPattern, ofText}, TextList, Traps, "rt/std/regex.Split"),
	named("regex.replace", params{byPattern, ofText, {Name: "replacement", Type: Text}}, Text, Traps, "rt/std/regex.Replace"),
	plain("regex.quote", takes{Text}, Text, 0, "rt/std/regex.Quote"),

	plain("text.chars", takes{Text}, TextList, 0, "rt/std/text.Chars"),
	plain("text.length", takes{Text}, Int, 0, "rt/std/text.Length"),
	named("text.truncate", params{ofText, {Name: "max", Type: Int}, optionalText("ending", "…")}, Text, 0, "rt/std/text.Truncate"),
	plain("text.is_utf8", takes{Text}, Bool, 0, "rt/std/text.IsUTF8"),
	plain("text.normalize", takes{Text}, Text, 0, "rt/std/text.Normalize"),
	plain("text.fold", takes{Text}, Text, 0, "rt/std/text.Fold"),
	plain("text.slug", takes{Text}, Text, 0, "rt/std/text.Slug"),
	named("text.compare", params{{Name: "a", Type: Text}, {Name: "b", Type: Text}, inLanguage}, Int, Traps, "rt/std/collate.Compare"),
	named("text.sort_key", params{ofText, inLanguage}, Text, Traps, "rt/std/collate.SortKey"),

	plain("time.iso_ms", takes{Int}, Text, 0, "rt/std/time.ISOMillis"),
	plain("time.parse_iso", takes{Text}, OptInt, 0, "rt/std/time.ParseISO"),
	named("time.format", params{ofInstant, byPattern, inZone}, Text, Traps, "rt/std/calendar.Format"),
	named("time.parse", params{ofText, byPattern, inZone}, OptInt, Traps, "rt/std/calendar.Parse"),
	named("time.parts", params{ofInstant, inZone}, TimeParts, Traps, "rt/std/calendar.Parts"),
	named("time.date", params{
		{Name: "year", Type: Int}, {Name: "month", Type: Int}, {Name: "day", Type: Int},
		optionalInt("hour", 0), optionalInt("minute", 0), optionalInt("second", 0), inZone,
	}, Int, Traps, "rt/std/calendar.Date"),
	named("time.add", params{ofInstant, optionalInt("years", 0), optionalInt("months", 0), optionalInt("days", 0), inZone}, Int, Traps, "rt/std/calendar.Add"),
	named("time.start_of", params{ofInstant, {Name: "unit", Type: Text}, inZone}, Int, Traps, "rt/std/calendar.StartOf"),
	named("time.days_between", params{{Name: "start", Type: Int}, {Name: "end", Type: Int}, inZone}, Int, Traps, "rt/std/calendar.DaysBetween"),
	plain("time.is_zone", takes{Text}, Bool, 0, "rt/std/calendar.IsZone"),

	plain("url.parse", takes{Text}, OptURLParts, 0, "rt/std/url.Parse"),
	plain("url.resolve", takes{Text, Text}, OptText, 0, "rt/std/url.Resolve"),
	plain("url.encode", takes{Text}, Text, 0, "rt/std/url.Encode"),
	plain("url.decode", takes{Text}, OptText, 0, "rt/std/url.Decode"),
	plain("url.encode_query", takes{TextMap}, Text, 0, "rt/std/url.EncodeQuery"),
	plain("url.decode_query", takes{Text}, TextMap, 0, "rt/std/url.DecodeQuery"),
	plain("url.query_values", takes{Text, Text}, TextList, 0, "rt/std/url.QueryValues"),

	plain("uuid.v4", nil, Text, Observes, "rt/std/uuid.V4"),
	plain("uuid.v7", nil, Text, Observes, "rt/std/uuid.V7"),
	plain("uuid.parse", takes{Text}, OptText, 0, "rt/std/uuid.Parse"),
}
