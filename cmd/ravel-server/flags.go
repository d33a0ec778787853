package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// config is what the command line asks for.
type config struct {
	flags *pflag.FlagSet

	address     *net.TCPAddr
	token       string
	certificate *tls.Certificate
	tables      []table
	engine      ravel.Options
	session     ravel.SessionOptions

	maxRunning, maxWaiting, maxSessions                   int
	queryMemory                                           int64
	queryTimeout, stallTimeout, idleTimeout, drainTimeout time.Duration
	// pingTimeout is the silence after which a connection is pinged, and also the time that it has to answer.
	pingTimeout time.Duration

	logJSON, help, version bool
}

// table is a source to register.
type table struct {
	name, source string
	options      []ravel.SourceOption
}

func parseFlags(args []string, token string) (*config, error) {
	f := pflag.NewFlagSet("ravel-server", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	c := &config{flags: f, token: strings.TrimSpace(token), pingTimeout: 30 * time.Second}
	c.session = ravel.SessionOptions{NoPaths: true, TableBytes: 64 << 20}

	tables := f.StringArrayP("table", "t", nil, "serve a dataset or a table as `NAME=SOURCE`; may be repeated")
	options := f.StringArray("option", nil, "open sources with `NAME=VALUE`, or one source with TABLE.NAME=VALUE; may be repeated")
	listen := f.String("listen", "127.0.0.1:32010", "listen on `HOST:PORT`")
	certFile := f.String("tls-cert", "", "serve TLS with the certificates in this PEM `FILE`")
	keyFile := f.String("tls-key", "", "the private key of --tls-cert, as a PEM `FILE`")
	insecure := f.Bool("insecure", false, "listen beyond loopback even without a token or TLS")
	f.BoolVar(&c.session.ReadOnly, "read-only", false, "let clients make no views, tables, macros or variables")
	f.IntVar(&c.maxRunning, "max-running", 16, "run `N` queries at once")
	f.IntVar(&c.maxWaiting, "max-waiting", 256, "let `N` more queries wait, and refuse the rest")
	f.IntVar(&c.maxSessions, "max-sessions", 256, "serve `N` connections at once")
	f.Var(size{&c.session.TableBytes}, "session-tables", "let each session keep `SIZE` of tables and views")
	f.DurationVar(&c.queryTimeout, "query-timeout", 5*time.Minute, "stop a query after `TIME`, its wait included")
	f.DurationVar(&c.stallTimeout, "stall-timeout", time.Minute, "stop a query whose client has read nothing for `TIME`")
	f.DurationVar(&c.idleTimeout, "idle-timeout", time.Hour, "close a connection that has made no call for `TIME`")
	f.DurationVar(&c.drainTimeout, "drain-timeout", 25*time.Second, "on SIGTERM, give running queries `TIME` to end")
	f.Var(size{&c.queryMemory}, "query-memory", "let one query hold at most `SIZE` (default: its share of --memory-limit)")
	f.Var(size{&c.engine.MemoryLimit}, "memory-limit", "hold at most `SIZE`, such as 256MB or 1GiB (default: half of memory)")
	f.IntVar(&c.engine.Threads, "threads", 0, "compute on `N` threads (default: every core)")
	f.StringVar(&c.engine.TempDir, "temp-dir", "", "spill what does not fit in memory to `FOLDER`")
	f.BoolVar(&c.logJSON, "log-json", false, "log lines of JSON")
	f.BoolVar(&c.version, "version", false, "print the version")
	f.BoolVarP(&c.help, "help", "h", false, "print this help")

	if err := f.Parse(args); err != nil || c.help || c.version {
		return c, err
	}
	if f.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag; serve a source with --table NAME=SOURCE", f.Arg(0))
	}
	if err := c.checkBounds(); err != nil {
		return nil, err
	}
	if err := c.loadCertificate(*certFile, *keyFile); err != nil {
		return nil, err
	}
	if err := c.setAddress(*listen, *insecure); err != nil {
		return nil, err
	}
	if err := c.addTables(*tables); err != nil {
		return nil, err
	}
	return c, c.addOptions(*options)
}

