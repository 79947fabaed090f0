package store

import (
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

// sendUUIDsAsBytes spares pgx printing and parsing each one, which took a tenth of a creation's time in `serve`.
func sendUUIDsAsBytes(types *pgtype.Map) {
	wrap := func(value any) (pgtype.WrappedEncodePlanNextSetter, any, bool) {
		_, isUUID := value.(uuid.UUID)
		return &uuidEncoder{}, pgtype.UUID{Valid: true}, isUUID
	}
	types.TryWrapEncodePlanFuncs = append([]pgtype.TryWrapEncodePlanFunc{wrap}, types.TryWrapEncodePlanFuncs...)
}

type uuidEncoder struct{ next pgtype.EncodePlan }

func (e *uuidEncoder) SetNext(next pgtype.EncodePlan) { e.next = next }

func (e *uuidEncoder) Encode(value any, out []byte) ([]byte, error) {
	return e.next.Encode(pgtype.UUID{Bytes: value.(uuid.UUID), Valid: true}, out)
}
