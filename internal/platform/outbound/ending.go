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
	problem      string
	broken, gone bool
}

var (
	noSuchHost     = ending{"The site's name does not exist.", true, true}
	badCertificate = ending{"The site's secure connection or certificate is not valid.", true, true}
	refused        = ending{"The site refused the connection.", true, false}
	timedOut       = ending{"The site did not answer in time.", true, false}
	badTLS         = ending{badCertificate.problem, true, false}
	loop           = ending{"The page redirects in a loop.", true, false}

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
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, ErrRefused):
		return notPublic
	case errors.Is(err, syscall.ECONNREFUSED):
		return refused
	case isNetwork && network.Timeout():
		return timedOut
	case isCertificate:
		return badCertificate
	case isTLS(err):
		return badTLS
	default:
		return noAnswer
	}
}

func isTLS(err error) bool {
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, isOperation := errors.AsType[*net.OpError](err)
	return notTLS || isOperation && operation.Op == "remote error" // how crypto/tls reports an alert
}

func endingOfStatus(status int) ending {
	switch {
	case status < http.StatusBadRequest:
		return ending{}
	case status == http.StatusNotFound || status == http.StatusGone:
		return ending{fmt.Sprintf("The page was not found (status %d).", status), true, true}
	case status/100 == 5 && status != http.StatusServiceUnavailable:
		return ending{fmt.Sprintf("The site answered with an error (status %d).", status), true, false}
	default:
		return ending{problem: fmt.Sprintf("The site turned the check away (status %d).", status)}
	}
}
