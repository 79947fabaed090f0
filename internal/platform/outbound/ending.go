package outbound

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
)

// ending is how a chain stops. Its sentence quotes nothing of the site's or of our network's.
type ending struct {
	problem string
	broken  bool
}

var (
	noSuchHost = ending{"The site's name does not exist.", true}
	refused    = ending{"The site refused the connection.", true}
	timedOut   = ending{"The site did not answer in time.", true}
	badTLS     = ending{"The site's secure connection or certificate is not valid.", true}
	loop       = ending{"The page redirects in a loop.", true}

	notPublic   = ending{problem: "The address is not on the public internet, so it was not checked."}
	notWeb      = ending{problem: "The page leads on to something that is not a web address."}
	unreadable  = ending{problem: "The page leads on to an address that could not be read."}
	tooLong     = ending{problem: "The page redirects too many times to be followed."}
	noLookup    = ending{problem: "The site's name could not be looked up."}
	noAnswer    = ending{problem: "The site gave no answer that could be read."}
	interrupted = ending{problem: "The check was interrupted."}
)

func endingOfError(err error) ending {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return noSuchHost
		}
		return noLookup // The fault may be our resolver's.
	}
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, ErrRefused):
		return notPublic
	case errors.Is(err, syscall.ECONNREFUSED):
		return refused
	case isNetwork && network.Timeout():
		return timedOut
	case isTLS(err):
		return badTLS
	default:
		return noAnswer
	}
}

func isTLS(err error) bool {
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	return certificate || notTLS || isOperation && operation.Op == "remote error" // how crypto/tls reports an alert
}

func endingOfStatus(status int) ending {
	switch {
	case status < http.StatusBadRequest:
		return ending{}
	case status == http.StatusNotFound || status == http.StatusGone:
		return ending{fmt.Sprintf("The page was not found (status %d).", status), true}
	case status/100 == 5 && status != http.StatusServiceUnavailable:
		return ending{fmt.Sprintf("The site answered with an error (status %d).", status), true}
	default:
		return ending{problem: fmt.Sprintf("The site turned the check away (status %d).", status)}
	}
}
