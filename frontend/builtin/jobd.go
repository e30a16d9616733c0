package builtin

// forJobs lists the members of jobd, which is to the framework's queue what httpd
// is to its server. Apps may not rely on them.
var forJobs = []*Func{
	// One attempt at a job.
	plain("jobd.run", takes{Int, Int, Text, Int, Int, Callback}, Void, held|Polled, "rt/std/jobd.Run"),
	generic("jobd.traits", 1, 0, Traits),
	plain("jobd.undo", nil, Void, Task|Acts, "rt/std/jobd.Undo"),
	plain("jobd.forfeit", nil, Void, Task|Acts, "rt/std/jobd.Forfeit"),
	plain("jobd.id", nil, Int, asks, "rt/std/jobd.ID"),
	plain("jobd.attempt", nil, Int, asks, "rt/std/jobd.Attempt"),
	plain("jobd.leave", takes{Text}, Void, held, "rt/std/jobd.Leave"),
	plain("jobd.parting", nil, Text, Task|Acts, "rt/std/jobd.Parting"),

	// What the tasks of one process share.
	plain("jobd.incarnation", nil, Int, Task|Observes, "rt/std/jobd.Incarnation"),
	plain("jobd.is_shared", nil, Bool, Task|Observes, "rt/std/jobd.IsShared"),
	plain("jobd.watch_for_stop", nil, Void, Task|Acts, "rt/std/jobd.WatchForStop"),
	plain("jobd.is_stopping", nil, Bool, Task|Observes, "rt/std/jobd.IsStopping"),
	plain("jobd.spare", takes{Bool}, Void, Task|Acts, "rt/std/jobd.Spare"),
	plain("jobd.use_reserve", takes{Bool}, Void, Task|Acts, "rt/std/jobd.UseReserve"),
	plain("jobd.connection", nil, Int, Task|Observes, "rt/std/jobd.Connection"),
	plain("jobd.round", nil, Int, Task|Observes, "rt/std/jobd.Round"),
	plain("jobd.next_round", nil, Void, Task|Acts, "rt/std/jobd.NextRound"),
	plain("jobd.random", takes{Int}, Int, Observes, "rt/std/jobd.Random"),
	plain("jobd.watch", takes{Text}, Void, Task|Acts|Waits, "rt/std/jobd.Watch"),
	plain("jobd.unwatch", takes{Text}, Void, Task|Acts, "rt/std/jobd.Unwatch"),
	plain("jobd.enlist", takes{Text, Text}, Bool, Task|Acts, "rt/std/jobd.Enlist"),
	plain("jobd.enlisted", takes{Text}, TextList, Task|Observes, "rt/std/jobd.Enlisted"),

	plain("jobd.next_due", takes{Text, Text, Int}, Int, Traps, "rt/std/jobd/cron.Next"),

	// Classes, and their objects as payloads.
	generic("jobd.each_class", 1, 0, EachClass),
	generic("jobd.name_of", 2, 0, AboutClass),
	generic("jobd.former_name_of", 1, 0, AboutClass),
	generic("jobd.has_secrets", 1, 0, AboutClass),
	generic("jobd.has_method", 2, 0, AboutClass),
	generic("jobd.encode", 1, Task|Traps, Encode),
	generic("jobd.decode", 1, Task|Observes, Decode),
	generic("jobd.decode_whole", 1, Task|Observes, Decode),
}

// The members of jobd that must be told from another with the same [Op].
//
// A payload is JSON that loses nothing: it has secrets and markup, and rows as ids.
// Both decoders are json.validate, and the second takes only rows that exist.
var (
	EncodePayload      = Lookup("jobd", "encode")
	DecodePayload      = Lookup("jobd", "decode")
	DecodeWholePayload = Lookup("jobd", "decode_whole")

	RunnerTraits = Lookup("jobd", "traits")

	NameOfClass       = Lookup("jobd", "name_of")
	FormerNameOfClass = Lookup("jobd", "former_name_of")
	ClassHasSecrets   = Lookup("jobd", "has_secrets")
)

// DecodesPayload reports whether f is one of those decoders.
func (f *Func) DecodesPayload() bool { return f == DecodePayload || f == DecodeWholePayload }
