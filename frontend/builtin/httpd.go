package builtin

// forServing lists the members of httpd behind the framework's server, requests
// and responses. Apps may not rely on them.
var forServing = []*Func{
	plain("httpd.serve", takes{Int, Callback, Int}, Void, outward|Concurrent, "rt/std/httpd.Serve"),
	plain("httpd.serve_tls", takes{Int, Callback, Int, Text, Text}, Void, outward|Concurrent, "rt/std/httpd.ServeTLS"),
	plain("httpd.serve_conn", takes{Int, Callback, Int, Int}, Void, outward|Concurrent, "rt/std/httpd.ServeConn"),
	plain("httpd.port", takes{Int}, Int, asks, "rt/std/httpd.Port"),
	plain("httpd.check_keys", takes{Text, Text}, Void, outward, "rt/std/httpd.CheckKeys"),

	// The request that the task is serving.
	plain("httpd.method", nil, Text, asks, "rt/std/httpd.Method"),
	plain("httpd.path", nil, Text, asks, "rt/std/httpd.Path"),
	plain("httpd.target", nil, Text, asks, "rt/std/httpd.Target"),
	plain("httpd.query", nil, TextMap, asks, "rt/std/httpd.Query"),
	plain("httpd.headers", nil, TextMap, asks, "rt/std/httpd.Headers"),
	plain("httpd.socket", nil, Int, asks, "rt/std/httpd.Socket"),
	plain("httpd.read_body", takes{Int, Int}, Bool, Task|Acts|Traps, "rt/std/httpd.ReadBody"),
	plain("httpd.body", nil, Text, asks, "rt/std/httpd.Body"),
	plain("httpd.body_file", nil, Text, asks, "rt/std/httpd.BodyFile"),
	plain("httpd.respond", takes{Int, TextMap, TextList, Text}, Bool, Task|Acts|Traps, "rt/std/httpd.Respond"),
	plain("httpd.send_file", takes{Text, Text}, Void, Task|Acts|Traps, "rt/std/httpd.SendFile"),
	plain("httpd.stream", takes{Text}, Bool, waits, "rt/std/httpd.Stream"),
	plain("httpd.event", takes{Text, Text, Text}, Text, Traps, "rt/std/httpd/message.Event"),
	plain("httpd.only_reads", takes{Int, Text}, Void, Acts|Traps, "rt/std/httpd/serving.OnlyReads"),
	plain("httpd.record", takes{Bool, Callback}, Void, held, "rt/std/httpd.Record"),
	plain("httpd.await_change", nil, Bool, waits, "rt/std/httpd.AwaitChange"),
	plain("httpd.hijack", takes{Int}, Void, outward, "rt/std/httpd.Hijack"),

	// What the metrics and the log know it by.
	plain("httpd.routed", takes{Text}, Void, Task|Acts, "rt/std/httpd/serving.Routed"),
	plain("httpd.log_request", takes{Text, Text, Text}, Void, Task|Acts, "rt/std/log.Request"),
	plain("httpd.tagged", takes{Text}, Text, Task|Observes, "rt.Tagged"),
	plain("httpd.end_trace", takes{Int}, Void, Task|Acts, "rt.EndTrace"),

	generic("httpd.body_input", 1, Task|Observes, Decode),
	generic("httpd.query_input", 1, Task|Observes, Decode),
	generic("httpd.form_input", 1, Task|Observes, Decode),
	plain("httpd.form_document", takes{TextList, TextList}, OptText, 0, "rt/std/json.Form"),
	plain("httpd.stop_clock", takes{Int}, Void, Task|Acts, "rt.StopClock"),

	plain("httpd.every_pair", takes{Text}, TextList, 0, "rt/std/httpd/message.EveryPair"),
	plain("httpd.path_of", takes{Text}, OptText, 0, "rt/std/httpd/message.PathOf"),
	plain("httpd.pairs", takes{Text}, TextMap, 0, "rt/std/httpd/message.Pairs"),
	plain("httpd.values_of", takes{Text, Text}, TextList, 0, "rt/std/httpd/message.ValuesOf"),
	plain("httpd.location", takes{Text}, Text, 0, "rt/std/httpd/message.Location"),
	plain("httpd.can_send", takes{Int, TextMap, TextList}, Bool, 0, "rt/std/httpd/message.CanSend"),
	plain("httpd.accepts", takes{Text, Text}, Bool, 0, "rt/std/httpd/message.Accepts"),
	plain("httpd.is_cross_origin", takes{Text, Text, Text}, Bool, 0, "rt/std/httpd/message.IsCrossOrigin"),
	plain("httpd.without_port", takes{Text}, Text, 0, "rt/std/httpd/message.WithoutPort"),
	plain("httpd.set_cookie", takes{Text, Text, Text, Text, Text, OptInt, Bool, Bool}, Text, Traps, "rt/std/httpd/message.SetCookie"),
	plain("httpd.content_type", takes{Text}, Text, 0, "rt/std/httpd/message.ContentType"),
	plain("httpd.select_content", takes{TextMap, TextMap, Text}, TextMap, 0, "rt/std/httpd/message.SelectContent"),

	// What these write is the request's own, so they need not wait for the disk.
	plain("httpd.describe_file", takes{Text, Text}, TextMap, Acts|Traps, "rt/std/httpd/files.Describe"),
	plain("httpd.file_content", takes{Text, Text}, Text, Acts|Traps, "rt/std/httpd/files.Content"),
	plain("httpd.parts", takes{Text, Text, Text}, TextList, Acts|Traps, "rt/std/httpd/files.Parts"),
	plain("httpd.spool", takes{Text}, Text, Acts|Traps, "rt/std/httpd/files.SpoolText"),
	plain("httpd.discard", takes{Text}, Void, Acts, "rt/std/httpd/files.Discard"),

	plain("httpd.copy_file", takes{Text, Text}, Void, outward, "rt/std/fs.Copy"),

	plain("httpd.count_request", takes{Text, Text, Int, Int, Int}, TextList, Task|Acts, "rt/std/httpd/limit.Count"),
	plain("httpd.cached_flag", takes{Int, Text}, OptText, Task|Observes, "rt/std/httpd/flags.Cached"),
	plain("httpd.keep_flags", takes{Int, TextMap}, Void, Task|Acts, "rt/std/httpd/flags.Keep"),
	plain("httpd.network_of", takes{Text}, Text, 0, "rt/std/httpd/limit.Network"),

	plain("httpd.ws_accept", takes{Int, TextList, Int}, Text, outward, "rt/std/httpd/websocket.Accept"),
	plain("httpd.ws_read", takes{Int, Int}, TextList, Task|Acts|Waits, "rt/std/httpd/websocket.Read"),
	plain("httpd.ws_write", takes{Int, Text, Bool}, Bool, waits, "rt/std/httpd/websocket.Write"),
	plain("httpd.ws_close", takes{Int, Int, Text}, Void, waits, "rt/std/httpd/websocket.Close"),
}
