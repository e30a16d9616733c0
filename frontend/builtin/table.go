package builtin

import (
	"math"
	"slices"
	"strings"
)

// outward is the usual traits of a builtin that deals with the world: it may
// wait, for the disk at least, and it may be refused.
const outward = held | Flushes

// held is the traits of a line or a message, which a step keeps until the disk has caught up.
const held = Task | Acts | Traps

// waits is the traits of an outward builtin that waits for someone else.
const waits = outward | Waits

// asks is the traits of a question about what the task is doing, which may have no answer.
const asks = Task | Observes | Traps

var table = slices.Concat(spoken, library, forServing, forJobs, forAccounts, escapers())

// spoken has the rows that programs can name.
var spoken = []*Func{
	// Output, clock and failing.
	plain("print", takes{Text}, Void, held, "rt.Print"),
	plain("print_err", takes{Text}, Void, held, "rt.PrintErr"),
	plain("print_int", takes{Int}, Void, held, "rt.PrintInt"),
	plain("now", nil, Int, Observes, "rt.Now"),
	plain("assert", takes{Bool, Text}, Void, Traps, "rt.Assert"),
	generic("assert_eq", 2, Traps, AssertEqual),
	generic("fail", 1, Traps, Fail),
	generic("rethrow", 1, Traps, Rethrow),

	// Values of several types.
	generic("min", 2, 0, Min),
	generic("max", 2, 0, Max),
	generic("clone", 1, 0, Clone),

	// Text.
	plain("byte_at", takes{Text, Int}, Int, Traps, "rt.ByteAt"),
	plain("char_of", takes{Int}, Text, 0, "rt.CharOf"),
	plain("substr", takes{Text, Int, Int}, Text, 0, "rt.Substr"),
	plain("starts_with", takes{Text, Text}, Bool, 0, "rt.StartsWith"),
	plain("ends_with", takes{Text, Text}, Bool, 0, "rt.EndsWith"),
	plain("index_of", takes{Text, Text}, Int, 0, "rt.IndexOf"),
	plain("last_index_of", takes{Text, Text}, Int, 0, "rt.LastIndexOf"),
	plain("trim", takes{Text}, Text, 0, "rt.Trim"),
	plain("to_lower", takes{Text}, Text, 0, "rt.ToLower"),
	plain("to_upper", takes{Text}, Text, 0, "rt.ToUpper"),
	plain("esc", takes{Text}, Text, 0, "rt/std/html.Text"),
	generic("unsafe_html", 1, 0, Trust),
	plain("contains", takes{Text, Text}, Bool, 0, "rt.Contains"),
	plain("replace", takes{Text, Text, Text}, Text, 0, "rt.Replace"),
	plain("split", takes{Text, Text}, TextList, Traps, "rt.Split"),
	plain("split_ws", takes{Text}, TextList, 0, "rt.SplitWS"),
	plain("words", takes{Text}, Int, 0, "rt.Words"),
	plain("join", takes{TextList, Text}, Text, 0, "rt.Join"),
	plain("int_to_text", takes{Int}, Text, 0, "rt.IntToText"),
	plain("parse_int", takes{Text}, OptInt, 0, "rt.ParseInt"),

	// Containers.
	generic("len", 1, 0, Len),
	generic("count", 1, 0, Len),
	generic("range", 2, Traps, Range),
	generic("multi_new", 0, 0, NewList),
	generic("map_new", 0, 0, NewMap),
	generic("push", 2, Mutates, Push),
	generic("get", 2, Traps, Get),
	generic("first", 1, 0, First),
	generic("latest", 1, Traps, Latest),
	generic("pop", 1, Mutates|Traps, Pop),
	generic("shift", 1, Mutates|Traps, Shift),
	generic("slice", 3, 0, Slice),
	generic("sort", 1, Mutates, Sort),
	generic("reverse", 1, Mutates, Reverse),
	generic("set", 3, Mutates, Set),
	generic("has", 2, 0, Has),
	generic("remove", 2, Mutates, Remove),
	generic("keys", 1, 0, Keys),
	generic("values", 1, 0, Values),
	generic("key_at", 2, Traps, KeyAt),
	generic("val_at", 2, Traps, ValAt),

	// Float.
	plain("float", takes{Int}, Float, 0, "rt.Float"),
	plain("trunc", takes{Float}, Int, Traps, "rt.Trunc"),
	plain("float_cmp", takes{Float, Float}, Int, 0, "rt.FloatCmp"),
	plain("float_to_text", takes{Float}, Text, 0, "rt.FloatToText"),
	plain("float_fixed", takes{Float, Int}, Text, 0, "rt.FloatFixed"),
	plain("parse_float", takes{Text}, OptFloat, 0, "rt.ParseFloat"),

	// Bytes.
	plain("bytes_of_text", takes{Text}, Bytes, 0, "rt.BytesOfText"),
	plain("text_of_bytes", takes{Bytes}, Text, 0, "rt.TextOfBytes"),
	plain("bytes_len", takes{Bytes}, Int, 0, "rt.BytesLen"),
	plain("bytes_at", takes{Bytes, Int}, Int, Traps, "rt.BytesAt"),
	plain("bytes_slice", takes{Bytes, Int, Int}, Bytes, 0, "rt.Substr"),
	plain("bytes_eq", takes{Bytes, Bytes}, Bool, 0, "rt.BytesEq"),
	plain("bytes_concat", takes{Bytes, Bytes}, Bytes, 0, "rt.BytesConcat"),
	plain("hex_encode", takes{Bytes}, Text, 0, "rt.HexEncode"),
	plain("base64_encode", takes{Bytes}, Text, 0, "rt.Base64Encode"),
	plain("base64_decode", takes{Text}, OptBytes, 0, "rt.Base64Decode"),

	generic("embed", 1, 0, Embed),

	// Digests and ciphers.
	plain("sha1", takes{Bytes}, Bytes, 0, "rt/std/crypto.SHA1"),
	plain("sha256", takes{Bytes}, Bytes, 0, "rt/std/crypto.SHA256"),
	plain("hmac_sha256", takes{Bytes, Bytes}, Bytes, 0, "rt/std/crypto.HMACSHA256"),
	plain("random_bytes", takes{Int}, Bytes, Observes|Traps, "rt/std/crypto.RandomBytes"),
	plain("aes_gcm_seal", takes{Bytes, Bytes, Bytes, Bytes}, Bytes, Traps, "rt/std/cipher.AESGCMSeal"),
	plain("aes_gcm_open", takes{Bytes, Bytes, Bytes, Bytes}, OptBytes, Traps, "rt/std/cipher.AESGCMOpen"),
	plain("chacha20poly1305_seal", takes{Bytes, Bytes, Bytes, Bytes}, Bytes, Traps, "rt/std/cipher.ChaChaSeal"),
	plain("chacha20poly1305_open", takes{Bytes, Bytes, Bytes, Bytes}, OptBytes, Traps, "rt/std/cipher.ChaChaOpen"),

	// Actors and tables.
	generic("send", 2, held, Send),
	generic("call", 2, waits, Call),
	generic("monitor", 3, held, Monitor),
	generic("find", 2, Task|Observes, Find),
	generic("matches", 2, Task|Observes|Traps, Matches),
	generic("relevance", 2, Task|Observes|Traps, Relevance),
	generic("table_version", 1, Task|Observes, TableVersion),
	generic("table_wait", 3, waits, TableWait),
	plain("commit", nil, Void, outward, "rt.Commit"),

	plain("env.get", takes{Text}, OptText, Observes, "rt/std/env.Get"),
	plain("env.stopping", nil, Bool, Task|Acts, "rt/std/env.Stopping"),

	plain("fs.exists", takes{Text}, Bool, Acts, "rt/std/fs.Exists"),
	plain("fs.stat", takes{Text}, OptStat, Acts, "rt/std/fs.Stat"),
	plain("fs.list", takes{Text}, TextList, Acts|Traps, "rt/std/fs.List"),
	named("fs.read_all", params{{Name: "path", Type: Text}, optionalInt("max", math.MaxInt64)}, Text, Acts|Traps, "rt/std/fs.ReadAll"),
	plain("fs.read_at", takes{Text, Int, Int}, Text, Acts|Traps, "rt/std/fs.ReadAt"),
	plain("fs.append", takes{Text, Text}, Void, outward, "rt/std/fs.Append"),
	plain("fs.write", takes{Text, Text}, Void, outward, "rt/std/fs.Write"),
	plain("fs.mkdir", takes{Text}, Void, outward, "rt/std/fs.Mkdir"),
	plain("fs.remove", takes{Text}, Void, outward, "rt/std/fs.Remove"),

	// These exist for the framework. Apps may not rely on them.
	plain("httpd.has_closed", takes{Int}, Bool, Task|Observes, "rt/std/httpd/serving.HasClosed"),
	generic("httpd.traits", 1, 0, Traits),
	plain("httpd.steps", takes{Int, Int, Text, Text, Callback}, Int, held, "rt/std/httpd/serving.Steps"),
	plain("httpd.undo", nil, Void, held, "rt/std/httpd/serving.Undo"),
	plain("httpd.in_turn", takes{Callback}, Void, held, "rt/std/httpd/serving.InTurn"),
	plain("httpd.halt", takes{Text}, Void, held, "rt/std/httpd/serving.Halt"),
	plain("httpd.halted", nil, Text, Task|Acts, "rt/std/httpd/serving.Halted"),

	generic("json.encode", 1, Traps, Encode),
	generic("json.encode_with_secrets", 1, Traps, Encode),
	generic("json.decode", 1, 0, Decode),
	generic("json.validate", 1, 0, Decode),
	plain("json.get", takes{OptJSON, Text}, OptJSON, 0, "rt/std/json.Get"),
	plain("json.has", takes{OptJSON, Text}, Bool, 0, "rt/std/json.Has"),
	plain("json.items", takes{OptJSON}, JSONList, 0, "rt/std/json.Items"),
	plain("json.fields", takes{OptJSON}, JSONMap, 0, "rt/std/json.Fields"),
	plain("json.is_null", takes{OptJSON}, Bool, 0, "rt/std/json.IsNull"),
	plain("json.text", takes{OptJSON}, OptText, 0, "rt/std/json.AsText"),
	plain("json.int", takes{OptJSON}, OptInt, 0, "rt/std/json.AsInt"),
	plain("json.float", takes{OptJSON}, OptFloat, 0, "rt/std/json.AsFloat"),
	plain("json.bool", takes{OptJSON}, OptBool, 0, "rt/std/json.AsBool"),

	plain("math.sqrt", takes{Float}, Float, 0, "rt.Sqrt"),
	plain("math.floor", takes{Float}, Float, 0, "rt.Floor"),
	plain("math.ceil", takes{Float}, Float, 0, "rt.Ceil"),
	plain("math.round", takes{Float}, Float, 0, "rt.Round"),
	plain("math.abs", takes{Float}, Float, 0, "rt.Abs"),
	plain("math.exp", takes{Float}, Float, 0, "rt.Exp"),
	plain("math.log", takes{Float}, Float, 0, "rt.Log"),
	plain("math.sin", takes{Float}, Float, 0, "rt.Sin"),
	plain("math.cos", takes{Float}, Float, 0, "rt.Cos"),
	plain("math.pow", takes{Float, Float}, Float, 0, "rt.Pow"),

	plain("net.listen", takes{Text, Int}, Int, outward, "rt/std/net.Listen"),
	plain("net.listen_unix", takes{Text}, Int, outward, "rt/std/net.ListenUnix"),
	plain("net.accept", takes{Int}, Int, waits, "rt/std/net.Accept"),
	plain("net.accept_dl", takes{Int, Int}, OptInt, waits, "rt/std/net.AcceptWithin"),
	plain("net.connect", takes{Text, Int}, Int, waits, "rt/std/net.Connect"),
	plain("net.connect_unix", takes{Text}, Int, waits, "rt/std/net.ConnectUnix"),
	plain("net.read", takes{Int, Int}, Text, waits, "rt/std/net.Read"),
	plain("net.read_dl", takes{Int, Int, Int}, OptText, waits, "rt/std/net.ReadWithin"),
	plain("net.write", takes{Int, Text}, Void, waits, "rt/std/net.Write"),
	plain("net.write_dl", takes{Int, Text, Int}, Bool, waits, "rt/std/net.WriteWithin"),
	plain("net.peer", takes{Int}, Text, Task|Observes, "rt/std/net.Peer"),
	plain("net.close", takes{Int}, Void, Task|Acts, "rt/std/net.Close"),
	plain("net.send_fd", takes{Int, Int}, Bool, waits, "rt/std/net.SendHandle"),
	plain("net.recv_fd", takes{Int}, OptInt, waits, "rt/std/net.ReceiveHandle"),
	plain("net.connect_tls", takes{Text, Int}, Int, waits, "rt/std/tls.Connect"),
	plain("net.accept_tls", takes{Int, Text, Text}, Int, waits, "rt/std/tls.Accept"),
	plain("net.read_tls", takes{Int, Int}, Text, waits, "rt/std/tls.Read"),
	plain("net.write_tls", takes{Int, Text}, Void, waits, "rt/std/tls.Write"),

	plain("proc.run", takes{Text, TextList}, OptProc, waits, "rt/std/proc.Run"),
	plain("proc.run_dl", takes{Text, TextList, Int, Int, Int}, OptProc, waits, "rt/std/proc.RunWithin"),
	plain("proc.spawn", takes{Text, TextList}, OptChild, outward, "rt/std/proc.Spawn"),
	plain("proc.spawn_pty", takes{Text, TextList, Int, Int}, OptChild, outward, "rt/std/proc.SpawnPTY"),
	plain("proc.wait_dl", takes{Int, Int}, OptInt, waits, "rt/std/proc.WaitWithin"),
	plain("proc.signal", takes{Int, Int}, Void, outward, "rt/std/proc.Signal"),
	plain("proc.resize", takes{Int, Int, Int}, Void, outward, "rt/std/proc.Resize"),

	plain("signal.on", takes{Int, SignalActor}, Void, outward, "rt/std/signal.On"),

	plain("term.raw", takes{Int}, Void, outward, "rt/std/term.Raw"),
	plain("term.restore", takes{Int}, Void, outward, "rt/std/term.Restore"),
	plain("term.size", takes{Int}, OptTermSize, Task|Observes, "rt/std/term.Size"),
	plain("term.width", takes{Int}, Int, 0, "rt/std/term.Width"),

	plain("time.now", nil, Int, Observes, "rt.Now"),
	plain("time.ticks", nil, Int, Observes, "rt/std/time.Ticks"),
	plain("time.sleep", takes{Int}, Void, held|Waits, "rt/std/time.Sleep"),
	plain("time.local", takes{Int}, TimeParts, 0, "rt/std/time.Local"),
	plain("time.iso", takes{Int}, Text, 0, "rt/std/time.ISO"),
	generic("time.after", 3, held, After),
}

type takes = []Type

func plain(name string, params takes, result Type, traits Trait, goFunc string) *Func {
	f := &Func{Name: name, Params: params, Result: result, Traits: traits, Go: goFunc}
	if module, member, ok := strings.Cut(name, "."); ok {
		f.Module, f.Name = module, member
	}
	return f
}

func generic(name string, arity int, traits Trait, op Op) *Func {
	f := plain(name, slices.Repeat(takes{Varies}, arity), Varies, traits, "")
	f.Op = op
	return f
}
