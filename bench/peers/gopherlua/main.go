// Command gopherlua runs a Lua script, with arguments, on gopher-lua.
package main

import (
	"os"

	lua "github.com/yuin/gopher-lua"

	"wo/bench/peers/stopwatch"
)

func main() {
	state := lua.NewState()
	args := state.NewTable()
	for _, arg := range os.Args[2:] {
		args.Append(lua.LString(arg))
	}
	state.SetGlobal("arg", args)
	stopwatch.Check(state.DoFile(os.Args[1]))
}
