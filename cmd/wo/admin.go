package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wo/cmd/internal/driver"
	"wo/cmd/wo/internal/admin"
	"wo/vm"
)

func newAdmin() *cobra.Command {
	command := &cobra.Command{
		Use:   "admin [-port N] [-no-open] [-D NAME] DIR [PATH]",
		Short: "Browse and edit a store and its jobs in the browser, even while its program runs",
		Long: "Browse and edit the store in DIR and its jobs in the browser, whether or not its\n" +
			"program is running. Tables with a @check can be edited only if PATH gives the source.",
	}
	defines := compiling(command)
	command.ValidArgsFunction = nil
	port := command.Flags().Uint16("port", 0, "listen on port `N` of 127.0.0.1, and not on any free one")
	noOpen := command.Flags().Bool("no-open", false, "only print the link")
	command.RunE = func(command *cobra.Command, operands []string) error {
		if len(operands) < 1 || len(operands) > 2 {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		var source *admin.Source
		if len(operands) == 2 {
			unit, err := driver.Check(operands[1], *defines, command.ErrOrStderr())
			if err != nil {
				return err
			}
			source = new(admin.Source)
			source.Schema, source.Options = vm.ForEditing(unit.Program)
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
		if err != nil {
			return err
		}
		defer listener.Close()
		pages, err := admin.Open(operands[0], source)
		if err != nil {
			return err
		}
		ctx, stop := untilInterrupt(command.Context())
		defer stop()
		link := fmt.Sprintf("http://%s%s", listener.Addr(), pages.Link())
		fmt.Fprintf(command.OutOrStdout(), "Open this link, which works once. Ctrl-C stops.\n%s\n", link)
		if !*noOpen && hasBrowser() {
			go browser.OpenURL(link) // it may last as long as the browser; if it fails, the link is there
		}
		server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(ctx, func() { server.Close() })
		if err = server.Serve(listener); errors.Is(err, http.ErrServerClosed) {
			err = nil
		}
		return errors.Join(err, pages.Close())
	}
	return command
}

// hasBrowser reports whether a person sits at this machine's screen. Elsewhere a
// text browser might start, and use up the link.
func hasBrowser() bool {
	hasScreen := runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	return hasScreen && os.Getenv("SSH_CONNECTION") == "" && term.IsTerminal(int(os.Stdout.Fd()))
}
