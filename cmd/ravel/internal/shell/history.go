package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/peterh/liner"
)

// history keeps what was entered, for this shell and for later ones. It is a
// convenience, so a file that cannot be read or written is passed over.
type history struct {
	editor *liner.State
	path   string
	// secret matches a URL with a password or a query string, which may be a signature.
	secret *regexp.Regexp
}

func openHistory(editor *liner.State) history {
	h := history{editor: editor, path: historyPath(), secret: regexp.MustCompile(`://[^'"\s]*[@?]`)}
	saved, _ := os.ReadFile(h.path)
	lines := strings.FieldsFunc(string(saved), func(r rune) bool { return r == '\n' })
	recent := lines[max(0, len(lines)-liner.HistoryLimit):]
	for _, line := range recent {
		editor.AppendHistory(line)
	}
	if len(lines) > 2*liner.HistoryLimit {
		_ = os.WriteFile(h.path, []byte(strings.Join(recent, "\n")+"\n"), 0o600)
	}
	return h
}

func historyPath() string {
	if path, set := os.LookupEnv("RAVEL_HISTORY"); set {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".ravel_history")
}

// add saves each entry at once, so that several shells can share the file.
func (h history) add(entry string) {
	if strings.Contains(entry, "\n") {
		return // inside a string; the editor holds one line
	}
	if h.editor.AppendHistory(entry); h.secret.MatchString(entry) {
		return
	}
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(entry + "\n")
		_ = file.Close()
	}
}