func (c *config) helpText() string {
	return `ravel-server serves grids over Arrow Flight SQL, to ADBC, JDBC and other clients.

Usage:
  [RAVEL_TOKEN=SECRET] ravel-server --table NAME=SOURCE [flags]

Clients send RAVEL_TOKEN, if it is set, as a bearer token. They read only the tables given
here, and write no file. An address beyond loopback needs the token and TLS.

Flags:
` + c.flags.FlagUsages()
}

func (c *config) checkBounds() error {
	for name, isValid := range map[string]bool{
		"max-running": c.maxRunning > 0, "max-sessions": c.maxSessions > 0, "threads": c.engine.Threads > 0,
		"query-timeout": c.queryTimeout > 0, "stall-timeout": c.stallTimeout > 0, "idle-timeout": c.idleTimeout > 0,
	} {
		if c.flags.Changed(name) && !isValid {
			return fmt.Errorf("--%s must be above zero", name)
		}
	}
	if c.maxWaiting < 0 || c.drainTimeout < 0 {
		return errors.New("--max-waiting and --drain-timeout cannot be negative")
	}
	if c.engine.TempDir != "" {
		if info, err := os.Stat(c.engine.TempDir); err != nil || !info.IsDir() {
			return fmt.Errorf("--temp-dir %s is not a folder", c.engine.TempDir)
		}
	}
	return nil
}

func (c *config) loadCertificate(certFile, keyFile string) error {
	if certFile == "" && keyFile == "" {
		return nil
	}
	if certFile == "" || keyFile == "" {
		return errors.New("TLS needs both --tls-cert and --tls-key")
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	c.certificate = &certificate
	return nil
}

// setAddress resolves the address once, so that what is judged is what will be listened on.
func (c *config) setAddress(listen string, insecure bool) (err error) {
	if c.address, err = net.ResolveTCPAddr("tcp", listen); err != nil {
		return fmt.Errorf("--listen takes HOST:PORT: %w", err)
	}
	var missing []string
	if c.token == "" {
		missing = append(missing, "a token in RAVEL_TOKEN")
	}
	if c.certificate == nil {
		missing = append(missing, "TLS (--tls-cert and --tls-key)")
	}
	if missing != nil && !c.address.IP.IsLoopback() && !insecure {
		return fmt.Errorf("--listen %s reaches beyond this machine, so it needs %s, or else --insecure", listen, strings.Join(missing, " and "))
	}
	return nil
}

func (c *config) addTables(values []string) error {
	if len(values) == 0 {
		return errors.New("there is nothing to serve; add --table NAME=SOURCE")
	}
	for _, value := range values {
		name, source, _ := strings.Cut(value, "=")
		if name == "" || source == "" || strings.Contains(name, "://") {
			return errors.New("--table takes NAME=SOURCE, as in --table air=air.zarr")
		}
		if c.indexOfTable(name) >= 0 {
			return fmt.Errorf("two tables are named %q", name)
		}
		c.tables = append(c.tables, table{name: name, source: source})
	}
	return nil
}

func (c *config) indexOfTable(name string) int {
	return slices.IndexFunc(c.tables, func(t table) bool { return t.name == name })
}

// addOptions puts those for every table first, so that a table's own win.
func (c *config) addOptions(values []string) error {
	var common []ravel.SourceOption
	for _, option := range values {
		key, value, hasValue := strings.Cut(option, "=")
		if !hasValue || key == "" {
			return errors.New("--option takes NAME=VALUE, as in --option decode_times=false")
		}
		dot := strings.LastIndexByte(key, '.')
		setting := ravel.WithSetting(strings.ToLower(key[dot+1:]), value)
		if dot < 0 {
			common = append(common, setting)
			continue
		}
		i := c.indexOfTable(key[:dot])
		if i < 0 {
			return fmt.Errorf("--option %s: no table is named %q", key, key[:dot])
		}
		c.tables[i].options = append(c.tables[i].options, setting)
	}
	for i, t := range c.tables {
		c.tables[i].options = slices.Concat(common, t.options)
	}
	return nil
}

// size is a flag of bytes.
type size struct{ bytes *int64 }

func (size) Type() string { return "size" }

func (s size) String() string {
	if *s.bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%dMiB", *s.bytes>>20)
}

func (s size) Set(text string) error {
	var ok bool
	if *s.bytes, ok = budget.ParseBytes(text); !ok {
		return errors.New("write a size such as 256MB or 1GiB")
	}
	return nil
}
