package main

import (
	"fmt"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

// Run prints what has the shell ask this program itself for each completion.
func (c completionCommand) Run() error {
	_, err := fmt.Println(map[string]string{
		"bash": "complete -o default -C waypost waypost",
		"zsh":  "autoload -U +X bashcompinit && bashcompinit && complete -o default -C waypost waypost",
		"fish": `complete -c waypost -a '(env COMP_LINE=(commandline -cp) waypost)'`,
	}[c.Shell])
	return err
}
