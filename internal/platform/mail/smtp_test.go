package mail_test

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/platform/mail"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/tlstest"
)

// exchange is a mail server like Microsoft 365's: it wants STARTTLS first, and takes a token but no password.
type exchange struct {
	// certificate is nil for a server that offers no TLS.
	certificate *tls.Certificate
	delivered   atomic.Int32
}

func (e *exchange) start(t *testing.T) (address string) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go e.converse(conn)
		}
	}()
	return listener.Addr().String()
}

func (e *exchange) converse(conn net.Conn) {
	defer conn.Close()
	text, offered, signedIn := textproto.NewConn(conn), "STARTTLS", false
	if e.certificate == nil {
		offered = "AUTH LOGIN XOAUTH2"
	}
	token := base64.StdEncoding.EncodeToString([]byte("user=links@example.com\x01auth=Bearer good\x01\x01"))
	for reply := "220 ready"; text.PrintfLine("%s", reply) == nil; {
		if reply == "220 go ahead" {
			secured := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{*e.certificate}})
			text, offered = textproto.NewConn(secured), "AUTH LOGIN XOAUTH2"
		}
		line, err := text.ReadLine()
		switch verb, _, _ := strings.Cut(line, " "); {
		case err != nil:
			return
		case verb == "EHLO":
			reply = "250-hello\r\n250 " + offered
		case verb == "STARTTLS":
			reply = "220 go ahead"
		case line == "AUTH XOAUTH2 "+token:
			reply, signedIn = "235 welcome", true
		case verb == "QUIT":
			reply = "221 bye"
		case !signedIn:
			reply = "535 5.7.139 basic authentication is disabled"
		case verb == "DATA":
			_ = text.PrintfLine("354 go on")
			_, _ = text.ReadDotBytes()
			e.delivered.Add(1)
			fallthrough
		default:
			reply = "250 ok"
		}
	}
}

func TestMailGoesOverSTARTTLSWithAToken(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := r.BasicAuth(); secret != "right" || r.FormValue("grant_type") != "client_credentials" ||
			r.FormValue("scope") != "https://outlook.office365.com/.default" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
			return
		}
		issued.Add(1)
		fmt.Fprint(w, `{"access_token": "good", "token_type": "Bearer", "expires_in": 3599}`)
	}))
	defer tokens.Close()
	server := &exchange{certificate: new(tlstest.Trusted("127.0.0.1"))}
	address := server.start(t)
	at := func(address string) string { return "smtp://links%40example.com@" + address + "?tls=on" }
	f := apptest.New(t, "SMTP_URL="+at(address), "SMTP_OAUTH_TOKEN_URL="+tokens.URL, "SMTP_OAUTH_CLIENT_ID=app",
		"SMTP_OAUTH_CLIENT_SECRET=right")
	require.NoError(t, f.Accounts.SignUp(t.Context(), "new@example.com"))
	var job mail.Job
	require.NoError(t,
		f.Store.Unscoped.QueryRow(t.Context(), `SELECT args FROM river_job WHERE kind = 'mail'`).Scan(&job))
	for range 2 {
		require.NoError(t, f.Mail.Send(t.Context(), job))
	}
	require.Equal(t, []int32{2, 1}, []int32{server.delivered.Load(), issued.Load()})

	wrong := f.Settings.Mail
	wrong.OAuth.ClientSecret = "wrong"
	require.ErrorContains(t, wrong.Greet(t.Context()), "invalid_client")
	require.ErrorContains(t, mail.Settings{SMTPURL: "smtp://user:password@" + address + "?tls=on"}.Greet(t.Context()),
		"basic authentication is disabled")
	wrong = f.Settings.Mail
	for cause, certificate := range tlstest.Bad("127.0.0.1") {
		wrong.SMTPURL = at((&exchange{certificate: &certificate}).start(t))
		require.ErrorContains(t, wrong.Greet(t.Context()), cause)
	}
	wrong.SMTPURL = at(new(exchange).start(t))
	require.ErrorContains(t, wrong.Greet(t.Context()), "STARTTLS")
}
